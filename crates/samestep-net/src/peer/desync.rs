//! Turns the saves of a bad tick into an account of what differs.

use std::collections::BTreeSet;
use std::fmt;

use samestep::Checksum;
use samestep_game::{Difference, Recorder, Save};

use crate::protocol::{Ruling, printable};

/// Differences spelled out in the message. The rest are counted.
const SHOWN: usize = 8;

/// What is known about a desync. Every peer that sees the match to its end gets the same.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Desync {
    /// The [round](crate::Peer::round) in which it happened.
    pub round: u32,
    /// The first tick at which checksums differ.
    pub tick: u64,
    /// The players who differ from the referee or the majority; all of them if there is neither.
    pub players: Vec<usize>,
    /// Whether a referee decided that.
    pub by_referee: bool,
    /// Whether this peer loaded the right state, and played on.
    pub recovered: bool,
    /// What differs at that very tick. Each first value is from the first of the `reports`.
    /// Empty if the saves did not arrive.
    pub differences: Vec<Difference>,
    /// A seat from each of up to 8 sides, the referee's or the largest first, with a replay file
    /// that holds their state at that tick. `samestep replay diff` compares two of them.
    pub reports: Vec<(usize, Vec<u8>)>,
}

impl Desync {
    pub(super) fn new(Ruling { tick, players, by_referee }: Ruling, round: u32) -> Self {
        let (tick, players) = (tick.into(), players.into_iter().map(usize::from).collect());
        let (differences, reports) = (Vec::new(), Vec::new());
        Self { round, tick, players, by_referee, recovered: false, differences, reports }
    }

    /// Adds one side's state. `reference` is the first side's, if this is a later one.
    pub(super) fn add(
        &mut self,
        player: usize,
        save: &Save,
        checksum: Checksum,
        seats: usize,
        reference: Option<&Save>,
    ) {
        let report = Recorder::new(Vec::new(), save, checksum, seats).and_then(Recorder::finish);
        self.reports.extend(report.map(|report| (player, report)));
        let place = |difference: &Difference| (difference.body.clone(), difference.field.clone());
        let known: BTreeSet<_> = self.differences.iter().map(place).collect();
        let found = reference.and_then(|reference| reference.diff(save).ok()).unwrap_or_default();
        self.differences.extend(found.into_iter().filter(|it| !known.contains(&place(it))));
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let players: Vec<String> = self.players.iter().map(usize::to_string).collect();
        write!(f, "desync at tick {}: ", self.tick)?;
        let judge = if self.by_referee { "referee" } else { "majority" };
        match &players[..] {
            [] => write!(f, "a spectator differs from the {judge}")?,
            [player] => write!(f, "player {player} differs from the {judge}")?,
            _ => write!(f, "players {} differ", players.join(", "))?,
        }
        for difference in self.differences.iter().take(SHOWN) {
            write!(f, "\n  {}", printable(&difference.to_string()))?;
        }
        match self.differences.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

/// Leaves out the reports' bytes.
impl fmt::Debug for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Desync")
            .field("tick", &self.tick)
            .field("players", &self.players)
            .field("differences", &self.differences)
            .finish_non_exhaustive()
    }
}
