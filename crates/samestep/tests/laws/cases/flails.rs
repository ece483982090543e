//! Mechanisms that spin keep their angular momentum, whatever their joints bear.

use samestep::JointDef;

use super::{brick, near, whole_angular_momentum};
use crate::kit::*;
use crate::rig::{Rig, frame, new_world};

/// Two weights on a straight chain of 1 kg links, all turning as one about their centre of mass.
fn flail(links: u8, pitch: f32, masses: [f32; 2], spin: f32) -> World {
    let (mut world, mut last) = (new_world(0.0, false), None);
    let mass = |i: u8| {
        if i == 0 {
            masses[0]
        } else if i > links {
            masses[1]
        } else {
            1.0
        }
    };
    let all = 0..links + 2;
    let middle = all.clone().map(|i| f32::from(i) * mass(i)).sum::<f32>()
        / all.clone().map(mass).sum::<f32>();
    for i in all {
        let at = Vec3::X * ((f32::from(i) - middle) * pitch);
        let is_link = (1..=links).contains(&i);
        let shape =
            if is_link { brick(Vec3::new(1.0, 0.2, 0.2) * pitch) } else { ball(pitch / 2.0) };
        let def = body(shape, at).mass(mass(i)).angular_velocity(Vec3::Y * spin);
        let id = world.add(def.linear_velocity((Vec3::Y * spin).cross(at)));
        if last.is_some() {
            world.join(last, id, (at - Vec3::X * (pitch / 2.0)).into(), JointDef::ball);
        }
        last = Some(id);
    }
    world
}

#[test]
fn a_free_flail_keeps_its_angular_momentum() {
    for (links, pitch) in [(1, 0.05), (3, 0.3), (8, 0.1), (20, 0.1)] {
        for masses in [[1.0, 1.0], [5.0, 50.0], [100.0, 100.0], [30.0, 1000.0]] {
            for (spin, most_lost) in [(3.0, 0.001), (10.0, 0.005), (30.0, 0.02)] {
                let mut world = flail(links, pitch, masses, spin);
                let start = whole_angular_momentum(&world).y;
                world.pass(120);
                let what = format!("kept by {masses:?} kg on {links} links at {spin} rad/s");
                within(&what, whole_angular_momentum(&world).y / start, 1.0 - most_lost..=1.0001);
            }
        }
    }
}

#[test]
fn a_shaft_spins_on_when_it_catches_a_load() {
    let loads = [(10.0, 0.0), (1e3, 0.0), (1e2, 3.0), (1e4, 1.0), (1e4, 0.0)];
    for ((mass, fall), aside) in loads.into_iter().flat_map(|it| [(it, 0.0), (it, 0.02)]) {
        let mut world = new_world(GRAVITY, false);
        let shaft = body(brick([0.04, 0.4, 0.04]), [aside, -0.2, 0.0]).mass(1.0);
        let shaft = world
            .add(shaft.angular_velocity(Vec3::Y * 20.0).linear_velocity(Vec3::Z * (-20.0 * aside)));
        let load = body(ball(0.2), [0.0, -0.6, 0.0]).mass(mass);
        let load = world.add(load.linear_velocity(Vec3::Y * -fall));
        world.join(None, shaft, frame(Vec3::ZERO, Vec3::Y), JointDef::hinge);
        world.join(Some(shaft), load, [0.0, -0.4, 0.0].into(), JointDef::ball);
        world.pass(120);
        near(
            &format!("its spin under {mass} kg"),
            world.get(shaft).angular_velocity().y,
            20.0,
            0.4,
        );
    }
}

#[test]
fn a_weight_on_a_short_rope_keeps_its_swing() {
    for (length, mass) in [(0.02, 1.0), (0.1, 100.0), (0.3, 10.0)] {
        let mut world = new_world(GRAVITY, false);
        let turn = degrees(Vec3::Z, 30.0);
        let def = body(brick([0.2, 1.0, 0.2]), turn * Vec3::Y * -(length + 0.5)).rotation(turn);
        let id = world.add(def.mass(mass));
        world
            .add_joint(JointDef::distance(None, [0.0; 3], id, [0.0, 0.5, 0.0], 0.0, length))
            .unwrap();
        let energy = |it: Body| kinetic_energy(it) + mass * GRAVITY * (center(it).y + length + 0.5);
        let start = energy(world.get(id));
        world.pass(600);
        near(&format!("energy kept on {length} m"), energy(world.get(id)) / start, 1.0, 0.05);
    }
}

#[test]
fn two_welded_bars_spin_on() {
    for (length, spin) in [(0.05, 60.0), (1.0, 20.0), (1.0, 60.0)] {
        let mut world = new_world(0.0, false);
        let [a, b] = [(-0.5, 0.4), (0.5, 0.1)].map(|(x, width)| {
            let at = Vec3::X * (x * length);
            let def = body(brick(Vec3::new(1.0, 0.2, width) * length), at).mass(1.0);
            let def = def.angular_velocity(Vec3::Y * spin);
            world.add(def.linear_velocity((Vec3::Y * spin).cross(at)))
        });
        world.join(Some(a), b, Vec3::ZERO.into(), JointDef::fixed);
        let start = whole_angular_momentum(&world).y;
        world.pass(600);
        let what = format!("kept by bars of {length} m at {spin} rad/s");
        within(&what, whole_angular_momentum(&world).y / start, 0.999..=1.0001);
    }
}
