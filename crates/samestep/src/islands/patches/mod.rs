//! Patches: contact reduction between two bodies, which makes a deck of tiles behave as one slab does.
//!
//! Each pair of colliders has contacts of its own, so a crate on a tiled deck, or a table on the floor, has many that
//! all say the same. They cost time, and solved one after another they fight: a light body between two such sets shivers,
//! and throws a load that lands on it. But if their points lie in a plane, four of them can stand for all
//! (`outline.rs`), as in any manifold. Such contacts are a *patch*, and the solver is shown one in their place.
//!
//! That one stands in the row of a member, the *leader*, for as long as the solver runs. Its impulses are then shared out
//! (`results.rs`), and gathered again in the next step. So the state only ever keeps real contacts, and a patch is scratch.

mod outline;
mod results;

use std::ops::Range;

use super::{Edge, sort_by_key};
use crate::broad_phase::NONE;
use crate::math::{Vec3, max};
use crate::narrow_phase::{BURIED, Drift, SLOPS_PER_MARGIN, spread};
use crate::scene::Scene;
use crate::state::{ContactPoint, ContactRow, UNCOLORED};
use outline::Outline;

/// The normals of a patch differ by no more than this many radians.
const BEND: f32 = 0.01;
/// The flags on which its members agree.
const ALIKE: u8 = ContactRow::SWEPT | ContactRow::EMBEDDED;

struct Member {
    slot: u32,
    edge: u32,
    /// Among [`Patches::points`].
    points: Range<usize>,
}

struct Patch {
    slot: u32,
    /// The leader as it really is.
    leader: ContactRow,
    members: Range<usize>,
    outline: Outline,
    /// What takes its [`Patches::points`] to the leader's anchors.
    shift: Vec3,
}

#[derive(Default)]
pub(crate) struct Patches {
    all: Vec<Patch>,
    members: Vec<Member>,
    /// With their gaps as they are now. They are measured from the smaller dynamic body, on which they move least.
    points: Vec<ContactPoint>,
    /// By node, as far as the last in a patch: how many of its contacts have no edge.
    absorbed: Vec<u32>,
    /// The edges between bodies that may have more.
    pieces: Vec<u32>,
}

impl Patches {
    #[inline]
    pub fn absorbed(&self, node: u32) -> u32 {
        self.absorbed.get(node as usize).copied().unwrap_or(0)
    }

    /// Leaves one edge for each patch, and puts its contact in the leader's row. There are none unless the edges
    /// `have_pieces`: one is not the first manifold of its bodies' first colliders.
    #[inline(never)]
    pub(super) fn merge(&mut self, scene: &mut Scene, edges: &mut Vec<Edge>, have_pieces: bool) {
        self.all.clear();
        self.members.clear();
        self.points.clear();
        self.absorbed.clear();
        if !have_pieces {
            return;
        }
        let mut pieces = std::mem::take(&mut self.pieces);
        for (edge, index) in edges.iter().zip(0..) {
            let row = &scene.state.contacts[edge.slot];
            if row.key.bodies.iter().any(|&slot| scene.bodies[slot].proxies.len() > 1) {
                pieces.push(index);
            }
        }
        sort_by_key(&mut pieces, edges, scene);
        let mut rest = &mut pieces[..];
        while let [first, ..] = *rest {
            let bodies = |edge: u32| scene.state.contacts[edges[edge as usize].slot].key.bodies;
            let count = rest.iter().take_while(|&&edge| bodies(edge) == bodies(first)).count();
            let (pair, others) = rest.split_at_mut(count);
            if count > 1 {
                self.merge_pair(scene, edges, pair);
            }
            rest = others;
        }
        pieces.clear();
        self.pieces = pieces;
        edges.retain(|edge| edge.slot != NONE);
    }

    /// The same for all the edges between two bodies, in the order of their keys.
    fn merge_pair(&mut self, scene: &mut Scene, edges: &mut [Edge], pair: &mut [u32]) {
        pair.iter().for_each(|&edge| edges[edge as usize].is_piece = true);
        let mut left = &mut *pair;
        while left.len() > 1 {
            // Those like the first come to the front.
            let row = |edge: u32| &scene.state.contacts[edges[edge as usize].slot];
            let (first, mut count) = (row(left[0]), 1);
            for place in 1..left.len() {
                if are_alike(first, row(left[place])) {
                    left.swap(count, place);
                    count += 1;
                }
            }
            let (alike, others) = left.split_at_mut(count);
            if count > 1 {
                self.try_patch(scene, edges, alike);
            }
            left = others;
        }
        // Contacts that have left a patch are stiffer than it was, and would throw a load off with the depth that it had
        // sunk to. So all that counts as sag (`solver/contact/handover.rs`). No other pair touches without a colour.
        let slots = || pair.iter().map(|&edge| edges[edge as usize].slot).filter(|&it| it != NONE);
        let has_left = |row: &ContactRow| {
            row.color == UNCOLORED && row.ordinal == 0 && row.is(ContactRow::TOUCHING)
        };
        if slots().any(|slot| has_left(&scene.state.contacts[slot])) {
            for slot in slots() {
                let row = &scene.state.contacts[slot];
                let depth = max(-Drift::since(row, scene).lowest(row), 0.0);
                scene.state.contacts.edit(slot).set_sag(depth);
            }
        }
    }

    /// Puts the leaders back as they were, once the solver has run.
    pub fn unmerge(&self, scene: &mut Scene) {
        for patch in &self.all {
            let row = scene.state.contacts.edit(patch.slot);
            *row = ContactRow { color: row.color, ..patch.leader };
        }
    }

    /// Lists some contacts as members, with their points. Tells whether those are measured from the second body.
    fn list(&mut self, scene: &Scene, edges: &[Edge], alike: &[u32]) -> bool {
        let key = scene.state.contacts[edges[alike[0] as usize].slot].key;
        let [a, b] = key.bodies.map(|slot| &scene.bodies[slot]);
        let from_b = !a.is_dynamic() || b.is_dynamic() && b.extent < a.extent;
        for &edge in alike {
            let (slot, start) = (edges[edge as usize].slot, self.points.len());
            let row = &scene.state.contacts[slot];
            let drift = Drift::since(row, scene);
            self.points.extend(row.points().iter().map(|point| ContactPoint {
                anchor: point.anchor - if from_b { row.offset } else { Vec3::ZERO },
                separation: drift.separation(row, point),
            }));
            self.members.push(Member { slot, edge, points: start..self.points.len() });
        }
        from_b
    }

    /// Keeps those of the members from the `first` on that an outline stands for. `None` if they make no patch.
    fn outline(&mut self, scene: &Scene, first: usize) -> Option<Outline> {
        let Member { slot, points, .. } = &self.members[first];
        let ContactRow { normal, slop, .. } = scene.state.contacts[*slot];
        let (outline, mut kept) =
            (Outline::around(&self.points, points.start, normal, slop)?, first);
        let (mut moment, mut load) = (Vec3::ZERO, 0.0);
        for Member { slot, points, .. } in &self.members[first..] {
            for (point, impulse) in
                self.points[points.clone()].iter().zip(scene.state.contacts[*slot].impulses)
            {
                (moment, load) = (moment + point.anchor * impulse, load + impulse);
            }
        }
        let may_tip = load > 0.0 && !outline.is_steady_under(moment / load);
        for place in first..self.members.len() {
            let Member { slot, points, .. } = &self.members[place];
            let row = &scene.state.contacts[*slot];
            // One that has been needed stays by itself while it bears a load, or it would come and go.
            let is_needed = |impulse: f32| may_tip || impulse > 0.0 && row.color != UNCOLORED;
            let mut own = self.points[points.clone()].iter().zip(row.impulses);
            if own.all(|(point, impulse)| outline.stands_for(point, is_needed(impulse))) {
                self.members.swap(kept, place);
                kept += 1;
            } else if outline.corners().iter().any(|corner| points.contains(corner)) {
                return None;
            }
        }
        self.members.truncate(kept);
        (kept > first + 1).then_some(outline)
    }

    /// Makes a patch of some contacts, or of as many as it can.
    fn try_patch(&mut self, scene: &mut Scene, edges: &mut [Edge], alike: &[u32]) {
        let (first_member, first_point) = (self.members.len(), self.points.len());
        let from_b = self.list(scene, edges, alike);
        let Some(outline) = self.outline(scene, first_member) else {
            self.members.truncate(first_member);
            return self.points.truncate(first_point);
        };
        // The last step's leader is the one with a colour.
        let members = &self.members[first_member..];
        let is_colored = |it: &&Member| scene.state.contacts[it.slot].color != UNCOLORED;
        let &Member { slot, edge, .. } = members.iter().find(is_colored).unwrap_or(&members[0]);
        let leader = scene.state.contacts[slot];
        let patch = Patch {
            slot,
            leader,
            members: first_member..self.members.len(),
            outline,
            shift: if from_b { leader.offset } else { Vec3::ZERO },
        };
        let merged = self.stand_in(scene, &patch);

        let (mut whole, mut is_cold) = (edges[edge as usize], true);
        for member in members {
            let part = &mut edges[member.edge as usize];
            (part.slot, whole.touching) = (NONE, whole.touching | part.touching);
            is_cold &= scene.state.contacts[member.slot].color == UNCOLORED;
            if member.slot != slot && part.color != UNCOLORED {
                scene.state.contacts.edit(member.slot).color = UNCOLORED;
            }
        }
        (whole.class, whole.cold) =
            (Edge::class_of(&merged), is_cold && !merged.is(ContactRow::STALE));
        edges[edge as usize] = whole;
        *scene.state.contacts.edit(slot) = merged;
        for node in whole.dynamic.map(|node| node as usize) {
            self.absorbed.resize(self.absorbed.len().max(node + 1), 0);
            self.absorbed[node] += members.len() as u32 - 1;
        }
        self.all.push(patch);
    }

    /// The one contact that the solver is shown. Each corner starts from the impulses of the points that are nearest to it.
    fn stand_in(&self, scene: &Scene, patch: &Patch) -> ContactRow {
        let (leader, corners) = (&patch.leader, patch.outline.corners());
        let mut merged = ContactRow { count: corners.len() as u8, turning: Vec3::ZERO, ..*leader };
        merged.clear_impulses();
        let members = &self.members[patch.members.clone()];
        let normals = members.iter().map(|it| scene.state.contacts[it.slot].normal);
        merged.normal = normals.sum::<Vec3>().normalized().unwrap_or(leader.normal);
        let drift = Drift::since(leader, scene);
        for (index, &corner) in corners.iter().enumerate() {
            let ContactPoint { anchor, separation } = self.points[corner];
            let mut point = ContactPoint { anchor: anchor + patch.shift, separation: 0.0 };
            point.separation = separation - drift.separation(&merged, &point);
            merged.points[index] = point;
        }
        merged.spread = spread(&merged.points.map(|it| it.anchor)[..corners.len()]);
        for member in members {
            let row = &scene.state.contacts[member.slot];
            merged.flags |= row.flags & (ContactRow::CLOSING | ContactRow::STALE);
            merged.friction_impulse += row.friction_impulse;
            merged.twist_impulse += row.twist_impulse;
            merged.rolling_impulse += row.rolling_impulse;
            merged.set_sag(max(row.sag(), merged.sag()));
            for (point, impulse) in member.points.clone().zip(row.impulses).filter(|it| it.1 > 0.0)
            {
                let distance = |corner: usize| {
                    (self.points[corners[corner]].anchor - self.points[point].anchor)
                        .length_squared()
                };
                let nearest = (1..corners.len())
                    .fold(0, |a, b| if distance(b) < distance(a) { b } else { a });
                merged.impulses[nearest] += impulse;
            }
        }
        merged
    }
}

/// Whether two contacts between the same bodies face the same way, were built at about the same place, and are of one
/// material.
fn are_alike(a: &ContactRow, b: &ContactRow) -> bool {
    let (margin, numbers) = (a.slop * SLOPS_PER_MARGIN, |row: &ContactRow| {
        [row.slop, row.static_friction, row.dynamic_friction, row.restitution]
    });
    (a.normal - b.normal).length_squared() <= BEND * BEND
        && (a.offset - b.offset).length_squared() <= margin * margin
        && (a.flags ^ b.flags) & ALIKE == 0
        && numbers(a) == numbers(b)
        && a.surface_velocity == b.surface_velocity
        && (a.rolling_arm > 0.0) == (b.rolling_arm > 0.0)
        && max(a.points[0].separation, b.points[0].separation) < BURIED
}
