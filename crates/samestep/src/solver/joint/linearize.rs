//! Works out a block's measures, Jacobians and compliances from where its bodies are now.

use std::f32::consts::PI;

use super::bundle::{BlockBundle, BlockData, Row};
use super::measure::{Frames, Jacobian, Origins};
use crate::scene::{LinkPattern, Measure, Mode, Pattern, RowKind};
use crate::simd::{Float, Lanes, Mask, Q, V3, Wide, Wide3, each_part};
use crate::solver::context::Context;
use crate::solver::gather::BodyRows;
use crate::solver::softness::{Timing, partial_stiffness};

/// A rigid row still gives way by this share of its own inverse mass, which is some ten roundings.
/// Without that, rounding could make a pivot vanish.
pub(super) const RIGID: f32 = 1e-6;
/// A link that closes a loop gives way by this share. Its rows may repeat what others hold already,
/// or all but do so, as in a taut bridge, where a rigid answer would take a boundless tension.
const CLOSING: f32 = 1e-5;
/// A long rope in a loop gives way by this share, and stretches by some thousandths. A flat net of rigid
/// ropes would pull so hard that it took ten times the substeps.
const ROPE: f32 = 1e-2;
/// A body that an impact knocks off its limit is rewound to beyond it, where it never was. That counts for this share
/// of a stray, so that only a blow that whirls it round asks for more substeps.
const REWOUND: f32 = 0.5;

/// When a block is linearized.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Start,
    /// An impact has moved some of its bodies.
    Struck,
    /// Its bodies have gone through a substep.
    Moved,
}

/// A moment, in substeps of `h` seconds.
#[derive(Clone, Copy)]
struct When {
    moment: Moment,
    h: f32,
}

impl BlockBundle {
    /// Doing it again before the bodies move changes no bit. The velocities must have been gathered,
    /// unless this is the start.
    pub(super) fn linearize(&mut self, context: &Context, rows: &BodyRows, moment: Moment) {
        let (lanes, (pattern, data)) = (self.lanes, self.parts());
        data.system.clear();
        each_part!(context.isa, lanes, |l| {
            if moment == Moment::Start && data.is_refined {
                data.gather(l, rows);
            }
            data.place_bodies(l, pattern, rows, moment);
            for link in &pattern.links {
                data.measure_link(l, pattern, link, When { moment, h: context.timing.h });
            }
            data.system.assemble(l, pattern);
            for &first in &pattern.welds {
                for compliance in &mut data.system.compliance[first..first + 6] {
                    l.store(compliance, l.load(compliance) * RIGID);
                }
            }
            for link in &pattern.links {
                data.set_compliance(l, pattern, link, &context.timing);
            }
        });
    }
}

#[inline(always)]
fn quat<L: Lanes>(l: L, (v, w): &(Wide3, Wide)) -> Q<L::F> {
    Q { v: l.load3(v), w: l.load(w) }
}

impl BlockData {
    #[inline(always)]
    fn place_bodies<L: Lanes>(&mut self, l: L, pattern: &Pattern, rows: &BodyRows, moment: Moment) {
        for (ends, placement) in self.ends.iter().zip(&mut self.placements) {
            let (v, w) = rows.inertial(l, ends, |body| body.rotation.to_array());
            l.store3(&mut placement.rotation.0, v);
            l.store(&mut placement.rotation.1, w);
            l.store3(&mut placement.shift, rows.shift(l, ends));
        }
        for (body, inverse_mass) in self.system.inverse_masses.iter_mut().enumerate() {
            if moment == Moment::Start || l.load(&self.changed[body]).positive().any() {
                let copies = l.splat(pattern.sources[body].1);
                inverse_mass.store(l, rows.inverse_mass(l, &self.ends[body]).times(copies));
            }
        }
    }

    #[inline(always)]
    fn measure_link<L: Lanes>(
        &mut self,
        l: L,
        pattern: &Pattern,
        link: &LinkPattern,
        when @ When { moment, h }: When,
    ) {
        let coupled = match pattern.rows[link.rows.start].kind.measure {
            Measure::Slip(axes) => Some(axes),
            _ => None,
        };
        for (pair, side) in (link.ends.start / 2..link.ends.end / 2).zip(0..) {
            let ends = [pattern.ends[2 * pair] as usize, pattern.ends[2 * pair + 1] as usize];
            let (a, b, frames) =
                (&self.placements[ends[0]], &self.placements[ends[1]], &mut self.frames[pair]);
            let rotations = [quat(l, &a.rotation), quat(l, &b.rotation)];
            let arms = [
                rotations[0].rotate(l.load3(&frames.anchors[0])),
                rotations[1].rotate(l.load3(&frames.anchors[1])),
            ];
            let gap = (l.load3(&frames.offset) + (arms[1] - arms[0]))
                + (l.load3(&b.shift) - l.load3(&a.shift));
            l.store3(&mut frames.arm, arms[1]);
            let (origins, mut rows) = (Origins { gap, arms }, link.rows.clone());
            if let Measure::Pivot(_) = pattern.rows[rows.start].kind.measure {
                let mut levers = arms;
                if pattern.partial || ends[0].max(ends[1]) < pattern.dynamic {
                    // A joint stands a little open. Its impulses act midway, or they would be a couple that
                    // brakes whatever spins freely.
                    let half = gap * l.splat(0.5);
                    levers = [arms[0] + half, arms[1] - half];
                }
                if pattern.partial && moment == Moment::Moved {
                    self.turn_impulse(l, rows.start, ends, h);
                }
                self.system.set_pivot(l, pattern.rows[rows.start].terms.start, levers);
                for value in [gap.x, gap.y, gap.z] {
                    self.set_value(l, pattern, rows.start, value, when);
                    rows.start += 1;
                }
                if moment == Moment::Start && self.is_refined {
                    self.foresee_stray(l, rows.start - 3, (ends, arms), h);
                }
            }
            if rows.is_empty() {
                return;
            }

            let own = &self.frames[pair].rotations;
            let turned = match moment {
                Moment::Moved => {
                    (l.load3(&self.velocities[ends[1]][1]) - l.load3(&self.velocities[ends[0]][1]))
                        * l.splat(h)
                }
                _ => V3::splat(l.splat(0.0)),
            };
            let frames = Frames::new(
                origins,
                [rotations[0] * quat(l, &own[0]), rotations[1] * quat(l, &own[1])],
                turned,
            );
            for index in rows {
                let (measure, centre) = match coupled.map(|axes| axes[side]) {
                    Some((angular, axis)) => {
                        let last = if moment == Moment::Start {
                            l.splat(0.0)
                        } else {
                            l.load(&self.frames[pair].value)
                        };
                        (if angular { Measure::Winding(axis) } else { Measure::Offset(axis) }, last)
                    }
                    None => (pattern.rows[index].kind.measure, l.load(&self.rows[index].centre)),
                };
                let (value, jacobian) = frames.read(measure, centre);
                if coupled.is_some() {
                    self.add_to_coupling(l, pattern, link, side, (value, jacobian), when);
                    continue;
                } else if let Measure::Winding(_) = measure {
                    l.store(&mut self.rows[index].centre, value);
                }
                self.set_row(l, pattern, index, value, jacobian, when);
            }
        }
    }

    /// Works out how far a pivot will stray in the first substep, as its anchors leave their tangents.
    ///
    /// A refined block closes its joints about as fast as they stray. If that paused at the start of each step, what spins
    /// would lose energy then, and `passivity.rs` would not let it catch up.
    #[inline(always)]
    fn foresee_stray<L: Lanes>(
        &mut self,
        l: L,
        first: usize,
        (ends, arms): ([usize; 2], [V3<L::F>; 2]),
        h: f32,
    ) {
        let [a, b] = [l.load3(&self.velocities[ends[0]][1]), l.load3(&self.velocities[ends[1]][1])];
        let bend = (b.cross(b.cross(arms[1])) - a.cross(a.cross(arms[0]))) * l.splat(0.5 * h * h);
        for (row, bend) in self.rows[first..].iter_mut().zip([bend.x, bend.y, bend.z]) {
            l.store(&mut row.stray, bend.abs());
        }
    }

    /// Turns a pivot's impulse as far as its two bodies have turned. Lines take many substeps to agree on
    /// their tensions. If those lagged behind a spinning net meanwhile, they would make it whirl.
    #[inline(always)]
    fn turn_impulse<L: Lanes>(&mut self, l: L, first: usize, ends: [usize; 2], h: f32) {
        let Some(impulse) = self.impulses[first..].first_chunk_mut() else { return };
        let spins = l.load3(&self.velocities[ends[0]][1]) + l.load3(&self.velocities[ends[1]][1]);
        let (half, old) = (spins * l.splat(0.25 * h), l.load3(impulse));
        // Cayley's formula keeps the length at any angle.
        let aside = half.cross(old) * ((half.dot(half) + 1.0).reciprocal() * 2.0);
        l.store3(impulse, old + (aside + half.cross(aside)));
    }

    #[inline(always)]
    fn set_row<L: Lanes>(
        &mut self,
        l: L,
        pattern: &Pattern,
        index: usize,
        value: L::F,
        jacobian: Jacobian<L::F>,
        when: When,
    ) {
        let first = pattern.rows[index].terms.start;
        let [a, b] = &mut self.system.jacobian[first..first + 2] else { return };
        l.store3(&mut a[0], -jacobian.linear);
        l.store3(&mut a[1], -jacobian.angular[0]);
        l.store3(&mut b[0], jacobian.linear);
        l.store3(&mut b[1], jacobian.angular[1]);
        self.set_value(l, pattern, index, value, when);
    }

    #[inline(always)]
    fn set_value<L: Lanes>(
        &mut self,
        l: L,
        pattern: &Pattern,
        index: usize,
        value: L::F,
        When { moment, h }: When,
    ) {
        let (row, RowKind { measure, mode }) = (&mut self.rows[index], pattern.rows[index].kind);
        let (last, mut stray) = (l.load(&row.value), l.splat(0.0));
        l.store(&mut row.value, value);
        if moment != Moment::Start {
            let [least, most] = match (moment, mode) {
                (Moment::Moved, Mode::Lock) => [last + l.load(&row.speeds[0]) * h; 2],
                (Moment::Moved, _) => [l.load(&row.expected[0]), l.load(&row.expected[1])],
                (_, Mode::Spring) => [l.splat(-f32::MAX), l.splat(f32::MAX)],
                // An impact should take it no further from its range.
                _ => {
                    let [low, high] = row.range(l, measure);
                    [low.min(last), high.max(last)]
                }
            };
            stray = (least - value).max(value - most);
            if let (Measure::Twist(_), Mode::Spring) = (measure, mode) {
                // A servo that is turned past the far side of its target has not strayed.
                stray = stray.only(stray.lt(l.splat(PI)));
            } else if (moment, mode) == (Moment::Struck, Mode::Range) {
                stray = stray * REWOUND;
            }
            let error = l.load(&self.error).max(stray * l.load(&row.strictness));
            l.store(&mut self.error, error);
        }
        if self.is_refined {
            let earlier = if moment == Moment::Struck { l.load(&row.stray) } else { l.splat(0.0) };
            l.store(&mut row.stray, stray.max(earlier));
        }
    }

    /// A coupling's measure is that of its joint (side 0) less `ratio` times that of the leader.
    #[inline(always)]
    fn add_to_coupling<L: Lanes>(
        &mut self,
        l: L,
        pattern: &Pattern,
        link: &LinkPattern,
        side: usize,
        (value, jacobian): (L::F, Jacobian<L::F>),
        when: When,
    ) {
        let (index, pair) = (link.rows.start, link.ends.start / 2 + side);
        let (weight, last) = (l.load(&self.frames[pair].weight), l.load(&self.frames[pair].value));
        l.store(&mut self.frames[pair].value, value);
        for term in pattern.rows[index].terms.clone() {
            let [linear, angular] = &mut self.system.jacobian[term];
            let mut sum = if side == 0 {
                [V3::splat(l.splat(0.0)); 2]
            } else {
                [l.load3(linear), l.load3(angular)]
            };
            for (end, weight) in [-weight, weight].into_iter().enumerate() {
                if pattern.ends[2 * pair + end] == pattern.term_bodies[term] {
                    sum = [
                        sum[0] + jacobian.linear * weight,
                        sum[1] + jacobian.angular[end] * weight,
                    ];
                }
            }
            l.store3(linear, sum[0]);
            l.store3(angular, sum[1]);
        }
        let slip = l.load(&self.rows[index].value);
        let slip = if when.moment == Moment::Start { slip } else { slip + (value - last) * weight };
        match side {
            0 => l.store(&mut self.rows[index].value, slip),
            _ => self.set_value(l, pattern, index, slip, when),
        }
    }

    #[inline(always)]
    fn set_compliance<L: Lanes>(
        &mut self,
        l: L,
        pattern: &Pattern,
        link: &LinkPattern,
        timing: &Timing,
    ) {
        let mut weighed = false;
        for index in link.rows.clone() {
            let least = l.load(&self.system.compliance[index])
                * if link.closes_loop { CLOSING } else { RIGID };
            l.store(&mut self.system.compliance[index], least);
            if pattern.is_rope_in_loop(index) {
                // One that is shorter than its arms would stretch too far for its length.
                let [a, b] = &self.frames[link.ends.start / 2].anchors;
                let arms = l.load3(a).length() + l.load3(b).length();
                let short = arms * l.load(&self.rows[index].range[1]).reciprocal();
                let own = l.load(&self.system.matrix[pattern.entry_in_link(index, index)]);
                let give = own * (l.splat(1.0) - short).max(l.splat(0.0)) * ROPE;
                l.store(&mut self.system.compliance[index], least + give);
            } else if pattern.rows[index].kind.mode == Mode::Spring {
                if !std::mem::replace(&mut weighed, true) {
                    self.eliminate_locks(l, pattern, link.rows.start..index, link.rows.end);
                }
                let inverse_mass =
                    l.load(&self.system.factors[pattern.entry_in_link(index, index)]).max(least);
                let stiffest =
                    pattern.partial.then_some(l.load(&self.firmness) * partial_stiffness(timing.h));
                let compliance = self.rows[index].wind(l, inverse_mass, timing.h, stiffest);
                l.store(&mut self.system.compliance[index], least + compliance);
            }
        }
    }

    /// Leaves on the diagonal of the factors each of a link's rows' inverse effective mass: that of
    /// the link's own two bodies, while its own locks hold.
    #[inline(always)]
    fn eliminate_locks<L: Lanes>(
        &mut self,
        l: L,
        pattern: &Pattern,
        locks: std::ops::Range<usize>,
        end: usize,
    ) {
        let entry = |row: usize, column: usize| pattern.entry_in_link(row, column);
        let (factors, matrix) = (&mut self.system.factors, &self.system.matrix);
        for at in entry(locks.start, locks.start)..=entry(end - 1, end - 1) {
            l.store(&mut factors[at], l.load(&matrix[at]));
        }
        for lock in locks {
            let pivot = l.load(&factors[entry(lock, lock)]).max(l.splat(0.0));
            let inverse = (pivot + l.load(&self.system.compliance[lock])).reciprocal();
            for column in lock + 1..end {
                let share = l.load(&factors[entry(column, lock)]) * inverse;
                for row in column..end {
                    let left = l.load(&factors[entry(row, column)])
                        - share * l.load(&factors[entry(row, lock)]);
                    l.store(&mut factors[entry(row, column)], left);
                }
            }
        }
    }
}

impl Row {
    /// Sets a spring, and returns its compliance. By implicit Euler, a stiffness k and a damping c give
    /// the impulse h (k (stretch − h v) + c (target − v)), so it is a row that aims at the speed
    /// (k stretch + c target) / (c + h k), and gives way by 1 / h (c + h k).
    #[inline(always)]
    fn wind<L: Lanes>(&mut self, l: L, inverse_mass: L::F, h: f32, stiffest: Option<L::F>) -> L::F {
        let (spring, mass) = (&mut self.spring, inverse_mass.reciprocal());
        let scale = mass.or_else(l.load(&spring.per_mass).positive(), l.splat(1.0));
        let (mut stiffness, damping) =
            (l.load(&spring.stiffness) * scale, l.load(&spring.damping) * scale);
        if let Some(stiffest) = stiffest {
            stiffness = stiffness.min(mass * stiffest);
        }
        let per_drag = (damping + stiffness * h).max(l.splat(IDLE)).reciprocal();
        l.store(&mut spring.rate, stiffness * per_drag);
        l.store(&mut spring.drive, damping * per_drag * l.load(&spring.speed));
        per_drag * (1.0 / h)
    }
}

/// The damping of a spring that has none, and no stiffness, in N·s/m: too little to move anything.
const IDLE: f32 = 1e-20;
