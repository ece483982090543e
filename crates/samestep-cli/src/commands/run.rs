//! `samestep run`: simulates a scene.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
use samestep::Clock;
use samestep_gltf::Recording;

use crate::console;
use crate::exit::Outcome;
use crate::output_file::{OutputFile, check_distinct};
use crate::record::Record;
use crate::scene::{SceneArgs, Simulation};
use crate::state::Pacing;

/// Frames a second. Far outside this a run would spend its time counting empty frames.
const FRAME_RATES: RangeInclusive<f64> = 0.001..=100_000.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Drive the clock with simulated frames of 1/F seconds
    #[arg(long, value_name = "F", value_parser = parse_frame_rate, allow_negative_numbers = true)]
    fps: Option<f64>,
    /// The most ticks in one frame of --fps; the rest are dropped
    #[arg(long, value_name = "N", default_value_t = 5)]
    max_steps: u32,
    /// Print the final state as JSON
    #[arg(long)]
    json: bool,
    /// Write the state at every tick as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the motion as a glTF animation
    #[arg(long, value_name = "FILE.glb")]
    #[arg(value_parser = PathBufValueParser::new().try_map(check_glb_name))]
    export: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<Outcome> {
    check_distinct(&[
        ("the scene", args.scene.file()),
        ("--trace", args.trace.as_deref()),
        ("--record", args.record.as_deref()),
        ("--export", args.export.as_deref()),
    ])?;
    let mut simulation = args.scene.load()?;
    let clock = Clock::new(args.scene.hz)?.max_steps(args.max_steps).context("--max-steps")?;
    let mut outputs = Outputs::create(&args, &mut simulation)?;

    let progress = console::progress(args.scene.ticks);
    outputs.observe(&mut simulation)?;
    let mut step = || {
        simulation.step()?;
        progress.inc(1);
        outputs.observe(&mut simulation)
    };
    let pacing = match args.fps {
        Some(fps) => Some(run_in_frames(clock, fps, args.scene.ticks, step)?),
        None => (0..args.scene.ticks).try_for_each(|_| step()).map(|()| None)?,
    };
    drop(progress);
    outputs.commit(&simulation)?;
    simulation.warn_of_lost_bodies();

    let mut state = simulation.state();
    state.pacing = pacing;
    if args.json { console::print_json(&state) } else { console::print(&state) }?;
    Ok(Outcome::Success)
}

/// The files that follow a run tick by tick.
struct Outputs {
    trace: Option<OutputFile>,
    export: Option<OutputFile>,
    motion: Option<Recording>,
    record: Option<Record>,
}

impl Outputs {
    fn create(args: &Args, simulation: &mut Simulation) -> Result<Self> {
        let record = |path| Record::create(path, &args.scene, simulation);
        Ok(Self {
            trace: args.trace.as_deref().map(OutputFile::create).transpose()?,
            export: args.export.as_deref().map(OutputFile::create).transpose()?,
            motion: None,
            // Last, since it alone replaces its file at once.
            record: args.record.as_deref().map(record).transpose()?,
        })
    }

    /// Called at tick 0 and after every step.
    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        if let Some(trace) = &mut self.trace {
            trace.write(simulation.state().trace_line()?.as_bytes())?;
        }
        if let Some(record) = &mut self.record {
            record.observe(&mut simulation.world)?;
        }
        if let Some(motion) = &mut self.motion {
            motion.capture(&simulation.world).context("--export")?;
        } else if self.export.is_some() {
            self.motion = Some(Recording::new(&simulation.world));
        }
        Ok(())
    }

    fn commit(self, simulation: &Simulation) -> Result<()> {
        self.record.map(|record| record.finish(&simulation.world)).transpose()?;
        if let Some((mut export, motion)) = self.export.zip(self.motion) {
            export.write(&simulation.source.export(&motion).context("--export")?)?;
            export.commit()?;
        }
        self.trace.map(OutputFile::commit).transpose()?;
        Ok(())
    }
}

fn run_in_frames(
    mut clock: Clock,
    fps: f64,
    mut ticks_left: u64,
    mut step: impl FnMut() -> Result<()>,
) -> Result<Pacing> {
    let (mut frames, mut now) = (0, Duration::ZERO);
    while ticks_left > 0 {
        frames += 1;
        // The end of each frame is rounded, not its length, so that rounding never adds up.
        let end = Duration::from_nanos_u128((frames as f64 * 1e9 / fps).ceil() as u128);
        let ticks = u64::from(clock.advance(end - now).ticks).min(ticks_left);
        (0..ticks).try_for_each(|_| step())?;
        ticks_left -= ticks;
        now = end;
    }
    Ok(Pacing { frames, dropped_ticks: clock.dropped_ticks() })
}

fn parse_frame_rate(text: &str) -> Result<f64, String> {
    let (low, high) = FRAME_RATES.into_inner();
    let fps = text.parse().ok().filter(|fps| FRAME_RATES.contains(fps));
    fps.ok_or_else(|| format!("it must be a number from {low} to {high}"))
}

/// Viewers go by the extension, and would take a `.gltf` file for text.
fn check_glb_name(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_glb = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("glb"));
    is_glb.then_some(path).ok_or("the export is binary glTF, so its name must end in .glb")
}
