//! Bodies, from `motion` and from the colliders that ride on them.

use std::collections::BTreeMap;

use samestep::{BodyDef, BodyId, BodyKind, Vec3, World};

use super::collider::{Builder, ColliderSpec};
use super::omi;
use super::plan::{Controller, Plan};
use crate::error::{Result, Warnings, Within};
use crate::file::animation::Property;
use crate::file::document::Document;
use crate::file::hierarchy::Node;
use crate::file::json::Json;
use crate::transform::Transform;

/// The body of each node that has one.
pub(super) type Bodies = BTreeMap<usize, BodyId>;

pub(super) fn add_all(
    document: &Document<'_>,
    plan: &Plan,
    specs: &[ColliderSpec],
    world: &mut World,
    warnings: &mut Warnings,
) -> Result<Bodies> {
    // In the order of their nodes.
    let mut defs = Vec::new();
    for node in &document.hierarchy.nodes {
        if let Some(controller) = plan.body(node.index) {
            let def = define(document, node, controller, warnings).within(node)?;
            defs.push((node.index, def, Vec::new()));
        }
    }
    let is_dynamic = |node: usize| -> Result<bool> {
        let kind = plan.body(node).map(|it| kind(document, document.node(node), it)).transpose()?;
        Ok(kind == Some(BodyKind::Dynamic))
    };
    let mut builder = Builder::new(document, world.settings().bounds);
    for spec in specs.iter().filter(|spec| document.node(spec.node).in_scene) {
        let role = plan.role(spec.node);
        let Some((owner, controller)) = role.owner else { continue };
        let may_be_dynamic = controller == Controller::Shared || is_dynamic(owner)?;
        let pieces = builder.build(spec, role.in_owner, may_be_dynamic, warnings)?;
        if let Ok(place) = defs.binary_search_by_key(&owner, |it| it.0) {
            defs[place].2.extend(pieces);
        }
    }
    let mut bodies = Bodies::new();
    for (index, def, colliders) in defs {
        let mut def = colliders.into_iter().fold(def, BodyDef::collider);
        let node = document.node(index);
        if node.omi().exists() && is_dynamic(index)? {
            let mirror = document.world[index].stretch.mirror();
            def =
                omi::mass::complete(def, node, mirror, *world.settings(), warnings).within(node)?;
        }
        bodies.insert(index, world.add_body(def).within(node)?);
    }
    Ok(bodies)
}

fn kind(document: &Document<'_>, node: &Node<'_>, controller: Controller) -> Result<BodyKind> {
    let is_kinematic = match controller {
        Controller::Nobody => return Ok(BodyKind::Fixed),
        Controller::Caller | Controller::Script => true,
        Controller::Engine => node.physics().get("motion").get("isKinematic").flag()?,
        Controller::Shared => {
            let curve = document.animations.get(node.index, Property::IsKinematic);
            curve.and_then(|curve| curve.flag(0.0)) == Some(true)
        }
    };
    Ok(if is_kinematic { BodyKind::Kinematic } else { BodyKind::Dynamic })
}

fn define(
    document: &Document<'_>,
    node: &Node<'_>,
    controller: Controller,
    warnings: &mut Warnings,
) -> Result<BodyDef> {
    let transform = document.world[node.index];
    let def = BodyDef::new(kind(document, node, controller)?).name(node.body_name());
    let def = def.pose(transform.pose).user_data(node.index as u64);
    let motion = node.physics().get("motion");
    if controller == Controller::Nobody {
        return Ok(def);
    }
    if motion.get("inertiaOrientation").exists() && !motion.get("inertiaDiagonal").exists() {
        warnings.add(node, "inertiaOrientation has no effect without inertiaDiagonal; give both");
    }
    let def = with_mass(def, motion, transform)?;
    if controller == Controller::Script {
        return Ok(def);
    }
    // Velocities are in metres and radians a second, so they turn with the node but do not scale.
    // Those that Godot writes are along the world's axes already.
    let frame = if node.omi().exists() { Transform::IDENTITY } else { transform };
    let (turn, mirror) = (frame.pose.rotation, frame.stretch.mirror());
    let velocity = |key| motion.get(key).vector().map(Option::unwrap_or_default);
    Ok(def
        .linear_velocity(turn * mirror.direction(velocity("linearVelocity")?))
        .angular_velocity(turn * mirror.spin(velocity("angularVelocity")?)))
}

fn with_mass(mut def: BodyDef, motion: Json<'_>, transform: Transform) -> Result<BodyDef> {
    if let Some(mass) = motion.get("mass").non_negative()? {
        def = def.mass(mass);
    }
    if let Some(center) = motion.get("centerOfMass").vector()? {
        def = def.center_of_mass(transform.stretch * center);
    }
    let axes = motion.get("inertiaOrientation").rotation()?.unwrap_or_default();
    if let Some(moments) = motion.get("inertiaDiagonal").numbers::<3>()? {
        if moments.iter().any(|&moment| moment < 0.0) {
            return Err(motion.get("inertiaDiagonal").invalid("positive, or zero for infinite"));
        }
        def = def.inertia(Vec3::from(moments), transform.stretch.mirror().rotation(axes));
    }
    Ok(def.gravity_factor(motion.get("gravityFactor").number()?.unwrap_or(1.0)))
}
