//! A hull's corners, laid out so that four are tried at once.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use crate::math::{Aabb, Mat3, Vec3, max, min};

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
        self.0[index / 4].map(|axis| axis[index % 4]).into()
    }

    /// The first of those that lie furthest along `direction`.
    #[inline]
    pub fn furthest(&self, direction: Vec3) -> usize {
        #[inline(always)]
        fn search<S: Simd>(simd: S, corners: &Corners, direction: Vec3) -> [[f32; 4]; 2] {
            let mut index = f32x4::simd_from(simd, [0.0, 1.0, 2.0, 3.0]);
            let (mut best, mut most) = (f32x4::splat(simd, 0.0), f32x4::splat(simd, f32::MIN));
            for four in &corners.0 {
                let along = dot(simd, four, direction);
                let is_further = along.simd_gt(most);
                (best, most) = (is_further.select(index, best), is_further.select(along, most));
                index += 4.0;
            }
            [best.into(), most.into()]
        }
        let [best, most] = dispatch!(Level::baseline(), simd => search(simd, self, direction));
        let top = max(max(most[0], most[1]), max(most[2], most[3]));
        let at = |lane: usize| best[lane] as u32 | 0_u32.wrapping_sub((most[lane] < top).into());
        at(0).min(at(1)).min(at(2).min(at(3))) as usize
    }

    /// The box around them once they are turned.
    pub fn bounds(&self, axes: &Mat3) -> Aabb {
        #[inline(always)]
        fn range<S: Simd>(simd: S, corners: &Corners, direction: Vec3) -> [[f32; 4]; 2] {
            let (mut low, mut high) = (f32x4::splat(simd, f32::MAX), f32x4::splat(simd, f32::MIN));
            for four in &corners.0 {
                let along = dot(simd, four, direction);
                low = along.simd_lt(low).select(along, low);
                high = along.simd_gt(high).select(along, high);
            }
            [low.into(), high.into()]
        }
        let mut bounds = Aabb::EMPTY;
        for axis in 0..3 {
            let direction = Vec3::from(axes.0.map(|column| column[axis]));
            let [low, high] = dispatch!(Level::baseline(), simd => range(simd, self, direction));
            bounds.min[axis] = min(min(low[0], low[1]), min(low[2], low[3]));
            bounds.max[axis] = max(max(high[0], high[1]), max(high[2], high[3]));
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
