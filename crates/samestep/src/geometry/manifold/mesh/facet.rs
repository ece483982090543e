//! One triangle near the convex shape, and what its neighbours allow it.

use super::View;
use crate::geometry::manifold::feature::furthest;
use crate::geometry::{EdgeKind, Facing};
use crate::math::{Mat3, Vec3, clamp};

/// A slope that counts as level: 0.06°, or 1 mm over a metre.
pub(super) const LEVEL: f32 = 1e-3;
/// A surface that bends by less than this slope, about 6°, can be met along its faces' normals.
pub(super) const GENTLE: f32 = 0.1;
/// A surface that bends by less than this slope is a plane, but for rounding.
const PLANAR: f32 = 1e-5;
/// Of the triangles around a corner, this many are asked in each direction. It bounds the work at
/// the tip of a fan of thousands.
const MAX_FAN: usize = 32;

/// A triangle in the convex shape's frame. Edge `e` runs from corner `e` to the next.
pub(super) struct Facet<'a> {
    pub view: &'a View<'a>,
    pub index: u32,
    pub corners: [Vec3; 3],
    /// The unit normal on the convex shape's side.
    pub normal: Vec3,
    /// The plane is where `normal.dot(point)` equals this.
    pub offset: f32,
    /// The unit normal from which the corners run counter-clockwise.
    pub front: Vec3,
    pub is_front: bool,
    /// The sine of the most that the triangles around it tilt from it.
    pub spread: f32,
    /// The height of the convex shape's lowest point over the plane.
    pub gap: f32,
    /// The widest gap that counts, given how fast the shape can approach this part of the mesh.
    pub margin: f32,
}

impl<'a> Facet<'a> {
    /// Returns `None` if the triangle's plane is further from the shape than the margin.
    #[inline(always)]
    pub fn near(view: &'a View<'a>, index: u32, [a, b, c]: [Vec3; 3]) -> Option<Self> {
        // The plane is found before turning, which would round a large triangle's corners.
        let Facing { normal: front, spread } = view.mesh.facing(index);
        let offset = front.dot(a - view.origin);
        let rise = front.dot(view.margin.travel);
        let front = view.vector_in(front);
        let is_front = front.dot(view.center) >= offset;
        let (normal, offset) = if is_front { (front, offset) } else { (-front, -offset) };
        let gap = -view.extent(-normal) - offset;
        let approach = spread * view.pace - if is_front { rise } else { -rise };
        let margin = view.margin.gap + clamp(approach, 0.0, view.pace);
        let margin = if spread <= GENTLE { margin } else { view.margin.gap + view.pace };
        if gap > margin {
            return None;
        }
        let corner = |corner: Vec3| view.vector_in(corner - view.origin);
        let corners = [corner(a), corner(b), corner(c)];
        Some(Self { view, index, corners, normal, offset, front, is_front, spread, gap, margin })
    }

    /// Whether every triangle around it is nearly in its plane.
    #[inline]
    pub fn is_gentle(&self) -> bool {
        self.spread <= GENTLE
    }

    /// False if a unit normal leans too far for any edge or corner to allow it.
    #[inline]
    pub fn may_allow(&self, normal: Vec3) -> bool {
        let (cosine, sine) = (normal.dot(self.normal), self.spread + 2.0 * LEVEL);
        !self.is_gentle() || 1.0 - cosine * cosine <= sine * sine
    }

    /// Whether an edge of a gentle triangle is a ridge, and this triangle the one of its two to
    /// test it: the one that the shape's centre is over.
    #[inline]
    pub fn owns_ridge(&self, edge: usize) -> bool {
        let valley = if self.is_front { EdgeKind::Concave } else { EdgeKind::Convex };
        if self.spread <= PLANAR || self.view.mesh.edge_kinds(self.index)[edge] == valley {
            return false;
        }
        let (center, outward) = (self.view.center, self.outward(edge));
        let excess = outward.dot(center - self.corners[edge]);
        let wedge = self.spread * (self.normal.dot(center) - self.offset) + self.view.slop.0;
        excess <= 0.0 || excess * excess <= wedge * wedge * outward.length_squared()
    }

    /// A corner's number in the mesh.
    #[inline]
    pub fn vertex(&self, corner: usize) -> u32 {
        self.view.mesh.triangles[self.index as usize][corner]
    }

    /// An edge's first corner, and the step to its second.
    #[inline]
    pub fn edge(&self, edge: usize) -> (Vec3, Vec3) {
        (self.corners[edge], self.corners[(edge + 1) % 3] - self.corners[edge])
    }

    /// Points away from the triangle across an edge, and is as long as the edge.
    #[inline]
    pub fn outward(&self, edge: usize) -> Vec3 {
        self.edge(edge).1.cross(self.front)
    }

    /// The largest dot product of any corner with a direction.
    #[inline]
    pub fn extent(&self, direction: Vec3) -> f32 {
        Mat3(self.corners).transposed_mul(direction).max_element()
    }

    /// The unit direction in which the neighbour leaves an edge, if there is one.
    #[inline]
    pub fn wing(&self, edge: usize) -> Option<Vec3> {
        let mesh = self.view.mesh;
        let wing = mesh.wing(self.index, edge)?;
        let corners = mesh.triangle(self.index);
        let (along, out) = (corners[(edge + 1) % 3] - corners[edge], wing - corners[edge]);
        let across = out - along * (out.dot(along) / along.length_squared());
        Some(self.view.vector_in(across.normalized()?))
    }

    /// Whether no neighbour rises along a unit `normal`, by more than `slope`, from the edge or
    /// corner that stands out most along it.
    pub fn allows(&self, normal: Vec3, slope: f32) -> bool {
        let top = furthest(self.corners.iter().map(|corner| corner.dot(normal)));
        let is_level = |&edge: &usize| {
            let along = self.edge(edge).1;
            !rises(along, normal, LEVEL) && !rises(-along, normal, LEVEL)
        };
        let mut edges = [top, (top + 2) % 3].into_iter().filter(is_level).peekable();
        if edges.peek().is_none() {
            return self.corner_allows(top, normal, slope);
        }
        edges.any(|edge| self.edge_allows(edge, normal, slope))
    }

    #[inline]
    pub fn edge_allows(&self, edge: usize, normal: Vec3, slope: f32) -> bool {
        self.wing(edge).is_none_or(|wing| wing.dot(normal) <= slope)
    }

    /// Walks around a corner, both ways if it meets a border.
    pub fn corner_allows(&self, corner: usize, normal: Vec3, slope: f32) -> bool {
        let View { mesh, axes, .. } = self.view;
        let normal = *axes * normal;
        let own = mesh.triangles[self.index as usize];
        let hub = own[corner];
        for mut spoke in [own[(corner + 1) % 3], own[(corner + 2) % 3]] {
            let mut triangle = self.index;
            for _ in 0..MAX_FAN {
                let third = |triangle: u32| {
                    let corners = mesh.triangles[triangle as usize];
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
                let step = mesh.vertices[spoke as usize] - mesh.vertices[hub as usize];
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
