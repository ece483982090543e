//! The constraint graph of a step: its islands and colours, the loads in it, and what falls asleep.

pub(crate) mod calming;
mod colors;
mod graph;
mod kind;
mod loads;
mod patches;
pub(crate) mod sleep;
mod splitting;

pub(crate) use colors::sort_by_key;
pub(crate) use graph::{CLASSES, Edge, Graph};
pub(crate) use kind::{ByKind, Kind};
pub(crate) use loads::{Demand, Loads};
pub(crate) use splitting::{Split, Splitting};
