//! The subcommands, one file each.

mod replay;
mod doctor;
mod run;

use anyhow::Result;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Simulate a scene and print its final state
    Run(run::Args),
    /// Read, verify, compare and convert replays
    Replay(replay::Args),
    /// Run a scene and explain what looks wrong
    Doctor(doctor::Args),
}

impl Command {
    pub fn execute(self) -> Result<Outcome> {
        match self {
            Self::Run(args) => run::execute(args),
            Self::Replay(args) => replay::execute(args),
            Self::Doctor(args) => doctor::execute(args),
        }
    }
}
