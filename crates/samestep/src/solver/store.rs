//! Writes the solved impulses back into the state, for the next step to start from.

use super::Solver;
use super::batches::Batches;
use super::contact::{ContactBundle, FAR};
use super::integrate::unquad;
use super::pass::GRAIN;
use crate::broad_phase::NONE;
use crate::lanes::{BUNDLE, Float, Isa, Lanes, Quad, Wide, wide};
use crate::room::Room;
use crate::scene::Scene;
use crate::state::{ContactRow, JointRow};
use crate::team::Crew;

/// A touch ends only at this many slops, so that a resting contact does not flicker.
const PARTING: f32 = 4.0;

/// What a step made of one manifold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    /// The normal impulse over the whole step.
    pub impulse: f32,
    pub touching: bool,
}

/// Keeps NaN out of the state, and denormals, which are slow.
#[inline(always)]
pub(super) fn tidy<F: Float>(impulse: F) -> F {
    let size = impulse.abs();
    impulse.only(size.constant(1e-20).lt(size) & size.lt(size.constant(1e30)))
}

/// What is kept of a bundle of contacts.
#[derive(Clone, Copy, Default)]
struct SolvedContacts {
    /// For each lane, its points' impulses, and its friction and twist.
    impulses: [[Quad; 2]; BUNDLE],
    total: Wide,
    /// The least of its points' gaps.
    gap: Wide,
    /// Slots, or `NONE`.
    rows: [u32; BUNDLE],
}

impl SolvedContacts {
    #[inline(always)]
    fn collect<L: Lanes>(&mut self, l: L, bundle: &ContactBundle) {
        let (mut impulses, mut gap) = ([l.splat(0.0); 4], l.splat(FAR));
        for (point, impulse) in bundle.points[..bundle.count].iter().zip(&mut impulses) {
            (*impulse, gap) = (tidy(l.load(&point.impulse)), gap.min(l.load(&point.gap)));
        }
        let friction = &bundle.friction;
        let grip = l.load3(&friction.tangents[0]) * tidy(l.load(&friction.impulses[0]))
            + l.load3(&friction.tangents[1]) * tidy(l.load(&friction.impulses[1]));
        let twist = tidy(l.load(&friction.twist_impulse));
        l.scatter(impulses, |lane, quad| self.impulses[lane][0] = quad);
        l.scatter3(grip, twist, |lane, quad| self.impulses[lane][1] = quad);
        l.store(&mut self.total, tidy(l.load(&bundle.total)));
        l.store(&mut self.gap, gap);
    }
}

/// A shard's results, which wait until one thread can write them all.
#[derive(Default)]
pub(super) struct Solved {
    contacts: Vec<SolvedContacts>,
    /// By slot. Only the rows' impulses and forces count.
    joints: Vec<(u32, JointRow)>,
}

impl Solved {
    pub fn collect(&mut self, batches: &mut Batches, crew: &mut Crew, isa: Isa, dt: f32) {
        let (contacts, joints) = batches.bundles();
        let contacts = &*contacts;
        self.contacts.make_room(contacts.len());
        self.contacts.resize(contacts.len(), SolvedContacts::default());
        crew.split(&mut self.contacts, 4 * GRAIN, |first, all| {
            wide!(isa, lanes => for (solved, bundle) in all.iter_mut().zip(&contacts[first..]) {
                solved.rows = bundle.rows;
                solved.rows[bundle.lanes..].fill(NONE);
                for l in lanes.parts() {
                    solved.collect(l, bundle);
                }
            });
        });
        self.joints.resize(joints.iter().map(|bundle| bundle.lanes).sum(), Default::default());
        let lanes =
            joints.iter().flat_map(|bundle| (0..bundle.lanes).map(move |lane| (bundle, lane)));
        for ((slot, row), (bundle, lane)) in self.joints.iter_mut().zip(lanes) {
            (*slot, row.impulses) = (bundle.joints[lane], Default::default());
            bundle.store(lane, row, dt);
        }
    }
}

impl Solver {
    pub(super) fn store(&mut self, scene: &mut Scene) {
        self.changed.clear();
        self.outcomes.make_room(scene.state.contacts.slots());
        self.outcomes.resize(scene.state.contacts.slots(), Outcome::default());
        let shards = self.partition.shards();
        for shard in shards {
            shard.fetch_rows(scene, &self.graph);
            for solved in &shard.solved.contacts {
                for (lane, &slot) in solved.rows.iter().enumerate().take_while(|it| *it.1 != NONE) {
                    let row = scene.state.contacts.edit(slot);
                    row.impulses = solved.impulses[lane][0];
                    unquad(
                        &mut row.friction_impulse,
                        &mut row.twist_impulse,
                        solved.impulses[lane][1],
                    );

                    let (impulse, touched) = (solved.total.0[lane], row.is(ContactRow::TOUCHING));
                    let reach = if touched { PARTING * row.slop } else { row.slop };
                    let touching = (impulse > 0.0) | (solved.gap.0[lane] <= reach);
                    self.outcomes[slot as usize] = Outcome { impulse, touching };
                    if touching != touched {
                        self.changed.push(slot);
                    }
                }
            }
        }
        for (slot, solved) in shards.iter().flat_map(|shard| &shard.solved.joints) {
            let row = scene.state.joint_rows.edit(*slot);
            (row.impulses, row.force, row.torque) = (solved.impulses, solved.force, solved.torque);
        }
    }
}
