//! How a bad value is reported.

use std::fmt::Display;

use bevy_ecs::prelude::*;

/// A value that was refused, or an edit that was undone. It is also logged.
///
/// The simulation keeps what it had. A refused component stays on its entity, and is tried again
/// when it changes. A refused pose or velocity goes back to the body's.
#[derive(Message, Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct PhysicsError {
    /// The entity that is at fault, unless a resource is.
    pub entity: Option<Entity>,
    /// The entity's name, the cause, and what would be accepted.
    pub message: String,
}

pub(crate) fn report(world: &mut World, entity: impl Into<Option<Entity>>, cause: impl Display) {
    let entity = entity.into();
    let message = match entity.map(|entity| (entity, world.get::<Name>(entity))) {
        Some((entity, Some(name))) => format!("entity {entity} ({:?}): {cause}", name.as_str()),
        Some((entity, None)) => format!("entity {entity}: {cause}"),
        None => cause.to_string(),
    };
    tracing::error!("{message}");
    world.write_message(PhysicsError { entity, message });
}
