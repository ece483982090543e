//! Spares a shape that stays near one place in a mesh the way down from the root of its tree.
//!
//! Each step down has to wait for the one before, and from tick to tick they are the same. So the *twigs*, the
//! nodes that have leaves, are listed once for a region with room to spare. They are in the order in which
//! [`for_each_overlap`](crate::math::branch::for_each_overlap) comes to them, so a search within that region
//! visits the same leaves in the same order either way. All of it is cache.

use super::bvh::Bvh;
use super::{Mesh, Storage};
use crate::math::branch::{BATCH, Branch, Child, LANES, overlapping};
use crate::math::{Aabb, Vec3};
use crate::sieve::Sieve;
use crate::simd::lanes_in;

/// The most twigs that are kept. Among more, the way down is not where the time goes.
const TWIGS: usize = 8;
/// The room to spare, as a share of a region's greatest half extent.
const SPARE: f32 = 0.75;
/// Likewise, the further room on the side where the last region was left.
const AHEAD: f32 = 2.0;

/// What is known of one region of one mesh. It tells by itself whether it applies to a search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Vicinity {
    /// The mesh's hash.
    mesh: u128,
    region: Aabb,
    /// `None` if there are too many.
    twigs: Option<Twigs>,
    /// It has changed since this was last cleared.
    pub is_new: bool,
}

impl Vicinity {
    /// Asks for the nodes that the next search of a mesh is likely to read.
    #[inline(always)]
    pub fn prefetch(&self, mesh: &Mesh) {
        if let (Storage::List(list), Some(twigs)) = (&mesh.storage, &self.twigs) {
            list.bvh.prefetch(twigs);
        }
    }

    /// The twigs for a search, after moving there if need be.
    #[inline]
    pub(super) fn twigs(&mut self, mesh: u128, bvh: &Bvh, region: &Aabb) -> Option<&Twigs> {
        if self.mesh != mesh || !self.region.contains(region) {
            let (size, way) =
                (region.half_extents().max_element(), region.center() - self.region.center());
            let has_moved_on = self.mesh == mesh && self.region.overlaps(region);
            let ahead = way.normalized().filter(|_| has_moved_on).unwrap_or(Vec3::ZERO);
            let region = region.padded(SPARE * size).swept(ahead * (AHEAD * size));
            *self = Self { mesh, region, twigs: bvh.twigs(&region), is_new: true };
        }
        self.twigs.as_ref()
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Twigs {
    nodes: [u32; TWIGS],
    count: u8,
}

impl Twigs {
    /// Those with a leaf that meets `region`. `None` if they are too many, or if a search would not go
    /// breadth first all the way to them.
    #[inline(never)]
    pub fn around(nodes: &[Branch], region: &Aabb) -> Option<Self> {
        let (mut twigs, mut queue) = (Self::default(), [0; BATCH - LANES]);
        let (mut done, mut queued) = (0, 1);
        while done < queued {
            let (node, mut has_leaf) = (&nodes[queue[done] as usize], false);
            for lane in lanes_in(overlapping(&node.corners, region) as u8) {
                if let Child::Node(child) = node.child(lane) {
                    *queue.get_mut(queued)? = child;
                    queued += 1;
                } else {
                    has_leaf = true;
                }
            }
            if has_leaf {
                *twigs.nodes.get_mut(usize::from(twigs.count))? = queue[done];
                twigs.count += 1;
            }
            done += 1;
        }
        Some(twigs)
    }

    #[inline(always)]
    pub fn nodes(&self) -> &[u32] {
        &self.nodes[..usize::from(self.count)]
    }

    /// Visits their leaves whose boxes overlap or touch `region`.
    #[inline(always)]
    pub fn for_each_overlap(&self, nodes: &[Branch], region: &Aabb, mut visit: impl FnMut(u32)) {
        let mut met = 0_u32;
        for (place, &node) in self.nodes().iter().enumerate() {
            met |= overlapping(&nodes[node as usize].corners, region) << (LANES * place);
        }
        for bit in Sieve(met.into()) {
            if let Child::Leaf(leaf) = nodes[self.nodes[bit / LANES] as usize].child(bit % LANES) {
                visit(leaf);
            }
        }
    }
}
