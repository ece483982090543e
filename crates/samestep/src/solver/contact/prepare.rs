//! Turns contact rows into a bundle.

use super::bundle::{ContactBundle, FAR};
use super::handover;
use crate::islands::calming::blunt_arm;
use crate::math::{Quat, Vec3, both, max};
use crate::narrow_phase::{Carrying, may_carry};
use crate::scene::Scene;
use crate::simd::{BUNDLE, Float, Lanes, Q, Quad, V3, prefetch, quad};
use crate::solver::context::Context;
use crate::solver::gather::BodyRows;
use crate::solver::softness::Timing;
use crate::state::ContactRow;

/// Surfaces that slip faster than this, in m/s, feel dynamic friction instead of static.
const SLIP_SPEED: f32 = 0.02;
/// From this many m/s, friction has moved all the way to the centre of pressure.
const SLIDING_SPEED: f32 = 0.1;
/// The slowest approach that bounces, in m/s. Slower bounces would keep a heap from resting.
const BOUNCE_SPEED: f32 = 0.1;
/// Against gravity, a bounce must also be worth this many seconds of falling.
const BOUNCE_TIME: f32 = 0.04;
/// The slowest approach that counts as an impact without restitution, in m/s.
const THUD_SPEED: f32 = 1.0;
/// A point this many slops further off than the nearest has no say in where friction acts.
const STANDOFF: f32 = 4.0;
/// A point that bears the whole load has this many times the say of one that bears none.
const LOADED: f32 = 1000.0;
/// A carried contact's arms are taken this many substeps past the middle of the step, where they would do no
/// work. What error is left then takes energy, and gives none.
const CARRIED_LEAD: f32 = 0.03;

/// A bundle's rows, and where their bodies are. Empty lanes have a row without points.
pub(super) struct Source<'a> {
    rows: [&'a ContactRow; BUNDLE],
    rotations: [[&'a Quat; BUNDLE]; 2],
    /// From A's centre to B's, now.
    offsets: [Quad; BUNDLE],
    carried: [Carrying; BUNDLE],
    rolling_arms: [f32; BUNDLE],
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
        let (mut carried, mut rolling_arms) = ([Carrying::default(); BUNDLE], [0.0; BUNDLE]);
        (bundle.count, bundle.eventful, bundle.rolls, bundle.rocks) = (0, false, false, false);
        for (lane, &slot) in bundle.rows[..bundle.lanes].iter().enumerate() {
            let row = &scene.state.contacts[slot];
            rows[lane] = row;
            let bodies = both(|side| &scene.bodies[row.key.bodies[side]]);
            [rotations[0][lane], rotations[1][lane]] = both(|side| &bodies[side].center.rotation);
            if may_carry(bodies) && row.turning == Vec3::ZERO {
                let proxies = scene.proxies_of(row.key).map(|id| scene.broad_phase.proxy(id));
                if let Some(found) = Carrying::of(row, bodies, proxies, context.set.interval.dt) {
                    (carried[lane], bundle.rocks) = (found, true);
                }
            }
            offsets[lane] = quad(scene.offset(row.key), 0.0);
            bundle.count = bundle.count.max(row.count.into());
            bundle.eventful |= row.is_eventful();
            bundle.rocks |= row.turning != Vec3::ZERO;
            let mut arm = row.rolling_arm;
            if bodies[0].bluntness + bodies[1].bluntness > 0.0 {
                arm = max(blunt_arm(scene, row), arm);
            }
            rolling_arms[lane] = arm;
            // An impulse that bluntness has left behind must be cleared, whatever bundle the row is in.
            bundle.rolls |= (arm > 0.0) | (row.rolling_impulse != Vec3::ZERO);
        }
        Self {
            rows,
            rotations,
            offsets,
            carried,
            rolling_arms,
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

/// While the first of some bundles is prepared, asks for what the next ones need. Each thing names the next
/// to ask for: a bundle's head its rows, and those their bodies.
#[inline(always)]
pub(super) fn look_ahead(scene: &Scene, bundles: &[ContactBundle]) {
    let [first, second, third, rest @ ..] = bundles else { return };
    if let Some(fourth) = rest.first() {
        prefetch(&fourth.rows);
        prefetch(&fourth.lanes);
    }
    third
        .rows
        .iter()
        .for_each(|&slot| scene.state.contacts.prefetch(slot, size_of::<ContactRow>()));
    for &slot in &second.rows[..second.lanes] {
        scene.state.contacts[slot].key.bodies.into_iter().for_each(|it| scene.bodies.prefetch(it));
    }
    second.prefetch(first, true);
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
    let [slop, count, eventful, sag] = l.gather(|i| {
        [rows[i].slop, rows[i].count.into(), u8::from(rows[i].is_eventful()).into(), rows[i].sag()]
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

    // Points that stand off fade out of the averages. Until there is a load, both are the same.
    let load = impulses[0] + impulses[1] + impulses[2] + impulses[3];
    let per_load = load.reciprocal() * LOADED;
    let [mut touching, mut pressed] = [(V3::splat(zero), zero); 2];
    for (index, (point, &anchor)) in bundle.points[..bundle.count].iter().zip(&anchors).enumerate()
    {
        let standoff = l.load(&point.gap) - nearest.max(zero);
        let nearness = (slop * STANDOFF - standoff.max(slop)).max(zero);
        let weight = nearness * (impulses[index] * per_load + 1.0);
        touching = (touching.0 + anchor * nearness, touching.1 + nearness);
        pressed = (pressed.0 + anchor * weight, pressed.1 + weight);
    }
    let middle = touching.0 * touching.1.reciprocal();
    let (a, b) = (bodies.velocities(l, &bundle.ends[0]), bodies.velocities(l, &bundle.ends[1]));
    let velocity =
        (b.linear + b.angular.cross(middle - offset)) - (a.linear + a.angular.cross(middle)) + belt;
    let slip = velocity.cross(normal);
    let drag =
        friction_impulse * (load * dynamic_friction).max(friction_impulse.length()).reciprocal();
    let center = middle + friction_shift(pressed.0 * pressed.1.reciprocal() - middle, drag, slip);
    for (point, &anchor) in bundle.points[..bundle.count].iter_mut().zip(&anchors) {
        let spoke = anchor - center;
        l.store(&mut point.radius, spoke.cross(normal).length());
    }

    let friction = &mut bundle.friction;
    let slipping = l.splat(SLIP_SPEED * SLIP_SPEED).lt(slip.dot(slip));
    l.store(&mut friction.coefficient, dynamic_friction.or_else(slipping, static_friction));
    l.store3(&mut friction.arms[0], center);
    l.store3(&mut friction.arms[1], center - offset);
    l.store(&mut friction.twist_impulse, twist_impulse * source.per_substep);
    let mut sag = sag;
    if source.timing.is_slice {
        let pace = (b.linear - a.linear).cross(normal).length()
            + (-velocity.dot(normal)).max(zero)
            + a.angular.length() * center.length()
            + b.angular.length() * (center - offset).length();
        sag = handover::sag_in_slice(sag, (nearest, slop), pace, source.timing);
    }
    let first = normal.perpendicular();
    for (index, tangent) in [first, normal.cross(first)].into_iter().enumerate() {
        l.store3(&mut friction.tangents[index], tangent);
        l.store(&mut friction.impulses[index], tangent.dot(friction_impulse) * source.per_substep);
        l.store(&mut friction.belt[index], tangent.dot(belt));
    }
    if bundle.rocks {
        prepare_turning(l, bundle, source);
    }
    if bundle.rolls {
        let (impulse, arm) = l.gather3(|i| quad(rows[i].rolling_impulse, source.rolling_arms[i]));
        l.store3(
            &mut bundle.rolling.impulse,
            impulse * l.splat(source.per_substep).only(arm.positive()),
        );
        l.store(&mut bundle.rolling.arm, arm);
    }
    bundle.update_effective_masses(l, bodies);
    handover::take_over(l, bundle, (sag, -velocity.dot(normal)), source.timing);

    if bundle.eventful {
        let weight = normal.dot(zero.constant3(source.gravity)).abs();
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

/// Sets the rows going that [`ContactBundle::rock`] moves on in each substep.
#[inline(always)]
fn prepare_turning<L: Lanes>(l: L, bundle: &mut ContactBundle, source: &Source) {
    let (u, v) = (l.load3(&bundle.friction.tangents[0]), l.load3(&bundle.friction.tangents[1]));
    let (normal, per_substep) = (l.load3(&bundle.normal), 1.0 / source.timing.substeps as f32);
    let lead = 0.5 + CARRIED_LEAD * per_substep;
    for side in 0..2 {
        let ahead = l.gather3(|i| quad(source.carried[i].moves[side], 0.0)).0 * l.splat(lead);
        let arm = &mut bundle.friction.arms[side];
        l.store3(arm, l.load3(arm) + ahead);
        for point in &mut bundle.points[..bundle.count] {
            let angular = &mut point.angular[side];
            l.store3(angular, l.load3(angular) + ahead.cross(normal));
        }
    }
    let axes = [u, v, normal];
    let rocking = l.gather3(|i| quad(source.rows[i].turning, 0.0)).0.along(axes);
    let carried = l.gather3(|i| quad(source.carried[i].turning, 0.0)).0.along(axes);
    l.store3(&mut bundle.turning, (rocking + carried) * l.splat(per_substep));
    // A row is true about the middle of the step, so it starts that much of its turning short. In a carried
    // one, friction lags as velocities do, by half a substep more.
    l.store(&mut bundle.rising, rocking.z * -0.5 - carried.z * lead);
    let short = rocking * l.splat(0.5) + carried * l.splat(lead + 0.5 * per_substep);
    for (belt, short) in bundle.friction.belt.iter_mut().zip([short.x, short.y]) {
        l.store(belt, l.load(belt) - short);
    }
    let rise = rocking.z * (0.125 * source.timing.h / per_substep);
    for point in &mut bundle.points[..bundle.count] {
        let gap = l.load(&point.first_gap) + rise;
        l.store(&mut point.first_gap, gap);
        l.store(&mut point.gap, gap);
    }
}

/// How far from the middle of a patch its friction acts, given the way from there `to_pressure`, which is the centre
/// of pressure. `drag` is the last friction as a share of its limit.
///
/// It acts at that centre, or a crate that is loaded on one side would turn as it slid. But sliding itself drives the
/// centre ahead, and at the front rim a barrel would have no grip against twisting. Along its own line friction may act
/// anywhere, so that part is left out. A patch that sticks is left alone too: the centre is that of the last step, and
/// following it can keep a heap twitching.
#[inline(always)]
fn friction_shift<F: Float>(to_pressure: V3<F>, drag: V3<F>, slip: V3<F>) -> V3<F> {
    let share = slip.dot(slip) * (1.0 / (SLIDING_SPEED * SLIDING_SPEED));
    (to_pressure - drag * drag.dot(to_pressure)) * share.min(share.constant(1.0))
}
