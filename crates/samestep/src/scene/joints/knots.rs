//! Geometric stiffness, which keeps the links of a loaded chain and the knots of a taut net from twanging.
//!
//! A force F that pulls at the arm r turns a knot back with the torque F · r for each radian. With the
//! inertia I it twangs at ω² = Σ F · r / I, and substeps of h follow that only while (h ω)² < 4. A wrecking ball
//! or a flat net pulls with hundreds of times a link's weight, and it would shiver for ever. An implicit step would
//! add h² Σ F · r to the inertia, so the knot is given *ballast* (after Andrews et al., "Geometric Stiffness for
//! Real-time Constrained Multibody Dynamics", 2017).
//!
//! That makes it harder to turn. So a tree is first given shorter substeps, which falsify nothing, and ballast only
//! once those run out. A loop pulls too unevenly for that, and a net is too large.
//!
//! Where all its joints lie on one of its principal axes, turning about that moves none of them. Such a *spindle*, as
//! of a shaft or a swivel, gets no ballast, and spins as it should under any load.
//!
//! Inertia that came and went with the force would pump a linkage like a swing. So ballast is state, which
//! changes seldom, and only in ways that lose energy: it is taken on at rest, and dropped as it moves.

use super::lines::MOST_KNOT_JOINTS;
use crate::broad_phase::NONE;
use crate::math::{Vec3, max, min};
use crate::scene::{BodySet, Mechanism, Scene};
use crate::sort::order_by_key;
use crate::state::{COMMON_FACTOR, FACTORS, Mass, Motion, level_for};

/// The (h ω)² that a knot is slowed to, in a tree and in a loop. It keeps under 4, since the force is that of
/// the last step, and far under in a loop, where that leaps as it goes taut.
const TWANGS: [f32; 2] = [3.0, 0.5];
/// Joints that do not fit a loop pull without bound. So there a knot gets no more inertia than its mass would
/// have at this many times its arm.
const REACH: f32 = 4.0;
/// It drops half its ballast once it has this many times what it needs, and a tree its substeps likewise. Each change
/// loses a little energy, and a swing would else bring two in every period.
const SPARE: f32 = 8.0;
/// Joints lie on an axis if they are within this angle of it, in radians.
const ASKEW: f32 = 0.05;
/// A spindle's moment is at least this share of the ballast, or rounding in the others would swamp it.
const LEAST_SPINDLE: f32 = 1e-4;
/// A bound is widened by this factor, to cover rounding.
const SURE: f32 = 1.001;

/// A joint as one of its bodies feels it, in that body's frame.
#[derive(Clone, Copy, Default)]
struct Pull {
    /// All that are not dynamic count as one, which is `NONE`.
    neighbour: u32,
    joint: u32,
    force: Vec3,
    arm: Vec3,
}

impl Scene {
    /// Gives the dynamic members of a set in a mechanism the substeps and the ballast for their next step. They
    /// were just solved at a `level` of refinement.
    #[inline(never)]
    pub fn steady_knots(&mut self, mechanism: &Mechanism, set: &BodySet, level: u8) {
        // Most are so slack that one bound on all their joints does for all their knots.
        let [mut force, mut torque, mut arm, mut per_length] = [0.0; 4];
        for &joint in &mechanism.joints {
            let plan = self.joint_plan(joint);
            let [a, b] = plan.frames.map(|it| it.position.length_squared());
            let own = self.state.joint_rows[joint].force.length_squared();
            (force, torque) = (max(own, force), max(own * max(a, b), torque));
            (arm, per_length) = (max(max(a, b), arm), max(plan.per_length, per_length));
        }
        let [force, torque, arm] = [force, torque, arm].map(|it| it.sqrt() * SURE);
        let has_loops = mechanism.has_loops;
        for &slot in mechanism.bodies.iter().filter(|&&slot| set.node(slot).dynamic != 0) {
            let (body, motion) = (&self.bodies[slot], &self.state.motions[slot]);
            let (next, factor) = (motion.refinement(), FACTORS[usize::from(motion.refinement())]);
            let h = 1.0 / (self.state.settings().substep_rate() * factor);
            let offset = body.mass.center.taxicab_length();
            let each = (torque + force * offset) * cord_factor(arm + offset, per_length);
            let most = each * body.joints.len() as f32;
            let twang = most * body.mass.inverse_moments.max_element() * (h * h);
            let spare = if next < level && !has_loops { SPARE } else { 1.0 };
            if motion.ballast() == 0 && twang * spare <= TWANGS[usize::from(has_loops)] {
                continue;
            }
            let mut need = need(self, slot, h, has_loops);
            if !has_loops && need * spare > 1.0 {
                let next = level_for(min(factor * need.sqrt(), COMMON_FACTOR)).max(next).max(level);
                let finer = FACTORS[usize::from(next)] / factor;
                self.state.motions.edit(slot).set_refinement(next);
                need /= finer * finer;
            }
            self.trim_ballast(slot, need);
        }
    }

    /// A body's mass with some ballast.
    #[inline(never)]
    pub fn ballasted(&self, slot: u32, ballast: u16) -> Mass {
        let (body, factor) = (&self.bodies[slot], (1 << ballast) as f32);
        let (moments, mut squares) = (body.mass.moments, Vec3::ZERO);
        for &joint in &body.joints {
            let arm = body.mass.axes.inverse() * self.joint_arm(slot, joint);
            squares += arm.scale(arm);
        }
        let whole = squares.x + squares.y + squares.z;
        let moments = match (0..3).find(|&axis| whole - squares[axis] < ASKEW * ASKEW * whole) {
            Some(spindle) => {
                let least = min(moments[(spindle + 1) % 3], moments[(spindle + 2) % 3]);
                let added = min(least, f32::MAX) * (factor - 1.0);
                let mut all = moments + Vec3::splat(added);
                all[spindle] = max(moments[spindle], added * LEAST_SPINDLE);
                all
            }
            None => moments * factor,
        };
        Mass::new(body.mass.mass, body.mass.center, moments, body.mass.axes)
    }

    /// From a body's centre of mass to one of its joints, in its frame.
    fn joint_arm(&self, slot: u32, joint: u32) -> Vec3 {
        let plan = self.joint_plan(joint);
        plan.frames[usize::from(plan.bodies[1] == slot)].position - self.bodies[slot].mass.center
    }

    fn trim_ballast(&mut self, slot: u32, need: f32) {
        let motion = &self.state.motions[slot];
        let (old, mut new) = (motion.ballast(), motion.ballast());
        while new < Motion::MOST_BALLAST && ((1 << new) as f32) < need {
            new += 1;
        }
        if new > old {
            let [before, after] = [old, new].map(|it| self.ballasted(slot, it));
            let axes = self.bodies[slot].center.rotation * before.axes;
            // An infinite moment gives NaN, which is dropped in this order.
            let kept = before.moments.scale(after.inverse_moments).map(|it| min(it, 1.0));
            let motion = self.state.motions.edit(slot);
            motion.set_ballast(new);
            motion.angular = axes * (axes.inverse() * motion.angular).scale(kept);
        } else if old > 0 && need * SPARE <= (1 << old) as f32 {
            self.state.motions.edit(slot).set_ballast(old - 1);
        }
    }
}

/// What a body's inertia must be multiplied by, for substeps of `h` seconds.
fn need(scene: &Scene, slot: u32, h: f32, has_loops: bool) -> f32 {
    let (body, rows) = (&scene.bodies[slot], &scene.state.joint_rows);
    let (mass, count, allowed) = (&body.mass, body.joints.len(), TWANGS[usize::from(has_loops)]);
    // The end of a chain cannot turn without moving its own mass, and may be spinning.
    if count == 1 && !has_loops || count > MOST_KNOT_JOINTS {
        return 0.0;
    }

    let pulls = &mut [Pull::default(); MOST_KNOT_JOINTS][..count];
    for (pull, &joint) in pulls.iter_mut().zip(&body.joints) {
        let [a, b] = scene.joint_plan(joint).bodies;
        let (other, sign) = if b == slot { (a, 1.0) } else { (b, -1.0) };
        let is_dynamic = other != NONE && scene.bodies[other].is_dynamic();
        let force = if scene.joint_holds(joint) { rows[joint].force * sign } else { Vec3::ZERO };
        let force = body.center.rotation.inverse() * force;
        *pull = Pull {
            neighbour: if is_dynamic { other } else { NONE },
            joint,
            force,
            arm: scene.joint_arm(slot, joint),
        };
    }
    order_by_key(pulls, |it| (it.neighbour, it.joint));
    let (mut twang, mut reach) = (0.0, 0.0);
    // Joints to one neighbour count as one, or a door whose two hinges fight each other would get heavier.
    for alike in pulls.chunk_by(|a, b| a.neighbour == b.neighbour) {
        let force: Vec3 = alike.iter().map(|it| it.force).sum();
        let arm = alike.iter().map(|it| it.arm).sum::<Vec3>() / alike.len() as f32;
        let along = mass.axes.inverse() * force.normalized().unwrap_or(Vec3::ZERO);
        let across = mass.inverse_moments.dot(Vec3::splat(1.0) - along.scale(along));
        let across = min(across, mass.inverse_moments.max_element());
        let cords = alike.iter().filter(|_| has_loops);
        let per_length = cords.map(|it| scene.joint_plan(it.joint).per_length).fold(0.0, max);
        twang += force.dot(arm) * cord_factor(arm.length(), per_length) * across * (h * h);
        reach = max((arm * REACH).length_squared() * mass.mass * across, reach);
    }
    min(twang / allowed, if has_loops { reach } else { f32::MAX })
}

/// The factor on F · r for a knot that hangs on a cord in a loop. As the knot turns, the cord swings the other way
/// and pulls more askew, the more so the shorter it is. The body at its far end may do as much again.
fn cord_factor(arm: f32, per_length: f32) -> f32 {
    1.0 + 2.0 * arm * per_length
}
