//! The plugin in headless apps.
#![expect(clippy::disallowed_types, reason = "tests spawn turned bodies")]

mod bodies;
mod errors;
mod events;
mod game;
mod kinematic;
mod matches;
#[cfg(all(feature = "collider-from-mesh", feature = "debug-plugin"))]
mod meshes;
mod movers;
mod queries;
mod random_edits;
#[cfg(feature = "reflect")]
mod reflection;
mod replays;
mod same_bits;
mod sync_test;

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_samestep::prelude::*;
use bevy_samestep::samestep::{Body, Checksum};

/// An app that runs one tick of 1/60 s in each update.
fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, PhysicsPlugin))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    // Bevy's clock starts with a frame of no length.
    app.world_mut().resource_mut::<Time<Real>>().update_with_duration(Duration::ZERO);
    app.log::<PhysicsError>();
    app
}

/// The same, with a floor at y = 0.
fn app_with_floor() -> (App, Entity) {
    let mut app = app();
    let floor = app.spawn(Collider::half_space(Vec3::Y));
    (app, floor)
}

/// `SAMESTEP_SEEDS` asks for more.
fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("SAMESTEP_SEEDS").map_or(default, |seeds| seeds.parse().unwrap())
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

fn ball(x: f32, y: f32, z: f32) -> impl Bundle {
    (RigidBody::Dynamic, Collider::sphere(0.5), at(x, y, z))
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(found.distance(expected.into()) <= tolerance, "{found} is not {expected:?}");
}

#[derive(Resource)]
struct Log<M>(Vec<M>);

trait TestApp {
    fn ecs(&mut self) -> &mut World;

    fn ticks(&mut self, ticks: u32);

    fn log<M: Message + Clone>(&mut self) -> &mut Self;

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.ecs().spawn(bundle).id()
    }

    fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.ecs().entity_mut(entity)
    }

    fn get<C: Component + Clone>(&mut self, entity: Entity) -> C {
        self.ecs().get::<C>(entity).unwrap().clone()
    }

    /// The messages since the last call.
    fn take<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.ecs().resource_mut::<Log<M>>().0)
    }

    fn physics<T: 'static>(&mut self, read: impl Fn(&Physics) -> T + Send + Sync + 'static) -> T {
        self.ecs().run_system_once(move |physics: Physics| read(&physics)).unwrap()
    }

    fn body<T: 'static>(&mut self, entity: Entity, read: fn(Body) -> T) -> T {
        self.physics(move |physics| read(physics.body(entity).unwrap()))
    }

    /// Where the engine has a body.
    fn position(&mut self, entity: Entity) -> Vec3 {
        self.body(entity, |body| body.position().to_array().into())
    }

    fn forces(&mut self, entity: Entity, push: impl FnOnce(&mut ForcesItem)) {
        let world = self.ecs();
        push(&mut world.query::<Forces>().get_mut(world, entity).unwrap());
    }

    fn checksum(&mut self) -> Checksum {
        self.ecs().run_system_once(|mut physics: PhysicsMut| physics.world().checksum()).unwrap()
    }
}

impl TestApp for App {
    fn ecs(&mut self) -> &mut World {
        self.world_mut()
    }

    fn ticks(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.update());
    }

    fn log<M: Message + Clone>(&mut self) -> &mut Self {
        let keep =
            |mut new: MessageReader<M>, mut log: ResMut<Log<M>>| log.0.extend(new.read().cloned());
        self.insert_resource(Log::<M>(Vec::new())).add_systems(Last, keep)
    }
}
