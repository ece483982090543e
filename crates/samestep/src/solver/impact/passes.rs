//! Finds the impulses of the manifolds that meet at one instant, by projected Gauss–Seidel.
//!
//! That takes many passes, and an impulse on a jointed body moves all of its block. So the passes do not touch the
//! bodies. They keep the speed of each row, and change those by the Delassus matrix, J M⁻¹ Jᵀ.

use std::ops::Range;

use super::constraint::{Bodies, ByRow, FRICTION, ImpactConstraint, MIDDLE, dot};
use crate::math::{Mat3, Vec3, both, clamp, max, min};
use crate::simd::{BUNDLE, Float, Float4, zeros};

/// The most passes, as a rule and in an impact that is *stiff*: one in which a heavy body is stopped through light ones.
const MAX_PASSES: [usize; 2] = [24, 160];
/// They stop when no impulse changes by more than this share of their sum.
const CONVERGED: f32 = 5e-4;
/// A leap goes at most this many times as far as the pass before it, which suits such a ratio of masses.
const MAX_LEAP: f32 = 2000.0;
/// One of this many times shows that the impact is stiff.
const STIFF_LEAP: f32 = 16.0;
/// The share of its size by which an entry of the matrix may be off.
const ROUNDING: f32 = 1e-6;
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
    aims: ByRow,
    impulses: ByRow,
    /// What the last pass added to those, but for friction that slips.
    steps: ByRow,
    /// The impulses and the speeds before the bounce.
    at_rest: [ByRow; 2],
    /// The effective mass of each point, and of their centre.
    masses: [f32; MIDDLE + 1],
    /// The effective mass of the three rows of friction while it sticks...
    sticking: Mat3,
    /// ...and while it slips. One mass for all three keeps friction opposed to the slip.
    slipping: f32,
    friction: f32,
    restitution: f32,
    /// The way of the last leap, and what going it once adds to the speeds.
    way: ByRow,
    trend: ByRow,
}

/// What the leaps so far have shown.
#[derive(Default)]
struct Leaps {
    /// That of the energy along the last one's way. It is zero if that leap was cut short.
    curvature: f32,
    is_stiff: bool,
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
        let lost = self.bring_to_rest(constraints.iter().any(|it| it.is_driven));
        self.bounce(lost);
        constraints.iter_mut().zip(&self.parts).for_each(|(it, part)| it.impulses = part.impulses);
    }

    /// The bodies first come to rest against each other, with friction. Returns the energy that this takes.
    ///
    /// No energy bounds an impact that `is_driven`, and long leaps would shoot out whatever has no room. So each starts afresh.
    fn bring_to_rest(&mut self, is_driven: bool) -> f32 {
        let (count, mut lost, mut leaps) = (self.parts.len(), 0.0, Leaps::default());
        for pass in 0.. {
            let (mut largest, mut pressure) = (0.0, 0.0);
            for place in 0..count {
                let (work, change) = self.turn(place, |turn| {
                    if turn.part.count > 1 {
                        turn.press_evenly();
                    }
                    let own = turn.press(|part, point, speed| {
                        max(-speed * part.masses[point], -part.impulses[point])
                    });
                    turn.rub(own);
                    pressure += own;
                });
                (lost, largest) = (lost - work, max(change, largest));
            }
            // A pass that changes little may only be handing a blow on slowly.
            let leapt = if count > 1 && pass > 0 { -self.leap(&mut leaps) } else { 0.0 };
            lost += leapt;
            if is_driven {
                leaps = Leaps::default();
            }
            let has_converged =
                largest <= CONVERGED * pressure && leapt <= CONVERGED * CONVERGED * lost;
            if has_converged || pass + 1 >= MAX_PASSES[usize::from(leaps.is_stiff)] {
                break;
            }
        }
        lost
    }

    /// Restitution gives back a share of the impulse (Poisson's rule), and friction answers that. Together they never give
    /// back more than their share of the energy `lost`.
    fn bounce(&mut self, lost: f32) {
        let bounciest = self.parts.iter().map(|part| part.restitution).fold(0.0, max);
        if bounciest == 0.0 {
            return;
        }
        let (mut gained, mut pressure) = (0.0, 0.0);
        self.parts.iter_mut().for_each(|it| it.at_rest = [it.impulses, it.speeds]);
        for place in 0..self.parts.len() {
            let (work, _) = self.turn(place, |turn| {
                pressure += turn.press(|part, point, _| part.impulses[point] * part.restitution);
            });
            gained += work;
        }
        for _ in 0..MAX_PASSES[0] {
            let mut largest = 0.0;
            for place in 0..self.parts.len() {
                let (work, change) =
                    self.turn(place, |turn| turn.rub(turn.part.impulses[..MIDDLE].iter().sum()));
                (gained, largest) = (gained + work, max(change, largest));
            }
            if largest <= CONVERGED * pressure {
                break;
            }
        }
        let allowed = max(bounciest * bounciest * lost, 0.0);
        if gained > allowed {
            self.trim_bounce(gained, allowed);
        }
    }

    /// Leaves the share t of the bounce that does the `allowed` work. That work is a t + b t², with a + b `gained`.
    fn trim_bounce(&mut self, gained: f32, allowed: f32) {
        let work =
            |it: &Part| dot(&it.impulses, &it.at_rest[1]) - dot(&it.at_rest[0], &it.at_rest[1]);
        let a = clamp(self.parts.iter().map(work).sum(), 0.0, gained);
        let share =
            2.0 * allowed * (a + (a * a + 4.0 * (gained - a) * allowed).sqrt()).reciprocal();
        for Part { impulses, at_rest: [rest, _], .. } in &mut self.parts {
            impulses
                .iter_mut()
                .zip(rest)
                .for_each(|(it, rest)| *it = *rest + share * (*it - *rest));
        }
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
            add_rows(&mut self.parts[*other].speeds, block, &changes);
        }
        (work, changes.iter().fold(0.0, |most, it| max(it.abs(), most)))
    }

    /// Goes on the way that the last pass went, as far as that takes energy out: an exact line search. A pass
    /// hands on through a light body only the share of a blow that its mass is, but always in much the same
    /// direction. Returns the work done.
    ///
    /// Each way is first made conjugate to the last, as in the method of conjugate gradients. Through several light
    /// bodies the leaps would otherwise zigzag, and stay short.
    fn leap(&mut self, leaps: &mut Leaps) -> f32 {
        let overlap = self.parts.iter().fold(0.0, |sum, it| sum + dot(&it.steps, &it.trend));
        let share = -overlap * std::mem::take(&mut leaps.curvature).reciprocal();
        let (mut slope, mut lift, mut most) = (0.0, 0.0, MAX_LEAP);
        for part in &mut self.parts {
            let way = std::mem::replace(&mut part.way, part.steps);
            add_row(&mut part.way, &way, share);
            part.trend = [0.0; _];
            slope += dot(&part.way, &part.speeds);
            lift += dot(&part.way, &part.aims);
            most = min(part.room(), most);
        }
        // What is wedged cannot meet its aims, however hard it is pressed. So a leap must take out real energy.
        let descent = -(slope + max(lift, 0.0));
        if descent <= 0.0 || most <= 1.0 {
            return 0.0;
        }
        for place in 0..self.parts.len() {
            let Part { own, couplings, way, trend, .. } = &mut self.parts[place];
            let way = *way;
            add_rows(trend, own, &way);
            for (other, block) in &self.couplings[couplings.clone()] {
                add_rows(&mut self.parts[*other].trend, block, &way);
            }
        }
        let curvature = self.parts.iter().fold(0.0, |sum, it| sum + dot(&it.way, &it.trend));
        let noise = self.parts.iter().fold(0.0, |sum, it| sum + it.noise());
        let curvature = max(curvature, noise);
        let is_free = curvature * most > descent;
        let times = if is_free { descent / curvature } else { most };
        leaps.curvature = if is_free { curvature } else { 0.0 };
        leaps.is_stiff |= times > STIFF_LEAP;
        for part in &mut self.parts {
            add_row(&mut part.speeds, &part.trend, times);
            add_row(&mut part.impulses, &part.way, times);
            part.impulses[..MIDDLE].iter_mut().for_each(|it| *it = max(*it, 0.0));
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
            aims: constraint.aims,
            impulses: [0.0; _],
            steps: [0.0; _],
            at_rest: Default::default(),
            sticking: Mat3(cofactors.map(|it| it * scale)),
            slipping,
            friction: constraint.friction,
            restitution: constraint.restitution,
            trend: [0.0; _],
            way: [0.0; _],
        }
    }

    /// What rounding may hide of the curvature along its way.
    #[inline(always)]
    fn noise(&self) -> f32 {
        let weighed = std::array::from_fn(|row| self.way[row] * self.own[row][row]);
        ROUNDING * dot(&self.way, &weighed)
    }

    /// How many times its impulses can go their way before a point would pull, or friction slip.
    #[inline(always)]
    fn room(&self) -> f32 {
        let (mut most, mut pressure, mut rise) = (MAX_LEAP, 0.0, 0.0);
        for (&step, impulse) in self.way[..MIDDLE].iter().zip(self.impulses) {
            most = if step < 0.0 { min(impulse / -step, most) } else { most };
            (pressure, rise) = (pressure + impulse, rise + step);
        }
        let grip = friction_of(&self.way).length();
        let loss = grip - self.friction * rise;
        if grip > 0.0 && loss > 0.0 {
            most =
                min((self.friction * pressure - friction_of(&self.impulses).length()) / loss, most);
        }
        most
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
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn push(&mut self, row: usize, impulse: f32) {
        self.work += impulse * (self.speeds[row] + 0.5 * impulse * self.part.own[row][row]);
        add_row(&mut self.speeds, &self.part.own[row], impulse);
        self.part.impulses[row] += impulse;
        self.changes[row] += impulse;
    }

    /// Stops the approach at the centre, with the same change at each point. Where that is the whole answer, as for a box
    /// that lands flat, solving the points in turn would leave a spin that takes many passes to undo.
    #[inline(always)]
    fn press_evenly(&mut self) {
        let (count, own) = (self.part.count, self.part.own[MIDDLE]);
        let least = self.part.impulses[..count].iter().copied().fold(f32::MAX, min);
        let each = max(-self.speeds[MIDDLE] * self.part.masses[MIDDLE] / count as f32, -least);
        let impulse = each * count as f32;
        self.work += impulse * (self.speeds[MIDDLE] + 0.5 * impulse * own[MIDDLE]);
        add_row(&mut self.speeds, &own, impulse);
        for point in 0..MIDDLE {
            self.changes[point] = if point < count { each } else { 0.0 };
            self.part.impulses[point] += self.changes[point];
        }
    }

    /// Changes each point's impulse by what `step` makes of the point and its speed. Returns their sum.
    #[inline(always)]
    fn press(&mut self, step: impl Fn(&Part, usize, f32) -> f32) -> f32 {
        let mut pressure = 0.0;
        for point in 0..MIDDLE {
            if point < self.part.count {
                self.push(point, step(self.part, point, self.speeds[point]));
                self.part.steps[point] = self.changes[point];
                pressure += self.part.impulses[point];
            }
        }
        pressure
    }

    /// Friction stops the slip if it can, and else takes a step by the rule in `contact/friction.rs`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn rub(&mut self, pressure: f32) {
        let (old, slip) = (friction_of(&self.part.impulses), friction_of(&self.speeds));
        let most = self.part.friction * pressure;
        let mut new = old - self.part.sticking.transposed_mul(slip);
        let sticks = new.length_squared() <= most * most;
        if !sticks {
            new = (old - slip * self.part.slipping).capped(most);
        }
        for (row, change) in FRICTION.into_iter().zip((new - old).to_array()) {
            self.part.steps[row] = if sticks { change } else { 0.0 };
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

/// Adds what `impulses` on the points and the friction of a block do.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn add_rows(speeds: &mut ByRow, block: &Block, impulses: &ByRow) {
    let mut sums = *speeds;
    (0..MIDDLE).chain(FRICTION).for_each(|row| add_row(&mut sums, &block[row], impulses[row]));
    *speeds = sums;
}
