use std::ptr::null_mut;

use boxddd_sys::ffi::*;
use samestep::{Body, BodyId, BodyKind, Geometry, Pose, Quat, Vec3, World};

use super::Engine;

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
    fn new(scene: World, threads: usize) -> Self {
        // SAFETY: definitions start from Box3D's defaults, and ids come from the new world.
        unsafe {
            let mut def = b3DefaultWorldDef();
            def.gravity = vector(scene.settings().gravity);
            def.enableSleep = scene.settings().sleep;
            def.workerCount = threads as u32;
            let (world, dt) = (b3CreateWorld(&def), 1.0 / scene.settings().tick_rate as f32);
            let mut engine = Self { world, dt, bodies: Vec::new(), meshes: Vec::new() };
            scene.bodies().for_each(|body| engine.add_body(body));

            let anchor = b3CreateBody(world, &b3DefaultBodyDef());
            let handle = |id: BodyId| engine.bodies[id.index() as usize];
            for joint in scene.joints() {
                let (source, mut ball) = (joint.def(), b3DefaultSphericalJointDef());
                ball.base.bodyIdA = source.body_a.map_or(anchor, handle);
                ball.base.bodyIdB = handle(source.body_b);
                ball.base.localFrameA = transform(source.frame_a);
                ball.base.localFrameB = transform(source.frame_b);
                ball.base.collideConnected = source.collide;
                b3CreateSphericalJoint(world, &ball);
            }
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

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        // SAFETY: no body is ever destroyed.
        unsafe { b3Body_SetLinearVelocity(self.bodies[body], vector(velocity)) }
    }
}

impl Box3d {
    fn add_body(&mut self, source: Body<'_>) {
        let collider = &source.colliders()[0];
        // SAFETY: Box3D copies every argument but a mesh, which `self` keeps.
        unsafe {
            let mut def = b3DefaultBodyDef();
            b3Transform { p: def.position, q: def.rotation } = transform(source.pose());
            if source.kind() == BodyKind::Dynamic {
                def.type_ = b3BodyType_b3_dynamicBody;
            }
            let body = b3CreateBody(self.world, &def);
            self.bodies.push(body);

            let mut def = b3DefaultShapeDef();
            def.density = collider.density;
            def.baseMaterial.friction = collider.material.dynamic_friction;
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
