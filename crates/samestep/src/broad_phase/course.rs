//! Where a bullet is when.
//!
//! The box around the path of a body that crosses many times its size is nearly empty. In a burst, every
//! such box overlaps hundreds of others, though no two bodies are ever in one place at one time. So a body
//! that *flies* also has a course: a ball that moves along a few straight legs, each for an equal part of the
//! step. Two that fly are near each other only if their balls meet.

use crate::math::{ExactPoint, Vec3, clamp};

/// One for each slice of a step. A bounce then widens only the leg that it falls in.
pub(crate) const LEGS: usize = 4;
/// A body flies if it goes this many times as far in a step as it reaches from its centre.
pub(crate) const FLYING: f32 = 8.0;

/// A ball that moves steadily.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub start: Vec3,
    pub travel: Vec3,
    pub radius: f32,
}

impl Leg {
    /// Whether they ever overlap, if the other is measured from `offset`.
    #[inline(always)]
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

#[derive(Clone, Copy, Default)]
pub(crate) struct Course {
    pub origin: ExactPoint,
    /// Where the legs begin and end, from the origin.
    pub stops: [Vec3; LEGS + 1],
    pub radii: [f32; LEGS],
}

impl Course {
    /// That of a point, given where it is at each fraction of the step.
    pub fn through(origin: ExactPoint, at: impl Fn(f32) -> Vec3) -> Self {
        let stops = std::array::from_fn(|stop| at(stop as f32 / LEGS as f32));
        Self { origin, stops, radii: [0.0; LEGS] }
    }

    pub fn widened(&self, radius: f32) -> Self {
        Self { radii: self.radii.map(|own| own + radius), ..*self }
    }

    #[inline(always)]
    fn leg(&self, index: usize) -> Leg {
        let start = self.stops[index];
        Leg { start, travel: self.stops[index + 1] - start, radius: self.radii[index] }
    }

    /// The part that begins at a fraction of the step and lasts for another, within one leg.
    pub fn part(&self, time: f32, span: f32) -> Leg {
        let (time, span) = (time * LEGS as f32, span * LEGS as f32);
        let index = (time as usize).min(LEGS - 1);
        let Leg { start, travel, radius } = self.leg(index);
        Leg { start: start + travel * (time - index as f32), travel: travel * span, radius }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        let offset = other.origin - self.origin;
        (0..LEGS).fold(false, |met, index| met | self.leg(index).meets(other.leg(index), offset))
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        let off = |stop: usize| other.origin - self.origin + (other.stops[stop] - self.stops[stop]);
        (0..LEGS).all(|leg| {
            let room = self.radii[leg] - other.radii[leg];
            off(leg).length() <= room && off(leg + 1).length() <= room
        })
    }

    /// A width that is far above the rounding in a test against it.
    pub(super) fn spare(&self) -> f32 {
        let length: f32 = (0..LEGS).map(|leg| self.leg(leg).travel.taxicab_length()).sum();
        0.1 * self.radii[0] + 1e-5 * length
    }
}
