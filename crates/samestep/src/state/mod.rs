//! The canonical state: all that is checksummed, saved and restored.
//!
//! Everything else in a world is a cache, which can be thrown away and rebuilt from this without
//! changing one bit of the future.

mod checksum;
mod hash;
mod history;
mod mass;
mod rows;
mod table;

pub use checksum::Checksum;
pub use history::Checkpoint;
pub(crate) use mass::Mass;
pub(crate) use rows::*;
pub(crate) use table::Table;

use crate::def::{BodyId, BodyRow, ColliderId, JointDef, JointId, Settings};
use crate::error::{Error, Result};
use crate::math::Pose;
use history::History;
use table::Journal;

const TABLES: usize = 11;

#[derive(Default)]
pub(crate) struct State {
    pub tick: u64,
    /// One row, in slot 0.
    pub settings: Table<Settings>,

    // By body slot. Every body is in the first two.
    pub bodies: Table<BodyRow>,
    pub motions: Table<Motion>,
    pub loads: Table<Load>,
    /// Where a kinematic body is to be after the next step.
    pub targets: Table<Pose>,
    /// How often a slot has been vacated, if ever.
    pub body_generations: Table<u32>,

    // By joint slot. Every joint is in the first two.
    pub joints: Table<JointDef>,
    pub joint_rows: Table<JointRow>,
    pub joint_generations: Table<u32>,

    // These hold their own keys. Their slots mean nothing, and differ between equal worlds.
    pub contacts: Table<ContactRow>,
    /// Fills from slot 0 up, and is emptied by each step.
    pub endings: Table<Ending>,

    history: History,
}

impl State {
    pub fn new(settings: Settings) -> Self {
        let mut state = Self::default();
        state.settings.set(0, settings);
        state
    }

    /// In the order of [`Marks`].
    fn tables(&mut self) -> [&mut dyn Journal; TABLES] {
        [
            &mut self.settings,
            &mut self.bodies,
            &mut self.motions,
            &mut self.loads,
            &mut self.targets,
            &mut self.body_generations,
            &mut self.joints,
            &mut self.joint_rows,
            &mut self.joint_generations,
            &mut self.contacts,
            &mut self.endings,
        ]
    }

    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings[0]
    }

    pub fn body_id(&self, index: u32) -> BodyId {
        BodyId { index, generation: self.body_generations.get(index).copied().unwrap_or(0) }
    }

    pub fn joint_id(&self, index: u32) -> JointId {
        JointId { index, generation: self.joint_generations.get(index).copied().unwrap_or(0) }
    }

    pub fn collider_ids(&self, key: PairKey) -> [ColliderId; 2] {
        [0, 1].map(|side| ColliderId {
            body: self.body_id(key.bodies[side]),
            index: key.colliders[side].into(),
        })
    }

    pub fn body_slot(&self, id: BodyId) -> Result<u32> {
        let live = self.bodies.contains(id.index) && self.body_id(id.index) == id;
        if live { Ok(id.index) } else { Err(Error::NoSuchBody(id)) }
    }

    pub fn joint_slot(&self, id: JointId) -> Result<u32> {
        let live = self.joints.contains(id.index) && self.joint_id(id.index) == id;
        if live { Ok(id.index) } else { Err(Error::NoSuchJoint(id)) }
    }
}
