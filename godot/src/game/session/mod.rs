//! The three things that can drive a stage's ticks. While one is called, it holds the world.

mod local;
mod online;
mod viewer;

use std::fs::File;
use std::ops::Range;
use std::time::Duration;

use godot::builtin::VarDictionary;
use samestep::{BodyId, Checksum, ExactPose, World};
use samestep_net::{Stage, Stats, Status};

pub use self::local::Local;
pub use self::online::Online;
pub use self::viewer::Viewer;
use super::Result;
use super::rules::Simulation;

/// What a frame brings.
pub struct Frame {
    pub elapsed: Duration,
    /// One for each of the session's own seats.
    pub inputs: Vec<Vec<u8>>,
    pub replay_speed: f64,
    pub seek: Option<u64>,
}

/// What an update has found, for the script to hear afterwards.
#[derive(Default)]
pub struct News {
    pub events: Vec<(Stage, u64, Vec<u8>)>,
    pub desyncs: Vec<VarDictionary>,
}

/// Where a session stands.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub tick: u64,
    pub confirmed_tick: u64,
    pub agreed_tick: u64,
    /// No rollback goes to before this tick.
    pub final_tick: u64,
    pub checksum: Option<Checksum>,
    pub stats: Stats,
}

pub trait Session {
    fn world_mut(&mut self) -> &mut World;

    /// The players whose input this machine gives.
    fn own_seats(&self) -> Range<usize>;

    fn update(&mut self, frame: Frame, news: &mut News) -> Result<Status>;

    fn progress(&mut self) -> Progress;

    /// Where to draw a body.
    fn pose(&self, body: BodyId) -> Option<ExactPose>;

    fn send_command(&mut self, command: Vec<u8>) -> Result<()>;

    fn record(&mut self, file: File) -> Result<()>;

    /// Stops at the confirmed tick, and completes any replay.
    fn leave(&mut self, news: &mut News) -> Result<()>;
}

impl Progress {
    /// Of a simulation that never guesses.
    fn certain(tick: u64, checksum: Checksum) -> Self {
        let (checksum, stats) = (Some(checksum), Stats::default());
        Self { tick, confirmed_tick: tick, agreed_tick: tick, final_tick: tick, checksum, stats }
    }
}

impl News {
    /// Likewise: each of the last tick's events is predicted and confirmed at once.
    fn add_certain(&mut self, simulation: &Simulation, next_id: &mut u64) {
        for event in simulation.events() {
            let notice = |stage| (stage, *next_id, event.clone());
            self.events.extend([Stage::Predicted, Stage::Confirmed].map(notice));
            *next_id += 1;
        }
    }
}

/// `alpha` of the way through the last tick.
fn pose_within_tick(simulation: &Simulation, body: BodyId, alpha: f32) -> Option<ExactPose> {
    let alpha = if simulation.is_still() { 1.0 } else { alpha };
    Some(simulation.world().body(body).ok()?.exact_interpolated_pose(alpha))
}
