//! Our types as `parry3d`'s.

use parry3d_f64::math::{Pose as ParryPose, Rotation, Vector};
use parry3d_f64::shape::SharedShape;

use crate::geometry::{Geometry, Shape};
use crate::math::{Pose, Vec3};

pub fn vector(v: Vec3) -> Vector {
    Vector::from_array(v.to_array().map(f64::from))
}

pub fn pose(pose: Pose) -> ParryPose {
    let rotation = Rotation::from_array(pose.rotation.to_array().map(f64::from)).normalize();
    ParryPose::from_parts(vector(pose.position), rotation)
}

/// `None` for the tapered shapes, which `parry3d` lacks.
pub fn shape(shape: &Shape) -> Option<SharedShape> {
    Some(match shape.geometry() {
        Geometry::Sphere { radius } => SharedShape::ball(radius.into()),
        Geometry::Capsule { radius, height } => {
            SharedShape::capsule_y(f64::from(height) / 2.0, radius.into())
        }
        Geometry::Cuboid { half_extents: half } => {
            SharedShape::cuboid(half.x.into(), half.y.into(), half.z.into())
        }
        Geometry::Cylinder { bottom_radius, top_radius, height } if bottom_radius == top_radius => {
            SharedShape::cylinder(f64::from(height) / 2.0, top_radius.into())
        }
        Geometry::Cylinder { bottom_radius, top_radius: 0.0, height } => {
            SharedShape::cone(f64::from(height) / 2.0, bottom_radius.into())
        }
        Geometry::Hull { vertices } => hull(vertices)?,
        _ => return None,
    })
}

pub fn hull(points: &[Vec3]) -> Option<SharedShape> {
    SharedShape::convex_hull(&points.iter().map(|&point| vector(point)).collect::<Vec<_>>())
}
