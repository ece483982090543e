//! Hands forces, impulses and controls to the engine.

use std::mem::take;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use samestep::{BodyId, Error};

use super::{BodyLink, Links, in_order, is_paused};
use crate::components::{Push, Pushes, VehicleControls, WantedVelocity};
use crate::error::report;
use crate::frame::to_bevy;

/// The engine passes over controls that it has already. Refused ones are let go.
pub(super) fn push_controls(world: &mut World, engine: &mut samestep::World) {
    type Controlled = (With<BodyLink>, Or<(With<WantedVelocity>, With<VehicleControls>)>);
    let mut controlled = world.query_filtered::<Entity, Controlled>();
    for entity in in_order(world, controlled.iter(world)) {
        let Some(id) = world.resource::<Links>().body_id(entity) else { continue };
        if let (Some(&WantedVelocity(new)), Ok(mut character)) =
            (world.get(entity), engine.character_mut(id))
            && let Err(cause) = character.set_wanted_velocity(new.to_array())
        {
            world
                .entity_mut(entity)
                .insert(WantedVelocity(to_bevy(character.get().wanted_velocity())));
            report(world, entity, cause);
        }
        if let (Some(&new), Ok(mut vehicle)) =
            (world.get::<VehicleControls>(entity), engine.vehicle_mut(id))
            && let Err(cause) = vehicle.set_controls(new.into())
        {
            world.entity_mut(entity).insert(VehicleControls::default());
            report(world, entity, cause);
        }
    }
}

pub(super) fn push_forces(world: &mut World, engine: &mut samestep::World) {
    let (pushed, is_paused) = (pushed(world), is_paused(world));
    for entity in in_order(world, pushed) {
        let mut pushes =
            world.get_mut::<Pushes>(entity).map(|mut it| take(&mut it.list)).unwrap_or_default();
        let Some(id) = world.resource::<Links>().body_id(entity) else { continue };
        // In the engine they would add up until the pause ends.
        pushes.retain(|it| {
            !(is_paused && matches!(it, Push::Force(_) | Push::ForceAt(..) | Push::Torque(_)))
        });
        pushes.sort_by_key(Push::key);
        for push in pushes {
            apply(engine, id, push).unwrap_or_else(|cause| report(world, entity, cause));
        }
    }
}

/// Returns the entities that had any.
pub(crate) fn discard_pushes(world: &mut World) -> Vec<Entity> {
    let pushed = pushed(world);
    pushed.iter().for_each(|&entity| _ = world.entity_mut(entity).insert(Pushes::default()));
    pushed
}

fn pushed(world: &mut World) -> Vec<Entity> {
    let mut all = world.query_filtered::<(Entity, &Pushes), Allow<Disabled>>();
    all.iter(world)
        .filter(|(_, pushes)| !pushes.list.is_empty())
        .map(|(entity, _)| entity)
        .collect()
}

fn apply(engine: &mut samestep::World, id: BodyId, push: Push) -> Result<(), Error> {
    let mut body = engine.body_mut(id)?;
    match push {
        Push::Jump(speed) => engine.character_mut(id)?.jump(speed),
        Push::Impulse(impulse) => body.apply_impulse(impulse.to_array()),
        Push::ImpulseAt(impulse, at) => body.apply_impulse_at(impulse.to_array(), at.to_array()),
        Push::AngularImpulse(impulse) => body.apply_angular_impulse(impulse.to_array()),
        Push::Force(force) => body.apply_force(force.to_array()),
        Push::ForceAt(force, at) => body.apply_force_at(force.to_array(), at.to_array()),
        Push::Torque(torque) => body.apply_torque(torque.to_array()),
    }
}
