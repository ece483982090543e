//! Poses and velocities, which the engine owns.
//!
//! A `Transform` has less precision than the engine's pose, and between ticks it holds a pose that is
//! interpolated. So it must never be copied back as a whole. [`Shown`] remembers what the plugin
//! last wrote, and only a number that differs from that is an edit. An edit that is made between
//! ticks stays in the component until the next one.

use std::mem::take;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::Transform;
use samestep::{Body, BodyId, ExactPose, Pose};

use super::{
    Animated, BodyLink, Driven, Links, Moving, Stirring, has, in_order, kinematic, wheels,
};
use crate::components::{AngularVelocity, Ground, LinearVelocity, RigidBody, Touch};
use crate::error::report;
use crate::frame::{self, Frame, lineage, to_bevy};

/// The values that the plugin last wrote to an entity, or took from it.
#[derive(Component, Default)]
pub(crate) struct Shown {
    pub transform: Transform,
    pub linear: Vec3,
    pub angular: Vec3,
    /// Under another parent the whole `Transform` means something else, and so is an edit.
    pub parent: Option<Entity>,
    /// For a child, its parent's frame and its own pose in that, at the last tick. If the frame is
    /// another now, the parent was moved and will take the body along.
    pub seat: Option<(Frame, Pose)>,
    /// Whether it is shown in that seat, and so away from where the engine has it.
    pub is_taken_along: bool,
}

type Motion<'a> = (&'a BodyLink, &'a mut Shown, &'a mut LinearVelocity, &'a mut AngularVelocity);

/// What becomes of edits that the engine has not had yet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edits {
    Keep,
    Overwrite,
}

impl Edits {
    /// What a component is to hold if the engine has `new`. It also updates `shown`.
    fn merge<T: Copy + AsRef<[f32; N]>, const N: usize>(self, held: T, shown: &mut T, new: T) -> T {
        if self == Self::Keep && differs(held.as_ref(), shown.as_ref()) {
            return held;
        }
        *shown = new;
        new
    }

    /// The same for each axis by itself.
    fn merge_axes(self, held: Vec3, shown: &mut Vec3, new: Vec3) -> Vec3 {
        let merge = |axis: usize| {
            if self == Self::Keep && differs(&[held[axis]], &[shown[axis]]) {
                return held[axis];
            }
            shown[axis] = new[axis];
            new[axis]
        };
        [0, 1, 2].map(merge).into()
    }
}

/// The two zeros are alike, and so is a NaN to itself.
fn differs<const N: usize>(a: &[f32; N], b: &[f32; N]) -> bool {
    a.iter().zip(b).any(|(a, b)| a != b && a.to_bits() != b.to_bits())
}

/// The moving bodies whose pose was written, and those whose scale was.
pub(super) fn edited_transforms(world: &mut World) -> (Vec<Entity>, Vec<Entity>) {
    type Bodies<'w, 's> = Query<'w, 's, (Entity, &'static Transform, &'static mut Shown), Written>;
    type Written = (Changed<Transform>, With<Moving>, Allow<Disabled>);
    let system = |mut bodies: Bodies| {
        let (mut posed, mut rescaled) = (Vec::new(), Vec::new());
        for (entity, new, mut shown) in &mut bodies {
            let old = std::mem::replace(&mut shown.transform, *new);
            if (new.translation, new.rotation) != (old.translation, old.rotation) {
                posed.push(entity);
            }
            if differs(new.scale.as_ref(), old.scale.as_ref()) {
                rescaled.push(entity);
            }
        }
        (posed, rescaled)
    };
    world.run_system_cached(system).unwrap_or_default()
}

/// Moves a body to where its `Transform` is. An axis that agrees already keeps its precision.
pub(super) fn push_pose(world: &mut World, engine: &mut samestep::World, entity: Entity) {
    let (id, tick_rate) = (world.resource::<Links>().body_id(entity), engine.settings().tick_rate);
    let Some(Ok(mut body)) = id.map(|id| engine.body_mut(id)) else { return };
    world.resource_mut::<Animated>().forget(body.get().id());
    let parent = world.get(entity).map(ChildOf::parent);
    let local = world.get::<Transform>(entity).map(|&it| Frame::from(it).pose);
    let seat = parent.map(|parent| Frame::of(world, parent)).zip(local);
    if let Some(mut shown) = world.get_mut::<Shown>(entity) {
        (shown.parent, shown.seat) = (parent, seat);
    }
    let (old, Pose { position, rotation }) =
        (body.get().exact_pose(), Frame::of(world, entity).pose);
    let (exact, rounded) = (old.position.to_array(), old.position.rounded());
    let axis = |axis: usize| {
        if position[axis] == rounded[axis] { exact[axis] } else { position[axis].into() }
    };
    let new = ExactPose::new(samestep::ExactPoint::from([0, 1, 2].map(axis)), rotation);
    let outcome = if kinematic::travels(world, entity, body.get(), new, tick_rate) {
        world.entity_mut(entity).insert_if_new(Driven);
        body.drive_to(new)
    } else if new == old {
        Ok(())
    } else {
        body.set_pose(new)
    };
    if let Err(cause) = outcome {
        report(world, entity, cause);
        // So that the refused numbers, which may be NaN, are not taken for a new edit.
        write_pose(world, entity, old.rounded(), Edits::Overwrite, true);
    }
}

/// Gives a moving body back any part of its motion that was removed, as a restore would.
pub(super) fn complete(world: &mut World) {
    type Lacking = Or<(Without<Transform>, Without<LinearVelocity>, Without<AngularVelocity>)>;
    let mut bodies =
        world.query_filtered::<(Entity, &Shown), (With<Moving>, Lacking, Allow<Disabled>)>();
    let motion =
        |it: &Shown| (it.transform, LinearVelocity(it.linear), AngularVelocity(it.angular));
    for (entity, motion) in
        Vec::from_iter(bodies.iter(world).map(|(it, shown)| (it, motion(shown))))
    {
        world.entity_mut(entity).insert_if_new(motion);
    }
}

/// Returns whether any body ceased to be [`Driven`].
pub(super) fn push_velocities(world: &mut World, engine: &mut samestep::World) -> bool {
    type Bodies = (Entity, &'static Shown, &'static LinearVelocity, &'static AngularVelocity);
    type Written = Or<(Changed<LinearVelocity>, Changed<AngularVelocity>, Changed<Moving>)>;
    let system = |bodies: Query<Bodies, (Written, With<Moving>, Allow<Disabled>)>| {
        let edited = bodies.iter().filter(|(_, old, v, w)| (v.0, w.0) != (old.linear, old.angular));
        edited.map(|(entity, ..)| entity).collect::<Vec<_>>()
    };
    let edited: Vec<_> = world.run_system_cached(system).unwrap_or_default();
    let mut has_unmarked = false;
    for entity in in_order(world, edited) {
        let mut it = world.entity_mut(entity);
        let was_driven = it.take::<Driven>().is_some();
        has_unmarked |= was_driven;
        let Ok((link, mut shown, mut linear, mut angular)) = it.get_components_mut::<Motion>()
        else {
            continue;
        };
        let Ok(mut body) = engine.body_mut(link.id) else { continue };
        let mut outcome = Ok(());
        if was_driven {
            outcome = body.set_linear_velocity([0.0; 3]).and(body.set_angular_velocity([0.0; 3]));
        }
        if linear.0 != shown.linear {
            outcome = outcome.and(body.set_linear_velocity(linear.to_array()));
        }
        if angular.0 != shown.angular {
            outcome = outcome.and(body.set_angular_velocity(angular.to_array()));
        }
        pull_velocities(body.get(), &mut shown, (&mut linear, &mut angular), Edits::Overwrite);
        world.resource_mut::<Animated>().forget(body.get().id());
        outcome.unwrap_or_else(|cause| report(world, entity, cause));
    }
    has_unmarked
}

fn pull_velocities(
    body: Body,
    shown: &mut Shown,
    (linear, angular): (&mut Mut<LinearVelocity>, &mut Mut<AngularVelocity>),
    edits: Edits,
) {
    let new = edits.merge_axes(linear.0, &mut shown.linear, to_bevy(body.linear_velocity()));
    write(linear, LinearVelocity(new), |it| it.to_array());
    let new = edits.merge_axes(angular.0, &mut shown.angular, to_bevy(body.angular_velocity()));
    write(angular, AngularVelocity(new), |it| it.to_array());
}

/// Marks the component as changed only if it is. Rules can tell the two zeros apart, so bits count.
fn write<C, const N: usize>(held: &mut Mut<C>, new: C, numbers: fn(&C) -> [f32; N]) {
    if numbers(held).map(f32::to_bits) != numbers(&new).map(f32::to_bits) {
        **held = new;
    }
}

/// Writes all that the engine owns as it is at its tick: poses, velocities, ground and wheels.
pub(crate) fn pull(world: &mut World, engine: &samestep::World, edits: Edits) {
    let bodies = write_roots(world, edits, |id| engine.body(id).ok().map(Body::pose));
    let bodies = bodies.into_iter().map(|(entity, pose)| (entity, Some(pose)));
    let wheels = wheels::rolling(world).into_iter().map(|entity| (entity, None));
    for (entity, pose) in parents_first(world, bodies.chain(wheels).collect()) {
        match pose {
            Some(pose) => write_pose(world, entity, pose, edits, true),
            None => wheels::pull(world, engine, entity, edits),
        }
    }

    let stirring = take(&mut *world.resource_mut::<Stirring>());
    let mut bodies = world.query_filtered::<Motion, (With<Moving>, Allow<Disabled>)>();
    for (link, mut shown, mut linear, mut angular) in bodies.iter_mut(world) {
        if (edits == Edits::Overwrite || stirring.contains(link.id))
            && let Ok(body) = engine.body(link.id)
        {
            pull_velocities(body, &mut shown, (&mut linear, &mut angular), edits);
        }
    }
    *world.resource_mut() = stirring;

    let mut characters = world.query_filtered::<Entity, (With<Ground>, Allow<Disabled>)>();
    for entity in Vec::from_iter(characters.iter(world)) {
        let ground = Ground { touch: ground(world.resource(), engine, entity) };
        world.get_mut::<Ground>(entity).map(|mut old| old.set_if_neq(ground));
    }
}

fn ground(links: &Links, engine: &samestep::World, entity: Entity) -> Option<Touch> {
    let touch = engine.character(links.body_id(entity)?).ok()?.ground()?;
    Some(Touch {
        entity: links.collider(touch.collider).unwrap_or(Entity::PLACEHOLDER),
        point: to_bevy(touch.point),
        normal: to_bevy(touch.normal),
        velocity: to_bevy(touch.velocity),
    })
}

/// Writes the `Transform` of every moving body, from the pose at which it is to be drawn.
pub(crate) fn show(world: &mut World, edits: Edits, pose_of: impl Fn(BodyId) -> Option<Pose>) {
    let children = write_roots(world, edits, pose_of);
    for (entity, pose) in parents_first(world, children) {
        write_pose(world, entity, pose, edits, false);
    }
}

/// A child's `Transform` depends on those above it.
fn parents_first<T>(world: &World, mut children: Vec<(Entity, T)>) -> Vec<(Entity, T)> {
    children.sort_by_cached_key(|&(entity, _)| lineage(world, entity).count());
    children
}

/// Writes the poses of the bodies that have no parent, and returns the others with theirs.
fn write_roots(
    world: &mut World,
    edits: Edits,
    pose_of: impl Fn(BodyId) -> Option<Pose>,
) -> Vec<(Entity, Pose)> {
    type Bodies<'a> =
        (Entity, &'a BodyLink, &'a Moving, &'a mut Transform, &'a mut Shown, Option<&'a ChildOf>);
    let animated = take(&mut *world.resource_mut::<Animated>());
    let stirring = take(&mut *world.resource_mut::<Stirring>());
    let mut children = Vec::new();
    let mut bodies = world.query_filtered::<Bodies, Allow<Disabled>>();
    for (entity, link, moving, mut transform, mut shown, child_of) in bodies.iter_mut(world) {
        let parent = child_of.map(ChildOf::parent);
        let is_still = parent.is_none() && !stirring.contains(link.id);
        if edits == Edits::Keep && (is_still || parent != shown.parent) {
            continue;
        }
        (shown.parent, shown.is_taken_along) = (parent, false);
        match animated.target(link.id).or_else(|| pose_of(link.id)) {
            Some(pose) if parent.is_some() => children.push((entity, pose)),
            Some(pose) => write_local(&mut transform, &mut shown, moving, pose, edits),
            None => {}
        }
    }
    *world.resource_mut() = animated;
    *world.resource_mut() = stirring;
    children
}

fn write_pose(world: &mut World, entity: Entity, pose: Pose, edits: Edits, is_tick: bool) {
    let frame = Frame::IDENTITY.then_all(world, lineage(world, entity).skip(1));
    // A body above also moves by physics and by interpolation, which take nothing along.
    let follows = edits == Edits::Keep
        && follows_parent(world, entity)
        && (moving_above(world, entity).next().is_none()
            || moving_above(world, entity).any(|above| is_displaced(world, above)));
    let mut entity = world.entity_mut(entity);
    let parts = entity.get_components_mut::<(&mut Transform, &mut Shown, &Moving)>();
    let Ok((mut transform, mut shown, moving)) = parts else { return };
    let seat = shown.seat.filter(|&(old, _)| follows && old != frame);
    shown.is_taken_along = seat.is_some();
    // In a match the result must follow from the engine's state alone.
    let last = shown.seat.filter(|_| edits == Edits::Keep).map(|(_, local)| local);
    let local = match (seat, frame.local_near(pose, last)) {
        (Some((_, local)), _) => local,
        (_, Some(local)) => {
            shown.seat = if is_tick { Some((frame, local)) } else { shown.seat };
            local
        }
        (_, None) => return,
    };
    write_local(&mut transform, &mut shown, moving, local, edits);
}

/// Whether an edit above a moving body moves it too. Of two that move, only kinematic ones are tied so,
/// as the limbs of an animated crane are. Others need a joint.
pub(super) fn follows_parent(world: &World, entity: Entity) -> bool {
    let is_kinematic = |it| world.get(it) == Some(&RigidBody::Kinematic);
    moving_above(world, entity).all(|above| is_kinematic(above) && is_kinematic(entity))
}

fn moving_above(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    lineage(world, entity).skip(1).filter(|&above| has::<Moving>(world, above))
}

/// Whether a body shows an edit, its own or one above it, that the engine has yet to get.
fn is_displaced(world: &World, entity: Entity) -> bool {
    let both = world.get::<Shown>(entity).zip(world.get::<Transform>(entity));
    both.is_some_and(|(shown, held)| shown.is_taken_along || shown.transform != *held)
}

fn write_local(
    held: &mut Mut<Transform>,
    shown: &mut Shown,
    moving: &Moving,
    pose: Pose,
    edits: Edits,
) {
    let (new, shown) = (frame::transform(pose, moving.scale), &mut shown.transform);
    let new = Transform {
        translation: edits.merge_axes(held.translation, &mut shown.translation, new.translation),
        rotation: edits.merge(held.rotation, &mut shown.rotation, new.rotation),
        scale: edits.merge(held.scale, &mut shown.scale, new.scale),
    };
    write_transform(held, new);
}

pub(super) fn write_transform(held: &mut Mut<Transform>, new: Transform) {
    write(held, new, |it| {
        let ([x, y, z], [i, j, k, w]) = (it.translation.to_array(), it.rotation.to_array());
        [x, y, z, i, j, k, w, it.scale.x, it.scale.y, it.scale.z]
    });
}
