//! The constraint solver: Erin Catto's Soft Step for contacts, with a direct solve for joints.
//!
//! Each substep (`shard.rs`) resolves its impacts, applies gravity, warm-starts, solves, moves the
//! bodies, and relaxes. Start with `softness.rs` for the equations, and then `contact/` or `joint/`.

mod bodies;
mod constraints;
mod contact;
mod context;
mod gather;
mod impact;
mod integrate;
mod joint;
mod partition;
mod push;
mod refinement;
mod row;
mod schedule;
mod shard;
mod softness;
mod solution;
#[cfg(test)]
mod tests;
mod wheel;

pub(crate) use contact::{Borne, Outcomes};
pub(crate) use solution::{BodyMotion, Solution};

use crate::islands::{Graph, Loads, Splitting};
use crate::scene::{BodySet, Scene};
use crate::simd::Isa;
use crate::threads::TaskContext;
use shard::Task;

/// Holds only scratch memory.
#[derive(Default)]
pub(crate) struct Solver {
    splitting: Splitting,
    loads: Loads,
    solution: Solution,
}

impl Solver {
    /// Works out how a set of bodies moves through a step. It changes nothing in the scene.
    pub fn solve(
        &mut self,
        scene: &Scene,
        set: &BodySet,
        graph: &Graph,
        isa: Isa,
        tasks: &mut TaskContext,
    ) -> &mut Solution {
        let Solution { bodies, partition, refinement, is_mixed } = &mut self.solution;
        let splits = self.splitting.assess(scene, set, graph);
        refinement.choose(scene, set, graph, self.loads.assess(scene, set, graph, splits));
        partition.clear(scene, set);
        *is_mixed = false;
        loop {
            let first = partition.shards().len();
            partition.deal(set, graph, &refinement.islands, tasks.threads);
            bodies.resize(partition.rows(), set.interval.substeps);
            let (shards, places) = partition.parts(first);
            shard::solve_all(
                &Task { scene, set, graph, places, splits, isa },
                shards,
                bodies,
                tasks,
            );

            let errors = shards.iter().flat_map(|shard| &shard.solved.joints.errors);
            if !refinement
                .review(errors.map(|&(body, error)| (graph.island(set.node(body).index), error)))
            {
                return &mut self.solution;
            }
            *is_mixed = true;
        }
    }
}
