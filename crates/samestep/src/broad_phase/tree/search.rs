//! Overlap queries and casts.

use super::{ROOT, Tree};
use crate::math::branch::{
    Boxes, CAST_SLACK, Child, LANES, SweptBox, for_each_along, for_each_overlap, overlapping,
};
use crate::math::{Aabb, Vec3, min};
use crate::simd::lanes_in;

/// Far out, [`CAST_SLACK`] of the origin would be metres. The caller's rounding does not grow out
/// there, so that share is cut to this many metres...
const MAX_ORIGIN_SLACK: f32 = 0.01;
/// ...and this one is added, for the few roundings of the origin and the boxes themselves.
const ORIGIN_ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Is told four boxes and a bit for each that counts, and gives a bit for each that passes.
pub(in crate::broad_phase) type Test<'a> = &'a dyn Fn(&Boxes, u8) -> u8;

impl Tree {
    /// Visits every box that overlaps or touches `bounds`.
    pub fn query(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        if !self.nodes.is_empty() {
            for_each_overlap(&self.nodes, ROOT, bounds, &mut visit);
        }
    }

    /// Visits every box that passes a `test`, as its nodes must too.
    pub(in crate::broad_phase) fn search(&self, test: Test, visit: &mut dyn FnMut(u32)) {
        if !self.nodes.is_empty() {
            self.search_below(ROOT, test, visit);
        }
    }

    fn search_below(&self, node: u32, test: Test, visit: &mut dyn FnMut(u32)) {
        let node = self.node(node);
        for lane in lanes_in(test(&node.corners, node.used() as u8)) {
            match node.child(lane) {
                Child::Node(next) => self.search_below(next, test, visit),
                Child::Leaf(id) => visit(id),
                Child::Empty => {}
            }
        }
    }

    /// Whether any box overlaps or touches `bounds`. It is quickest where few do.
    #[inline]
    pub fn meets(&self, bounds: &Aabb) -> bool {
        !self.nodes.is_empty() && self.meets_below(ROOT, bounds)
    }

    fn meets_below(&self, node: u32, bounds: &Aabb) -> bool {
        let (node, met) = (self.node(node), overlapping(&self.node(node).corners, bounds));
        met != 0
            && (0..LANES).filter(|lane| met & 1 << lane != 0).any(|lane| match node.child(lane) {
                Child::Node(next) => self.meets_below(next, bounds),
                Child::Leaf(_) => true,
                Child::Empty => false,
            })
    }

    /// Visits every box that a `path` meets within a finite `limit`, roughly from near to far, and perhaps some
    /// that it barely misses. Each visit gives the new limit, as this does. Boxes at just that distance still count.
    /// A visit is expected to read one of the `items`, by its id.
    #[inline]
    pub fn cast<T>(
        &self,
        (path, limit): (&SweptBox, f32),
        items: &[T],
        visit: &mut dyn FnMut(u32, f32) -> f32,
    ) -> f32 {
        match &self.nodes[..] {
            [] => limit,
            nodes => for_each_along((nodes, items), ROOT, path, limit, visit),
        }
    }
}

/// That of a box from `origin`, with room for rounding.
#[inline]
pub(in crate::broad_phase) fn path(origin: Vec3, direction: Vec3, half_extents: Vec3) -> SweptBox {
    let slack = |far: f32| min(far * CAST_SLACK, MAX_ORIGIN_SLACK) + far * ORIGIN_ROUNDING;
    let padded = half_extents + half_extents * CAST_SLACK + origin.abs().map(slack);
    SweptBox::new(Aabb::around(origin, padded), direction)
}
