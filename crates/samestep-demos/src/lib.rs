//! The built-in scenes and the demo game of Samestep, shared by the command line, the playground,
//! the tests and the benchmark.

mod scenes;
pub mod sumo;

pub use scenes::{Arena, Bowling, Chains, Kick, Pile, Pyramids, Scene, SceneError};
