use std::f32::consts::FRAC_PI_2;
use std::ffi::c_void;
use std::ptr::null_mut;

use boxddd_sys::ffi::*;
use samestep::{
    Body, BodyId, BodyKind, Collider, Controls, Geometry, JointDef, Pose, Quat, Shape, Vec3,
};

use super::Engine;
use super::link::Link;
use crate::case::Case;

/// What Box3D's manual recommends.
const SUBSTEPS: i32 = 4;

pub struct Box3d {
    world: b3WorldId,
    dt: f32,
    bodies: Vec<b3BodyId>,
    /// Shapes borrow these, so they outlive the world.
    meshes: Vec<*mut b3MeshData>,
}

impl Engine for Box3d {
    fn new(case: &Case) -> Self {
        let scene = case.world();
        // SAFETY: definitions start from Box3D's defaults, and ids come from the new world.
        unsafe {
            let mut def = b3DefaultWorldDef();
            def.gravity = vector(scene.settings().gravity);
            def.enableSleep = scene.settings().sleep;
            def.workerCount = case.threads as u32;
            let (world, dt) = (b3CreateWorld(&def), 1.0 / scene.settings().tick_rate as f32);
            let mut engine = Self { world, dt, bodies: Vec::new(), meshes: Vec::new() };
            scene.bodies().for_each(|body| engine.add_body(body));

            let anchor = b3CreateBody(world, &b3DefaultBodyDef());
            scene.joints().for_each(|joint| engine.add_joint(joint.def(), anchor));
            engine
        }
    }

    fn step(&mut self) {
        // SAFETY: the world lives as long as `self`.
        unsafe { b3World_Step(self.world, self.dt, SUBSTEPS) }
    }

    fn pose(&self, body: usize) -> Pose {
        // SAFETY: no body is ever destroyed.
        let b3Transform { p, q } = unsafe { b3Body_GetTransform(self.bodies[body]) };
        Pose::new([p.x, p.y, p.z], Quat::from([q.v.x, q.v.y, q.v.z, q.s]))
    }

    fn velocity(&self, body: usize) -> Vec3 {
        // SAFETY: no body is ever destroyed.
        let b3Vec3 { x, y, z } = unsafe { b3Body_GetLinearVelocity(self.bodies[body]) };
        Vec3 { x, y, z }
    }

    fn drive(&mut self, _: usize, _: Controls) {
        unreachable!("Box3D is left out of the scene with cars")
    }

    fn cast(&self, shape: Option<&Shape>, paths: &[[Vec3; 2]]) -> usize {
        unsafe extern "C" fn clip(
            _: b3ShapeId,
            _: b3Vec3,
            _: b3Vec3,
            fraction: f32,
            _: u64,
            _: i32,
            _: i32,
            hit: *mut c_void,
        ) -> f32 {
            // SAFETY: the context is the flag below.
            unsafe { *hit.cast() = true };
            fraction
        }
        let (points, radius) = shape.map_or((Vec::new(), 0.0), cloud);
        let proxy = b3ShapeProxy { points: points.as_ptr(), count: points.len() as i32, radius };
        // SAFETY: the world lives as long as `self`, and the proxy and the flag outlive each call.
        let hits = |path: &&[Vec3; 2]| unsafe {
            let ([from, way], all, mut hit) = (path.map(vector), b3DefaultQueryFilter(), false);
            if shape.is_none() {
                return b3World_CastRayClosest(self.world, from, way, all).hit;
            }
            b3World_CastShape(
                self.world,
                from,
                &proxy,
                way,
                all,
                Some(clip),
                (&raw mut hit).cast(),
            );
            hit
        };
        paths.iter().filter(hits).count()
    }

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        // SAFETY: no body is ever destroyed.
        unsafe { b3Body_SetLinearVelocity(self.bodies[body], vector(velocity)) }
    }
}

impl Box3d {
    fn add_body(&mut self, source: Body<'_>) {
        // SAFETY: the definition starts from Box3D's defaults, and the id is the new body's.
        unsafe {
            let mut def = b3DefaultBodyDef();
            b3Transform { p: def.position, q: def.rotation } = transform(source.pose());
            def.type_ = match source.kind() {
                BodyKind::Dynamic => b3BodyType_b3_dynamicBody,
                BodyKind::Kinematic => b3BodyType_b3_kinematicBody,
                _ => b3BodyType_b3_staticBody,
            };
            let body = b3CreateBody(self.world, &def);
            self.bodies.push(body);
            source.colliders().iter().for_each(|collider| self.add_collider(body, collider));
            b3Body_SetLinearVelocity(body, vector(source.linear_velocity()));
            b3Body_SetAngularVelocity(body, vector(source.angular_velocity()));
        }
    }

    fn add_joint(&mut self, source: &JointDef, anchor: b3BodyId) {
        let handle = |id: BodyId| self.bodies[id.index() as usize];
        // Box3D's axis is z.
        let turn = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::Y, FRAC_PI_2));
        let attach = |base: &mut b3JointDef| {
            (base.bodyIdA, base.bodyIdB) =
                (source.body_a.map_or(anchor, handle), handle(source.body_b));
            base.localFrameA = transform(source.frame_a * turn);
            base.localFrameB = transform(source.frame_b * turn);
            base.collideConnected = source.collide;
        };
        // SAFETY: definitions start from Box3D's defaults, and no body is ever destroyed.
        unsafe {
            let (mut ball, mut hinge) = (b3DefaultSphericalJointDef(), b3DefaultRevoluteJointDef());
            [&mut ball.base, &mut hinge.base].into_iter().for_each(attach);
            match Link::of(source) {
                Link::Ball => b3CreateSphericalJoint(self.world, &ball),
                Link::Hinge { range } => {
                    (hinge.enableLimit, [hinge.lowerAngle, hinge.upperAngle]) = (true, range);
                    b3CreateRevoluteJoint(self.world, &hinge)
                }
                Link::Socket { swing, twist } => {
                    (ball.enableConeLimit, ball.enableTwistLimit, ball.coneAngle) =
                        (true, true, swing);
                    [ball.lowerTwistAngle, ball.upperTwistAngle] = twist;
                    b3CreateSphericalJoint(self.world, &ball)
                }
            };
        }
    }

    fn add_collider(&mut self, body: b3BodyId, collider: &Collider) {
        assert_eq!(collider.pose, Pose::IDENTITY);
        // SAFETY: Box3D copies every argument but a mesh, which `self` keeps.
        unsafe {
            let mut def = b3DefaultShapeDef();
            def.density = collider.density;
            def.baseMaterial.friction = collider.material.dynamic_friction;
            def.baseMaterial.restitution = collider.material.restitution;
            def.filter.maskBits = collider.filter.mask;
            match collider.shape.geometry() {
                Geometry::Sphere { radius, .. } => b3CreateSphereShape(
                    body,
                    &def,
                    &b3Sphere { center: vector(Vec3::ZERO), radius },
                ),
                Geometry::Capsule { radius, height, .. } => {
                    let [center1, center2] =
                        [-0.5, 0.5].map(|end| vector(Vec3::Y * (end * height)));
                    b3CreateCapsuleShape(body, &def, &b3Capsule { center1, center2, radius })
                }
                Geometry::Cuboid { half_extents: half, .. } => {
                    // The hull's arrays follow its header, so the pointer must cover the whole.
                    let hull = b3MakeBoxHull(half.x, half.y, half.z);
                    b3CreateHullShape(body, &def, (&raw const hull).cast())
                }
                Geometry::Hull { .. } => {
                    let (points, _) = cloud(&collider.shape);
                    let hull =
                        b3CreateHull(points.as_ptr(), points.len() as i32, points.len() as i32);
                    let shape = b3CreateHullShape(body, &def, hull);
                    b3DestroyHull(hull);
                    shape
                }
                Geometry::Mesh { vertices, triangles, .. } => {
                    let mesh = create_mesh(vertices, triangles);
                    self.meshes.push(mesh);
                    b3CreateMeshShape(body, &def, mesh, vector(Vec3::splat(1.0)))
                }
                other => panic!("no timed scene has {other:?}"),
            };
        }
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: each is destroyed once, the meshes after the shapes that borrow them.
        unsafe {
            b3DestroyWorld(self.world);
            self.meshes.iter().for_each(|&mesh| b3DestroyMesh(mesh));
        }
    }
}

/// A convex shape as points and a radius.
fn cloud(shape: &Shape) -> (Vec<b3Vec3>, f32) {
    let (points, radius) = match shape.geometry() {
        Geometry::Capsule { radius, height, .. } => {
            (vec![Vec3::Y * (-0.5 * height), Vec3::Y * (0.5 * height)], radius)
        }
        Geometry::Cuboid { half_extents: half, .. } => {
            let corner = |i: usize| [0, 1, 2].map(|k| half[k] * [-1.0, 1.0][(i >> k) & 1]).into();
            ((0..8).map(corner).collect(), 0.0)
        }
        Geometry::Hull { vertices, .. } => (vertices.to_vec(), 0.0),
        other => panic!("no timed scene casts {other:?}"),
    };
    (points.into_iter().map(vector).collect(), radius)
}

fn create_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> *mut b3MeshData {
    let mut vertices: Vec<_> = vertices.iter().copied().map(vector).collect();
    let mut indices: Vec<_> = triangles.as_flattened().iter().map(|&index| index as i32).collect();
    let def = b3MeshDef {
        vertices: vertices.as_mut_ptr(),
        indices: indices.as_mut_ptr(),
        materialIndices: null_mut(),
        weldTolerance: 0.0,
        vertexCount: vertices.len() as i32,
        triangleCount: triangles.len() as i32,
        weldVertices: false,
        useMedianSplit: false,
        identifyEdges: true,
    };
    // SAFETY: the arrays have the stated lengths and are copied during the call.
    unsafe { b3CreateMesh(&def, null_mut(), 0) }
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn transform(pose: Pose) -> b3Transform {
    let [x, y, z, s] = pose.rotation.to_array();
    b3Transform { p: vector(pose.position), q: b3Quat { v: b3Vec3 { x, y, z }, s } }
}
