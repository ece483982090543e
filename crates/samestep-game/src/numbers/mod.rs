//! Arithmetic and chance that come out the same on every machine.

mod fixed;
mod fixed_vec3;
mod rng;
pub mod trig;

pub use self::fixed::Fixed;
pub use fixed_vec3::FixedVec3;
pub use rng::Rng;
