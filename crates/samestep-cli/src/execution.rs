//! The flags that change how fast a world steps, but never its result.

use anyhow::{Context, Result};
use samestep::World;
use samestep_game::Playback;

#[derive(Clone, Copy, clap::Args)]
pub struct ExecutionArgs {
    /// Threads to step on; the result is the same
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub threads: usize,
    /// SIMD width; the result is the same [default: the best for this CPU]
    #[arg(long, value_name = "1|4|8")]
    pub lanes: Option<usize>,
}

impl ExecutionArgs {
    pub fn apply(&self, world: &mut World) -> Result<()> {
        world.set_threads(self.threads).context("--threads")?;
        self.lanes.map_or(Ok(()), |lanes| world.set_lanes(lanes)).context("--lanes")
    }

    pub fn apply_to_playback(&self, playback: &mut Playback) -> Result<()> {
        playback.set_threads(self.threads).context("--threads")?;
        self.lanes.map_or(Ok(()), |lanes| playback.set_lanes(lanes)).context("--lanes")
    }
}
