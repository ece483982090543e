//! Spheres and capsules against a triangle.

use super::active_edges::{LEVEL_SINE, rises};
use super::cluster::{Role, SAME_NORMAL_COSINE, TriangleContacts};
use super::facet::Facet;
use super::solid;
use crate::geometry::EdgeKind;
use crate::geometry::manifold::clip::PARALLEL_SINE;
use crate::geometry::manifold::convex::Scratch;
use crate::geometry::manifold::id::salted;
use crate::geometry::manifold::round::ball_point;
use crate::math::{Mat3, Vec3, clamp, max};

/// The cosines, from 45° to 3°, of a valley whose far side a rolling ball should see coming. A
/// gentler one shares its manifold, and a steeper one is met face on.
const VALLEY_COSINES: std::ops::Range<f32> = 0.7..SAME_NORMAL_COSINE;
/// The most by which the tangent of a gentle slope exceeds its sine, with room for rounding.
const WEDGE_FACTOR: f32 = 1.1;
/// Edges at a smaller angle to the axis than the root of this are met by their corners alone.
const ALONG_SINE_SQUARED: f32 = 1e-8;

/// A sphere at the origin.
#[inline(always)]
pub(super) fn sphere(facet: &Facet, contacts: &mut TriangleContacts) {
    ball(facet, &EdgePlanes::new(facet), Vec3::ZERO, 0, contacts);
}

/// The upright planes through a triangle's edges, one in each component.
struct EdgePlanes {
    /// Each column is as long as its edge.
    outward: Mat3,
    offsets: Vec3,
    lengths_squared: Vec3,
}

impl EdgePlanes {
    #[inline(always)]
    fn new(facet: &Facet) -> Self {
        let [a, b, c] = facet.corners;
        let [u, v, w] = [facet.outward(0), facet.outward(1), facet.outward(2)];
        Self {
            outward: Mat3([u, v, w]),
            offsets: Vec3::new(u.dot(a), v.dot(b), w.dot(c)),
            lengths_squared: Vec3::new(u.dot(u), v.dot(v), w.dot(w)),
        }
    }

    /// How far a point is beyond each edge, times that edge's length.
    #[inline(always)]
    fn excess(&self, point: Vec3) -> Vec3 {
        self.outward.transposed_mul(point) - self.offsets
    }

    /// Whether a point at some height is so far beyond an edge that a neighbour must be nearer.
    #[inline(always)]
    fn is_too_far(&self, facet: &Facet, excess: Vec3, height: f32) -> bool {
        let aside = WEDGE_FACTOR * (facet.spread + LEVEL_SINE) * height;
        facet.is_gentle()
            && (excess.scale(excess.abs()) - self.lengths_squared * (aside * aside)).max_element()
                > 0.0
    }
}

/// A sphere, or one end of a capsule.
#[inline(always)]
fn ball(
    facet: &Facet,
    planes: &EdgePlanes,
    center: Vec3,
    id: u32,
    contacts: &mut TriangleContacts,
) {
    let distance = facet.normal.dot(center) - facet.offset;
    let excess = planes.excess(center);
    if distance - facet.pair.convex.radius <= facet.margin
        && !planes.is_too_far(facet, excess, distance)
    {
        ball_near(
            facet,
            CorePoint { center, normal: facet.normal, distance, id },
            excess,
            contacts,
        );
    }
}

/// A ball that is over the face, or beyond some of its edges.
#[inline(never)]
fn ball_near(facet: &Facet, on_face: CorePoint, excess: Vec3, contacts: &mut TriangleContacts) {
    let (CorePoint { center, distance: height, id, .. }, radius) =
        (on_face, facet.pair.convex.radius);
    // The squared distance to the nearest of those edges, the edge, and the place.
    let mut nearest = (f32::MAX, 0, 0.0, Vec3::ZERO);
    for edge in (0..3).filter(|&edge| excess[edge] > 0.0) {
        let (from, along) = facet.edge(edge);
        let t = clamp((center - from).dot(along) / along.length_squared(), 0.0, 1.0);
        let offset = center - from - along * t;
        if offset.length_squared() < nearest.0 {
            nearest = (offset.length_squared(), edge, t, offset);
        }
    }
    let (squared, edge, t, offset) = nearest;

    if squared == f32::MAX || squared - height * height <= LEVEL_SINE * LEVEL_SINE * squared {
        if height >= 0.0 {
            on_face.add(facet, Role::Face, contacts);
        }
        return;
    }
    let distance = squared.sqrt();
    if distance - radius > facet.margin {
        return;
    }
    let normal = offset * (1.0 / distance);
    let closest = CorePoint { center, normal, distance, id };
    if t == 0.0 || t == 1.0 {
        if facet.is_vertex_active((edge + usize::from(t == 1.0)) % 3, normal, LEVEL_SINE) {
            closest.add(facet, Role::Edge, contacts);
        }
        return;
    }
    if facet.is_edge_active(edge, normal, LEVEL_SINE) {
        closest.add(facet, Role::Edge, contacts);
    } else if height >= radius && rolls_towards(facet, edge, center, height) {
        on_face.add(facet, Role::Face, contacts);
    }
}

/// Whether a ball is over the neighbour across an edge, and the two make a valley.
fn rolls_towards(facet: &Facet, edge: usize, center: Vec3, height: f32) -> bool {
    let mesh = facet.pair.mesh;
    mesh.edge_kind(facet.index, edge) != EdgeKind::Flat
        && mesh
            .neighbour(facet.index, edge)
            .and_then(|index| Facet::near(facet.pair, index, mesh.triangle(index)))
            .is_some_and(|other| {
                VALLEY_COSINES.contains(&other.normal.dot(facet.normal))
                    && other.normal.dot(facet.outward(edge)) < 0.0
                    && other.normal.dot(center) - other.offset <= height
                    && (0..3)
                        .all(|edge| other.outward(edge).dot(center - other.corners[edge]) <= 0.0)
            })
}

/// A capsule touches with an end, or with its side on an edge or a corner.
pub(super) fn capsule(
    facet: &Facet,
    [start, end]: [Vec3; 2],
    scratch: &mut Scratch,
    contacts: &mut TriangleContacts,
) {
    let axis = end - start;
    let planes = EdgePlanes::new(facet);
    let (low, rise) = (facet.normal.dot(start) - facet.offset, facet.normal.dot(axis));
    if low * (low + rise) <= 0.0 {
        let through = if rise == 0.0 { start } else { start - axis * (low / rise) };
        if planes.excess(through).max_element() <= 0.0 {
            return solid::collide_exact(facet, scratch, contacts);
        }
    }
    let (from, to) = (planes.excess(start), planes.excess(end));
    if planes.is_too_far(facet, from.min(to), max(low.abs(), (low + rise).abs())) {
        return;
    }
    ball(facet, &planes, start, 1, contacts);
    ball(facet, &planes, end, 2, contacts);

    let level = facet.spread + LEVEL_SINE;
    if facet.is_gentle() && rise * rise > level * level * axis.length_squared() {
        return;
    }
    let mut is_crossed = [false; 3];
    for (edge, is_crossed) in is_crossed.iter_mut().enumerate() {
        *is_crossed =
            max(from[edge], to[edge]) > 0.0 && (!facet.is_gentle() || facet.owns_ridge(edge));
    }
    for edge in 0..3 {
        if is_crossed[edge] || is_crossed[(edge + 2) % 3] {
            side_on_corner(facet, edge, start, axis, contacts);
        }
        if is_crossed[edge] {
            side_on_edge(facet, edge, start, axis, contacts);
        }
    }
}

fn side_on_corner(
    facet: &Facet,
    corner: usize,
    start: Vec3,
    axis: Vec3,
    contacts: &mut TriangleContacts,
) {
    let reach = facet.pair.convex.radius + facet.margin;
    let (from, along) = facet.edge(corner);
    let t = (from - start).dot(axis) / axis.length_squared();
    let center = start + axis * t;
    if 0.0 < t
        && t < 1.0
        && (center - from).length_squared() <= reach * reach
        && let Some(normal) = (center - from).normalized()
        && facet.may_be_active(normal)
    {
        let back = facet.corners[(corner + 2) % 3] - from;
        let is_active = |slope| {
            !rises(along, normal, slope)
                && !rises(back, normal, slope)
                && facet.is_vertex_active(corner, normal, slope)
        };
        let id = salted(0, facet.vertex(corner));
        let closest = CorePoint { center, normal, distance: normal.dot(center - from), id };
        if is_active(LEVEL_SINE) {
            closest.add(facet, Role::Edge, contacts);
        } else if is_active(PARALLEL_SINE) {
            closest.add(facet, Role::Secondary, contacts);
        }
    }
}

fn side_on_edge(
    facet: &Facet,
    edge: usize,
    start: Vec3,
    axis: Vec3,
    contacts: &mut TriangleContacts,
) {
    let (from, along) = facet.edge(edge);
    let across = axis.cross(along);
    let squared = across.length_squared();
    let [t, s] = [along, axis].map(|other| (from - start).cross(other).dot(across) / squared);
    let is_along = squared <= ALONG_SINE_SQUARED * axis.length_squared() * along.length_squared();
    if !is_along && 0.0 < t && t < 1.0 && 0.0 < s && s < 1.0 {
        let normal = across * (1.0 / squared.sqrt()).copysign(across.dot(start - from));
        let distance = normal.dot(start - from);
        if distance - facet.pair.convex.radius <= facet.margin
            && !rises(-facet.outward(edge), normal, LEVEL_SINE)
            && facet.is_edge_active(edge, normal, LEVEL_SINE)
        {
            let id = salted(3 + edge as u32, facet.index);
            CorePoint { center: start + axis * t, normal, distance, id }.add(
                facet,
                Role::Edge,
                contacts,
            );
        }
    }
}

/// A point of the shape's core, and its distance from the triangle along a normal.
#[derive(Clone, Copy)]
struct CorePoint {
    center: Vec3,
    normal: Vec3,
    distance: f32,
    id: u32,
}

impl CorePoint {
    #[inline]
    fn add(&self, facet: &Facet, mut role: Role, contacts: &mut TriangleContacts) {
        let &Self { center, normal, distance, id } = self;
        let (convex, slop) = (&facet.pair.convex, facet.pair.slop);
        let point = ball_point(center, convex.radius, normal, distance - convex.radius, id);
        let lowest = convex.core.support(-normal);
        if role != Role::Secondary && (center - lowest).dot(normal) > slop.0 {
            // The other end of the capsule is lower, so this plane does not bound all of it.
            if role == Role::Edge && rises(center - lowest, normal, PARALLEL_SINE) {
                return;
            }
            role = if role == Role::Face { Role::Fallback } else { Role::Secondary };
        }
        contacts.add(facet, role, normal, [point]);
    }
}
