//! Keeps a rocking body from gaining energy.
//!
//! A contact's Jacobian is kept for a whole step, while the point that a curved body stands on moves.
//! Built at the start of the step, it gives a righting torque that comes late, and a restoring force
//! that lags is a negative damping: the body would rock ever higher. So the contact of a body that
//! may rock is built where the body will be a fraction L into the step, and its gaps are traced back.
//!
//! For a stiffness k and n substeps of semi-implicit Euler, a step of dt then scales areas in phase
//! space by 1 + k dt² ((n − 1) / 2n − L). So L = (n − 1) / 2n neither feeds the motion nor damps it.
//! Reusing such a contact would bring the lag back, so it is recycled only while it is all but still.
//!
//! The body would still run on a polygon, and lose a little at each corner, where one step's Jacobian
//! gives way to the next. So the solver is also told how fast the arms r move, as Σ ω × Δr, and bends
//! the path smoothly through the step, by a centripetal force that does no work.

use super::{Carrying, may_carry};
use crate::broad_phase::Proxy;
use crate::geometry::manifold::Manifold;
use crate::geometry::{Kind, Segment};
use crate::math::{Pose, Vec3, both, max, min};
use crate::scene::BodyCache;
use crate::state::ContactRow;

/// A contact is built ahead by at most this share of the thinner collider's inner radius, so that
/// nothing else that the body is about to hit has sunk in by then.
const MAX_LEAD: f32 = 0.5;
/// That rule is of first order, and a small body that rocks fast would still gain. So the lead grows by
/// this much for each radian that the pair turns in a step, which damps a slow rocker by next to nothing...
const EXTRA_LEAD: f32 = 0.5;
/// ...up to this.
const MAX_EXTRA_LEAD: f32 = 0.1;
/// A cylinder touches with its side if its axis is within this sine of the plane of contact.
const ON_ITS_SIDE: f32 = 0.3;
/// An arm that moves this many times as far as the body's turn moves its surface has jumped to another
/// corner.
const JUMP: f32 = 1.5;
/// A pair hardly rocks if it turns against each other by under this share of what it turns together.
const SLIGHT: f32 = 0.1;

/// Whether a pair's contact is a point or a line, on which one of the two may rock.
#[inline]
pub(super) fn may_rock(row: &ContactRow, a: &BodyCache, b: &BodyCache) -> bool {
    !row.has_area() && a.lead + b.lead > 0.0
}

/// For a pair that rocks on its `last` contact, the paths on which to build the next, and when.
pub(super) fn lead(
    last: &ContactRow,
    bodies: [&BodyCache; 2],
    proxies: [&Proxy; 2],
    segments: &[Segment; 2],
) -> Option<([Segment; 2], f32)> {
    let pressed = last.impulses != [0.0; 4] && !last.is(ContactRow::SWEPT);
    if !pressed
        || !may_rock(last, bodies[0], bodies[1])
        || bodies[0].spin_travel + bodies[1].spin_travel == 0.0
    {
        return None;
    }
    // Moving along a flat piece of the level changes nothing but which piece is met.
    let is_flat = |side: usize| !proxies[side].shape.is_round();
    let on_level = (0..2).any(|side| is_flat(side) && !bodies[side].is_dynamic());
    // What it rocks on bears its weight, so it does not fall.
    let travel = bodies[1].travel - bodies[0].travel;
    let travel = if on_level { last.normal * last.normal.dot(travel) } else { travel };
    let axis = |side: usize| proxies[side].axis(segments[side].start.rotation);
    let is_round = |side: usize| match proxies[side].shape.kind() {
        Kind::Cylinder(_) => axis(side).dot(last.normal).abs() < ON_ITS_SIDE,
        _ => !is_flat(side),
    };
    let tilt = |side: usize| match proxies[side].shape.kind() {
        // A face that rolls over something round has no other corner to come down on it.
        _ if is_flat(side) && is_round(1 - side) => 0.0,
        _ if is_flat(side) => bodies[side].spin_travel,
        Kind::Sphere { .. } => 0.0,
        _ => axis(side).cross(bodies[side].turn).length() * bodies[side].spin_reach,
    };
    let motion = max(travel.length() + tilt(0) + tilt(1), last.slop);
    let turn = (bodies[1].turn - bodies[0].turn).length();
    let time = min(
        max(bodies[0].lead, bodies[1].lead) + min(EXTRA_LEAD * turn, MAX_EXTRA_LEAD),
        MAX_LEAD * min(proxies[0].thickness, proxies[1].thickness) / motion,
    );
    // What is carried round, and cannot get its whole lead or hardly rocks, is better left to `carrying.rs`.
    let is_cut = time < max(bodies[0].lead, bodies[1].lead);
    let is_slight = turn < SLIGHT * bodies[0].turn.length();
    if (is_cut || is_slight)
        && may_carry(bodies)
        && Carrying::of(last, bodies, proxies, 1.0).is_some()
    {
        return None;
    }
    let still = usize::from(!bodies[1].is_dynamic());
    Some((
        both(|side| Segment {
            travel: if side == still { Vec3::ZERO } else { [-travel, travel][side] },
            ..segments[side]
        }),
        time,
    ))
}

/// See [`ContactRow::turning`]. `last` is the contact of the step before.
pub(super) fn turning(
    row: &ContactRow,
    last: &ContactRow,
    bodies: [&BodyCache; 2],
    dt: f32,
) -> Vec3 {
    let (now, before) = (row.arms(), last.arms());
    let [a, b] = both(|side| bodies[side].turn.cross(now[side] - before[side]));
    let turns = both(|side| bodies[side].turn.length());
    let most =
        JUMP * (turns[0] + turns[1]) * (turns[0] * bodies[0].extent + turns[1] * bodies[1].extent);
    if (b - a).length() <= most { (b - a) / dt } else { Vec3::ZERO }
}

/// Traces the gaps of a manifold that was found at `time`, with the bodies at `then`, back along the
/// solver's straight lines, so that they come true at that very time.
///
/// The solver itself accounts for the centres, from the row's offset. So the manifold gets only what
/// turning adds to its gaps, and what travel adds is returned beside it.
#[inline]
pub(super) fn trace_back(
    manifold: &Manifold,
    segments: &[Segment; 2],
    then: [Pose; 2],
    time: f32,
) -> (Manifold, f32) {
    let mut traced = *manifold;
    for point in &mut traced.points[..usize::from(manifold.count)] {
        let [a, b] = both(|side| segments[side].turn.cross(point.position - then[side].position));
        point.separation += time * manifold.normal.dot(a - b);
    }
    (traced, time * manifold.normal.dot(segments[0].travel - segments[1].travel))
}
