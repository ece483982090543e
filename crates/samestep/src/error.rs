//! Everything that the engine can refuse. A call that fails changes nothing.

use std::fmt::Display;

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
