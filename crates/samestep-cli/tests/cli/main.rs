//! Runs the real program, as a user or a script would.

mod determinism;
mod doctor;
mod far;
mod gltf;
mod multiplayer;
mod output;
mod program;
mod released;
mod replay;
mod run;
mod serve;
