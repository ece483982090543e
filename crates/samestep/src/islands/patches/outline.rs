//! The flat triangle or quadrilateral that spans some points of contact.
//!
//! To first order, a move of either body changes all gaps by a linear function of place. So a point that lies within the
//! corners, and is no lower than their plane, stays clear for as long as they do. One that lies beside them, as on a round
//! deck, is left out only while the load keeps well within them.

use crate::math::{Vec3, min};
use crate::state::ContactPoint;

/// How far a point may lie beside it, in slops. Contacts that were built at different times drift that far apart.
const BESIDE: f32 = 5.0;
/// Likewise, under its plane.
const UNDER: f32 = 0.25;
/// The bodies have tipped once a point beside it is this much deeper than any corner.
const TIPPED: f32 = 1.0;
/// They may be about to if the load has gone this share of the way from its middle to a side.
const STEADY: f32 = 0.75;

#[derive(Clone, Copy, Default)]
pub(super) struct Outline {
    /// Indices of points, counter-clockwise about the normal.
    corners: [usize; 4],
    count: usize,
    /// For each side, the unit vector that points out, and how far along it a point may be.
    sides: [(Vec3, f32); 4],
    /// The least gap that a point may have is its anchor along the first, plus the second.
    floor: (Vec3, f32),
    /// Likewise for a point beside it, wherever that is.
    lowest: f32,
    middle: Vec3,
}

impl Outline {
    /// That of the points from the `first` on. `None` if they lie along a line, or if its corners are not in a plane.
    pub fn around(points: &[ContactPoint], first: usize, normal: Vec3, slop: f32) -> Option<Self> {
        let at = |index: usize| points[index].anchor;
        let opposite =
            |from: usize| furthest(points, first, |it| (it - at(from)).length_squared()).0;
        let a = opposite(first);
        let b = opposite(a);
        let mut outline = Self { corners: [a, b, a, a], count: 2, ..Self::default() };
        // Each new corner is the point that lies furthest beyond a side.
        loop {
            let (mut most, mut next) = (0.0, None);
            for side in 0..outline.count {
                let [from, to] =
                    [side, (side + 1) % outline.count].map(|it| at(outline.corners[it]));
                let out = (to - from).cross(normal).normalized()?;
                let limit = out.dot(from) + BESIDE * slop;
                outline.sides[side] = (out, limit);
                if outline.count < 4
                    && let (index, beyond) = furthest(points, first, |it| out.dot(it) - limit)
                    && beyond > most
                {
                    (most, next) = (beyond, Some((side + 1, index)));
                }
            }
            let Some((place, index)) = next else { break };
            outline.corners.copy_within(place..3, place + 1);
            (outline.corners[place], outline.count) = (index, outline.count + 1);
        }

        let &[a, b, c, ..] = outline.corners() else { return None };
        let [u, v] = [b, c].map(|it| at(it) - at(a));
        let [rise_u, rise_v] = [b, c].map(|it| points[it].separation - points[a].separation);
        let slope = (v * rise_u - u * rise_v).cross(normal) / u.cross(v).dot(normal);
        let level = points[a].separation - slope.dot(at(a));
        outline.floor = (slope, level - UNDER * slop);
        (outline.lowest, outline.middle) = (f32::MAX, Vec3::ZERO);
        for &corner in &outline.corners[..outline.count] {
            outline.lowest = min(points[corner].separation - TIPPED * slop, outline.lowest);
            outline.middle += at(corner) / outline.count as f32;
        }
        let last = &points[outline.corners[outline.count - 1]];
        ((slope.dot(last.anchor) + level - last.separation).abs() <= UNDER * slop)
            .then_some(outline)
    }

    pub fn corners(&self) -> &[usize] {
        &self.corners[..self.count]
    }

    fn contains(&self, place: Vec3) -> bool {
        self.sides[..self.count].iter().all(|&(out, limit)| out.dot(place) <= limit)
    }

    /// Whether a load with this centre of pressure is far from tipping the bodies over a side.
    pub fn is_steady_under(&self, load: Vec3) -> bool {
        self.contains(self.middle.lerp(load, 1.0 / STEADY))
    }

    /// Whether a point can be left out. One that `is_needed` can only if the corners hold all that it would.
    #[inline]
    pub fn stands_for(&self, point: &ContactPoint, is_needed: bool) -> bool {
        let (&ContactPoint { anchor, separation }, (slope, level)) = (point, self.floor);
        separation >= slope.dot(anchor) + level
            && (!is_needed && separation >= self.lowest || self.contains(anchor))
    }
}

/// The point from the `first` on with the greatest `measure`, and that, unless it is negative.
#[inline]
fn furthest(points: &[ContactPoint], first: usize, measure: impl Fn(Vec3) -> f32) -> (usize, f32) {
    let all = points[first..].iter().zip(first..).map(|(it, index)| (index, measure(it.anchor)));
    all.fold((first, 0.0), |best, it| if it.1 > best.1 { it } else { best })
}
