//! A type of component or resource that is state, with its type erased.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_transform::prelude::Transform;
use disqualified::ShortName;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Inbox, Ledger, StateId};
use crate::components::{Collider, Piece};
use crate::sync::{Moving, Rolling};

/// Large shapes by their hash. They are stored apart from the entities that use them.
pub(crate) type Shapes = BTreeMap<u64, Collider>;
/// Names the state entities on which a kind was written since the world's last change tick.
pub(super) type Watcher = Box<dyn FnMut(&World, &mut dyn FnMut(Entity)) + Send + Sync>;
/// Puts a decoded value on an entity.
type Put = Box<dyn FnOnce(&mut World, Entity)>;
type Encode = fn(&World, Entity, &mut Mapper) -> Result<Option<Value>, String>;
type Decode = fn(&[u8], &mut Mapper, &dyn Fn(u64) -> Option<Collider>) -> Result<Put, String>;

/// When a kind is state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Always: an entity that has it is state.
    Anchor,
    /// On an entity that is state for another reason.
    Passive,
    /// Likewise, but not while the engine writes it.
    Motion,
    Resource,
}

/// What the engine must learn when a kind changes.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Effect {
    None,
    /// The entity's body or joint is described anew.
    Describe,
    /// So is all that is below the entity.
    DescribeAll,
    /// And the bodies among that are moved.
    MoveAll,
}

/// One encoded component.
#[derive(Clone, Default)]
pub(super) struct Value {
    pub bytes: Vec<u8>,
    /// The entities that it refers to.
    pub references: Vec<Entity>,
    /// The large shape whose hash it holds.
    pub shape: Option<Collider>,
}

/// Translates the entities in a value, and notes which it met.
pub(super) struct Mapper<'a> {
    translate: &'a dyn Fn(Entity) -> Option<Entity>,
    met: Vec<Entity>,
}

impl<'a> Mapper<'a> {
    pub fn new(translate: &'a dyn Fn(Entity) -> Option<Entity>) -> Self {
        Self { translate, met: Vec::new() }
    }
}

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.met.push(source);
        (self.translate)(source).unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

#[derive(Clone)]
pub(crate) struct Kind {
    /// Its key in a snapshot: the type's name without its path.
    pub(super) name: Arc<str>,
    type_id: TypeId,
    pub(super) role: Role,
    pub(super) effect: Effect,
    /// Like `ChildOf`, it lists its entity on another.
    pub(super) is_relationship: bool,
    encode: Encode,
    pub(super) decode: Decode,
    pub(super) remove: fn(&mut World, Entity),
}

impl Kind {
    pub fn component<C>(world: &mut World, role: Role, effect: Effect)
    where
        C: Component + Clone + Serialize + DeserializeOwned,
    {
        let encode: Encode = |world, entity, mapper| encode(world.get::<C>(entity), mapper);
        let decode: Decode = |bytes, mapper, _| Ok(put(decode::<C>(bytes, mapper)?));
        Self::custom::<C>(world, role, effect, encode, decode);
    }

    pub fn resource<R: Resource + Clone + Serialize + DeserializeOwned>(world: &mut World) {
        let kind = Self {
            name: ShortName::of::<R>().to_string().into(),
            type_id: TypeId::of::<R>(),
            role: Role::Resource,
            effect: Effect::None,
            is_relationship: false,
            encode: |world, _, mapper| encode(world.get_resource::<R>(), mapper),
            decode: |bytes, mapper, _| {
                let resource = decode::<R>(bytes, mapper)?;
                Ok(Box::new(|world, _| world.insert_resource(resource)))
            },
            remove: |world, _| drop(world.remove_resource::<R>()),
        };
        let watch = |world: &World, written: &mut dyn FnMut(Entity)| {
            if !world.contains_resource::<R>() || world.is_resource_changed::<R>() {
                written(Entity::PLACEHOLDER);
            }
        };
        kind.add_to(world, type_name::<R>(), Box::new(watch));
    }

    /// Bevy's own marker, which has no serde form.
    pub fn disabled(world: &mut World) {
        let encode: Encode =
            |world, entity, _| world.get::<Disabled>(entity).map(|_| to_value(&true)).transpose();
        let decode: Decode = |_, _, _| Ok(put(Disabled));
        Self::custom::<Disabled>(world, Role::Passive, Effect::DescribeAll, encode, decode);
    }

    pub fn collider(world: &mut World) {
        #[derive(Serialize, Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Hash(u64),
            Pieces(Vec<Piece>),
        }
        let encode: Encode = |world, entity, _| {
            let Some(collider) = world.get::<Collider>(entity) else { return Ok(None) };
            Ok(Some(match collider.hash_if_large() {
                Some(hash) => Value { shape: Some(collider.clone()), ..to_value(&hash)? },
                None => to_value(&collider.pieces())?,
            }))
        };
        let decode: Decode = |bytes, _, shape| match from_cbor(bytes)? {
            Stored::Hash(hash) => Ok(put(shape(hash).ok_or("its shape is missing")?)),
            Stored::Pieces(pieces) => Ok(put(Collider::from_pieces(pieces))),
        };
        Self::custom::<Collider>(world, Role::Anchor, Effect::Describe, encode, decode);
    }

    fn custom<C: Component>(
        world: &mut World,
        role: Role,
        effect: Effect,
        encode: Encode,
        decode: Decode,
    ) {
        let kind = Self {
            name: ShortName::of::<C>().to_string().into(),
            type_id: TypeId::of::<C>(),
            role,
            effect,
            is_relationship: C::relationship_accessor().is_some(),
            encode,
            decode,
            remove: |world, entity| {
                if world.get::<C>(entity).is_some() {
                    world.entity_mut(entity).remove::<C>();
                }
            },
        };
        let watcher = match role {
            Role::Motion => watcher::<C, Without<Moving>>(world),
            _ => watcher::<C, ()>(world),
        };
        let Some(index) = kind.add_to(world, type_name::<C>(), watcher) else { return };
        world.add_observer(move |on: On<Remove, C>, mut inbox: ResMut<Inbox>| {
            inbox.removals.push((on.entity, index));
        });
        if role == Role::Anchor {
            let mut present = world.query_filtered::<Entity, (With<C>, Allow<Disabled>)>();
            let present: Vec<_> = present.iter(world).collect();
            world.resource_mut::<Inbox>().arrivals.extend(present);
            world.add_observer(|on: On<Add, C>, mut inbox: ResMut<Inbox>| {
                inbox.arrivals.push(on.entity);
            });
        }
    }

    /// Gives its index, unless it was there already. The second type of one name keeps its path.
    fn add_to(mut self, world: &mut World, path: &str, watcher: Watcher) -> Option<usize> {
        let ledger = world.resource_mut::<Ledger>().into_inner();
        let kinds = Arc::make_mut(&mut ledger.kinds);
        if kinds.iter().any(|kind| kind.type_id == self.type_id) {
            return None;
        } else if kinds.iter().any(|kind| kind.name == self.name) {
            self.name = path.into();
        }
        kinds.push(self);
        ledger.watchers.push(watcher);
        Some(kinds.len() - 1)
    }

    /// Whether it is state on this entity now. The placeholder stands for the resources.
    pub(super) fn applies_to(&self, world: &World, entity: Entity) -> bool {
        match self.role {
            Role::Resource => entity == Entity::PLACEHOLDER,
            _ if entity == Entity::PLACEHOLDER => false,
            Role::Motion => {
                let is_transform = self.type_id == TypeId::of::<Transform>();
                world.get::<Moving>(entity).is_none()
                    && !(is_transform && world.get::<Rolling>(entity).is_some())
            }
            Role::Anchor | Role::Passive => true,
        }
    }

    /// `None` if the entity lacks it.
    pub(super) fn encode(
        &self,
        world: &World,
        entity: Entity,
        stored: &dyn Fn(Entity) -> Option<Entity>,
    ) -> Result<Option<Value>, String> {
        if !self.applies_to(world, entity) {
            return Ok(None);
        }
        let mut mapper = Mapper::new(stored);
        let value = (self.encode)(world, entity, &mut mapper)
            .map_err(|cause| format!("`{}` cannot be serialized: {cause}", self.name))?;
        Ok(value.map(|value| Value { references: mapper.met, ..value }))
    }
}

fn watcher<C: Component, F: QueryFilter + 'static>(world: &mut World) -> Watcher {
    let mut query =
        world.query_filtered::<Entity, (Changed<C>, With<StateId>, Allow<Disabled>, F)>();
    Box::new(move |world, written| query.iter(world).for_each(written))
}

fn put(component: impl Component) -> Put {
    Box::new(|world, entity| {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(component);
        }
    })
}

fn encode<C: Component + Clone + Serialize>(
    value: Option<&C>,
    mapper: &mut Mapper,
) -> Result<Option<Value>, String> {
    let Some(mut value) = value.cloned() else { return Ok(None) };
    C::map_entities(&mut value, mapper);
    to_value(&value).map(Some)
}

fn decode<C: Component + DeserializeOwned>(bytes: &[u8], mapper: &mut Mapper) -> Result<C, String> {
    let mut value = from_cbor(bytes)?;
    C::map_entities(&mut value, mapper);
    Ok(value)
}

fn to_value(value: &impl Serialize) -> Result<Value, String> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(|cause| cause.to_string())?;
    Ok(Value { bytes, ..Value::default() })
}

pub(super) fn from_cbor<T: DeserializeOwned>(bytes: impl std::io::Read) -> Result<T, String> {
    ciborium::from_reader(bytes).map_err(|cause| cause.to_string())
}
