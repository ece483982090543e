//! Which bodies have moved of late, so that a frame passes over those that sleep.
//!
//! A match does not use it: a rollback or a correction can move any body.

use bevy_ecs::prelude::*;
use samestep::{BodyId, Event};

/// A body is looked at after its last step, and once more for the frames that interpolated that step.
const STEPS: u8 = 2;

#[derive(Resource, Default)]
pub(crate) struct Stirring {
    /// By a body's index: until how many steps from now it is looked at.
    steps: Vec<u8>,
    /// The same for all bodies.
    all: u8,
}

impl Stirring {
    pub(super) fn contains(&self, id: BodyId) -> bool {
        self.all > 0 || self.steps.get(id.index() as usize).is_some_and(|&steps| steps > 0)
    }

    pub fn add(&mut self, id: BodyId) {
        let index = id.index() as usize;
        self.steps.resize(self.steps.len().max(index + 1), 0);
        self.steps[index] = STEPS;
    }

    pub fn add_all(&mut self) {
        self.all = STEPS;
    }

    /// Call it before each step, for the bodies that it will move.
    pub(super) fn before_step(&mut self, engine: &samestep::World) {
        self.all = self.all.saturating_sub(1);
        self.steps.iter_mut().for_each(|steps| *steps = steps.saturating_sub(1));
        engine.awake_bodies().for_each(|body| self.add(body.id()));
    }

    /// And this after it, for those that it woke.
    pub(super) fn after_step(&mut self, engine: &samestep::World) {
        for event in engine.events() {
            if let Event::Woke { body, .. } | Event::Slept { body, .. } = *event {
                self.add(body);
            }
        }
    }
}
