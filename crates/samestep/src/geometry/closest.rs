//! Closest points in closed form.
//!
//! They are found in double precision: a normal is the difference of two nearby points, and
//! beside a large shape single precision would leave none of its digits.

use super::vec64::Vec64;
use super::{Core, Taper};
use crate::math::{Vec3, clamp, max};

/// The squared sine under which two lines, or two sides of a triangle, count as parallel. Their
/// cross product has then lost ten of its sixteen digits.
const PARALLEL_SINE_SQUARED: f64 = 1e-20;
/// In radians: less than any slop over the length of a shape.
const SQUARE: f64 = 1e-6;
/// A search along a segment takes about five.
const MAX_PROBES: usize = 16;

/// The point of a core that is closest to `point`, for the cores that have a closed form.
#[inline]
pub(super) fn on_core(point: Vec64, core: &Core) -> Option<Vec64> {
    Some(match *core {
        Core::Point(only) => only.into(),
        Core::Segment(ends) => point_on_segment(point, ends.map(Vec64::from)),
        Core::Triangle(corners) => point_on_triangle(point, corners),
        Core::Cuboid(half) => {
            let within = |value: f64, half: f32| clamp(value, (-half).into(), half.into());
            Vec64::new(within(point.x, half.x), within(point.y, half.y), within(point.z, half.z))
        }
        Core::Cylinder(taper) => on_cylinder(point, taper),
        Core::Balls(taper) => on_balls(point, taper),
        Core::Hull(_) | Core::Eroded(..) | Core::Plane(_) => return None,
    })
}

/// How far from `a` to `b`, from 0 to 1, the point nearest the origin lies.
#[inline]
pub(super) fn segment_fraction(a: Vec64, b: Vec64) -> f64 {
    // A segment of no length gives NaN, which `clamp` turns into 0.
    clamp(a.dot(a - b) / (a - b).length_squared(), 0.0, 1.0)
}

#[inline]
fn point_on_segment(point: Vec64, [a, b]: [Vec64; 2]) -> Vec64 {
    a + (b - a) * segment_fraction(a - point, b - point)
}

#[inline]
fn point_on_triangle(point: Vec64, corners: [Vec3; 3]) -> Vec64 {
    point + triangle_barycentric(corners.map(|corner| Vec64::from(corner) - point)).0
}

/// The point of a triangle nearest the origin, and its barycentric weights.
#[inline]
pub(super) fn triangle_barycentric([a, b, c]: [Vec64; 3]) -> (Vec64, [f64; 3]) {
    let (ab, ac) = (b - a, c - a);
    let normal = ab.cross(ac);
    let squared = normal.length_squared();
    let mut outside = [true; 3];
    if squared > PARALLEL_SINE_SQUARED * ab.length_squared() * ac.length_squared() {
        let turned = normal.cross(a);
        let (v, w) = (-turned.dot(ac), turned.dot(ab));
        let u = normal.dot(b.cross(c - b));
        outside = [u <= 0.0, v <= 0.0, w <= 0.0];
        if outside == [false; 3] {
            let scale = 1.0 / (u + v + w);
            return (normal * (normal.dot(a) / squared), [u * scale, v * scale, w * scale]);
        }
    }
    let (mut best, mut least) = ((a, [1.0, 0.0, 0.0]), f64::MAX);
    let mut try_edge = |from: Vec64, to: Vec64, weights: fn(f64) -> [f64; 3]| {
        let t = segment_fraction(from, to);
        let point = from + (to - from) * t;
        if point.length_squared() < least {
            (best, least) = ((point, weights(t)), point.length_squared());
        }
    };
    if outside[0] {
        try_edge(b, c, |t| [0.0, 1.0 - t, t]);
    }
    if outside[1] {
        try_edge(c, a, |t| [t, 0.0, 1.0 - t]);
    }
    if outside[2] {
        try_edge(a, b, |t| [1.0 - t, t, 0.0]);
    }
    best
}

/// The closest point on each of two segments. For parallel ones it starts from the first's middle.
pub(super) fn segments(first @ [a, b]: [Vec64; 2], second @ [c, d]: [Vec64; 2]) -> (Vec64, Vec64) {
    let (u, v) = (b - a, d - c);
    let normal = u.cross(v);
    let squared = normal.length_squared();
    let skew = squared > PARALLEL_SINE_SQUARED * u.length_squared() * v.length_squared();
    let s = if skew { clamp((c - a).cross(v).dot(normal) / squared, 0.0, 1.0) } else { 0.5 };
    let on_second = point_on_segment(a + u * s, second);
    (point_on_segment(on_second, first), on_second)
}

/// The closest points of a segment and of a core that has a closed form, if the first is not at an end. Their
/// normal is then square to the segment, to within [`SQUARE`].
///
/// The squared distance is convex along the segment, so its slope has one root, which regula falsi finds. Where
/// one end of the bracket stays twice, its slope is scaled down (the Anderson–Björck variant).
#[inline]
pub(super) fn beside_segment([from, to]: [Vec64; 2], core: &Core) -> Option<[Vec64; 2]> {
    let (way, squared) = (to - from, (to - from).length_squared());
    let probe = |t: f64| {
        let point = from + way * t;
        on_core(point, core).map(|nearest| ([point, nearest], (point - nearest).dot(way)))
    };
    let (mut old, mut new) = ((0.0, probe(0.0)?.1), (1.0, probe(1.0)?.1));
    if old.1 >= 0.0 || new.1 <= 0.0 {
        return None;
    }
    for _ in 0..MAX_PROBES {
        let t = (old.0 * new.1 - new.0 * old.1) / (new.1 - old.1);
        let (points, slope) = probe(t)?;
        if slope * slope <= SQUARE * SQUARE * squared * (points[1] - points[0]).length_squared() {
            return Some(points);
        } else if slope * new.1 < 0.0 {
            old = new;
        } else {
            old.1 *= if slope.abs() < new.1.abs() { 1.0 - slope / new.1 } else { 0.5 };
        }
        new = (t, slope);
    }
    None
}

fn on_cylinder(point: Vec64, taper: Taper) -> Vec64 {
    let outward = Vec64 { y: 0.0, ..point };
    let ([(low, bottom), (high, top)], out) = (taper.ends(), outward.length());
    // Over an end or inside, the point keeps its distance from the axis.
    let y = clamp(point.y, low, high);
    if out * (high - low) <= bottom * (high - y) + top * (y - low) {
        return Vec64 { y, ..point };
    }
    let rim = |y: f64, radius: f64| Vec64 { y, ..outward * (radius / out) };
    point_on_segment(point, [rim(low, bottom), rim(high, top)])
}

/// The hull of two balls is the union of the balls between them, so this finds the nearest one.
fn on_balls(point: Vec64, taper: Taper) -> Vec64 {
    let ([(low, bottom), (high, _)], sin) = (taper.ends(), taper.slope());
    let (y, radius) = if sin.abs() < 1.0 {
        let out = Vec64 { y: 0.0, ..point }.length();
        let y = clamp(point.y - out * sin / (1.0 - sin * sin).sqrt(), low, high);
        (y, max(bottom - sin * (y - low), 0.0))
    } else {
        taper.wide_end()
    };
    let center = Vec64::new(0.0, y, 0.0);
    let length = (point - center).length();
    if length <= radius { point } else { center + (point - center) * (radius / length) }
}
