//! Small vector types, built only from operations that round alike on every platform.

mod aabb;
pub(crate) mod branch;
mod exact;
mod facing;
mod matrix;
mod pose;
mod quat;
pub mod scalar;
mod vec3;

pub(crate) use aabb::Aabb;
pub use exact::{ExactPoint, ExactPose, IntoExactPoint, IntoExactPose};
pub(crate) use matrix::{Mat3, Symmetric};
pub use pose::Pose;
pub use quat::Quat;
pub(crate) use scalar::{clamp, max, min};
pub use vec3::Vec3;

/// One value for each side of a pair. Unlike `array::map`, it is sure to be inlined.
#[inline(always)]
pub(crate) fn both<T>(mut side: impl FnMut(usize) -> T) -> [T; 2] {
    [side(0), side(1)]
}

/// That of a pair which is not its `own`.
#[inline(always)]
pub(crate) fn partner([a, b]: [u32; 2], own: u32) -> u32 {
    a ^ b ^ own
}
