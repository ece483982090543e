//! A speed that is given to one body of a mechanism carries only that body's momentum.

use std::f32::consts::TAU;

use samestep::{Axis, Drive, JointDef, Limit};

use super::{brick, floor, whole_kinetic_energy};
use crate::kit::*;
use crate::rig::{Rig, frame, new_world};

/// What joins a trunk to its foot.
#[derive(Clone, Copy, Debug)]
enum Leg {
    Weld,
    Ball,
    /// A slider that a stamp pulls against its limit, and one that it takes off its limit.
    Extended,
    Retracted,
    /// In hertz.
    Spring(f32),
}

/// How far a trunk of `mass` hops once its 4 kg foot, and any crate under that, is sent down at a `speed`.
fn hop(leg: Leg, mass: f32, speed: f32, on_crate: bool) -> f32 {
    let (mut world, base) = (new_world(GRAVITY, false), if on_crate { 0.2 } else { 0.0 });
    world.fix(floor());
    let under = on_crate.then(|| world.add(body(brick([0.6, 0.2, 0.6]), Vec3::Y * 0.1).mass(3.0)));
    let foot = world.add(body(brick([0.4, 0.1, 0.4]), Vec3::Y * (base + 0.05)).mass(4.0));
    let trunk = world.add(body(brick([0.3; 3]), Vec3::Y * (base + 0.6)).mass(mass));
    world.join(Some(foot), trunk, frame(Vec3::Y * (base + 0.2), Vec3::Y), |a, on_a, b, on_b| {
        let slider = JointDef::slider(a, on_a, b, on_b);
        match leg {
            Leg::Weld => JointDef::fixed(a, on_a, b, on_b),
            Leg::Ball => JointDef::ball(a, on_a, b, on_b),
            Leg::Extended => slider.limit(Limit::linear(&[Axis::X], -0.2, 0.0)),
            Leg::Retracted => slider.limit(Limit::linear(&[Axis::X], 0.0, 0.2)),
            Leg::Spring(hertz) => {
                let (spring, rate) = (Drive::linear(Axis::X), TAU * hertz);
                slider.drive(spring.position(0.0, mass * rate * rate).velocity(0.0, mass * rate))
            }
        }
    });
    let height = world.get(trunk).position().y;
    world.pass(if let Leg::Extended = leg { 0 } else { 20 });
    for id in under.into_iter().chain([foot]) {
        world.body_mut(id).unwrap().set_linear_velocity(Vec3::Y * -speed).unwrap();
    }
    world.peak(60, |world| world.get(trunk).position().y) - height
}

#[test]
fn a_light_foot_that_is_stamped_does_not_launch_its_body() {
    use Leg::*;
    for leg in [Weld, Ball, Extended, Retracted, Spring(10.0), Spring(100.0)] {
        for (mass, speed) in [(10.0, 3.0), (50.0, 3.0), (50.0, 15.0), (1e3, 15.0)] {
            let hop = most([false, true].map(|on_crate| hop(leg, mass, speed, on_crate)));
            at_most(&format!("the hop of {mass} kg on {leg:?} at {speed} m/s"), hop, 0.002);
        }
    }
}

#[test]
fn a_door_that_is_struck_off_its_stop_hits_as_one_without() {
    for mass in [2.0, 20.0] {
        let [free, stopped] = [-1.0, 0.0].map(|least| {
            let mut world = new_world(0.0, false);
            let door = world.add(body(brick([1.0, 2.0, 0.05]), [0.5, 0.0, 0.0]).mass(mass));
            world.join(None, door, frame(Vec3::ZERO, Vec3::Y), |a, on_a, b, on_b| {
                JointDef::hinge(a, on_a, b, on_b).limit(Limit::angular(&[Axis::X], least, 1.6))
            });
            world.add(body(brick([0.4; 3]), [0.7, -0.8, -0.226]).mass(5.0));
            world.pass(5);
            let mut struck = world.body_mut(door).unwrap();
            struck.apply_impulse_at(Vec3::Z * -45.0, [1.0, 0.6, 0.025]).unwrap();
            world.pass(1);
            whole_kinetic_energy(&world)
        });
        at_most(&format!("the energy with {mass} kg, % off"), error(stopped, free), 1.0);
    }
}

#[test]
fn a_box_that_is_set_tumbling_on_a_turning_slab_gains_nothing() {
    for spin in [10.0, 30.0, 100.0] {
        let mut world = new_world(0.0, false);
        let slab = world.add(body(brick([2.0, 0.2, 2.0]), Vec3::Y * -0.1).mass(10.0));
        let cargo = world.add(body(brick([0.1, 0.5, 0.1]), Vec3::Y * 0.25).mass(1.0));
        world.pass(2);
        world.body_mut(slab).unwrap().set_angular_velocity(Vec3::X).unwrap();
        let mut cargo = world.body_mut(cargo).unwrap();
        cargo.set_angular_velocity(Vec3::Z * spin).unwrap();
        cargo.set_linear_velocity(Vec3::Y * -2.0).unwrap();
        let start = whole_kinetic_energy(&world);
        at_most(
            &format!("its energy after {spin} rad/s"),
            world.peak(10, whole_kinetic_energy) / start,
            1.0,
        );
    }
}

#[test]
fn hail_does_not_damp_a_spring() {
    let swing = |beads: u8| {
        let mut world = new_world(0.0, false);
        let block = body(block([4.0, 0.2, 1.0]).friction(0.0), Vec3::ZERO).mass(20.0);
        let block = world.add(block.linear_velocity(Vec3::X * 3.0));
        world.join(None, block, Vec3::ZERO.into(), |a, on_a, b, on_b| {
            let spring = Drive::linear(Axis::X).position(0.0, 3000.0).velocity(0.0, 50.0);
            JointDef::slider(a, on_a, b, on_b).drive(spring)
        });
        for bead in (1..=beads).map(f32::from) {
            let def = body(ball(0.01).friction(0.0), [0.05 * bead - 0.5, 0.4 * bead, 0.0]);
            world.add(def.mass(0.001).linear_velocity(Vec3::Y * -10.0));
        }
        world.pass(60);
        world.get(block).linear_velocity().x
    };
    at_most("its speed, % off", error(swing(20), swing(0)), 0.1);
}
