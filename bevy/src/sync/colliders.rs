//! Gathers a body's colliders and wheels from its entity and those below.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use samestep::{BodyDef, BodyMut, Pose, Settings, Shape};

use super::{has, in_order, subtree};
use crate::components::*;
use crate::frame::{Frame, lineage, to_engine};

/// The entity that is at fault, and why.
pub(super) type Fault = (Entity, String);

#[derive(Default)]
pub(super) struct Parts {
    pub colliders: Vec<samestep::Collider>,
    /// Of each collider.
    pub entities: Vec<Entity>,
    pub wheels: Vec<samestep::Wheel>,
    pub wheel_entities: Vec<Entity>,
}

impl Parts {
    pub fn of(world: &World, body: Entity) -> Result<Self, Fault> {
        let is_rigid = has::<RigidBody>(world, body);
        let mut entities = subtree(world, body, |it| is_rigid && !has::<RigidBody>(world, it));
        entities.retain(|&entity| entity == body || !has::<Disabled>(world, entity));
        let mut entities = in_order(world, entities);
        if has::<Character>(world, body) {
            // It walks with its first collider.
            entities.sort_by_key(|&entity| has::<Sensor>(world, entity));
        }
        let (mut parts, scale) = (Self::default(), Frame::scaling(Frame::of(world, body).scale));
        for entity in entities {
            if let Some(wheel) = world.get::<Wheel>(entity).filter(|_| entity != body) {
                parts.wheels.push(wheel.0);
                parts.wheel_entities.push(entity);
            } else if let Some(collider) = world.get::<Collider>(entity)
                && !has::<ColliderDisabled>(world, entity)
            {
                let frame =
                    scale.then_all(world, lineage(world, entity).take_while(|&it| it != body));
                for (pose, shape) in &*collider.shapes(frame.scale).map_err(|it| (entity, it))? {
                    parts.colliders.push(dress(world, [entity, body], shape, frame.pose, *pose));
                    parts.entities.push(entity);
                }
            }
        }
        Ok(parts)
    }

    /// The part that the engine refuses for the same cause on a body of its own, if there is one. So an
    /// error can name a child, and not just its body.
    pub fn culprit(&self, body: &BodyDef, cause: &samestep::Error) -> Option<Entity> {
        let mut scratch = samestep::World::new(Settings::default()).ok()?;
        let colliders = self.colliders.iter().map(|it| body.clone().collider(it.clone()));
        let wheels = self.wheels.iter().map(|&wheel| body.clone().wheel(wheel));
        let mut alone =
            colliders.chain(wheels).zip(self.entities.iter().chain(&self.wheel_entities));
        alone.find_map(|(def, &entity)| (scratch.add_body(def).err()? == *cause).then_some(entity))
    }

    /// Replaces a body's colliders, which were those of the `old` entities.
    pub fn set_colliders(&self, body: &mut BodyMut, old: &[Entity]) -> Result<(), samestep::Error> {
        let same = old.iter().zip(&self.entities).take_while(|(old, new)| old == new).count();
        let is_shifted = same < old.len().min(self.entities.len());
        if is_shifted || body.get().colliders() != self.colliders {
            body.set_colliders(self.colliders.clone())?;
        }
        if is_shifted {
            // Contacts stay with an index, so end those of the indices that another entity has now.
            let kept = same.max(body.get().character().is_some().into());
            body.set_colliders(self.colliders[..kept].to_vec())?;
            body.set_colliders(self.colliders.clone())?;
        }
        Ok(())
    }
}

/// A component of the collider's entity, or else of its body's.
fn inherited<C: Component + Copy>(world: &World, entities: [Entity; 2]) -> Option<C> {
    entities.into_iter().find_map(|entity| world.get(entity)).copied()
}

fn dress(
    world: &World,
    entities: [Entity; 2],
    shape: &Shape,
    frame: Pose,
    pose: Pose,
) -> samestep::Collider {
    let mut it = samestep::Collider::new(shape.clone());
    it.pose = if pose == Pose::IDENTITY { frame } else { frame * pose };
    it.sensor = has::<Sensor>(world, entities[0]);
    if let Some(friction) = inherited::<Friction>(world, entities) {
        it.material.static_friction = friction.static_coefficient;
        it.material.dynamic_friction = friction.dynamic_coefficient;
        it.material.friction_combine = friction.combine_rule;
    }
    if let Some(restitution) = inherited::<Restitution>(world, entities) {
        it.material.restitution = restitution.coefficient;
        it.material.restitution_combine = restitution.combine_rule;
    }
    if let Some(RollingResistance(resistance)) = inherited(world, entities) {
        it.material.rolling_resistance = resistance;
    }
    if let Some(ColliderDensity(density)) = inherited(world, entities) {
        it.density = density;
    }
    if let Some(layers) = inherited::<CollisionLayers>(world, entities) {
        it.filter = layers.into();
    }
    if let Some(SurfaceVelocity(velocity)) = inherited(world, entities) {
        it.surface_velocity = to_engine(velocity);
    }
    it
}
