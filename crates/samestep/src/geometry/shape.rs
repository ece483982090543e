//! The public shape type: its constructors, and reading its parameters back.

use std::sync::Arc;

use super::mesh::Storage;
use super::{Hull, Mesh, Taper};
use crate::error::{Error, Result};
use crate::math::{Vec3, min};

/// The smallest radius, height or half extent, in metres. Volumes of anything smaller underflow
/// when they are squared.
pub(super) const MIN_SIZE: f32 = 1e-5;
/// The largest size or vertex coordinate, in metres. Neighbouring floats are 6 cm apart there.
pub(super) const MAX_SIZE: f32 = 1e6;

/// The form of a collider. It is immutable and cheap to clone: hulls and meshes are shared.
///
/// Round shapes have Y as their axis and are centred on their origin. Sizes are in metres, from
/// 0.00001 to 1,000,000; a constructor refuses any other with [`Error::Invalid`].
///
/// ```
/// use samestep::{Shape, Vec3};
///
/// let brick = Shape::cuboid([0.5, 0.25, 1.0])?;
/// assert_eq!(brick.volume(), 1.0);
/// assert!(Shape::sphere(-1.0).is_err());
///
/// // A hull wraps any points. A mesh may be hollow, but only on a fixed or kinematic body.
/// let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
/// assert!((Shape::hull(&corners)?.volume() - 1.0 / 6.0).abs() < 1e-6);
/// let ramp = Shape::mesh(&corners, &[[1, 2, 3]])?;
/// # Ok::<(), samestep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(Kind);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Sphere {
        radius: f32,
    },
    Capsule {
        radius: f32,
        half_height: f32,
    },
    Cuboid {
        half_extents: Vec3,
    },
    Cylinder(Taper),
    TaperedCapsule(Taper),
    Hull(Arc<Hull>),
    /// A list of triangles, or a height field.
    Mesh(Arc<Mesh>),
    Plane,
}

/// A shape's parameters, from [`Shape::geometry`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry<'a> {
    /// A ball.
    #[non_exhaustive]
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A cylinder with round ends.
    #[non_exhaustive]
    Capsule {
        /// The radius of the ends.
        radius: f32,
        /// The distance between the centres of the ends.
        height: f32,
    },
    /// A box.
    #[non_exhaustive]
    Cuboid {
        /// Half its size along each axis.
        half_extents: Vec3,
    },
    /// A cylinder, a tapered cylinder or a cone.
    #[non_exhaustive]
    Cylinder {
        /// The radius of the lower end.
        bottom_radius: f32,
        /// The radius of the upper end, which is 0 for a cone.
        top_radius: f32,
        /// The distance between the ends.
        height: f32,
    },
    /// The hull of two balls of different sizes.
    #[non_exhaustive]
    TaperedCapsule {
        /// The radius of the lower ball.
        bottom_radius: f32,
        /// The radius of the upper ball.
        top_radius: f32,
        /// The distance between their centres.
        height: f32,
    },
    /// A convex hull.
    #[non_exhaustive]
    Hull {
        /// Those of the given points that are corners.
        vertices: &'a [Vec3],
    },
    /// A triangle mesh.
    #[non_exhaustive]
    Mesh {
        /// The vertices, after welding.
        vertices: &'a [Vec3],
        /// The triangles in the order given, less the degenerate and repeated ones.
        triangles: &'a [[u32; 3]],
    },
    /// The half-space y ≤ 0.
    Plane,
    /// A height field.
    #[non_exhaustive]
    HeightField {
        /// The height of each sample, with x varying fastest.
        heights: &'a [f32],
        /// The number of samples along x and z.
        samples: [usize; 2],
        /// The distance between samples along x and z.
        spacing: [f32; 2],
        /// Whether each cell is a hole, with x varying fastest. It is empty if none is.
        holes: &'a [bool],
    },
}

impl Shape {
    /// A ball.
    pub fn sphere(radius: f32) -> Result<Self> {
        Ok(Self(Kind::Sphere { radius: size("sphere radius", radius)? }))
    }

    /// A cylinder with round ends whose centres are `height` apart. A height of 0 gives a sphere.
    pub fn capsule(radius: f32, height: f32) -> Result<Self> {
        let radius = size("capsule radius", radius)?;
        let half_height = 0.5 * size_or_zero("capsule height", height)?;
        Ok(Self(if half_height == 0.0 {
            Kind::Sphere { radius }
        } else {
            Kind::Capsule { radius, half_height }
        }))
    }

    /// A box that reaches `half_extents` from its centre along each axis.
    pub fn cuboid(half_extents: impl Into<Vec3>) -> Result<Self> {
        let half_extents = half_extents.into();
        size("cuboid half extent x", half_extents.x)?;
        size("cuboid half extent y", half_extents.y)?;
        size("cuboid half extent z", half_extents.z)?;
        Ok(Self(Kind::Cuboid { half_extents }))
    }

    /// A cylinder. It is exactly round, so it rolls smoothly.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self> {
        Self::tapered_cylinder(size("cylinder radius", radius)?, radius, height)
    }

    /// A cone with its tip up. Its origin is halfway between base and tip.
    pub fn cone(radius: f32, height: f32) -> Result<Self> {
        Self::tapered_cylinder(size("cone radius", radius)?, 0.0, size("cone height", height)?)
    }

    /// A cylinder whose ends differ in radius. One of them may be 0.
    pub fn tapered_cylinder(bottom_radius: f32, top_radius: f32, height: f32) -> Result<Self> {
        let bottom_radius = size_or_zero("cylinder bottom radius", bottom_radius)?;
        let top_radius = size_or_zero("cylinder top radius", top_radius)?;
        if bottom_radius == top_radius {
            size("cylinder radius", top_radius)?;
        }
        let half_height = 0.5 * size("cylinder height", height)?;
        Ok(Self(Kind::Cylinder(Taper { bottom_radius, top_radius, half_height, middle: 0.0 })))
    }

    /// The hull of two balls whose centres are `height` apart. One radius may be 0.
    pub fn tapered_capsule(bottom_radius: f32, top_radius: f32, height: f32) -> Result<Self> {
        let bottom_radius = size_or_zero("capsule bottom radius", bottom_radius)?;
        let top_radius = size_or_zero("capsule top radius", top_radius)?;
        let half_height = 0.5 * size_or_zero("capsule height", height)?;
        if bottom_radius == top_radius || half_height == 0.0 {
            return Self::capsule(crate::math::max(bottom_radius, top_radius), height);
        }
        Ok(Self(Kind::TaperedCapsule(Taper {
            bottom_radius,
            top_radius,
            half_height,
            middle: 0.0,
        })))
    }

    /// The convex hull of 4 to 4,194,304 points, which must not all lie in one plane.
    ///
    /// Repeated and inner points are dropped and coplanar faces merged. A hull with more than 256
    /// corners is simplified to the 256 that stand out most, so it shrinks a little.
    pub fn hull(points: &[Vec3]) -> Result<Self> {
        Hull::new(points).map(Self::from)
    }

    /// A triangle mesh, for fixed and kinematic bodies. It stops bodies from both sides.
    ///
    /// Vertices that coincide are welded, and degenerate and repeated triangles are dropped. At
    /// most 16,777,216 triangles and three times as many vertices are accepted.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        Mesh::new(vertices, triangles).map(Self::from_mesh)
    }

    /// Terrain on a regular grid, for fixed and kinematic bodies. It acts like a mesh of the same
    /// triangles, at under 5 bytes a sample.
    ///
    /// `samples` and `spacing` are along x and z, and x varies fastest in `heights`. The field is
    /// centred on its origin in x and z. Each cell is split by the diagonal from its corner of
    /// least x and z, and cell `c` holds the triangles `2c` and `2c + 1`. There may be 2 to 65,536
    /// samples along each axis, and 134,217,728 in all.
    ///
    /// ```
    /// use samestep::{BodyDef, QueryFilter, Settings, Shape, Vec3, World};
    ///
    /// let valley = Shape::height_field(&[1.0, 0.0, 1.0, 1.0, 0.0, 1.0], [3, 2], [2.0, 2.0])?;
    /// let mut world = World::new(Settings::default())?;
    /// world.add_body(BodyDef::fixed().collider(valley))?;
    /// let hit = world.cast_ray([1.0, 2.0, 0.0], -Vec3::Y, 5.0, QueryFilter::SOLID)?;
    /// assert_eq!(hit.map(|hit| hit.distance), Some(1.5));
    /// # Ok::<(), samestep::Error>(())
    /// ```
    pub fn height_field(heights: &[f32], samples: [usize; 2], spacing: [f32; 2]) -> Result<Self> {
        Mesh::height_field(heights.to_vec(), samples, spacing, None).map(Self::from_mesh)
    }

    /// A [height field](Self::height_field) without the cells that `holes` marks.
    ///
    /// There is one cell fewer than there are samples along each axis, and x varies fastest.
    pub fn height_field_with_holes(
        heights: &[f32],
        samples: [usize; 2],
        spacing: [f32; 2],
        holes: &[bool],
    ) -> Result<Self> {
        Mesh::height_field(heights.to_vec(), samples, spacing, Some(holes)).map(Self::from_mesh)
    }

    pub(super) fn from_mesh(mesh: Mesh) -> Self {
        Self(Kind::Mesh(Arc::new(mesh)))
    }

    /// The solid half-space y ≤ 0, for fixed and kinematic bodies.
    pub fn plane() -> Self {
        Self(Kind::Plane)
    }

    /// What kind of shape this is, and its parameters.
    pub fn geometry(&self) -> Geometry<'_> {
        match self.0 {
            Kind::Sphere { radius } => Geometry::Sphere { radius },
            Kind::Capsule { radius, half_height } => {
                Geometry::Capsule { radius, height: 2.0 * half_height }
            }
            Kind::Cuboid { half_extents } => Geometry::Cuboid { half_extents },
            Kind::Cylinder(Taper { bottom_radius, top_radius, half_height, .. }) => {
                Geometry::Cylinder { bottom_radius, top_radius, height: 2.0 * half_height }
            }
            Kind::TaperedCapsule(Taper { bottom_radius, top_radius, half_height, .. }) => {
                Geometry::TaperedCapsule { bottom_radius, top_radius, height: 2.0 * half_height }
            }
            Kind::Hull(ref hull) => Geometry::Hull { vertices: &hull.vertices },
            Kind::Mesh(ref mesh) => match &mesh.storage {
                Storage::List(list) => {
                    Geometry::Mesh { vertices: &list.vertices, triangles: &list.triangles }
                }
                Storage::Field(field) => Geometry::HeightField {
                    heights: &field.heights,
                    samples: field.samples.map(|count| count as usize),
                    spacing: field.spacing,
                    holes: &field.holes,
                },
            },
            Kind::Plane => Geometry::Plane,
        }
    }

    #[inline]
    pub(crate) fn kind(&self) -> &Kind {
        &self.0
    }

    /// Whether it has a finite volume, and so can give a body mass.
    #[inline]
    pub(crate) fn is_solid(&self) -> bool {
        !matches!(self.0, Kind::Mesh(_) | Kind::Plane)
    }

    /// Whether it has a curved side to roll on.
    #[inline]
    pub(crate) fn is_round(&self) -> bool {
        !matches!(self.0, Kind::Cuboid { .. } | Kind::Hull(_) | Kind::Mesh(_) | Kind::Plane)
    }

    /// Whether it is a cylinder that is less high than its radius.
    pub(crate) fn is_disc(&self) -> bool {
        matches!(self.kind(), Kind::Cylinder(it)
            if 2.0 * it.half_height < min(it.bottom_radius, it.top_radius))
    }

    #[inline]
    pub(crate) fn is_plane(&self) -> bool {
        matches!(self.0, Kind::Plane)
    }

    #[inline]
    pub(crate) fn as_mesh(&self) -> Option<&Mesh> {
        match &self.0 {
            Kind::Mesh(mesh) => Some(mesh),
            _ => None,
        }
    }
}

impl From<Hull> for Shape {
    fn from(hull: Hull) -> Self {
        Self(Kind::Hull(Arc::new(hull)))
    }
}

pub(super) fn size(what: &'static str, value: f32) -> Result<f32> {
    if (MIN_SIZE..=MAX_SIZE).contains(&value) {
        return Ok(value);
    }
    Err(Error::invalid(what, value, format_args!("positive, from {MIN_SIZE} to {MAX_SIZE} m")))
}

/// A size that may vanish. What is too small to be one becomes a plain zero.
fn size_or_zero(what: &'static str, value: f32) -> Result<f32> {
    if (0.0..=MAX_SIZE).contains(&value) {
        return Ok(if value < MIN_SIZE { 0.0 } else { value });
    }
    Err(Error::invalid(what, value, format_args!("from 0 to {MAX_SIZE} m")))
}

/// Refuses the first point that is not finite or is too far out.
pub(super) fn check_points(what: &'static str, points: &[Vec3]) -> Result<()> {
    match points.iter().position(|p| !p.is_finite() || p.abs().max_element() > MAX_SIZE) {
        None => Ok(()),
        Some(index) => Err(Error::invalid(
            what,
            format_args!("{} at index {index}", points[index]),
            format_args!("finite and within {MAX_SIZE} m of the origin"),
        )),
    }
}
