//! Chains that bear far more than their links weigh.

use samestep::JointDef;

use super::{brick, near, top_speed};
use crate::gaps::opening;
use crate::kit::*;
use crate::rig::{Rig, new_world};

/// A ball of `mass` on a straight chain of 1 kg links, `angle` degrees from plumb.
fn wrecking_ball(links: u8, pitch: f32, mass: f32, angle: f32) -> (World, BodyId) {
    let (mut world, mut last) = (new_world(GRAVITY, true), None);
    let turn = degrees(Vec3::Z, angle);
    let at = |links: f32| turn * Vec3::Y * (-links * pitch);
    for index in (0..links).map(f32::from) {
        let link = body(brick(Vec3::new(0.2, 1.0, 0.2) * pitch), at(index + 0.5)).rotation(turn);
        let link = world.add(link);
        world.join(last, link, at(index).into(), JointDef::ball);
        last = Some(link);
    }
    let load = world.add(body(ball(pitch), at(f32::from(links) + 1.0)).mass(mass));
    world.join(last, load, at(links.into()).into(), JointDef::ball);
    (world, load)
}

/// The share of its energy that a wrecking ball gains in 5 s, for chains of several lengths. No joint may open.
fn gains(mass: f32) -> [f32; 3] {
    [(5, 0.5), (12, 0.1), (30, 0.25)].map(|(links, pitch)| {
        let (mut world, _) = wrecking_ball(links, pitch, mass, 80.0);
        let energy = |world: &World| -> f32 {
            let of = |it: Body| kinetic_energy(it) + it.mass() * GRAVITY * center(it).y;
            world.movers().map(of).sum()
        };
        let start = energy(&world);
        let gap = world.peak(300, |world| opening(world).metres);
        at_most(&format!("{mass} kg on {links} links, gap in links"), gap / pitch, 0.1);
        (energy(&world) - start) / (mass * GRAVITY * f32::from(links + 1) * pitch)
    })
}

#[test]
fn a_wrecking_ball_keeps_its_swing() {
    for gain in [1e2, 1e3, 1e4].into_iter().flat_map(gains) {
        near("energy gained", gain, 0.0, 0.02);
    }
}

#[test]
fn one_of_a_million_times_a_link_gains_nothing() {
    at_most("energy gained", most(gains(1e6)), 0.0);
}

#[test]
fn a_loaded_chain_that_is_plucked_gets_no_faster() {
    for mass in [1e2, 1e3, 1e4] {
        let (mut world, _) = wrecking_ball(10, 0.2, mass, 0.0);
        world.pass(10);
        let link = world.movers().nth(4).unwrap().id();
        world.body_mut(link).unwrap().set_linear_velocity(Vec3::X * 0.2).unwrap();
        at_most(&format!("under {mass} kg, in m/s"), world.peak(600, top_speed), 0.2);
    }
}

#[test]
fn links_turn_as_freely_as_ever_once_their_load_is_cut_off() {
    let swing = |mass: f32| {
        let (mut world, load) = wrecking_ball(4, 0.2, mass, 0.0);
        world.pass(20);
        world.remove_body(load).unwrap();
        world.pass(20);
        let last = world.movers().last().unwrap().id();
        world.body_mut(last).unwrap().set_linear_velocity(Vec3::X).unwrap();
        world.pass(15);
        world.get(last).position().x
    };
    near("the swing against that after a light load", swing(1e4) / swing(1.0), 1.0, 0.01);
}
