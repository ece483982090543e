//! A mesh whose triangles are given one by one. It is prepared once, in four stages:
//!
//! 1. `weld` joins coincident vertices, so that neighbouring triangles share indices.
//! 2. `adjacency` finds the neighbour across each edge, and classifies the edge.
//! 3. `facing` finds each triangle's normal, and a bound on how the surface bends around it.
//! 4. `bvh` builds the tree that finds triangles by their boxes.
//!
//! Only the welded vertices and triangles are saved and hashed; the rest follows from them.

use xxhash_rust::xxh3::Xxh3;

use super::adjacency::{self, Adjacency};
use super::bvh::Bvh;
use super::facing;
use super::{Mesh, Storage, bounds_of, corners, weld};
use crate::error::{Error, Result};
use crate::geometry::shape::check_points;
use crate::math::Vec3;

/// Keeps every vertex and half-edge index well inside a `u32`.
const MAX_TRIANGLES: usize = 1 << 24;

pub(crate) struct TriangleList {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Whether each triangle was given in both windings. It is not saved, so only the decomposition
    /// of a fresh mesh may ask.
    pub(in crate::geometry) two_sided: Vec<bool>,
    pub(super) adjacency: Vec<Adjacency>,
    pub(super) bvh: Bvh,
}

impl TriangleList {
    /// The triangle across an edge and that edge's number in it, if no third triangle meets them.
    pub(in crate::geometry) fn only_neighbour(
        &self,
        triangle: usize,
        edge: usize,
    ) -> Option<(u32, usize)> {
        let adjacency = &self.adjacency[triangle];
        adjacency.across(edge).filter(|_| adjacency.junctions & 1 << edge == 0)
    }
}

impl Mesh {
    pub(in crate::geometry) fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        check_triangles(vertices, triangles, MAX_TRIANGLES)?;
        let given = triangles.len();
        let (vertices, triangles, two_sided) = weld::weld(vertices, triangles);
        if triangles.is_empty() {
            return Err(Error::invalid(
                "the number of mesh triangles with an area",
                format_args!("0 of {given}"),
                "at least 1",
            ));
        }
        let mut hasher = Xxh3::new();
        hasher.update(&(vertices.len() as u32).to_le_bytes());
        hasher.update(bytemuck::cast_slice(&vertices));
        hasher.update(bytemuck::cast_slice(&triangles));
        let triangle = |index: u32| corners(&vertices, triangles[index as usize]);
        let adjacency = adjacency::build(&vertices, &triangles);
        Ok(Self {
            bounds: bounds_of(&vertices),
            hash: hasher.digest128(),
            storage: Storage::List(TriangleList {
                bvh: Bvh::new(&facing::build(&vertices, &triangles, &adjacency), &triangle),
                adjacency,
                vertices,
                triangles,
                two_sided,
            }),
        })
    }
}

/// Refuses more than `limit` triangles, an index without a vertex, and a vertex out of range.
pub(in crate::geometry) fn check_triangles(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    limit: usize,
) -> Result<()> {
    for (what, count, least, most) in [
        ("mesh triangle count", triangles.len(), 1, limit),
        ("mesh vertex count", vertices.len(), 3, 3 * limit),
    ] {
        if !(least..=most).contains(&count) {
            return Err(Error::invalid(what, count, format_args!("from {least} to {most}")));
        }
    }
    let indices = triangles.as_flattened();
    if let Some(at) = indices.iter().position(|&index| index as usize >= vertices.len()) {
        return Err(Error::invalid(
            "mesh vertex index",
            format_args!("{} in triangle {}", indices[at], at / 3),
            format_args!("less than the vertex count, {}", vertices.len()),
        ));
    }
    check_points("mesh vertex", vertices)
}
