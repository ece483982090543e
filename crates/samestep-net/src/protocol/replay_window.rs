//! Tells a new sequence number from a repeated one.

/// The numbers that have been seen, counting from 1. One that is 64 or more behind the newest
/// counts as seen.
pub(crate) struct ReplayWindow {
    pub newest: u32,
    /// Bit `i` says that `newest - i` has been seen.
    seen: u64,
}

impl ReplayWindow {
    pub fn new() -> Self {
        Self { newest: 0, seen: 1 }
    }

    /// Whether `number` is new. From now on it is not.
    pub fn admit(&mut self, number: u32) -> bool {
        if number > self.newest {
            self.seen = self.seen.checked_shl(number - self.newest).unwrap_or(0);
            self.newest = number;
        }
        let bit = 1_u64.checked_shl(self.newest - number).unwrap_or(0) & !self.seen;
        self.seen |= bit;
        bit != 0
    }
}
