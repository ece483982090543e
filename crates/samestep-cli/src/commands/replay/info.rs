//! `samestep replay info`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::file;
use crate::console;
use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// A .replay file, or its JSON form
    file: PathBuf,
    /// Print as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Info<'a> {
    game: &'a str,
    game_version: u32,
    first_tick: u64,
    /// The last tick, which is their number for a replay that starts at 0.
    ticks: u64,
    players: usize,
    simulation_version: u32,
    complete: bool,
    exact: bool,
    keyframes: usize,
}

pub fn execute(args: Args) -> Result<Outcome> {
    let replay = file::read(&args.file)?;
    let info = Info {
        game: replay.game(),
        game_version: replay.game_version(),
        first_tick: replay.first_tick(),
        ticks: replay.last_tick(),
        players: replay.players(),
        simulation_version: replay.simulation_version(),
        complete: replay.is_complete(),
        exact: file::warn_if_inexact(&args.file, &replay),
        keyframes: replay.keyframes().count(),
    };
    if args.json { console::print_json(&info) } else { console::print(&info) }?;
    Ok(Outcome::Success)
}

impl fmt::Display for Info<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cut = if self.complete { "" } else { " (cut short)" };
        let exact = if self.exact { "" } else { " (exact only at keyframes)" };
        writeln!(f, "game        {}, version {}", self.game.escape_debug(), self.game_version)?;
        writeln!(f, "ticks       {} to {}{cut}", self.first_tick, self.ticks)?;
        writeln!(f, "players     {}\nkeyframes   {}", self.players, self.keyframes)?;
        write!(f, "simulation  version {}{exact}", self.simulation_version)
    }
}
