//! The constraint solver: Erin Catto's Soft Step, on a coloured graph.
//!
//! Each substep applies gravity, warm-starts, solves with soft constraints, moves the bodies, and
//! relaxes. Constraints of one colour share no dynamic body, so only the order of the colours
//! matters, and neither lanes nor threads can change a result.

mod batches;
mod bodies;
mod contact;
mod effort;
mod gather;
mod graph;
mod impact;
mod integrate;
mod joint;
mod partition;
mod pass;
mod shard;
mod softness;
mod store;

pub(crate) use bodies::{SolverBodies, Travel};
pub(crate) use graph::{Graph, node_of};
pub(crate) use impact::StillMeets;
pub(crate) use store::Outcome;

use crate::lanes::Isa;
use crate::scene::Scene;
use crate::team::Crew;
use effort::Efforts;
use impact::Knot;
use partition::Partition;
use shard::Task;

/// Holds only scratch memory, and the results of the last step.
#[derive(Default)]
pub(crate) struct Solver {
    pub isa: Isa,
    pub bodies: SolverBodies,
    pub graph: Graph,
    efforts: Efforts,
    partition: Partition,
    /// By contact slot, for the contacts that were solved.
    pub outcomes: Vec<Outcome>,
    /// Contact slots whose pair may have begun or ceased to touch.
    pub changed: Vec<u32>,
}

impl Solver {
    /// Moves the awake bodies through a step in [`Self::bodies`], and stores the new impulses.
    pub fn solve(&mut self, scene: &mut Scene, crew: &mut Crew, still_meets: StillMeets) {
        self.graph.build(scene);
        self.efforts.assess(&self.graph, scene);
        let rows = self.partition.divide(scene, &self.graph, &self.efforts, crew.hands);
        self.bodies.resize(rows, scene.state.settings().substeps());

        let (graph, efforts, (shards, places)) =
            (&self.graph, &self.efforts, self.partition.parts());
        let task = Task { scene, graph, efforts, places, isa: self.isa, still_meets };
        self.bodies.solve(&task, shards, crew);
        self.store(scene);
    }

    /// How many impacts the last step resolved.
    pub fn impacts(&self) -> usize {
        self.partition.shards().iter().map(|shard| shard.impacts.count).sum()
    }

    /// The kinks in a body's path, in order of time.
    pub fn knots_of(&self, index: u32) -> &[Knot] {
        let shards = self.partition.shards();
        let shard = &shards[shards.partition_point(|shard| shard.rows().end <= index as usize)];
        shard.impacts.knots_of(index - shard.base as u32)
    }
}
