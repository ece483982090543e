//! The built-in scenes and the demo game of Samestep, shared by the command line, the playground,
//! the tests and the benchmark.

pub mod replay;
mod scenes;
pub mod sumo;

pub use scenes::{Arena, Bowling, Chains, Kick, Pile, Pyramids, Scene, SceneError};
