//! Eight lanes.

use std::arch::asm;
use std::arch::x86_64::{
    __m256, _mm256_castps256_ps128, _mm256_extractf128_ps, _mm256_permute2f128_ps, _mm256_set_m128,
    _mm256_unpackhi_ps, _mm256_unpacklo_ps,
};

use bytemuck::must_cast as cast;
use fearless_simd::prelude::*;
use fearless_simd::x86::Avx2;
use fearless_simd::{f32x8, kernel};

use super::{Lanes, Quad, Wide};

/// A whole bundle.
#[derive(Clone, Copy)]
pub(crate) struct Eight(pub Avx2);

/// Transposes the registers' lower halves among themselves, and their upper halves likewise.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
    let (low, high) = (_mm256_unpacklo_ps, _mm256_unpackhi_ps);
    let (ac, bd) = ((low(a, c), high(a, c)), (low(b, d), high(b, d)));
    [low(ac.0, bd.0), high(ac.0, bd.0), low(ac.1, bd.1), high(ac.1, bd.1)]
}

kernel!(
    #[inline(always)]
    fn to_lanes(_avx2: Avx2, rows: [Quad; 8]) -> [__m256; 4] {
        transpose([
            _mm256_set_m128(cast(rows[4]), cast(rows[0])),
            _mm256_set_m128(cast(rows[5]), cast(rows[1])),
            _mm256_set_m128(cast(rows[6]), cast(rows[2])),
            _mm256_set_m128(cast(rows[7]), cast(rows[3])),
        ])
    }
);

kernel!(
    #[inline(always)]
    fn to_rows(_avx2: Avx2, lanes: [__m256; 4]) -> [Quad; 8] {
        let [a, b, c, d] = transpose(lanes);
        let (low, high) = (_mm256_castps256_ps128, _mm256_extractf128_ps::<1>);
        cast([low(a), low(b), low(c), low(d), high(a), high(b), high(c), high(d)])
    }
);

kernel!(
    #[inline(always)]
    fn to_long_rows(_avx2: Avx2, first: [__m256; 4], second: [__m256; 4]) -> [[Quad; 2]; 8] {
        let ([a, b, c, d], [e, f, g, h]) = (transpose(first), transpose(second));
        let (low, high) = (_mm256_permute2f128_ps::<0x20>, _mm256_permute2f128_ps::<0x31>);
        cast([
            low(a, e),
            low(b, f),
            low(c, g),
            low(d, h),
            high(a, e),
            high(b, f),
            high(c, g),
            high(d, h),
        ])
    }
);

kernel!(
    /// Hides where a value came from. The compiler would turn the store of a choice between the old value and a new one
    /// into a masked store, which takes AMD's cores up to Zen 3 some forty micro-operations.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn opaque(_avx2: Avx2, value: __m256) -> __m256 {
        let mut value = value;
        // SAFETY: it has no instructions.
        unsafe {
            asm!("/* {0} */", inout(ymm_reg) value, options(pure, nomem, nostack, preserves_flags))
        };
        value
    }
);

impl Lanes for Eight {
    type F = f32x8<Avx2>;
    const WIDTH: usize = 8;

    #[inline(always)]
    fn at(self, _: usize) -> Self {
        self
    }
    #[inline(always)]
    fn first(self) -> usize {
        0
    }
    #[inline(always)]
    fn splat(self, value: f32) -> Self::F {
        f32x8::splat(self.0, value)
    }
    #[inline(always)]
    fn load(self, wide: &Wide) -> Self::F {
        f32x8::load_array(self.0, wide.0)
    }
    #[inline(always)]
    fn store(self, wide: &mut Wide, value: Self::F) {
        wide.0 = cast(opaque(self.0, value.into()));
    }
    #[inline(always)]
    fn gather(self, row: impl Fn(usize) -> Quad) -> [Self::F; 4] {
        let rows = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
        let [a, b, c, d] = to_lanes(self.0, rows);
        [a.simd_into(self.0), b.simd_into(self.0), c.simd_into(self.0), d.simd_into(self.0)]
    }
    #[inline(always)]
    fn scatter(self, [a, b, c, d]: [Self::F; 4], mut row: impl FnMut(usize, Quad)) {
        let rows = to_rows(self.0, [a.into(), b.into(), c.into(), d.into()]);
        for (lane, quad) in rows.into_iter().enumerate() {
            row(lane, quad);
        }
    }
    #[inline(always)]
    fn scatter_pairs(self, values: [[Self::F; 4]; 2], mut row: impl FnMut(usize, [Quad; 2])) {
        let [[a, b, c, d], [e, f, g, h]] = values;
        let first = [a.into(), b.into(), c.into(), d.into()];
        let rows = to_long_rows(self.0, first, [e.into(), f.into(), g.into(), h.into()]);
        for (lane, quads) in rows.into_iter().enumerate() {
            row(lane, quads);
        }
    }
}
