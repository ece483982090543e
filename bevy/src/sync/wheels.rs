//! The `Transform` of a wheel, which the engine owns while the wheel is on a vehicle.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::Transform;
use serde::{Deserialize, Serialize};

use super::motion::write_transform;
use super::{BodyLink, Edits, Links};
use crate::components::Wheel;
use crate::frame::{self, Frame, lineage};

/// The entity is a wheel in the engine.
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
#[require(Transform)]
pub(crate) struct Rolling {
    /// The rest of its `Transform`.
    scale: Vec3,
}

/// Gives [`Rolling`] to the wheels that are on a vehicle, and to no others. Returns whether that
/// changed any.
pub(super) fn mark(world: &mut World) -> bool {
    type Wheels = (Or<(With<Wheel>, With<Rolling>)>, Allow<Disabled>);
    let mut wheels =
        world.query_filtered::<(Entity, Option<&Transform>, Option<&Rolling>), Wheels>();
    let mut changes = Vec::new();
    for (entity, transform, old) in wheels.iter(world) {
        let link = world.resource::<Links>().owner(entity).and_then(|it| world.get::<BodyLink>(it));
        let scale = transform.map_or(Vec3::ONE, |it| it.scale);
        let new = link.filter(|it| it.wheels.contains(&entity)).map(|_| Rolling { scale });
        if new.as_ref() != old || (new.is_some() && transform.is_none()) {
            changes.push((entity, new));
        }
    }
    let has_changed = !changes.is_empty();
    for (entity, rolling) in changes {
        match rolling {
            Some(rolling) => _ = world.entity_mut(entity).insert(rolling),
            None => _ = world.entity_mut(entity).remove::<Rolling>(),
        }
    }
    has_changed
}

pub(super) fn rolling(world: &mut World) -> Vec<Entity> {
    world.query_filtered::<Entity, (With<Rolling>, Allow<Disabled>)>().iter(world).collect()
}

pub(super) fn pull(world: &mut World, engine: &samestep::World, wheel: Entity, edits: Edits) {
    let Some(pose) = local_pose(world, engine, wheel) else { return };
    let mut wheel = world.entity_mut(wheel);
    if let Ok((mut transform, rolling)) = wheel.get_components_mut::<(&mut Transform, &Rolling)>() {
        let scale = if edits == Edits::Keep { transform.scale } else { rolling.scale };
        write_transform(&mut transform, frame::transform(pose, scale));
    }
}

/// In the frame of the wheel's parent, which may be scaled, and need not be the body.
fn local_pose(world: &World, engine: &samestep::World, wheel: Entity) -> Option<samestep::Pose> {
    let body = world.resource::<Links>().owner(wheel)?;
    let link = world.get::<BodyLink>(body)?;
    let index = link.wheels.iter().position(|&it| it == wheel)?;
    let between = lineage(world, wheel).skip(1).take_while(|&it| it != body);
    let parent = Frame::scaling(Frame::of(world, body).scale).then_all(world, between);
    parent.local(engine.vehicle(link.id).ok()?.wheels().nth(index)?.local_pose)
}
