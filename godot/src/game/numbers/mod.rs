//! The numbers of `samestep-game`, which give the same bits on every machine.

mod fixed;
mod fixed_vec3;
mod rng;
mod trig;

pub use rng::SamestepRng;
