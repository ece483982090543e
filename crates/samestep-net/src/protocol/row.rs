//! A row of the confirmed log holds what every seat did in one tick. Joins and leaves are no
//! separate messages: they are a slot's change from or to `Empty`, so they cannot be reordered.
//!
//! Rows are most of what a peer receives, so they are packed by hand. A set of seats is a bit for
//! each, in as few bytes as hold them.
//!
//! ```text
//! head       a byte: 128 if the tick has commands, plus 0 if no slot changed, or else
//!            1 + the usual length of the inputs that follow
//! changed    the set of seats whose slot differs from the row before
//! unusual    the set of those whose slot is not an input of the usual length
//! slots      for each changed seat its input, after a tag if it is unusual:
//!            0 empty, 1 idle, or 2 + the input's length
//! ```

use serde::{Deserialize, Serialize};

use super::{INPUT_BUDGET, MAX_INPUT, MAX_PLAYERS};

const HAS_COMMANDS: u8 = 128;
/// Bytes of a row's head and both its sets, at most.
const ROW_HEADER: usize = 1 + 2 * MAX_PLAYERS / 8;

/// Bytes of one player's encoded input, such that a row of them always fits a packet.
pub(crate) fn max_input(players: usize) -> usize {
    MAX_INPUT.min((INPUT_BUDGET - ROW_HEADER) / players.max(1) - 1)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Slot {
    Empty,
    /// The game's default input, which the relay cannot spell.
    Idle,
    Input(Vec<u8>),
}

impl Slot {
    fn input(&self) -> Option<&[u8]> {
        match self {
            Self::Input(bytes) => Some(bytes),
            Self::Empty | Self::Idle => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    /// One for each player's seat.
    pub slots: Vec<Slot>,
    /// Whether the row is incomplete without its [`Batch`](super::Batch).
    pub has_commands: bool,
}

impl Row {
    fn write(&self, previous: Option<&Self>, out: &mut Vec<u8>) {
        let before = |seat: usize| previous.map_or(&Slot::Empty, |row| &row.slots[seat]);
        let changes = || self.slots.iter().enumerate().filter(|&(seat, slot)| slot != before(seat));
        let flag = if self.has_commands { HAS_COMMANDS } else { 0 };
        if changes().next().is_none() {
            return out.push(flag);
        }
        let usual = changes().find_map(|(_, slot)| slot.input()).map_or(0, <[u8]>::len);
        let is_unusual = |slot: &Slot| slot.input().is_none_or(|input| input.len() != usual);
        out.push(flag + 1 + usual as u8);
        let sets = changes().fold([0_u64; 2], |[changed, unusual], (seat, slot)| {
            [changed | 1 << seat, unusual | u64::from(is_unusual(slot)) << seat]
        });
        sets.iter().for_each(|set| out.extend(&set.to_le_bytes()[..self.slots.len().div_ceil(8)]));
        for (_, slot) in changes() {
            let tag = slot.input().map_or(u8::from(*slot == Slot::Idle), |it| 2 + it.len() as u8);
            out.extend(is_unusual(slot).then_some(tag));
            out.extend(slot.input().unwrap_or_default());
        }
    }

    /// Turns this row into the next.
    fn read(&mut self, bytes: &mut &[u8]) -> Option<()> {
        let head = *bytes.split_off_first()?;
        self.has_commands = head & HAS_COMMANDS != 0;
        let Some(usual) = (head & !HAS_COMMANDS).checked_sub(1) else { return Some(()) };
        let width = self.slots.len().div_ceil(8);
        let (changed, unusual) = (bytes.split_off(..width)?, bytes.split_off(..width)?);
        for (seat, slot) in self.slots.iter_mut().enumerate() {
            let holds = |set: &[u8]| set[seat / 8] >> (seat % 8) & 1 == 1;
            if holds(changed) {
                let tag = if holds(unusual) { *bytes.split_off_first()? } else { 2 + usual };
                *slot = match usize::from(tag) {
                    0 => Slot::Empty,
                    1 => Slot::Idle,
                    tag if tag - 2 <= MAX_INPUT => Slot::Input(bytes.split_off(..tag - 2)?.into()),
                    _ => return None,
                };
            }
        }
        Some(())
    }
}

/// Consecutive rows, each as its changes from the one before. The first is given against a row
/// of empty slots, so a packet can be read whatever was lost before it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rows {
    first: u32,
    bytes: Vec<u8>,
}

impl Rows {
    /// As many of `rows` as fit in `budget` bytes, and the tick of the last of them.
    pub fn pack<'a>(first: u64, rows: impl Iterator<Item = &'a Row>, budget: usize) -> (Self, u64) {
        let (mut bytes, mut previous, mut last) = (Vec::new(), None, first - 1);
        for row in rows {
            let length = bytes.len();
            row.write(previous.replace(row), &mut bytes);
            if bytes.len() > budget {
                bytes.truncate(length);
                break;
            }
            last += 1;
        }
        (Self { first: first as u32, bytes }, last)
    }

    /// Visits each tick's row, up to the first that is malformed.
    pub fn unpack(self, players: usize, mut visit: impl FnMut(u64, &Row)) {
        let mut row = Row { slots: vec![Slot::Empty; players], has_commands: false };
        let (mut bytes, mut tick) = (&self.bytes[..], self.first.into());
        while row.read(&mut bytes).is_some() {
            visit(tick, &row);
            tick += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use samestep_game::Rng;

    use super::*;

    #[test]
    fn any_rows_read_back_and_the_largest_fits_a_packet() {
        let mut rng = Rng::new(1);
        for players in 1..=MAX_PLAYERS {
            let longest = max_input(players);
            let mut largest = vec![Slot::Input(vec![1; longest]); players];
            largest[0] = Slot::Input(vec![1; longest - 1]);
            let choices = [Slot::Empty, Slot::Idle, Slot::Input(vec![]), Slot::Input(vec![7; 3])];
            let mut rows = vec![Row { slots: largest, has_commands: true }];
            for _ in 0..20 {
                let slots = (0..players).map(|_| rng.choose(&choices).unwrap().clone()).collect();
                rows.push(Row { slots, has_commands: rng.chance(1, 2) });
            }
            assert!(Rows::pack(5, rows.iter(), INPUT_BUDGET).1 >= 5, "{players} players");
            let mut read = Vec::new();
            Rows::pack(5, rows.iter(), usize::MAX)
                .0
                .unpack(players, |_, row| read.push(row.clone()));
            assert_eq!(read, rows);
        }
    }
}
