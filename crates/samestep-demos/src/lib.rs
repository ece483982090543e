//! The built-in scenes of Samestep, shared by the command line, the playground, the tests and
//! the benchmark.

mod scenes;

pub use scenes::{Arena, Bowling, Chains, Kick, Pile, Pyramids, Scene, SceneError};
