//! Sets matches up and runs them.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use samestep::Checksum;
use samestep_game::{Playback, Replay, Simulation};
use samestep_net::{
    Conditions, Error, LocalMatch, MatchOptions, Mode, Outcome, Peer, Relay, Status,
};

use crate::pucks::{Order, Pucks, Push, build, start, wander};

/// No test's match takes this long, in simulated time.
const LONGEST_MATCH: Duration = Duration::from_secs(120);

pub fn options(players: usize, mode: Mode, ticks: u64) -> MatchOptions {
    let mut options = MatchOptions::new(players, mode);
    options.ticks = Some(ticks);
    options
}

pub fn line(latency_ms: u64, jitter_ms: u64, loss: f32) -> Conditions {
    let mut conditions = Conditions::default();
    conditions.latency = Duration::from_millis(latency_ms);
    conditions.jitter = Duration::from_millis(jitter_ms);
    conditions.loss = loss;
    conditions
}

pub fn peer(players: usize) -> Peer<Pucks> {
    Peer::new(start(players)).unwrap()
}

pub struct Table {
    pub game: LocalMatch<Pucks>,
    /// Ticks for which each input is held.
    pub hold: u64,
}

impl Table {
    /// A match with everyone seated who is needed to start it.
    pub fn new(options: MatchOptions, conditions: Conditions, seed: u64) -> Self {
        let starters = options.start_with.unwrap_or(options.players);
        let mut table = Self::empty(options, seed);
        (0..starters).for_each(|seat| table.join(seat, conditions));
        table
    }

    pub fn empty(options: MatchOptions, seed: u64) -> Self {
        Self { game: LocalMatch::new(Relay::new(options).unwrap(), seed), hold: 20 }
    }

    pub fn join(&mut self, seat: usize, conditions: Conditions) {
        self.game.join(seat, peer(self.game.relay().options().players), conditions).unwrap();
    }

    /// Joins a peer that brings data, builds its start from the setup, and tracks bodies.
    pub fn bring(&mut self, seat: usize, data: Vec<u8>, conditions: Conditions) {
        let mut peer = Peer::from_setup(start(0), data, build).unwrap();
        peer.track_bodies();
        self.game.join(seat, peer, conditions).unwrap();
    }

    pub fn send(&mut self, seat: usize, order: Order) -> Result<(), Error> {
        self.game.peer_mut(seat).unwrap().send_command(&order)
    }

    /// Runs until seat 0 has just finished a match that another follows.
    pub fn run_to_rematch(&mut self) {
        let round = self.peer(0).round();
        while self.peer(0).round() == round {
            self.step(|_, _| {});
        }
        assert_eq!(self.game.status(0), Some(&Ok(Status::Rematch)));
    }

    pub fn record(&mut self, seat: usize) -> Tape {
        let tape = Tape::default();
        self.game.peer_mut(seat).unwrap().record(tape.clone()).unwrap();
        tape
    }

    pub fn step(&mut self, frame: impl FnMut(usize, &Peer<Pucks>)) {
        assert!(self.game.now() < LONGEST_MATCH, "the match does not end");
        let hold = self.hold;
        self.game.step(|seat, simulation| wander(seat, simulation.tick(), hold), frame);
    }

    pub fn run_to(&mut self, tick: u64) {
        while self.game.relay().confirmed_tick() < tick {
            self.step(|_, _| {});
        }
    }

    pub fn run_for(&mut self, seconds: f32) {
        let end = self.game.now() + Duration::from_secs_f32(seconds);
        while self.game.now() < end {
            self.step(|_, _| {});
        }
    }

    pub fn watch(&mut self, mut frame: impl FnMut(usize, &Peer<Pucks>)) {
        while !self.game.is_over() {
            self.step(&mut frame);
        }
    }

    pub fn run(&mut self) {
        self.watch(|_, _| {});
    }

    pub fn peer(&self, seat: usize) -> &Peer<Pucks> {
        self.game.peer(seat).unwrap()
    }

    pub fn error(&self, seat: usize) -> Error {
        self.game.status(seat).unwrap().clone().unwrap_err()
    }

    /// Checks that these peers finished the whole match with one checksum, and returns it.
    #[track_caller]
    pub fn agreed(&self, seats: impl IntoIterator<Item = usize>) -> Checksum {
        let relay = self.game.relay();
        for seat in seats {
            assert_eq!(self.game.status(seat), Some(&Ok(Status::Finished)), "seat {seat}");
            assert_eq!(self.peer(seat).simulation().tick(), relay.agreed_tick(), "seat {seat}");
            assert_eq!(Some(self.peer(seat).checksum()), relay.checksum(), "seat {seat}");
        }
        assert_eq!(relay.outcome(), Some(&Outcome::Finished));
        relay.checksum().unwrap()
    }
}

/// A replay file in memory.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    pub fn replay(&self) -> Replay {
        Replay::from_bytes(&self.0.lock().unwrap()).unwrap()
    }

    /// Checks that the replay is complete and verifies, and returns its last checksum.
    #[track_caller]
    pub fn verified(&self) -> Checksum {
        assert!(self.replay().is_complete());
        let verdict = Playback::new::<Pucks>(self.replay()).unwrap().verify().unwrap();
        assert_eq!(verdict.diverged_at, None);
        verdict.checksum
    }

    /// Runs the recorded inputs on a new game, with no network, checkpoints or saves.
    pub fn run_offline(&self, each_tick: impl FnMut(&Simulation<Pucks>)) -> Checksum {
        self.run_from(start(self.replay().players()), each_tick)
    }

    pub fn run_from(
        &self,
        mut simulation: Simulation<Pucks>,
        mut each_tick: impl FnMut(&Simulation<Pucks>),
    ) -> Checksum {
        let replay = self.replay();
        for tick in 1..=replay.last_tick() {
            simulation
                .advance_with(&replay.inputs::<Push>(tick).unwrap(), replay.commands(tick))
                .unwrap();
            each_tick(&simulation);
        }
        simulation.checksum()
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
