//! A box on gently rolling ground.
//!
//! There only three things can touch: a corner of the box on a face, a side of its lowest face on
//! a ridge, and that face on a peak. Flat and concave edges need no test at all.

use super::active_edges::{LEVEL_SINE, edges_in, rises};
use super::cluster::{Role, TriangleContacts};
use super::facet::{Facet, GENTLE_SINE};
use super::facets::Facets;
use super::solid::{self, LOW_HEIGHT};
use crate::geometry::manifold::ManifoldPoint;
use crate::geometry::manifold::SHALLOW_SLOPS;
use crate::geometry::manifold::convex::Scratch;
use crate::geometry::manifold::id::{FeatureId, salted};
use crate::geometry::manifold::rectangle::{CORNERS, Rectangle};
use crate::math::{Vec3, max, min};
use crate::simd::{Float, Float4, Mask, lanes_in};

/// A box higher over the ground than `LOW_HEIGHT` plus this share of its least half extent takes
/// the general test: from there, more than its lowest face may be what meets the ground.
const LOW_SHARE: f32 = 0.5;

/// Returns whether the box came near without some triangle being able to tell the normal.
#[inline(always)]
pub(super) fn collide<F: Float4>(
    facets: &Facets<F>,
    half: Vec3,
    scratch: &mut Scratch,
    contacts: &mut TriangleContacts,
) -> bool {
    let ([a, b, c], corner) = (facets.corners, facets.margin.constant3(half));
    let gap = (a.min(b).min(c) - corner).max(-corner - a.max(b).max(c)).max_element();
    let (own_edges, mut needs_exact) = (facets.own_edges(), false);
    for lane in lanes_in(facets.lanes & !facets.margin.lt(gap).bits()) {
        let edges = edges_in(own_edges, lane);
        needs_exact |= collide_one(&facets.get(lane), edges, half, scratch, contacts);
    }
    needs_exact
}

/// The same for one triangle, which has some `own_edges` to test.
#[inline(always)]
fn collide_one(
    facet: &Facet,
    own_edges: impl Iterator<Item = usize>,
    half: Vec3,
    scratch: &mut Scratch,
    contacts: &mut TriangleContacts,
) -> bool {
    let (margin, slop) = (facet.margin, facet.pair.slop);
    if !facet.is_gentle() || facet.gap > LOW_HEIGHT + LOW_SHARE * half.min_element() {
        return solid::collide_face_first(facet, scratch, contacts);
    }
    let face = Rectangle::facing(half, -facet.normal);
    let mut ground = Ground { facet, up: face.vector_in(facet.normal), face, least: f32::MAX };
    let start = contacts.len();
    ground.add_corners(contacts);
    // A ridge can only come nearer than the corners do under a side that is nearly level.
    if min(ground.up.x.abs(), ground.up.y.abs()) <= facet.spread + GENTLE_SINE {
        own_edges.for_each(|edge| ground.add_ridge(edge, contacts));
    }
    if ground.least < -SHALLOW_SLOPS * slop.0 {
        contacts.truncate(start);
        return solid::collide_face_first(facet, scratch, contacts);
    }
    ground.least <= margin * (1.0 + facet.spread) + slop.0
}

struct Ground<'a> {
    facet: &'a Facet<'a>,
    /// The box's lowest face.
    face: Rectangle,
    /// The triangle's normal in that face's frame.
    up: Vec3,
    /// The least separation seen, within the margin or not.
    least: f32,
}

impl Ground<'_> {
    #[inline]
    fn add_corners(&mut self, contacts: &mut TriangleContacts) {
        let Self { facet, face, up, least } = self;
        let (margin, slop) = (facet.margin, facet.pair.slop);

        // The four corners are tested side by side, without branches.
        let middle = up.z * face.half.z - facet.offset;
        let xs = [-face.half.x, face.half.x, face.half.x, -face.half.x];
        let ys = [-face.half.y, -face.half.y, face.half.y, face.half.y];
        let (mut separations, mut excess) = ([0.0; 4], [0.0; 4]);
        for at in 0..4 {
            separations[at] = middle + up.x * xs[at] + up.y * ys[at];
            excess[at] = separations[at] - margin;
        }
        for edge in 0..3 {
            let outward = facet.outward[edge];
            let (seen, length_squared) = (face.vector_in(outward), outward.length_squared());
            let offset = seen.z * face.half.z - outward.dot(facet.corners[edge]);
            for at in 0..4 {
                // The prisms on both sides of a ridge leave a wedge between them.
                let pad = slop.0 + max(separations[at], 0.0) * facet.spread;
                let beyond = offset + seen.x * xs[at] + seen.y * ys[at];
                excess[at] = max(beyond * beyond.abs() - pad * pad * length_squared, excess[at]);
            }
        }
        let mut within = (0..4).fold(0, |bits, at| bits | u32::from(excess[at] <= 0.0) << at);
        let (mut points, mut count) = ([ManifoldPoint::default(); 4], 0);
        while within != 0 {
            let at = within.trailing_zeros() as usize % 4;
            within &= within - 1;
            let (corner, separation) =
                (face.point_out(Vec3::new(xs[at], ys[at], 0.0)), separations[at]);
            let position = corner - facet.normal * (0.5 * separation);
            let id =
                FeatureId::FACE.pair(FeatureId::corner(face.corner(CORNERS[at].0, CORNERS[at].1)));
            points[count] = ManifoldPoint { position, separation, id };
            (count, *least) = (count + 1, min(*least, separation));
        }
        if count > 0 {
            let role = if *least <= facet.gap + slop.depth() { Role::Face } else { Role::Fallback };
            contacts.add(facet, role, facet.normal, points[..count].iter().copied());
        }
    }

    fn add_ridge(&mut self, edge: usize, contacts: &mut TriangleContacts) {
        let (facet, slop) = (self.facet, self.facet.pair.slop);
        let ends = [edge, (edge + 1) % 3];
        let from = self.face.point_in(facet.corners[ends[0]]);
        let to = self.face.point_in(facet.corners[ends[1]]);
        if self.face.misses(from, to, slop.0) || !facet.may_be_ridge(edge) {
            return;
        }
        let crossings = self.face.crossings(0.0.constant3(from), 0.0.constant3(to), slop.0);
        for crossing in crossings.iter().filter(|it| it.lanes != 0) {
            let (point, crossing) = (from.lerp(to, crossing.t), crossing.side(0));
            if self.is_far(point) {
                continue;
            }
            let (side, out) = if crossing.is_y { (Vec3::X, Vec3::Y) } else { (Vec3::Y, Vec3::X) };
            let out = if crossing.is_positive { out } else { -out };
            let normal = side.cross(to - from).normalized().and_then(|normal| {
                let normal = if normal.z > 0.0 { -normal } else { normal };
                let turned = self.face.vector_out(normal);
                (normal.dot(out) <= LEVEL_SINE
                    && facet.may_be_active(turned)
                    && !rises(-facet.outward[edge], turned, LEVEL_SINE)
                    && facet.is_edge_active(edge, turned, LEVEL_SINE))
                .then_some(normal)
            });
            let id = FeatureId::edge(ends[0] as u16, ends[1] as u16).pair(self.face.side(crossing));
            self.add(point, normal, salted(id, facet.index), contacts);
        }

        for (corner, point) in [(ends[0], from), (ends[1], to)] {
            if !self.face.covers(0.0.constant3(point), slop.0) || self.is_far(point) {
                continue;
            }
            let id = salted(0, facet.vertex(corner));
            if !contacts.has_point(id) {
                let normal = self.face.vector_out(-Vec3::Z);
                let stands_out = |other: usize| {
                    !rises(facet.corners[other % 3] - facet.corners[corner], normal, LEVEL_SINE)
                };
                let is_peak = facet.may_be_active(normal)
                    && stands_out(corner + 1)
                    && stands_out(corner + 2)
                    && facet.is_vertex_active(corner, normal, LEVEL_SINE);
                self.add(point, is_peak.then_some(-Vec3::Z), id, contacts);
            }
        }
    }

    #[inline]
    fn is_far(&mut self, point: Vec3) -> bool {
        let separation = -point.z * self.up.z;
        self.least = min(self.least, separation);
        separation > self.facet.margin
    }

    /// Adds a point of the mesh, with its own normal if the box comes no nearer anywhere else.
    #[inline]
    fn add(&self, point: Vec3, normal: Option<Vec3>, id: u32, contacts: &mut TriangleContacts) {
        let role = if normal.is_some() { Role::Edge } else { Role::Secondary };
        let normal = normal.unwrap_or(self.up);
        let separation = min(-point.z * normal.z, self.facet.margin);
        let position = self.face.point_out(Vec3 { z: 0.0, ..point } - normal * (0.5 * separation));
        let point = ManifoldPoint { position, separation, id };
        contacts.add(self.facet, role, self.face.vector_out(normal), [point]);
    }
}
