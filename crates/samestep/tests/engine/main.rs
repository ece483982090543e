//! The engine as its users see it.

#[allow(dead_code, reason = "the accuracy tests use the rest")]
#[path = "../accuracy/random.rs"]
mod random;

mod bodies;
mod breaking;
mod chaos;
mod couplings;
mod decomposition;
mod determinism;
mod diagnosis;
mod everyday;
mod exact_places;
mod exemptions;
mod height_fields;
mod joint_readers;
mod joints;
mod mirroring;
mod queries;
mod rolling;
mod turns;
mod workbench;
