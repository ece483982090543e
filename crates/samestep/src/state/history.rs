//! Checkpoints: places in the tables' undo journals.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};

use super::State;
use crate::error::{Error, Result};

/// A moment that the world which made it can go back to.
///
/// It lasts until it is forgotten, or until a restore to an earlier one abandons it.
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
}

/// A checkpoint's place in each table's journal.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Marks {
    settings: u64,
    pub bodies: u64,
    pub motions: u64,
    loads: u64,
    targets: u64,
    body_generations: u64,
    pub joints: u64,
    joint_rows: u64,
    joint_generations: u64,
    pub contacts: u64,
    endings: u64,
}

type MarkList = [u64; super::TABLES];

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
        let marks = bytemuck::cast::<MarkList, Marks>(self.tables().map(|table| table.mark()));
        *self.history.taken += 1;
        let owner = std::ptr::from_ref(&*self.history.taken).addr();
        let checkpoint = Checkpoint { serial: *self.history.taken, tick: self.tick, owner };
        self.history.checkpoints.push_back((checkpoint, marks));
        checkpoint
    }

    pub fn marks(&self, checkpoint: Checkpoint) -> Result<Marks> {
        Ok(self.history.checkpoints[self.history.position(checkpoint)?].1)
    }

    pub fn rewind(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let marks: MarkList = bytemuck::cast(self.marks(checkpoint)?);
        self.history.checkpoints.truncate(self.history.position(checkpoint)? + 1);
        self.tables().into_iter().zip(marks).for_each(|(table, mark)| table.rewind(mark));
        self.tick = checkpoint.tick;
        Ok(())
    }

    pub fn forget_before(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let marks: MarkList = bytemuck::cast(self.marks(checkpoint)?);
        self.history.checkpoints.drain(..self.history.position(checkpoint)?);
        self.tables().into_iter().zip(marks).for_each(|(table, mark)| table.forget_before(mark));
        Ok(())
    }

    pub fn forget_history(&mut self) {
        self.history.checkpoints.clear();
        self.tables().into_iter().for_each(|table| table.forget_all());
    }

    /// Counts the rows in the journals, but not the names and shapes that they point to.
    pub fn history_bytes(&self) -> usize {
        self.history.checkpoints.len() * size_of::<(Checkpoint, Marks)>()
            + self.bodies.journal_bytes()
            + self.motions.journal_bytes()
            + self.loads.journal_bytes()
            + self.targets.journal_bytes()
            + self.joints.journal_bytes()
            + self.joint_rows.journal_bytes()
            + self.contacts.journal_bytes()
    }

    /// A copy of the state as it was at a checkpoint, without history.
    pub fn at(&self, checkpoint: Checkpoint) -> Result<Self> {
        let marks = self.marks(checkpoint)?;
        Ok(Self {
            tick: checkpoint.tick,
            settings: self.settings.at(marks.settings),
            bodies: self.bodies.at(marks.bodies),
            motions: self.motions.at(marks.motions),
            loads: self.loads.at(marks.loads),
            targets: self.targets.at(marks.targets),
            body_generations: self.body_generations.at(marks.body_generations),
            joints: self.joints.at(marks.joints),
            joint_rows: self.joint_rows.at(marks.joint_rows),
            joint_generations: self.joint_generations.at(marks.joint_generations),
            contacts: self.contacts.at(marks.contacts),
            endings: self.endings.at(marks.endings),
            history: History::default(),
        })
    }
}
