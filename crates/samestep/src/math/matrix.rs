use std::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};

use super::{Quat, Vec3};

/// A 3 × 3 matrix, by columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mat3(pub [Vec3; 3]);

impl Mat3 {
    #[inline]
    pub fn abs(self) -> Self {
        let [x, y, z] = self.0;
        Self([x.abs(), y.abs(), z.abs()])
    }

    /// The transpose times `v`, which undoes a rotation.
    #[inline]
    pub fn transposed_mul(&self, v: Vec3) -> Vec3 {
        Vec3::new(self.0[0].dot(v), self.0[1].dot(v), self.0[2].dot(v))
    }
}

impl From<Quat> for Mat3 {
    #[inline]
    fn from(Quat { x, y, z, w }: Quat) -> Self {
        let (x2, y2, z2) = (x + x, y + y, z + z);
        Self([
            Vec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            Vec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
            Vec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
        ])
    }
}

impl Mul<Vec3> for Mat3 {
    type Output = Vec3;
    #[inline]
    fn mul(self, v: Vec3) -> Vec3 {
        self.0[0] * v.x + self.0[1] * v.y + self.0[2] * v.z
    }
}

/// A symmetric 3 × 3 matrix, such as an inertia tensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Symmetric {
    /// xx, yy and zz.
    pub diagonal: Vec3,
    /// yz, zx and xy: each entry leaves out the axis at its own index.
    pub mixed: Vec3,
}

impl Symmetric {
    /// `v` times its own transpose.
    #[inline]
    pub fn outer(v: Vec3) -> Self {
        Self { diagonal: v.scale(v), mixed: Vec3::new(v.y * v.z, v.z * v.x, v.x * v.y) }
    }

    /// The tensor with the given values along the axes of `frame`.
    #[inline]
    pub fn from_principal(values: Vec3, frame: Quat) -> Self {
        let [x, y, z] = Mat3::from(frame).0;
        Self::outer(x) * values.x + Self::outer(y) * values.y + Self::outer(z) * values.z
    }

    /// The eigenvalues and the frame of their axes, by Jacobi rotations.
    pub fn principal(self) -> (Vec3, Quat) {
        let mut frame = Quat::IDENTITY;
        for _ in 0..8 {
            for axis in 0..3 {
                let axes = Mat3::from(frame).0;
                let (u, v) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
                let (uu, vv, uv) = (u.dot(self * u), v.dot(self * v), u.dot(self * v));
                if uv.abs() > 1e-6 * (uu.abs() + vv.abs()) {
                    let angle = 0.5 * libm::atan2f(2.0 * uv, uu - vv);
                    let turned = frame * Quat::from_axis_angle(Vec3::AXES[axis], angle);
                    frame = turned.normalized().unwrap_or(frame);
                }
            }
        }
        (Mat3::from(frame).0.map(|axis| axis.dot(self * axis)).into(), frame)
    }
}

impl Add for Symmetric {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { diagonal: self.diagonal + other.diagonal, mixed: self.mixed + other.mixed }
    }
}

impl Mul<f32> for Symmetric {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self { diagonal: self.diagonal * factor, mixed: self.mixed * factor }
    }
}

impl Mul<Vec3> for Symmetric {
    type Output = Vec3;
    #[inline]
    fn mul(self, v: Vec3) -> Vec3 {
        let (d, m) = (self.diagonal, self.mixed);
        Vec3::new(
            d.x * v.x + m.z * v.y + m.y * v.z,
            m.z * v.x + d.y * v.y + m.x * v.z,
            m.y * v.x + m.x * v.y + d.z * v.z,
        )
    }
}
