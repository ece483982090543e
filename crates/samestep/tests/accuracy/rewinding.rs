//! The same future, however the present was reached.

use crate::kit::*;

/// A pusher on its way into a heap of 27 cubes.
fn plough() -> World {
    let mut world = earth();
    world.fix(slab());
    for index in 0..27 {
        world.add(cube([(index % 3) as f32, (index / 9) as f32 + 0.5, (index / 3 % 3) as f32]));
    }
    let pusher = BodyDef::kinematic().position([-4.0, 0.8, 0.7]).rotation(degrees(Vec3::Y, 20.0));
    world.add(pusher.linear_velocity(Vec3::X * 3.0).collider(block([1.0, 1.5, 2.0])));
    world
}

fn checksums(world: &mut World, ticks: usize) -> Vec<samestep::Checksum> {
    let tick = |_| {
        world.step();
        world.checksum()
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn a_save_from_any_tick_has_the_same_future() {
    let expected = checksums(&mut plough(), 210);
    let mut world = plough();
    for tick in 0..200 {
        let mut loaded = World::load(&world.save()).unwrap();
        assert!(checksums(&mut loaded, 210 - tick) == expected[tick..], "saved at tick {tick}");
        world.step();
    }
}

#[test]
fn the_order_of_adding_does_not_matter() {
    let mut random = Random(1);
    let mut defs = vec![BodyDef::fixed().index(20).collider(slab())];
    for index in 0..20 {
        let position = random.vector() * 0.3 + Vec3::Y * (1.0 + 1.5 * index as f32);
        defs.push(body(solid(random.shape(0.4, 0.8)), position).index(index));
    }
    let mut expected = None;
    for _ in 0..50 {
        let (mut world, mut left) = (earth(), defs.clone());
        while !left.is_empty() {
            world.add(left.swap_remove(random.below(left.len())));
        }
        let found = checksums(&mut world, 150);
        assert!(*expected.get_or_insert_with(|| found.clone()) == found);
    }
}

#[test]
fn a_wrong_prediction_leaves_no_trace() {
    let (mut predicted, mut plain) = (plough(), plough());
    predicted.run(70);
    plain.run(70);
    let confirmed = predicted.checkpoint();
    predicted.add(cube([1.0, 3.6, 1.0]));
    let victim = predicted.bodies().nth(5).unwrap().id();
    predicted.remove_body(victim).unwrap();
    predicted.run(8);
    predicted.restore(confirmed).unwrap();

    assert_eq!(predicted.add(cube([0.0, 4.0, 0.0])), plain.add(cube([0.0, 4.0, 0.0])));
    assert!(checksums(&mut predicted, 60) == checksums(&mut plain, 60));
}

#[test]
fn batches_and_rollbacks_give_the_same_events() {
    let events = |batch: u32, roll_back: bool| {
        let (mut world, mut log) = (plough(), Vec::new());
        world.fix(block([1.0, 4.0, 8.0]).pose(Vec3::X * 3.5).sensor(true));
        for _ in 0..192 / batch {
            if roll_back {
                let start = world.checkpoint();
                world.add(cube([1.0, 3.5, 1.0]));
                world.run(batch);
                world.restore(start).unwrap();
            }
            for _ in 0..batch {
                world.step();
                log.extend(world.events().iter().map(|&event| (world.tick(), event)));
            }
        }
        log
    };
    let expected = events(1, false);
    assert!(expected.len() > 100);
    for (batch, roll_back) in [(3, false), (8, false), (1, true), (3, true), (8, true)] {
        assert!(events(batch, roll_back) == expected, "batches of {batch}, rollback {roll_back}");
    }
}
