//! Keeps the closing of joints from adding energy.
//!
//! The solve pass lends the bodies a velocity d that closes their joints, and the relax pass projects
//! onto the joints' freedom, which takes it back. But the bodies move in between, and what of d has come
//! to lie along that freedom stays. As a rule that is right: it is just the energy that the projection
//! takes from a body on an arc, so a pendulum keeps its swing. Near a singular pose, though, such as a
//! chain that snaps taut or a linkage that folds flat, a tiny error takes a huge d, and far more stays.
//!
//! So the energies are compared. With A = J M⁻¹ Jᵀ, giving the rows the speeds z, or taking those from
//! them, is worth ½ zᵀ A⁻¹ z. If d brought G more than the projection will take, the share
//!
//! ```text
//! θ = G / (G + L)        L: what the projection would take if there were no d
//! ```
//!
//! of it is taken back first. The net gain is G at θ = 0, −L at θ = 1, and convex, so it is then at most zero.
//!
//! That holds only while the bodies turn little in a substep, as does the closing itself. So d is also
//! kept within a *trust region*: past that, it would open the joints further than it closes them.

use super::bundle::BlockData;
use super::system::{EachLane, Spatial};
use crate::scene::{Mode, Pattern};
use crate::simd::{Float, Lanes, Mask, Wide};
use crate::solver::softness::Timing;

/// The loan may turn a body at this many rad/s...
const TRUSTED_SPIN: f32 = 20.0;
/// ...and by this share of the fastest spin in the block. One that follows an arc needs far less.
const TRUSTED_SHARE: f32 = 0.5;

/// One needle-thin body can use up the region and keep all other joints from closing. So it widens, with
/// the square of the gap, once a lock is open by this many tolerances.
const WIDE_OPEN: f32 = 3.0;

/// A tree may owe its shorter substeps to a heap that it lies in. So it is not watched while it closes no faster than
/// the usual ones would close this share of a tolerance.
const SLIGHT: f32 = 0.05;

/// What the last solve pass lent.
#[derive(Default)]
pub(super) struct Loan {
    /// By body: d.
    velocities: Vec<Spatial>,
    /// By row: the impulses that made it.
    impulses: Vec<Wide>,
    /// 1 in a lane where it is large enough to matter, else 0.
    watched: Wide,
    /// What the trust region is multiplied by.
    widening: Wide,
    /// Twice its energy.
    energy: Wide,
    /// By row.
    scratch: Vec<Wide>,
}

impl Loan {
    /// A tree whose joints keep within their tolerances at the usual substeps is far from any singular
    /// pose, and is spared the cost.
    pub fn may_matter(pattern: &Pattern, timing: &Timing) -> bool {
        !pattern.partial && (pattern.has_loops || timing.factor > 1.0)
    }

    /// Whether it is large enough to matter in any of the first `lanes`.
    pub fn is_watched(&self, lanes: usize) -> bool {
        self.watched.0[..lanes].contains(&1.0)
    }

    pub fn clear(&mut self, pattern: &Pattern) {
        self.velocities.clear();
        self.velocities.resize(pattern.bodies, Spatial::default());
        self.impulses.resize(pattern.rows.len(), Wide::default());
        self.scratch.resize(pattern.rows.len(), Wide::default());
    }
}

impl BlockData {
    /// Puts in `x` the speeds at which the solve pass has just closed the rows, and notes where those matter.
    #[inline(always)]
    pub(super) fn note_closing<L: Lanes>(&mut self, l: L, pattern: &Pattern, timing: &Timing) {
        let (zero, mut open, mut fastest) = (l.splat(0.0), l.splat(1.0), l.splat(0.0));
        for ((x, row), layout) in self.x.iter_mut().zip(&self.rows).zip(&pattern.rows) {
            let (strictness, low) = (l.load(&row.strictness), l.load(&row.speeds[0]));
            let closing = match layout.kind.mode {
                Mode::Lock => {
                    let gap = (l.load(&row.value) - row.range(l, layout.kind.measure)[0]).abs();
                    open = open.max(gap * strictness * (1.0 / WIDE_OPEN));
                    low
                }
                Mode::Range => low.max(zero) + l.load(&row.speeds[1]).min(zero),
                Mode::Spring => zero,
            };
            fastest = fastest.max(closing.abs() * strictness);
            l.store(x, closing);
        }
        let slight =
            if pattern.has_loops { -1.0 } else { SLIGHT * timing.joint_rate / timing.factor };
        l.store(&mut self.loan.watched, l.splat(1.0).only(l.splat(slight).lt(fastest)));
        l.store(&mut self.loan.widening, open * open);
    }

    /// Works out what was lent, and cuts it down to the trust region. It follows [`Self::note_closing`].
    #[inline(always)]
    pub(super) fn limit_loan<L: Lanes>(&mut self, l: L, pattern: &Pattern, h: f32) {
        let Loan { velocities, impulses, .. } = &mut self.loan;
        self.system.worth(l, pattern, &self.x, impulses);
        self.system.apply(l, EachLane, pattern, impulses, velocities);

        let (mut lent, mut own) = (l.splat(0.0), l.splat(0.0));
        for ([_, loan], [_, whole]) in velocities[..pattern.dynamic].iter().zip(&self.velocities) {
            let (loan, rest) = (l.load3(loan), l.load3(whole) - l.load3(loan));
            (lent, own) = (lent.max(loan.dot(loan)), own.max(rest.dot(rest)));
        }
        let (lent, trusted) = (
            lent.sqrt(),
            (own.sqrt() * TRUSTED_SHARE + TRUSTED_SPIN) * l.load(&self.loan.widening),
        );
        let share = ((lent - trusted) * lent.reciprocal())
            .max(l.splat(0.0))
            .only(l.load(&self.loan.watched).positive());
        if share.positive().any() {
            self.shrink_loan(l, pattern, share, h);
        }

        // Rows that contradict each other take large impulses that move nothing, so this is not ½ zᵀ A⁻¹ z.
        let Loan { velocities, impulses, scratch, .. } = &mut self.loan;
        for (velocities, speeds) in [(&self.velocities, &mut self.x), (velocities, scratch)] {
            self.system.speeds(l, EachLane, pattern, velocities, speeds);
        }
        let mut energy = l.splat(0.0);
        for (index, layout) in pattern.rows.iter().enumerate() {
            if layout.kind.mode != Mode::Spring {
                let (whole, lent) = (l.load(&self.x[index]), l.load(&scratch[index]));
                energy = energy + l.load(&impulses[index]) * (whole + whole - lent);
            }
        }
        l.store(&mut self.loan.energy, energy);
    }

    /// Takes back a `share` of it before the bodies move. The closing speeds must be in `x`.
    #[inline(always)]
    fn shrink_loan<L: Lanes>(&mut self, l: L, pattern: &Pattern, share: L::F, h: f32) {
        for ((row, closing), layout) in self.rows.iter_mut().zip(&self.x).zip(&pattern.rows) {
            let (ends, time) = match layout.kind.mode {
                Mode::Lock => (&mut row.speeds[..1], 1.0),
                _ => (&mut row.expected[..], h),
            };
            for end in ends {
                let old = l.load(end);
                l.store(end, (old - l.load(closing) * share * time).or_else(share.positive(), old));
            }
        }
        self.take_back(l, pattern, share);
        let (Loan { velocities, impulses, .. }, kept) = (&mut self.loan, l.splat(1.0) - share);
        for lent in velocities.as_flattened_mut().as_flattened_mut().iter_mut().chain(impulses) {
            l.store(lent, l.load(lent) * kept);
        }
    }

    /// Takes back as much of the loan as would add energy. The system must be factored at the new pose.
    #[inline(always)]
    pub(super) fn recall_loan<L: Lanes>(&mut self, l: L, pattern: &Pattern) {
        let mut losses = [l.splat(0.0); 2];
        for (loss, without_loan) in losses.iter_mut().zip([false, true]) {
            let Loan { velocities: lent, scratch: speeds, .. } = &mut self.loan;
            let velocities = if without_loan { lent } else { &self.velocities };
            self.system.speeds(l, EachLane, pattern, velocities, speeds);
            for ((x, speed), layout) in self.x.iter_mut().zip(&*speeds).zip(&pattern.rows) {
                let speed = match layout.kind.mode {
                    Mode::Spring => l.splat(0.0),
                    _ if without_loan => l.load(x) - l.load(speed),
                    _ => l.load(speed),
                };
                l.store(x, speed);
            }
            *loss = self.system.worth(l, pattern, &self.x, &mut self.loan.scratch);
        }
        let gain =
            (l.load(&self.loan.energy) - losses[0]).only(l.load(&self.loan.watched).positive());
        if gain.positive().any() {
            let share = gain * (gain + losses[1].max(l.splat(0.0))).reciprocal();
            self.take_back(l, pattern, share.only(gain.positive()));
        }
    }

    /// A lane whose `share` is zero stays as it is.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn take_back<L: Lanes>(&mut self, l: L, pattern: &Pattern, share: L::F) {
        let any = share.positive();
        for (index, layout) in pattern.rows.iter().enumerate() {
            let (row, old) = (&self.rows[index], l.load(&self.impulses[index]));
            let wanted = old - l.load(&self.loan.impulses[index]) * share;
            let allowed =
                if layout.kind.mode == Mode::Lock { wanted } else { row.allowed(l, wanted).0 };
            l.store(&mut self.x[index], (allowed - wanted).only(any));
            l.store(&mut self.impulses[index], allowed.or_else(any, old));
        }
        let lent = self.loan.velocities[..pattern.dynamic].as_flattened();
        for (velocity, lent) in self.velocities.as_flattened_mut().iter_mut().zip(lent) {
            let old = l.load3(velocity);
            l.store3(velocity, (old - l.load3(lent) * share).or_else(any, old));
        }
        self.system.apply(l, EachLane, pattern, &self.x, &mut self.velocities);
    }
}
