//! Times a frame of one tick in the plain engine, in the plugin, and in a match without a network.
#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::time::Instant;

use bevy_app::{App, FixedUpdate};
use bevy_samestep::prelude::*;
use bevy_samestep::samestep::{self, BodyDef, Settings, Shape};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;

/// Bevy's default.
const TICK_RATE: u32 = 64;
/// Enough for bodies to fall asleep.
const WARM_UP: usize = 100;
const FRAMES: usize = 101;

/// Boxes of 1 m in stacks of two.
#[derive(Clone, Copy)]
struct Scene {
    awake: usize,
    asleep: usize,
    fixed: usize,
    /// Whether each tick also adds a body and removes one.
    spawns: bool,
}

impl Scene {
    /// The kind of each box, whether it may sleep, and its place.
    fn boxes(self) -> impl Iterator<Item = (RigidBody, bool, [f32; 3])> {
        let moving = self.awake + self.asleep;
        (0..moving + self.fixed).map(move |index| {
            let kind = if index < moving { RigidBody::Dynamic } else { RigidBody::Static };
            let place = [index / 2 % 100 * 2, index % 2, index / 200 * 2];
            (kind, index >= self.awake, place.map(|it| it as f32 + 0.5))
        })
    }

    fn plain(self) -> Result<f64, samestep::Error> {
        let mut settings = Settings::default();
        settings.tick_rate = TICK_RATE;
        let mut world = samestep::World::new(settings)?;
        let cube = Shape::cuboid([0.5; 3])?;
        world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        for (kind, can_sleep, place) in self.boxes() {
            let def = BodyDef::new(kind.into()).can_sleep(can_sleep).position(place);
            world.add_body(def.collider(cube.clone()))?;
        }
        let mut last = None;
        Ok(median_milliseconds(|| {
            if self.spawns {
                let def = BodyDef::dynamic().position([0.0, 9.0, 0.0]).collider(cube.clone());
                let old = last.replace(world.add_body(def).expect("the body is valid"));
                old.into_iter().for_each(|old| _ = world.remove_body(old));
            }
            world.step();
        }))
    }

    fn app(self, in_match: bool) -> f64 {
        let mut app = App::new();
        app.add_plugins((TimePlugin, MatchPlugin::<()>::new("bench", 1)))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let cube = Collider::cuboid(1.0, 1.0, 1.0);
        app.world_mut().spawn(Collider::half_space([0.0, 1.0, 0.0].into()));
        for (kind, can_sleep, [x, y, z]) in self.boxes() {
            let mut it = app.world_mut().spawn((kind, cube.clone(), Transform::from_xyz(x, y, z)));
            if !can_sleep {
                it.insert(SleepingDisabled);
            }
        }
        let mut last = None;
        let spawn = move |world: &mut bevy_ecs::world::World| {
            let body = (RigidBody::Dynamic, cube.clone(), Transform::from_xyz(0.0, 9.0, 0.0));
            last.replace(world.spawn(body).id()).into_iter().for_each(|old| _ = world.despawn(old));
        };
        match (self.spawns, in_match) {
            (true, true) => _ = app.add_systems(MatchTick, spawn),
            (true, false) => _ = app.add_systems(FixedUpdate, spawn),
            (false, _) => {}
        }
        if in_match {
            app.world_mut().commands().queue(OpenMatch::offline(1, 0));
        }
        median_milliseconds(|| app.update())
    }
}

fn median_milliseconds(mut frame: impl FnMut()) -> f64 {
    (0..WARM_UP).for_each(|_| frame());
    let time = |_| {
        let start = Instant::now();
        frame();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..FRAMES).map(time).collect();
    times.sort();
    1000.0 * times[FRAMES / 2].as_secs_f64()
}

fn main() -> Result<(), samestep::Error> {
    println!("| Boxes | Engine | Plugin | In a match |\n|---|---|---|---|");
    for (name, awake, asleep, fixed, spawns) in [
        ("100 awake", 100, 0, 0, false),
        ("2,000 awake", 2000, 0, 0, false),
        ("10,000 asleep", 0, 10_000, 0, false),
        ("10,000 static", 0, 0, 10_000, false),
        ("10,000 static, and one spawned and despawned in each tick", 0, 0, 10_000, true),
    ] {
        let scene = Scene { awake, asleep, fixed, spawns };
        let (plain, alone, in_match) = (scene.plain()?, scene.app(false), scene.app(true));
        println!("| {name} | {plain:.2} ms | {alone:.2} ms | {in_match:.2} ms |");
    }
    Ok(())
}
