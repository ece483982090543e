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
//! In a large mesh a search mostly waits for memory. So a leaf holds the corners and normals of four
//! triangles itself, which saves looking up first their indices and then their vertices, and a split is moved
//! by up to three triangles so that leaves come out full.
//!
//! Source: Wald, "On fast construction of SAH-based bounding volume hierarchies", 2007.

use super::bounds_of;
use super::facing::Facing;
use super::packet::Packet;
use super::vicinity::Twigs;
use crate::math::branch::{
    Branch, Child, LANES, SweptBox, for_each_along, for_each_overlap, overlapping,
};
use crate::math::{Aabb, Vec3};
use crate::simd::prefetch_item;

/// Bins along the axis of a split. More cost build time, and barely improve the tree.
const BINS: usize = 16;
/// Below this level ranges are simply halved, which bounds the depth of every recursion.
const MAX_HEURISTIC_DEPTH: u32 = 24;
/// How many leaves a search asks for before it reads the first.
const WAITING: usize = 8;

/// Is told a triangle's index and its corners.
pub(super) type Visit<'a, T> = &'a mut dyn FnMut(u32, [Vec3; 3]) -> T;

#[derive(Default)]
pub(super) struct Bvh {
    /// The root comes first.
    nodes: Vec<Branch>,
    leaves: Vec<Packet>,
    /// By triangle: four times its leaf, plus its lane there.
    places: Vec<u32>,
}

struct Item {
    bounds: Aabb,
    index: u32,
}

impl Bvh {
    /// For the triangles with these facings, given the corners of each.
    pub fn new(facings: &[Facing], triangle: &dyn Fn(u32) -> [Vec3; 3]) -> Self {
        let item = |index| Item { bounds: bounds_of(&triangle(index)), index };
        let mut items: Vec<_> = (0..facings.len() as u32).map(item).collect();
        let mut bvh = Self { places: vec![0; facings.len()], ..Self::default() };
        bvh.build(&mut items, 0, &|leaf, lane, index| {
            leaf.set(lane, index, triangle(index), facings[index as usize]);
        });
        bvh.nodes.shrink_to_fit();
        bvh.leaves.shrink_to_fit();
        bvh
    }

    /// Appends a node over `items` and returns their bounds. `fill` puts a triangle into a lane of a leaf.
    fn build(
        &mut self,
        items: &mut [Item],
        depth: u32,
        fill: &dyn Fn(&mut Packet, usize, u32),
    ) -> Aabb {
        let index = self.nodes.len();
        self.nodes.push(Branch::EMPTY);
        let [[a, b], [c, d]] = split(items, depth).map(|half| split(half, depth));
        for (lane, part) in [a, b, c, d].into_iter().enumerate().filter(|it| !it.1.is_empty()) {
            let (child, bounds) = if part.len() <= LANES {
                let mut leaf = Packet::EMPTY;
                for (lane, item) in part.iter().enumerate() {
                    fill(&mut leaf, lane, item.index);
                    self.places[item.index as usize] = (LANES * self.leaves.len() + lane) as u32;
                }
                self.leaves.push(leaf);
                let bounds = part.iter().fold(Aabb::EMPTY, |all, item| all.union(item.bounds));
                (Child::Leaf(self.leaves.len() as u32 - 1), bounds)
            } else {
                (Child::Node(self.nodes.len() as u32), self.build(part, depth + 1, fill))
            };
            self.nodes[index].set_child(lane, child);
            self.nodes[index].set_bounds(lane, bounds);
        }
        self.nodes[index].total_bounds()
    }

    #[inline]
    pub fn facing(&self, triangle: u32) -> Facing {
        let place = self.places[triangle as usize] as usize;
        self.leaves[place / LANES].facing(place % LANES)
    }

    /// See [`Twigs::around`].
    pub fn twigs(&self, region: &Aabb) -> Option<Twigs> {
        Twigs::around(&self.nodes, region)
    }

    /// Visits the leaves in which a triangle's box meets `region`, with a bit for each that does. Any `twigs`
    /// must be those around a region that contains this one.
    pub fn overlapping(
        &self,
        region: &Aabb,
        twigs: Option<&Twigs>,
        visit: &mut dyn FnMut(&Packet, u8),
    ) {
        let mut test = |leaves: &[u32]| {
            for leaf in leaves.iter().map(|&leaf| &self.leaves[leaf as usize]) {
                let met = overlapping(&leaf.boxes(), region) as u8 & leaf.used();
                if met != 0 {
                    visit(leaf, met);
                }
            }
        };
        // Leaves wait for a while, so that they can all be fetched at once.
        let (mut waiting, mut count) = ([0; WAITING], 0);
        let mut add = |leaf| {
            if count == WAITING {
                test(&waiting[..std::mem::take(&mut count)]);
            }
            prefetch_item(&self.leaves, leaf, size_of::<Packet>());
            (waiting[count], count) = (leaf, count + 1);
        };
        match twigs {
            Some(twigs) => twigs.for_each_overlap(&self.nodes, region, add),
            None => for_each_overlap(&self.nodes, 0, region, &mut add),
        }
        test(&waiting[..count]);
    }

    #[inline(always)]
    pub fn prefetch(&self, twigs: &Twigs) {
        twigs
            .nodes()
            .iter()
            .for_each(|&node| prefetch_item(&self.nodes, node, size_of::<Branch>()));
    }

    /// Visits the leaves whose boxes a path meets within a finite `limit`. Each visit gives the new limit.
    #[inline(always)]
    pub fn cast(&self, path: &SweptBox, limit: f32, mut visit: impl FnMut(&Packet, f32) -> f32) {
        for_each_along((&self.nodes, &self.leaves), 0, path, limit, &mut |leaf, limit| {
            visit(&self.leaves[leaf as usize], limit)
        });
    }
}

/// Parts the items in two, unless they fit one leaf.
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
    while count > LANES && count % LANES != 0 {
        let center = |index: usize| items[index].bounds.center()[axis];
        let nearest = (0..count).reduce(|a, b| if center(b) >= center(a) { b } else { a })?;
        count -= 1;
        items.swap(count, nearest);
    }
    Some(count)
}

fn half_surface_area(bounds: Aabb) -> f32 {
    let size = bounds.max - bounds.min;
    size.x * size.y + size.y * size.z + size.z * size.x
}
