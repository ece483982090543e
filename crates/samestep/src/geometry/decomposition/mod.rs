//! Approximate convex decomposition: a mesh as a few hulls.
//!
//! 1. The mesh is centred and scaled to a size of 1, so every tolerance here is a share of its size.
//! 2. `solid` decides what is inside, and scatters samples over the surface that faces outwards.
//! 3. A `piece` is what lies between some planes. Its `fit` measures it against its own hull.
//! 4. The piece whose hull holds the most empty space is `cut` in two, again and again.
//! 5. A piece that is good enough joins a finished neighbour if the two make a good piece as well.
//!    That mends cuts which went on through parts that did not need them.
//!
//! Hulls are made from the clipped triangles, not from voxels, so flat faces stay exact and the
//! pieces of a solid lie on opposite sides of their planes. Every loop has a fixed order and a
//! counted limit, and the samples come from integers, so the result is the same everywhere.
//!
//! Sources: Mamou and Ghorbel, "A simple and efficient approach for 3D mesh approximate convex
//! decomposition", 2009, for concavity along the normal; Wei, Liu, Ling and Su, "Approximate convex
//! decomposition for 3D meshes with collision-aware concavity and tree search", 2022, for cutting
//! the mesh itself with planes.

mod cut;
mod fit;
mod parts;
mod piece;
mod solid;

use self::piece::Piece;
use self::solid::Solid;
use super::mesh::{bounds_of, check_triangles};
use super::shape::MIN_SIZE;
use super::{Mesh, Shape};
use crate::error::{Error, Result};
use crate::math::{Vec3, clamp, max};

/// Bounds the time and memory that one mesh can take.
const MAX_TRIANGLES: usize = 1 << 20;
const MAX_PIECES: usize = 256;
/// Joining makes room for more cuts. There are at most this many for each piece that is allowed.
const CUTS_PER_PIECE: usize = 3;
/// Samples of the surface for each piece that is allowed, and the fewest in all.
const SAMPLES_PER_PIECE: usize = 128;
const MIN_SAMPLES: usize = 4096;
/// Points this near a plane are on it, as a share of the mesh's size.
const ON_PLANE: f32 = 3e-5;
/// The same as a share of its largest coordinate, if that is more: a few roundings.
const ROUNDING: f32 = 4e-7;
/// A piece that is too flat for a hull is thickened by this share of its largest coordinate.
const PADDING: f32 = 1e-5;
/// About how many points in a hull are tested to tell how full it is. One that is good is nearly
/// full, so its count varies less.
const VOLUME_POINTS: f32 = 256.0;
const GOOD_VOLUME_POINTS: f32 = 96.0;
/// The least share of the pieces that the mesh is said to fill, so that a body always has a mass.
const LEAST_FILL: f32 = 1e-3;

/// How closely [`Shape::decompose_with`] follows a mesh.
///
/// Lengths are shares of the mesh's size, which is the longest side of its box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DecompositionOptions {
    /// The most hulls to make, from 1 to 256. The default is 32.
    pub max_pieces: usize,
    /// The deepest hollow that a hull may fill, from 0.0001 to 1. The default is 0.01. A hull is
    /// also cut while its share of empty space is over five times this.
    pub tolerance: f32,
    /// The thickness given to a surface that encloses nothing, from 0.001 to 1. The default is 0.01.
    pub shell_thickness: f32,
}

impl Default for DecompositionOptions {
    fn default() -> Self {
        Self { max_pieces: 32, tolerance: 0.01, shell_thickness: 0.01 }
    }
}

impl DecompositionOptions {
    /// Sets the most hulls to make.
    pub fn max_pieces(self, max_pieces: usize) -> Self {
        Self { max_pieces, ..self }
    }

    /// Sets the deepest hollow that a hull may fill.
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the thickness of surfaces that enclose nothing.
    pub fn shell_thickness(self, shell_thickness: f32) -> Self {
        Self { shell_thickness, ..self }
    }

    fn check(self) -> Result<()> {
        if !(1..=MAX_PIECES).contains(&self.max_pieces) {
            let range = format_args!("from 1 to {MAX_PIECES}");
            return Err(Error::invalid("the limit on pieces", self.max_pieces, range));
        }
        for (what, value, least) in [
            ("decomposition tolerance", self.tolerance, 1e-4),
            ("shell thickness", self.shell_thickness, 1e-3),
        ] {
            if !(least..=1.0).contains(&value) {
                let range = format_args!("from {least} to 1, as a share of the mesh's size");
                return Err(Error::invalid(what, value, range));
            }
        }
        Ok(())
    }
}

/// The convex pieces of a mesh, from [`Shape::decompose`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decomposition {
    /// At least one hull, all in the mesh's frame. Give a body a collider for each.
    pub pieces: Vec<Shape>,
    /// An estimate of the mesh's own volume, in m³, with its shells. The pieces have more where they
    /// fill hollows, so use this for the mass of a body with thin, curved walls.
    pub volume: f32,
    /// Whether some of the mesh encloses nothing, and was given a thickness.
    pub has_shells: bool,
}

impl Shape {
    /// Splits a mesh into at most 32 hulls, so that a dynamic body can be concave. The same mesh
    /// gives the same hulls on every platform, and a convex one gives one.
    ///
    /// The mesh may be unwelded, wound either way, and made of parts that overlap. Small holes are
    /// closed, and a part that is wide open becomes a thin shell. At most 1,048,576 triangles are
    /// accepted. Most take tens of milliseconds, so do it when loading, and share the pieces.
    ///
    /// ```
    /// use samestep::{BodyDef, Shape, Vec3};
    ///
    /// // Two sheets that meet in a V.
    /// let ends = [-1.0, 1.0].map(|z| [[-1.0, 1.0, z], [0.0, 0.0, z], [1.0, 1.0, z]].map(Vec3::from));
    /// let triangles = [[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]];
    /// let pieces = Shape::decompose(ends.as_flattened(), &triangles)?.pieces;
    /// assert_eq!(pieces.len(), 2);
    /// let trough = pieces.into_iter().fold(BodyDef::dynamic(), BodyDef::collider);
    /// # Ok::<(), samestep::Error>(())
    /// ```
    pub fn decompose(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Decomposition> {
        Self::decompose_with(vertices, triangles, DecompositionOptions::default())
    }

    /// [`decompose`](Self::decompose), with a choice of how many pieces to make and how closely.
    pub fn decompose_with(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        options: DecompositionOptions,
    ) -> Result<Decomposition> {
        options.check()?;
        check_triangles(vertices, triangles, MAX_TRIANGLES)?;
        let used: Vec<Vec3> =
            triangles.as_flattened().iter().map(|&index| vertices[index as usize]).collect();
        let bounds = bounds_of(&used);
        let (center, size) =
            (bounds.center(), max((bounds.max - bounds.min).max_element(), MIN_SIZE));
        let largest = bounds.min.abs().max(bounds.max.abs()).max_element();
        // Vertices that no triangle uses may lie anywhere.
        let scaled: Vec<Vec3> =
            vertices.iter().map(|&v| (v.max(bounds.min).min(bounds.max) - center) / size).collect();
        let on_plane = max(ON_PLANE, ROUNDING * largest / size);
        let samples = MIN_SAMPLES.max(SAMPLES_PER_PIECE * options.max_pieces);
        let solid = Solid::new(Mesh::new(&scaled, triangles)?, options, on_plane, samples);

        let pieces = split(&solid, solid.whole(samples));
        let has_shells = solid.has_shells();
        let (mut hulls, mut all, mut volume) =
            (Vec::new(), 0.0, solid.shell_volume() * size * size * size);
        for piece in &pieces {
            let placed: Vec<Vec3> = piece.fit.points.iter().map(|&p| p * size + center).collect();
            let points = if pieces.len() == 1 && !has_shells { &used } else { &placed };
            let hull = thick_hull(points, max(PADDING * largest, 2.0 * MIN_SIZE))?;
            let tests = if piece.fit.is_good(&solid) { GOOD_VOLUME_POINTS } else { VOLUME_POINTS };
            all += hull.volume();
            volume +=
                hull.volume() * solid.share_of(&hull, tests, &|point| (point - center) / size);
            hulls.push(hull);
        }
        Ok(Decomposition {
            pieces: hulls,
            volume: clamp(volume, LEAST_FILL * all, all),
            has_shells,
        })
    }
}

fn split(solid: &Solid, whole: Piece) -> Vec<Piece> {
    let max_pieces = solid.options.max_pieces;
    let (mut open, mut finished) = (vec![whole], Vec::<Piece>::new());
    for _ in 0..CUTS_PER_PIECE * max_pieces {
        if open.is_empty() || open.len() + finished.len() >= max_pieces {
            break;
        }
        let worse =
            |a: usize, b: usize| if open[b].fit.excess > open[a].fit.excess { b } else { a };
        let piece = open.swap_remove((0..open.len()).fold(0, worse));
        let Some(halves) = cut::in_two(solid, &piece) else {
            finished.push(piece);
            continue;
        };
        for mut half in halves {
            if !half.fit.is_good(solid) {
                open.push(half);
                continue;
            }
            let mut at = 0;
            while at < finished.len() {
                at += 1;
                if let Some(both) = half.joined(solid, &finished[at - 1]) {
                    finished.swap_remove(at - 1);
                    (half, at) = (both, 0);
                }
            }
            finished.push(half);
        }
    }
    finished.append(&mut open);
    finished
}

/// The hull of some points, which are spread out by `padding` if they are too flat for one.
fn thick_hull(points: &[Vec3], padding: f32) -> Result<Shape> {
    Shape::hull(points).or_else(|_| {
        // Towards the origin, which keeps them in range.
        let mut padded = points.to_vec();
        for axis in 0..3 {
            for mut point in points.iter().copied().step_by(points.len().div_ceil(1 << 18)) {
                point[axis] -= (2.0 * padding).copysign(point[axis]);
                padded.push(point);
            }
        }
        Shape::hull(&padded)
    })
}
