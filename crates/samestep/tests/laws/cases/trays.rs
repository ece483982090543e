//! Many bodies on one that is lighter than each. Sleep is off, so that nothing hides their motion.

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
    for (side, mass) in [(4, 0.025), (4, 0.05), (5, 0.05), (5, 0.25)] {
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
