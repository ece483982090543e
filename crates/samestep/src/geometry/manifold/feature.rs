//! Support features: the part of a convex shape that faces a direction. It is a point, a segment, a
//! polygon or a disc, and is what clipping works on.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use super::Slop;
use super::convex::curve_radius;
use crate::geometry::{Convex, Core, Hull, Taper};
use crate::math::{Mat3, Vec3, max};

/// A face turned further than this cosine, 73°, from the direction is seen too nearly edge-on to
/// clip: heights over it are divided by the cosine.
const MIN_FACING_COSINE: f32 = 0.3;
/// The share of its radius by which a disc can outreach its octagon: 1 − cos 22.5°.
const OCTAGON_SAGITTA: f32 = 0.0762;
/// The number of finer samples around a rim, for a cylinder that leans too far for the octagon.
const RIM_SAMPLES: usize = 64;
/// The share of its radius by which a disc can outreach those: 1 − cos(180° / 64), rounded up.
const RIM_SAGITTA: f32 = 0.001_21;
/// The cosine and sine of the angle between two of them.
const RIM_STEP: [f32; 2] = [0.995_184_7, 0.098_017_14];
/// Unit steps around the Y axis, counter-clockwise from above.
const OCTAGON: [Vec3; 8] = {
    const D: f32 = FRAC_1_SQRT_2;
    [
        Vec3::new(1.0, 0.0, 0.0),
        Vec3::new(D, 0.0, -D),
        Vec3::new(0.0, 0.0, -1.0),
        Vec3::new(-D, 0.0, -D),
        Vec3::new(-1.0, 0.0, 0.0),
        Vec3::new(-D, 0.0, D),
        Vec3::new(0.0, 0.0, 1.0),
        Vec3::new(D, 0.0, D),
    ]
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub point: Vec3,
    /// Its number within its shape.
    pub index: u16,
}

#[derive(Debug, Default)]
pub(super) struct SupportFeature {
    /// Counter-clockwise from outside.
    pub corners: Vec<Corner>,
    /// A face's outward normal.
    pub normal: Vec3,
    /// A point in a face's plane: the centre, if it is a disc.
    pub center: Vec3,
    /// A disc's radius, and otherwise 0. The corners of a disc are samples of its rim.
    pub radius: f32,
    /// The radius with which the surface curves away to both sides of a segment.
    pub curve: f32,
}

impl SupportFeature {
    #[inline]
    pub fn is_face(&self) -> bool {
        self.corners.len() > 2
    }

    /// Becomes the feature of `convex` that faces a unit `direction`. It holds the furthest point.
    #[inline]
    pub fn set(&mut self, convex: &Convex, direction: Vec3, slop: Slop) {
        self.corners.clear();
        (self.radius, self.curve) = (0.0, curve_radius(convex));
        let rounding = direction * convex.radius;
        match convex.core {
            Core::Cuboid(half) => self.set_cuboid(half, direction),
            Core::Triangle(corners) => self.set_triangle(corners, direction),
            Core::Segment([a, b]) => self.set_segment(a + rounding, b + rounding),
            Core::Balls(taper) => self.set_side(taper, direction, rounding),
            Core::Cylinder(taper) => self.set_cylinder(taper, direction, slop),
            Core::Hull(hull) => self.set_hull(hull, direction),
            Core::Point(_) | Core::Eroded(..) | Core::Plane(_) => {
                self.corners.push(Corner { point: convex.support(direction), index: 0 });
            }
        }
    }

    /// Moves it out of a frame with the given axes and origin.
    #[inline]
    pub fn transform(&mut self, axes: &Mat3, origin: Vec3) {
        self.normal = *axes * self.normal;
        self.center = *axes * self.center + origin;
        for corner in &mut self.corners {
            corner.point = *axes * corner.point + origin;
        }
    }

    /// Each corner, after the one before it. A segment has one edge.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (Corner, Corner)> {
        let ends = if self.is_face() { &self.corners[..] } else { &self.corners[1..] };
        let mut from = self.corners[if self.is_face() { self.corners.len() - 1 } else { 0 }];
        ends.iter().map(move |&to| (std::mem::replace(&mut from, to), to))
    }

    #[inline]
    fn set_segment(&mut self, a: Vec3, b: Vec3) {
        self.corners.extend([Corner { point: a, index: 0 }, Corner { point: b, index: 1 }]);
    }

    fn set_side(&mut self, taper: Taper, outward: Vec3, rounding: Vec3) {
        let up = Vec3::Y * taper.half_height;
        let (bottom, top) = (outward * taper.bottom_radius - up, outward * taper.top_radius + up);
        self.set_segment(bottom + rounding, top + rounding);
    }

    #[inline]
    fn set_cuboid(&mut self, half: Vec3, direction: Vec3) {
        let (normal, corners) = cuboid_face(half, direction);
        (self.normal, self.center) = (normal, normal.scale(half));
        self.corners.extend(corners);
    }

    fn set_triangle(&mut self, points: [Vec3; 3], direction: Vec3) {
        let [a, b, c] = points;
        let normal = (b - a).cross(c - a).normalized().unwrap_or(Vec3::ZERO);
        let front = normal.dot(direction) >= 0.0;
        let order = if front { [0, 1, 2] } else { [0, 2, 1] };
        self.corners.extend(order.map(|index| Corner { point: points[usize::from(index)], index }));
        (self.normal, self.center) = (if front { normal } else { -normal }, a);
        self.narrow_if_edge_on(direction);
    }

    fn set_cylinder(&mut self, taper: Taper, direction: Vec3, slop: Slop) {
        let level = Vec3::new(direction.x, 0.0, direction.z);
        let outward = level.normalized().unwrap_or(Vec3::X);
        let side = outward * (2.0 * taper.half_height)
            + Vec3::Y * (taper.bottom_radius - taper.top_radius);
        let top = direction.y > 0.0;
        let radius = if top { taper.top_radius } else { taper.bottom_radius };
        if radius == 0.0 || side.dot(direction) > direction.y.abs() * side.length() {
            return self.set_side(taper, outward, Vec3::ZERO);
        }
        self.normal = if top { Vec3::Y } else { -Vec3::Y };
        (self.center, self.radius) = (self.normal * taper.half_height, radius);
        // Samples that are fixed to the cap hold still under a standing cylinder, and damp its
        // rocking as a polygon's corners do. The more it leans, the closer one must be to the lowest
        // point of the rim.
        let lean = radius * level.length();
        let nearest = furthest(OCTAGON.iter().map(|step| step.dot(outward)));
        let mut add = |step: Vec3, place: usize| {
            let index = (2 + place % RIM_SAMPLES + usize::from(top) * RIM_SAMPLES) as u16;
            self.corners.push(Corner { point: self.center + step * radius, index });
        };
        for (at, &step) in OCTAGON.iter().enumerate() {
            if at != nearest || OCTAGON_SAGITTA * lean <= slop.depth() {
                add(step, at * RIM_SAMPLES / OCTAGON.len());
            } else if RIM_SAGITTA * lean > slop.depth() {
                // The lowest point of a rim that leans little runs far in a step. Alone it would hold
                // the disc too late, and set it wobbling, so it gets a sample on each side.
                let (place, across) = (at * RIM_SAMPLES / OCTAGON.len(), Vec3::Y.cross(outward));
                let [along, aside] = [outward * RIM_STEP[0], across * RIM_STEP[1]];
                add(along - aside, place + RIM_SAMPLES - 1);
                add(outward, place);
                add(along + aside, place + 1);
            } else {
                let apart = TAU / RIM_SAMPLES as f32;
                let middle = ((libm::atan2f(-outward.z, outward.x) + TAU) / apart + 0.5) as usize;
                for place in middle - 1..=middle + 1 {
                    let (sin, cos) = libm::sincosf(place as f32 * apart);
                    add(Vec3::new(cos, 0.0, -sin), place);
                }
            }
        }
        if !top {
            self.corners.reverse();
        }
    }

    fn set_hull(&mut self, hull: &Hull, direction: Vec3) {
        let tip = hull.support_index(direction) as u16;
        let (mut face, mut facing) = (0, f32::MIN);
        for index in hull.faces_at(tip.into()) {
            let along = hull.faces[index].normal.dot(direction);
            if along > facing {
                (face, facing) = (index, along);
            }
        }
        let corner = |&index: &u16| Corner { point: hull.vertices[usize::from(index)], index };
        self.corners.extend(hull.face_loop(face).iter().map(corner));
        (self.normal, self.center) = (hull.faces[face].normal, corner(&tip).point);
        self.narrow_if_edge_on(direction);
    }

    /// Its furthest corner along a direction, and the other end of the most level edge there.
    pub fn level_edge(&self, direction: Vec3) -> [Corner; 2] {
        let count = self.corners.len();
        let at = furthest(self.corners.iter().map(|corner| corner.point.dot(direction)));
        let wrapped = |at: usize| self.corners[if at < count { at } else { at - count }];
        let [tip, next, last] = [at, at + 1, at + count - 1].map(wrapped);
        let rise = |to: Corner| (to.point - tip.point).normalized().map(|e| e.dot(direction));
        [tip, if rise(next) >= rise(last) { next } else { last }]
    }

    /// Replaces a face that is seen edge-on by that edge.
    fn narrow_if_edge_on(&mut self, direction: Vec3) {
        if self.normal.dot(direction) >= MIN_FACING_COSINE {
            return;
        }
        let [tip, other] = self.level_edge(direction);
        self.corners.clear();
        self.corners.extend(if tip.index < other.index { [tip, other] } else { [other, tip] });
    }
}

/// The normal and corners of the face of a box that best faces `direction`. Bit `i` of a corner's
/// index is set if it lies on the positive side of axis `i`.
#[inline]
pub(super) fn cuboid_face(half: Vec3, direction: Vec3) -> (Vec3, [Corner; 4]) {
    const FACES: [[u16; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    const SIGNS: [Vec3; 8] = [
        Vec3::new(-1.0, -1.0, -1.0),
        Vec3::new(1.0, -1.0, -1.0),
        Vec3::new(-1.0, 1.0, -1.0),
        Vec3::new(1.0, 1.0, -1.0),
        Vec3::new(-1.0, -1.0, 1.0),
        Vec3::new(1.0, -1.0, 1.0),
        Vec3::new(-1.0, 1.0, 1.0),
        Vec3::new(1.0, 1.0, 1.0),
    ];
    let axis = largest_axis(direction.abs());
    let positive = direction[axis] >= 0.0;
    let corners = FACES[2 * axis + usize::from(positive)]
        .map(|index| Corner { point: SIGNS[usize::from(index & 7)].scale(half), index });
    (Vec3::AXES[axis] * if positive { 1.0 } else { -1.0 }, corners)
}

#[inline]
pub(super) fn largest_axis(v: Vec3) -> usize {
    usize::from(v.y > v.x).max(2 * usize::from(v.z > max(v.y, v.x)))
}

/// The place of the first of the largest values.
#[inline]
pub(super) fn furthest(values: impl Iterator<Item = f32>) -> usize {
    let (mut best, mut most) = (0, f32::MIN);
    for (index, value) in values.enumerate() {
        if value > most {
            (best, most) = (index, value);
        }
    }
    best
}
