//! What of the ECS is state, and how it is numbered, watched, saved and put back.
//!
//! The [`Ledger`] keeps every state component in encoded form. Bevy's change detection only says
//! where to look: a component has changed when its bytes have. So a write of an equal value is no
//! edit, and neither is a rollback's own writing. The same bytes, put end to end, are a match's
//! snapshot. In them an entity goes by its [`StateId`], never by its `Entity`.

mod kind;
mod ledger;
mod numbering;
mod restore;
mod snapshot;

use std::fmt;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use serde::{Deserialize, Serialize};

pub(crate) use self::kind::{Effect, Kind, Role, Shapes};
pub(crate) use self::ledger::{Change, Ledger};
pub(crate) use self::restore::{Parked, Turnover};
pub(crate) use self::snapshot::check;

/// The number of an entity that is state. It is the same on every peer, unlike its `Entity`.
///
/// The plugin adds it at the end of the tick that spawned the entity. Where the order of a loop
/// matters, use `query.iter().sort::<&StateId>()`.
#[derive(
    Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[component(immutable, clone_behavior = Ignore, on_remove = note_death)]
pub struct StateId(u32);

impl StateId {
    /// The resources are kept as if they were an entity's components.
    const RESOURCES: Self = Self(0);
    /// An id is stored as the bits of an `Entity`, of which 0 are invalid and 1 the placeholder.
    const FIRST: Self = Self(2);

    /// What a desync calls the entity.
    pub(crate) fn label(self, name: Option<&Name>) -> String {
        name.map_or_else(|| self.to_string(), |name| format!("{} {self}", name.as_str()))
    }

    fn stored(self) -> Entity {
        Entity::try_from_bits(self.0.into()).unwrap_or(Entity::PLACEHOLDER)
    }

    fn from_stored(entity: Entity) -> Self {
        Self(entity.to_bits() as u32)
    }
}

impl fmt::Display for StateId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// What hooks and observers have seen since the ledger last looked.
#[derive(Resource, Default)]
struct Inbox {
    /// In the order in which they were spawned.
    arrivals: Vec<Entity>,
    /// With the index of the kind.
    removals: Vec<(Entity, usize)>,
    deaths: Vec<Entity>,
}

fn note_death(mut world: DeferredWorld, context: HookContext) {
    world.resource_mut::<Inbox>().deaths.push(context.entity);
}

pub(crate) fn init(world: &mut World) {
    world.register_disabling_component::<Parked>();
    world.init_resource::<Inbox>();
    world.init_resource::<Ledger>();
}

/// Brings the ledger up to date, and says what differs.
pub(crate) fn capture(world: &mut World) -> Vec<Change> {
    world.resource_scope(|world, mut ledger: Mut<Ledger>| ledger.capture(world))
}
