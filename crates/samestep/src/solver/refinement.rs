//! Gives each island as many substeps as its own physics needs.
//!
//! With n times the substeps, contacts are n² times as stiff and joints stray 1/n² as far, where n
//! passes would only give n (Macklin et al., "Small Steps in Physics Simulation", 2019). Three things
//! ask for more:
//!
//! - **Loads**, before the step: see `islands/loads/`.
//! - **Gyroscopes**: bodies that spin fast on a joint or a point, and precess rightly only if their wobble
//!   is followed.
//! - **Joints that stray**, after the step. An island whose joints went past [`REJECTED`] tolerances is
//!   solved again from its start, as an adaptive integrator rejects a step.
//!
//! The level that an island ends with is state, and its next step starts from that. It falls one level
//! at a time, and only with room to spare, since each change of stiffness lets a stack settle anew. In a heap that
//! is being calmed (`islands/calming.rs`) it does not fall at all.
//!
//! Where islands have merged, bodies without joints bring the mean of their levels, so that a few stones do not
//! raise the heap that they roll onto. A jointed body brings its own, or its step would be rejected again.

use super::softness::contact_stiffness;
use crate::islands::calming::{is_alone, is_lively, is_stacked};
use crate::islands::{Demand, Graph};
use crate::math::{max, min};
use crate::scene::{BodySet, Mechanism, Scene};
use crate::state::{COMMON_FACTOR, FACTORS, level_for};

/// A step is rejected if a joint strays by this many tolerances.
const REJECTED: f32 = 3.0;
/// An island goes down a level once it needs no more than this share of that one.
const SPARE: f32 = 0.8;
/// The level between 1 and 2 is only for an island of this many bodies and constraints. Smaller ones gain more by
/// sharing their lanes.
const LARGE: u32 = 1000;
/// That level's place in [`FACTORS`].
const HALF_STEP: u8 = 1;
/// The most that a gyroscope may turn in a substep, in radians.
const MAX_TURN: f32 = 0.5;
/// Masonry gets more than its least demand only while its bodies and contacts, times the factor, stay
/// under this: about the work of one large pyramid.
const MASONRY_BUDGET: f32 = 8000.0;
/// The same for any island to get more than [`COMMON_FACTOR`], which it needs in order to stand at all.
const STANDING_BUDGET: f32 = 64_000.0;
/// A net needs that too while its joints stand open by this many tolerances.
const GAPING: f32 = 2.0;
/// A heap that is being calmed goes from the first of these factors to the second as that goes on...
const CALMING_FACTORS: [usize; 2] = [4, 16];
/// ...as far as this budget goes.
const CALMING_BUDGET: usize = 3000;

#[derive(Clone, Copy, Default)]
pub(super) struct Island {
    /// Indexes [`FACTORS`].
    pub level: u8,
    /// It has yet to be solved at that level.
    pub pending: bool,
    /// The factor that its loads and spins need.
    load: f32,
    /// How far its joints strayed, in tolerances.
    error: f32,
    /// The factor that the interval has in any case.
    fineness: f32,
    /// The highest level that its joints may take it to.
    top: u8,
    is_large: bool,
    /// The factor that would calm it, and whether it is too lively for that.
    calming: f32,
    is_lively: bool,
    /// How many of its bodies have no joint, and the sum of their last levels.
    unjointed: u32,
    levels: u32,
}

impl Island {
    fn raise(&mut self, need: f32) {
        (self.load, self.level) = (max(need, self.load), self.level.max(level_for(need)));
    }

    fn need(&self) -> f32 {
        let factor = max(FACTORS[usize::from(self.level)], self.fineness);
        let firm = min(factor * self.error.sqrt(), COMMON_FACTOR);
        let top = FACTORS[usize::from(self.top)];
        let most = if factor < COMMON_FACTOR { 0.0 } else { top };
        max(max(self.load, firm), min(factor * (self.error / GAPING).sqrt(), most))
    }

    fn allows(&self, level: u8) -> bool {
        self.is_large || level != HALF_STEP
    }

    /// The level for the next step.
    #[inline]
    pub fn next_level(&self) -> u8 {
        match (0..self.level).rfind(|&level| self.allows(level)) {
            Some(lower) if self.need() <= SPARE * FACTORS[usize::from(lower)] => lower,
            _ if self.error > 1.0 => level_for(self.need()),
            _ => self.level,
        }
    }
}

fn is_gyroscope(scene: &Scene, slot: u32) -> bool {
    let body = &scene.bodies[slot];
    let is_held = body.is_dynamic() && !body.joints.is_empty() || scene.may_rock(slot);
    is_held && body.mass.anisotropy > 0.0
}

#[derive(Default)]
pub(super) struct Refinement {
    pub islands: Vec<Island>,
}

impl Refinement {
    pub fn choose(&mut self, scene: &Scene, set: &BodySet, graph: &Graph, demands: &[Demand]) {
        let settings = scene.state.settings();
        let per_stiffness = 1.0 / contact_stiffness(settings.dt() / settings.substeps() as f32);
        let fineness = set.interval.fineness(settings);
        let common = level_for(COMMON_FACTOR);
        self.islands.clear();
        self.islands.extend(demands.iter().zip(&graph.sizes).map(|(demand, &size)| {
            let affordable = |budget: f32| (budget / size as f32) as u32 as f32;
            let most = max(affordable(STANDING_BUDGET), COMMON_FACTOR);
            let load = max(
                min((demand.least * per_stiffness).sqrt(), most),
                min((demand.full * per_stiffness).sqrt(), affordable(MASONRY_BUDGET)),
            );
            let level = level_for(load);
            let is_large = size >= LARGE;
            Island {
                level,
                pending: true,
                load,
                fineness,
                top: common,
                is_large,
                ..Island::default()
            }
        }));
        let is_net = |mechanism: &Mechanism| mechanism.blocks.len() > 1;
        for slot in graph.mechanisms() {
            if scene.bodies[slot].mechanism.as_deref().is_some_and(is_net) {
                let island = graph.island(set.node(slot).dynamic);
                let most = STANDING_BUDGET / graph.sizes[island] as f32;
                let top = FACTORS.iter().rposition(|&factor| factor <= most).unwrap_or(0);
                self.islands[island].top = common.max(top as u8);
            }
        }
        let most_spin = MAX_TURN * settings.substep_rate();
        for (&slot, node) in
            set.slots().iter().zip(1..).filter(|&(_, node)| graph.is_constrained(node))
        {
            let island = &mut self.islands[graph.island(node)];
            let motion = &scene.state.motions[slot];
            let last = motion.refinement().min(island.top);
            if scene.bodies[slot].joints.is_empty() {
                island.unjointed += 1;
                island.levels += u32::from(last);
            } else {
                island.level = island.level.max(last);
            }
            // A tower has the stiffness that its loads ask for. Any more would set it swaying anew.
            let is_in_tower = || {
                demands[graph.island(node)].least * per_stiffness > 1.0 && is_stacked(scene, slot)
            };
            if motion.is_calmed(settings.tick_rate) && !is_alone(scene, slot) && !is_in_tower() {
                let [first, last] = CALMING_FACTORS;
                let rise = ((last - first) as f32 * motion.wear(settings.tick_rate)) as usize;
                let wanted = max(FACTORS[usize::from(motion.refinement())], (first + rise) as f32);
                let size = graph.sizes[graph.island(node)] as usize;
                island.calming = max(min(wanted, (CALMING_BUDGET / size) as f32), island.calming);
            }
            if motion.angular.length_squared() > most_spin * most_spin && is_gyroscope(scene, slot)
            {
                island.raise(min(motion.angular.length() / most_spin, COMMON_FACTOR));
            }
        }
        if self.islands.iter().any(|island| island.calming > 1.0) {
            for (&slot, node) in set.slots().iter().zip(1..) {
                let island = &mut self.islands[graph.island(node)];
                island.is_lively =
                    island.is_lively || island.calming > 1.0 && is_lively(scene, slot);
            }
        }
        for island in &mut self.islands {
            island.raise(if island.is_lively { 0.0 } else { island.calming });
            let mean = (island.levels + island.unjointed / 2).checked_div(island.unjointed);
            island.level = island.level.max(mean.unwrap_or(0) as u8);
            island.level += u8::from(!island.allows(island.level));
        }
    }

    /// Takes in the errors of the islands that were pending, and tells whether any is rejected.
    pub fn review(&mut self, errors: impl Iterator<Item = (usize, f32)>) -> bool {
        for (island, error) in errors {
            let island = &mut self.islands[island];
            island.error = max(if error.is_nan() { f32::INFINITY } else { error }, island.error);
        }
        let mut any = false;
        for island in self.islands.iter_mut().filter(|island| island.pending) {
            island.pending =
                island.error > REJECTED && FACTORS[usize::from(island.level)] < COMMON_FACTOR;
            if island.pending {
                (island.level, island.error, any) = (level_for(island.need()), 0.0, true);
            }
        }
        any
    }
}
