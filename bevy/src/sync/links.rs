//! Which entity is which body, collider, wheel and joint.
//!
//! The components here are state, so a rollback or a late join brings them back in step with the
//! engine. [`Links`] is a cache of them, which their hooks keep.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::Vec3;
use bevy_transform::prelude::Transform;
use samestep::{BodyId, ColliderId, JointId};
use serde::{Deserialize, Serialize};

use super::motion::Shown;
use super::{Driven, Rolling};
use crate::components::{AngularVelocity, LinearVelocity};

/// The entity has a body in the engine.
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(immutable, clone_behavior = Ignore)]
#[component(on_insert = link_body, on_discard = unlink_body, on_remove = orphan_body)]
pub(crate) struct BodyLink {
    pub id: BodyId,
    /// By the engine's index. An entity with several shapes is listed for each.
    #[entities]
    pub colliders: Vec<Entity>,
    #[entities]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wheels: Vec<Entity>,
}

/// The entity's body is neither static nor disabled, so the engine owns its pose and velocities.
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
#[require(Shown, Transform, LinearVelocity, AngularVelocity)]
pub(crate) struct Moving {
    /// The rest of its `Transform`.
    pub scale: Vec3,
}

/// The entity has a joint in the engine.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(immutable, clone_behavior = Ignore)]
#[component(on_insert = link_joint, on_discard = unlink_joint, on_remove = orphan_joint)]
pub(crate) struct JointLink(pub JointId);

#[derive(Resource, Default)]
pub(crate) struct Links {
    bodies: BTreeMap<BodyId, (Entity, Vec<Entity>)>,
    body_ids: EntityHashMap<BodyId>,
    /// The body's entity, for each collider and wheel.
    owners: EntityHashMap<Entity>,
    joints: BTreeMap<JointId, Entity>,
    joint_ids: EntityHashMap<JointId>,
    /// What has lost its entity, and is still in the engine.
    pub orphan_bodies: Vec<BodyId>,
    pub orphan_joints: Vec<JointId>,
}

impl Links {
    pub fn body_id(&self, entity: Entity) -> Option<BodyId> {
        self.body_ids.get(&entity).copied()
    }

    pub fn joint_id(&self, entity: Entity) -> Option<JointId> {
        self.joint_ids.get(&entity).copied()
    }

    pub fn body(&self, id: BodyId) -> Option<Entity> {
        self.bodies.get(&id).map(|&(entity, _)| entity)
    }

    pub fn collider(&self, id: ColliderId) -> Option<Entity> {
        self.bodies.get(&id.body)?.1.get(id.index as usize).copied()
    }

    pub fn joint(&self, id: JointId) -> Option<Entity> {
        self.joints.get(&id).copied()
    }

    pub fn owner(&self, part: Entity) -> Option<Entity> {
        self.owners.get(&part).copied()
    }

    /// After a restore, which has brought the engine along already.
    pub fn forget_orphans(&mut self) {
        self.orphan_bodies.clear();
        self.orphan_joints.clear();
    }
}

/// Cuts an entity loose from the engine.
pub(crate) fn detach(entity: &mut EntityWorldMut) {
    entity.remove::<(BodyLink, Moving, Driven, Rolling, JointLink)>();
}

fn link_body(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(link) = world.get::<BodyLink>(entity).cloned() else { return };
    let mut links = world.resource_mut::<Links>();
    links.owners.extend(link.colliders.iter().chain(&link.wheels).map(|&part| (part, entity)));
    links.body_ids.insert(entity, link.id);
    links.bodies.insert(link.id, (entity, link.colliders));
}

/// An id or a part may have gone to another entity already.
fn unlink_body(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(link) = world.get::<BodyLink>(entity).cloned() else { return };
    let mut links = world.resource_mut::<Links>();
    for part in link.colliders.iter().chain(&link.wheels) {
        if links.owner(*part) == Some(entity) {
            links.owners.remove(part);
        }
    }
    links.body_ids.remove(&entity);
    if links.body(link.id) == Some(entity) {
        links.bodies.remove(&link.id);
    }
}

fn orphan_body(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = world.get::<BodyLink>(entity).map(|link| link.id);
    world.resource_mut::<Links>().orphan_bodies.extend(id);
}

fn link_joint(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(&JointLink(id)) = world.get(entity) else { return };
    let mut links = world.resource_mut::<Links>();
    links.joints.insert(id, entity);
    links.joint_ids.insert(entity, id);
}

fn unlink_joint(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let mut links = world.resource_mut::<Links>();
    if let Some(id) = links.joint_ids.remove(&entity).filter(|&id| links.joint(id) == Some(entity))
    {
        links.joints.remove(&id);
    }
}

fn orphan_joint(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = world.get::<JointLink>(entity).map(|link| link.0);
    world.resource_mut::<Links>().orphan_joints.extend(id);
}
