//! What the server refuses, and the checks on scripts' values.

use std::fmt::Display;

use godot::prelude::*;
use samestep::{Pose, Vec3};

use crate::convert::{Matrix, split, vec3};

/// Why a call was refused. It changed nothing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{rid} is not {noun}; it was freed, or never was one")]
    NoSuch { rid: Rid, noun: &'static str },
    #[error(transparent)]
    Engine(#[from] samestep::Error),
    #[error("{0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn invalid(what: &str, value: impl Display, requirement: impl Display) -> Self {
        Self::Refused(format!("{what} is {value}; it must be {requirement}"))
    }
}

/// The largest speed, acceleration or local coordinate that the engine takes.
pub const MAX_RATE: f32 = 1e6;
/// The largest force or torque, likewise.
pub const MAX_FORCE: f32 = 1e18;
/// How far from the origin a body may be, in metres.
pub const BOUNDS: f32 = 1e7;

pub fn read<T: FromGodot>(what: &str, value: &Variant) -> Result<T> {
    let wrong = format_args!("{what} cannot be of type {:?}", value.get_type());
    value.try_to_relaxed().map_err(|_| Error::Refused(wrong.to_string()))
}

pub fn number(what: &str, value: f32, [low, high]: [f32; 2]) -> Result<f32> {
    if (low..=high).contains(&value) {
        return Ok(value);
    }
    Err(Error::invalid(what, value, format_args!("between {low:?} and {high:?}")))
}

pub fn vector(what: &str, value: Vector3, limit: f32) -> Result<Vec3> {
    if value.is_finite() && vec3(value).abs().max_element() <= limit {
        return Ok(vec3(value));
    }
    Err(Error::invalid(what, value, format_args!("finite and within ±{limit:?}")))
}

pub fn placement(transform: Transform3D) -> Result<(Pose, Matrix)> {
    vector("the position", transform.origin, BOUNDS)?;
    let requirement = "finite, with axes that do not lie in one plane";
    split(transform).ok_or_else(|| Error::invalid("the basis", transform.basis, requirement))
}
