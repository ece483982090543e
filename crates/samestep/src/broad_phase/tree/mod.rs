//! The broad phase's dynamic AABB tree: a four-wide bounding-volume hierarchy (BVH).
//!
//! The usual dynamic tree inserts by surface area and repairs itself by rotations, so its quality
//! depends on its history. This one is a linear BVH that is edited in place. Each box has a key,
//! its place on a Morton curve (`key`), and the tree is the radix tree of those keys, two bits a
//! level. A node exists only where keys differ, and holds the exact bounds of each child.
//!
//! - *Insert* follows the key's digits down. If the slot is taken, a new node forks at the highest
//!   digit in which the two keys differ.
//! - *Remove* empties the slot, and splices out a node that is left with one child.
//! - *Update* only writes the bounds if the new key leads to the same slot. Otherwise it removes
//!   the box, and inserts it under the lowest ancestor that covers the key.
//!
//! Each then refits the bounds upwards, until they no longer change, or a large batch of them has
//! the whole tree refitted once. The tree's shape depends only on the boxes that it holds now. So no
//! order of insertion, run of updates or rollback can wear it out, it never needs a rebuild, and the
//! width of the key bounds the length of an edit's path.
//!
//! Source: Lauterbach, Garland, Sengupta, Luebke and Manocha, "Fast BVH construction on GPUs",
//! 2009.

mod key;
mod search;
#[cfg(test)]
mod tests;

use crate::math::Aabb;
use crate::math::branch::{Branch, Child, LANES, Slot};
use crate::reserve::Reserve;
use key::MortonKey;
pub(super) use search::{Test, path};

/// The only node that may have fewer than two children.
const ROOT: u32 = 0;
/// A refit upwards costs about as much as this many nodes do in a pass over the whole tree.
const NODES_PER_REFIT: usize = 3;

/// Boxes under small, dense ids that the caller chooses.
#[derive(Clone, Default)]
pub(crate) struct Tree {
    nodes: Vec<Branch>,
    /// For each node, a key whose digits above the node's own are shared by all beneath it.
    prefixes: Vec<MortonKey>,
    free: Vec<u32>,
    /// Where each id is.
    leaves: Vec<Slot>,
    /// In a batch of edits, how many more refits are worth their cost. After those, all wait for its end.
    refits_left: Option<usize>,
}

impl Tree {
    /// Adds a box under an id that is not in the tree.
    pub fn insert(&mut self, id: u32, bounds: Aabb) {
        if self.nodes.is_empty() {
            self.allocate(MortonKey::default(), MortonKey::TOP_DIGIT);
        }
        if self.leaves.len() <= id as usize {
            self.leaves.reserve_for(id as usize + 1);
            self.leaves.resize(id as usize + 1, Slot::NOWHERE);
        }
        debug_assert!(!self.contains(id));
        self.insert_below(ROOT, id, MortonKey::new(id, bounds), bounds);
    }

    /// Replaces the box of an id that is in the tree.
    pub fn update(&mut self, id: u32, bounds: Aabb) {
        let key = MortonKey::new(id, bounds);
        let slot = self.leaves[id as usize];
        if self.covers(slot.node(), key) && self.slot_for(slot.node(), key) == slot {
            self.node_mut(slot.node()).set_bounds(slot.lane(), bounds);
            self.refit(slot.node());
            return;
        }
        let mut node = self.detach(id);
        while !self.covers(node, key) {
            node = self.node(node).parent.node();
        }
        self.insert_below(node, id, key, bounds);
    }

    /// No search may come before the batch ends.
    pub fn begin_batch(&mut self) {
        self.refits_left = self.refits_left.or(Some(self.nodes.len() / NODES_PER_REFIT));
    }

    pub fn end_batch(&mut self) {
        if self.refits_left.take() == Some(0) && !self.nodes.is_empty() {
            self.refit_below(ROOT);
        }
    }

    /// Takes out all, and keeps the memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.prefixes.clear();
        self.free.clear();
        self.leaves.clear();
    }

    /// Takes out an id that is in the tree.
    pub fn remove(&mut self, id: u32) {
        self.detach(id);
    }

    pub fn contains(&self, id: u32) -> bool {
        self.leaves.get(id as usize).is_some_and(|&slot| slot != Slot::NOWHERE)
    }

    /// The box of an id that is in the tree.
    #[cfg(test)]
    pub fn bounds(&self, id: u32) -> Aabb {
        let slot = self.leaves[id as usize];
        self.node(slot.node()).bounds(slot.lane())
    }

    fn insert_below(&mut self, mut node: u32, id: u32, key: MortonKey, bounds: Aabb) {
        let (slot, occupant) = loop {
            let slot = self.slot_for(node, key);
            match self.node(node).child(slot.lane()) {
                Child::Node(next) if self.covers(next, key) => node = next,
                occupant => break (slot, occupant),
            }
        };
        let occupant_bounds = self.node(node).bounds(slot.lane());
        let occupant_key = match occupant {
            Child::Empty => None,
            Child::Leaf(other) => Some(MortonKey::new(other, occupant_bounds)),
            Child::Node(other) => Some(self.prefixes[other as usize]),
        };
        if let Some(occupant_key) = occupant_key {
            let fork = self.allocate(key, key.first_difference(occupant_key));
            self.attach(self.slot_for(fork, occupant_key), occupant, occupant_bounds);
            self.attach(self.slot_for(fork, key), Child::Leaf(id), bounds);
            self.attach(slot, Child::Node(fork), bounds.union(occupant_bounds));
        } else {
            self.attach(slot, Child::Leaf(id), bounds);
        }
        self.refit(node);
    }

    /// Removes a leaf and returns the lowest node above it that is still in the tree.
    fn detach(&mut self, id: u32) -> u32 {
        let slot = std::mem::replace(&mut self.leaves[id as usize], Slot::NOWHERE);
        self.attach(slot, Child::Empty, Aabb::EMPTY);
        let mut survivor = slot.node();
        let node = self.node(survivor);
        if survivor != ROOT
            && let Some(lane) = node.only_lane()
        {
            let parent = node.parent;
            self.attach(parent, node.child(lane), node.bounds(lane));
            self.free.push(survivor);
            survivor = parent.node();
        }
        self.refit(survivor);
        survivor
    }

    fn attach(&mut self, slot: Slot, child: Child, bounds: Aabb) {
        let node = self.node_mut(slot.node());
        node.set_child(slot.lane(), child);
        node.set_bounds(slot.lane(), bounds);
        match child {
            Child::Empty => {}
            Child::Leaf(id) => self.leaves[id as usize] = slot,
            Child::Node(index) => self.node_mut(index).parent = slot,
        }
    }

    /// Makes the bounds above a changed node exact again.
    fn refit(&mut self, mut node: u32) {
        match &mut self.refits_left {
            Some(0) => return,
            Some(left) => *left -= 1,
            None => {}
        }
        while node != ROOT {
            let (slot, bounds) = (self.node(node).parent, self.node(node).total_bounds());
            node = slot.node();
            if self.node(node).bounds(slot.lane()) == bounds {
                return;
            }
            self.node_mut(node).set_bounds(slot.lane(), bounds);
        }
    }

    /// Makes all bounds under a node exact, and returns their union.
    fn refit_below(&mut self, node: u32) -> Aabb {
        for lane in 0..LANES {
            if let Child::Node(child) = self.node(node).child(lane) {
                let bounds = self.refit_below(child);
                self.node_mut(node).set_bounds(lane, bounds);
            }
        }
        self.node(node).total_bounds()
    }

    fn allocate(&mut self, prefix: MortonKey, digit: u32) -> u32 {
        let mut node = Branch::EMPTY;
        node.digit = digit;
        if let Some(index) = self.free.pop() {
            self.nodes[index as usize] = node;
            self.prefixes[index as usize] = prefix;
            return index;
        }
        self.nodes.reserve_for(self.nodes.len() + 1);
        self.nodes.push(node);
        self.prefixes.reserve_for(self.nodes.capacity());
        self.prefixes.push(prefix);
        // Room for every node to be freed, so that removal never allocates.
        self.free.reserve_for(self.nodes.capacity());
        self.nodes.len() as u32 - 1
    }

    fn covers(&self, node: u32, key: MortonKey) -> bool {
        key.agrees_above(self.prefixes[node as usize], self.node(node).digit)
    }

    fn slot_for(&self, node: u32, key: MortonKey) -> Slot {
        Slot::new(node, key.digit(self.node(node).digit))
    }

    #[inline]
    fn node(&self, index: u32) -> &Branch {
        &self.nodes[index as usize]
    }

    fn node_mut(&mut self, index: u32) -> &mut Branch {
        &mut self.nodes[index as usize]
    }
}
