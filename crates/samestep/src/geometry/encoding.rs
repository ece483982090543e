//! Shapes in saves and checksums. Every later release must read these tags and fields.

use xxhash_rust::xxh3::xxh3_128;

use super::mesh::Storage;
use super::{Geometry, Hull, Kind, Mesh, Shape};
use crate::codec::{Reader, Writer};
use crate::error::{Error, Result};
use crate::math::Vec3;

const SPHERE: u8 = 0;
const CAPSULE: u8 = 1;
const CUBOID: u8 = 2;
const CYLINDER: u8 = 3;
const TAPERED_CAPSULE: u8 = 4;
const HULL: u8 = 5;
const MESH: u8 = 6;
const PLANE: u8 = 7;
const HEIGHT_FIELD: u8 = 8;

impl Shape {
    /// The tag, and the sizes that the constructor takes, padded with zeros.
    fn header(&self) -> (u8, [f32; 3]) {
        match self.geometry() {
            Geometry::Sphere { radius } => (SPHERE, [radius, 0.0, 0.0]),
            Geometry::Capsule { radius, height } => (CAPSULE, [radius, height, 0.0]),
            Geometry::Cuboid { half_extents } => (CUBOID, half_extents.into()),
            Geometry::Cylinder { bottom_radius, top_radius, height } => {
                (CYLINDER, [bottom_radius, top_radius, height])
            }
            Geometry::TaperedCapsule { bottom_radius, top_radius, height } => {
                (TAPERED_CAPSULE, [bottom_radius, top_radius, height])
            }
            Geometry::Hull { .. } => (HULL, [0.0; 3]),
            Geometry::Mesh { .. } => (MESH, [0.0; 3]),
            Geometry::Plane => (PLANE, [0.0; 3]),
            Geometry::HeightField { .. } => (HEIGHT_FIELD, [0.0; 3]),
        }
    }

    /// Equal for equal shapes, on every platform. Hulls and meshes keep theirs.
    pub(crate) fn content_hash(&self) -> u128 {
        match self.kind() {
            Kind::Hull(hull) => hull.hash,
            Kind::Mesh(mesh) => mesh.hash,
            _ => {
                let (tag, [a, b, c]) = self.header();
                xxh3_128(bytemuck::bytes_of(&[tag.into(), a.to_bits(), b.to_bits(), c.to_bits()]))
            }
        }
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        let (tag, sizes) = self.header();
        writer.put(tag);
        match self.kind() {
            Kind::Hull(hull) => hull.write(writer),
            Kind::Mesh(mesh) => match &mesh.storage {
                Storage::List(list) => {
                    writer.put_list(&list.vertices);
                    writer.put_list(&list.triangles);
                }
                Storage::Field(field) => {
                    writer.put(field.samples);
                    writer.put(field.spacing);
                    writer.put_list(&field.heights);
                    writer.put_list::<u8>(bytemuck::cast_slice(&field.holes));
                }
            },
            _ => writer.put(sizes),
        }
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self> {
        let shape = match reader.get::<u8>()? {
            HULL => Hull::read(reader).map(Self::from),
            MESH => Self::mesh(&reader.get_list::<Vec3>()?, &reader.get_list()?),
            HEIGHT_FIELD => read_height_field(reader).map(Self::from_mesh),
            tag => match (tag, reader.get::<[f32; 3]>()?) {
                (SPHERE, [radius, ..]) => Self::sphere(radius),
                (CAPSULE, [radius, height, _]) => Self::capsule(radius, height),
                (CUBOID, half_extents) => Self::cuboid(half_extents),
                (CYLINDER, [bottom, top, height]) => Self::tapered_cylinder(bottom, top, height),
                (TAPERED_CAPSULE, [bottom, top, height]) => {
                    Self::tapered_capsule(bottom, top, height)
                }
                (PLANE, _) => Ok(Self::plane()),
                _ => Err(Error::DamagedSave(format!("{tag} is no kind of shape"))),
            },
        };
        shape.map_err(|error| match error {
            Error::DamagedSave(_) => error,
            other => Error::DamagedSave(other.to_string()),
        })
    }
}

fn read_height_field(reader: &mut Reader) -> Result<Mesh> {
    let samples = reader.get::<[u32; 2]>()?.map(|count| count as usize);
    let (spacing, heights) = (reader.get()?, reader.get_list()?);
    let length = reader.get::<u32>()?;
    let holes = bytemuck::checked::try_cast_slice(reader.take(length as usize)?)
        .map_err(|_| Error::DamagedSave("a height field's hole flag is not 0 or 1".into()))?;
    Mesh::height_field(heights, samples, spacing, (length > 0).then_some(holes))
}
