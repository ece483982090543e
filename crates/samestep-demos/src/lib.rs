//! The built-in scenes and the demo games of Samestep, shared by the command line, the playground,
//! the tests and the benchmark. Read it as a set of examples: scenes and rules may change.
//!
//! | To learn how to | Read |
//! |---|---|
//! | Build a world | [`Scene`], and then [`Bowling`] for fast bodies or [`Chains`] for joints |
//! | Write rules that roll back | [`sumo`], a whole [`Game`](samestep_game::Game) |
//! | Add settings, a level, pauses and commands | [`football`] |
//! | Keep a bot outside the rules | [`sumo::Bot`], which only makes inputs, as a player does |
//! | Record a world that has no game | [`replay`] |
//!
//! Two bots play a second of sumo, twice, and both runs end on the same bits:
//!
//! ```
//! use samestep_demos::sumo::{Bot, Sumo};
//!
//! let play = |seed| {
//!     let mut simulation = Sumo::start(2, seed)?;
//!     let bots = [Bot::new(seed, 0), Bot::new(seed, 1)];
//!     for _ in 0..60 {
//!         let inputs = bots.each_ref().map(|bot| Some(bot.steer(&simulation)));
//!         simulation.advance(&inputs)?;
//!     }
//!     Ok::<_, samestep_game::Error>(simulation.checksum())
//! };
//! assert_eq!(play(7)?, play(7)?);
//! assert_ne!(play(7)?, play(8)?);
//! # Ok::<(), samestep_game::Error>(())
//! ```

pub mod football;
pub mod replay;
mod scenes;
pub mod sumo;

pub use scenes::{
    Arena, Bowling, Cars, Chains, Characters, Kick, Pile, Pyramids, Scene, SceneError,
};

/// Makes a test of each sample in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/characters.md")]
#[doc = include_str!("../../../docs/diagnosis.md")]
#[doc = include_str!("../../../docs/gltf.md")]
#[doc = include_str!("../../../docs/joints.md")]
#[doc = include_str!("../../../docs/queries.md")]
#[doc = include_str!("../../../docs/simulation.md")]
#[doc = include_str!("../../../docs/vehicles.md")]
struct Manual;
