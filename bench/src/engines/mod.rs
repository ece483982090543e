//! One interface to every engine.
//!
//! The peers copy a scene from Samestep's world at tick 0. They support what the timed scenes
//! use: one centred collider a body, of a sphere, capsule, box or mesh, and ball joints.

#[cfg(feature = "peers")]
mod box3d;
#[cfg(feature = "peers")]
mod jolt;
#[cfg(feature = "peers")]
mod rapier;
mod samestep;

use ::samestep::{Pose, Vec3, World};

pub use self::samestep::Samestep;
use crate::case::Case;
use crate::measure::{self, Measure, Timing};

/// How far back a rollback goes.
pub const ROLLBACK_TICKS: u64 = 8;
/// History is a ring that holds the present and that many ticks before it.
const SLOTS: usize = ROLLBACK_TICKS as usize + 1;

fn slot(tick: u64) -> usize {
    tick as usize % SLOTS
}

/// A body is named by the index of its id in the world that was copied.
pub trait Engine {
    fn new(scene: World, threads: usize) -> Self;
    fn step(&mut self);
    fn pose(&self, body: usize) -> Pose;
    /// Also wakes the body.
    fn set_velocity(&mut self, body: usize, velocity: Vec3);
}

pub trait Rewind: Engine {
    /// Makes the present, which is `tick`, restorable and takes its checksum.
    fn keep(&mut self, tick: u64);
    fn restore(&mut self, tick: u64);
}

type Timer = fn(&Case) -> Timing;

pub struct Entrant {
    pub name: &'static str,
    step: Timer,
    checkpoint: Option<Timer>,
    rollback: Option<Timer>,
}

impl Entrant {
    pub fn time(&self, measure: Measure, case: &Case) -> Option<Timing> {
        let timer = match measure {
            Measure::Step => self.step,
            Measure::Checkpoint => self.checkpoint?,
            Measure::Rollback => self.rollback?,
        };
        Some(timer(case))
    }
}

pub const ALL: &[Entrant] = &[
    Entrant {
        name: "samestep",
        step: measure::step::<Samestep>,
        checkpoint: Some(measure::journal::<Samestep>),
        rollback: Some(measure::rollback::<Samestep>),
    },
    // Box3D has no public way to restore a state.
    #[cfg(feature = "peers")]
    Entrant {
        name: "box3d",
        step: measure::step::<box3d::Box3d>,
        checkpoint: None,
        rollback: None,
    },
    #[cfg(feature = "peers")]
    Entrant {
        name: "rapier",
        step: |case| rapier::in_pool(case, measure::step::<rapier::Rapier>),
        checkpoint: Some(|case| rapier::in_pool(case, measure::snapshot::<rapier::Rapier>)),
        rollback: Some(|case| rapier::in_pool(case, measure::rollback::<rapier::Rapier>)),
    },
    #[cfg(feature = "peers")]
    Entrant {
        name: "jolt",
        step: measure::step::<jolt::Jolt>,
        checkpoint: Some(measure::snapshot::<jolt::Jolt>),
        rollback: Some(measure::rollback::<jolt::Jolt>),
    },
];

#[test]
fn every_timed_restore_is_a_real_one() {
    measure::assert_restores_exactly::<Samestep>();
    #[cfg(feature = "peers")]
    {
        measure::assert_restores_exactly::<rapier::Rapier>();
        measure::assert_restores_exactly::<jolt::Jolt>();
    }
}
