//! What rocks on its corners is brought to rest, and nothing else is held back.

use samestep::{Event, Pose};

use super::*;

/// A block of 1 by 10 by 4 times a `width`, on one edge, that leans by a share of what would topple it.
fn leaning_block(world: &mut World, width: f32, share: f32) -> BodyId {
    let (size, angle) = (Vec3::new(1.0, 10.0, 4.0) * width, share * libm::atanf(0.1));
    let rotation = Quat::from_axis_angle(Vec3::Z, angle);
    let center = rotation * Vec3::new(0.5 * size.x, 0.5 * size.y, 0.0);
    world.add(body(block(size).friction(0.8), center).rotation(rotation))
}

#[test]
fn a_slender_block_stops_rocking() {
    for width in [0.1, 0.3, 1.0] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let block = leaning_block(&mut world, width, 0.6);
        at_most(
            &format!("{width} m wide: asleep after"),
            time_to_sleep(&mut world, &[block]),
            10.0,
        );
        near("Its height", world.get(block).position().y / width, 5.0, 0.005);
    }
}

#[test]
fn neighbours_that_lie_still_do_not_wake_each_other() {
    for (size, gap) in [0.02, 0.2, 1.0].into_iter().flat_map(|it| (1..60).map(move |n| (it, n))) {
        let (mut world, gap) = (new_world(GRAVITY, true), 0.0005 * gap as f32);
        world.fix(floor());
        for x in [0.0, size + gap] {
            world.add(body(brick([size; 3]), [x, 0.5 * size, 0.0]));
            world.pass(10);
        }
        for _ in 0..40 {
            world.step();
            let woke = world.events().iter().any(|it| matches!(it, Event::Woke { .. }));
            assert!(!woke, "cubes of {size} m, {gap} m apart");
        }
        assert!(world.is_all_asleep(), "cubes of {size} m, {gap} m apart");
    }
}

#[test]
fn it_rocks_on_if_it_may_not_sleep() {
    let mut world = new_world(GRAVITY, false);
    world.fix(floor());
    let block = leaning_block(&mut world, 1.0, 0.6);
    world.pass(600);
    let spin = world.peak(240, |world| world.get(block).angular_velocity().length());
    within("Its greatest spin after 10 s", spin, 0.05..=0.12);
}

#[test]
fn a_block_that_topples_slowly_falls_as_fast_as_without_sleep() {
    let time_to_fall = |ground: &Collider, sleep: bool| {
        let mut world = new_world(GRAVITY, sleep);
        world.fix(ground.clone());
        let block = leaning_block(&mut world, 1.0, 1.1);
        while world.get(block).position().y > 4.0 && world.tick() < 1200 {
            world.step();
        }
        world.tick() as f32 * DT
    };
    for ground in [floor(), terrain(40, 1.0, |_, _| 0.0).friction(FRICTION)] {
        let free = time_to_fall(&ground, false);
        within("Without sleep, in s", free, 3.5..=5.0);
        near("With it", time_to_fall(&ground, true), free, 0.05);
    }
}

/// Where the body that `build` returns is after some seconds, with sleep on and with it off.
fn ends(seconds: u32, build: impl Fn(&mut World) -> BodyId) -> [Vec3; 2] {
    [true, false].map(|sleep| {
        let mut world = new_world(GRAVITY, sleep);
        let id = build(&mut world);
        world.pass(60 * seconds);
        center(world.get(id))
    })
}

#[test]
fn a_barrel_with_flat_sides_rolls_down_a_gentle_slope() {
    for (sides, radius, slope) in [(16, 0.3, 8.0), (24, 0.5, 4.0), (32, 2.0, 3.0)] {
        let corner = |i: usize| {
            let turn = degrees(Vec3::Z, 360.0 * (i / 2) as f32 / sides as f32);
            turn * Vec3::new(0.0, -radius, radius * (2.0 * (i % 2) as f32 - 1.0))
        };
        let shape = Shape::hull(&(0..2 * sides).map(corner).collect::<Vec<_>>()).unwrap();
        let [calmed, free] = ends(12, |world| {
            let tilt = degrees(Vec3::Z, -slope);
            world.fix(brick([200.0, 1.0, 20.0]).pose(Pose::new(tilt * Vec3::Y * -0.5, tilt)));
            let barrel = body(solid(shape.clone()).friction(0.8), tilt * Vec3::Y * radius);
            world.add(barrel.rotation(tilt))
        });
        within("Its way without sleep", free.x, 3.0..=100.0);
        near(&format!("{sides} sides, with it"), calmed.x / free.x, 1.0, 0.05);
    }
}

#[test]
fn a_block_topples_off_a_loose_slab() {
    let [calmed, free] = ends(4, |world| {
        world.fix(floor().pose([0.0, -1.0, 0.0]));
        world.add(body(brick([30.0, 0.5, 30.0]), Vec3::Y * -0.25).mass(10.0));
        leaning_block(world, 1.0, 1.1)
    });
    within("Its height without sleep", free.y, 1.0..=4.9);
    near("With it", calmed.y, free.y, 0.1);
}

#[test]
fn a_long_seesaw_tips_under_a_small_load() {
    let [calmed, free] = ends(5, |world| {
        world.fix(floor());
        let ridge = brick([1.0, 1.0, 2.0]).friction(1.0);
        world.fix(ridge.pose(Pose::new(Vec3::Y * (2.0 - 0.5f32.sqrt()), degrees(Vec3::Z, 45.0))));
        world.add(body(brick([12.0, 0.1, 1.0]).friction(1.0), Vec3::Y * 2.05).mass(200.0));
        world.add(body(brick([0.3; 3]), [5.0, 2.25, 0.0]))
    });
    within("The load's height without sleep", free.y, 0.5..=1.5);
    near("With it", calmed.y, free.y, 0.05);
}

#[test]
fn a_row_of_tall_dominoes_falls_to_its_end() {
    for height in [1.0, 4.0, 12.0] {
        let [calmed, free] = ends(20, |world| {
            world.fix(brick([400.0, 1.0, 40.0]).pose([0.0, -0.5, 0.0]));
            let mut add = |i: u32| {
                let domino = brick([0.15 * height, height, 0.5 * height]);
                let domino = body(domino, [0.6 * height * i as f32, 0.5 * height, 0.0]);
                let spin = if i == 0 { 4.0 / height.sqrt() } else { 0.0 };
                let push = Vec3::X * 0.5 * height * spin;
                world.add(domino.angular_velocity(Vec3::Z * -spin).linear_velocity(push))
            };
            (0..12).map(&mut add).collect::<Vec<_>>()[10]
        });
        within("The height of the last but one, without sleep", free.y / height, 0.1..=0.25);
        near("With it", calmed.y / height, free.y / height, 0.03);
    }
}

#[test]
fn a_rockslide_goes_as_far_as_without_sleep() {
    let mean_way = |sleep: bool| {
        let mut world = new_world(GRAVITY, sleep);
        let tilt = degrees(Vec3::Z, -33.0);
        let slope = brick([600.0, 1.0, 100.0]).friction(0.55);
        world.fix(slope.pose(Pose::new(tilt * Vec3::Y * -0.5, tilt)));
        let rocks: Vec<_> = (0..48)
            .map(|i| {
                let place = Vec3::new((i % 4) as f32, (i / 16) as f32 + 0.5, (i / 4 % 4) as f32);
                let rock = brick([0.9, 0.7 + 0.05 * (i % 5) as f32, 0.8]).friction(0.55);
                world.add(body(rock, tilt * place).rotation(tilt))
            })
            .collect();
        world.pass(480);
        rocks.iter().map(|&id| center(world.get(id)).x).sum::<f32>() / 48.0
    };
    within("Its mean way without sleep", mean_way(false), 15.0..=100.0);
    near("With it", mean_way(true) / mean_way(false), 1.0, 0.1);
}

#[test]
fn a_slab_rolls_on_over_logs() {
    let mut world = new_world(GRAVITY, true);
    world.fix(floor());
    let slab = body(brick([20.0, 0.2, 1.0]), Vec3::Y * 0.5).linear_velocity(Vec3::X * 0.4);
    let slab = world.add(slab);
    for x in [-3.0, 3.0] {
        let log = body(solid(Shape::cylinder(0.2, 2.0).unwrap()), [x, 0.2, 0.0]);
        let log = log.rotation(degrees(Vec3::X, 90.0)).linear_velocity(Vec3::X * 0.2);
        world.add(log.angular_velocity(-Vec3::Z));
    }
    world.pass(480);
    near("Its speed after 8 s", world.get(slab).linear_velocity().x, 0.4, 0.01);
}

#[test]
fn a_disc_rolls_on_along_its_edge() {
    let mut world = new_world(GRAVITY, true);
    world.fix(floor());
    let disc = body(solid(Shape::cylinder(1.0, 0.5).unwrap()), Vec3::Y);
    let disc = disc.rotation(degrees(Vec3::X, 90.0)).linear_velocity(Vec3::X * 0.1);
    let disc = world.add(disc.angular_velocity(Vec3::Z * -0.1));
    world.pass(480);
    near("Its speed after 8 s", world.get(disc).linear_velocity().x, 0.1, 0.002);
}

#[test]
fn a_long_pole_falls_on_rough_ground_and_sleeps() {
    for (length, bumps) in [(4.0, 0.05), (12.0, 0.2), (24.0, 0.4)] {
        let mut world = new_world(GRAVITY, true);
        let height = |x: f32, z: f32| bumps * libm::sinf(0.6 * x) * libm::cosf(0.3 * z);
        world.fix(terrain(80, 1.0, height).friction(FRICTION));
        let pole = block([0.05 * length, length, 0.05 * length]).friction(0.8);
        let def = body(pole, Vec3::Y * (0.5 * length + bumps)).rotation(degrees(Vec3::Z, 10.0));
        let pole = world.add(def);
        at_most(&format!("{length} m: asleep after"), time_to_sleep(&mut world, &[pole]), 10.0);
        at_most("its height", world.get(pole).position().y, bumps + 0.05 * length);
    }
}
