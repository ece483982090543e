//! The distance between two convex sets.

use super::convex::PLANE_REACH;
use super::vec64::{Frame, Vec64};
use super::{Convex, Core, Simplex, closest};
use crate::math::{Pose, Vec3};

/// Cores nearer than this, in metres, overlap: a normal between them would be mostly rounding.
pub(super) const OVERLAP_DISTANCE: f64 = 1e-8;

/// How two convex sets lie apart, in the frame of the first.
///
/// All of it holds also while only the roundings overlap, and for any overlap with a plane. Once
/// the cores overlap, `distance` is minus the two radii and the normal is arbitrary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The width of the empty slab across `normal`, so never more than the true distance.
    pub distance: f32,
    /// A unit vector from the first set to the second.
    pub normal: Vec3,
    pub point_a: Vec3,
    pub point_b: Vec3,
}

/// A [`Separation`] of two cores, before rounding.
#[derive(Clone, Copy)]
pub(super) struct ClosestPoints {
    pub width: f64,
    pub normal: Vec64,
    pub on_a: Vec64,
    pub on_b: Vec64,
}

impl ClosestPoints {
    #[inline]
    pub fn overlap(point: Vec64) -> Self {
        Self { width: 0.0, normal: Vec64::Y, on_a: point, on_b: point }
    }

    #[inline]
    fn between(on_a: Vec64, on_b: Vec64) -> Self {
        let width = (on_b - on_a).length();
        if width <= OVERLAP_DISTANCE {
            return Self::overlap(on_a);
        }
        Self { width, normal: (on_b - on_a) * (1.0 / width), on_a, on_b }
    }
}

/// What is known of a distance before the search for it has ended.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// The width of the empty slab across `normal`.
    pub least: f32,
    pub most: f32,
    pub normal: Vec3,
}

/// Tells whether bounds answer the caller's question. If so, the [`Separation`] is that of their slab,
/// with the nearest points found so far.
pub(crate) type Enough<'a> = &'a dyn Fn(Bounds) -> bool;

pub(crate) fn distance(a: &Convex, b: &Convex, b_in_a: Pose) -> Separation {
    distance_until(a, b, b_in_a, &mut Simplex::default(), &|_| false)
}

/// The same, going on from the `simplex` of an earlier call on these sets, and only as far as needed.
pub(crate) fn distance_until(
    a: &Convex,
    b: &Convex,
    b_in_a: Pose,
    simplex: &mut Simplex,
    is_enough: Enough,
) -> Separation {
    separation(a, b, &Frame::new(b_in_a), simplex, is_enough)
}

pub(super) fn separation(
    a: &Convex,
    b: &Convex,
    b_in_a: &Frame,
    simplex: &mut Simplex,
    is_enough: Enough,
) -> Separation {
    let (radius_a, radius_b) = (f64::from(a.radius), f64::from(b.radius));
    let ClosestPoints { width, normal, on_a, on_b } = closed_form(&a.core, &b.core, b_in_a)
        .unwrap_or_else(|| {
            simplex.closest_points((&a.core, &b.core, b_in_a), (radius_a + radius_b, is_enough))
        });
    Separation {
        distance: (width - radius_a - radius_b) as f32,
        normal: normal.to_f32(),
        point_a: (on_a + normal * radius_a).to_f32(),
        point_b: (on_b - normal * radius_b).to_f32(),
    }
}

#[inline]
fn closed_form(a: &Core, b: &Core, frame: &Frame) -> Option<ClosestPoints> {
    let up = Vec64::Y;
    Some(match (*a, *b) {
        (Core::Plane(height), Core::Plane(_)) => {
            let reach = Convex::sharp(*b).extent(frame.inverse_rotate(-up).to_f32());
            let width = frame.origin.y - f64::from(height + reach);
            let parallel = reach < PLANE_REACH;
            ClosestPoints {
                width: if parallel { width } else { 0.0 },
                ..ClosestPoints::overlap(frame.origin)
            }
        }
        (Core::Plane(height), _) => {
            let on_b = frame.transform_point(b.precise_support(frame.inverse_rotate(-up)));
            let width = on_b.y - f64::from(height);
            ClosestPoints { width, normal: up, on_a: on_b - up * width, on_b }
        }
        (_, Core::Plane(height)) => {
            let normal = frame.rotate(-up);
            let on_a = a.precise_support(normal);
            let width = (frame.origin - on_a).dot(normal) - f64::from(height);
            ClosestPoints { width, normal, on_a, on_b: on_a + normal * width }
        }
        (_, Core::Point(point)) => {
            let on_b = frame.transform_point(point.into());
            ClosestPoints::between(closest::on_core(on_b, a)?, on_b)
        }
        (Core::Point(point), _) => {
            let on_a = Vec64::from(point);
            let on_b = closest::on_core(frame.to_local(on_a), b)?;
            ClosestPoints::between(on_a, frame.transform_point(on_b))
        }
        (Core::Segment(first), Core::Segment(second)) => {
            let second = second.map(|end| frame.transform_point(end.into()));
            let (on_a, on_b) = closest::segments(first.map(Vec64::from), second);
            ClosestPoints::between(on_a, on_b)
        }
        _ => return None,
    })
}
