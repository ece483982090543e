//! A replay that is being watched.

use std::fs::File;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use godot::global::godot_warn;
use samestep::{BodyId, Clock, ExactPose, World};
use samestep_game::{Playback, Replay, Verdict};
use samestep_net::{Setup, Status};

use super::{Frame, News, Progress, Session, pose_within_tick};
use crate::game::rules::{self, Game};
use crate::game::stage::Stage;
use crate::game::{Result, ensure, text};

/// It bounds the cost of a frame at a high speed.
const MOST_TICKS_A_FRAME: u32 = 32;

pub struct Viewer {
    playback: Playback,
    clock: Clock,
    /// How far into the last tick to draw.
    alpha: f32,
    next_event: u64,
}

impl Viewer {
    pub fn new(stage: &Rc<Stage>, replay: Replay) -> Result<Self> {
        let (found, name) = (replay.game(), &stage.name);
        ensure!(found == name, "the replay is of the game {found:?}, not {name:?}");
        let setup = replay.level().get::<Setup>();
        let setup = setup.map_err(|_| "the replay was not recorded by a SamestepMatch")?;
        let playback =
            Playback::with_simulation(replay, rules::start(stage, &setup)?).map_err(text)?;
        if !playback.is_exact() {
            godot_warn!(
                "Samestep: the replay is of another version, and exact only at its keyframes"
            );
        }
        let clock = Clock::new(playback.world().settings().tick_rate);
        let clock = clock.and_then(|it| it.max_steps(MOST_TICKS_A_FRAME)).map_err(text)?;
        Ok(Self { playback, clock, alpha: 1.0, next_event: 0 })
    }

    pub fn verify(&mut self) -> Result<Verdict> {
        self.playback.verify().map_err(text)
    }
}

impl Session for Viewer {
    fn world_mut(&mut self) -> &mut World {
        self.playback.world_mut()
    }

    fn own_seats(&self) -> Range<usize> {
        0..0
    }

    fn update(&mut self, frame: Frame, news: &mut News) -> Result<Status> {
        let (first, last) =
            (self.playback.replay().first_tick(), self.playback.replay().last_tick());
        if let Some(tick) = frame.seek {
            self.playback.seek(tick.clamp(first, last)).map_err(text)?;
            self.alpha = 1.0;
            return Ok(Status::Playing);
        }
        let elapsed = Duration::try_from_secs_f64(frame.elapsed.as_secs_f64() * frame.replay_speed);
        let due = self.clock.advance(elapsed.unwrap_or_default());
        for _ in 0..due.ticks {
            let next = self.playback.tick() + 1;
            if next > last {
                self.alpha = 1.0;
                break;
            }
            self.playback.seek(next).map_err(text)?;
            self.alpha = 0.0;
            let simulation = self.playback.simulation::<Game>();
            simulation.inspect(|simulation| news.add_certain(simulation, &mut self.next_event));
        }
        // After a seek, and at the end, the picture waits for the next tick.
        if self.alpha < due.alpha {
            self.alpha = due.alpha;
        }
        Ok(Status::Playing)
    }

    fn progress(&mut self) -> Progress {
        // A seek can go anywhere, so nothing is worth keeping for a rollback.
        let certain = Progress::certain(self.playback.tick(), self.playback.checksum());
        Progress { final_tick: u64::MAX, ..certain }
    }

    fn pose(&self, body: BodyId) -> Option<ExactPose> {
        pose_within_tick(self.playback.simulation::<Game>()?, body, self.alpha)
    }

    fn send_command(&mut self, _: Vec<u8>) -> Result<()> {
        Err("a replay takes no commands".into())
    }

    fn record(&mut self, _: File) -> Result<()> {
        Err("a replay cannot be recorded".into())
    }

    fn leave(&mut self, _: &mut News) -> Result<()> {
        Ok(())
    }
}
