//! `OMI_physics_body` and `OMI_physics_shape`, which Godot writes.
//!
//! They differ from the Khronos extensions mostly in names and defaults, so [`translate`] adds the
//! Khronos form to the file's JSON, and one import reads both. A property that means the same in
//! both is copied unchecked, and the import reports it if it is bad.
//!
//! The OMI form stays beside it, for what the other cannot say: that a motion is static, that
//! velocities are along the world's axes, and the defaults in [`mass`].

pub(super) mod mass;
mod node;
mod shape;

use serde_json::{Map, Value, json};

use crate::error::{Result, Warnings, Within, bail};
use crate::file::extensions::{IMPLICIT_SHAPES, OMI_BODY, OMI_SHAPE, RIGID_BODIES};
use crate::file::hierarchy::Hierarchy;
use crate::file::json::Json;
use node::Translator;

/// Leaves a file whose nodes have no OMI physics as it is.
pub(super) fn translate(file: &mut Value, warnings: &mut Warnings) -> Result<()> {
    let root = Json::root(file);
    let uses_omi =
        |node: Json<'_>| [OMI_BODY, OMI_SHAPE].iter().any(|name| node.extension(name).exists());
    if !root.get("nodes").objects()?.any(uses_omi) {
        return Ok(());
    }
    let hierarchy = Hierarchy::read(root)?;
    if let Some(node) = hierarchy.nodes.iter().find(|node| node.has_physics()) {
        bail!(
            "{node} uses {RIGID_BODIES}, and the file also has {OMI_BODY}; export only one of them"
        );
    }
    for name in [OMI_BODY, OMI_SHAPE] {
        root.extension(name).object().within("extensions")?;
    }
    let shapes = shape::read_all(root)?;
    let lists = lists(root.extension(OMI_BODY))?;
    let translator = Translator::new(root, &hierarchy, &shapes);
    let nodes = hierarchy.nodes.iter().map(|node| translator.physics(node, warnings).within(node));
    let nodes = nodes.collect::<Result<Vec<_>>>()?;

    for (index, physics) in nodes.into_iter().enumerate().filter(|(_, it)| !it.is_null()) {
        file["nodes"][index]["extensions"][RIGID_BODIES] = physics;
    }
    let shapes: Value = shapes.into_iter().map(shape::Shape::into_implicit).collect();
    file["extensions"][IMPLICIT_SHAPES] = json!({"shapes": shapes});
    file["extensions"][RIGID_BODIES] = lists;
    Ok(())
}

/// The materials and filters. One more material, the last, is for colliders that name none.
fn lists(extension: Json<'_>) -> Result<Value> {
    let mut materials: Vec<Value> =
        extension.get("physicsMaterials").objects()?.map(|json| json.value.clone()).collect();
    materials.push(json!({}));
    for material in &mut materials {
        set_default(material, "frictionCombine", "average");
        set_default(material, "restitutionCombine", "average");
    }
    let mut filters = Vec::new();
    for (index, json) in extension.get("collisionFilters").objects()?.enumerate() {
        let mut filter = json.value.clone();
        if json.get("collideWithSystems").items()?.next().is_none() {
            // An empty list accepts everything here, and nothing in the Khronos form.
            filter["collideWithSystems"] = Value::Null;
        } else if json.get("notCollideWithSystems").len() > 0 {
            bail!(
                "collision filter {index}: it has both collideWithSystems and \
                 notCollideWithSystems; it must have only one"
            );
        }
        filters.push(filter);
    }
    let mut lists = extension.value.clone();
    lists["physicsMaterials"] = materials.into();
    lists["collisionFilters"] = filters.into();
    Ok(lists)
}

/// `object` must be an object or null.
fn set_default(object: &mut Value, key: &str, value: impl Into<Value>) {
    if object[key].is_null() {
        object[key] = value.into();
    }
}

/// A copy of an object without some of its properties.
fn without(object: Json<'_>, keys: &[&str]) -> Value {
    let kept = object.keys().into_iter().filter(|key| !keys.contains(key));
    // Collecting would compile a sort of its own.
    let mut copy = Map::new();
    copy.extend(kept.map(|key| (key.to_owned(), object.value[key].clone())));
    copy.into()
}

/// An index into `list`, for which -1 means none.
fn optional_index(json: Json<'_>, list: Json<'_>) -> Result<Option<usize>> {
    if json.value.as_f64() == Some(-1.0) { Ok(None) } else { json.index(list) }
}
