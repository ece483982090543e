mod drivers;

use std::hint::black_box;

use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude as rp;
use samestep::{Body, BodyId, BodyKind, Controls, Geometry, JointDef, Pose, Quat, Shape, Vec3};
use xxhash_rust::xxh3::xxh3_128;

use super::link::Link;
use super::{Engine, Rewind, SLOTS, slot};
use crate::case::Case;
use crate::measure::Timing;
use drivers::{Car, Character};

pub struct Rapier {
    world: rp::PhysicsWorld,
    bodies: Vec<rp::RigidBodyHandle>,
    /// Scenes list their characters or cars first.
    characters: Vec<Character>,
    cars: Vec<Car>,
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
pub fn in_pool(threads: usize, time: impl FnOnce() -> Timing + Send) -> Timing {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads can be started").install(time)
}

impl Engine for Rapier {
    fn new(case: &Case) -> Self {
        let (scene, mut world) = (case.world(), rp::PhysicsWorld::new());
        world.gravity = vector(scene.settings().gravity);
        world.integration_parameters.dt = 1.0 / scene.settings().tick_rate as f32;
        world.physics_pipeline.counters.disable();
        let (mut bodies, mut characters, mut cars) = (Vec::new(), Vec::new(), Vec::new());
        for source in scene.bodies() {
            let builder =
                body(source).can_sleep(scene.settings().sleep).ccd_enabled(case.is_fast());
            let handle = world.insert_body(builder);
            for it in source.colliders() {
                let mut collider = collider(&it.shape).position(pose(it.pose)).density(it.density);
                if !source.wheels().is_empty() {
                    let mut mass = collider.shape.mass_properties(1.0);
                    mass.set_mass(source.mass(), true);
                    mass.local_com = vector(it.pose.inverse() * source.center_of_mass());
                    collider = collider.mass_properties(mass);
                    cars.push(Car::new(handle, source));
                }
                if it.filter.mask == 0 {
                    collider = collider.collision_groups(rp::InteractionGroups::none());
                }
                let collider = collider.friction(it.material.dynamic_friction);
                world.insert_collider(collider.restitution(it.material.restitution), Some(handle));
            }
            characters.extend(source.character().map(|it| Character::new(handle, &it.gait())));
            bodies.push(handle);
        }
        let anchor = world.bodies.insert(rp::RigidBodyBuilder::fixed());
        let handle = |id: BodyId| bodies[id.index() as usize];
        for def in scene.joints().map(|it| it.def()) {
            let a = def.body_a.map_or(anchor, handle);
            world.insert_impulse_joint(a, handle(def.body_b), joint(def));
        }
        Self {
            world,
            bodies,
            characters,
            cars,
            history: Default::default(),
            hashed_bytes: Vec::new(),
        }
    }

    fn step(&mut self) {
        self.characters.iter_mut().for_each(|it| it.update(&mut self.world));
        self.cars.iter_mut().for_each(|it| it.update(&mut self.world));
        self.world.step();
    }

    fn pose(&self, body: usize) -> Pose {
        let pose = self.world.bodies[self.bodies[body]].position();
        Pose::new(pose.translation.to_array(), Quat::from(pose.rotation.to_array()))
    }

    fn velocity(&self, body: usize) -> Vec3 {
        self.world.bodies[self.bodies[body]].linvel().to_array().into()
    }

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        match self.characters.get_mut(body) {
            Some(character) => character.velocity = vector(velocity),
            None => self.world.bodies[self.bodies[body]].set_linvel(vector(velocity), true),
        }
    }

    fn drive(&mut self, car: usize, controls: Controls) {
        self.cars[car].drive(controls);
    }

    fn cast(&self, shape: Option<&Shape>, paths: &[[Vec3; 2]]) -> usize {
        let (shape, all) = (shape.map(|it| collider(it).shape), self.world.query_pipeline());
        let whole_way = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hits = |&&[from, way]: &&[Vec3; 2]| match &shape {
            Some(shape) => {
                all.cast_shape(&pose(from.into()), vector(way), &**shape, whole_way).is_some()
            }
            None => {
                let ray = rp::Ray::new(vector(from), vector(way));
                all.cast_ray_and_get_normal(&ray, 1.0, true).is_some()
            }
        };
        paths.iter().filter(hits).count()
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

fn pose(pose: Pose) -> rp::Pose {
    rp::Pose::from_parts(vector(pose.position), rp::Rotation::from_array(pose.rotation.to_array()))
}

fn body(source: Body<'_>) -> rp::RigidBodyBuilder {
    let builder = match source.kind() {
        _ if source.character().is_some() => rp::RigidBodyBuilder::kinematic_position_based(),
        BodyKind::Dynamic => rp::RigidBodyBuilder::dynamic(),
        BodyKind::Kinematic => rp::RigidBodyBuilder::kinematic_velocity_based(),
        _ => rp::RigidBodyBuilder::fixed(),
    };
    let builder = builder.pose(pose(source.pose())).linvel(vector(source.linear_velocity()));
    builder.angvel(vector(source.angular_velocity()))
}

fn joint(source: &JointDef) -> rp::GenericJointBuilder {
    let ball = rp::GenericJointBuilder::new(rp::JointAxesMask::LOCKED_SPHERICAL_AXES);
    let joint = match Link::of(source) {
        Link::Ball => ball,
        Link::Hinge { range } => {
            rp::GenericJointBuilder::new(rp::JointAxesMask::LOCKED_REVOLUTE_AXES)
                .limits(rp::JointAxis::AngX, range)
        }
        Link::Socket { swing, twist } => ball
            .coupled_axes(rp::JointAxesMask::ANG_Y | rp::JointAxesMask::ANG_Z)
            .limits(rp::JointAxis::AngY, [0.0, swing])
            .limits(rp::JointAxis::AngX, twist),
    };
    let joint = joint.local_frame1(pose(source.frame_a)).local_frame2(pose(source.frame_b));
    joint.contacts_enabled(source.collide)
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
        Geometry::Cylinder { bottom_radius, height, .. } => {
            rp::ColliderBuilder::cylinder(height / 2.0, bottom_radius)
        }
        Geometry::Hull { vertices, .. } => {
            let points: Vec<_> = vertices.iter().copied().map(vector).collect();
            rp::ColliderBuilder::convex_hull(&points).expect("the hull is valid")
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
