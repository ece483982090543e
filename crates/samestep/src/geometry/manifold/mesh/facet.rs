//! One triangle near the convex shape, in that shape's frame.

use super::MeshPair;
use crate::geometry::Facing;
use crate::math::{Mat3, Vec3, clamp};

/// A surface that bends by less than this slope, about 6°, can be met along its faces' normals.
pub(super) const GENTLE_SINE: f32 = 0.1;

/// A triangle in the convex shape's frame. Edge `e` runs from corner `e` to the next.
pub(super) struct Facet<'a> {
    pub pair: &'a MeshPair<'a>,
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
    pub fn near(pair: &'a MeshPair<'a>, index: u32, [a, b, c]: [Vec3; 3]) -> Option<Self> {
        // The plane is found before turning, which would round a large triangle's corners.
        let Facing { normal: front, spread } = pair.mesh.facing(index);
        let offset = front.dot(a - pair.origin);
        let rise = front.dot(pair.margin.travel);
        let front = pair.vector_in(front);
        let is_front = front.dot(pair.center) >= offset;
        let (normal, offset) = if is_front { (front, offset) } else { (-front, -offset) };
        let gap = -pair.extent(-normal) - offset;
        // Travel closes on a plane in the normal cone by at most spread |travel| - normal · travel.
        let approach = spread * pair.travel_length - if is_front { rise } else { -rise };
        let margin = pair.margin.gap + clamp(approach, 0.0, pair.travel_length);
        let margin =
            if spread <= GENTLE_SINE { margin } else { pair.margin.gap + pair.travel_length };
        if gap > margin {
            return None;
        }
        let corner = |corner: Vec3| pair.vector_in(corner - pair.origin);
        let corners = [corner(a), corner(b), corner(c)];
        Some(Self { pair, index, corners, normal, offset, front, is_front, spread, gap, margin })
    }

    /// Whether every triangle around it is nearly in its plane.
    #[inline]
    pub fn is_gentle(&self) -> bool {
        self.spread <= GENTLE_SINE
    }

    /// A corner's number in the mesh.
    #[inline]
    pub fn vertex(&self, corner: usize) -> u32 {
        self.pair.mesh.indices(self.index)[corner]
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
        let mesh = self.pair.mesh;
        let wing = mesh.wing(self.index, edge)?;
        let corners = mesh.triangle(self.index);
        let (along, out) = (corners[(edge + 1) % 3] - corners[edge], wing - corners[edge]);
        let across = out - along * (out.dot(along) / along.length_squared());
        Some(self.pair.vector_in(across.normalized()?))
    }
}
