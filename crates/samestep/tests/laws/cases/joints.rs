//! Jointed bodies hold together, and gain no energy.

use samestep::JointDef;

use super::{FRICTION, brick, top_speed};
use crate::gaps::opening;
use crate::kit::*;
use crate::rig::{Constructor, Rig, frame, new_world};

#[track_caller]
fn stays_calm_and_closed(what: &str, world: &mut World, ticks: u32, speed_limit: f32) {
    let (mut speed, mut gap) = (0.0, 0.0);
    for _ in 0..ticks {
        world.pass(1);
        (speed, gap) = (most([speed, top_speed(world)]), most([gap, opening(world).metres]));
    }
    at_most(&format!("{what}, speed"), speed, speed_limit);
    at_most(&format!("{what}, gap"), gap, 0.02);
}

/// A level row of boxes 1 m long, held at one end.
fn boom(count: u8, thickness: f32, make: impl Constructor + Copy) -> World {
    let (mut world, mut last) = (new_world(GRAVITY, true), None);
    for x in (0..count).map(f32::from) {
        let link = world.add(body(brick([1.0, thickness, thickness]), [x + 0.5, 0.0, 0.0]));
        world.join(last, link, frame([x, 0.0, 0.0], Vec3::Z), make);
        last = Some(link);
    }
    world
}

#[test]
fn a_hanging_chain_hangs_still() {
    for count in [6_u8, 9, 50] {
        let (mut world, mut last) = (new_world(GRAVITY, false), None);
        for y in (0..count).map(|i| -0.6 * f32::from(i)) {
            let capsule = solid(Shape::capsule(0.12, 0.36).unwrap()).friction(FRICTION);
            let link = world.add(body(capsule, [0.0, y - 0.3, 0.0]));
            world.join(last, link, [0.0, y, 0.0].into(), JointDef::ball);
            last = Some(link);
        }
        at_most(&format!("{count} links, speed"), world.peak(600, top_speed), 1.0);
    }
}

#[test]
fn a_hub_with_four_arms_turns_calmly() {
    let mut world = new_world(0.0, false);
    let part = |at| body(brick([0.3; 3]), at).mass(10.0);
    let hub = world.add(part(Vec3::ZERO).angular_velocity([0.1; 3]));
    for at in [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y].map(|out| out * 0.4) {
        let arm = world.add(part(at));
        world.join(Some(hub), arm, at.into(), JointDef::ball);
    }
    at_most("speed", world.peak(300, top_speed), 0.05);
}

#[test]
fn a_welded_cantilever_holds() {
    for (count, thickness) in [(3, 1.0), (2, 0.2), (8, 1.0)] {
        let mut world = boom(count, thickness, JointDef::fixed);
        stays_calm_and_closed(&format!("{count} × {thickness} m"), &mut world, 300, 3.0);
    }
}

/// The motion is planar, so hinges and ball joints must agree.
#[test]
fn a_worm_swings_on_balls_and_on_hinges() {
    for count in [3, 5] {
        let balls = ("balls", boom(count, 1.0, JointDef::ball));
        for (name, mut world) in [balls, ("hinges", boom(count, 1.0, JointDef::hinge))] {
            stays_calm_and_closed(&format!("{count} {name}"), &mut world, 600, 20.0);
        }
    }
}

#[test]
fn a_plank_bridge_holds() {
    for (name, count) in [("balls", 20), ("hinges", 20), ("hinges", 6)] {
        let mut world = new_world(GRAVITY, true);
        let plank = |i| body(brick([0.25, 0.25, 1.0]), [0.25 * i as f32 + 0.125, 0.0, 0.0]);
        let planks: Vec<_> = (0..count).map(|i| world.add(plank(i).mass(1.25))).collect();
        for i in 0..=count {
            let a = (0 < i && i < count).then(|| planks[i - 1]);
            let (b, x) = (planks[i.min(count - 1)], 0.25 * i as f32);
            if name == "balls" {
                world.join(a, b, [x, 0.0, -0.5].into(), JointDef::ball);
                world.join(a, b, [x, 0.0, 0.5].into(), JointDef::ball);
            } else {
                world.join(a, b, frame([x, 0.0, 0.0], Vec3::Z), JointDef::hinge);
            }
        }
        stays_calm_and_closed(&format!("{count} planks on {name}"), &mut world, 600, 5.0);
    }
}

#[test]
fn a_head_that_lolls_lets_its_body_sleep_but_a_drawer_that_slides_does_not() {
    for (slides, sleeps) in [(false, true), (true, false)] {
        let mut world = new_world(0.0, true);
        let trunk = world.add(body(block([0.4; 3]), Vec3::ZERO).mass(70.0));
        let (velocity, spin) =
            if slides { (Vec3::X, Vec3::ZERO) } else { (Vec3::Y, Vec3::Z * (1.0 / 0.12)) };
        let part = body(ball(0.1), Vec3::X * 0.33).mass(2.0);
        let part = world.add(part.linear_velocity(velocity * 0.015).angular_velocity(spin * 0.015));
        let make = if slides { JointDef::slider } else { JointDef::ball };
        world.add_joint(make(trunk, Vec3::X * 0.21, part, Vec3::X * -0.12)).unwrap();
        world.pass(120);
        assert_eq!(world.is_all_asleep(), sleeps);
    }
}
