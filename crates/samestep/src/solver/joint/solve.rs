//! The passes over a block in each substep.
//!
//! Every row says the same thing: push if the speed is under one bound, pull if it is over another,
//! with a compliance, and up to a most impulse. For a lock the two bounds are equal. With limits and
//! capped drives that is a complementarity problem, which is solved by *block principal pivoting*
//! (Júdice and Pires, 1994): guess which rows are active, solve for those exactly, and correct the
//! guess. It starts from the last pass, so it is nearly always right at once.

use super::bundle::{BlockBundle, BlockData};
use super::linearize::{Moment, RIGID};
use super::passivity::Loan;
use super::system::EachLane;
use crate::scene::{Measure, Mode, Pattern};
use crate::simd::{Float, Isa, Lanes, Mask, V3, Wide, each_part};
use crate::solver::context::{Context, Pass};
use crate::solver::gather::{BodyRows, Velocities};
use crate::solver::softness::Timing;

/// Rows may join the active ones after this many solves. Later they may only leave, which must end.
const JOINING_ROUNDS: usize = 6;
/// The last of this many solves has locks alone, with all other impulses as they then stand.
const ROUNDS: usize = 16;
/// A row joins after a solve only if it would stray by this share of its tolerance in a substep.
/// Less is left to the next pass, since each round costs a factorization.
const WORTH_A_ROUND: f32 = 0.02;
/// Under this share it does not even join the first guess, nor take a round to leave. A limit that is just reached
/// and bears nothing would otherwise come and go with the rounding. In a loop none is negligible: a taut bridge
/// falls a hundred times as fast as its ropes part.
const NEGLIGIBLE: f32 = 0.002;
/// The fastest that an open joint is closed, in m/s and in rad/s. Faster would whirl the bodies round,
/// and what of that speed comes to lie along the joint's freedom could not be taken back.
const MAX_CLOSING_SPEEDS: [f32; 2] = [10.0, 20.0];

impl BlockBundle {
    pub(super) fn run(&mut self, pass: Pass, context: &Context, rows: &BodyRows) {
        let (isa, lanes, timing) = (context.isa, self.lanes, &context.timing);
        let mut is_struck = false;
        each_part!(isa, lanes, |l| is_struck |= self.data.gather(l, rows));
        match pass {
            Pass::WarmStart { struck: true } if is_struck => {
                self.linearize(context, rows, Moment::Struck)
            }
            Pass::Relax => self.linearize(context, rows, Moment::Moved),
            _ => {}
        }
        let (pattern, data) = self.parts();
        if let Pass::WarmStart { .. } = pass {
            // Between passes a hub is whole again, and its welds have nothing to start from.
            pattern
                .welds
                .iter()
                .for_each(|&first| data.impulses[first..first + 6].fill(Wide::default()));
            each_part!(isa, lanes, |l| data.warm_start(l, pattern));
        } else {
            let may_lend = Loan::may_matter(pattern, timing);
            if may_lend && pass == Pass::Relax && data.loan.is_watched(lanes) {
                data.system.factor(isa, lanes, pattern);
                each_part!(isa, lanes, |l| data.recall_loan(l, pattern));
            }
            data.solve(isa, lanes, pattern, timing, pass == Pass::Solve);
            if may_lend && pass == Pass::Solve {
                each_part!(isa, lanes, |l| data.note_closing(l, pattern, timing));
                if data.loan.is_watched(lanes) {
                    data.loan.clear(pattern);
                    each_part!(isa, lanes, |l| data.limit_loan(l, pattern, timing.h));
                }
            }
        }
        each_part!(isa, lanes, |l| {
            if pass == Pass::Relax {
                data.add_to_totals(l, pattern);
            } else if pass == Pass::Solve {
                data.expect_springs(l, pattern, timing.h);
                data.watch_cords(l, pattern, timing.h);
            }
            data.scatter(l, pattern, rows);
        });
    }
}

impl BlockData {
    /// Tells whether any body has been struck.
    #[inline(always)]
    pub(super) fn gather<L: Lanes>(&mut self, l: L, rows: &BodyRows) -> bool {
        let mut any = false;
        for ((ends, [v, w]), changed) in
            self.ends.iter().zip(&mut self.velocities).zip(&mut self.changed)
        {
            let body = rows.velocities(l, ends);
            l.store3(v, body.linear);
            l.store3(w, body.angular);
            l.store(changed, body.changed);
            any |= body.are_struck();
        }
        any
    }

    #[inline(always)]
    fn scatter<L: Lanes>(&mut self, l: L, pattern: &Pattern, rows: &BodyRows) {
        // A hub takes the mean of its copies.
        let (originals, copies) =
            self.velocities[..pattern.dynamic].split_at_mut(pattern.originals);
        for (copy, &(source, _)) in copies.iter().zip(&pattern.sources[pattern.originals..]) {
            for (sum, part) in originals[source].iter_mut().zip(copy) {
                l.store3(sum, l.load3(sum) + l.load3(part));
            }
        }
        for (sums, &(_, count)) in
            originals.iter_mut().zip(&pattern.sources).filter(|it| it.1.1 > 1.0)
        {
            for sum in sums {
                l.store3(sum, l.load3(sum) * l.splat(1.0 / count));
            }
        }
        for ((ends, [v, w]), changed) in
            self.ends[..pattern.originals].iter().zip(&self.velocities).zip(&self.changed)
        {
            let body =
                Velocities { linear: l.load3(v), angular: l.load3(w), changed: l.load(changed) };
            rows.set_velocities(l, ends, body);
        }
    }

    /// Applies `x` to the velocities.
    fn apply(&mut self, isa: Isa, lanes: usize, pattern: &Pattern) {
        each_part!(isa, lanes, |l| self.system.apply(
            l,
            EachLane,
            pattern,
            &self.x,
            &mut self.velocities
        ));
    }

    /// With `bias`, it finds the velocities that close the joints' errors. Without, it takes those
    /// out again.
    fn solve(&mut self, isa: Isa, lanes: usize, pattern: &Pattern, timing: &Timing, bias: bool) {
        self.searching = Wide(std::array::from_fn(|lane| f32::from(u8::from(lane < lanes))));
        if bias || !pattern.bounded.is_empty() {
            each_part!(isa, lanes, |l| self.aim(l, pattern, timing, bias));
        }
        for round in 1..=ROUNDS {
            let guess = (round == 1).then_some(timing.h);
            each_part!(isa, lanes, |l| self.set_residuals(l, pattern, bias, guess));
            self.system.factor(isa, lanes, pattern);
            each_part!(isa, lanes, |l| self.accumulate(l, pattern, bias && pattern.partial));
            self.apply(isa, lanes, pattern);
            if pattern.bounded.is_empty() || round == ROUNDS {
                return;
            }
            let mut again = false;
            self.x.fill(Wide::default());
            each_part!(isa, lanes, |l| again |= self.pivot(l, pattern, timing.h, round));
            if !again {
                return;
            }
            self.apply(isa, lanes, pattern);
        }
    }

    /// Sets the speeds that the rows aim at. A spring keeps its own through the substep, and without `bias`
    /// a lock aims at rest.
    #[inline(always)]
    fn aim<L: Lanes>(&mut self, l: L, pattern: &Pattern, timing: &Timing, bias: bool) {
        let (zero, per_h, rate) = (l.splat(0.0), 1.0 / timing.h, l.load(&self.rate));
        let gentle = gentle_rates(pattern, timing);
        for (index, (row, layout)) in self.rows.iter_mut().zip(&pattern.rows).enumerate() {
            let (value, [low, high]) = (l.load(&row.value), row.range(l, layout.kind.measure));
            // Each is positive where that end of the range is passed.
            let (under, over) = (low - value, value - high);
            let speeds = match layout.kind.mode {
                Mode::Spring | Mode::Lock if !bias => continue,
                Mode::Spring => {
                    let (rate, drive) = (l.load(&row.spring.rate), l.load(&row.spring.drive));
                    let servo = !low.lt(high);
                    let rise = (under * rate).or_else(servo | under.positive(), under * per_h);
                    let fall = (over * rate).or_else(servo | over.positive(), over * per_h);
                    l.store(&mut row.speeds[0], drive + rise);
                    l.store(&mut row.speeds[1], drive - fall);
                    continue;
                }
                Mode::Range if !bias => [under.min(zero) * per_h, -(over.min(zero) * per_h)],
                mode => {
                    let mut most =
                        l.splat(MAX_CLOSING_SPEEDS[usize::from(layout.kind.measure.is_angular())]);
                    if let Some([old_rate, stray_rate]) = gentle {
                        let give = l.load(&self.system.compliance[index])
                            * (l.load(&self.impulses[index]).abs() * timing.h);
                        let stray = l.load(&row.stray);
                        let stray = (stray - give).max(stray.min(zero));
                        most = most.min(under.max(over) * old_rate + stray * stray_rate);
                    }
                    let (rise, fall) = ((under * rate).min(most), (over * rate).min(most));
                    if mode == Mode::Lock {
                        l.store(&mut row.speeds[0], rise.max(-most));
                        continue;
                    }
                    // An open gap may close within the substep, but no further.
                    [
                        rise.or_else(under.positive(), under * per_h),
                        -fall.or_else(over.positive(), over * per_h),
                    ]
                }
            };
            for (end, speed) in speeds.into_iter().enumerate() {
                l.store(&mut row.speeds[end], speed);
                if bias {
                    l.store(&mut row.expected[end], value + speed * timing.h);
                }
            }
        }
    }

    /// Puts in `x` how far each row's speed is from its aim. Given the length of a substep, it also guesses which
    /// rows are active: those that bear a load, and those that are about to.
    #[inline(always)]
    fn set_residuals<L: Lanes>(&mut self, l: L, pattern: &Pattern, bias: bool, guess: Option<f32>) {
        self.system.speeds(l, EachLane, pattern, &self.velocities, &mut self.x);
        let (count, negligible) =
            (pattern.rows.len(), if pattern.has_loops { 0.0 } else { NEGLIGIBLE });
        let (x, rows, impulses) =
            (&mut self.x[..count], &mut self.rows[..count], &self.impulses[..count]);
        let (compliance, active) =
            (&self.system.compliance[..count], &mut self.system.active[..count]);
        for (index, layout) in pattern.rows.iter().enumerate() {
            let (row, impulse) = (&mut rows[index], l.load(&impulses[index]));
            let mut speed = l.load(&x[index]);
            if bias || layout.kind.mode == Mode::Spring {
                speed = speed + l.load(&compliance[index]) * impulse;
            }
            let at_rest = !bias && layout.kind.mode == Mode::Lock;
            let mut aim = if at_rest { l.splat(0.0) } else { l.load(&row.speeds[0]) };
            if layout.kind.mode != Mode::Lock {
                let speeds = [aim, l.load(&row.speeds[1])];
                if let Some(h) = guess {
                    let margin = l.load(&row.strictness).reciprocal() * (negligible / h);
                    let side = wanted_side(speed, speeds, impulse, l.load(&row.most), margin);
                    l.store(&mut row.side, side);
                    l.store(&mut active[index], side.abs());
                }
                aim = speeds[0].or_else(l.load(&row.side).positive(), speeds[1]);
            }
            l.store(&mut x[index], aim - speed);
        }
    }

    /// Solves for the change of the impulses, and adds it to them. Rows that are `soft` give only a
    /// share of their whole impulse.
    #[inline(always)]
    fn accumulate<L: Lanes>(&mut self, l: L, pattern: &Pattern, soft: bool) {
        self.system.substitute(l, EachLane, pattern, &mut self.x);
        let (searching, scale) = (l.load(&self.searching).positive(), l.load(&self.mass_scale));
        for ((x, impulse), active) in
            self.x.iter_mut().zip(&mut self.impulses).zip(&self.system.active)
        {
            let (old, mut change) = (l.load(impulse), l.load(x));
            if soft {
                change = ((old + change) * scale - old) * l.load(active);
            }
            l.store(x, change.only(searching));
            l.store(impulse, old + change.only(searching));
        }
    }

    /// Corrects the guess, and puts in `x` what that takes back. Tells whether any lane's has changed.
    #[inline(always)]
    fn pivot<L: Lanes>(&mut self, l: L, pattern: &Pattern, h: f32, round: usize) -> bool {
        let (zero, searching) = (l.splat(0.0), l.load(&self.searching).positive());
        let mut changes = zero;
        for &index in &pattern.bounded {
            let (row, impulse) = (&self.rows[index], l.load(&self.impulses[index]));
            let (side, most) = (l.load(&row.side), l.load(&row.most));
            let speeds = [l.load(&row.speeds[0]), l.load(&row.speeds[1])];
            let (mut allowed, backwards) = row.allowed(l, impulse);
            let mut next = side.only(!(backwards | most.lt(impulse.abs())));
            let give = l.load(&self.system.compliance[index]) * impulse;
            let speed = self.system.speed(l, EachLane, pattern, index, &self.velocities) + give;
            let margin = l.load(&row.strictness).reciprocal() * (WORTH_A_ROUND / h);
            let wanted = wanted_side(speed, speeds, impulse, most, margin);
            if round <= JOINING_ROUNDS {
                next = next.or_else(side.abs().positive(), wanted);
            } else {
                // A drive at its most that overshoots would do work, so it gives up for this pass.
                let overshoots = !side.abs().positive() & (wanted * impulse).abs().positive();
                allowed = allowed.only(!overshoots);
                changes = changes + l.splat(1.0).only(overshoots & searching);
            }
            let (next, allowed) =
                (next.or_else(searching, side), allowed.or_else(searching, impulse));
            // A rigid row's compliance tells how light its bodies are.
            let slight = backwards & give.abs().lt(margin * (RIGID * NEGLIGIBLE / WORTH_A_ROUND));
            let next = side.or_else(slight, next);
            changes = changes + (next - side).abs();
            l.store(&mut self.rows[index].side, next);
            l.store(&mut self.system.active[index], next.abs());
            l.store(&mut self.x[index], (allowed - impulse).only(!slight));
            l.store(&mut self.impulses[index], allowed);
        }
        if round + 1 == ROUNDS {
            for &index in &pattern.bounded {
                let active = &mut self.system.active[index];
                l.store(active, l.load(active).only(!changes.positive()));
            }
        }
        l.store(&mut self.searching, changes);
        changes.positive().any()
    }

    /// A spring that pulls must go where its speed says, or it would gain energy on the way.
    #[inline(always)]
    fn expect_springs<L: Lanes>(&mut self, l: L, pattern: &Pattern, h: f32) {
        for &index in
            pattern.bounded.iter().filter(|&&index| pattern.rows[index].kind.mode == Mode::Spring)
        {
            let (row, speed) = (
                &mut self.rows[index],
                self.system.speed(l, EachLane, pattern, index, &self.velocities),
            );
            let pulls = (l.load(&row.spring.rate) * l.load(&self.impulses[index]).abs()).positive();
            let next = l.load(&row.value) + speed * h;
            for (end, anywhere) in row.expected.iter_mut().zip([-f32::MAX, f32::MAX]) {
                l.store(end, next.or_else(pulls, l.splat(anywhere)));
            }
        }
    }

    #[inline(always)]
    fn add_to_totals<L: Lanes>(&mut self, l: L, pattern: &Pattern) {
        for link in &pattern.links {
            let [mut linear, mut angular] = [V3::splat(l.splat(0.0)); 2];
            let (mut rows, mut on_pivot) = (link.rows.clone(), linear);
            if let (Measure::Pivot(_), [x, y, z, ..]) =
                (pattern.rows[rows.start].kind.measure, &self.impulses[rows.clone()])
            {
                // It acts at the frame itself, and so has no torque about that.
                (on_pivot, rows.start) = (V3::new(l.load(x), l.load(y), l.load(z)), rows.start + 3);
            }
            if rows.is_empty() {
                let forces = &mut self.frames[link.ends.start / 2].totals[0];
                l.store3(forces, l.load3(forces) + on_pivot);
                continue;
            }
            for (row, impulse) in pattern.rows[rows.clone()].iter().zip(&self.impulses[rows]) {
                let on_b = &self.system.jacobian[row.terms.start + 1];
                linear = linear + l.load3(&on_b[0]) * l.load(impulse);
                angular = angular + l.load3(&on_b[1]) * l.load(impulse);
            }
            let frames = &mut self.frames[link.ends.start / 2];
            let (torque, [forces, torques]) =
                (angular - l.load3(&frames.arm).cross(linear), &mut frames.totals);
            l.store3(forces, l.load3(forces) + (linear + on_pivot));
            l.store3(torques, l.load3(torques) + torque);
        }
    }
}

/// The fastest that a whole block with short substeps closes each metre of its error, and of what it
/// strayed in the last one.
///
/// An error left by longer substeps dwarfs any that these make, so it is closed no faster than the usual
/// ones would. A loop that is nearly straight rises far for a little closing, and would throw what lies on
/// it. So that closes more slowly still, and hardly more than it has just strayed. It is then as stiff at any length
/// of substep, so that a change of length does not pump it.
///
/// What a row gave way by its compliance is no stray. To make that up a substep later would be a spring without damping.
#[inline(always)]
fn gentle_rates(pattern: &Pattern, timing: &Timing) -> Option<[f32; 2]> {
    let (usual, per_h) = (timing.joint_rate / timing.factor, 1.0 / timing.h);
    let rates =
        if pattern.has_loops { [usual / timing.factor, per_h] } else { [usual, 2.0 * per_h] };
    (!pattern.partial && timing.factor > 1.0).then_some(rates)
}

/// The side on which a row should be active, or 0 if its impulse should stay at zero or at its most.
#[inline(always)]
fn wanted_side<F: Float>(speed: F, [low, high]: [F; 2], impulse: F, most: F, margin: F) -> F {
    let one = speed.constant(1.0);
    let below_most = impulse.abs().lt(most);
    let pushing = one.only(below_most | (low + margin).lt(speed));
    let pulling = -one.only(below_most | speed.lt(high - margin));
    let idle = one.only(!low.lt(high) | speed.lt(low - margin))
        - one.only(low.lt(high) & (high + margin).lt(speed));
    pushing
        .or_else(impulse.positive(), pulling.or_else((-impulse).positive(), idle.only(below_most)))
}
