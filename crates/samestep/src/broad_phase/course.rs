//! Where a bullet is when.
//!
//! The box around the path of a body that crosses many times its size is nearly empty. In a burst, every
//! such box overlaps hundreds of others, though no two bodies are ever in one place at one time. So a body
//! that *flies* also has a course: a ball that moves along a few straight legs, each for an equal part of the
//! step. Two that fly are near each other only if their balls meet.

use crate::math::{ExactPoint, Vec3, both, clamp, max};
use crate::simd::{Float, Float4, Mask, V3, zeros};

/// One for each slice of a step. A bounce then widens only the leg that it falls in.
pub(crate) const LEGS: usize = 4;
/// A body flies if it goes this many times as far in a step as it reaches from its centre.
pub(crate) const FLYING: f32 = 8.0;
/// Far more than the rounding in a test, as a share of the lengths in it.
const ROUNDING: f32 = 1e-5;

/// A ball that moves steadily.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub start: Vec3,
    pub travel: Vec3,
    pub radius: f32,
}

impl Leg {
    /// It meets all others.
    pub(super) const ANYWHERE: Self =
        Self { start: Vec3::ZERO, travel: Vec3::ZERO, radius: f32::INFINITY };

    /// Whether they ever overlap, if the other is measured from `offset`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn meets(self, other: Self, offset: Vec3) -> bool {
        let nearest = nearest(offset + (other.start - self.start), other.travel - self.travel);
        let reach = self.radius + other.radius;
        nearest.length_squared() <= reach * reach
    }
}

/// The shortest that an `offset` gets while it changes steadily by `travel`.
#[inline(always)]
pub(crate) fn nearest(offset: Vec3, travel: Vec3) -> Vec3 {
    offset + travel * clamp(-offset.dot(travel) / travel.length_squared(), 0.0, 1.0)
}

/// In each lane, whether that comes within a `reach`.
#[inline(always)]
pub(super) fn balls_meet<F: Float>(offset: V3<F>, travel: V3<F>, reach: F) -> F::Mask {
    let time = -offset.dot(travel) / travel.dot(travel);
    let nearest = offset + travel * time.max(time.constant(0.0)).min(time.constant(1.0));
    !(reach * reach).lt(nearest.dot(nearest))
}

#[derive(Clone, Copy)]
pub(crate) struct Course {
    pub(super) origin: ExactPoint,
    /// Where the legs begin and end, from the origin. They lie by axis, so that each leg gets a lane.
    stops: [[f32; LEGS + 1]; 3],
    pub radii: [f32; LEGS],
}

impl Course {
    /// That of a body that does not fly. It meets all others.
    pub(super) const ANYWHERE: Self =
        Self { origin: ExactPoint::ZERO, stops: [[0.0; _]; _], radii: [f32::INFINITY; _] };

    /// That of a point, given where it is at each later fraction of the step.
    #[inline]
    pub fn through(origin: ExactPoint, at: impl Fn(f32) -> Vec3) -> Self {
        let [mut x, mut y, mut z] = Self::ANYWHERE.stops;
        for stop in 1..=LEGS {
            [x[stop], y[stop], z[stop]] = at(stop as f32 / LEGS as f32).to_array();
        }
        Self { origin, stops: [x, y, z], radii: [0.0; LEGS] }
    }

    #[inline]
    pub fn widened(&self, radius: f32) -> Self {
        Self { radii: self.radii.map(|own| own + radius), ..*self }
    }

    #[inline(always)]
    fn stop(&self, index: usize) -> Vec3 {
        let [x, y, z] = &self.stops;
        Vec3::new(x[index], y[index], z[index])
    }

    /// The part that begins at a fraction of the step and lasts for another, within one leg.
    #[inline]
    pub fn part(&self, time: f32, span: f32) -> Leg {
        let (time, span) = (time * LEGS as f32, span * LEGS as f32);
        let index = (time as usize).min(LEGS - 1);
        let (start, radius) = (self.stop(index), self.radii[index]);
        let travel = self.stop(index + 1) - start;
        Leg { start: start + travel * (time - index as f32), travel: travel * span, radius }
    }

    /// From this one's centre to the other's, as each leg begins and as it ends.
    #[inline(always)]
    fn offsets<F: Float4>(&self, other: &Self, zero: F) -> [V3<F>; 2] {
        let lanes = |course: &Self, first: usize| {
            let axis =
                |it: usize| zero.each(std::array::from_fn(|leg| course.stops[it][first + leg]));
            V3::new(axis(0), axis(1), axis(2))
        };
        let offset = zero.constant3(other.origin - self.origin);
        both(|end| offset + (lanes(other, end) - lanes(self, end)))
    }

    /// As [`Leg::meets`], for all legs at once.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn meets(&self, other: &Self) -> bool {
        let zero = zeros();
        let [start, end] = self.offsets(other, zero);
        balls_meet(start, end - start, zero.each(self.radii) + zero.each(other.radii)).any()
    }

    /// One leg that holds all of it, measured from an `origin`.
    pub(super) fn chord(&self, origin: ExactPoint) -> Leg {
        let (start, travel) = (self.origin - origin, self.stop(LEGS));
        let off = |stop: usize| (self.stop(stop) - travel * (stop as f32 / LEGS as f32)).length();
        let radius = (1..LEGS).map(off).fold(0.0, max) + self.radii.into_iter().fold(0.0, max);
        let rounding = ROUNDING * (start.taxicab_length() + travel.taxicab_length());
        Leg { start, travel, radius: radius + rounding }
    }

    #[inline]
    pub(super) fn contains(&self, other: &Self) -> bool {
        let zero = zeros();
        let ([start, end], room) =
            (self.offsets(other, zero), zero.each(self.radii) - zero.each(other.radii));
        !room.lt(start.dot(start).max(end.dot(end)).sqrt()).any()
    }

    /// A width that is far above the rounding in a test against it.
    #[inline]
    pub(super) fn spare(&self) -> f32 {
        let furthest = (1..=LEGS).map(|stop| self.stop(stop).taxicab_length()).fold(0.0, max);
        0.1 * self.radii[0] + ROUNDING * furthest
    }
}
