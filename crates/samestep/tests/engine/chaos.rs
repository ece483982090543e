//! A crowded world with every feature in it, and random edits to it.

use samestep::*;

pub use crate::random::Random;

/// How many body slots one playground uses.
pub const SLOTS: u32 = 80;

pub fn world() -> World {
    let mut settings = Settings::default();
    settings.bounds = 400.0;
    World::new(settings).unwrap()
}

fn collider(random: &mut Random) -> Collider {
    let collider = Collider::new(random.shape(0.1, 1.0)).friction(random.range(0.0, 1.0));
    match random.below(12) {
        0 => collider.sensor(true),
        1 => collider.filter(Filter::new(1 << random.below(2), 1 << random.below(2))),
        2 => collider.surface_velocity(random.vector()),
        3 => collider.density(30_000.0),
        4..7 => collider.restitution(random.range(0.0, 1.0)),
        7 => collider.pose(Pose::new(random.vector() * 0.4, random.rotation())),
        8 | 9 => collider.rolling_resistance(random.range(0.0, 0.3)),
        _ => collider,
    }
}

fn wheels(random: &mut Random) -> Vec<Wheel> {
    let count = random.below(6);
    let wheel = |_| {
        Wheel::new(random.vector() * 0.5 - Vec3::Y * 0.5, random.range(0.1, 0.4))
            .steered(random.range(-0.5, 0.5))
    };
    (0..count).map(wheel).collect()
}

/// Tells every character and vehicle of one playground where to go.
pub fn steer(world: &mut World, random: &mut Random, first: u32) {
    let is_ours = |id: &BodyId| (first..first + SLOTS).contains(&id.index());
    let ids: Vec<_> = world.bodies().map(Body::id).filter(is_ours).collect();
    for id in ids {
        let Vec3 { x, y, z } = random.vector() * random.below(3).min(1) as f32;
        if let Ok(mut character) = world.character_mut(id) {
            character.set_wanted_velocity([8.0 * x, 0.0, 8.0 * z]).unwrap();
        } else if let Ok(mut vehicle) = world.vehicle_mut(id) {
            vehicle.set_controls(Controls::new(x, z).brake(y.abs())).unwrap();
        }
    }
}

/// Adds so many colliders that the body has a tree of its own, and may lose it by an edit.
fn lump(def: BodyDef, random: &mut Random) -> BodyDef {
    let part = |_| {
        Collider::new(random.shape(0.1, 0.3))
            .pose(Pose::new(random.vector() * 0.4, random.rotation()))
    };
    (0..23).map(part).fold(def, BodyDef::collider)
}

pub fn body(random: &mut Random, origin: Vec3) -> BodyDef {
    let position = origin + random.vector() * 3.0 + Vec3::Y * 3.5;
    let def = BodyDef::dynamic().position(position).rotation(random.rotation());
    let def = def.collider(collider(random));
    match random.below(12) {
        5 => BodyDef::character(collider(random).sensor(false)).position(position),
        6 => wheels(random).into_iter().fold(def, BodyDef::wheel),
        0 => def.linear_velocity(random.direction() * 150.0),
        1 => def.angular_velocity(random.direction() * 80.0),
        2 => def.collider(collider(random)),
        3 => def.locks(Locks::new([false, false, true], [true, true, false])),
        4 => def.damping(0.5, 2.0),
        7 if random.0.is_multiple_of(3) => lump(def, &mut Random(random.0)),
        _ => def,
    }
}

/// Some are coupled to the leader, on any axes.
pub fn joint(random: &mut Random, a: Option<Body>, b: Body, leader: Option<JointId>) -> JointDef {
    let place = Pose::new(b.position() + random.vector() * 0.3, random.rotation());
    let (frame_a, frame_b) =
        (a.map_or(place, |a| a.pose().inverse() * place), b.pose().inverse() * place);
    let (a, b) = (a.map(Body::id), b.id());
    let def = match random.below(9) {
        0 => JointDef::fixed(a, frame_a, b, frame_b).break_force(2e4),
        1 => JointDef::hinge(a, frame_a, b, frame_b)
            .drive(Drive::angular(Axis::X).velocity(2.0, 50.0)),
        2 => JointDef::slider(a, frame_a, b, frame_b).limit(Limit::linear(&[Axis::X], -0.5, 0.5)),
        3 => JointDef::distance(a, frame_a, b, frame_b, 0.0, 1.0).collide(true),
        4 => JointDef::cone_twist(a, frame_a, b, frame_b, 0.5, 0.3),
        5 => JointDef::new(a, frame_a, b, frame_b)
            .limit(Limit::linear(&[Axis::X, Axis::Y], 0.0, 0.2).spring(1e4, 100.0)),
        6 => JointDef::hinge(a, frame_a, b, frame_b).limit(Limit::angular(
            &[Axis::X],
            -1.0,
            [9.0, f32::INFINITY][random.below(2)],
        )),
        7 => JointDef::hinge(a, frame_a, b, frame_b)
            .drive(Drive::angular(Axis::X).position(random.range(-12.0, 12.0), 200.0)),
        _ => JointDef::ball(a, frame_a, b, frame_b),
    };
    let Some(leader) = leader.filter(|_| random.below(3) == 0) else { return def };
    let mut coupling = Coupling::gear(leader, random.range(-3.0, 3.0));
    (coupling.angular, coupling.leader_angular) = (random.below(3) > 0, random.below(3) > 0);
    coupling.axis = [Axis::X, Axis::X, Axis::Y, Axis::Z][random.below(4)];
    def.couple(coupling)
}

/// A closed room around `origin`, with a bumpy floor, a paddle, and bodies in slots from `first`.
pub fn add_playground(world: &mut World, seed: u64, origin: Vec3, first: u32) {
    let mut random = Random(seed);
    let height = |i: u32| if i.is_multiple_of(3) { 0.2 } else { 0.0 };
    let vertices: Vec<_> = (0..121)
        .map(|i| Vec3::new((i % 11) as f32 - 5.0, height(i), (i / 11) as f32 - 5.0))
        .collect();
    let corners = (0..100).map(|cell| cell / 10 * 11 + cell % 10);
    let triangles: Vec<_> =
        corners.flat_map(|v| [[v, v + 11, v + 1], [v + 1, v + 11, v + 12]]).collect();
    let mut room = BodyDef::fixed().collider(Shape::mesh(&vertices, &triangles).unwrap());
    for (half, at) in [([0.1, 5.0, 5.0], [5.0, 4.0, 0.0]), ([5.0, 5.0, 0.1], [0.0, 4.0, 5.0])] {
        for side in [1.0, -1.0] {
            let wall = Collider::new(Shape::cuboid(half).unwrap());
            room = room.collider(wall.pose([at[0] * side, at[1], at[2] * side]));
        }
    }
    room =
        room.collider(Collider::new(Shape::cuboid([5.0, 0.1, 5.0]).unwrap()).pose([0.0, 8.0, 0.0]));
    world.add_body(room.index(first).position(origin)).unwrap();
    let paddle = BodyDef::kinematic().index(first + 1).position(origin + Vec3::new(2.0, 1.0, 2.0));
    let paddle = paddle.angular_velocity([0.0, 9.0, 0.0]);
    world.add_body(paddle.collider(Shape::cuboid([1.5, 0.3, 0.05]).unwrap())).unwrap();
    let (mut last, mut leader) = (None, None);
    for index in first + 2..first + SLOTS {
        let id = world.add_body(body(&mut random, origin).index(index)).unwrap();
        if random.below(5) == 0 {
            let def = joint(
                &mut random,
                last.map(|id| world.body(id).unwrap()),
                world.body(id).unwrap(),
                leader,
            );
            leader = Some(world.add_joint(def).unwrap());
        }
        last = Some(id);
    }
    steer(world, &mut random, first);
}

/// One random edit. Some are refused, as users' are.
pub fn edit(world: &mut World, random: &mut Random) -> Result<(), Error> {
    let ids: Vec<_> = world.bodies().map(Body::id).collect();
    let joints: Vec<_> = world.joints().map(Joint::id).collect();
    let [id, other] = [(); 2].map(|()| ids[1 + random.below(ids.len() - 1)]);
    let [some_joint, leader] = [(); 2].map(|()| joints.get(random.below(joints.len())).copied());
    let some_joint = some_joint.unwrap_or_default();
    let place = Pose::new(random.vector() * 3.0 + Vec3::Y * 3.5, random.rotation());
    let new_joint = joint(random, Some(world.body(other)?), world.body(id)?, leader);
    match random.below(27) {
        20 => world.body_mut(id).map(|mut body| body.set_enabled(!body.get().is_enabled())),
        21 => world.ignore_pair(id, other, random.below(4) > 0),
        22 => world.body_mut(id)?.set_gait((random.below(3) > 0).then(Gait::default)),
        23 => world.body_mut(id)?.set_wheels(wheels(random)),
        24 => world.character_mut(id)?.jump(5.0),
        25 => world.character_mut(id)?.set_shape(random.shape(0.1, 1.0)).map(drop),
        26 => {
            steer(world, random, 0);
            Ok(())
        }
        0 | 1 => world.add_body(body(random, Vec3::ZERO)).map(drop),
        2 => world.remove_body(id),
        3 => world.add_joint(new_joint).map(drop),
        4 => world.remove_joint(some_joint),
        5 => world.set_joint(some_joint, new_joint),
        6 => {
            let mut settings = *world.settings();
            settings.gravity = Vec3::Y * random.range(-15.0, -5.0);
            settings.tick_rate = [30, 60, 60, 120][random.below(4)];
            world.set_settings(settings)
        }
        7 => world.body_mut(id)?.set_pose(place),
        8 => world.body_mut(id)?.set_linear_velocity(random.vector() * 200.0),
        9 => world.body_mut(id)?.apply_force_at(random.vector() * 500.0, place.position),
        10 => world
            .body_mut(id)?
            .set_kind([BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][random.below(3)]),
        11 => world.body_mut(id)?.add_collider(collider(random)).map(drop),
        12 => world.body_mut(id)?.set_collider(0, collider(random)),
        13 => world.body_mut(id)?.remove_collider(0),
        14 => world.body_mut(id)?.set_mass(random.log_range(0.1, 1000.0)),
        15 => world.body_mut(id)?.take_over().and_then(|()| world.body_mut(id)?.drive_to(place)),
        16 => world.body_mut(id)?.release(),
        17 => world.body_mut(id)?.set_name("renamed"),
        18 => world.body_mut(id)?.set_damping(20.0, 20.0),
        _ => {
            world.body_mut(id)?.set_position([399.9, 0.0, 0.0])?;
            world.body_mut(id)?.set_linear_velocity([50.0, 0.0, 0.0])
        }
    }
}
