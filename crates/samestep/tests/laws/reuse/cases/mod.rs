//! What generated scenes seldom bring. Each case needs some rule of reuse that they would let go untested.

mod drivers;
mod edits;
mod history;
mod reach;

use samestep::{Checkpoint, Locks};

use super::difference;
use crate::kit::*;
use crate::rig::new_world;

const TICKS: usize = 6;
/// How many bodies fly by far away, so that there is always enough to reuse.
const DISTANT: usize = 12;

/// Two worlds, of which the first reuses, and the ids that are the same in both.
struct Twins<T> {
    worlds: [World; 2],
    ids: T,
    /// How many bodies have been reused.
    reused: usize,
}

impl<T: Copy> Twins<T> {
    fn new(build: impl Fn(&mut World) -> T) -> Self {
        let mut worlds = [(); 2].map(|()| new_world(0.0, true));
        let [ids, _] = worlds.each_mut().map(|world| {
            for place in 0..DISTANT {
                bead(world, [place as f32, 0.0, 90.0], [0.0, 0.0, 1.0]);
            }
            build(world)
        });
        worlds[1].set_reuse(false);
        Self { worlds, ids, reused: 0 }
    }

    fn edit(&mut self, edit: impl Fn(&mut World, T)) {
        self.worlds.iter_mut().for_each(|world| edit(world, self.ids));
    }

    fn checkpoint(&mut self) -> [Checkpoint; 2] {
        self.worlds.each_mut().map(World::checkpoint)
    }

    fn restore(&mut self, checkpoints: [Checkpoint; 2]) {
        self.worlds.iter_mut().zip(checkpoints).for_each(|(world, it)| world.restore(it).unwrap());
    }

    /// Checks at each tick that they are the same.
    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.worlds.iter_mut().for_each(World::step);
            let difference = difference(&mut self.worlds, [Vec3::ZERO, Vec3::X]);
            assert_eq!(difference, None, "tick {}", self.worlds[0].tick());
            self.reused += self.worlds[0].counters().reused_bodies;
        }
    }
}

/// Plays the same ticks in each of some runs, with a rollback before each. The `game` is told the run and
/// the tick. Gives how many bodies were reused in a tick after the first run, on average, the distant aside.
fn assert_runs<T: Copy, R: Copy>(
    build: impl Fn(&mut World) -> T,
    runs: &[R],
    game: impl Fn(&mut World, T, R, usize),
) -> f32 {
    let mut twins = Twins::new(build);
    let start = twins.checkpoint();
    for &run in runs {
        twins.restore(start);
        for tick in 0..TICKS {
            twins.edit(|world, ids| game(world, ids, run, tick));
            twins.run(1);
        }
    }
    assert!(twins.reused >= DISTANT * (TICKS - 2), "only {} were reused", twins.reused);
    twins.reused as f32 / (TICKS * (runs.len() - 1)) as f32 - DISTANT as f32
}

/// The same with a correction that is made and then taken back. The `game` is told whether it holds.
fn assert_both_ways<T: Copy>(
    build: impl Fn(&mut World) -> T,
    game: impl Fn(&mut World, T, bool, usize),
) -> f32 {
    assert_runs(build, &[false, true, false], game)
}

/// The same where the correction comes before the first tick, and is all that the game does.
fn assert_exact<T: Copy>(build: impl Fn(&mut World) -> T, correct: impl Fn(&mut World, T)) -> f32 {
    assert_both_ways(build, |world, ids, is_corrected, tick| {
        if is_corrected && tick == 0 {
            correct(world, ids);
        }
    })
}

/// Where nothing else is.
const AWAY: [f32; 3] = [0.0, 0.0, -20.0];
const LOCKED: Locks = Locks::new([true; 3], [true; 3]);

/// A ball so large that it is not swept at 25 m/s.
fn boulder(world: &mut World, at: [f32; 3]) -> BodyId {
    world.add(body(ball(1.0).restitution(1.0), at))
}

fn stone(world: &mut World, at: [f32; 3]) -> BodyId {
    world.add(BodyDef::fixed().position(at).collider(block([0.4; 3])))
}

fn bead(world: &mut World, at: [f32; 3], velocity: [f32; 3]) -> BodyId {
    world.add(body(ball(0.1).restitution(1.0).friction(0.0), at).linear_velocity(velocity))
}

/// Turns what comes along x towards y.
fn mirror(world: &mut World, at: [f32; 3]) -> BodyId {
    let def = BodyDef::fixed().position(at).rotation(degrees(Vec3::Z, 45.0));
    world.add(def.collider(block([0.6, 0.02, 0.6]).restitution(1.0).friction(0.0)))
}

fn throw(world: &mut World, id: BodyId, velocity: [f32; 3]) {
    world.body_mut(id).unwrap().set_linear_velocity(velocity).unwrap();
}

fn put(world: &mut World, id: BodyId, at: [f32; 3]) {
    world.body_mut(id).unwrap().set_position(at).unwrap();
}
