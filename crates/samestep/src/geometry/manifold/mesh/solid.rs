//! Any convex shape against a triangle.
//!
//! Most contacts with a mesh are on a face, so the first try clips the shape's support feature to
//! the triangle's prism, along the triangle's normal. That is right whenever the shape's lowest
//! point is over the triangle. Near a sharp edge, or deep in overlap, the triangle goes through the
//! general convex test, and the normal that comes back must pass the active edge test.

use super::active_edges::LEVEL_SINE;
use super::cluster::{Role, TriangleContacts};
use super::facet::{Facet, GENTLE_SINE};
use super::facets::Facets;
use super::valley;
use crate::geometry::manifold::convex::{ConvexPair, Scratch, curve_radius};
use crate::geometry::manifold::feature::Corner;
use crate::geometry::manifold::id::{is_second_corner, salted};
use crate::geometry::manifold::{ManifoldPoint, SHALLOW_SLOPS, clip::Clipper};
use crate::geometry::{Bounds, Convex, Core, Simplex, distance_until};
use crate::math::{Pose, Vec3, max};
use crate::simd::{Float4, Mask, V3};

/// The cosine that goes with `GENTLE_SINE`. Points clipped along the face serve a normal within it.
const GENTLE_COSINE: f32 = 0.995;
/// Up to this height, in metres, a corner that falls between the prisms of two gently bent
/// triangles is served by the edges that leave it.
pub(super) const LOW_HEIGHT: f32 = 0.1;
/// The allowance, 30°, within which an edge is nearly active. A shape that meets such an edge from
/// the side is beside the triangle, and must not be lifted onto it.
const NEARLY_ACTIVE_SINE: f32 = 0.5;
/// A normal further than this cosine, 60°, from the triangle's meets it more from the side than
/// from above.
const SIDEWAYS_COSINE: f32 = 0.5;
/// Ground is finely cut if its triangles' edges are shorter than this many inner radii of the shape.
const FINE: f32 = 2.0;

/// Clips along the triangle's normal, and turns to the exact test where that cannot be trusted.
/// Returns whether the shape came near without this triangle being able to tell the normal.
pub(super) fn collide_face_first(
    facet: &Facet,
    scratch: &mut Scratch,
    contacts: &mut TriangleContacts,
) -> bool {
    let (convex, margin, slop) = (&facet.pair.convex, facet.margin, facet.pair.slop);
    let lowest = convex.support(-facet.normal);
    // Where the way from the lowest point to the centre comes up through the plane.
    let rise = facet.pair.center - lowest;
    let depth = max(-facet.gap, 0.0);
    let entry = lowest + rise * (depth / max(rise.dot(facet.normal), slop.0));
    // Whether the lowest point is over the triangle, or has gone through it well inside its edges.
    let mut is_certain = true;
    let mut reached = [false; 3];
    for (edge, reached) in reached.iter_mut().enumerate() {
        let Some(outward) = facet.outward[edge].normalized() else { return false };
        let border = outward.dot(facet.corners[edge]);
        let [least, most] = facet.pair.range(outward);
        if least - border > margin {
            return false;
        }
        *reached = most - border > -depth;
        is_certain &= outward.dot(lowest) + depth <= border && outward.dot(entry) <= border;
    }

    if !is_certain && (0..3).any(|edge| reached[edge] && is_sharp(facet, edge)) {
        collide_exact(facet, scratch, contacts);
        return false;
    }

    clip_face(facet, scratch);
    let Clipper { least, axis, .. } = scratch.clipper;
    // A clipped point that is not just over the triangle says little of how near the shape is.
    let is_far = || !is_certain && !facet.is_gentle() && is_beyond_margin(facet);
    if least > margin {
        return (least <= margin + SHALLOW_SLOPS * slop.0 || facet.gap > LOW_HEIGHT) && !is_far();
    } else if least < -margin && is_far() {
        return false;
    }
    if !is_certain && least < -SHALLOW_SLOPS * slop.0 {
        collide_exact(facet, scratch, contacts);
        return false;
    }
    if is_certain || least <= facet.gap + slop.depth() {
        add_clipped(facet, Role::Face, facet.normal, &scratch.clipper, contacts);
        return false;
    }
    // The deepest point is on the triangle's border. The features that meet there tell the normal.
    if let Some(axis) = axis.normalized() {
        let normal = if axis.dot(facet.normal) < 0.0 { -axis } else { axis };
        let cosine = normal.dot(facet.normal);
        let gap = -facet.pair.extent(-normal) - facet.extent(normal);
        if gap >= least * cosine - slop.bias() && facet.is_active(normal, LEVEL_SINE) {
            if cosine < GENTLE_COSINE {
                collide_exact(facet, scratch, contacts);
            } else {
                add_clipped(facet, Role::Edge, normal, &scratch.clipper, contacts);
            }
            return false;
        }
    }
    add_clipped(facet, Role::Fallback, facet.normal, &scratch.clipper, contacts);
    true
}

/// The lanes that are left once the faces of a hull have ruled out the triangles that lie more than the margin over one.
/// They are only tried where a triangle's own plane rules few out: on rough ground, and on ground that is finely cut.
#[inline(always)]
pub(super) fn near_faces<F: Float4>(facets: &Facets<F>) -> u8 {
    let (&Facets { pair, corners, margin, lanes, .. }, edges) = (facets, facets.lengths_squared());
    let Core::Hull(hull) = pair.convex.core else { return lanes };
    let is_fine =
        edges.max_element().lt(margin.constant(FINE * FINE * pair.thickness * pair.thickness));
    let mut doubtful = lanes & (!facets.are_gentle() | is_fine.bits());
    let sure = lanes & !doubtful;
    for face in &hull.faces {
        if doubtful == 0 {
            break;
        }
        let V3 { x, y, z } = margin.constant3(face.normal).along(corners);
        doubtful &= !margin.lt(x.min(y).min(z) + -face.offset).bits();
    }
    sure | doubtful
}

fn is_beyond_margin(facet: &Facet) -> bool {
    let is_known = |it: Bounds| it.least > facet.margin || it.most <= facet.margin;
    let (triangle, simplex) = (Convex::triangle(facet.corners), &mut Simplex::default());
    distance_until(&triangle, &facet.pair.convex, Pose::IDENTITY, simplex, &is_known).distance
        > facet.margin
}

/// Whether the shape could touch an edge where clipping to the triangles beside it would miss.
fn is_sharp(facet: &Facet, edge: usize) -> bool {
    // Prisms on both sides of a ridge leave a wedge between them, and a round shape's lowest
    // point moves across it as if it were that much higher.
    let height = curve_radius(&facet.pair.convex) + max(facet.gap - LOW_HEIGHT, 0.0);
    if facet.is_gentle() && facet.spread * height <= facet.pair.slop.0 {
        return false;
    }
    let Some(wing) = facet.wing(edge) else { return true };
    let rise = wing.dot(facet.normal);
    rise.abs() > GENTLE_SINE
        || -rise * height > facet.pair.slop.0
        || wing.dot(facet.outward[edge]) < 0.0
}

/// Finds the true normal, and falls back on the triangle's own if that edge is not active.
pub(super) fn collide_exact(facet: &Facet, scratch: &mut Scratch, contacts: &mut TriangleContacts) {
    let pair = facet.pair;
    let convex_pair =
        ConvexPair::new(Convex::triangle(facet.corners), pair.convex, Pose::IDENTITY, pair.slop);
    let Some(patch) = convex_pair.collide(facet.margin.into(), scratch) else { return };
    let normal = patch.normal;
    if patch.separation <= 0.0 && valley::leads_in(facet, normal) {
        clip_face(facet, scratch);
        valley::add_tucked(facet, &scratch.features[1], contacts);
        return add_clipped(facet, Role::Fallback, facet.normal, &scratch.clipper, contacts);
    } else if normal.cross(facet.normal).length_squared() <= LEVEL_SINE * LEVEL_SINE {
        if normal.dot(facet.normal) > 0.0 {
            return add_clipped(facet, Role::Face, facet.normal, &scratch.clipper, contacts);
        } else if patch.separation > 0.0 {
            return add_clipped(facet, Role::Face, -facet.normal, &scratch.clipper, contacts);
        }
    } else if facet.is_active(normal, LEVEL_SINE) {
        return add_clipped(facet, Role::Edge, normal, &scratch.clipper, contacts);
    } else if facet.is_active(normal, GENTLE_SINE) {
        add_clipped(facet, Role::Secondary, normal, &scratch.clipper, contacts);
    }
    clip_face(facet, scratch);
    let cosine = normal.dot(facet.normal);
    let is_sideways = cosine.abs() < SIDEWAYS_COSINE
        || (cosine < 0.0 && (0..3).any(|edge| is_sharp(facet, edge)));
    if patch.separation > 0.0 || (is_sideways && facet.is_active(normal, NEARLY_ACTIVE_SINE)) {
        // What lies further under the plane than this has gone around the triangle, not through.
        let floor = patch.separation - pair.slop.0;
        scratch.clipper.points.retain(|point| point.separation >= floor);
    }
    valley::add_tucked(facet, &scratch.features[1], contacts);
    // A deep overlap must be left by some way, if no other triangle knows a better one.
    let is_clear = |point: &ManifoldPoint| point.separation > facet.margin;
    if scratch.clipper.points.iter().all(is_clear)
        && patch.separation < -SHALLOW_SLOPS * pair.slop.0
    {
        convex_pair.collide(facet.margin.into(), scratch);
        return add_clipped(facet, Role::Secondary, normal, &scratch.clipper, contacts);
    }
    add_clipped(facet, Role::Fallback, facet.normal, &scratch.clipper, contacts);
}

fn clip_face(facet: &Facet, scratch: &mut Scratch) {
    let [triangle, feature] = &mut scratch.features;
    let order = if facet.is_front { [0, 1, 2] } else { [0, 2, 1] };
    triangle.corners.clear();
    triangle
        .corners
        .extend(order.map(|index| Corner { point: facet.corners[usize::from(index)], index }));
    (triangle.normal, triangle.center) = (facet.normal, facet.normal * facet.offset);
    triangle.radius = 0.0;
    feature.set(&facet.pair.convex, -facet.normal, facet.pair.slop);
    scratch.clipper.clip(triangle, feature, facet.normal, facet.pair.slop);
}

#[inline]
fn add_clipped(
    facet: &Facet,
    role: Role,
    normal: Vec3,
    clipper: &Clipper,
    contacts: &mut TriangleContacts,
) {
    // A corner of the shape keeps its id as it slides from one triangle to the next.
    let named = |&point: &ManifoldPoint| ManifoldPoint {
        id: if is_second_corner(point.id) { point.id } else { salted(point.id, facet.index) },
        ..point
    };
    let near = clipper.points.iter().filter(|point| point.separation <= facet.margin);
    contacts.add(facet, role, normal, near.map(named));
}
