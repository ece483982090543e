//! Results that must not change within a version, and files that every later version must read.
//! After a deliberate change, scripts/regenerate-golden rewrites those of the current version.

#[path = "../../examples/probe/cases.rs"]
mod cases;
mod formats;

use std::fs;
use std::path::PathBuf;

use samestep::{SIMULATION_VERSION, SaveInfo, World};
use samestep_demos::replay;
use samestep_demos::sumo::Sumo;
use samestep_game::{Error, Game, Replay, Save, Simulation};

fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// The fixture of this name, after rewriting it if that was asked for.
fn golden(name: &str, present: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    let path = fixtures().join(name);
    if std::env::var_os("SAMESTEP_REGENERATE").is_some() {
        fs::write(&path, present()).unwrap();
    }
    fs::read(&path).unwrap_or_else(|error| panic!("{name}: {error}; {REMEDY}"))
}

const REMEDY: &str = "if results were meant to change, raise SIMULATION_VERSION (or the game's \
                      VERSION) unless it is unreleased, and run scripts/regenerate-golden";

fn current(case: &str, extension: &str) -> String {
    format!("{case}-{SIMULATION_VERSION}.{extension}")
}

/// Every version's fixtures with this extension.
fn every(extension: &str) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let chosen = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    let files: Vec<_> = chosen.map(|path| fs::read(path).unwrap()).collect();
    assert!(files.len() >= 2, "there is no .{extension} of an earlier version");
    files
}

#[test]
fn results_have_not_changed() {
    let mut present = format!("simulation version {SIMULATION_VERSION}\n");
    for name in cases::names() {
        let (mut run, ticks) = cases::start(name).unwrap();
        (0..ticks).for_each(|_| run.step().unwrap());
        present += &format!("{name} {ticks} {}\n", run.checksum());
    }
    let recorded = golden("checksums.txt", || present.clone().into());
    assert_eq!(present, String::from_utf8(recorded).unwrap(), "{REMEDY}");
}

#[test]
fn saves_of_this_version_keep_their_bytes_and_earlier_ones_load() {
    for (case, extension) in [("gltf", "save"), ("sumo", "game")] {
        let (mut run, _) = cases::start(case).unwrap();
        (0..100).for_each(|_| run.step().unwrap());
        let (save, checksum) = (golden(&current(case, extension), || run.save()), run.checksum());
        assert!(save == run.save(), "{REMEDY}");
        run.load(&save).unwrap();
        assert_eq!(run.checksum(), checksum);
    }

    for save in every("save") {
        assert!(SaveInfo::read(&save).unwrap().simulation_version <= SIMULATION_VERSION);
        let mut world = World::load(&save).unwrap();
        assert_eq!((world.tick(), world.joints().count()), (100, 1));
        (0..30).for_each(|_| world.step());
        let ball = world.body(world.find("ball").unwrap()).unwrap();
        assert_eq!((ball.mass(), ball.colliders()[0].material.restitution), (1.0, 0.7));
        assert!(ball.position().y > 0.28, "the ball sank to {}", ball.position());
    }
    for save in every("game") {
        let simulation = Simulation::<Sumo>::load(&Save::from_bytes(&save).unwrap()).unwrap();
        assert!(simulation.game().score(7).to_f32() > 0.3);
    }
}

#[test]
fn a_replay_of_this_version_verifies_and_earlier_ones_play() {
    let file = golden(&current("sumo", "replay"), || crate::sumo::record(2, 1, 630).0);
    let verdict = replay::open(Replay::from_bytes(&file).unwrap()).unwrap().verify();
    assert!(verdict.is_ok_and(|verdict| verdict.diverged_at.is_none()), "{REMEDY}");

    for file in every("replay") {
        let replay = Replay::from_bytes(&file).unwrap();
        assert!(replay.is_complete() && replay.game() == Sumo::NAME);
        let stored = replay.keyframe(600).unwrap();
        let mut playback = replay::open(replay).unwrap();
        (1..=600).for_each(|tick| playback.seek(tick).unwrap());
        assert_eq!(playback.save().diff(&stored).unwrap(), []);
        playback.seek(630).unwrap();
        assert!(
            playback.is_exact() || matches!(playback.verify(), Err(Error::OtherVersion { .. }))
        );
    }
}
