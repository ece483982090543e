//! Bodies whose paths cross in space, and so must be told apart by time.

use super::{floor, near};
use crate::kit::*;
use crate::rig::{Rig, new_world};

fn shot(world: &mut World, at: Vec3, velocity: Vec3) -> BodyId {
    world.add(body(ball(0.01).restitution(1.0).friction(0.0), at).linear_velocity(velocity))
}

#[test]
fn a_burst_that_flies_apart_has_few_pairs_and_no_hit() {
    let (mut world, mut random) = (new_world(GRAVITY, true), Random(3));
    for index in 0..300 {
        let way = random.direction();
        shot(&mut world, way * (1.0 + 0.003 * index as f32), way * 200.0);
    }
    world.step();
    at_most("pairs", world.counters().pairs as f32, 100.0);
    assert_eq!(world.counters().impacts, 0);
}

#[test]
fn shots_meet_where_their_paths_cross_only_if_they_get_there_together() {
    let mut random = Random(4);
    for trial in 0..200 {
        let mut world = new_world(0.0, true);
        let [own, other] = [(); 2].map(|()| random.direction() * random.range(100.0, 400.0));
        let (time, late) = (random.range(0.1, 0.9) * DT, (trial % 2) as f32 * 0.2 * DT);
        let first = shot(&mut world, own * -time, own);
        shot(&mut world, other * -(time + late), other);
        world.pass(2);
        let miss = (other * late).reject_from((other - own).normalized().unwrap()).length();
        let was_hit = world.get(first).linear_velocity() != own;
        assert_eq!(was_hit, miss < 0.02, "trial {trial} misses by {miss} m");
    }
}

#[test]
fn a_shot_that_bounces_meets_another_in_the_same_tick() {
    for eighths in 2..8 {
        let mut world = new_world(0.0, true);
        world.fix(floor().restitution(1.0).friction(0.0));
        let (bounce, time) = (0.15 * DT, eighths as f32 / 8.0 * DT);
        let rising = shot(&mut world, Vec3::Y * (0.01 + 200.0 * bounce), Vec3::Y * -200.0);
        let crossing = Vec3::Y * (0.01 + 200.0 * (time - bounce));
        let level = shot(&mut world, crossing - Vec3::X * (300.0 * time), Vec3::X * 300.0);
        world.step();
        // Equal balls that meet centre to centre swap their velocities.
        near("speed along x", world.get(rising).linear_velocity().x, 300.0, 60.0);
        near("speed along y", world.get(level).linear_velocity().y, 200.0, 60.0);
    }
}

#[test]
fn a_burst_in_a_room_goes_on_as_its_save_does() {
    let (mut world, mut random) = (new_world(GRAVITY, true), Random(5));
    crate::walls::hollow(2.0, 0.1).into_iter().for_each(|wall| _ = world.fix(wall));
    for _ in 0..150 {
        let def = body(block([0.06; 3]).restitution(0.8), random.vector() * 1.5);
        world.add(def.linear_velocity(random.direction() * random.range(20.0, 200.0)));
    }
    for tick in 0..12 {
        let mut loaded = World::load(&world.save()).unwrap();
        world.step();
        loaded.step();
        assert_eq!(world.checksum(), loaded.checksum(), "tick {tick}");
    }
    at_most("reach", most(world.movers().map(|it| it.position().abs().max_element())), 2.0);
}

/// Alone, its pairs are found by sweep and prune. Among so many others, they are found in the tree.
#[test]
fn a_burst_goes_the_same_way_beside_a_field_of_posts() {
    let [alone, beside] = [0, 4000].map(|posts| {
        let (mut world, mut random) = (new_world(GRAVITY, true), Random(6));
        crate::walls::hollow(3.0, 0.1).into_iter().for_each(|wall| _ = world.fix(wall));
        for index in 0..200 {
            let def =
                body(block([[0.04, 0.3][index % 2]; 3]).restitution(0.8), random.vector() * 2.5);
            world.add(def.linear_velocity(random.direction() * random.range(20.0, 200.0)));
        }
        for post in 0..posts {
            world.add(
                BodyDef::fixed().position([100.0 + post as f32, 0.0, 0.0]).collider(ball(0.2)),
            );
        }
        world.pass(12);
        world.movers().map(|it| (it.pose(), it.linear_velocity())).collect::<Vec<_>>()
    });
    assert!(alone.len() == 200 && alone == beside);
}
