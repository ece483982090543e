//! Rewinds the state, and mends only the caches of the rows that the journal names.

use super::Scene;
use crate::error::Result;
use crate::state::{Checkpoint, ContactRow, Motion};

/// Slots to mend. The lists are kept so that a rollback allocates nothing.
#[derive(Default)]
pub(super) struct Changes {
    bodies: Vec<u32>,
    motions: Vec<u32>,
    joints: Vec<u32>,
    contacts: Vec<u32>,
    vehicles: Vec<u32>,
}

fn collect<T>(slots: &mut Vec<u32>, changes: impl Iterator<Item = (u32, T)>) {
    slots.clear();
    slots.extend(changes.map(|(slot, _)| slot));
    slots.sort_unstable();
    slots.dedup();
}

impl Scene {
    /// Goes back to an earlier moment, from which there is nothing to interpolate.
    pub fn restore(&mut self, checkpoint: Checkpoint) -> Result<()> {
        self.rewind(checkpoint)?;
        self.restoring.motions.iter().for_each(|&slot| self.bodies[slot].previous = None);
        Ok(())
    }

    pub fn rewind(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let marks = self.state.marks(checkpoint)?;
        let mut changes = std::mem::take(&mut self.restoring);
        let state = &self.state;
        let rekeyed = |&(slot, old): &(u32, Option<&ContactRow>)| {
            old.map(ContactRow::order) != state.contacts.get(slot).map(ContactRow::order)
        };
        let crossed_bounds = |&(slot, old): &(u32, Option<&Motion>)| {
            old.is_some_and(|old| old.is(Motion::OUT) != self.bodies[slot].out)
        };
        let rebuilt = state.bodies.changes(marks.bodies).map(|(slot, _)| (slot, None));
        let returning = state.motions.changes(marks.motions).filter(crossed_bounds);
        collect(&mut changes.bodies, rebuilt.chain(returning));
        collect(&mut changes.motions, state.motions.changes(marks.motions));
        let mended = state.joint_rows.changes(marks.joint_rows).filter(|&(slot, old)| {
            old.map(|old| old.broken) != state.joint_rows.get(slot).map(|row| row.broken)
        });
        let edited = state.joints.changes(marks.joints).map(|(slot, _)| (slot, None));
        collect(&mut changes.joints, edited.chain(mended));
        collect(&mut changes.contacts, state.contacts.changes(marks.contacts).filter(rekeyed));
        collect(
            &mut changes.vehicles,
            state.vehicles.changes(marks.vehicles).map(|(slot, _)| (slot, ())),
        );

        self.detach_all(&mut changes);
        self.state.rewind(checkpoint)?;
        self.attach_all(&changes);
        self.restoring = changes;
        Ok(())
    }

    fn detach_all(&mut self, changes: &mut Changes) {
        changes.contacts.iter().for_each(|&slot| self.broad_phase.pairs.unlink(slot));
        changes.bodies.iter().for_each(|&slot| self.detach_body(slot, &mut changes.contacts));
        for &slot in &changes.joints {
            if self.state.joints.contains(slot) {
                self.detach_joint(slot);
            }
        }
    }

    fn attach_all(&mut self, changes: &Changes) {
        for &slot in &changes.bodies {
            if self.state.bodies.contains(slot) {
                self.attach_body(slot);
            }
        }
        for &slot in &changes.motions {
            if let Some(motion) = self.state.motions.get(slot) {
                self.mirror_awake(slot, motion.is(Motion::AWAKE));
                self.place(slot);
                self.motion_bounds.invalidate(slot);
            }
        }
        for &slot in &changes.joints {
            if self.state.joints.contains(slot) {
                self.attach_joint(slot);
            }
        }
        changes.bodies.iter().for_each(|&slot| self.outdate_mechanisms_of(slot));
        for &slot in &changes.contacts {
            if self.state.contacts.contains(slot) {
                self.attach_contact(slot);
            }
        }
        changes.vehicles.iter().for_each(|&slot| self.attach_vehicle(slot));
        // New pairs start out active, whoever is awake.
        self.bodies.any_slept = true;
    }
}
