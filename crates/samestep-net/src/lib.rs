//! Lockstep and rollback matches for any [`Game`](samestep_game::Game). Only inputs travel.
//!
//! A [`Relay`] puts everyone's inputs into one confirmed log, and each [`Peer`] simulates that
//! log. Both take bytes and the time as arguments, so they run over any transport. `Server` and
//! `Client` put them on real sockets; [`LocalMatch`] puts them on a seeded, simulated network.
//!
//! `docs/multiplayer.md` is the guide, and `docs/protocol.md` the reference.

mod error;
mod invite;
mod local;
mod options;
mod peer;
mod protocol;
mod relay;
#[cfg(feature = "sockets")]
mod socket;

pub use error::Error;
pub use invite::Invite;
pub use local::{Conditions, LocalMatch};
pub use options::{MatchOptions, Mode};
pub use peer::{Desync, Notice, Peer, Stage, Stats, Status};
pub use relay::{Outcome, Relay};
#[cfg(feature = "sockets")]
pub use socket::{Addresses, Client, Server};

#[cfg(all(doctest, feature = "sockets"))]
#[doc = include_str!("../../../docs/multiplayer.md")]
struct GuideCompiles;
