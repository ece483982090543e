//! Generated bodies that rock gain no energy. They never sleep, so a slow gain has time to show.

use crate::energy::EnergyLaw;
use crate::kit::*;
use crate::measure::extent;
use crate::rig::{Rig, new_world};
use crate::seeds::{Choose, check_seeds, rare_seeds};
use crate::trial::Trial;

const TICKS: u32 = 1800;

#[derive(Clone, Copy, Debug)]
enum Rocker {
    Weeble,
    UprightCapsule,
    LyingCapsule,
    LyingCylinder,
    PlankOnLog,
    BoxOnUnevenGround,
}

/// A round body with a low centre of mass, turned from where it would rest, and touching a floor.
fn roller(
    world: &mut World,
    rocker: Rocker,
    size: f32,
    swing: f32,
    random: &mut Random,
) -> BodyDef {
    let (radius, friction) = (0.5 * size, random.range(0.4, 1.0));
    let (length, low) = (random.range(0.3, 1.5) * size, random.range(0.1, 0.7) * radius);
    let (shape, rest, depth) = match rocker {
        Rocker::Weeble => (Shape::sphere(radius), 0.0, low),
        Rocker::UprightCapsule => (Shape::capsule(radius, length), 0.0, 0.5 * length + low),
        Rocker::LyingCapsule => (Shape::capsule(radius, length), 90.0, low),
        _ => (Shape::cylinder(radius, length), 90.0, low),
    };
    let (shape, rest) = (shape.unwrap(), degrees(Vec3::X, rest));
    let floors = [slab(), solid(Shape::plane()), terrain(8, 4.0 * size, |_, _| 0.0)];
    world.fix(floors[random.below(3)].clone().friction(friction));
    let heading = degrees(Vec3::Y, random.range(0.0, 360.0));
    let rotation = heading * Quat::from_axis_angle(Vec3::Z, swing) * rest;
    let height = extent(&shape, rotation.inverse() * -Vec3::Y);
    let def = body(solid(shape).friction(friction), Vec3::Y * height).rotation(rotation);
    def.center_of_mass(rest.inverse() * Vec3::Y * -depth)
}

/// The plank is thinner than the log, so it is stable, and has rolled from its balance.
fn plank(world: &mut World, size: f32, swing: f32, random: &mut Random) -> BodyDef {
    let (radius, thickness) = (random.range(0.1, 0.3) * size, random.range(0.02, 0.08) * size);
    let log = solid(Shape::cylinder(radius, size).unwrap()).friction(1.0);
    world.add(BodyDef::fixed().rotation(degrees(Vec3::X, 90.0)).collider(log));
    world.fix(solid(Shape::plane()).pose([0.0, -radius, 0.0]));
    // Its ends start clear of the floor.
    let rotation = Quat::from_axis_angle(Vec3::Z, 0.25 * swing);
    let at = rotation * Vec3::new(0.25 * swing * radius, radius + 0.5 * thickness, 0.0);
    body(block([size, thickness, 0.3 * size]).friction(1.0), at).rotation(rotation)
}

/// The box is tipped, with its lowest corner level with the tops of the bumps.
fn tipped_box(world: &mut World, size: f32, swing: f32, random: &mut Random) -> BodyDef {
    let (bump, wave) = (random.log_range(0.003, 0.05) * size, random.range(2.0, 5.0) / size);
    let phase = random.vector() * 3.0;
    let height = |x, z| bump * libm::sinf(wave * x + phase.x) * libm::sinf(wave * z + phase.z);
    world.fix(terrain(20, 0.4 * size, height).friction(0.8));
    let collider = block(Vec3::new(1.0, random.log_range(0.2, 2.0), random.range(0.5, 1.0)) * size);
    let heading = degrees(Vec3::Y, random.range(0.0, 360.0));
    let rotation = heading * Quat::from_axis_angle(Vec3::Z, 0.25 * swing);
    let height = bump + extent(&collider.shape, rotation.inverse() * -Vec3::Y);
    body(collider.friction(0.8), Vec3::Y * height).rotation(rotation)
}

pub fn scene(random: &mut Random) -> (World, Trial) {
    use Rocker::*;
    let rockers = [Weeble, UprightCapsule, LyingCapsule, LyingCylinder];
    let rocker = random.pick(&[&rockers[..], &[PlankOnLog, BoxOnUnevenGround]].concat());
    let size = random.log_range(0.03, 5.0);
    let swing = if random.one_in(2) { random.range(0.03, 0.3) } else { random.range(0.3, 1.4) };
    let mut world = new_world(GRAVITY, false);
    let def = match rocker {
        PlankOnLog => plank(&mut world, size, swing, random),
        BoxOnUnevenGround => tipped_box(&mut world, size, swing, random),
        _ => roller(&mut world, rocker, size, swing, random),
    };
    world.add(def.mass(300.0 * size * size * size));
    (world, Trial::new(format!("{rocker:?} of {size:.2} m, swing {swing:.2}")))
}

fn run(random: &mut Random) -> Trial {
    let (mut world, mut trial) = scene(random);
    let energy = EnergyLaw::new(&world);
    for tick in 1..=TICKS {
        world.pass(1);
        energy.check(&world, tick, &mut trial);
    }
    trial
}

#[test]
fn rocking_bodies_keep_the_laws() {
    check_seeds("rocker", run);
}

rare_seeds! {
    a_thin_plank_gets_its_whole_lead: 286,
    a_small_fast_rocker_gains_nothing: 998,
}
