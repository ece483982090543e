//! Small scenes with known answers, many after faults that users of other engines reported.
//!
//! Unless a test says otherwise, friction is 0.5, restitution 0, and bodies weigh 1 kg.

mod blows;
mod bursts;
mod calming;
mod car;
mod chains;
mod contacts;
mod corners;
mod drives;
mod fast_bodies;
mod flails;
mod impacts;
mod joints;
mod kicks;
mod knocks;
mod legs;
mod loads;
mod loops;
mod nets;
mod no_room;
mod patches;
mod paths;
mod ragdoll;
mod spinning;
mod squeezes;
mod trays;

use crate::kit::*;
use crate::rig::{Rig, new_world};
use crate::walls::hollow;

const FRICTION: f32 = 0.5;

fn brick(size: impl Into<Vec3>) -> Collider {
    block(size).friction(FRICTION)
}

fn floor() -> Collider {
    brick([200.0, 1.0, 200.0]).pose([0.0, -0.5, 0.0])
}

fn top_speed(world: &World) -> f32 {
    most(world.movers().map(|body| body.linear_velocity().length()))
}

fn whole_kinetic_energy(world: &World) -> f32 {
    world.movers().map(kinetic_energy).sum()
}

/// About the world's origin.
fn whole_angular_momentum(world: &World) -> Vec3 {
    let of = |it: Body| angular_momentum(it) + center(it).cross(it.linear_velocity() * it.mass());
    world.movers().map(of).sum()
}

/// Prints a figure, and checks that it is near the exact one.
#[track_caller]
fn near(what: &str, figure: f32, exact: f32, tolerance: f32) {
    within(what, figure, exact - tolerance..=exact + tolerance);
}

/// A kinematic box 2 m across that spins, with balls, cubes, cards and rods in it.
fn drum(restitution: f32) -> (World, BodyId) {
    let mut world = new_world(GRAVITY, true);
    let surfaced = |collider: Collider| collider.friction(FRICTION).restitution(restitution);
    let def = BodyDef::kinematic().angular_velocity(Vec3::Z * 10.0);
    let drum = world.add(hollow(1.0, 0.02).into_iter().map(surfaced).fold(def, BodyDef::collider));
    let rod = solid(Shape::capsule(0.01, 0.3).unwrap());
    let shapes = [ball(0.05), block([0.1; 3]), block([0.2, 0.01, 0.16]), rod];
    for i in 0..24 {
        let at = [i % 3, i / 9, i / 3 % 3].map(|k| 0.4 * k as f32 - 0.4);
        world.add(body(surfaced(shapes[i % 4].clone()), at).mass(0.5));
    }
    (world, drum)
}
