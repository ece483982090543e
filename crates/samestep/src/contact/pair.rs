//! Decides what contact one pair has.
//!
//! A slow pair gets a contact as soon as it is within a margin, and keeps it while it barely moves
//! (Erin Catto's contact recycling). A contact across a gap is a plane without edges, though, which
//! would deflect a quick body that only passes by. So a quick pair that is apart gets one only if
//! a sweep finds a real hit, and it is built from the geometry at that instant.

use super::build::{Builder, lowest};
use super::{Drift, Findings, SLOPS_PER_MARGIN};
use crate::broad_phase::{NONE, Proxy};
use crate::geometry::manifold::{Collector, Manifold};
use crate::math::{Pose, Vec3, max, min};
use crate::scene::{BodyCache, Scene};
use crate::state::ContactRow;
use crate::sweep::{Leg, Sweep, Target};

/// A pair is quick when it can move this share of its margin in a step.
const QUICK: f32 = 0.75;
/// A contact is reused until the pair has moved this share of its margin.
const RECYCLE: f32 = 0.25;
/// Up to this turn in a step, in radians, a contact's linear gap tells whether it will close.
const SMALL_TURN: f32 = 0.25;
/// An approach of this many m/s has the solver watch for an impact.
const CLOSING_SPEED: f32 = 0.8;

pub(super) fn update(scene: &Scene, id: u32, findings: &mut Findings, collector: &mut Collector) {
    let pair = &scene.broad_phase.pairs[id];
    let [a, b] = [&scene.bodies[pair.bodies[0]], &scene.bodies[pair.bodies[1]]];
    let had_rows = pair.first_row != NONE;
    let joined = || !a.joints.is_empty() && scene.are_joined(pair.bodies);
    if had_rows {
        let row = &scene.state.contacts[pair.first_row];
        if row.is(ContactRow::SENSOR) {
            return;
        }
        if can_recycle(row, a, b) && !joined() {
            findings.recycled += 1;
            return;
        }
    }
    let proxies = scene.proxies(pair);
    let first = findings.rows.len();
    if proxies[0].swept.overlaps(&proxies[1].swept)
        && !proxies[0].sensor
        && !proxies[1].sensor
        && !joined()
    {
        let mut builder = Builder::new(scene, pair, &mut findings.rows);
        collide(&mut builder, collector, had_rows);
        builder.finish();
    }
    let count = findings.rows.len() - first;
    if had_rows || count > 0 {
        findings.changes.push((id, count));
    }
}

/// A bound on how far the two surfaces can move against each other in a step, gravity aside.
#[inline]
fn pace(a: &BodyCache, b: &BodyCache) -> f32 {
    (b.travel - a.travel).length() + a.swing + b.swing
}

#[inline]
fn can_recycle(row: &ContactRow, a: &BodyCache, b: &BodyCache) -> bool {
    let margin = row.slop * SLOPS_PER_MARGIN;
    if row.is(ContactRow::STALE) || pace(a, b) > QUICK * margin {
        return false;
    }
    let Drift { shift, turns } = Drift::since(row, [a.center, b.center]);
    let moved = shift.length() + turns[0].length() * a.extent + turns[1].length() * b.extent;
    moved <= RECYCLE * margin
}

fn collide(builder: &mut Builder, collector: &mut Collector, had_rows: bool) {
    let ([a, b], proxies) = (builder.bodies, builder.proxies);
    let (margin, slop) = (builder.margin, builder.margin / SLOPS_PER_MARGIN);
    let (pace, fall) = (pace(a, b), (b.fall - a.fall).length());
    let legs = [a, b].map(|body| Leg {
        start: Pose { position: body.center.position - a.center.position, ..body.center },
        travel: body.travel + body.fall,
        turn: body.turn,
    });
    let now = legs.map(|leg| leg.start);
    if pace <= QUICK * margin {
        for manifold in manifolds(proxies, now, margin + fall, collector) {
            builder.add(manifold, now, 0);
        }
        return;
    }

    let (reach, thickness) = (pace + fall, min(proxies[0].thickness, proxies[1].thickness));
    let on_mesh = proxies.iter().any(|proxy| proxy.shape.as_mesh().is_some());
    // A mesh is only searched so far around, and a sweep looks further.
    let brisk = reach <= 0.5 * thickness;
    let look = if on_mesh && !brisk { min(reach, margin) } else { reach };
    let touch = if had_rows { 2.0 * slop } else { slop };
    let found = manifolds(proxies, now, margin + look, collector);
    let touching = found.iter().any(|manifold| lowest(manifold) <= touch);
    let threshold = CLOSING_SPEED * builder.dt;
    let mut may_close = false;
    for manifold in found {
        let (gap, approach) = outlook(manifold, &legs);
        may_close |= gap <= touch;
        if lowest(manifold) <= touch || (touching && manifold.on_face && gap <= touch) {
            let closing = if approach > threshold { ContactRow::CLOSING } else { 0 };
            builder.add(manifold, now, closing | ContactRow::STALE);
        }
    }
    let bends =
        max(a.turn.length() * a.spin_reach / a.extent, b.turn.length() * b.spin_reach / b.extent)
            > SMALL_TURN;
    let unsure = (on_mesh && !brisk) || (!touching && !found.is_empty() && (may_close || bends));
    if unsure {
        sweep(builder, collector, legs, reach);
    }
}

/// Adds the contact of the pair's first real hit in this step, if it has one.
fn sweep(builder: &mut Builder, collector: &mut Collector, legs: [Leg; 2], reach: f32) {
    let (proxies, slop) = (builder.proxies, builder.margin / SLOPS_PER_MARGIN);
    let target = Target::Gap(0.5 * slop);
    let hit = Sweep::new(proxies, builder.bodies, legs)
        .first(target, |triangle| !builder.covers(triangle));
    let Some(time) = hit else { return };
    let then = legs.map(|leg| leg.at(time));
    let on_mesh = proxies.iter().any(|proxy| proxy.shape.as_mesh().is_some());
    // The corners that land just after the first are wanted too.
    let later = min(reach * (1.0 - time), min(builder.bodies[0].extent, builder.bodies[1].extent));
    for manifold in
        manifolds(proxies, then, builder.margin + if on_mesh { 0.0 } else { later }, collector)
    {
        if !on_mesh || manifold.on_face || lowest(manifold) <= 2.0 * slop {
            builder.add_swept(manifold, &legs, time);
        }
    }
}

fn manifolds<'a>(
    [a, b]: [&Proxy; 2],
    centers: [Pose; 2],
    margin: f32,
    collector: &'a mut Collector,
) -> &'a [Manifold] {
    let poses = [centers[0] * a.from_center, centers[1] * b.from_center];
    crate::geometry::manifold::collide(&a.shape, poses[0], &b.shape, poses[1], margin, collector);
    collector.manifolds()
}

/// The least gap at the end of the step, and the furthest that any point approaches during it.
fn outlook(manifold: &Manifold, legs: &[Leg; 2]) -> (f32, f32) {
    manifold.points().iter().fold((f32::MAX, 0.0), |(gap, most), point| {
        let [a, b]: [Vec3; 2] =
            legs.map(|leg| leg.travel + leg.turn.cross(point.position - leg.start.position));
        let approach = manifold.normal.dot(a - b);
        (min(gap, point.separation - approach), max(most, approach))
    })
}

/// Whether a contact's colliders are within their margin, with the bodies' centres at two poses.
pub(crate) fn still_meets(scene: &Scene, row: &ContactRow, centers: [Pose; 2]) -> bool {
    let proxies = scene.proxies_of(row.key).map(|id| scene.broad_phase.proxy(id));
    let legs = centers.map(|start| Leg { start, ..Leg::default() });
    let sweep = Sweep::new(proxies, row.key.bodies.map(|body| &scene.bodies[body]), legs);
    sweep.first(Target::Gap(row.slop * SLOPS_PER_MARGIN), |_| true).is_some()
}
