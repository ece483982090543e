//! `samestep replay show`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use samestep::Body;
use samestep_demos::replay::Origin;
use serde::Serialize;

use super::file;
use crate::console;
use crate::execution::ExecutionArgs;
use crate::exit::Outcome;
use crate::state::State;

#[derive(clap::Args)]
pub struct Args {
    /// A .replay file, or its JSON form
    file: PathBuf,
    /// The tick to go to
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    tick: u64,
    #[command(flatten)]
    execution: ExecutionArgs,
    /// Print as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    state: State<'a>,
    /// Present only when false, so that an exact state prints just as `run` prints it.
    #[serde(skip_serializing_if = "Clone::clone")]
    exact: bool,
}

pub fn execute(args: Args) -> Result<Outcome> {
    let (replay, name) = (file::read(&args.file)?, file::name(&args.file));
    let same_versions = file::warn_if_inexact(&args.file, &replay);
    let origin = Origin::of(&replay).context(name.clone())?;
    let mut playback = file::open(&args.file, replay)?;
    args.execution.apply_to_playback(&mut playback)?;
    playback.seek(args.tick).context(name.clone())?;

    let checksum = playback.checksum();
    let diverged = same_versions && playback.replay().checksum(args.tick) != Some(checksum);
    if diverged {
        console::warn(format_args!(
            "{name}: this is not the state that was recorded; `samestep replay verify` finds the \
             first tick that differs"
        ));
    }
    let node = |body: Body<'_>| origin.as_ref()?.node(body);
    let mut state = State::with_checksum(playback.world(), checksum, node);
    state.tick = playback.tick();
    if args.json {
        console::print_json(&Shown { state, exact: same_versions && !diverged })?;
    } else if same_versions {
        console::print(state)?;
    } else {
        console::print(format_args!("{state}\nfrom another version: exact only at keyframes"))?;
    }
    Ok(if diverged { Outcome::CheckFailed } else { Outcome::Success })
}
