//! Copies a body's rows from the state into a record, and back.

use std::cmp::Ordering;

use super::packed::{pack, unpack};
use super::record::{Member, Other, Outcome, Record};
use crate::broad_phase::NONE;
use crate::scene::{RUN, Scene};
use crate::state::{Motion, PairKey};

/// Scratch memory: the contacts of one body, with their slots, in the order of their keys.
#[derive(Default)]
pub(super) struct Rows(Vec<((PairKey, u8), u32)>);

impl Rows {
    /// Lists those of a body's contacts that it shares with no lower member.
    #[inline]
    fn list(&mut self, scene: &Scene, slot: u32, is_member: impl Fn(u32) -> bool) {
        self.0.clear();
        let pairs = &scene.broad_phase.pairs;
        scene.pairs_of(slot).map(|id| &pairs[id]).for_each(|pair| {
            if pair.first_row != NONE && (pair.bodies[0] == slot || !is_member(pair.bodies[0])) {
                for contact in pairs.rows(pair) {
                    let row = (scene.state.contacts[contact].order(), contact);
                    self.0.insert(self.0.partition_point(|it| *it < row), row);
                }
            }
        });
    }

    /// Adds a member that has just been stepped to a record.
    pub fn save(
        &mut self,
        scene: &Scene,
        member: Member,
        is_member: impl Fn(u32) -> bool + Copy,
        record: &mut Record,
    ) {
        let (state, slot, first) = (&scene.state, member.slot, record.others.len());
        self.list(scene, slot, is_member);
        self.0
            .iter()
            .for_each(|&(_, contact)| pack(&state.contacts[contact], &mut record.contacts));
        for joint in scene.joints_around(slot) {
            let members = scene.joint_plan(joint).bodies.into_iter().filter(|&it| is_member(it));
            let order = |it: &Other| match it {
                Other::Joint(other, _) => other.cmp(&joint),
                _ => Ordering::Greater,
            };
            if members.min().is_none_or(|lowest| lowest == slot)
                && let Err(place) = record.others[first..].binary_search_by(order)
            {
                record.others.insert(first + place, Other::Joint(joint, state.joint_rows[joint]));
            }
        }
        record.others.extend(state.characters.get(slot).cloned().map(Other::Character));
        record.others.extend(state.vehicles.get(slot).cloned().map(Other::Vehicle));
        record.close(member);
    }

    /// Leaves some members of a record as its tick has left them. See [`RUN`] for the short loops.
    pub fn load(&mut self, scene: &mut Scene, record: &Record, members: &[u32]) {
        for run in members.chunks(RUN) {
            let members = || run.iter().map(|&index| &record.members[index as usize]);
            members().for_each(|member| load_motion(scene, member));
            members().for_each(|member| scene.place_center(member.slot));
            members().for_each(|member| scene.fit_boxes(member.slot));
            run.iter().for_each(|&index| self.load_rows(scene, record.outcome(index as usize)));
        }
    }

    #[inline]
    fn load_rows(&mut self, scene: &mut Scene, Outcome { member, contacts, others }: Outcome) {
        let slot = member.slot;
        for other in others {
            match other {
                Other::Joint(joint, row) => *scene.state.joint_rows.edit(*joint) = *row,
                Other::Character(row) => scene.state.characters.edit(slot).clone_from(row),
                Other::Vehicle(row) => {
                    scene.state.vehicles.edit(slot).clone_from(row);
                    scene.attach_vehicle(slot);
                }
            }
        }

        self.list(scene, slot, |other| scene.broad_phase.reused.contains(other));
        let mut present = self.0.iter().peekable();
        for row in unpack(contacts) {
            while let Some(&(_, contact)) = present.next_if(|it| it.0 < row.order()) {
                scene.drop_contact(contact);
            }
            match present.next_if(|it| it.0 == row.order()) {
                Some(&(_, contact)) => *scene.state.contacts.edit(contact) = row,
                None => {
                    let contact = scene.state.contacts.push(row);
                    scene.attach_contact(contact);
                }
            }
        }
        present.for_each(|&(_, contact)| scene.drop_contact(contact));
    }
}

#[inline]
fn load_motion(scene: &mut Scene, &Member { slot, ref motion, moved, .. }: &Member) {
    let before = std::mem::replace(scene.state.motions.edit(slot), *motion).pose;
    scene.state.loads.remove(slot);
    scene.mirror_awake(slot, motion.is(Motion::AWAKE));
    scene.motion_bounds.invalidate(slot);
    if moved {
        scene.bodies[slot].previous = Some((scene.state.tick, before));
    }
}
