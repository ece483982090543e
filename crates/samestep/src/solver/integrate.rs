//! The kernels that advance bodies, a bundle at a time.

use super::bodies::{BodyBundle, TURNED, Velocity};
use super::gather::Velocities;
use super::softness::Timing;
use crate::simd::{BUNDLE, Float, Lanes, Mask, Q, S3, V3, quad, unquad};

/// The inertia follows a body's rotation once (turn per usual substep)² × anisotropy passes this. A stale
/// tensor would let an impulse about a thin axis feed energy into a thick one. Otherwise it is kept for
/// the whole step, so shorter substeps do not make it any fresher.
const STALE_INERTIA: f32 = 2e-4;
/// Below this, in m/s or rad/s, a velocity is set to zero before it can decay to a slow denormal.
const NEGLIGIBLE: f32 = 1e-15;

#[inline(always)]
fn load<L: Lanes>(l: L, rows: &[Velocity; BUNDLE]) -> (V3<L::F>, V3<L::F>, L::F) {
    let (linear, changed) = l.gather3(|i| quad(rows[i].linear, rows[i].changed));
    (linear, l.gather3(|i| quad(rows[i].angular, rows[i].unused)).0, changed)
}

#[inline(always)]
fn store<L: Lanes>(
    l: L,
    rows: &mut [Velocity; BUNDLE],
    linear: V3<L::F>,
    angular: V3<L::F>,
    changed: L::F,
) {
    Velocities { linear, angular, changed }.scatter(l, |lane, velocity| rows[lane] = velocity);
}

/// Also turns a negative zero into a positive one.
#[inline(always)]
fn flush<F: Float>(v: V3<F>) -> V3<F> {
    let tiny = v.x.constant(NEGLIGIBLE);
    V3::new(
        v.x.only(!v.x.abs().lt(tiny)),
        v.y.only(!v.y.abs().lt(tiny)),
        v.z.only(!v.z.abs().lt(tiny)),
    )
}

/// Applies gravity, forces and damping.
#[inline(always)]
pub(super) fn velocities<L: Lanes>(l: L, bundle: &mut BodyBundle) {
    let bodies = &*bundle.inertials;
    let (linear, angular, changed) = load(l, bundle.velocities);
    let (linear_gain, linear_keep) =
        l.gather3(|i| quad(bodies[i].linear_gain, bodies[i].linear_keep));
    let (angular_gain, angular_keep) =
        l.gather3(|i| quad(bodies[i].angular_gain, bodies[i].angular_keep));
    let (linear, angular) =
        (linear * linear_keep + linear_gain, angular * angular_keep + angular_gain);
    store(l, bundle.velocities, flush(linear), flush(angular), changed);
}

/// The vector and its length, both cut down to a cap.
#[inline(always)]
fn capped<F: Float>(v: V3<F>, cap: F) -> (V3<F>, F) {
    let length = v.length();
    let over = cap.lt(length);
    if over.any() { ((v * (cap / length)).or_else(over, v), length.min(cap)) } else { (v, length) }
}

/// Moves and turns the bodies through a substep, of which a share has passed at the waypoint if that lies `within` it.
#[inline(always)]
pub(super) fn positions<L: Lanes>(
    l: L,
    bundle: &mut BodyBundle,
    timing: &Timing,
    within: Option<f32>,
) {
    let BodyBundle { velocities, deltas, inertials: bodies, waypoints } = bundle;
    let (linear, angular, _) = load(l, velocities);
    let (_, max_speed) = l.gather3(|i| quad(bodies[i].inverse_mass, bodies[i].max_speed));
    let (diagonal, max_spin) = l.gather3(|i| quad(bodies[i].diagonal, bodies[i].max_spin));
    let (mixed, anisotropy) = l.gather3(|i| quad(bodies[i].mixed, bodies[i].anisotropy));
    let (linear, speed) = capped(linear, max_speed);
    let (mut angular, spin) = capped(angular, max_spin);
    let (h, before) = (l.splat(timing.h), l.gather_quat(|i| bodies[i].rotation.to_array()));
    let angle = spin * h;

    let mut turn = angular * h;
    let rotation;
    let turning = angle.positive();
    let stale = STALE_INERTIA / (timing.factor * timing.factor);
    let refresh = l.splat(stale).lt(angle * angle * anisotropy);
    if (turning & anisotropy.positive()).any() {
        let axes = l.gather_quat(|i| bodies[i].axes.to_array());
        let (inverse, tumbles) = l.gather3(|i| quad(bodies[i].inverse_moments, bodies[i].tumbles));
        let (euler, _) = l.gather3(|i| quad(bodies[i].euler, bodies[i].struck_at));
        let tumbles = tumbles.positive() & turning;
        let principal = before * axes;
        // Past a radian per substep the iteration would diverge, so the wobble is slowed there.
        let pace = h * 0.5 / angle.max(l.splat(1.0));
        let (middle, end) = tumble(principal.inverse().rotate(angular), euler * pace, inverse);
        turn = (principal.rotate(middle) * h).or_else(tumbles, turn);
        rotation = (Q::from_rotation_vector(turn) * before).normalized();
        let principal = rotation * axes;
        angular = principal.rotate(end).or_else(tumbles, angular);

        if refresh.any() {
            let fresh = S3::from_principal(inverse, principal.axes());
            let (diagonal, mixed) =
                (fresh.diagonal.or_else(refresh, diagonal), fresh.mixed.or_else(refresh, mixed));
            l.scatter3(diagonal, max_spin, |i, q| {
                unquad(&mut bodies[i].diagonal, &mut bodies[i].max_spin, q)
            });
            l.scatter3(mixed, anisotropy, |i, q| {
                unquad(&mut bodies[i].mixed, &mut bodies[i].anisotropy, q)
            });
        }
    } else {
        rotation = (Q::from_rotation_vector(turn) * before).normalized();
    }
    let rotation = rotation.or_else(turning, before);
    store(l, velocities, flush(linear), flush(angular), l.splat(TURNED).only(refresh));

    let (shift, distance) = l.gather3(|i| quad(deltas[i].shift, deltas[i].distance));
    let (turned, total_angle) = l.gather3(|i| quad(deltas[i].turn, deltas[i].angle));
    l.scatter3(shift + linear * h, distance + speed * h, |i, q| {
        unquad(&mut deltas[i].shift, &mut deltas[i].distance, q);
        waypoints[i].shift = q;
    });
    l.scatter3(turned + turn, total_angle + angle, |i, q| {
        unquad(&mut deltas[i].turn, &mut deltas[i].angle, q)
    });
    l.scatter3(rotation.v, rotation.w, |i, q| {
        (bodies[i].rotation, waypoints[i].rotation) = (q.into(), q)
    });
    if let Some(share) = within {
        let rotation = (Q::from_rotation_vector(turn * l.splat(share)) * before).normalized();
        l.scatter3(shift + linear * (h * share), distance, |i, q| waypoints[i].shift = q);
        l.scatter3(rotation.v, rotation.w, |i, q| waypoints[i].rotation = q);
    }
}

/// Solves Euler's equations over a substep by the implicit midpoint rule, in the principal frame.
/// `euler` holds their coefficients times half the substep. Returns the spin halfway and at the end.
#[inline(always)]
fn tumble<F: Float>(start: V3<F>, euler: V3<F>, inverse_moments: V3<F>) -> (V3<F>, V3<F>) {
    let mut middle = start;
    for _ in 0..3 {
        middle = start + euler.scale(middle.mixed_products());
    }
    let end = middle + middle - start;
    // The rule keeps the energy once converged. Scaling makes sure of it.
    let V3 { x, y, z } = inverse_moments;
    let least = x.min(y).min(z);
    let moments = V3::new(least / x, least / y, least / z);
    let (before, after) = (start.scale(start).dot(moments), end.scale(end).dot(moments));
    (middle, end * (before * after.reciprocal()).sqrt())
}
