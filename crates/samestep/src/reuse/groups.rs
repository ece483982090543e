//! Sorts the bodies that a tick stepped into groups that had no effect on each other, and records them.

use super::record::{Member, Record};
use super::rows;
use crate::broad_phase::NONE;
use crate::events::Event;
use crate::scene::Scene;
use crate::slot_set::SlotSet;
use crate::union_find::root;

/// With more, it is cheaper to simulate a body than to try each against each of another's.
const FEW_COLLIDERS: usize = 16;

#[derive(Default)]
pub(super) struct Groups {
    /// A union–find forest, in the order of the footprints.
    parents: Vec<u32>,
    /// A member's place, and a body that it depends on.
    neighbours: Vec<[u32; 2]>,
    /// In the order of the footprints, each member's place in the record.
    places: Vec<u32>,
}

/// A body's place among the footprints, if it is dynamic and was stepped.
#[inline]
fn place(scene: &Scene, slot: u32) -> Option<usize> {
    scene.broad_phase.footprints.bodies.place(slot).filter(|_| scene.bodies[slot].is_dynamic())
}

/// Whether a body is a member of the last attempt.
#[inline]
pub(super) fn is_stepped(scene: &Scene, slot: u32) -> bool {
    place(scene, slot).is_some()
}

/// Visits the bodies that a body names in its own rows or in its joints'.
pub(super) fn for_each_named(scene: &Scene, slot: u32, mut visit: impl FnMut(u32)) {
    scene.for_each_met(slot, &mut visit);
    for &joint in &scene.bodies[slot].joints {
        scene.bodies_around(joint).for_each(&mut visit);
    }
}

/// Whether a body is one whose contacts can be tried out before a tick, and that neither casts nor senses.
#[inline]
pub(super) fn is_plain(scene: &Scene, slot: u32) -> bool {
    let (body, broad_phase) = (&scene.bodies[slot], &scene.broad_phase);
    let senses = || body.proxies.iter().any(|&id| broad_phase.proxy(id).sensor);
    body.is_dynamic()
        && body.proxies.len() <= FEW_COLLIDERS
        && !scene.state.characters.contains(slot)
        && !scene.state.vehicles.contains(slot)
        && (broad_phase.sensors == 0 || !senses())
}

/// Whether a body may have met another in the last attempt in any way but by its first contacts.
#[inline]
pub(super) fn is_far_reaching(scene: &Scene, slot: u32) -> bool {
    scene.broad_phase.footprints.far_reaching.contains(slot) || !is_plain(scene, slot)
}

impl Groups {
    /// Adds them to a record. `held` is sorted.
    pub fn record(
        &mut self,
        scene: &Scene,
        (events, held): (impl Iterator<Item = Event>, &[u32]),
        record: &mut Record,
    ) {
        let footprints = &scene.broad_phase.footprints;
        let (slots, parents) = (footprints.bodies.slots(), &mut self.parents);
        let mut group = |place: usize| slots[root(parents, place as u32)];
        self.places.clear();
        for (index, (&slot, &footprint)) in slots.iter().zip(&footprints.boxes).enumerate() {
            self.places.push(record.members.len() as u32);
            let body = &scene.bodies[slot];
            if body.is_dynamic() {
                let member = Member {
                    footprint,
                    slot,
                    group: group(index),
                    others_end: 0,
                    moved: body.previous.is_some_and(|it| it.0 == scene.state.tick),
                    held: held.binary_search(&slot).is_ok(),
                    is_far_reaching: is_far_reaching(scene, slot),
                };
                rows::save(scene, member, record);
            }
        }
        let neighbours = self.neighbours.iter();
        record.neighbours.extend(neighbours.map(|&[place, other]| [group(place as usize), other]));
        for event in events {
            let member = bodies_of(event).into_iter().find_map(|slot| place(scene, slot));
            record.events.extend(member.map(|place| (group(place), event)));
            record.is_irregular |=
                matches!(event, Event::JointBroke { .. } | Event::OutOfBounds { .. });
        }
    }

    /// Where a body is in the record, if it was stepped.
    pub fn place_in_record(&self, scene: &Scene, slot: u32) -> Option<usize> {
        place(scene, slot).map(|place| self.places[place] as usize)
    }

    /// A number for the group of a body, if it was stepped.
    pub fn group_of(&mut self, scene: &Scene, slot: u32) -> Option<u32> {
        place(scene, slot).map(|place| root(&mut self.parents, place as u32) as u32)
    }

    /// The members that depend on one of some bodies.
    pub fn dependants(&self, scene: &Scene, bodies: &SlotSet) -> impl Iterator<Item = u32> {
        let slots = scene.broad_phase.footprints.bodies.slots();
        self.neighbours.iter().filter(|it| bodies.contains(it[1])).map(|it| slots[it[0] as usize])
    }

    /// Finds the groups of the tick that has just been simulated.
    pub fn find(&mut self, scene: &Scene) {
        let footprints = &scene.broad_phase.footprints;
        self.parents.clear();
        self.parents.extend(0..footprints.boxes.len() as u32);
        self.neighbours.clear();
        for &slot in footprints.bodies.slots().iter().filter(|&&it| scene.bodies[it].is_dynamic()) {
            scene.pairs_with_rows(slot).for_each(|pair| self.join(scene, pair.bodies));
            for_each_named(scene, slot, |other| self.join(scene, [slot, other]));
        }
        footprints.ties.iter().for_each(|&bodies| self.join(scene, bodies));
    }

    #[inline]
    fn join(&mut self, scene: &Scene, [a, b]: [u32; 2]) {
        let (place, other) = match (place(scene, a), place(scene, b)) {
            (Some(a), Some(b)) => {
                let [a, b] = [a, b].map(|place| root(&mut self.parents, place as u32));
                self.parents[a.max(b)] = a.min(b) as u32;
                return;
            }
            (Some(place), None) => (place as u32, b),
            (None, Some(place)) => (place as u32, a),
            (None, None) => return,
        };
        if self.neighbours.last() != Some(&[place, other]) {
            self.neighbours.push([place, other]);
        }
    }
}

/// The slots of the bodies that an event is about.
fn bodies_of(event: Event) -> [u32; 2] {
    match event {
        Event::ContactBegan { a, b, .. }
        | Event::ContactEnded { a, b }
        | Event::SensorEntered { sensor: a, visitor: b }
        | Event::SensorLeft { sensor: a, visitor: b } => [a.body.index, b.body.index],
        Event::Slept { body } | Event::Woke { body } | Event::OutOfBounds { body } => {
            [body.index; 2]
        }
        Event::JointBroke { .. } => [NONE; 2],
    }
}
