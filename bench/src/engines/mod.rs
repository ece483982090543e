//! One interface to every engine.
//!
//! The peers copy a scene from Samestep's world at tick 0. They support what the timed scenes use.

#[cfg(feature = "peers")]
mod box3d;
#[cfg(feature = "peers")]
mod jolt;
#[cfg(feature = "peers")]
mod link;
#[cfg(feature = "peers")]
mod rapier;
mod samestep;

use ::samestep::{Controls, Pose, Shape, Vec3};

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
    fn new(case: &Case) -> Self;
    fn step(&mut self);
    fn pose(&self, body: usize) -> Pose;
    fn velocity(&self, body: usize) -> Vec3;
    /// Also wakes the body. For a character it is the velocity to walk at.
    fn set_velocity(&mut self, body: usize, velocity: Vec3);
    fn drive(&mut self, car: usize, controls: Controls);
    /// How many of the paths, each an origin and a motion, take a ray or a shape to a hit.
    fn cast(&self, shape: Option<&Shape>, paths: &[[Vec3; 2]]) -> usize;
}

pub trait Rewind: Engine {
    /// Makes the present, which is `tick`, restorable and takes its checksum.
    fn keep(&mut self, tick: u64);
    fn restore(&mut self, tick: u64);
}

pub struct Entrant {
    pub name: &'static str,
    /// Gives nothing if the engine lacks what the measure or the scene needs.
    pub time: fn(Measure, &Case) -> Option<Timing>,
}

pub const ALL: &[Entrant] = &[
    Entrant {
        name: "samestep",
        time: |measure, case| Some(measure.of::<Samestep>(case, measure::journal::<Samestep>)),
    },
    // Box3D has no public way to restore a state, no true cylinder, and no ready controllers.
    #[cfg(feature = "peers")]
    Entrant {
        name: "box3d",
        time: |measure, case| {
            let lacks = matches!(case.name, "barrels" | "coins" | "characters" | "cars");
            if lacks { None } else { measure.without_history::<box3d::Box3d>(case) }
        },
    },
    #[cfg(feature = "peers")]
    Entrant {
        name: "rapier",
        time: |measure, case| {
            let time = || measure.of::<rapier::Rapier>(case, measure::snapshot::<rapier::Rapier>);
            Some(rapier::in_pool(case.threads, time))
        },
    },
    #[cfg(feature = "peers")]
    Entrant {
        name: "jolt",
        time: |measure, case| Some(measure.of::<jolt::Jolt>(case, measure::snapshot::<jolt::Jolt>)),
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
