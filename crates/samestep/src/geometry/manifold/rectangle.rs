//! A face of a box, as a frame in which clipping needs no dot products.

use std::hint::select_unpredictable;

use super::feature::largest_axis;
use super::id::FeatureId;
use crate::math::{Vec3, both, max};
use crate::simd::{Float, Float4, Mask, V3};

/// Whether each corner in turn is at the positive end of x, and of y.
pub(super) const CORNERS: [(bool, bool); 4] =
    [(false, false), (true, false), (true, true), (false, true)];

/// In its frame the face spans x and y, and z is the height over it.
pub(super) struct Rectangle {
    axis: usize,
    sign: f32,
    /// The box's half extents along x, y and z.
    pub half: Vec3,
}

/// Where a segment in each lane passes over a side of a rectangle.
#[derive(Clone, Copy)]
pub(super) struct Crossings<F> {
    /// The share of the segment before it.
    pub t: F,
    /// A bit for each lane that has one.
    pub lanes: u8,
    /// The same where the side is at an end of y and not of x, and where that is the positive end.
    is_y: u8,
    is_positive: u8,
}

/// A side of a rectangle.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub is_y: bool,
    pub is_positive: bool,
}

impl<F> Crossings<F> {
    #[inline(always)]
    pub fn side(&self, lane: usize) -> Side {
        Side { is_y: self.is_y >> lane & 1 != 0, is_positive: self.is_positive >> lane & 1 != 0 }
    }
}

impl Rectangle {
    /// The face that best faces a direction.
    #[inline]
    pub fn facing(half: Vec3, direction: Vec3) -> Self {
        let axis = largest_axis(direction.abs());
        let sign = if direction[axis] >= 0.0 { 1.0 } else { -1.0 };
        Self { axis, sign, half: cycled(half, axis) }
    }

    #[inline]
    pub fn vector_in(&self, vector: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = cycled(vector, self.axis);
        Vec3::new(x, y, z * self.sign)
    }

    #[inline]
    pub fn point_in(&self, point: Vec3) -> Vec3 {
        let inside = self.vector_in(point);
        Vec3 { z: inside.z - self.half.z, ..inside }
    }

    #[inline]
    pub fn vector_out(&self, vector: Vec3) -> Vec3 {
        cycled(Vec3 { z: vector.z * self.sign, ..vector }, [1, 0, 2][self.axis])
    }

    #[inline]
    pub fn point_out(&self, point: Vec3) -> Vec3 {
        self.vector_out(Vec3 { z: point.z + self.half.z, ..point })
    }

    /// Its corners, in the order of [`CORNERS`].
    #[inline(always)]
    pub fn corners<F: Float4>(&self, zero: F) -> V3<F> {
        let [x, y] = corner_signs(zero);
        V3::new(x * self.half.x, y * self.half.y, zero)
    }

    /// The box's number for the corner at the positive or negative end of x and of y.
    #[inline]
    pub fn corner(&self, x: bool, y: bool) -> u16 {
        let bits =
            (u16::from(self.sign > 0.0) | u16::from(x) << 1 | u16::from(y) << 2) << self.axis;
        (bits | bits >> 3) & 7
    }

    #[inline]
    pub fn side(&self, Side { is_y, is_positive }: Side) -> FeatureId {
        let corner = |end: bool| {
            self.corner(
                select_unpredictable(is_y, end, is_positive),
                select_unpredictable(is_y, is_positive, end),
            )
        };
        FeatureId::edge(corner(false), corner(true))
    }

    #[inline(always)]
    pub fn covers<F: Float>(&self, point: V3<F>, slop: f32) -> F::Mask {
        !point.x.constant(slop).lt((point.x.abs() + -self.half.x).max(point.y.abs() + -self.half.y))
    }

    /// Whether a segment lies so far beyond one side that it has no crossing, and no end is covered.
    #[inline]
    pub fn misses(&self, from: Vec3, to: Vec3, slop: f32) -> bool {
        let beyond = from.min(to).max(-from.max(to)) - self.half;
        max(beyond.x, beyond.y) > 2.0 * slop
    }

    /// Where segments enter and leave. An end within `slop` of a side is on it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn crossings<F: Float>(&self, from: V3<F>, to: V3<F>, slop: f32) -> [Crossings<F>; 2] {
        let (zero, one) = (from.x.constant(0.0), from.x.constant(1.0));
        let (x, y) = (slab(from.x, to.x, self.half.x, slop), slab(from.y, to.y, self.half.y, slop));
        let [enter, leave] = [x.0[0].max(zero), x.0[1].min(one)];
        let by_y = [enter.lt(y.0[0]), y.0[1].lt(leave)];
        let ends = [y.0[0].or_else(by_y[0], enter), y.0[1].or_else(by_y[1], leave)];
        let meets = !ends[1].lt(ends[0]);
        both(|end| {
            let (t, is_y) = (ends[end], by_y[end].bits());
            let falling = is_y & y.1 | !is_y & x.1;
            let lanes = (meets & t.positive() & t.lt(one)).bits();
            Crossings { t, lanes, is_y, is_positive: [falling, !falling][end] }
        })
    }
}

/// The signs of x and of y at each of the [`CORNERS`].
#[inline(always)]
pub(super) fn corner_signs<F: Float4>(any: F) -> [F; 2] {
    [any.each([-1.0, 1.0, 1.0, -1.0]), any.each([-1.0, -1.0, 1.0, 1.0])]
}

/// The shares of segments after which they come within `half` of zero and leave again, and a bit for each that falls.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn slab<F: Float>(from: F, to: F, half: f32, slop: f32) -> ([F; 2], u8) {
    // Mirrored, if need be, so that it runs the positive way.
    let (falling, number) = (to.lt(from), |value: f32| from.constant(value));
    let (from, to) = ((-from).or_else(falling, from), (-to).or_else(falling, to));
    let enter =
        ((number(-half) - from) / (to - from)).or_else(number(slop - half).lt(to), number(1.0));
    let leave = ((number(half) - from) / (to - from)).only(from.lt(number(half - slop)));
    let leaves = number(half + slop).lt(to);
    (
        [enter.only(from.lt(number(-half - slop))), leave.or_else(leaves, number(1.0))],
        falling.bits(),
    )
}

/// Turns the components around until `axis` comes last. A branch on that would be mispredicted.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn cycled(v: Vec3, axis: usize) -> Vec3 {
    let twice = [v.y, v.z, v.x, v.y, v.z, v.x];
    Vec3::new(twice[axis % 4], twice[axis % 4 + 1], twice[axis % 4 + 2])
}
