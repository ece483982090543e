//! `samestep replay`: reads, checks, compares and converts replays.

mod convert;
mod diff;
mod file;
mod info;
mod show;
mod verify;

use anyhow::Result;

use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say what a replay holds
    Info(info::Args),
    /// Simulate a replay again, and name the first tick that differs
    Verify(verify::Args),
    /// Print the state at one tick
    Show(show::Args),
    /// Name the first tick at which two replays differ, and what differs there
    Diff(diff::Args),
    /// Convert between .replay and .json without loss, or to a .glb animation
    Convert(convert::Args),
}

pub fn execute(args: Args) -> Result<Outcome> {
    match args.action {
        Action::Info(args) => info::execute(args),
        Action::Verify(args) => verify::execute(args),
        Action::Show(args) => show::execute(args),
        Action::Diff(args) => diff::execute(args),
        Action::Convert(args) => convert::execute(args),
    }
}
