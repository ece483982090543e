//! Contacts are firm under loads that do not just lie on top: what hangs, leans, rocks, presses or grips.

use samestep::{Axis, Drive, JointDef, Pose};

use super::{brick, floor, near};
use crate::kit::*;
use crate::rig::{Rig, frame, new_world};
use crate::walls::hollow;

#[test]
fn a_chain_of_rings_swings_a_heavy_one_without_gaining_energy() {
    for load in [1.0, 10.0, 50.0, 300.0] {
        let mut world = new_world(GRAVITY, true);
        let bar = |length: f32| solid(Shape::capsule(0.02, length).unwrap());
        let ring = |def: BodyDef, place: u8| {
            let sides = [-1.0, 1.0].into_iter().flat_map(|side: f32| {
                let across = Pose::new(Vec3::Y * (0.1 * side), degrees(Vec3::Z, 90.0));
                [bar(0.2).pose(Vec3::X * (0.06 * side)), bar(0.12).pose(across)]
            });
            let def = def.position(Vec3::Y * (-0.16 * f32::from(place)));
            sides.fold(
                def.rotation(degrees(Vec3::Y, 90.0 * f32::from(place % 2))),
                BodyDef::collider,
            )
        };
        world.add(ring(BodyDef::fixed(), 0));
        (1..7).for_each(|place| _ = world.add(ring(BodyDef::dynamic().mass(1.0), place)));
        let last = world.add(ring(BodyDef::dynamic().mass(load), 7).linear_velocity(Vec3::X * 2.0));
        world.pass(30);
        let speed = world.peak(300, |world| world.get(last).linear_velocity().length());
        at_most(&format!("speed of {load} kg"), speed, 2.0);
        // A ring may lie on the middle of a bar, or in a corner.
        within("a link's length", world.get(last).position().length() / 7.0, 0.155..=0.179);
    }
}

#[test]
fn a_tower_of_crossed_logs_stands() {
    for size in [0.1, 1.0] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let log = solid(Shape::cylinder(0.1 * size, 2.0 * size).unwrap()).rolling_resistance(0.02);
        let mut lay = |course: u8, side: f32| {
            let turn = degrees(Vec3::Y, 90.0 * f32::from(course % 2));
            let place = turn * Vec3::new(0.0, 0.1 + 0.2 * f32::from(course), 0.7 * side) * size;
            world.add(body(log.clone(), place).rotation(turn * degrees(Vec3::Z, 90.0)))
        };
        let logs: Vec<_> = (0..40).map(|course| [-1.0, 1.0].map(|it| lay(course, it))).collect();
        world.pass(300);
        assert!(world.is_all_asleep());
        near("the top's height", world.get(logs[39][0]).position().y / size, 7.9, 0.05);
    }
}

#[test]
fn a_tower_of_tables_stands_on_their_thin_legs() {
    // Where a leg is short, the table stands on three.
    for (size, count, short) in [(0.1, 12_u8, 0.0), (1.0, 20, 0.0), (4.0, 12, 0.0), (1.0, 4, 0.003)]
    {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let part = |sides: [f32; 3], at: [f32; 3]| {
            brick(Vec3::from(sides) * size).pose(Vec3::from(at) * size)
        };
        let legs = [[-0.5, -0.4, short], [-0.5, 0.4, 0.0], [0.5, -0.4, 0.0], [0.5, 0.4, 0.0]]
            .map(|[x, z, short]| part([0.04, 0.7, 0.04], [x, 0.35 + short, z]));
        let mut stand = |level: u8| {
            let def = body(
                part([1.2, 0.04, 1.0], [0.0, 0.72, 0.0]),
                Vec3::Y * 0.74 * size * f32::from(level),
            );
            world.add(legs.iter().cloned().fold(def, BodyDef::collider))
        };
        let top = (0..count).map(&mut stand).last().unwrap();
        let start = world.get(top).position();
        world.pass(600);
        assert!(world.is_all_asleep(), "at {size} m");
        at_most(
            &format!("the top's move in sizes, at {size} m"),
            world.get(top).position().distance(start) / size,
            0.02,
        );
    }
}

#[test]
fn a_deck_of_tiles_bears_its_cargo_and_slides_as_far_as_friction_says() {
    for side in [3_u8, 12] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let along = |place: u8| 0.5 * f32::from(place) - 0.25 * f32::from(side - 1);
        let places =
            || (0..side * side).map(|it| Vec3::new(along(it % side), 0.1, along(it / side)));
        let moving = |def: BodyDef| def.linear_velocity(Vec3::X * 4.0);
        let tiles = places().map(|place| brick([0.5, 0.2, 0.5]).pose(place));
        let deck = world.add(moving(tiles.fold(BodyDef::dynamic(), BodyDef::collider)).mass(100.0));
        let load = |place: Vec3| {
            moving(body(brick([0.4, 0.2, 0.4]).friction(1.0), place + Vec3::Y * 0.2)).mass(20.0)
        };
        let cargo: Vec<BodyId> = places().step_by(2).map(|place| world.add(load(place))).collect();
        world.pass(300);
        assert!(world.is_all_asleep());
        let exact = 4.0 * 4.0 / (2.0 * super::FRICTION * GRAVITY);
        near("the deck's way", world.get(deck).position().x, exact, 0.03);
        at_most(
            "the cargo's sag",
            most(cargo.iter().map(|&id| 0.3 - world.get(id).position().y)),
            0.005,
        );
    }
}

#[test]
fn a_chock_holds_a_heavy_block_on_a_slope() {
    for mass in [10.0, 100.0, 1000.0] {
        let (mut world, slope) = (new_world(GRAVITY, true), degrees(Vec3::Z, 25.0));
        let wall = brick([1.0, 4.0, 4.0]).pose([-0.5, 2.0, 0.0]);
        world.add(BodyDef::fixed().rotation(slope).collider(floor().friction(0.1)).collider(wall));
        let [_, block] = [(0.3, 0.15, 1.0), (1.0, 0.8, mass)].map(|(size, x, mass)| {
            let def = body(brick([size, 0.3, size]).friction(0.1), slope * Vec3::new(x, 0.15, 0.0));
            world.add(def.rotation(slope).mass(mass))
        });
        world.pass(300);
        let place = slope.inverse() * world.get(block).position();
        near(&format!("place of {mass} kg"), place.x, 0.8, 0.02);
        assert!(world.is_all_asleep());
    }
}

#[test]
fn a_press_does_not_sink_into_a_light_box() {
    for force in [1e2, 1e4, 1e5] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let cube = world.add(body(brick([0.3; 3]), Vec3::Y * 0.15));
        let ram = world.add(body(brick([1.0, 0.2, 1.0]), Vec3::Y * 0.45).mass(10.0));
        world.join(None, ram, frame(Vec3::Y * 0.45, Vec3::Y), |a, on_a, b, on_b| {
            let drive = Drive::linear(Axis::X).velocity(-0.5, 1e6).max_force(force);
            JointDef::slider(a, on_a, b, on_b).drive(drive)
        });
        world.pass(300);
        near(&format!("ram at {force} N"), world.get(ram).position().y, 0.4, 0.02);
        at_most("the box's shift", (world.get(cube).position() - Vec3::Y * 0.15).length(), 0.01);
    }
}

#[test]
fn a_gripper_lifts_and_turns_what_it_holds() {
    for (mass, force) in [(0.1, 50.0), (1.0, 500.0), (5.0, 2000.0), (20.0, 2000.0)] {
        let mut world = new_world(GRAVITY, true);
        let hand = world
            .add(BodyDef::kinematic().linear_velocity(Vec3::Y * 0.5).angular_velocity(Vec3::Y));
        let rising = |size: [f32; 3], x: f32| {
            body(block(size).friction(1.0), Vec3::X * x).linear_velocity(Vec3::Y * 0.5)
        };
        let load = world.add(rising([0.1; 3], 0.0).mass(mass));
        for side in [-1.0, 1.0] {
            let finger = world.add(rising([0.02, 0.1, 0.1], 0.06 * side).mass(0.2));
            world.join(Some(hand), finger, (Vec3::X * (0.06 * side)).into(), |a, on_a, b, on_b| {
                let servo = Drive::linear(Axis::X)
                    .position(-0.05 * side, force / 0.05)
                    .velocity(0.0, force);
                JointDef::slider(a, on_a, b, on_b).drive(servo)
            });
        }
        world.pass(300);
        let slip = (world.get(load).position() - world.get(hand).position()).length();
        at_most(&format!("slip of {mass} kg"), slip, 0.005);
    }
}

#[test]
fn a_heavy_crate_does_not_sink_through_a_pencil_under_its_edge() {
    for mass in [10.0, 100.0, 1000.0] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let pencil =
            body(brick([0.008, 0.008, 0.2]), [0.4, 0.004, 0.0]).rotation(degrees(Vec3::Y, 1.0));
        let pencil = world.add(pencil.mass(1.0));
        let crate_ = world.add(body(brick([1.0; 3]), Vec3::Y * 0.51).mass(mass));
        world.pass(180);
        let tilt = (world.get(crate_).rotation() * Vec3::X).y;
        near(&format!("tilt of {mass} kg"), tilt, 0.008 / 0.896, 0.001);
        near("height of the pencil", world.get(pencil).position().y, 0.004, 0.0005);
        assert!(world.is_all_asleep());
    }
}

/// Its beds are tilted as those of a leaning row are, but its load stays over its foot.
#[test]
fn a_tower_that_is_stepped_upright_on_a_slope_stands() {
    for (size, count, slope) in [(0.05, 15, 10.0), (1.0, 20, 15.0), (1.0, 30, 5.0)] {
        let (mut world, tilt) = (new_world(GRAVITY, true), degrees(Vec3::Z, slope));
        world.add(BodyDef::fixed().rotation(tilt).collider(floor()));
        let place = |level: u8| Vec3::Y * ((f32::from(level) + 0.5) * size / (tilt * Vec3::Y).y);
        let tower: Vec<_> = (0..count)
            .map(|it| world.add(body(block([size; 3]).friction(0.8), place(it)).rotation(tilt)))
            .collect();
        let what = format!("{count} of {size} m on {slope}°");
        at_most(&format!("{what}: asleep after"), time_to_sleep(&mut world, &tower), 10.0);
        let moved = world.get(tower[tower.len() - 1]).position() - place(count - 1);
        at_most(&format!("{what}: its top has moved"), moved.length(), 0.2 * size);
    }
}

#[test]
fn an_arch_of_many_stones_stands() {
    for (count, radius) in [(15_u8, 2.0), (41, 5.0), (61, 1.0)] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let stones: Vec<_> = (0..count)
            .map(|stone| {
                let corner = |index: u8| {
                    let angle = 180.0 * f32::from(stone + index % 2) / f32::from(count);
                    let (out, along) = (f32::from(index / 2 % 2), f32::from(index / 4));
                    degrees(Vec3::Z, angle) * Vec3::new(0.9 + 0.2 * out, 0.0, 0.3 * along) * radius
                };
                let shape = Shape::hull(&(0..8).map(corner).collect::<Vec<_>>()).unwrap();
                world.add(body(solid(shape).friction(0.8), Vec3::ZERO))
            })
            .collect();
        let keystone = stones[stones.len() / 2];
        let start = center(world.get(keystone));
        at_most(&format!("{count} stones: asleep after"), time_to_sleep(&mut world, &stones), 10.0);
        at_most("the keystone's sag", start.y - center(world.get(keystone)).y, 0.02 * radius);
    }
}

/// So many neighbours leave no budget for firmness, so it has only what it needs to stand.
#[test]
fn a_plumb_tower_with_sloping_beds_is_as_firm_among_loose_tiles() {
    for (count, slopes) in [(50_u8, [0.36, -0.36]), (30, [0.3, 0.3])] {
        let sag = |rows: u8| {
            let mut world = new_world(GRAVITY, true);
            world.fix(floor());
            let slope = |bed: u8| if bed == 0 { 0.0 } else { slopes[usize::from(bed % 2)] };
            let stones = (0..count).map(|stone| {
                let corner = |index: u8| {
                    let (x, up) = (f32::from(index % 2) - 0.5, index / 2 % 2);
                    let y = f32::from(stone + up) + x * slope(stone + up);
                    Vec3::new(x, y, f32::from(index / 4) - 0.5) * 0.5
                };
                let shape = Shape::hull(&(0..8).map(corner).collect::<Vec<_>>()).unwrap();
                world.add(body(solid(shape).friction(0.8), Vec3::ZERO))
            });
            let top = stones.collect::<Vec<_>>()[usize::from(count - 1)];
            for (row, column) in (0..rows).flat_map(|row| (0..rows).map(move |it| (row, it))) {
                let across = f32::from(column) - f32::from(rows / 2) + 0.5 * f32::from(row % 2);
                let at = [0.35 + 0.2 * f32::from(row), 0.05, 0.2 * across];
                world.add(body(block([0.2, 0.1, 0.2]), at));
            }
            let start = center(world.get(top));
            at_most("asleep after", time_to_sleep(&mut world, &[top]), 2.0);
            center(world.get(top)).distance(start)
        };
        at_most(&format!("how far the top of {count} has moved"), sag(22), 2.0 * sag(0));
    }
}

#[test]
fn a_tall_stack_stands_on_a_platform_that_leans_and_rocks() {
    for rate in [2.0, 3.0, 3.8] {
        let tilt = |time: f32| degrees(Vec3::Z, 7.0 + libm::sinf(rate * time) * least([time, 2.0]));
        let mut world = new_world(GRAVITY, true);
        let platform = world.add(BodyDef::kinematic().rotation(tilt(0.0)).collider(floor()));
        let place = |index: u8| Vec3::Y * (0.1 * f32::from(index) + 0.05);
        let slab =
            |index| body(brick([0.8, 0.1, 0.8]), tilt(0.0) * place(index)).rotation(tilt(0.0));
        let top = (0..25).map(|index| world.add(slab(index))).fold(platform, |_, id| id);
        let sway = |tick: u32| {
            let rotation = tilt(tick as f32 * DT);
            world.body_mut(platform).unwrap().drive_to(Pose::new(Vec3::ZERO, rotation)).unwrap();
            world.step();
            (rotation.inverse() * world.get(top).position() - place(24)).length()
        };
        at_most(&format!("sway at {rate} rad/s"), most((1..360).map(sway)), 0.08);
    }
}

/// A bin with layers of 8 by 8 bricks, laid in bond. Bouncy balls are shot at them.
fn bin_under_fire(layers: u16) -> World {
    let (mut world, mut random) = (new_world(GRAVITY, false), Random(u64::from(layers)));
    world.add(hollow(2.2, 0.02).into_iter().fold(BodyDef::fixed(), BodyDef::collider));
    for index in 0..64 * layers {
        let [x, y, z] = [index % 8, index / 64, index / 8 % 8].map(f32::from);
        let shift = 0.2 * f32::from(index / 64 % 2) - 1.85;
        let at = Vec3::new(0.5 * x + shift, 0.3 * y - 2.05, 0.5 * z + shift);
        world.add(body(brick([0.45, 0.3, 0.45]), at));
    }
    for shot in 0..8_u8 {
        let at = Vec3::new(0.4 * f32::from(shot) - 1.5, 2.0, random.range(-1.5, 1.5));
        let def = body(ball(0.1).restitution(0.9), at).mass(0.2);
        world.add(def.linear_velocity(Vec3::Y * -random.range(10.0, 60.0)));
    }
    world
}

/// One of these depths asks for half as many substeps again, of which some straddle a waypoint.
#[test]
fn a_large_heap_of_any_depth_takes_shots_alike_on_any_lanes_and_threads() {
    for layers in [3, 5, 7, 10] {
        let [mut world, mut twin] = [layers; 2].map(bin_under_fire);
        twin.set_lanes(4).unwrap();
        twin.set_threads(3).unwrap();
        let reach = world.peak(30, |world| {
            most(world.movers().flat_map(|it| <[f32; 3]>::from(it.position()).map(f32::abs)))
        });
        twin.pass(30);
        at_most(&format!("the furthest centre, with {layers} layers"), reach, 2.15);
        assert_eq!(world.checksum(), twin.checksum());
    }
}
