//! Whole islands that go through all substeps together, apart from any others.

use std::ops::Range;

use super::batches::Batches;
use super::bodies::BodySpan;
use super::contact::{self, Source};
use super::effort::EFFORTS;
use super::gather::BodyRows;
use super::graph::Link;
use super::impact::{Impacts, StillMeets, Substep};
use super::integrate;
use super::pass::Pass;
use super::softness::Timing;
use crate::lanes::{BUNDLE, Isa, Lanes, wide};
use crate::scene::Scene;
use crate::state::ContactRow;
use crate::team::Crew;

/// The fewest bundles of constraints worth handing to another thread.
const GRAIN: usize = 8;

/// Each has cache lines of its own, since threads work on neighbours.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Shard {
    /// Where its rows begin among all the solver's bodies.
    pub base: usize,
    /// The body slot for each row, or `NONE`.
    pub slots: Vec<u32>,
    /// Their ends are rows of the shard.
    pub contacts: Vec<Link>,
    pub joints: Vec<Link>,
    pub batches: Batches,
    pub impacts: Impacts,
}

impl Shard {
    pub fn rows(&self) -> Range<usize> {
        self.base..self.base + self.slots.len()
    }

    pub fn solve(
        &mut self,
        scene: &Scene,
        mut bodies: BodySpan,
        crew: &mut Crew,
        isa: Isa,
        still_meets: StillMeets,
    ) {
        let count = scene.state.settings().substeps();
        let h = scene.state.settings().dt() / count as f32;
        let timings = EFFORTS.each_ref().map(|effort| Timing::new(h, effort));
        let slots = self.slots.as_chunks::<BUNDLE>().0;
        bodies.for_each_bundle(crew, 0, |index, mut bundle| bundle.load(scene, &slots[index], h));
        self.batches.deal(&self.contacts, &self.joints, scene);
        self.prepare(scene, crew, bodies.rows(), isa);

        for index in 0..count {
            let substep = Substep { scene, still_meets, isa, h, index, count };
            let struck = self.impacts.resolve(self.batches.bundles().0, &mut bodies, &substep);
            bodies.for_each_bundle(crew, index, |_, mut bundle| {
                wide!(isa, lanes => for l in lanes.parts() { integrate::velocities(l, &mut bundle) });
            });
            self.run(
                crew,
                bodies.rows(),
                isa,
                &timings,
                Pass::WarmStart { fresh: index == 0, struck },
            );
            self.run(crew, bodies.rows(), isa, &timings, Pass::Solve);
            bodies.for_each_bundle(crew, index, |_, mut bundle| {
                wide!(isa, lanes => for l in lanes.parts() { integrate::positions(l, &mut bundle, h) });
            });
            self.run(crew, bodies.rows(), isa, &timings, Pass::Relax { first: true, last: true });
        }
        self.impacts.sort_knots();
    }

    fn prepare(&mut self, scene: &Scene, crew: &mut Crew, rows: BodyRows, isa: Isa) {
        let (empty, (contacts, joints)) = (ContactRow::default(), self.batches.bundles());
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
        self.impacts.watch(contacts);
    }

    /// Runs a pass over all colours, and repeats it over the islands that take more effort.
    fn run(&mut self, crew: &mut Crew, rows: BodyRows, isa: Isa, timings: &[Timing], pass: Pass) {
        let batches = std::mem::take(&mut self.batches.batches);
        let (contacts, joints) = self.batches.bundles();
        let rounds = match pass {
            Pass::WarmStart { .. } => 1,
            _ => batches.iter().map(|batch| EFFORTS[batch.effort].passes).max().unwrap_or(0),
        };
        for round in 0..rounds {
            for batch in batches.iter().filter(|batch| round < EFFORTS[batch.effort].passes) {
                let pass = match pass {
                    Pass::Relax { .. } => Pass::Relax {
                        first: round == 0,
                        last: round + 1 == EFFORTS[batch.effort].passes,
                    },
                    other => other,
                };
                let grain = if batch.serial { usize::MAX / 2 } else { GRAIN };
                crew.split(&mut joints[batch.joints.clone()], grain, |_, bundles| {
                    pass.over_joints(isa, bundles, &rows, &timings[batch.effort]);
                });
                crew.split(&mut contacts[batch.contacts.clone()], grain, |_, bundles| {
                    pass.over_contacts(isa, bundles, &rows, &timings[batch.effort]);
                });
            }
        }
        self.batches.batches = batches;
    }
}
