//! One triangle near the convex shape, and what its neighbours allow it.

use super::View;
use crate::geometry::manifold::feature::furthest;
use crate::math::Vec3;

/// A slope that counts as level: 0.06°, or 1 mm over a metre.
pub(super) const LEVEL: f32 = 1e-3;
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
    /// The convex shape's lowest point over the plane.
    pub lowest: Vec3,
    /// That point's height.
    pub gap: f32,
}

impl<'a> Facet<'a> {
    /// Returns `None` if the triangle's plane is further from the shape than the margin.
    #[inline]
    pub fn near(view: &'a View<'a>, index: u32, corners: [Vec3; 3]) -> Option<Self> {
        // The plane is found before turning, which would round a large triangle's corners.
        let [a, b, c] = corners;
        let front = (b - a).cross(c - a).normalized()?;
        let offset = front.dot(a - view.origin);
        let front = view.axes.transposed_mul(front);
        let (normal, offset) =
            if front.dot(view.center) >= offset { (front, offset) } else { (-front, -offset) };
        let lowest = view.convex.support(-normal);
        let gap = normal.dot(lowest) - offset;
        (gap <= view.margin).then(|| {
            let corners = corners.map(|corner| view.axes.transposed_mul(corner - view.origin));
            Self { view, index, corners, normal, offset, front, lowest, gap }
        })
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
        Vec3::from(self.corners.map(|corner| corner.dot(direction))).max_element()
    }

    /// The unit direction in which the neighbour leaves an edge, if there is one.
    #[inline]
    pub fn wing(&self, edge: usize) -> Option<Vec3> {
        let View { mesh, axes, .. } = self.view;
        let wing = mesh.wing(self.index, edge)?;
        let corners = mesh.triangle(self.index);
        let (along, out) = (corners[(edge + 1) % 3] - corners[edge], wing - corners[edge]);
        let across = out - along * (out.dot(along) / along.length_squared());
        Some(axes.transposed_mul(across.normalized()?))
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
