//! Works out which bodies and joints a tick's edits reach.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use super::motion::{edited_transforms, follows_parent};
use super::{BodyLink, JointLink, Links, Moving, Scope, has, in_order, subtree};
use crate::components::{Collider, Joint, RigidBody};
use crate::frame::lineage;
use crate::state::{Change, Effect, StateId};

/// Each in the order of their ids.
pub(super) struct Dirty {
    /// To add, describe anew or remove.
    pub bodies: Vec<Entity>,
    pub joints: Vec<Entity>,
    /// Bodies whose `Transform` was written, or that of an entity above them.
    pub moved: Vec<Entity>,
}

impl Dirty {
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty() && self.joints.is_empty() && self.moved.is_empty()
    }

    pub fn find(world: &mut World, changes: &[Change], scope: Scope) -> Self {
        let (posed, rescaled) = edited_transforms(world);
        let with = |least: Effect| {
            changes.iter().filter(move |change| change.effect >= least).map(|change| change.entity)
        };
        let mut touched = below(world, with(Effect::DescribeAll).chain(rescaled));
        touched.extend(with(Effect::Describe));
        if scope == Scope::All {
            let mut all = world.query_filtered::<Entity, (With<StateId>, Allow<Disabled>)>();
            touched.extend(all.iter(world));
        }
        let world = &*world;
        let links = world.resource::<Links>();
        let owners = |&entity: &Entity| {
            let itself = Some(entity).filter(|&it| has::<BodyLink>(world, it));
            [itself, links.owner(entity), owner(world, entity)].into_iter().flatten()
        };
        let is_joint = |&it: &Entity| has::<Joint>(world, it) || has::<JointLink>(world, it);
        let posed: Vec<_> = with(Effect::MoveAll).chain(posed).collect();
        let follows = |&it: &Entity| !has::<Moving>(world, it) || follows_parent(world, it);
        let moved = below(world, posed.iter().copied()).into_iter().filter(follows).chain(posed);
        Self {
            bodies: in_order(world, touched.iter().flat_map(owners)),
            joints: in_order(world, touched.iter().copied().filter(is_joint)),
            moved: in_order(world, moved.filter(|&it| has::<BodyLink>(world, it))),
        }
    }
}

/// The entity whose body this one is part of: the nearest with a [`RigidBody`], or else itself if it
/// has a collider.
pub(super) fn owner(world: &World, entity: Entity) -> Option<Entity> {
    (lineage(world, entity).find(|&above| has::<RigidBody>(world, above)))
        .or_else(|| has::<Collider>(world, entity).then_some(entity))
}

/// The roots and all below them. No branch is walked twice.
fn below(world: &World, roots: impl Iterator<Item = Entity>) -> EntityHashSet {
    let mut found = EntityHashSet::new();
    for root in roots {
        if found.insert(root) {
            subtree(world, root, |entity| found.insert(entity));
        }
    }
    found
}
