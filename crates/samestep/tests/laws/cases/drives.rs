//! Servos and motors go where they are told, with the strength that they are given.

use std::f32::consts::TAU;

use samestep::{Axis, Drive, JointDef, Limit, Pose};

use super::{brick, near, top_speed};
use crate::kit::*;
use crate::rig::{Rig, frame, motor, new_world};

fn servo(target: f32, stiffness: f32, damping: f32) -> Drive {
    Drive::angular(Axis::X).position(target.to_radians(), stiffness).velocity(0.0, damping)
}

/// Drives an arm on a hinge with limits of ±`limit`, and gives its last angle, all in degrees.
fn driven_arm(start: f32, limit: f32, drive: Drive, ticks: u32) -> f32 {
    let mut world = new_world(0.0, true);
    let turn = degrees(Vec3::Z, start);
    let arm = world.add(body(brick([1.0, 0.2, 0.2]), turn * Vec3::X).rotation(turn));
    let stops = Limit::angular(&[Axis::X], -limit.to_radians(), limit.to_radians());
    let pivot = frame(Vec3::ZERO, Vec3::Z);
    world.span(None, arm, [pivot, Pose::new(Vec3::ZERO, turn) * pivot], |a, on_a, b, on_b| {
        JointDef::hinge(a, on_a, b, on_b).limit(stops).drive(drive)
    });
    let mut angle = start.to_radians();
    for _ in 0..ticks {
        world.pass(1);
        let along = world.get(arm).rotation() * Vec3::X;
        angle += libm::remainderf(libm::atan2f(along.y, along.x) - angle, TAU);
    }
    angle.to_degrees()
}

#[test]
fn a_robot_arm_holds_its_pose() {
    for count in [2, 3, 6] {
        let (mut world, mut last) = (new_world(GRAVITY, true), None);
        for i in 0..count {
            let x = 0.4 * i as f32;
            let link = world.add(body(brick([0.4, 0.1, 0.1]), [x + 0.2, 0.0, 0.0]).mass(3.0));
            let pivot = frame([x, 0.0, 0.0], [Vec3::Z, Vec3::Y][i % 2]);
            world.join(last, link, pivot, |a, on_a, b, on_b| {
                JointDef::hinge(a, on_a, b, on_b).drive(servo(0.0, 1e5, 1e3))
            });
            last = Some(link);
        }
        world.pass(59);
        at_most(&format!("{count} links, speed"), world.peak(241, top_speed), 0.5);
    }
}

#[test]
fn a_servo_crosses_its_range_the_way_that_its_limits_allow() {
    near("angle", driven_arm(-100.0, 135.0, servo(100.0, 100.0, 20.0), 240), 100.0, 1.0);
}

#[test]
fn hinge_limits_may_span_a_turn_or_more() {
    for limit in [270.0, 180.0] {
        near(&format!("±{limit}°"), driven_arm(0.0, limit, motor(4.0, 20.0), 360), limit, 1.0);
    }
}

#[test]
fn a_limited_motor_gives_a_long_arm_exactly_its_torque() {
    let (mass, thickness, torque) = (10.0, 0.1, 20.0);
    // A beam hinged at its end, and a small weight far from its hinge.
    for (length, radius) in [(4.0, 2.0), (0.2, 3.0)] {
        let mut world = new_world(0.0, false);
        let arm =
            world.add(body(brick([length, thickness, thickness]), Vec3::X * radius).mass(mass));
        world.join(None, arm, frame(Vec3::ZERO, Vec3::Z), |a, on_a, b, on_b| {
            JointDef::hinge(a, on_a, b, on_b).drive(motor(100.0, torque))
        });
        world.pass(120);
        let inertia = mass * ((length * length + thickness * thickness) / 12.0 + radius * radius);
        let given = inertia * world.get(arm).angular_velocity().z / 2.0;
        near(&format!("torque on a {length} m arm"), given, torque, 0.01 * torque);
    }
}

/// A fall is ahead by half a substep, so its depth tells how many there were.
#[test]
fn a_motor_or_joint_friction_asks_for_no_more_substeps() {
    let friction = Drive::angular(Axis::X).velocity(0.0, 1000.0).max_force(0.001);
    for drive in [motor(5.0, 20.0), friction] {
        let mut world = new_world(GRAVITY, false);
        let [alone, a] = [-5.0, 0.0].map(|x| world.add(body(brick([0.4; 3]), Vec3::X * x)));
        let b = world.add(body(brick([0.4; 3]), Vec3::X).angular_velocity(Vec3::X * 5.0));
        world.join(Some(a), b, Pose::from(Vec3::X * 0.5), |a, on_a, b, on_b| {
            JointDef::hinge(a, on_a, b, on_b).drive(drive)
        });
        world.pass(60);
        near("its fall", world.get(b).position().y, world.get(alone).position().y, 1e-4);
    }
}

#[test]
fn a_rod_that_trembles_is_still_only_if_that_is_about_its_own_axis() {
    for (axis, is_still) in [(Vec3::X, true), (Vec3::Y, false)] {
        let mut world = new_world(0.0, true);
        let rod =
            world.add(body(brick([4.0, 0.05, 0.05]), Vec3::ZERO).angular_velocity(axis * 0.13));
        world.join(None, rod, frame(Vec3::ZERO, axis), |a, on_a, b, on_b| {
            JointDef::hinge(a, on_a, b, on_b).drive(servo(0.0, 1600.0, 0.0).acceleration(true))
        });
        world.pass(31);
        assert_eq!(world.is_all_asleep(), is_still, "about {axis:?}");
    }
}
