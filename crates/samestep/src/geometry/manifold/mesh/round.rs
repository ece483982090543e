//! Spheres and capsules against a triangle.

use super::cluster::{Hits, Role, SAME_NORMAL};
use super::facet::{Facet, LEVEL, rises};
use super::solid;
use crate::geometry::EdgeKind;
use crate::geometry::manifold::clip::PARALLEL;
use crate::geometry::manifold::convex::Scratch;
use crate::geometry::manifold::round::ball_point;
use crate::math::{Vec3, clamp, max};

/// The cosines, from 45° to 3°, of a valley whose far side a rolling ball should see coming. A
/// gentler one shares its manifold, and a steeper one is met face on.
const VALLEY: std::ops::Range<f32> = 0.7..SAME_NORMAL;
/// Edges at a smaller angle to the axis than the root of this are met by their corners alone.
const ALONG_SQUARED: f32 = 1e-8;

/// A sphere, or one end of a capsule.
#[inline]
pub(super) fn ball(facet: &Facet, center: Vec3, id: u32, hits: &mut Hits) {
    let radius = facet.view.convex.radius;
    let height = facet.normal.dot(center) - facet.offset;
    if height - radius > facet.view.margin {
        return;
    }
    // The squared distance to the nearest edge that the centre is beyond, the edge, and the place.
    let mut nearest = (f32::MAX, 0, 0.0, Vec3::ZERO);
    for edge in 0..3 {
        let (from, along) = facet.edge(edge);
        if along.cross(facet.front).dot(center - from) > 0.0 {
            let t = clamp((center - from).dot(along) / along.length_squared(), 0.0, 1.0);
            let offset = center - from - along * t;
            if offset.length_squared() < nearest.0 {
                nearest = (offset.length_squared(), edge, t, offset);
            }
        }
    }
    let (squared, edge, t, offset) = nearest;
    let on_face = Touch { center, normal: facet.normal, distance: height, id };
    if squared == f32::MAX || squared - height * height <= LEVEL * LEVEL * squared {
        if height >= 0.0 {
            on_face.add(facet, Role::Face, hits);
        }
        return;
    }
    let distance = squared.sqrt();
    if distance - radius > facet.view.margin {
        return;
    }
    let normal = offset * (1.0 / distance);
    let touch = Touch { center, normal, distance, id };
    if t == 0.0 || t == 1.0 {
        if facet.corner_allows((edge + usize::from(t == 1.0)) % 3, normal, LEVEL) {
            touch.add(facet, Role::Edge, hits);
        }
        return;
    }
    if facet.edge_allows(edge, normal, LEVEL) {
        touch.add(facet, Role::Edge, hits);
    } else if height >= radius && rolls_towards(facet, edge, center, height) {
        on_face.add(facet, Role::Face, hits);
    }
}

/// Whether a ball is over the neighbour across an edge, and the two make a valley.
fn rolls_towards(facet: &Facet, edge: usize, center: Vec3, height: f32) -> bool {
    let mesh = facet.view.mesh;
    mesh.edge_kinds(facet.index)[edge] != EdgeKind::Flat
        && mesh
            .neighbour(facet.index, edge)
            .and_then(|index| Facet::near(facet.view, index, mesh.triangle(index)))
            .is_some_and(|other| {
                VALLEY.contains(&other.normal.dot(facet.normal))
                    && other.normal.dot(facet.outward(edge)) < 0.0
                    && other.normal.dot(center) - other.offset <= height
                    && (0..3)
                        .all(|edge| other.outward(edge).dot(center - other.corners[edge]) <= 0.0)
            })
}

/// A capsule touches with an end, or with its side on an edge or a corner.
pub(super) fn capsule(facet: &Facet, ends: [Vec3; 2], scratch: &mut Scratch, hits: &mut Hits) {
    let [start, end] = ends;
    let axis = end - start;
    let reach = facet.view.convex.radius + facet.view.margin;
    let beyond = [0, 1, 2].map(|edge| {
        let (from, outward) = (facet.corners[edge], facet.outward(edge));
        ends.map(|end| outward.dot(end - from))
    });
    let [low, high] = ends.map(|end| facet.normal.dot(end) - facet.offset);
    if low * high <= 0.0 {
        let t = if low == high { 0.0 } else { low / (low - high) };
        if beyond.iter().all(|&[a, b]| a + (b - a) * t <= 0.0) {
            return solid::exact(facet, scratch, hits);
        }
    }
    ball(facet, start, 1, hits);
    ball(facet, end, 2, hits);

    let outside = beyond.map(|[a, b]| max(a, b) > 0.0);
    for edge in (0..3).filter(|&edge| outside[edge] || outside[(edge + 2) % 3]) {
        let (from, along) = facet.edge(edge);
        let back = facet.corners[(edge + 2) % 3] - from;
        let id = facet.index.wrapping_mul(6).wrapping_add(3 + 2 * edge as u32);

        let t = (from - start).dot(axis) / axis.length_squared();
        let center = start + axis * t;
        if 0.0 < t
            && t < 1.0
            && (center - from).length_squared() <= reach * reach
            && let Some(normal) = (center - from).normalized()
        {
            let stands_out = |slope| !rises(along, normal, slope) && !rises(back, normal, slope);
            let touch = Touch { center, normal, distance: normal.dot(center - from), id };
            if stands_out(LEVEL) && facet.corner_allows(edge, normal, LEVEL) {
                touch.add(facet, Role::Edge, hits);
            } else if stands_out(PARALLEL) && facet.corner_allows(edge, normal, PARALLEL) {
                touch.add(facet, Role::Follower, hits);
            }
        }

        let across = axis.cross(along);
        let squared = across.length_squared();
        if !outside[edge]
            || squared <= ALONG_SQUARED * axis.length_squared() * along.length_squared()
        {
            continue;
        }
        let [t, s] = [along, axis].map(|other| (from - start).cross(other).dot(across) / squared);
        if 0.0 < t && t < 1.0 && 0.0 < s && s < 1.0 {
            let side = across.dot(start - from);
            let normal = across * (1.0 / squared.sqrt()).copysign(side);
            let distance = normal.dot(start - from);
            let inward = -facet.outward(edge);
            if distance <= reach
                && !rises(inward, normal, LEVEL)
                && facet.edge_allows(edge, normal, LEVEL)
            {
                let touch = Touch { center: start + axis * t, normal, distance, id: id ^ 1 << 31 };
                touch.add(facet, Role::Edge, hits);
            }
        }
    }
}

/// A point of the shape's core, and its distance from the triangle along a normal.
struct Touch {
    center: Vec3,
    normal: Vec3,
    distance: f32,
    id: u32,
}

impl Touch {
    #[inline]
    fn add(&self, facet: &Facet, mut role: Role, hits: &mut Hits) {
        let &Self { center, normal, distance, id } = self;
        let (convex, slop) = (&facet.view.convex, facet.view.slop);
        let point = ball_point(center, convex.radius, normal, distance - convex.radius, id);
        let lowest = convex.core.support(-normal);
        if role != Role::Follower && (center - lowest).dot(normal) > slop.0 {
            // The other end of the capsule is lower, so this plane does not bound all of it.
            if role == Role::Edge && rises(center - lowest, normal, PARALLEL) {
                return;
            }
            role = if role == Role::Face { Role::Spare } else { Role::Follower };
        }
        hits.add(facet, role, normal, [point]);
    }
}
