//! What `match`, `relay` and `join` share.

mod replay_file;
mod report;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use samestep_net::{MatchOptions, Mode};

pub use self::replay_file::ReplayFile;
pub use self::report::{DesyncReport, PeerReport, ReportArgs};

/// The shell's code for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// The rules of a match.
#[derive(clap::Args)]
pub struct RulesArgs {
    /// Seats for players, 1 to 64
    #[arg(long, value_name = "N", default_value_t = 2)]
    pub players: usize,
    /// Seeds the game, its bots and any simulated network
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Wait for every input, or predict and resimulate
    #[arg(long, value_enum, default_value_t = ModeArg::Lockstep)]
    mode: ModeArg,
    /// The most ticks to predict under rollback
    #[arg(long, value_name = "TICKS", default_value_t = 16)]
    window: u32,
    /// The least input delay; each player adds what their connection needs
    #[arg(long, value_name = "TICKS", default_value_t = 1)]
    input_delay: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModeArg {
    Lockstep,
    Rollback,
}

impl RulesArgs {
    pub fn options(&self, ticks: Option<u64>) -> MatchOptions {
        let mode = match self.mode {
            ModeArg::Lockstep => Mode::Lockstep,
            ModeArg::Rollback => Mode::Rollback,
        };
        let mut options = MatchOptions::new(self.players, mode);
        (options.window, options.input_delay) = (self.window, self.input_delay);
        (options.seed, options.ticks) = (self.seed, ticks);
        options
    }
}

/// Notes the first Ctrl-C or termination signal, for a clean end. A second ends the program.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        let raised = flag.clone();
        ctrlc::set_handler(move || {
            if raised.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED);
            }
        })
        .context("cannot catch Ctrl-C")?;
        Ok(Self(flag))
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
