//! Mass splitting, which keeps many contacts on one light body from shaking it.
//!
//! Each contact is solved as if it had its two bodies to itself. With thirty boxes on a light tray, each
//! undoes the last one's work on the tray, and the error runs round the colours as a wave, which warm
//! starting feeds: by a linear model, 30% more in each substep. So each contact is shown only a part of
//! such a body's mass (after Tonge et al., "Mass Splitting for Jitter-Free Parallel Rigid Body
//! Simulation", 2012). The impulses that it settles on are the same, and it gets there by smaller steps.
//!
//! A body of inverse mass w, split f ways, takes the share w / (f w + w′) of a correction against one of
//! w′. It is split just so far that those shares add up to [`MOST_SHARES`], so a heavy body, or one in
//! a heap of its like, stays whole. To a body that is much larger than the patch, the p points of a contact
//! are all in one place and each corrects it anew, so they count as p contacts with bodies of p w′. That
//! goes for all points between the two, however many colliders those are on.
//!
//! Its contacts with the level come last in a pass, and start no wave. They share its mass only among
//! themselves, or the very contacts that bear the whole load would be the softest. To the others they count as one.

use super::{Graph, Kind};
use crate::math::max;
use crate::reserve::Reserve;
use crate::scene::{BodySet, Scene};
use crate::sort::put_in_order;

/// The most that the model finds stable. It is what six contacts with equal bodies add up to.
const MOST_SHARES: f32 = 3.0;
/// A body is much larger than one that has under this share of its reach.
const SMALL: f32 = 0.5;
/// A tray is split more ways than this.
const TRAY: f32 = 4.0;
/// A body is light against one with under this share of its inverse mass.
const LIGHT: f32 = 0.25;
/// Shares are counted in whole units of one over this, so that their order is of no account.
const UNITS: f32 = 1024.0;

/// What a body's contacts multiply its inverse mass by.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    /// Those with other dynamic bodies.
    pub on_bodies: f32,
    pub on_level: f32,
    /// It is light under its load, and split many ways for that. A lump that only has many contacts with its like is not.
    pub is_tray: bool,
}

#[derive(Clone, Copy, Default)]
struct Node {
    inverse_mass: f32,
    extent: f32,
    has_pieces: bool,
    /// Its contacts that touch, and the sum of its shares in those.
    contacts: u32,
    shares: u32,
    /// Those of its contacts that are not the first with a body that it is not light against.
    repeats: u32,
    /// Those that are with the level.
    feet: u16,
}

impl Node {
    /// Counts a contact that has some `points`, of `all` that the two bodies have. It may be a `repeat`.
    #[inline]
    fn touch(&mut self, other: Self, [points, all]: [u32; 2], is_repeat: bool) {
        let [rows, all] = if other.extent < SMALL * self.extent { [points, all] } else { [1; 2] };
        let share = self.inverse_mass / (self.inverse_mass + all as f32 * other.inverse_mass);
        let is_foot = other.inverse_mass == 0.0;
        let rows = if is_foot & (self.feet > 0) { 0 } else { rows };
        self.contacts += rows;
        let is_peer = other.inverse_mass > LIGHT * self.inverse_mass;
        self.repeats += if is_repeat & is_peer { rows } else { 0 };
        self.feet = self.feet.saturating_add(is_foot.into());
        self.shares = self.shares.saturating_add(rows * (UNITS * share) as u32);
    }

    #[inline]
    fn split(&self) -> Split {
        let (contacts, shares) = (self.contacts as f32, self.shares as f32 * (1.0 / UNITS));
        // The others' inverse masses are taken to be alike: w′ / w is then contacts ÷ shares − 1.
        let ways = || max(contacts / MOST_SHARES - contacts / shares + 1.0, 1.0);
        let on_bodies = if shares <= MOST_SHARES { 1.0 } else { ways() };
        Split {
            on_bodies,
            is_tray: on_bodies * (contacts - self.repeats as f32) > TRAY * contacts,
            on_level: max(f32::from(self.feet) / MOST_SHARES, 1.0),
        }
    }
}

#[derive(Default)]
pub(crate) struct Splitting {
    nodes: Vec<Node>,
    splits: Vec<Split>,
    /// The nodes and the points of each contact whose two bodies may have more.
    pieces: Vec<([u32; 2], u32)>,
}

impl Splitting {
    /// The split of each node, unless there are no contacts.
    pub fn assess(&mut self, scene: &Scene, set: &BodySet, graph: &Graph) -> &[Split] {
        if graph.edges[Kind::Contact].is_empty() {
            return &[];
        }
        self.nodes.clear();
        self.nodes.reserve_for(set.nodes());
        self.nodes.push(Node { extent: f32::INFINITY, ..Node::default() });
        self.nodes.extend(set.slots().iter().map(|&slot| {
            let body = &scene.bodies[slot];
            let (inverse_mass, has_pieces) = (body.mass.inverse_mass, body.proxies.len() > 1);
            Node { inverse_mass, extent: body.extent, has_pieces, ..Node::default() }
        }));
        let Self { nodes, pieces, .. } = self;
        pieces.clear();
        for edge in graph.edges[Kind::Contact].iter().filter(|edge| edge.touching) {
            let [a, b] = edge.dynamic;
            if edge.is_free() & (nodes[a as usize].has_pieces | nodes[b as usize].has_pieces) {
                pieces.push((edge.dynamic, edge.points()));
            } else {
                touch(nodes, edge.dynamic, [edge.points(); 2], false);
            }
        }
        put_in_order(pieces);
        for pair in pieces.chunk_by(|a, b| a.0 == b.0) {
            let all = pair.iter().map(|it| it.1).sum();
            for (index, &(ends, points)) in pair.iter().enumerate() {
                touch(nodes, ends, [points, all], index > 0);
            }
        }
        // Node 0 stands for all that does not move, and is never split.
        self.nodes[0] = Node::default();
        self.splits.clear();
        self.splits.reserve_for(set.nodes());
        self.splits.extend(self.nodes.iter().map(Node::split));
        &self.splits
    }
}

#[inline]
fn touch(nodes: &mut [Node], [a, b]: [u32; 2], points: [u32; 2], is_repeat: bool) {
    let ends = [nodes[a as usize], nodes[b as usize]];
    nodes[a as usize].touch(ends[1], points, is_repeat);
    nodes[b as usize].touch(ends[0], points, is_repeat);
}
