//! Godot's shapes, as scripts describe them.

use std::collections::BTreeMap;

use godot::classes::physics_server_3d::ShapeType;
use godot::prelude::*;
use samestep::Vec3;

use super::bake::Baked;
use super::error::{MAX_RATE, number};
use super::{Error, Physics, Result, read, vector};

/// Godot's default. Only Jolt gives it a meaning.
const DEFAULT_MARGIN: f32 = 0.04;
const SIZES: [f32; 2] = [0.0, MAX_RATE];

pub struct Shape {
    pub kind: ShapeType,
    pub data: Variant,
    pub margin: f32,
    pub form: Form,
    pub baked: Baked,
    /// How many slots of each object hold it.
    pub users: BTreeMap<Rid, u32>,
}

/// A shape's checked data.
pub enum Form {
    Empty,
    Plane {
        normal: Vec3,
        offset: f32,
    },
    Ray {
        length: f32,
        slides: bool,
    },
    Sphere {
        radius: f32,
    },
    Cuboid {
        half_extents: Vec3,
    },
    /// The height includes the caps.
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    Hull {
        points: Vec<Vec3>,
    },
    /// Three corners for each triangle, clockwise from the front.
    Mesh {
        corners: Vec<Vec3>,
        two_sided: bool,
    },
    /// Samples along x and z, a metre apart. One that is not finite makes a hole.
    Field {
        heights: Vec<f32>,
        samples: [usize; 2],
    },
}

impl Form {
    fn read(kind: ShapeType, data: &Variant) -> Result<Self> {
        let size = |key: &str| number(key, entry(data, key)?, SIZES);
        Ok(match kind {
            ShapeType::WORLD_BOUNDARY => {
                let Plane { normal, d } = read("a boundary", data)?;
                let normal = vector("a boundary's normal", normal, MAX_RATE)?;
                let offset = number("a boundary's distance", d, [-MAX_RATE, MAX_RATE])?;
                let zero = || Error::invalid("a boundary's normal", normal, "a direction");
                let unit = normal.normalized().ok_or_else(zero)?;
                Self::Plane { normal: unit, offset: offset / normal.length() }
            }
            ShapeType::SEPARATION_RAY => {
                Self::Ray { length: size("length")?, slides: entry(data, "slide_on_slope")? }
            }
            ShapeType::SPHERE => {
                Self::Sphere { radius: number("radius", read("a radius", data)?, SIZES)? }
            }
            ShapeType::BOX => {
                let half_extents = vector("a box's size", read("a box's size", data)?, MAX_RATE)?;
                Self::Cuboid { half_extents: half_extents.abs() }
            }
            ShapeType::CAPSULE => {
                Self::Capsule { radius: size("radius")?, height: size("height")? }
            }
            ShapeType::CYLINDER => {
                Self::Cylinder { radius: size("radius")?, height: size("height")? }
            }
            ShapeType::CONVEX_POLYGON => Self::Hull { points: points(read("the points", data)?)? },
            ShapeType::CONCAVE_POLYGON => Self::read_mesh(data)?,
            _ => Self::read_field(data)?,
        })
    }

    fn read_mesh(data: &Variant) -> Result<Self> {
        let corners = points(entry(data, "faces")?)?;
        if !corners.len().is_multiple_of(3) {
            return Err(Error::invalid("the number of corners", corners.len(), "a multiple of 3"));
        }
        Ok(Self::Mesh { corners, two_sided: entry(data, "backface_collision").unwrap_or(false) })
    }

    fn read_field(data: &Variant) -> Result<Self> {
        let [width, depth]: [u32; 2] = [entry(data, "width")?, entry(data, "depth")?];
        let heights = entry::<PackedFloat32Array>(data, "heights")?.to_vec();
        let samples = [width as usize, depth as usize];
        if heights.len() != samples[0] * samples[1] {
            return Err(Error::invalid("the number of heights", heights.len(), "width × depth"));
        }
        Ok(if width < 2 || depth < 2 { Self::Empty } else { Self::Field { heights, samples } })
    }
}

fn entry<T: FromGodot>(data: &Variant, key: &str) -> Result<T> {
    let value = read::<AnyDictionary>("a shape's data", data)?.get(key);
    read(key, &value.ok_or_else(|| Error::Refused(format!("the shape's data lacks \"{key}\"")))?)
}

fn points(array: PackedVector3Array) -> Result<Vec<Vec3>> {
    array.as_slice().iter().map(|&point| vector("a point", point, MAX_RATE)).collect()
}

impl Physics {
    pub fn create_shape(&mut self, kind: ShapeType) -> Rid {
        self.shapes.insert(Shape {
            kind,
            data: Variant::nil(),
            margin: DEFAULT_MARGIN,
            form: Form::Empty,
            baked: Baked::default(),
            users: BTreeMap::new(),
        })
    }

    pub fn set_shape_data(&mut self, rid: Rid, data: &Variant) -> Result<()> {
        let shape = self.shapes.get_mut(rid)?;
        (shape.form, shape.baked) = (Form::read(shape.kind, data)?, Baked::default());
        let old = std::mem::replace(&mut shape.data, data.clone());
        let users: Vec<_> = shape.users.keys().copied().collect();
        self.discard(old);
        users.into_iter().try_for_each(|user| self.reshape(user))
    }

    pub fn set_shape_margin(&mut self, rid: Rid, margin: f32) -> Result<()> {
        self.shapes.get_mut(rid)?.margin = margin;
        self.ignore("a shape's margin", margin, DEFAULT_MARGIN);
        Ok(())
    }

    pub(super) fn free_shape(&mut self, rid: Rid) -> Result<()> {
        let Some(shape) = self.shapes.remove(rid) else { return Ok(()) };
        for &user in shape.users.keys() {
            self.objects.get_mut(user)?.slots.retain(|slot| slot.shape != rid);
            self.reshape(user)?;
        }
        self.discard(shape.data);
        Ok(())
    }
}
