//! Geometry against exact answers, against proofs that a result carries, and against `parry3d`.

mod casts;
mod distances;
mod hulls;
mod meshes;
mod oracle;
mod random;
mod shapes;
mod sweeps;

pub(crate) use random::Random;

use super::{Convex, Shape, distance};
use crate::math::{Pose, Vec3};

/// How far a local point lies outside a convex shape; zero or less inside.
fn outside(shape: &Shape, point: Vec3) -> f32 {
    distance(&shape.convex().unwrap(), &Convex::point(Vec3::ZERO), Pose::from(point)).distance
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32, case: impl std::fmt::Debug) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}: {case:?}");
}
