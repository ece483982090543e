//! SIMD lanes. A kernel is written once against [`Lanes`], and runs 1, 4 or 8 wide.
//!
//! Data always lies in bundles of eight. A narrower kernel takes a bundle in several
//! [`parts`](Lanes::parts), so the layout does not depend on the width. Each operation here is
//! exactly rounded on every instruction set, so neither does the result.
//!
//! Kernels must be `#[inline(always)]` all the way down, and keep lane arithmetic out of closures.
//! Otherwise they are compiled without AVX2, and silently run several times slower. WebAssembly has no
//! such trap, and its code is a download, so large parts that are used more than once are not inlined there.

mod algebra;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod backend;
mod isa;
mod prefetch;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

pub(crate) use algebra::{Q, S3, V3, atan2};
#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::Eight;
pub(crate) use backend::{Four, One, greatest, least, zeros};
pub(crate) use isa::{HAS_SCALAR_KERNELS, Isa, apart, baseline, each_part, wide};
pub(crate) use prefetch::{HAS_PREFETCH, prefetch, prefetch_item};

use crate::math::Vec3;
use crate::sieve::Sieve;

/// How many constraints or bodies make a bundle.
pub(crate) const BUNDLE: usize = 8;

/// Four floats of one row: the unit in which rows are turned into lanes and back.
pub(crate) type Quad = [f32; 4];

#[inline(always)]
pub(crate) fn quad(v: Vec3, w: f32) -> Quad {
    [v.x, v.y, v.z, w]
}

#[inline(always)]
pub(crate) fn unquad(vector: &mut Vec3, number: &mut f32, [x, y, z, w]: Quad) {
    (*vector, *number) = (Vec3::new(x, y, z), w);
}

/// One number for each member of a bundle, in memory.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Wide(pub [f32; BUNDLE]);

pub(crate) type Wide3 = [Wide; 3];

#[inline(always)]
pub(crate) fn put(wide: &mut Wide3, lane: usize, value: Vec3) {
    [wide[0].0[lane], wide[1].0[lane], wide[2].0[lane]] = value.to_array();
}

#[inline(always)]
pub(crate) fn take(wide: &Wide3, lane: usize) -> Vec3 {
    Vec3::new(wide[0].0[lane], wide[1].0[lane], wide[2].0[lane])
}

/// The outcome of a comparison in each lane.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// One bit a lane.
    fn bits(self) -> u8;

    /// May only be used to skip work that would change nothing, since it mixes lanes.
    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

/// One number in each lane, in a register.
pub(crate) trait Float:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Mask;

    /// A constant of the same width.
    fn constant(self, value: f32) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    /// This where `mask` holds, else `other`.
    fn or_else(self, mask: Self::Mask, other: Self) -> Self;

    #[inline(always)]
    fn positive(self) -> Self::Mask {
        self.constant(0.0).lt(self)
    }

    /// Whether a vector of this squared length can be made a unit one.
    #[inline(always)]
    fn has_direction(self) -> Self::Mask {
        self.constant(1e-30).lt(self) & self.lt(self.constant(f32::INFINITY))
    }

    /// The same vector in each lane.
    #[inline(always)]
    fn constant3(self, v: Vec3) -> V3<Self> {
        V3::new(self.constant(v.x), self.constant(v.y), self.constant(v.z))
    }

    /// This where `mask` holds, else zero.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        self.or_else(mask, self.constant(0.0))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.or_else(self.lt(other), other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.or_else(other.lt(self), other)
    }

    /// Zero in place of NaN, infinity or a number so small that it would decay to a slow denormal.
    /// It is for what goes into the state.
    #[inline(always)]
    fn sanitized(self) -> Self {
        let size = self.abs();
        self.only(size.constant(1e-20).lt(size) & size.lt(size.constant(1e30)))
    }

    /// One over a positive number, and zero for any other.
    #[inline(always)]
    fn reciprocal(self) -> Self {
        (self.constant(1.0) / self).only(self.constant(1e-30).lt(self))
    }
}

/// Always four lanes, for geometry that comes in fours. See [`zeros`].
pub(crate) trait Float4: Float {
    /// A number for each lane.
    fn each(self, values: Quad) -> Self;
    fn lane(&self, lane: usize) -> f32;
    fn quad(self) -> Quad;

    /// A vector for each lane, given by axis.
    #[inline(always)]
    fn each3(self, [x, y, z]: &[Quad; 3]) -> V3<Self> {
        V3::new(self.each(*x), self.each(*y), self.each(*z))
    }
}

/// The lanes that have a bit, from the lowest.
#[inline(always)]
pub(crate) fn lanes_in(bits: u8) -> Sieve {
    Sieve(bits.into())
}

/// A window onto some lanes of a bundle, and the proof that the CPU can work on them.
pub(crate) trait Lanes: Copy {
    type F: Float;
    const WIDTH: usize;

    /// The same window, starting at another lane.
    fn at(self, first: usize) -> Self;
    fn first(self) -> usize;
    fn splat(self, value: f32) -> Self::F;
    fn load(self, wide: &Wide) -> Self::F;
    fn store(self, wide: &mut Wide, value: Self::F);
    /// Turns a quad from each lane's row into four registers.
    fn gather(self, row: impl Fn(usize) -> Quad) -> [Self::F; 4];
    /// The reverse.
    fn scatter(self, values: [Self::F; 4], row: impl FnMut(usize, Quad));

    /// The same for rows of two quads, which wide registers can write at once.
    fn scatter_pairs(self, values: [[Self::F; 4]; 2], row: impl FnMut(usize, [Quad; 2]));

    /// The windows that cover a bundle.
    #[inline(always)]
    fn parts(self) -> impl Iterator<Item = Self> {
        (0..BUNDLE / Self::WIDTH).map(move |part| self.at(part * Self::WIDTH))
    }

    #[inline(always)]
    fn load3(self, [x, y, z]: &Wide3) -> V3<Self::F> {
        V3::new(self.load(x), self.load(y), self.load(z))
    }

    #[inline(always)]
    fn store3(self, [x, y, z]: &mut Wide3, v: V3<Self::F>) {
        self.store(x, v.x);
        self.store(y, v.y);
        self.store(z, v.z);
    }

    /// Gathers quads that hold a vector and a number.
    #[inline(always)]
    fn gather3(self, row: impl Fn(usize) -> Quad) -> (V3<Self::F>, Self::F) {
        let [x, y, z, w] = self.gather(row);
        (V3::new(x, y, z), w)
    }

    #[inline(always)]
    fn gather_quat(self, row: impl Fn(usize) -> Quad) -> Q<Self::F> {
        let (v, w) = self.gather3(row);
        Q { v, w }
    }

    #[inline(always)]
    fn scatter3(self, v: V3<Self::F>, w: Self::F, row: impl FnMut(usize, Quad)) {
        self.scatter([v.x, v.y, v.z, w], row);
    }
}
