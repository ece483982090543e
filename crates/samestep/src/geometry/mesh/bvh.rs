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

use crate::math::{Aabb, Vec3, max, min};

/// Triangles in a leaf: as many boxes as one SIMD test takes.
const LEAF_SIZE: usize = 4;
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
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

/// Four boxes, stored by axis so that they are tested together. Unused ones are empty.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Boxes {
    min: [[f32; 4]; 3],
    max: [[f32; 4]; 3],
}

impl Boxes {
    const EMPTY: Self = Self { min: [[f32::MAX; 4]; 3], max: [[f32::MIN; 4]; 3] };

    #[inline]
    fn set(&mut self, lane: usize, bounds: Aabb) {
        for axis in 0..3 {
            (self.min[axis][lane], self.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    /// One bit for each lane in which both boxes meet.
    #[inline(always)]
    fn overlapping(&self, other: &Self) -> u32 {
        #[inline(always)]
        fn test<S: Simd>(simd: S, a: &Boxes, b: &Boxes) -> u32 {
            let ordered = |low: [f32; 4], high: [f32; 4]| {
                f32x4::simd_from(simd, low).simd_le(f32x4::simd_from(simd, high))
            };
            let meet =
                |axis: usize| ordered(a.min[axis], b.max[axis]) & ordered(b.min[axis], a.max[axis]);
            (meet(0) & meet(1) & meet(2)).to_bitmask() as u32
        }
        // The baseline is known when compiling, so no choice is left to make here.
        dispatch!(Level::baseline(), simd => test(simd, self, other))
    }
}

struct Leaf {
    boxes: Boxes,
    triangles: [u32; LEAF_SIZE],
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node {
    boxes: Boxes,
    /// A node's index, or a leaf's.
    child: [u32; 4],
    /// A leaf's length, or 0 for a node.
    count: [u8; 4],
    used: u8,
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
        let mut bvh = Self { nodes: Vec::new(), leaves: Vec::new() };
        bvh.build(&mut items, 0);
        bvh.nodes.shrink_to_fit();
        bvh.leaves.shrink_to_fit();
        bvh
    }

    /// Appends a node over `items` and returns their bounds.
    fn build(&mut self, items: &mut [Item], depth: u32) -> Aabb {
        let index = self.nodes.len();
        let mut node = Node { boxes: Boxes::EMPTY, child: [0; 4], count: [0; 4], used: 0 };
        self.nodes.push(node);
        let mut total = Aabb::EMPTY;
        let quarters = split(items, depth).into_iter().flat_map(|half| split(half, depth));
        for (lane, part) in quarters.filter(|part| !part.is_empty()).enumerate() {
            let bounds = if part.len() <= LEAF_SIZE {
                (node.child[lane], node.count[lane]) = (self.leaves.len() as u32, part.len() as u8);
                let mut leaf = Leaf { boxes: Boxes::EMPTY, triangles: [0; LEAF_SIZE] };
                for (lane, item) in part.iter().enumerate() {
                    leaf.boxes.set(lane, item.bounds);
                    leaf.triangles[lane] = item.index;
                }
                self.leaves.push(leaf);
                part.iter().fold(Aabb::EMPTY, |bounds, item| bounds.union(item.bounds))
            } else {
                node.child[lane] = self.nodes.len() as u32;
                self.build(part, depth + 1)
            };
            node.boxes.set(lane, bounds);
            node.used += 1;
            total = total.union(bounds);
        }
        self.nodes[index] = node;
        total
    }

    #[inline]
    fn leaf(&self, node: &Node, lane: usize) -> &[u32] {
        &self.leaves[node.child[lane] as usize].triangles[..node.count[lane].into()]
    }

    /// Visits exactly the triangles whose boxes meet `region`.
    #[inline]
    pub fn overlapping(&self, region: &Aabb, visit: &mut impl FnMut(u32)) {
        let mut wide = Boxes::EMPTY;
        (0..4).for_each(|lane| wide.set(lane, *region));
        self.overlapping_under(&self.nodes[0], &wide, visit);
    }

    fn overlapping_under(&self, node: &Node, region: &Boxes, visit: &mut impl FnMut(u32)) {
        for lane in lanes(node.boxes.overlapping(region), node.used) {
            let child = node.child[lane] as usize;
            if node.count[lane] == 0 {
                self.overlapping_under(&self.nodes[child], region, visit);
            } else {
                let leaf = &self.leaves[child];
                for lane in lanes(leaf.boxes.overlapping(region), node.count[lane]) {
                    visit(leaf.triangles[lane]);
                }
            }
        }
    }

    #[inline]
    pub fn cast(&self, path: &SweptBox, mut limit: f32, visit: &mut impl FnMut(u32) -> f32) {
        self.cast_under(&self.nodes[0], path, &mut limit, visit);
    }

    fn cast_under(
        &self,
        node: &Node,
        path: &SweptBox,
        limit: &mut f32,
        visit: &mut impl FnMut(u32) -> f32,
    ) {
        let (mut enter, mut leave) = ([0.0; 4], [*limit; 4]);
        for axis in 0..3 {
            for lane in 0..4 {
                let a = (node.boxes.min[axis][lane] - path.start.max[axis]) * path.inverse[axis];
                let b = (node.boxes.max[axis][lane] - path.start.min[axis]) * path.inverse[axis];
                enter[lane] = max(enter[lane], min(a, b));
                leave[lane] = min(leave[lane], max(a, b));
            }
        }
        let (mut lanes, mut count) = ([0; 4], 0);
        for lane in (0..node.used.into()).filter(|&lane: &usize| enter[lane] <= leave[lane]) {
            let mut place = count;
            while place > 0 && enter[lanes[place - 1]] > enter[lane] {
                lanes[place] = lanes[place - 1];
                place -= 1;
            }
            lanes[place] = lane;
            count += 1;
        }
        for &lane in &lanes[..count] {
            if enter[lane] > *limit {
                break;
            }
            if node.count[lane] == 0 {
                self.cast_under(&self.nodes[node.child[lane] as usize], path, limit, visit);
            } else {
                self.leaf(node, lane).iter().for_each(|&index| *limit = visit(index));
            }
        }
    }
}

/// The set bits among the first `used`, lowest first.
#[inline]
fn lanes(bits: u32, used: u8) -> impl Iterator<Item = usize> {
    let mut bits = bits & ((1 << used) - 1);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % 4)?;
        bits &= bits - 1;
        Some(lane)
    })
}

/// Parts the items in two, unless they fit one leaf.
fn split(items: &mut [Item], depth: u32) -> [&mut [Item]; 2] {
    let middle = match items.len() {
        count @ ..=LEAF_SIZE => count,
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
