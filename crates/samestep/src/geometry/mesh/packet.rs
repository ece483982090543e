//! Triangles in fours, so that they can be tested side by side.

use fearless_simd::{f32x4, prelude::*};

use super::facing::Facing;
use crate::math::Vec3;
use crate::math::branch::{Boxes, LANES, Points, point, set_point, top_bits};
use crate::simd::{baseline, greatest, least};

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

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> [Vec3; 3] {
        let [a, b, c] = &self.corners;
        [point(a, lane), point(b, lane), point(c, lane)]
    }

    /// A bit for each lane that has a triangle.
    #[inline(always)]
    pub(super) fn used(&self) -> u8 {
        !top_bits(&self.indices) as u8 % (1 << LANES)
    }

    #[inline(always)]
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
