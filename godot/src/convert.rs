//! Between Godot's vectors and transforms and the engine's.
//!
//! Whatever goes into a world is worked out here with plain arithmetic, which rounds alike everywhere.

use godot::prelude::{Basis, Transform3D, Vector3};
use samestep::scalar::max;
use samestep::{ExactPose, Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Scales that differ by less than this share are one. A basis that is turned at every tick drifts.
const SAME_SCALE: f32 = 1e-4;
const LEAST_SCALE: f32 = 1e-5;
/// What a trip through a node and its parent may add to a position, as a share of it or of a metre.
const POSITION_ROUNDING: f32 = 2.0 * f32::EPSILON;
/// The same for each part of a quaternion.
const ROTATION_ROUNDING: f32 = 1e-6;

pub fn vec3(v: Vector3) -> Vec3 {
    Vec3::new(v.x, v.y, v.z)
}

pub fn vector3(v: Vec3) -> Vector3 {
    Vector3::new(v.x, v.y, v.z)
}

pub fn transform(pose: Pose) -> Transform3D {
    Transform3D::new(Matrix::from(pose.rotation).into(), vector3(pose.position))
}

/// The inverse of [`split`].
pub fn stretched(pose: Pose, stretch: Matrix) -> Transform3D {
    if stretch == Matrix::IDENTITY {
        return transform(pose);
    }
    Transform3D::new(Matrix::from(pose.rotation).times(stretch).into(), vector3(pose.position))
}

/// A transform as a pose and the stretch within it. It is `None` if that is not finite, or its axes lie in a plane.
pub fn split(transform: Transform3D) -> Option<(Pose, Matrix)> {
    let (rotation, stretch) = Matrix::from(transform.basis).factor()?;
    let position = vec3(transform.origin);
    position.is_finite().then_some((Pose::new(position, rotation), stretch))
}

/// The pose that a write asks for. A position or a rotation that only echoes `now` keeps its bits.
pub fn without_echo(written: Pose, now: ExactPose) -> ExactPose {
    let rounded = now.position.rounded();
    let reach = POSITION_ROUNDING * max(rounded.abs().max_element(), 1.0);
    let stays = (written.position - rounded).abs().max_element() <= reach;
    let turn = written.rotation * now.rotation.inverse();
    let faces = Vec3::new(turn.x, turn.y, turn.z).abs().max_element() <= ROTATION_ROUNDING;
    ExactPose {
        position: if stays { now.position } else { written.position.into() },
        rotation: if faces { now.rotation } else { written.rotation },
    }
}

/// A rotation that takes the y axis to a unit direction.
pub fn turn_y_to(direction: Vec3) -> Quat {
    let Vec3 { x, y, z } = direction;
    Quat::from([z, 0.0, -x, 1.0 + y]).normalized().unwrap_or(Quat::from([1.0, 0.0, 0.0, 0.0]))
}

/// A linear map, by its columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix(pub [Vec3; 3]);

impl Matrix {
    pub const IDENTITY: Self = Self([Vec3::X, Vec3::Y, Vec3::Z]);

    pub fn apply(self, v: Vec3) -> Vec3 {
        self.0[0] * v.x + self.0[1] * v.y + self.0[2] * v.z
    }

    pub fn times(self, other: Self) -> Self {
        Self(other.0.map(|column| self.apply(column)))
    }

    /// Where it takes the normal of a plane, at any length.
    pub fn apply_to_normal(self, normal: Vec3) -> Vec3 {
        let [x, y, z] = self.0;
        let turned = Self([y.cross(z), z.cross(x), x.cross(y)]).apply(normal);
        if self.mirrors() { -turned } else { turned }
    }

    pub fn mirrors(self) -> bool {
        self.0[0].cross(self.0[1]).dot(self.0[2]) < 0.0
    }

    /// The factor along each axis, unless it shears.
    pub fn scale(self) -> Option<Vec3> {
        let [x, y, z] = self.0;
        ([x.y, x.z, y.x, y.z, z.x, z.y] == [0.0; 6]).then(|| Vec3::new(x.x, y.y, z.z).abs())
    }

    pub fn is_near(self, other: Self) -> bool {
        let near = |(a, b): (Vec3, Vec3)| a.distance(b) <= SAME_SCALE * a.length();
        self.0.into_iter().zip(other.0).all(near)
    }

    /// The symmetric matrix with these values along the axes of a rotation.
    pub fn from_principal(values: Vec3, axes: Quat) -> Self {
        let axes = Self::from(axes);
        let [x, y, z] = axes.0;
        Self([0, 1, 2].map(|row| axes.apply(values.scale(Vec3::new(x[row], y[row], z[row])))))
    }

    /// A rotation, and the scale, shear and mirroring that come before it: the QR decomposition.
    ///
    /// Its last bits are rounded away, so that bodies of one scale share their shapes however they are turned.
    pub fn factor(self) -> Option<(Quat, Self)> {
        let Self(columns) = self.thickened();
        let x = columns[0].normalized()?;
        let z = x.cross(columns[1]).normalized()?;
        let y = z.cross(x);
        let stretch = Self(columns.map(|column| {
            let noise = SAME_SCALE * column.length();
            let part = |axis: Vec3| Some(axis.dot(column)).filter(|it| it.abs() > noise);
            [x, y, z].map(|axis| part(axis).map_or(0.0, coarse)).into()
        }));
        let is_whole = columns[2].is_finite() && stretch.0[1].y != 0.0 && stretch.0[2].z != 0.0;
        let stretch = if stretch.is_near(Self::IDENTITY) { Self::IDENTITY } else { stretch };
        Some((quaternion([x, y, z])?, stretch)).filter(|_| is_whole)
    }

    /// Games grow things from a scale of zero, which becomes a very small one here.
    fn thickened(self) -> Self {
        let Self(mut columns) = self;
        for axis in 0..3 {
            if columns[axis].length() < LEAST_SCALE {
                let across = columns[(axis + 1) % 3].cross(columns[(axis + 2) % 3]);
                columns[axis] = across.normalized().unwrap_or(Self::IDENTITY.0[axis]) * LEAST_SCALE;
            }
        }
        Self(columns)
    }
}

/// Rounds a number to 19 of its 24 bits.
fn coarse(value: f32) -> f32 {
    f32::from_bits((value.to_bits() + 16) & !31)
}

/// Each row below is the quaternion times four times one of its parts. The longest is the most exact.
fn quaternion([x, y, z]: [Vec3; 3]) -> Option<Quat> {
    let rows = [
        [1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y],
        [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
        [x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
    ];
    let longest = (0..4).max_by(|&a, &b| rows[a][a].total_cmp(&rows[b][b]))?;
    Quat::from(rows[longest]).normalized()
}

impl From<Quat> for Matrix {
    fn from(Quat { x, y, z, w }: Quat) -> Self {
        let s = 2.0 / (x * x + y * y + z * z + w * w);
        Self([
            Vec3::new(1.0 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)),
            Vec3::new(s * (x * y - w * z), 1.0 - s * (x * x + z * z), s * (y * z + w * x)),
            Vec3::new(s * (x * z + w * y), s * (y * z - w * x), 1.0 - s * (x * x + y * y)),
        ])
    }
}

impl From<Basis> for Matrix {
    fn from(basis: Basis) -> Self {
        Self([basis.col_a(), basis.col_b(), basis.col_c()].map(vec3))
    }
}

impl From<Matrix> for Basis {
    fn from(Matrix([x, y, z]): Matrix) -> Self {
        Self::from_cols(vector3(x), vector3(y), vector3(z))
    }
}
