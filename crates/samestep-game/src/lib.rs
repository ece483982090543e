//! Deterministic game rules, rollback and replays for the Samestep physics engine.
//!
//! Implement [`Game`] for your game's state and run it in a [`Simulation`], which rolls back,
//! checksums and saves that state together with the physics. Write the rules with [`Fixed`],
//! [`trig`] and [`Rng`], prove them with [`SyncTest`], and keep matches with [`Recorder`].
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

mod codec;
mod diff;
mod error;
mod game;
mod numbers;
mod replay;
mod save;
mod simulation;
mod sync_test;

pub use diff::Difference;
pub use error::Error;
pub use game::Game;
pub use numbers::{Fixed, FixedVec3, Rng, trig};
pub use replay::{Mismatch, Playback, Recorder, Replay, Verdict};
pub use save::Save;
pub use simulation::{Checkpoint, Simulation};
pub use sync_test::SyncTest;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/games.md")]
struct Tutorial;
