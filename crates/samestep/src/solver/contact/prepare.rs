//! Turns contact rows into a bundle.

use super::bundle::{ContactBundle, FAR};
use crate::math::{Quat, Vec3, both};
use crate::simd::{BUNDLE, Float, Lanes, Mask, Q, Quad, V3, quad};
use crate::solver::context::Context;
use crate::solver::gather::BodyRows;
use crate::solver::softness::{Softness, Timing};
use crate::state::ContactRow;

/// Surfaces that slip faster than this, in m/s, feel dynamic friction instead of static.
const SLIP_SPEED: f32 = 0.02;
/// The slowest approach that bounces, in m/s. Slower bounces would keep a heap from resting.
const BOUNCE_SPEED: f32 = 0.1;
/// Against gravity, a bounce must also be worth this many seconds of falling.
const BOUNCE_TIME: f32 = 0.04;
/// The slowest approach that counts as an impact without restitution, in m/s.
const THUD_SPEED: f32 = 1.0;
/// A point this many slops further off than the nearest has no say in where friction acts.
const STANDOFF: f32 = 4.0;

/// A contact that has sunk in by this many slops starts from no more than...
const DEEP: f32 = 10.0;
/// ...this many times the force that its spring and damper would come to.
const MOST_CARRIED: f32 = 2.0;

/// A bundle's rows, and where their bodies are. Empty lanes have a row without points.
pub(super) struct Source<'a> {
    rows: [&'a ContactRow; BUNDLE],
    rotations: [[&'a Quat; BUNDLE]; 2],
    /// From A's centre to B's, now.
    offsets: [Quad; BUNDLE],
    gravity: Vec3,
    /// Scales the stored impulses to the length of a substep.
    per_substep: f32,
    timing: &'a Timing,
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn new(
        context: &'a Context<'a>,
        bundle: &mut ContactBundle,
        empty: &'a ContactRow,
    ) -> Self {
        let (mut rows, mut rotations) = ([empty; BUNDLE], [[&Quat::IDENTITY; BUNDLE]; 2]);
        let (scene, mut offsets) = (context.scene, [[0.0; 4]; BUNDLE]);
        (bundle.count, bundle.eventful, bundle.rolls, bundle.rocks) = (0, false, false, false);
        for (lane, &slot) in bundle.rows[..bundle.lanes].iter().enumerate() {
            let row = &scene.state.contacts[slot];
            rows[lane] = row;
            [rotations[0][lane], rotations[1][lane]] =
                both(|side| &scene.bodies[row.key.bodies[side]].center.rotation);
            offsets[lane] = quad(scene.offset(row.key), 0.0);
            bundle.count = bundle.count.max(row.count.into());
            bundle.eventful |= row.is_eventful();
            bundle.rocks |= row.turning != Vec3::ZERO;
            bundle.rolls |= row.rolling_arm > 0.0;
        }
        Self {
            rows,
            rotations,
            offsets,
            gravity: scene.state.settings().gravity,
            per_substep: 1.0 / context.timing.factor,
            timing: &context.timing,
        }
    }

    /// A body's turn since the contact was built. See [`Drift`](crate::narrow_phase::Drift).
    #[inline(always)]
    fn turn<L: Lanes>(&self, l: L, side: usize) -> V3<L::F> {
        let now = l.gather_quat(|i| self.rotations[side][i].to_array());
        let then = l.gather_quat(|i| self.rows[i].rotations[side].to_array());
        let Q { v, .. } = (now * then.inverse()).shortest();
        v + v
    }
}

#[inline(always)]
pub(super) fn prepare<L: Lanes>(
    l: L,
    bundle: &mut ContactBundle,
    source: &Source,
    bodies: &BodyRows,
) {
    let rows = &source.rows;
    let zero = l.splat(0.0);
    let (normal, static_friction) = l.gather3(|i| quad(rows[i].normal, rows[i].static_friction));
    let (offset, dynamic_friction) = l.gather3(|i| quad(rows[i].offset, rows[i].dynamic_friction));
    let (belt, restitution) = l.gather3(|i| quad(rows[i].surface_velocity, rows[i].restitution));
    let (friction_impulse, twist_impulse) =
        l.gather3(|i| quad(rows[i].friction_impulse, rows[i].twist_impulse));
    let impulses = l.gather(|i| rows[i].impulses);
    let [slop, count, eventful, _] = l.gather(|i| {
        [rows[i].slop, rows[i].count.into(), u8::from(rows[i].is_eventful()).into(), 0.0]
    });
    let (turn_a, turn_b) = (source.turn(l, 0), source.turn(l, 1));
    let (apart, _) = l.gather3(|i| source.offsets[i]);
    let shifted = normal.dot(apart - offset);
    l.store3(&mut bundle.normal, normal);
    l.store(&mut bundle.total, zero);

    let mut anchors = [V3::splat(zero); 4];
    let mut nearest = l.splat(FAR);
    for (index, point) in bundle.points[..bundle.count].iter_mut().enumerate() {
        let (anchor, gap) =
            l.gather3(|i| quad(rows[i].points[index].anchor, rows[i].points[index].separation));
        let (on_a, on_b) = (anchor.cross(normal), (anchor - offset).cross(normal));
        let gap = gap + (shifted + (on_b.dot(turn_b) - on_a.dot(turn_a)));
        let present = l.splat(index as f32).lt(count);
        let gap = gap.or_else(present, l.splat(FAR));
        l.store3(&mut point.angular[0], on_a);
        l.store3(&mut point.angular[1], on_b);
        l.store(&mut point.first_gap, gap);
        l.store(&mut point.gap, gap);
        l.store(&mut point.impulse, (impulses[index] * source.per_substep).only(present));
        (anchors[index], nearest) = (anchor, nearest.min(gap));
    }

    l.store(&mut bundle.nearest, nearest);
    l.store(&mut bundle.slop, slop);

    // Friction acts amid the points that touch. Those that stand off fade out of the average.
    let (mut center, mut weights) = (V3::splat(zero), zero);
    for (point, &anchor) in bundle.points[..bundle.count].iter().zip(&anchors) {
        let standoff = l.load(&point.gap) - nearest.max(zero);
        let weight = (slop * STANDOFF - standoff.max(slop)).max(zero);
        (center, weights) = (center + anchor * weight, weights + weight);
    }
    let center = center * weights.reciprocal();
    for (point, &anchor) in bundle.points[..bundle.count].iter_mut().zip(&anchors) {
        let spoke = anchor - center;
        l.store(&mut point.radius, spoke.cross(normal).length());
    }

    let friction = &mut bundle.friction;
    let (a, b) = (bodies.velocities(l, &bundle.ends[0]), bodies.velocities(l, &bundle.ends[1]));
    let velocity =
        (b.linear + b.angular.cross(center - offset)) - (a.linear + a.angular.cross(center)) + belt;
    let slip = velocity.cross(normal);
    let slipping = l.splat(SLIP_SPEED * SLIP_SPEED).lt(slip.dot(slip));
    l.store(&mut friction.coefficient, dynamic_friction.or_else(slipping, static_friction));
    l.store3(&mut friction.arms[0], center);
    l.store3(&mut friction.arms[1], center - offset);
    l.store(&mut friction.twist_impulse, twist_impulse * source.per_substep);
    let first = normal.perpendicular();
    for (index, tangent) in [first, normal.cross(first)].into_iter().enumerate() {
        l.store3(&mut friction.tangents[index], tangent);
        l.store(&mut friction.impulses[index], tangent.dot(friction_impulse) * source.per_substep);
        l.store(&mut friction.belt[index], tangent.dot(belt));
    }
    if bundle.rocks {
        // The row is true in the middle of the step, so it starts half of its turning short.
        let (turning, _) = l.gather3(|i| quad(rows[i].turning, 0.0));
        let turning =
            V3::new(first.dot(turning), normal.cross(first).dot(turning), normal.dot(turning));
        let substeps = source.timing.substeps as f32;
        l.store3(&mut bundle.turning, turning * l.splat(1.0 / substeps));
        l.store(&mut bundle.rising, turning.z * -0.5);
        for (belt, turning) in bundle.friction.belt.iter_mut().zip([turning.x, turning.y]) {
            l.store(belt, l.load(belt) - turning * 0.5);
        }
        for point in &mut bundle.points[..bundle.count] {
            let gap = l.load(&point.first_gap) + turning.z * (0.125 * substeps * source.timing.h);
            l.store(&mut point.first_gap, gap);
            l.store(&mut point.gap, gap);
        }
    }
    if bundle.rolls {
        let (impulse, arm) = l.gather3(|i| quad(rows[i].rolling_impulse, rows[i].rolling_arm));
        l.store3(&mut bundle.rolling.impulse, impulse * l.splat(source.per_substep));
        l.store(&mut bundle.rolling.arm, arm);
    }
    bundle.update_effective_masses(l, bodies);
    let is_deep = nearest.lt(slop * -DEEP);
    if is_deep.any() {
        limit_warm_start(l, bundle, is_deep, -velocity.dot(normal), source.timing);
    }

    if bundle.eventful {
        let Vec3 { x, y, z } = source.gravity;
        let weight = normal.dot(V3::new(l.splat(x), l.splat(y), l.splat(z))).abs();
        let speed = (weight * BOUNCE_TIME + BOUNCE_SPEED)
            .or_else(restitution.positive(), l.splat(THUD_SPEED));
        l.store(
            &mut bundle.impact_speed,
            speed.or_else(eventful.positive(), l.splat(f32::INFINITY)),
        );
        let (push_a, _) =
            bodies.inertial(l, &bundle.ends[0], |body| quad(body.linear_gain, body.linear_keep));
        let (push_b, _) =
            bodies.inertial(l, &bundle.ends[1], |body| quad(body.linear_gain, body.linear_keep));
        l.store(&mut bundle.gain, normal.dot(push_a - push_b));
    }
}

/// A light body that is crushed in the finest slices is held with a force that only their stiffness can
/// give. Longer substeps would let that go slowly, and throw its neighbours meanwhile.
#[inline(always)]
fn limit_warm_start<L: Lanes>(
    l: L,
    bundle: &mut ContactBundle,
    is_deep: <L::F as Float>::Mask,
    closing: L::F,
    timing: &Timing,
) {
    let Softness { rate, mass_scale, .. } = timing.contact;
    let (zero, gain) = (l.splat(0.0), MOST_CARRIED * mass_scale / (1.0 - mass_scale));
    let pace = closing.max(zero) - l.load(&bundle.nearest) * rate;
    for point in &mut bundle.points[..bundle.count] {
        let (impulse, most) = (l.load(&point.impulse), l.load(&point.mass) * pace * gain);
        l.store(&mut point.impulse, impulse.min(most).or_else(is_deep, impulse));
    }
}
