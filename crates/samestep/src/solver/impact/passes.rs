//! Finds the impulses of the manifolds that meet at one instant, by projected Gauss–Seidel.
//!
//! That takes many passes, and an impulse on a jointed body moves all of its block. So the passes do not touch the
//! bodies. They keep the speed of each row, and change those by the Delassus matrix, J M⁻¹ Jᵀ.

use std::ops::Range;

use super::constraint::{Bodies, ByRow, FRICTION, ImpactConstraint, MIDDLE};
use crate::math::{Mat3, Vec3, both, clamp, max, min};
use crate::simd::{BUNDLE, Float, Float4, zeros};

const MAX_PASSES: usize = 24;
/// They stop when no impulse changes by more than this share of their sum.
const CONVERGED: f32 = 5e-4;
/// A leap goes at most this many times as far as the pass before it, which suits such a ratio of masses.
const MAX_LEAP: f32 = 2000.0;
/// Friction that sticks gives way by this share, since a joint or a lock may leave it no way to slip in.
const GIVE: f32 = 1e-3;

/// What a unit impulse on each row of one constraint adds to the speeds of another's rows.
pub(super) type Block = [ByRow; BUNDLE];

/// A constraint, as the passes need it.
struct Part {
    own: Block,
    /// Its blocks for the other constraints that it moves, among [`Passes::couplings`].
    couplings: Range<usize>,
    count: usize,
    /// Each is measured from the speed that its row aims at.
    speeds: ByRow,
    impulses: ByRow,
    /// By point: the effective mass, and what the last pass added to the impulse.
    masses: [f32; 4],
    steps: [f32; 4],
    /// The effective mass of the three rows of friction while it sticks...
    sticking: Mat3,
    /// ...and while it slips. One mass for all three keeps friction opposed to the slip.
    slipping: f32,
    friction: f32,
    restitution: f32,
    /// What a leap of one step adds to its speeds.
    trend: ByRow,
}

/// Scratch memory.
#[derive(Default)]
pub(super) struct Passes {
    parts: Vec<Part>,
    /// The blocks that are neither on the diagonal nor zero, each with the constraint whose speeds it changes.
    couplings: Vec<(usize, Block)>,
}

impl Passes {
    /// Gives the constraints their impulses, once each has its responses.
    pub fn solve(&mut self, constraints: &mut [ImpactConstraint], bodies: &Bodies) {
        self.parts.clear();
        self.couplings.clear();
        for (place, constraint) in constraints.iter().enumerate() {
            let first = self.couplings.len();
            for (index, other) in constraints.iter().enumerate().filter(|it| it.0 != place) {
                self.couplings.extend(constraint.block(other, bodies).map(|it| (index, it)));
            }
            self.parts.push(Part::new(constraint, bodies, first..self.couplings.len()));
        }
        let lost = self.bring_to_rest();
        self.bounce(lost);
        constraints.iter_mut().zip(&self.parts).for_each(|(it, part)| it.impulses = part.impulses);
    }

    /// The bodies first come to rest against each other, with friction. Returns the energy that this takes.
    fn bring_to_rest(&mut self) -> f32 {
        let (count, mut lost) = (self.parts.len(), 0.0);
        if count == 1 {
            lost -= self.turn(0, |turn| turn.stop_evenly()).0;
        }
        for pass in 0..MAX_PASSES {
            let (mut largest, mut pressure) = (0.0, 0.0);
            for place in 0..count {
                let (work, change) = self.turn(place, |turn| {
                    let own = turn.press(|part, point, speed| {
                        max(-speed * part.masses[point], -part.impulses[point])
                    });
                    turn.rub(own);
                    pressure += own;
                });
                (lost, largest) = (lost - work, max(change, largest));
            }
            // A pass that changes little may only be handing a blow on slowly.
            let leapt = if count > 1 && pass > 0 { -self.leap() } else { 0.0 };
            lost += leapt;
            if largest <= CONVERGED * pressure && leapt <= CONVERGED * CONVERGED * lost {
                break;
            }
        }
        lost
    }

    /// Restitution gives back a share of the impulse (Poisson's rule), but never more than its share of the energy `lost`.
    fn bounce(&mut self, lost: f32) {
        let bounciest = self.parts.iter().map(|part| part.restitution).fold(0.0, max);
        if bounciest == 0.0 {
            return;
        }
        let gained = self.scale(&|restitution| restitution);
        let excess = 1.0 - clamp(bounciest * bounciest * lost / gained, 0.0, 1.0).sqrt();
        self.scale(&|restitution| -excess * restitution / (1.0 + restitution));
        for place in 0..self.parts.len() {
            self.turn(place, |turn| turn.rub(turn.part.impulses[..MIDDLE].iter().sum()));
        }
    }

    /// Adds to each point's impulse a `share` of it, which depends on the restitution. Returns the work done.
    fn scale(&mut self, share: &dyn Fn(f32) -> f32) -> f32 {
        (0..self.parts.len()).fold(0.0, |work, place| {
            let share = share(self.parts[place].restitution);
            work + self
                .turn(place, |it| _ = it.press(|part, point, _| part.impulses[point] * share))
                .0
        })
    }

    /// Lets one constraint change its impulses, and then tells the others. Returns the work done, and the largest change.
    #[inline(always)]
    fn turn(&mut self, place: usize, change: impl FnOnce(&mut Turn)) -> (f32, f32) {
        let part = &mut self.parts[place];
        let mut turn = Turn { speeds: part.speeds, changes: [0.0; _], work: 0.0, part };
        change(&mut turn);
        let Turn { part, speeds, changes, work } = turn;
        part.speeds = speeds;
        for (other, block) in &self.couplings[part.couplings.clone()] {
            let speeds = &mut self.parts[*other].speeds;
            let mut sums = with_points(*speeds, block, &changes);
            FRICTION.into_iter().for_each(|row| add_row(&mut sums, &block[row], changes[row]));
            *speeds = sums;
        }
        (work, changes.iter().fold(0.0, |most, it| max(it.abs(), most)))
    }

    /// Goes on the way that the last pass went, as far as that takes energy out: an exact line search. A pass
    /// hands on through a light body only the share of a blow that its mass is, but always in the same
    /// direction. Returns the work done.
    fn leap(&mut self) -> f32 {
        let (mut slope, mut most) = (0.0, MAX_LEAP);
        for part in &mut self.parts {
            part.trend = [0.0; _];
            slope += part.along_steps(&part.speeds);
            for (step, impulse) in part.steps.into_iter().zip(part.impulses) {
                most = if step < 0.0 { min(impulse / -step, most) } else { most };
            }
        }
        if slope >= 0.0 || most <= 1.0 {
            return 0.0;
        }
        for place in 0..self.parts.len() {
            let Part { own, couplings, steps, trend, .. } = &mut self.parts[place];
            let steps = *steps;
            *trend = with_points(*trend, own, &steps);
            for (other, block) in &self.couplings[couplings.clone()] {
                let trend = &mut self.parts[*other].trend;
                *trend = with_points(*trend, block, &steps);
            }
        }
        let curvature = self.parts.iter().fold(0.0, |sum, it| sum + it.along_steps(&it.trend));
        let times = if curvature * most > -slope { -slope / curvature } else { most };
        for part in &mut self.parts {
            add_row(&mut part.speeds, &part.trend, times);
            for (impulse, step) in part.impulses.iter_mut().zip(part.steps) {
                *impulse = max(*impulse + step * times, 0.0);
            }
        }
        times * (slope + 0.5 * times * curvature)
    }
}

impl Part {
    fn new(constraint: &ImpactConstraint, bodies: &Bodies, couplings: Range<usize>) -> Self {
        let own = constraint.block(constraint, bodies).unwrap_or_default();
        let [u, v, twist] = FRICTION.map(|row| friction_of(&own[row]));
        // Twist counts in full, for want of its coupling with the others.
        let bound = max(u.x, v.y) + v.x.abs() + twist.z;
        let slipping = bound.reciprocal();
        // Its entries are scaled to under 1 while it is inverted, so that no mass overflows.
        let [u, v, twist] = [(u, Vec3::X), (v, Vec3::Y), (twist, Vec3::Z)]
            .map(|(row, axis)| row * slipping + axis * GIVE);
        let cofactors = [v.cross(twist), twist.cross(u), u.cross(v)];
        let scale = u.dot(cofactors[0]).reciprocal() * slipping;
        Self {
            masses: std::array::from_fn(|point| own[point][point].reciprocal()),
            own,
            couplings,
            count: constraint.count,
            speeds: constraint.speeds(bodies),
            impulses: [0.0; _],
            steps: [0.0; _],
            sticking: Mat3(cofactors.map(|it| it * scale)),
            slipping,
            friction: constraint.friction,
            restitution: constraint.restitution,
            trend: [0.0; _],
        }
    }

    #[inline(always)]
    fn along_steps(&self, speeds: &ByRow) -> f32 {
        self.steps.iter().zip(speeds).fold(0.0, |sum, (step, speed)| sum + step * speed)
    }
}

/// One constraint's turn in a pass. Each of its rows waits for the last, so their speeds are kept out of memory.
struct Turn<'a> {
    part: &'a mut Part,
    speeds: ByRow,
    changes: ByRow,
    work: f32,
}

impl Turn<'_> {
    #[inline(always)]
    fn push(&mut self, row: usize, impulse: f32) {
        self.work += impulse * (self.speeds[row] + 0.5 * impulse * self.part.own[row][row]);
        add_row(&mut self.speeds, &self.part.own[row], impulse);
        self.part.impulses[row] += impulse;
        self.changes[row] = impulse;
    }

    /// Stops the approach at the centre, with equal impulses. Where that is the whole answer, as
    /// for a box that lands flat, solving the points in turn would leave a slight spin.
    fn stop_evenly(&mut self) {
        let impulse = max(-self.speeds[MIDDLE] * self.part.own[MIDDLE][MIDDLE].reciprocal(), 0.0);
        self.part.impulses[..self.part.count].fill(impulse / self.part.count as f32);
        self.push(MIDDLE, impulse);
    }

    /// Changes each point's impulse by what `step` makes of the point and its speed. Returns their sum.
    #[inline(always)]
    fn press(&mut self, step: impl Fn(&Part, usize, f32) -> f32) -> f32 {
        let mut pressure = 0.0;
        for point in 0..MIDDLE {
            if point < self.part.count {
                self.part.steps[point] = step(self.part, point, self.speeds[point]);
                self.push(point, self.part.steps[point]);
                pressure += self.part.impulses[point];
            }
        }
        pressure
    }

    /// Friction stops the slip if it can, and else takes a step by the rule in `contact/friction.rs`.
    #[inline(always)]
    fn rub(&mut self, pressure: f32) {
        let (old, slip) = (friction_of(&self.part.impulses), friction_of(&self.speeds));
        let most = self.part.friction * pressure;
        let mut new = old - self.part.sticking.transposed_mul(slip);
        if new.length_squared() > most * most {
            new = (old - slip * self.part.slipping).capped(most);
        }
        for (row, change) in FRICTION.into_iter().zip((new - old).to_array()) {
            self.push(row, change);
        }
    }
}

#[inline(always)]
fn friction_of(rows: &ByRow) -> Vec3 {
    FRICTION.map(|row| rows[row]).into()
}

#[inline(always)]
fn add_row(sums: &mut ByRow, row: &ByRow, times: f32) {
    let halves = |rows: &ByRow| both(|half| zeros().each(rows.as_chunks().0[half]));
    let ([a, b], [c, d]) = (halves(sums), halves(row));
    *sums = bytemuck::must_cast([(a + c * times).quad(), (b + d * times).quad()]);
}

/// Adds what `impulses` on the points of a block do.
#[inline(always)]
fn with_points(mut speeds: ByRow, block: &Block, impulses: &[f32]) -> ByRow {
    (0..MIDDLE).for_each(|point| add_row(&mut speeds, &block[point], impulses[point]));
    speeds
}
