//! Each triangle's normal, and a normal cone that bounds how the surface turns around it.
//!
//! The cone lets a contact test skip the edges of nearly flat ground without visiting any
//! neighbour. The normals around each vertex are gathered in a box, and a triangle's `spread` is
//! the distance from its own normal to the furthest corner of its three vertices' boxes. Unit
//! vectors at an angle `θ` are `2 sin(θ/2) ≥ sin θ` apart, so that bounds the sine of every tilt. A
//! vertex on a border or a fold gets a box that holds all directions.

use super::adjacency::Adjacency;
use super::corners;
use crate::geometry::vec64::Vec64;
use crate::math::{Aabb, Vec3, max};

#[derive(Clone, Copy)]
pub(crate) struct Facing {
    /// The unit normal from which the corners run counter-clockwise.
    pub normal: Vec3,
    /// No triangle that shares a corner is tilted from this one by an angle with a larger sine.
    /// It is at least 1 beside a border or a fold.
    pub spread: f32,
}

#[inline]
pub(super) fn normal_of(corners: [Vec3; 3]) -> Vec3 {
    let [a, b, c] = corners.map(Vec64::from);
    (b - a).cross(c - a).unit().to_f32()
}

pub(super) fn build(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    adjacency: &[Adjacency],
) -> Vec<Facing> {
    let normal = |&triangle: &[u32; 3]| Facing {
        normal: normal_of(corners(vertices, triangle)),
        spread: 0.0,
    };
    let mut facings: Vec<Facing> = triangles.iter().map(normal).collect();

    // The box around the normals at each vertex. Windings may disagree, so each normal is first
    // turned to the side of those before it.
    let mut fans = vec![Aabb::EMPTY; vertices.len()];
    let aligned =
        |fan: Aabb, normal: Vec3| if fan.center().dot(normal) < 0.0 { -normal } else { normal };
    for ((triangle, facing), adjacency) in triangles.iter().zip(&facings).zip(adjacency) {
        for edge in 0..3 {
            let [from, to] = [edge, (edge + 1) % 3].map(|corner| triangle[corner] as usize);
            let outward = (vertices[to] - vertices[from]).cross(facing.normal);
            let goes_on = adjacency.across(edge).is_some_and(|(neighbour, its_edge)| {
                let wing = triangles[neighbour as usize][(its_edge + 2) % 3];
                outward.dot(vertices[wing as usize] - vertices[from]) > 0.0
            });
            fans[from] = fans[from].including(aligned(fans[from], facing.normal));
            if !goes_on {
                let any = Aabb::around(Vec3::ZERO, Vec3::splat(1.0));
                (fans[from], fans[to]) = (any, any);
            }
        }
    }
    for (triangle, facing) in triangles.iter().zip(&mut facings) {
        for fan in triangle.map(|vertex| fans[vertex as usize]) {
            let normal = aligned(fan, facing.normal);
            facing.spread = max((fan.max - normal).max(normal - fan.min).length(), facing.spread);
        }
    }
    facings
}
