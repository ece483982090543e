//! Copies a world into Jolt. Every `unsafe fn` here needs Jolt to be initialised.

use std::mem::zeroed;

use oxijolt_sys::*;
use samestep::{Body, BodyId, BodyKind, Geometry, JointDef, Shape, Vec3, World};

/// Object layers and broad-phase layers alike.
const FIXED: u8 = 0;
const MOVING: u8 = 1;
/// Jolt's default rounding of a box, in metres.
const CONVEX_RADIUS: f32 = 0.05;

/// Returns the new system and the ids of its bodies.
pub unsafe fn copy(scene: &World) -> (*mut JPH_PhysicsSystem, Vec<JPH_BodyID>) {
    // SAFETY: every pointer is one that Jolt has just returned.
    unsafe {
        let system = create_system(scene.bodies().count() as u32);
        JPH_PhysicsSystem_SetGravity(system, &vector(scene.settings().gravity));
        let interface = JPH_PhysicsSystem_GetBodyInterfaceNoLock(system);
        let add = |body| add_body(interface, body, scene.settings().sleep);
        let bodies: Vec<_> = scene.bodies().map(add).collect();
        if scene.joints().next().is_some() {
            // Jolt's jointed bodies collide unless a group filter says otherwise.
            let filter = JPH_GroupFilterTable_Create(bodies.len() as u32);
            for (index, &body) in (0..).zip(&bodies) {
                let group = JPH_CollisionGroup {
                    groupFilter: filter.cast(),
                    groupID: 0,
                    subGroupID: index,
                };
                JPH_Body_SetCollisionGroup(body, &group);
            }
            scene.joints().for_each(|joint| add_ball_joint(system, &bodies, filter, joint.def()));
            JPH_GroupFilter_Destroy(filter.cast());
        }
        JPH_PhysicsSystem_OptimizeBroadPhase(system);
        (system, bodies.into_iter().map(|body| JPH_Body_GetID(body)).collect())
    }
}

pub fn vector(Vec3 { x, y, z }: Vec3) -> JPH_Vec3 {
    JPH_Vec3 { x, y, z }
}

unsafe fn create_system(bodies: u32) -> *mut JPH_PhysicsSystem {
    // SAFETY: the system takes over the three tables.
    unsafe {
        let pairs = JPH_ObjectLayerPairFilterTable_Create(2);
        let layers = JPH_BroadPhaseLayerInterfaceTable_Create(2, 2);
        for layer in [FIXED, MOVING] {
            JPH_ObjectLayerPairFilterTable_EnableCollision(pairs, layer.into(), MOVING.into());
            JPH_BroadPhaseLayerInterfaceTable_MapObjectToBroadPhaseLayer(
                layers,
                layer.into(),
                layer,
            );
        }
        JPH_PhysicsSystem_Create(&JPH_PhysicsSystemSettings {
            maxBodies: bodies,
            numBodyMutexes: 0,
            maxBodyPairs: 16 * bodies,
            maxContactConstraints: 8 * bodies,
            _padding: 0,
            broadPhaseLayerInterface: layers,
            objectLayerPairFilter: pairs,
            objectVsBroadPhaseLayerFilter: JPH_ObjectVsBroadPhaseLayerFilterTable_Create(
                layers, 2, pairs, 2,
            ),
        })
    }
}

/// Leaves the density at Jolt's default, which is the scenes' 1,000 kg/m³.
unsafe fn add_body(
    interface: *mut JPH_BodyInterface,
    source: Body<'_>,
    sleep: bool,
) -> *mut JPH_Body {
    let (motion, layer, activation) = match source.kind() {
        BodyKind::Dynamic => (JPH_MotionType_Dynamic, MOVING, JPH_Activation_Activate),
        _ => (JPH_MotionType_Static, FIXED, JPH_Activation_DontActivate),
    };
    let collider = &source.colliders()[0];
    let [x, y, z, w] = source.rotation().to_array();
    let (position, rotation) = (vector(source.position()), JPH_Quat { x, y, z, w });
    // SAFETY: the body holds its own reference to the shape by the time ours is released.
    unsafe {
        let shape = create_shape(&collider.shape);
        let def =
            JPH_BodyCreationSettings_Create3(shape, &position, &rotation, motion, layer.into());
        JPH_BodyCreationSettings_SetFriction(def, collider.material.dynamic_friction);
        JPH_BodyCreationSettings_SetLinearDamping(def, 0.0);
        JPH_BodyCreationSettings_SetAngularDamping(def, 0.0);
        JPH_BodyCreationSettings_SetAllowSleeping(def, sleep);
        let body = JPH_BodyInterface_CreateBody(interface, def);
        JPH_BodyInterface_AddBody(interface, JPH_Body_GetID(body), activation);
        JPH_BodyCreationSettings_Destroy(def);
        JPH_Shape_Destroy(shape);
        body
    }
}

unsafe fn create_shape(shape: &Shape) -> *mut JPH_Shape {
    // SAFETY: Jolt copies the arguments, and the arrays have the stated lengths.
    unsafe {
        match shape.geometry() {
            Geometry::Sphere { radius, .. } => JPH_SphereShape_Create(radius).cast(),
            Geometry::Capsule { radius, height, .. } => {
                JPH_CapsuleShape_Create(height / 2.0, radius).cast()
            }
            Geometry::Cuboid { half_extents, .. } => {
                JPH_BoxShape_Create(&vector(half_extents), CONVEX_RADIUS).cast()
            }
            Geometry::Mesh { vertices, triangles, .. } => {
                let points: Vec<_> = vertices.iter().copied().map(vector).collect();
                let face = |&[i1, i2, i3]: &[u32; 3]| JPH_IndexedTriangle {
                    i1,
                    i2,
                    i3,
                    materialIndex: 0,
                    userData: 0,
                };
                let faces: Vec<_> = triangles.iter().map(face).collect();
                let def = JPH_MeshShapeSettings_Create2(
                    points.as_ptr(),
                    points.len() as u32,
                    faces.as_ptr(),
                    faces.len() as u32,
                );
                let mesh = JPH_MeshShapeSettings_CreateShape(def);
                JPH_ShapeSettings_Destroy(def.cast());
                mesh.cast()
            }
            other => panic!("no timed scene has {other:?}"),
        }
    }
}

unsafe fn add_ball_joint(
    system: *mut JPH_PhysicsSystem,
    bodies: &[*mut JPH_Body],
    filter: *mut JPH_GroupFilterTable,
    source: &JointDef,
) {
    let body = |id: BodyId| bodies[id.index() as usize];
    // SAFETY: the settings are plain data, and the system holds its own reference to the joint.
    unsafe {
        let mut def: JPH_PointConstraintSettings = zeroed();
        JPH_PointConstraintSettings_Init(&mut def);
        def.space = JPH_ConstraintSpace_LocalToBodyCOM;
        (def.point1, def.point2) =
            (vector(source.frame_a.position), vector(source.frame_b.position));
        let a = source.body_a.map_or(JPH_Body_GetFixedToWorldBody(), body);
        let joint = JPH_PointConstraint_Create(&def, a, body(source.body_b));
        JPH_PhysicsSystem_AddConstraint(system, joint.cast());
        JPH_Constraint_Destroy(joint.cast());
        if let Some(a) = source.body_a.filter(|_| !source.collide) {
            JPH_GroupFilterTable_DisableCollision(filter, a.index(), source.body_b.index());
        }
    }
}
