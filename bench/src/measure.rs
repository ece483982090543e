//! The timed loops, written once for all engines.

use std::time::Instant;

use samestep::Vec3;
use samestep_demos::{Arena, Scene};

use crate::case::Case;
use crate::engines::{Engine, ROLLBACK_TICKS, Rewind};
use crate::quality::Quality;

/// Ticks of ordinary play between two timed rollbacks.
const ROLLBACK_PERIOD: u64 = 10;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Measure {
    Step,
    Checkpoint,
    Rollback,
}

impl Measure {
    pub fn name(self) -> &'static str {
        match self {
            Self::Step => "step",
            Self::Checkpoint => "checkpoint",
            Self::Rollback => "rollback",
        }
    }
}

pub struct Timing {
    pub ms: f64,
    pub quality: Option<Quality>,
}

impl From<f64> for Timing {
    fn from(ms: f64) -> Self {
        Self { ms, quality: None }
    }
}

/// The fastest of `runs` timings of each entrant. They take turns, and a different one goes first
/// each time, so that a slow spell of the machine falls on all of them.
pub fn best_of<T>(
    runs: u32,
    entrants: &[T],
    time: impl Fn(&T) -> Option<Timing>,
) -> Vec<Option<Timing>> {
    let mut best: Vec<Option<Timing>> = entrants.iter().map(|_| None).collect();
    for run in 0..runs as usize {
        for index in (0..entrants.len()).map(|turn| (run + turn) % entrants.len()) {
            let timings = best[index].take().into_iter().chain(time(&entrants[index]));
            best[index] = timings.min_by(|a, b| a.ms.total_cmp(&b.ms));
        }
    }
    best
}

/// An engine that plays a scene's script.
pub struct Play<E> {
    pub engine: E,
    scene: Scene,
    tick: u64,
}

impl<E: Engine> Play<E> {
    /// Plays up to the first timed tick.
    pub fn settled(case: &Case) -> Self {
        let mut play =
            Self { engine: E::new(case.world(), case.threads), scene: case.scene, tick: 0 };
        while play.tick < case.ticks.start {
            play.step();
        }
        play
    }

    /// Returns the milliseconds of the step alone.
    pub fn step(&mut self) -> f64 {
        if let Scene::Arena(_) = self.scene {
            for kick in Arena::kicks(self.tick) {
                let body = kick.body as usize;
                self.engine.set_velocity(body, kick.velocity(self.engine.pose(body).position));
            }
        }
        self.tick += 1;
        milliseconds(|| self.engine.step())
    }
}

impl<E: Rewind> Play<E> {
    /// Plays up to the first timed tick, and on until the history is full.
    pub fn with_history(case: &Case) -> Self {
        let mut play = Self::settled(case);
        for _ in 0..=ROLLBACK_TICKS {
            play.step_and_keep();
        }
        play
    }

    /// Returns the milliseconds of the step, and of the checkpoint and checksum.
    pub fn step_and_keep(&mut self) -> (f64, f64) {
        (self.step(), milliseconds(|| self.engine.keep(self.tick)))
    }

    /// Returns the milliseconds of the restore, and of the whole rollback.
    fn roll_back(&mut self) -> (f64, f64) {
        let mut restore = 0.0;
        let whole = milliseconds(|| {
            self.tick -= ROLLBACK_TICKS;
            restore = milliseconds(|| self.engine.restore(self.tick));
            let late_input = (self.tick / ROLLBACK_PERIOD) as usize;
            self.engine.set_velocity(late_input, Vec3::new(0.0, 2.0, 0.0));
            for _ in 0..ROLLBACK_TICKS {
                self.step_and_keep();
            }
        });
        (restore, whole)
    }
}

pub fn step<E: Engine>(case: &Case) -> Timing {
    let mut play = Play::<E>::settled(case);
    let ms = mean(case.ticks.clone().map(|_| play.step()).collect());
    Timing { ms, quality: Quality::of(case, &play.engine) }
}

/// The cost of a tick of history for an engine that takes snapshots.
#[cfg(feature = "peers")]
pub fn snapshot<E: Rewind>(case: &Case) -> Timing {
    let mut play = Play::<E>::with_history(case);
    median((play.tick..case.ticks.end).map(|_| play.step_and_keep().1).collect()).into()
}

/// The cost of a tick of history for an engine with a journal. Much of that is paid inside the
/// step, so it is the difference from a twin that keeps no history.
pub fn journal<E: Rewind>(case: &Case) -> Timing {
    let (mut keeper, mut twin) = (Play::<E>::with_history(case), Play::<E>::settled(case));
    while twin.tick < keeper.tick {
        twin.step();
    }
    let differences = (keeper.tick..case.ticks.end).map(|tick| {
        // Whichever goes second finds the branches trained, so they take turns at it.
        let before = tick.is_multiple_of(2).then(|| twin.step());
        let (step, keep) = keeper.step_and_keep();
        step + keep - before.unwrap_or_else(|| twin.step())
    });
    median(differences.collect()).into()
}

pub fn rollback<E: Rewind>(case: &Case) -> Timing {
    mean(rollbacks::<E>(case).1).into()
}

/// The first part of a rollback alone. It is so short that one preemption would swamp a mean.
pub fn restore<E: Rewind>(case: &Case) -> Timing {
    median(rollbacks::<E>(case).0).into()
}

fn rollbacks<E: Rewind>(case: &Case) -> (Vec<f64>, Vec<f64>) {
    let mut play = Play::<E>::with_history(case);
    let times = (play.tick..case.ticks.end).filter_map(|tick| {
        play.step_and_keep();
        tick.is_multiple_of(ROLLBACK_PERIOD).then(|| play.roll_back())
    });
    times.unzip()
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(test)]
pub fn assert_restores_exactly<E: Rewind>() {
    let mut play = Play::<E>::with_history(&Case { ticks: 60..100, ..Case::named("arena") });
    let poses = |play: &Play<E>| (0..200).map(|body| play.engine.pose(body)).collect::<Vec<_>>();
    let present = poses(&play);
    play.tick -= ROLLBACK_TICKS;
    play.engine.restore(play.tick);
    assert_ne!(poses(&play), present);
    for _ in 0..ROLLBACK_TICKS {
        play.step_and_keep();
    }
    assert_eq!(poses(&play), present);
}
