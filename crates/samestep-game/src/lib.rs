//! Deterministic game rules, rollback and replays for the Samestep physics engine.
//!
//! The engine gives the same bits on every machine, but a match stays in step only if the game's
//! rules do too. This crate makes a tick, rules and physics together, a function of the state
//! before it and the players' inputs. Rollback, replays and multiplayer all follow from that.
//!
//! # A first game
//!
//! Implement [`Game`] for your game's state, and run it in a [`Simulation`], which rolls back,
//! checksums and saves that state together with the physics. While you develop, wrap it in a
//! [`SyncTest`]: that repeats every tick after a rollback, and names whatever came out differently.
//!
//! ```
//! use samestep::{BodyDef, BodyId, Settings, Shape, World};
//! use samestep_game::{Error, Game, Simulation, SyncTest};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Juggle {
//!     ball: BodyId,
//!     kicks: u32,
//! }
//!
//! impl Game for Juggle {
//!     const NAME: &'static str = "juggle";
//!     const VERSION: u32 = 1;
//!     type Input = bool;
//!     type Event = ();
//!
//!     fn advance(
//!         &mut self,
//!         world: &mut World,
//!         inputs: &[Option<bool>],
//!         _events: &mut Vec<()>,
//!     ) -> Result<(), Error> {
//!         if inputs.contains(&Some(true)) {
//!             world.body_mut(self.ball)?.set_linear_velocity([0.0, 5.0, 0.0])?;
//!             self.kicks += 1;
//!         }
//!         world.step();
//!         Ok(())
//!     }
//! }
//!
//! let mut world = World::new(Settings::default())?;
//! let ball = world.add_body(BodyDef::dynamic().collider(Shape::sphere(0.11)?))?;
//! let mut test = SyncTest::new(Simulation::new(world, Juggle { ball, kicks: 0 })?);
//! for tick in 0..120 {
//!     test.advance(&[Some(tick % 60 == 0)])?;
//! }
//! assert_eq!(test.simulation().game().kicks, 2);
//! # Ok::<(), Error>(())
//! ```
//!
//! # Rules that give the same result twice
//!
//! - Keep all state in the game's struct or in the world. A rollback restores what serde writes,
//!   and nothing else.
//! - Call `World::step` once in [`Game::advance`], or not at all to leave the world still.
//! - Put large data that never changes in a [`Level`], and what happens once in a [`Command`].
//! - Count ticks in place of reading a clock, and keep an [`Rng`] in the state for chance.
//! - Take sines and the like from [`trig`], since the standard library's differ between platforms.
//!   [`Fixed`] is for sums that must be exact.
//! - Do not iterate over a `HashMap`, whose order changes from run to run.
//! - Report sounds and effects as [events](Game::Event), because a tick may run more than once.
//!
//! # Going back in time
//!
//! | To | Use |
//! |---|---|
//! | Return to a recent tick, cheaply | A [`Checkpoint`]; [`Simulation`] has an example |
//! | Store one tick, or send it to another machine | A [`Save`] |
//! | Keep a whole match | A [`Recorder`], which has an example, writes it and [`Replay`] reads it |
//! | Watch a replay, seek in it or verify it | [`Playback`] |
//! | Find the body or field in which two runs differ | [`Save::diff`] and [`Replay::diff`] |
//!
//! A binding to another language implements [`Rules`] in place of [`Game`].
//!
//! The feature `json` adds a form of replays that people can read and edit. `docs/games.md` is the
//! tutorial, and the crate `samestep-net` plays a [`Game`] over a network.

mod baseline;
mod codec;
mod command;
mod diff;
mod error;
mod game;
mod level;
mod numbers;
mod replay;
mod rules;
mod save;
mod simulation;
mod sync_test;

pub use baseline::Baseline;
pub use command::Command;
pub use diff::Difference;
pub use error::Error;
pub use game::Game;
pub use level::Level;
pub use numbers::{Fixed, FixedVec3, Rng, trig};
pub use replay::{Mismatch, Playback, Recorder, Replay, Verdict};
pub use rules::{Dynamic, Rules};
pub use save::Save;
pub use simulation::{Checkpoint, Simulation};
pub use sync_test::SyncTest;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/games.md")]
struct Tutorial;
