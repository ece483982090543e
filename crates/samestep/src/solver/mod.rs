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
mod softness;
mod store;

pub(crate) use bodies::{SolverBodies, index_of};
pub(crate) use graph::Graph;
pub(crate) use impact::{Impacts, StillMeets};
pub(crate) use store::Outcome;

use crate::lanes::{Isa, Lanes, wide};
use crate::scene::Scene;
use crate::state::ContactRow;
use crate::team::Crew;
use batches::Batches;
use contact::{ContactBundle, Source};
use effort::{EFFORTS, Efforts};
use gather::BodyRows;
use impact::Substep;
use joint::JointBundle;
use softness::Timing;

/// The fewest bundles of constraints worth handing to another thread.
const GRAIN: usize = 4;

/// Holds only scratch memory, and the results of the last step.
#[derive(Default)]
pub(crate) struct Solver {
    pub isa: Isa,
    pub bodies: SolverBodies,
    pub graph: Graph,
    pub impacts: Impacts,
    efforts: Efforts,
    batches: Batches,
    /// By contact slot, for the contacts that were solved.
    pub outcomes: Vec<Outcome>,
    /// Contact slots whose pair may have begun or ceased to touch.
    pub changed: Vec<u32>,
}

/// One pass over the constraints.
#[derive(Clone, Copy)]
enum Pass {
    WarmStart { fresh: bool, struck: bool },
    Solve,
    Relax { first: bool, last: bool },
}

impl Solver {
    /// Moves the awake bodies through a step in [`Self::bodies`], and stores the new impulses.
    pub fn solve(&mut self, scene: &mut Scene, crew: &mut Crew, still_meets: StillMeets) {
        self.bodies.load(scene);
        self.graph.build(scene, &self.bodies);
        self.efforts.assess(&self.graph, &self.bodies);
        self.batches.deal(&self.graph, &self.efforts, scene);
        self.prepare(scene, crew);

        let (isa, count) = (self.isa, scene.state.settings().substeps());
        let h = scene.state.settings().dt() / count as f32;
        let timings = EFFORTS.each_ref().map(|effort| Timing::new(h, effort));
        for index in 0..count {
            let substep = Substep { scene, still_meets, isa, h, index, count };
            let struck = self.impacts.resolve(self.batches.bundles().0, &mut self.bodies, &substep);
            self.bodies.for_each_bundle(crew, index, |mut bundle| {
                wide!(isa, lanes => for l in lanes.parts() { integrate::velocities(l, &mut bundle) });
            });
            self.run(crew, &timings, Pass::WarmStart { fresh: index == 0, struck });
            self.run(crew, &timings, Pass::Solve);
            self.bodies.for_each_bundle(crew, index, |mut bundle| {
                wide!(isa, lanes => for l in lanes.parts() { integrate::positions(l, &mut bundle, h) });
            });
            self.run(crew, &timings, Pass::Relax { first: true, last: true });
        }
        self.impacts.sort_knots();
        self.store(scene);
    }

    fn prepare(&mut self, scene: &Scene, crew: &mut Crew) {
        let (isa, rows, empty) = (self.isa, self.bodies.rows(), ContactRow::default());
        let (contacts, joints) = self.batches.bundles();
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
    fn run(&mut self, crew: &mut Crew, timings: &[Timing], pass: Pass) {
        let batches = std::mem::take(&mut self.batches.batches);
        let (isa, rows) = (self.isa, self.bodies.rows());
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

/// Runs a kernel on each part of each bundle that has a lane in use.
macro_rules! each_part {
    ($isa:expr, $bundles:expr, |$l:ident, $bundle:ident| $kernel:expr) => {
        wide!($isa, lanes => for $bundle in $bundles {
            for $l in lanes.parts() {
                if $l.first() < $bundle.lanes {
                    $kernel
                }
            }
        })
    };
}

impl Pass {
    fn over_contacts(
        self,
        isa: Isa,
        bundles: &mut [ContactBundle],
        rows: &BodyRows,
        timing: &Timing,
    ) {
        match self {
            Self::WarmStart { struck, .. } => {
                each_part!(isa, bundles, |l, bundle| contact::warm_start(l, bundle, rows, struck))
            }
            Self::Solve => {
                each_part!(isa, bundles, |l, bundle| contact::solve(l, bundle, rows, timing))
            }
            Self::Relax { first, last } => each_part!(isa, bundles, |l, bundle| contact::relax(
                l,
                bundle,
                rows,
                timing,
                [first, last]
            )),
        }
    }

    fn over_joints(self, isa: Isa, bundles: &mut [JointBundle], rows: &BodyRows, timing: &Timing) {
        match self {
            Self::WarmStart { fresh, struck } => {
                each_part!(isa, bundles, |l, bundle| joint::warm_start(
                    l,
                    bundle,
                    rows,
                    timing.h,
                    [fresh, struck]
                ))
            }
            Self::Solve => {
                each_part!(isa, bundles, |l, bundle| joint::solve(l, bundle, rows, timing))
            }
            Self::Relax { first, last } => each_part!(isa, bundles, |l, bundle| joint::relax(
                l,
                bundle,
                rows,
                timing,
                [first, last]
            )),
        }
    }
}
