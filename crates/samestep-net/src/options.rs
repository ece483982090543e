//! What the host decides about a match.

use crate::error::{Error, Result};
use crate::protocol::{MAX_PLAYERS, MAX_SPECTATORS, MAX_TICK, MAX_WINDOW};

/// How a peer copes with inputs that are still on their way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Simulate confirmed ticks only, behind an input delay that covers the round trip.
    Lockstep,
    /// Predict up to [`MatchOptions::window`] ticks, and resimulate after a wrong guess.
    Rollback,
}

/// The rules of a match. The relay hands them to every peer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchOptions {
    /// Seats for players, 2 to 8. They are numbered from 0.
    pub players: usize,
    /// Seats for spectators, up to 32. They are numbered after the players'.
    pub spectators: usize,
    /// The match starts once this many players are in; `None` waits for all of them.
    pub start_with: Option<usize>,
    /// Lockstep or rollback.
    pub mode: Mode,
    /// The most ticks that a peer predicts under rollback, 1 to 60. The default is 8.
    pub window: u32,
    /// The least input delay in ticks, 0 to 60, of which at most a second counts. The default is
    /// 1. Each peer adds what its own connection needs.
    pub input_delay: u32,
    /// The length of the match; `None` plays until [`Relay::finish`](crate::Relay::finish).
    pub ticks: Option<u64>,
    /// A number that travels in every invite, for games that build their scene from one.
    pub seed: u64,
}

impl MatchOptions {
    /// An open-ended match without spectators, which starts when all players are in.
    pub fn new(players: usize, mode: Mode) -> Self {
        Self {
            players,
            spectators: 0,
            start_with: None,
            mode,
            window: 8,
            input_delay: 1,
            ticks: None,
            seed: 1,
        }
    }

    pub(crate) fn seats(&self) -> usize {
        self.players + self.spectators
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let players = self.players as u64;
        let ranges = [
            ("player count", players, 2, MAX_PLAYERS as u64),
            ("spectator count", self.spectators as u64, 0, MAX_SPECTATORS as u64),
            ("number of players to start with", self.start_with.unwrap_or(1) as u64, 1, players),
            ("rollback window", self.window.into(), 1, MAX_WINDOW.into()),
            ("input delay", self.input_delay.into(), 0, MAX_WINDOW.into()),
            ("match length in ticks", self.ticks.unwrap_or(1), 1, MAX_TICK),
        ];
        for (what, value, least, most) in ranges {
            if !(least..=most).contains(&value) {
                return Err(Error::invalid(what, value, format!("from {least} to {most}")));
            }
        }
        Ok(())
    }
}
