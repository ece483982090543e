//! A body with little room, or none, stays finite.

use super::{brick, floor};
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
