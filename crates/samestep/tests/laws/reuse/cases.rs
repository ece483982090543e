//! Ways in which a correction reaches a body that generated scenes seldom bring.

use samestep::Wheel;

use super::difference;
use crate::kit::*;
use crate::rig::new_world;

const TICKS: usize = 6;

/// Plays some ticks twice, and then with a correction, beside a twin that reuses nothing.
/// Gives how many bodies were reused in a tick, on average, beside twelve that are far away.
fn assert_exact<T: Copy>(build: impl Fn(&mut World) -> T, correct: impl Fn(&mut World, T)) -> f32 {
    let mut worlds = [(); 2].map(|()| new_world(0.0, true));
    let ids = worlds.each_mut().map(|world| {
        (0..12).for_each(|place| _ = bead(world, [place as f32, 0.0, 90.0], [0.0, 0.0, 1.0]));
        build(world)
    });
    worlds[1].set_reuse(false);
    let (starts, mut reused) = (worlds.each_mut().map(World::checkpoint), 0);
    for is_corrected in [false, true] {
        for ((world, start), ids) in worlds.iter_mut().zip(starts).zip(ids) {
            world.restore(start).unwrap();
            if is_corrected {
                correct(world, ids);
            }
        }
        for tick in 0..TICKS {
            for world in &mut worlds {
                world.step();
                world.checkpoint();
            }
            assert_eq!(difference(&mut worlds, [Vec3::ZERO, Vec3::X]), None, "tick {tick}");
            reused += worlds[0].counters().reused_bodies;
        }
    }
    assert!(reused >= 12 * (TICKS - 1), "only {reused} were reused");
    reused as f32 / TICKS as f32 - 12.0
}

fn bead(world: &mut World, at: [f32; 3], velocity: [f32; 3]) -> BodyId {
    world.add(body(ball(0.1).restitution(1.0).friction(0.0), at).linear_velocity(velocity))
}

/// Turns what comes along x towards y.
fn mirror(world: &mut World, at: [f32; 3]) -> BodyId {
    let def = BodyDef::fixed().position(at).rotation(degrees(Vec3::Z, 45.0));
    world.add(def.collider(block([0.6, 0.02, 0.6]).restitution(1.0).friction(0.0)))
}

fn throw(world: &mut World, id: BodyId, velocity: [f32; 3]) {
    world.body_mut(id).unwrap().set_linear_velocity(velocity).unwrap();
}

fn put(world: &mut World, id: BodyId, at: [f32; 3]) {
    world.body_mut(id).unwrap().set_position(at).unwrap();
}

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
        mirror(world, [0.0, 0.0, -20.0])
    };
    assert_exact(build, |world, mirror| put(world, mirror, [1.15, 0.0, 0.0]));
}

#[test]
fn a_wheel_feels_what_is_put_under_it_far_from_its_body() {
    let build = |world: &mut World| {
        let cart = body(block([0.2; 3]), Vec3::ZERO).linear_velocity([0.0, -0.1, 0.0]);
        world.add(cart.wheel(Wheel::new([2.0, -0.5, 0.0], 0.3)));
        world.add(BodyDef::fixed().position([0.0, 0.0, -20.0]).collider(block([0.4; 3])))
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
        assert_exact(build, |world, ids| put(world, ids[moved], [0.0, 0.0, -20.0]));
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
    assert_exact(build, |world, stopper| put(world, stopper, [0.0, 0.0, -20.0]));
}

#[test]
fn a_sensor_that_is_only_passed_by_is_still_crossed_by_another() {
    let build = |world: &mut World| {
        let gate = body(block([0.01, 4.0, 1.0]).sensor(true), [4.0, 0.0, 0.0]).mass(1.0);
        world.add(gate.linear_velocity([0.0, 0.1, 0.0]));
        bead(world, [0.0; 3], [180.0, 0.0, 0.0]);
        bead(world, [0.0, 0.0, -20.0], [0.0, 0.1, 0.0])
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
        bead(world, [0.0, 0.0, -20.0], [0.0, 0.1, 0.0])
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
        bead(world, [0.0, 0.0, -20.0], [0.0, 0.0, 0.1])
    };
    assert_exact(build, |world, stray| put(world, stray, [1.0, 1.5, 0.0]));
}
