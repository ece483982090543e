//! Makes the ECS hold a snapshot.
//!
//! A rollback unmakes the entities that were spawned after its tick, and the rules then mostly spawn
//! them again. But the app has seen the first ones, and has hung meshes and sounds on them. So they
//! are only *parked*. At the end of the frame, the state of a new entity moves into a parked one
//! that was spawned with the same components, and the app never learns of the rollback.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use bevy_ecs::prelude::*;

use super::kind::{Kind, Mapper};
use super::snapshot::Snapshot;
use super::{Inbox, Ledger, StateId};
use crate::components::Collider;
use crate::sync::detach;

/// Hides an entity from all queries.
#[derive(Component)]
pub(crate) struct Parked;

/// Moves an entity to another table, and so to another place in every query.
#[derive(Component)]
struct Shuffled;

/// The entities that came and went since the last capture. An app changes its level in the frame in
/// which it closes a match, so the restore that follows must not undo those.
pub(crate) struct Turnover {
    spawned: Vec<Entity>,
    despawned: Vec<StateId>,
}

impl Turnover {
    pub fn set_aside(world: &mut World) -> Self {
        let spawned = take(&mut world.resource_mut::<Inbox>().arrivals);
        let (ids, deaths) = (&world.resource::<Ledger>().ids, &world.resource::<Inbox>().deaths);
        Self { spawned, despawned: deaths.iter().filter_map(|it| ids.get(it)).copied().collect() }
    }

    pub fn put_back(self, world: &mut World) {
        for id in self.despawned {
            let revived = world.resource::<Ledger>().records.get(&id).map(|record| record.entity);
            revived.into_iter().for_each(|entity| _ = world.try_despawn(entity));
        }
        world.resource_mut::<Inbox>().arrivals.extend(self.spawned);
    }
}

impl Ledger {
    /// The ledger must be up to date, and the snapshot its own or [checked](super::check).
    pub fn restore(&mut self, world: &mut World, bytes: &[u8]) -> Result<(), String> {
        let Snapshot { next_id, shapes, entries } = self.parse(bytes)?;
        let unmade =
            Vec::from_iter(self.records.keys().copied().filter(|it| !entries.contains_key(it)));
        let unmade =
            Vec::from_iter(unmade.into_iter().filter_map(|id| Some((id, self.remove(id)?))));
        for &id in entries.keys() {
            if !self.records.contains_key(&id) {
                self.insert(id, world.spawn(id).id());
            }
        }
        (self.next_id, self.shapes, self.have_shapes_changed) = (next_id, shapes, true);
        for (id, values) in entries {
            let Some(values) = values else { continue };
            let record = &self.records[&id];
            let is_new = |kind: &Kind, bytes: &[u8]| {
                record.values.get(&kind.name).is_none_or(|value| value.bytes != bytes)
            };
            self.write(world, record.entity, |name| values.get(name).copied(), is_new);
        }
        unmade.iter().for_each(|(_, record)| self.park(world, record.entity));
        for (id, record) in unmade {
            match record.origin.filter(|_| id < self.first_unseen) {
                Some(origin) => self.parked.push((record.entity, origin)),
                None => _ = world.try_despawn(record.entity),
            }
        }
        self.first_unseen = self.first_unseen.min(next_id);
        self.capture(world);
        Ok(())
    }

    /// Gives an entity exactly the state that `bytes_of` has for each kind.
    fn write<'a>(
        &self,
        world: &mut World,
        entity: Entity,
        bytes_of: impl Fn(&str) -> Option<&'a [u8]>,
        is_new: impl Fn(&Kind, &[u8]) -> bool,
    ) {
        for kind in self.kinds.iter() {
            if let Some(bytes) = bytes_of(&kind.name).filter(|bytes| is_new(kind, bytes)) {
                self.put(world, entity, kind, bytes);
            }
        }
        // Afterwards, since an insertion brings the components that it requires. And from the last
        // kind on, since those decide whether the first are state.
        for kind in self.kinds.iter().rev() {
            if bytes_of(&kind.name).is_none() && kind.applies_to(world, entity) {
                (kind.remove)(world, entity);
            }
        }
    }

    fn put(&self, world: &mut World, entity: Entity, kind: &Kind, bytes: &[u8]) {
        let entity_of = |stored| Some(self.records.get(&StateId::from_stored(stored))?.entity);
        let shape = |hash| -> Option<Collider> {
            self.shapes.get(&hash).or(self.level.get(&hash)).cloned()
        };
        match (kind.decode)(bytes, &mut Mapper::new(&entity_of), &shape) {
            Ok(put) => put(world, entity),
            Err(cause) => {
                let cause = format!("`{}` cannot be read as it was written: {cause}", kind.name);
                crate::error::report(
                    world,
                    Some(entity).filter(|&it| it != Entity::PLACEHOLDER),
                    cause,
                );
            }
        }
    }

    /// Decodes a value again, so that its references name the entities that now have their ids.
    pub(super) fn rewrite(&self, world: &mut World, entity: Entity, kind: usize) {
        let kind = &self.kinds[kind];
        let record = self.ids.get(&entity).and_then(|id| self.records.get(id));
        if let Some(value) = record.and_then(|record| record.values.get(&kind.name)) {
            self.put(world, entity, kind, &value.bytes);
        }
    }

    fn rewrite_all(&self, world: &mut World, id: StateId) {
        let record = &self.records[&id];
        let bytes_of = |name: &str| record.values.get(name).map(|value| &value.bytes[..]);
        self.write(world, record.entity, bytes_of, |_, _| true);
    }

    fn park(&mut self, world: &mut World, entity: Entity) {
        self.ids.remove(&entity);
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            detach(&mut entity);
            entity.remove::<StateId>().insert(Parked);
        }
        self.kinds.iter().filter(|it| it.is_relationship).for_each(|it| (it.remove)(world, entity));
    }

    /// Ends a frame: moves new entities into the parked ones that they repeat, and despawns the rest.
    /// Returns whether it moved any.
    pub fn settle(&mut self, world: &mut World) -> bool {
        let first_unseen = replace(&mut self.first_unseen, self.next_id);
        let mut parked = BTreeMap::<u128, Vec<Entity>>::new();
        for (entity, origin) in take(&mut self.parked).into_iter().rev() {
            parked.entry(origin).or_default().push(entity);
        }
        let moves: Vec<_> = (self.records.range(first_unseen..))
            .filter_map(|(&id, record)| Some((id, parked.get_mut(&record.origin?)?.pop()?)))
            .collect();
        let has_moved = !moves.is_empty();
        self.rehouse(world, moves);
        parked.into_values().flatten().for_each(|entity| _ = world.try_despawn(entity));
        has_moved
    }

    /// Moves the state of each id into another entity, and despawns the one that had it.
    fn rehouse(&mut self, world: &mut World, mut moves: Vec<(StateId, Entity)>) {
        moves.retain(|&(_, entity)| world.get_entity(entity).is_ok());
        if moves.is_empty() {
            return;
        }
        let mut left = Vec::new();
        for &(id, entity) in &moves {
            left.extend(self.records.get_mut(&id).map(|it| replace(&mut it.entity, entity)));
            self.ids.insert(entity, id);
            world.entity_mut(entity).remove::<Parked>().insert(id);
        }
        moves.iter().for_each(|&(id, _)| self.rewrite_all(world, id));
        for (entity, kind) in self.references_to(&left) {
            self.rewrite(world, entity, kind);
        }
        left.iter().for_each(|&entity| self.park(world, entity));
        left.into_iter().for_each(|entity| _ = world.try_despawn(entity));
        self.capture(world);
    }

    /// Leaves the ECS as a late joiner might have it, for the sync test. Entities from `first_spawned`
    /// on are made anew from their state alone, all state is decoded, and queries change their order.
    pub fn scramble(&mut self, world: &mut World, first_spawned: StateId) {
        let ids: Vec<_> = self.records.keys().rev().copied().collect();
        let (spawned, older): (Vec<_>, Vec<_>) = ids.iter().partition(|&&id| id >= first_spawned);
        let moves = spawned.into_iter().map(|id| (id, world.spawn_empty().id())).collect();
        self.rehouse(world, moves);
        older.into_iter().for_each(|id| self.rewrite_all(world, id));

        let mut entities: Vec<_> =
            world.query::<(Entity, &StateId)>().iter(world).map(|it| it.0).collect();
        entities.iter().for_each(|&entity| _ = world.entity_mut(entity).insert(Shuffled));
        entities.reverse();
        entities.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<Shuffled>());
        self.capture(world);
    }

    /// The id that the next new entity gets.
    pub fn next_id(&self) -> StateId {
        self.next_id
    }
}
