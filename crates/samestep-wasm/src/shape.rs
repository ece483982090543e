use js_sys::{Float32Array, Reflect, Uint8Array, Uint32Array};
use samestep::{DecompositionOptions, Geometry, Vec3};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::{
    Fields, FromJs, ToJs, invalid, object, read, read_flags, read_samples, read_triangles,
    read_vertices,
};

#[wasm_bindgen]
pub struct Shape(pub(crate) samestep::Shape);

#[wasm_bindgen]
impl Shape {
    pub fn create(def: &JsValue) -> Result<Shape> {
        read(def, "shape").map(Self)
    }

    pub fn decompose(vertices: &JsValue, indices: &JsValue, options: &JsValue) -> Result<JsValue> {
        let options = Fields::read(options, "options", |fields| {
            let mut options = DecompositionOptions::default();
            options =
                fields.build("maxPieces", options, |it, most: u32| it.max_pieces(most as usize))?;
            fields.update("tolerance", &mut options.tolerance)?;
            fields.update("shellThickness", &mut options.shell_thickness)?;
            Ok(options)
        })?;
        let (vertices, triangles) =
            (read_vertices(vertices, "vertices")?, read_triangles(indices, "indices")?);
        let found = samestep::Shape::decompose_with(&vertices, &triangles, options)?;
        Ok(
            object! { "pieces": found.pieces, "volume": found.volume, "hasShells": found.has_shells },
        )
    }

    pub fn share(&self) -> Shape {
        Self(self.0.clone())
    }

    pub fn volume(&self) -> f32 {
        self.0.volume()
    }

    pub fn triangles(&self) -> JsValue {
        let (vertices, triangles) = self.0.triangles();
        object! { "vertices": flatten(&vertices), "indices": indices(&triangles) }
    }

    pub fn geometry(&self) -> JsValue {
        let straight = |kind: &str, radius: f32, height: f32| {
            object! { "type": kind, "radius": radius, "height": height }
        };
        let tapered = |kind: &str, bottom: f32, top: f32, height: f32| {
            object! { "type": kind, "bottomRadius": bottom, "topRadius": top, "height": height }
        };
        match self.0.geometry() {
            Geometry::Sphere { radius, .. } => object! { "type": "sphere", "radius": radius },
            Geometry::Cuboid { half_extents, .. } => {
                object! { "type": "cuboid", "halfExtents": half_extents }
            }
            Geometry::Capsule { radius, height, .. } => straight("capsule", radius, height),
            Geometry::Cylinder { bottom_radius, top_radius, height, .. } => match top_radius {
                0.0 => straight("cone", bottom_radius, height),
                radius if radius == bottom_radius => straight("cylinder", radius, height),
                _ => tapered("taperedCylinder", bottom_radius, top_radius, height),
            },
            Geometry::TaperedCapsule { bottom_radius, top_radius, height, .. } => {
                tapered("taperedCapsule", bottom_radius, top_radius, height)
            }
            Geometry::Hull { vertices, .. } => {
                object! { "type": "hull", "vertices": flatten(vertices) }
            }
            Geometry::Mesh { vertices, triangles, .. } => object! {
                "type": "mesh",
                "vertices": flatten(vertices),
                "indices": indices(triangles),
            },
            Geometry::HeightField { heights, samples, spacing, holes, .. } => object! {
                "type": "heightField",
                "heights": JsValue::from(Float32Array::from(heights)),
                "samplesX": samples[0] as u32,
                "samplesZ": samples[1] as u32,
                "spacingX": spacing[0],
                "spacingZ": spacing[1],
                "holes": flags(holes),
            },
            Geometry::Plane => object! { "type": "plane" },
            _ => object! { "type": "unknown" },
        }
    }
}

fn flatten(vertices: &[Vec3]) -> JsValue {
    let numbers: Vec<f32> = vertices.iter().flat_map(|vertex| vertex.to_array()).collect();
    Float32Array::from(numbers.as_slice()).into()
}

fn indices(triangles: &[[u32; 3]]) -> JsValue {
    Uint32Array::from(triangles.as_flattened()).into()
}

fn flags(flags: &[bool]) -> JsValue {
    let bytes: Vec<u8> = flags.iter().map(|&flag| flag.into()).collect();
    Uint8Array::from(bytes.as_slice()).into()
}

#[wasm_bindgen]
extern "C" {
    /// The package's own `Shape` class.
    type Built;

    /// Taking a struct from JavaScript consumes it, so this gives a second handle to take.
    #[wasm_bindgen(method, catch)]
    fn share(this: &Built) -> std::result::Result<Shape, JsValue>;
}

impl FromJs for samestep::Shape {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        if Reflect::has(value, &"share".into()) != Ok(true) {
            return Fields::read(value, what, build);
        }
        let shape = value.unchecked_ref::<Built>().share().map(|shape| shape.0);
        shape.map_err(|_| JsError::new(&format!("{what} was disposed; make a new one")))
    }
}

impl ToJs for samestep::Shape {
    fn to_js(&self) -> JsValue {
        Shape(self.clone()).into()
    }
}

fn build(fields: &mut Fields<'_>) -> Result<samestep::Shape> {
    use samestep::Shape;
    let kind = fields.raw("type")?;
    let mut number = |key| fields.required::<f32>(key);
    let shape = match kind.as_string().as_deref() {
        Some("sphere") => Shape::sphere(number("radius")?),
        Some("capsule") => Shape::capsule(number("radius")?, number("height")?),
        Some("cylinder") => Shape::cylinder(number("radius")?, number("height")?),
        Some("cone") => Shape::cone(number("radius")?, number("height")?),
        Some("taperedCapsule") => {
            Shape::tapered_capsule(number("bottomRadius")?, number("topRadius")?, number("height")?)
        }
        Some("taperedCylinder") => Shape::tapered_cylinder(
            number("bottomRadius")?,
            number("topRadius")?,
            number("height")?,
        ),
        Some("cuboid") => Shape::cuboid(fields.required::<Vec3>("halfExtents")?),
        Some("hull") => Shape::hull(&fields.with("vertices", read_vertices)?),
        Some("mesh") => Shape::mesh(
            &fields.with("vertices", read_vertices)?,
            &fields.with("indices", read_triangles)?,
        ),
        Some("heightField") => return build_height_field(fields),
        Some("plane") => Ok(Shape::plane()),
        _ => {
            let choices = "one of sphere, cuboid, capsule, cylinder, cone, taperedCapsule, \
                           taperedCylinder, hull, mesh, heightField, plane";
            return Err(invalid(&fields.path("type"), &kind, choices));
        }
    };
    Ok(shape?)
}

fn build_height_field(fields: &mut Fields<'_>) -> Result<samestep::Shape> {
    let heights = fields.with("heights", read_samples)?;
    let samples = [fields.required::<u32>("samplesX")?, fields.required("samplesZ")?];
    let samples = samples.map(|count| count as usize);
    let spacing = [fields.required("spacingX")?, fields.required("spacingZ")?];
    let holes = fields.with("holes", |holes, what| match holes.is_null_or_undefined() {
        true => Ok(Vec::new()),
        false => read_flags(holes, what),
    })?;
    Ok(match holes.is_empty() {
        true => samestep::Shape::height_field(&heights, samples, spacing),
        false => samestep::Shape::height_field_with_holes(&heights, samples, spacing, &holes),
    }?)
}
