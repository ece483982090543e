//! Applies the impulses of the last substep, unless they were a blow.
//!
//! A load is met again, and then those impulses only stop it. But the ones that stopped a door at its limit would now
//! fling it back, at whatever it touches, before its block has its turn. With P the sum of each impulse times the
//! speed of its row, they do the work ½ (P before + P after). Where a limit has acted and that is positive, only the
//! share of them is kept that brings P to zero, which takes the most energy away.

use super::bundle::BlockData;
use super::system::EachLane;
use crate::scene::{Mode, Pattern};
use crate::simd::{Float, Lanes, Mask};

impl BlockData {
    #[inline(always)]
    pub(super) fn warm_start<L: Lanes>(&mut self, l: L, pattern: &Pattern) {
        let is_limited = self.on_limits(l, pattern).positive();
        let before = if is_limited.any() { self.power(l, pattern) } else { l.splat(0.0) };
        self.system.apply(l, EachLane, pattern, &self.impulses, &mut self.velocities);
        if !is_limited.any() {
            return;
        }
        let after = self.power(l, pattern);
        let is_blow = is_limited & (before + after).positive() & before.lt(after);
        if is_blow.any() {
            let excess = (after * (after - before).reciprocal()).min(l.splat(1.0)).only(is_blow);
            for (x, impulse) in self.x.iter_mut().zip(&mut self.impulses) {
                l.store(x, -(l.load(impulse) * excess));
                l.store(impulse, l.load(impulse) + l.load(x));
            }
            self.system.apply(l, EachLane, pattern, &self.x, &mut self.velocities);
        }
    }

    /// The sum of the impulses on its limits. The lines of a net and the ropes of a bridge do not count, since they
    /// give, and take many substeps to stop what they bear.
    #[inline(always)]
    fn on_limits<L: Lanes>(&self, l: L, pattern: &Pattern) -> L::F {
        let mut sum = l.splat(0.0);
        for &index in pattern.bounded.iter().filter(|_| !pattern.partial) {
            if pattern.rows[index].kind.mode == Mode::Range && !pattern.is_rope_in_loop(index) {
                sum = sum + l.load(&self.impulses[index]).abs();
            }
        }
        sum
    }

    /// P. It leaves the speeds in `x`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn power<L: Lanes>(&mut self, l: L, pattern: &Pattern) -> L::F {
        self.system.speeds(l, EachLane, pattern, &self.velocities, &mut self.x);
        let mut sum = l.splat(0.0);
        for (speed, impulse) in self.x.iter().zip(&self.impulses) {
            sum = sum + l.load(speed) * l.load(impulse);
        }
        sum
    }
}
