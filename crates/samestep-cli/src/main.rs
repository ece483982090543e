//! The `samestep` program.

mod commands;
mod console;
mod execution;
mod exit;
mod multiplayer;
mod output_file;
mod record;
mod scene;
mod state;

use std::process::ExitCode;

use clap::Parser;

/// A 3D rigid-body physics engine that gives the same bits on every machine.
#[derive(Parser)]
#[command(name = "samestep", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    exit::code(Cli::parse().command.execute())
}
