//! A double-precision vector, for sums in which single precision would cancel.

use std::ops::{Add, Mul, Neg, Sub};

use crate::math::{Pose, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vec64 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Vec64 {
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);

    #[inline]
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// The unit vector in this direction, or zero if there is none.
    #[inline]
    pub fn unit(self) -> Self {
        let length = self.length();
        if length > 0.0 { self * (1.0 / length) } else { Self::ZERO }
    }

    #[inline]
    pub fn to_f32(self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32)
    }
}

impl From<Vec3> for Vec64 {
    #[inline]
    fn from(v: Vec3) -> Self {
        Self::new(v.x.into(), v.y.into(), v.z.into())
    }
}

impl Add for Vec64 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec64 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f64> for Vec64 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Neg for Vec64 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

/// A pose whose axes are orthonormal to double precision.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    axes: [Vec64; 3],
    pub origin: Vec64,
}

impl Frame {
    #[inline]
    pub fn new(pose: Pose) -> Self {
        let [x, y, z, w] = pose.rotation.to_array().map(f64::from);
        let scale = 2.0 / (x * x + y * y + z * z + w * w);
        let (sx, sy, sz) = (scale * x, scale * y, scale * z);
        let axes = [
            Vec64::new(1.0 - y * sy - z * sz, x * sy + w * sz, x * sz - w * sy),
            Vec64::new(x * sy - w * sz, 1.0 - x * sx - z * sz, y * sz + w * sx),
            Vec64::new(x * sz + w * sy, y * sz - w * sx, 1.0 - x * sx - y * sy),
        ];
        Self { axes, origin: pose.position.into() }
    }

    #[inline]
    pub fn rotate(&self, v: Vec64) -> Vec64 {
        self.axes[0] * v.x + self.axes[1] * v.y + self.axes[2] * v.z
    }

    #[inline]
    pub fn inverse_rotate(&self, v: Vec64) -> Vec64 {
        Vec64::new(self.axes[0].dot(v), self.axes[1].dot(v), self.axes[2].dot(v))
    }

    #[inline]
    pub fn transform_point(&self, point: Vec64) -> Vec64 {
        self.origin + self.rotate(point)
    }

    #[inline]
    pub fn to_local(self, point: Vec64) -> Vec64 {
        self.inverse_rotate(point - self.origin)
    }
}
