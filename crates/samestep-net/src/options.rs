//! What the host decides about a match.

use crate::error::{Error, Result};
use crate::protocol::{
    MAX_NAME, MAX_PLAYERS, MAX_SEAT_DATA, MAX_SETTINGS, MAX_SPECTATORS, MAX_TICK, MAX_WINDOW,
};

/// How a peer copes with inputs that are still on their way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Simulate confirmed ticks only, behind an input delay that covers the round trip.
    Lockstep,
    /// Predict up to [`MatchOptions::window`] ticks, and resimulate after a wrong guess.
    Rollback,
}

/// What becomes of players whose checksum differs from the referee's, or else from the majority's.
/// With neither of those to go by, the match stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnDesync {
    /// The match stops, and everyone gets the [`Desync`](crate::Desync).
    #[default]
    Stop,
    /// They are dropped, and the others play on. Each has the report in
    /// [`Peer::take_desyncs`](crate::Peer::take_desyncs).
    Drop,
    /// They load the others' state and play on, up to 8 times each before they are dropped. Each
    /// has the report in [`Peer::take_desyncs`](crate::Peer::take_desyncs).
    Recover,
}

/// The rules of a match. The relay hands them to every peer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchOptions {
    /// Seats for players, 1 to 64. They are numbered from 0.
    pub players: usize,
    /// Seats for spectators, up to 32. They are numbered after the players'.
    pub spectators: usize,
    /// The match starts once this many players are in; `None` waits for all of them.
    pub start_with: Option<usize>,
    /// Lockstep or rollback.
    pub mode: Mode,
    /// The most ticks that a peer predicts under rollback, 1 to 60. The default is 16.
    pub window: u32,
    /// The least input delay in ticks, 0 to 60, of which at most a second counts. The default is
    /// 1. Each peer adds what its own connection needs.
    pub input_delay: u32,
    /// The length of the match; `None` plays until [`Relay::finish`](crate::Relay::finish).
    pub ticks: Option<u64>,
    /// A number that travels in every invite, for games that build their scene from one.
    pub seed: u64,
    /// Up to 4,096 bytes for every peer's [`Setup`](crate::Setup), in the game's own encoding.
    pub settings: Vec<u8>,
    /// Up to 512 bytes for each player's seat, likewise. Where an entry is missing or empty, the
    /// seat's peer may bring its own.
    pub seat_data: Vec<Vec<u8>>,
    /// The name of the only game to admit; `None` leaves that to the first player in.
    pub game: Option<String>,
    /// What becomes of a player whose state differs.
    pub on_desync: OnDesync,
    /// Adds a [last seat](Self::referee_seat) for a trusted peer. It watches as a spectator does,
    /// but the match waits for it, and its start and its checksums are the right ones. A rematch
    /// waits for 30 s at most.
    pub referee: bool,
}

impl MatchOptions {
    /// An open-ended match without spectators, which starts when all players are in.
    pub fn new(players: usize, mode: Mode) -> Self {
        Self {
            players,
            spectators: 0,
            start_with: None,
            mode,
            window: 16,
            input_delay: 1,
            ticks: None,
            seed: 1,
            settings: Vec::new(),
            seat_data: Vec::new(),
            game: None,
            on_desync: OnDesync::Stop,
            referee: false,
        }
    }

    /// How many seats there are: for players, then spectators, then any referee.
    pub fn seats(&self) -> usize {
        self.players + self.spectators + usize::from(self.referee)
    }

    /// The referee's seat, if there is one.
    pub fn referee_seat(&self) -> Option<usize> {
        self.referee.then_some(self.players + self.spectators)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let players = self.players as u64;
        let ranges = [
            ("player count", players, 1, MAX_PLAYERS as u64),
            ("spectator count", self.spectators as u64, 0, MAX_SPECTATORS as u64),
            ("number of players to start with", self.start_with.unwrap_or(1) as u64, 1, players),
            ("rollback window", self.window.into(), 1, MAX_WINDOW.into()),
            ("input delay", self.input_delay.into(), 0, MAX_WINDOW.into()),
            ("match length in ticks", self.ticks.unwrap_or(1), 1, MAX_TICK),
            ("number of seats with data", self.seat_data.len() as u64, 0, players),
        ];
        for (what, value, least, most) in ranges {
            if !(least..=most).contains(&value) {
                return Err(Error::invalid(what, value, format!("from {least} to {most}")));
            }
        }
        Error::check_length("the block of settings", &self.settings, MAX_SETTINGS)?;
        Error::check_length(
            "the game's name",
            self.game.as_deref().unwrap_or("").as_bytes(),
            MAX_NAME,
        )?;
        self.seat_data
            .iter()
            .try_for_each(|data| Error::check_length("a seat's data", data, MAX_SEAT_DATA))
    }
}
