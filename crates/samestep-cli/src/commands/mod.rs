//! The subcommands, one file each.

mod doctor;
mod join;
mod local_match;
mod relay;
mod replay;
mod run;
mod serve;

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
    /// Play a match between bots in one process, and compare their checksums
    Match(local_match::Args),
    /// Serve one match, and write an invite for each seat
    Relay(relay::Args),
    /// Take a seat in a relay's match, as a bot
    Join(join::Args),
    /// Serve many matches, which an HTTP API creates
    Serve(serve::Args),
}

impl Command {
    pub fn execute(self) -> Result<Outcome> {
        match self {
            Self::Run(args) => run::execute(args),
            Self::Replay(args) => replay::execute(args),
            Self::Doctor(args) => doctor::execute(args),
            Self::Match(args) => local_match::execute(args),
            Self::Relay(args) => relay::execute(args),
            Self::Join(args) => join::execute(args),
            Self::Serve(args) => serve::execute(args),
        }
    }
}
