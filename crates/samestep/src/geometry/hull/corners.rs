//! A hull's corners, laid out so that four are tried at once.

use fearless_simd::{f32x4, prelude::*, u32x4};

use crate::math::branch::point;
use crate::math::{Aabb, Mat3, Vec3, max, min};
use crate::simd::{baseline, greatest, least};

/// Fours of points, by axis. The last four are filled up with the first point.
pub(crate) struct Corners(Vec<[[f32; 4]; 3]>);

impl Corners {
    pub fn new(points: &[Vec3]) -> Self {
        let four = |four: &[Vec3]| {
            [0, 1, 2].map(|axis| [0, 1, 2, 3].map(|at| four.get(at).unwrap_or(&points[0])[axis]))
        };
        Self(points.chunks(4).map(four).collect())
    }

    #[inline]
    pub fn point(&self, index: usize) -> Vec3 {
        point(&self.0[index / 4], index % 4)
    }

    /// The first of those that lie furthest along `direction`.
    #[inline]
    pub fn furthest(&self, direction: Vec3) -> usize {
        let simd = baseline();
        let mut index = u32x4::simd_from(simd, [0, 1, 2, 3]);
        let (mut best, mut most) = (u32x4::splat(simd, 0), f32x4::splat(simd, f32::MIN));
        for four in &self.0 {
            let along = dot(simd, four, direction);
            (best, most) = (along.simd_gt(most).select(index, best), greatest(along, most));
            index += 4;
        }
        let top = max(max(most[0], most[1]), max(most[2], most[3]));
        let at = |lane: usize| best[lane] | 0_u32.wrapping_sub((most[lane] < top).into());
        at(0).min(at(1)).min(at(2).min(at(3))) as usize
    }

    /// The least and the greatest dot product of any with a `direction`.
    #[inline(always)]
    pub fn range(&self, direction: Vec3) -> [f32; 2] {
        let simd = baseline();
        let (mut low, mut high) = (f32x4::splat(simd, f32::MAX), f32x4::splat(simd, f32::MIN));
        for four in &self.0 {
            let along = dot(simd, four, direction);
            (low, high) = (least(along, low), greatest(along, high));
        }
        [
            min(min(low[0], low[2]), min(low[1], low[3])),
            max(max(high[0], high[2]), max(high[1], high[3])),
        ]
    }

    /// The box around them once they are turned.
    pub fn bounds(&self, &Mat3([x, y, z]): &Mat3) -> Aabb {
        let mut bounds = Aabb::EMPTY;
        for axis in 0..3 {
            [bounds.min[axis], bounds.max[axis]] = self.range(Vec3::new(x[axis], y[axis], z[axis]));
        }
        bounds
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, &[x, y, z]: &[[f32; 4]; 3], direction: Vec3) -> f32x4<S> {
    f32x4::simd_from(simd, x) * direction.x
        + f32x4::simd_from(simd, y) * direction.y
        + f32x4::simd_from(simd, z) * direction.z
}
