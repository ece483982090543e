use super::World;
use crate::error::Result;
use crate::event::{Counters, Event, Events};

#[derive(Default)]
pub(super) struct Pipeline {
    events: Events,
    counters: Counters,
}

impl Pipeline {
    pub fn forget_last_step(&mut self) {
        self.events.sorted.clear();
        self.counters = Counters::default();
    }
}

impl World {
    /// What happened in the last step, in a fixed order.
    pub fn events(&self) -> &[Event] {
        &self.pipeline.events.sorted
    }

    /// How much work the last step did.
    pub fn counters(&self) -> Counters {
        self.pipeline.counters
    }
}
