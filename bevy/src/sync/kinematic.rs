//! What a write to the `Transform` of a kinematic body does.
//!
//! Such a body is moved either by its velocity or by its `Transform`. The second kind is *driven*: it
//! travels to each new pose, and so pushes and carries others. The first kind is teleported, since
//! driving it would replace its velocity.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use bevy_ecs::prelude::*;
use samestep::{Body, BodyId, BodyKind, ExactPose, Pose, Vec3};
use serde::{Deserialize, Serialize};

use super::{Scope, has, is_paused, push, with_engine};

/// In m/s. A faster move is a respawn, which must not bat away all that lies between.
const MAX_DRIVEN_SPEED: f32 = 100.0;

/// The body's velocity is only that of its last drive, and not one that the game gave it.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Driven;

/// The bodies that are driven between ticks, as by `Update` or an animation.
///
/// Frames do not line up with ticks, so going all the way in each tick would jerk and shed the load.
/// A tick goes only its share of the time that the frame has left, which gives an even speed.
/// Meanwhile the `Transform` keeps the target, or the next frame's `+=` would lose the rest.
#[derive(Resource, Default)]
pub(crate) struct Animated {
    targets: BTreeMap<BodyId, Target>,
    /// While a frame's edits are taken, its time after this tick, in ticks.
    overstep: f32,
    is_mid_frame: bool,
}

struct Target {
    pose: ExactPose,
    /// Whether it is of this frame. If not, this tick goes all the way.
    is_new: bool,
    is_reached: bool,
}

impl Animated {
    pub(super) fn target(&self, id: BodyId) -> Option<Pose> {
        self.targets.get(&id).map(|target| target.pose.rounded())
    }

    pub(super) fn forget(&mut self, id: BodyId) {
        self.targets.remove(&id);
    }

    fn drive(&mut self, engine: &mut samestep::World) {
        let overstep = take(&mut self.overstep);
        let is_mid_frame = replace(&mut self.is_mid_frame, overstep >= 1.0);
        self.targets.values_mut().for_each(|target| target.is_new &= is_mid_frame);
        for body in engine.awake_bodies() {
            let target = |pose| (body.id(), Target { pose, is_new: true, is_reached: false });
            self.targets.extend(body.pending_target().map(target));
        }
        self.targets.retain(|&id, target| {
            let Ok(mut body) = engine.body_mut(id) else { return false };
            let next = match target.is_new && overstep > 0.0 {
                true => body.get().exact_pose().interpolate(target.pose, 1.0 / (1.0 + overstep)),
                false => target.pose,
            };
            // It may have ceased to be kinematic.
            !replace(&mut target.is_reached, !target.is_new) && body.drive_to(next).is_ok()
        });
    }
}

/// Takes the edits that were made since the last tick. `overstep` more ticks of time have passed.
pub(crate) fn push_frame(world: &mut World, overstep: f32) {
    world.resource_mut::<Animated>().overstep = overstep;
    push(world, Scope::Changed);
    with_engine(world, |world, engine| world.resource_mut::<Animated>().drive(engine));
}

/// Whether a body travels to a new pose, or else is teleported.
pub(super) fn travels(
    world: &World,
    entity: Entity,
    body: Body,
    to: ExactPose,
    tick_rate: u32,
) -> bool {
    let ticks = 1.0 + world.resource::<Animated>().overstep;
    let is_still = [body.linear_velocity(), body.angular_velocity()] == [Vec3::ZERO; 2];
    let reach = MAX_DRIVEN_SPEED * ticks / tick_rate as f32;
    body.kind() == BodyKind::Kinematic
        && body.is_in_play()
        && !is_paused(world)
        && (is_still || has::<Driven>(world, entity))
        && (to.position - body.exact_position()).length() <= reach
}
