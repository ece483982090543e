//! Copies a world into Jolt. Every `unsafe fn` here needs Jolt to be initialised.

use std::mem::zeroed;

use oxijolt_sys::*;
use samestep::{Body, BodyKind, Geometry, Pose, Quat, Shape, Vec3, World, scalar};

use super::drivers::{Car, Character};
use super::joints;

/// Object layers and broad-phase layers alike.
const FIXED: u8 = 0;
pub const MOVING: u8 = 1;
/// It meets nothing.
const GHOST: u8 = 2;
/// Jolt's default rounding of a box, in metres.
const CONVEX_RADIUS: f32 = 0.05;

/// Scenes list their characters or cars first. A character has no id among the bodies.
#[derive(Default)]
pub struct Copied {
    pub bodies: Vec<JPH_BodyID>,
    pub characters: Vec<Character>,
    pub cars: Vec<Car>,
}

pub unsafe fn copy(scene: &World, is_fast: bool) -> (*mut JPH_PhysicsSystem, Copied) {
    // SAFETY: every pointer is one that Jolt has just returned.
    unsafe {
        let system = create_system(scene.bodies().count() as u32);
        JPH_PhysicsSystem_SetGravity(system, &vector(scene.settings().gravity));
        let interface = JPH_PhysicsSystem_GetBodyInterfaceNoLock(system);
        let (mut copied, mut bodies) = (Copied::default(), Vec::new());
        for source in scene.bodies() {
            if source.character().is_some() {
                copied.characters.push(Character::new(system, source));
                copied.bodies.push(JPH_BodyID::MAX);
                continue;
            }
            let body = add_body(interface, source, scene.settings().sleep, is_fast);
            copied
                .cars
                .extend((!source.wheels().is_empty()).then(|| Car::new(system, body, source)));
            copied.bodies.push(JPH_Body_GetID(body));
            bodies.push(body);
        }
        if scene.joints().next().is_some() {
            joints::copy(scene, system, &bodies);
        }
        JPH_PhysicsSystem_OptimizeBroadPhase(system);
        (system, copied)
    }
}

pub fn quaternion(rotation: Quat) -> JPH_Quat {
    let [x, y, z, w] = rotation.to_array();
    JPH_Quat { x, y, z, w }
}

pub fn vector(Vec3 { x, y, z }: Vec3) -> JPH_Vec3 {
    JPH_Vec3 { x, y, z }
}

unsafe fn create_system(bodies: u32) -> *mut JPH_PhysicsSystem {
    // SAFETY: the system takes over the three tables.
    unsafe {
        let pairs = JPH_ObjectLayerPairFilterTable_Create(3);
        let layers = JPH_BroadPhaseLayerInterfaceTable_Create(3, 2);
        JPH_BroadPhaseLayerInterfaceTable_MapObjectToBroadPhaseLayer(layers, GHOST.into(), MOVING);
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
            maxBodyPairs: 16 * bodies + 1024,
            maxContactConstraints: 8 * bodies + 1024,
            _padding: 0,
            broadPhaseLayerInterface: layers,
            objectLayerPairFilter: pairs,
            objectVsBroadPhaseLayerFilter: JPH_ObjectVsBroadPhaseLayerFilterTable_Create(
                layers, 2, pairs, 3,
            ),
        })
    }
}

/// Leaves the density at Jolt's default, which is the scenes' 1,000 kg/m³.
unsafe fn add_body(
    interface: *mut JPH_BodyInterface,
    source: Body<'_>,
    sleep: bool,
    is_fast: bool,
) -> *mut JPH_Body {
    let (motion, layer, activation) = match source.kind() {
        BodyKind::Dynamic => (JPH_MotionType_Dynamic, MOVING, JPH_Activation_Activate),
        BodyKind::Kinematic => (JPH_MotionType_Kinematic, MOVING, JPH_Activation_Activate),
        _ => (JPH_MotionType_Static, FIXED, JPH_Activation_DontActivate),
    };
    let collider = &source.colliders()[0];
    let layer = if collider.filter.mask == 0 { GHOST } else { layer };
    let (position, rotation) = (vector(source.position()), quaternion(source.rotation()));
    // SAFETY: the body holds its own reference to the shape by the time ours is released.
    unsafe {
        let shape = body_shape(source);
        let def =
            JPH_BodyCreationSettings_Create3(shape, &position, &rotation, motion, layer.into());
        JPH_BodyCreationSettings_SetFriction(def, collider.material.dynamic_friction);
        JPH_BodyCreationSettings_SetRestitution(def, collider.material.restitution);
        JPH_BodyCreationSettings_SetLinearVelocity(def, &vector(source.linear_velocity()));
        JPH_BodyCreationSettings_SetAngularVelocity(def, &vector(source.angular_velocity()));
        if is_fast {
            JPH_BodyCreationSettings_SetMotionQuality(def, JPH_MotionQuality_LinearCast);
        }
        if !source.wheels().is_empty() {
            let mass = JPH_MassProperties { mass: source.mass(), ..zeroed() };
            JPH_BodyCreationSettings_SetMassPropertiesOverride(def, &mass);
            JPH_BodyCreationSettings_SetOverrideMassProperties(
                def,
                JPH_OverrideMassProperties_CalculateInertia,
            );
        }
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

pub unsafe fn body_shape(source: Body<'_>) -> *mut JPH_Shape {
    // SAFETY: each outer shape holds its own reference to an inner one by the time ours is released.
    unsafe {
        if let [only] = source.colliders()
            && only.pose == Pose::IDENTITY
        {
            return create_shape(&only.shape);
        }
        let def = JPH_StaticCompoundShapeSettings_Create();
        for collider in source.colliders() {
            let (part, Pose { position, rotation }) =
                (create_shape(&collider.shape), collider.pose);
            JPH_CompoundShapeSettings_AddShape2(
                def.cast(),
                &vector(position),
                &quaternion(rotation),
                part,
                0,
            );
            JPH_Shape_Destroy(part);
        }
        let whole: *mut JPH_Shape = JPH_StaticCompoundShape_Create(def).cast();
        JPH_ShapeSettings_Destroy(def.cast());
        if source.wheels().is_empty() {
            return whole;
        }
        let offset = source.center_of_mass() - source.colliders()[0].pose.position;
        let ballasted = JPH_OffsetCenterOfMassShape_Create(&vector(offset), whole);
        JPH_Shape_Destroy(whole);
        ballasted.cast()
    }
}

pub unsafe fn create_shape(shape: &Shape) -> *mut JPH_Shape {
    // SAFETY: Jolt copies the arguments, and the arrays have the stated lengths.
    unsafe {
        match shape.geometry() {
            Geometry::Sphere { radius, .. } => JPH_SphereShape_Create(radius).cast(),
            Geometry::Capsule { radius, height, .. } => {
                JPH_CapsuleShape_Create(height / 2.0, radius).cast()
            }
            Geometry::Cuboid { half_extents, .. } => {
                let rounding = scalar::min(CONVEX_RADIUS, half_extents.min_element() / 4.0);
                JPH_BoxShape_Create(&vector(half_extents), rounding).cast()
            }
            Geometry::Cylinder { bottom_radius, height, .. } => {
                JPH_CylinderShape_Create(height / 2.0, bottom_radius).cast()
            }
            Geometry::Hull { vertices, .. } => {
                let points: Vec<_> = vertices.iter().copied().map(vector).collect();
                let def = JPH_ConvexHullShapeSettings_Create(
                    points.as_ptr(),
                    points.len() as u32,
                    CONVEX_RADIUS,
                );
                let hull = JPH_ConvexHullShapeSettings_CreateShape(def);
                JPH_ShapeSettings_Destroy(def.cast());
                hull.cast()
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
