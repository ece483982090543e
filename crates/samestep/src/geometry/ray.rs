//! Ray casts against one shape, in its own frame.
//!
//! A line is inside a convex solid over one interval of its parameter. A box or a hull is the
//! intersection of its faces' half-spaces (the slab test), a cylinder or a cone that of a quadric
//! and two half-spaces, and a capsule the union of two balls and a frustum. The hit is where the
//! interval starts. A mesh has no inside, so its triangles are tested one by one.

use super::vec64::Vec64;
use super::{Kind, Mesh, Shape, Taper};
use crate::math::{Vec3, max, min};

/// Stands for a quadratic's vanishing first coefficient, which sends one root to infinity.
const VANISHING: f64 = 1e-60;
/// In metres along a ray. It stands for an entry at minus infinity, and is still finite when
/// squared.
const FAR_BEHIND: f64 = -1e30;

/// Where a ray or a cast shape first touches a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalHit {
    pub distance: f32,
    pub point: Vec3,
    /// Out of the surface. Against the direction of travel if it starts inside.
    pub normal: Vec3,
    pub triangle: Option<u32>,
}

/// The nearest hit on a mesh so far; of equals, the first triangle's.
pub(super) struct NearestHit {
    pub hit: Option<LocalHit>,
    /// How far a hit still counts.
    pub limit: f32,
}

impl NearestHit {
    pub fn within(limit: f32) -> Self {
        Self { hit: None, limit }
    }

    #[inline]
    pub fn offer(&mut self, index: u32, hit: LocalHit) {
        let wins_tie = self.hit.is_none_or(|best| Some(index) < best.triangle);
        if hit.distance < self.limit || hit.distance == self.limit && wins_tie {
            (self.hit, self.limit) =
                (Some(LocalHit { triangle: Some(index), ..hit }), hit.distance);
        }
    }
}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec64,
    direction: Vec64,
}

/// The stretch of a line inside a convex solid, which is empty if it leaves before it enters.
#[derive(Clone, Copy)]
struct Interval {
    enter: f64,
    leave: f64,
    /// Of any length, where the line enters.
    normal: Vec64,
}

impl Shape {
    /// Where a ray with a unit `direction` first meets the shape. From inside, that is at once.
    pub(crate) fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<LocalHit> {
        let ray = Ray { origin: origin.into(), direction: direction.into() };
        // Measuring from the point nearest the shape keeps the digits of a small, distant one.
        let shift = if self.is_solid() { -ray.origin.dot(ray.direction) } else { 0.0 };
        let line = Ray { origin: ray.at(shift), ..ray };
        let interval = match *self.kind() {
            Kind::Sphere { radius } => line.ball((0.0, radius.into())),
            Kind::Capsule { radius, half_height } => {
                let (bottom_radius, top_radius) = (radius, radius);
                line.balls(Taper { bottom_radius, top_radius, half_height, middle: 0.0 })
            }
            Kind::Cuboid { half_extents } => (0..3).fold(Interval::ALL, |interval, axis| {
                let (normal, half) = (Vec3::AXES[axis].into(), half_extents[axis].into());
                interval
                    .intersection(line.half_space(normal, half))
                    .intersection(line.half_space(-normal, half))
            }),
            Kind::Cylinder(taper) => line.frustum(taper.ends()),
            Kind::TaperedCapsule(taper) => line.balls(taper),
            Kind::Hull(ref hull) => hull.faces.iter().fold(Interval::ALL, |interval, face| {
                interval.intersection(line.half_space(face.normal.into(), face.offset.into()))
            }),
            Kind::Mesh(ref mesh) => return ray.mesh(mesh, max_distance),
            Kind::Plane => line.half_space(Vec3::Y.into(), 0.0),
        };
        let (enter, leave) = (interval.enter + shift, interval.leave + shift);
        // A ray that starts on the surface and points away is not inside.
        (!interval.is_empty() && leave > 0.0 && enter as f32 <= min(max_distance, f32::MAX)).then(
            || {
                let normal = Some(interval.normal.unit().to_f32())
                    .filter(|&n| enter >= 0.0 && n != Vec3::ZERO);
                let distance = max(enter, 0.0) as f32;
                let point = ray.at(max(enter, 0.0)).to_f32();
                LocalHit { distance, point, normal: normal.unwrap_or(-direction), triangle: None }
            },
        )
    }
}

impl Interval {
    const ALL: Self = Self { enter: f64::MIN, leave: f64::MAX, normal: Vec64::ZERO };
    const EMPTY: Self = Self { enter: f64::MAX, leave: f64::MIN, normal: Vec64::ZERO };

    fn is_empty(self) -> bool {
        self.enter > self.leave
    }

    fn intersection(self, other: Self) -> Self {
        let later = if other.enter > self.enter { other } else { self };
        Self { leave: min(self.leave, other.leave), ..later }
    }

    /// The union, for two parts of one convex solid.
    fn union(self, other: Self) -> Self {
        if other.is_empty() {
            return self;
        }
        let earlier = if other.enter < self.enter { other } else { self };
        Self { leave: max(self.leave, other.leave), ..earlier }
    }
}

impl Ray {
    fn at(self, t: f64) -> Vec64 {
        self.origin + self.direction * t
    }

    /// Where `normal.dot(point) <= offset`.
    #[inline]
    fn half_space(self, normal: Vec64, offset: f64) -> Interval {
        let (height, climb) = (normal.dot(self.origin) - offset, normal.dot(self.direction));
        if climb < 0.0 {
            Interval { enter: -height / climb, normal, ..Interval::ALL }
        } else if climb > 0.0 {
            Interval { leave: -height / climb, ..Interval::ALL }
        } else if height <= 0.0 {
            Interval::ALL
        } else {
            Interval::EMPTY
        }
    }

    fn ball(self, (y, radius): (f64, f64)) -> Interval {
        let offset = self.origin - Vec64::new(0.0, y, 0.0);
        let (a, b) = (self.direction.length_squared(), offset.dot(self.direction));
        match roots(a, b, offset.length_squared() - radius * radius) {
            Some((enter, leave)) => {
                Interval { enter, leave, normal: offset + self.direction * enter }
            }
            None => Interval::EMPTY,
        }
    }

    fn balls(self, taper: Taper) -> Interval {
        let [bottom, top] = taper.ends();
        let side = taper.tangent_circles().map_or(Interval::EMPTY, |circles| self.frustum(circles));
        self.ball(bottom).union(self.ball(top)).union(side)
    }

    fn frustum(self, [(low, bottom), (high, top)]: [(f64, f64); 2]) -> Interval {
        let slope = (bottom - top) / (high - low);
        let (radius, growth) = (bottom - slope * (self.origin.y - low), -slope * self.direction.y);
        let [offset, outward] = [self.origin, self.direction].map(|v| Vec64 { y: 0.0, ..v });
        let a = outward.length_squared() - growth * growth;
        let b = offset.dot(outward) - radius * growth;
        let (enter, leave) = match roots(a, b, offset.length_squared() - radius * radius) {
            Some(roots) if a >= 0.0 => roots,
            None if a >= 0.0 => return Interval::EMPTY,
            // A line steeper than the side leaves the mirror cone and stays in ours, or the reverse.
            roots => {
                let (first, second) = roots.unwrap_or((-b / a, -b / a));
                if growth > 0.0 { (second, f64::MAX) } else { (f64::MIN, first) }
            }
        };
        let normal = Vec64 { y: slope, ..(offset + outward * max(enter, FAR_BEHIND)).unit() };
        let up = Vec3::Y.into();
        self.half_space(up, high).intersection(self.half_space(-up, -low)).intersection(Interval {
            enter,
            leave,
            normal,
        })
    }

    fn mesh(self, mesh: &Mesh, max_distance: f32) -> Option<LocalHit> {
        let mut nearest = NearestHit::within(max_distance);
        mesh.cast_ray(
            self.origin.to_f32(),
            self.direction.to_f32(),
            max_distance,
            |index, corners| {
                if let Some(hit) = self.triangle(corners) {
                    nearest.offer(index, hit);
                }
                nearest.limit
            },
        );
        nearest.hit
    }

    /// Two triangles compute their shared edge's volume alike, so no ray slips between them.
    #[inline]
    fn triangle(self, [a, b, c]: [Vec3; 3]) -> Option<LocalHit> {
        let seen = |corner: Vec3| Vec64::from(corner) - self.origin;
        let (a, b, c) = (seen(a), seen(b), seen(c));
        let side = |from: Vec64, to: Vec64| from.cross(to).dot(self.direction);
        let (u, v, w) = (side(a, b), side(b, c), side(c, a));
        if (min(min(u, v), w) < 0.0) & (max(max(u, v), w) > 0.0) {
            return None;
        }
        let normal = (b - a).cross(c - a);
        let climb = normal.dot(self.direction);
        let distance = normal.dot(a) / climb;
        let facing = if climb < 0.0 { normal } else { -normal };
        (climb != 0.0 && distance >= 0.0).then(|| LocalHit {
            distance: distance.abs() as f32,
            point: self.at(distance).to_f32(),
            normal: facing.unit().to_f32(),
            triangle: None,
        })
    }
}

/// Whether a ray crosses a triangle, from either side.
pub(super) fn meets_triangle(origin: Vec3, direction: Vec3, corners: [Vec3; 3]) -> bool {
    Ray { origin: origin.into(), direction: direction.into() }.triangle(corners).is_some()
}

/// The roots of `a t² + 2 b t + c`, in order, in the form that does not cancel.
fn roots(a: f64, b: f64, c: f64) -> Option<(f64, f64)> {
    let a = if a == 0.0 { VANISHING } else { a };
    let discriminant = b * b - a * c;
    (discriminant >= 0.0).then(|| {
        let q = -(b + discriminant.sqrt().copysign(b));
        let (first, second) = (q / a, if q == 0.0 { 0.0 } else { c / q });
        (min(first, second), max(first, second))
    })
}
