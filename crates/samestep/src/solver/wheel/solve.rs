//! The passes over a bundle of wheels.

use super::bundle::{FAR, Row, WheelBundle};
use crate::def::Wheel;
use crate::simd::{Float, Lanes, Mask, Q, V3, Wide};
use crate::solver::context::Pass;
use crate::solver::gather::{BodyRows, InverseMass, Velocities};
use crate::solver::softness::{MAX_PUSH_SPEED, Timing};

/// An anti-lock brake keeps a skidding wheel rolling at this share of the road's speed.
const ANTI_LOCK: f32 = 0.85;
const SKID_STEPS: usize = 4;
/// A tyre yields by as much as the road rises under it in this many seconds, and at most this many radii.
const WRAP_TIME: f32 = 0.04;
const MAX_WRAP: f32 = 0.5;
/// Places in [`WheelBundle::impulses`].
const SPRING: usize = 0;
const STOP: usize = 1;
const FORWARD: usize = 2;
const RIGHT: usize = 3;

/// The velocities of the vehicle and of the ground.
type Bodies<L> = [Velocities<<L as Lanes>::F>; 2];

/// Where a wheel has got to.
struct Stance<F> {
    /// From both centres of mass to the hub at full droop.
    arms: [V3<F>; 2],
    /// The steered wheel's axes in the world.
    frame: Q<F>,
    normal: V3<F>,
}

impl WheelBundle {
    #[inline(always)]
    pub fn run<L: Lanes>(&mut self, l: L, pass: Pass, timing: &Timing, rows: &BodyRows) {
        let mut bodies = [rows.velocities(l, &self.ends[0]), rows.velocities(l, &self.ends[1])];
        if pass == Pass::Solve || pass == Pass::Relax {
            self.bear(l, &mut bodies, timing, pass == Pass::Solve);
            self.grip(l, &mut bodies, timing.h);
        }
        if pass != Pass::Solve {
            let stance = self.measure(l, rows);
            if pass == Pass::Relax {
                let (load, spin) = (self.normal_impulse(l), l.load(&self.spin));
                add(l, &mut self.load, load);
                add(l, &mut self.angle, spin * timing.h);
            } else {
                self.warm_start(l, rows, &mut bodies, &stance, timing.h);
            }
        }
        for (ends, body) in self.ends.iter().zip(bodies) {
            rows.set_velocities(l, ends, body);
        }
    }

    #[inline(always)]
    fn normal_impulse<L: Lanes>(&self, l: L) -> L::F {
        l.load(&self.impulses[SPRING]) + l.load(&self.impulses[STOP])
    }

    /// Brings the gap up to the bodies' travel.
    #[inline(always)]
    fn measure<L: Lanes>(&mut self, l: L, rows: &BodyRows) -> Stance<L::F> {
        let ([vehicle, ground], [x, y, z, w]) = (&self.ends, &self.frame);
        let (v, scalar) = rows.inertial(l, vehicle, |body| body.rotation.to_array());
        let rotation = Q { v, w: scalar };
        let steered = Q { v: V3::new(l.load(x), l.load(y), l.load(z)), w: l.load(w) };
        let (zero, one, turn) = (l.splat(0.0), l.splat(1.0), rows.turn(l, ground));
        let (arm, ground_arm) = (rotation.rotate(l.load3(&self.mount)), l.load3(&self.arms[1]));
        let moved =
            (rows.shift(l, vehicle) - rows.shift(l, ground)) + (arm - l.load3(&self.arms[0]));
        let normal = l.load3(&self.normal) + turn.cross(l.load3(&self.normal));
        let cosine = normal.dot(rotation.rotate(steered.rotate(V3::new(zero, one, zero))));
        let gap = l.load(&self.first_gap) + normal.dot(moved - turn.cross(ground_arm));
        let is_steep = cosine.lt(l.splat(0.5 * Wheel::STEEPEST));
        let (gap, cosine) = (l.splat(FAR).or_else(is_steep, gap), one.or_else(is_steep, cosine));
        l.store(&mut self.gap, gap);
        l.store(&mut self.cosine, cosine);
        l.store(&mut self.compression, (-gap / cosine).max(zero).min(l.load(&self.travel)));
        Stance { arms: [arm, ground_arm + moved], frame: rotation * steered, normal }
    }

    #[inline(always)]
    fn warm_start<L: Lanes>(
        &mut self,
        l: L,
        rows: &BodyRows,
        bodies: &mut Bodies<L>,
        &Stance { arms, frame, normal }: &Stance<L::F>,
        h: f32,
    ) {
        let (zero, one) = (l.splat(0.0), l.splat(1.0));
        let (radius, spin) = (l.load(&self.radius), l.load(&self.spin));
        let pace = (spin * radius / l.load(&self.top_speed)).max(zero);
        let torque = l.load(&self.drive_torque) * (one - pace * pace).max(zero);
        l.store(&mut self.free_spin, spin + torque * h / l.load(&self.inertia));

        let up = frame.rotate(V3::new(zero, one, zero));
        let axle = frame.rotate(V3::new(one, zero, zero));
        let (forward, gap) = (normal.cross(axle), l.load(&self.gap));
        let has_road = forward.dot(forward).has_direction() & gap.lt(l.splat(FAR));
        l.store(&mut self.gap, gap.or_else(has_road, l.splat(FAR)));
        let forward = (forward * (one / forward.length())).or_else(has_road, V3::splat(zero));
        let (normal, right) = (normal.or_else(has_road, V3::splat(zero)), forward.cross(normal));

        let down = up * l.load(&self.compression) - axle.cross(forward) * radius;
        let velocity = bodies[0].linear - bodies[1].linear;
        // Taken halfway through the substep, the arm keeps a parked car from spiralling off a turning ferry.
        let arms = [arms[0] + down, arms[1] + down + velocity * l.splat(0.5 * h)];
        let up = up * (one / up.length());
        let rise = -normal.dot(velocity - up * velocity.dot(up));
        let wrap = (rise * WRAP_TIME).max(zero).min(radius * MAX_WRAP);
        l.store(&mut self.wrap, l.load(&self.crush) + wrap);
        l.store(&mut self.belt[0], forward.dot(l.load3(&self.surface_velocity)));
        l.store(&mut self.belt[1], right.dot(l.load3(&self.surface_velocity)));

        for impulse in &mut self.impulses {
            l.store(impulse, l.load(impulse).only(has_road));
        }
        let masses = [rows.inverse_mass(l, &self.ends[0]), rows.inverse_mass(l, &self.ends[1])];
        let (along, across) = (l.load(&self.impulses[FORWARD]), l.load(&self.impulses[RIGHT]));
        let pushes = [(normal, self.normal_impulse(l)), (forward, along), (right, across)];
        for (row, &(direction, impulse)) in self.rows.iter_mut().zip(&pushes) {
            row.set(l, direction, &arms, &masses);
            row.apply(l, bodies, impulse);
        }
    }

    /// Solves the spring and the bump stop. With `bias`, a wheel that is past its stop is pushed back.
    #[inline(always)]
    fn bear<L: Lanes>(&mut self, l: L, bodies: &mut Bodies<L>, timing: &Timing, bias: bool) {
        let (row, zero, h) = (&self.rows[0], l.splat(0.0), l.splat(timing.h));
        let (gap, cosine) = (l.load(&self.gap), l.load(&self.cosine));
        let (per_slant, inverse_mass) = (h / (cosine * cosine), l.load(&row.inverse_mass));
        let stiffness = l.load(&self.stiffness) * per_slant;
        let drag = l.load(&self.damping) * per_slant + stiffness * h;
        let free = row.speed(l, bodies) - l.load(&self.impulses[SPRING]) * inverse_mass;
        let spring = (-stiffness * gap - drag * free) / (drag * inverse_mass + 1.0);
        row.replace(l, bodies, &mut self.impulses[SPRING], spring.max(zero).only(gap.lt(zero)));

        let room = gap + (l.load(&self.travel) + l.load(&self.wrap)) * cosine;
        let (old, speed) = (l.load(&self.impulses[STOP]), row.speed(l, bodies));
        let is_near =
            old.abs().positive() | !(room + h * 2.0 * free.min(speed).min(zero)).positive();
        if !is_near.any() {
            return;
        }
        let (aim, scale) = if bias {
            let push = (-room * timing.contact.rate).min(l.splat(MAX_PUSH_SPEED));
            let scale = l.splat(1.0).or_else(room.positive(), l.splat(timing.contact.mass_scale));
            ((-room / h).or_else(room.positive(), push), scale)
        } else {
            (-(room + h * free.min(zero)).max(zero) / h, l.splat(1.0))
        };
        let stop = (scale * (old + l.load(&row.mass) * (aim - speed))).max(zero);
        row.replace(l, bodies, &mut self.impulses[STOP], stop.or_else(is_near, old));
    }

    /// Solves the tyre and the brakes.
    #[inline(always)]
    fn grip<L: Lanes>(&mut self, l: L, bodies: &mut Bodies<L>, h: f32) {
        let ([_, forward, right], load) = (&self.rows, self.normal_impulse(l));
        let (radius, belt) = (l.load(&self.radius), [l.load(&self.belt[0]), l.load(&self.belt[1])]);
        let inverse_masses = [l.load(&forward.inverse_mass), l.load(&right.inverse_mass)];
        let old = [l.load(&self.impulses[FORWARD]), l.load(&self.impulses[RIGHT])];
        let tyre = Tyre {
            radius,
            inertia: l.load(&self.inertia),
            free_spin: l.load(&self.free_spin),
            brake: l.load(&self.brake_torque) * h
                + l.load(&self.rolling_resistance) * load * radius,
            coasting: forward.speed(l, bodies) - belt[0] - old[0] * inverse_masses[0],
            drifting: right.speed(l, bodies) - belt[1] - old[1] * inverse_masses[1],
            inverse_masses,
        };
        let budget = l.load(&self.friction) * load;
        let grips = budget.positive() & (l.load(&forward.mass) * l.load(&right.mass)).positive();
        let [along, across] = tyre.impulses_within(budget, grips);
        forward.replace(l, bodies, &mut self.impulses[FORWARD], along);
        right.replace(l, bodies, &mut self.impulses[RIGHT], across);

        let (speed, zero) = (forward.speed(l, bodies) - belt[0], l.splat(0.0));
        let full = tyre.braking_to(zero, along).max(-tyre.brake).min(tyre.brake);
        let eased = tyre.braking_to(speed * ANTI_LOCK / radius, along);
        let eased = eased.max(full.min(zero)).min(full.max(zero));
        let braking = eased.or_else(l.load(&self.anti_lock).positive() & load.positive(), full);
        let spin = tyre.free_spin + (braking - along * radius) / tyre.inertia;
        l.store(&mut self.spin, spin);
        l.store(&mut self.slip[0], (speed - spin * radius).only(load.positive()));
        l.store(&mut self.slip[1], (right.speed(l, bodies) - belt[1]).only(load.positive()));
    }
}

/// A wheel as it would move without its tyre's impulses.
struct Tyre<F> {
    radius: F,
    inertia: F,
    free_spin: F,
    /// The most that its brake can give.
    brake: F,
    /// The hub's speed over the road, forward and to the right.
    coasting: F,
    drifting: F,
    inverse_masses: [F; 2],
}

impl<F: Float> Tyre<F> {
    /// The brake's impulse that leaves it with a `spin`, against the tyre's forward one.
    #[inline(always)]
    fn braking_to(&self, spin: F, along: F) -> F {
        along * self.radius + self.inertia * (spin - self.free_spin)
    }

    /// The impulses that leave a slip of −`slack` times themselves, and the inverse masses that they meet.
    #[inline(always)]
    fn impulses_at(&self, slack: F) -> [[F; 2]; 2] {
        let Self { radius, inertia, free_spin, brake, coasting, drifting, inverse_masses } = *self;
        let (zero, least) = (slack.constant(0.0), slack.constant(f32::MIN_POSITIVE));
        let locked = (inverse_masses[0] + slack).max(least);
        let sideways = (inverse_masses[1] + slack).max(least);
        let (skidding, rolling) = (-coasting / locked, locked + radius * radius / inertia);
        let locking = self.braking_to(zero, skidding);
        let (rolls, braking) = (brake.lt(locking.abs()), (-brake).or_else(locking.lt(zero), brake));
        let along = ((free_spin + braking / inertia) * radius - coasting) / rolling;
        [
            [along.or_else(rolls, skidding), -drifting / sideways],
            [rolling.or_else(rolls, locked), sideways],
        ]
    }

    /// Its impulses forward and to the right, which are zero unless it `grips`.
    #[inline(always)]
    fn impulses_within(&self, budget: F, grips: F::Mask) -> [F; 2] {
        let (zero, one) = (budget.constant(0.0), budget.constant(1.0));
        let (mut slack, mut along, mut across, mut squared) = (zero, zero, zero, zero);
        for _ in 0..SKID_STEPS {
            let [impulses, gives] = self.impulses_at(slack);
            (along, across) = (impulses[0].only(grips), impulses[1].only(grips));
            squared = along * along + across * across;
            let skids =
                (slack.positive() | (budget * budget).lt(squared)) & squared.has_direction();
            // A lane that does not skid keeps its slack, so further rounds would only repeat this one.
            if !skids.any() {
                break;
            }
            let length = squared.sqrt();
            let way = [along * (one / length), across * (one / length)];
            let slope = way[0] * way[0] / gives[0] + way[1] * way[1] / gives[1];
            slack = (slack + (length / budget - one) / slope).max(zero).or_else(skids, slack);
        }
        let share = (budget / squared.sqrt()).or_else((budget * budget).lt(squared), one);
        [along * share, across * share]
    }
}

impl Row {
    /// The `arms` lead from each centre of mass to the point.
    #[inline(always)]
    fn set<L: Lanes>(
        &mut self,
        l: L,
        direction: V3<L::F>,
        arms: &[V3<L::F>; 2],
        masses: &[InverseMass<L::F>; 2],
    ) {
        let mut inverse_mass = l.splat(0.0);
        for side in 0..2 {
            let lever = arms[side].cross(direction);
            let linear = masses[side].linear.scale(direction);
            let angular = masses[side].angular * lever;
            inverse_mass = inverse_mass + (linear.dot(direction) + angular.dot(lever));
            l.store3(&mut self.angular[side], lever);
            l.store3(&mut self.responses[side][0], linear);
            l.store3(&mut self.responses[side][1], angular);
        }
        l.store3(&mut self.direction, direction);
        l.store(&mut self.inverse_mass, inverse_mass);
        let yields = l.splat(f32::MIN_POSITIVE).lt(inverse_mass);
        l.store(&mut self.mass, (l.splat(1.0) / inverse_mass).only(yields));
    }

    #[inline(always)]
    fn speed<L: Lanes>(&self, l: L, [a, b]: &Bodies<L>) -> L::F {
        l.load3(&self.direction).dot(a.linear - b.linear)
            + (l.load3(&self.angular[0]).dot(a.angular) - l.load3(&self.angular[1]).dot(b.angular))
    }

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, [a, b]: &mut Bodies<L>, impulse: L::F) {
        a.linear = a.linear + l.load3(&self.responses[0][0]) * impulse;
        a.angular = a.angular + l.load3(&self.responses[0][1]) * impulse;
        b.linear = b.linear - l.load3(&self.responses[1][0]) * impulse;
        b.angular = b.angular - l.load3(&self.responses[1][1]) * impulse;
    }

    /// Applies what a `new` impulse adds to the one so far.
    #[inline(always)]
    fn replace<L: Lanes>(&self, l: L, bodies: &mut Bodies<L>, impulse: &mut Wide, new: L::F) {
        self.apply(l, bodies, new - l.load(impulse));
        l.store(impulse, new);
    }
}

#[inline(always)]
fn add<L: Lanes>(l: L, sum: &mut Wide, value: L::F) {
    l.store(sum, l.load(sum) + value);
}
