//! Turns Godot's shapes into the engine's, which have no scale.
//!
//! A scale that a primitive can take changes its sizes. Any other makes a hull of it, so a stretched
//! sphere is an ellipsoid.

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use samestep::scalar::max;
use samestep::{Geometry, Pose, Quat, Vec3};

use super::Result;
use super::shape::{Form, Shape};
use crate::convert::{Matrix, turn_y_to};

/// In metres: the least radius or half extent. Godot allows shapes with no thickness.
const THINNEST: f32 = 5e-4;
/// In metres: the radius of the rod that stands for a separation ray on a rigid body.
const ROD: f32 = 0.02;
/// A shape keeps this many scales baked, so that one whose scale is animated does not grow for ever.
const KEPT: usize = 64;

/// An engine shape, placed in the frame of the Godot shape that it is part of.
pub type Part = (samestep::Shape, Pose);
/// A stretch, and whether a hollow shape is to be made solid.
type Recipe = (Matrix, bool);

#[derive(Default)]
pub struct Baked {
    recent: Vec<(Recipe, Arc<[Part]>)>,
    /// Of a mesh: Godot's index for each triangle, if the engine has dropped any.
    pub faces: Vec<u32>,
    /// Some of those were repeats, which is how a surface is given two fronts.
    pub has_repeats: bool,
}

impl Shape {
    /// Its parts under a stretch. With `solid`, they suit a dynamic body or a query.
    pub fn bake(&mut self, stretch: Matrix, solid: bool) -> Result<Arc<[Part]>> {
        let is_hollow = matches!(
            self.form,
            Form::Mesh { .. } | Form::Field { .. } | Form::Plane { .. } | Form::Ray { .. }
        );
        let key = (stretch, solid && is_hollow);
        if let Some((_, parts)) = self.baked.recent.iter().find(|(other, _)| *other == key) {
            return Ok(parts.clone());
        }
        let parts: Arc<[Part]> = parts(&self.form, stretch, solid)?.into();
        if let (Form::Mesh { corners, .. }, [(mesh, _)]) = (&self.form, &*parts) {
            self.baked.match_faces(corners, stretch, mesh);
        }
        self.baked.recent.truncate(KEPT - 1);
        self.baked.recent.insert(0, (key, parts.clone()));
        Ok(parts)
    }
}

impl Baked {
    /// The engine keeps triangles in order, so one walk through both lists pairs them.
    fn match_faces(&mut self, corners: &[Vec3], stretch: Matrix, mesh: &samestep::Shape) {
        let Geometry::Mesh { vertices, triangles, .. } = mesh.geometry() else { return };
        (self.faces, self.has_repeats) = (Vec::new(), false);
        if 3 * triangles.len() == corners.len() {
            return;
        }
        for (face, index) in corners.as_chunks::<3>().0.iter().zip(0..) {
            let [a, b, c] = face.map(|corner| stretch.apply(corner));
            let is_own = |&vertex: &u32| {
                [a, b, c].iter().any(|corner| corner.distance(vertices[vertex as usize]) < THINNEST)
            };
            if triangles.get(self.faces.len()).is_some_and(|next| next.iter().all(is_own)) {
                self.faces.push(index);
            } else {
                let longest = max(a.distance(b), a.distance(c));
                self.has_repeats |= (b - a).cross(c - a).length() > THINNEST * longest;
            }
        }
    }
}

fn parts(form: &Form, stretch: Matrix, solid: bool) -> Result<Vec<Part>> {
    let shape = match *form {
        Form::Empty => return Ok(Vec::new()),
        Form::Plane { .. } if solid => return Ok(Vec::new()),
        Form::Plane { normal, offset } => {
            let up = stretch.apply_to_normal(normal).normalized().unwrap_or(normal);
            let pose = Pose::new(stretch.apply(normal * offset), turn_y_to(up));
            return Ok(vec![(samestep::Shape::plane(), pose)]);
        }
        Form::Ray { length, .. } => return rod(stretch.apply(Vec3::Z * length), solid),
        Form::Hull { ref points } if points.is_empty() => return Ok(Vec::new()),
        Form::Hull { ref points } => hull(points, stretch)?,
        Form::Mesh { ref corners, .. } if corners.is_empty() => return Ok(Vec::new()),
        Form::Mesh { ref corners, .. } => {
            let triangles = (0..corners.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]);
            return mesh((corners.clone(), triangles.collect()), stretch, solid);
        }
        Form::Field { ref heights, samples } => return field(heights, samples, stretch, solid),
        _ => match stretch.scale().and_then(|scale| primitive(form, scale)) {
            Some(shape) => shape?,
            None => {
                let Some(plain) = primitive(form, Vec3::splat(1.0)) else { return Ok(Vec::new()) };
                hull(&plain?.triangles().0, stretch)?
            }
        },
    };
    Ok(vec![(shape, Pose::IDENTITY)])
}

/// It is `None` if the scale would make it another kind of shape.
fn primitive(form: &Form, scale: Vec3) -> Option<Result<samestep::Shape>> {
    let same = |a: f32, b: f32| (a - b).abs() <= 1e-3 * a;
    let is_round = same(scale.x, scale.z);
    let is_even = is_round && same(scale.x, scale.y);
    let across = |radius: f32| max(radius * scale.x, THINNEST);
    let shape = match *form {
        Form::Sphere { radius } if is_even => samestep::Shape::sphere(across(radius)),
        Form::Cuboid { half_extents } => {
            samestep::Shape::cuboid(half_extents.scale(scale).max(Vec3::splat(THINNEST)))
        }
        Form::Capsule { radius, height } if is_even => {
            samestep::Shape::capsule(across(radius), max(height - 2.0 * radius, 0.0) * scale.y)
        }
        Form::Cylinder { radius, height } if is_round => {
            samestep::Shape::cylinder(across(radius), max(height * scale.y, 2.0 * THINNEST))
        }
        _ => return None,
    };
    Some(shape.map_err(Into::into))
}

fn hull(points: &[Vec3], stretch: Matrix) -> Result<samestep::Shape> {
    let points: Vec<_> = points.iter().map(|&point| stretch.apply(point)).collect();
    let thickened = |_| {
        let side = |corner: u8, bit: u8| if corner & bit == 0 { -THINNEST } else { THINNEST };
        let offset = |corner| Vec3::new(side(corner, 1), side(corner, 2), side(corner, 4));
        let cube = |&point: &Vec3| (0..8).map(move |corner| point + offset(corner));
        samestep::Shape::hull(&points.iter().flat_map(cube).collect::<Vec<_>>())
    };
    Ok(samestep::Shape::hull(&points).or_else(thickened)?)
}

/// On a body that is not rigid, a ray acts only in [motion tests](super::motion).
fn rod(tip: Vec3, solid: bool) -> Result<Vec<Part>> {
    let Some(direction) = tip.normalized().filter(|_| solid) else { return Ok(Vec::new()) };
    let shape = samestep::Shape::capsule(ROD, max(tip.length() - 2.0 * ROD, 0.0))?;
    Ok(vec![(shape, Pose::new(tip * 0.5, turn_y_to(direction)))])
}

fn mesh(
    (mut vertices, mut triangles): (Vec<Vec3>, Vec<[u32; 3]>),
    stretch: Matrix,
    solid: bool,
) -> Result<Vec<Part>> {
    vertices.iter_mut().for_each(|vertex| *vertex = stretch.apply(*vertex));
    if stretch.mirrors() {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let shapes = if solid {
        samestep::Shape::decompose(&vertices, &triangles)?.pieces
    } else {
        vec![samestep::Shape::mesh(&vertices, &triangles)?]
    };
    Ok(shapes.into_iter().map(|shape| (shape, Pose::IDENTITY)).collect())
}

/// Godot splits a cell along its other diagonal, so the engine's field lies turned by a right angle.
fn field(heights: &[f32], samples: [usize; 2], stretch: Matrix, solid: bool) -> Result<Vec<Part>> {
    let [width, depth] = samples;
    let scale = stretch.scale().filter(|_| !solid && !stretch.mirrors());
    let Vec3 { x, y, z } = scale.unwrap_or(Vec3::splat(1.0));
    let sample = |u: usize, v: usize| heights[(depth - 1 - u) * width + v];
    let grid = |us: usize, vs: usize| (0..vs).flat_map(move |v| (0..us).map(move |u| (u, v)));
    let level = |(u, v)| if sample(u, v).is_finite() { sample(u, v) * y } else { 0.0 };
    let is_hole = |(u, v)| grid(2, 2).any(|(du, dv)| !sample(u + du, v + dv).is_finite());
    let levels: Vec<_> = grid(depth, width).map(level).collect();
    let holes: Vec<_> = grid(depth - 1, width - 1).map(is_hole).collect();
    let field = samestep::Shape::height_field_with_holes(&levels, [depth, width], [z, x], &holes)?;
    let turn = Quat::from([0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]);
    match scale {
        Some(_) => Ok(vec![(field, Pose::new(Vec3::ZERO, turn))]),
        None => mesh(field.triangles(), stretch.times(turn.into()), solid),
    }
}
