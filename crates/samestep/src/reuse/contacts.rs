//! Copies the contacts of a record's members from the state into the record, and back.
//!
//! They are most of the bytes, and far more than a processor's cache holds. So a record has them in the order
//! of their slots, and a run that reuses them puts each into the slot that it had, if it can. The record,
//! the table, its journal and its hashes are then all gone through from front to back. A slot that is
//! taken costs a little time, and changes no result.

use bytemuck::bytes_of;

use super::groups::is_stepped;
use super::packed::{Head, Packed};
use super::record::Member;
use crate::scene::Scene;
use crate::slot_set::SlotSet;
use crate::sort::put_in_order;
use crate::state::ContactRow;

/// Scratch memory.
#[derive(Default)]
pub(super) struct Contacts {
    slots: Vec<u32>,
    /// The slots that hold a contact of the record.
    matched: SlotSet,
    /// The record's contacts that were not in their slots, each with the place of its blocks.
    missing: Vec<(Head, usize)>,
}

impl Contacts {
    /// Packs the contacts of the members that have just been stepped.
    pub fn save(&mut self, scene: &Scene, members: &[Member], packed: &mut Packed) {
        self.slots.clear();
        for member in members {
            scene.contacts_of(member.slot).for_each(|slot| self.slots.push(slot));
        }
        put_in_order(&mut self.slots);
        self.slots.dedup();
        for &slot in &self.slots {
            let pair = scene.broad_phase.pairs.pair_of_row(slot).expect("it was found on a pair");
            packed.push(&scene.state.contacts[slot], slot, pair);
        }
    }

    /// Makes a stepped body differ for each contact that is not as in `old`, unless one of its two does
    /// already. `new` has just been saved.
    pub fn compare(&mut self, scene: &Scene, [old, new]: [&Packed; 2], differs: &mut SlotSet) {
        let holder = |head: &Head, differs: &SlotSet| {
            let mut stepped = head.key().bodies.into_iter().filter(|&it| is_stepped(scene, it));
            stepped.clone().next().filter(|_| !stepped.any(|it| differs.contains(it)))
        };
        let (contacts, mut row) = (&scene.state.contacts, ContactRow::default());
        self.matched.clear();
        for (head, place) in old.iter() {
            let Some(body) = holder(head, differs) else { continue };
            head.unpack(&old.blocks[place..], &mut row);
            let now = scene.contacts_of(body).find(|&slot| head.names(&contacts[slot]));
            match now.filter(|&slot| bytes_of(&contacts[slot]) == bytes_of(&row)) {
                Some(slot) => self.matched.insert(slot),
                None => differs.insert(body),
            };
        }
        for head in new.heads.iter().filter(|head| !self.matched.contains(head.slot)) {
            if let Some(body) = holder(head, differs) {
                differs.insert(body);
            }
        }
    }

    /// Replaces the contacts of the reused bodies, whose pairs must be active.
    pub fn load(&mut self, scene: &mut Scene, packed: &Packed) {
        self.matched.clear();
        for (head, place) in packed.iter() {
            if scene.state.contacts.get(head.slot).is_some_and(|row| head.names(row)) {
                head.unpack(&packed.blocks[place..], scene.state.contacts.edit(head.slot));
                self.matched.insert(head.slot);
            } else {
                self.missing.push((*head, place));
            }
        }
        self.drop_unmatched(scene);
        // One whose slot is taken goes last, or it would take that of the next.
        for may_move in [false, true] {
            self.missing.retain(|(head, place)| {
                let (contacts, blocks) = (&mut scene.state.contacts, &packed.blocks[*place..]);
                let slot = if may_move { contacts.lowest_free() } else { head.slot };
                let is_taken = contacts.contains(slot);
                if !is_taken {
                    create(scene, slot, head, blocks);
                }
                is_taken
            });
        }
    }

    /// One pass over all active pairs is quicker than following each body's.
    fn drop_unmatched(&mut self, scene: &mut Scene) {
        let broad_phase = &scene.broad_phase;
        self.slots.clear();
        for pair in &broad_phase.pairs.active {
            for slot in broad_phase.pairs.rows_from(pair.first_row) {
                if !self.matched.contains(slot) && broad_phase.is_reused(pair.bodies) {
                    self.slots.push(slot);
                }
            }
        }
        self.slots.iter().for_each(|&slot| scene.drop_contact(slot));
    }
}

fn create(scene: &mut Scene, slot: u32, head: &Head, blocks: &[[u32; 4]]) {
    let mut row = ContactRow::default();
    head.unpack(blocks, &mut row);
    scene.state.contacts.set(slot, row);
    match scene.broad_phase.pairs.get_active(head.pair) {
        Some(pair) if scene.key(pair) == row.key => scene.link_contact(head.pair, slot),
        _ => scene.attach_contact(slot),
    }
}
