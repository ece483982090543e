//! Overlap queries and casts.

use super::{ROOT, Tree};
use crate::math::branch::{Branch, Child, LANES, for_each_along, for_each_overlap};
use crate::math::{Aabb, Vec3, max, min};

/// The relative error allowed for in a cast. It is far above the rounding of the slab test, so that
/// the caller's own rounding cannot put a hit outside its box either.
const CAST_SLACK: f32 = 1e-5;
/// Far out, that share of the origin would be metres. The caller's rounding does not grow out
/// there, so the share is cut to this many metres...
const MAX_ORIGIN_SLACK: f32 = 0.01;
/// ...and this one is added, for the few roundings of the origin and the boxes themselves.
const ORIGIN_ROUNDING: f32 = 4.0 * f32::EPSILON;

impl Tree {
    /// Visits every box that overlaps or touches `bounds`.
    pub fn query(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        if !self.nodes.is_empty() {
            for_each_overlap(&self.nodes, ROOT, bounds, &mut |ids| {
                ids.iter().for_each(|&id| visit(id))
            });
        }
    }

    /// Whether any box overlaps or touches `bounds`. It is quickest where few do.
    #[inline]
    pub fn meets(&self, bounds: &Aabb) -> bool {
        !self.nodes.is_empty() && self.meets_below(ROOT, bounds)
    }

    fn meets_below(&self, node: u32, bounds: &Aabb) -> bool {
        let (node, met) = (self.node(node), self.node(node).overlapping(bounds));
        met != 0
            && (0..LANES).filter(|lane| met & 1 << lane != 0).any(|lane| match node.child(lane) {
                Child::Node(next) => self.meets_below(next, bounds),
                Child::Leaf(_) => true,
                Child::Empty => false,
            })
    }

    /// Visits every box that a box of `half_extents` meets as its centre goes from `origin` to
    /// `origin + direction * max_distance`, roughly from near to far, and perhaps some that it
    /// barely misses. `visit` returns the new `max_distance`; boxes at just that distance still count.
    pub fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        half_extents: Vec3,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        if !self.nodes.is_empty() {
            let cast = Cast::new(origin, direction, half_extents);
            // It stays finite, so that infinity can stand for a miss.
            let mut limit = min(max_distance, f32::MAX);
            let enter = |node: &Branch, limit: f32| cast.slab_test(node, limit);
            for_each_along(&self.nodes, ROOT, limit, &enter, &mut |id| {
                limit = min(visit(id), limit);
                limit
            });
        }
    }
}

/// A moving box, prepared for the slab test.
struct Cast {
    leading_corner: Vec3,
    trailing_corner: Vec3,
    inverse_direction: Vec3,
    backwards: [bool; 3],
}

impl Cast {
    fn new(origin: Vec3, direction: Vec3, half_extents: Vec3) -> Self {
        let slack = |far: f32| min(far * CAST_SLACK, MAX_ORIGIN_SLACK) + far * ORIGIN_ROUNDING;
        let padded = half_extents + half_extents * CAST_SLACK + origin.abs().map(slack);
        let ahead = padded.zip(direction, f32::copysign);
        Self {
            leading_corner: origin + ahead,
            trailing_corner: origin - ahead,
            inverse_direction: direction.map(|d| 1.0 / d),
            backwards: direction.to_array().map(f32::is_sign_negative),
        }
    }

    /// A lower bound on the distance at which each lane's box is entered; infinity for a miss.
    ///
    /// On each axis the boxes overlap from `(near - leading) / direction` until `(far - trailing) /
    /// direction`. They meet if the latest entry is no later than the earliest exit.
    #[inline(always)]
    fn slab_test(&self, node: &Branch, limit: f32) -> [f32; LANES] {
        let (mut enter, mut leave) = ([0.0; LANES], [limit; LANES]);
        for axis in 0..3 {
            let near = &node.corners[usize::from(self.backwards[axis])][axis];
            let far = &node.corners[usize::from(!self.backwards[axis])][axis];
            let inverse = self.inverse_direction[axis];
            for lane in 0..LANES {
                // Sliding along a face gives NaN, which `max` and `min` drop in this order.
                enter[lane] = max((near[lane] - self.leading_corner[axis]) * inverse, enter[lane]);
                leave[lane] = min((far[lane] - self.trailing_corner[axis]) * inverse, leave[lane]);
            }
        }
        std::array::from_fn(|lane| {
            let enter = enter[lane] * (1.0 - CAST_SLACK);
            if enter <= leave[lane] { enter } else { f32::INFINITY }
        })
    }
}
