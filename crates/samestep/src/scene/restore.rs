//! Rewinds the state, and mends only the caches of the rows that the journal names.

use super::Scene;
use crate::error::Result;
use crate::slot_set::SlotSet;
use crate::state::{Checkpoint, ContactRow, Motion};

/// Slots to mend. The lists are kept so that a rollback allocates nothing.
#[derive(Default)]
pub(super) struct Changes {
    bodies: Vec<u32>,
    motions: Vec<u32>,
    joints: Vec<u32>,
    contacts: Vec<u32>,
    vehicles: Vec<u32>,
    seen: SlotSet,
}

/// Lists the slots whose row at the checkpoint, which comes first, is one that `matters`.
fn collect<T>(
    (slots, seen): (&mut Vec<u32>, &mut SlotSet),
    changes: impl Iterator<Item = (u32, T)>,
    matters: impl Fn(u32, T) -> bool,
) {
    slots.clear();
    changes.for_each(|(slot, row)| {
        if !seen.contains(slot) {
            seen.insert(slot);
            slots.extend(matters(slot, row).then_some(slot));
        }
    });
    seen.clear();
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
        let (state, Changes { bodies, motions, joints, contacts, vehicles, seen }) =
            (&self.state, &mut changes);
        // A row that must be rebuilt in any case is listed as `None`.
        let rebuilt = state.bodies.changes(marks.bodies).map(|(slot, _)| (slot, None));
        let moved = state.motions.changes(marks.motions);
        collect((bodies, seen), rebuilt.chain(moved), |slot, old| {
            old.is_none_or(|old| old.is(Motion::OUT) != self.bodies[slot].out)
        });
        collect((motions, seen), state.motions.changes(marks.motions), |_, _| true);
        let edited = state.joints.changes(marks.joints).map(|(slot, _)| (slot, None));
        let solved = state.joint_rows.changes(marks.joint_rows);
        collect((joints, seen), edited.chain(solved), |slot, old| {
            old.is_none_or(|old| Some(old.broken) != state.joint_rows.get(slot).map(|it| it.broken))
        });
        collect((contacts, seen), state.contacts.changes(marks.contacts), |slot, old| {
            old.map(ContactRow::order) != state.contacts.get(slot).map(ContactRow::order)
        });
        collect((vehicles, seen), state.vehicles.changes(marks.vehicles), |_, _| true);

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
                self.place_center(slot);
                self.fit_boxes_on_way(slot, true);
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
