//! The part of a solid that lies behind some planes, and how well a hull fits it.
//!
//! Its hull is that of its clipped triangles, and of the points within the solid at which three of
//! the planes meet. So the faces that a cut exposes need never be built.
//!
//! A sample's depth is how far it can go along its outward normal before it leaves the hull. That
//! is 0 all over a convex piece. The greatest depth shows a narrow hole, and the sum of depth times
//! area, the excess, estimates the empty volume. Unlike that volume, the excess halves when a ring
//! is cut in half, so the first cut through a ring or a cup is seen to be worth making.

use super::solid::Solid;
use crate::geometry::hull::Quickhull;
use crate::geometry::vec64::Vec64;
use crate::math::{Aabb, Vec3, max, min};

/// The most corners of a piece's hull. Contacts cost more with each.
pub(super) const MAX_CORNERS: usize = 96;
/// A corner is left out if it stands out by less than this share of the tolerance...
const DETAIL: f32 = 0.05;
/// ...and of the mesh's size.
const MAX_DETAIL: f32 = 1e-3;
/// The excess of a good piece is at most this many tolerances of its volume. It keeps the mass of
/// thin walls true, whose hollows are all shallow.
const EXCESS_TOLERANCES: f32 = 5.0;
/// Two pieces are joined only if their hull's volume is in this range, as a share of theirs. It
/// shrinks if it loses corners to the limit.
const JOINED_VOLUME: std::ops::Range<f32> = 0.97..1.01;
/// A normal within this sine of a face does not leave through it. Nor do three planes meet in a
/// point if their normals span less volume than this.
const GRAZING: f32 = 1e-3;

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

/// A piece's hull. That of a flat piece has no faces and no volume.
#[derive(Default)]
pub(super) struct Fit {
    pub points: Vec<Vec3>,
    faces: Vec<Plane>,
    bounds: Aabb,
    pub volume: f32,
    pub excess: f32,
    deepest: f32,
}

impl Fit {
    pub fn is_good(&self, solid: &Solid) -> bool {
        let tolerance = solid.options.tolerance;
        self.deepest <= tolerance && self.excess <= EXCESS_TOLERANCES * tolerance * self.volume
    }

    #[inline(never)]
    pub fn depth(&self, solid: &Solid, sample: &Sample) -> f32 {
        let mut depth = if self.faces.is_empty() { 0.0 } else { f32::MAX };
        for face in &self.faces {
            let (climb, room) = (face.normal.dot(sample.normal), -face.height(sample.point));
            if climb > GRAZING && room < depth * climb {
                depth = room / climb;
                // The sample is on the hull, as most are.
                if depth < solid.clearance() {
                    return 0.0;
                }
            }
        }
        // The mesh has a size of 1, so a greater depth comes only from a hull that is all but flat.
        max(min(depth, 2.0) - 2.0 * solid.clearance(), 0.0)
    }
}

impl Piece {
    /// Fits a hull of at most `corners`.
    #[inline(never)]
    pub fn measured(mut self, solid: &Solid, corners: usize) -> Self {
        let mut points: Vec<Vec64> = self.points.iter().map(|&point| point.into()).collect();
        points.reserve(3 * self.triangles.len());
        for &Triangle { corners, skin } in &self.triangles {
            for corner in corners {
                points.push((corner + skin).into());
                if skin != Vec3::ZERO {
                    points.push((corner - skin).into());
                }
            }
        }
        let detail = min(DETAIL * solid.options.tolerance, MAX_DETAIL);
        let mut fit = Fit { bounds: Aabb::EMPTY, ..Fit::default() };
        if let Some(hull) = Quickhull::new(&points, detail.into(), corners) {
            let mut volume = 0.0;
            for facet in hull.facets() {
                let corner = |at: usize| hull.points[facet.corners[at]] - hull.points[0];
                volume += corner(0).cross(corner(1)).dot(corner(2));
                fit.faces
                    .push(Plane { normal: facet.normal.to_f32(), offset: facet.offset as f32 });
            }
            (fit.volume, points) = ((volume / 6.0) as f32, hull.points);
        }
        for point in points {
            fit.points.push(point.to_f32());
            fit.bounds = fit.bounds.including(point.to_f32());
        }
        for sample in &self.samples {
            let depth = fit.depth(solid, sample);
            (fit.excess, fit.deepest) = (fit.excess + depth * sample.area, max(depth, fit.deepest));
        }
        self.fit = fit;
        self
    }

    /// What lies behind a plane, with a hull of at most `corners`.
    #[inline(never)]
    pub fn behind(&self, solid: &Solid, plane: Plane, corners: usize) -> Self {
        let mut piece = Self { walls: self.walls.clone(), ..Self::default() };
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

    /// A stand-in with about `limit` triangles and as many samples, for trying cuts. It has every
    /// large triangle, an even choice of the small ones, and the corners of the hull.
    pub fn sketch(&self, limit: usize) -> Self {
        let area = |&Triangle { corners: [a, b, c], .. }: &Triangle| (b - a).cross(c - a).length();
        let large = self.triangles.iter().map(area).sum::<f32>() / limit as f32;
        let mut sketch =
            Self { walls: self.walls.clone(), points: self.points.clone(), ..Self::default() };
        sketch.fit.bounds = self.fit.bounds;
        let stride = self.triangles.len().div_ceil(limit);
        for (at, triangle) in self.triangles.iter().enumerate() {
            // A plain stride could keep to one column of a regular grid.
            let is_chosen =
                ((at as u32).wrapping_mul(0x9e37_79b9) as u64 * stride as u64) >> 32 == 0;
            if is_chosen || area(triangle) > large {
                sketch.triangles.push(*triangle);
            }
        }
        if stride > 1 {
            sketch.points.extend(&self.fit.points);
        }
        // The first samples cover the surface as evenly as all of them do.
        let count = self.samples.len().min(limit);
        let scale = self.samples.len() as f32 / count as f32;
        for sample in &self.samples[..count] {
            sketch.samples.push(Sample { area: sample.area * scale, ..*sample });
        }
        sketch
    }

    /// Two finished pieces as one, if that is as good. It cannot be cut again.
    pub fn joined(&self, solid: &Solid, other: &Self) -> Option<Self> {
        if !self.fit.bounds.padded(4.0 * solid.clearance()).overlaps(&other.fit.bounds) {
            return None;
        }
        let mut both = Self::default();
        for piece in [self, other] {
            both.points.extend(&piece.fit.points);
            both.samples.extend(&piece.samples);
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
        let heights = Vec3::new(plane.height(a), plane.height(b), plane.height(c))
            .map(|h| if h.abs() <= on_plane { 0.0 } else { h });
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
                let share = heights[from] / (heights[from] - heights[to]);
                polygon[count] = self.corners[from].lerp(self.corners[to], share);
                count += 1;
            }
        }
        for last in 2..count {
            out.push(Self { corners: [polygon[0], polygon[last - 1], polygon[last]], ..*self });
        }
    }
}
