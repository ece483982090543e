//! Mesh welding: joining coincident vertices, and dropping what has no use.
//!
//! Exporters repeat a vertex wherever normals or texture coordinates differ. Unwelded, every such
//! seam would be two open borders, and sliding bodies would catch on it.
//!
//! Each vertex is given the cell `floor(x * CELLS_PER_METRE + 1/2)` on each axis, and is replaced
//! by the first vertex of its cell, whose coordinates are not changed. Unlike "within a distance",
//! sharing a cell is transitive, so one sort finds the groups and no chain of near vertices
//! collapses. The price is that two vertices on either side of a cell's wall stay apart, however
//! near they are. Rounding to the nearest cell keeps those walls away from whole coordinates.
//!
//! Then slivers go, and triangles with the same three vertices as an earlier one, in either
//! winding. Vertices are renumbered in order of first use. Welding twice changes nothing more,
//! which loading a save relies on.

use super::corners;
use crate::geometry::vec64::Vec64;
use crate::math::{Vec3, max};
use crate::sort::put_in_order;

/// Cells of the welding grid per metre. A cell is 15 µm wide, the spacing of `f32` between 128 m
/// and 256 m. A power of two scales coordinates exactly.
const CELLS_PER_METRE: f64 = 65536.0;
/// A triangle lower than this fraction of its length has no normal that `f32` can tell.
const SLIVER_RATIO: f64 = 1e-6;

/// Joins coincident vertices, and drops degenerate and repeated triangles and unused vertices.
/// Also tells which of the triangles were given as often in one winding as in the other.
pub(super) fn weld(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
) -> (Vec<Vec3>, Vec<[u32; 3]>, Vec<bool>) {
    let cell = |value: f32| libm::floor(f64::from(value) * CELLS_PER_METRE + 0.5) as i64;
    let same_vertex = first_equal(vertices.iter().map(|vertex| vertex.to_array().map(cell)));
    let mut triangles: Vec<[u32; 3]> = triangles
        .iter()
        .map(|triangle| triangle.map(|index| same_vertex[index as usize]))
        .filter(|&triangle| has_area(corners(vertices, triangle)))
        .collect();

    let same_triangle = first_equal(triangles.iter().map(|&(mut triangle)| {
        put_in_order(&mut triangle);
        triangle.map(i64::from)
    }));
    let mut windings = vec![0; triangles.len()];
    for (&first, &[a, b, c]) in same_triangle.iter().zip(&triangles) {
        windings[first as usize] += if (a < b) ^ (b < c) ^ (c < a) { 1 } else { -1 };
    }
    let (mut index, mut two_sided) = (0, Vec::new());
    triangles.retain(|_| {
        let is_first = same_triangle[index] as usize == index;
        two_sided.extend(is_first.then_some(windings[index] == 0));
        index += 1;
        is_first
    });

    let mut numbers = vec![None; vertices.len()];
    let mut kept = Vec::new();
    for index in triangles.as_flattened_mut() {
        let old = *index as usize;
        *index = *numbers[old].get_or_insert_with(|| {
            kept.push(vertices[old]);
            (kept.len() - 1) as u32
        });
    }
    (kept, triangles, two_sided)
}

/// For each key, the index of the first key that equals it.
fn first_equal(keys: impl Iterator<Item = [i64; 3]>) -> Vec<u32> {
    let mut sorted: Vec<(_, u32)> = keys.zip(0..).collect();
    // The indices leave no ties.
    sorted.sort_unstable();
    let mut first = vec![0; sorted.len()];
    for group in sorted.chunk_by(|a, b| a.0 == b.0) {
        for (_, index) in group {
            first[*index as usize] = group[0].1;
        }
    }
    first
}

fn has_area(corners: [Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(Vec64::from);
    let longest_squared =
        [b - a, c - b, a - c].map(Vec64::length_squared).into_iter().fold(0.0, max);
    (b - a).cross(c - a).length() > SLIVER_RATIO * longest_squared
}
