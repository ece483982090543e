//! Lines for drawing a shape as a wire frame.

use super::mesh::{HeightField, Storage};
use super::tessellate::{DRAWN_PLANE, ring};
use super::{Kind, Shape};
use crate::math::Vec3;

/// Cells from the middle of a plane's grid to its border.
const GRID_CELLS: i16 = 10;
/// A height field is drawn with at most this many cells along each axis, so that a large one does
/// not fill memory with lines.
const MAX_DRAWN_CELLS: u32 = 512;

impl Shape {
    /// Gives each line's two ends, in the shape's frame.
    pub(crate) fn for_each_line(&self, mut line: impl FnMut(Vec3, Vec3)) {
        match *self.kind() {
            Kind::Cuboid { half_extents } => {
                for axis in 0..3 {
                    let [along, u, v] =
                        [0, 1, 2].map(|i| Vec3::AXES[(axis + i) % 3].scale(half_extents));
                    [u + v, u - v, v - u, -u - v]
                        .into_iter()
                        .for_each(|p| line(p - along, p + along));
                }
            }
            Kind::Hull(ref hull) => {
                for edge in &hull.edges {
                    let [from, to] = edge.map(|index| hull.vertices[usize::from(index)]);
                    line(from, to);
                }
            }
            Kind::Mesh(ref mesh) => {
                if let Storage::Field(field) = &mesh.storage {
                    return field_lines(field, &mut line);
                }
                for index in 0..mesh.triangle_count() {
                    let corners = mesh.triangle(index);
                    let first =
                        |&edge: &usize| mesh.neighbour(index, edge).is_none_or(|n| n > index);
                    (0..3)
                        .filter(first)
                        .for_each(|edge| line(corners[edge], corners[(edge + 1) % 3]));
                }
            }
            Kind::Plane => {
                for cell in -GRID_CELLS..=GRID_CELLS {
                    let offset = DRAWN_PLANE * f32::from(cell) / f32::from(GRID_CELLS);
                    for (u, v) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
                        line(u * offset - v * DRAWN_PLANE, u * offset + v * DRAWN_PLANE);
                    }
                }
            }
            _ => self.round_lines(line),
        }
    }

    /// Four lines from pole to pole, and a ring at each end of the side.
    fn round_lines(&self, mut line: impl FnMut(Vec3, Vec3)) {
        let profile = self.profile();
        for outward in [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z] {
            let point = |(y, radius): (f32, f32)| outward * radius + Vec3::Y * y;
            profile.windows(2).for_each(|pair| line(point(pair[0]), point(pair[1])));
        }
        let mut levels = match *self.kind() {
            Kind::Sphere { radius } => vec![(0.0, radius.into())],
            Kind::Capsule { radius, half_height } => {
                [-half_height, half_height].map(|y| (y.into(), radius.into())).into()
            }
            Kind::Cylinder(taper) => taper.ends().into(),
            Kind::TaperedCapsule(taper) => {
                taper.tangent_circles().map_or(vec![taper.wide_end()], Vec::from)
            }
            _ => Vec::new(),
        };
        levels.retain(|&(_, radius)| radius > 0.0);
        for (y, radius) in levels {
            let points = ring((y as f32, radius as f32));
            points.clone().zip(points.cycle().skip(1)).for_each(|(from, to)| line(from, to));
        }
    }
}

/// Each edge once. The cells of a large field are joined, and each is a hole if its first is.
fn field_lines(field: &HeightField, line: &mut dyn FnMut(Vec3, Vec3)) {
    let [columns, rows] = field.cells();
    let [step_x, step_z] = [columns, rows].map(|count| count.div_ceil(MAX_DRAWN_CELLS));
    let is_missing = |x, z| field.first_triangle([x, z]).is_none();
    for z in (0..rows).step_by(step_z as usize) {
        for x in (0..columns).step_by(step_x as usize).filter(|&x| !is_missing(x, z)) {
            let (next_x, next_z) = (columns.min(x + step_x), rows.min(z + step_z));
            let [first, along_x, along_z, last] =
                [[x, z], [next_x, z], [x, next_z], [next_x, next_z]].map(|at| field.point(at));
            [along_x, along_z, last].into_iter().for_each(|end| line(first, end));
            if is_missing(next_x, z) {
                line(along_x, last);
            }
            if is_missing(x, next_z) {
                line(along_z, last);
            }
        }
    }
}
