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
//! are all in one place and each corrects it anew, so they count as p contacts with bodies of p w′.
//!
//! Its contacts with the level come last in a pass, and start no wave. They share its mass only among
//! themselves, or the very contacts that bear the whole load would be the softest.

use super::{Graph, Kind};
use crate::math::max;
use crate::reserve::Reserve;
use crate::scene::{BodySet, Scene};

/// The most that the model finds stable. It is what six contacts with equal bodies add up to.
const MOST_SHARES: f32 = 3.0;
/// A body is much larger than one that has under this share of its reach.
const SMALL: f32 = 0.5;
/// Shares are counted in whole units of one over this, so that their order is of no account.
const UNITS: f32 = 1024.0;

/// What a body's contacts multiply its inverse mass by.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    /// Those with other dynamic bodies.
    pub on_bodies: f32,
    pub on_level: f32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    inverse_mass: f32,
    extent: f32,
    /// Its contacts that touch, and the sum of its shares in those.
    contacts: u32,
    shares: u32,
    /// Those of its contacts that are with the level.
    feet: u32,
}

impl Node {
    #[inline]
    fn touch(&mut self, other: Self, points: u32) {
        let rows = if other.extent < SMALL * self.extent { points } else { 1 };
        let share = self.inverse_mass / (self.inverse_mass + rows as f32 * other.inverse_mass);
        self.contacts += rows;
        self.feet += u32::from(other.inverse_mass == 0.0);
        self.shares = self.shares.saturating_add(rows * (UNITS * share) as u32);
    }

    #[inline]
    fn split(&self) -> Split {
        let (contacts, shares) = (self.contacts as f32, self.shares as f32 * (1.0 / UNITS));
        if shares <= MOST_SHARES {
            return Split { on_bodies: 1.0, on_level: 1.0 };
        }
        // The others' inverse masses are taken to be alike: w′ / w is then contacts ÷ shares − 1.
        let on_bodies = max(contacts / MOST_SHARES - contacts / shares + 1.0, 1.0);
        Split { on_bodies, on_level: max(self.feet as f32 / MOST_SHARES, 1.0) }
    }
}

#[derive(Default)]
pub(crate) struct Splitting {
    nodes: Vec<Node>,
    splits: Vec<Split>,
}

impl Splitting {
    /// The split of each node.
    pub fn assess(&mut self, scene: &Scene, set: &BodySet, graph: &Graph) -> &[Split] {
        self.nodes.clear();
        self.nodes.reserve_for(set.nodes());
        self.nodes.push(Node { extent: f32::INFINITY, ..Node::default() });
        self.nodes.extend(set.slots().iter().map(|&slot| {
            let body = &scene.bodies[slot];
            Node { inverse_mass: body.mass.inverse_mass, extent: body.extent, ..Node::default() }
        }));
        for edge in graph.edges[Kind::Contact].iter().filter(|edge| edge.touching) {
            let [a, b] = edge.dynamic.map(|node| node as usize);
            let ends = [self.nodes[a], self.nodes[b]];
            self.nodes[a].touch(ends[1], edge.points());
            self.nodes[b].touch(ends[0], edge.points());
        }
        // Node 0 stands for all that does not move, and is never split.
        self.nodes[0] = Node::default();
        self.splits.clear();
        self.splits.reserve_for(set.nodes());
        self.splits.extend(self.nodes.iter().map(Node::split));
        &self.splits
    }
}
