//! Decides whether a pair's contact must be built anew.
//!
//! A slow pair keeps its contact while it barely moves, which is Erin Catto's contact recycling.

use super::approach::{QUICK, collide};
use super::build::Builder;
use super::{Drift, Findings, SLOPS_PER_MARGIN};
use crate::broad_phase::{Active, NONE, Proxy};
use crate::geometry::manifold::Collector;
use crate::math::min;
use crate::scene::{BodyCache, ROUNDING, Scene};
use crate::state::ContactRow;
use crate::sweep::gap_between;

/// A contact is reused until the pair has moved this share of its margin.
const RECYCLE: f32 = 0.25;
/// Bodies that move less than this share of their margin in a step are likely to stay put.
const CALM: f32 = 0.1;

#[inline(always)]
pub(super) fn update(
    scene: &Scene,
    pair: &Active,
    findings: &mut Findings,
    collector: &mut Collector,
) {
    if scene.odometers.is_on_leave(pair) {
        findings.recycled += usize::from(pair.first_row != NONE);
    } else if let Some(slack) = examine(scene, pair.id, findings, collector) {
        findings.leaves.extend(scene.odometers.leave(pair, slack).map(|end| (pair.id, end)));
    }
}

/// If the pair stays as it is, may also return how far it can move before that changes.
#[inline(never)]
fn examine(
    scene: &Scene,
    id: u32,
    findings: &mut Findings,
    collector: &mut Collector,
) -> Option<f32> {
    let pair = &scene.broad_phase.pairs[id];
    let [a, b] = [&scene.bodies[pair.bodies[0]], &scene.bodies[pair.bodies[1]]];
    let (had_rows, pace) = (pair.first_row != NONE, pace(a, b));
    let joined = !a.joints.is_empty() && scene.are_joined(pair.bodies);
    if had_rows {
        let row = &scene.state.contacts[pair.first_row];
        if row.is(ContactRow::SENSOR) {
            return None;
        } else if !joined && let Some(slack) = recycling_slack(row, a, b, pace) {
            findings.recycled += 1;
            return Some(slack);
        }
    }
    let (proxies, first) = (scene.proxies(pair), findings.rows.len());
    let barred = joined || proxies[0].sensor || proxies[1].sensor;
    if !barred && proxies[0].swept.overlaps(&proxies[1].swept) {
        let mut builder = Builder::new(scene, pair, &mut findings.rows);
        collide(&mut builder, collector, had_rows, pace);
        builder.finish();
    }
    let count = findings.rows.len() - first;
    if had_rows || count > 0 {
        findings.changes.push((id, count));
        None
    } else if barred {
        Some(f32::MAX)
    } else {
        clearance(proxies, a, b)
    }
}

/// A bound on how far the two surfaces can move against each other in a step, gravity aside.
#[inline]
fn pace(a: &BodyCache, b: &BodyCache) -> f32 {
    (b.travel - a.travel).length() + a.swing + b.swing
}

/// If a contact can be reused, a lower bound on how much further its bodies may move.
#[inline]
fn recycling_slack(row: &ContactRow, a: &BodyCache, b: &BodyCache, pace: f32) -> Option<f32> {
    let margin = row.slop * SLOPS_PER_MARGIN;
    if row.is(ContactRow::STALE) || pace > QUICK * margin {
        return None;
    }
    let Drift { shift, turns } = Drift::since(row, [a.center, b.center]);
    let moved = shift.length() + turns[0].length() * a.extent + turns[1].length() * b.extent;
    let slack = RECYCLE * margin - moved;
    (slack >= 0.0).then(|| slack - ROUNDING * (row.offset.taxicab_length() + margin))
}

/// A lower bound on how far a pair can move before it is within its margin. It is only worked out
/// for slow pairs, since others would not be skipped for long enough to repay it.
#[inline]
fn clearance(proxies: [&Proxy; 2], a: &BodyCache, b: &BodyCache) -> Option<f32> {
    let margin = min(proxies[0].margin, proxies[1].margin);
    if a.travel.taxicab_length() + b.travel.taxicab_length() + a.swing + b.swing > CALM * margin {
        return None;
    }
    let (gap, _) = gap_between(proxies, [a.center, b.center])?;
    let size = (b.center.position - a.center.position).taxicab_length() + a.extent + b.extent;
    // A manifold may understate a gap by the tolerances with which it is clipped.
    Some(0.98 * gap - 1.25 * margin - 1e-4 - ROUNDING * size)
}
