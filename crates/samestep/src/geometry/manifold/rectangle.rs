//! A face of a box, as a frame in which clipping needs no dot products.

use super::feature::largest_axis;
use super::id::FeatureId;
use crate::math::{Vec3, max};

/// Whether each corner in turn is at the positive end of x, and of y.
pub(super) const CORNERS: [(bool, bool); 4] =
    [(false, false), (true, false), (true, true), (false, true)];

/// In its frame the face spans x and y, and z is the height over it.
pub(super) struct Rectangle {
    axis: usize,
    sign: f32,
    /// The box's half extents along x, y and z.
    pub half: Vec3,
}

/// Where a segment passes over a side of a rectangle.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    /// The share of the segment before it.
    pub t: f32,
    /// The side is at an end of y, and not of x.
    pub is_y: bool,
    pub is_positive: bool,
}

impl Rectangle {
    /// The face that best faces a direction.
    #[inline]
    pub fn facing(half: Vec3, direction: Vec3) -> Self {
        let axis = largest_axis(direction.abs());
        let sign = if direction[axis] >= 0.0 { 1.0 } else { -1.0 };
        Self { axis, sign, half: cycled(half, axis) }
    }

    #[inline]
    pub fn vector_in(&self, vector: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = cycled(vector, self.axis);
        Vec3::new(x, y, z * self.sign)
    }

    #[inline]
    pub fn point_in(&self, point: Vec3) -> Vec3 {
        let inside = self.vector_in(point);
        Vec3 { z: inside.z - self.half.z, ..inside }
    }

    #[inline]
    pub fn vector_out(&self, vector: Vec3) -> Vec3 {
        cycled(Vec3 { z: vector.z * self.sign, ..vector }, [1, 0, 2][self.axis])
    }

    #[inline]
    pub fn point_out(&self, point: Vec3) -> Vec3 {
        self.vector_out(Vec3 { z: point.z + self.half.z, ..point })
    }

    #[inline]
    pub fn corner_point(&self, x: bool, y: bool) -> Vec3 {
        let signed = |is_positive, half: f32| if is_positive { half } else { -half };
        Vec3::new(signed(x, self.half.x), signed(y, self.half.y), 0.0)
    }

    /// The box's number for the corner at the positive or negative end of x and of y.
    #[inline]
    pub fn corner(&self, x: bool, y: bool) -> u16 {
        let bits =
            (u16::from(self.sign > 0.0) | u16::from(x) << 1 | u16::from(y) << 2) << self.axis;
        (bits | bits >> 3) & 7
    }

    #[inline]
    pub fn side(&self, Crossing { is_y, is_positive, .. }: Crossing) -> FeatureId {
        let corner =
            |end| if is_y { self.corner(end, is_positive) } else { self.corner(is_positive, end) };
        FeatureId::edge(corner(false), corner(true))
    }

    #[inline]
    pub fn covers(&self, point: Vec3, slop: f32) -> bool {
        (point.x.abs() - self.half.x <= slop) & (point.y.abs() - self.half.y <= slop)
    }

    /// Whether a segment lies so far beyond one side that it has no crossing, and no end is covered.
    #[inline]
    pub fn misses(&self, from: Vec3, to: Vec3, slop: f32) -> bool {
        let beyond = from.min(to).max(-from.max(to)) - self.half;
        max(beyond.x, beyond.y) > 2.0 * slop
    }

    /// Where a segment enters and leaves. An end within `slop` of a side is on it.
    #[inline]
    pub fn crossings(&self, from: Vec3, to: Vec3, slop: f32) -> [Option<Crossing>; 2] {
        let at = |t| Crossing { t, is_y: false, is_positive: false };
        let (mut enter, mut leave) = (at(0.0), at(1.0));
        let slabs = [(from.x, to.x, self.half.x, false), (from.y, to.y, self.half.y, true)];
        for (from, to, half, is_y) in slabs {
            // Mirrored, if need be, so that it runs the positive way.
            let rising = to >= from;
            let (from, to) = if rising { (from, to) } else { (-from, -to) };
            if from < -half - slop {
                let t = if to > slop - half { (-half - from) / (to - from) } else { 1.0 };
                if t > enter.t {
                    enter = Crossing { t, is_y, is_positive: !rising };
                }
            }
            if to > half + slop {
                let t = if from < half - slop { (half - from) / (to - from) } else { 0.0 };
                if t < leave.t {
                    leave = Crossing { t, is_y, is_positive: rising };
                }
            }
        }
        let meets = enter.t <= leave.t;
        let inner = |crossing: Crossing| {
            (meets && 0.0 < crossing.t && crossing.t < 1.0).then_some(crossing)
        };
        [inner(enter), inner(leave)]
    }
}

/// Turns the components around until `axis` comes last.
#[inline]
fn cycled(v: Vec3, axis: usize) -> Vec3 {
    match axis {
        0 => Vec3::new(v.y, v.z, v.x),
        1 => Vec3::new(v.z, v.x, v.y),
        _ => v,
    }
}
