//! The crate as a game would use it.

mod damage;
mod diff;
mod json;
mod kickabout;
mod numbers;
mod replay;
mod rng;
mod shop;
mod simulation;
mod sync_test;
mod upgrade;
