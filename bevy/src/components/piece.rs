//! The numbers that a collider was made of, and the engine's shapes that they give at a scale.
//!
//! A peer that joins late builds shapes from the same numbers as the others did. It could not read
//! them back from a shape, which has been scaled, welded and reordered.

use std::f32::consts::{FRAC_PI_2, TAU};

use samestep::{Pose, Shape, Vec3};
use samestep_game::trig;
use serde::{Deserialize, Serialize};

use crate::frame::Frame;

/// A round shape that is scaled unevenly becomes a hull with this many corners around,
const SEGMENTS: u8 = 24;
/// and this many rings from a ball's equator to its pole. Together they stay within a hull's 256.
const RINGS: u8 = 5;
/// Scales that differ by less than this share count as even. Exporters write 1.0000001 for 1.
const SCALE_TOLERANCE: f32 = 5e-4;

/// One shape of a collider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    #[serde(default, skip_serializing_if = "is_identity")]
    pub pose: Pose,
    pub form: Form,
}

fn is_identity(pose: &Pose) -> bool {
    *pose == Pose::IDENTITY
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Form {
    /// With no height, a sphere.
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    Cone {
        radius: f32,
        height: f32,
    },
    Cuboid {
        half_extents: Vec3,
    },
    Plane,
    Hull {
        points: Vec<Vec3>,
    },
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
    HeightField {
        heights: Vec<f32>,
        samples: [usize; 2],
        spacing: [f32; 2],
    },
    /// What a constructor refused. It is reported when the collider is used.
    Invalid {
        cause: String,
    },
}

impl Piece {
    /// The shape, and its pose in the collider's frame.
    pub fn build(&self, scale: Vec3) -> Result<(Pose, Shape), String> {
        let Frame { pose, scale } =
            Frame::scaling(scale).then(Frame { pose: self.pose, ..Frame::IDENTITY });
        let size = scale.abs();
        let is_like_x = |other: f32| (size.x - other).abs() <= SCALE_TOLERANCE * size.x;
        let (is_round, is_even) = (is_like_x(size.z), is_like_x(size.z) && is_like_x(size.y));
        let scaled = |points: &[Vec3]| Vec::from_iter(points.iter().map(|it| it.scale(scale)));
        let lathe = |profile: &[[f32; 2]]| Shape::hull(&scaled(&revolved(profile)));
        let shape = match self.form {
            Form::Capsule { radius, height: 0.0 } if is_even => Shape::sphere(radius * size.x),
            Form::Capsule { radius, height } if is_even => {
                Shape::capsule(radius * size.x, height * size.y)
            }
            Form::Capsule { radius, height } => {
                Shape::capsule(radius, height).and_then(|_| lathe(&capsule_profile(radius, height)))
            }
            Form::Cylinder { radius, height } if is_round => {
                Shape::cylinder(radius * size.x, height * size.y)
            }
            Form::Cylinder { radius, height } => Shape::cylinder(radius, height)
                .and_then(|_| lathe(&[[radius, -0.5 * height], [radius, 0.5 * height]])),
            Form::Cone { radius, height } if is_round && scale.y > 0.0 => {
                Shape::cone(radius * size.x, height * size.y)
            }
            Form::Cone { radius, height } => Shape::cone(radius, height)
                .and_then(|_| lathe(&[[radius, -0.5 * height], [0.0, 0.5 * height]])),
            Form::Cuboid { half_extents } => Shape::cuboid(half_extents.scale(size)),
            Form::Plane => Ok(Shape::plane()),
            Form::Hull { ref points } => Shape::hull(&scaled(points)),
            Form::Mesh { ref vertices, ref triangles } if scale.x * scale.y * scale.z < 0.0 => {
                let rewound = triangles.iter().map(|&[a, b, c]| [a, c, b]);
                Shape::mesh(&scaled(vertices), &Vec::from_iter(rewound))
            }
            Form::Mesh { ref vertices, ref triangles } => Shape::mesh(&scaled(vertices), triangles),
            Form::HeightField { ref heights, samples, spacing: [x, z] } => {
                let heights = Vec::from_iter(heights.iter().map(|height| height * scale.y));
                Shape::height_field(&heights, samples, [x * scale.x, z * scale.z])
            }
            Form::Invalid { ref cause } => return Err(cause.clone()),
        };
        shape.map(|shape| (pose, shape)).map_err(|cause| cause.to_string())
    }
}

/// Radii and heights along a capsule's side.
fn capsule_profile(radius: f32, height: f32) -> Vec<[f32; 2]> {
    let ring = |ring: u8| {
        let latitude = FRAC_PI_2 * f32::from(ring) / f32::from(RINGS);
        let across = if ring == RINGS { 0.0 } else { radius * trig::cos(latitude) };
        [-1.0, 1.0].map(|side| [across, side * (0.5 * height + radius * trig::sin(latitude))])
    };
    (0..=RINGS).flat_map(ring).collect()
}

fn revolved(profile: &[[f32; 2]]) -> Vec<Vec3> {
    let angles = (0..SEGMENTS).map(|segment| TAU * f32::from(segment) / f32::from(SEGMENTS));
    let point = |angle, [radius, y]: [f32; 2]| {
        Vec3::new(radius * trig::cos(angle), y, radius * trig::sin(angle))
    };
    angles.flat_map(|angle| profile.iter().map(move |&ring| point(angle, ring))).collect()
}
