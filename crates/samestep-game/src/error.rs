//! Everything that a game, a save or a replay can refuse.

use std::fmt::Display;

use crate::Difference;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The engine refused a call.
    #[error(transparent)]
    Engine(#[from] samestep::Error),
    /// A replay could not be written.
    #[error("cannot write the replay: {0}")]
    Write(std::io::Error),
    /// An argument, or something that the game did, breaks a rule. Games may return this too.
    #[error("{0}")]
    Invalid(String),
    /// The bytes are not a valid save or replay.
    #[error("{0}")]
    Damaged(String),
    /// A replay is readable, but this build cannot reproduce its bits.
    #[error(
        "the replay was recorded with {what} version {recorded} and this is version {current}, \
         so it is exact only at its keyframes and its checksums cannot be verified"
    )]
    #[non_exhaustive]
    OtherVersion {
        /// `simulation` or `game`.
        what: &'static str,
        /// The version in the replay.
        recorded: u32,
        /// The version of this build.
        current: u32,
    },
    /// The same inputs gave another result when a tick was simulated again.
    #[error("tick {tick} differs when it is simulated again{}", list(differences))]
    #[non_exhaustive]
    Desync {
        /// The first tick that differs.
        tick: u64,
        /// What differs, with the first run's value first.
        differences: Vec<Difference>,
    },
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// Says where the damage was found.
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self::Damaged(format!("{place}: {self}"))
    }
}

fn list(differences: &[Difference]) -> String {
    const SHOWN: usize = 10;
    let mut text: String = differences.iter().take(SHOWN).map(|d| format!("\n  {d}")).collect();
    if differences.len() > SHOWN {
        text += &format!("\n  and {} more", differences.len() - SHOWN);
    }
    text
}
