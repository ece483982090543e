//! Many bodies on one that is lighter than each. Sleep is off, so that nothing hides their motion.

use samestep::JointDef;

use super::*;

/// Drops `side`² bodies of 1 kg and 1 m, from up to 10 cm, onto a floor whose top is at `level`.
fn load(world: &mut World, collider: &Collider, side: usize, level: f32) {
    let mut random = Random(side as u64);
    let across = |i: usize| 1.5 * (i as f32 + 0.5 - 0.5 * side as f32);
    for i in 0..side * side {
        let y = level + 0.5 + random.range(0.0, 0.1);
        world.add(body(collider.clone(), [across(i % side), y, across(i / side)]));
    }
}

/// The fastest that anything rises, once it has had 2.5 s to settle.
fn late_rise(world: &mut World) -> f32 {
    world.pass(150);
    world.peak(30, |world| most(world.movers().map(|body| body.linear_velocity().y)))
}

#[test]
fn balls_stop_bouncing_on_a_light_tray() {
    for (side, mass) in [(4, 0.025), (4, 0.05), (5, 0.05), (5, 0.25), (9, 0.25), (14, 2.0)] {
        let mut world = new_world(GRAVITY, false);
        world.fix(floor());
        let width = 1.5 * side as f32 + 4.0;
        world.add(body(brick([width, 0.2, width]), Vec3::Y * 0.1).mass(mass));
        load(&mut world, &ball(0.5), side, 0.2);
        at_most(&format!("{side}² balls on {mass} kg, in m/s"), late_rise(&mut world), 0.02);
    }
}

#[test]
fn crates_do_not_shiver_in_a_light_container() {
    for (side, mass) in [(3, 0.05), (5, 1.0), (6, 1.0), (8, 4.0)] {
        let mut world = new_world(GRAVITY, false);
        world.fix(floor());
        let half = 0.75 * side as f32;
        let container = BodyDef::dynamic().position(Vec3::Y * (half + 0.2)).mass(mass);
        world.add(hollow(half, 0.2).into_iter().fold(container, BodyDef::collider));
        load(&mut world, &brick([1.0; 3]), side, 0.2);
        at_most(&format!("{side}² crates in {mass} kg, in m/s"), late_rise(&mut world), 0.002);
    }
}

/// A deck of `tiles`² boxes with its top at `level`, and `side`² crates of 10 kg and 30 cm at a `height` over that.
fn loaded_deck(
    world: &mut World,
    [side, tiles]: [u8; 2],
    mass: f32,
    level: f32,
    height: f32,
) -> BodyId {
    let grid = |count: u8, pitch: f32, y: f32| {
        let across = move |i: u8| pitch * (f32::from(i) + 0.5 - 0.5 * f32::from(count));
        (0..count).flat_map(move |x| (0..count).map(move |z| Vec3::new(across(x), y, across(z))))
    };
    for at in grid(side, 0.4, level + 0.15 + height) {
        world.add(body(brick([0.3; 3]), at).mass(10.0));
    }
    let tile = 0.4 * f32::from(side + 1) / f32::from(tiles);
    let tiles = grid(tiles, tile, -0.1).map(|at| brick([tile, 0.2, tile]).pose(at));
    world
        .add(tiles.fold(BodyDef::dynamic().position(Vec3::Y * level).mass(mass), BodyDef::collider))
}

#[test]
fn a_load_that_lands_on_a_light_deck_at_once_rises_less_than_it_fell() {
    let decks = [
        ([2, 2], 0.5),
        ([3, 1], 2.0),
        ([4, 4], 2.0),
        ([7, 4], 5.0),
        ([16, 6], 20.0),
        ([16, 6], 100.0),
    ];
    for ((counts, mass), drop) in
        decks.into_iter().flat_map(|it| [0.03, 0.1, 0.3].map(|drop| (it, drop)))
    {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        loaded_deck(&mut world, counts, mass, 0.2, drop);
        let height = |world: &World| world.movers().map(|it| it.mass() * center(it).y).sum::<f32>();
        let energy = |world: &World| GRAVITY * height(world) + whole_kinetic_energy(world);
        let start = energy(&world);
        at_most(
            &format!("{counts:?} on {mass} kg from {drop} m, in J"),
            world.peak(40, energy) - start,
            0.0,
        );
    }
}

#[test]
fn crates_that_lie_across_the_tiles_of_a_deck_on_rods_or_ropes_do_not_shiver() {
    let decks = [([13, 4], 100.0), ([10, 12], 100.0), ([6, 1], 5.0)];
    for ((counts, mass), least) in decks.into_iter().flat_map(|it| [(it, 2.0), (it, 0.0)]) {
        let mut world = new_world(GRAVITY, false);
        let deck = loaded_deck(&mut world, counts, mass, 0.0, 0.0);
        for [x, z] in [[-2.0, -2.0], [-2.0, 2.0], [2.0, -2.0], [2.0, 2.0]] {
            world
                .add_joint(JointDef::distance(None, [x, 2.0, z], deck, [x, 0.0, z], least, 2.0))
                .unwrap();
        }
        world.pass(120);
        let twist = |world: &World| {
            let spin = world.get(deck).angular_velocity();
            most(world.movers().map(|it| (it.angular_velocity() - spin).length()))
        };
        at_most(&format!("{counts:?} on {mass} kg, in rad/s"), world.peak(30, twist), 0.001);
    }
}

#[test]
fn a_bed_of_many_feet_lands_flat_without_a_bounce() {
    let landings = [(0.1, 0.001), (0.8, 1e-4), (2.0, 1e-4), (8.0, 1e-4)];
    for (side, (speed, most)) in
        [6_u8, 12, 20].into_iter().flat_map(|side| landings.map(|it| (side, it)))
    {
        let mut world = new_world(GRAVITY, true);
        world.fix(floor());
        let foot = |i: u16| {
            let [x, z] = [i % u16::from(side), i / u16::from(side)].map(f32::from);
            brick([0.1; 3]).pose([0.2 * x, 0.05, 0.2 * z])
        };
        let def = BodyDef::dynamic().position(Vec3::Y * 0.004).linear_velocity(Vec3::Y * -speed);
        let bed = world.add((0..u16::from(side).pow(2)).map(foot).fold(def, BodyDef::collider));
        let hop = world.peak(60, |world| world.get(bed).position().y);
        at_most(&format!("the hop of {side}² feet at {speed} m/s"), hop, most);
        near("its height", world.get(bed).position().y, 0.0, 0.001);
        assert!(world.is_all_asleep());
    }
}

#[test]
fn a_plate_that_is_pushed_into_many_bodies_shares_its_momentum_with_them() {
    for (mass, locks) in [(0.5, [false; 3]), (500.0, [false; 3]), (5.0, [true, false, true])] {
        let mut world = new_world(0.0, false);
        let plate = body(brick([16.0, 0.2, 16.0]), Vec3::Y * -0.1).mass(mass);
        let plate = world.add(plate.locks(samestep::Locks::new(locks, [false; 3])));
        load(&mut world, &brick([1.0; 3]), 10, 0.0);
        let force = Vec3::Y * (mass + 100.0);
        for _ in 0..120 {
            world.body_mut(plate).unwrap().apply_force(force).unwrap();
            world.step();
        }
        let momentum = world.movers().map(|it| it.linear_velocity().y * it.mass()).sum::<f32>();
        near("momentum over impulse", momentum / (2.0 * force.y), 1.0, 1e-3);
        at_most(&format!("the top speed on {mass} kg, in m/s"), top_speed(&world), 2.1);
    }
}
