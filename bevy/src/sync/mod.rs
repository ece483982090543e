//! Carries edits from the ECS to the engine, and motion back.
//!
//! The engine's results depend on the order of the calls that it gets, so all are made in the order
//! of [`StateId`]s. A setter is called only with a value that the engine lacks, since it wakes.

mod bodies;
mod colliders;
mod dirty;
mod joints;
mod kinematic;
mod links;
mod motion;
mod pushes;
mod stirring;
mod wheels;

use std::mem::take;

use bevy_ecs::prelude::*;

use self::dirty::Dirty;
pub(crate) use self::kinematic::{Animated, Driven, push_frame};
pub(crate) use self::links::{BodyLink, JointLink, Links, Moving, detach};
pub(crate) use self::motion::{Edits, pull, show};
pub(crate) use self::pushes::discard_pushes;
pub(crate) use self::stirring::Stirring;
pub(crate) use self::wheels::Rolling;
use crate::error::report;
use crate::frame::{to_bevy, to_engine};
use crate::state::{StateId, capture};
use crate::{Gravity, PhysicsPaused};

/// The engine's world. While a match is open, that is here only during its ticks.
#[derive(Resource)]
pub(crate) struct Engine(pub samestep::World);

/// Which entities to look at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Changed,
    /// For an engine that is new.
    All,
}

/// Makes the engine agree with the ECS.
pub(crate) fn push(world: &mut World, scope: Scope) {
    #[cfg(feature = "collider-from-mesh")]
    crate::mesh::construct_colliders(world);
    let changes = capture(world);
    let dirty = Dirty::find(world, &changes, scope);
    let has_unmarked = with_engine(world, |world, engine| {
        set_gravity(world, engine);
        remove_orphans(world, engine);
        let mut relinked = Vec::new();
        for &entity in &dirty.bodies {
            if bodies::sync(world, engine, entity) {
                relinked.push(entity);
            }
        }
        joints::sync_all(world, engine, &dirty.joints, &relinked);
        motion::complete(world);
        let has_unmarked = motion::push_velocities(world, engine);
        dirty.moved.iter().for_each(|&entity| motion::push_pose(world, engine, entity));
        pushes::push_controls(world, engine);
        pushes::push_forces(world, engine);
        has_unmarked
    });
    if wheels::mark(world) || has_unmarked || !dirty.is_empty() {
        // The links and marks that were just written are no edits.
        capture(world);
    }
}

/// Steps unless physics is paused, and shows the result. Returns whether it stepped.
pub(crate) fn step(world: &mut World, edits: Edits) -> bool {
    let steps = !is_paused(world);
    with_engine(world, |world, engine| {
        let mut stirring = world.resource_mut::<Stirring>();
        stirring.before_step(engine);
        if steps {
            engine.step();
            stirring.after_step(engine);
        }
        pull(world, engine, edits);
    });
    steps
}

pub(crate) fn with_engine<T>(
    world: &mut World,
    work: impl FnOnce(&mut World, &mut samestep::World) -> T,
) -> T {
    world.resource_scope(|world, mut engine: Mut<Engine>| work(world, &mut engine.0))
}

pub(crate) fn is_paused(world: &World) -> bool {
    world.get_resource::<PhysicsPaused>().is_some_and(|paused| paused.0)
}

fn set_gravity(world: &mut World, engine: &mut samestep::World) {
    let Some(&Gravity(gravity)) = world.get_resource() else { return };
    let mut settings = *engine.settings();
    settings.gravity = to_engine(gravity);
    if let Err(cause) = engine.set_settings(settings) {
        report(world, None, cause);
        world.insert_resource(Gravity(to_bevy(engine.settings().gravity)));
    }
}

/// A joint may have gone with its body, so a failure means nothing.
fn remove_orphans(world: &mut World, engine: &mut samestep::World) {
    let mut links = world.resource_mut::<Links>();
    let (mut joints, mut bodies) = (take(&mut links.orphan_joints), take(&mut links.orphan_bodies));
    joints.sort();
    bodies.sort();
    joints.into_iter().for_each(|id| _ = engine.remove_joint(id));
    bodies.into_iter().for_each(|id| _ = engine.remove_body(id));
}

/// The entities that are state, once each, in the order of their ids.
fn in_order(world: &World, entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
    let numbered = |entity| Some((*world.get::<StateId>(entity)?, entity));
    let mut entities: Vec<_> = entities.into_iter().filter_map(numbered).collect();
    entities.sort();
    entities.dedup();
    entities.into_iter().map(|(_, entity)| entity).collect()
}

/// An entity and the state entities below it, leaving out each that `enter` refuses with all below it.
fn subtree(world: &World, root: Entity, mut enter: impl FnMut(Entity) -> bool) -> Vec<Entity> {
    let (mut found, mut next) = (vec![root], 0);
    while let Some(&parent) = found.get(next) {
        let children = world.get::<Children>(parent).into_iter().flatten().copied();
        found.extend(children.filter(|&it| it != root && has::<StateId>(world, it) && enter(it)));
        next += 1;
    }
    found
}

fn has<C: Component>(world: &World, entity: Entity) -> bool {
    world.get::<C>(entity).is_some()
}
