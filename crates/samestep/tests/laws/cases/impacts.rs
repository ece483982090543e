//! An impact on a jointed body meets the whole mechanism. Nothing here has weight or friction.

use std::f32::consts::FRAC_PI_2;

use samestep::{Axis, JointDef, Limit};

use super::{near, whole_kinetic_energy};
use crate::kit::*;
use crate::rig::{Rig, frame, motor, new_world};

const DOOR_MASS: f32 = 20.0;
const DOOR: Vec3 = Vec3::new(1.0, 2.0, 0.05);
/// How far from its hinge the door is struck.
const LEVER: f32 = 0.8;

fn slick(collider: Collider, restitution: f32) -> Collider {
    collider.friction(0.0).restitution(restitution)
}

struct Shot {
    mass: f32,
    radius: f32,
    /// Along z. A negative one opens the door.
    velocity: f32,
    restitution: f32,
}

impl Shot {
    /// Gives the door's spin and the shot's velocity, a few ticks after they meet.
    fn at_door(&self, stops: Option<Limit>) -> (f32, f32) {
        let mut world = new_world(0.0, true);
        let door = body(slick(block(DOOR), self.restitution), Vec3::X * (0.5 * DOOR.x));
        let door = world.add(door.mass(DOOR_MASS));
        world.join(None, door, frame(Vec3::ZERO, Vec3::Y), |a, on_a, b, on_b| {
            stops.into_iter().fold(JointDef::hinge(a, on_a, b, on_b), JointDef::limit)
        });
        let touching = (0.5 * DOOR.z + self.radius) * self.velocity.signum();
        let at = [LEVER, 0.0, -touching - 5.4 * DT * self.velocity];
        let shot = body(slick(ball(self.radius), self.restitution), at).mass(self.mass);
        let shot = world.add(shot.linear_velocity(Vec3::Z * self.velocity));
        world.pass(9);
        (world.get(door).angular_velocity().y, world.get(shot).linear_velocity().z)
    }

    /// From the angular momentum about the hinge.
    fn exact_spin(&self) -> f32 {
        let door = DOOR_MASS * (DOOR.x * DOOR.x / 3.0 + DOOR.z * DOOR.z / 12.0);
        let momentum = -self.mass * self.velocity * LEVER;
        (1.0 + self.restitution) * momentum / (door + self.mass * LEVER * LEVER)
    }
}

#[test]
fn a_plate_welded_to_the_world_is_a_wall() {
    for mass in [0.1, 1.0, 10.0] {
        let mut world = new_world(0.0, true);
        let plate = world.add(body(slick(block([1.0, 1.0, 0.05]), 0.8), Vec3::ZERO).mass(mass));
        world.join(None, plate, Vec3::ZERO.into(), JointDef::fixed);
        let ball = world.add(body(slick(ball(0.1), 0.8), Vec3::Z).linear_velocity(Vec3::Z * -5.0));
        world.pass(20);
        near(&format!("rebound off {mass} kg"), world.get(ball).linear_velocity().z, 4.0, 0.2);
    }
}

#[test]
fn a_light_plate_on_a_long_bracket_is_a_wall_to_a_truck() {
    for (mass, bracket) in [(0.1, 0.0), (0.1, 0.5), (0.1, 2.0), (1.0, 5.0)] {
        let mut world = new_world(0.0, true);
        let plate = world.add(body(slick(block([1.0, 1.0, 0.05]), 0.5), Vec3::ZERO).mass(mass));
        world.join(None, plate, (Vec3::X * -bracket).into(), JointDef::fixed);
        let truck = body(slick(ball(0.1), 0.5), [0.3, 0.1, 1.0]).mass(1000.0);
        let truck = world.add(truck.linear_velocity(Vec3::Z * -10.0));
        world.pass(20);
        near(&format!("rebound {bracket} m out"), world.get(truck).linear_velocity().z, 5.0, 0.05);
    }
}

#[test]
fn a_bullet_swings_a_door_by_the_exact_amount() {
    for (mass, radius, velocity) in [(5.0, 0.1, -5.0), (0.02, 0.01, -300.0)] {
        for restitution in [0.0, 0.5] {
            let shot = Shot { mass, radius, velocity, restitution };
            let what = format!("spin from {mass} kg, restitution {restitution}");
            near(&what, shot.at_door(None).0, shot.exact_spin(), 0.01 * shot.exact_spin());
        }
    }
}

#[test]
fn a_door_on_its_stop_is_a_wall_from_one_side_and_opens_from_the_other() {
    let stops = Some(Limit::angular(&[Axis::X], 0.0, FRAC_PI_2));
    let opening = Shot { mass: 5.0, radius: 0.1, velocity: -5.0, restitution: 0.8 };
    let exact = opening.exact_spin();
    near("spin when opened", opening.at_door(stops).0, exact, 0.01 * exact);
    let (spin, rebound) = Shot { velocity: 5.0, ..opening }.at_door(stops);
    near("rebound off the shut door", rebound, -4.0, 0.2);
    near("spin of the shut door", spin, 0.0, 0.05 * exact);
}

/// The ball slides outwards like a bead on a turning rod, and flies on when the flipper stops.
#[test]
fn a_flipper_throws_a_ball() {
    let (start, stroke, radius, thickness) = (0.5, 0.6, 0.05, 0.06);
    let above = radius + 0.5 * thickness;
    for (spin, mass) in [(4.0, 0.1), (4.0, 2.0), (12.0, 0.1), (12.0, 2.0)] {
        let mut world = new_world(0.0, true);
        let flipper = body(slick(block([1.0, thickness, 0.2]), 0.0), Vec3::X * 0.5).mass(0.5);
        let flipper = world.add(flipper);
        world.join(None, flipper, frame(Vec3::ZERO, Vec3::Z), |a, on_a, b, on_b| {
            let stops = Limit::angular(&[Axis::X], 0.0, stroke);
            JointDef::hinge(a, on_a, b, on_b).limit(stops).drive(motor(spin, 5000.0))
        });
        let ball = world.add(body(slick(ball(radius), 0.0), [start, above, 0.0]).mass(mass));
        world.pass(30);
        let (cosh, sinh) = (libm::coshf(stroke), libm::sinhf(stroke));
        let (along, across) = (start * sinh + above * (cosh - 1.0), start * cosh + above * sinh);
        let exact = spin * libm::hypotf(along, across);
        let speed = world.get(ball).linear_velocity().length();
        near(&format!("{mass} kg at {spin} rad/s, speed"), speed, exact, 0.1 * exact);
    }
}

#[test]
fn a_folding_screen_that_is_shot_against_its_stops_gains_no_energy() {
    let gain = |seed: u64| {
        let (mut world, mut random) = (new_world(0.0, true), Random(seed));
        let (leaves, swing, mut last) = (1 + seed % 6, random.range(0.1, 0.6), None);
        for index in 0..leaves {
            let at = Vec3::X * (0.5 * index as f32);
            let leaf = world.add(body(block([0.475, 2.0, 0.06]), at + Vec3::X * 0.25).mass(10.0));
            world.join(last.replace(leaf), leaf, frame(at, Vec3::Y), |a, on_a, b, on_b| {
                JointDef::hinge(a, on_a, b, on_b).limit(Limit::angular(&[Axis::X], 0.0, swing))
            });
        }
        let at = [random.range(0.1, 0.5 * leaves as f32), random.range(-0.8, 0.8), 0.5];
        let shot = body(ball(0.15), at).mass(random.range(2.0, 30.0));
        world.add(shot.linear_velocity(Vec3::Z * -random.log_range(15.0, 40.0)));
        let start = whole_kinetic_energy(&world);
        world.peak(10, whole_kinetic_energy) / start
    };
    at_most("energy, as a share of the shot's", most((0..600).map(gain)), 1.02);
}
