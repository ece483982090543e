//! Shows cheaply that a pair without a contact gets none.
//!
//! Most pairs in a heap are near each other for a long time, and never touch. One that is calm is skipped until it may
//! have used up its *clearance*. One that moves keeps the axis that last parted it, and two support points on each
//! side tell whether that does so for another step. Both are cache, so they claim only what a manifold would confirm.

use super::SLOPS_PER_MARGIN;
use super::gap::{gap_between, gap_of_balls, gaps_along};
use super::speculative::may_be_slow;
use crate::broad_phase::{Pair, Proxy};
use crate::math::{Vec3, both, min};
use crate::scene::{BodyCache, ROUNDING, Scene};

/// Bodies that move less than this share of their margin in a step are likely to stay put.
const CALM: f32 = 0.1;
/// A clearance of this many margins is not worth making any better.
const ROOMY: f32 = 2.0;
/// Past this many margins in a step, an axis is not tried. It would seldom hold, and a sweep might run out of steps
/// and call that a hit.
const HURRIED: f32 = 32.0;
/// A manifold's normal may lean away from the direction of least distance, so it is only sure to
/// show this share of the true gap...
const TRUSTED_GAP: f32 = 0.98;
/// ...less this many margins, for the slop within which features count as lined up...
const LINED_UP: f32 = 0.25;
/// ...and what clipping may take off the gap of the thinnest shapes, in metres: twice their least slop.
const CLIPPING_ERROR: f32 = 1e-4;

/// A pair that has no contact.
pub(super) struct Parting<'a> {
    scene: &'a Scene,
    pair: &'a Pair,
    bodies: [&'a BodyCache; 2],
    proxies: [&'a Proxy; 2],
    margin: f32,
}

impl<'a> Parting<'a> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn new(scene: &'a Scene, pair: &'a Pair) -> Self {
        let (bodies, proxies) =
            (both(|side| &scene.bodies[pair.bodies[side]]), scene.proxies(pair));
        Self { scene, pair, bodies, proxies, margin: min(proxies[0].margin, proxies[1].margin) }
    }

    /// Whether the balls around the two stay too far apart for any contact. The boxes of bodies that fly past
    /// each other overlap far more often.
    #[inline]
    pub fn passes_by(&self) -> bool {
        let [a, b] = self.bodies;
        let margin = self.margin + (b.fall - a.fall).taxicab_length();
        let offset = b.center.position - a.center.position;
        (gap_of_balls(self.proxies, offset, b.travel - a.travel) > (1.0 + LINED_UP) * margin)
            & !(a.has_fixed_plane | b.has_fixed_plane)
    }

    /// Only such a pair would be skipped for long enough to repay its clearance.
    #[inline]
    pub fn is_calm(&self) -> bool {
        let [a, b] = self.bodies;
        a.travel.taxicab_length() + b.travel.taxicab_length() + a.spin_travel + b.spin_travel
            <= CALM * self.margin
    }

    /// A lower bound on how far it can move before it is within its margin.
    pub fn clearance(&self) -> Option<f32> {
        let centers = self.scene.centers(self.scene.key(self.pair));
        // The balls around small bodies are often far enough apart to last a long while.
        let balls = gap_of_balls(self.proxies, centers[1].position, Vec3::ZERO);
        let gap =
            if balls > ROOMY * self.margin { balls } else { gap_between(self.proxies, centers)?.0 };
        Some(self.sure(gap, centers[1].position) - self.margin)
    }

    #[inline]
    pub fn is_hurried(&self, pace: f32) -> bool {
        pace + (self.bodies[1].fall - self.bodies[0].fall).taxicab_length() >= HURRIED * self.margin
    }

    /// A good axis, from the first collider to the second.
    pub fn find_axis(&self) -> Option<Vec3> {
        Some(gap_between(self.proxies, self.scene.centers(self.scene.key(self.pair)))?.1)
    }

    /// Whether a unit axis parts the two by more than a contact would span, all through the step.
    pub fn is_parted_by(&self, axis: Vec3, pace: f32) -> bool {
        let centers = self.scene.centers(self.scene.key(self.pair));
        let segments = both(|side| self.bodies[side].expected_path(centers[side]));
        let Some([now, then]) = gaps_along(self.proxies, &segments, axis) else { return false };
        let (offset, fall) = (centers[1].position, self.bodies[1].fall - self.bodies[0].fall);
        self.sure(min(now, then), offset) > self.margin / SLOPS_PER_MARGIN
            && (!may_be_slow(self.bodies, self.proxies, pace)
                || self.sure(now, offset) > self.margin + fall.taxicab_length())
    }

    /// The least that a manifold would make of a gap.
    #[inline]
    fn sure(&self, gap: f32, offset: Vec3) -> f32 {
        let size = offset.taxicab_length() + self.bodies[0].extent + self.bodies[1].extent;
        TRUSTED_GAP * gap - LINED_UP * self.margin - CLIPPING_ERROR - ROUNDING * size
    }
}
