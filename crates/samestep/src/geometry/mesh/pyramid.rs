//! The mid phase of a height field: a quadtree of its lowest and highest samples.
//!
//! A block of level `l` is a square of `2^l` cells a side, cut off at the field's border. Its sides
//! follow from its place, so only its range of heights is stored, and only from level 2 up. That
//! takes two thirds of a byte a sample. Smaller blocks borrow their parent's range, and a triangle
//! is tested by its own box.
//!
//! A search starts at the smallest block that holds all of its region, so a small body pays little
//! for the size of the field.
//!
//! Source: Tevs, Ihrke and Seidel, "Maximum mipmaps for fast, accurate, and scalable dynamic height
//! field rendering", 2008.

use super::bounds_of;
use super::bvh::Visit;
use super::field::HeightField;
use crate::math::{Aabb, Vec3, both, max, min};

/// The lowest level that is stored.
const BASE: u32 = 2;
/// A region is widened by this share of a cell, which covers the rounding of a sample's place.
const CELL_ROUNDING: f64 = 0.01;
/// In metres. It stands for a cast without a limit, and still gives 0 when multiplied by 0.
const ENDLESS: f32 = 1e30;
/// Stands for one over zero, and stays finite when multiplied by any coordinate.
const MAX_INVERSE: f32 = 1e25;
const NO_HEIGHTS: [f32; 2] = [f32::MAX, f32::MIN];

/// The lowest and highest sample of each block, level by level from `BASE` to a single block.
pub(super) struct Pyramid(Vec<Vec<[f32; 2]>>);

impl Pyramid {
    pub fn new(heights: &[f32], samples: [u32; 2]) -> Self {
        let [columns, rows] = samples.map(|count| count as usize);
        let side = 1 << BASE;
        let mut blocks = [columns, rows].map(|count| (count - 1).div_ceil(side));
        let mut level = vec![NO_HEIGHTS; blocks[0] * blocks[1]];
        for (z, ranges) in level.chunks_mut(blocks[0]).enumerate() {
            // Neighbouring blocks share a line of samples.
            for row in heights.chunks(columns).skip(z * side).take(side + 1) {
                for (x, range) in ranges.iter_mut().enumerate() {
                    for &height in &row[x * side..columns.min((x + 1) * side + 1)] {
                        *range = union(*range, [height; 2]);
                    }
                }
            }
        }
        let mut levels = Vec::new();
        while level.len() > 1 {
            let coarse = blocks.map(|count| count.div_ceil(2));
            let mut parents = vec![NO_HEIGHTS; coarse[0] * coarse[1]];
            for (z, ranges) in level.chunks(blocks[0]).enumerate() {
                for (x, &range) in ranges.iter().enumerate() {
                    let parent = &mut parents[z / 2 * coarse[0] + x / 2];
                    *parent = union(*parent, range);
                }
            }
            levels.push(std::mem::replace(&mut level, parents));
            blocks = coarse;
        }
        levels.push(level);
        Self(levels)
    }

    /// The lowest and highest of all samples.
    pub fn range(&self) -> [f32; 2] {
        self.0[self.0.len() - 1][0]
    }
}

#[inline]
fn union(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [min(a[0], b[0]), max(a[1], b[1])]
}

/// One walk down the tree, for a region or for a cast.
struct Search<'a> {
    field: &'a HeightField,
    /// All that may be met lies in this box, and in these cells.
    region: Aabb,
    cells: [[u32; 2]; 2],
    /// For a cast, the box at its start, and one over its direction.
    path: Option<(Aabb, Vec3)>,
    /// How far along the path a box still counts. Each visit gives it anew.
    limit: f32,
    /// The child that the path reaches first: 1 for the one further along x, and 2 along z.
    first_child: u32,
    visit: Visit<'a, f32>,
}

impl HeightField {
    /// Visits exactly the triangles whose boxes meet `region`, in Z-order of their cells.
    pub(super) fn overlapping(&self, region: &Aabb, visit: Visit<()>) {
        self.search(*region, None, 0.0, 0, &mut |index, corners| {
            visit(index, corners);
            0.0
        });
    }

    pub(super) fn cast(&self, start: Aabb, direction: Vec3, limit: f32, visit: Visit<f32>) {
        let region = start.swept(direction * min(limit, ENDLESS));
        let inverse =
            direction.map(|d| if d.abs() * MAX_INVERSE > 1.0 { 1.0 / d } else { MAX_INVERSE });
        let first_child = u32::from(direction.x < 0.0) + 2 * u32::from(direction.z < 0.0);
        self.search(region, Some((start, inverse)), limit, first_child, visit);
    }

    #[inline(never)]
    fn search(
        &self,
        region: Aabb,
        path: Option<(Aabb, Vec3)>,
        limit: f32,
        first_child: u32,
        visit: Visit<f32>,
    ) {
        let cell_at = |point: Vec3, rounding: f64| {
            both(|axis| {
                let count = self.cells()[axis];
                let from_middle = f64::from(point[2 * axis]) / f64::from(self.spacing[axis]);
                ((from_middle + 0.5 * f64::from(count) + rounding) as u32).min(count - 1)
            })
        };
        let cells @ [low, high] =
            [cell_at(region.min, -CELL_ROUNDING), cell_at(region.max, CELL_ROUNDING)];
        let differing = (low[0] ^ high[0]) | (low[1] ^ high[1]);
        let level = BASE.max(u32::BITS - differing.leading_zeros());
        let mut search = Search { field: self, region, cells, path, limit, first_child, visit };
        search.descend(level, low.map(|cell| cell >> level));
    }
}

impl Search<'_> {
    #[inline]
    fn meets(&self, bounds: Aabb) -> bool {
        let is_on_path = |(start, inverse): (Aabb, Vec3)| {
            let a = (bounds.min - start.max).scale(inverse);
            let b = (bounds.max - start.min).scale(inverse);
            max(a.min(b).max_element(), 0.0) <= min(a.max(b).min_element(), self.limit)
        };
        self.region.overlaps(&bounds) && self.path.is_none_or(is_on_path)
    }

    fn descend(&mut self, level: u32, block: [u32; 2]) {
        let field = self.field;
        if level == 0 {
            let Some(first) = field.first_triangle(block) else { return };
            for half in 0..2 {
                let corners = field.corners(block, half);
                if self.meets(bounds_of(&corners)) {
                    self.limit = (self.visit)(first + half as u32, corners);
                }
            }
            return;
        }
        let (cells, stored) = (field.cells(), level.max(BASE));
        let [x, z] = block.map(|at| at >> (stored - level));
        let columns = ((cells[0] - 1) >> stored) + 1;
        let range = field.pyramid.0[(stored - BASE) as usize][(z * columns + x) as usize];
        let end = both(|axis| cells[axis].min((block[axis] + 1) << level));
        if !self.meets(field.block_bounds(block.map(|at| at << level), end, range)) {
            return;
        }
        let [low, high] = self.cells.map(|cell| cell.map(|at| at >> (level - 1)));
        for turn in 0..4 {
            let child = turn ^ self.first_child;
            let [x, z] = [2 * block[0] + child % 2, 2 * block[1] + child / 2];
            if (low[0]..=high[0]).contains(&x) && (low[1]..=high[1]).contains(&z) {
                self.descend(level - 1, [x, z]);
            }
        }
    }
}
