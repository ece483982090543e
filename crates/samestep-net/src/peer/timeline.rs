//! The simulation and its history, from the agreed tick through the confirmed one to the predicted.
//!
//! ```text
//! ticks ----|-------------------|--------------------|---->
//!         agreed            confirmed             present
//!           |<- final inputs -->|<- guessed inputs ->|
//! ```
//!
//! Each tick keeps a checkpoint and the inputs that it was simulated from. A rollback finds the
//! first guess that the log has since contradicted, restores the tick before it, and simulates up
//! to the present again. A guess that was right is confirmed without simulating anything. Ticks
//! before the confirmed one are kept until they are agreed, since the relay may ask for their save.

use std::collections::VecDeque;

use samestep::{Checksum, World};
use samestep_game::{Baseline, Checkpoint, Game, Save, Simulation};

use super::bodies::BodyTracker;
use super::events::EventTracker;
use super::input_queue::{InputQueue, Turn};
use super::smoothing::Smoothing;
use crate::error::Result;
use crate::protocol::{Slot, decode};

pub(super) type Fault = Box<dyn FnMut(u64, &mut World) + Send>;

/// A simulated tick.
struct Step {
    turn: Turn,
    checkpoint: Checkpoint,
    checksum: Checksum,
}

pub(super) struct Timeline<G: Game> {
    pub simulation: Simulation<G>,
    /// Never empty. It ends with the simulation's tick.
    steps: VecDeque<Step>,
    /// Ticks up to this one were simulated from confirmed inputs.
    pub confirmed: u64,
    pub event_tracker: EventTracker<G::Event>,
    /// Events up to this tick happened before the peer was there to see them.
    pub unseen_through: u64,
    pub bodies: Option<BodyTracker>,
    pub smoothing: Smoothing,
    pub fault: Option<Fault>,
    pub rollbacks: u64,
}

impl<G: Game> Timeline<G> {
    pub fn new(simulation: Simulation<G>, event_tolerance: u64) -> Self {
        let mut timeline = Self {
            simulation,
            steps: VecDeque::new(),
            confirmed: 0,
            event_tracker: EventTracker::new(event_tolerance),
            unseen_through: 0,
            bodies: None,
            smoothing: Smoothing::default(),
            fault: None,
            rollbacks: 0,
        };
        timeline.begin_match(event_tolerance);
        timeline
    }

    /// Makes the simulation's present state the start of a match.
    pub fn begin_match(&mut self, tolerance: u64) {
        (self.event_tracker.tolerance, self.unseen_through) = (tolerance, 0);
        self.restart(Turn::default(), false);
    }

    /// Makes the simulation's present state, which `turn` led to, the start of history.
    pub fn restart(&mut self, turn: Turn, same_match: bool) {
        self.simulation.forget_history();
        self.steps.clear();
        self.confirmed = self.tick();
        self.smoothing = Smoothing::default();
        if let Some(bodies) = &mut self.bodies {
            bodies.tolerance = self.event_tracker.tolerance;
            bodies.adopt(self.confirmed, self.simulation.world(), same_match);
        }
        self.remember(turn);
    }

    /// Puts `save` in place of its tick, which must be confirmed and in the history. The confirmed
    /// turns after it go back to the queue. A save without that checksum is refused.
    pub fn replace(
        &mut self,
        save: &Save,
        checksum: Checksum,
        input_queue: &mut InputQueue,
    ) -> Result<()> {
        self.rewind(self.confirmed)?;
        let turn = self.turn(save.tick()).clone();
        let later: Vec<_> =
            (save.tick() + 1..=self.confirmed).map(|it| (it, self.turn(it).clone())).collect();
        self.simulation.reload(save, Some(checksum))?;
        later.into_iter().for_each(|(tick, turn)| input_queue.put_back(tick, turn));
        // Their events have been announced and confirmed.
        self.unseen_through = self.unseen_through.max(self.confirmed);
        self.restart(turn, true);
        Ok(())
    }

    pub fn track_bodies(&mut self) {
        let (tick, bodies) = (self.tick(), self.bodies.get_or_insert_default());
        bodies.tolerance = self.event_tracker.tolerance;
        bodies.observe(tick, self.simulation.world());
    }

    pub fn publish_bodies(&mut self) {
        self.bodies.iter_mut().for_each(BodyTracker::publish);
    }

    /// The first tick in the history.
    pub fn oldest(&self) -> u64 {
        self.steps[0].checkpoint.tick()
    }

    pub fn tick(&self) -> u64 {
        self.simulation.tick()
    }

    fn index(&self, tick: u64) -> Option<usize> {
        let index = tick.checked_sub(self.oldest())?;
        (index < self.steps.len() as u64).then_some(index as usize)
    }

    /// A tick that is in the history, as those from the confirmed to the present one always are.
    fn step(&self, tick: u64) -> &Step {
        &self.steps[self.steps.len() - 1 - (self.tick() - tick) as usize]
    }

    fn remember(&mut self, turn: Turn) {
        let checksum = self.simulation.checksum();
        self.steps.push_back(Step { turn, checkpoint: self.simulation.checkpoint(), checksum });
    }

    /// Simulates one more tick. If the game fails, the tick is undone.
    pub fn advance(&mut self, input_queue: &InputQueue) -> Result<()> {
        let tick = self.tick() + 1;
        let turn = input_queue.turn(tick);
        if let Err(error) = self.simulation.advance_with(&inputs::<G>(&turn), &turn.commands) {
            self.simulation.restore(&self.steps[self.steps.len() - 1].checkpoint)?;
            return Err(error.into());
        }
        if let Some(fault) = &mut self.fault {
            fault(tick, self.simulation.world_mut());
        }
        if tick > self.unseen_through {
            self.simulation
                .events()
                .iter()
                .for_each(|event| self.event_tracker.observe(tick, event));
        }
        self.bodies.iter_mut().for_each(|bodies| bodies.observe(tick, self.simulation.world()));
        self.remember(turn);
        Ok(())
    }

    /// Resimulates from the first tick whose inputs are no longer what was guessed.
    pub fn correct(&mut self, input_queue: &InputQueue) -> Result<()> {
        let present = self.tick();
        let mut guessed = self.confirmed + 1..=present;
        if let Some(wrong) = guessed.find(|&tick| self.step(tick).turn != input_queue.turn(tick)) {
            let appearance = self.smoothing.appearance(self.simulation.world());
            let key = |id| self.bodies.as_ref().and_then(|bodies| bodies.key(id));
            let keys: Vec<_> = appearance.iter().map(|&(id, _)| key(id)).collect();
            self.rewind(wrong - 1)?;
            // The id of a body that was made since then may now go to another.
            let is_older = |id| self.simulation.world().body(id).is_ok();
            let older: Vec<_> =
                appearance.iter().map(|&(id, _)| is_older(id).then_some(id)).collect();
            self.rollbacks += 1;
            while self.tick() < present {
                self.advance(input_queue)?;
            }
            let ids = older
                .into_iter()
                .zip(keys)
                .map(|(id, key)| id.or_else(|| self.bodies.as_ref()?.id(key?)));
            let appearance = ids.zip(appearance).filter_map(|(id, (_, pose))| Some((id?, pose)));
            self.smoothing.absorb(appearance, self.simulation.world());
        }
        Ok(())
    }

    fn rewind(&mut self, tick: u64) -> Result<()> {
        let undone = (self.tick() - tick) as usize;
        if undone > 0 {
            let checkpoint = self.step(tick).checkpoint.clone();
            self.simulation.restore(&checkpoint)?;
            self.steps.truncate(self.steps.len() - undone);
            self.event_tracker.roll_back_to(tick);
            self.bodies.iter_mut().for_each(|bodies| bodies.roll_back_to(tick));
        }
        Ok(())
    }

    /// Moves on to the next confirmed tick, if there is one. Guesses must have been corrected.
    pub fn confirm_next(&mut self, input_queue: &mut InputQueue) -> bool {
        let next = self.confirmed < input_queue.received.min(self.tick());
        if next {
            self.confirmed += 1;
            input_queue.forget(self.confirmed);
            self.event_tracker.confirm_through(self.confirmed);
            self.bodies.iter_mut().for_each(|bodies| bodies.confirm_through(self.confirmed));
        }
        next
    }

    /// Ends on the confirmed tick, with every event settled.
    pub fn drop_predictions(&mut self) -> Result<()> {
        self.rewind(self.confirmed)?;
        self.event_tracker.cancel_undone();
        self.smoothing = Smoothing::default();
        Ok(())
    }

    pub fn checksum(&self, tick: u64) -> Checksum {
        self.step(tick).checksum
    }

    pub fn turn(&self, tick: u64) -> &Turn {
        &self.step(tick).turn
    }

    pub fn save(&self, tick: u64) -> std::result::Result<Save, samestep_game::Error> {
        self.simulation.save_at(&self.step(tick).checkpoint)
    }

    /// `None` unless `tick` is confirmed and still in the history.
    pub fn save_at(&self, tick: u64) -> Option<Save> {
        let index = self.index(tick).filter(|_| tick <= self.confirmed)?;
        self.simulation.save_at(&self.steps[index].checkpoint).ok()
    }

    /// The same without what a baseline has.
    pub fn pack(&self, baseline: &Baseline, tick: u64) -> Option<Vec<u8>> {
        let index = self.index(tick).filter(|_| tick <= self.confirmed)?;
        baseline.pack(&self.simulation, &self.steps[index].checkpoint).ok()
    }

    pub fn forget_before(&mut self, tick: u64) -> Result<()> {
        if let Some(index @ 1..) = self.index(tick.min(self.confirmed)) {
            self.steps.drain(..index);
            self.simulation.forget_before(&self.steps[0].checkpoint)?;
        }
        Ok(())
    }
}

/// Bytes that are no input count as the default, on every peer alike.
pub(super) fn inputs<G: Game>(turn: &Turn) -> Vec<Option<G::Input>> {
    let input = |slot: &Slot| match slot {
        Slot::Empty => None,
        Slot::Idle => Some(G::Input::default()),
        Slot::Input(bytes) => Some(decode(bytes).unwrap_or_default()),
    };
    turn.slots.iter().map(input).collect()
}
