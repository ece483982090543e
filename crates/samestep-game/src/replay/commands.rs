//! A replay's commands. They are rare, so they are kept apart from the ticks.

use crate::Command;
use crate::codec::{Put, Reader};
use crate::error::{Error, Result};

/// In the order in which they were applied.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Commands {
    pub ticks: Vec<u64>,
    pub list: Vec<Command>,
}

impl Commands {
    /// Those of the ticks after `after`, up to `last`.
    fn span(&self, after: u64, last: u64) -> std::ops::Range<usize> {
        let end = |tick| self.ticks.partition_point(|&it| it <= tick);
        end(after)..end(last)
    }

    pub fn at(&self, tick: u64) -> &[Command] {
        &self.list[self.span(tick.saturating_sub(1), tick)]
    }

    /// Appends a command of one of `players`, which must be for a tick after `after`.
    pub fn push(&mut self, tick: u64, command: Command, after: u64, players: u32) -> Result<()> {
        if tick <= after || self.ticks.last() > Some(&tick) || command.player >= players as usize {
            let player = command.player;
            return Err(Error::damaged(format!(
                "player {player}'s command at tick {tick} is out of place"
            )));
        }
        self.ticks.push(tick);
        self.list.push(command);
        Ok(())
    }

    pub fn forget_after(&mut self, tick: u64) {
        let kept = self.span(0, tick).end;
        self.ticks.truncate(kept);
        self.list.truncate(kept);
    }

    /// A chunk of those after tick `after`, up to `last`. It is empty if there are none.
    pub fn to_bytes(&self, after: u64, last: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        for index in self.span(after, last) {
            bytes.extend(self.ticks[index].to_le_bytes());
            bytes.put_u32(self.list[index].player as u32);
            bytes.put_bytes(&self.list[index].bytes);
        }
        bytes
    }

    pub fn read(&mut self, bytes: &[u8], after: u64, players: u32) -> Result<()> {
        let mut reader = Reader(bytes);
        while !reader.0.is_empty() {
            let (tick, player) = (reader.u64()?, reader.u32()? as usize);
            self.push(tick, Command { player, bytes: reader.bytes()?.into() }, after, players)?;
        }
        Ok(())
    }
}
