//! What each body has had to do with in a tick, for [`reuse`](crate::reuse).
//!
//! No stage reads a body outside the boxes that it has the broad phase cover or search. So two bodies can
//! only affect each other if their *footprints*, the boxes around all of those, overlap, or if one names
//! the other. Where one does affect the other, if only in an attempt that is taken back, they are *tied*:
//! by a contact, an overlap with a sensor, a path that may have hit, a slice that one draws the other into,
//! or a cast.
//!
//! Most bodies meet others only through the contacts that the narrow phase makes as the tick begins. Those
//! that may in any other way are *far-reaching*.

use crate::math::Aabb;
use crate::slot_set::SlotSet;

/// Where a body's casts have looked, and whom they found there.
#[derive(Default)]
pub(crate) struct Sight {
    pub regions: Vec<Aabb>,
    pub bodies: Vec<u32>,
}

impl Sight {
    pub fn clear(&mut self) {
        self.regions.clear();
        self.bodies.clear();
    }
}

#[derive(Default)]
pub(crate) struct Footprints {
    /// Nothing is noted unless it is.
    pub is_on: bool,
    /// Every body that has been stepped, if only in an attempt that was taken back.
    pub bodies: SlotSet,
    /// In the order of `bodies`.
    pub boxes: Vec<Aabb>,
    /// The contacts that are left when the tick ends are ties too.
    pub ties: Vec<[u32; 2]>,
    /// The bodies that were swept, stepped in slices or woken.
    pub far_reaching: SlotSet,
}

impl Footprints {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.boxes.clear();
        self.ties.clear();
        self.far_reaching.clear();
    }

    #[inline]
    pub fn extend(&mut self, slot: u32, bounds: Aabb) {
        if self.is_on {
            self.add(slot, bounds);
        }
    }

    fn add(&mut self, slot: u32, bounds: Aabb) {
        match self.boxes.get_mut(self.bodies.insert(slot)) {
            Some(footprint) => *footprint = footprint.union(bounds),
            None => self.boxes.push(bounds),
        }
    }

    /// Notes bodies that are stepped, which may have no colliders.
    pub fn enter(&mut self, slots: &[u32]) {
        if self.is_on {
            slots.iter().for_each(|&slot| self.add(slot, Aabb::EMPTY));
        }
    }

    /// The same for far-reaching ones.
    pub fn enter_far(&mut self, slots: impl IntoIterator<Item = u32>) {
        if self.is_on {
            for slot in slots {
                self.add(slot, Aabb::EMPTY);
                self.far_reaching.insert(slot);
            }
        }
    }

    /// Notes what a body's casts have seen since this was last called.
    pub fn note_sight(&mut self, slot: u32, sight: &mut Sight) {
        sight.regions.drain(..).for_each(|region| self.extend(slot, region));
        sight.bodies.drain(..).for_each(|other| self.tie([slot, other]));
    }

    #[inline]
    pub fn tie(&mut self, bodies: [u32; 2]) {
        if self.is_on {
            self.ties.push(bodies);
        }
    }
}
