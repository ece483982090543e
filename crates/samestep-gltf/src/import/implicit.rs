//! `KHR_implicit_shapes`. A shape stays exact if its node's scale keeps it of its kind, and becomes
//! a hull otherwise.

use std::f32::consts::TAU;

use samestep::{Quat, Shape, Vec3};

use super::convex::{BuiltShape, ShapeUse};
use super::surface::Surface;
use super::thin;
use crate::Error;
use crate::error::{Result, Within, bail};
use crate::file::json::Json;
use crate::transform::{Stretch, same_scale};

/// Points around a stretched cylinder. Its hull is within 0.5% of the radius.
const RIM_POINTS: usize = 32;
/// Points around, and rings along, a stretched sphere. Its hull is within 3% of the radius, and
/// exact along the axes.
const BALL_POINTS: usize = 20;
const BALL_RINGS: usize = 10;
/// Metres. The defaults of `KHR_implicit_shapes`, with which each shape fits a cube of 1 m.
const DEFAULT_SPHERE_RADIUS: f32 = 0.5;
const DEFAULT_TAPER_RADIUS: f32 = 0.25;
const DEFAULT_TAPER_HEIGHT: f32 = 0.5;

const SQUAT: &str = "the capsule is wider than it is tall, so it collides as a sphere; for a closer \
    fit, choose a cylinder or a convex hull";

/// A capsule or a cylinder: the radii of its two ends, and the distance between them.
#[derive(Clone, Copy)]
pub(super) struct Taper {
    bottom: f32,
    top: f32,
    height: f32,
}

#[derive(Clone, Copy)]
pub(super) enum Implicit {
    Sphere {
        radius: f32,
    },
    Box {
        size: Vec3,
    },
    Capsule(Taper),
    Cylinder(Taper),
    /// The size is along x and z, and `None` is infinite.
    Plane {
        size: [Option<f32>; 2],
        double_sided: bool,
    },
}

impl Implicit {
    pub fn read(json: Json<'_>) -> Result<Self> {
        type Reader = fn(Json<'_>) -> Result<Implicit>;
        let readers: [(&str, Reader); 5] = [
            ("sphere", read_sphere),
            ("box", read_box),
            ("capsule", read_capsule),
            ("cylinder", |json| {
                Taper::read(json, |height| height.non_negative()).map(Self::Cylinder)
            }),
            ("plane", read_plane),
        ];
        let read = json.get("type").required(|kind| kind.choice(&readers))?;
        let kind = json.get("type").required(Json::text)?;
        if let Some((other, _)) =
            readers.iter().find(|(name, _)| *name != kind && json.get(name).exists())
        {
            bail!("type is \"{kind}\", but it has the parameters of a {other}; they must agree");
        }
        json.get(kind).object()?;
        read(json.get(kind)).map_err(|cause| Error::new(format_args!("{kind} {cause}")))
    }

    /// Gives `None` for a plane that the stretch leaves no area.
    pub fn build(
        self,
        stretch: Stretch,
        usage: ShapeUse,
        bounds: f32,
    ) -> Result<Option<BuiltShape>> {
        let mut built = match self {
            Self::Plane { size, double_sided } => {
                return plane(size, double_sided, stretch, usage, bounds);
            }
            Self::Capsule(taper) if taper.height < 0.0 => {
                let ball = Self::Sphere { radius: taper.widest() }.solid(stretch);
                ball.map(|ball| BuiltShape { warning: ball.warning.or(Some(SQUAT)), ..ball })
            }
            _ => self.solid(stretch),
        }
        .map_err(Error::new);
        if stretch.scale() != Vec3::splat(1.0) {
            built = built.within(format_args!("at scale {}", stretch.scale()));
        }
        built.map(Some)
    }

    fn solid(self, stretch: Stretch) -> std::result::Result<BuiltShape, samestep::Error> {
        if !stretch.is_sheared()
            && let Some(exact) = self.exact(stretch.scale())
        {
            return exact;
        }
        let points: Vec<_> = self.points().into_iter().map(|point| stretch * point).collect();
        let hull = Shape::hull(&points).map(BuiltShape::from);
        hull.or_else(|refusal| BuiltShape::thickened(&points).ok_or(refusal))
    }

    fn exact(self, scale: Vec3) -> Option<std::result::Result<BuiltShape, samestep::Error>> {
        let [x, y, z] = scale.to_array().map(f32::abs);
        let (is_round, is_even) = (same_scale(x, z), same_scale(x, z) && same_scale(x, y));
        let mut warning = None;
        // `share` is how much of the whole width the size is: a half for a radius.
        let mut size = |size: f32, share: f32| {
            if size >= thin::SMALLEST_SIZE {
                return size;
            }
            warning = Some(thin::WARNING);
            share * thin::THICKNESS
        };
        let mut radii = |taper: Taper| {
            let widest = size(taper.widest() * x, 0.5);
            match scale.y < 0.0 {
                _ if widest > taper.widest() * x => (widest, widest),
                true => (taper.top * x, taper.bottom * x),
                false => (taper.bottom * x, taper.top * x),
            }
        };
        let shape = match self {
            Self::Box { size: whole } => {
                let sides = [whole.x * x, whole.y * y, whole.z * z];
                Shape::cuboid(sides.map(|side| size(side * 0.5, 0.5)))
            }
            Self::Sphere { radius } if is_even => Shape::sphere(size(radius * x, 0.5)),
            Self::Capsule(taper) if is_even => {
                let (bottom, top) = radii(taper);
                Shape::tapered_capsule(bottom, top, taper.height * y)
            }
            Self::Cylinder(taper) if is_round => {
                let (bottom, top) = radii(taper);
                Shape::tapered_cylinder(bottom, top, size(taper.height * y, 1.0))
            }
            _ => return None,
        };
        Some(shape.map(|shape| BuiltShape { warning, ..shape.into() }))
    }

    /// Points whose hull stands in for the shape.
    fn points(self) -> Vec<Vec3> {
        match self {
            Self::Box { size } => (0..8)
                .map(|corner| {
                    [0, 1, 2]
                        .map(|i| size[i] * if corner >> i & 1 == 1 { 0.5 } else { -0.5 })
                        .into()
                })
                .collect(),
            Self::Sphere { radius } => ball(radius, 0.0).collect(),
            Self::Capsule(Taper { bottom, top, height }) => {
                ball(bottom, -0.5 * height).chain(ball(top, 0.5 * height)).collect()
            }
            Self::Cylinder(Taper { bottom, top, height }) => {
                ring(bottom, -0.5 * height, RIM_POINTS)
                    .chain(ring(top, 0.5 * height, RIM_POINTS))
                    .collect()
            }
            Self::Plane { .. } => Vec::new(),
        }
    }
}

impl Taper {
    fn read(json: Json<'_>, read_height: fn(Json<'_>) -> Result<Option<f32>>) -> Result<Self> {
        let bottom = json.get("radiusBottom").non_negative()?.unwrap_or(DEFAULT_TAPER_RADIUS);
        let top = json.get("radiusTop").non_negative()?.unwrap_or(DEFAULT_TAPER_RADIUS);
        let height = read_height(json.get("height"))?.unwrap_or(DEFAULT_TAPER_HEIGHT);
        Ok(Self { bottom, top, height })
    }

    fn widest(self) -> f32 {
        if self.bottom > self.top { self.bottom } else { self.top }
    }
}

/// Blender writes a mesh's height less its width, which is negative for a squat mesh. The height
/// from end to end never is.
fn read_capsule(json: Json<'_>) -> Result<Implicit> {
    let taper = Taper::read(json, |height| height.number())?;
    let ends = taper.bottom + taper.top;
    if -taper.height > ends && !same_scale(ends, -taper.height) {
        return Err(json.get("height").invalid("zero or positive"));
    }
    Ok(Implicit::Capsule(taper))
}

fn read_box(json: Json<'_>) -> Result<Implicit> {
    let size = json.get("size").numbers::<3>()?.unwrap_or([1.0; 3]);
    if size.iter().any(|&side| side < 0.0) {
        return Err(json.get("size").invalid("zero or positive on every axis"));
    }
    Ok(Implicit::Box { size: size.into() })
}

fn read_sphere(json: Json<'_>) -> Result<Implicit> {
    let radius = json.get("radius").number()?.unwrap_or(DEFAULT_SPHERE_RADIUS);
    if radius < 0.0 {
        return Err(json.get("radius").invalid("positive"));
    }
    Ok(Implicit::Sphere { radius })
}

fn read_plane(json: Json<'_>) -> Result<Implicit> {
    let size = [json.get("sizeX").positive()?, json.get("sizeZ").positive()?];
    Ok(Implicit::Plane { size, double_sided: json.get("doubleSided").flag()? })
}

fn ring(radius: f32, y: f32, count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |step| {
        let (sin, cos) = libm::sincosf(TAU * step as f32 / count as f32);
        Vec3::new(radius * cos, y, radius * sin)
    })
}

fn ball(radius: f32, y: f32) -> impl Iterator<Item = Vec3> {
    let rings = (1..BALL_RINGS).flat_map(move |step| {
        let (sin, cos) = libm::sincosf(0.5 * TAU * step as f32 / BALL_RINGS as f32);
        ring(radius * sin, y + radius * cos, BALL_POINTS)
    });
    rings.chain([Vec3::Y * (y - radius), Vec3::Y * (y + radius)])
}

/// An infinite, one-sided plane is a half-space. Any other is two triangles.
fn plane(
    size: [Option<f32>; 2],
    double_sided: bool,
    stretch: Stretch,
    usage: ShapeUse,
    bounds: f32,
) -> Result<Option<BuiltShape>> {
    let [x, y, z] = stretch.0;
    let Some(normal) = z.cross(x).normalized() else { return Ok(None) };
    if matches!(usage, ShapeUse::Solid | ShapeUse::Pieces) && size.contains(&None) {
        bail!("an infinite plane cannot be on a dynamic body; give it a sizeX and a sizeZ");
    }
    if size == [None; 2] && !double_sided {
        let normal = if normal.dot(y) < 0.0 { -normal } else { normal };
        let axis = Vec3::Y.cross(normal);
        let half_turn = Quat::from([1.0, 0.0, 0.0, 0.0]);
        let turn = Quat::from([axis.x, axis.y, axis.z, 1.0 + normal.y]).normalized();
        return Ok(Some(BuiltShape { turn: turn.unwrap_or(half_turn), ..Shape::plane().into() }));
    }
    let half = |size: Option<f32>, axis: Vec3| {
        axis * size.map_or(bounds / axis.length(), |size| 0.5 * size)
    };
    let (x, z) = (half(size[0], x), half(size[1], z));
    let quad = Surface {
        vertices: vec![-x - z, z - x, x + z, x - z],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
    };
    quad.build(usage)
}
