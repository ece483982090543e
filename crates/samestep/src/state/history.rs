//! Checkpoints: places in the tables' undo journals.

use std::collections::VecDeque;

use super::{Marks, State};
use crate::error::{Error, Result};

/// A moment that the world which made it can go back to.
///
/// It lasts until it is forgotten, or until a restore to an earlier one abandons it.
///
/// ```
/// use samestep::{BodyDef, Settings, Shape, World};
///
/// let mut world = World::new(Settings::default())?;
/// let ball = world.add_body(BodyDef::dynamic().collider(Shape::sphere(0.5)?))?;
/// let (start, checksum) = (world.checkpoint(), world.checksum());
///
/// world.step();
/// world.remove_body(ball)?;
/// world.restore(start)?;
/// assert!(world.body(ball).is_ok());
/// assert_eq!(world.checksum(), checksum);
///
/// // History grows until it is forgotten.
/// world.forget_history();
/// assert!(world.restore(start).is_err());
/// # Ok::<(), samestep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// Counts up and is never reused, so an abandoned checkpoint cannot name a newer one.
    serial: u64,
    tick: u64,
    /// Tells worlds apart. It affects no result.
    owner: usize,
}

impl Checkpoint {
    /// The tick at which it was taken.
    pub const fn tick(self) -> u64 {
        self.tick
    }

    /// Of one world's checkpoints, a later one has a higher serial.
    pub(crate) const fn serial(self) -> u64 {
        self.serial
    }
}

#[derive(Default)]
pub(super) struct History {
    checkpoints: VecDeque<(Checkpoint, Marks)>,
    /// How many checkpoints have been taken. It is boxed, so that its address names this world.
    taken: Box<u64>,
}

impl History {
    fn position(&self, checkpoint: Checkpoint) -> Result<usize> {
        let found = self.checkpoints.binary_search_by_key(&checkpoint.serial, |(c, _)| c.serial);
        found
            .ok()
            .filter(|&position| self.checkpoints[position].0 == checkpoint)
            .ok_or(Error::NoSuchCheckpoint { tick: checkpoint.tick })
    }
}

impl State {
    pub fn checkpoint(&mut self) -> Checkpoint {
        let marks = self.mark();
        *self.history.taken += 1;
        let owner = std::ptr::from_ref(&*self.history.taken).addr();
        let checkpoint = Checkpoint { serial: *self.history.taken, tick: self.tick, owner };
        self.history.checkpoints.push_back((checkpoint, marks));
        checkpoint
    }

    /// How many checkpoints are valid.
    pub fn checkpoints(&self) -> usize {
        self.history.checkpoints.len()
    }

    pub fn marks(&self, checkpoint: Checkpoint) -> Result<Marks> {
        Ok(self.history.checkpoints[self.history.position(checkpoint)?].1)
    }

    pub fn rewind(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let marks = self.marks(checkpoint)?;
        self.history.checkpoints.truncate(self.history.position(checkpoint)? + 1);
        self.tables().zip(marks.iter()).for_each(|(table, mark)| table.rewind(mark));
        self.tick = checkpoint.tick;
        Ok(())
    }

    pub fn forget_before(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let marks = self.marks(checkpoint)?;
        self.history.checkpoints.drain(..self.history.position(checkpoint)?);
        self.tables().zip(marks.iter()).for_each(|(table, mark)| table.forget_before(mark));
        Ok(())
    }

    /// Gives up a checkpoint that a step took for itself. Any earlier ones keep all that it saved.
    pub fn drop_newest_checkpoint(&mut self) {
        self.history.checkpoints.pop_back();
        if self.history.checkpoints.is_empty() {
            self.tables().for_each(|table| table.stop_saving());
        }
    }

    pub fn forget_history(&mut self) {
        self.history.checkpoints.clear();
        self.tables().for_each(|table| table.forget_all());
    }

    /// Gives back the memory of rows that have gone.
    pub fn shrink(&mut self) {
        self.checksum();
        self.tables().for_each(|table| table.shrink());
    }

    /// Counts the rows in the journals, but not the names and shapes that they point to.
    pub fn history_bytes(&self) -> usize {
        self.history.checkpoints.len() * size_of::<(Checkpoint, Marks)>() + self.journal_bytes()
    }

    /// A copy of the state as it was at a checkpoint, without history.
    pub fn at(&self, checkpoint: Checkpoint) -> Result<Self> {
        Ok(self.copy_at(checkpoint.tick, self.marks(checkpoint)?))
    }
}
