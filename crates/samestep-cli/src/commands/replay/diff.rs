//! `samestep replay diff`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use samestep_demos::replay::game_version;
use samestep_game::{Difference, Mismatch};
use serde_json::{Value, json};

use super::file;
use crate::console;
use crate::exit::Outcome;

/// The most differences that a summary lists.
const LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A .replay file, its JSON form, or a desync report
    a: PathBuf,
    /// The one to compare it with
    b: PathBuf,
    /// Print as JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args) -> Result<Outcome> {
    let (a, b) = (file::read(&args.a)?, file::read(&args.b)?);
    let exact = file::warn_if_inexact(&args.a, &a) & file::warn_if_inexact(&args.b, &b);
    let shared = [a.first_tick().max(b.first_tick()), a.last_tick().min(b.last_tick())];
    let playable = exact && [&a, &b].iter().all(|replay| game_version(replay.game()).is_some());
    let mismatch = if playable {
        file::open(&args.a, a)?.diff(&mut file::open(&args.b, b)?)
    } else {
        a.diff(&b)
    };
    let mismatch =
        mismatch.with_context(|| format!("{} and {}", args.a.display(), args.b.display()))?;

    if args.json {
        let tick = mismatch.as_ref().map(|mismatch| mismatch.tick);
        let differences: Vec<_> =
            mismatch.iter().flat_map(|m| &m.differences).map(to_json).collect();
        console::print_json(&json!({"tick": tick, "differences": differences, "exact": exact}))?;
    } else {
        console::print(summary(mismatch.as_ref(), shared)?)?;
    }
    Ok(if mismatch.is_some() { Outcome::CheckFailed } else { Outcome::Success })
}

fn to_json(difference: &Difference) -> Value {
    let parse = |text: &String| serde_json::from_str(text).unwrap_or_else(|_| json!(text));
    let values = difference.values.each_ref().map(parse);
    json!({"body": difference.body, "field": difference.field, "values": values})
}

fn summary(mismatch: Option<&Mismatch>, [first, last]: [u64; 2]) -> Result<String> {
    let Some(Mismatch { tick, differences, .. }) = mismatch else {
        return Ok(format!("the replays agree at every tick from {first} to {last}"));
    };
    let mut text = format!("the replays first differ at tick {tick}");
    if *tick > last {
        return Ok(format!("{text}: one of them ends at tick {last}"));
    }
    for difference in differences.iter().take(LISTED) {
        write!(text, "\n  {difference}")?;
    }
    if differences.len() > LISTED {
        write!(text, "\n  and {} more; --json lists all", differences.len() - LISTED)?;
    }
    if differences.iter().any(|difference| difference.field == "checksum") {
        text += "\nno body can be named: a state is neither stored nor reproducible at that tick";
    }
    Ok(text)
}
