//! Height fields: a mesh over a regular grid, of which only the heights are stored.
//!
//! Samples and cells are numbered along x first. Cell `c` holds the triangles `2c` and `2c + 1`,
//! both counter-clockwise from above, so corners and neighbours follow from a triangle's index:
//!
//! ```text
//!   (x, z) ┌───┐ (x + 1, z)
//!          │╲ 1│                  half 0:  (x, z)  (x, z + 1)      (x + 1, z + 1)
//!          │ ╲ │                  half 1:  (x, z)  (x + 1, z + 1)  (x + 1, z)
//!          │0 ╲│
//!          └───┘ (x + 1, z + 1)
//! ```
//!
//! A hole is a cell without triangles. The edges around it are open, like those of the border.

use xxhash_rust::xxh3::Xxh3;

use super::adjacency::{EdgeKind, classify_edge};
use super::facing::{Facing, normal_of};
use super::pyramid::Pyramid;
use super::{Mesh, Storage};
use crate::error::{Error, Result};
use crate::geometry::shape::{MAX_SIZE, size};
use crate::geometry::vec64::Vec64;
use crate::math::{Aabb, Vec3, both, max, min};

/// Along one axis. Rounding then moves no sample by more than 0.2% of a cell.
const MAX_SIDE: usize = 1 << 16;
/// In all. It keeps a field within a save's lists, and within WebAssembly's memory.
const MAX_SAMPLES: usize = 1 << 27;
/// The `spread` beside a border or a hole, where an edge may push along any normal.
const OPEN_SPREAD: f32 = 2.0;
/// For each half and edge, the step to the cell of the triangle across it, and the edge's number
/// there. That triangle is always the other half.
const ACROSS: [[([i32; 2], usize); 3]; 2] =
    [[([-1, 0], 1), ([0, 1], 2), ([0, 0], 0)], [([0, 0], 2), ([1, 0], 0), ([0, -1], 1)]];
/// For each half, the one among the three by three cells around it that shares none of its corners.
const UNTOUCHED: [[u32; 2]; 2] = [[2, 0], [0, 2]];

pub(crate) struct HeightField {
    pub heights: Vec<f32>,
    /// One for each cell, or none at all if there is no hole.
    pub holes: Vec<bool>,
    /// Along x and z.
    pub samples: [u32; 2],
    pub spacing: [f32; 2],
    pub(super) pyramid: Pyramid,
}

impl Mesh {
    pub(in crate::geometry) fn height_field(
        heights: Vec<f32>,
        samples: [usize; 2],
        spacing: [f32; 2],
        holes: Option<&[bool]>,
    ) -> Result<Self> {
        check(&heights, samples, spacing, holes)?;
        let samples = samples.map(|count| count as u32);
        let holes = holes.filter(|holes| holes.contains(&true)).unwrap_or_default().to_vec();
        let mut hasher = Xxh3::new();
        // No list of triangles starts like this, with 0 vertices.
        hasher.update(bytemuck::bytes_of(&[0, samples[0], samples[1]]));
        hasher.update(bytemuck::bytes_of(&spacing));
        hasher.update(bytemuck::cast_slice(&heights));
        hasher.update(bytemuck::cast_slice(&holes));
        let pyramid = Pyramid::new(&heights, samples);
        let field = HeightField { heights, holes, samples, spacing, pyramid };
        let bounds = field.block_bounds([0, 0], field.cells(), field.pyramid.range());
        Ok(Self { bounds, hash: hasher.digest128(), storage: Storage::Field(field) })
    }
}

impl HeightField {
    /// Along x and z.
    #[inline]
    pub fn cells(&self) -> [u32; 2] {
        self.samples.map(|count| count - 1)
    }

    #[inline]
    pub fn triangle_count(&self) -> u32 {
        2 * self.cells()[0] * self.cells()[1]
    }

    /// The first triangle of a cell, unless the cell is a hole or lies outside.
    #[inline]
    pub fn first_triangle(&self, [x, z]: [u32; 2]) -> Option<u32> {
        let [columns, rows] = self.cells();
        let cell = (x < columns && z < rows).then(|| z * columns + x)?;
        (self.holes.get(cell as usize) != Some(&true)).then_some(2 * cell)
    }

    /// A triangle's cell, and which half of it that is.
    #[inline]
    fn locate(&self, triangle: u32) -> ([u32; 2], usize) {
        let (cell, columns) = (triangle / 2, self.cells()[0]);
        ([cell % columns, cell / columns], (triangle % 2) as usize)
    }

    /// Where a line of samples lies along x (axis 0) or z (axis 1). The difference is exact.
    #[inline]
    fn coordinate(&self, axis: usize, line: u32) -> f32 {
        (line as f32 - 0.5 * self.cells()[axis] as f32) * self.spacing[axis]
    }

    #[inline]
    pub fn point(&self, [x, z]: [u32; 2]) -> Vec3 {
        let height = self.heights[(z * self.samples[0] + x) as usize];
        Vec3::new(self.coordinate(0, x), height, self.coordinate(1, z))
    }

    /// The box between two samples, and between two heights.
    #[inline]
    pub(super) fn block_bounds(&self, from: [u32; 2], to: [u32; 2], range: [f32; 2]) -> Aabb {
        let corner =
            |[x, z]: [u32; 2], y| Vec3::new(self.coordinate(0, x), y, self.coordinate(1, z));
        Aabb { min: corner(from, range[0]), max: corner(to, range[1]) }
    }

    #[inline(never)]
    pub(super) fn corners(&self, cell: [u32; 2], half: usize) -> [Vec3; 3] {
        let [a, b, c] = samples_of(cell, half);
        [self.point(a), self.point(b), self.point(c)]
    }

    #[inline(never)]
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        let (cell, half) = self.locate(index);
        self.corners(cell, half)
    }

    #[inline(never)]
    pub fn indices(&self, triangle: u32) -> [u32; 3] {
        let (cell, half) = self.locate(triangle);
        samples_of(cell, half).map(|[x, z]| z * self.samples[0] + x)
    }

    #[inline(never)]
    pub fn vertex(&self, index: u32) -> Vec3 {
        self.point([index % self.samples[0], index / self.samples[0]])
    }

    #[inline(never)]
    pub fn across(&self, triangle: u32, edge: usize) -> Option<(u32, usize)> {
        let (cell, half) = self.locate(triangle);
        let (step, its_edge) = ACROSS[half][edge];
        let first = self.first_triangle(both(|axis| cell[axis].wrapping_add_signed(step[axis])))?;
        Some((first + 1 - half as u32, its_edge))
    }

    #[inline(never)]
    pub fn edge_kind(&self, triangle: u32, edge: usize) -> EdgeKind {
        let Some((neighbour, its_edge)) = self.across(triangle, edge) else {
            return EdgeKind::Open;
        };
        let corners = self.triangle(triangle);
        let from_edge = [edge, (edge + 1) % 3, (edge + 2) % 3].map(|at| Vec64::from(corners[at]));
        classify_edge(from_edge, self.triangle(neighbour)[(its_edge + 2) % 3].into())
    }

    #[inline(never)]
    pub fn facing(&self, triangle: u32) -> Facing {
        let (cell, half) = self.locate(triangle);
        let spread =
            if self.is_surrounded(cell, half) { self.spread(cell, half) } else { OPEN_SPREAD };
        Facing { normal: normal_of(self.corners(cell, half)), spread }
    }

    /// Whether no corner of a triangle is on the border or on a hole.
    fn is_surrounded(&self, [x, z]: [u32; 2], half: usize) -> bool {
        let [columns, rows] = self.cells();
        let is_whole = |step: [u32; 2]| {
            step == UNTOUCHED[half]
                || !self.holes[((z + step[1] - 1) * columns + x + step[0] - 1) as usize]
        };
        (1..columns - 1).contains(&x)
            && (1..rows - 1).contains(&z)
            && (self.holes.is_empty() || (0..9).all(|at| is_whole([at % 3, at / 3])))
    }

    /// Bounds the sine of the tilt of the twelve triangles around one, without finding their normals.
    ///
    /// A triangle with the slopes `g = (gx, gz)` has the normal `n = (-gx, 1, -gz)`. For two of them,
    /// `n × n' = n × (n' - n)`, and so
    ///
    /// ```text
    /// sin θ  =  |n × n'| / (|n| |n'|)  ≤  |g' - g| / |n|
    /// ```
    ///
    /// Each slope is that of one edge of the grid. Eight edges along each axis serve all twelve.
    fn spread(&self, cell: [u32; 2], half: usize) -> f32 {
        // Where those edges start, in steps along and across them from the sample before the cell's
        // first. The triangle's own comes first. The other axis, or the other half, is its mirror
        // image through the middle of the cell.
        const EDGES: [[u32; 2]; 8] =
            [[1, 2], [0, 0], [0, 1], [1, 1], [0, 2], [2, 2], [1, 3], [2, 3]];
        let strides = [1, self.samples[0]];
        let origin = (cell[1] - 1) * strides[1] + cell[0] - 1;
        let (mut change, mut length) = (0.0, 1.0);
        for axis in 0..2 {
            let slope = |[along, across]: [u32; 2]| {
                let [along, across] =
                    if axis == half { [along, across] } else { [2 - along, 3 - across] };
                let from = origin + along * strides[axis] + across * strides[1 - axis];
                let line = cell[axis] + along;
                (self.heights[(from + strides[axis]) as usize] - self.heights[from as usize])
                    / (self.coordinate(axis, line) - self.coordinate(axis, line - 1))
            };
            let own = slope(EDGES[0]);
            let most = EDGES[1..].iter().map(|&edge| (slope(edge) - own).abs()).fold(0.0, max);
            change += most * most;
            length += own * own;
        }
        min((change / length).sqrt(), OPEN_SPREAD)
    }

    /// Every sample, and the triangles that are not in a hole.
    pub fn tessellate(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let vertices = (0..self.heights.len() as u32).map(|index| self.vertex(index));
        let is_there = |&index: &u32| self.holes.get(index as usize / 2) != Some(&true);
        let triangles =
            (0..self.triangle_count()).filter(is_there).map(|index| self.indices(index));
        (vertices.collect(), triangles.collect())
    }
}

#[inline]
fn samples_of([x, z]: [u32; 2], half: usize) -> [[u32; 2]; 3] {
    if half == 0 {
        [[x, z], [x, z + 1], [x + 1, z + 1]]
    } else {
        [[x, z], [x + 1, z + 1], [x + 1, z]]
    }
}

fn check(
    heights: &[f32],
    samples: [usize; 2],
    spacing: [f32; 2],
    holes: Option<&[bool]>,
) -> Result<()> {
    let [columns, rows] = samples;
    if !samples.iter().all(|count| (2..=MAX_SIDE).contains(count)) || columns > MAX_SAMPLES / rows {
        return Err(Error::invalid(
            "height field sample count",
            format_args!("{columns} by {rows}"),
            format_args!("from 2 to {MAX_SIDE} along each axis, and at most {MAX_SAMPLES} in all"),
        ));
    }
    let expect = |what, given: usize, [x, z]: [usize; 2], unit: &str| match given == x * z {
        true => Ok(()),
        false => Err(Error::invalid(what, given, format_args!("{}, for {x} by {z} {unit}", x * z))),
    };
    expect("the number of heights", heights.len(), samples, "samples")?;
    for (axis, [step, width]) in [
        ["height field spacing x", "height field half width x"],
        ["height field spacing z", "height field half width z"],
    ]
    .into_iter()
    .enumerate()
    {
        let half_width = 0.5 * (samples[axis] - 1) as f32 * size(step, spacing[axis])?;
        size(width, max(half_width, spacing[axis]))?;
    }
    if let Some(at) = heights.iter().position(|height| !(-MAX_SIZE..=MAX_SIZE).contains(height)) {
        return Err(Error::invalid(
            "height field height",
            format_args!("{} at sample ({}, {})", heights[at], at % columns, at / columns),
            format_args!("finite and within {MAX_SIZE} m of 0, in a hole too"),
        ));
    }
    let Some(holes) = holes else { return Ok(()) };
    expect("the number of hole flags", holes.len(), [columns - 1, rows - 1], "cells")?;
    match holes.contains(&false) {
        true => Ok(()),
        false => Err(Error::invalid("the number of cells that are not holes", 0, "at least 1")),
    }
}
