//! `samestep replay verify`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use samestep_game::Verdict;
use serde::Serialize;

use super::file;
use crate::console;
use crate::execution::ExecutionArgs;
use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// A .replay file, or its JSON form
    file: PathBuf,
    #[command(flatten)]
    execution: ExecutionArgs,
    /// Print as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    ticks: u64,
    checksum: Option<String>,
    diverged_at: Option<u64>,
    exact: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub fn execute(args: Args) -> Result<Outcome> {
    let (replay, name) = (file::read(&args.file)?, file::name(&args.file));
    let (first, last) = (replay.first_tick(), replay.last_tick());
    if let Some(why) = file::why_inexact(&replay) {
        console::note(format_args!("{name}: {why}"));
        if args.json {
            let reason = Some(why);
            let report =
                Report { ticks: last, checksum: None, diverged_at: None, exact: false, reason };
            console::print_json(&report)?;
        }
        return Ok(Outcome::Unverifiable);
    }

    let mut playback = file::open(&args.file, replay)?;
    args.execution.apply_to_playback(&mut playback)?;
    let progress = console::progress(last);
    let verdict = playback.verify_with_progress(|tick| progress.set_position(tick));
    drop(progress);
    let Verdict { ticks, checksum, diverged_at, .. } = verdict.context(name)?;

    if args.json {
        let checksum = Some(checksum.to_string());
        console::print_json(&Report { ticks, checksum, diverged_at, exact: true, reason: None })?;
    } else if let Some(recorded) = diverged_at.and_then(|tick| playback.replay().checksum(tick)) {
        console::print(format_args!(
            "diverged at tick {ticks}\nrecorded   {recorded}\nsimulated  {checksum}"
        ))?;
    } else {
        console::print(format_args!("ticks {first} to {last} verified\nchecksum  {checksum}"))?;
    }
    Ok(if diverged_at.is_some() { Outcome::CheckFailed } else { Outcome::Success })
}
