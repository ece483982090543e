use std::collections::BTreeMap;

use crate::def::BodyId;

/// For how many ticks in a row something has been true of a pair of bodies.
#[derive(Debug, Default)]
pub(super) struct Streaks {
    before: BTreeMap<[BodyId; 2], u64>,
    now: BTreeMap<[BodyId; 2], u64>,
}

impl Streaks {
    /// Ends the streak of every pair that was not extended since the last call.
    pub fn next_tick(&mut self) {
        self.before = std::mem::take(&mut self.now);
    }

    /// Notes that it is true in this tick, and returns the length of the streak.
    pub fn extend(&mut self, pair: [BodyId; 2]) -> u64 {
        *self.now.entry(pair).or_insert(1 + self.before.get(&pair).unwrap_or(&0))
    }
}
