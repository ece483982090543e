//! The passes over contacts in each substep.

use super::bundle::ContactBundle;
use super::friction::{solve_friction, solve_rolling};
use crate::simd::{Float, Lanes, Mask, V3};
use crate::solver::gather::{BodyRows, Velocities};
use crate::solver::softness::{OneSided, Softness, Timing};

type Pair<L> = [Velocities<<L as Lanes>::F>; 2];

#[inline(always)]
fn gather<L: Lanes>(l: L, bundle: &ContactBundle, rows: &BodyRows) -> Pair<L> {
    [rows.velocities(l, &bundle.ends[0]), rows.velocities(l, &bundle.ends[1])]
}

#[inline(always)]
fn scatter<L: Lanes>(l: L, bundle: &ContactBundle, rows: &BodyRows, [a, b]: Pair<L>) {
    rows.set_velocities(l, &bundle.ends[0], a);
    rows.set_velocities(l, &bundle.ends[1], b);
}

/// Applies the impulses of the last substep. `struck` tells that an impact has just moved bodies.
#[inline(always)]
pub(super) fn warm_start<L: Lanes>(
    l: L,
    bundle: &mut ContactBundle,
    rows: &BodyRows,
    struck: bool,
) {
    let [mut a, mut b] = gather(l, bundle, rows);
    if struck && (a.are_struck() | b.are_struck()) {
        bundle.update_gaps(l, rows);
        bundle.update_effective_masses(l, rows);
    }
    let [linear, on_a, on_b] = impulses(l, bundle);
    a.pull(bundle.bodies[0].load(l), linear, on_a);
    b.push(bundle.bodies[1].load(l), linear, on_b);
    scatter(l, bundle, rows, [a, b]);
}

/// The sum of a contact's impulses as they stand: the linear one, and the angular one about each body's centre.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn impulses<L: Lanes>(l: L, bundle: &ContactBundle) -> [V3<L::F>; 3] {
    let (normal, friction) = (l.load3(&bundle.normal), &bundle.friction);
    let grip = l.load3(&friction.tangents[0]) * l.load(&friction.impulses[0])
        + l.load3(&friction.tangents[1]) * l.load(&friction.impulses[1]);
    let mut twist = normal * l.load(&friction.twist_impulse);
    if bundle.rolls {
        twist = twist + l.load3(&bundle.rolling.impulse);
    }
    let mut on_a = l.load3(&friction.arms[0]).cross(grip) + twist;
    let mut on_b = l.load3(&friction.arms[1]).cross(grip) + twist;
    let mut pressure = l.splat(0.0);
    for point in &bundle.points[..bundle.count] {
        let impulse = l.load(&point.impulse);
        pressure = pressure + impulse;
        on_a = on_a + l.load3(&point.angular[0]) * impulse;
        on_b = on_b + l.load3(&point.angular[1]) * impulse;
    }
    [normal * pressure + grip, on_a, on_b]
}

/// Finds the velocities with which the bodies will move, and which push overlap apart.
#[inline(always)]
pub(super) fn solve<L: Lanes>(l: L, bundle: &mut ContactBundle, rows: &BodyRows, timing: &Timing) {
    let mut bodies = gather(l, bundle, rows);
    solve_normal(l, bundle, &mut bodies, timing.h, Some(timing.contact));
    scatter(l, bundle, rows, bodies);
}

/// Takes that push out of the velocities again, and applies friction. If the bodies have `moved`, it
/// first catches up with them, and the substep's impulse is then final.
#[inline(always)]
pub(super) fn relax<L: Lanes>(
    l: L,
    bundle: &mut ContactBundle,
    rows: &BodyRows,
    timing: &Timing,
    moved: bool,
) {
    let mut bodies = gather(l, bundle, rows);
    if moved {
        if bundle.rocks {
            bundle.rock(l, timing.h);
        }
        bundle.update_gaps(l, rows);
        if (bodies[0].changed + bodies[1].changed).positive().any() {
            bundle.update_effective_masses(l, rows);
        }
    }
    let (pressure, twist_grip) = solve_normal(l, bundle, &mut bodies, timing.h, None);
    if bundle.rolls {
        solve_rolling(l, bundle, &mut bodies, pressure);
    }
    solve_friction(l, bundle, &mut bodies, pressure, twist_grip);
    if moved {
        let total = l.load(&bundle.total) + pressure;
        l.store(&mut bundle.total, total);
    }
    scatter(l, bundle, rows, bodies);
}

/// The part of its points' mean depth that a patch does not push back, since it is less than firm.
#[inline(always)]
fn give<L: Lanes>(l: L, bundle: &ContactBundle) -> L::F {
    let (zero, softness) = (l.splat(0.0), l.splat(1.0) - l.load(&bundle.firmness));
    if !softness.positive().any() {
        return zero;
    }
    let (mut depth, mut masses) = (zero, zero);
    for point in &bundle.points[..bundle.count] {
        let mass = l.load(&point.mass);
        (depth, masses) = (depth + mass * (-l.load(&point.gap)).max(zero), masses + mass);
    }
    (softness * depth * masses.reciprocal()).only(softness.positive())
}

/// Solves the points in turn. Returns the sum of their impulses, and of those times their radii.
#[inline(always)]
fn solve_normal<L: Lanes>(
    l: L,
    bundle: &mut ContactBundle,
    [a, b]: &mut Pair<L>,
    h: f32,
    softness: Option<Softness>,
) -> (L::F, L::F) {
    let normal = l.load3(&bundle.normal);
    let give = if softness.is_some() { give(l, bundle) } else { l.splat(0.0) };
    let (by_a, by_b) =
        (bundle.bodies[0].linear(l).scale(normal), bundle.bodies[1].linear(l).scale(normal));
    // All points share the linear part, so it is followed as one number and applied at the end.
    let (mut parting, inverse_mass) = (normal.dot(b.linear - a.linear), normal.dot(by_a + by_b));
    if bundle.rocks {
        parting = parting + l.load(&bundle.rising);
    }
    let (mut added, mut pressure, mut twist_grip) = (l.splat(0.0), l.splat(0.0), l.splat(0.0));
    for point in &mut bundle.points[..bundle.count] {
        let (on_a, on_b) = (l.load3(&point.angular[0]), l.load3(&point.angular[1]));
        let speed = parting + (on_b.dot(b.angular) - on_a.dot(a.angular));
        let old = l.load(&point.impulse);
        let constraint = OneSided {
            gap: l.load(&point.gap),
            speed,
            mass: l.load(&point.mass),
            impulse: old,
            give,
        };
        let mut new = constraint.solve(l, h, softness);
        if softness.is_none() && bundle.eventful {
            // Such an approach is left whole for the next substep's impacts.
            new = old.or_else(speed.lt(-l.load(&bundle.impact_speed)), new);
        }
        l.store(&mut point.impulse, new);
        let change = new - old;
        a.angular = a.angular - (bundle.bodies[0].angular(l) * on_a) * change;
        b.angular = b.angular + (bundle.bodies[1].angular(l) * on_b) * change;
        parting = parting + inverse_mass * change;
        added = added + change;
        pressure = pressure + new;
        twist_grip = twist_grip + new * l.load(&point.radius);
    }
    a.linear = a.linear - by_a * added;
    b.linear = b.linear + by_b * added;
    (pressure, twist_grip)
}

/// Calls `found` with each lane in which a gap will close at impact speed within this substep, and
/// the seconds until it does.
#[inline(always)]
pub(in crate::solver) fn find_impacts<L: Lanes>(
    l: L,
    bundle: &mut ContactBundle,
    rows: &BodyRows,
    h: f32,
    struck: bool,
    mut found: impl FnMut(usize, f32),
) {
    let [a, b] = gather(l, bundle, rows);
    if struck && (a.are_struck() | b.are_struck()) {
        bundle.update_gaps(l, rows);
    }
    let closing = l.load3(&bundle.normal).dot(a.linear - b.linear);
    let mut soonest = l.splat(h);
    for point in &bundle.points[..bundle.count] {
        let speed = closing
            + (l.load3(&point.angular[0]).dot(a.angular)
                - l.load3(&point.angular[1]).dot(b.angular));
        let time = l.load(&point.gap) / (speed + l.load(&bundle.gain)).max(l.splat(1e-9));
        soonest = time.or_else(l.load(&bundle.impact_speed).lt(speed) & time.lt(soonest), soonest);
    }
    if soonest.lt(l.splat(h)).any() {
        l.scatter([soonest; 4], |lane, [time, ..]| {
            if time < h {
                found(lane, time);
            }
        });
    }
}
