//! What `match`, `relay` and `join` share.

mod demo;
mod listen;
mod replay_file;
mod report;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use samestep_net::{MatchOptions, Mode, OnDesync, Relay};

pub use self::demo::{Demo, DemoArg};
pub use self::listen::{ListenArgs, NAP};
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
    /// The game's settings; for football, goals=3,length=60
    #[arg(long, value_name = "TEXT")]
    settings: Option<String>,
    /// Matches to play one after another, on the same connections
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// What becomes of a player who differs from the referee or the majority
    #[arg(long, value_enum, default_value_t = DesyncArg::Stop)]
    on_desync: DesyncArg,
    /// Add a last seat for a trusted peer, whose checksums decide
    #[arg(long)]
    referee: bool,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DesyncArg {
    Stop,
    Drop,
    Recover,
}

impl From<DesyncArg> for OnDesync {
    fn from(arg: DesyncArg) -> Self {
        match arg {
            DesyncArg::Stop => Self::Stop,
            DesyncArg::Drop => Self::Drop,
            DesyncArg::Recover => Self::Recover,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModeArg {
    Lockstep,
    Rollback,
}

impl From<ModeArg> for Mode {
    fn from(arg: ModeArg) -> Self {
        match arg {
            ModeArg::Lockstep => Self::Lockstep,
            ModeArg::Rollback => Self::Rollback,
        }
    }
}

impl RulesArgs {
    pub fn options(&self, ticks: Option<u64>) -> MatchOptions {
        let mut options = MatchOptions::new(self.players, self.mode.into());
        (options.window, options.input_delay) = (self.window, self.input_delay);
        (options.seed, options.ticks) = (self.seed, ticks);
        (options.on_desync, options.referee) = (self.on_desync.into(), self.referee);
        options.settings = self.settings().into();
        options
    }

    pub fn settings(&self) -> &str {
        self.settings.as_deref().unwrap_or_default()
    }

    /// Has a rematch follow, unless this is the last round. It may be called in every update.
    pub fn queue_next_round(&self, relay: &mut Relay) -> Result<()> {
        if relay.round() + 1 < self.rounds && relay.outcome().is_none() {
            relay.queue_rematch(relay.options().clone())?;
        }
        Ok(())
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
