use std::io::{self, Write};

use samestep_game::{Error, Playback, Recorder, Replay};

use crate::kickabout::{
    Kick, Kickabout, edited, inputs, play, record, record_into, recorder, replay, start, start_on,
};

fn open(replay: Replay) -> Playback {
    Playback::new::<Kickabout>(replay).unwrap()
}

#[test]
fn a_replay_that_starts_mid_game_verifies_and_seeks_both_ways() {
    let mut simulation = start();
    play(&mut simulation, 17);
    let replay = Replay::from_bytes(&record(&mut simulation, 1300)).unwrap();
    assert_eq!((replay.first_tick(), replay.last_tick(), replay.players()), (17, 1300, 2));
    assert_eq!(replay.keyframes().collect::<Vec<_>>(), [17, 617, 1217]);
    assert_eq!(replay.inputs::<Kick>(180).unwrap(), inputs(180));

    let mut playback = open(replay.clone());
    let verdict = playback.verify().unwrap();
    assert_eq!(
        (verdict.ticks, verdict.checksum, verdict.diverged_at),
        (1300, simulation.checksum(), None)
    );
    assert_eq!(playback.simulation::<Kickabout>().unwrap().game(), simulation.game());
    for tick in [1299, 17, 616, 617, 618, 1217, 700, 1300] {
        playback.seek(tick).unwrap();
        assert_eq!((playback.tick(), Some(playback.checksum())), (tick, replay.checksum(tick)));
    }
    for tick in [16, 1301, u64::MAX] {
        assert!(playback.seek(tick).unwrap_err().to_string().contains("from 17 to 1300"));
    }
}

#[test]
fn a_seek_simulates_at_most_600_ticks() {
    let count = std::rc::Rc::new(std::cell::Cell::new(0));
    let counter = count.clone();
    let script = move |_: &mut samestep::World| {
        counter.update(|ticks| ticks + 1);
        Ok(())
    };
    let mut playback = Playback::with_script::<Kickabout>(replay(1250), script).unwrap();
    for (tick, work) in [(1199, 599), (1200, 1), (3, 3), (1250, 50)] {
        playback.seek(tick).unwrap();
        assert_eq!(count.take(), work);
    }
}

#[test]
fn verify_names_the_first_tick_that_differs() {
    let sound = replay(100);
    for tick in [0, 1, 63, 100] {
        let changed = edited(&sound, |json| json["checksums"][tick] = "f".repeat(32).into());
        assert_eq!(open(changed.unwrap()).verify().unwrap().diverged_at, Some(tick as u64));
    }
    let changed = edited(&sound, |json| json["inputs"][41][0]["power"] = 5.into());
    assert_eq!(open(changed.unwrap()).verify().unwrap().diverged_at, Some(42));
}

#[test]
fn geometry_is_stored_once() {
    let [one, four] = [0, 1800].map(|ticks| record(&mut start_on(100), ticks).len());
    let without_geometry = record(&mut start(), 1800).len();
    assert!(one > 50_000 && four < one + without_geometry + 2000, "{one} and {four} bytes");
}

#[test]
fn a_killed_recorder_loses_less_than_a_second() {
    for ticks in [0, 29, 30, 119, 601] {
        let (mut file, mut simulation) = (Vec::new(), start());
        let mut recorder = recorder(&mut file, &mut simulation).unwrap();
        record_into(&mut recorder, &mut simulation, ticks).unwrap();
        drop(recorder);
        let replay = Replay::from_bytes(&file).unwrap();
        assert!(!replay.is_complete() && ticks - replay.last_tick() < 30);
        assert_eq!(open(replay).verify().unwrap().diverged_at, None);
    }
}

/// Refuses one write when it is full, and then has room again.
struct Disk {
    bytes: Vec<u8>,
    room: usize,
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.room == 0 {
            self.room = usize::MAX;
            return Err(io::ErrorKind::StorageFull.into());
        }
        let length = bytes.len().min(self.room);
        self.room -= length;
        self.bytes.write(&bytes[..length])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_is_an_error_and_leaves_a_readable_replay() {
    let (mut disk, mut simulation) = (Disk { bytes: Vec::new(), room: 3000 }, start());
    let mut recorder = recorder(&mut disk, &mut simulation).unwrap();
    let error = record_into(&mut recorder, &mut simulation, 600).unwrap_err();
    assert!(matches!(error, Error::Write(cause) if cause.kind() == io::ErrorKind::StorageFull));
    assert!(recorder.finish().is_err());
    let replay = Replay::from_bytes(&disk.bytes).unwrap();
    assert!(!replay.is_complete() && replay.last_tick() >= 60);
}

#[test]
fn a_misused_recorder_refuses_and_goes_on() {
    let mut simulation = start();
    let start = simulation.save();
    let mut recorder =
        Recorder::with_note(Vec::new(), &start, simulation.checksum(), 2, &["a", "b"]).unwrap();
    assert!(recorder.record_tick(&mut simulation, &inputs(0)).is_err());
    play(&mut simulation, 1);
    assert!(recorder.record_tick(&mut simulation, &[None]).is_err());
    recorder.record_tick(&mut simulation, &inputs(1)).unwrap();
    assert!(recorder.keyframe(&start).is_err());

    let replay = Replay::from_bytes(&recorder.finish().unwrap()).unwrap();
    assert_eq!(replay.note::<[String; 2]>().unwrap(), ["a", "b"]);
    assert_eq!(open(replay).verify().unwrap().checksum, simulation.checksum());
}

#[test]
fn inputs_that_compress_to_nothing_still_read() {
    let mut simulation = start();
    let mut recorder = recorder(Vec::new(), &mut simulation).unwrap();
    let idle = [Some("z".repeat(200_000)), None];
    recorder.record(&idle, simulation.checksum(), || unreachable!()).unwrap();
    assert_eq!(Replay::from_bytes(&recorder.finish().unwrap()).unwrap().inputs(1).unwrap(), idle);
}
