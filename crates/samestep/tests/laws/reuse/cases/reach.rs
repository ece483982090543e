//! Ways in which a correction reaches another body.

use samestep::{Axis, Drive, JointDef, Pose, Wheel};

use super::*;

#[test]
fn a_sleeper_that_only_this_run_wakes_hands_the_blow_on() {
    let build = |world: &mut World| {
        bead(world, [0.5, 0.0, 0.0], [0.0; 3]);
        world.run(60);
        bead(world, [4.0, 0.0, 0.0], [0.0, 0.1, 0.0]);
        bead(world, [0.0; 3], [0.0; 3])
    };
    assert_exact(build, |world, cue| throw(world, cue, [60.0, 0.0, 0.0]));
}

#[test]
fn a_body_that_is_no_longer_hit_flies_on_into_another() {
    let build = |world: &mut World| {
        bead(world, [0.0; 3], [180.0, 0.0, 0.0]);
        bead(world, [1.0, -1.0, 0.0], [0.0, 180.0, 0.0]);
        bead(world, [2.7, 0.0, 0.0], [0.0, 0.0, 0.1]);
        bead(world, [1.0, -0.7, -0.4], [0.0, 0.0, -0.1])
    };
    assert_exact(build, |world, cue| throw(world, cue, [0.0, 0.0, 240.0]));
}

#[test]
fn a_wall_that_is_put_in_the_way_turns_a_body_onto_another() {
    let build = |world: &mut World| {
        bead(world, [0.0; 3], [180.0, 0.0, 0.0]);
        bead(world, [1.0, 1.5, 0.0], [0.0, 0.0, 0.1]);
        mirror(world, AWAY)
    };
    assert_exact(build, |world, mirror| put(world, mirror, [1.15, 0.0, 0.0]));
}

#[test]
fn a_wheel_feels_what_is_put_under_it_far_from_its_body() {
    let build = |world: &mut World| {
        let cart = body(block([0.2; 3]), Vec3::ZERO).linear_velocity([0.0, -0.1, 0.0]);
        world.add(cart.wheel(Wheel::new([2.0, -0.5, 0.0], 0.3)));
        world.add(BodyDef::fixed().position(AWAY).collider(block([0.4; 3])))
    };
    assert_exact(build, |world, stone| put(world, stone, [2.0, -0.9, 0.0]));
}

#[test]
fn a_sensor_that_is_taken_away_is_not_crossed() {
    for moved in 0..2 {
        let build = |world: &mut World| {
            let gate = body(block([0.01, 1.0, 1.0]).sensor(true), [4.0, 0.0, 0.0]).mass(1.0);
            [
                world.add(gate.linear_velocity([0.0, 0.1, 0.0])),
                bead(world, [0.0; 3], [180.0, 0.0, 0.0]),
            ]
        };
        assert_exact(build, |world, ids| put(world, ids[moved], AWAY));
    }
}

#[test]
fn a_body_that_is_no_longer_stopped_takes_a_path_that_nobody_expects() {
    let build = |world: &mut World| {
        bead(world, [0.0; 3], [480.0, 0.0, 0.0]);
        bead(world, [1.0, 6.0, 0.0], [0.0, 0.0, 0.1]);
        mirror(world, [1.15, 0.0, 0.0]);
        let stopper = body(ball(0.1).restitution(1.0), [0.5, 0.0, 0.0]).mass(1e4);
        world.add(stopper.linear_velocity([0.0, 0.0, 0.1]))
    };
    assert_exact(build, |world, stopper| put(world, stopper, AWAY));
}

#[test]
fn a_sensor_that_is_only_passed_by_is_still_crossed_by_another() {
    let build = |world: &mut World| {
        let gate = body(block([0.01, 4.0, 1.0]).sensor(true), [4.0, 0.0, 0.0]).mass(1.0);
        world.add(gate.linear_velocity([0.0, 0.1, 0.0]));
        bead(world, [0.0; 3], [180.0, 0.0, 0.0]);
        bead(world, AWAY, [0.0, 0.1, 0.0])
    };
    assert_exact(build, |world, passer| put(world, passer, [4.0, 2.08, 0.58]));
}

#[test]
fn a_character_goes_on_when_the_sleeper_in_its_way_is_shot_aside() {
    let build = |world: &mut World| {
        bead(world, [0.6, 0.0, 0.0], [0.0; 3]);
        world.run(60);
        let walker = BodyDef::character(Shape::sphere(0.1).unwrap()).position([0.0, -0.1, 0.0]);
        let walker = world.add(walker);
        world.character_mut(walker).unwrap().set_wanted_velocity([240.0, 0.0, 0.0]).unwrap();
        let wall = BodyDef::fixed().position([1.5, 0.0, 0.0]).rotation(degrees(Vec3::Y, 45.0));
        world.add(wall.collider(block([6.0, 2.0, 0.02])));
        world.fix(block([1.0, 0.1, 1.0]).pose([0.6, 5.5, 0.0]));
        bead(world, [2.1, 1.0, -0.8], [0.0, -60.0, 0.0]);
        let cue = body(ball(0.1).restitution(1.0), [0.6, -1.0, 0.0]).mass(1e4);
        world.add(cue.linear_velocity([0.0, 0.1, 0.0]))
    };
    assert_exact(build, |world, cue| throw(world, cue, [0.0, 240.0, 0.0]));
}

#[test]
fn a_platform_that_only_this_run_loses_drops_its_riders() {
    let build = |world: &mut World| {
        let platform = BodyDef::kinematic().position([0.0, -0.2, 0.0]).linear_velocity(Vec3::X);
        bead(world, [0.0; 3], [1.0, -0.1, 0.0]);
        let platform = world.add(platform.collider(block([2.0, 0.2, 2.0])));
        world.step();
        platform
    };
    assert_exact(build, |world, platform| {
        let edge = world.settings().bounds - 1.0;
        put(world, platform, [edge, 0.0, 0.0]);
        throw(world, platform, [100.0, 0.0, 0.0]);
    });
}

/// The bead's first trial goes through the wall and into the beam, which is then stepped in slices too.
#[test]
fn a_hit_that_is_taken_back_still_ties() {
    let build = |world: &mut World| {
        bead(world, [0.0; 3], [480.0, 0.0, 0.0]);
        mirror(world, [1.15, 0.0, 0.0]);
        world.fix(block([1.0, 0.1, 1.0]).pose([1.0, 2.0, 0.0]));
        let beam = body(block([0.4, 0.4, 12.0]), [1.0, 5.0, 5.0]).linear_velocity([0.1, 0.0, 0.0]);
        world.add(beam.angular_velocity([0.01, 0.02, 0.3]).damping(0.7, 0.0));
        bead(world, AWAY, [0.0, 0.1, 0.0])
    };
    assert_exact(build, |world, passer| put(world, passer, [1.28, 5.28, 11.08]));
}

/// Their boxes overlap throughout.
#[test]
fn a_slow_neighbour_is_simulated_only_if_it_is_touched() {
    let build = |world: &mut World| {
        bead(world, [0.17, 0.17, 0.0], [0.0, 0.0, 0.1]);
        bead(world, [0.0; 3], [0.0, 0.0, 0.1])
    };
    assert_eq!(assert_exact(build, |world, cue| throw(world, cue, [0.0, 0.0, -0.1])), 1.0);
    assert!(assert_exact(build, |world, cue| throw(world, cue, [1.0, 1.0, 0.0])) < 0.5);
}

#[test]
fn a_slow_body_that_is_struck_hard_reaches_a_slow_neighbour() {
    let build = |world: &mut World| {
        bead(world, [0.21, 0.0, 0.0], [0.0, 0.0, 0.1]);
        bead(world, [1.0, 0.0, 0.0], [0.0, 0.0, 0.1]);
        world.add(body(ball(0.1).restitution(1.0), Vec3::ZERO).linear_velocity([0.0, 0.0, 0.1]))
    };
    assert_exact(build, |world, cue| throw(world, cue, [120.0, 0.0, 0.0]));
}

#[test]
fn a_slow_body_that_is_put_in_the_way_of_a_ricochet_is_hit() {
    let build = |world: &mut World| {
        bead(world, [0.0; 3], [180.0, 0.0, 0.0]);
        mirror(world, [1.15, 0.0, 0.0]);
        bead(world, AWAY, [0.0, 0.0, 0.1])
    };
    assert_exact(build, |world, stray| put(world, stray, [1.0, 1.5, 0.0]));
}

#[test]
fn a_body_that_a_bystander_no_longer_stops_flies_on_into_another() {
    let build = |world: &mut World| {
        bead(world, [0.0; 3], [480.0, 0.0, 0.0]);
        mirror(world, [1.15, 0.0, 0.0]);
        world.add(body(ball(0.1), [1.0, 2.3, 0.0]).mass(1e4));
        mirror(world, [1.0, 3.0, 0.0]);
        bead(world, [5.3, 2.83, 0.0], [0.0, 0.0, 0.1]);
        world.add(body(ball(0.1).restitution(1.0), AWAY).mass(1e5))
    };
    assert_exact(build, |world, cue| {
        put(world, cue, [1.0, 2.3, -0.5]);
        throw(world, cue, [0.0, 0.0, 420.0]);
    });
}

#[test]
fn a_platform_that_is_driven_slowly_pushes_what_is_in_its_way() {
    let build = |world: &mut World| {
        boulder(world, [2.1, 0.0, 0.0]);
        world.add(BodyDef::kinematic().collider(ball(1.0)))
    };
    assert_exact(build, |world, platform| {
        world.body_mut(platform).unwrap().drive_to([0.3, 0.0, 0.0]).unwrap();
    });
}

#[test]
fn a_slow_body_is_pushed_into_a_sensor_or_a_sensor_into_it() {
    for is_carried in [false, true] {
        let build = |world: &mut World| {
            let (pushed, feeler) = (body(ball(1.0), [2.01, 0.0, 0.0]), ball(1.05).sensor(true));
            world.add(if is_carried { pushed.collider(feeler) } else { pushed });
            world.add(body(block([0.1; 3]).sensor(!is_carried), [3.2, 0.0, 0.0]).mass(1.0));
            boulder(world, [0.0; 3])
        };
        assert_exact(build, |world, cue| throw(world, cue, [20.0, 0.0, 0.0]));
    }
}

#[test]
fn a_slow_body_that_has_just_been_thrown_hits_what_is_put_in_its_way() {
    let build = |world: &mut World| [boulder(world, [0.0; 3]), boulder(world, AWAY)];
    assert_both_ways(build, |world, [thrown, stray], is_corrected, tick| {
        throw(world, thrown, [if tick == 2 { 20.0 } else { 0.0 }, 0.0, 0.0]);
        if is_corrected && tick == 2 {
            put(world, stray, [2.2, 0.0, 0.0]);
        }
    });
}

#[test]
fn a_slow_body_is_touched_at_its_second_collider() {
    let build = |world: &mut World| {
        world.add(body(ball(0.1), Vec3::ZERO).collider(ball(0.1).pose([1.0, 0.0, 0.0])));
        bead(world, AWAY, [-1.0, 0.0, 0.0])
    };
    assert_exact(build, |world, stray| put(world, stray, [1.21, 0.0, 0.0]));
}

/// Awake, it would fall away as fast as the other comes down.
#[test]
fn a_sleeper_that_both_runs_wake_is_landed_on_where_it_hangs() {
    let build = |world: &mut World| {
        let sleeper = boulder(world, [0.0; 3]);
        let (waker, stray) = (boulder(world, [2.1, 0.0, 0.0]), boulder(world, AWAY));
        let mut settings = *world.settings();
        settings.gravity = Vec3::Y * -600.0;
        world.set_settings(settings).unwrap();
        world.body_mut(sleeper).unwrap().sleep();
        throw(world, waker, [-10.0, 0.0, 0.0]);
        stray
    };
    assert_exact(build, |world, stray| put(world, stray, [0.0, 2.05, 0.0]));
}

/// It is not swept, and ends the tick short of the shot's path.
#[test]
fn a_body_that_swings_out_and_back_within_a_tick_is_shot() {
    for stiffness in [3e4, 1e5, 3e5] {
        for place in 0..12 {
            let build = |world: &mut World| {
                let bob = world.add(body(ball(10.0), Vec3::ZERO).mass(1.0));
                let spring = Drive::linear(Axis::X).position(2.0, stiffness);
                let joint = JointDef::slider(None, Pose::IDENTITY, bob, Pose::IDENTITY);
                world.add_joint(joint.drive(spring)).unwrap();
                bead(world, [12.15 + 0.05 * place as f32, -2.0, 0.0], [0.0; 3])
            };
            assert_exact(build, |world, shot| throw(world, shot, [0.0, 240.0, 0.0]));
        }
    }
}

#[test]
fn a_body_without_colliders_is_reused_with_the_one_that_it_is_joined_to() {
    let build = |world: &mut World| {
        let (lead, weight) = (bead(world, [0.0; 3], [0.0; 3]), BodyDef::dynamic().mass(1.0));
        let weight = world.add(weight);
        world.add_joint(JointDef::ball(lead, [0.0; 3], weight, [0.0; 3])).unwrap();
    };
    assert_eq!(assert_exact(build, |_, ()| {}), 2.0);
}

/// The visitor never touches, but takes a colour that the later contact would have had.
#[test]
fn a_body_differs_if_only_its_contact_does() {
    let build = |world: &mut World| {
        world.add(body(ball(0.1), Vec3::ZERO).locks(LOCKED));
        stone(world, [0.0, -0.3, 0.0]);
        world.add(body(ball(0.1), [0.232, 0.0, 0.0]).linear_velocity([-0.4, 0.0, 0.0]));
        bead(world, AWAY, [0.0; 3])
    };
    assert_both_ways(build, |world, visitor, is_corrected, tick| match tick {
        0 if is_corrected => put(world, visitor, [-0.21, 0.0, 0.0]),
        3 => put(world, visitor, AWAY),
        _ => {}
    });
}

/// The blow renews its contact, and hardly moves it.
#[test]
fn a_contact_that_was_renewed_while_reused_is_not_skipped() {
    let build = |world: &mut World| {
        stone(world, [0.0, -0.3, 0.0]);
        let resting = world.add(body(ball(0.1), Vec3::ZERO));
        world.run(2);
        resting
    };
    for speed in [0.5, 2.0, 10.0] {
        assert_both_ways(build, |world, resting, is_corrected, tick| match tick {
            1 => throw(world, resting, [0.0, -speed, 0.0]),
            0 | 2 if is_corrected => world.body_mut(resting).unwrap().set_user_data(0).unwrap(),
            _ => {}
        });
    }
}
