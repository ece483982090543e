//! The narrow phase: decides which candidate pairs have a contact in this step.
//!
//! Pairs are looked at in parallel against a state that nobody writes. The findings are then
//! stored, which may wake sleepers, whose own pairs are looked at in turn.

mod agenda;
mod borders;
mod build;
mod carrying;
mod drift;
mod gap;
mod grip;
mod parting;
mod recycling;
mod rehearsal;
mod rocking;
mod seams;
mod speculative;

pub(crate) use build::spread;
pub(crate) use carrying::{Carrying, may_carry, outruns_its_cargo};
pub(crate) use drift::Drift;
pub(crate) use gap::{gap_along, gap_between, gap_of_balls, gaps_along};
pub(crate) use rehearsal::Rehearsal;
pub(crate) use seams::BURIED;
pub(crate) use speculative::still_meets;

use crate::broad_phase::Active;
use crate::geometry::Vicinity;
use crate::geometry::manifold::Collector;
use crate::math::Vec3;
use crate::reserve::Reserve;
use crate::scene::{BodySet, Interval, Scene};
use crate::state::{ContactRow, UNCOLORED};
use crate::threads::TaskContext;
use seams::Seams;

/// How many pairs make one piece of work.
const PIECE: usize = 64;
/// One thread stores its findings after this many pairs, while they are still in its cache. Several
/// take longer rounds, so as to wait for each other less often.
const ROUND: usize = agenda::PLACES;
/// The margin over the slop.
pub(crate) const SLOPS_PER_MARGIN: f32 = 20.0;

/// How much work it took.
#[derive(Default)]
pub(crate) struct PairCounts {
    pub pairs: usize,
    pub recycled: usize,
    pub swept: usize,
}

/// What was found for some pairs.
#[derive(Default)]
#[repr(align(128))]
struct Findings {
    /// Each pair whose rows change, and how many it now has.
    changes: Vec<(u32, usize)>,
    rows: Vec<ContactRow>,
    /// Pairs that can be skipped for a while, and until when.
    skips: Vec<(u32, f64)>,
    /// Pairs that have moved on to another part of their mesh.
    vicinities: Vec<(u32, Vicinity)>,
    /// Pairs that are parted along a new axis.
    axes: Vec<(u32, Vec3)>,
    recycled: usize,
}

impl Findings {
    /// Has a pair skipped until it may have moved by its `slack`, if it has any.
    #[inline(always)]
    fn skip(&mut self, scene: &Scene, pair: &Active, slack: Option<f32>) {
        if let Some(end) = slack.and_then(|slack| scene.motion_bounds.skip_until(pair, slack)) {
            self.skips.push((pair.id, end));
        }
    }
}

/// Where to look first. Each list is by pair, as far as the last that has had such a hint. One that is left from
/// another pair only costs time.
#[derive(Default)]
struct Hints {
    vicinities: Vec<Vicinity>,
    axes: Vec<Vec3>,
}

fn set_hint<T: Clone + Default>(hints: &mut Vec<T>, pair: u32, hint: T) {
    hints.reserve_for(pair as usize + 1);
    hints.resize(hints.len().max(pair as usize + 1), T::default());
    hints[pair as usize] = hint;
}

#[derive(Default)]
pub(crate) struct NarrowPhase {
    /// One set of findings for each piece, with its scratch memory. It only grows.
    pieces: Vec<(Findings, Collector)>,
    hints: Hints,
    /// Those of a slice.
    pairs: Vec<Active>,
    slots: Vec<u32>,
    touched: Vec<u32>,
    seams: Seams,
}

impl NarrowPhase {
    /// Brings the contacts of a set up to date. Sleepers that it touches wake, and join it.
    pub fn update(
        &mut self,
        scene: &mut Scene,
        set: &mut BodySet,
        tasks: &mut TaskContext,
    ) -> PairCounts {
        let (mut counts, mut done) = (PairCounts::default(), 0);
        let mut pairs = std::mem::take(&mut self.pairs);
        // Each round looks at the pairs that the last one's sleepers brought. `done` counts pairs in a tick,
        // and members in a slice.
        while done
            < if set.interval.is_tick() {
                scene.broad_phase.pairs.active.len()
            } else {
                set.slots().len()
            }
        {
            pairs.clear();
            let (range, own) = if set.interval.is_tick() {
                let first = std::mem::replace(&mut done, scene.broad_phase.pairs.active.len());
                (first..done, None)
            } else {
                let first = std::mem::replace(&mut done, set.slots().len());
                scene.for_each_pair_from(set, first, &mut |pair| pairs.push(pair));
                (0..pairs.len(), Some(&pairs[..]))
            };
            let round = if tasks.threads == 1 { ROUND } else { 8 * ROUND * tasks.threads };
            for first in range.clone().step_by(round) {
                let pending = &own.unwrap_or(&scene.broad_phase.pairs.active)
                    [first..range.end.min(first + round)];
                let pieces = self.look_at(scene, pending, set.interval, tasks);
                (0..pieces).for_each(|index| self.commit(scene, index, &mut counts));
            }
            counts.pairs += range.len();
            let awake = scene.bodies.awake.len();
            self.touched.drain(..).for_each(|body| {
                if scene.is_sleeper(body) {
                    scene.wake(body);
                }
            });
            scene.admit_woken(set, awake);
        }
        self.pairs = pairs;
        self.seams.smooth(scene);
        counts
    }

    /// Looks at some pairs for an interval, and returns how many pieces it has filled.
    fn look_at(
        &mut self,
        scene: &Scene,
        pending: &[Active],
        interval: Interval,
        tasks: &mut TaskContext,
    ) -> usize {
        let count = pending.len().div_ceil(PIECE);
        self.pieces.resize_with(self.pieces.len().max(count), Default::default);
        tasks.split(&mut self.pieces[..count], 1, |first, pieces| {
            // One findings list takes all that a thread does in a row, so that few grow large.
            let pairs = &pending[first * PIECE..pending.len().min((first + pieces.len()) * PIECE)];
            let (findings, collector) = &mut pieces[0];
            for pairs in pairs.chunks(agenda::PLACES) {
                recycling::update(scene, (pairs, &self.hints), interval, findings, collector);
            }
        });
        count
    }

    fn commit(&mut self, scene: &mut Scene, piece: usize, counts: &mut PairCounts) {
        let findings = &mut self.pieces[piece].0;
        findings
            .skips
            .drain(..)
            .for_each(|(id, end)| scene.broad_phase.pairs.set_skip_until(id, end));
        for (id, mut vicinity) in findings.vicinities.drain(..) {
            vicinity.is_new = false;
            set_hint(&mut self.hints.vicinities, id, vicinity);
        }
        findings.axes.drain(..).for_each(|(id, axis)| set_hint(&mut self.hints.axes, id, axis));
        let mut rest = &findings.rows[..];
        for (id, count) in findings.changes.drain(..) {
            scene.broad_phase.pairs.set_skip_until(id, 0.0);
            let (rows, pair) = (&rest[..count], scene.broad_phase.pairs[id]);
            rest = &rest[count..];
            self.slots.clear();
            self.slots.extend(scene.broad_phase.pairs.rows(&pair));
            for (&slot, row) in self.slots.iter().zip(rows) {
                let old = scene.state.contacts.edit(slot);
                let color = old.color;
                *old = *row;
                old.color = color;
            }
            self.slots.iter().skip(count).for_each(|&slot| scene.remove_contact(slot));
            for row in rows.iter().skip(self.slots.len()) {
                scene.add_contact(id, ContactRow { color: UNCOLORED, ..*row });
            }
            if self.slots.is_empty() {
                self.touched.extend(pair.bodies.into_iter().filter(|&body| scene.is_sleeper(body)));
            }
            if count > 0 {
                self.seams.note(scene, &pair);
            }
            counts.swept += rows.iter().filter(|row| row.is(ContactRow::SWEPT)).count();
        }
        findings.rows.clear();
        counts.recycled += std::mem::take(&mut findings.recycled);
    }
}
