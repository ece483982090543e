//! The records of recent ticks, and the bodies that differ from the abandoned run.

use std::collections::VecDeque;

use super::choice::{Choice, WORTHWHILE};
use super::contacts::Contacts;
use super::groups::Groups;
use super::record::{Member, Record, Room};
use super::rows;
use crate::events::{Counters, Events};
use crate::scene::Scene;
use crate::slot_set::SlotSet;
use crate::state::Checkpoint;

/// After this many attempts a tick is simulated in full.
const ATTEMPTS: usize = 3;
/// There is at most one record for each checkpoint, and this many more.
const SPARE_RECORDS: usize = 16;

#[derive(Default)]
pub(crate) struct Log {
    /// Of ticks in a row. Those up to the present are this run's, and any others the abandoned run's.
    records: VecDeque<Record>,
    /// The record of the present tick while that runs, and else a spare.
    next: Record,
    /// The most that any record has held. Each gets that much room, as they take turns to be the spare.
    room: Room,
    /// The serial of the oldest checkpoint from which they know of every edit.
    first_checkpoint: u64,
    /// Since the last rollback.
    pub(super) idle_ticks: u32,
    /// Some tick has reused anything.
    pub(super) has_paid: bool,
    /// Too many bodies differ for any later tick to.
    pub(super) is_hopeless: bool,
    differs: SlotSet,
    edited: SlotSet,
    edited_joints: Vec<u32>,
    attempts: usize,
    choice: Choice,
    groups: Groups,
    contacts: Contacts,
}

impl Log {
    pub(super) fn new(checkpoint: Checkpoint) -> Self {
        Self { first_checkpoint: checkpoint.serial(), ..Self::default() }
    }

    /// Must follow a restore, away from the tick `left`.
    pub(super) fn roll_back(&mut self, scene: &mut Scene, checkpoint: Checkpoint, left: u64) {
        // What is left of an earlier run does not go on from the one that is now abandoned.
        if !self.differs.slots().is_empty() {
            self.records.retain(|record| record.tick <= left);
        }
        let is_known = self.place_of(checkpoint.tick().wrapping_add(1)).is_some();
        let is_last =
            checkpoint.tick() == left && self.records.back().is_none_or(|it| it.tick == left);
        if checkpoint.serial() < self.first_checkpoint || !is_known && !is_last {
            self.records.clear();
            self.first_checkpoint = checkpoint.serial();
        }
        if checkpoint.tick() != left {
            scene.state.take_edits(&mut |_| {}, &mut |_| {});
        }
        self.differs.clear();
        self.idle_ticks = 0;
        scene.state.watch(true);
    }

    pub(super) fn forget_before(&mut self, checkpoint: Checkpoint) {
        while self.records.front().is_some_and(|it| it.tick <= checkpoint.tick()) {
            self.drop_oldest();
        }
    }

    fn place_of(&self, tick: u64) -> Option<usize> {
        let place = tick.wrapping_sub(self.records.front()?.tick);
        (place < self.records.len() as u64).then_some(place as usize)
    }

    pub(super) fn bytes(&self) -> usize {
        self.records.iter().map(Record::bytes).sum()
    }

    fn drop_oldest(&mut self) {
        let oldest = self.records.pop_front().unwrap_or_default();
        if self.next.members.capacity() == 0 {
            self.next = oldest;
        }
    }

    /// Takes in the game's edits, and chooses what to reuse in the coming tick.
    pub fn begin(&mut self, scene: &mut Scene) {
        scene.state.watch(false);
        scene.state.hash_definitions();
        self.next.clear(&self.room);
        (self.next.tick, self.next.settings) =
            (scene.state.tick.wrapping_add(1), scene.state.settings.summed_hash(0));
        (self.next.is_irregular, self.attempts) = (false, 0);
        self.idle_ticks += 1;
        let old = self.place_of(self.next.tick).map(|place| &self.records[place]);

        self.edited.clear();
        let (edited, joints) = (&mut self.edited, &mut self.edited_joints);
        scene.state.take_edits(&mut |slot| _ = edited.insert(slot), &mut |it| joints.push(it));
        for joint in joints.drain(..).filter(|&joint| scene.state.joints.contains(joint)) {
            scene.bodies_around(joint).for_each(|slot| _ = edited.insert(slot));
        }
        edited.slots().iter().for_each(|&slot| _ = self.differs.insert(slot));
        old.iter().flat_map(|it| &it.edited).for_each(|&(slot, _)| _ = edited.insert(slot));
        self.next
            .edited
            .extend(edited.slots().iter().map(|&slot| (slot, fingerprint(scene, slot))));

        let Some(old) = old.filter(|it| it.settings == self.next.settings) else {
            self.records.truncate(self.place_of(self.next.tick).unwrap_or(usize::MAX));
            self.choice.kept.clear();
            return self.differs.clear();
        };
        for &(slot, before) in &old.edited {
            if edited.place(slot).is_some_and(|place| self.next.edited[place].1 == before) {
                self.differs.remove(slot);
            } else {
                self.differs.insert(slot);
            }
        }
        self.choice.begin(scene, old, &self.differs);
    }

    /// Whether the tick that has begun gets a record.
    pub fn has_room(&self, scene: &Scene) -> bool {
        let is_next = |last: &Record| last.tick.wrapping_add(1) == self.next.tick;
        let has_room = self.records.len() < scene.state.checkpoints() + SPARE_RECORDS;
        self.place_of(self.next.tick).is_some()
            || has_room && self.records.back().is_none_or(is_next)
    }

    /// Has the chosen groups sit the next attempt out. Tells whether there are any.
    pub fn prepare(&mut self, scene: &mut Scene) -> bool {
        self.attempts += 1;
        if self.attempts > ATTEMPTS {
            self.choice.kept.clear();
        }
        let broad_phase = &mut scene.broad_phase;
        broad_phase.end_reuse();
        if let Some(old) = self.place_of(self.next.tick).map(|place| &self.records[place]) {
            let kept = self.choice.kept.iter().map(|&place| old.members[place as usize].slot);
            kept.for_each(|slot| _ = broad_phase.reused.insert(slot));
        }
        broad_phase.footprints.clear();
        broad_phase.footprints.is_on = true;
        !self.choice.kept.is_empty()
    }

    /// Whether an attempt stayed clear of all that it reused.
    pub fn review(&mut self, scene: &Scene) -> bool {
        self.groups.find(scene);
        let old = self.place_of(self.next.tick).filter(|_| !self.choice.kept.is_empty());
        old.is_none_or(|old| {
            self.choice.review(scene, &mut self.groups, (&self.records[old], &self.differs))
        })
    }

    /// Records the tick, and copies in what was reused. The events from `first` on are the attempt's own.
    pub fn end(
        &mut self,
        scene: &mut Scene,
        (events, first): (&mut Events, usize),
        held: &[u32],
        counters: &mut Counters,
    ) {
        scene.broad_phase.footprints.is_on = false;
        self.groups.record(scene, (events.since(first), held), &mut self.next);
        self.contacts.save(scene, &self.next.members, &mut self.next.contacts);
        self.next.note_room(&mut self.room);
        match self.place_of(self.next.tick) {
            Some(place) => {
                self.compare(scene, place);
                if self.choice.kept.is_empty() {
                    let members = &self.next.members;
                    let equal = members.iter().filter(|it| !self.differs.contains(it.slot)).count();
                    self.is_hopeless = WORTHWHILE * equal < members.len();
                    std::mem::swap(&mut self.next, &mut self.records[place]);
                } else {
                    self.has_paid = true;
                    self.copy(scene, place, events, counters);
                }
            }
            None => self.records.push_back(std::mem::take(&mut self.next)),
        }
        scene.broad_phase.end_reuse();
    }

    /// Finds the bodies that were stepped in either run and have come to differ.
    fn compare(&mut self, scene: &Scene, place: usize) {
        let (old, new) = (&self.records[place], &self.next);
        let equal = &mut self.edited;
        equal.clear();
        for (index, member) in old.members.iter().enumerate() {
            if let Some(now) = self.groups.place_in_record(scene, member.slot)
                && !self.differs.contains(member.slot)
                && new.outcome(now).equals(old.outcome(index))
            {
                equal.insert(member.slot);
            }
        }
        for &Member { slot, .. } in old.members.iter().chain(&new.members) {
            if !scene.broad_phase.reused.contains(slot) && !equal.contains(slot) {
                self.differs.insert(slot);
            }
        }
        self.contacts.compare(scene, [&old.contacts, &new.contacts], &mut self.differs);
    }

    fn copy(
        &mut self,
        scene: &mut Scene,
        place: usize,
        events: &mut Events,
        counters: &mut Counters,
    ) {
        let (record, choice) = (&mut self.records[place], &self.choice);
        record.retain(&choice.kept, |group| choice.is_void(group));
        for &Member { slot, moved, held, .. } in &record.members {
            counters.reused_bodies += usize::from(moved);
            counters.awake_bodies += usize::from(moved && !scene.bodies[slot].is_awake());
            counters.stopped_bodies += usize::from(held);
        }
        rows::load(scene, record);
        record.contacts.retain(|bodies| scene.broad_phase.is_reused(bodies));
        self.contacts.load(scene, &record.contacts);
        record.events.iter().for_each(|&(_, event)| events.push(event));
        record.append(&self.next);
        record.note_room(&mut self.room);
    }
}

/// A hash of all that a step reads of a body, but for the other bodies that it names.
fn fingerprint(scene: &Scene, slot: u32) -> u128 {
    let body = scene.state.bodies.contains(slot).then_some(slot).into_iter();
    let joints = body.clone().flat_map(|slot| scene.joints_around(slot));
    scene.state.fingerprint(slot, joints, body.flat_map(|slot| scene.contacts_of(slot)))
}
