//! Triangles in fours, so that they can be tested side by side.

use fearless_simd::{f32x4, prelude::*};

use super::facing::Facing;
use crate::math::Vec3;
use crate::math::branch::{Boxes, LANES, Points, point, set_point, top_bits};
use crate::simd::{Float, Float4, Mask, baseline, greatest, least, zeros};

/// A bound on the rounding in the side on which a line passes an edge, as a share of the edge's length times its distance.
const SIDE_ROUNDING: f32 = 1e-5;
pub(super) const NO_TRIANGLE: u32 = u32::MAX;

/// Up to four triangles, one in each lane.
#[repr(C, align(32))]
pub(crate) struct Packet {
    pub corners: [Points; 3],
    /// Lanes that are left over have [`NO_TRIANGLE`].
    pub indices: [u32; LANES],
    /// See [`Facing`].
    pub normals: Points,
    pub spreads: [f32; LANES],
}

impl Packet {
    pub const EMPTY: Self = Self {
        corners: [[[0.0; LANES]; 3]; 3],
        indices: [NO_TRIANGLE; LANES],
        normals: [[0.0; LANES]; 3],
        spreads: [0.0; LANES],
    };

    pub fn set(&mut self, lane: usize, index: u32, corners: [Vec3; 3], facing: Facing) {
        (self.indices[lane], self.spreads[lane]) = (index, facing.spread);
        let all = self.corners.iter_mut().zip(corners).chain([(&mut self.normals, facing.normal)]);
        all.for_each(|(points, vector)| set_point(points, lane, vector));
    }

    #[inline(always)]
    pub(super) fn facing(&self, lane: usize) -> Facing {
        Facing { normal: point(&self.normals, lane), spread: self.spreads[lane % LANES] }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn triangle(&self, lane: usize) -> [Vec3; 3] {
        let [a, b, c] = &self.corners;
        [point(a, lane), point(b, lane), point(c, lane)]
    }

    /// A bit for each lane that has a triangle.
    #[inline(always)]
    pub(super) fn used(&self) -> u8 {
        !top_bits(&self.indices) as u8 % (1 << LANES)
    }

    /// A bit for each triangle that a line with a unit `direction` may cross. It is outside if it passes two edges on
    /// different sides, by more than rounding can account for.
    #[inline(always)]
    pub(super) fn crossed(&self, origin: Vec3, direction: Vec3) -> u8 {
        let zero = zeros();
        let ([a, b, c], direction) = (&self.corners, zero.constant3(direction));
        let (a, b, c) = (zero.each3(a), zero.each3(b), zero.each3(c));
        let (seen, first, second) = (a - zero.constant3(origin), b - a, a - c);
        let lever = direction.cross(seen);
        let (u, w) = (lever.dot(first), lever.dot(second));
        let v = direction.dot(second.cross(first)) - (u + w);
        let size = (first.abs() + second.abs()).max_element();
        let error = (seen.abs().max_element() + size) * size * SIDE_ROUNDING;
        self.used() & !(u.min(w).min(v).lt(-error) & error.lt(u.max(w).max(v))).bits()
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn boxes(&self) -> Boxes {
        let (simd, [mut low, mut high]) = (baseline(), Boxes::default());
        for axis in 0..3 {
            let corner = |index: usize| f32x4::simd_from(simd, self.corners[index][axis]);
            low[axis] = least(least(corner(0), corner(1)), corner(2)).into();
            high[axis] = greatest(greatest(corner(0), corner(1)), corner(2)).into();
        }
        [low, high]
    }
}
