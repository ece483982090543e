//! How far a row may stray in a substep before its island gets more of them. A row's *strictness* is one
//! over that.

use super::bundle::{BlockBundle, BlockData};
use crate::broad_phase::NONE;
use crate::math::{clamp, max, min};
use crate::scene::{LinkPattern, Pattern, RowPlan};
use crate::simd::{Float, Lanes, V3, take};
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

/// What rounding may add to a gap, as a share of the lengths that it is worked out from.
const ROUNDING: f32 = 3.0 * f32::EPSILON;

/// The (h ω)² that one cord may have. With four on each knot, a net is unstable from 1.
const TWANG_TOLERANCE: f32 = 0.5;

/// The length that a joint's tolerances are shares of.
#[inline(always)]
pub(super) fn joint_size(smaller_body: f32, link: impl FnOnce() -> f32) -> f32 {
    let [least, most] = LEAST_SIZES;
    if smaller_body < most { max(smaller_body, clamp(link(), least, most)) } else { smaller_body }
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

impl BlockBundle {
    /// The furthest that a lane's rows have strayed in a substep, in tolerances.
    ///
    /// The lines of a net close so little in a short substep that mere rounding would pass for a wide gap. It would ask
    /// for ever shorter ones, and never let them go. So that much is left out while the net `swings`. One that has
    /// calmed down soon sleeps, which changes of level would keep it from.
    pub(super) fn stray(&mut self, lane: usize, swings: impl FnOnce() -> bool) -> f32 {
        let (pattern, data) = self.parts();
        let is_discounted = pattern.partial && data.is_refined && swings();
        let links = if is_discounted { &pattern.links[..] } else { &[] };
        let rounding = |link: &LinkPattern| {
            let frames = &data.frames[link.ends.start / 2];
            let shift = &data.placements[pattern.ends[link.ends.start + 1] as usize].shift;
            let terms = [&frames.offset, &frames.anchors[0], &frames.anchors[1], shift];
            let size: f32 = terms.iter().map(|it| take(it, lane).length()).sum();
            ROUNDING * size * data.rows[link.rows.start].strictness.0[lane]
        };
        let stray = data.error.0[lane] - links.iter().map(rounding).fold(0.0, max);
        // NaN is kept, in this order.
        max(0.0, stray)
    }
}

impl BlockData {
    /// Notes how near its ropes and rods come to twanging faster than substeps can follow, in tolerances.
    ///
    /// A tension F in a cord of length L draws its ends into line at ω² = F (1/m₁ + 1/m₂) / L. In a taut net
    /// that is too fast long before any joint strays, and it would shiver for ever. Ballast, which helps
    /// against turning (`scene/joints/knots.rs`), would here make the net heavier.
    #[inline(always)]
    pub(super) fn watch_cords<L: Lanes>(&mut self, l: L, pattern: &Pattern, h: f32) {
        for &row in &pattern.cords {
            let mut yielding = l.splat(0.0);
            for &body in &pattern.term_bodies[pattern.rows[row].terms.clone()] {
                if let Some(inverse_mass) = self.system.inverse_masses.get(body as usize) {
                    let V3 { x, y, z } = l.load3(&inverse_mass.0[0]);
                    yielding = yielding + x.max(y).max(z);
                }
            }
            let length = l.load(&self.rows[row].value).max(l.splat(LEAST_SIZES[0]));
            let twang = l.load(&self.impulses[row]).abs() * h * yielding / length;
            let most = l.load(&self.tautness).max(twang * (1.0 / TWANG_TOLERANCE));
            l.store(&mut self.tautness, most);
        }
    }
}
