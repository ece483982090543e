//! Whole islands that go through all substeps together, apart from any others.

use std::ops::Range;

use super::batches::Batches;
use super::bodies::BodySpan;
use super::contact::{self, Source};
use super::effort::{EFFORTS, Efforts};
use super::gather::BodyRows;
use super::graph::{Graph, Link};
use super::impact::{Impacts, StillMeets, Substep};
use super::integrate;
use super::pass::{GRAIN, Pass, Passes};
use super::softness::Timing;
use super::store::Solved;
use crate::lanes::{BUNDLE, Isa, Lanes, wide};
use crate::math::both;
use crate::scene::Scene;
use crate::state::ContactRow;
use crate::team::Crew;

/// What all shards of a step read.
pub(super) struct Task<'a> {
    pub scene: &'a Scene,
    pub graph: &'a Graph,
    pub efforts: &'a Efforts,
    /// By node, its shard and its row there.
    pub places: &'a [(u32, u32)],
    pub isa: Isa,
    pub still_meets: StillMeets,
}

impl Task<'_> {
    /// Some of the graph's links, with rows of their shard for ends.
    fn localize(&self, links: &[Link], indices: &[u32]) -> impl Iterator<Item = Link> {
        indices.iter().map(|&index| {
            let (link, row) = (&links[index as usize], |node: u32| self.places[node as usize].1);
            Link {
                ends: both(|side| row(link.ends[side])),
                dynamic: both(|side| row(link.dynamic[side])),
                effort: self.efforts.island(self.graph, link.dynamic_end()).level,
                ..*link
            }
        })
    }
}

/// Each has cache lines of its own, since threads work on neighbours.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Shard {
    /// Where its rows begin among all the solver's bodies.
    pub base: usize,
    /// The body slot for each row, or `NONE`.
    pub slots: Vec<u32>,
    /// Indices into the graph's lists.
    pub contacts: Vec<u32>,
    pub joints: Vec<u32>,
    pub impacts: Impacts,
    pub solved: Solved,
    /// Scratch memory for the shards that one thread solves in a row, if this is the first of them.
    pub batches: Batches,
}

impl Shard {
    pub fn rows(&self) -> Range<usize> {
        self.base..self.base + self.slots.len()
    }

    /// Brings its contacts' rows into the cache. They arrive much sooner in this order, which is
    /// nearly that of memory, than colour by colour.
    pub fn fetch_rows(&self, scene: &Scene, graph: &Graph) {
        let rows = self
            .contacts
            .iter()
            .map(|&index| &scene.state.contacts[graph.contacts[index as usize].slot]);
        let words = rows.map(bytemuck::must_cast_ref::<_, [u32; size_of::<ContactRow>() / 4]>);
        std::hint::black_box(words.fold(0, |all, row| all ^ row[0] ^ row[16] ^ row[32] ^ row[48]));
    }

    pub fn solve(
        &mut self,
        task: &Task,
        mut bodies: BodySpan,
        batches: &mut Batches,
        crew: &mut Crew,
    ) {
        let &Task { scene, graph, isa, still_meets, .. } = task;
        let (count, dt) = (scene.state.settings().substeps(), scene.state.settings().dt());
        let (h, slots) = (dt / count as f32, self.slots.as_chunks::<BUNDLE>().0);
        bodies.for_each_bundle(crew, 0, |index, mut bundle| bundle.load(scene, &slots[index], h));
        self.fetch_rows(scene, graph);
        let contacts = task.localize(&graph.contacts, &self.contacts);
        batches.deal(contacts, task.localize(&graph.joints, &self.joints), scene);
        prepare(task, batches, crew, bodies.rows());
        self.impacts.watch(batches.bundles().0);

        let passes =
            Passes { isa, timings: EFFORTS.each_ref().map(|effort| Timing::new(h, effort)) };
        for index in 0..count {
            let substep = Substep { scene, still_meets, isa, h, index, count };
            let struck = self.impacts.resolve(batches.bundles().0, &mut bodies, &substep);
            bodies.for_each_bundle(crew, index, |_, mut bundle| {
                wide!(isa, lanes => for l in lanes.parts() { integrate::velocities(l, &mut bundle) });
            });
            passes.run(Pass::WarmStart { fresh: index == 0, struck }, batches, bodies.rows(), crew);
            passes.run(Pass::Solve, batches, bodies.rows(), crew);
            bodies.for_each_bundle(crew, index, |_, mut bundle| {
                wide!(isa, lanes => for l in lanes.parts() { integrate::positions(l, &mut bundle, h) });
            });
            passes.run(Pass::Relax { first: true, last: true }, batches, bodies.rows(), crew);
        }
        self.impacts.sort_knots();
        self.solved.collect(batches, crew, isa, dt);
    }
}

fn prepare(
    &Task { scene, isa, .. }: &Task,
    batches: &mut Batches,
    crew: &mut Crew,
    rows: BodyRows,
) {
    let (empty, (contacts, joints)) = (ContactRow::default(), batches.bundles());
    crew.split(contacts, GRAIN, |_, bundles| {
        wide!(isa, lanes => for bundle in bundles {
            let source = Source::new(scene, bundle, &empty);
            for l in lanes.parts() {
                contact::prepare(l, bundle, &source, &rows);
            }
        });
    });
    crew.split(joints, GRAIN, |_, bundles| {
        bundles.iter_mut().for_each(|bundle| bundle.load(scene))
    });
}
