//! Chooses the groups of the abandoned run that must be simulated again.
//!
//! A group is *disturbed* if it holds or depends on a body that differs, or is tied to one that is
//! disturbed. Whatever it may then meet must be simulated beside it:
//!
//! | Two bodies whose footprints overlap | May meet |
//! |---|---|
//! | Either is [far-reaching](crate::broad_phase::Footprints) | Always |
//! | Else, if the disturbed one differs as the tick begins | If the narrow phase, tried on the two, finds a contact |
//! | Else | Never: they had no contact in the abandoned run, and begin the tick as they did there |
//!
//! Such *bystanders* need none of their own: unless they get tied, they do just what they did before. That
//! holds since no stage sees a reused body, which stays where it began the tick until that has ended.

use super::groups::{Groups, for_each_named, is_far_reaching, is_plain};
use super::record::{Member, Record};
use crate::broad_phase::Tree;
use crate::ccd::FAST;
use crate::math::{Aabb, Vec3, min};
use crate::narrow_phase::Rehearsal;
use crate::scene::Scene;
use crate::slot_set::SlotSet;

/// Unless one member in this many can be reused, a retry would risk more than there is to gain.
pub(super) const WORTHWHILE: usize = 4;

#[derive(Default)]
pub(super) struct Choice {
    /// The record's groups that cannot be reused, and those among them that are disturbed.
    void: SlotSet,
    disturbed: SlotSet,
    /// The places in the record of the members of void groups, and of all others.
    dropped: Vec<u32>,
    pub kept: Vec<u32>,
    /// Bodies whose groups are disturbed wherever they are.
    wanted: SlotSet,
    /// The disturbed groups of an attempt.
    disturbed_now: SlotSet,
    /// Where disturbed bodies go. The far-reaching ones are apart.
    expected: Expected,
    expected_far: Expected,
    /// Where the plain bodies that differ are predicted to go, by their places among all that do.
    predicted: Tree,
    rehearsal: Rehearsal,
}

/// Boxes that the kept members have yet to be checked against.
#[derive(Default)]
struct Expected {
    tree: Tree,
    count: u32,
    /// The bodies for which that has been done or is about to be, and in their order the boxes.
    checked: SlotSet,
    boxes: Vec<Aabb>,
}

impl Expected {
    fn add(&mut self, slot: u32, bounds: Aabb) {
        let place = self.checked.insert(slot);
        self.boxes.resize(self.checked.slots().len(), Aabb::EMPTY);
        if bounds != Aabb::EMPTY && !self.boxes[place].contains(&bounds) {
            self.boxes[place] = bounds;
            self.tree.insert(self.count, bounds);
            self.count += 1;
        }
    }

    fn end_check(&mut self) {
        self.tree.clear();
        self.count = 0;
    }

    fn forget(&mut self) {
        self.checked.clear();
        self.boxes.clear();
    }
}

impl Choice {
    /// Guesses that disturbed bodies go where they went before, or where their velocities take them.
    pub fn begin(&mut self, scene: &mut Scene, record: &Record, differs: &SlotSet) {
        for set in [&mut self.void, &mut self.disturbed, &mut self.wanted] {
            set.clear();
        }
        self.expected.forget();
        self.expected_far.forget();
        self.dropped.clear();
        self.kept.clear();
        if record.is_irregular {
            return;
        }
        self.kept.extend(0..record.members.len() as u32);
        for &slot in differs.slots() {
            self.wanted.insert(slot);
            // What it touches or names may have had nothing to do with it in the abandoned run.
            if scene.state.bodies.contains(slot) {
                let contacts =
                    scene.contacts_of(slot).map(|it| scene.state.contacts[it].key.bodies);
                contacts.flatten().for_each(|other| _ = self.wanted.insert(other));
                for_each_named(scene, slot, |other| _ = self.wanted.insert(other));
            }
        }
        let holders = record.members.iter().filter(|it| self.wanted.contains(it.slot));
        let dependants = record.neighbours.iter().filter(|it| differs.contains(it[1]));
        for group in holders.map(|it| it.group).chain(dependants.map(|it| it[0])) {
            self.disturbed.insert(group);
            self.void.insert(group);
        }
        self.drop_void(record);
        if self.kept.is_empty() {
            return;
        }
        self.want_touched(scene, record, differs);
        // The review would find what these find, at the price of another attempt.
        for place in 0..self.dropped.len() {
            let Member { slot, footprint, is_far_reaching, .. } =
                record.members[self.dropped[place] as usize];
            self.expect(slot, footprint, is_far_reaching);
        }
        self.void_bystanders(record);
    }

    /// Finds the kept members that a body which differs gets a new contact with.
    fn want_touched(&mut self, scene: &mut Scene, record: &Record, differs: &SlotSet) {
        self.predicted.clear();
        for (&slot, place) in differs.slots().iter().zip(0..) {
            if !scene.state.bodies.contains(slot) {
                continue;
            }
            let is_plain = scene.bodies[slot].is_awake() && is_plain(scene, slot);
            if let Some(bounds) = is_plain.then(|| predicted_box(scene, slot)).flatten() {
                self.predicted.insert(place, bounds);
            }
            // No review follows for one that is not stepped, such as a wall that the other run had moved.
            let (bounds, is_fast) = outlook(scene, slot);
            self.expect(slot, bounds, is_fast || !is_plain);
        }
        for member in self.kept.iter().map(|&place| &record.members[place as usize]) {
            if !self.predicted.meets(&member.footprint) {
                continue;
            }
            let mut may_meet = member.is_far_reaching;
            self.predicted.query(&member.footprint, |place| {
                let bodies = [member.slot, differs.slots()[place as usize]];
                may_meet = may_meet || self.rehearsal.would_touch(scene, bodies);
            });
            if may_meet {
                self.void.insert(member.group);
            }
        }
    }

    pub fn is_void(&self, group: u32) -> bool {
        self.void.contains(group)
    }

    /// Voids the groups that disturbed bodies really came near. Tells whether there were none.
    pub fn review(
        &mut self,
        scene: &Scene,
        groups: &mut Groups,
        (record, differs): (&Record, &SlotSet),
    ) -> bool {
        let (footprints, kept) = (&scene.broad_phase.footprints, self.kept.len());
        self.trace(scene, groups, (record, differs));
        for (&slot, &footprint) in footprints.bodies.slots().iter().zip(&footprints.boxes) {
            let group = groups.group_of(scene, slot);
            if group.map_or(differs.contains(slot), |it| self.disturbed_now.contains(it)) {
                self.expect(slot, footprint, is_far_reaching(scene, slot));
            }
        }
        self.void_bystanders(record);
        self.kept.len() == kept
    }

    /// Follows the disturbance through the ties of both runs.
    fn trace(
        &mut self,
        scene: &Scene,
        groups: &mut Groups,
        (record, differs): (&Record, &SlotSet),
    ) {
        // A sleeper that was woken in this run alone is no longer what its dependants met.
        for &[group, neighbour] in &record.neighbours {
            if scene.broad_phase.footprints.bodies.contains(neighbour)
                && scene.bodies[neighbour].is_dynamic()
            {
                self.disturbed.insert(group);
                self.void.insert(group);
            }
        }
        groups.dependants(scene, differs).for_each(|slot| _ = self.wanted.insert(slot));
        self.disturbed_now.clear();
        for group in self.wanted.slots().iter().filter_map(|&slot| groups.group_of(scene, slot)) {
            self.disturbed_now.insert(group);
        }
        let mut has_spread = true;
        while std::mem::take(&mut has_spread) {
            for member in self.dropped.iter().map(|&place| &record.members[place as usize]) {
                if let Some(now) = groups.group_of(scene, member.slot)
                    && self.disturbed_now.contains(now) != self.disturbed.contains(member.group)
                {
                    self.disturbed_now.insert(now);
                    self.disturbed.insert(member.group);
                    has_spread = true;
                }
            }
        }
    }

    fn expect(&mut self, slot: u32, bounds: Aabb, is_far_reaching: bool) {
        if is_far_reaching { &mut self.expected_far } else { &mut self.expected }.add(slot, bounds);
    }

    fn void_bystanders(&mut self, record: &Record) {
        for member in self.kept.iter().map(|&place| &record.members[place as usize]) {
            if self.expected_far.tree.meets(&member.footprint)
                || member.is_far_reaching && self.expected.tree.meets(&member.footprint)
            {
                self.void.insert(member.group);
            }
        }
        self.expected.end_check();
        self.expected_far.end_check();
        self.drop_void(record);
    }

    fn drop_void(&mut self, record: &Record) {
        let is_void =
            |&mut place: &mut u32| self.void.contains(record.members[place as usize].group);
        self.dropped.extend(self.kept.extract_if(.., is_void));
        if WORTHWHILE * self.kept.len() < record.members.len() {
            self.kept.clear();
        }
    }
}

/// The box around all that the narrow phase will look at for an awake dynamic body.
fn predicted_box(scene: &mut Scene, slot: u32) -> Option<Aabb> {
    scene.foresee(slot);
    let body = &scene.bodies[slot];
    let boxes = body.proxies.iter().map(|&id| body.predicted_box(scene.broad_phase.proxy(id)));
    Some(boxes.reduce(Aabb::union)?.in_world(body.center.position))
}

/// A box around where a body is and where its velocity would take it, and whether it would be swept.
fn outlook(scene: &Scene, slot: u32) -> (Aabb, bool) {
    let (body, motion) = (&scene.bodies[slot], &scene.state.motions[slot]);
    let dt = scene.state.settings().dt();
    let walk = scene.state.characters.get(slot).map_or(Vec3::ZERO, |row| row.velocity);
    let travel = ((motion.linear + walk) * dt).capped(scene.state.settings().max_speed * dt);
    let spin = min(motion.angular.length() * dt, 2.0) * body.spin_reach;
    let proxies = body.proxies.iter().map(|&id| scene.broad_phase.proxy(id));
    let all = proxies.map(|proxy| body.tight_box(proxy).padded(proxy.margin)).reduce(Aabb::union);
    let bounds = all
        .map_or(Aabb::EMPTY, |all| all.swept(travel).padded(spin).in_world(body.center.position));
    (bounds, travel.length() + spin > FAST * body.thickness)
}
