//! Builds the floor, load, container or blade around a crowd, and keeps it moving.

use std::f32::consts::TAU;

use samestep::{BodyKind, Pose};

use super::members::Members;
use super::plan::{Motion, Plan, Setting, Surface, THINNEST};
use crate::barriers::Barrier;
use crate::kit::*;
use crate::rig::Rig;
use crate::walls::{hollow, plate, six_sides};

/// In rad/s, of containers.
const TOP_SPIN: f32 = 30.0;
/// A faster blade could overtake a body that slips off its edge, all between two checks.
const TOP_BLADE_SPIN: f32 = 15.0;

/// Swings a body's velocity as a sine.
struct Shaker {
    body: BodyId,
    peak: Vec3,
    /// In rad/s.
    rate: f32,
}

pub struct Stage<'a> {
    plan: &'a Plan,
    members: Members,
    shaker: Option<Shaker>,
    pub barriers: Vec<Barrier>,
}

impl<'a> Stage<'a> {
    pub fn new(world: &mut World, plan: &'a Plan, members: Members, random: &mut Random) -> Self {
        let half = members.half;
        let mut stage = Self { plan, members, shaker: None, barriers: Vec::new() };
        let thickness = most([plan.lengths[1] * random.log_range(0.02, 0.5), THINNEST]);
        match plan.setting {
            Setting::Cloud => {}
            Setting::Floor => stage.floor(world, half, thickness),
            Setting::Load => {
                stage.floor(world, half, thickness);
                stage.load(world, thickness);
            }
            Setting::Container(kind, motion) => {
                let half = half * random.range(1.0, 1.5);
                stage.container(world, kind, motion, [half, thickness], random);
                if (kind, motion) == (BodyKind::Dynamic, Motion::Stands) {
                    stage.floor(world, half + thickness, thickness);
                }
            }
            Setting::Blade(kind, motion) => stage.blade(world, kind, motion, thickness, random),
        }
        stage
    }

    /// Takes a world through the step with this number.
    pub fn step(&self, world: &mut World, number: u64) {
        self.drive(world, number);
        world.step();
    }

    fn drive(&self, world: &mut World, number: u64) {
        let Some(Shaker { body, peak, rate }) = self.shaker else { return };
        let dt = 1.0 / world.settings().tick_rate as f32;
        let phase = rate * (number as f32 + 0.5) * dt;
        let mut body = world.body_mut(body).unwrap();
        if body.get().kind() == BodyKind::Dynamic {
            body.apply_force(peak * (body.get().mass() * rate * libm::cosf(phase))).unwrap();
        } else {
            body.set_linear_velocity(self.plan.common_velocity + peak * libm::sinf(phase)).unwrap();
        }
    }

    /// Whether a body has fallen off the floor, or through it.
    pub fn has_spilled(&self, world: &World) -> bool {
        world.movers().any(|body| center(body).y < -10.0 * self.members.half)
    }

    /// A fixed body cannot share a common velocity, so a kinematic one stands in for it.
    fn def(&self, kind: BodyKind, colliders: impl IntoIterator<Item = Collider>) -> BodyDef {
        let is_towed = kind == BodyKind::Fixed && self.plan.is_carried();
        let def = BodyDef::new(if is_towed { BodyKind::Kinematic } else { kind });
        let colliders = colliders.into_iter().map(|collider| self.plan.surfaced(collider));
        colliders.fold(def.mass(self.members.top_mass), BodyDef::collider)
    }

    fn thickness(&self, kind: BodyKind, of_boxes: f32) -> f32 {
        let is_mesh = self.plan.surface == Surface::Mesh && kind != BodyKind::Dynamic;
        if is_mesh { 0.0 } else { of_boxes }
    }

    fn floor(&mut self, world: &mut World, depth: f32, thickness: f32) {
        let half = 20.0 * depth + 3.0 * self.plan.speed;
        let thickness = self.thickness(BodyKind::Fixed, thickness);
        let is_plane = self.plan.surface == Surface::Plane;
        let collider = if is_plane { solid(Shape::plane()) } else { plate(half, thickness) };
        let body = world.add(self.def(BodyKind::Fixed, [collider]).position(Vec3::Y * -depth));
        let half = if is_plane { f32::INFINITY } else { half };
        self.barriers.push(Barrier { body, face: Pose::IDENTITY, half, thickness });
    }

    fn load(&mut self, world: &mut World, thickness: f32) {
        let (height, half) = (self.members.half, 1.5 * self.members.half);
        let def = self.def(BodyKind::Dynamic, [plate(half, thickness)]);
        let def = def.pose(Pose::new(Vec3::Y * height, degrees(Vec3::X, 180.0)));
        let body = world.add(def.linear_velocity(Vec3::Y * (-0.5 * self.plan.speed)));
        self.barriers.push(Barrier { body, face: Pose::IDENTITY, half, thickness });
    }

    fn container(
        &mut self,
        world: &mut World,
        kind: BodyKind,
        motion: Motion,
        [half, thickness]: [f32; 2],
        random: &mut Random,
    ) {
        let thickness = self.thickness(kind, thickness);
        let (def, velocity) =
            (self.def(kind, hollow(half, thickness)), random.direction() * self.plan.speed);
        let body = world.add(match motion {
            Motion::Stands | Motion::Shakes => def,
            Motion::Flies => def.linear_velocity(velocity),
            Motion::Spins => {
                def.angular_velocity(velocity * least([1.0 / half, TOP_SPIN / self.plan.speed]))
            }
        });
        if motion == Motion::Shakes {
            self.shaker = Some(Shaker { body, peak: velocity, rate: TAU * random.range(1.0, 6.0) });
        }
        self.barriers.extend(six_sides().map(|turn| {
            let face = Pose::new(turn * Vec3::Y * -half, turn);
            Barrier { body, face, half: f32::INFINITY, thickness }
        }));
    }

    /// One that spins does so about its middle, and meets the crowd halfway to its edge.
    fn blade(
        &mut self,
        world: &mut World,
        kind: BodyKind,
        motion: Motion,
        thickness: f32,
        random: &mut Random,
    ) {
        let (room, speed) = (self.members.half, self.plan.speed);
        let (half, thickness) = (6.0 * room, self.thickness(kind, thickness));
        let def = self.def(kind, [plate(half, thickness)]);
        let below = room + random.range(0.0, 2.0) * speed * DT;
        let body = world.add(if motion == Motion::Spins {
            let spin = least([speed / (0.5 * half), TOP_BLADE_SPIN]);
            def.position([-0.5 * half, -room, 0.0]).angular_velocity(Vec3::Z * spin)
        } else {
            def.position(Vec3::Y * -below).linear_velocity(Vec3::Y * speed)
        });
        self.barriers.push(Barrier { body, face: Pose::IDENTITY, half, thickness });
    }
}
