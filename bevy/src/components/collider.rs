//! The shape of an entity.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bevy_ecs::prelude::*;
use bevy_math::primitives::{Capsule3d, Cone, Cuboid, Cylinder, Sphere};
use bevy_math::{Isometry3d, Vec2, Vec3};
use bevy_transform::prelude::Transform;
use samestep::{Geometry, Pose, Shape};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::piece::{Form, Piece};
use crate::frame::{pose, to_engine, turn_between};

/// A collider that encodes to more bytes than this is stored once in a snapshot, under its hash.
const LARGE: usize = 128;
/// A collider remembers its shapes at this many scales.
const REMEMBERED_SCALES: usize = 8;

type Shapes = Arc<[(Pose, Shape)]>;

/// Gives a shape to the nearest [`RigidBody`](crate::RigidBody) on this entity or above it. With
/// none, it is a static body of its own.
///
/// It follows its entity's `Transform`, scale included. A clone shares its data. No constructor
/// fails: a bad size is a [`PhysicsError`](crate::PhysicsError) when the collider is used.
#[derive(Component, Clone)]
#[require(Transform)]
pub struct Collider(Arc<Shared>);

struct Shared {
    pieces: Vec<Piece>,
    /// The pieces as CBOR, and its hash.
    encoded: OnceLock<(Vec<u8>, u64)>,
    built: Mutex<VecDeque<(samestep::Vec3, Shapes)>>,
}

impl Collider {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// A box with these full lengths.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        let half_extents = samestep::Vec3::new(x_length, y_length, z_length) * 0.5;
        Self::of(Form::Cuboid { half_extents })
    }

    /// A cylinder along y with round ends, whose centres are `length` apart.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::of(Form::Capsule { radius, height: length })
    }

    /// A cylinder along y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::of(Form::Cylinder { radius, height })
    }

    /// A cone with its tip up. Its origin is halfway between base and tip.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::of(Form::Cone { radius, height })
    }

    /// All that is behind a plane through the origin. It is not for dynamic bodies.
    pub fn half_space(outward_normal: Vec3) -> Self {
        let pose = pose(Vec3::ZERO, turn_between(Vec3::Y, outward_normal));
        Self::from_pieces(vec![Piece { pose, form: Form::Plane }])
    }

    /// The smallest convex solid around the points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::of(Form::Hull { points: points.into_iter().map(to_engine).collect() })
    }

    /// A surface of triangles. It is not for dynamic bodies.
    pub fn trimesh(vertices: impl IntoIterator<Item = Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::of(Form::Mesh { vertices: vertices.into_iter().map(to_engine).collect(), triangles })
    }

    /// Up to 32 hulls that together fill a mesh, for a dynamic body that is not convex. This call
    /// does the work, which takes a while.
    pub fn convex_decomposition(
        vertices: impl IntoIterator<Item = Vec3>,
        triangles: Vec<[u32; 3]>,
    ) -> Self {
        let hull = |shape: &Shape| match shape.geometry() {
            Geometry::Hull { vertices, .. } => {
                Some(Piece { pose: Pose::IDENTITY, form: Form::Hull { points: vertices.into() } })
            }
            _ => None,
        };
        match Shape::decompose(&Vec::from_iter(vertices.into_iter().map(to_engine)), &triangles) {
            Ok(found) => Self::from_pieces(found.pieces.iter().filter_map(hull).collect()),
            Err(cause) => Self::invalid(cause),
        }
    }

    /// Terrain on a grid that is centred on the origin. `samples` and `spacing` are along x and z,
    /// and x varies fastest in `heights`. It is not for dynamic bodies.
    pub fn heightfield(heights: Vec<f32>, samples: [usize; 2], spacing: Vec2) -> Self {
        Self::of(Form::HeightField { heights, samples, spacing: spacing.to_array() })
    }

    /// Several colliders as one, each at a pose or a position.
    pub fn compound(parts: impl IntoIterator<Item = (impl Into<Isometry3d>, Self)>) -> Self {
        let mut pieces = Vec::new();
        for (place, part) in parts {
            let place: Isometry3d = place.into();
            let place = pose(place.translation.into(), place.rotation);
            let placed = |piece: &Piece| Piece { pose: place * piece.pose, ..piece.clone() };
            pieces.extend(part.pieces().iter().map(placed));
        }
        Self::from_pieces(pieces)
    }

    pub(crate) fn invalid(cause: impl ToString) -> Self {
        Self::of(Form::Invalid { cause: cause.to_string() })
    }

    fn of(form: Form) -> Self {
        Self::from_pieces(vec![Piece { pose: Pose::IDENTITY, form }])
    }

    pub(crate) fn from_pieces(pieces: Vec<Piece>) -> Self {
        Self(Arc::new(Shared { pieces, encoded: OnceLock::new(), built: Mutex::default() }))
    }

    pub(crate) fn pieces(&self) -> &[Piece] {
        &self.0.pieces
    }

    fn encoded(&self) -> &(Vec<u8>, u64) {
        self.0.encoded.get_or_init(|| {
            let mut bytes = Vec::new();
            ciborium::into_writer(self.pieces(), &mut bytes).expect("numbers can be encoded");
            let hash = xxh3_64(&bytes);
            (bytes, hash)
        })
    }

    pub(crate) fn cbor(&self) -> &[u8] {
        &self.encoded().0
    }

    pub(crate) fn hash_if_large(&self) -> Option<u64> {
        (self.cbor().len() > LARGE).then(|| self.encoded().1)
    }

    /// The engine's shapes, with their poses in the collider's frame.
    pub(crate) fn shapes(&self, scale: samestep::Vec3) -> Result<Shapes, String> {
        let mut built = self.0.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, shapes)) = built.iter().find(|(known, _)| *known == scale) {
            return Ok(shapes.clone());
        }
        let shapes =
            self.pieces().iter().map(|it| it.build(scale)).collect::<Result<Shapes, _>>()?;
        built.truncate(REMEMBERED_SCALES - 1);
        built.push_front((scale, shapes.clone()));
        Ok(shapes)
    }
}

impl Default for Collider {
    /// A cube of 1 m.
    fn default() -> Self {
        Cuboid::default().into()
    }
}

impl Serialize for Collider {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.pieces().serialize(to)
    }
}

impl<'a> Deserialize<'a> for Collider {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        Vec::deserialize(from).map(Self::from_pieces)
    }
}

impl PartialEq for Collider {
    fn eq(&self, other: &Self) -> bool {
        self.cbor() == other.cbor()
    }
}

impl std::fmt::Debug for Collider {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.hash_if_large() {
            Some(_) => write!(f, "Collider({} bytes)", self.cbor().len()),
            None => f.debug_tuple("Collider").field(&self.pieces()).finish(),
        }
    }
}

impl From<Sphere> for Collider {
    fn from(sphere: Sphere) -> Self {
        Self::sphere(sphere.radius)
    }
}

impl From<Cuboid> for Collider {
    fn from(cuboid: Cuboid) -> Self {
        Self::of(Form::Cuboid { half_extents: to_engine(cuboid.half_size) })
    }
}

impl From<Capsule3d> for Collider {
    fn from(capsule: Capsule3d) -> Self {
        Self::capsule(capsule.radius, 2.0 * capsule.half_length)
    }
}

impl From<Cylinder> for Collider {
    fn from(cylinder: Cylinder) -> Self {
        Self::cylinder(cylinder.radius, 2.0 * cylinder.half_height)
    }
}

impl From<Cone> for Collider {
    fn from(cone: Cone) -> Self {
        Self::cone(cone.radius, cone.height)
    }
}
