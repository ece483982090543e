//! Active edges: why nothing trips on an internal edge of a mesh.
//!
//! A box that slides over a flat floor is sunk into it a little. Tested alone, the next triangle
//! finds that the shortest way out is backwards, across its edge, and stops the box dead. That is a
//! ghost collision: the normal belongs to the triangle, but not to the surface.
//!
//! A normal `n` belongs to the surface at an edge or a corner only if no neighbouring triangle
//! rises from there along `n`. The feature is then *active* for `n`:
//!
//! ```text
//! edge:      w · n ≤ slope          w: the unit direction in which the neighbour leaves the edge
//! corner:    e · n ≤ slope |e|      for every edge e that leaves the corner
//! ```
//!
//! That is, `n` must lie in the feature's Voronoi region, with `slope` as the allowance. So:
//!
//! | Edge | Is active for |
//! |---|---|
//! | Flat | Nothing but the face's normal |
//! | Convex | The normals between those of its two faces |
//! | Concave | Nothing: the faces on both sides hold the shape. See `valley.rs` |
//! | Open | Every normal, since there is no neighbour |
//!
//! The test is made for each normal, and not stored as one flag for each edge, so it serves both
//! sides of a mesh, and a slight ridge can push only slightly sideways. Where it fails, the
//! triangle falls back on its face's normal, or leaves the contact to the neighbour.

use super::MeshPair;
use super::facet::Facet;
use super::facets::Facets;
use crate::geometry::EdgeKind;
use crate::geometry::manifold::feature::furthest;
use crate::math::Vec3;
use crate::simd::{Float4, Mask, V3, lanes_in};

/// A slope that counts as level: 0.06°, or 1 mm over a metre. It is the bend up to which a mesh
/// classifies an edge as flat, and the usual allowance of the tests here.
pub(super) const LEVEL_SINE: f32 = 1e-3;
/// The sine by which an active normal may lean out of a triangle's normal cone: one allowance along
/// an edge, and one across it.
const CONE_ALLOWANCE: f32 = 2.0 * LEVEL_SINE;
/// A surface that bends by less than this slope is a plane, but for rounding.
const PLANAR_SINE: f32 = 1e-5;
/// Of the triangles around a corner, this many are asked in each direction. It bounds the work at
/// the tip of a fan of thousands.
const MAX_FAN: usize = 32;

/// The edges of one lane, given the lanes for each edge.
#[inline(always)]
pub(super) fn edges_in([a, b, c]: [u8; 3], lane: usize) -> impl Iterator<Item = usize> {
    lanes_in(a >> lane & 1 | (b >> lane & 1) << 1 | (c >> lane & 1) << 2)
}

impl<F: Float4> Facets<'_, F> {
    /// For each edge, the lanes in which a gentle triangle is the one of its two to test it for a ridge: the one
    /// that the shape's centre is over.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn own_edges(&self) -> [u8; 3] {
        let (center, [a, b, c]) = (self.spread.constant3(self.pair.center), self.corners);
        let wedge = self.spread * (self.normal.dot(center) - self.offset) + self.pair.slop.0;
        let allowed = self.lengths_squared() * (wedge * wedge);
        let bent = wedge.constant(PLANAR_SINE).lt(self.spread).bits();
        let owns = |edge: usize, corner: V3<F>, allowed: F| {
            let excess = self.outward[edge].dot(center - corner);
            bent & !(excess.positive() & allowed.lt(excess * excess)).bits()
        };
        [owns(0, a, allowed.x), owns(1, b, allowed.y), owns(2, c, allowed.z)]
    }
}

impl Facet<'_> {
    /// False if a unit normal leans too far for any edge or corner to be active for it.
    #[inline]
    pub fn may_be_active(&self, normal: Vec3) -> bool {
        let (cosine, sine) = (normal.dot(self.normal), self.spread + CONE_ALLOWANCE);
        !self.is_gentle() || 1.0 - cosine * cosine <= sine * sine
    }

    /// Whether an edge is not a valley, as seen from the shape.
    #[inline]
    pub fn may_be_ridge(&self, edge: usize) -> bool {
        let valley = if self.is_front { EdgeKind::Concave } else { EdgeKind::Convex };
        self.pair.mesh.edge_kind(self.index, edge) != valley
    }

    /// Whether no neighbour rises along a unit `normal`, by more than `slope`, from the edge or
    /// corner that stands out most along it.
    pub fn is_active(&self, normal: Vec3, slope: f32) -> bool {
        let top = furthest(self.corners.iter().map(|corner| corner.dot(normal)));
        let is_level = |&edge: &usize| {
            let along = self.edge(edge).1;
            !rises(along, normal, LEVEL_SINE) && !rises(-along, normal, LEVEL_SINE)
        };
        let mut edges = [top, (top + 2) % 3].into_iter().filter(is_level).peekable();
        if edges.peek().is_none() {
            return self.is_vertex_active(top, normal, slope);
        }
        edges.any(|edge| self.is_edge_active(edge, normal, slope))
    }

    #[inline]
    pub fn is_edge_active(&self, edge: usize, normal: Vec3, slope: f32) -> bool {
        self.wing(edge).is_none_or(|wing| wing.dot(normal) <= slope)
    }

    /// Walks around a corner, both ways if it meets a border.
    pub fn is_vertex_active(&self, corner: usize, normal: Vec3, slope: f32) -> bool {
        let MeshPair { mesh, axes, .. } = self.pair;
        let normal = *axes * normal;
        let own = mesh.indices(self.index);
        let hub = own[corner];
        for mut spoke in [own[(corner + 1) % 3], own[(corner + 2) % 3]] {
            let mut triangle = self.index;
            for _ in 0..MAX_FAN {
                let third = |triangle: u32| {
                    let corners = mesh.indices(triangle);
                    let at = corners.iter().position(|&v| v != hub && v != spoke).unwrap_or(0);
                    (at, corners[at])
                };
                let Some(next) = mesh.neighbour(triangle, (third(triangle).0 + 1) % 3) else {
                    break;
                };
                if next == self.index {
                    return true;
                }
                (triangle, spoke) = (next, third(next).1);
                let step = mesh.vertex(spoke) - mesh.vertex(hub);
                if rises(step, normal, slope) {
                    return false;
                }
            }
        }
        true
    }
}

/// Whether a step climbs along a unit `normal` by more than `slope` times its length.
#[inline]
pub(super) fn rises(step: Vec3, normal: Vec3, slope: f32) -> bool {
    let rise = step.dot(normal);
    rise > 0.0 && rise * rise > slope * slope * step.length_squared()
}
