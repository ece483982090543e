//! The narrow phase: decides which candidate pairs have a contact in this step.
//!
//! Pairs are looked at in parallel against a state that nobody writes. The findings are then
//! stored, which may wake sleepers, whose own pairs are looked at in turn.

mod approach;
mod build;
mod drift;
mod pair;
mod seams;
mod sensors;
mod touch;

pub(crate) use approach::still_meets;
pub(crate) use drift::Drift;
pub(crate) use sensors::Sensors;
pub(crate) use touch::{report_endings, report_touches};

use std::ops::Range;

use crate::event::Counters;
use crate::geometry::manifold::Collector;
use crate::scene::Scene;
use crate::state::{ContactRow, UNCOLORED};
use crate::team::Crew;
use seams::Seams;

/// How many pairs make one piece of work.
const PIECE: usize = 64;
/// One thread stores its findings after this many pairs, while they are still in its cache. Several
/// take longer rounds, so as to wait for each other less often.
const ROUND: usize = 2 * PIECE;
/// The margin over the slop.
const SLOPS_PER_MARGIN: f32 = 20.0;

/// What was found for some pairs.
#[derive(Default)]
#[repr(align(128))]
struct Findings {
    /// Each pair whose rows change, and how many it now has.
    changes: Vec<(u32, usize)>,
    rows: Vec<ContactRow>,
    /// Pairs that can be skipped for a while, and until when.
    leaves: Vec<(u32, f64)>,
    recycled: usize,
}

#[derive(Default)]
pub(crate) struct NarrowPhase {
    /// One set of findings for each piece, with its scratch memory. It only grows.
    pieces: Vec<(Findings, Collector)>,
    slots: Vec<u32>,
    touched: Vec<u32>,
    seams: Seams,
}

impl NarrowPhase {
    pub fn update(&mut self, scene: &mut Scene, crew: &mut Crew, counters: &mut Counters) {
        let mut done = 0;
        while done < scene.broad_phase.pairs.active.len() {
            let end = scene.broad_phase.pairs.active.len();
            let round = if crew.hands == 1 { ROUND } else { 8 * ROUND * crew.hands };
            for first in (done..end).step_by(round) {
                self.look_at(scene, first..end.min(first + round), crew, counters);
            }
            done = end;
            self.touched.drain(..).for_each(|body| {
                if scene.is_sleeper(body) {
                    scene.wake(body);
                }
            });
        }
        self.seams.smooth(scene);
        counters.pairs = done;
    }

    /// Looks at a range of the active pairs, and stores what it finds.
    fn look_at(
        &mut self,
        scene: &mut Scene,
        range: Range<usize>,
        crew: &mut Crew,
        counters: &mut Counters,
    ) {
        let pending = &scene.broad_phase.pairs.active[range];
        let count = pending.len().div_ceil(PIECE);
        self.pieces.resize_with(self.pieces.len().max(count), Default::default);
        crew.split(&mut self.pieces[..count], 1, |first, pieces| {
            // One findings list takes all that a thread does in a row, so that few grow large.
            let pairs = &pending[first * PIECE..pending.len().min((first + pieces.len()) * PIECE)];
            let (findings, collector) = &mut pieces[0];
            pairs.iter().for_each(|active| pair::update(scene, active, findings, collector));
        });
        (0..count).for_each(|index| self.commit(scene, index, counters));
    }

    fn commit(&mut self, scene: &mut Scene, piece: usize, counters: &mut Counters) {
        let findings = &mut self.pieces[piece].0;
        findings.leaves.drain(..).for_each(|(id, end)| scene.broad_phase.pairs.set_leave(id, end));
        let mut rest = &findings.rows[..];
        for (id, count) in findings.changes.drain(..) {
            scene.broad_phase.pairs.set_leave(id, 0.0);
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
            counters.swept_contacts += rows.iter().filter(|row| row.is(ContactRow::SWEPT)).count();
        }
        findings.rows.clear();
        counters.recycled_pairs += std::mem::take(&mut findings.recycled);
    }
}
