//! What the broad phase's tree and a mesh's have in common: four children, whose boxes are tested at once.

use fearless_simd::{f32x4, i32x4, prelude::*};

use super::{Aabb, Vec3, max, min};
use crate::sieve::Sieve;
use crate::simd::{baseline, greatest, least, prefetch_item};

pub(crate) const LANES: usize = 4;
const LEAF_BIT: u32 = 1 << 31;
const NO_CHILD: u32 = u32::MAX;
/// How many nodes, and how many leaves, a search holds at once.
pub(crate) const BATCH: usize = 64;
/// How many nodes a cast opens at once. It may never need those that lie behind the first.
const CAST_BATCH: usize = Sieve::SIZE / LANES;
/// How much of a leaf's item a cast asks for ahead of its visit.
const ITEM_BYTES: usize = 192;
/// The relative error allowed for in a cast. It is far above the rounding of the slab test, so that
/// the caller's own rounding cannot put a hit outside its box either.
pub(crate) const CAST_SLACK: f32 = 1e-5;

/// Four points, by axis and lane.
pub(crate) type Points = [[f32; LANES]; 3];
/// Four boxes: the low corners, then the high corners.
pub(crate) type Boxes = [Points; 2];

#[inline(always)]
pub(crate) fn point([x, y, z]: &Points, lane: usize) -> Vec3 {
    Vec3::new(x[lane % LANES], y[lane % LANES], z[lane % LANES])
}

#[inline(always)]
pub(crate) fn set_point([x, y, z]: &mut Points, lane: usize, point: Vec3) {
    [x[lane], y[lane], z[lane]] = point.to_array();
}

#[derive(Clone, Copy)]
pub(crate) enum Child {
    Empty,
    Leaf(u32),
    Node(u32),
}

/// It fills two cache lines. The bounds of an empty lane are [`Aabb::EMPTY`].
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Branch {
    pub corners: Boxes,
    children: [u32; LANES],
    /// In a tree that is edited: the lane above it, and the position of the key's digit that picks one below.
    pub parent: Slot,
    pub digit: u32,
}

/// One lane of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slot(u32);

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

impl Branch {
    pub const EMPTY: Self = Self {
        corners: [[[f32::MAX; LANES]; 3], [[f32::MIN; LANES]; 3]],
        children: [NO_CHILD; LANES],
        parent: Slot::NOWHERE,
        digit: 0,
    };

    #[inline]
    pub fn child(&self, lane: usize) -> Child {
        match self.children[lane] {
            index if index < LEAF_BIT => Child::Node(index),
            NO_CHILD => Child::Empty,
            id => Child::Leaf(id - LEAF_BIT),
        }
    }

    pub fn set_child(&mut self, lane: usize, child: Child) {
        self.children[lane] = match child {
            Child::Empty => NO_CHILD,
            Child::Leaf(id) => id + LEAF_BIT,
            Child::Node(index) => index,
        };
    }

    /// A bit for each lane that has a child.
    #[inline]
    pub fn used(&self) -> u32 {
        (0..LANES).fold(0, |bits, lane| bits | u32::from(self.children[lane] != NO_CHILD) << lane)
    }

    /// The lane in use, if exactly one is.
    pub fn only_lane(&self) -> Option<usize> {
        self.used().is_power_of_two().then(|| self.used().trailing_zeros() as usize)
    }

    #[inline]
    pub fn total_bounds(&self) -> Aabb {
        let lowest = |[a, b, c, d]: [f32; LANES]| min(min(a, b), min(c, d));
        let highest = |[a, b, c, d]: [f32; LANES]| max(max(a, b), max(c, d));
        let [low, high] = self.corners;
        Aabb {
            min: Vec3::new(lowest(low[0]), lowest(low[1]), lowest(low[2])),
            max: Vec3::new(highest(high[0]), highest(high[1]), highest(high[2])),
        }
    }

    #[inline]
    pub fn bounds(&self, lane: usize) -> Aabb {
        Aabb { min: point(&self.corners[0], lane), max: point(&self.corners[1], lane) }
    }

    #[inline]
    pub fn set_bounds(&mut self, lane: usize, bounds: Aabb) {
        set_point(&mut self.corners[0], lane, bounds.min);
        set_point(&mut self.corners[1], lane, bounds.max);
    }
}

/// A bit for each lane whose box overlaps or touches `region`.
#[inline(always)]
pub(crate) fn overlapping([low, high]: &Boxes, region: &Aabb) -> u32 {
    let simd = baseline();
    let meet = |axis: usize| {
        f32x4::simd_from(simd, low[axis]).simd_le(region.max[axis])
            & f32x4::simd_from(simd, high[axis]).simd_ge(region.min[axis])
    };
    (meet(0) & meet(1) & meet(2)).to_bitmask() as u32
}

/// The highest bit of each lane.
#[inline(always)]
pub(crate) fn top_bits(words: &[u32; LANES]) -> u32 {
    let words: [i32; LANES] = bytemuck::must_cast(*words);
    i32x4::simd_from(baseline(), words).simd_lt(0).to_bitmask() as u32
}

/// A box that moves along a line, prepared for the slab test.
pub(crate) struct SweptBox {
    leading_corner: Points,
    trailing_corner: Points,
    inverse_direction: Points,
    backwards: [bool; 3],
}

impl SweptBox {
    #[inline]
    pub fn new(start: Aabb, direction: Vec3) -> Self {
        let backwards = direction.to_array().map(f32::is_sign_negative);
        let corner = |is_leading: bool| {
            let side =
                |axis: usize| if backwards[axis] == is_leading { start.min } else { start.max };
            std::array::from_fn(|axis| [side(axis)[axis]; LANES])
        };
        Self {
            leading_corner: corner(true),
            trailing_corner: corner(false),
            inverse_direction: std::array::from_fn(|axis| [1.0 / direction[axis]; LANES]),
            backwards,
        }
    }

    /// A lower bound on the distance at which each lane's box is entered, and a bit for each that is met.
    ///
    /// On each axis the boxes overlap from `(near - leading) / direction` until `(far - trailing) /
    /// direction`. They meet if the latest entry is no later than the earliest exit.
    #[inline(always)]
    pub fn enters(&self, boxes: &Boxes, limit: f32) -> ([f32; LANES], u32) {
        let simd = baseline();
        let (mut enter, mut leave) = (f32x4::splat(simd, 0.0), f32x4::splat(simd, limit));
        for (axis, &backwards) in self.backwards.iter().enumerate() {
            let load = |points: &Points| f32x4::simd_from(simd, points[axis]);
            let (near, far) = (&boxes[usize::from(backwards)], &boxes[usize::from(!backwards)]);
            let inverse = load(&self.inverse_direction);
            let early = inverse * (1.0 - CAST_SLACK);
            // Sliding along a face gives NaN, which is dropped in this order.
            enter = greatest((load(near) - load(&self.leading_corner)) * early, enter);
            leave = least((load(far) - load(&self.trailing_corner)) * inverse, leave);
        }
        (enter.into(), enter.simd_le(leave).to_bitmask() as u32)
    }
}

/// Visits the leaves under a `root` whose boxes overlap or touch `region`.
///
/// Which lanes overlap is as good as random, so a branch on that would cost more than the test. Instead
/// every child is written to both lists, and the length of the right one grows if it is wanted. Going
/// breadth first then lets the processor work on several nodes at once.
pub(crate) fn for_each_overlap(
    nodes: &[Branch],
    root: u32,
    region: &Aabb,
    visit: &mut dyn FnMut(u32),
) {
    let (mut queue, mut leaves) = ([root; BATCH], [0; BATCH]);
    let (mut done, mut queued, mut found) = (0, 1, 0);
    while done < queued && queued.max(found) + LANES <= BATCH {
        let Branch { corners, children, .. } = &nodes[queue[done % BATCH] as usize];
        let met = overlapping(corners, region);
        let not_nodes = top_bits(children);
        prefetch_children(nodes, children);
        done += 1;
        queued += pick(children, met & !not_nodes, &mut queue[queued..queued + LANES]);
        found += pick(children, met & not_nodes, &mut leaves[found..found + LANES]);
    }
    for &leaf in leaves[..found].iter().filter(|&&leaf| leaf != NO_CHILD) {
        visit(leaf - LEAF_BIT);
    }
    queue[done..queued].iter().for_each(|&node| for_each_overlap(nodes, node, region, visit));
}

/// Asks for those that are nodes, before it is known which are wanted.
#[inline(always)]
fn prefetch_children(nodes: &[Branch], children: &[u32; LANES]) {
    children.iter().for_each(|&child| prefetch_item(nodes, child, size_of::<Branch>()));
}

/// Writes the children that have a bit in `wanted` to the front of a `list`, and counts them.
#[inline(always)]
fn pick<T: Copy>(children: &[T; LANES], wanted: u32, list: &mut [T]) -> usize {
    (0..LANES).fold(0, |count, lane| {
        list[count] = children[lane];
        count + (wanted >> lane & 1) as usize
    })
}

/// Visits the leaves under a `node` that a `path` meets within a `limit`, roughly from near to far. Each visit
/// is told the limit, and gives the new one. It must be finite.
/// A leaf's number is that of one of the `items`, which its visit will read.
///
/// It goes breadth first as [`for_each_overlap`] does, and takes what a batch leaves in order of distance. A ray mostly
/// meets one child of each node, and so waits for each test to name the next node. That wait is shortest if the children
/// that are met are listed as bits in a register, four for each node that was opened.
pub(crate) fn for_each_along<T>(
    tree @ (nodes, items): (&[Branch], &[T]),
    mut node: u32,
    path: &SweptBox,
    mut limit: f32,
    visit: &mut dyn FnMut(u32, f32) -> f32,
) -> f32 {
    let (mut ids, mut distances) = ([[0; LANES]; CAST_BATCH], [[0.0; LANES]; CAST_BATCH]);
    let (mut pending, mut leaves) = (0_u64, 0_u64);
    for turn in 0..CAST_BATCH {
        let Branch { corners, children, .. } = &nodes[node as usize];
        prefetch_children(nodes, children);
        let ((entered, met), not_nodes) = (path.enters(corners, limit), top_bits(children));
        (ids[turn], distances[turn]) = (*children, entered);
        pending = pending & pending.wrapping_sub(1) | u64::from(met & !not_nodes) << (LANES * turn);
        leaves |= u64::from(met & not_nodes) << (LANES * turn);
        let first = children[met.trailing_zeros() as usize % LANES];
        prefetch_item(items, first ^ LEAF_BIT, ITEM_BYTES);
        if pending == 0 {
            break;
        }
        node = ids.as_flattened()[pending.trailing_zeros() as usize];
    }
    let (ids, distances, mut met) =
        (ids.as_flattened(), distances.as_flattened(), Sieve(pending | leaves));
    // A distance that is not negative sorts as its bits do.
    let key = |place: usize| u64::from(distances[place].abs().to_bits()) << 32 | place as u64;
    while let Some(nearest) = met.map(key).min() {
        let place = nearest as usize % Sieve::SIZE;
        met.0 ^= 1 << place;
        limit = match ids[place] {
            _ if distances[place] > limit => break,
            NO_CHILD => limit,
            leaf @ LEAF_BIT.. => visit(leaf - LEAF_BIT, limit),
            node => for_each_along(tree, node, path, limit, visit),
        };
    }
    limit
}
