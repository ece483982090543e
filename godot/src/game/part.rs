//! One node's share of a match's state.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use ciborium::Value;
use godot::builtin::VariantOperator;
use godot::classes::physics_server_3d::JointType;
use godot::classes::{ClassDb, CollisionObject3D, CollisionShape3D, Joint3D};
use godot::classes::{PhysicsServer3D, RigidBody3D, Shape3D};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::value::Codec;
use super::{Result, ensure};
use crate::physics;

/// The method by which any node names its state.
const GET_STATE: &str = "_get_state";
/// The key of a transform that the rules have changed. No property has such a name.
const MOVED: &str = "local transform";

/// Values by the name of their property.
pub type Properties = BTreeMap<String, Value>;

/// A node that has a body, a shape, a joint or named state, or carries one that has.
pub struct Part {
    /// From the match node.
    pub path: String,
    pub node: Gd<Node>,
    properties: Vec<(String, StringName)>,
    /// The properties that are state without being named, with their first values.
    implied: Vec<(StringName, Variant)>,
    /// Of a `CollisionShape3D`: its resource, which no snapshot could hold another of.
    shape: Option<(Gd<CollisionShape3D>, Option<Gd<Shape3D>>)>,
    /// Its local transform before the rules moved it.
    pub home: Option<Transform3D>,
    /// Of its body or area.
    pub rid: Option<Rid>,
    /// The node, if its transform is part of its state. The world has a rigid body's. Any other is the
    /// script's to change, and would not come back from the world bit for bit.
    placed: Option<Gd<Node3D>>,
}

impl Part {
    pub fn is_needed(node: &Gd<Node>) -> bool {
        is_physical(node) || node.has_method(GET_STATE)
    }

    /// `top`, those under it that are needed, and those that carry them. Parents come first.
    pub fn collect(top: &Gd<Node>, path: &str) -> Result<Vec<Self>> {
        let nodes = top.find_children_ex("*").owned(false).done();
        let mut wanted = BTreeSet::new();
        for node in nodes.iter_shared().filter(Self::is_needed) {
            let line = successors(Some(node), |it| it.get_parent()).take_while(|it| it != top);
            wanted.extend(line.map(|it| it.instance_id()));
        }
        let mut parts = vec![Self::new(top.clone(), path.into())?];
        for mut node in nodes.iter_shared().filter(|it| wanted.contains(&it.instance_id())) {
            // The names that Godot makes up, such as `@Area3D@12`, differ between processes.
            if node.get_name().contains("@") {
                let name = format!("{}~{}", node.get_class(), parts.len());
                node.set_name(name.as_str());
            }
            let inner = top.get_path_to(&node).to_string();
            parts.push(Self::new(
                node,
                if path == "." { inner } else { format!("{path}/{inner}") },
            )?);
        }
        Ok(parts)
    }

    fn new(mut node: Gd<Node>, path: String) -> Result<Self> {
        let (mut names, title) = (PackedStringArray::new(), title(&path));
        if node.has_method(GET_STATE) {
            names = node.call(GET_STATE, &[]).try_to_relaxed().map_err(|_| {
                format!("{GET_STATE} of {title} must return a PackedStringArray of property names")
            })?;
        }
        let property = |name: &GString| {
            let found = name.to_variant().evaluate(&node.to_variant(), VariantOperator::IN);
            let exists = found.is_some_and(|it| it.booleanize());
            ensure!(exists, "{GET_STATE} of {title} names \"{name}\", which is no property of it");
            Ok((name.to_string(), name.into()))
        };
        let properties = names.as_slice().iter().map(property).collect::<Result<_>>()?;
        let spatial = node.clone().try_cast::<Node3D>().ok();
        let home = spatial.as_ref().map(|node| node.get_transform());
        let rid = node.clone().try_cast::<CollisionObject3D>().ok().map(|node| node.get_rid());
        let placed = spatial.filter(|_| !is::<RigidBody3D>(&node));
        let implied = implied_properties(&node).into_iter().map(|it| (it.clone(), node.get(&it)));
        let shape = node.clone().try_cast::<CollisionShape3D>().ok();
        let shape = shape.map(|holder| (holder.clone(), holder.get_shape()));
        Ok(Self { path, implied: implied.collect(), node, properties, shape, home, rid, placed })
    }

    pub fn as_a<T: Inherits<Node>>(&self) -> Option<Gd<T>> {
        self.node.clone().try_cast().ok()
    }

    /// Godot takes a disabled body out of its space, where no checkpoint would hold its motion.
    pub fn check_mode(&self) -> Result<()> {
        let is_removed =
            |rid| physics::run(|physics| Ok(physics.objects.get(rid)?.space.is_invalid()));
        ensure!(
            self.placed.is_some() || !self.rid.is_some_and(is_removed),
            "{} has left the physics by its process_mode; use freeze or despawn",
            self.path
        );
        Ok(())
    }

    pub fn read(&self, codec: &Codec) -> Result<Properties> {
        let mut properties = Properties::new();
        ensure!(
            self.shape.iter().all(|(holder, first)| holder.get_shape() == *first),
            "{} was given another shape, which cannot roll back; switch between two with disabled",
            self.path
        );
        for (name, first) in &self.implied {
            if let Some(value) = Some(self.node.get(name)).filter(|value| value != first) {
                properties.insert(name.to_string(), codec.encode(&value)?);
            }
        }
        for (key, name) in &self.properties {
            let value = codec.encode_property(&self.node.get(name));
            properties.insert(key.clone(), value.map_err(|cause| self.blame(key, &cause))?);
        }
        if let Some((node, _)) =
            self.placed.as_ref().zip(self.home).filter(|(node, home)| node.get_transform() != *home)
        {
            properties.insert(MOVED.into(), codec.encode(&node.get_transform().to_variant())?);
        }
        Ok(properties)
    }

    /// Sets only what differs, so that setters run and containers are replaced no more than need be.
    pub fn write(&self, saved: &Properties, codec: &Codec) -> Result<()> {
        self.write_implied(saved, codec)?;
        for (key, name) in &self.properties {
            let present = self.node.get(name);
            if let Some(saved) = saved.get(key).filter(|saved| !codec.holds(&present, saved)) {
                let value = codec.decode_property(saved, &present);
                self.node.clone().set(name, &value.map_err(|cause| self.blame(key, &cause))?);
            }
        }
        if let Some((mut node, home)) = self.placed.clone().zip(self.home) {
            let moved = saved.get(MOVED).map(|it| codec.decode(it)).transpose()?;
            let transform = moved.and_then(|it| it.try_to().ok()).unwrap_or(home);
            match node.get_transform() == transform {
                true => {}
                // The server builds colliders from its own record of a shape's place.
                false if self.shape.is_some() => node.set_transform(transform),
                false => unheard(&mut node, |node| node.set_transform(transform)),
            }
        }
        Ok(())
    }

    fn write_implied(&self, saved: &Properties, codec: &Codec) -> Result<()> {
        if let Some((mut holder, first)) = self.shape.clone().filter(|it| it.0.get_shape() != it.1)
        {
            holder.set("shape", &first.to_variant());
        }
        for (name, first) in &self.implied {
            let saved = if saved.is_empty() { None } else { saved.get(&name.to_string()) };
            let value = saved.map_or_else(|| Ok(first.clone()), |it| codec.decode(it))?;
            if self.node.get(name) != value {
                self.node.clone().set(name, &value);
            }
        }
        self.as_a().into_iter().for_each(relink);
        Ok(())
    }

    fn blame(&self, property: &str, cause: &str) -> String {
        format!("the state \"{property}\" of {}: {cause}", title(&self.path))
    }
}

fn title(path: &str) -> &str {
    if path == "." { "the match" } else { path }
}

fn is_physical(node: &Gd<Node>) -> bool {
    is::<CollisionObject3D>(node) || is::<CollisionShape3D>(node) || is::<Joint3D>(node)
}

/// What a physics node's class stores in a scene file, beyond what any `Node3D` does.
pub fn stored_properties(node: &Gd<Node>) -> Vec<StringName> {
    let (classes, mut names) = (ClassDb::singleton(), Vec::new());
    let mut class = StringName::from(&node.get_class());
    while is_physical(node) && class != "Node3D" {
        let list = classes.class_get_property_list_ex(&class).no_inheritance(true).done();
        let is_stored = |it: &VarDictionary| {
            it.at("usage").to::<PropertyUsageFlags>().is_set(PropertyUsageFlags::STORAGE)
        };
        let stored = list.iter_shared().filter(is_stored);
        names.extend(stored.map(|it| StringName::from(&it.at("name").stringify())));
        class = classes.get_parent_class(&class);
    }
    names
}

/// The physics properties that a node keeps to itself. The server puts back all others.
fn implied_properties(node: &Gd<Node>) -> Vec<StringName> {
    const RIGID: [&str; 3] = ["freeze_mode", "contact_monitor", "max_contacts_reported"];
    match () {
        () if is::<Joint3D>(node) => stored_properties(node),
        () if is::<RigidBody3D>(node) => RIGID.map(StringName::from).into(),
        () => Vec::new(),
    }
}

/// A joint lets go when one of its bodies leaves the tree, and does not notice that it is back.
fn relink(mut joint: Gd<Joint3D>) {
    let is_here = |path: NodePath| path.is_empty() || joint.has_node(&path);
    if PhysicsServer3D::singleton().joint_get_type(joint.get_rid()) == JointType::MAX
        && is_here(joint.get_node_a())
        && is_here(joint.get_node_b())
    {
        let path = joint.get_node_a();
        joint.set_node_a(if path.is_empty() { "." } else { "" });
        joint.set_node_a(&path);
    }
}

pub fn is<T: Inherits<Node>>(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<T>().is_ok()
}

/// Moves a node without its telling the physics server.
pub fn unheard(node: &mut Gd<Node3D>, change: impl FnOnce(&mut Gd<Node3D>)) {
    let notifies = node.is_local_transform_notification_enabled();
    node.set_notify_local_transform(false);
    node.set_ignore_transform_notification(true);
    change(node);
    node.set_ignore_transform_notification(false);
    node.set_notify_local_transform(notifies);
}
