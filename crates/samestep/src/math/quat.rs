use std::fmt;
use std::ops::Mul;

use bytemuck::{Pod, Zeroable};

use super::Vec3;

/// A rotation, as a unit quaternion. It converts to and from `[x, y, z, w]` and `mint`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Quat {
    /// The axis's x, times the sine of half the angle.
    pub x: f32,
    /// The axis's y, times the sine of half the angle.
    pub y: f32,
    /// The axis's z, times the sine of half the angle.
    pub z: f32,
    /// The cosine of half the angle.
    pub w: f32,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };

    #[inline]
    pub(crate) fn from_parts(v: Vec3, w: f32) -> Self {
        Self { x: v.x, y: v.y, z: v.z, w }
    }

    /// A right-handed turn of `angle` radians about `axis`, which may have any length.
    pub fn from_axis_angle(axis: impl Into<Vec3>, angle: f32) -> Self {
        let axis = axis.into();
        let (sin, cos) = libm::sincosf(0.5 * angle);
        Self::from_parts(axis / axis.length() * sin, cos)
    }

    /// A turn about `turn` by as many radians as it is long.
    #[inline]
    pub fn from_rotation_vector(turn: Vec3) -> Self {
        let squared = turn.length_squared();
        if squared < 0.04 {
            // The series is exact to rounding here, and needs no direction.
            let sinc = 0.5 - squared * (1.0 / 48.0 - squared * (1.0 / 3840.0));
            return Self::from_parts(
                turn * sinc,
                1.0 - squared * (0.125 - squared * (1.0 / 384.0)),
            );
        }
        Self::from_axis_angle(turn, squared.sqrt())
    }

    /// The axis times the angle, by the shorter way round.
    pub fn to_rotation_vector(self) -> Vec3 {
        let axis = if self.w < 0.0 { -self.vector() } else { self.vector() };
        let sin = axis.length();
        if sin < 1e-4 { axis * 2.0 } else { axis * (2.0 * libm::atan2f(sin, self.w.abs()) / sin) }
    }

    /// The opposite rotation.
    #[inline]
    pub fn inverse(self) -> Self {
        Self::from_parts(-self.vector(), self.w)
    }

    /// The same rotation at unit length, or `None` if it is zero or not finite.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        let squared = self.dot(self);
        (squared > 1e-30 && squared.is_finite()).then(|| {
            let scale = 1.0 / squared.sqrt();
            Self::from_parts(self.vector() * scale, self.w * scale)
        })
    }

    /// The rotation a fraction `t` of the way to `other`, at constant speed by the shorter way.
    pub fn slerp(self, other: Self, t: f32) -> Self {
        Self::from_rotation_vector((other * self.inverse()).to_rotation_vector() * t) * self
    }

    /// The components as `[x, y, z, w]`.
    #[inline]
    pub const fn to_array(self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }

    #[inline]
    pub(crate) fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> f32 {
        self.vector().dot(other.vector()) + self.w * other.w
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` turns by `b` first.
impl Mul for Quat {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.vector(), other.vector());
        Self::from_parts(b * self.w + a * other.w + a.cross(b), self.w * other.w - a.dot(b))
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;
    #[inline]
    fn mul(self, v: Vec3) -> Vec3 {
        let twice = self.vector().cross(v) * 2.0;
        v + twice * self.w + self.vector().cross(twice)
    }
}

impl fmt::Display for Quat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({:?}, {:?}, {:?}, {:?})", self.x, self.y, self.z, self.w)
    }
}

impl From<[f32; 4]> for Quat {
    fn from([x, y, z, w]: [f32; 4]) -> Self {
        Self { x, y, z, w }
    }
}

impl From<Quat> for [f32; 4] {
    fn from(q: Quat) -> Self {
        q.to_array()
    }
}

impl From<mint::Quaternion<f32>> for Quat {
    fn from(q: mint::Quaternion<f32>) -> Self {
        Self::from_parts(q.v.into(), q.s)
    }
}

impl From<Quat> for mint::Quaternion<f32> {
    fn from(q: Quat) -> Self {
        Self { v: q.vector().into(), s: q.w }
    }
}
