//! The first stage of a step: settles each body's velocity, and what it may reach.

use super::{BodySet, Interval, RUN, Scene};
use crate::broad_phase::{Course, Proxy, Stride};
use crate::def::{BodyKind, Gait};
use crate::math::{Quat, Vec3, min};
use crate::state::{FACTORS, Motion};

impl Scene {
    pub fn predict(&mut self, set: &mut BodySet) {
        self.update_mechanisms();
        self.broad_phase.begin_batch();
        for run in set.slots().chunks(RUN) {
            self.prefetch_proxies(run);
            self.predict_motion(run, set.interval);
            run.iter().for_each(|&slot| self.predict_boxes(slot));
        }
        self.find_pairs();
        if std::mem::take(&mut self.bodies.any_slept) {
            self.broad_phase.pairs.deactivate_sleepers(|body| self.bodies[body].is_awake());
        }
        if !set.interval.is_tick() {
            self.invite_kinematic(set, 0);
        }
    }

    /// Shows a kinematic body where it is as an interval begins. The state keeps its pose until the tick
    /// ends, and the broad phase keeps covering all of its path.
    pub(super) fn pose_kinematic(&mut self, slot: u32, interval: Interval) {
        let (body, motion) = (&mut self.bodies[slot], &self.state.motions[slot]);
        let (mut center, time) = (body.center_at(motion.pose), interval.index as f32 * interval.dt);
        if interval.index > 0 {
            center.position = center.position + motion.linear * time;
            center.rotation = Quat::from_rotation_vector(motion.angular * time) * center.rotation;
        }
        self.motion_bounds.count(slot, body.center, center, body.extent);
        (body.center, body.travel, body.turn) =
            (center, motion.linear * interval.dt, motion.angular * interval.dt);
        body.spin_travel = min(body.turn.length(), 2.0) * body.spin_reach;
        self.broad_phase.for_each_fitted(body, |proxy| {
            proxy.tight = proxy.bounds(center);
            proxy.predicted = body.predicted_box(proxy).in_world(center.position);
        });
    }

    #[inline]
    fn predict_motion(&mut self, slots: &[u32], interval: Interval) {
        for &slot in slots {
            let velocity = match self.bodies[slot].kind {
                BodyKind::Fixed => (Vec3::ZERO, Vec3::ZERO),
                BodyKind::Kinematic => self.steer(slot, interval.dt),
                BodyKind::Dynamic => {
                    let (velocity, motion) = (self.restrained(slot), self.state.motions.edit(slot));
                    (motion.linear, motion.angular) = velocity;
                    velocity
                }
            };
            self.expect_motion(slot, velocity, interval);
        }
    }

    /// Predicts an awake dynamic body's motion in the coming tick, without a write to the state.
    pub fn foresee(&mut self, slot: u32) {
        self.expect_motion(slot, self.restrained(slot), Interval::tick(self.state.settings()));
    }

    #[inline(always)]
    fn expect_motion(&mut self, slot: u32, (linear, angular): (Vec3, Vec3), interval: Interval) {
        let (settings, dt, mut fall) = (self.state.settings(), interval.dt, Vec3::ZERO);
        if self.bodies[slot].is_dynamic() {
            fall = (self.acceleration(slot) * interval.fall_time()).capped(settings.max_speed * dt);
        }
        let rocks = self.may_rock(slot);
        let (body, turn) = (&mut self.bodies[slot], angular * dt);
        (body.travel, body.turn, body.fall) = (linear * dt, turn, fall);
        if rocks && body.lead == 0.0 {
            self.motion_bounds.invalidate(slot);
        }
        let motion = &self.state.motions[slot];
        body.bluntness = motion.bluntness(settings.tick_rate);
        let factor = FACTORS[usize::from(motion.refinement())];
        let substeps = interval.substeps_at(settings, factor);
        body.lead = if rocks { 0.5 - 0.5 / substeps as f32 } else { 0.0 };
        body.spin_travel = min(turn.length(), 2.0) * body.spin_reach;
    }

    /// Whether a body has so few contacts that it may rock on them. Turning does not move a ball's point of
    /// contact away from under its centre.
    #[inline]
    pub fn may_rock(&self, slot: u32) -> bool {
        let body = &self.bodies[slot];
        self.state.motions[slot].is(Motion::LOOSE) && body.is_dynamic() && body.spin_reach > 0.0
    }

    #[inline]
    fn predict_boxes(&mut self, slot: u32) {
        let body = &self.bodies[slot];
        self.motion_bounds.look_ahead(slot, body);
        self.broad_phase.for_each_fitted(body, |proxy| {
            proxy.predicted = body.predicted_box(proxy).in_world(body.center.position);
        });
        let stride = || Stride {
            travel: body.travel + body.fall,
            turn: body.turn.length(),
            // A slow pair gets its contact from as far as a fall, whichever way that lies.
            stray: body.fall.length(),
            is_expected: true,
        };
        let flies = body.flies(body.travel.length_squared());
        self.broad_phase.cover_body(body, stride, |broad_phase, id| {
            let &Proxy { predicted, orbit, margin, .. } = broad_phase.proxy(id);
            if flies {
                // The narrow phase passes a pair by well within this.
                let reach = orbit + 2.0 * (margin + body.fall.taxicab_length());
                let course = Course::through(body.center.position, |time| body.travel * time);
                broad_phase.fly(id, &course.widened(reach));
            } else {
                broad_phase.land(id);
            }
            broad_phase.cover(id, predicted, body.travel);
        });
    }

    /// What gravity and forces do to a dynamic body. Nothing moves an infinite mass.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn acceleration(&self, slot: u32) -> Vec3 {
        let (row, mass) = (&self.state.bodies[slot], self.bodies[slot].mass.mass);
        let mut acceleration = self.gravity_on(slot);
        if let Some(load) = self.state.loads.get(slot) {
            acceleration += load.force.capped(MAX_ACCELERATION * mass) / mass;
        }
        if mass.is_finite() { unlocked(acceleration, row.locks.translation) } else { Vec3::ZERO }
    }

    /// A character falls against its own up.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn gravity_on(&self, slot: u32) -> Vec3 {
        let (row, gravity) = (&self.state.bodies[slot], self.state.settings().gravity);
        let own = |gait: &Gait| self.up(slot) * -gait.gravity.unwrap_or(gravity.length());
        row.gait.as_deref().map_or(gravity, own) * row.gravity_factor
    }

    /// Gives a kinematic body the velocity that takes it to its target. Doing so again changes nothing.
    pub fn steer(&mut self, slot: u32, dt: f32) -> (Vec3, Vec3) {
        let (body, motion) = (&self.bodies[slot], self.state.motions.edit(slot));
        if let Some(&target) = self.state.targets.get(slot) {
            motion.linear = (body.center_at(target).position - body.center.position) / dt;
            motion.angular =
                (target.rotation * body.center.rotation.inverse()).to_rotation_vector() / dt;
            motion.flags |= Motion::DRIVEN;
        } else if motion.is(Motion::DRIVEN) {
            (motion.linear, motion.angular) = (Vec3::ZERO, Vec3::ZERO);
            motion.flags &= !Motion::DRIVEN;
        }
        (motion.linear, motion.angular)
    }

    /// A dynamic body's velocity and spin, within its locks and caps.
    #[inline]
    fn restrained(&self, slot: u32) -> (Vec3, Vec3) {
        let (row, settings) = (&self.state.bodies[slot], self.state.settings());
        let motion = &self.state.motions[slot];
        let linear = unlocked(motion.linear, row.locks.translation)
            .capped(min(row.max_speed, settings.max_speed));
        let angular = unlocked(motion.angular, row.locks.rotation)
            .capped(min(row.max_spin, settings.max_spin));
        (linear, angular)
    }
}

/// In m/s²: enough to reach any speed cap within a substep, and safe to square.
const MAX_ACCELERATION: f32 = 1e10;

#[inline]
pub(crate) fn unlocked(v: Vec3, [x, y, z]: [bool; 3]) -> Vec3 {
    Vec3::new(if x { 0.0 } else { v.x }, if y { 0.0 } else { v.y }, if z { 0.0 } else { v.z })
}
