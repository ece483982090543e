//! The overlap of two features, seen along the contact normal.
//!
//! Its corners are of three kinds: a corner of either feature that lies over the other, and a
//! crossing of two edges. Each gets its id from the features that meet, whichever one clips.

use super::feature::{Corner, Feature};
use super::id::Part;
use super::{ManifoldPoint, Slop};
use crate::math::{Vec3, max, min};

/// Segments at a smaller angle than this sine, about 6°, lie along each other.
pub(super) const PARALLEL: f32 = 0.1;
/// Corners this many slops from an earlier point repeat it.
const REPEAT: f32 = 3.0;

/// A wall of the prism that a feature sweeps along the normal.
#[derive(Clone, Copy)]
struct Side {
    outward: Vec3,
    origin: Vec3,
    part: Part,
}

#[derive(Default)]
pub(super) struct Clipper {
    pub points: Vec<ManifoldPoint>,
    /// The least separation of the points, or `f32::MAX`.
    pub least: f32,
    /// Perpendicular to the features that meet at the deepest point, of either sign and any length.
    pub axis: Vec3,
    sides: Vec<Side>,
}

/// One clip of `other` against `region`.
struct Job<'a> {
    region: &'a Feature,
    other: &'a Feature,
    /// From `region` to `other`.
    normal: Vec3,
    /// Turns an offset from the region's centre into a gap along the normal.
    height: Vec3,
    /// Whether the region is the second feature.
    swap: bool,
    slop: f32,
}

impl Clipper {
    #[inline]
    pub fn clear(&mut self) {
        self.points.clear();
        self.least = f32::MAX;
    }

    #[inline]
    pub fn add(&mut self, point: ManifoldPoint, axis: Vec3) {
        if point.separation < self.least {
            (self.least, self.axis) = (point.separation, axis);
        }
        self.points.push(point);
    }

    #[inline]
    pub fn repeats(&self, position: Vec3, slop: f32) -> bool {
        let reach = REPEAT * slop;
        self.points.iter().any(|point| (point.position - position).length_squared() < reach * reach)
    }

    /// Lifts points that are deeper than the shapes can be. A corner just beside a steep face is
    /// measured against that face's plane, and so may seem to be.
    #[inline]
    pub fn raise_to(&mut self, floor: f32) {
        if self.least < floor {
            self.least = floor;
            self.points
                .iter_mut()
                .for_each(|point| point.separation = max(point.separation, floor));
        }
    }

    /// Finds the corners of the overlap along a unit `normal` from `a` to `b`, at any separation.
    pub fn clip(&mut self, a: &Feature, b: &Feature, normal: Vec3, slop: Slop) {
        self.clear();
        let swap = b.is_face() && (!a.is_face() || b.radius > a.radius);
        let (region, other, normal) = if swap { (b, a, -normal) } else { (a, b, normal) };
        let mut job = Job { region, other, normal, height: normal, swap, slop: slop.0 };
        if region.is_face() {
            job.height = region.normal * (1.0 / region.normal.dot(normal));
            if region.radius > 0.0 {
                self.clip_to_disc(&job);
            } else if self.clip_to_polygon(&job) {
                return;
            }
            if other.is_face() {
                self.add_region_corners(&job);
            }
        } else if let (&[a0, a1], &[b0, b1]) = (&a.corners[..], &b.corners[..]) {
            self.clip_segments([a0, a1], [b0, b1], &job);
        }
    }

    /// Adds a point of the other feature.
    #[inline]
    fn add_over(&mut self, job: &Job, point: Vec3, parts: [Part; 2], axis: Vec3) {
        let separation = (point - job.region.center).dot(job.height);
        let position = point - job.normal * (0.5 * separation);
        self.add(ManifoldPoint { position, separation, id: job.id(parts) }, axis);
    }

    /// Returns whether the other feature lies wholly over the polygon.
    fn clip_to_polygon(&mut self, job: &Job) -> bool {
        let mut sides = std::mem::take(&mut self.sides);
        sides.clear();
        sides.extend(job.region.edges().map(|(from, to)| Side {
            outward: (to.point - from.point).cross(job.normal).normalized().unwrap_or(Vec3::ZERO),
            origin: from.point,
            part: Part::edge(from.index, to.index),
        }));
        for &corner in &job.other.corners {
            if sides.iter().all(|side| side.excess(corner.point) <= job.slop) {
                let parts = [Part::FACE, Part::corner(corner.index)];
                self.add_over(job, corner.point, parts, job.region.normal);
            }
        }
        let inside = self.points.len() == job.other.corners.len();
        if !inside {
            for (from, to) in job.other.edges() {
                self.add_crossings(job, &sides, from, to);
            }
        }
        self.sides = sides;
        inside
    }

    /// Adds the points at which an edge enters and leaves the prism (Liang and Barsky).
    #[inline]
    fn add_crossings(&mut self, job: &Job, sides: &[Side], from: Corner, to: Corner) {
        let snapped = |excess: f32| if excess.abs() <= job.slop { 0.0 } else { excess };
        let (mut enter, mut leave) = ((0.0, None), (1.0, None));
        for side in sides {
            let (start, end) = (snapped(side.excess(from.point)), snapped(side.excess(to.point)));
            if start > 0.0 && end > 0.0 {
                return;
            } else if start > 0.0 && start / (start - end) > enter.0 {
                enter = (start / (start - end), Some(side));
            } else if end > 0.0 && start / (start - end) < leave.0 {
                leave = (start / (start - end), Some(side));
            }
        }
        if enter.0 > leave.0 {
            return;
        }
        let edge = to.point - from.point;
        for (t, side) in [enter, leave] {
            if let Some(side) = side
                && 0.0 < t
                && t < 1.0
            {
                let along = side.outward.cross(job.region.normal);
                let parts = [side.part, Part::edge(from.index, to.index)];
                self.add_over(job, from.point + edge * t, parts, along.cross(edge));
            }
        }
    }

    fn clip_to_disc(&mut self, job: &Job) {
        let Feature { center, radius, normal, .. } = *job.region;
        let flat = |point: Vec3| point - center - job.normal * (point - center).dot(job.height);
        let inside = |point: Vec3| flat(point).length() <= radius + job.slop;
        for &corner in job.other.corners.iter().filter(|corner| inside(corner.point)) {
            self.add_over(job, corner.point, [Part::FACE, Part::corner(corner.index)], normal);
        }
        for (from, to) in job.other.edges() {
            let (start, step) = (flat(from.point), flat(to.point) - flat(from.point));
            let middle = -start.dot(step) / step.length_squared();
            let chord = radius * radius - (start + step * middle).length_squared();
            // An edge that misses the circle gives NaN, which passes no test below.
            let half = (chord / step.length_squared()).sqrt();
            for (t, end, way) in [(middle - half, from, 0), (middle + half, to, 1)] {
                if 0.0 < t && t < 1.0 && !inside(end.point) {
                    let (edge, tangent) = (to.point - from.point, normal.cross(start + step * t));
                    let parts = [Part::RIM[way], Part::edge(from.index, to.index)];
                    self.add_over(job, from.point + edge * t, parts, tangent.cross(edge));
                }
            }
        }
    }

    /// Adds the region's corners that lie under the other face.
    fn add_region_corners(&mut self, job: &Job) {
        let (other, normal) = (job.other, job.normal);
        let height = other.normal * (1.0 / other.normal.dot(normal));

        for &corner in &job.region.corners {
            let separation = (other.center - corner.point).dot(height);
            let inside = if other.radius > 0.0 {
                (corner.point + normal * separation - other.center).length() <= other.radius
            } else {
                other.edges().all(|(from, to)| {
                    (to.point - from.point).cross(normal).dot(corner.point - from.point) >= 0.0
                })
            };
            let position = corner.point + normal * (0.5 * separation);
            if inside && !self.repeats(position, job.slop) {
                let id = job.id([Part::corner(corner.index), Part::FACE]);
                self.add(ManifoldPoint { position, separation, id }, other.normal);
            }
        }
    }

    /// Adds the ends of the stretch over which two segments lie along each other.
    fn clip_segments(&mut self, a: [Corner; 2], b: [Corner; 2], job: &Job) {
        let [along_a, along_b] = [a, b].map(|[from, to]| to.point - from.point);
        let Some(way) = (along_a - job.normal * along_a.dot(job.normal)).normalized() else {
            return;
        };
        let lengths = along_a.length_squared() * along_b.length_squared();
        if along_a.cross(along_b).length_squared() >= PARALLEL * PARALLEL * lengths {
            return;
        }
        let mut add = |on_a: Vec3, on_b: Vec3, parts| {
            let height = (on_b - on_a).dot(job.normal);
            let aside = on_b - on_a - job.normal * height;
            let curve = job.region.curve + job.other.curve + job.slop;
            if aside.length() <= PARALLEL * curve + job.slop {
                let separation = height + aside.length_squared() / (2.0 * curve);
                let position =
                    on_a + job.normal * (0.5 * height) + aside * (job.region.curve / curve);
                self.add(ManifoldPoint { position, separation, id: job.id(parts) }, job.normal);
            }
        };
        let (length_a, length_b) = (along_a.dot(way), along_b.dot(way));
        for corner in b {
            let at = (corner.point - a[0].point).dot(way);
            if -job.slop <= at && at <= length_a + job.slop {
                let on_a = a[0].point + along_a * (at / length_a);
                add(on_a, corner.point, [Part::FACE, Part::corner(corner.index)]);
            }
        }
        for corner in a {
            let t = (corner.point - b[0].point).dot(way) / length_b;
            if min(t, 1.0 - t) * length_b.abs() > job.slop {
                add(
                    corner.point,
                    b[0].point + along_b * t,
                    [Part::corner(corner.index), Part::FACE],
                );
            }
        }
    }
}

impl Job<'_> {
    #[inline]
    fn id(&self, [region, other]: [Part; 2]) -> u32 {
        if self.swap { other.meets(region) } else { region.meets(other) }
    }
}

impl Side {
    #[inline]
    fn excess(&self, point: Vec3) -> f32 {
        self.outward.dot(point - self.origin)
    }
}
