//! Rules that edit at random, sensibly or not, give one result however often they are rolled back.

use bevy::ecs::entity_disabling::Disabled;
use bevy_samestep::samestep_game::Rng;
use serde::{Deserialize, Serialize};

use super::game::{open, status};
use super::*;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Dice(Rng);

/// All that the rules can see, so that any difference in that shows in the checksum.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Seen(Vec<String>);

fn toggle<C: Component>(entity: &mut EntityWorldMut, component: C) {
    _ = if entity.contains::<C>() { entity.remove::<C>() } else { entity.insert(component) };
}

fn numbered(world: &mut World) -> Vec<Entity> {
    let mut all = world.query_filtered::<(Entity, &StateId), Allow<Disabled>>();
    all.iter(world).sort::<&StateId>().map(|(entity, _)| entity).collect()
}

fn edit(world: &mut World) {
    let mut rng = world.resource::<Dice>().0.clone();
    for _ in 0..3 {
        let mut all = numbered(world);
        all.retain(|&it| world.get::<Name>(it).is_none());
        let vector = Vec3::from([(); 3].map(|()| rng.range_f32(0.2..1.5)));
        let shape = match rng.next_u32() % 4 {
            0 => Collider::sphere(0.5),
            1 => {
                Collider::compound([Vec3::ZERO, vector].map(|it| (it, Collider::capsule(0.2, 0.3))))
            }
            2 => Collider::convex_hull(
                (0..12).map(|_| [(); 3].map(|()| rng.range_f32(-0.5..0.5)).into()),
            ),
            _ => Collider::cuboid(vector.x, vector.y, vector.z),
        };
        let kind =
            *rng.choose(&[RigidBody::Dynamic, RigidBody::Kinematic, RigidBody::Static]).unwrap();
        let place =
            Transform::from_translation(vector).with_rotation(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
        let (Some(&entity), Some(&other)) = (rng.choose(&all), rng.choose(&all)) else {
            world.spawn((kind, shape, place));
            continue;
        };
        let is_below =
            std::iter::successors(Some(other), |&it| Some(world.get::<ChildOf>(it)?.parent()))
                .any(|it| it == entity);
        let mut it = world.entity_mut(entity);
        match rng.next_u32() % 25 {
            0..=2 => _ = world.spawn((RigidBody::Dynamic, shape, place, CollisionEventsEnabled)),
            3 => _ = it.with_child((shape, place)),
            4 => _ = it.with_child((place, children![(kind, shape)])),
            5 => {
                _ = it
                    .with_child(Wheel::new(-vector, 0.3))
                    .insert(VehicleControls { throttle: 1.0, ..default() })
            }
            6 => _ = world.spawn(Joint::ball(other, entity).with_break_force(4000.0)),
            7 | 8 => it.despawn(),
            9 if !is_below => _ = it.insert(ChildOf(other)),
            10 => _ = it.remove::<ChildOf>(),
            11 => _ = it.insert(kind),
            12 => toggle(&mut it, kind),
            13 => toggle(&mut it, shape),
            14 => toggle(&mut it, Sensor),
            15 => toggle(&mut it, Disabled),
            16 => toggle(&mut it, Character::default()),
            17 => toggle(&mut it, Mass(vector.x - 0.5)),
            18 => _ = it.insert((LinearVelocity(vector), WantedVelocity(vector))),
            19 => _ = it.get_mut::<Transform>().map(|mut it| it.translation.y = vector.y),
            20 => _ = it.get_mut::<Transform>().map(|mut it| it.scale = vector),
            21 => _ = it.remove::<(JointDisabled, Wheel)>(),
            22 => world.insert_resource(PhysicsPaused(vector.x < 0.5)),
            23 => toggle(&mut it, RigidBodyDisabled),
            _ => _ = it.remove_with_requires::<RigidBody>(),
        }
    }
    world.resource_mut::<Dice>().0 = rng;
}

fn look(world: &mut World) {
    let all = numbered(world);
    let describe = |entity: Entity| {
        let it = world.entity(entity);
        let motion =
            (it.get::<Transform>(), it.get::<LinearVelocity>(), it.get::<AngularVelocity>());
        let ground =
            it.get::<Ground>().and_then(|it| it.get()).map(|it| world.get::<StateId>(it.entity));
        format!("{motion:?} {ground:?}")
    };
    let seen = Vec::from_iter(all.into_iter().map(describe));
    world.insert_resource(Seen(seen));
}

fn checksum_after(request: OpenMatch) -> Checksum {
    let start = |mut commands: Commands, setup: Res<MatchSetup>| {
        commands.insert_resource(Dice(Rng::new(setup.seed)));
        commands.spawn((Name::new("floor"), Collider::half_space(Vec3::Y)));
    };
    let mut app = app();
    app.add_plugins(MatchPlugin::<()>::new("dice", 1))
        .register_state_resource::<Dice>()
        .register_state_resource::<Seen>()
        .add_systems(MatchStart, start)
        .add_systems(MatchTick, (look, edit).chain());
    open(&mut app, request);
    app.ticks(50);
    status(&app).unwrap_or_else(|cause| panic!("{cause}"));
    let errors = app.take::<PhysicsError>();
    assert!(errors.iter().all(|it| !it.message.contains("outside")), "{errors:?}");
    app.world_mut().non_send_mut::<Match>().checksum().unwrap()
}

#[test]
fn random_edits_pass_the_sync_test_and_end_as_without_it() {
    for seed in seeds(2) {
        println!("seed {seed}");
        assert_eq!(
            checksum_after(OpenMatch::sync_test(1, seed)),
            checksum_after(OpenMatch::offline(1, seed))
        );
    }
}
