//! What the scenes have in common.

use std::fmt::Display;
use std::ops::RangeInclusive;

use samestep::{BodyDef, Collider, Error, Pose, Shape, Vec3, World};
use xxhash_rust::xxh3::xxh3_64;

use super::SceneError;

pub(super) fn check<T: PartialOrd + Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SceneError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(SceneError::Parameter(format!("{what} is {value}; it must be from {low} to {high}")))
}

pub(super) fn dynamic(name: &str, pose: Pose, collider: impl Into<Collider>) -> BodyDef {
    BodyDef::dynamic().name(name).pose(pose).collider(collider)
}

pub(super) fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose { position: Vec3::new(x, y, z), ..Pose::IDENTITY }
}

pub(super) fn fixed_box(name: &str, center: Pose, half: [f32; 3]) -> Result<BodyDef, Error> {
    Ok(BodyDef::fixed().name(name).pose(center).collider(Shape::cuboid(half)?))
}

/// A box of 200 × 2 × 200 m with its top at y = 0.
pub(super) fn add_ground(world: &mut World) -> Result<(), Error> {
    world.add_body(fixed_box("ground", at(0.0, -1.0, 0.0), [100.0, 1.0, 100.0])?).map(drop)
}

/// The shapes that mixed bodies cycle through.
pub(super) fn mixed_shapes() -> Result<[Shape; 3], Error> {
    Ok([Shape::cuboid([0.4; 3])?, Shape::sphere(0.45)?, Shape::capsule(0.3, 0.5)?])
}

/// The coordinate of one of `count` places that are `pitch` apart and centred on zero.
pub(super) fn centered(index: u32, count: u32, pitch: f32) -> f32 {
    (index as f32 - (count as f32 - 1.0) / 2.0) * pitch
}

/// Two numbers in [-1, 1) that depend on the arguments alone.
pub(super) fn noise(body: u32, tick: u64) -> [f32; 2] {
    let bits = xxh3_64(&(u128::from(tick) << 32 | u128::from(body)).to_le_bytes());
    // 24 bits each, which an f32 holds exactly.
    [bits >> 40, bits & 0xFF_FFFF].map(|n| n as f32 / (1 << 23) as f32 - 1.0)
}
