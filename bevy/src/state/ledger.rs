//! The encoded state, and how it follows the ECS.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::kind::{Effect, Kind, Role, Shapes, Value, Watcher};
use super::{Inbox, StateId};
use crate::frame::lineage;

/// All state of one entity.
pub(super) struct Record {
    pub entity: Entity,
    /// By the name of their kind.
    pub values: BTreeMap<Arc<str>, Value>,
    /// Its entry in a snapshot, or nothing if that is out of date.
    pub entry: Vec<u8>,
    /// A hash of what it was spawned with. A rollback recognises it by that.
    pub origin: Option<u128>,
}

impl Record {
    pub fn new(entity: Entity) -> Self {
        Self { entity, values: BTreeMap::new(), entry: Vec::new(), origin: None }
    }
}

/// Something that differs from the last capture.
pub(crate) struct Change {
    /// The placeholder, for a resource.
    pub entity: Entity,
    /// `None` if the entity was despawned.
    pub kind: Option<Arc<str>>,
    pub effect: Effect,
}

#[derive(Resource)]
pub(crate) struct Ledger {
    pub kinds: Arc<Vec<Kind>>,
    /// One for each kind.
    pub(super) watchers: Vec<Watcher>,
    captured_at: Tick,
    pub(super) records: BTreeMap<StateId, Record>,
    pub(super) ids: EntityHashMap<StateId>,
    /// For each entity, the values of other entities that refer to it, by their id and kind.
    referrers: EntityHashMap<BTreeSet<(StateId, usize)>>,
    pub(super) next_id: StateId,
    /// The large shapes of a match's start, which its snapshots leave out.
    pub level: Shapes,
    /// Those in the last snapshot.
    pub(super) shapes: Shapes,
    /// Whether the next snapshot may have others.
    pub(super) have_shapes_changed: bool,
    /// Entities that a rollback has unmade in this frame, with their origins.
    pub(super) parked: Vec<(Entity, u128)>,
    /// Entities from this id on were spawned since the last frame.
    pub(super) first_unseen: StateId,
    /// Why the state cannot be saved.
    pub(super) fault: Option<String>,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            kinds: Arc::default(),
            watchers: Vec::new(),
            captured_at: Tick::new(0),
            records: BTreeMap::new(),
            ids: EntityHashMap::new(),
            referrers: EntityHashMap::new(),
            next_id: StateId::FIRST,
            level: Shapes::new(),
            shapes: Shapes::new(),
            have_shapes_changed: false,
            parked: Vec::new(),
            first_unseen: StateId::FIRST,
            fault: None,
        }
    }
}

impl Ledger {
    /// Whether a match is open. Only then are the resources kept.
    pub fn is_in_match(&self) -> bool {
        self.records.contains_key(&StateId::RESOURCES)
    }

    /// Numbers all entities anew, so that what happened before leaves no trace in a match.
    pub fn begin_match(&mut self, world: &mut World) {
        self.capture(world);
        let entities: Vec<_> = self.records.values().map(|record| record.entity).collect();
        self.records.clear();
        self.ids.clear();
        self.referrers.clear();
        (self.next_id, self.first_unseen, self.fault) = (StateId::FIRST, StateId::FIRST, None);
        for &entity in &entities {
            world.entity_mut(entity).remove::<StateId>();
        }
        *world.resource_mut::<Inbox>() = Inbox { arrivals: entities, ..Inbox::default() };
        self.capture(world);
        self.insert(StateId::RESOURCES, Entity::PLACEHOLDER);
        (0..self.kinds.len()).for_each(|kind| _ = self.update(world, Entity::PLACEHOLDER, kind));
    }

    pub fn end_match(&mut self) {
        self.remove(StateId::RESOURCES);
        self.ids.remove(&Entity::PLACEHOLDER);
        (self.level, self.shapes) = Default::default();
    }

    pub(super) fn insert(&mut self, id: StateId, entity: Entity) {
        self.records.insert(id, Record::new(entity));
        self.ids.insert(entity, id);
    }

    /// Leaves its entity in `ids`.
    pub(super) fn remove(&mut self, id: StateId) -> Option<Record> {
        let record = self.records.remove(&id)?;
        for (kind, Kind { name, .. }) in self.kinds.clone().iter().enumerate() {
            record.values.get(name).into_iter().for_each(|value| self.unlist(value, (id, kind)));
        }
        Some(record)
    }

    /// Notes what a value holds besides its bytes, so that nothing has to look through all values.
    fn list(&mut self, value: &Value, holder: Entity, place: (StateId, usize)) {
        self.have_shapes_changed |= value.shape.is_some();
        for &target in value.references.iter().filter(|&&target| target != holder) {
            self.referrers.entry(target).or_default().insert(place);
        }
    }

    fn unlist(&mut self, value: &Value, place: (StateId, usize)) {
        self.have_shapes_changed |= value.shape.is_some();
        for target in &value.references {
            let Some(places) = self.referrers.get_mut(target) else { continue };
            if places.remove(&place) && places.is_empty() {
                self.referrers.remove(target);
            }
        }
    }

    pub(super) fn stored(&self, entity: Entity) -> Option<Entity> {
        self.ids.get(&entity).map(|id| id.stored())
    }

    /// Numbers the entities that have become state, and encodes all that was written.
    pub fn capture(&mut self, world: &mut World) -> Vec<Change> {
        let kinds = self.kinds.clone();
        let mut suspects = self.written(world);
        let Inbox { mut arrivals, removals, mut deaths } = take(&mut *world.resource_mut());
        deaths.retain(|dead| self.ids.remove(dead).map(|id| self.remove(id)).is_some());
        suspects.extend(removals);
        suspects.retain(|(entity, _)| self.ids.contains_key(entity));

        let mut written: Vec<_> = suspects.iter().map(|&(entity, _)| entity).collect();
        written.sort_by_key(|entity| self.ids[entity]);
        written.dedup();
        arrivals.extend(&written);
        let newcomers = self.newcomers(world, arrivals);
        let newcomers = self.number(world, newcomers, &written);

        // Any edit may have handed the entity's motion to the engine, or taken it back.
        for (index, kind) in kinds.iter().enumerate() {
            let also = if kind.role == Role::Motion { &written[..] } else { &[] };
            suspects.extend(newcomers.iter().chain(also).map(|&entity| (entity, index)));
        }
        let bereaved = self.references_to(&deaths);
        suspects.extend(self.references_to(&newcomers));
        suspects.extend(&bereaved);

        let gone = |&entity| Change { entity, kind: None, effect: Effect::None };
        let mut changes: Vec<_> = deaths.iter().map(gone).collect();
        changes.extend(suspects.into_iter().filter_map(|(it, kind)| self.update(world, it, kind)));
        newcomers.into_iter().for_each(|entity| self.note_origin(entity));
        if self.is_in_match() {
            // A peer that loads this state gets the placeholder for a dead entity, so all must.
            bereaved.into_iter().for_each(|(entity, kind)| self.rewrite(world, entity, kind));
        }
        changes
    }

    /// The values that Bevy says were written since the last call, each as its entity and kind.
    fn written(&mut self, world: &mut World) -> Vec<(Entity, usize)> {
        let mut found = Vec::new();
        world.last_change_tick_scope(self.captured_at, |world| {
            for (kind, watcher) in self.watchers.iter_mut().enumerate() {
                watcher(world, &mut |entity| found.push((entity, kind)));
            }
        });
        self.captured_at = world.increment_change_tick();
        found
    }

    /// Those of the entities and their ancestors that have no number yet.
    fn newcomers(&self, world: &World, entities: Vec<Entity>) -> Vec<Entity> {
        let mut seen = EntityHashSet::new();
        (entities.into_iter().flat_map(|entity| lineage(world, entity)))
            .filter(|entity| !self.ids.contains_key(entity) && world.get_entity(*entity).is_ok())
            .filter(|&entity| seen.insert(entity))
            .collect()
    }

    /// The values of other entities that refer to any of these, each as its entity and kind.
    pub(super) fn references_to(&self, entities: &[Entity]) -> Vec<(Entity, usize)> {
        let places = entities.iter().filter_map(|entity| self.referrers.get(entity)).flatten();
        let in_order = BTreeSet::from_iter(places).into_iter();
        in_order.map(|(id, kind)| (self.records[id].entity, *kind)).collect()
    }

    fn update(&mut self, world: &World, entity: Entity, index: usize) -> Option<Change> {
        let kind = &self.kinds[index];
        let new = kind.encode(world, entity, &|entity| self.stored(entity));
        let new = new.map_err(|cause| self.fault = Some(cause)).ok()?;
        let id = *self.ids.get(&entity)?;
        let old = self.records.get_mut(&id)?.values.remove(&kind.name);
        old.as_ref().or(new.as_ref())?;
        let (name, effect) = (kind.name.clone(), kind.effect);
        let is_same = old.as_ref().map(|it| &it.bytes) == new.as_ref().map(|it| &it.bytes);
        old.iter().for_each(|old| self.unlist(old, (id, index)));
        new.iter().for_each(|new| self.list(new, entity, (id, index)));
        let record = self.records.get_mut(&id)?;
        record.values.extend(new.map(|new| (name.clone(), new)));
        (!is_same).then(|| {
            record.entry.clear();
            Change { entity, kind: Some(name), effect }
        })
    }

    /// Motion is left out, since a correction changes it.
    fn note_origin(&mut self, entity: Entity) {
        let Some(record) = self.records.get_mut(&self.ids[&entity]) else { return };
        let mut hash = Xxh3::new();
        for kind in self.kinds.iter().filter(|kind| kind.role != Role::Motion) {
            if let Some(value) = record.values.get(&kind.name) {
                hash.update(kind.name.as_bytes());
                hash.update(&value.bytes);
            }
        }
        record.origin = Some(hash.digest128());
    }
}
