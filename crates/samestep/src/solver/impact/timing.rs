//! When the points of a contact meet.

use super::body::ImpactBody;
use crate::math::{Vec3, max, min};
use crate::narrow_phase;
use crate::solver::bodies::BodySpan;
use crate::solver::contact::ContactBundle;
use crate::solver::context::Context;
use crate::state::ContactRow;

pub(in crate::solver) struct Substep<'a> {
    pub context: &'a Context<'a>,
    /// The body slot for each row of the shard, or `NONE`.
    pub slots: &'a [u32],
    pub index: usize,
}

impl Substep<'_> {
    /// The waypoint that it leads to. If that comes before its end, also the share of it that has passed by then.
    pub fn waypoint(&self) -> (usize, Option<f32>) {
        let (waypoints, substeps) =
            (self.context.set.interval.substeps, self.context.timing.substeps);
        let waypoint = self.index * waypoints / substeps;
        let way = (waypoint + 1) * substeps - self.index * waypoints;
        (waypoint, (way < waypoints).then(|| way as f32 / waypoints as f32))
    }

    /// The fraction of the step that has passed, `time` seconds into this substep.
    pub(super) fn fraction(&self, time: f32) -> f32 {
        (self.index as f32 + time / self.context.timing.h) / self.context.timing.substeps as f32
    }
}

/// What gravity and forces add to a contact's approach in a substep.
pub(super) fn gain(
    bundle: &ContactBundle,
    lane: usize,
    row: &ContactRow,
    bodies: &BodySpan,
) -> f32 {
    let [a, b] = bundle.ends.each_ref().map(|ends| &bodies.inertials[ends.index[lane] as usize]);
    row.normal.dot(a.linear_gain - b.linear_gain)
}

/// Each point's gap at the start of the substep, and how fast it closes, gravity included.
fn approach(
    bundle: &ContactBundle,
    lane: usize,
    row: &ContactRow,
    bodies: &BodySpan,
) -> impl Iterator<Item = (f32, f32)> {
    let [a, b] = [0, 1].map(|side| bundle.ends[side].index[lane] as usize);
    let (deltas, velocities) =
        ([&bodies.deltas[a], &bodies.deltas[b]], [&bodies.velocities[a], &bodies.velocities[b]]);
    let gain = gain(bundle, lane, row, bodies);
    row.points().iter().zip(&bundle.points).map(move |(point, lanes)| {
        let (on_a, on_b) =
            (point.anchor.cross(row.normal), (point.anchor - row.offset).cross(row.normal));
        let along =
            |linear: Vec3, a: Vec3, b: Vec3| row.normal.dot(linear) + (on_b.dot(b) - on_a.dot(a));
        let ([a, b], [u, v]) = (deltas, velocities);
        let gap = lanes.first_gap.0[lane] + along(b.shift - a.shift, a.turn, b.turn);
        (gap, gain - along(v.linear - u.linear, u.angular, v.angular))
    })
}

/// The anchors of the points that touch `time` seconds into the substep, and how many they are.
#[inline]
pub(super) fn touching(
    bundle: &ContactBundle,
    lane: usize,
    row: &ContactRow,
    bodies: &BodySpan,
    time: f32,
) -> ([Vec3; 4], usize) {
    let (mut anchors, mut count) = ([Vec3::ZERO; 4], 0);
    for (point, (gap, speed)) in row.points().iter().zip(approach(bundle, lane, row, bodies)) {
        if gap - speed * time <= row.slop {
            anchors[count] = point.anchor;
            count += 1;
        }
    }
    (anchors, count)
}

/// The seconds into the substep at which a contact hits, unless an earlier impact has averted it.
pub(super) fn time_of_impact(
    bundle: &ContactBundle,
    lane: usize,
    bodies: &BodySpan,
    substep: &Substep,
) -> Option<f32> {
    let (row, timing) =
        (&substep.context.scene.state.contacts[bundle.rows[lane]], &substep.context.timing);
    let threshold = bundle.impact_speed.0[lane] + bundle.gain.0[lane];
    let fast =
        approach(bundle, lane, row, bodies).filter(|&(_, speed)| speed > max(threshold, 0.0));
    let due = fast.map(|(gap, speed)| gap / speed).reduce(min).filter(|&due| due < timing.h)?;
    // A body's impacts must not go back in time.
    let [a, b] =
        bundle.ends.each_ref().map(|ends| bodies.inertials[ends.index[lane] as usize].struck_at);
    let elapsed = (max(a, b) * timing.substeps as f32 - substep.index as f32) * timing.h;
    Some(min(max(due, max(elapsed, 0.0)), timing.h))
}

/// A swept contact is a plane without edges, made for a path that an earlier impact may have bent.
pub(super) fn still_meets(
    row: &ContactRow,
    members: [&ImpactBody; 2],
    time: f32,
    bodies: &BodySpan,
    context: &Context,
) -> bool {
    let center = |side: usize| {
        let body = &context.scene.bodies[row.key.bodies[side]];
        if members[side].index == 0 {
            body.center.turn_only()
        } else {
            members[side].place(time, bodies).center()
        }
    };
    members.iter().all(|member| member.inertial(bodies).struck_at < 0.0)
        || narrow_phase::still_meets(context.scene, row, [center(0), center(1)])
}
