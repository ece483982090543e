//! A 3D rigid-body physics engine for networked games that gives the same bits on every machine.
#![allow(dead_code, unused_imports)]

mod broad_phase;
mod clock;
mod codec;
mod error;
mod geometry;
mod math;

pub use clock::{Clock, Frame, Overrun};
pub use error::Error;
pub use geometry::{Geometry, Shape};
pub use math::{Pose, Quat, Vec3};
