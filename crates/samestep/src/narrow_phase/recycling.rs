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
use super::gap::{gap_between, gap_of_balls};
use super::rocking::may_rock;
use super::speculative::{QUICK, collide};
use super::{Drift, Findings, SLOPS_PER_MARGIN};
use crate::broad_phase::{Active, NONE, Pair, Proxy};
use crate::geometry::Vicinity;
use crate::geometry::manifold::Collector;
use crate::math::{Vec3, both, min};
use crate::scene::{BodyCache, ROUNDING, Scene};
use crate::simd::HAS_PREFETCH;
use crate::state::ContactRow;

/// A contact is reused until the pair has moved this share of its margin.
const RECYCLE: f32 = 0.25;
/// The same where a body may rock on it.
const RECYCLE_ROCKING: f32 = 0.005;
/// Bodies that move less than this share of their margin in a step are likely to stay put.
const CALM: f32 = 0.1;
/// A manifold's normal may lean away from the direction of least distance, so it is only sure to
/// show this share of the true gap.
const TRUSTED_GAP: f32 = 0.98;
/// A skipped pair stays this many margins apart: one to get no contact, and the rest for the slop
/// within which features count as lined up.
const MARGINS_KEPT: f32 = 1.25;
/// What clipping may take off the gap of the thinnest shapes, in metres: twice their least slop.
const CLIPPING_ERROR: f32 = 1e-4;

/// What a look at a pair's bodies and its old contact has shown.
enum Verdict {
    /// It stays as it is, perhaps until it has moved this far.
    Stays(Option<f32>),
    /// Only its shapes can tell.
    Near,
}

/// Looks at some pairs for a step of `dt` seconds.
#[inline(always)]
pub(super) fn update(
    scene: &Scene,
    (pairs, vicinities): (&[Active], &[Vicinity]),
    dt: f32,
    findings: &mut Findings,
    collector: &mut Collector,
) {
    let mut near = Agenda::default();
    for (place, pair) in pairs.iter().enumerate() {
        if scene.broad_phase.is_reused(pair.bodies) {
            continue;
        } else if scene.motion_bounds.can_skip(pair) {
            findings.recycled += usize::from(pair.first_row != NONE);
            continue;
        }
        match examine(scene, pair.id, findings) {
            Verdict::Stays(slack) => findings.skip(scene, pair, slack),
            Verdict::Near => {
                let proxies = scene.proxies(&scene.broad_phase.pairs[pair.id]);
                near.add(place, proxies);
                prefetch(scene, pair, proxies, vicinities);
            }
        }
    }
    near.for_each(|place, on_mesh| {
        let pair = &pairs[place];
        if on_mesh {
            collector.vicinity =
                Some(vicinities.get(pair.id as usize).copied().unwrap_or_default());
        }
        let slack = rebuild(scene, pair.id, dt, findings, collector);
        findings.skip(scene, pair, slack);
        if let Some(vicinity) = collector.vicinity.as_ref().filter(|it| on_mesh && it.is_new) {
            findings.vicinities.push((pair.id, *vicinity));
        }
    });
}

/// Asks for what [`rebuild`] will read.
#[inline(always)]
fn prefetch(scene: &Scene, pair: &Active, [a, b]: [&Proxy; 2], vicinities: &[Vicinity]) {
    scene.state.contacts.prefetch(pair.first_row, size_of::<ContactRow>());
    if HAS_PREFETCH
        && let Some(vicinity) = vicinities.get(pair.id as usize)
        && let Some(mesh) = a.shape.as_mesh().or(b.shape.as_mesh())
    {
        vicinity.prefetch(mesh);
    }
}

#[inline(never)]
fn examine(scene: &Scene, id: u32, findings: &mut Findings) -> Verdict {
    let pair = &scene.broad_phase.pairs[id];
    let [a, b] = [&scene.bodies[pair.bodies[0]], &scene.bodies[pair.bodies[1]]];
    let (had_rows, proxies) = (pair.first_row != NONE, || scene.proxies(pair));
    let boxes_meet = |[a, b]: [&Proxy; 2]| a.predicted.overlaps(&b.predicted);
    if !had_rows && (!boxes_meet(proxies()) || passes_by(proxies(), a, b)) {
        return Verdict::Stays(clearance(scene, pair, a, b));
    }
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
    let [first, second] = proxies();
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

/// If the pair neither had a contact nor gets one, may return how far it can move before that changes.
#[inline(always)]
fn rebuild(
    scene: &Scene,
    id: u32,
    dt: f32,
    findings: &mut Findings,
    collector: &mut Collector,
) -> Option<f32> {
    let (pair, first) = (&scene.broad_phase.pairs[id], findings.rows.len());
    let [a, b] = both(|side| &scene.bodies[pair.bodies[side]]);
    build(scene, pair, (dt, pace(a, b)), &mut findings.rows, collector);
    let count = findings.rows.len() - first;
    if pair.first_row == NONE && count == 0 {
        return clearance(scene, pair, a, b);
    }
    findings.changes.push((id, count));
    None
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
    if overlap([proxies[0].tight, proxies[1].tight]) || overlap(boxes()) {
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

/// Whether the balls around a pair stay too far apart for any contact. The boxes of bodies that fly past
/// each other overlap far more often.
#[inline]
pub(super) fn passes_by(proxies: [&Proxy; 2], a: &BodyCache, b: &BodyCache) -> bool {
    let margin = min(proxies[0].margin, proxies[1].margin) + (b.fall - a.fall).taxicab_length();
    let offset = b.center.position - a.center.position;
    gap_of_balls(proxies, offset, b.travel - a.travel) > MARGINS_KEPT * margin
        && !(a.has_fixed_plane | b.has_fixed_plane)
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
    let Drift { shift, turns } = Drift::since(row, scene.centers(row.key));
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

/// A lower bound on how far a pair can move before it is within its margin. It is only worked out
/// for slow pairs, since others would not be skipped for long enough to repay it.
#[inline]
fn clearance(scene: &Scene, pair: &Pair, a: &BodyCache, b: &BodyCache) -> Option<f32> {
    let proxies = scene.proxies(pair);
    let margin = min(proxies[0].margin, proxies[1].margin);
    if a.travel.taxicab_length() + b.travel.taxicab_length() + a.spin_travel + b.spin_travel
        > CALM * margin
    {
        return None;
    }
    let centers = scene.centers(scene.key(pair));
    let (gap, _) = gap_between(proxies, centers)?;
    let size = centers[1].position.taxicab_length() + a.extent + b.extent;
    Some(TRUSTED_GAP * gap - MARGINS_KEPT * margin - CLIPPING_ERROR - ROUNDING * size)
}
