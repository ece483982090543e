use std::hint::black_box;

use rapier3d::prelude as rp;
use samestep::{BodyId, BodyKind, Geometry, Pose, Quat, Shape, Vec3, World};
use xxhash_rust::xxh3::xxh3_128;

use super::{Engine, Rewind, SLOTS, Timer, slot};
use crate::case::Case;
use crate::measure::Timing;

pub struct Rapier {
    world: rp::PhysicsWorld,
    bodies: Vec<rp::RigidBodyHandle>,
    history: [Option<Snapshot>; SLOTS],
    hashed_bytes: Vec<u8>,
}

/// All that a step changes, less the pipelines' scratch space.
type Snapshot = (
    rp::IslandManager,
    rp::BroadPhaseBvh,
    rp::NarrowPhase,
    rp::RigidBodySet,
    rp::ColliderSet,
    rp::ImpulseJointSet,
);

/// Rapier uses the pool that it is called in. With the whole run inside one, no step pays for a
/// hand-over between threads.
pub fn in_pool(case: &Case, timer: Timer) -> Timing {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(case.threads).build();
    pool.expect("threads can be started").install(|| timer(case))
}

impl Engine for Rapier {
    fn new(scene: World, _threads: usize) -> Self {
        let mut world = rp::PhysicsWorld::new();
        world.gravity = vector(scene.settings().gravity);
        world.integration_parameters.dt = 1.0 / scene.settings().tick_rate as f32;
        world.physics_pipeline.counters.disable();
        let mut bodies = Vec::new();
        for body in scene.bodies() {
            let builder = match body.kind() {
                BodyKind::Dynamic => rp::RigidBodyBuilder::dynamic(),
                _ => rp::RigidBodyBuilder::fixed(),
            };
            let rotation = rp::Rotation::from_array(body.rotation().to_array());
            let pose = rp::Pose::from_parts(vector(body.position()), rotation);
            let source = &body.colliders()[0];
            let collider = collider(&source.shape).density(source.density);
            let collider = collider.friction(source.material.dynamic_friction);
            bodies.push(
                world.insert(builder.pose(pose).can_sleep(scene.settings().sleep), collider).0,
            );
        }
        let anchor = world.bodies.insert(rp::RigidBodyBuilder::fixed());
        let handle = |id: BodyId| bodies[id.index() as usize];
        for joint in scene.joints() {
            let def = joint.def();
            let ball = rp::SphericalJointBuilder::new()
                .local_anchor1(vector(def.frame_a.position))
                .local_anchor2(vector(def.frame_b.position))
                .contacts_enabled(def.collide);
            world.insert_impulse_joint(def.body_a.map_or(anchor, handle), handle(def.body_b), ball);
        }
        Self { world, bodies, history: Default::default(), hashed_bytes: Vec::new() }
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn pose(&self, body: usize) -> Pose {
        let pose = self.world.bodies[self.bodies[body]].position();
        Pose::new(pose.translation.to_array(), Quat::from(pose.rotation.to_array()))
    }

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        self.world.bodies[self.bodies[body]].set_linvel(vector(velocity), true);
    }
}

impl Rewind for Rapier {
    fn keep(&mut self, tick: u64) {
        let world = &self.world;
        // Freed first, so that the clone can reuse its memory.
        self.history[slot(tick)] = None;
        self.history[slot(tick)] = Some((
            world.islands.clone(),
            world.broad_phase.clone(),
            world.narrow_phase.clone(),
            world.bodies.clone(),
            world.colliders.clone(),
            world.impulse_joints.clone(),
        ));
        // A clone has no bytes to hash, and serialising is far slower: only the motion is hashed.
        self.hashed_bytes.clear();
        for (_, body) in world.bodies.iter() {
            let vectors = [body.translation(), body.linvel(), body.angvel()].map(|v| v.to_array());
            for number in vectors.as_flattened().iter().chain(&body.rotation().to_array()) {
                self.hashed_bytes.extend_from_slice(&number.to_le_bytes());
            }
        }
        black_box(xxh3_128(&self.hashed_bytes));
    }

    fn restore(&mut self, tick: u64) {
        let w = &mut self.world;
        (w.islands, w.broad_phase, w.narrow_phase, w.bodies, w.colliders, w.impulse_joints) =
            self.history[slot(tick)].clone().expect("the tick was kept");
    }
}

fn vector(v: Vec3) -> rp::Vector {
    rp::Vector::new(v.x, v.y, v.z)
}

fn collider(shape: &Shape) -> rp::ColliderBuilder {
    match shape.geometry() {
        Geometry::Sphere { radius, .. } => rp::ColliderBuilder::ball(radius),
        Geometry::Capsule { radius, height, .. } => {
            rp::ColliderBuilder::capsule_y(height / 2.0, radius)
        }
        Geometry::Cuboid { half_extents: half, .. } => {
            rp::ColliderBuilder::cuboid(half.x, half.y, half.z)
        }
        Geometry::Mesh { vertices, triangles, .. } => {
            let vertices = vertices.iter().copied().map(vector).collect();
            let flags = rp::TriMeshFlags::FIX_INTERNAL_EDGES;
            rp::ColliderBuilder::trimesh_with_flags(vertices, triangles.to_vec(), flags)
                .expect("the mesh is valid")
        }
        other => panic!("no timed scene has {other:?}"),
    }
}
