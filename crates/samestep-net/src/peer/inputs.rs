//! The local player's inputs, from the frame that reads them until the relay confirms them.

use std::collections::VecDeque;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::protocol::{INPUT_BUDGET, max_input};

/// Packets that carry each input. By the last of them it is overdue on all but the worst lines.
const COPIES: u8 = 8;
/// Bytes that a run of equal inputs takes besides the input: its count, and the input's length.
const RUN_HEADER: usize = 2;

struct Entry {
    bytes: Vec<u8>,
    copies: u8,
}

pub(super) struct OwnInputs {
    /// Bytes that an input may have in this match.
    longest: usize,
    /// The inputs of consecutive ticks, up to `newest`.
    entries: VecDeque<Entry>,
    pub newest: u64,
}

impl OwnInputs {
    pub fn new(players: usize) -> Self {
        Self { longest: max_input(players), entries: VecDeque::new(), newest: 0 }
    }

    /// Gives `input` to each tick from `first` to `last` that has none yet.
    pub fn extend(&mut self, first: u64, last: u64, input: &impl Serialize) -> Result<()> {
        let bytes = postcard::to_allocvec(input).map_err(|error| {
            Error::invalid("the input", format!("not encodable ({error})"), "plain data")
        })?;
        Error::check_length("the encoded input", &bytes, self.longest)?;
        if first > self.newest + 1 {
            self.entries.clear();
            self.newest = first - 1;
        }
        while self.newest < last {
            self.entries.push_back(Entry { bytes: bytes.clone(), copies: 0 });
            self.newest += 1;
        }
        Ok(())
    }

    pub fn get(&self, tick: u64) -> Option<&[u8]> {
        let from_newest = usize::try_from(self.newest.checked_sub(tick)?).ok()?;
        self.entries.iter().nth_back(from_newest).map(|entry| &entry.bytes[..])
    }

    pub fn forget_through(&mut self, tick: u64) {
        let kept = self.newest.saturating_sub(tick).min(self.entries.len() as u64);
        self.entries.drain(..self.entries.len() - kept as usize);
    }

    pub fn has_unsent(&self) -> bool {
        self.entries.back().is_some_and(|entry| entry.copies == 0)
    }

    /// The first tick and the runs of equal inputs for one packet.
    pub fn pack(&mut self) -> (u32, Vec<(u8, Vec<u8>)>) {
        let mut runs: Vec<(u8, Vec<u8>)> = Vec::new();
        let (mut first, mut size) = (self.newest + 1, 0);
        for entry in self.entries.iter_mut().rev().take_while(|entry| entry.copies < COPIES) {
            match runs.last_mut() {
                Some((count, bytes)) if *bytes == entry.bytes && *count < u8::MAX => *count += 1,
                _ => {
                    size += RUN_HEADER + entry.bytes.len();
                    if size > INPUT_BUDGET {
                        break;
                    }
                    runs.push((1, entry.bytes.clone()));
                }
            }
            entry.copies += 1;
            first -= 1;
        }
        runs.reverse();
        (first as u32, runs)
    }
}
