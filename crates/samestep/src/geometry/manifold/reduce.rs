//! Manifold reduction: choosing the four points that best stand for a contact patch.
//!
//! The deepest point must stay, or the shapes would sink there. The others should span as much area
//! as they can, since that is what resists tipping. They are picked greedily, seen along the
//! normal:
//!
//! 1. the deepest point;
//! 2. the point furthest from it;
//! 3. the point furthest from the segment between those two;
//! 4. the point that adds most area to their triangle.
//!
//! A speculative point far above the surface carries no load, so each gain is weighted by
//!
//! ```text
//! (f / (f + h))²        h = max(separation - max(least separation, 0), 0)
//! ```
//!
//! where `f` is the falloff. All points that overlap count in full.

use std::hint::select_unpredictable;

use super::{Manifold, ManifoldPoint, Slop};
use crate::math::{Vec3, clamp, max, min};

/// Orders points that are equally deep. No edge of an ordinary shape is perpendicular to it.
const TIE_BREAK_DIRECTION: Vec3 = Vec3::new(0.831, 0.479, 0.283);
/// The falloff, in slops: a point this much further from touching than the nearest counts a quarter
/// as much, so that points which carry load win over distant ones.
const FALLOFF_SLOPS: f32 = 4.0;
/// The falloff is this many times longer for the fourth point, which is the one that a tipping body
/// would land on.
const LAST_FALLOFF_FACTOR: f32 = 4.0;
/// A point must lie this many slops outside what the earlier ones span. Any nearer, it would cost
/// the solver a row and add no support.
const MIN_SPACING_SLOPS: f32 = 2.0;
/// The factor by which a later point must beat an earlier one, so that noise does not settle ties.
const TIE_RATIO: f32 = 1.02;

/// Fills an empty manifold from points with different ids.
#[inline]
pub(super) fn reduce(points: &[ManifoldPoint], slop: Slop, manifold: &mut Manifold) {
    if points.len() <= 4 {
        points.iter().for_each(|&point| manifold.push(point));
    } else {
        reduce_by_area(points, slop, manifold);
    }
}

/// Takes the deepest point, and up to three that span the most area.
fn reduce_by_area(points: &[ManifoldPoint], slop: Slop, manifold: &mut Manifold) {
    let least = points.iter().fold(f32::MAX, |least, point| min(least, point.separation));
    let mut deepest = points.iter().filter(|point| point.separation <= least + slop.depth());
    let Some(mut first) = deepest.next() else { return };
    for point in deepest {
        if (point.position - first.position).dot(TIE_BREAK_DIRECTION) > slop.0 {
            first = point;
        }
    }
    manifold.push(*first);

    let base = FALLOFF_SLOPS * slop.0;
    let candidates = Candidates { points, base, level: base - max(least, 0.0) };
    let normal = manifold.normal;
    let from_first = |point: Vec3| {
        let offset = point - first.position;
        offset - normal * offset.dot(normal)
    };
    let apart = MIN_SPACING_SLOPS * slop.0;
    let Some(b) = candidates.add(manifold, apart, |p| from_first(p).length()) else { return };

    let b = from_first(b);
    let scale = 1.0 / b.length_squared();
    let from_segment = |p: Vec3| (p - b * clamp(p.dot(b) * scale, 0.0, 1.0)).length();
    let Some(c) = candidates.add(manifold, apart, |p| from_segment(from_first(p))) else { return };

    let c = from_first(c);
    let up = if b.cross(c).dot(normal) < 0.0 { -normal } else { normal };
    let outward = [b, c - b, -c].map(|edge| edge.cross(up));
    let candidates = Candidates {
        base: LAST_FALLOFF_FACTOR * base,
        level: candidates.level + (LAST_FALLOFF_FACTOR - 1.0) * base,
        points,
    };
    candidates.add(manifold, apart * b.length(), |p| {
        let p = from_first(p);
        max(max(outward[0].dot(p), outward[1].dot(p - b)), outward[2].dot(p))
    });
}

struct Candidates<'a> {
    points: &'a [ManifoldPoint],
    /// A point's weight is the square of `base / (level + separation)`.
    base: f32,
    level: f32,
}

impl Candidates<'_> {
    /// Adds the point that gains most, if any gains more than `least`, and returns its position.
    #[inline]
    fn add(&self, manifold: &mut Manifold, least: f32, gain: impl Fn(Vec3) -> f32) -> Option<Vec3> {
        // Which point wins cannot be predicted. Scores are positive, and so compare as their bits do.
        let (mut best, mut to_beat) = (usize::MAX, 0);
        for (index, point) in self.points.iter().enumerate() {
            let gain = gain(point.position);
            let nearness = self.base / max(self.level + point.separation, self.base);
            let score = gain * nearness * nearness;
            let wins = (gain > least) & (score.to_bits() > to_beat);
            best = select_unpredictable(wins, index, best);
            to_beat = select_unpredictable(wins, (score * TIE_RATIO).to_bits(), to_beat);
        }
        let best = self.points.get(best)?;
        manifold.push(*best);
        Some(best.position)
    }
}
