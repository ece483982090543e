//! The step, as the list of its stages.

use super::{World, advance};
use crate::contact::{self, NarrowPhase, Sensors};
use crate::error::Result;
use crate::event::{Counters, Event, Events, Phase};
use crate::lanes::Isa;
use crate::scene::Scene;
use crate::sleep::Sleep;
use crate::solver::Solver;
use crate::sweep::Guard;
use crate::team::{Crew, Team};

/// With fewer awake bodies, waking the workers costs more than they save.
const MIN_SHARED_BODIES: usize = 32;

/// The stages, with their scratch memory.
#[derive(Default)]
pub(super) struct Pipeline {
    narrow_phase: NarrowPhase,
    solver: Solver,
    guard: Guard,
    sensors: Sensors,
    sleep: Sleep,
    lost: Vec<u32>,
    events: Events,
    counters: Counters,
}

impl Pipeline {
    fn step(&mut self, scene: &mut Scene, crew: &mut Crew) {
        let Self { narrow_phase, solver, guard, sensors, sleep, lost, events, counters } = self;
        *counters = Counters::default();
        scene.state.tick = scene.state.tick.wrapping_add(1);

        scene.predict();
        narrow_phase.update(scene, crew, counters);
        contact::report_endings(scene, Phase::Before, events);
        solver.solve(scene, crew, contact::still_meets);
        contact::report_touches(scene, solver, events);
        counters.stopped_bodies = guard.run(scene, solver, crew);
        sensors.update(scene, solver, &mut guard.paths, events);
        advance::move_bodies(scene, solver, events, lost);
        advance::break_joints(scene, &solver.graph, events);
        counters.awake_bodies = scene.bodies.awake.len();
        sleep.update(scene, &solver.graph, events);
        advance::take_out(scene, lost, events);
        contact::report_endings(scene, Phase::After, events);

        events.publish();
        counters.contacts = solver.graph.contacts.len();
        counters.joints = solver.graph.joints.len();
        counters.impacts = solver.impacts();
    }

    pub fn forget_last_step(&mut self) {
        self.events.sorted.clear();
        self.counters = Counters::default();
    }
}

impl World {
    /// Advances the world by one tick.
    pub fn step(&mut self) {
        let worthwhile = self.scene.bodies.awake.len() >= MIN_SHARED_BODIES;
        self.team.enter(worthwhile, |crew| self.pipeline.step(&mut self.scene, crew));
    }

    /// What happened in the last step, in a fixed order.
    pub fn events(&self) -> &[Event] {
        &self.pipeline.events.sorted
    }

    /// How much work the last step did.
    pub fn counters(&self) -> Counters {
        self.pipeline.counters
    }

    /// Sets how many threads share a step, from 1 (the default) to 256. No result depends on it.
    pub fn set_threads(&mut self, threads: usize) -> Result<()> {
        if threads != self.threads() {
            self.team = Team::new(threads)?;
        }
        Ok(())
    }

    /// How many threads share a step, the caller's included.
    pub fn threads(&self) -> usize {
        self.team.threads()
    }

    /// Sets the SIMD width to 1, 4 or 8. The default is the fastest. No result depends on it.
    pub fn set_lanes(&mut self, lanes: usize) -> Result<()> {
        Isa::with_lanes(lanes).map(|isa| self.pipeline.solver.isa = isa)
    }

    /// The SIMD width.
    pub fn lanes(&self) -> usize {
        self.pipeline.solver.isa.lanes()
    }

    /// The instructions that the solver runs on: `avx2`, `sse2`, `neon`, `simd128` or `scalar`.
    pub fn simd(&self) -> &'static str {
        self.pipeline.solver.isa.name()
    }
}
