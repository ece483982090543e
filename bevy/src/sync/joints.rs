//! Adds, changes and removes the joint of an entity.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use samestep::JointDef;

use super::dirty::owner;
use super::{JointLink, Links, has, in_order, remove_orphans};
use crate::components::{Joint, JointDisabled};
use crate::error::report;

/// Syncs the `dirty` joints, and those on the entities that have just gained or lost a body.
pub(super) fn sync_all(
    world: &mut World,
    engine: &mut samestep::World,
    dirty: &[Entity],
    relinked: &[Entity],
) {
    let mut entities = dirty.to_vec();
    if !relinked.is_empty() {
        let relinked: EntityHashSet = relinked.iter().copied().collect();
        let is_reached = |joint: &Joint| ends(joint).any(|end| relinked.contains(&end));
        let mut joints = world.query::<(Entity, &Joint)>();
        entities.extend(joints.iter(world).filter(|(_, it)| is_reached(it)).map(|(it, _)| it));
    }
    for entity in in_order(world, entities) {
        if let Err(cause) = sync(world, engine, entity) {
            report(world, entity, cause);
        }
    }
}

fn ends(joint: &Joint) -> impl Iterator<Item = Entity> {
    joint.body1.into_iter().chain([joint.body2])
}

fn sync(world: &mut World, engine: &mut samestep::World, entity: Entity) -> Result<(), String> {
    let def = def(world, entity);
    // The engine removes a joint with either of its bodies.
    let old = world.get::<JointLink>(entity).and_then(|link| engine.joint(link.0).ok());
    let outcome = match (def.clone().ok().flatten(), old) {
        (Some(mut def), Some(old)) => {
            def.coupling = old.def().coupling;
            if def == *old.def() && !old.is_broken() {
                Ok(())
            } else {
                engine.set_joint(old.id(), def)
            }
        }
        (new, _) => {
            world.entity_mut(entity).remove::<JointLink>();
            remove_orphans(world, engine);
            let id = new.map(|def| engine.add_joint(def)).transpose();
            id.map(|id| {
                id.into_iter().for_each(|id| _ = world.entity_mut(entity).insert(JointLink(id)))
            })
        }
    };
    def.and(outcome.map_err(|cause| cause.to_string()))
}

/// `None` while the joint is off, or a body of it is despawned or has been refused.
fn def(world: &World, entity: Entity) -> Result<Option<JointDef>, String> {
    let is_on = !has::<JointDisabled>(world, entity) && !has::<Disabled>(world, entity);
    let Some(joint) = world.get::<Joint>(entity).filter(|_| is_on) else { return Ok(None) };
    let is_no_body =
        |&end: &Entity| world.get_entity(end).is_ok() && owner(world, end) != Some(end);
    if let Some(end) = ends(joint).find(is_no_body) {
        return Err(format!("it joins entity {end}, which has no `RigidBody`"));
    }
    let links = world.resource::<Links>();
    Ok(match (joint.body1.map(|end| links.body_id(end)), links.body_id(joint.body2)) {
        (Some(None), _) | (_, None) => None,
        (first, Some(second)) => Some(joint.def(first.flatten(), second)),
    })
}
