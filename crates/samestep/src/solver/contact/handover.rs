//! Hands a pressed contact over from one stiffness to another.
//!
//! A contact is as stiff as its substeps are short, and those change with its island's refinement and with
//! slices. The contacts of a patch are stiffer too once it breaks up (`islands/patches/`). Its depth d and its force F come from the last step, and at the new stiffness k they may be far
//! from F = k d. Either way round, the difference would throw a heavy body off a light one, and it would
//! land, sink in and be thrown again for ever.
//!
//! - If it is softer, it would let F go slowly, and push on meanwhile. So F is cut down. That also keeps the blow
//!   that a short slice ended with from being dealt again, many times over, in a long substep.
//! - If it is stiffer, it would set free the energy ½ k d², which nothing ever put in. So each step notes the
//!   contact's *sag*: the depth that it owes to a load. What the next cannot account for as F / k is
//!   *withheld* from the solver, and let out slowly. Any other depth, such as a stale plane leaves, is pushed
//!   out at once, or it would add up until the body went through.
//! - A slice is stiffer still, and would push every overlap in a row of bodies out at full speed, which the relax pass
//!   cannot take back from a whole row. A contact gains no more depth in a slice than it moves, stale or not, so a
//!   slice takes all beyond that for sag.

use super::bundle::ContactBundle;
use crate::simd::{Float, Lanes, Mask};
use crate::solver::softness::{Softness, Timing};

/// A contact starts from no more than this many times the force that its spring and damper would come to...
const MOST_CARRIED: f32 = 2.0;
/// ...at its depth, or at this many slops. One that has just been loaded has yet to sink.
const DEEP: f32 = 10.0;
/// Depth that is withheld is let out at this rate, in 1/s.
const RELEASE: f32 = 10.0;

/// Fits the forces and gaps that a step begins with to its stiffness. The bodies approach at `closing` m/s.
#[inline(always)]
pub(super) fn take_over<L: Lanes>(
    l: L,
    bundle: &mut ContactBundle,
    (sag, closing): (L::F, L::F),
    timing: &Timing,
) {
    limit_force(l, bundle, closing, timing);
    l.store(&mut bundle.withheld, l.splat(0.0));
    // At the usual substep no contact has been softer, unless it was in a patch.
    let sag = match (timing.factor > 1.0, bundle.pieces) {
        (true, _) => sag,
        (false, 0) => return,
        (false, _) => bundle.only_pieces(l, sag),
    };
    if sag.positive().any() {
        withhold_depth(l, bundle, sag, timing);
    }
}

/// The sag of contacts that end a step at this `gap`. Under a slop it is of no account.
#[inline(always)]
pub(super) fn sag<L: Lanes>(l: L, bundle: &ContactBundle, gap: L::F, timing: &Timing) -> L::F {
    let is_pressed = gap.lt(-l.load(&bundle.slop));
    if !is_pressed.any() {
        return l.splat(0.0);
    }
    (compression(l, bundle, timing) + l.load(&bundle.withheld)).min(-gap).only(is_pressed)
}

/// The sag that a slice starts from, given the least gap, the slop, and the `pace` at which the contact slides,
/// turns and closes.
#[inline(always)]
pub(super) fn sag_in_slice<F: Float>(sag: F, (gap, slop): (F, F), pace: F, timing: &Timing) -> F {
    let older = -gap - pace * (timing.h * timing.substeps as f32);
    sag.max(older.only(slop.lt(older)))
}

/// The impulse at which a point of unit mass settles, for each m/s that it is pushed apart with.
#[inline(always)]
fn gain(Softness { mass_scale, .. }: Softness) -> f32 {
    mass_scale / (1.0 - mass_scale)
}

/// F / k, at the point where it is greatest, and what the patch gives as a whole.
#[inline(always)]
fn compression<L: Lanes>(l: L, bundle: &ContactBundle, timing: &Timing) -> L::F {
    let [mut most, mut impulses, mut masses] = [l.splat(0.0); 3];
    for point in &bundle.points[..bundle.count] {
        let (impulse, mass) = (l.load(&point.impulse), l.load(&point.mass));
        most = most.max(impulse * mass.reciprocal());
        (impulses, masses) = (impulses + impulse, masses + mass);
    }
    let firmness = l.load(&bundle.firmness);
    let give = impulses * (l.splat(1.0) - firmness) * (masses * firmness).reciprocal();
    (most + give) * (1.0 / (timing.contact.rate * gain(timing.contact)))
}

#[inline(always)]
fn limit_force<L: Lanes>(l: L, bundle: &mut ContactBundle, closing: L::F, timing: &Timing) {
    let depth = (-l.load(&bundle.nearest)).max(l.load(&bundle.slop) * DEEP);
    let pace = closing.max(l.splat(0.0)) + depth * timing.contact.rate;
    let most = pace * (MOST_CARRIED * gain(timing.contact));
    for point in &mut bundle.points[..bundle.count] {
        let impulse = l.load(&point.impulse).min(l.load(&point.mass) * most);
        l.store(&mut point.impulse, impulse);
    }
}

/// All points keep the same share of their depth, so that the patch keeps its tilt.
#[inline(always)]
fn withhold_depth<L: Lanes>(l: L, bundle: &mut ContactBundle, sag: L::F, timing: &Timing) {
    let depth = -l.load(&bundle.nearest);
    let kept = 1.0 / (1.0 + RELEASE * timing.h * timing.substeps as f32);
    let withheld = (sag.min(depth) - compression(l, bundle, timing)) * kept;
    let (applies, share) = (withheld.positive(), withheld * depth.reciprocal());
    for point in &mut bundle.points[..bundle.count] {
        let gap = l.load(&point.gap);
        let gap = (gap - gap.min(l.splat(0.0)) * share).or_else(applies, gap);
        l.store(&mut point.first_gap, gap);
        l.store(&mut point.gap, gap);
    }
    l.store(&mut bundle.withheld, withheld.only(applies));
}
