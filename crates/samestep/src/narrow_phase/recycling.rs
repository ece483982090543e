//! Contact recycling, an idea of Erin Catto's: a slow pair keeps its manifold while it barely moves.
//!
//! A contact row holds the poses at which it was built. While the two bodies have drifted less than
//! [`RECYCLE`] of their margin from those, the row is left as it is, and the solver brings each
//! point's gap up to date to first order:
//!
//! ```text
//! gap = separation + n · (Δx + θB × rB − θA × rA)
//! ```
//!
//! where Δx is the drift of B's centre from A's, θ each body's turn, and r its arm to the point
//! (see [`Drift`]). A resting heap then needs no collision tests, and its points keep their
//! impulses. Unlike a cache, this is state: whether a row is rebuilt depends on the row alone.

use std::sync::Arc;

use super::agenda::Agenda;
use super::build::Builder;
use super::parting::Parting;
use super::rocking::may_rock;
use super::speculative::{QUICK, collide};
use super::{Drift, Findings, Hints, SLOPS_PER_MARGIN};
use crate::broad_phase::{Active, NONE, Pair, Proxy};
use crate::geometry::manifold::Collector;
use crate::math::{Vec3, both};
use crate::scene::{BodyCache, Interval, ROUNDING, Scene};
use crate::sieve::Sieve;
use crate::simd::{HAS_PREFETCH, prefetch_item};
use crate::state::ContactRow;

/// A contact is reused until the pair has moved this share of its margin.
const RECYCLE: f32 = 0.25;
/// The same where a body may rock on it.
const RECYCLE_ROCKING: f32 = 0.005;

/// What a look at a pair's bodies and its old contact has shown.
enum Verdict {
    /// It stays as it is, perhaps until it has moved this far.
    Stays(Option<f32>),
    /// Only its shapes can tell.
    Near,
}

/// Looks at some pairs for an interval.
#[inline(always)]
pub(super) fn update(
    scene: &Scene,
    (pairs, hints): (&[Active], &Hints),
    interval: Interval,
    findings: &mut Findings,
    collector: &mut Collector,
) {
    let mut near = Agenda::default();
    for (run, first) in pairs.chunks(Sieve::SIZE).zip((0..).step_by(Sieve::SIZE)) {
        for place in sift(scene, run, interval, findings) {
            let pair = &run[place];
            match examine(scene, pair.id, findings) {
                Verdict::Stays(slack) => findings.skip(scene, pair, slack),
                Verdict::Near => {
                    let proxies = scene.proxies(&scene.broad_phase.pairs[pair.id]);
                    near.add(first + place, proxies);
                    prefetch(scene, pair, proxies, hints);
                }
            }
        }
    }
    near.for_each(|place, on_mesh| {
        let pair = &pairs[place];
        if on_mesh {
            collector.vicinity =
                Some(hints.vicinities.get(pair.id as usize).copied().unwrap_or_default());
        }
        let axis =
            (!on_mesh).then(|| hints.axes.get(pair.id as usize).copied().unwrap_or_default());
        rebuild(scene, (pair, axis), interval, findings, collector);
        if let Some(vicinity) = collector.vicinity.as_ref().filter(|it| on_mesh && it.is_new) {
            findings.vicinities.push((pair.id, *vicinity));
        }
    });
}

/// Deals with the pairs of a run that can be skipped or are plainly apart, and returns the others.
#[inline(never)]
fn sift(scene: &Scene, run: &[Active], interval: Interval, findings: &mut Findings) -> Sieve {
    let mut all = Sieve::all(run);
    if !scene.broad_phase.reused.slots().is_empty() {
        all = all.keep(|place| !scene.broad_phase.is_reused(run[place].bodies));
    }
    let due = all.keep(|place| !scene.motion_bounds.can_skip(&run[place]));
    let apart = all.keep(|place| run[place].first_row == NONE);
    findings.recycled += all.without(due).without(apart).len();

    let (pair, with_rows) =
        (|place: usize| &scene.broad_phase.pairs[run[place].id], due.without(apart));
    let parting = |place: usize| Parting::new(scene, pair(place));
    let near = due.without(with_rows).keep(|place| boxes_meet(scene.proxies(pair(place))));
    let near = near.keep(|place| !parting(place).passes_by()) | with_rows;
    if interval.is_tick() {
        for place in due.without(near).keep(|place| parting(place).is_calm()) {
            findings.skip(scene, &run[place], parting(place).clearance());
        }
    }
    near
}

#[inline(always)]
fn boxes_meet([a, b]: [&Proxy; 2]) -> bool {
    a.predicted.overlaps(&b.predicted)
}

/// Asks for what [`rebuild`] will read.
#[inline(always)]
fn prefetch(scene: &Scene, pair: &Active, [a, b]: [&Proxy; 2], hints: &Hints) {
    prefetch_item(&hints.axes, pair.id, size_of::<Vec3>());
    scene.state.contacts.prefetch(pair.first_row, size_of::<ContactRow>());
    if HAS_PREFETCH
        && let Some(vicinity) = hints.vicinities.get(pair.id as usize)
        && let Some(mesh) = a.shape.as_mesh().or(b.shape.as_mesh())
    {
        vicinity.prefetch(mesh);
    }
}

#[inline(never)]
fn examine(scene: &Scene, id: u32, findings: &mut Findings) -> Verdict {
    let pair = &scene.broad_phase.pairs[id];
    let [a, b] = [&scene.bodies[pair.bodies[0]], &scene.bodies[pair.bodies[1]]];
    let had_rows = pair.first_row != NONE;
    let joined = may_be_exempt(a, b) && scene.are_exempt(pair.bodies);
    if had_rows {
        let row = &scene.state.contacts[pair.first_row];
        if row.is(ContactRow::SENSOR) {
            return Verdict::Stays(None);
        } else if !joined && let Some(slack) = recycling_slack(scene, row, a, b) {
            findings.recycled += 1;
            return Verdict::Stays(Some(slack));
        }
    }
    let [first, second] = scene.proxies(pair);
    let barred = joined || first.sensor || second.sensor;
    if !barred && (!had_rows || boxes_meet([first, second])) {
        return Verdict::Near;
    }
    Verdict::Stays(if had_rows {
        findings.changes.push((id, 0));
        None
    } else if joined {
        findings.skips.push((id, Active::JOINED));
        None
    } else {
        Some(f32::MAX)
    })
}

/// Gives a pair its new rows. One that has no mesh comes with its last `axis`, or with zero.
#[inline(always)]
fn rebuild(
    scene: &Scene,
    (active, axis): (&Active, Option<Vec3>),
    interval: Interval,
    findings: &mut Findings,
    collector: &mut Collector,
) {
    let (pair, first) = (&scene.broad_phase.pairs[active.id], findings.rows.len());
    let [a, b] = both(|side| &scene.bodies[pair.bodies[side]]);
    let (pace, parting) = (pace(a, b), Parting::new(scene, pair));
    // A slice skips no pair, and so has no use for a clearance.
    let is_calm = interval.is_tick() && parting.is_calm();
    let axis = axis.filter(|_| pair.first_row == NONE && !is_calm && !parting.is_hurried(pace));
    if axis.is_some_and(|axis| axis != Vec3::ZERO && parting.is_parted_by(axis, pace)) {
        return;
    }
    collector.clear();
    build(scene, pair, (interval.dt, pace), &mut findings.rows, collector);
    let count = findings.rows.len() - first;
    if pair.first_row != NONE || count > 0 {
        findings.changes.push((active.id, count));
    } else if axis.is_some() {
        let axis =
            collector.manifolds().first().map(|it| it.normal).or_else(|| parting.find_axis());
        findings.axes.extend(axis.map(|axis| (active.id, axis)));
    } else if is_calm {
        findings.skip(scene, active, parting.clearance());
    }
}

/// Adds the rows that a pair needs for a step of `dt` seconds.
#[inline(never)]
pub(super) fn build(
    scene: &Scene,
    pair: &Pair,
    (dt, pace): (f32, f32),
    rows: &mut Vec<ContactRow>,
    collector: &mut Collector,
) {
    let proxies = scene.proxies(pair);
    let boxes = || both(|side| scene.bodies[pair.bodies[side]].predicted_box(proxies[side]));
    // Most overlap where they are, which is quicker to tell.
    let overlap = |boxes| scene.boxes_overlap(pair.bodies, boxes);
    if overlap(both(|side| scene.bodies[pair.bodies[side]].tight_box(proxies[side])))
        || overlap(boxes())
    {
        let mut builder = Builder::new(scene, pair, dt, rows);
        collide(&mut builder, collector, scene.state.contacts.get(pair.first_row), pace);
        builder.finish();
    }
}

/// Two dynamic bodies that a joint holds together are in one mechanism.
#[inline]
fn may_be_exempt(a: &BodyCache, b: &BodyCache) -> bool {
    let may_be_joined = match (&a.mechanism, &b.mechanism) {
        (Some(a), Some(b)) => Arc::ptr_eq(a, b),
        _ => !a.joints.is_empty() && !b.joints.is_empty(),
    };
    may_be_joined || a.ignores || b.ignores
}

/// A bound on how far the two surfaces can move against each other in a step, gravity aside.
#[inline]
pub(super) fn pace(a: &BodyCache, b: &BodyCache) -> f32 {
    (b.travel - a.travel).length() + a.spin_travel + b.spin_travel
}

/// If a contact can be reused, a lower bound on how much further its bodies may move.
#[inline]
fn recycling_slack(scene: &Scene, row: &ContactRow, a: &BodyCache, b: &BodyCache) -> Option<f32> {
    let margin = row.slop * SLOPS_PER_MARGIN;
    let keeps_within = |most: f32, shift: Vec3, turns: [Vec3; 2]| {
        a.proxies.len().max(b.proxies.len()) > 1 && own_motion(scene, row, shift, turns) <= most
    };
    let is_slow = || {
        pace(a, b) <= QUICK * margin
            || keeps_within(QUICK * margin, b.travel - a.travel, [a.turn, b.turn])
    };
    if row.is(ContactRow::STALE) || !is_slow() {
        return None;
    }
    let Drift { shift, turns } = Drift::since(row, scene);
    let moved = shift.length() + turns[0].length() * a.extent + turns[1].length() * b.extent;
    let most = if may_rock(row, a, b) { RECYCLE_ROCKING } else { RECYCLE } * margin;
    (moved <= most || keeps_within(most, shift, turns))
        .then(|| most - moved - ROUNDING * (row.offset.taxicab_length() + margin))
}

/// How far a contact's own two colliders move against each other, by a shift and turns of their bodies. For one
/// collider of many that may be far less than its body's reach says, as when a pole rolls.
#[inline(never)]
fn own_motion(scene: &Scene, row: &ContactRow, shift: Vec3, turns: [Vec3; 2]) -> f32 {
    let proxies = scene.proxies_of(row.key).map(|id| scene.broad_phase.proxy(id));
    let [a, b] = both(|side| turns[side].cross(row.rotations[side] * proxies[side].arm));
    let [on_a, on_b] = both(|side| turns[side].length() * proxies[side].extent);
    (shift + (b - a)).length() + on_a + on_b
}
