//! Shapes, measured apart from the engine.

use samestep::{Geometry, Shape, Vec3};

use crate::kit::most;

/// How far a solid reaches along a unit direction, worked out apart from the engine.
pub fn extent(shape: &Shape, direction: Vec3) -> f32 {
    let ends = |bottom: f32, top: f32, height: f32, outward: f32| {
        let up = 0.5 * height * direction.y;
        most([bottom * outward - up, top * outward + up])
    };
    match shape.geometry() {
        Geometry::Sphere { radius, .. } => radius,
        Geometry::Capsule { radius, height, .. } => ends(radius, radius, height, 1.0),
        Geometry::TaperedCapsule { bottom_radius, top_radius, height, .. } => {
            ends(bottom_radius, top_radius, height, 1.0)
        }
        Geometry::Cylinder { bottom_radius, top_radius, height, .. } => {
            ends(bottom_radius, top_radius, height, Vec3 { y: 0.0, ..direction }.length())
        }
        _ => most(shape.triangles().0.iter().map(|vertex| vertex.dot(direction))),
    }
}

/// The radius of a ball around the origin that holds a solid.
pub fn reach(shape: &Shape) -> f32 {
    // Triangles lie a little inside a curved surface.
    1.02 * most(shape.triangles().0.iter().map(|vertex| vertex.length()))
}
