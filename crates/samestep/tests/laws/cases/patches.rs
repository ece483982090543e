//! Bodies that lie on each other with many colliders, as a deck of tiles or a stool does.

use std::f32::consts::TAU;

use samestep::{Event, Locks, Pose, Quat};

use super::*;

type Footprint = fn(f32, f32) -> bool;

/// Those of `count`² tiles that lie in a footprint. They span 4 m, and their tops are 10 cm up.
fn tiles(count: u8, footprint: Footprint) -> impl Iterator<Item = Collider> {
    let side = 4.0 / f32::from(count);
    let across = move || (0..count).map(move |i| side * (f32::from(i) + 0.5) - 2.0);
    let places = across().flat_map(move |x| across().map(move |z| (x, z)));
    let kept = places.filter(move |&(x, z)| footprint(x, z));
    kept.map(move |(x, z)| brick([side, 0.1, side]).pose([x, 0.05, z]))
}

fn deck(colliders: impl Iterator<Item = Collider>) -> BodyDef {
    colliders.fold(BodyDef::dynamic().mass(20.0), BodyDef::collider)
}

/// Drops a wide crate on a deck. Gives the highest that it gets once it has landed, and where it rests.
fn landing(deck: BodyDef, mass: f32, drop: f32, seed: u64) -> [f32; 2] {
    let (mut world, mut random) = (new_world(GRAVITY, true), Random(seed));
    world.fix(floor());
    world.add(deck.rotation(degrees(Vec3::Y, random.range(0.0, 90.0))));
    let place = [random.range(-0.1, 0.1), 0.3 + drop, random.range(-0.1, 0.1)];
    let load = world.add(body(brick([2.6, 0.4, 2.6]), place).mass(mass));
    world.pass((60.0 * (2.0 * drop / GRAVITY).sqrt()) as u32 + 2);
    let height = |world: &World| world.get(load).position().y - 0.3;
    let hop = world.peak(60, height);
    assert!(world.is_all_asleep(), "{mass} kg from {drop} m is awake, with seed {seed}");
    [hop, height(&world)]
}

#[test]
fn a_heavy_load_lands_and_rests_on_a_light_deck_of_tiles_as_on_a_slab() {
    let footprints: [Footprint; 4] = [
        |_, _| true,
        |x, z| x * x + z * z < 3.3,
        |x, z| x < 0.7 || z < 0.7,
        |x, z| x.abs() < 0.7 || z.abs() < 0.7,
    ];
    for (seed, (mass, drop)) in (0..).zip([(400.0, 0.0), (100.0, 0.3), (400.0, 1.5), (1000.0, 0.3)])
    {
        let [_, on_slab] = landing(deck(tiles(1, footprints[0])), mass, drop, seed);
        for (shape, count) in (0..4).flat_map(|shape| [3, 5, 12].map(|count| (shape, count))) {
            let what = format!("{mass} kg from {drop} m on {count}² tiles of shape {shape}");
            let [hop, rest] = landing(deck(tiles(count, footprints[shape])), mass, drop, seed);
            at_most(&format!("{what}: hop"), hop, 0.001);
            near(&format!("{what}: height"), rest, on_slab, 0.001);
        }
    }
}

/// No four of its legs have all such places between them.
#[test]
fn a_stool_of_many_legs_stands_with_its_weight_near_any_of_them_and_tips_past_them() {
    for (legs, turn) in
        [5_u8, 6, 8].into_iter().flat_map(|legs| (0..legs).map(move |it| (legs, it)))
    {
        let way = |leg: u8| {
            Quat::from_axis_angle(Vec3::Y, TAU * f32::from(leg) / f32::from(legs)) * Vec3::X
        };
        for (out, stands) in [(0.45, true), (0.6, false)] {
            let mut world = new_world(GRAVITY, true);
            world.fix(floor());
            let leg =
                |it: u8| brick([0.04, 0.4, 0.04]).pose(way(it) * 0.5 + Vec3::Y * 0.2).density(10.0);
            let weight = brick([0.1; 3]).pose(way(turn) * out + Vec3::Y * 0.45).density(20_000.0);
            let def =
                (0..legs).map(leg).fold(BodyDef::dynamic().collider(weight), BodyDef::collider);
            let stool = world.add(def);
            world.pass(60);
            let is_asleep = world.is_all_asleep();
            world.pass(60);
            let tilt = (world.get(stool).rotation() * Vec3::Y - Vec3::Y).length();
            let is_standing = tilt < 0.01 && is_asleep;
            assert_eq!(is_standing, stands, "{legs} legs, {out} m towards leg {turn}: {tilt} rad");
        }
    }
}

#[test]
fn each_tile_reports_its_touch_and_together_they_report_the_whole_blow_and_weight() {
    for restitution in [0.0, 0.6] {
        let mut world = new_world(GRAVITY, false);
        world.fix(floor().restitution(restitution));
        let def = deck(tiles(6, |_, _| true).map(|it| it.restitution(restitution)));
        world.add(def.position(Vec3::Y * 0.02).linear_velocity(Vec3::Y * -3.0));
        let blow = |event: &Event| match event {
            Event::ContactBegan { impulse, .. } => Some(*impulse),
            _ => None,
        };
        world.step();
        let blows: Vec<f32> = world.events().iter().filter_map(blow).collect();
        assert_eq!(blows.len(), 36);
        near("impulse", blows.iter().sum::<f32>() / (20.0 * 3.0), 1.05 + restitution, 0.05);

        world.pass(240);
        let contacts = world.contacts();
        assert_eq!(contacts.len(), 4 * 36);
        near(
            "weight",
            contacts.iter().map(|it| it.impulse).sum::<f32>() * 60.0,
            20.0 * GRAVITY,
            0.2,
        );
        world.step();
        assert_eq!(world.events().len(), 0);
    }
}

#[test]
fn tiles_of_two_materials_each_keep_their_own_friction() {
    let mut world = new_world(GRAVITY, false);
    world.fix(floor().friction(0.0));
    let rough = tiles(4, |_, z| z.abs() < 1.0).map(|it| it.friction(0.8));
    let sled =
        world.add(deck(rough.chain(tiles(4, |_, z| z.abs() > 1.0).map(|it| it.friction(0.0)))));
    world.pass(30);
    world.body_mut(sled).unwrap().set_linear_velocity(Vec3::X * 5.0).unwrap();
    world.pass(30);
    // The smooth tiles bear part of the weight, and the rough ones the rest.
    let rough_alone = 0.4 * GRAVITY * 0.5;
    within("speed lost", (5.0 - world.get(sled).linear_velocity().x) / rough_alone, 0.25..=0.75);
}

/// How far a box of 10 kg slides from 5 m/s over a deck of `count`² tiles, under a `load` in kg.
fn slide(deck: &BodyDef, count: u8, load: f32) -> f32 {
    let mut world = new_world(GRAVITY, false);
    world.fix(floor());
    world.add(tiles(count, |_, _| true).fold(deck.clone(), BodyDef::collider));
    let boxes = [(0.2, FRICTION, 10.0), (0.4, 2.0, load)].map(|(y, friction, mass)| {
        let def = body(block([0.8, 0.2, 0.6]).friction(friction), [-1.3, y, 0.3]);
        world.add(def.mass(mass).rotation(degrees(Vec3::Y, 25.0)))
    });
    world.pass(30);
    for id in boxes {
        world.body_mut(id).unwrap().set_linear_velocity(Vec3::X * 5.0).unwrap();
    }
    world.pass(90);
    world.get(boxes[0]).position().x + 1.3
}

#[test]
fn a_loaded_box_slides_over_tiles_as_far_as_over_a_slab() {
    let held = BodyDef::dynamic().mass(20.0).locks(Locks::new([true, false, true], [false; 3]));
    for (kind, deck) in [("fixed", BodyDef::fixed()), ("dynamic", held)] {
        for load in [0.1, 100.0, 250.0] {
            let on_slab = slide(&deck, 1, load);
            near("its way on a slab, in metres", on_slab, 12.5 / (FRICTION * GRAVITY), 0.15);
            for count in [4, 16, 30] {
                let what = format!("on {count}² {kind} tiles under {load} kg");
                near(&what, slide(&deck, count, load) / on_slab, 1.0, 0.03);
            }
        }
    }
}

#[test]
fn a_stack_of_light_pallets_does_not_throw_the_tonne_that_lands_on_it() {
    for seed in 0..8 {
        let (mut world, mut random) = (new_world(GRAVITY, true), Random(seed));
        world.fix(floor());
        for level in 0..5_u8 {
            let place = Vec3 { y: 0.12 * f32::from(level), ..random.vector() * 0.2 };
            let def = deck(tiles(3, |_, _| true)).mass(if level == 4 { 1000.0 } else { 10.0 });
            world.add(def.position(place).rotation(degrees(Vec3::Y, random.range(-20.0, 20.0))));
        }
        let energy = |world: &World| {
            world.movers().map(|it| GRAVITY * it.mass() * center(it).y + kinetic_energy(it)).sum()
        };
        let start: f32 = energy(&world);
        at_most(
            &format!("energy gained with seed {seed}, in J"),
            world.peak(50, energy) - start,
            0.0,
        );
    }
}

#[test]
fn a_box_stays_in_a_shallow_slippery_groove() {
    for slope in [0.0005, 0.003, 0.02] {
        let mut world = new_world(GRAVITY, false);
        let sides = [-1.0, 1.0].map(|side: f32| {
            let turn = Quat::from_axis_angle(Vec3::Z, side * slope);
            block([10.0, 1.0, 10.0])
                .friction(0.0)
                .pose(Pose::new(turn * Vec3::new(5.0 * side, -0.5, 0.0), turn))
        });
        world.add(sides.into_iter().fold(BodyDef::fixed(), BodyDef::collider));
        let id = world.add(body(block([2.0, 0.4, 2.0]).friction(0.0), Vec3::Y * (0.2 + slope)));
        let way = world.peak(600, |world| world.get(id).position().x.abs());
        at_most(&format!("its way at {slope} rad"), way, 0.01);
    }
}

#[test]
fn a_stool_slides_without_turning() {
    for legs in 3..8_u8 {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let leg = |it: u8| {
            let turn = Quat::from_axis_angle(Vec3::Y, 0.3 + TAU * f32::from(it) / f32::from(legs));
            brick([0.06, 0.1, 0.06]).pose(turn * Vec3::new(0.5, 0.05, 0.0))
        };
        let def = BodyDef::dynamic().linear_velocity(Vec3::X * 4.0);
        let stool = world.add((0..legs).map(leg).fold(def, BodyDef::collider));
        world.pass(90);
        let turned = (world.get(stool).rotation() * Vec3::X - Vec3::X).length();
        at_most(&format!("the turn on {legs} legs, in radians"), turned, 0.05);
    }
}
