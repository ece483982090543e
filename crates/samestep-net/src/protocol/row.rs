//! A row of the confirmed log holds what every seat did in one tick. Joins and leaves are no
//! separate messages: they are a slot's change from or to `Empty`, so they cannot be reordered.

use serde::{Deserialize, Serialize};

use super::{INPUT_BUDGET, MAX_INPUT};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Slot {
    Empty,
    /// The game's default input, which the relay cannot spell.
    Idle,
    Input(Vec<u8>),
}

impl Slot {
    fn len(&self) -> usize {
        match self {
            Self::Input(bytes) => bytes.len(),
            Self::Empty | Self::Idle => 0,
        }
    }
}

/// One slot for each player's seat.
pub(crate) type Row = Vec<Slot>;

/// Consecutive rows, each as its changes from the one before. The first is given against a row
/// of empty slots, so a packet can be read whatever was lost before it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rows {
    first: u32,
    changes: Vec<Vec<(u8, Slot)>>,
}

impl Rows {
    /// As many of `rows` as fit in a packet.
    pub fn pack<'a>(first: u64, rows: impl Iterator<Item = &'a Row>) -> Self {
        let mut changes = Vec::new();
        let mut previous: Option<&Row> = None;
        let mut size = 0;
        for row in rows {
            let changed: Vec<_> = (row.iter().enumerate())
                .filter(|&(seat, slot)| slot != previous.map_or(&Slot::Empty, |row| &row[seat]))
                .map(|(seat, slot)| (seat as u8, slot.clone()))
                .collect();
            // A count for the row; a seat, a tag and a length for each change.
            size += 1 + changed.iter().map(|(_, slot)| 3 + slot.len()).sum::<usize>();
            if size > INPUT_BUDGET {
                break;
            }
            changes.push(changed);
            previous = Some(row);
        }
        Self { first: first as u32, changes }
    }

    pub fn len(&self) -> u64 {
        self.changes.len() as u64
    }

    /// Visits each tick's row, up to the first that is malformed.
    pub fn unpack(self, players: usize, mut visit: impl FnMut(u64, &Row)) {
        let mut row = vec![Slot::Empty; players];
        for (tick, changed) in (u64::from(self.first)..).zip(self.changes) {
            for (seat, slot) in changed {
                match row.get_mut(usize::from(seat)) {
                    Some(place) if slot.len() <= MAX_INPUT => *place = slot,
                    _ => return,
                }
            }
            visit(tick, &row);
        }
    }
}
