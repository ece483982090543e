//! The motion, collider and trigger of one node.

use serde_json::{Value, json};

use super::shape::Shape;
use super::{optional_index, set_default, without};
use crate::error::{Result, Warnings, Within, bail};
use crate::file::extensions::{OMI_BODY, OMI_SHAPE};
use crate::file::hierarchy::{Hierarchy, Node};
use crate::file::json::Json;

/// Kilograms.
const DEFAULT_MASS: f32 = 1.0;

const NO_TYPE: &str = "its motion has no type, so it is taken to be dynamic; set the type to \
    \"static\", \"kinematic\" or \"dynamic\"";
const NO_SHAPE: &str = "the file gives it no shape; in Godot, give it a \
    CollisionShape3D, since a CollisionPolygon3D is not exported";
const UNEXPORTED: &str = "its shape was not exported, so it is left out; in Godot, use a box, \
    sphere, capsule, cylinder, or a convex or concave polygon shape";

pub(super) struct Translator<'a> {
    root: Json<'a>,
    hierarchy: &'a Hierarchy<'a>,
    shapes: &'a [Shape],
    /// By node: whether it is a body or a compound trigger for which the file has some shape, readable or not.
    shaped: Vec<bool>,
    /// By node: the compound trigger that lists it as a member.
    compounds: Vec<Option<usize>>,
    /// The first few shapes that no node names.
    unused: Vec<usize>,
}

impl<'a> Translator<'a> {
    pub fn new(root: Json<'a>, hierarchy: &'a Hierarchy<'a>, shapes: &'a [Shape]) -> Self {
        const MAX_NAMED: usize = 8;
        let nodes = hierarchy.nodes.len();
        let (mut shaped, mut compounds) = (vec![false; nodes], vec![None; nodes]);
        let mut used = vec![false; shapes.len()];
        for node in &hierarchy.nodes {
            let named = ["collider", "trigger"].map(|key| node.omi().get(key).get("shape").count());
            let named: Vec<_> = named.into_iter().filter_map(|index| index.ok()?).collect();
            if !named.is_empty() || has_lost_trigger(node) {
                hierarchy.omi_body_of(node.index).into_iter().for_each(|body| shaped[body] = true);
            }
            named.into_iter().filter(|&it| it < shapes.len()).for_each(|it| used[it] = true);
            let members = node.omi().get("trigger").get("nodes").indices(root.get("nodes"));
            members.into_iter().flatten().for_each(|member| compounds[member] = Some(node.index));
        }
        let unused = (0..shapes.len()).filter(|&index| !used[index]).take(MAX_NAMED).collect();
        Self { root, hierarchy, shapes, shaped, compounds, unused }
    }

    /// The node's `KHR_physics_rigid_bodies`, or null.
    pub fn physics(&self, node: &Node<'_>, warnings: &mut Warnings) -> Result<Value> {
        if node.json.extension(OMI_SHAPE).exists() || node.omi().get("type").exists() {
            bail!(
                "its physics is from an older draft of {OMI_BODY}; export it again from Godot 4.6"
            );
        }
        let Some(omi) = node.omi().object()? else { return Ok(Value::Null) };
        let mut physics = omi.value.clone();
        if let Some(json) = omi.get("motion").object()? {
            physics["motion"] = motion(json)?;
            if !json.get("type").exists() {
                warnings.add(node, NO_TYPE);
            }
        }
        for key in ["collider", "trigger"] {
            if omi.get(key).object()?.is_some() {
                physics[key] = self.collider(node, key, warnings).within(key)?;
            }
        }
        if node.is_omi_body() && !self.shaped[node.index] {
            warnings.add(node, NO_SHAPE);
        }
        if has_lost_trigger(node) {
            self.warn_of_lost_trigger(node, warnings);
        }
        Ok(physics)
    }

    /// A collider or trigger, or null if it has no shape of its own.
    fn collider(
        &self,
        node: &Node<'_>,
        key: &'static str,
        warnings: &mut Warnings,
    ) -> Result<Value> {
        let (json, lists) = (node.omi().get(key), self.root.extension(OMI_BODY));
        let mut collider = without(json, &["shape", "nodes", "physicsMaterial", "collisionFilter"]);
        let filter = |json: Json<'_>| {
            optional_index(json.get("collisionFilter"), lists.get("collisionFilters"))
        };
        let mut own_filter = filter(json)?;
        if key == "trigger" {
            self.check_members(node, json)?;
            if let (None, Some(compound)) = (own_filter, self.compounds[node.index]) {
                own_filter = filter(self.hierarchy.nodes[compound].omi().get(key))?;
            }
        } else {
            let materials = lists.get("physicsMaterials");
            let material = optional_index(json.get("physicsMaterial"), materials)?;
            collider["physicsMaterial"] = material.unwrap_or(materials.len()).into();
        }
        collider["collisionFilter"] = own_filter.into();
        let shapes = self.root.extension(OMI_SHAPE).get("shapes");
        let Some(index) = optional_index(json.get("shape"), shapes)? else {
            return Ok(Value::Null);
        };
        collider["geometry"] = match self.shapes[index] {
            Shape::Implicit(_) => json!({"shape": index}),
            Shape::Mesh { mesh, is_hull } => json!({"mesh": mesh, "convexHull": is_hull}),
            Shape::Unexported => {
                warnings.add(node, UNEXPORTED);
                return Ok(Value::Null);
            }
        };
        Ok(collider)
    }

    fn check_members(&self, node: &Node<'_>, trigger: Json<'_>) -> Result<()> {
        for member in trigger.get("nodes").indices(self.root.get("nodes"))? {
            let is_below = self.hierarchy.ancestry(member).skip(1).any(|above| above == node.index);
            let member = &self.hierarchy.nodes[member];
            if !is_below || member.omi().value.get("trigger").is_none() {
                bail!("nodes lists {member}; each member must be a descendant that has a trigger");
            }
        }
        Ok(())
    }

    fn warn_of_lost_trigger(&self, node: &Node<'_>, warnings: &mut Warnings) {
        let area = self.compounds[node.index].map(|area| &self.hierarchy.nodes[area]);
        let area = area.map_or(String::new(), |area| format!(" of {area}"));
        let hint = match self.unused.as_slice() {
            [] => String::new(),
            unused => format!(" (no node uses {unused:?})"),
        };
        let message = format_args!(
            "this trigger shape{area} is left out, because Godot wrote null for it; in the file, \
             replace that with {{\"shape\": N}}, where N is its index in {OMI_SHAPE}{hint}"
        );
        warnings.add(node, message);
    }
}

/// Godot 4.6 lists the shapes of an `Area3D`, but writes `"trigger": null` on their nodes.
fn has_lost_trigger(node: &Node<'_>) -> bool {
    let omi = node.omi();
    omi.keys() == ["trigger"] && !omi.get("trigger").exists()
}

fn motion(json: Json<'_>) -> Result<Value> {
    let types = [("static", true), ("kinematic", true), ("dynamic", false)];
    let is_kinematic = json.get("type").choice(&types)?.unwrap_or(false);
    // A moment of zero is one to compute, which is left until the body has its colliders.
    let moments = json.get("inertiaDiagonal").numbers::<3>()?.unwrap_or_default();
    let mut motion = match moments.contains(&0.0) && moments.iter().all(|&moment| moment >= 0.0) {
        true => without(json, &["type", "inertiaDiagonal", "inertiaOrientation"]),
        false => without(json, &["type"]),
    };
    if !is_kinematic {
        json.get("mass").positive()?;
    }
    motion["isKinematic"] = is_kinematic.into();
    set_default(&mut motion, "mass", DEFAULT_MASS);
    Ok(motion)
}
