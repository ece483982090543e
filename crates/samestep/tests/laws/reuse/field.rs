//! An open field on which bodies of every kind meet now and then, and a game that meddles with them.

use samestep::{BodyKind, Controls, Error, Filter, Gait, Joint, Pose, Wheel};

use crate::chaos;
use crate::kit::*;
use crate::rig::Rig;
use crate::seeds::Choose;

fn stack(world: &mut World, at: Vec3, random: &mut Random) {
    for level in 0..1 + random.below(3) {
        world.add(body(block([0.6; 3]), at + Vec3::Y * (0.3 + 0.6 * level as f32)));
    }
}

fn platform(world: &mut World, at: Vec3, random: &mut Random) {
    let def = BodyDef::kinematic().position(at + Vec3::Y * random.range(-0.2, 0.6));
    let def = def.linear_velocity(random.vector().scale(Vec3::new(3.0, 0.3, 3.0)));
    let def = def.angular_velocity(Vec3::Y * random.pick(&[0.0, 1.0, 9.0]));
    world.add(def.collider(block([3.0, 0.3, 2.0]).sensor(random.one_in(4))));
}

fn chain(world: &mut World, at: Vec3, random: &mut Random) {
    let (mut last, mut leader) = (None, world.joints().last().map(Joint::id));
    for link in 0..2 + random.below(2) {
        let def = BodyDef::dynamic().position(at + Vec3::new(0.7 * link as f32, 1.0, 0.0));
        let id = world.add(if random.one_in(8) { def.mass(1.0) } else { def.collider(ball(0.25)) });
        if last.is_some() || random.one_in(3) {
            let def = chaos::joint(random, last.map(|id| world.get(id)), world.get(id), leader);
            leader = world.add_joint(def).ok();
        }
        last = Some(id);
    }
}

pub fn scene(random: &mut Random) -> World {
    let mut world = chaos::world();
    let floors = [slab(), solid(Shape::plane()), terrain(40, 2.0, |x, z| 0.001 * x * z - 0.3)];
    world.fix(floors[random.below(3)].clone());
    let half = random.log_range(6.0, 25.0);
    for _ in 0..20 + random.below(20) {
        let at = random.vector().scale(Vec3::new(half, 0.0, half));
        match random.below(12) {
            0..3 => stack(&mut world, at, random),
            3 => platform(&mut world, at, random),
            4 => chain(&mut world, at, random),
            5 => _ = world.add(BodyDef::car().position(at)),
            6 => _ = world.add(BodyDef::character(Shape::capsule(0.3, 1.2).unwrap()).position(at)),
            7 => {
                let post = block([1.0, 3.0, 2.0]).sensor(random.one_in(2));
                world.add(BodyDef::fixed().position(at).collider(post));
            }
            _ => _ = world.add(chaos::body(random, at)),
        }
    }
    // Time for some to fall asleep.
    (0..random.pick(&[0, 50, 90])).for_each(|_| world.step());
    chaos::steer(&mut world, random, 0);
    world
}

/// Small, quick and bouncy bodies among sleepers, so that a correction is handed on within a few ticks.
pub fn billiards(random: &mut Random) -> World {
    let mut world = chaos::world();
    world.fix(slab().friction(0.0));
    let (half, pace) = (random.log_range(2.0, 6.0), random.log_range(3.0, 40.0));
    let place = |random: &mut Random| random.vector().scale(Vec3::new(half, 0.0, half));
    for _ in 0..60 {
        let shape = if random.one_in(4) { block([0.3; 3]) } else { ball(0.15) };
        let def = body(shape.friction(0.0).restitution(0.9), place(random) + Vec3::Y * 0.15);
        let halo = Collider::new(Shape::cuboid([0.01, 0.1, 0.5]).unwrap()).sensor(true);
        world.add(if random.one_in(8) { def.collider(halo) } else { def });
    }
    let cart = BodyDef::dynamic().mass(5.0).collider(block([0.2; 3]));
    for _ in 0..random.below(6) {
        let cart = cart.clone().wheel(Wheel::new([0.6, -0.3, 0.0], 0.2));
        let cart = cart.wheel(Wheel::new([-0.6, -0.3, 0.0], 0.2));
        world.add(cart.position(place(random) + Vec3::Y * 0.45));
        world.add(BodyDef::character(Shape::capsule(0.1, 0.3).unwrap()).position(place(random)));
    }
    (0..60).for_each(|_| world.step());
    // Ghosts meet nothing, so a correction of one makes bystanders, which are simulated without the rest.
    for _ in 0..random.pick(&[0, 30]) {
        let ghost = body(ball(0.1 * half).filter(Filter::new(0, 0)), place(random));
        world.add(ghost.gravity_factor(0.0));
    }
    let ids: Vec<_> = world.movers().map(Body::id).collect();
    for id in ids {
        let velocity = Vec3 { y: 0.0, ..random.vector() * pace };
        if let Ok(mut character) = world.character_mut(id) {
            character.set_wanted_velocity(velocity).unwrap();
        } else if random.one_in(2) {
            world.body_mut(id).unwrap().set_linear_velocity(velocity).unwrap();
        }
    }
    world
}

/// What a player's input does. Bodies are chosen by index, so a spawn does not change who is meant.
pub fn play(world: &mut World, random: &mut Random, indices: usize) -> Result<(), Error> {
    let [index, other] = [(); 2].map(|()| random.below(indices) as u32);
    let find = |index: u32| world.bodies().find(|body| body.id().index() == index).map(Body::id);
    let (Some(id), Some(other)) = (find(index), find(other)) else { return Ok(()) };
    let (here, there) = (world.get(id).position(), world.get(other).position());
    let near =
        there + random.vector().scale(Vec3::new(1.5, 0.0, 1.5)) + Vec3::Y * random.range(0.0, 2.0);
    let (way, speed) = (random.vector(), random.pick(&[0.5, 5.0, 20.0, 60.0]));
    let aim = (there - here).normalized().unwrap_or(way) * speed;
    match random.below(24) {
        0..4 => world.body_mut(id)?.set_linear_velocity(way * speed),
        4..7 => world.body_mut(id)?.set_linear_velocity(aim),
        7 => world.body_mut(id)?.apply_force(way * 2000.0),
        8 | 9 => world.body_mut(id)?.set_position(near),
        10 | 11 => {
            let shot = body(ball(0.1), near + Vec3::Y).linear_velocity(way * speed * 3.0);
            let first = random.pick(&[0, indices as u32 - 2]);
            world.add_body_in(first..first + 1000, shot).map(drop)
        }
        12 if index > 0 => world.remove_body(id),
        13 => world.body_mut(id).map(|mut body| body.set_enabled(!body.get().is_enabled())),
        14 => world.body_mut(id)?.drive_to(Pose::new(here + way * 0.2, Quat::IDENTITY)),
        15 => {
            let kind = random.pick(&[BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic]);
            world.body_mut(id)?.set_kind(kind)
        }
        16 => world.body_mut(id)?.set_gait(random.one_in(2).then(Gait::default)),
        17 | 18 if world.bodies().count() > 1 => chaos::edit(world, random),
        _ if world.character(id).is_ok() => {
            world.character_mut(id)?.set_wanted_velocity(Vec3 { y: 0.0, ..aim }.clamp_length(10.0))
        }
        _ if world.vehicle(id).is_ok() => {
            world.vehicle_mut(id)?.set_controls(Controls::new(way.x, way.z))
        }
        _ => world.body_mut(id).map(|mut body| body.wake()),
    }
}
