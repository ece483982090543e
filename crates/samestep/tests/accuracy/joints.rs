//! Pendulums and chains.

use samestep::JointDef;

use crate::kit::*;

/// A ball that hangs 1 m under the origin, let go at an angle.
fn pendulum(angle: f32) -> (World, BodyId) {
    let mut world = earth();
    let rotation = degrees(Vec3::Z, angle);
    let bob = world.add(body(ball(0.1), rotation * -Vec3::Y).rotation(rotation));
    world.add_joint(JointDef::ball(None, Vec3::ZERO, bob, Vec3::Y)).unwrap();
    (world, bob)
}

#[test]
fn a_pendulum_keeps_time() {
    let (mut world, bob) = pendulum(10.0);
    let path = world.watch(bob, 660, |body| body.position().x);
    let crossings: Vec<_> = (path.windows(2).zip(0..))
        .filter(|(x, _)| x[0] > 0.0 && x[1] <= 0.0)
        .map(|(x, tick)| (tick as f32 + x[0] / (x[0] - x[1])) * DT)
        .collect();
    at_most("period, error in %", error((crossings[5] - crossings[0]) / 5.0, 2.0139), 0.1);
}

/// In percent, after 30 s.
fn energy_left() -> f32 {
    let (mut world, bob) = pendulum(60.0);
    let energy = |body: Body| kinetic_energy(body) + GRAVITY * (body.position().y + 1.0);
    let start = energy(world.get(bob));
    world.run(1800);
    100.0 * energy(world.get(bob)) / start
}

#[test]
fn a_wide_swing_keeps_its_energy() {
    within("pendulum's energy after 30 s, %", energy_left(), 95.0..=100.5);
}

#[test]
fn a_chain_holds_a_hundred_times_the_mass_of_a_link() {
    let mut world = earth();
    let half = Vec3::Y * 0.25;
    let mut above = (None, Vec3::ZERO);
    for index in 0..20 {
        let link = solid(Shape::capsule(0.05, 0.4).unwrap());
        let link = world.add(body(link, Vec3::Y * (-0.25 - 0.5 * index as f32)));
        world.add_joint(JointDef::ball(above.0, above.1, link, half)).unwrap();
        above = (Some(link), -half);
    }
    let load = world.add(body(ball(0.25), Vec3::Y * -10.25).mass(100.0));
    world.add_joint(JointDef::ball(above.0, above.1, load, half)).unwrap();
    let length = most(world.watch(load, 600, |body| (body.pose() * half).length()));
    at_most("chain's peak stretch, %", error(length, 10.0), 1.0);
}
