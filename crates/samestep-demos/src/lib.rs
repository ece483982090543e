//! The built-in scenes and the demo game of Samestep, shared by the command line, the playground,
//! the tests and the benchmark. Read it as a set of examples: scenes and rules may change.

pub mod replay;
mod scenes;
pub mod sumo;

pub use scenes::{Arena, Bowling, Chains, Kick, Pile, Pyramids, Scene, SceneError};

/// Makes a test of each sample in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/diagnosis.md")]
#[doc = include_str!("../../../docs/gltf.md")]
#[doc = include_str!("../../../docs/joints.md")]
#[doc = include_str!("../../../docs/queries.md")]
#[doc = include_str!("../../../docs/simulation.md")]
struct Manual;
