//! A piece's hull, and how well it fits.
//!
//! A sample's depth is how far it can go along its outward normal before it leaves the hull. That
//! is 0 all over a convex piece. The greatest depth shows a narrow hole, and the sum of depth times
//! area, the excess, estimates the empty volume. Unlike that volume, the excess halves when a ring
//! is cut in half, so the first cut through a ring or a cup is seen to be worth making.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use super::piece::Sample;
use super::solid::Solid;
use crate::geometry::hull::Quickhull;
use crate::geometry::mesh::bounds_of;
use crate::geometry::vec64::Vec64;
use crate::math::{Aabb, Vec3, max, min};

/// A corner is left out if it stands out by less than this share of the tolerance...
const DETAIL: f32 = 0.05;
/// ...and of the mesh's size.
const MAX_DETAIL: f32 = 1e-3;
/// The excess of a good piece is at most this many tolerances of its volume. It keeps the mass of
/// thin walls true, whose hollows are all shallow.
const EXCESS_TOLERANCES: f32 = 5.0;
/// A normal within this sine of a face does not leave through it.
const GRAZING: f32 = 1e-3;
/// The mesh has a size of 1, so a greater depth comes only from a hull that is all but flat.
const MAX_DEPTH: f32 = 2.0;

/// Four faces: their normals by axis, and their offsets.
type Faces = [[f32; 4]; 4];

/// That of a flat piece has no faces and no volume.
#[derive(Default)]
pub(super) struct Fit {
    pub points: Vec<Vec3>,
    faces: Vec<Faces>,
    pub bounds: Aabb,
    pub volume: f32,
    pub excess: f32,
    deepest: f32,
}

impl Fit {
    /// Fits a hull of at most `corners` around the points, and gives the samples their depths in it.
    pub fn new(
        solid: &Solid,
        mut points: Vec<Vec64>,
        corners: usize,
        samples: &mut [Sample],
    ) -> Self {
        let detail = min(DETAIL * solid.options.tolerance, MAX_DETAIL);
        let mut fit = Self { bounds: Aabb::EMPTY, ..Self::default() };
        if let Some(hull) = Quickhull::new(&points, detail.into(), corners) {
            fit.take_faces(&hull);
            points = hull.points;
        }
        fit.points = points.iter().map(|point| point.to_f32()).collect();
        fit.bounds = bounds_of(&fit.points);
        for sample in samples.iter_mut().filter(|sample| sample.depth > 0.0) {
            sample.depth = max(fit.depth(sample) - 2.0 * solid.clearance(), 0.0);
            fit.excess += sample.depth * sample.area;
            fit.deepest = max(sample.depth, fit.deepest);
        }
        fit
    }

    pub fn is_good(&self, solid: &Solid) -> bool {
        let tolerance = solid.options.tolerance;
        self.deepest <= tolerance && self.excess <= EXCESS_TOLERANCES * tolerance * self.volume
    }

    /// How far a point is above the face that it is highest above, or 0 if it is inside.
    pub fn height(&self, point: Vec3) -> f32 {
        let mut height = 0.0;
        for [x, y, z, offset] in &self.faces {
            for at in 0..4 {
                height = max(height, Vec3::new(x[at], y[at], z[at]).dot(point) - offset[at]);
            }
        }
        height
    }

    fn take_faces(&mut self, hull: &Quickhull) {
        let mut volume = 0.0;
        // Lanes that are left over hold a face without a normal, which stops nothing.
        self.faces = vec![[[0.0; 4]; 4]; (2 * hull.vertex_count() - 4).div_ceil(4)];
        for (at, facet) in hull.facets().enumerate() {
            let corner = |at: usize| hull.points[facet.corners[at]] - hull.points[0];
            volume += corner(0).cross(corner(1)).dot(corner(2));
            let Vec64 { x, y, z } = facet.normal;
            for (row, value) in self.faces[at / 4].iter_mut().zip([x, y, z, facet.offset]) {
                row[at % 4] = value as f32;
            }
        }
        self.volume = (volume / 6.0) as f32;
    }

    fn depth(&self, sample: &Sample) -> f32 {
        #[inline(always)]
        fn exits<S: Simd>(simd: S, faces: &[Faces], sample: &Sample) -> [f32; 4] {
            let mut depth = f32x4::splat(simd, MAX_DEPTH);
            for four in faces {
                let row = |at: usize| f32x4::simd_from(simd, four[at]);
                let along = |v: Vec3| row(0) * v.x + row(1) * v.y + row(2) * v.z;
                let climb = along(sample.normal);
                let exit = (row(3) - along(sample.point)) / climb;
                let is_nearer = climb.simd_gt(f32x4::splat(simd, GRAZING)) & exit.simd_lt(depth);
                depth = is_nearer.select(exit, depth);
            }
            depth.into()
        }
        let [a, b, c, d] = dispatch!(Level::baseline(), simd => exits(simd, &self.faces, sample));
        if self.faces.is_empty() { 0.0 } else { min(min(a, b), min(c, d)) }
    }
}
