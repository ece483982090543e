//! Every way in which a match can fail to start, or end early.

use std::fmt::Display;

use crate::Desync;
use crate::protocol::{BEHIND, SILENT};

/// Why a call was refused, or why a peer is out of its match.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option or an input is out of range.
    #[error("{what} is {value}; it must be {requirement}")]
    #[non_exhaustive]
    Invalid {
        /// The quantity, such as `player count`.
        what: &'static str,
        /// The value that was given.
        value: String,
        /// What would be accepted.
        requirement: String,
    },
    /// The text is not an invite.
    #[error("not a valid invite: {0}; copy the whole line that the relay wrote")]
    BadInvite(String),
    /// The relay would not let this peer in.
    #[error("the relay refused this peer: {0}")]
    Refused(String),
    /// The relay put this peer out of the match. A new peer with the same invite can join again.
    #[error("the relay dropped this peer: {0}")]
    Dropped(String),
    /// The relay never answered.
    #[error(
        "the relay did not answer in 5 s, or the match has ended; check that the relay is \
         running, that its port is open, and that the invite is from this run of it"
    )]
    Unreachable,
    /// The relay stopped answering.
    #[error("lost the relay at tick {tick}: nothing has come from it for 5 s")]
    #[non_exhaustive]
    RelayLost {
        /// The last confirmed tick, at which the simulation and any replay now stand.
        tick: u64,
    },
    /// The relay broke the protocol.
    #[error("the relay does not keep to the protocol; check that it is a Samestep relay")]
    BadRelay,
    /// Peers computed different states from the same inputs.
    #[error("{0}")]
    Desync(Box<Desync>),
    /// The game failed to advance or to save, or the replay could not be written.
    #[error("{0}")]
    Game(String),
    /// A socket could not be opened.
    #[error("{0}")]
    Socket(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Whether the peer or its line stood still for too long, so that it is worth joining again.
    pub fn is_timeout(&self) -> bool {
        match self {
            Self::Dropped(reason) => reason == SILENT || reason == BEHIND,
            _ => matches!(self, Self::Unreachable | Self::RelayLost { .. }),
        }
    }

    pub(crate) fn invalid(what: &'static str, value: impl Display, need: impl Display) -> Self {
        Self::Invalid { what, value: value.to_string(), requirement: need.to_string() }
    }

    pub(crate) fn check_length(what: &'static str, bytes: &[u8], most: usize) -> Result<()> {
        match bytes.len() {
            length if length <= most => Ok(()),
            length => {
                Err(Self::invalid(what, format!("{length} bytes long"), format!("at most {most}")))
            }
        }
    }
}

impl From<samestep_game::Error> for Error {
    fn from(error: samestep_game::Error) -> Self {
        Self::Game(error.to_string())
    }
}
