//! The canonical state: all that is checksummed, saved and restored.
//!
//! Everything else in a world is a cache, which can be thrown away and rebuilt from this without
//! changing one bit of the future.

mod checksum;
mod drivers;
mod edits;
mod hash;
mod history;
mod mass;
mod motion;
mod rows;
mod table;

pub use checksum::Checksum;
pub(crate) use drivers::*;
pub use history::Checkpoint;
pub(crate) use mass::Mass;
pub(crate) use motion::{COMMON_FACTOR, FACTORS, Motion, level_for};
pub(crate) use rows::*;
pub(crate) use table::{Row, Table};

use bytemuck::must_cast_ref;

use crate::def::{BodyId, BodyRow, ColliderId, JointDef, JointId, Settings};
use crate::error::{Error, Result};
use crate::math::ExactPose;
use history::History;
use table::Journal;

/// Declares the tables. Checkpoints, restores and checksums all follow from this one list.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $row:ty,)*) => {
        #[derive(Default)]
        pub(crate) struct State {
            pub tick: u64,
            $($(#[$doc])* pub $name: Table<$row>,)*
            history: History,
        }

        /// A checkpoint's place in each table's journal.
        #[derive(Clone, Copy)]
        pub(crate) struct Marks {
            $(pub $name: u64,)*
        }

        impl State {
            fn tables(&mut self) -> impl Iterator<Item = &mut dyn Journal> {
                [$(&mut self.$name as &mut dyn Journal),*].into_iter()
            }

            fn mark(&mut self) -> Marks {
                Marks { $($name: self.$name.mark(),)* }
            }

            fn journal_bytes(&self) -> usize {
                0 $(+ self.$name.journal_bytes())*
            }

            fn copy_at(&self, tick: u64, marks: Marks) -> Self {
                Self { tick, $($name: self.$name.at(marks.$name),)* history: History::default() }
            }
        }

        impl Marks {
            /// In the order of [`State::tables`].
            fn iter(self) -> impl Iterator<Item = u64> {
                [$(self.$name),*].into_iter()
            }
        }
    };
}

// A table's place in the list seeds its hashes, so a new one goes last.
tables! {
    /// One row, in slot 0.
    settings: Settings,

    // By body slot. Every body is in the first two.
    bodies: BodyRow,
    motions: Motion,
    loads: Load,
    /// Where a kinematic body is to be after the next step.
    targets: ExactPose,
    /// How often a slot has been vacated, if ever.
    body_generations: u32,

    // By joint slot. Every joint is in the first two.
    joints: JointDef,
    joint_rows: JointRow,
    joint_generations: u32,

    // These hold their own keys. Their slots mean nothing, and differ between equal worlds.
    contacts: ContactRow,
    /// Fills from slot 0 up, and is emptied by each step.
    endings: Ending,

    // By body slot, for each body that has a gait, and each that has wheels.
    characters: CharacterRow,
    vehicles: VehicleRow,
}

impl State {
    pub fn new(settings: Settings) -> Self {
        let mut state = Self::default();
        state.settings.set(0, settings);
        state
    }

    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings[0]
    }

    /// Brings rows into the cache, where they cannot be prefetched. In a loop with no branch, the processor
    /// waits for many at once.
    #[inline]
    pub fn touch_contacts(&self, slots: impl Iterator<Item = u32>) {
        let words = slots.map(|slot| must_cast_ref::<ContactRow, [u32; 64]>(&self.contacts[slot]));
        std::hint::black_box(words.fold(0, |all, row| all ^ row[0] ^ row[16] ^ row[32] ^ row[48]));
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
