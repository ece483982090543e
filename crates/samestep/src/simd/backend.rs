//! One lane and four, on any CPU.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x4, mask32x8};

use super::{Float, Float4, Lanes, Mask, Quad, Wide, baseline};

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u8 {
        self.into()
    }
}

impl Float for f32 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }
    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }
    #[inline(always)]
    fn or_else(self, mask: bool, other: Self) -> Self {
        if mask { self } else { other }
    }
}

macro_rules! vector_float {
    ($float:ident, $mask:ident) => {
        impl<S: Simd> Mask for $mask<S> {
            #[inline(always)]
            fn bits(self) -> u8 {
                self.to_bitmask() as u8
            }
        }

        impl<S: Simd> Float for $float<S> {
            type Mask = $mask<S>;

            #[inline(always)]
            fn constant(self, value: f32) -> Self {
                Self::splat(self.simd, value)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                SimdFloat::sqrt(self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                SimdBase::abs(self)
            }
            #[inline(always)]
            fn lt(self, other: Self) -> $mask<S> {
                self.simd_lt(other)
            }
            #[inline(always)]
            fn or_else(self, mask: $mask<S>, other: Self) -> Self {
                mask.select(self, other)
            }
            // On x86 each is one instruction, which the compiler only finds in scalar code.
            #[cfg(target_feature = "sse2")]
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self::load_array(
                    self.simd,
                    each_lane(self.to_array(), other.to_array(), crate::math::min),
                )
            }
            #[cfg(target_feature = "sse2")]
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self::load_array(
                    self.simd,
                    each_lane(self.to_array(), other.to_array(), crate::math::max),
                )
            }
        }
    };
}

vector_float!(f32x4, mask32x4);
vector_float!(f32x8, mask32x8);

impl<S: Simd> Float4 for f32x4<S> {
    #[inline(always)]
    fn each(self, values: Quad) -> Self {
        Self::load_array(self.simd, values)
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.as_slice()[lane % 4]
    }
    #[inline(always)]
    fn quad(self) -> Quad {
        self.into()
    }
}

/// Four zeros, on the instructions that every CPU of the target has.
#[inline(always)]
pub(crate) fn zeros() -> impl Float4 {
    f32x4::splat(baseline(), 0.0)
}

#[cfg(target_feature = "sse2")]
#[inline(always)]
fn each_lane<const N: usize>(mut a: [f32; N], b: [f32; N], pick: fn(f32, f32) -> f32) -> [f32; N] {
    for lane in 0..N {
        a[lane] = pick(a[lane], b[lane]);
    }
    a
}

/// [`Float::min`], by a name that the vectors' own method does not share.
#[inline(always)]
pub(crate) fn least<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
    Float::min(a, b)
}

/// Likewise [`Float::max`].
#[inline(always)]
pub(crate) fn greatest<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
    Float::max(a, b)
}

/// One lane, by its index.
#[derive(Clone, Copy)]
pub(crate) struct One(pub usize);

impl Lanes for One {
    type F = f32;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn at(self, first: usize) -> Self {
        Self(first)
    }
    #[inline(always)]
    fn first(self) -> usize {
        self.0
    }
    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn load(self, wide: &Wide) -> f32 {
        wide.0[self.0]
    }
    #[inline(always)]
    fn store(self, wide: &mut Wide, value: f32) {
        wide.0[self.0] = value;
    }
    #[inline(always)]
    fn gather(self, row: impl Fn(usize) -> Quad) -> Quad {
        row(self.0)
    }
    #[inline(always)]
    fn scatter(self, values: Quad, mut row: impl FnMut(usize, Quad)) {
        row(self.0, values);
    }
    #[inline(always)]
    fn scatter_pairs(self, values: [Quad; 2], mut row: impl FnMut(usize, [Quad; 2])) {
        row(self.0, values);
    }
}

/// The lower or, if true, the upper half of a bundle.
#[derive(Clone, Copy)]
pub(crate) struct Four<S>(pub S, pub bool);

impl<S: Simd> Lanes for Four<S> {
    type F = f32x4<S>;
    const WIDTH: usize = 4;

    #[inline(always)]
    fn at(self, first: usize) -> Self {
        Self(self.0, first != 0)
    }
    #[inline(always)]
    fn first(self) -> usize {
        4 * usize::from(self.1)
    }
    #[inline(always)]
    fn splat(self, value: f32) -> Self::F {
        f32x4::splat(self.0, value)
    }
    #[inline(always)]
    fn load(self, wide: &Wide) -> Self::F {
        f32x4::load_array(self.0, wide.0.as_chunks().0[usize::from(self.1)])
    }
    #[inline(always)]
    fn store(self, wide: &mut Wide, value: Self::F) {
        wide.0.as_chunks_mut().0[usize::from(self.1)] = value.to_array();
    }
    #[inline(always)]
    fn gather(self, row: impl Fn(usize) -> Quad) -> [Self::F; 4] {
        let (simd, first) = (self.0, self.first());
        transpose([
            f32x4::load_array(simd, row(first)),
            f32x4::load_array(simd, row(first + 1)),
            f32x4::load_array(simd, row(first + 2)),
            f32x4::load_array(simd, row(first + 3)),
        ])
    }
    #[inline(always)]
    fn scatter(self, values: [Self::F; 4], mut row: impl FnMut(usize, Quad)) {
        let ([a, b, c, d], first) = (transpose(values), self.first());
        row(first, a.to_array());
        row(first + 1, b.to_array());
        row(first + 2, c.to_array());
        row(first + 3, d.to_array());
    }
    #[inline(always)]
    fn scatter_pairs(self, [a, b]: [[Self::F; 4]; 2], mut row: impl FnMut(usize, [Quad; 2])) {
        let (a, b) = (transpose(a), transpose(b));
        for lane in 0..4 {
            row(self.first() + lane, [a[lane].to_array(), b[lane].to_array()]);
        }
    }
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let (ac, bd) = ((a.zip_low(c), a.zip_high(c)), (b.zip_low(d), b.zip_high(d)));
    [ac.0.zip_low(bd.0), ac.0.zip_high(bd.0), ac.1.zip_low(bd.1), ac.1.zip_high(bd.1)]
}

#[test]
fn every_width_picks_alike_among_zeros_and_nans() {
    use super::{BUNDLE, Isa, each_part};
    let values = [0.0, -0.0, f32::NAN, 1.0];
    for isa in [1, 4, 8].map(|lanes| Isa::with_lanes(lanes).unwrap()) {
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let [mut low, mut high] = [Wide::default(); 2];
            each_part!(isa, BUNDLE, |l| {
                l.store(&mut low, Float::min(l.splat(a), l.splat(b)));
                l.store(&mut high, Float::max(l.splat(a), l.splat(b)));
            });
            assert_eq!(low.0.map(f32::to_bits), [crate::math::min(a, b).to_bits(); _]);
            assert_eq!(high.0.map(f32::to_bits), [crate::math::max(a, b).to_bits(); _]);
        }
    }
}
