//! Keeps the solved impulses, and writes them into the state for the next step to start from.

use super::batches::GRAIN;
use super::bundle::{ContactBundle, FAR};
use super::handover;
use super::tally::{Borne, Tally};
use crate::broad_phase::NONE;
use crate::math::{Vec3, both, max};
use crate::narrow_phase::SLOPS_PER_MARGIN;
use crate::reserve::Reserve;
use crate::simd::{BUNDLE, Float, Lanes, Quad, Wide, take, unquad, wide};
use crate::solver::context::Context;
use crate::solver::softness::Timing;
use crate::state::{ContactRow, State};
use crate::threads::TaskContext;

/// A touch ends only at this many slops, so that a resting contact does not flicker.
const PARTING: f32 = 4.0;

/// What a step made of one manifold.
#[derive(Clone, Copy)]
pub(crate) struct Outcome(f32);

impl Outcome {
    const APART: Self = Self(-1.0);

    #[inline]
    pub fn is_touching(self) -> bool {
        self.0 >= 0.0
    }

    /// The normal impulse over the whole step.
    #[inline]
    pub fn impulse(self) -> f32 {
        max(self.0, 0.0)
    }
}

/// What a step made of its contacts.
#[derive(Default)]
pub(crate) struct Outcomes {
    /// By contact slot, for the contacts that were solved.
    pub by_slot: Vec<Outcome>,
    /// Contact slots whose pair may have begun or ceased to touch.
    pub changed: Vec<u32>,
}

impl Outcomes {
    pub(in crate::solver) fn clear(&mut self, state: &State) {
        self.changed.clear();
        self.by_slot.reserve_for(state.contacts.slots());
        self.changed.reserve_for(state.contacts.slots());
        self.by_slot.resize(state.contacts.slots(), Outcome::APART);
    }

    /// For a contact that has had a normal `impulse` over the step, and ends it at a `gap`.
    #[inline]
    pub fn note(&mut self, slot: u32, row: &ContactRow, impulse: f32, gap: f32) {
        let touched = row.is(ContactRow::TOUCHING);
        let reach = if touched { PARTING * row.slop } else { row.slop };
        let touching = (impulse > 0.0) | (gap <= reach);
        self.by_slot[slot as usize] =
            if touching { Outcome(max(impulse, 0.0)) } else { Outcome::APART };
        if touching != touched {
            self.changed.push(slot);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct SolvedBundle {
    /// For each lane, its points' impulses, and its friction and twist.
    impulses: [[Quad; 2]; BUNDLE],
    total: Wide,
    /// The least of its points' gaps at the end.
    gap: Wide,
    /// 1 where that has sunk deeper, and past its margin.
    pressed: Wide,
    sag: Wide,
    /// The shard's rows for its dynamic bodies. A contact with only one names that twice.
    bodies: [[u32; BUNDLE]; 2],
    /// Slots, or `NONE`.
    rows: [u32; BUNDLE],
}

impl SolvedBundle {
    /// Whether the row of either of a contact's bodies does.
    #[inline(always)]
    fn counts(&self, lane: usize, counts: impl Fn(u32) -> bool) -> bool {
        counts(self.bodies[0][lane]) || counts(self.bodies[1][lane])
    }

    #[inline(always)]
    fn collect<L: Lanes>(&mut self, l: L, bundle: &ContactBundle, timing: &Timing) {
        let factor = timing.factor;
        let (mut impulses, mut gap) = ([l.splat(0.0); 4], l.splat(FAR));
        for (point, impulse) in bundle.points[..bundle.count].iter().zip(&mut impulses) {
            (*impulse, gap) =
                ((l.load(&point.impulse) * factor).sanitized(), gap.min(l.load(&point.gap)));
        }
        let friction = &bundle.friction;
        let grip = l.load3(&friction.tangents[0])
            * (l.load(&friction.impulses[0]) * factor).sanitized()
            + l.load3(&friction.tangents[1]) * (l.load(&friction.impulses[1]) * factor).sanitized();
        let twist = (l.load(&friction.twist_impulse) * factor).sanitized();
        l.scatter(impulses, |lane, quad| self.impulses[lane][0] = quad);
        l.scatter3(grip, twist, |lane, quad| self.impulses[lane][1] = quad);
        l.store(&mut self.total, l.load(&bundle.total).sanitized());
        let gap = gap - l.load(&bundle.withheld);
        l.store(&mut self.gap, gap);
        l.store(&mut self.sag, handover::sag(l, bundle, gap, timing).sanitized());
        let (first_gap, margin) =
            (l.load(&bundle.nearest), l.load(&bundle.slop) * SLOPS_PER_MARGIN);
        l.store(&mut self.pressed, l.splat(1.0).only(gap.lt(first_gap) & !(-margin).lt(gap)));
    }
}

#[inline(always)]
fn bodies(bundle: &ContactBundle) -> [[u32; BUNDLE]; 2] {
    let either = |own: u32, other: u32| if own == 0 { other } else { own };
    both(|side| {
        std::array::from_fn(|lane| {
            either(bundle.ends[side].dynamic[lane], bundle.ends[1 - side].dynamic[lane])
        })
    })
}

#[derive(Default)]
pub(in crate::solver) struct SolvedContacts {
    bundles: Vec<SolvedBundle>,
    /// The bundle, the lane and the impulse of each contact in a bundle with rolling resistance.
    rolling: Vec<(usize, usize, Vec3)>,
    pub tally: Tally,
}

impl SolvedContacts {
    pub fn collect(
        &mut self,
        bundles: &[ContactBundle],
        context: &Context,
        tasks: &mut TaskContext,
    ) {
        let factor = context.timing.factor;
        self.bundles.reserve_for(bundles.len());
        self.bundles.resize(bundles.len(), SolvedBundle::default());
        tasks.split(&mut self.bundles, 4 * GRAIN, |first, all| {
            wide!(context.isa, lanes => for (solved, bundle) in all.iter_mut().zip(&bundles[first..]) {
                (solved.rows, solved.bodies) = (bundle.rows, bodies(bundle));
                solved.rows[bundle.lanes..].fill(NONE);
                for l in lanes.parts() {
                    solved.collect(l, bundle, &context.timing);
                }
            });
        });
        self.rolling.clear();
        for (index, bundle) in bundles.iter().enumerate().filter(|it| it.1.rolls) {
            let impulse =
                |lane: usize| (take(&bundle.rolling.impulse, lane) * factor).map(Float::sanitized);
            self.rolling.extend((0..bundle.lanes).map(|lane| (index, lane, impulse(lane))));
        }
    }

    /// Each bundle that is in use, with its lanes that count and their slots.
    #[inline]
    fn lanes(
        &self,
        counts: impl Fn(u32) -> bool + Copy,
    ) -> impl Iterator<Item = (&SolvedBundle, impl Iterator<Item = (usize, u32)>)> {
        self.bundles.iter().map(move |solved| {
            let lanes = solved.rows.into_iter().enumerate().take_while(|it| it.1 != NONE);
            (solved, lanes.filter(move |it| solved.counts(it.0, counts)))
        })
    }

    pub fn for_each_pressed(&self, counts: impl Fn(u32) -> bool, visit: &mut impl FnMut(u32, f32)) {
        for (solved, lanes) in self.lanes(&counts).filter(|it| it.0.pressed.0 != [0.0; BUNDLE]) {
            for (lane, slot) in lanes.filter(|&(lane, _)| solved.pressed.0[lane] > 0.0) {
                visit(slot, solved.gap.0[lane]);
            }
        }
    }

    pub fn for_each_borne(&self, counts: impl Fn(u32) -> bool, visit: &mut dyn FnMut(u32, Borne)) {
        for ((solved, lanes), index) in self.lanes(&counts).zip(0..) {
            for (lane, slot) in lanes.filter(|&(lane, _)| solved.total.0[lane] > 0.0) {
                let Some(borne) = self.tally.get(index, lane) else { return };
                visit(slot, borne);
            }
        }
    }

    pub fn store(&self, state: &mut State, counts: impl Fn(u32) -> bool, outcomes: &mut Outcomes) {
        let mut ahead = self.bundles.get(2..).unwrap_or_default().iter();
        for (solved, lanes) in self.lanes(&counts) {
            if let Some(coming) = ahead.next() {
                coming
                    .rows
                    .iter()
                    .for_each(|&it| state.contacts.prefetch(it, size_of::<ContactRow>()));
            }
            for (lane, slot) in lanes {
                let row = state.contacts.edit(slot);
                row.impulses = solved.impulses[lane][0];
                row.set_sag(solved.sag.0[lane]);
                unquad(&mut row.friction_impulse, &mut row.twist_impulse, solved.impulses[lane][1]);
                outcomes.note(slot, row, solved.total.0[lane], solved.gap.0[lane]);
            }
        }
        for &(bundle, lane, impulse) in &self.rolling {
            if self.bundles[bundle].counts(lane, &counts) {
                state.contacts.edit(self.bundles[bundle].rows[lane]).rolling_impulse = impulse;
            }
        }
    }
}
