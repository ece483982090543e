//! What must not change a result.

use bevy_samestep::samestep::{self, BodyDef, Controls, JointDef, Settings, Shape};

use super::*;

const TURN: [f32; 4] = [0.0, 0.6, 0.0, 0.8];

/// One of each thing. `order` permutes the spawning of those that stand alone.
fn spawn_scene(app: &mut App, order: [usize; 6]) {
    let spawners: [fn(&mut App); 6] = [
        |app| {
            _ = app.spawn((Name::new("floor"), Collider::half_space(Vec3::Y), Friction::new(0.9)))
        },
        |app| {
            for level in 0..4 {
                let place = at(0.1 * level as f32, 0.6 + 1.1 * level as f32, 0.0);
                app.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), place));
            }
        },
        |app| {
            let motion = (LinearVelocity(Vec3::new(9.0, 0.0, 0.0)), AngularVelocity(Vec3::Y));
            app.spawn((
                Name::new("ball"),
                ball(-4.0, 2.0, 0.0),
                motion,
                Restitution::new(0.5),
                Mass(300.0),
            ));
        },
        |app| {
            let head =
                (Collider::cuboid(0.5, 0.25, 0.25), at(0.0, 1.0, 0.0).with_scale(Vec3::splat(2.0)));
            let place = at(5.0, 3.0, 0.0).with_rotation(Quat::from_array(TURN));
            let hammer = (Name::new("hammer"), RigidBody::Dynamic, place, LinearDamping(0.1));
            let hammer = app.spawn((hammer, Collider::capsule(0.1, 2.0), children![head]));
            app.spawn(Joint::ball(None, hammer).with_anchors(Vec3::new(5.0, 3.0, 1.0), Vec3::Z));
        },
        |app| {
            let walker =
                (Character::default(), Collider::capsule(0.3, 1.2), WantedVelocity(Vec3::NEG_Z));
            app.spawn((Name::new("walker"), walker, at(0.0, 1.0, 2.0)));
        },
        |app| {
            let wheel = |x, z| Wheel::new(Vec3::new(x, -0.4, z), 0.35);
            let wheels =
                children![wheel(-0.8, -1.0), wheel(-0.8, 1.0), wheel(0.8, -1.0), wheel(0.8, 1.0)];
            let controls = VehicleControls { throttle: 1.0, ..default() };
            let car = (RigidBody::Dynamic, Collider::cuboid(1.8, 0.6, 4.0), at(-9.0, 1.0, 0.0));
            app.spawn((Name::new("car"), car, controls, wheels));
        },
    ];
    order.into_iter().for_each(|index| spawners[index](app));
}

fn scene() -> App {
    let mut app = app();
    spawn_scene(&mut app, [0, 1, 2, 3, 4, 5]);
    app
}

/// The same scene, in the order of names and then of places.
fn plain_scene() -> Result<samestep::World, samestep::Error> {
    let mut world = samestep::World::new(Settings::default())?;
    let collider = samestep::Collider::new;
    for level in 0..4 {
        let position = [0.1 * level as f32, 0.6 + 1.1 * level as f32, 0.0];
        world.add_body(BodyDef::dynamic().position(position).collider(Shape::cuboid([0.5; 3])?))?;
    }
    let ball = BodyDef::dynamic().name("ball").position([-4.0, 2.0, 0.0]).mass(300.0);
    let ball = ball.linear_velocity([9.0, 0.0, 0.0]).angular_velocity([0.0, 1.0, 0.0]);
    world.add_body(ball.collider(collider(Shape::sphere(0.5)?).restitution(0.5)))?;

    let car = BodyDef::dynamic().name("car").position([-9.0, 1.0, 0.0]);
    let wheels = [(-0.8, -1.0), (-0.8, 1.0), (0.8, -1.0), (0.8, 1.0)];
    let wheels = wheels.map(|(x, z)| samestep::Wheel::new([x, -0.4, z], 0.35));
    let car =
        wheels.into_iter().fold(car.collider(Shape::cuboid([0.9, 0.3, 2.0])?), BodyDef::wheel);
    let car = world.add_body(car)?;
    world.vehicle_mut(car)?.set_controls(Controls::new(1.0, 0.0))?;

    world.add_body(
        BodyDef::fixed().name("floor").collider(collider(Shape::plane()).friction(0.9)),
    )?;
    let hammer = BodyDef::dynamic().name("hammer").position([5.0, 3.0, 0.0]).rotation(TURN);
    let head = collider(Shape::cuboid([0.5, 0.25, 0.25])?).pose([0.0, 1.0, 0.0]);
    let hammer = world
        .add_body(hammer.damping(0.1, 0.0).collider(head).collider(Shape::capsule(0.1, 2.0)?))?;
    world.add_joint(JointDef::ball(None, [5.0, 3.0, 1.0], hammer, [0.0, 0.0, 1.0]))?;

    let walker = BodyDef::dynamic().name("walker").position([0.0, 1.0, 2.0]).mass(80.0);
    let walker =
        world.add_body(walker.collider(Shape::capsule(0.3, 1.2)?).gait(Gait::default()))?;
    world.character_mut(walker)?.set_wanted_velocity([0.0, 0.0, -1.0])?;
    Ok(world)
}

#[test]
fn every_tick_has_the_checksum_of_the_plain_engine() {
    let (mut app, mut plain) = (scene(), plain_scene().unwrap());
    for tick in 0..240 {
        app.update();
        plain.step();
        assert_eq!(app.checksum(), plain.checksum(), "tick {tick}");
    }
    assert_eq!(app.take::<PhysicsError>(), []);
}

#[derive(Resource, Default)]
struct Checksums(Vec<Checksum>);

/// The checksums of 180 ticks, in which systems read poses, push, teleport, spawn and despawn.
fn play(mut app: App, frames_per_second: f64) -> Vec<Checksum> {
    fn rules(
        mut commands: Commands,
        mut bodies: Query<(Entity, &mut Transform, Forces), Without<Character>>,
        ticks: Res<Checksums>,
    ) {
        for (entity, mut transform, mut forces) in &mut bodies {
            forces.apply_force(transform.translation * -50.0);
            if ticks.0.len() == 50 {
                transform.translation.y += 1.0;
                commands.spawn(ball(transform.translation.x, transform.translation.y + 6.0, 3.0));
            } else if ticks.0.len() == 100 && transform.translation.x < -3.0 {
                commands.entity(entity).despawn();
            }
        }
    }
    let record = |mut physics: PhysicsMut, mut all: ResMut<Checksums>| {
        all.0.push(physics.world().checksum())
    };
    let frame = Duration::from_secs_f64(1.0 / frames_per_second);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(frame))
        .init_resource::<Checksums>()
        .add_systems(FixedUpdate, rules)
        .add_systems(FixedLast, record);
    while app.world().resource::<Checksums>().0.len() < 180 {
        app.update();
    }
    assert_eq!(app.take::<PhysicsError>(), []);
    app.world().resource::<Checksums>().0[..180].to_vec()
}

#[test]
fn the_frame_rate_changes_nothing() {
    assert_eq!(play(scene(), 22.0), play(scene(), 144.0));
}

#[test]
fn a_write_that_only_echoes_changes_nothing() {
    fn echo<C: Component<Mutability = bevy::ecs::component::Mutable> + Clone>(
        mut all: Query<&mut C>,
    ) {
        all.iter_mut().for_each(|mut value| *value = value.clone());
    }
    let echoes = || {
        let motion = (echo::<Transform>, echo::<LinearVelocity>, echo::<AngularVelocity>);
        (
            motion,
            echo::<Collider>,
            echo::<RigidBody>,
            echo::<Joint>,
            echo::<Friction>,
            echo::<Wheel>,
        )
    };
    let mut app = scene();
    app.add_systems(Update, echoes()).add_systems(FixedUpdate, echoes());
    assert_eq!(play(app, 144.0), play(scene(), 144.0));
}

#[test]
fn entity_values_and_query_order_change_nothing() {
    #[derive(Component)]
    struct OtherTable;
    let mut app = app();
    let junk: Vec<_> = (0..500).map(|_| app.spawn(())).collect();
    junk.into_iter().rev().step_by(3).for_each(|entity| app.edit(entity).despawn());
    spawn_scene(&mut app, [4, 2, 5, 3, 1, 0]);
    let shuffle = |mut commands: Commands,
                   bodies: Query<(Entity, Has<OtherTable>), With<RigidBody>>| {
        for (entity, has) in bodies.iter().step_by(2) {
            let mut entity = commands.entity(entity);
            _ = if has { entity.remove::<OtherTable>() } else { entity.insert(OtherTable) };
        }
    };
    app.add_systems(Update, shuffle);
    assert_eq!(play(app, 60.0), play(scene(), 60.0));
}

#[test]
fn entities_that_differ_only_in_their_relatives_are_numbered_alike() {
    let checksum = |sizes: [f32; 3]| {
        let (mut app, _) = app_with_floor();
        for size in sizes {
            let shape = children![(Transform::default(), children![Collider::sphere(size)])];
            app.spawn((RigidBody::Dynamic, at(0.0, 2.0, 0.0), shape));
        }
        app.ticks(5);
        app.checksum()
    };
    assert_eq!(checksum([0.1, 0.2, 0.3]), checksum([0.3, 0.1, 0.2]));
}

#[test]
fn the_order_of_forces_changes_nothing() {
    let checksum = |forces: [f32; 3]| {
        let mut app = app();
        let ball = app.spawn(ball(0.0, 0.0, 0.0));
        forces.into_iter().for_each(|force| app.forces(ball, |it| it.apply_force(Vec3::X * force)));
        app.update();
        app.checksum()
    };
    assert_eq!(checksum([1e8, 3.0, -1e8]), checksum([1e8, -1e8, 3.0]));
}
