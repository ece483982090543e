//! Stepping a world, and how that is run.

use super::{Pipeline, World};
use crate::error::Result;
use crate::events::{Counters, Event};
use crate::scene::Scene;
use crate::simd::Isa;
use crate::threads::ThreadPool;

/// With fewer awake bodies, waking the workers costs more than they save.
const MIN_SHARED_BODIES: usize = 32;
/// Room for this many bodies is not worth giving back.
const SPARE_BODIES: usize = 256;

impl World {
    /// Advances the world by one tick.
    pub fn step(&mut self) {
        self.release_memory();
        let worthwhile = self.scene.bodies.awake.len() >= MIN_SHARED_BODIES;
        self.pool
            .enter(worthwhile, |tasks| self.pipeline.tick(&mut self.scene, &mut self.reuse, tasks));
    }

    /// Once most of a large scene has gone, and no restore can bring it back, builds all caches anew.
    fn release_memory(&mut self) {
        let bodies = &self.scene.state.bodies;
        self.most_bodies = self.most_bodies.max(bodies.count());
        if self.most_bodies > SPARE_BODIES + 4 * bodies.count() && bodies.journal_bytes() == 0 {
            self.most_bodies = bodies.count();
            self.reuse.forget_all(&mut self.scene);
            let mut state = std::mem::take(&mut self.scene.state);
            state.shrink();
            let isa = self.pipeline.stages.isa;
            (self.scene, self.pipeline) = (Scene::new(state), Pipeline::default());
            self.pipeline.stages.isa = isa;
        }
    }

    /// What happened in the last step, in a fixed order.
    pub fn events(&self) -> &[Event] {
        &self.pipeline.stages.reports.events.sorted
    }

    /// How much work the last step did.
    pub fn counters(&self) -> Counters {
        self.pipeline.stages.reports.counters
    }

    /// Sets how many threads share a step, from 1 (the default) to 256. No result depends on it.
    pub fn set_threads(&mut self, threads: usize) -> Result<()> {
        if threads != self.threads() {
            self.pool = ThreadPool::new(threads)?;
        }
        Ok(())
    }

    /// How many threads share a step, the caller's included.
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// Sets the SIMD width to 1, 4 or 8. The default is the fastest. No result depends on it.
    pub fn set_lanes(&mut self, lanes: usize) -> Result<()> {
        Isa::with_lanes(lanes).map(|isa| self.pipeline.stages.isa = isa)
    }

    /// The SIMD width.
    pub fn lanes(&self) -> usize {
        self.pipeline.stages.isa.lanes()
    }

    /// The instructions that the solver runs on: `avx2`, `sse2`, `neon`, `simd128` or `scalar`.
    pub fn simd(&self) -> &'static str {
        self.pipeline.stages.isa.name()
    }
}
