//! Loops whose links are pulled hard for their inertia.

use samestep::JointDef;

use crate::energy::EnergyLaw;
use crate::kit::*;
use crate::rig::{Rig, frame, new_world};
use crate::trial::Trial;

#[derive(Clone, Copy, Debug)]
enum Tie {
    Hinge,
    /// One at each edge.
    Balls,
    /// The same, of a length in pitches.
    Ropes(f32),
    Rods(f32),
}

/// A level bridge of 5 kg planks at a `pitch` in metres, with an 80 kg crate on its middle.
fn bridge(planks: usize, pitch: f32, tie: Tie) -> (World, BodyId) {
    let mut world = new_world(GRAVITY, true);
    let at = |x: f32, y: f32, z: f32| Vec3::new(x - 0.5 * planks as f32, y, z) * pitch;
    let plank = |index: usize| {
        let def = body(block(Vec3::new(0.9, 0.16, 4.0) * pitch), at(index as f32 + 0.5, 0.0, 0.0));
        world.add(def.mass(5.0).damping(0.5, 0.5))
    };
    let ids: Vec<_> = (0..planks).map(plank).collect();
    for index in 0..=planks {
        let (a, b) = match index {
            0 => (None, ids[0]),
            _ if index == planks => (None, ids[index - 1]),
            _ => (Some(ids[index - 1]), ids[index]),
        };
        let edges = [-2.0, 2.0].map(|z| at(index as f32, 0.0, z));
        let half = Vec3::X * (if index == planks { -0.5 } else { 0.5 } * pitch);
        match tie {
            Tie::Hinge => world.join(a, b, frame(edges[0], Vec3::Z), JointDef::hinge),
            Tie::Balls => edges.iter().for_each(|&it| world.join(a, b, it.into(), JointDef::ball)),
            Tie::Ropes(length) | Tie::Rods(length) => edges.iter().for_each(|&it| {
                world.join(a, b, it.into(), |a, on_a, b, on_b| {
                    let ends = [on_a.position - half * length, on_b.position + half * length];
                    let least = if let Tie::Rods(_) = tie { length } else { 0.0 };
                    JointDef::distance(a, ends[0], b, ends[1], least * pitch, length * pitch)
                })
            }),
        }
    }
    let load = body(block(Vec3::splat(2.4 * pitch)), Vec3::new(0.13, 1.28, 0.07) * pitch);
    let load = world.add(load.mass(80.0).damping(0.5, 0.5));
    (world, load)
}

#[test]
fn a_taut_bridge_does_not_throw_its_load_and_sleeps() {
    for tie in [Tie::Hinge, Tie::Balls, Tie::Ropes(0.2), Tie::Ropes(0.5), Tie::Rods(0.2)] {
        for (planks, pitch) in [(6, 0.25), (20, 0.25), (12, 1.0)] {
            let (mut world, load) = bridge(planks, pitch, tie);
            let energy = EnergyLaw::new(&world);
            let mut trial = Trial::new(format!("{planks} planks, {tie:?}"));
            for tick in 1..=300 {
                world.pass(1);
                energy.check(&world, tick, &mut trial);
                trial.note("The load stays down", tick, world.get(load).position().y, 1.3 * pitch);
            }
            trial.assert_lawful();
            assert!(world.is_all_asleep(), "{trial}");
        }
    }
}

#[test]
fn a_small_linkage_with_a_heavy_coupler_is_not_pumped() {
    for (length, mass) in [(0.01, 20.0), (0.03, 100.0), (0.1, 100.0)] {
        let mut world = new_world(GRAVITY, true);
        let (turn, span) = (degrees(Vec3::Z, 57.0), Vec3::X * (2.5 * length));
        let crank = turn * Vec3::X * length;
        let coupler = body(block(Vec3::new(2.5, 0.06, 0.06) * length), crank + span * 0.5);
        let coupler = world.add(coupler.mass(mass));
        for pivot in [Vec3::ZERO, span] {
            let bar = body(block(Vec3::new(1.0, 0.06, 0.06) * length), pivot + crank * 0.5);
            let bar = world.add(bar.rotation(turn).mass(1.0));
            world.join(None, bar, frame(pivot, Vec3::Z), JointDef::hinge);
            world.join(Some(bar), coupler, frame(pivot + crank, Vec3::Z), JointDef::hinge);
        }
        let (energy, mut trial) = (EnergyLaw::new(&world), Trial::new(length));
        for tick in 1..=600 {
            world.pass(1);
            energy.check(&world, tick, &mut trial);
        }
        trial.assert_lawful();
    }
}

#[test]
fn a_door_on_two_joints_that_do_not_fit_is_no_heavier() {
    let swing = |misfit: f32| {
        let mut world = new_world(0.0, false);
        let door = world.add(body(block([1.0, 2.0, 0.04]), [0.5, 0.0, 0.0]).mass(20.0));
        for y in [-0.8, 0.8] {
            let [on_wall, on_door] = [[0.0, y * (1.0 + misfit), 0.0], [-0.5, y, 0.0]];
            world.add_joint(JointDef::ball(None, on_wall, door, on_door)).unwrap();
        }
        world.pass(5);
        world.body_mut(door).unwrap().apply_impulse([0.0, 0.0, 10.0]).unwrap();
        world.pass(5);
        world.get(door).angular_velocity().y
    };
    at_most("change, %", error(swing(0.002), swing(0.0)), 1.0);
}
