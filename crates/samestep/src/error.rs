//! Everything that the engine can refuse. A call that fails changes nothing.

use std::fmt::Display;

use crate::def::{BodyId, BodyKind, JointId};

/// Why a call was refused. The world is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is not finite, is out of range, or describes a degenerate shape.
    #[error("{what} is {value}; it must be {requirement}")]
    #[non_exhaustive]
    Invalid {
        /// The quantity, such as `sphere radius`.
        what: &'static str,
        /// The value that was given.
        value: String,
        /// What would be accepted.
        requirement: String,
    },
    /// The body was removed, or never was in this world.
    #[error("{0} does not exist; it was removed, rolled back, or belongs to another world")]
    NoSuchBody(BodyId),
    /// The joint was removed, or never was in this world.
    #[error("{0} does not exist; it was removed, rolled back, or belongs to another world")]
    NoSuchJoint(JointId),
    /// The body has no gait.
    #[error("{0} is not a character; give it a gait first")]
    NotACharacter(BodyId),
    /// The body has no wheels.
    #[error("{0} is not a vehicle; give it wheels first")]
    NotAVehicle(BodyId),
    /// The checkpoint was forgotten, or abandoned by a restore to an earlier one.
    #[error("the checkpoint of tick {tick} was forgotten, abandoned, or belongs to another world")]
    #[non_exhaustive]
    NoSuchCheckpoint {
        /// The checkpoint's tick.
        tick: u64,
    },
    /// The call does not suit the body's kind, such as driving a body that physics owns.
    #[error("{body} is {kind}; {remedy}")]
    #[non_exhaustive]
    WrongKind {
        /// The body.
        body: BodyId,
        /// What it is.
        kind: BodyKind,
        /// What to do instead.
        remedy: &'static str,
    },
    /// The worker threads could not be started.
    #[error("cannot start worker threads: {0}")]
    Threads(String),
    /// The bytes are not a whole, valid save.
    #[error("damaged save: {0}")]
    DamagedSave(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn invalid(
        what: &'static str,
        value: impl Display,
        requirement: impl Display,
    ) -> Self {
        Self::Invalid { what, value: value.to_string(), requirement: requirement.to_string() }
    }
}
