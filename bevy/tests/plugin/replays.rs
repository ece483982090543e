//! Recording and watching.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use bevy_samestep::samestep::SIMULATION_VERSION;
use bevy_samestep::samestep_game::{Dynamic, Error, Recorder, Replay, Rng, Rules, Simulation};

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

/// A replay, and the census of each tick.
fn record(ticks: u64) -> (Replay, Vec<Vec<String>>) {
    let (mut app, tape) = (with_bots(game()), Tape::default());
    open(&mut app, OpenMatch::offline(2, 7).record(tape.clone()));
    let censuses = Vec::from_iter((0..ticks).map(|_| {
        app.update();
        census(&mut app)
    }));
    drop(app);
    (Replay::from_bytes(&tape.bytes()).unwrap(), censuses)
}

#[test]
fn a_replay_seeks_both_ways() {
    let (replay, censuses) = record(100);
    assert!(replay.is_complete() && replay.last_tick() == 100);
    let mut app = watch(replay);
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    for tick in [40, 85, 3, 100] {
        app.world_mut().non_send_mut::<Match>().seek(tick);
        app.update();
        assert_eq!(census(&mut app), censuses[tick as usize - 1], "tick {tick}");
    }
}

/// `SAMESTEP_REGENERATE=1` rewrites the file of the present simulation version, until that is released.
#[test]
fn the_kept_replay_of_each_version_plays_to_its_end() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let present = folder.join(format!("range-{SIMULATION_VERSION}.replay"));
    let (replay, censuses) = record(40);
    if std::env::var_os("SAMESTEP_REGENERATE").is_some() {
        fs::write(&present, replay.to_bytes().unwrap()).unwrap();
    }
    assert!(present.exists(), "this simulation version has no kept replay");
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let mut app = watch(Replay::from_bytes(&fs::read(&path).unwrap()).unwrap());
        if path == present {
            app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
            app.world_mut().non_send_mut::<Match>().seek(30);
            app.update();
            assert_eq!(census(&mut app), censuses[29]);
        }
    }
}

#[test]
fn large_shapes_of_the_start_are_in_the_level_and_not_in_every_state() {
    let (replay, _) = record(1);
    let (level, save) = (replay.level().bytes().len(), replay.keyframe(0).unwrap());
    let terrain_in_the_world = 40 * 40 * 4;
    assert!(level > 5_000 && save.to_bytes().len() < level + terrain_in_the_world + 5_000);
}

#[test]
fn other_rules_fail_at_the_tick_that_differs() {
    let mut app = game();
    let cheat = |inputs: Res<Inputs<Pad>>, mut score: ResMut<Score>| {
        score.hits += u32::from(inputs.tick() == 10)
    };
    app.add_systems(MatchTick, cheat);
    open(&mut app, OpenMatch::replay(record(12).0));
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
        open(&mut app, OpenMatch::replay(record(12).0));
        app.ticks(60);
        assert!(status(&app).is_err_and(|cause| cause.contains(words)), "{:?}", status(&app));
        assert_near(app.get::<LinearVelocity>(ball).0, [0.0, -9.81, 0.0], 1e-3);
    }
}

/// Holds any bytes as its state.
struct Forger(Vec<u8>);

impl Rules for Forger {
    fn name(&self) -> &str {
        "range"
    }

    fn version(&self) -> u32 {
        1
    }

    fn snapshot(&self) -> Result<Vec<u8>, Error> {
        Ok(self.0.clone())
    }

    fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.0 = snapshot.into();
        Ok(())
    }
}

#[test]
fn a_damaged_state_in_a_replay_is_refused_or_shown_and_never_panics() {
    let (replay, _) = record(1);
    let forge = |world, state| {
        Simulation::with_level(world, Dynamic(Box::new(Forger(state))), replay.level().clone())
    };
    let save = replay.keyframe(0).unwrap();
    let mut reader = forge(save.world().unwrap(), Vec::new()).unwrap();
    reader.reload(&save, None).unwrap();
    let (mut app, mut refusals) = (game(), 0);
    for seed in seeds(40) {
        let (mut rng, mut state) = (Rng::new(seed), reader.game().0.0.clone());
        let place = rng.next_u32() as usize % state.len();
        match seed % 4 {
            0 => state.truncate(place),
            1 => state[place] = rng.next_u32() as u8,
            _ => state[place] ^= 1 << (rng.next_u32() % 3),
        }
        let mut forged = forge(save.world().unwrap(), state).unwrap();
        let mut recorder = Recorder::new(Vec::new(), &forged.save(), forged.checksum(), 2).unwrap();
        forged.advance(&[None, None]).unwrap();
        recorder.record_tick(&mut forged, &[None, None]).unwrap();
        open(&mut app, OpenMatch::replay(Replay::from_bytes(&recorder.finish().unwrap()).unwrap()));
        app.ticks(2);
        refusals += u32::from(status(&app).is_err_and(|it| it.contains("state cannot be read")));
    }
    assert!(refusals >= 10);
    open(&mut app, OpenMatch::replay(replay));
    app.ticks(3);
    assert_eq!(status(&app), Ok(Status::Finished));
}
