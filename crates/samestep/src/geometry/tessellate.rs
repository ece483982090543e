//! Triangles for drawing a shape.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::mesh::Storage;
use super::{Kind, Shape, Taper};
use crate::math::{Vec3, clamp};

/// Sides around the axis of a round shape. Its outline is then within 0.5% of a circle.
const SIDES: u32 = 32;
/// Half the side of the square that stands for a plane, in metres.
pub(super) const DRAWN_PLANE: f32 = 100.0;

type Triangles = (Vec<Vec3>, Vec<[u32; 3]>);

impl Shape {
    /// Vertices and triangles for drawing, counter-clockwise from outside.
    ///
    /// Round shapes get 32 sides, and a plane becomes a square of 200 m. Collisions use the exact
    /// shapes, not these.
    pub fn triangles(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        match *self.kind() {
            Kind::Cuboid { half_extents } => cuboid(half_extents),
            Kind::Hull(ref hull) => (hull.vertices.clone(), hull.triangles().collect()),
            Kind::Mesh(ref mesh) => match &mesh.storage {
                Storage::List(list) => (list.vertices.clone(), list.triangles.clone()),
                Storage::Field(field) => field.tessellate(),
            },
            Kind::Plane => {
                let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
                let corners = corners.map(|(x, z)| Vec3::new(x, 0.0, z) * DRAWN_PLANE);
                (corners.into(), vec![[0, 1, 2], [0, 2, 3]])
            }
            _ => revolve(&self.profile()),
        }
    }

    /// A round shape's outline as heights and radii, from the bottom of its axis to the top.
    pub(super) fn profile(&self) -> Vec<(f32, f32)> {
        let even = |radius, half_height| {
            balls(Taper { bottom_radius: radius, top_radius: radius, half_height, middle: 0.0 })
        };
        let outline = match *self.kind() {
            Kind::Sphere { radius } => even(radius, 0.0),
            Kind::Capsule { radius, half_height } => even(radius, half_height),
            Kind::TaperedCapsule(taper) => balls(taper),
            Kind::Cylinder(taper) => {
                let [bottom, top] = taper.ends();
                vec![(bottom.0, 0.0), bottom, top, (top.0, 0.0)]
            }
            _ => Vec::new(),
        };
        let mut outline: Vec<_> = outline.into_iter().map(|(y, r)| (y as f32, r as f32)).collect();
        outline.dedup();
        outline
    }
}

fn balls(taper: Taper) -> Vec<(f64, f64)> {
    let even = taper.bottom_radius == taper.top_radius;
    let tangent = if even { 0.0 } else { libm::asin(clamp(taper.slope(), -1.0, 1.0)) };
    let mut outline = Vec::new();
    let arcs = [(-FRAC_PI_2, tangent), (tangent, FRAC_PI_2)];
    for ((y, radius), (from, to)) in taper.ends().into_iter().zip(arcs).filter(|(_, a)| a.0 < a.1) {
        let steps = libm::ceil((to - from) / TAU * f64::from(SIDES));
        for step in 0..=steps as u32 {
            let (sin, cos) = libm::sincos(from + (to - from) * f64::from(step) / steps);
            // The poles must lie exactly on the axis.
            outline.push((y + radius * sin, if sin.abs() == 1.0 { 0.0 } else { radius * cos }));
        }
    }
    outline
}

/// Points around the Y axis, counter-clockwise from above.
pub(super) fn ring((y, radius): (f32, f32)) -> impl Iterator<Item = Vec3> + Clone {
    (0..if radius == 0.0 { 1 } else { SIDES }).map(move |side| {
        let (sin, cos) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
        Vec3::new(radius * sin as f32, y, radius * cos as f32)
    })
}

fn revolve(profile: &[(f32, f32)]) -> Triangles {
    let (mut vertices, mut rings) = (Vec::new(), Vec::new());
    for &level in profile {
        let start = vertices.len() as u32;
        vertices.extend(ring(level));
        rings.push((start, vertices.len() as u32 - start));
    }
    let at = |(start, count): (u32, u32), side: u32| start + side % count;
    let quads = rings.windows(2).flat_map(|pair| (0..SIDES).map(|side| (pair[0], pair[1], side)));
    let triangles = quads
        .flat_map(|(low, high, side)| {
            let (a, b, c, d) =
                (at(low, side), at(low, side + 1), at(high, side + 1), at(high, side));
            [[a, b, c], [a, c, d]]
        })
        .filter(|[a, b, c]| a != b && b != c)
        .collect();
    (vertices, triangles)
}

fn cuboid(half: Vec3) -> Triangles {
    let sign = |corner: u32, bit: u32| if corner & bit == 0 { -1.0 } else { 1.0 };
    let corner = |i| half.scale(Vec3::new(sign(i, 1), sign(i, 2), sign(i, 4)));
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    ((0..8).map(corner).collect(), triangles.collect())
}
