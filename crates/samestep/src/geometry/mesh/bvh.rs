//! The mid phase: a static, four-wide bounding-volume hierarchy (BVH) over a mesh's triangles.
//!
//! It is built from the top by the binned surface-area heuristic (SAH). Centres are dropped into
//! bins along the axis of their widest spread, and of the planes between bins the one is taken that
//! minimises
//!
//! ```text
//! area(left) count(left) + area(right) count(right)
//! ```
//!
//! since a box is met about in proportion to its area. Two rounds of splitting make one node. A
//! cast visits children from near to far, and skips those beyond its best hit.
//!
//! Source: Wald, "On fast construction of SAH-based bounding volume hierarchies", 2007.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use crate::math::branch::{Branch, Child, LANES, for_each_along, for_each_overlap};
use crate::math::{Aabb, Vec3, max, min};

/// Bins along the axis of a split. More cost build time, and barely improve the tree.
const BINS: usize = 16;
/// Below this level ranges are simply halved, which bounds the depth of every recursion.
const MAX_HEURISTIC_DEPTH: u32 = 24;
/// A path is widened by this fraction of its coordinates, to cover rounding in the slab test.
const PATH_ROUNDING: f32 = 1e-6;
/// Stands for one over zero, and stays finite when multiplied by any coordinate.
const MAX_INVERSE: f32 = 1e25;

pub(super) struct Bvh {
    /// The root comes first.
    nodes: Vec<Branch>,
}

struct Item {
    bounds: Aabb,
    index: u32,
}

/// A box that moves along a line.
pub(super) struct SweptBox {
    pub start: Aabb,
    inverse: Vec3,
}

impl SweptBox {
    /// `scale` is the largest coordinate of what the path may meet.
    pub fn new(start: Aabb, direction: Vec3, scale: f32) -> Self {
        let rounding = PATH_ROUNDING * (scale + start.center().abs().max_element());
        let inverse =
            direction.map(|d| if d.abs() * MAX_INVERSE > 1.0 { 1.0 / d } else { MAX_INVERSE });
        Self { start: start.padded(rounding), inverse }
    }

    /// Whether it meets one box within a distance.
    #[inline]
    pub fn meets(&self, bounds: Aabb, limit: f32) -> bool {
        let a = (bounds.min - self.start.max).scale(self.inverse);
        let b = (bounds.max - self.start.min).scale(self.inverse);
        max(a.min(b).max_element(), 0.0) <= min(a.max(b).min_element(), limit)
    }
}

impl Bvh {
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut items: Vec<Item> =
            boxes.zip(0..).map(|(bounds, index)| Item { bounds, index }).collect();
        let mut bvh = Self { nodes: Vec::new() };
        bvh.build(&mut items, 0);
        bvh.nodes.shrink_to_fit();
        bvh
    }

    /// Appends a node over `items` and returns their bounds.
    fn build(&mut self, items: &mut [Item], depth: u32) -> Aabb {
        let (index, mut total) = (self.nodes.len(), Aabb::EMPTY);
        self.nodes.push(Branch::EMPTY);
        let mut add = |(lane, part): (usize, &mut [Item])| {
            let (child, bounds) = match part {
                [item] => (Child::Leaf(item.index), item.bounds),
                _ => (Child::Node(self.nodes.len() as u32), self.build(part, depth + 1)),
            };
            self.nodes[index].set_child(lane, child);
            self.nodes[index].set_bounds(lane, bounds);
            total = total.union(bounds);
        };
        if items.len() <= LANES {
            items.chunks_mut(1).enumerate().for_each(&mut add);
        } else {
            let quarters = split(items, depth).into_iter().flat_map(|half| split(half, depth));
            quarters.filter(|part| !part.is_empty()).enumerate().for_each(&mut add);
        }
        total
    }

    /// Visits exactly the triangles whose boxes meet `region`.
    #[inline]
    pub fn overlapping(&self, region: &Aabb, visit: &mut impl FnMut(u32)) {
        for_each_overlap(&self.nodes, 0, region, &mut |found| {
            found.iter().for_each(|&it| visit(it))
        });
    }

    #[inline]
    pub fn cast(&self, path: &SweptBox, limit: f32, visit: &mut impl FnMut(u32) -> f32) {
        let enter = |node: &Branch, limit: f32| dispatch!(Level::baseline(), simd => slabs(simd, node, path, limit));
        for_each_along(&self.nodes, 0, limit, &enter, visit);
    }
}

/// Where a path enters each box, or infinity if it does not within a limit.
#[inline(always)]
fn slabs<S: Simd>(simd: S, node: &Branch, path: &SweptBox, limit: f32) -> [f32; LANES] {
    let (mut enter, mut leave) = (f32x4::splat(simd, 0.0), f32x4::splat(simd, limit));
    for axis in 0..3 {
        let (corners, inverse) = ([path.start.max[axis], path.start.min[axis]], path.inverse[axis]);
        let reach = |side: usize| {
            (f32x4::simd_from(simd, node.corners[side][axis]) - corners[side]) * inverse
        };
        let (near, far) = (reach(usize::from(inverse < 0.0)), reach(usize::from(inverse >= 0.0)));
        (enter, leave) =
            (near.simd_gt(enter).select(near, enter), far.simd_lt(leave).select(far, leave));
    }
    enter.simd_le(leave).select(enter, f32x4::splat(simd, f32::INFINITY)).into()
}

/// Parts the items in two, unless they fit one node.
fn split(items: &mut [Item], depth: u32) -> [&mut [Item]; 2] {
    let middle = match items.len() {
        count @ ..=LANES => count,
        count if depth > MAX_HEURISTIC_DEPTH => count / 2,
        count => partition_by_sah(items).unwrap_or(count / 2),
    };
    items.split_at_mut(middle).into()
}

/// Moves the items on one side of the cheapest plane to the front, and counts them.
fn partition_by_sah(items: &mut [Item]) -> Option<usize> {
    let centers = items.iter().fold(Aabb::EMPTY, |all, item| all.including(item.bounds.center()));
    let spread = centers.max - centers.min;
    let axis = (0..3).find(|&axis| spread[axis] == spread.max_element())?;
    let (low, scale) = (centers.min[axis], BINS as f32 / spread[axis]);
    if !scale.is_finite() {
        return None;
    }
    let bin_of =
        |item: &Item| (((item.bounds.center()[axis] - low) * scale) as usize).min(BINS - 1);

    let mut bins = [(Aabb::EMPTY, 0u32); BINS];
    for item in items.iter() {
        let bin = &mut bins[bin_of(item)];
        *bin = (bin.0.union(item.bounds), bin.1 + 1);
    }
    // The first and last bins are never empty, so neither side of any plane is.
    let mut costs = [0.0; BINS - 1];
    let (mut left, mut right) = ((Aabb::EMPTY, 0), (Aabb::EMPTY, 0));
    for step in 0..BINS - 1 {
        let back = BINS - 1 - step;
        left = (left.0.union(bins[step].0), left.1 + bins[step].1);
        right = (right.0.union(bins[back].0), right.1 + bins[back].1);
        costs[step] += half_surface_area(left.0) * left.1 as f32;
        costs[back - 1] += half_surface_area(right.0) * right.1 as f32;
    }
    let last_left = (0..BINS - 1).reduce(|a, b| if costs[b] < costs[a] { b } else { a })?;

    let mut count = 0;
    for index in 0..items.len() {
        if bin_of(&items[index]) <= last_left {
            items.swap(count, index);
            count += 1;
        }
    }
    Some(count)
}

fn half_surface_area(bounds: Aabb) -> f32 {
    let size = bounds.max - bounds.min;
    size.x * size.y + size.y * size.z + size.z * size.x
}
