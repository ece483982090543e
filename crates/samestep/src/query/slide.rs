//! Sweep and slide: a shape goes as far as it can, and then on along what it has met.

use super::mover::{Mover, Touch};
use crate::math::{Vec3, max};

/// A slide gives up after this many hits.
pub(super) const MAX_HITS: usize = 8;
/// In skins. A shape that has sunk in further is lifted out before it moves.
const SUNK: f32 = 0.1;
/// A motion may lead into a plane by this share of its length, which is a few roundings.
const ROUNDING: f32 = 1e-5;

/// The normals that a motion may not lead into.
#[derive(Default)]
pub(super) struct Planes {
    normals: [Vec3; MAX_HITS],
    count: usize,
}

impl Planes {
    pub fn add(&mut self, normal: Vec3) {
        if self.count < MAX_HITS && !self.normals().contains(&normal) {
            self.normals[self.count] = normal;
            self.count += 1;
        }
    }

    pub fn normals(&self) -> &[Vec3] {
        &self.normals[..self.count]
    }

    /// The nearest motion that they allow. It is free, along one plane, along a crease of two, or none.
    pub fn clip(&self, motion: Vec3) -> Vec3 {
        let (normals, slack) = (self.normals(), -ROUNDING * motion.length());
        let mut best = Vec3::ZERO;
        let mut offer = |way: Vec3| {
            if way.length_squared() > best.length_squared()
                && normals.iter().all(|it| it.dot(way) >= slack)
            {
                best = way;
            }
        };
        offer(motion);
        for (index, &normal) in normals.iter().enumerate() {
            offer(motion.reject_from(normal));
            for crease in
                normals[..index].iter().filter_map(|other| other.cross(normal).normalized())
            {
                offer(crease * crease.dot(motion));
            }
        }
        best
    }
}

/// Where a shape was when it met something.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub at: Vec3,
    pub touch: Touch,
}

impl Mover<'_> {
    /// Goes straight until it touches something. Also gives the share of the motion that is left.
    pub(super) fn sweep(&mut self, from: Vec3, motion: Vec3) -> Option<(Stop, f32)> {
        let (time, touch) = self.cast(from, motion, 0.0)?;
        let time = max(time, 0.0);
        Some((Stop { at: from + motion * time, touch }, 1.0 - time))
    }

    pub fn slide(&mut self, mut at: Vec3, mut motion: Vec3, stops: &mut Vec<Stop>) -> Vec3 {
        let mut planes = Planes::default();
        for _ in 0..MAX_HITS {
            let way = planes.clip(motion);
            if way == Vec3::ZERO {
                break;
            }
            let Some((stop, left)) = self.sweep(at, way) else { return at + way };
            (at, motion) = (stop.at, motion * left);
            planes.add(stop.touch.normal);
            stops.push(stop);
        }
        at
    }

    /// The least deep place that it finds by backing out of one overlap after another, within `reach`.
    pub fn recover(&mut self, start: Vec3, reach: f32) -> Vec3 {
        let (mut at, mut best) = (start, (f32::MIN, start));
        for _ in 0..MAX_HITS {
            let mut deepest: Option<Touch> = None;
            self.for_each_touch(at, -SUNK * self.skin, |touch| {
                deepest = deepest.filter(|it| it.gap <= touch.gap).or(Some(touch));
            });
            let Some(Touch { gap, normal, .. }) = deepest else { return at };
            if gap > best.0 + SUNK * self.skin {
                best = (gap, at);
            }
            at = start + (at - normal * gap - start).capped(reach);
        }
        best.1
    }
}
