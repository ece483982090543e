//! Vectors, quaternions and symmetric matrices with one value in each lane.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};
use std::ops::{Add, Mul, Neg, Sub};

use super::{Float, Float4, Quad};
use crate::math::Vec3;

#[derive(Clone, Copy)]
pub(crate) struct V3<F> {
    pub x: F,
    pub y: F,
    pub z: F,
}

impl<F: Float> V3<F> {
    #[inline(always)]
    pub fn new(x: F, y: F, z: F) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(value: F) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> F {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The product of each pair of components.
    #[inline(always)]
    pub fn scale(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    #[inline(always)]
    pub fn max_element(self) -> F {
        self.x.max(self.y.max(self.z))
    }

    /// Its dot product with each of three others.
    #[inline(always)]
    pub fn along(self, [a, b, c]: [Self; 3]) -> Self {
        Self::new(a.dot(self), b.dot(self), c.dot(self))
    }

    #[inline(always)]
    pub fn yzx(self) -> Self {
        Self::new(self.y, self.z, self.x)
    }

    #[inline(always)]
    pub fn zxy(self) -> Self {
        Self::new(self.z, self.x, self.y)
    }

    /// (yz, zx, xy).
    #[inline(always)]
    pub fn mixed_products(self) -> Self {
        self.yzx().scale(self.zxy())
    }

    /// This where `mask` holds, else `other`.
    #[inline(always)]
    pub fn or_else(self, mask: F::Mask, other: Self) -> Self {
        Self::new(
            self.x.or_else(mask, other.x),
            self.y.or_else(mask, other.y),
            self.z.or_else(mask, other.z),
        )
    }

    /// A unit vector at right angles to this unit vector, or zero for zero.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        let zero = self.x.constant(0.0);
        let along_x = zero.constant(0.5).lt(self.x.abs());
        let across =
            Self::new(self.y, -self.x, zero).or_else(along_x, Self::new(zero, self.z, -self.y));
        across * across.length().reciprocal()
    }
}

impl<F: Float4> V3<F> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    /// The vectors by axis.
    #[inline(always)]
    pub fn points(self) -> [Quad; 3] {
        [self.x.quad(), self.y.quad(), self.z.quad()]
    }
}

impl<F: Float> Add for V3<F> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<F: Float> Sub for V3<F> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<F: Float> Neg for V3<F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<F: Float> Mul<F> for V3<F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        self.scale(Self::splat(factor))
    }
}

/// A quaternion.
#[derive(Clone, Copy)]
pub(crate) struct Q<F> {
    pub v: V3<F>,
    pub w: F,
}

impl<F: Float> Q<F> {
    /// A turn of up to one revolution about `turn`, by as many radians as it is long.
    #[inline(always)]
    pub fn from_rotation_vector(turn: V3<F>) -> Self {
        // Taylor series in a quarter of the angle, and then the double-angle formulas.
        let x = turn.dot(turn) * (1.0 / 16.0);
        let sinc = ((x * (-1.0 / 5040.0) + 1.0 / 120.0) * x + -1.0 / 6.0) * x + 1.0;
        let cos = (((x * (1.0 / 40320.0) + -1.0 / 720.0) * x + 1.0 / 24.0) * x + -0.5) * x + 1.0;
        Self { v: turn * (sinc * cos * 0.5), w: cos * cos - sinc * sinc * x }
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { v: -self.v, w: self.w }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        let scale = self.w.constant(1.0) / (self.v.dot(self.v) + self.w * self.w).sqrt();
        Self { v: self.v * scale, w: self.w * scale }
    }

    /// The same rotation by the shorter way round.
    #[inline(always)]
    pub fn shortest(self) -> Self {
        Self { v: -self.v, w: -self.w }.or_else((-self.w).positive(), self)
    }

    #[inline(always)]
    pub fn or_else(self, mask: F::Mask, other: Self) -> Self {
        Self { v: self.v.or_else(mask, other.v), w: self.w.or_else(mask, other.w) }
    }

    #[inline(always)]
    pub fn rotate(self, point: V3<F>) -> V3<F> {
        let cross = self.v.cross(point);
        let twice = cross + cross;
        point + twice * self.w + self.v.cross(twice)
    }

    /// Where it turns x, y and z to.
    #[inline(always)]
    pub fn axes(self) -> [V3<F>; 3] {
        let twice = self.v + self.v;
        let (squares, sine) = (self.v.scale(twice), twice * self.w);
        let mixed = V3::new(self.v.y * twice.z, self.v.z * twice.x, self.v.x * twice.y);
        let one = self.w.constant(1.0);
        [
            V3::new(one - (squares.y + squares.z), mixed.z + sine.z, mixed.y - sine.y),
            V3::new(mixed.z - sine.z, one - (squares.z + squares.x), mixed.x + sine.x),
            V3::new(mixed.y + sine.y, mixed.x - sine.x, one - (squares.x + squares.y)),
        ]
    }
}

impl<F: Float> Mul for Q<F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let v = other.v * self.w + self.v * other.w + self.v.cross(other.v);
        Self { v, w: self.w * other.w - self.v.dot(other.v) }
    }
}

/// A symmetric 3 × 3 matrix, laid out as [`Symmetric`](crate::math::Symmetric).
#[derive(Clone, Copy)]
pub(crate) struct S3<F> {
    pub diagonal: V3<F>,
    pub mixed: V3<F>,
}

impl<F: Float> S3<F> {
    #[inline(always)]
    pub fn columns(self) -> [V3<F>; 3] {
        let (d, m) = (self.diagonal, self.mixed);
        [V3::new(d.x, m.z, m.y), V3::new(m.z, d.y, m.x), V3::new(m.y, m.x, d.z)]
    }

    /// The tensor with the given values along three axes.
    #[inline(always)]
    pub fn from_principal(values: V3<F>, [x, y, z]: [V3<F>; 3]) -> Self {
        Self {
            diagonal: x.scale(x) * values.x + y.scale(y) * values.y + z.scale(z) * values.z,
            mixed: x.mixed_products() * values.x
                + y.mixed_products() * values.y
                + z.mixed_products() * values.z,
        }
    }
}

impl<F: Float> Mul<V3<F>> for S3<F> {
    type Output = V3<F>;
    #[inline(always)]
    fn mul(self, v: V3<F>) -> V3<F> {
        let [x, y, z] = self.columns();
        x * v.x + y * v.y + z * v.z
    }
}

/// The angle of the point (x, y), for x of zero or more, to within 10⁻⁶ rad.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn atan2<F: Float>(y: F, x: F) -> F {
    let (small, large) = (y.abs().min(x), y.abs().max(x));
    // Past an eighth of a half turn, measure from the diagonal, so that the series stays short.
    let diagonal = (large * (SQRT_2 - 1.0)).lt(small);
    let t = (small - large).or_else(diagonal, small)
        * (small + large).or_else(diagonal, large).reciprocal();
    let s = t * t;
    let tail = ((s * (1.0 / 13.0) + -1.0 / 11.0) * s + 1.0 / 9.0) * s + -1.0 / 7.0;
    let angle =
        t * (((tail * s + 0.2) * s + -1.0 / 3.0) * s + 1.0) + x.constant(FRAC_PI_4).only(diagonal);
    let angle = (-angle + FRAC_PI_2).or_else(x.lt(y.abs()), angle);
    (-angle).or_else((-y).positive(), angle)
}
