//! Stacks stand and bodies roll, whatever their size and their neighbours.

use super::{brick, floor, near};
use crate::kit::*;
use crate::measure::extent;
use crate::rig::{Rig, new_world};

fn column_sag(mut world: World) -> f32 {
    let cube = |i: u8| body(brick([1.0; 3]), [0.0, f32::from(i) + 0.5, 0.0]);
    let cubes: Vec<_> = (0..30).map(|i| world.add(cube(i))).collect();
    world.pass(1800);
    (world.get(cubes[29]).position() - Vec3::Y * 29.5).length()
}

#[test]
fn a_column_is_firm_on_four_tiles() {
    let mut world = new_world(GRAVITY, false);
    for [x, z] in [[10.0, 10.0], [10.0, -10.0], [-10.0, 10.0], [-10.0, -10.0]] {
        world.fix(brick([20.0, 1.0, 20.0]).pose([x, -0.5, z]));
    }
    at_most("sag", column_sag(world), 0.04);
}

#[test]
fn a_column_is_firm_among_neighbours() {
    let mut world = new_world(GRAVITY, false);
    world.fix(floor());
    for out in [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z] {
        world.add(body(brick([1.0; 3]), out * 1.01 + Vec3::Y * 0.5));
    }
    at_most("sag", column_sag(world), 0.04);
}

#[test]
fn a_tower_of_dice_stands() {
    const DIE: f32 = 0.016;
    for play in [0.0, 0.001] {
        for count in [4, 5, 7] {
            let (mut world, mut random) = (new_world(GRAVITY, true), Random(1));
            world.fix(floor());
            let height = |i: usize| DIE * (i as f32 + 0.5);
            let add = |i| {
                let at = Vec3 { y: height(i), ..random.vector() * play };
                world.add(body(brick([DIE; 3]), at).mass(0.005))
            };
            let dice: Vec<_> = (0..count).map(add).collect();
            world.pass(600);
            let top = world.get(dice[count - 1]).position().y;
            near(&format!("top of {count} dice ±{play} m"), top, height(count - 1), 0.5 * DIE);
        }
    }
}

#[test]
fn a_weeble_neither_gains_nor_loses_its_swing() {
    let mut world = new_world(GRAVITY, true);
    world.fix(floor().friction(1.0));
    let def = body(ball(0.5).friction(1.0), Vec3::Y * 0.5).center_of_mass(Vec3::Y * -0.25);
    let def = def.inertia([0.1; 3], Quat::IDENTITY);
    let weeble = world.add(def.rotation(Quat::from_axis_angle(Vec3::Z, 1.0)));
    world.pass(1199);
    let swing = world.peak(121, |world| {
        let up = world.get(weeble).rotation() * Vec3::Y;
        libm::atan2f(up.cross(Vec3::Y).length(), up.y).to_degrees()
    });
    near("swing after 20 s", swing, 57.3, 4.0);
}

/// The spin uses up the friction, so it slides on a slope that would hold it.
#[test]
fn a_spinning_box_slides_downhill() {
    let (mut world, slope) = (new_world(GRAVITY, true), degrees(Vec3::X, 20.0));
    let ground = block([60.0, 1.0, 60.0]).friction(0.45).pose([0.0, -0.5, 0.0]);
    world.add(BodyDef::fixed().rotation(slope).collider(ground));
    let def = body(block([2.0, 1.0, 2.0]).friction(0.45), slope * Vec3::Y * 0.5).rotation(slope);
    let id = world.add(def.mass(4000.0).angular_velocity(slope * Vec3::Y * 25.0));
    world.pass(60);
    let velocity = slope.inverse() * world.get(id).linear_velocity();
    within("speed downhill after 1 s", velocity.z, 2.8..=3.36);
}

#[test]
fn small_heaps_side_by_side_do_not_keep_waking_each_other() {
    let drop = |seed: u64| {
        let (mut world, mut random) = (new_world(GRAVITY, true), Random(seed));
        world.fix(terrain(16, 0.7, |_, _| 0.0));
        for level in 0..30 {
            let at = random.vector() * 0.006 + Vec3::Y * (0.06 * (level as f32 + 0.6));
            world
                .add(body(block([0.048, 0.008, 0.024]), at).rotation(random.rotation()).mass(0.01));
        }
        world.pass(600);
        (!world.is_all_asleep()).then(|| format!("seed {seed}"))
    };
    none_of("heaps of dominoes that stay awake", 12, &(0..12).filter_map(drop).collect::<Vec<_>>());
}

#[test]
fn discs_that_lean_on_each_other_sleep() {
    const SEEDS: usize = 60;
    let stays_awake = |seed: usize| {
        let (mut random, mut world) = (Random(seed as u64), new_world(GRAVITY, true));
        let radius = random.log_range(0.05, 0.5);
        world.fix(floor());
        for level in 0..5 {
            let [x, z, tilt] = [0.6, 0.6, 15.0].map(|most| random.range(-most, most));
            let disc = solid(Shape::cylinder(radius, 0.08 * radius).unwrap());
            let place = Vec3::new(x, 1.2 + 0.9 * level as f32, z) * radius;
            world.add(body(disc, place).rotation(degrees(Vec3::Z, tilt)));
        }
        world.pass(600);
        (!world.is_all_asleep()).then(|| format!("seed {seed}"))
    };
    none_of("heaps awake", SEEDS, &(0..SEEDS).filter_map(stays_awake).collect::<Vec<_>>());
}

#[test]
fn a_crate_that_is_loaded_on_one_side_slides_straight() {
    for aside in [0.1, 0.25, 0.4] {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let def = body(brick([1.0, 0.2, 1.0]), [0.0, 0.1, 0.0]).center_of_mass([0.0, 0.0, aside]);
        let id = world.add(def);
        world.pass(5);
        world.body_mut(id).unwrap().set_linear_velocity(Vec3::X * 4.0).unwrap();
        world.pass(90);
        let turned = (world.get(id).rotation() * Vec3::X - Vec3::X).length();
        at_most(&format!("the turn with its centre {aside} m aside, in radians"), turned, 0.02);
        let exact = 4.0 * 4.0 / (2.0 * super::FRICTION * GRAVITY);
        near("its way", center(world.get(id)).x, exact, 0.01 * exact);
    }
}

#[test]
fn a_prism_or_a_barrel_slides_straight_on_its_end() {
    let prism = |sides: u8| {
        let corner = |i: u8| {
            let turn = degrees(Vec3::Y, 360.0 * f32::from(i / 2) / f32::from(sides));
            turn * Vec3::new(0.5, if i.is_multiple_of(2) { 0.1 } else { -0.1 }, 0.0)
        };
        Shape::hull(&(0..2 * sides).map(corner).collect::<Vec<_>>()).unwrap()
    };
    // A barrel this tall is close to tipping, and rolls a little on its rim.
    let barrel = (Shape::cylinder(0.3, 0.9).unwrap(), 0.3);
    for (shape, most_turn) in [5, 6, 7, 12].map(|it| (prism(it), 0.01)).into_iter().chain([barrel])
    {
        for heading in (0..12u8).map(|i| degrees(Vec3::Y, 13.0 * f32::from(i)) * Vec3::X) {
            let mut world = new_world(GRAVITY, true);
            world.fix(floor());
            let at = Vec3::Y * extent(&shape, -Vec3::Y);
            let id = world.add(body(solid(shape.clone()).friction(super::FRICTION), at));
            world.pass(5);
            world.body_mut(id).unwrap().set_linear_velocity(heading * 4.0).unwrap();
            world.pass(90);
            let slid = world.get(id);
            let turned = (slid.rotation() * Vec3::X - Vec3::X).length();
            at_most("its turn, in radians", turned, most_turn);
            near("its way aside", slid.position().cross(heading).y, 0.0, 0.1 * most_turn);
        }
    }
}

#[test]
fn a_tall_barrel_slides_down_a_slope_without_veering() {
    // It would tip at a height of 3.33 radii. `docs/accuracy.md` lists what happens just short of that.
    let sizes = [(0.1, 0.24), (0.1, 0.28), (0.3, 0.84), (0.5, 1.4)];
    for ((radius, height), heading) in sizes.into_iter().flat_map(|it| [(it, 0.0), (it, 17.0)]) {
        let (mut settings, slope) = (Settings::default(), degrees(Vec3::Z, 32.0));
        let way = degrees(Vec3::Y, heading);
        settings.gravity = way * (slope * Vec3::Y * -GRAVITY);
        let mut world = World::new(settings).unwrap();
        world.fix(floor().friction(0.6));
        let barrel = solid(Shape::cylinder(radius, height).unwrap()).friction(0.6);
        let id = world.add(body(barrel, Vec3::Y * (height / 2.0)).linear_velocity(way * Vec3::X));
        world.run(300);
        near("its way aside", world.get(id).position().dot(way * Vec3::Z), 0.0, 0.05);
    }
}
