//! Nodes for the engine's own character and vehicle.
//!
//! Both are rigid bodies to Godot, which gives them shapes, layers and signals. All that they do lives
//! in the world and nothing in the node, so a restore is exact.

mod character;
mod vehicle;
mod wheel;

use std::sync::Arc;

use godot::classes::RigidBody3D;
use godot::classes::rigid_body_3d::DampMode;
use godot::prelude::*;
use samestep::{Body, BodyId, BodyKind, BodyMut, ColliderId, Error, Touch, World};

use crate::convert::vector3;
use crate::physics;

/// Gives a new node a mass, and none of the project's default damping.
fn prepare(mut body: Gd<RigidBody3D>, mass: f32) {
    body.set_mass(mass);
    body.set_linear_damp_mode(DampMode::REPLACE);
    body.set_angular_damp_mode(DampMode::REPLACE);
}

/// Has the server apply `fitting` whenever it builds the body.
fn fit(
    node: &RigidBody3D,
    fitting: impl Fn(&mut BodyMut) -> Result<(), Error> + Send + Sync + 'static,
) {
    let rid = node.get_rid();
    physics::run(|physics| physics.set_fitting(rid, Some(Arc::new(fitting))));
}

fn is_dynamic(body: &BodyMut) -> bool {
    body.get().kind() == BodyKind::Dynamic
}

/// Gives the default while the node has no body, or `call` finds nothing.
fn read<T: Default>(node: &RigidBody3D, call: impl FnOnce(Body) -> Option<T>) -> T {
    let rid = node.get_rid();
    physics::run(|physics| {
        physics.with_body(rid, |_, _| ())?;
        Ok(physics.view(rid)?.1.and_then(call).unwrap_or_default())
    })
}

/// Does nothing while the node has no body.
fn edit<T: Default>(
    node: &RigidBody3D,
    call: impl FnOnce(&mut World, BodyId) -> Result<T, Error>,
) -> T {
    let (rid, name) = (node.get_rid(), node.get_name());
    let explain = |error| match error {
        Error::NotACharacter(_) => {
            format!("{name} cannot walk; it needs one convex shape")
        }
        Error::NotAVehicle(_) => {
            format!("{name} cannot drive; it needs a SamestepWheel3D")
        }
        error => format!("{name}: {error}"),
    };
    physics::run(|physics| {
        physics.write(rid, |_| Ok(()))?;
        let done = physics.with_body(rid, call)?.transpose();
        let object = physics.view(rid)?.0;
        let is_shapeless = object.slots.iter().all(|slot| slot.is_disabled);
        // To be frozen, or to have its shape switched off, is a state of play and no mistake.
        let is_idle = !object.props.is_rigid() || (is_shapeless && !object.slots.is_empty());
        if is_idle && matches!(done, Err(Error::NotACharacter(_) | Error::NotAVehicle(_))) {
            return Ok(T::default());
        }
        done.map(Option::unwrap_or_default).map_err(|error| physics::Error::Refused(explain(error)))
    })
}

fn touch(node: &RigidBody3D, touch: Touch) -> VarDictionary {
    let (rid, ColliderId { body, index }) = (node.get_rid(), touch.collider);
    let (collider, shape) = physics::run(|physics| {
        let space = physics.view(rid)?.0.space;
        let colliders = physics.space(space)?.world.body(body)?.colliders();
        Ok((
            physics.node_of(space, body),
            colliders.get(index as usize).map_or(0, physics::slot_of),
        ))
    });
    let collider = collider.and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
    vdict! {
        "collider" => &collider.to_variant(),
        "shape" => shape,
        "position" => vector3(touch.point),
        "normal" => vector3(touch.normal),
        "velocity" => vector3(touch.velocity),
    }
}
