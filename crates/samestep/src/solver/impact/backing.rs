//! The contacts that a struck body already rests on.
//!
//! A light body that a heavy one strikes takes its speed, and hardly slows it. If the light one lies on
//! the floor, it is the floor that must stop the heavy one, and handing the blow to and fro would take as
//! many rounds as the ratio of their masses. So the contacts that back a light body are solved in the same
//! impact. Between like masses they are not, since a blow really does travel, as in Newton's cradle.

use crate::broad_phase::NONE;
use crate::math::{max, partner};
use crate::scene::Scene;
use crate::solver::contact::ContactBundle;
use crate::sort::order_by_key;
use crate::state::ContactRow;

/// A body is light against one with over this many times its mass.
const RATIO: f32 = 4.0;

/// A contact, by its bundle and its lane.
pub(super) type Place = (u32, usize);

/// The contacts of each of a shard's bodies. They are listed only once an impact asks.
#[derive(Default)]
pub(super) struct Backing {
    /// By the shard's row, its first entry. It is empty until they are listed.
    firsts: Vec<u32>,
    /// Each with the next of its body.
    entries: Vec<(Place, u32)>,
    /// The mass of the shard's heaviest body, once it has been asked for.
    heaviest: Option<f32>,
    pub found: Vec<Place>,
}

/// What strikes in an impact.
#[derive(Clone, Copy, Default)]
pub(super) struct Striker {
    /// Of the heaviest dynamic body.
    pub mass: f32,
    /// A kinematic body takes part.
    pub is_driven: bool,
}

impl Backing {
    /// Forgets the last step.
    pub fn clear(&mut self) {
        self.firsts.clear();
        self.heaviest = None;
    }

    fn list(&mut self, bundles: &[ContactBundle], slots: &[u32]) {
        self.firsts.resize(slots.len(), NONE);
        self.entries.clear();
        for (bundle, index) in bundles.iter().zip(0..) {
            for (lane, row) in bundle.ends.iter().flat_map(|it| (0..bundle.lanes).zip(it.dynamic)) {
                let next =
                    std::mem::replace(&mut self.firsts[row as usize], self.entries.len() as u32);
                self.entries.push(((index, lane), next));
            }
        }
    }

    /// Leaves in `found` the contacts that back the body in a `row` of the shard, in key order.
    pub fn find(
        &mut self,
        (scene, bundles, slots): (&Scene, &[ContactBundle], &[u32]),
        row: u32,
        striker: Striker,
    ) {
        self.found.clear();
        let mass = |slot: u32| scene.bodies[slot].whole_mass();
        let (slot, limit) = (slots[row as usize], RATIO * mass(slots[row as usize]));
        let heaviest = *self.heaviest.get_or_insert_with(|| {
            let dynamic = slots.iter().filter(|&&it| it != NONE && scene.bodies[it].is_dynamic());
            dynamic.map(|&slot| mass(slot)).fold(0.0, max)
        });
        if heaviest <= limit && !striker.is_driven {
            return;
        } else if self.firsts.is_empty() {
            self.list(bundles, slots);
        }
        let contact = |(bundle, lane): Place| -> &ContactRow {
            &scene.state.contacts[bundles[bundle as usize].rows[lane]]
        };
        let entries =
            std::iter::successors(self.entries.get(self.firsts[row as usize] as usize), |it| {
                self.entries.get(it.1 as usize)
            });
        self.found.extend(entries.map(|entry| entry.0).filter(|&place| {
            let other = partner(contact(place).key.bodies, slot);
            // Between a kinematic body and the level, no impulse would be enough.
            if scene.bodies[other].is_dynamic() {
                striker.is_driven || max(striker.mass, mass(other)) > limit
            } else {
                striker.mass > limit && !striker.is_driven
            }
        }));
        order_by_key(&mut self.found, |&place| contact(place).order());
    }
}
