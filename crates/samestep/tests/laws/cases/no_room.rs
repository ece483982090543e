//! A body with little room, or none, stays finite.

use samestep::Shape;

use super::{FRICTION, brick, floor};
use crate::kit::*;
use crate::rig::{Rig, new_world};

/// Each is 10 cm tall and wide.
fn shapes() -> [Collider; 3] {
    [ball(0.05), block([0.1; 3]), solid(Shape::cylinder(0.05, 0.1).unwrap())]
}

#[track_caller]
fn assert_finite(body: Body) {
    let state = [body.position(), body.linear_velocity(), body.angular_velocity()];
    let is_finite = state.iter().all(|v| v.is_finite()) && (body.rotation() * Vec3::X).is_finite();
    assert!(is_finite && body.is_in_play(), "{state:?}, {}", body.rotation());
}

#[test]
fn a_body_that_rattles_in_a_narrow_gap_stays_finite_and_inside() {
    for collider in shapes() {
        for play in [1e-4, 1e-3, 1e-2] {
            let mut world = new_world(0.0, true);
            for side in [-1.0, 1.0] {
                let wall = block([0.1, 1000.0, 1000.0]).pose(Vec3::X * (side * (0.1 + 0.5 * play)));
                world.fix(wall.friction(0.0).restitution(1.0));
            }
            let def = body(collider.clone().friction(0.0).restitution(1.0), Vec3::ZERO);
            let id = world.add(def.linear_velocity([300.0, 0.0, 1.0]));
            let furthest = world.peak(30, |world| {
                assert_finite(world.get(id));
                world.get(id).position().x.abs()
            });
            at_most(
                &format!("furthest from the middle, with {play} m of play"),
                furthest,
                0.05 + play,
            );
        }
    }
}

#[test]
fn a_body_crushed_by_a_press_stays_finite() {
    for collider in shapes() {
        for ground in [floor(), terrain(2, 10.0, |_, _| 0.0)] {
            for speed in [0.5, 20.0] {
                let mut world = new_world(GRAVITY, true);
                world.fix(ground.clone());
                let id = world.add(body(collider.clone(), [0.3, 0.05, 0.1]));
                let press = BodyDef::kinematic().collider(brick([2.0, 1.0, 2.0]));
                world.add(press.position(Vec3::Y * 0.65).linear_velocity(Vec3::Y * -speed));
                for _ in 0..60 {
                    world.pass(1);
                    assert_finite(world.get(id));
                }
            }
        }
    }
}

#[test]
fn a_rod_that_is_jammed_in_a_fork_is_not_sliced_and_sleeps() {
    for (size, squeeze) in [(1.0, 0.012), (1.0, 0.02), (0.5, 0.012), (2.0, 0.03)] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let (prong, radius) = (Vec3::new(0.1, 0.2, 0.4) * size, 0.05 * size);
        let aside = radius + 0.5 * prong.x - 0.5 * squeeze;
        let prong = |x: f32| brick(prong).pose([x * aside + 0.4 * size, 0.0, 0.0]);
        let weight = brick([0.2 * size; 3]).pose([-0.4 * size, 0.0, 0.0]);
        let fork = body(weight, Vec3::Y * (0.1 * size)).collider(prong(-1.0)).collider(prong(1.0));
        let rod = solid(Shape::capsule(radius, 0.2 * size).unwrap()).friction(FRICTION);
        let rod = body(rod, Vec3::new(0.4, 0.1, 0.0) * size).rotation(degrees(Vec3::X, 90.0));
        let ids = [world.add(fork.mass(1.0)), world.add(rod.mass(10.0))];
        world.pass(10);
        // Its four colliders have at most seven pairs, which each slice would count again.
        let pairs = world.peak(15, |world| world.counters().pairs as f32);
        at_most(&format!("{size} m, squeezed by {squeeze} m: pairs in a tick"), pairs, 7.0);
        at_most("Asleep after", time_to_sleep(&mut world, &ids), 2.0);
    }
}
