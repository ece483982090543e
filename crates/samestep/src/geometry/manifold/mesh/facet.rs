//! One triangle near the convex shape, in that shape's frame.

use super::MeshPair;
use crate::math::{Mat3, Vec3};

/// A surface that bends by less than this slope, about 6°, can be met along its faces' normals.
pub(super) const GENTLE_SINE: f32 = 0.1;

/// A triangle in the convex shape's frame. Edge `e` runs from corner `e` to the next.
pub(super) struct Facet<'a> {
    pub pair: &'a MeshPair<'a>,
    pub index: u32,
    pub corners: [Vec3; 3],
    /// Each points away from the triangle across an edge, and is as long as that.
    pub outward: [Vec3; 3],
    /// The unit normal on the convex shape's side.
    pub normal: Vec3,
    /// The plane is where `normal.dot(point)` equals this.
    pub offset: f32,
    /// The corners run counter-clockwise as seen from that side.
    pub is_front: bool,
    /// The sine of the most that the triangles around it tilt from it.
    pub spread: f32,
    /// The height of the convex shape's lowest point over the plane.
    pub gap: f32,
    /// The widest gap that counts, given how fast the shape can approach this part of the mesh.
    pub margin: f32,
}

impl Facet<'_> {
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
