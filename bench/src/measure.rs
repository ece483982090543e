//! The timed loops, written once for all engines.

use std::time::Instant;

use samestep::{Shape, Vec3};
use samestep_demos::{Arena, Cars, Scene};

use crate::case::{Case, Source};
use crate::engines::{Engine, ROLLBACK_TICKS, Rewind, Samestep};
use crate::quality::Quality;
use crate::scenes::{CROWD, Random, crowd_kick};

/// Ticks of ordinary play between two timed rollbacks.
const ROLLBACK_PERIOD: u64 = 10;

/// Casts in each tick of `queries`, and their length in metres.
const CASTS: usize = 10_000;
const CAST_LENGTH: f32 = 100.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Measure {
    Step,
    Worst,
    Rays,
    Capsules,
    Boxes,
    Checkpoint,
    Rollback,
    Rollback7,
}

impl Measure {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).expect("none is hidden").get_name().to_owned()
    }

    /// `checkpoint` is the way in which this engine's checkpoints are timed.
    pub fn of<E: Rewind>(self, case: &Case, checkpoint: fn(&Case) -> Timing) -> Timing {
        self.without_history::<E>(case).unwrap_or_else(|| match self {
            Self::Checkpoint => checkpoint(case),
            _ => mean(rollbacks::<E>(case, if self == Self::Rollback { 1 } else { 7 }).1).into(),
        })
    }

    pub fn without_history<E: Engine>(self, case: &Case) -> Option<Timing> {
        Some(match self {
            Self::Step | Self::Worst => step::<E>(case),
            Self::Rays => casts::<E>(case, None),
            Self::Capsules => casts::<E>(case, Shape::capsule(0.3, 1.2).ok()),
            Self::Boxes => casts::<E>(case, Shape::cuboid([0.4; 3]).ok()),
            Self::Checkpoint | Self::Rollback | Self::Rollback7 => return None,
        })
    }
}

#[derive(Clone)]
pub struct Timing {
    pub ms: f64,
    /// The longest step of the same run.
    pub worst: f64,
    pub quality: Vec<Quality>,
}

impl From<f64> for Timing {
    fn from(ms: f64) -> Self {
        Self { ms, worst: ms, quality: Vec::new() }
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
            best[index] = timings.reduce(|a, b| {
                let worst = if a.worst < b.worst { a.worst } else { b.worst };
                Timing { worst, ..if a.ms < b.ms { a } else { b } }
            });
        }
    }
    best
}

/// An engine that plays a scene's script.
pub struct Play<E> {
    pub engine: E,
    case: Case,
    tick: u64,
}

impl<E: Engine> Play<E> {
    /// Plays up to the first timed tick.
    pub fn settled(case: &Case) -> Self {
        let mut play = Self { engine: E::new(case), case: case.clone(), tick: 0 };
        while play.tick < case.ticks.start {
            play.step();
        }
        play
    }

    fn script(&mut self) {
        let (engine, tick) = (&mut self.engine, self.tick);
        match self.case.source {
            Source::BuiltIn(Scene::Arena(_)) => {
                for kick in Arena::kicks(tick) {
                    let body = kick.body as usize;
                    engine.set_velocity(body, kick.velocity(engine.pose(body).position));
                }
            }
            Source::BuiltIn(Scene::Characters(scene)) => {
                for (body, index) in (0..scene.characters).enumerate() {
                    let turn = scene.turn(index, tick, engine.pose(body).position);
                    turn.into_iter().for_each(|velocity| engine.set_velocity(body, velocity));
                }
            }
            Source::BuiltIn(Scene::Cars(scene)) => {
                for car in 0..scene.cars as usize {
                    engine.drive(car, Cars::controls(engine.pose(car), engine.velocity(car)));
                }
            }
            _ if self.case.name == "crowd" => {
                for body in 0..CROWD {
                    let kick = crowd_kick(body, tick, || engine.pose(body).position);
                    kick.into_iter().for_each(|velocity| engine.set_velocity(body, velocity));
                }
            }
            _ => {}
        }
    }

    /// Returns the milliseconds of the step alone.
    pub fn step(&mut self) -> f64 {
        self.script();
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
    fn roll_back(&mut self, corrections: usize) -> (f64, f64) {
        let mut restore = 0.0;
        let whole = milliseconds(|| {
            self.tick -= ROLLBACK_TICKS;
            restore = milliseconds(|| self.engine.restore(self.tick));
            let awake = if self.case.name == "crowd" { CROWD } else { 200 };
            for player in 0..corrections {
                let body = (self.tick / ROLLBACK_PERIOD) as usize + player * awake / corrections;
                self.engine.set_velocity(body % awake, Vec3::new(0.0, 2.0, 0.0));
            }
            for _ in 0..ROLLBACK_TICKS {
                self.step_and_keep();
            }
        });
        (restore, whole)
    }
}

pub fn step<E: Engine>(case: &Case) -> Timing {
    let mut play = Play::<E>::settled(case);
    let times: Vec<_> = case.ticks.clone().map(|_| play.step()).collect();
    let worst = times.iter().copied().max_by(f64::total_cmp).expect("some tick is timed");
    Timing { ms: mean(times), worst, quality: Quality::of(case, &play.engine) }
}

/// Casts from head height and above, in every direction but upward.
fn casts<E: Engine>(case: &Case, shape: Option<Shape>) -> Timing {
    let (mut play, mut random, mut hits) = (Play::<E>::settled(case), Random(8), 0);
    let times = case.ticks.clone().map(|_| {
        play.step();
        let mut path = || {
            let (from, way) = (random.point() * 90.0, random.direction() * CAST_LENGTH);
            [Vec3 { y: random.between(3.0, 10.0), ..from }, Vec3 { y: -way.y.abs(), ..way }]
        };
        let paths: Vec<_> = (0..CASTS).map(|_| path()).collect();
        milliseconds(|| hits = play.engine.cast(shape.as_ref(), &paths))
    });
    let ms = mean(times.collect());
    let value = 100.0 * hits as f32 / CASTS as f32;
    Timing { quality: vec![Quality { what: "hits, %", value }], ..ms.into() }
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

/// The first part of a rollback alone. It is so short that one preemption would swamp a mean.
pub fn restore<E: Rewind>(case: &Case) -> Timing {
    median(rollbacks::<E>(case, 1).0).into()
}

fn rollbacks<E: Rewind>(case: &Case, corrections: usize) -> (Vec<f64>, Vec<f64>) {
    rollbacks_of(&mut Play::<E>::with_history(case), case, corrections)
}

/// Samestep's rollback with selective resimulation on or off, and the bytes of its history.
pub fn reusing(case: &Case, reuse: bool) -> (Timing, usize) {
    let mut play = Play::<Samestep>::with_history(case);
    play.engine.world.set_reuse(reuse);
    (mean(rollbacks_of(&mut play, case, 1).1).into(), play.engine.world.history_bytes())
}

fn rollbacks_of<E: Rewind>(
    play: &mut Play<E>,
    case: &Case,
    corrections: usize,
) -> (Vec<f64>, Vec<f64>) {
    let times = (play.tick..case.ticks.end).filter_map(|tick| {
        play.step_and_keep();
        tick.is_multiple_of(ROLLBACK_PERIOD).then(|| play.roll_back(corrections))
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
