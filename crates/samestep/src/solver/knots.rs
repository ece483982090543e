//! Geometric stiffness, which keeps the knots of a taut net from twanging.
//!
//! A force F that pulls at the arm r turns a knot back with the torque F r for each radian. With the
//! inertia I it twangs at ω² = Σ F r / I, and substeps of h follow that only while (h ω)² < 4. A flat net
//! pulls with a hundred times its weight, and would shiver for ever. An implicit step would add h² Σ F r
//! to the inertia, so the knot is given that much (after Andrews et al., "Geometric Stiffness for
//! Real-time Constrained Multibody Dynamics", 2017). It slows only the twang, and damps nothing.

use crate::broad_phase::NONE;
use crate::math::{max, min};
use crate::scene::{MOST_KNOT_JOINTS, Scene};

/// A twang is counted in whole units of one over this, so that the order of the joints is of no account.
const UNITS: f32 = 1024.0;

/// The share of its inverse inertia that a body in a net keeps, for substeps of `h` seconds.
#[inline(never)]
pub(super) fn nimbleness(scene: &Scene, slot: u32, h: f32) -> f32 {
    let body = &scene.bodies[slot];
    if body.joints.len() > MOST_KNOT_JOINTS {
        return 1.0;
    }
    let arm = |joint: u32| {
        let plan = scene.joint_plan(joint);
        plan.frames[usize::from(plan.bodies[1] == slot)].position.distance(body.mass.center)
    };
    let yielding = body.mass.inverse_moments.min_element();
    let twang = |&joint: &u32| {
        let torque = scene.state.joint_rows[joint].force.length() * arm(joint);
        u64::from((torque * (yielding * h * h * UNITS)) as u32)
    };
    if body.joints.iter().map(twang).sum::<u64>() <= UNITS as u64 {
        return 1.0;
    }
    let threads = || body.joints.iter().filter(|&&joint| is_thread(scene, slot, joint));
    let total = threads().map(twang).sum::<u64>() as f32 / UNITS;
    // Joints that do not fit pull without bound, so it gets no more than its mass would have a link away.
    let link = 2.0 * threads().map(|&joint| arm(joint)).fold(0.0, max);
    1.0 / max(min(total, body.mass.mass * link * link * yielding), 1.0)
}

/// Whether a joint leaves a body free to turn every way against its neighbour. A door on two hinges that
/// fight each other cannot twang, and must not get heavier.
fn is_thread(scene: &Scene, slot: u32, joint: u32) -> bool {
    let neighbour = |joint: u32| {
        let [a, b] = scene.joint_plan(joint).bodies;
        Some(a ^ b ^ slot).filter(|&other| other != NONE && scene.bodies[other].is_dynamic())
    };
    let is_beside = |&other: &u32| other != joint && neighbour(other) == neighbour(joint);
    scene.joint_holds(joint)
        && scene.joint_plan(joint).is_ball()
        && !scene.bodies[slot].joints.iter().any(is_beside)
}
