//! Nothing but the state decides the future: not lanes, threads, caches, history or far-off bodies.

use samestep::*;

use crate::chaos::{self, Random, SLOTS};

fn playground(seed: u64) -> World {
    let mut world = chaos::world();
    chaos::add_playground(&mut world, seed, Vec3::ZERO, 0);
    world
}

fn assert_same(a: &mut World, b: &mut World, context: &str) {
    assert_eq!(a.checksum(), b.checksum(), "{context}, tick {}", a.tick());
    assert_eq!(a.events(), b.events(), "{context}, tick {}", a.tick());
}

/// A world that has just been loaded skips no pair, and shares out its islands in another way.
#[test]
fn settling_heaps_move_as_they_do_with_fresh_caches() {
    let (mut random, mut settings) = (Random(3), Settings::default());
    settings.sleep = false;
    let mut world = World::new(settings).unwrap();
    world.set_threads(3).unwrap();
    let floor = BodyDef::fixed().position([0.0, -1.0, 0.0]);
    world.add_body(floor.collider(Shape::cuboid([200.0, 1.0, 200.0]).unwrap())).unwrap();
    let drop = |index: u32| {
        let (heap, level) = ((index % 10) as f32, (index / 10) as f32);
        let size = 0.03 * (1.0 + heap * heap);
        let place = Vec3::new(heap, 1.0 + 1.5 * level, 0.0) + random.vector() * 0.2;
        let def =
            BodyDef::dynamic().position(place * size + Vec3::Z * 10.0 * heap).damping(1.0, 4.0);
        let shape = random.shape(0.2 * size, size);
        world.add_body(def.rotation(random.rotation()).collider(shape)).unwrap()
    };
    let ids: Vec<_> = (0..120).map(drop).collect();
    let mut recycled = 0;
    for _ in 0..400 {
        let mut nudged = world.body_mut(ids[random.below(120)]).unwrap();
        nudged.set_linear_velocity(random.vector() * random.log_range(0.01, 1.0)).unwrap();
        let mut fresh = World::load(&world.save()).unwrap();
        world.step();
        fresh.step();
        assert_same(&mut world, &mut fresh, "heaps");
        recycled += world.counters().recycled_pairs;
    }
    assert!(recycled > 10_000, "only {recycled} pairs were at rest");
}

#[test]
fn clouds_that_tumble_and_graze_move_as_they_do_with_fresh_caches() {
    let (mut random, mut settings) = (Random(4), Settings::default());
    settings.gravity = Vec3::ZERO;
    let mut world = World::new(settings).unwrap();
    for (cloud, size) in [0.01, 0.1, 1.0, 5.0].into_iter().enumerate() {
        let middle = Vec3::Z * 100.0 * cloud as f32;
        let arm = Collider::new(Shape::cuboid([3.0 * size, 0.1 * size, size]).unwrap());
        let paddle = BodyDef::kinematic().position(middle).collider(arm.pose(Vec3::Y * size));
        world.add_body(paddle.angular_velocity(Vec3::Z)).unwrap();
        for _ in 0..40 {
            let place = random.vector() * 4.0 * size;
            let def = BodyDef::dynamic().position(middle + place).rotation(random.rotation());
            let spin = random.vector() * random.log_range(0.1, 30.0);
            let def = def.linear_velocity(-place * random.range(0.0, 1.0)).angular_velocity(spin);
            world.add_body(def.collider(random.shape(0.05 * size, size))).unwrap();
        }
    }
    let mut misses = 0;
    for _ in 0..200 {
        let mut fresh = World::load(&world.save()).unwrap();
        world.step();
        fresh.step();
        assert_same(&mut world, &mut fresh, "clouds");
        misses += world.counters().pairs.saturating_sub(world.counters().contacts);
    }
    assert!(misses > 20_000, "only {misses} pairs came near without a contact");
}

#[test]
fn lanes_and_threads_change_no_bit() {
    for seed in 0..2 {
        let mut worlds =
            [(1, 1), (4, 1), (8, 1), (1, 2), (8, 2), (4, 5), (8, 5)].map(|(lanes, threads)| {
                let mut world = playground(seed);
                (1..5).for_each(|n| {
                    chaos::add_playground(
                        &mut world,
                        seed + 9 * u64::from(n),
                        Vec3::X * (20 * n) as f32,
                        n * SLOTS,
                    )
                });
                world.set_lanes(lanes).unwrap();
                world.set_threads(threads).unwrap();
                world
            });
        for _ in 0..60 {
            worlds.iter_mut().for_each(World::step);
            let [first, others @ ..] = &mut worlds;
            for other in others {
                let context =
                    format!("seed {seed}, {} lanes, {} threads", other.lanes(), other.threads());
                assert_same(first, other, &context);
            }
        }
    }
}

#[test]
fn more_contacts_than_colours_change_no_bit() {
    let mut worlds = [(1, 1), (8, 3)].map(|(lanes, threads)| {
        let mut world = chaos::world();
        world.set_lanes(lanes).unwrap();
        world.set_threads(threads).unwrap();
        world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
        let tray = BodyDef::dynamic().position([0.0, 0.2, 0.0]);
        world.add_body(tray.collider(Shape::cuboid([6.0, 0.2, 6.0]).unwrap())).unwrap();
        for index in 0..100 {
            let position = [(index % 10) as f32 - 4.5, 0.7, (index / 10) as f32 - 4.5];
            world
                .add_body(
                    BodyDef::dynamic()
                        .position(position)
                        .collider(Shape::cuboid([0.2; 3]).unwrap()),
                )
                .unwrap();
        }
        world
    });
    for _ in 0..90 {
        worlds.iter_mut().for_each(World::step);
        let [first, second] = &mut worlds;
        assert_same(first, second, "tray");
    }
    for cube in worlds[0].bodies().skip(2) {
        assert!(cube.is_asleep() && (cube.position().y - 0.6).abs() < 0.005, "{cube:?}");
    }
}

/// A loaded world has fresh caches, and a checksum that was worked out from nothing.
#[test]
fn edits_and_rollbacks_leave_a_world_equal_to_its_save() {
    let seeds = std::env::var("SAMESTEP_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (mut world, mut random) = (playground(seed), Random(seed));
        let mut past: Vec<(Checkpoint, Checksum, Vec<u8>)> = Vec::new();
        // Calm runs let bodies fall asleep between edits.
        let edits_in_ten = [1, 8][seed as usize % 2];
        for round in 0..200 {
            let context = format!("seed {seed}, round {round}");
            while random.below(10) < edits_in_ten {
                chaos::edit(&mut world, &mut random).ok();
            }
            match random.below(10) {
                0..4 => past.push((world.checkpoint(), world.checksum(), world.save())),
                4 if !past.is_empty() => {
                    let depth = random.below(past.len().min(3));
                    past.truncate(past.len() - depth);
                    let (checkpoint, checksum, save) = past.last().unwrap();
                    assert!(world.save_at(*checkpoint).unwrap() == *save, "{context}");
                    world.restore(*checkpoint).unwrap();
                    assert_eq!(world.checksum(), *checksum, "{context}");
                }
                5 if past.len() > 6 => {
                    let (expired, ..) = past.remove(0);
                    world.forget_before(past[0].0).unwrap();
                    assert!(world.restore(expired).is_err(), "{context}");
                }
                _ => {}
            }
            let mut loaded =
                World::load(&world.save()).unwrap_or_else(|error| panic!("{context}: {error}"));
            assert_eq!(world.checksum(), loaded.checksum(), "{context}");
            for _ in 0..1 + random.below(3) {
                world.step();
                loaded.step();
                assert_same(&mut world, &mut loaded, &context);
            }
        }
    }
}

#[test]
fn distant_bodies_change_no_bit() {
    for seed in 0..4 {
        let (mut alone, mut crowded) = (chaos::world(), chaos::world());
        chaos::add_playground(&mut crowded, seed + 100, Vec3::X * -100.0, 0);
        chaos::add_playground(&mut alone, seed, Vec3::ZERO, SLOTS);
        chaos::add_playground(&mut crowded, seed, Vec3::ZERO, SLOTS);
        chaos::add_playground(&mut crowded, seed + 200, Vec3::X * 100.0, 2 * SLOTS);
        for tick in 0..240 {
            alone.step();
            crowded.step();
            for body in alone.bodies() {
                let bits = |body: Body| {
                    format!(
                        "{:?}",
                        (
                            body.pose(),
                            body.linear_velocity(),
                            body.angular_velocity(),
                            body.is_asleep()
                        )
                    )
                };
                assert_eq!(
                    bits(body),
                    bits(crowded.body(body.id()).unwrap()),
                    "seed {seed}, tick {tick}, {}",
                    body.id()
                );
            }
        }
    }
}

/// Such a world gives its memory back, and builds its caches anew under its history.
#[test]
fn a_world_that_is_mostly_cleared_goes_on_as_its_save_does() {
    let mut world = playground(1);
    let ball = BodyDef::dynamic().collider(Shape::sphere(0.5).unwrap());
    let at = |n: u32| [20.0 + 0.9 * (n % 40) as f32, 0.0, 0.9 * (n / 40) as f32];
    let crowd: Vec<_> =
        (0..900).map(|n| world.add_body(ball.clone().position(at(n))).unwrap()).collect();
    world.step();
    crowd.into_iter().for_each(|id| world.remove_body(id).unwrap());
    let (start, save) = (world.checkpoint(), world.save());
    for _ in 0..3 {
        let mut loaded = World::load(&save).unwrap();
        for _ in 0..10 {
            for world in [&mut world, &mut loaded] {
                world.step();
                world.add_body(ball.clone().position([30.0, 0.0, 0.0])).unwrap();
            }
            assert_same(&mut world, &mut loaded, "cleared");
        }
        world.restore(start).unwrap();
    }
}
