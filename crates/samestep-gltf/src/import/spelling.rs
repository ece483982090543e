//! Finds physics properties that would otherwise be passed over in silence: slips and old drafts.

use std::fmt::Display;

use crate::error::{Result, Warnings, Within, bail, quoted};
use crate::file::document::Document;
use crate::file::extensions::{HOW_TO_EXPORT, RIGID_BODIES};
use crate::file::json::Json;

const ANYWHERE: [&str; 3] = ["name", "extensions", "extras"];
/// Names from earlier drafts. A file with one of them means something that would be lost.
const OBSOLETE: [&str; 8] = [
    "rigidBody",
    "physicsJointLimits",
    "jointLimits",
    "inverseMass",
    "inverseInertiaTensor",
    "inertiaTensor",
    "springConstant",
    "springDamping",
];

/// The properties of the object, or of each of the objects, under a key.
fn properties(key: &str) -> Option<&'static [&'static str]> {
    Some(match key {
        "motion" => &[
            "isKinematic",
            "mass",
            "centerOfMass",
            "inertiaDiagonal",
            "inertiaOrientation",
            "linearVelocity",
            "angularVelocity",
            "gravityFactor",
        ],
        "collider" => &["geometry", "shape", "physicsMaterial", "collisionFilter"],
        "trigger" => &["geometry", "shape", "nodes", "collisionFilter"],
        "geometry" => &["shape", "node", "mesh", "convexHull"],
        "joint" => &["connectedNode", "joint", "enableCollision"],
        "physicsMaterials" => &[
            "staticFriction",
            "dynamicFriction",
            "restitution",
            "frictionCombine",
            "restitutionCombine",
        ],
        "collisionFilters" => &["collisionSystems", "collideWithSystems", "notCollideWithSystems"],
        "physicsJoints" => &["limits", "drives"],
        "limits" => &["linearAxes", "angularAxes", "min", "max", "stiffness", "damping"],
        "drives" => &[
            "type",
            "mode",
            "axis",
            "maxForce",
            "positionTarget",
            "velocityTarget",
            "stiffness",
            "damping",
        ],
        "shapes" => &["type", "sphere", "box", "capsule", "cylinder", "plane"],
        "sphere" => &["radius"],
        "box" => &["size"],
        "capsule" | "cylinder" => &["height", "radiusBottom", "radiusTop"],
        "plane" => &["doubleSided", "sizeX", "sizeZ"],
        _ => return None,
    })
}

pub(super) fn check(document: &Document<'_>, warnings: &mut Warnings) -> Result<()> {
    let lists = ["physicsMaterials", "collisionFilters", "physicsJoints"];
    check_object(document.root.extension(RIGID_BODIES), &lists, &RIGID_BODIES, warnings)?;
    check_value(document.list("shapes"), "shapes", &"KHR_implicit_shapes", warnings)?;
    for node in &document.hierarchy.nodes {
        let parts = ["motion", "collider", "trigger", "joint"];
        for part in parts {
            node.physics().get(part).object().within(node)?;
        }
        check_object(node.physics(), &parts, node, warnings)?;
    }
    Ok(())
}

fn check_object(
    object: Json<'_>,
    known: &[&str],
    place: &dyn Display,
    warnings: &mut Warnings,
) -> Result<()> {
    for key in object.keys() {
        if OBSOLETE.contains(&key) {
            bail!("{place}: {key} is from an older draft of {RIGID_BODIES}; {HOW_TO_EXPORT}");
        } else if known.contains(&key) {
            check_value(object.get(key), key, place, warnings)?;
        } else if !ANYWHERE.contains(&key) {
            let message = format_args!(
                "the property {} is not one of {}; it is ignored",
                quoted(key),
                known.join(", ")
            );
            warnings.add(place, message);
        }
    }
    Ok(())
}

fn check_value(
    value: Json<'_>,
    key: &str,
    place: &dyn Display,
    warnings: &mut Warnings,
) -> Result<()> {
    let Some(known) = properties(key) else { return Ok(()) };
    check_object(value, known, &format_args!("{place}: {key}"), warnings)?;
    (0..value.len()).try_for_each(|index| {
        check_object(value.at(index), known, &format_args!("{place}: {key}[{index}]"), warnings)
    })
}
