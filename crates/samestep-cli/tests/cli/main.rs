//! Runs the real program, as a user or a script would.

mod determinism;
mod gltf;
mod output;
mod program;
mod replay;
mod run;
