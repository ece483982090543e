//! A wheel on the plane that its cast found: a spring, a bump stop and a tyre.
//!
//! The wheel has no body. Its rows act between the vehicle and the ground, at the point of contact, and
//! are worked out anew in each substep, since a car turns and a road may.
//!
//! **The suspension** runs at an angle with the cosine c to the road's normal. A gap g along the normal is
//! then a compression of −g / c, so along the normal the spring and the damper are 1 / c² times as strong.
//! They are integrated implicitly, as a joint's are. At the top of the travel a contact takes over.
//! If that were rigid against a kerb, it would throw the car up along the edge's normal. So the tyre is taken
//! to wrap round what it rolls into, and to crush litter. It is then lifted out, which gives the car no speed.
//!
//! **The tyre** grips without slip up to μ times its load, with one budget for both directions. The wheel's
//! spin ω is a further unknown, with the inertia I, and its brake gives it an impulse β, up to B:
//!
//! ```text
//! v = v₀ + λ / m        ω = ω₀ + (β − λ R) / I        v = ω R unless it skids
//! ```
//!
//! A wheel is so much lighter than its car that taking turns between tyre and brake would not converge.
//! So they are solved together: the wheel is taken to be locked, and if that needs more than B, to roll
//! with all of B. A skid's friction opposes the slip that is left, so that slip is −s λ for one s ≥ 0 in both
//! directions. Newton's method on 1 / |λ|, which is nearly linear in s, finds the one that fits the budget.

use std::f32::consts::TAU;

use super::bodies::Velocity;
use super::context::{Context, Pass};
use super::gather::BodyRows;
use super::row::{Pair, Row, in_order};
use super::softness::{MAX_PUSH_SPEED, Timing};
use crate::def::{Controls, Wheel, WheelRates};
use crate::islands::Edge;
use crate::math::{Quat, Vec3, clamp, max, min};
use crate::simd::Float;
use crate::state::{State, WheelRow};

/// An anti-lock brake keeps a skidding wheel rolling at this share of the road's speed.
const ANTI_LOCK: f32 = 0.85;
const SKID_STEPS: usize = 4;
/// A tyre yields by as much as the road rises under it in this many seconds, and at most this many radii.
const WRAP_TIME: f32 = 0.04;
const MAX_WRAP: f32 = 0.5;
/// The gap of a wheel with no road, in metres.
const FAR: f32 = 1e6;
/// Places in [`WheelRow::impulses`].
const SPRING: usize = 0;
const STOP: usize = 1;
const FORWARD: usize = 2;
const RIGHT: usize = 3;

struct Rolling {
    slot: u32,
    index: usize,
    pair: Pair,
    def: Wheel,
    rates: WheelRates,
    /// Its impulses are for one of this step's substeps, and its load is the sum of them.
    state: WheelRow,
    /// In the body's axes: from its centre of mass to the hub at full droop, and the steered frame.
    mount: Vec3,
    frame: Quat,
    /// As the step began: the arms from both centres of mass to that hub, the normal and the gap.
    arms: [Vec3; 2],
    normal: Vec3,
    first_gap: f32,
    /// The thickness of the litter that it is on.
    crush: f32,
    /// The rest is for one substep. The rows are along the normal, forward and to the right.
    rows: [Row; 3],
    belt: [f32; 2],
    gap: f32,
    cosine: f32,
    /// How far the tyre yields past the top of its travel.
    wrap: f32,
    /// The spin that it would have without its tyre and its brakes.
    free_spin: f32,
}

/// A shard's wheels.
#[derive(Default)]
pub(super) struct Wheels {
    edges: Vec<Edge>,
    wheels: Vec<Rolling>,
}

/// Each with the shard's row for its vehicle, that one's slot, and its index.
#[derive(Default)]
pub(super) struct SolvedWheels(Vec<(u32, u32, usize, WheelRow)>);

impl Wheels {
    pub fn prepare(&mut self, edges: impl Iterator<Item = Edge>, context: &Context) {
        in_order(edges, &mut self.edges);
        self.wheels.clear();
        self.wheels.extend(self.edges.iter().map(|edge| Rolling::new(edge, context)));
    }

    pub fn run(&mut self, pass: Pass, timing: &Timing, rows: &BodyRows) {
        for wheel in &mut self.wheels {
            let mut velocities = wheel.pair.velocities(rows);
            match pass {
                Pass::WarmStart { .. } => wheel.warm_start(rows, &mut velocities, timing.h),
                Pass::Settle => {}
                Pass::Solve | Pass::Relax => {
                    wheel.bear(&mut velocities, timing, pass == Pass::Solve);
                    wheel.grip(&mut velocities, timing.h);
                }
            }
            if pass == Pass::Relax {
                wheel.end_substep(rows, timing.h);
            }
            wheel.pair.set_velocities(rows, velocities);
        }
    }

    pub fn collect(&self, context: &Context, solved: &mut SolvedWheels) {
        solved.0.clear();
        solved.0.extend(self.wheels.iter().map(|wheel| {
            let mut row = wheel.state;
            row.impulses = row.impulses.map(|it| (it * context.timing.factor).sanitized());
            row.load = (row.load / context.set.interval.dt).sanitized();
            row.slip = row.slip.map(Float::sanitized);
            let motion = &mut row.motion;
            motion.angle -= TAU * libm::roundf(motion.angle / TAU);
            [motion.angle, motion.spin, motion.compression] =
                [motion.angle, motion.spin, motion.compression].map(Float::sanitized);
            (wheel.pair.rows[0], wheel.slot, wheel.index, row)
        }));
    }
}

impl SolvedWheels {
    pub fn store(&self, state: &mut State, counts: impl Fn(u32) -> bool) {
        for &(_, slot, index, row) in self.0.iter().filter(|it| counts(it.0)) {
            state.vehicles.edit(slot)[index] = row;
        }
    }
}

impl Rolling {
    fn new(edge: &Edge, context: &Context) -> Self {
        let (scene, slot, index) = (context.scene, edge.slot, usize::from(edge.class));
        let (body, wheels) = (&scene.bodies[slot], &scene.state.bodies[slot].wheels);
        let (def, mut state) = (wheels[index], scene.state.vehicles[slot][index]);
        (state.impulses, state.load) = (state.impulses.map(|it| it / context.timing.factor), 0.0);
        let mount = def.pose.position - body.mass.center;
        let arm = body.center.rotation * mount;
        let (hub, road) = (body.center.position + arm, scene.road_now(&state.road));
        let ground = scene.body_of(state.road.what).filter(|_| edge.ends[1] != 0);
        let carried = min(body.mass.mass, 1e15) / wheels.len() as f32;
        let litter = ground.filter(|&it| scene.is_litter_to(slot, it)).map(|it| &scene.bodies[it]);
        Self {
            slot,
            index,
            pair: Pair::new(context, edge),
            rates: def.rates(carried),
            crush: litter.map_or(0.0, |it| 2.0 * it.thickness),
            wrap: 0.0,
            mount,
            frame: def.pose.rotation * Quat::from_axis_angle(Vec3::Y, -state.motion.steer),
            arms: [arm, ground.map_or(Vec3::ZERO, |it| hub - scene.bodies[it].center.position)],
            normal: road.map_or(Vec3::ZERO, |it| it.1),
            first_gap: road.map_or(FAR, |(touching, normal)| normal.dot(hub - touching)),
            def,
            state,
            rows: Default::default(),
            belt: [0.0; 2],
            gap: FAR,
            cosine: 1.0,
            free_spin: 0.0,
        }
    }

    /// Brings the gap up to the bodies' travel. Gives the arms to the hub at full droop, and the normal.
    fn measure(&mut self, rows: &BodyRows) -> ([Vec3; 2], Vec3) {
        let [(_, own, body), (_, ground, _)] = self.pair.rows.map(|row| rows.body(row));
        let arm = body.rotation * self.mount;
        let moved = (own.shift - ground.shift) + (arm - self.arms[0]);
        let normal = self.normal + ground.turn.cross(self.normal);
        self.cosine = normal.dot(body.rotation * (self.frame * Vec3::Y));
        self.gap = self.first_gap + normal.dot(moved - ground.turn.cross(self.arms[1]));
        if self.cosine < 0.5 * Wheel::STEEPEST {
            (self.gap, self.cosine) = (FAR, 1.0);
        }
        self.state.motion.compression = clamp(-self.gap / self.cosine, 0.0, self.def.travel);
        ([arm, self.arms[1] + moved], normal)
    }

    fn warm_start(&mut self, rows: &BodyRows, velocities: &mut [Velocity; 2], h: f32) {
        let (arms, normal) = self.measure(rows);
        let (Wheel { radius, top_speed, .. }, motion) = (self.def, self.state.motion);
        let throttle = Controls::from_numbers(motion.controls).throttle;
        let pace = max(motion.spin * radius * 1.0_f32.copysign(throttle) / top_speed, 0.0);
        let torque = throttle * self.rates.drive_torque * max(1.0 - pace * pace, 0.0);
        self.free_spin = motion.spin + torque * h / self.rates.inertia;

        let frame = rows.body(self.pair.rows[0]).2.rotation * self.frame;
        let (up, axle) = (frame * Vec3::Y, frame * Vec3::X);
        let Some(forward) = normal.cross(axle).normalized().filter(|_| self.gap < FAR) else {
            (self.rows, self.state.impulses, self.gap) = (Default::default(), [0.0; 4], FAR);
            return;
        };
        let (right, down) =
            (forward.cross(normal), up * motion.compression - axle.cross(forward) * radius);
        // Taken halfway through the substep, the arm keeps a parked car from spiralling off a turning ferry.
        let ahead = (velocities[0].linear - velocities[1].linear) * (0.5 * h);
        let arms = [arms[0] + down, arms[1] + down + ahead];
        self.rows = [normal, forward, right].map(|way| Row::new(self.pair, rows, way, arms));
        let rise = -normal.dot((velocities[0].linear - velocities[1].linear).reject_from(up));
        self.wrap = self.crush + clamp(rise * WRAP_TIME, 0.0, MAX_WRAP * radius);
        self.belt = [forward, right].map(|way| way.dot(self.state.road.surface_velocity));
        let impulses = self.state.impulses;
        self.rows[0].apply(velocities, impulses[SPRING] + impulses[STOP]);
        self.rows[1].apply(velocities, impulses[FORWARD]);
        self.rows[2].apply(velocities, impulses[RIGHT]);
    }

    /// Solves the spring and the bump stop. With `bias`, a wheel that is past its stop is pushed back.
    fn bear(&mut self, velocities: &mut [Velocity; 2], timing: &Timing, bias: bool) {
        let (row, impulses, h) = (&self.rows[0], &mut self.state.impulses, timing.h);
        let per_slant = h / (self.cosine * self.cosine);
        let (stiffness, damping) =
            (self.rates.stiffness * per_slant, self.rates.damping * per_slant);
        let (drag, free) =
            (damping + stiffness * h, row.speed(velocities) - impulses[SPRING] * row.inverse_mass);
        let spring = (-stiffness * self.gap - drag * free) / (1.0 + drag * row.inverse_mass);
        let spring = if self.gap < 0.0 { max(spring, 0.0) } else { 0.0 };
        row.apply(velocities, spring - std::mem::replace(&mut impulses[SPRING], spring));

        let room = self.gap + (self.def.travel + self.wrap) * self.cosine;
        if impulses[STOP] == 0.0
            && room + h * 2.0 * min(min(free, row.speed(velocities)), 0.0) > 0.0
        {
            return;
        }
        let (aim, scale) = match (room > 0.0, bias) {
            (true, true) => (-room / h, 1.0),
            (false, true) => {
                (min(-room * timing.contact.rate, MAX_PUSH_SPEED), timing.contact.mass_scale)
            }
            (_, false) => (-max(room + h * min(free, 0.0), 0.0) / h, 1.0),
        };
        let stop = max(scale * (impulses[STOP] + row.mass * (aim - row.speed(velocities))), 0.0);
        row.apply(velocities, stop - std::mem::replace(&mut impulses[STOP], stop));
    }

    /// Solves the tyre and the brakes.
    fn grip(&mut self, velocities: &mut [Velocity; 2], h: f32) {
        let ([_, forward, right], WheelRow { impulses, motion, slip, road, .. }) =
            (&self.rows, &mut self.state);
        let (radius, inertia, load) =
            (self.def.radius, self.rates.inertia, impulses[SPRING] + impulses[STOP]);
        let Controls { brake, hand_brake, .. } = Controls::from_numbers(motion.controls);
        let hand_brake = if self.def.hand_brake { hand_brake } else { 0.0 };
        let most = max(brake, hand_brake) * self.rates.brake_torque * h
            + self.def.rolling_resistance * load * radius;
        let to_reach = |spin: f32, along: f32| along * radius + inertia * (spin - self.free_spin);

        let coasting =
            forward.speed(velocities) - self.belt[0] - impulses[FORWARD] * forward.inverse_mass;
        let drifting =
            right.speed(velocities) - self.belt[1] - impulses[RIGHT] * right.inverse_mass;
        // The impulses that leave a slip of −`slack` times themselves, and the inverse masses that they meet.
        let solve = |slack: f32| {
            let mut gives =
                [forward, right].map(|it| max(it.inverse_mass + slack, f32::MIN_POSITIVE));
            let mut along = -coasting / gives[0];
            let locking = to_reach(0.0, along);
            if locking.abs() > most {
                gives[0] += radius * radius / inertia;
                along = ((self.free_spin + most.copysign(locking) / inertia) * radius - coasting)
                    / gives[0];
            }
            (Vec3::new(along, -drifting / gives[1], 0.0), gives)
        };
        let (budget, mut slack, mut impulse) = (road.friction * load, 0.0, Vec3::ZERO);
        for _ in 0..if budget > 0.0 && forward.mass * right.mass > 0.0 { SKID_STEPS } else { 0 } {
            let gives;
            (impulse, gives) = solve(slack);
            let skids = slack > 0.0 || impulse.length_squared() > budget * budget;
            let Some(way) = skids.then(|| impulse.normalized()).flatten() else { break };
            let slope = way.x * way.x / gives[0] + way.y * way.y / gives[1];
            slack = max(slack + (impulse.length() / budget - 1.0) / slope, 0.0);
        }
        let Vec3 { x: along, y: across, .. } = impulse.capped(budget);
        forward.apply(velocities, along - std::mem::replace(&mut impulses[FORWARD], along));
        right.apply(velocities, across - std::mem::replace(&mut impulses[RIGHT], across));

        let speed = forward.speed(velocities) - self.belt[0];
        let mut braking = clamp(to_reach(0.0, along), -most, most);
        if self.def.anti_lock && hand_brake == 0.0 && load > 0.0 {
            braking = clamp(
                to_reach(ANTI_LOCK * speed / radius, along),
                min(braking, 0.0),
                max(braking, 0.0),
            );
        }
        motion.spin = self.free_spin + (braking - along * radius) / inertia;
        *slip = if load > 0.0 {
            [speed - motion.spin * radius, right.speed(velocities) - self.belt[1]]
        } else {
            [0.0; 2]
        };
    }

    fn end_substep(&mut self, rows: &BodyRows, h: f32) {
        self.state.load += self.state.impulses[SPRING] + self.state.impulses[STOP];
        self.state.motion.angle += self.state.motion.spin * h;
        self.measure(rows);
    }
}
