//! Runs the real program, as a user or a script would.

mod determinism;
mod output;
mod program;
mod run;
