//! Soft constraints, and how stiff they may be.
//!
//! A rigid row with speed v and effective mass m takes the impulse Δλ = −m v. To remove an error of
//! position C as well, and without a bounce, the row is made a damped spring of frequency ω and
//! damping ratio ζ, and integrated implicitly (Erin Catto, "Soft Constraints", 2011, and "Solver2D",
//! 2024). With a = h ω for a substep h, and λ the impulse accumulated so far:
//!
//! ```text
//! Δλ = −s m (v + β C / h) − (1 − s) λ        β = a / (2ζ + a)        1 − s = 1 / (1 + a (2ζ + a))
//! ```
//!
//! s is the *mass scale* and 1 − s the *impulse scale*. At rest, λ = −m a² C / h: a stiffness of m ω².
//! The speed β C / h is only lent. After the bodies have moved, the *relax* pass solves the rigid row,
//! which takes it back.
//!
//! **Stability.** Rows that are solved one after another do not converge in a pass. A slow mode, such
//! as the sway of a stack, has only a small share α of its error corrected, and warm starting adds up
//! those corrections. Counting time in substeps, with two passes that damp and one that pushes, such a
//! mode grows as exp(z t), where
//!
//! ```text
//! z³ + (1 − s) z² + 2α z + α β = 0
//! ```
//!
//! By the Routh–Hurwitz test it decays only if β < 2 (1 − s), which comes to a² < 2 − β. So **a² < 2**,
//! whatever the damping ratio and however slow the mode. Rows that take turns must keep under that, and
//! can only be stiffened by a shorter substep (`refinement.rs`). A block that is solved exactly has α = 1,
//! and no such limit.

use crate::def::Settings;
use crate::math::max;
use crate::scene::Interval;
use crate::simd::{Float, Lanes};

/// The a² of contacts. It keeps well under 2, since a pass over a stack is not quite symmetric.
const CONTACT_STIFFNESS: f32 = 1.14;
/// The points of a contact are together at most this many times as stiff as one row through both centres.
const STIFFEST_PATCH: f32 = 1.25;
/// Contacts are overdamped, so that they part without a bounce.
const CONTACT_DAMPING: f32 = 3.0;
/// The a² of joints that take turns, and their least ζ...
const PARTIAL_STIFFNESS: f32 = 1.4;
const PARTIAL_DAMPING: f32 = 2.0;
/// ...which holds for substeps of this many seconds or more, and for lines of this many metres or fewer.
const LONG_SUBSTEP: f32 = 1.0 / 240.0;
const SHORT_LINE: f32 = 3.0;
/// The β of a whole block. It is under 1 so that what the linear equations miss dies away.
const JOINT_CORRECTION: f32 = 0.8;
/// The fastest that overlap is pushed apart, in m/s, so that bodies created in overlap part gently.
pub(super) const MAX_PUSH_SPEED: f32 = 3.0;

/// The ω² of contacts at a substep of `h` seconds.
pub(super) fn contact_stiffness(h: f32) -> f32 {
    CONTACT_STIFFNESS / (h * h)
}

/// The same for joints that take turns.
pub(super) fn partial_stiffness(h: f32) -> f32 {
    PARTIAL_STIFFNESS / (h * h)
}

/// The share of the usual stiffness for points whose effective masses add up to `masses` times that of the pair.
///
/// Points that lie close together, as under a table's leg, are the same row several times over, and their a² add up.
/// Those of a cube come to that of one row, but those of a pole to four times as much, and under a load it would hop.
/// The share is for the depth that they have in common. Against tilting they stay as stiff, or the pole would fall.
#[inline(always)]
pub(super) fn firmness<F: Float>(masses: F) -> F {
    let most = masses.constant(STIFFEST_PATCH);
    most / masses.max(most)
}

#[derive(Clone, Copy)]
pub(super) struct Softness {
    /// β / h: the speed asked for per metre of error, in 1/s.
    pub rate: f32,
    pub mass_scale: f32,
}

impl Softness {
    fn new(a_squared: f32, damping_ratio: f32, h: f32) -> Self {
        let a = a_squared.sqrt();
        let drag = 2.0 * damping_ratio + a;
        Self { rate: a / (drag * h), mass_scale: 1.0 - 1.0 / (1.0 + a * drag) }
    }

    /// For a line of a net that is `length` metres long.
    ///
    /// A taut net is a stretched spring. It gets shorter substeps at the bottom of a bounce, where closing
    /// its joints with their new stiffness would fling it up. So it is damped until they close more slowly
    /// than it swings, which takes a time that grows as the root of its length.
    pub fn of_line(length: f32, h: f32) -> Self {
        let shortness = max(LONG_SUBSTEP / h, 1.0);
        let slowness = shortness * (shortness * max(length / SHORT_LINE, 1.0)).sqrt();
        Self::new(PARTIAL_STIFFNESS, PARTIAL_DAMPING * slowness, h)
    }
}

/// A shard's constants.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    /// The length of a substep in seconds.
    pub h: f32,
    pub substeps: usize,
    pub is_slice: bool,
    /// How many of them make one of the usual length.
    pub factor: f32,
    pub contact: Softness,
    /// β / h for a whole block.
    pub joint_rate: f32,
}

impl Timing {
    pub fn new(settings: &Settings, interval: Interval, factor: f32) -> Self {
        let substeps = interval.substeps_at(settings, factor);
        let h = interval.dt / substeps as f32;
        let factor = (substeps * interval.slices as usize) as f32 / settings.substeps() as f32;
        let contact = Softness::new(CONTACT_STIFFNESS, CONTACT_DAMPING, h);
        let is_slice = !interval.is_tick();
        Self { h, substeps, is_slice, factor, contact, joint_rate: JOINT_CORRECTION / h }
    }
}

/// A constraint that can only push, to keep a gap from going negative.
pub(super) struct OneSided<F> {
    pub gap: F,
    /// How fast the gap grows.
    pub speed: F,
    pub mass: F,
    pub impulse: F,
    /// How much of any overlap does not count. See [`firmness`].
    pub give: F,
}

impl<F: Float> OneSided<F> {
    /// The new accumulated impulse. An open gap may close within the substep, but no further.
    /// With `softness`, overlap is pushed apart; without, it is only kept from growing.
    #[inline(always)]
    pub fn solve(self, l: impl Lanes<F = F>, h: f32, softness: Option<Softness>) -> F {
        let Self { gap, speed, mass, impulse, give } = self;
        let (zero, closing) = (l.splat(0.0), gap * (1.0 / h));
        let (bias, mass, kept) = match softness {
            Some(soft) => {
                let (open, push) = (
                    gap.positive(),
                    ((gap + give).min(zero) * soft.rate).max(l.splat(-MAX_PUSH_SPEED)),
                );
                let scale = l.splat(1.0).or_else(open, l.splat(soft.mass_scale));
                (closing.or_else(open, push), mass * scale, impulse * scale)
            }
            None => (closing.max(zero), mass, impulse),
        };
        ((kept - mass * bias) - mass * speed).max(zero)
    }
}
