//! Cylinders, cones and tapered capsules: the hull of two discs or of two balls.

use super::vec64::Vec64;
use crate::math::{clamp, max, min};
use crate::simd::{Float, V3};

/// Two discs or balls on the Y axis, `half_height` below and above `middle`. One radius may be zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Taper {
    pub bottom_radius: f32,
    pub top_radius: f32,
    pub half_height: f32,
    /// Zero in every shape. Only eroding one moves it.
    pub middle: f32,
}

impl Taper {
    /// The height and radius of the lower end, and of the upper one.
    #[inline]
    pub(super) fn ends(self) -> [(f64, f64); 2] {
        let (middle, half) = (f64::from(self.middle), f64::from(self.half_height));
        [(middle - half, self.bottom_radius.into()), (middle + half, self.top_radius.into())]
    }

    /// How much the radius shrinks per metre of height.
    #[inline]
    pub(super) fn slope(self) -> f64 {
        let [(low, bottom), (high, top)] = self.ends();
        if bottom == top { 0.0 } else { (bottom - top) / (high - low) }
    }

    /// Of the points that the two radii reach `outward`, the further one along `direction`.
    #[inline]
    pub(super) fn support(self, outward: Vec64, direction: Vec64) -> Vec64 {
        let outward = outward.unit();
        let ends @ [(low, bottom), (high, top)] = self.ends();
        let rise = (top - bottom) * outward.dot(direction) + (high - low) * direction.y;
        let (y, radius) = ends[usize::from(rise > 0.0)];
        outward * radius + Vec64::new(0.0, y, 0.0)
    }

    /// The same for two discs, in single precision and in each lane.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn support_on_rim<F: Float>(self, V3 { x, y, z }: V3<F>) -> V3<F> {
        let Self { bottom_radius, top_radius, half_height, middle } = self;
        let squared = x * x + z * z;
        let scale = (x.constant(1.0) / squared.sqrt()).only(x.constant(1e-30).lt(squared));
        let (out_x, out_z) = (x * scale, z * scale);
        let rise = (out_x * x + out_z * z) * (top_radius - bottom_radius) + y * (2.0 * half_height);
        let end =
            |top: f32, bottom: f32| x.constant(top).or_else(rise.positive(), x.constant(bottom));
        let radius = end(top_radius, bottom_radius);
        V3::new(out_x * radius, end(middle + half_height, middle - half_height), out_z * radius)
    }

    /// The height and radius of the circles on which a cone touches both balls, or `None` if one
    /// ball holds the other.
    pub(super) fn tangent_circles(self) -> Option<[(f64, f64); 2]> {
        let sin = self.slope();
        let circle =
            |(y, radius): (f64, f64)| (y + radius * sin, radius * (1.0 - sin * sin).sqrt());
        (sin.abs() < 1.0).then(|| self.ends().map(circle))
    }

    /// The height and radius of the wider end.
    pub(super) fn wide_end(self) -> (f64, f64) {
        self.ends()[usize::from(self.top_radius > self.bottom_radius)]
    }

    /// The height and radius of the largest ball between the discs.
    #[inline]
    pub(super) fn ball_between_discs(self) -> (f64, f64) {
        if self.bottom_radius == self.top_radius {
            return (0.0, min(self.top_radius, self.half_height).into());
        }
        let (slope, (end, wide)) = (self.slope().abs(), self.wide_end());
        let radius = min(wide / (slope + (1.0 + slope * slope).sqrt()), self.half_height.into());
        (end - radius.copysign(end), radius)
    }

    /// Cuts `end` off both ends and `side` off the radius, and then the tip if that has vanished.
    pub(super) fn trimmed(self, end: f64, side: f64) -> Self {
        let ([(low, bottom), (high, _)], slope) = (self.ends(), self.slope());
        let radius_at = |y: f64| bottom - side - slope * (y - low);
        let [from, to] = [low + end, high - end].map(|y| {
            if radius_at(y) < 0.0 { clamp(low + (bottom - side) / slope, low, high) } else { y }
        });
        Self {
            bottom_radius: max(radius_at(from), 0.0) as f32,
            top_radius: max(radius_at(to), 0.0) as f32,
            half_height: (0.5 * (to - from)) as f32,
            middle: (0.5 * (to + from)) as f32,
        }
    }
}
