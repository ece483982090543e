//! Whole islands that go through all substeps together, apart from any others.

use std::ops::Range;

use super::bodies::{BodySpan, SolverBodies};
use super::constraints::{Constraints, Solved};
use super::context::{Context, Pass};
use super::gather::Spans;
use super::impact::{Impacts, Substep};
use super::integrate;
use super::softness::Timing;
use crate::islands::{ByKind, Graph, Split};
use crate::scene::{BodySet, Scene};
use crate::simd::{BUNDLE, Isa, each_part};
use crate::threads::TaskContext;

/// What all shards of a step read.
pub(super) struct Task<'a> {
    pub scene: &'a Scene,
    pub set: &'a BodySet,
    pub graph: &'a Graph,
    /// By node, its shard and its row there.
    pub places: &'a [(u32, u32)],
    pub splits: &'a [Split],
    pub isa: Isa,
}

/// Each has cache lines of its own, since threads work on neighbours.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Shard {
    /// All threads work on it.
    pub shared: bool,
    /// It has an island that may be cut.
    pub tallies: bool,
    /// What it multiplies the substeps by.
    pub factor: f32,
    /// Where its rows begin among all the solver's bodies.
    pub base: usize,
    /// The body slot for each row, or `NONE`.
    pub slots: Vec<u32>,
    /// See [`Context::guests`].
    pub guests: Vec<u32>,
    pub first_guest: u32,
    /// Indices into the graph's lists.
    pub edges: ByKind<Vec<u32>>,
    pub impacts: Impacts,
    pub solved: Solved,
    /// Scratch memory for the shards that one thread solves in a row, if this is the first of them.
    constraints: Constraints,
}

impl Shard {
    pub fn rows(&self) -> Range<usize> {
        self.base..self.base + self.slots.len()
    }

    fn solve(
        &mut self,
        task: &Task,
        mut bodies: BodySpan,
        constraints: &mut Constraints,
        tasks: &mut TaskContext,
    ) {
        let &Task { scene, set, graph, places, splits, isa } = task;
        let timing = Timing::new(scene.state.settings(), set.interval, self.factor);
        let context = &Context {
            scene,
            set,
            isa,
            timing,
            places,
            splits,
            guests: &self.guests,
            first_guest: self.first_guest,
        };
        let (h, slots) = (timing.h, self.slots.as_chunks::<BUNDLE>().0);
        bodies.for_each_bundle(tasks, 0, |index, mut bundle| {
            bundle.load(scene, isa, &slots[index], h)
        });
        constraints.prepare(graph, &self.edges, context, &bodies.rows(), tasks);
        self.impacts.watch(constraints.contacts.bundles());
        let tally = &mut self.solved.contacts.tally;
        tally.begin(if self.tallies { constraints.contacts.bundles().len() } else { 0 });

        for index in 0..timing.substeps {
            let substep = Substep { context, slots: &self.slots, index };
            let (waypoint, within) = substep.waypoint();
            let struck = self.impacts.resolve(constraints, &mut bodies, &substep, tally);
            bodies.for_each_bundle(tasks, waypoint, |_, mut bundle| {
                each_part!(isa, BUNDLE, |l| integrate::velocities(l, &mut bundle));
            });
            constraints.run(Pass::WarmStart { struck }, context, bodies.rows(), tasks);
            if index == 0 {
                constraints.run(Pass::Settle, context, bodies.rows(), tasks);
            }
            constraints.run(Pass::Solve, context, bodies.rows(), tasks);
            bodies.for_each_bundle(tasks, waypoint, |_, mut bundle| {
                each_part!(isa, BUNDLE, |l| integrate::positions(l, &mut bundle, &timing, within));
            });
            constraints.run(Pass::Relax, context, bodies.rows(), tasks);
            tally.add_substep(isa, constraints.contacts.bundles());
        }
        self.impacts.finish(&mut bodies);
        constraints.collect(context, &mut self.solved, tasks);
    }
}

/// Solves the shared shards with all threads, and then each of the others on one.
#[allow(unsafe_code)]
pub(super) fn solve_all(
    task: &Task,
    shards: &mut [Shard],
    bodies: &mut SolverBodies,
    tasks: &mut TaskContext,
) {
    assert!(shards.windows(2).all(|pair| pair[0].rows().end <= pair[1].rows().start));
    let spans = Spans::new(bodies);
    let solve = |shards: &mut [Shard], shared: bool, tasks: &mut TaskContext| {
        let mut constraints = std::mem::take(&mut shards[0].constraints);
        for shard in shards.iter_mut().filter(|shard| shard.shared == shared) {
            // SAFETY: the shards' rows do not overlap, and each shard is in one piece only.
            shard.solve(task, unsafe { spans.take(shard.rows()) }, &mut constraints, tasks);
        }
        shards[0].constraints = constraints;
    };
    solve(shards, true, tasks);
    tasks.split(shards, 1, |_, shards| solve(shards, false, &mut TaskContext::serial()));
}
