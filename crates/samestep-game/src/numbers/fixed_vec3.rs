//! A vector of fixed-point numbers.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use samestep::Vec3;
use serde::{Deserialize, Serialize};

use super::Fixed;

/// Three [`Fixed`] numbers. Each component saturates as they do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FixedVec3 {
    /// Right.
    pub x: Fixed,
    /// Up.
    pub y: Fixed,
    /// Towards the viewer.
    pub z: Fixed,
}

impl FixedVec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(Fixed::ZERO, Fixed::ZERO, Fixed::ZERO);

    /// A vector from its components.
    pub const fn new(x: Fixed, y: Fixed, z: Fixed) -> Self {
        Self { x, y, z }
    }

    /// The nearest vector, or `None` if a component is NaN or out of range.
    pub fn from_vec3(v: Vec3) -> Option<Self> {
        Some(Self::new(Fixed::from_f32(v.x)?, Fixed::from_f32(v.y)?, Fixed::from_f32(v.z)?))
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> Fixed {
        sum_of_products(self.bits().into_iter().zip(other.bits()))
    }

    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.bits(), other.bits());
        let minor = |i: usize, j: usize| sum_of_products([(a[i], b[j]), (-a[j], b[i])]);
        Self::new(minor(1, 2), minor(2, 0), minor(0, 1))
    }

    /// The length, rounded down. It is right even where its square is out of range.
    pub fn length(self) -> Fixed {
        saturate(length_of(self.bits()))
    }

    /// The vector of length 1 in this direction, or `None` for the zero vector.
    pub fn normalized(self) -> Option<Self> {
        // Scale up first, or the rounded length of a very short vector would skew the result.
        let top_bit = self.bits().map(i128::abs).into_iter().max()?.checked_ilog2()?;
        let scaled = self.bits().map(|bits| bits << (63 - top_bit).saturating_sub(1));
        let length = length_of(scaled);
        let [x, y, z] = scaled.map(|bits| saturate((bits << 32) / length));
        Some(Self::new(x, y, z))
    }

    fn bits(self) -> [i128; 3] {
        [self.x, self.y, self.z].map(|component| component.to_bits().into())
    }

    fn map(self, f: impl Fn(Fixed) -> Fixed) -> Self {
        Self::new(f(self.x), f(self.y), f(self.z))
    }
}

/// Saturates only at the end, so that large terms can cancel.
fn sum_of_products(pairs: impl IntoIterator<Item = (i128, i128)>) -> Fixed {
    saturate(pairs.into_iter().map(|(a, b)| (a * b) >> 32).sum())
}

/// Each square is at most 2¹²⁶, so their sum fits.
fn length_of(bits: [i128; 3]) -> i128 {
    bits.into_iter().map(|bits| bits.unsigned_abs().pow(2)).sum::<u128>().isqrt() as i128
}

fn saturate(bits: i128) -> Fixed {
    Fixed::from_bits(bits.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

impl From<FixedVec3> for Vec3 {
    fn from(v: FixedVec3) -> Self {
        Self::new(v.x.to_f32(), v.y.to_f32(), v.z.to_f32())
    }
}

impl Add for FixedVec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for FixedVec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl AddAssign for FixedVec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for FixedVec3 {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for FixedVec3 {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Mul<Fixed> for FixedVec3 {
    type Output = Self;

    fn mul(self, factor: Fixed) -> Self {
        self.map(|component| component * factor)
    }
}

impl Div<Fixed> for FixedVec3 {
    type Output = Self;

    fn div(self, divisor: Fixed) -> Self {
        self.map(|component| component / divisor)
    }
}
