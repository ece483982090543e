//! Spheres and capsules against a triangle.

use super::active_edges::{LEVEL_SINE, edges_in, rises};
use super::cluster::{Role, SAME_NORMAL_COSINE, TriangleContacts};
use super::facet::Facet;
use super::facets::Facets;
use super::solid;
use crate::geometry::manifold::clip::PARALLEL_SINE;
use crate::geometry::manifold::convex::Scratch;
use crate::geometry::manifold::id::salted;
use crate::geometry::manifold::round::ball_point;
use crate::geometry::{EdgeKind, Packet};
use crate::math::{Vec3, clamp};
use crate::simd::{Float4, Mask, V3, lanes_in};

/// The cosines, from 45° to 3°, of a valley whose far side a rolling ball should see coming. A
/// gentler one shares its manifold, and a steeper one is met face on.
const VALLEY_COSINES: std::ops::Range<f32> = 0.7..SAME_NORMAL_COSINE;
/// The most by which the tangent of a gentle slope exceeds its sine, with room for rounding.
const WEDGE_FACTOR: f32 = 1.1;
/// Edges at a smaller angle to the axis than the root of this are met by their corners alone.
const ALONG_SINE_SQUARED: f32 = 1e-8;

/// A sphere at the origin.
#[inline(always)]
pub(super) fn sphere<F: Float4>(facets: &Facets<F>, contacts: &mut TriangleContacts) {
    let ball = EdgePlanes::new(facets).ball(Vec3::ZERO);
    lanes_in(facets.lanes & ball.near)
        .for_each(|lane| ball.add(&facets.get(lane), lane, 0, contacts));
}

/// The upright planes through each triangle's edges, one in each component.
struct EdgePlanes<'a, F> {
    facets: &'a Facets<'a, F>,
    offsets: V3<F>,
    lengths_squared: V3<F>,
}

/// A sphere, or one end of a capsule, over four triangles.
struct Ball<F> {
    center: Vec3,
    height: F,
    /// See [`EdgePlanes::excess`].
    excess: V3<F>,
    /// A bit for each triangle that it may touch.
    near: u8,
}

impl<'a, F: Float4> EdgePlanes<'a, F> {
    #[inline(always)]
    fn new(facets: &'a Facets<'a, F>) -> Self {
        let ([a, b, c], [u, v, w]) = (facets.corners, facets.outward);
        let offsets = V3::new(u.dot(a), v.dot(b), w.dot(c));
        Self { facets, offsets, lengths_squared: facets.lengths_squared() }
    }

    /// How far a point is beyond each edge, times that edge's length.
    #[inline(always)]
    fn excess(&self, point: V3<F>) -> V3<F> {
        point.along(self.facets.outward) - self.offsets
    }

    /// The lanes in which a point at some height is so far beyond an edge that a neighbour must be nearer.
    #[inline(always)]
    fn too_far(&self, excess: V3<F>, height: F) -> u8 {
        let aside = (self.facets.spread + LEVEL_SINE) * WEDGE_FACTOR * height;
        let beyond = excess.scale(excess.abs()) - self.lengths_squared * (aside * aside);
        self.facets.are_gentle() & beyond.max_element().positive().bits()
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn ball(&self, center: Vec3) -> Ball<F> {
        let &Facets { normal, offset, margin, pair, .. } = self.facets;
        let point = offset.constant3(center);
        let (height, excess) = (normal.dot(point) - offset, self.excess(point));
        let is_high = margin.lt(height - height.constant(pair.convex.radius));
        Ball { center, height, excess, near: !(is_high.bits() | self.too_far(excess, height)) }
    }

    /// The lanes in which an axis goes through the triangle, given how far it rises from its `start`.
    #[inline(always)]
    fn pierced(&self, start: &Ball<F>, axis: V3<F>, rise: F) -> u8 {
        let (low, from) = (start.height, rise.constant3(start.center));
        let crossed = self.facets.lanes & !(low * (low + rise)).positive().bits();
        if crossed == 0 {
            return 0;
        }
        let through = (from - axis * (low / rise)).or_else(rise.abs().positive(), from);
        crossed & !self.excess(through).max_element().positive().bits()
    }
}

impl<F: Float4> Ball<F> {
    /// Adds its contact with the triangle in a lane, if it has one.
    #[inline(always)]
    fn add(&self, facet: &Facet, lane: usize, id: u32, contacts: &mut TriangleContacts) {
        if self.near >> lane & 1 != 0 {
            let (center, distance) = (self.center, self.height.lane(lane));
            let on_face = CorePoint { center, normal: facet.normal, distance, id };
            ball_near(facet, on_face, self.excess.lane(lane), contacts);
        }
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
    let (mesh, mut packet, mut rolls) = (facet.pair.mesh, Packet::EMPTY, false);
    if mesh.edge_kind(facet.index, edge) != EdgeKind::Flat
        && let Some(index) = mesh.neighbour(facet.index, edge)
        // Most neighbours bend too little, which their normals alone can tell.
        && mesh.facing(index).normal.dot(facet.normal).abs() < VALLEY_COSINES.end
    {
        packet.set(0, index, mesh.triangle(index), mesh.facing(index));
        facet.pair.for_each_facet(&packet, 1, &mut |other| {
            rolls = VALLEY_COSINES.contains(&other.normal.dot(facet.normal))
                && other.normal.dot(facet.outward[edge]) < 0.0
                && other.normal.dot(center) - other.offset <= height
                && (0..3).all(|edge| other.outward[edge].dot(center - other.corners[edge]) <= 0.0);
        });
    }
    rolls
}

/// A capsule touches with an end, or with its side on an edge or a corner.
#[inline(always)]
pub(super) fn capsule<F: Float4>(
    facets: &Facets<F>,
    [start, end]: [Vec3; 2],
    scratch: &mut Scratch,
    contacts: &mut TriangleContacts,
) {
    let (planes, axis) = (EdgePlanes::new(facets), end - start);
    let (from, to, along) = (planes.ball(start), planes.ball(end), facets.offset.constant3(axis));
    let (low, rise) = (from.height, facets.normal.dot(along));
    let pierced = planes.pierced(&from, along, rise);
    let too_far = planes.too_far(from.excess.min(to.excess), low.abs().max((low + rise).abs()));
    let crossed = crossed_edges(facets, from.excess.max(to.excess), rise, axis);
    let near = from.near | to.near | crossed[0] | crossed[1] | crossed[2];
    for lane in lanes_in(pierced | facets.lanes & near & !too_far) {
        let facet = &facets.get(lane);
        if pierced >> lane & 1 != 0 {
            solid::collide_exact(facet, scratch, contacts);
            continue;
        }
        from.add(facet, lane, 1, contacts);
        to.add(facet, lane, 2, contacts);
        side(facet, edges_in(crossed, lane), start, axis, contacts);
    }
}

/// For each edge, the lanes in which a capsule's side may lie on it, given the most that an end is beyond.
#[inline(always)]
fn crossed_edges<F: Float4>(facets: &Facets<F>, excess: V3<F>, rise: F, axis: Vec3) -> [u8; 3] {
    let (level, rough) = (facets.spread + LEVEL_SINE, !facets.are_gentle());
    let lying = rough | !(level * level * axis.length_squared()).lt(rise * rise).bits();
    if facets.lanes & lying == 0 {
        return [0; 3];
    }
    let crossed = |excess: F, own: u8| lying & excess.positive().bits() & (rough | own);
    let [a, b, c] = facets.own_edges();
    [crossed(excess.x, a), crossed(excess.y, b), crossed(excess.z, c)]
}

#[inline(always)]
fn side(
    facet: &Facet,
    crossed: impl Iterator<Item = usize>,
    start: Vec3,
    axis: Vec3,
    contacts: &mut TriangleContacts,
) {
    let ridges = crossed.filter(|&edge| !facet.is_gentle() || facet.may_be_ridge(edge));
    let edges = ridges.fold(0, |bits, edge| bits | 1 << edge);
    // Each edge has its own corner, and that of the next.
    for corner in lanes_in((edges | edges << 1 | edges >> 2) & 0b111) {
        side_on_corner(facet, corner, start, axis, contacts);
        if edges >> corner & 1 != 0 {
            side_on_edge(facet, corner, start, axis, contacts);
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
            && !rises(-facet.outward[edge], normal, LEVEL_SINE)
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
