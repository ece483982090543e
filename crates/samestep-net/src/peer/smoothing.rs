//! Hides corrections: a body is drawn where it seemed to be, and glides to where it is.
//!
//! A rollback gives each body the offset from its new pose to the one that was on screen. Every
//! frame then shrinks the offset by a step of implicit Euler on `d offset / dt = -offset / FADE`,
//! which cannot overshoot however long the frame is:
//!
//! ```text
//! offset = offset * FADE / (FADE + elapsed)
//! ```

use std::collections::BTreeMap;

use samestep::{BodyId, BodyKind, ExactPose, Quat, Vec3, World};

use crate::protocol::{MILLISECOND, Micros};

/// An offset shrinks to about a third in this time.
const FADE: Micros = 80 * MILLISECOND;
/// Metres. A larger correction is a respawn or a teleport, which should not be seen to travel.
const LARGEST: f32 = 4.0;
/// Metres and radians. A smaller offset cannot be seen.
const SMALLEST: f32 = 1e-4;

/// From a body's true pose to the one that is drawn.
#[derive(Clone, Copy)]
struct Offset {
    shift: Vec3,
    /// A rotation vector in world space.
    turn: Vec3,
}

#[derive(Default)]
pub(super) struct Smoothing {
    offsets: BTreeMap<BodyId, Offset>,
}

impl Smoothing {
    pub fn apply(&self, id: BodyId, pose: ExactPose) -> ExactPose {
        self.offsets.get(&id).map_or(pose, |offset| {
            let rotation = Quat::from_rotation_vector(offset.turn) * pose.rotation;
            ExactPose::new(pose.position + offset.shift, rotation)
        })
    }

    /// Where every moving body appears to be.
    pub fn appearance(&self, world: &World) -> Vec<(BodyId, ExactPose)> {
        let moving = world.bodies().filter(|body| body.kind() != BodyKind::Fixed);
        moving.map(|body| (body.id(), self.apply(body.id(), body.exact_pose()))).collect()
    }

    /// Keeps up an `appearance` from before a rollback, now that the same tick is back.
    pub fn absorb(&mut self, appearance: impl Iterator<Item = (BodyId, ExactPose)>, world: &World) {
        let offsets = appearance.filter_map(|(id, seen)| {
            let pose = world.body(id).ok()?.exact_pose();
            let turn = (seen.rotation * pose.rotation.inverse()).to_rotation_vector();
            let offset = Offset { shift: seen.position - pose.position, turn };
            (offset.is_visible() && offset.shift.length() <= LARGEST).then_some((id, offset))
        });
        self.offsets = offsets.collect();
    }

    pub fn fade(&mut self, elapsed: Micros) {
        let kept = FADE as f32 / (FADE + elapsed) as f32;
        self.offsets.retain(|_, offset| {
            *offset = Offset { shift: offset.shift * kept, turn: offset.turn * kept };
            offset.is_visible()
        });
    }
}

impl Offset {
    fn is_visible(self) -> bool {
        self.shift.length() > SMALLEST || self.turn.length() > SMALLEST
    }
}
