//! Colliders and triggers: their geometry, material and filter.

use std::collections::BTreeMap;

use samestep::{Collider, Filter, Material, Pose, Vec3};

use super::convex::{BuiltShape, ShapeUse};
use super::implicit::Implicit;
use super::surface::{Origin, Surface};
use super::{filter, material};
use crate::error::{Result, Warnings, Within, bail};
use crate::file::document::Document;
use crate::file::extensions::INSTANCING;
use crate::file::hierarchy::Node;
use crate::file::instances;
use crate::file::json::Json;
use crate::transform::{Stretch, Transform};

/// In metres. The engine takes no mesh that reaches over 1,000 km.
const FURTHEST_VERTEX: f32 = 999_000.0;
/// How many meshes one import splits into pieces. Each takes a fraction of a second.
const MAX_DECOMPOSED: usize = 256;

const NO_AREA: &str = "the shape has no face with an area, so it is left out; give it faces and a \
    scale that does not flatten them, or choose a convex hull";
const NO_MESH: &str = "its shape is to be made from its mesh, but the file holds none, so it is \
    left out; give the object faces, or choose a shape such as a box";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Geometry {
    Shape(usize),
    Surface(Origin),
}

/// A collider or trigger that has been read and checked, but has no shape yet.
pub(super) struct ColliderSpec {
    pub node: usize,
    /// Its place within its node, if it is one of the node's instances.
    instance: Option<Transform>,
    geometry: Geometry,
    is_hull: bool,
    is_sensor: bool,
    material: Material,
    filter: Filter,
}

pub(super) fn read_all(
    document: &Document<'_>,
    warnings: &mut Warnings,
) -> Result<Vec<ColliderSpec>> {
    let filters = filter::read_all(document.list("collisionFilters"))?;
    let mut specs = Vec::new();
    for node in &document.hierarchy.nodes {
        if node.is_static_mesh {
            specs.extend(of_static_mesh(document, node).within(node)?);
        }
        for (key, is_sensor) in [("collider", false), ("trigger", true)] {
            let (json, place) = (node.physics().get(key), format_args!("{node}: {key}"));
            if is_sensor && json.get("nodes").exists() {
                check_compound(document, node, json).within(place)?;
            } else if json.get("geometry").keys() == ["convexHull"] {
                // Blender exports no mesh for an object without faces.
                warnings.add(node, NO_MESH);
            } else if json.exists() {
                specs.push(read(document, node.index, json, is_sensor, &filters).within(place)?);
            }
        }
    }
    // What no node uses is checked last, so that an error names a node wherever there is one.
    let (shapes, materials) = (document.list("shapes"), document.list("physicsMaterials"));
    for index in 0..shapes.objects()?.count() {
        read_shape(document, index)?;
    }
    for index in 0..materials.objects()?.count() {
        material::read(materials, index)?;
    }
    Ok(specs)
}

fn read(
    document: &Document<'_>,
    node: usize,
    json: Json<'_>,
    is_sensor: bool,
    filters: &[Filter],
) -> Result<ColliderSpec> {
    // The specification's own first example leaves out the `geometry` level.
    let source = match json.get("shape").exists() && !json.get("geometry").exists() {
        true => json,
        false => json.get("geometry").required(Json::object)?,
    };
    let shape = source.get("shape").index(document.list("shapes"))?;
    let other = source.get("node").index(document.root.get("nodes"))?;
    let geometry = match (shape, other, source.get("mesh").index(document.root.get("meshes"))?) {
        (Some(shape), None, None) => read_shape(document, shape).map(|_| Geometry::Shape(shape))?,
        (None, Some(other), None) => Geometry::Surface(Origin::of_node(document, other, node)),
        (None, None, Some(mesh)) => Geometry::Surface(Origin::Mesh(mesh)),
        _ => bail!("geometry must have exactly one of shape and node"),
    };
    let materials = document.list("physicsMaterials");
    let material = json.get("physicsMaterial").index(materials)?;
    let filter = json.get("collisionFilter").index(document.list("collisionFilters"))?;
    Ok(ColliderSpec {
        node,
        instance: None,
        geometry,
        is_hull: source.get("convexHull").flag()? && shape.is_none(),
        is_sensor,
        material: material
            .map_or(Ok(Material::default()), |index| material::read(materials, index))?,
        filter: filter.map_or(Filter::ALL, |index| filters[index]),
    })
}

/// A collider for each copy of the node's mesh that is drawn.
fn of_static_mesh(document: &Document<'_>, node: &Node<'_>) -> Result<Vec<ColliderSpec>> {
    let mesh = node.json.get("mesh").required(Json::count)?;
    let spec = |instance| ColliderSpec {
        node: node.index,
        instance,
        geometry: Geometry::Surface(Origin::of_own_mesh(node, mesh)),
        is_hull: false,
        is_sensor: false,
        material: Material::default(),
        filter: Filter::ALL,
    };
    let Some(extension) = node.json.extension(INSTANCING).object()? else {
        return Ok(vec![spec(None)]);
    };
    let instances = instances::read(extension, &document.accessors).within(INSTANCING)?;
    Ok(instances.into_iter().map(Some).map(spec).collect())
}

fn read_shape(document: &Document<'_>, index: usize) -> Result<Implicit> {
    Implicit::read(document.list("shapes").at(index)).within(format_args!("shape {index}"))
}

/// The members of a compound trigger become sensors by their own `trigger` properties.
fn check_compound(document: &Document<'_>, node: &Node<'_>, trigger: Json<'_>) -> Result<()> {
    if trigger.get("geometry").exists() {
        bail!("it has both geometry and nodes; it must have only one");
    }
    for member in trigger.get("nodes").indices(document.root.get("nodes"))? {
        let is_below = document.hierarchy.ancestry(member).skip(1).any(|above| above == node.index);
        let member = document.node(member);
        if !is_below || !member.has("trigger") {
            bail!("nodes lists {member}; each member must be a descendant that has a trigger");
        }
    }
    Ok(())
}

impl ColliderSpec {
    /// The mesh that the collider is made from, if there is just one.
    pub fn mesh(&self) -> Option<usize> {
        match self.geometry {
            Geometry::Surface(Origin::Mesh(mesh)) => Some(mesh),
            _ => None,
        }
    }
}

/// The last part is the bits of the stretch.
type ShapeKey = (Geometry, ShapeUse, [[u32; 3]; 3]);

/// Gives colliders their shapes. Copies of an object share one.
pub(super) struct Builder<'a> {
    document: &'a Document<'a>,
    /// The half-width of the world, which is as far as an infinite plane need reach.
    bounds: f32,
    shapes: BTreeMap<ShapeKey, Option<BuiltShape>>,
    /// How many of those are in pieces.
    decomposed: usize,
}

impl<'a> Builder<'a> {
    pub fn new(document: &'a Document<'a>, bounds: f32) -> Self {
        let bounds = if bounds < FURTHEST_VERTEX { bounds } else { FURTHEST_VERTEX };
        Self { document, bounds, shapes: BTreeMap::new(), decomposed: 0 }
    }

    /// The collider at `place` in its body, or one for each of its convex pieces. There is none if a
    /// scale of zero switches it off or it has no area.
    pub fn build(
        &mut self,
        spec: &ColliderSpec,
        place: Transform,
        is_dynamic: bool,
        warnings: &mut Warnings,
    ) -> Result<Vec<Collider>> {
        let place = spec.instance.map_or(place, |instance| place * instance);
        if place.stretch.is_zero() {
            return Ok(Vec::new());
        }
        let usage = match spec {
            ColliderSpec { is_hull: true, .. } => ShapeUse::Hull,
            ColliderSpec { is_sensor: true, .. } if is_dynamic => ShapeUse::Solid,
            _ if is_dynamic => ShapeUse::Pieces,
            ColliderSpec { is_sensor: true, .. } => ShapeUse::Volume,
            _ => ShapeUse::Exact,
        };
        let node = self.document.node(spec.node);
        let Some(built) = self.shape(spec.geometry, place.stretch, usage).within(node)? else {
            warnings.add(node, NO_AREA);
            return Ok(Vec::new());
        };
        if let Some(warning) = built.warning {
            warnings.add(node, warning);
        }
        let mut material = spec.material;
        if spec.material.restitution > 1.0 {
            let given = spec.material.restitution;
            warnings.add(
                node,
                format_args!("restitution is {given}, so it is lowered to 1; give one from 0 to 1"),
            );
            material.restitution = 1.0;
        }
        let pose = place.pose.rounded() * Pose::new(Vec3::ZERO, built.turn);
        let collider = |shape| {
            let mut collider = Collider::new(shape).material(material).filter(spec.filter);
            collider.density *= built.fill;
            collider.pose(pose).sensor(spec.is_sensor).user_data(spec.node as u64)
        };
        Ok(built.pieces.into_iter().map(collider).collect())
    }

    fn shape(
        &mut self,
        geometry: Geometry,
        stretch: Stretch,
        usage: ShapeUse,
    ) -> Result<Option<BuiltShape>> {
        let key = (geometry, usage, stretch.0.map(|axis| axis.to_array().map(f32::to_bits)));
        if let Some(built) = self.shapes.get(&key) {
            return Ok(built.clone());
        }
        let built = match geometry {
            Geometry::Shape(index) => read_shape(self.document, index)?
                .build(stretch, usage, self.bounds)
                .within(format_args!("shape {index}"))?,
            Geometry::Surface(origin) => {
                let is_spared = usage == ShapeUse::Pieces && self.decomposed >= MAX_DECOMPOSED;
                let usage = if is_spared { ShapeUse::Spared } else { usage };
                Surface::gather(self.document, origin, stretch)?.build(usage)?
            }
        };
        self.decomposed += usize::from(built.as_ref().is_some_and(|built| built.pieces.len() > 1));
        self.shapes.insert(key, built.clone());
        Ok(built)
    }
}
