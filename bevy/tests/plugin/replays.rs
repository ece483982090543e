//! Recording and watching.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use bevy_samestep::samestep_game::Replay;

use super::game::*;
use super::*;

/// A file in memory.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Plays a replay to its end.
pub fn watch(replay: Replay) -> App {
    let mut app = game();
    open(&mut app, OpenMatch::replay(replay));
    app.update();
    while status(&app) == Ok(Status::Playing) {
        app.update();
    }
    assert_eq!((status(&app), app.take::<PhysicsError>()), (Ok(Status::Finished), vec![]));
    app
}

/// A replay of 100 ticks, and the census of each.
fn record() -> (Replay, Vec<Vec<String>>) {
    let (mut app, tape) = (with_bots(game()), Tape::default());
    open(&mut app, OpenMatch::offline(2, 7).record(tape.clone()));
    let censuses = Vec::from_iter((0..100).map(|_| {
        app.update();
        census(&mut app)
    }));
    drop(app);
    (Replay::from_bytes(&tape.bytes()).unwrap(), censuses)
}

#[test]
fn a_replay_seeks_both_ways() {
    let (replay, censuses) = record();
    assert!(replay.is_complete() && replay.last_tick() == 100);
    let mut app = watch(replay);
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    for tick in [40, 85, 3, 100] {
        app.world_mut().non_send_mut::<Match>().seek(tick);
        app.update();
        assert_eq!(census(&mut app), censuses[tick as usize - 1], "tick {tick}");
    }
}

#[test]
fn large_shapes_of_the_start_are_in_the_level_and_not_in_every_state() {
    let (replay, _) = record();
    let (level, save) = (replay.level().bytes().len(), replay.keyframe(0).unwrap());
    let terrain_in_the_world = 40 * 40 * 4;
    assert!(level > 5_000 && save.to_bytes().len() < level + terrain_in_the_world + 5_000);
}

#[test]
fn other_rules_fail_at_the_tick_that_differs() {
    let mut app = game();
    let cheat = |inputs: Res<Inputs<Pad>>, mut score: ResMut<Score>| {
        score.hits += u32::from(inputs.tick() == 9)
    };
    app.add_systems(MatchTick, cheat);
    open(&mut app, OpenMatch::replay(record().0));
    app.ticks(20);
    assert_eq!(status(&app), Err("tick 10 differs from the recording".into()));
}

#[test]
fn a_replay_that_the_app_cannot_hold_is_refused_and_changes_nothing() {
    for (name, words) in [("range", "`Score`, which is not registered"), ("chess", "not \"chess\"")]
    {
        let mut app = app();
        app.add_plugins(MatchPlugin::<Pad>::new(name, 1));
        let ball = app.spawn(ball(0.0, 0.0, 0.0));
        open(&mut app, OpenMatch::replay(record().0));
        app.ticks(60);
        assert!(status(&app).is_err_and(|cause| cause.contains(words)), "{:?}", status(&app));
        assert_near(app.get::<LinearVelocity>(ball).0, [0.0, -9.81, 0.0], 1e-3);
    }
}
