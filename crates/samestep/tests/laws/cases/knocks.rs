//! Bodies that thud together may sink in for a moment, but never pass.

use samestep::{Locks, Shape};

use super::{brick, floor};
use crate::kit::*;
use crate::rig::{Rig, new_world};

/// Eight bodies on a rail along x, with gaps, of which the first flies at the others. All share a `drift`.
fn row(random: &mut Random, collider: &Collider, size: f32, drift: Vec3) -> (World, Vec<BodyId>) {
    let (mut world, mut x) = (new_world(0.0, false), 0.0);
    let speed = least([size * random.log_range(20.0, 2000.0), 300.0]);
    let rail = Locks::new([false, true, true], [true; 3]);
    let add = |place: usize| {
        x += size * random.range(1.1, 2.0);
        let velocity = drift + Vec3::X * if place == 0 { speed } else { 0.0 };
        let def = body(collider.clone(), Vec3::X * x).mass(random.range(1.0, 3.0));
        world.add(def.linear_velocity(velocity).locks(rail))
    };
    let ids = (0..8).map(add).collect();
    (world, ids)
}

/// The deepest overlap of two neighbours in any of some rows, as a share of a body's radius.
fn deepest_in_rows(size: f32, restitution: f32) -> f32 {
    let deepest = |seed: u64| {
        let mut random = Random(seed);
        let collider = [ball(0.5 * size), block([size; 3])][seed as usize % 2].clone();
        let drift = Vec3::X * [0.0, 100.0][seed as usize / 2 % 2];
        let (mut world, ids) = row(&mut random, &collider.restitution(restitution), size, drift);
        world.peak(8, |world| {
            let x = |id: BodyId| world.get(id).position().x;
            most(ids.windows(2).map(|pair| 2.0 * (1.0 - (x(pair[1]) - x(pair[0])) / size)))
        })
    };
    most((0..100).map(deepest))
}

#[test]
fn no_centre_in_a_row_of_like_bodies_enters_its_neighbour() {
    for size in [0.02, 0.1, 0.4] {
        at_most(&format!("overlap in radii, at {size} m"), deepest_in_rows(size, 0.0), 0.9);
    }
}

#[test]
fn large_or_bouncy_ones_sink_in_far_less() {
    at_most("overlap in radii, at 4 m", deepest_in_rows(4.0, 0.0), 0.55);
    at_most("overlap in radii, when bouncy", deepest_in_rows(0.1, 0.9), 0.55);
}

/// Ten barrels run into a wall end on, and are pressed into it and into each other. Returns the most energy that they
/// have on the way back, as a share of what they came with.
fn rebound_of_a_train(seed: u64) -> f32 {
    let (radius, wall) = (0.15, 0.006);
    let (mut world, mut random, mut x) = (new_world(0.0, false), Random(seed), 0.5 * wall - radius);
    world.fix(block([wall, 2.0, 2.0]));
    let barrel = solid(Shape::cylinder(radius, 2.0 * radius).unwrap());
    let speed = random.range(1.0, 4.0);
    let add = |_| {
        x += radius * random.range(2.02, 2.13);
        let def = body(barrel.clone(), Vec3::X * x + random.vector() * 0.006 * radius);
        let def = def.rotation(degrees(Vec3::Z, 90.0)).mass(random.range(1.0, 2.0));
        world.add(def.linear_velocity(Vec3::X * -speed))
    };
    let ids: Vec<BodyId> = (0..10).map(add).collect();
    let energy = |world: &World| ids.iter().map(|&id| kinetic_energy(world.get(id))).sum::<f32>();
    let start = energy(&world);
    world.peak(30, |world| {
        let is_back = world.get(ids[9]).linear_velocity().x > 0.0;
        if is_back { energy(world) / start } else { 0.0 }
    })
}

#[test]
fn a_train_of_barrels_leaves_a_wall_with_less_energy_than_it_came_with() {
    let rebound = most((0..100).map(rebound_of_a_train));
    at_most("energy over the start", rebound, 1.0);
}

#[test]
fn a_knock_beside_a_swarm_is_not_stepped_again_with_all_of_it() {
    let (mut world, drift) = (new_world(0.0, false), Vec3::new(6.0, 0.0, 6.0));
    let mut add = |x: f32, z: f32, speed: f32| {
        let def = body(brick([0.2; 3]), Vec3::new(x, 0.0, z) * 0.25);
        world.add(def.linear_velocity(drift + Vec3::X * speed))
    };
    (0..400).for_each(|i| _ = add((i % 20) as f32, (i / 20) as f32, 0.0));
    let last = [4.0, 5.0].map(|x| add(x, -1.0, 0.0))[1];
    add(1.0, -1.0, 60.0);
    world.pass(1);
    let knock = world.counters().pairs as f32;
    at_most(
        "what the last of three lacks of their speed",
        26.0 - world.get(last).linear_velocity().x,
        5.0,
    );
    world.pass(1);
    at_most(
        "pairs looked at, over those of the next tick",
        knock / world.counters().pairs as f32,
        1.5,
    );
}

#[test]
fn no_coin_that_clatters_has_its_centre_in_the_floor() {
    let lowest = |seed: u64| {
        let (mut world, mut random) = (new_world(GRAVITY, true), Random(seed));
        world.fix([floor(), solid(Shape::plane())][seed as usize % 2].clone());
        let (radius, height) = (random.log_range(0.005, 0.05), random.log_range(0.002, 0.005));
        let coin = body(solid(Shape::cylinder(radius, height).unwrap()), Vec3::Y * 0.1);
        let coin = coin.rotation(random.rotation()).angular_velocity(random.vector() * 50.0);
        let coin = world.add(coin.linear_velocity(Vec3::Y * -random.log_range(0.5, 30.0)));
        world.peak(60, |world| 1.0 - world.get(coin).position().y / (0.5 * height))
    };
    at_most("how far a centre dips, in half thicknesses", most((0..200).map(lowest)), 0.9);
}

#[test]
fn dumbbells_that_are_made_in_overlap_and_fly_inwards_do_not_jam() {
    let is_restless = |&seed: &u64| {
        let (mut world, mut random) = (new_world(GRAVITY, true), Random(seed));
        world.fix(floor());
        for _ in 0..2 + seed % 3 {
            let (place, end) = (random.vector() * 0.15, ball(0.25).pose(Vec3::X * 0.4));
            let def = body(brick([0.5; 3]), place + Vec3::Y).collider(end);
            let inwards = place.normalized().unwrap() * -5.0;
            world.add(def.rotation(random.rotation()).linear_velocity(inwards));
        }
        world.pass(240);
        world.peak(60, |world| world.counters().stopped_bodies as f32) > 0.0
    };
    let failures: Vec<_> = (0..24).filter(is_restless).map(|seed| format!("seed {seed}")).collect();
    none_of("knots that the last resort still holds", 24, &failures);
}
