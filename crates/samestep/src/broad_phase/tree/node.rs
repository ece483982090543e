//! A node: four children, and its place in the tree.

use std::ops::{Deref, DerefMut};

use crate::math::branch::{Branch, LANES};
use crate::math::{Aabb, max, min};

/// One lane of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot(u32);

impl Slot {
    pub const NOWHERE: Self = Self(u32::MAX);

    pub fn new(node: u32, lane: usize) -> Self {
        Self(node * LANES as u32 + lane as u32)
    }

    pub fn node(self) -> u32 {
        self.0 / LANES as u32
    }

    pub fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}

/// Two cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Node {
    branch: Branch,
    pub parent: Slot,
    /// The position of the key's digit that picks a lane.
    pub digit: u32,
}

impl Deref for Node {
    type Target = Branch;
    fn deref(&self) -> &Branch {
        &self.branch
    }
}

impl DerefMut for Node {
    fn deref_mut(&mut self) -> &mut Branch {
        &mut self.branch
    }
}

impl AsRef<Branch> for Node {
    fn as_ref(&self) -> &Branch {
        self
    }
}

impl Node {
    pub fn new(digit: u32) -> Self {
        Self { branch: Branch::EMPTY, parent: Slot::NOWHERE, digit }
    }

    /// The lane in use, if exactly one is.
    pub fn only_lane(&self) -> Option<usize> {
        self.used().is_power_of_two().then(|| self.used().trailing_zeros() as usize)
    }

    #[inline]
    pub fn total_bounds(&self) -> Aabb {
        let [low, high] = &self.corners;
        Aabb {
            min: low.map(|[a, b, c, d]| min(min(a, b), min(c, d))).into(),
            max: high.map(|[a, b, c, d]| max(max(a, b), max(c, d))).into(),
        }
    }
}
