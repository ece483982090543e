//! Convex sets, described by their support functions.
//!
//! The support function of a set gives its furthest point along a direction `d`. GJK, EPA and the
//! casts need nothing else from a shape. Each set is a core with a convex radius (the rounding):
//!
//! ```text
//! support(d) = core.support(d) + radius d        for a unit d
//! ```
//!
//! A sphere's core is a point and a capsule's a segment. Distances are found between cores and the
//! radii subtracted afterwards, so round shapes that overlap a little still have an exact normal.

use super::vec64::Vec64;
use super::{Hull, Kind, Shape, Taper};
use crate::math::branch::{LANES, Points, set_point};
use crate::math::{Vec3, max, min};
use crate::simd::{Float, Float4, V3};

/// How far a plane is taken to reach, in metres: beyond any world, yet safe to square.
pub(super) const PLANE_REACH: f32 = 4e7;
/// The sine of the angle within which a direction counts as a plane's normal: a few roundings.
pub(super) const PLANE_ALIGNMENT_SINE: f32 = 1e-5;

/// All points within `radius` of a core.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convex<'a> {
    pub core: Core<'a>,
    pub radius: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Core<'a> {
    Point(Vec3),
    Segment([Vec3; 2]),
    Triangle([Vec3; 3]),
    /// A box, by its half extents.
    Cuboid(Vec3),
    /// The hull of two discs.
    Cylinder(Taper),
    /// The hull of two balls.
    Balls(Taper),
    Hull(&'a Hull),
    /// A hull some fraction of the way to its eroded form, as a weighted Minkowski sum.
    Eroded(&'a Hull, f32),
    /// Everything at or below a height.
    Plane(f32),
}

impl Core<'_> {
    /// The furthest point along `direction`, which may have any length.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        match *self {
            Core::Point(point) => point,
            Core::Segment(ref ends) => further_end(ends, direction),
            Core::Triangle(ref corners) => furthest_corner(corners, direction),
            Core::Cuboid(half) => half.zip(direction, |h, d| if d < 0.0 { -h } else { h }),
            Core::Cylinder(taper) => {
                let V3 { x, y, z } = taper.support_on_rim(0.0.constant3(direction));
                Vec3::new(x, y, z)
            }
            Core::Balls(_) => self.precise_support(direction.into()).to_f32(),
            Core::Hull(hull) => hull.vertices[hull.support_index(direction)],
            Core::Eroded(hull, fraction) => {
                let inner = hull.eroded.point(hull.eroded.furthest(direction));
                if fraction == 1.0 {
                    inner
                } else {
                    hull.vertices[hull.support_index(direction)].lerp(inner, fraction)
                }
            }
            Core::Plane(height) => {
                let far = direction.map(|d| PLANE_REACH.copysign(d));
                Vec3::new(far.x, min(far.y, height), far.z)
            }
        }
    }

    /// A point well inside it.
    #[inline]
    pub(super) fn middle(&self) -> Vec3 {
        match *self {
            Core::Point(point) => point,
            Core::Segment([a, b]) => (a + b) * 0.5,
            Core::Triangle([a, b, c]) => (a + b + c) * (1.0 / 3.0),
            Core::Hull(hull) | Core::Eroded(hull, _) => hull.center,
            _ => Vec3::ZERO,
        }
    }

    /// As [`Self::support`], but a point on a curve is not rounded off it.
    #[inline(always)]
    pub(super) fn precise_support(&self, direction: Vec64) -> Vec64 {
        match *self {
            Core::Cylinder(taper) => taper.support(Vec64 { y: 0.0, ..direction }, direction),
            Core::Balls(taper) => taper.support(direction, direction),
            Core::Cuboid(half) => {
                let (Vec64 { x, y, z }, d) = (half.into(), direction + Vec64::ZERO);
                Vec64::new(x.copysign(d.x), y.copysign(d.y), z.copysign(d.z))
            }
            Core::Segment(ref ends) => further_end(ends, direction.to_f32()).into(),
            Core::Triangle(ref corners) => furthest_corner(corners, direction.to_f32()).into(),
            _ => self.support(direction.to_f32()).into(),
        }
    }
}

// These two pick by an index, since a branch on a direction is mispredicted half the time.
#[inline(always)]
fn further_end(ends: &[Vec3; 2], direction: Vec3) -> Vec3 {
    ends[usize::from((ends[1] - ends[0]).dot(direction) > 0.0)]
}

#[inline(always)]
fn furthest_corner(corners @ &[a, b, c]: &[Vec3; 3], direction: Vec3) -> Vec3 {
    let (second, third) = ((b - a).dot(direction), (c - a).dot(direction));
    corners[usize::from(second > 0.0).max(2 * usize::from(third > max(second, 0.0)))]
}

impl<'a> Convex<'a> {
    #[inline]
    pub fn sharp(core: Core<'a>) -> Self {
        Self { core, radius: 0.0 }
    }

    #[inline]
    pub fn triangle(corners: [Vec3; 3]) -> Self {
        Self::sharp(Core::Triangle(corners))
    }

    #[inline]
    pub fn point(point: Vec3) -> Self {
        Self::sharp(Core::Point(point))
    }

    /// The hull of two balls, with as much of it as can be in the rounding.
    #[inline]
    pub(super) fn balls(taper: Taper) -> Self {
        let radius = min(taper.bottom_radius, taper.top_radius);
        let (bottom_radius, top_radius) = (taper.bottom_radius - radius, taper.top_radius - radius);
        Self { core: Core::Balls(Taper { bottom_radius, top_radius, ..taper }), radius }
    }

    /// Whether it may have a corner or an edge that is sharper than a box's.
    #[inline]
    pub(super) fn may_be_pointed(&self) -> bool {
        match self.core {
            Core::Cylinder(taper) | Core::Balls(taper) => taper.bottom_radius != taper.top_radius,
            core => matches!(core, Core::Hull(_)),
        }
    }

    /// The furthest point along a unit direction, rounding included.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.core.support(direction) + direction * self.radius
    }

    /// The same along four directions, of which the first few count.
    #[inline(always)]
    pub fn supports<F: Float4>(&self, directions: V3<F>, count: usize) -> V3<F> {
        let any = directions.x;
        let on_core = match self.core {
            Core::Cylinder(taper) => taper.support_on_rim(directions),
            Core::Segment([a, b]) => {
                let is_second = any.constant3(b - a).dot(directions).positive();
                any.constant3(b).or_else(is_second, any.constant3(a))
            }
            _ => {
                let mut points = Points::default();
                for lane in 0..count.min(LANES) {
                    set_point(&mut points, lane, self.core.support(directions.lane(lane)));
                }
                any.each3(&points)
            }
        };
        on_core + directions * any.constant(self.radius)
    }

    /// For a box or a hull, the normal of the face that lies most nearly across a direction.
    pub fn face_towards(&self, direction: Vec3) -> Option<Vec3> {
        let nearer = |a: Vec3, b: Vec3| if b.dot(direction) > a.dot(direction) { b } else { a };
        match self.core {
            Core::Cuboid(_) => (0..3)
                .map(|axis| Vec3::AXES[axis] * 1.0_f32.copysign(direction[axis]))
                .reduce(nearer),
            Core::Hull(hull) => hull.faces.iter().map(|face| face.normal).reduce(nearer),
            _ => None,
        }
    }

    /// The largest dot product of any point with a unit direction.
    #[inline]
    pub fn extent(&self, direction: Vec3) -> f32 {
        match self.core {
            Core::Plane(height) => {
                let tilt = max(direction.x.abs(), direction.z.abs());
                if direction.y > 0.0 && tilt <= PLANE_ALIGNMENT_SINE { height } else { PLANE_REACH }
            }
            Core::Cuboid(half) => half.dot(direction.abs()) + self.radius,
            Core::Hull(hull) => hull.corners.range(direction)[1] + self.radius,
            _ => self.core.support(direction).dot(direction) + self.radius,
        }
    }
}

impl Shape {
    /// The shape as a convex set, or `None` for a mesh.
    #[inline]
    pub(crate) fn convex(&self) -> Option<Convex<'_>> {
        Some(match *self.kind() {
            Kind::Sphere { radius } => Convex { core: Core::Point(Vec3::ZERO), radius },
            Kind::Capsule { radius, half_height } => {
                let up = Vec3::new(0.0, half_height, 0.0);
                Convex { core: Core::Segment([-up, up]), radius }
            }
            Kind::Cuboid { half_extents } => Convex::sharp(Core::Cuboid(half_extents)),
            Kind::Cylinder(taper) => Convex::sharp(Core::Cylinder(taper)),
            Kind::TaperedCapsule(taper) => Convex::balls(taper),
            Kind::Hull(ref hull) => Convex::sharp(Core::Hull(hull)),
            Kind::Mesh(_) => return None,
            Kind::Plane => Convex::sharp(Core::Plane(0.0)),
        })
    }
}
