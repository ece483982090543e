//! How far a row may stray in a substep before its island gets more of them. A row's *strictness* is one
//! over that.

use crate::broad_phase::NONE;
use crate::math::{clamp, max, min};
use crate::scene::RowPlan;
use crate::solver::context::Context;

/// A joint may stray by this share of the size of its smaller body...
const LINEAR_TOLERANCE: f32 = 0.01;
/// ...and by this many radians. Neither is easy to see.
const ANGULAR_TOLERANCE: f32 = 0.015;
/// A body that is smaller than its link, such as a knot or the cross in a universal joint, is given the
/// link's size, within these bounds in metres.
const LEAST_SIZES: [f32; 2] = [0.01, 0.05];

/// A spring that strays stores energy that nothing gave it. It may store this much for each kilogram and
/// metre of its lighter body, in J: enough to lift that body by a third of its tolerance...
const STORED_TOLERANCE: f32 = 0.03;
/// ...in this gravity or more, in m/s²...
const EARTH: f32 = 9.8;
/// ...and in less, this share of its bodies' kinetic energy, if that is more than the lift.
const KINETIC_SHARE: f32 = 0.002;
/// However stiff, it is held to no less than this share of the other tolerances, or a tenth of that
/// without weight, which is still above rounding.
const STRICTEST_SPRING: f32 = 0.02;

/// The length that a joint's tolerances are shares of.
#[inline(always)]
pub(super) fn joint_size(smaller_body: f32, link: f32) -> f32 {
    max(smaller_body, clamp(link, LEAST_SIZES[0], LEAST_SIZES[1]))
}

/// For a distance and for an angle, given the joint's `size`.
#[inline(always)]
pub(super) fn strictness(size: f32) -> [f32; 2] {
    [1.0 / (LINEAR_TOLERANCE * size), 1.0 / ANGULAR_TOLERANCE]
}

/// For a spring of a joint whose rigid rows have the `usual` strictness.
pub(super) fn spring_strictness(
    context: &Context,
    joint: u32,
    spring: &RowPlan,
    size: f32,
    usual: f32,
) -> f32 {
    let (scene, mut lightest, mut kinetic) = (context.scene, f32::MAX, 0.0);
    let bodies = scene.joint_plan(joint).bodies.into_iter();
    for slot in bodies.filter(|&slot| slot != NONE && scene.bodies[slot].is_dynamic()) {
        let (mass, speed) = (scene.bodies[slot].mass.mass, scene.state.motions[slot].linear);
        lightest = min(mass, lightest);
        kinetic += if mass.is_finite() { 0.5 * mass * speed.length_squared() } else { 0.0 };
    }
    let lift = STORED_TOLERANCE * lightest * size;
    let gravity = scene.state.settings().gravity.length();
    let share = clamp(max(KINETIC_SHARE * kinetic / lift, gravity / EARTH), 1e-6, 1.0);
    // A damper slows the closing, so what strays in each substep adds up over this many.
    let substeps = 1.0 + spring.damping / (spring.stiffness * context.timing.h);
    let by_energy = substeps * (spring.stiffness / (2.0 * (lift * share))).sqrt();
    min(max(usual, by_energy), usual / (STRICTEST_SPRING * max(share.sqrt(), 0.1)))
}
