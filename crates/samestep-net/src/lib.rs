//! Lockstep and rollback matches for any [`Game`](samestep_game::Game). Only inputs travel.
//!
//! A [`Relay`] puts everyone's inputs into one *confirmed log*, and each [`Peer`] simulates that
//! log. The game is deterministic, so the same log gives every peer the same state. Peers report a
//! checksum for each tick, and the relay stops the match with a [`Desync`] if they differ. The relay
//! itself never simulates.
//!
//! # A first match
//!
//! [`LocalMatch`] runs a relay and its peers in one process, on a seeded, simulated network. Start
//! there: it needs no sockets, and a failure happens again in the same way.
//!
//! ```
//! use std::time::Duration;
//!
//! use samestep::{Settings, World};
//! use samestep_game::{Game, Simulation};
//! use samestep_net::{Conditions, LocalMatch, MatchOptions, Mode, Outcome, Peer, Relay};
//!
//! /// A tug of war.
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Tug {
//!     rope: i32,
//! }
//!
//! impl Game for Tug {
//!     const NAME: &'static str = "tug";
//!     const VERSION: u32 = 1;
//!     type Input = i8;
//!     type Event = ();
//!
//!     fn advance(
//!         &mut self,
//!         world: &mut World,
//!         inputs: &[Option<i8>],
//!         _events: &mut Vec<()>,
//!     ) -> Result<(), samestep_game::Error> {
//!         self.rope += inputs.iter().flatten().map(|&pull| i32::from(pull)).sum::<i32>();
//!         world.step();
//!         Ok(())
//!     }
//! }
//!
//! let mut options = MatchOptions::new(2, Mode::Rollback);
//! options.ticks = Some(60);
//! let mut line = Conditions::default();
//! (line.latency, line.loss) = (Duration::from_millis(40), 0.05);
//!
//! let mut local = LocalMatch::new(Relay::new(options)?, 1);
//! for seat in 0..2 {
//!     // Every peer builds the same start.
//!     let start = Simulation::new(World::new(Settings::default())?, Tug { rope: 0 })?;
//!     local.join(seat, Peer::new(start)?, line)?;
//! }
//! while !local.is_over() {
//!     // The first closure reads a seat's input, and the second would draw its frame.
//!     local.step(|seat, _| if seat == 0 { 2 } else { -1 }, |_, _| {});
//! }
//!
//! assert_eq!(local.relay().outcome(), Some(&Outcome::Finished));
//! let rope = |seat| local.peer(seat).map(|peer| peer.simulation().game().rope);
//! assert_eq!([rope(0), rope(1)], [Some(60); 2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Lockstep or rollback
//!
//! Other players' inputs take time to arrive, and the [`Mode`] says how a peer copes.
//!
//! | Mode | A peer simulates | What it costs |
//! |---|---|---|
//! | [`Mode::Lockstep`] | Confirmed ticks only | An input delay of more than the round trip |
//! | [`Mode::Rollback`] | A few ticks more, guessing that others go on as before | Resimulating after a wrong guess |
//!
//! Each peer measures its own line and picks its own input delay, so a distant player does not slow
//! the others. Under rollback, draw bodies at [`Peer::pose`], which hides corrections, and play
//! sounds from [`Peer::events`], which gives each event once however often its tick is simulated.
//!
//! # What else a game needs
//!
//! | For | Use |
//! |---|---|
//! | Settings and loadouts | [`Peer::from_setup`] |
//! | Purchases, chat and votes | [`Peer::send_command`] |
//! | Another match on the same connections | [`Relay::queue_rematch`] |
//! | Playing on after a desync | [`OnDesync`], and [`MatchOptions::referee`] |
//! | Drawing bodies that the rules spawn | [`Peer::track_bodies`] |
//!
//! # Transports
//!
//! | For | Use |
//! |---|---|
//! | Tests | [`LocalMatch`] |
//! | Encrypted UDP, and WebSockets from browsers | `Server` and `Client`, with an [`Invite`] for each seat (feature `sockets`) |
//! | The same, for many matches on one port | `Host` |
//! | Your own transport | [`Relay`] and [`Peer`] themselves, which take bytes and the time as arguments |
//!
//! `docs/multiplayer.md` is the guide, and `docs/protocol.md` the reference.

mod error;
mod invite;
mod local;
mod options;
mod peer;
mod protocol;
mod relay;
mod setup;
#[cfg(feature = "sockets")]
mod socket;
#[doc(hidden)]
pub mod transport;

pub use error::Error;
pub use invite::Invite;
pub use local::{Conditions, LocalMatch};
pub use options::{MatchOptions, Mode, OnDesync};
pub use peer::{BodyChange, BodyKey, Desync, Notice, Peer, Stage, Stats, Status};
pub use relay::{Outcome, Relay, RoundResult};
pub use setup::Setup;
#[cfg(feature = "sockets")]
pub use socket::{Addresses, Client, Host, Server};

#[cfg(all(doctest, feature = "sockets"))]
#[doc = include_str!("../../../docs/multiplayer.md")]
struct GuideCompiles;
