//! Selective resimulation: after a rollback, a tick simulates only what the correction has reached, and
//! copies the rest from the run that was abandoned. The bits are those of a full tick.
//!
//! Far bodies have no say in any result, so a tick falls apart into *groups* of dynamic bodies that had
//! no effect on each other (`groups.rs`). A record keeps how each group ended the tick. By induction
//! from the checkpoint, where both runs were the same, it is known which bodies *differ* (`log.rs`):
//!
//! | A body | Differs |
//! |---|---|
//! | That only this run's game has changed | From then on |
//! | That the abandoned run's game had changed | Unless its rows hash the same as they did |
//! | That was simulated in either run | If it did before, or if its rows now come out otherwise |
//!
//! A group is reused unless it holds or depends on a body that differs, or lies where such a group
//! goes (`choice.rs`). That is only sure once they have gone there, so a tick that finds otherwise is taken
//! back and tried again with more bodies. Fixed and kinematic bodies are in no group, and always take part.
//!
//! All of it is cache. Records are only made while a world keeps rolling back.

mod choice;
mod contacts;
mod groups;
mod log;
mod packed;
mod record;
mod rows;

use std::ops::RangeInclusive;

use crate::scene::Scene;
use crate::state::Checkpoint;
use log::Log;

/// A world that has not rolled back for this many ticks stops making records.
const PATIENCE: u32 = 600;
/// So does one in which a correction has reached nearly everything, for this many rollbacks...
const SHORT_REST: u32 = 2;
/// ...or for this many if its records were never of use. That doubles while it keeps happening.
const RESTS: RangeInclusive<u32> = 8..=32;

#[derive(Default)]
pub(crate) struct Reuse {
    is_off: bool,
    /// There is none until the first rollback.
    log: Option<Box<Log>>,
    /// How many rollbacks are left without one...
    rest_left: u32,
    /// ...and how many there were at first.
    last_rest: u32,
}

impl Reuse {
    pub fn is_on(&self) -> bool {
        !self.is_off
    }

    pub fn set_on(&mut self, scene: &mut Scene, is_on: bool) {
        self.is_off = !is_on;
        if self.is_off {
            self.forget_all(scene);
        }
    }

    /// Must follow a restore, away from the tick `left`.
    pub fn roll_back(&mut self, scene: &mut Scene, checkpoint: Checkpoint, left: u64) {
        if self.rest_left > 0 {
            self.rest_left -= 1;
        } else if !self.is_off {
            let log = self.log.get_or_insert_with(|| Box::new(Log::new(checkpoint)));
            log.roll_back(scene, checkpoint, left);
        }
    }

    pub fn forget_before(&mut self, checkpoint: Checkpoint) {
        self.log.iter_mut().for_each(|log| log.forget_before(checkpoint));
    }

    pub fn forget_all(&mut self, scene: &mut Scene) {
        self.log = None;
        scene.state.watch(false);
        scene.state.take_edits(&mut |_| {}, &mut |_| {});
        scene.broad_phase.footprints = Default::default();
    }

    pub fn bytes(&self) -> usize {
        self.log.as_ref().map_or(0, |log| log.bytes())
    }

    /// The log, if the coming tick is to have a record.
    pub fn log(&mut self, scene: &mut Scene) -> Option<&mut Log> {
        let log = self.log.as_ref()?;
        if log.is_hopeless {
            let doubled = (2 * self.last_rest).clamp(*RESTS.start(), *RESTS.end());
            self.last_rest = if log.has_paid { SHORT_REST } else { doubled };
            self.rest_left = self.last_rest;
        }
        if log.is_hopeless || log.idle_ticks == PATIENCE {
            self.forget_all(scene);
        }
        self.log.as_deref_mut()
    }
}
