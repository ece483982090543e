//! The part of a solid that lies behind some planes.
//!
//! Its hull is that of its clipped triangles, and of the points within the solid at which three of
//! the planes meet. So the faces that a cut exposes need never be built.

use super::fit::Fit;
use super::solid::Solid;
use crate::geometry::vec64::Vec64;
use crate::math::{Aabb, Vec3};

/// The most corners of a piece's hull. Contacts cost more with each.
pub(super) const MAX_CORNERS: usize = 96;
/// Two pieces are joined only if their hull's volume is in this range, as a share of theirs. It
/// shrinks if it loses corners to the limit.
const JOINED_VOLUME: std::ops::Range<f32> = 0.97..1.01;
/// Three planes do not meet in a point if their normals span less volume than this.
const GRAZING: f32 = 1e-3;
/// Before two pieces' hull is built, this many lines between their corners are tried. They stay
/// apart if the middle of one is more tolerances than this from both.
const BRIDGES: usize = 12;
const BRIDGE_TOLERANCES: f32 = 2.0;
/// The bits of the index of a table that catches most of the corners that triangles share.
const SEEN_BITS: u32 = 8;

/// 2³² over the golden ratio. Multiplying by it scatters whole numbers.
const GOLDEN: u32 = 0x9e37_79b9;

/// Behind it, `normal.dot(point) <= offset`.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    #[inline]
    pub fn height(self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub corners: [Vec3; 3],
    /// In a shell, the step from the triangle to one of the shell's faces. Otherwise zero.
    pub skin: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// Just under the surface, so that a cut along the surface leaves it with its solid.
    pub point: Vec3,
    pub normal: Vec3,
    /// Of the surface that it stands for.
    pub area: f32,
    /// In its piece's hull. A cut only shrinks that, so a depth of 0 need not be measured again.
    pub depth: f32,
}

impl Sample {
    /// One that has yet to be measured.
    pub fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal, area: 0.0, depth: f32::MAX }
    }
}

#[derive(Default)]
pub(super) struct Piece {
    pub triangles: Vec<Triangle>,
    /// Points of the piece that need not be on any triangle.
    pub points: Vec<Vec3>,
    pub samples: Vec<Sample>,
    /// The cuts that it lies behind.
    pub walls: Vec<Plane>,
    pub fit: Fit,
}

impl Piece {
    /// Fits a hull of at most `corners`.
    #[inline(never)]
    pub fn measured(mut self, solid: &Solid, corners: usize) -> Self {
        self.fit = Fit::new(solid, self.corners(), corners, &mut self.samples);
        self
    }

    /// All that its hull must hold, with few repeats.
    fn corners(&self) -> Vec<Vec64> {
        let mut points = Vec::with_capacity(self.points.len() + self.triangles.len());
        let mut seen = [Vec3::splat(f32::NAN); 1 << SEEN_BITS];
        let mut add = |point: Vec3| {
            let mix = |hash: u32, part: f32| (hash ^ part.to_bits()).wrapping_mul(GOLDEN);
            let hash = mix(mix(mix(0, point.x).rotate_left(11), point.y).rotate_left(11), point.z);
            if std::mem::replace(&mut seen[(hash >> (32 - SEEN_BITS)) as usize], point) != point {
                points.push(point.into());
            }
        };
        self.points.iter().for_each(|&point| add(point));
        for Triangle { corners, skin } in &self.triangles {
            for &corner in corners {
                add(corner + *skin);
                if *skin != Vec3::ZERO {
                    add(corner - *skin);
                }
            }
        }
        points
    }

    /// What lies behind a plane, with a hull of at most `corners`.
    #[inline(never)]
    pub fn behind(&self, solid: &Solid, plane: Plane, corners: usize) -> Self {
        let mut piece = Self { walls: self.walls.clone(), ..Self::default() };
        piece.triangles.reserve(self.triangles.len());
        piece.samples.reserve(self.samples.len());
        for triangle in &self.triangles {
            triangle.clip(plane, solid.on_plane, &mut piece.triangles);
        }
        piece.points.extend(self.points.iter().filter(|&&point| plane.height(point) <= 0.0));
        piece
            .samples
            .extend(self.samples.iter().filter(|sample| plane.height(sample.point) <= 0.0));
        // The planes are moved in, since one of them may lie along the surface.
        let moved_in = |plane: Plane| plane.offset - solid.clearance();
        for (at, &first) in self.walls.iter().enumerate() {
            for &second in &self.walls[..at] {
                let [a, b, c] = [first.normal, second.normal, plane.normal];
                let span = a.cross(b).dot(c);
                let sum = b.cross(c) * moved_in(first)
                    + c.cross(a) * moved_in(second)
                    + a.cross(b) * moved_in(plane);
                let point = sum / span;
                if span.abs() > GRAZING
                    && self.walls.iter().all(|wall| wall.height(point) <= 0.0)
                    && self.fit.bounds.contains(&Aabb::around(point, Vec3::ZERO))
                    && solid.contains(point)
                {
                    piece.points.push(point);
                }
            }
        }
        piece.walls.push(plane);
        piece.measured(solid, corners)
    }

    /// A stand-in with about `limit` triangles and `samples` deep samples, for trying cuts. It has
    /// every large triangle, an even choice of the small ones, and the corners of the hull.
    pub fn sketch(&self, limit: usize, samples: usize) -> Self {
        let area = |&Triangle { corners: [a, b, c], .. }: &Triangle| (b - a).cross(c - a).length();
        let large = self.triangles.iter().map(area).sum::<f32>() / limit as f32;
        let mut sketch =
            Self { walls: self.walls.clone(), points: self.points.clone(), ..Self::default() };
        sketch.fit.bounds = self.fit.bounds;
        let stride = self.triangles.len().div_ceil(limit);
        for (at, triangle) in self.triangles.iter().enumerate() {
            // A plain stride could keep to one column of a regular grid.
            let is_chosen = ((at as u32).wrapping_mul(GOLDEN) as u64 * stride as u64) >> 32 == 0;
            if is_chosen || area(triangle) > large {
                sketch.triangles.push(*triangle);
            }
        }
        if stride > 1 {
            sketch.points.extend(&self.fit.points);
        }
        // The first samples cover the surface as evenly as all of them do.
        let deep = || self.samples.iter().filter(|sample| sample.depth > 0.0);
        let scale = deep().count().max(samples) as f32 / samples as f32;
        for sample in deep().take(samples) {
            sketch.samples.push(Sample { area: sample.area * scale, ..*sample });
        }
        sketch
    }

    /// Two finished pieces as one, if that is as good. It cannot be cut again.
    pub fn joined(&self, solid: &Solid, other: &Self) -> Option<Self> {
        if !self.fit.bounds.padded(4.0 * solid.clearance()).overlaps(&other.fit.bounds) {
            return None;
        }
        let gap = BRIDGE_TOLERANCES * solid.options.tolerance;
        for (&from, &to) in self.fit.points.iter().zip(&other.fit.points).take(BRIDGES) {
            let middle = from.lerp(to, 0.5);
            if self.fit.height(middle) > gap && other.fit.height(middle) > gap {
                return None;
            }
        }
        let mut both = Self::default();
        for piece in [self, other] {
            both.points.extend(&piece.fit.points);
            both.samples.extend(piece.samples.iter().map(|&it| Sample { depth: f32::MAX, ..it }));
        }
        Some(both.measured(solid, MAX_CORNERS)).filter(|both| {
            let growth = both.fit.volume / (self.fit.volume + other.fit.volume);
            both.fit.is_good(solid) && JOINED_VOLUME.contains(&growth)
        })
    }
}

impl Triangle {
    /// Adds what is left of it behind a plane. A solid's face in the plane is dropped, since the
    /// faces around it have its corners. A shell's is kept, on one of the two sides.
    fn clip(&self, plane: Plane, on_plane: f32, out: &mut Vec<Self>) {
        let [a, b, c] = self.corners;
        let snapped = |height: f32| if height.abs() <= on_plane { 0.0 } else { height };
        let heights = Vec3::new(plane.height(a), plane.height(b), plane.height(c)).map(snapped);
        if heights.max_element() < 0.0 {
            return out.push(*self);
        }
        let is_in_plane = heights == Vec3::ZERO;
        if heights.min_element() >= 0.0 && !(is_in_plane && self.skin.dot(plane.normal) > 0.0) {
            return;
        }
        let (mut polygon, mut count) = ([Vec3::ZERO; 4], 0);
        for from in 0..3 {
            let to = (from + 1) % 3;
            if heights[from] <= 0.0 {
                polygon[count] = self.corners[from];
                count += 1;
            }
            if heights[from] * heights[to] < 0.0 {
                // From the same end, so that the triangle across the edge gets the same point.
                let (low, high) = if heights[from] < 0.0 { (from, to) } else { (to, from) };
                let share = heights[low] / (heights[low] - heights[high]);
                polygon[count] = self.corners[low].lerp(self.corners[high], share);
                count += 1;
            }
        }
        for last in 2..count {
            out.push(Self { corners: [polygon[0], polygon[last - 1], polygon[last]], ..*self });
        }
    }
}
