//! Copies a body's rows from the state into a record, and back.

use std::cmp::Ordering;

use super::packed::{pack, unpack};
use super::record::{Member, Other, Outcome, Record};
use crate::broad_phase::NONE;
use crate::scene::{RUN, Scene};
use crate::state::{ContactRow, Motion, PairKey};

/// Scratch memory.
#[derive(Default)]
pub(super) struct Rows {
    /// The contacts of one body, with their slots, in the order of their keys.
    listed: Vec<((PairKey, u8), u32)>,
    /// A list for each reused body: its head, and each pair's first contact with the next in the list.
    heads: Vec<u32>,
    pairs: Vec<(u32, u32)>,
}

/// Lists the contacts of the pairs that begin with these.
#[inline]
fn list(scene: &Scene, firsts: impl Iterator<Item = u32>, listed: &mut Vec<((PairKey, u8), u32)>) {
    listed.clear();
    for first in firsts {
        for contact in scene.broad_phase.pairs.rows_from(first) {
            let row = (scene.state.contacts[contact].order(), contact);
            listed.push(row);
            for place in (1..listed.len()).rev() {
                if listed[place - 1] < row {
                    break;
                }
                listed.swap(place - 1, place);
            }
        }
    }
}

impl Rows {
    /// Adds a member that has just been stepped to a record.
    pub fn save(
        &mut self,
        scene: &Scene,
        member: Member,
        is_member: impl Fn(u32) -> bool + Copy,
        record: &mut Record,
    ) {
        let (state, slot, first) = (&scene.state, member.slot, record.others.len());
        let pairs = scene.pairs_of(slot).map(|id| &scene.broad_phase.pairs[id]);
        let own = pairs.filter(|pair| pair.bodies[0] == slot || !is_member(pair.bodies[0]));
        list(scene, own.map(|pair| pair.first_row), &mut self.listed);
        self.listed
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
        record.close(member, &state.motions[slot]);
    }

    /// Leaves the reused bodies as a record's tick has left them. They are its members, in their order. See
    /// [`RUN`] for the short loops.
    pub fn load(&mut self, scene: &mut Scene, record: &Record) {
        self.deal_pairs(scene);
        for (run, first) in record.members.chunks(RUN).zip((0..).step_by(RUN)) {
            let places = || first..first + run.len();
            places().for_each(|place| load_motion(scene, record.outcome(place)));
            run.iter().for_each(|member| scene.place_center(member.slot));
            run.iter().for_each(|member| scene.fit_boxes(member.slot));
            places().for_each(|place| self.load_rows(scene, place, record.outcome(place)));
        }
    }

    /// Finds the contacts of all reused bodies in one pass, which is quicker than following each one's pairs.
    fn deal_pairs(&mut self, scene: &mut Scene) {
        let count = scene.broad_phase.reused.slots().len();
        // Only the pairs of an awake body are active.
        (0..count).for_each(|it| scene.mirror_awake(scene.broad_phase.reused.slots()[it], true));
        self.heads.clear();
        self.heads.resize(count, NONE);
        self.pairs.clear();
        let reused = &scene.broad_phase.reused;
        for pair in scene.broad_phase.pairs.active.iter().filter(|pair| pair.first_row != NONE) {
            if let Some(place) = pair.bodies.into_iter().find_map(|slot| reused.place(slot)) {
                let next = std::mem::replace(&mut self.heads[place], self.pairs.len() as u32);
                self.pairs.push((pair.first_row, next));
            }
        }
        scene.state.prefetch_contacts(self.pairs.iter().map(|it| it.0));
    }

    #[inline]
    fn load_rows(&mut self, scene: &mut Scene, place: usize, outcome: Outcome) {
        let Outcome { member, contacts, others, .. } = outcome;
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

        let pair = |place: u32| self.pairs.get(place as usize);
        let pairs = std::iter::successors(pair(self.heads[place]), |it| pair(it.1));
        list(scene, pairs.map(|it| it.0), &mut self.listed);
        let mut present = self.listed.iter().peekable();
        for row in unpack(contacts) {
            let order = row.order();
            while let Some(&(_, contact)) = present.next_if(|it| it.0 < order) {
                scene.drop_contact(contact);
            }
            match present.next_if(|it| it.0 == order) {
                Some(&(_, contact)) => row.write(scene.state.contacts.edit(contact)),
                None => {
                    let contact = scene.state.contacts.push(ContactRow::default());
                    row.write(scene.state.contacts.edit(contact));
                    scene.attach_contact(contact);
                }
            }
        }
        present.for_each(|&(_, contact)| scene.drop_contact(contact));
    }
}

#[inline]
fn load_motion(scene: &mut Scene, Outcome { member, motion, .. }: Outcome) {
    let &Member { slot, moved, .. } = member;
    let before = std::mem::replace(scene.state.motions.edit(slot), *motion).pose;
    scene.state.loads.remove(slot);
    scene.mirror_awake(slot, motion.is(Motion::AWAKE));
    scene.motion_bounds.invalidate(slot);
    if moved {
        scene.bodies[slot].previous = Some((scene.state.tick, before));
    }
}
