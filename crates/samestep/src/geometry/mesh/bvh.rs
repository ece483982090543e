//! A four-wide bounding-volume hierarchy, split by the binned surface-area heuristic (Wald, 2007).

use crate::math::{Aabb, Vec3, max, min};

const LEAF_SIZE: usize = 4;
const BINS: usize = 16;
/// Below this level ranges are simply halved, which bounds the depth of every recursion.
const MAX_HEURISTIC_DEPTH: u32 = 24;
/// A path is widened by this fraction of its coordinates, to cover rounding in the slab test.
const PATH_ROUNDING: f32 = 1e-6;
/// Stands for one over zero, and stays finite when multiplied by any coordinate.
const STEEP: f32 = 1e25;

pub(super) struct Bvh {
    /// The root comes first.
    nodes: Vec<Node>,
    /// Triangle indices, leaf by leaf.
    order: Vec<u32>,
}

/// Four boxes, stored by axis so that they are tested together. Unused ones are empty.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node {
    min: [[f32; 4]; 3],
    max: [[f32; 4]; 3],
    /// A node's index, or a leaf's start in `order`.
    child: [u32; 4],
    /// A leaf's length, or 0 for a node.
    count: [u8; 4],
    used: u8,
}

impl Node {
    /// One bit a lane. Written without branches, so that it compiles to vector instructions.
    #[inline(always)]
    fn overlapping(&self, low: &[[f32; 4]; 3], high: &[[f32; 4]; 3]) -> u32 {
        let mut gaps = [0.0; 4];
        for axis in 0..3 {
            for (lane, gap) in gaps.iter_mut().enumerate() {
                *gap = max(self.min[axis][lane] - high[axis][lane], *gap);
                *gap = max(low[axis][lane] - self.max[axis][lane], *gap);
            }
        }
        let lanes = (0..4).fold(0, |lanes, lane| lanes | u32::from(gaps[lane] <= 0.0) << lane);
        lanes & ((1 << self.used) - 1)
    }
}

struct Item {
    bounds: Aabb,
    index: u32,
}

/// A box that moves along a line.
pub(super) struct Path {
    start: Aabb,
    inverse: Vec3,
}

impl Path {
    /// `scale` is the largest coordinate of what the path may meet.
    pub fn new(start: Aabb, direction: Vec3, scale: f32) -> Self {
        let rounding = PATH_ROUNDING * (scale + start.center().abs().max_element());
        let inverse = direction.map(|d| if d.abs() * STEEP > 1.0 { 1.0 / d } else { STEEP });
        Self { start: start.padded(rounding), inverse }
    }
}

impl Bvh {
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut items: Vec<Item> =
            boxes.zip(0..).map(|(bounds, index)| Item { bounds, index }).collect();
        let mut bvh = Self { nodes: Vec::new(), order: Vec::with_capacity(items.len()) };
        bvh.build(&mut items, 0);
        bvh.nodes.shrink_to_fit();
        bvh
    }

    /// Appends a node over `items` and returns their bounds.
    fn build(&mut self, items: &mut [Item], depth: u32) -> Aabb {
        let index = self.nodes.len();
        let (min, max) = ([[f32::MAX; 4]; 3], [[f32::MIN; 4]; 3]);
        let mut node = Node { min, max, child: [0; 4], count: [0; 4], used: 0 };
        self.nodes.push(node);
        let mut total = Aabb::EMPTY;
        let quarters = split(items, depth).into_iter().flat_map(|half| split(half, depth));
        for (lane, part) in quarters.filter(|part| !part.is_empty()).enumerate() {
            let bounds = if part.len() <= LEAF_SIZE {
                (node.child[lane], node.count[lane]) = (self.order.len() as u32, part.len() as u8);
                self.order.extend(part.iter().map(|item| item.index));
                part.iter().fold(Aabb::EMPTY, |bounds, item| bounds.union(item.bounds))
            } else {
                node.child[lane] = self.nodes.len() as u32;
                self.build(part, depth + 1)
            };
            for axis in 0..3 {
                (node.min[axis][lane], node.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
            }
            node.used += 1;
            total = total.union(bounds);
        }
        self.nodes[index] = node;
        total
    }

    #[inline]
    fn leaf(&self, node: &Node, lane: usize) -> &[u32] {
        &self.order[node.child[lane] as usize..][..node.count[lane].into()]
    }

    #[inline]
    pub fn overlapping(&self, region: &Aabb, visit: &mut impl FnMut(u32)) {
        self.overlapping_under(&self.nodes[0], region, visit);
    }

    fn overlapping_under<'a>(
        &'a self,
        mut node: &'a Node,
        region: &Aabb,
        visit: &mut impl FnMut(u32),
    ) {
        let [low, high] =
            [region.min, region.max].map(|corner| corner.to_array().map(|at| [at; 4]));
        let mut lanes = node.overlapping(&low, &high);
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % 4;
            lanes &= lanes - 1;
            if node.count[lane] != 0 {
                self.leaf(node, lane).iter().for_each(|&index| visit(index));
            } else if lanes != 0 {
                self.overlapping_under(&self.nodes[node.child[lane] as usize], region, visit);
            } else {
                // Most of the way down only one child is met, which needs no call.
                node = &self.nodes[node.child[lane] as usize];
                lanes = node.overlapping(&low, &high);
            }
        }
    }

    #[inline]
    pub fn along(&self, path: &Path, mut limit: f32, visit: &mut impl FnMut(u32) -> f32) {
        self.along_under(&self.nodes[0], path, &mut limit, visit);
    }

    fn along_under(
        &self,
        node: &Node,
        path: &Path,
        limit: &mut f32,
        visit: &mut impl FnMut(u32) -> f32,
    ) {
        let (mut enter, mut leave) = ([0.0; 4], [*limit; 4]);
        for axis in 0..3 {
            for lane in 0..4 {
                let a = (node.min[axis][lane] - path.start.max[axis]) * path.inverse[axis];
                let b = (node.max[axis][lane] - path.start.min[axis]) * path.inverse[axis];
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
                self.along_under(&self.nodes[node.child[lane] as usize], path, limit, visit);
            } else {
                self.leaf(node, lane).iter().for_each(|&index| *limit = visit(index));
            }
        }
    }
}

/// Parts the items in two, unless they fit one leaf.
fn split(items: &mut [Item], depth: u32) -> [&mut [Item]; 2] {
    let middle = match items.len() {
        count @ ..=LEAF_SIZE => count,
        count if depth > MAX_HEURISTIC_DEPTH => count / 2,
        count => partition(items).unwrap_or(count / 2),
    };
    items.split_at_mut(middle).into()
}

/// Moves the items on one side of the cheapest plane to the front, and counts them.
fn partition(items: &mut [Item]) -> Option<usize> {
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
        costs[step] += area(left.0) * left.1 as f32;
        costs[back - 1] += area(right.0) * right.1 as f32;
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

fn area(bounds: Aabb) -> f32 {
    let size = bounds.max - bounds.min;
    size.x * size.y + size.y * size.z + size.z * size.x
}
