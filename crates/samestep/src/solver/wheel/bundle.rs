//! Eight wheels that share no dynamic body, and their way from the state and back.

use std::f32::consts::TAU;

use crate::def::Controls;
use crate::islands::Edge;
use crate::math::{Quat, Vec3, max, min};
use crate::simd::{BUNDLE, Float, Wide, Wide3, put};
use crate::solver::context::Context;
use crate::solver::gather::Ends;
use crate::solver::row::Pair;
use crate::state::WheelRow;

/// The gap of a wheel with no road, in metres.
pub(super) const FAR: f32 = 1e6;

/// The speed of a point of the vehicle along a direction, less that of the ground.
#[derive(Default)]
pub(super) struct Row {
    pub direction: Wide3,
    pub angular: [Wide3; 2],
    /// What a unit of impulse does to each body's velocity and spin.
    pub responses: [[Wide3; 2]; 2],
    /// What it adds to the speed.
    pub inverse_mass: Wide,
    pub mass: Wide,
}

#[derive(Default)]
pub(super) struct WheelBundle {
    pub lanes: usize,
    /// Each one's vehicle, and its index there.
    pub wheels: [(u32, usize); BUNDLE],
    /// The vehicle and the ground.
    pub ends: [Ends; 2],

    /// In the body's axes: from its centre of mass to the hub at full droop, and the steered frame.
    pub mount: Wide3,
    pub frame: [Wide; 4],
    pub radius: Wide,
    pub travel: Wide,
    pub stiffness: Wide,
    pub damping: Wide,
    pub inertia: Wide,
    pub rolling_resistance: Wide,
    /// What the controls ask for. The top speed is negative in reverse, and `anti_lock` is 1 or 0.
    pub drive_torque: Wide,
    pub top_speed: Wide,
    pub brake_torque: Wide,
    pub anti_lock: Wide,

    /// As the step began: the arms from both centres of mass to that hub, the normal and the gap.
    pub arms: [Wide3; 2],
    pub normal: Wide3,
    pub first_gap: Wide,
    pub surface_velocity: Wide3,
    pub friction: Wide,
    /// The thickness of the litter that it is on.
    pub crush: Wide,

    /// As in a [`WheelRow`], but the impulses are for one of this step's substeps, and the load is their sum.
    pub impulses: [Wide; 4],
    pub load: Wide,
    pub slip: [Wide; 2],
    pub angle: Wide,
    pub spin: Wide,
    pub compression: Wide,

    /// The rest is for one substep. The rows are along the normal, forward and to the right.
    pub rows: [Row; 3],
    pub belt: [Wide; 2],
    pub gap: Wide,
    pub cosine: Wide,
    /// How far the tyre yields past the top of its travel.
    pub wrap: Wide,
    /// The spin that it would have without its tyre and its brakes.
    pub free_spin: Wide,
}

impl WheelBundle {
    /// Gives a wheel the next lane.
    pub fn add(&mut self, edge: &Edge, pair: Pair, context: &Context) {
        let (scene, slot, index) = (context.scene, edge.slot, usize::from(edge.class));
        let lane = self.lanes % BUNDLE;
        (self.lanes, self.wheels[lane]) = (lane + 1, (slot, index));
        for (side, ends) in self.ends.iter_mut().enumerate() {
            ends.index[lane] = pair.rows[side];
            ends.dynamic[lane] = if pair.yields[side] { pair.rows[side] } else { 0 };
        }

        let (body, wheels) = (&scene.bodies[slot], &scene.state.bodies[slot].wheels);
        let (def, state) = (&wheels[index], &scene.state.vehicles[slot][index]);
        let mount = def.pose.position - body.mass.center;
        let arm = body.center.rotation * mount;
        let (hub, road) = (body.center.position + arm, scene.road_now(&state.road));
        let ground = scene.body_of(state.road.what).filter(|_| edge.ends[1] != 0);
        let ground_arm = ground.map_or(Vec3::ZERO, |it| hub - scene.bodies[it].center.position);
        put(&mut self.mount, lane, mount);
        put(&mut self.arms[0], lane, arm);
        put(&mut self.arms[1], lane, ground_arm);
        put(&mut self.normal, lane, road.map_or(Vec3::ZERO, |it| it.1));
        put(&mut self.surface_velocity, lane, state.road.surface_velocity);
        let frame = def.pose.rotation * Quat::from_axis_angle(Vec3::Y, -state.motion.steer);
        for at in 0..4 {
            self.frame[at].0[lane] = frame.to_array()[at];
            self.impulses[at].0[lane] = state.impulses[at] / context.timing.factor;
        }

        let rates = def.rates(min(body.mass.mass, 1e15) / wheels.len() as f32);
        let litter = ground.filter(|&it| scene.is_litter_to(slot, it)).map(|it| &scene.bodies[it]);
        let Controls { throttle, brake, hand_brake, .. } =
            Controls::from_numbers(state.motion.controls);
        let hand_brake = if def.hand_brake { hand_brake } else { 0.0 };
        self.radius.0[lane] = def.radius;
        self.travel.0[lane] = def.travel;
        self.stiffness.0[lane] = rates.stiffness;
        self.damping.0[lane] = rates.damping;
        self.inertia.0[lane] = rates.inertia;
        self.rolling_resistance.0[lane] = def.rolling_resistance;
        self.drive_torque.0[lane] = throttle * rates.drive_torque;
        self.top_speed.0[lane] = def.top_speed.copysign(throttle);
        self.brake_torque.0[lane] = max(brake, hand_brake) * rates.brake_torque;
        self.anti_lock.0[lane] = (def.anti_lock && hand_brake == 0.0).into();
        self.first_gap.0[lane] = road.map_or(FAR, |(touching, normal)| normal.dot(hub - touching));
        self.friction.0[lane] = state.road.friction;
        self.crush.0[lane] = litter.map_or(0.0, |it| 2.0 * it.thickness);
        self.angle.0[lane] = state.motion.angle;
        self.spin.0[lane] = state.motion.spin;
    }

    /// A wheel's row once the step is done.
    pub fn result(&self, lane: usize, context: &Context) -> WheelRow {
        let ((slot, index), angle) = (self.wheels[lane], self.angle.0[lane]);
        let mut row = context.scene.state.vehicles[slot][index];
        for (kept, impulse) in row.impulses.iter_mut().zip(&self.impulses) {
            *kept = (impulse.0[lane] * context.timing.factor).sanitized();
        }
        row.load = (self.load.0[lane] / context.set.interval.dt).sanitized();
        row.slip = [self.slip[0].0[lane].sanitized(), self.slip[1].0[lane].sanitized()];
        row.motion.angle = (angle - TAU * libm::roundf(angle / TAU)).sanitized();
        row.motion.spin = self.spin.0[lane].sanitized();
        row.motion.compression = self.compression.0[lane].sanitized();
        row
    }
}
