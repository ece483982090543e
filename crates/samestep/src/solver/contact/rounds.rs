//! The contacts of a *hub*: a deck, a tray or a hold that has more of them than there are colours.
//!
//! One after another, they would each take a whole bundle. But each does little to the hub, since that is heavy or has
//! its mass split (`islands/splitting.rs`). So they are solved in *rounds*. All contacts of a round start from the same
//! velocities, and what they change is then added up: a step of Jacobi's method, where a colour takes one of
//! Gauss–Seidel's. That overshoots if together they correct a body by more than its error. So each contact has a
//! *share* of each of its bodies, and a round takes no more than all of any.
//!
//! Contacts choose in the order of their keys, and look at their own two bodies alone, as they do for colours.

use super::bundle::ContactBundle;
use crate::broad_phase::NONE;
use crate::islands::Edge;
use crate::math::{Vec3, both, max};
use crate::simd::BUNDLE;
use crate::solver::bodies::Velocity;
use crate::solver::context::Context;
use crate::solver::gather::BodyRows;
use crate::sort::put_in_order;

/// All of a body, in the units that shares are counted in.
const WHOLE: u8 = u8::MAX;

#[derive(Default)]
pub(super) struct Rounds {
    /// For each round in turn, by the shard's row: the shares that are taken.
    taken: Vec<u8>,
    /// Each contact's round, and its place in key order.
    places: Vec<(u32, u32)>,
    members: Vec<u32>,
    /// A row, and what one contact adds to its velocity and its spin.
    changes: Vec<(u32, [Vec3; 2])>,
}

impl Rounds {
    /// Gives each contact, in key order, the first round that has room, and tells `add` each round in that order. The
    /// shard has so many `rows`.
    pub fn deal(
        &mut self,
        indices: &[u32],
        edges: &[Edge],
        (context, rows): (&Context, usize),
        add: &mut dyn FnMut(&[u32]),
    ) {
        self.taken.clear();
        self.places.clear();
        let (mut round, mut last) = (0, [NONE; 2]);
        for (&index, place) in indices.iter().zip(0..) {
            let edge = &edges[index as usize];
            let shares = shares(edge, context);
            // One between the same two bodies as the last is not likely to fit any earlier.
            let bodies = context.scene.state.contacts[edge.slot].key.bodies;
            if std::mem::replace(&mut last, bodies) != bodies {
                round = 0;
            }
            let ends = both(|side| context.places[edge.dynamic[side] as usize].1 as usize);
            loop {
                self.taken.resize(self.taken.len().max((round + 1) * rows), 0);
                let taken = &mut self.taken[round * rows..];
                if let [Some(a), Some(b)] = both(|side| taken[ends[side]].checked_add(shares[side]))
                {
                    (taken[ends[0]], taken[ends[1]]) = (a, b);
                    break self.places.push((round as u32, place));
                }
                round += 1;
            }
        }
        put_in_order(&mut self.places);
        for round in self.places.chunk_by(|a, b| a.0 == b.0) {
            self.members.clear();
            self.members.extend(round.iter().map(|it| indices[it.1 as usize]));
            add(&self.members);
        }
    }

    /// Takes a `pass` over the bundles of a round.
    pub fn run(
        &mut self,
        bundles: &mut [ContactBundle],
        rows: &BodyRows,
        pass: &dyn Fn(&mut [ContactBundle], &BodyRows),
    ) {
        for bundle in bundles {
            // Each end of each lane writes to a place of its own. As ever, 0 is for a body that nothing moves.
            let place = |side: usize, lane: usize| 1 + side * BUNDLE + lane;
            let own = both(|side| {
                let aside = std::array::from_fn(|lane| place(side, lane) as u32);
                std::mem::replace(&mut bundle.ends[side].dynamic, aside)
            });
            let mut answers = [Velocity::default(); 1 + 2 * BUNDLE];
            pass(std::slice::from_mut(bundle), &rows.writing_to(&mut answers));
            [bundle.ends[0].dynamic, bundle.ends[1].dynamic] = own;
            for lane in 0..bundle.lanes {
                for side in (0..2).filter(|&side| own[side][lane] != 0) {
                    let (old, new) = (rows.body(own[side][lane]).0, answers[place(side, lane)]);
                    let change = [new.linear - old.linear, new.angular - old.angular];
                    self.changes.push((own[side][lane], change));
                }
            }
        }
        for (row, [linear, angular]) in self.changes.drain(..) {
            let old = rows.body(row).0;
            let (linear, angular) = (old.linear + linear, old.angular + angular);
            rows.set_velocity(row, Velocity { linear, angular, ..old });
        }
    }
}

/// How much of an error in each body's velocity a contact corrects, at most.
///
/// With the inverse masses w at the contact and w′ of the other body, split f and f′ ways, p points correct
/// p w / (f w + p f′ w′) of it. The friction against twisting and rolling is one such point, with the inverse moments
/// for w. It takes nearly all of a crate on a wide deck, however light that is.
fn shares(edge: &Edge, context: &Context) -> [u8; 2] {
    let (scene, points) = (context.scene, edge.points() as f32);
    let row = &scene.state.contacts[edge.slot];
    let (arms, splits) = (row.arms(), both(|side| context.split(edge, side)));
    let masses = both(|side| &scene.bodies[row.key.bodies[side]].mass);
    // The least f′ w′ in any direction: for moving, and for turning.
    let yielding = |side: usize| {
        let (mass, locks) = (masses[side], scene.state.bodies[row.key.bodies[side]].locks);
        let turning =
            if locks.rotation == [false; 3] { mass.inverse_moments.min_element() } else { 0.0 };
        let split = if edge.dynamic[side] != 0 { splits[side] } else { 0.0 };
        [split * mass.inverse_mass(locks).min_element(), split * turning]
    };
    both(|side| {
        let squared = arms[side].length_squared() + row.spread[0] + row.spread[1];
        let turning = masses[side].inverse_moments.max_element();
        let (moving, other) = (masses[side].inverse_mass + turning * squared, yielding(1 - side));
        let share = max(
            turning / (splits[side] * turning + other[1]),
            points * moving / (splits[side] * moving + points * other[0]),
        );
        // The cast rounds down, stops at a whole, and makes nothing of the 0 ÷ 0 of an infinite mass.
        if edge.dynamic[side] == 0 { 0 } else { (share * f32::from(WHOLE) + 1.0) as u8 }
    })
}
