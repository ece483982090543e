//! System parameters that reach the engine.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use samestep::{Body, BodyMut, ColliderId};

use crate::events::Contacts;
use crate::matches::Match;
use crate::sync::{Engine, Links, Stirring};

/// Reads the engine: what has no component, such as sleep, mass, a wheel's slip or a joint's angle.
///
/// An entity is there from the first tick after it was spawned.
#[derive(SystemParam)]
pub struct Physics<'w> {
    engine: Res<'w, Engine>,
    /// Between its ticks, a match holds the engine.
    open_match: Option<NonSend<'w, Match>>,
    links: Res<'w, Links>,
    contacts: Res<'w, Contacts>,
}

impl Physics<'_> {
    /// The engine's world.
    pub fn world(&self) -> &samestep::World {
        self.open_match.as_deref().and_then(Match::world).unwrap_or(&self.engine.0)
    }

    /// The body of an entity, and through that its character or vehicle.
    pub fn body(&self, entity: Entity) -> Option<Body<'_>> {
        self.world().body(self.links.body_id(entity)?).ok()
    }

    /// The joint of an entity.
    pub fn joint(&self, entity: Entity) -> Option<samestep::Joint<'_>> {
        self.world().joint(self.links.joint_id(entity)?).ok()
    }

    /// The entity with a collider that the engine named, and its body's.
    pub fn entities(&self, id: ColliderId) -> Option<(Entity, Entity)> {
        self.links.collider(id).zip(self.links.body(id.body))
    }

    /// The colliders that touched a collider after the last step, or that are in it if it is a
    /// sensor, or the sensors that it is in. For a body, all its colliders count. Each comes once,
    /// and in the same order on every peer.
    pub fn colliding_with(&self, entity: Entity) -> Vec<Entity> {
        let is_own = |collider| collider == entity || self.links.owner(collider) == Some(entity);
        let contacts = self.body(self.links.owner(entity).unwrap_or(entity)).map(Body::contacts);
        let solids = (contacts.into_iter().flatten())
            .filter_map(|it| Some([self.links.collider(it.a)?, self.links.collider(it.b)?]));
        let pairs = solids.chain(self.contacts.overlaps()).flat_map(|[a, b]| [(a, b), (b, a)]);
        crate::query::distinct(
            pairs.filter(|&(own, _)| is_own(own)).map(|(_, other)| other),
            |&it| it,
        )
    }
}

/// Changes the engine, for what has no component: other settings, threads, gears, blasts, or
/// teleporting a kinematic body. A component overrules it whenever that entity is next edited.
///
/// In a match, use it only in [`MatchStart`](crate::MatchStart) and [`MatchTick`](crate::MatchTick).
/// Elsewhere it finds an empty world.
#[derive(SystemParam)]
pub struct PhysicsMut<'w> {
    engine: ResMut<'w, Engine>,
    stirring: ResMut<'w, Stirring>,
    links: Res<'w, Links>,
}

impl PhysicsMut<'_> {
    /// The engine's world. Leave stepping and restoring to the plugin.
    pub fn world(&mut self) -> &mut samestep::World {
        self.stirring.add_all();
        &mut self.engine.0
    }

    /// The body of an entity.
    pub fn body(&mut self, entity: Entity) -> Option<BodyMut<'_>> {
        let id = self.links.body_id(entity)?;
        self.stirring.add(id);
        self.engine.0.body_mut(id).ok()
    }

    /// The engine's id for the joint of an entity.
    pub fn joint_id(&self, entity: Entity) -> Option<samestep::JointId> {
        self.links.joint_id(entity)
    }
}
