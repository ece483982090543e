//! A fixed-point number for rules, where an exact sum matters more than range and speed.

use std::fmt;
use std::iter::Sum;
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};
use std::str::FromStr;

use fixed::types::I32F32;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Error;

/// A number with 32 bits before the point and 32 after: ±2.1 billion in steps of 2.3 × 10⁻¹⁰.
///
/// Nothing panics or wraps, in any build. A result out of range becomes [`MIN`](Self::MIN) or
/// [`MAX`](Self::MAX), and so does a division by zero, except that 0 ÷ 0 is 0. Products round down
/// and quotients round towards zero.
///
/// ```
/// use samestep_game::Fixed;
///
/// let score = Fixed::from(3) + Fixed::ratio(1, 4);
/// assert_eq!(score.to_string(), "3.25");
/// assert_eq!(Fixed::MAX + score, Fixed::MAX);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fixed(I32F32);

impl Fixed {
    /// 0.
    pub const ZERO: Self = Self(I32F32::ZERO);
    /// 1.
    pub const ONE: Self = Self(I32F32::ONE);
    /// The step between neighbouring values, 2⁻³².
    pub const EPSILON: Self = Self(I32F32::DELTA);
    /// The lowest value, −2³¹.
    pub const MIN: Self = Self(I32F32::MIN);
    /// The highest value, one step below 2³¹.
    pub const MAX: Self = Self(I32F32::MAX);
    /// The value nearest to π.
    pub const PI: Self = Self::from_bits(0x3_243f_6a89);

    /// The number `bits` × 2⁻³².
    pub const fn from_bits(bits: i64) -> Self {
        Self(I32F32::from_bits(bits))
    }

    /// The number times 2³².
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// A whole number, exactly.
    pub const fn from_int(value: i32) -> Self {
        Self::from_bits((value as i64) << 32)
    }

    /// `numerator / denominator`, for constants.
    pub const fn ratio(numerator: i32, denominator: i32) -> Self {
        Self::from_int(numerator).quotient(Self::from_int(denominator))
    }

    /// The nearest value, or `None` for NaN or out of range. Exact from 2⁻⁹ upwards in magnitude.
    pub fn from_f32(value: f32) -> Option<Self> {
        I32F32::checked_from_num(value).map(Self)
    }

    /// The nearest value, ties to even, or `None` for NaN or out of range.
    pub fn from_f64(value: f64) -> Option<Self> {
        I32F32::checked_from_num(value).map(Self)
    }

    /// The nearest `f32`, ties to even.
    pub fn to_f32(self) -> f32 {
        self.0.to_num()
    }

    /// The nearest `f64`, which is exact below 2²¹ in magnitude.
    pub fn to_f64(self) -> f64 {
        self.0.to_num()
    }

    /// The largest integer that is not above the number.
    pub const fn to_int(self) -> i32 {
        (self.to_bits() >> 32) as i32
    }

    /// Rounds down.
    pub const fn floor(self) -> Self {
        Self(self.0.saturating_floor())
    }

    /// Rounds up.
    pub const fn ceil(self) -> Self {
        Self(self.0.saturating_ceil())
    }

    /// Rounds to the nearest whole number, halves away from zero.
    pub const fn round(self) -> Self {
        Self(self.0.saturating_round())
    }

    /// The magnitude.
    pub const fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// The sum, or `None` if it is out of range.
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    /// The difference, or `None` if it is out of range.
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }

    /// The product, or `None` if it is out of range.
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        self.0.checked_mul(other.0).map(Self)
    }

    /// The quotient, or `None` if it is out of range or `other` is zero.
    pub fn checked_div(self, other: Self) -> Option<Self> {
        self.0.checked_div(other.0).map(Self)
    }

    /// The square root, rounded down. That of a negative number is 0.
    pub fn sqrt(self) -> Self {
        self.0.checked_sqrt().map_or(Self::ZERO, Self)
    }

    /// The sine of an angle in radians, within one step.
    pub fn sin(self) -> Self {
        Self::nearest(self.sin_cos().0)
    }

    /// The cosine of an angle in radians, within one step.
    pub fn cos(self) -> Self {
        Self::nearest(self.sin_cos().1)
    }

    /// The tangent of an angle in radians.
    pub fn tan(self) -> Self {
        let (sin, cos) = self.sin_cos();
        Self::nearest(sin / cos)
    }

    /// The arcsine of the number, limited to −1 to 1.
    pub fn asin(self) -> Self {
        Self::nearest(libm::asin(self.clamp(-Self::ONE, Self::ONE).to_f64()))
    }

    /// The arccosine of the number, limited to −1 to 1.
    pub fn acos(self) -> Self {
        Self::nearest(libm::acos(self.clamp(-Self::ONE, Self::ONE).to_f64()))
    }

    /// The angle of the point (`x`, `self`), from −π to π. That of the origin is 0.
    pub fn atan2(self, x: Self) -> Self {
        Self::nearest(libm::atan2(self.to_f64(), x.to_f64()))
    }

    /// An `f64` holds each half of the number exactly but not the whole, so add the two angles.
    fn sin_cos(self) -> (f64, f64) {
        let (sin_a, cos_a) = libm::sincos(f64::from(self.to_int()));
        let (sin_b, cos_b) = libm::sincos((self - self.floor()).to_f64());
        (sin_a * cos_b + cos_a * sin_b, cos_a * cos_b - sin_a * sin_b)
    }

    fn nearest(value: f64) -> Self {
        Self::from_f64(value).unwrap_or(if value < 0.0 { Self::MIN } else { Self::MAX })
    }

    const fn quotient(self, other: Self) -> Self {
        match (self.to_bits(), other.to_bits()) {
            (0, 0) => Self::ZERO,
            (1.., 0) => Self::MAX,
            (_, 0) => Self::MIN,
            _ => Self(self.0.saturating_div(other.0)),
        }
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident: |$a:ident, $b:ident| $result:expr;)+) => {$(
        impl $Op for Fixed {
            type Output = Self;

            fn $op(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }

        impl $Assign for Fixed {
            fn $assign(&mut self, other: Self) {
                *self = self.$op(other);
            }
        }
    )+};
}

operators! {
    Add add AddAssign add_assign: |a, b| Self(a.0.saturating_add(b.0));
    Sub sub SubAssign sub_assign: |a, b| Self(a.0.saturating_sub(b.0));
    Mul mul MulAssign mul_assign: |a, b| Self(a.0.saturating_mul(b.0));
    Div div DivAssign div_assign: |a, b| a.quotient(b);
    Rem rem RemAssign rem_assign: |a, b| a.0.checked_rem(b.0).map_or(Self::ZERO, Self);
}

impl Neg for Fixed {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl Sum for Fixed {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl From<i32> for Fixed {
    fn from(value: i32) -> Self {
        Self::from_int(value)
    }
}

/// Prints the shortest decimal that reads back exactly.
impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads a decimal as the nearest value, with no detour through floating point.
impl FromStr for Fixed {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self).map_err(|_| {
            Error::Invalid(format!("{text:?} must be a decimal number within ±2147483648"))
        })
    }
}

/// Names the unit in formats that keep names, so that a state diff can print the number itself.
#[derive(Serialize, Deserialize)]
struct Stored {
    q32: i64,
}

impl Fixed {
    /// The name of the one field that a number is stored as.
    pub(crate) const FIELD: &str = "q32";
}

/// A decimal string in text formats, and the bits in binary ones. Both are exact.
impl Serialize for Fixed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            Stored { q32: self.to_bits() }.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Fixed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Inside a flattened struct or a tagged enum, serde calls every format human-readable.
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a decimal number in quotes, such as \"1.5\"")]
        enum Either {
            Text(String),
            Bits(Stored),
        }
        let stored = if deserializer.is_human_readable() {
            Either::deserialize(deserializer)?
        } else {
            Either::Bits(Stored::deserialize(deserializer)?)
        };
        match stored {
            Either::Text(text) => text.parse().map_err(de::Error::custom),
            Either::Bits(Stored { q32 }) => Ok(Self::from_bits(q32)),
        }
    }
}
