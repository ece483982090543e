//! Edits that differ between two runs in one row alone.

use samestep::{Coupling, JointDef, JointId, Pose};

use super::*;
use crate::rig::{frame, motor};

fn hinge(wheel: BodyId, at: [f32; 3], axis: Vec3) -> JointDef {
    JointDef::hinge(None, frame(at, axis), wheel, frame(Vec3::ZERO, axis))
}

/// A bead that flies round on a hinge.
fn whirling(world: &mut World) -> (BodyId, JointId) {
    let bob = bead(world, [0.0, 1.0, 0.0], [0.0, 0.0, 3.0]);
    let joint = JointDef::hinge(None, Pose::IDENTITY, bob, [0.0, -1.0, 0.0]);
    let joint = world.add_joint(joint.drive(motor(0.0, 0.1))).unwrap();
    world.run(3);
    (bob, joint)
}

#[test]
fn a_steady_load_wakes_nothing_and_still_counts() {
    let build = |world: &mut World| bead(world, [0.0; 3], [1.0, 0.0, 0.0]);
    assert_exact(build, |world, id| {
        world.body_mut(id).unwrap().apply_steady_load(Vec3::Y, Vec3::ZERO).unwrap();
    });
}

#[test]
fn a_platform_is_driven_to_another_target() {
    let build = |world: &mut World| {
        boulder(world, [2.1, 0.0, 0.0]);
        world.add(BodyDef::kinematic().collider(ball(1.0)))
    };
    assert_both_ways(build, |world, platform, is_corrected, tick| {
        if tick == 0 {
            let target = [if is_corrected { 0.3 } else { 0.2 }, 0.0, 0.0];
            world.body_mut(platform).unwrap().drive_to(target).unwrap();
        }
    });
}

#[test]
fn a_body_of_another_generation_has_other_events() {
    let build = |world: &mut World| _ = stone(world, [0.4, 0.0, 0.0]);
    assert_both_ways(build, |world, (), is_corrected, tick| {
        if tick == 0 {
            if is_corrected {
                let first = bead(world, AWAY, [0.0; 3]);
                world.remove_body(first).unwrap();
            }
            bead(world, [0.0; 3], [2.0, 0.0, 0.0]);
        }
    });
}

#[test]
fn a_motor_is_given_another_speed() {
    assert_both_ways(whirling, |world, (_, joint), is_corrected, tick| {
        if tick == 0 {
            let mut def = world.joint(joint).unwrap().def().clone();
            def.drives[0] = motor(if is_corrected { 9.0 } else { -9.0 }, 0.1);
            world.set_joint(joint, def).unwrap();
        }
    });
}

#[test]
fn a_joint_that_is_changed_and_changed_back_has_lost_its_impulses() {
    assert_both_ways(whirling, |world, (bob, joint), is_corrected, tick| {
        if tick == 0 {
            let def = world.joint(joint).unwrap().def().clone();
            if is_corrected {
                world.set_joint(joint, JointDef::ball(None, [0.0; 3], bob, [0.0; 3])).unwrap();
            }
            world.set_joint(joint, def).unwrap();
        }
    });
}

/// No dynamic body is woken by the change.
#[test]
fn a_gear_is_later_coupled_to_a_kinematic_hinge_that_was_changed() {
    let build = |world: &mut World| {
        let pinion = world.add(BodyDef::kinematic().angular_velocity(Vec3::X));
        let leader = world.add_joint(hinge(pinion, [0.0; 3], Vec3::X)).unwrap();
        (pinion, leader, boulder(world, AWAY))
    };
    assert_both_ways(build, |world, (pinion, leader, gear), is_corrected, tick| match tick {
        0 if is_corrected => world.set_joint(leader, hinge(pinion, [0.0; 3], -Vec3::X)).unwrap(),
        2 => {
            let follower = hinge(gear, AWAY, Vec3::X).couple(Coupling::gear(leader, 1.0));
            world.add_joint(follower).unwrap();
        }
        _ => {}
    });
}

fn set_gravity(world: &mut World, gravity: Vec3) {
    let mut settings = *world.settings();
    settings.gravity = gravity;
    world.set_settings(settings).unwrap();
}

#[test]
fn nothing_is_reused_under_other_settings() {
    assert_runs(
        |_| {},
        &[1.0, 1.0, 2.0],
        |world, (), gravity, tick| {
            if tick == 0 {
                set_gravity(world, Vec3::Y * gravity);
            }
        },
    );
}

#[test]
fn an_edit_is_not_forgotten_while_the_settings_are_other() {
    let build = |world: &mut World| {
        bead(world, [0.0; 3], [2.0, 0.0, 0.0]);
        stone(world, AWAY)
    };
    assert_runs(build, &[false, false, true], |world, stone, is_corrected, tick| {
        let mut settings = *world.settings();
        settings.bounds = if !is_corrected && tick == 0 { 500.0 } else { 400.0 };
        world.set_settings(settings).unwrap();
        if is_corrected && tick == 0 {
            put(world, stone, [0.4, 0.0, 0.0]);
        }
    });
}
