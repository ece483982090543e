//! Transforms, in the engine's arithmetic.
//!
//! Bevy's quaternions and matrices use SIMD instructions that round differently from one platform to
//! the next, and a `GlobalTransform` is of the last frame drawn. So neither may decide a result.
#![expect(clippy::disallowed_types, reason = "Bevy's quaternions are only converted here")]

use std::iter::successors;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::Transform;
use samestep::Pose;

/// No more ancestors than this are looked at, so that a cycle of parents ends.
const MAX_DEPTH: usize = 1024;
/// The share of a distance, or the angle, that rounding on the way through a frame may come to.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

pub(crate) fn to_engine(vector: Vec3) -> samestep::Vec3 {
    vector.to_array().into()
}

pub(crate) fn to_bevy(vector: samestep::Vec3) -> Vec3 {
    vector.to_array().into()
}

pub(crate) fn pose(position: Vec3, rotation: Quat) -> Pose {
    Pose::new(position.to_array(), rotation.to_array())
}

pub(crate) fn rotation_to_bevy(rotation: samestep::Quat) -> Quat {
    Quat::from_array(rotation.to_array())
}

pub(crate) fn transform(pose: Pose, scale: Vec3) -> Transform {
    Transform {
        translation: to_bevy(pose.position),
        rotation: rotation_to_bevy(pose.rotation),
        scale,
    }
}

/// The shortest turn from one direction to another. One that has no length gives a turn that the
/// engine refuses.
pub(crate) fn turn_between(from: Vec3, to: Vec3) -> Quat {
    let turn = |to| samestep::Quat::from_rotation_arc(to_engine(from), to);
    to_engine(to).normalized().map(turn).map_or(Quat::NAN, rotation_to_bevy)
}

/// The entity, its parent, and so on.
pub(crate) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    successors(Some(entity), |&entity| Some(world.get::<ChildOf>(entity)?.parent())).take(MAX_DEPTH)
}

/// A scale, followed by a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub pose: Pose,
    pub scale: samestep::Vec3,
}

impl Frame {
    pub const IDENTITY: Self = Self::scaling(samestep::Vec3::splat(1.0));

    pub const fn scaling(scale: samestep::Vec3) -> Self {
        Self { pose: Pose::IDENTITY, scale }
    }

    /// Where an entity is in the world.
    pub fn of(world: &World, entity: Entity) -> Self {
        Self::IDENTITY.then_all(world, lineage(world, entity))
    }

    /// Goes down through the transforms of entities that are listed from the lowest up.
    pub fn then_all(self, world: &World, upwards: impl Iterator<Item = Entity>) -> Self {
        let transforms: Vec<&Transform> = upwards.filter_map(|entity| world.get(entity)).collect();
        transforms.into_iter().rev().fold(self, |frame, &child| frame.then(child.into()))
    }

    /// The frame of a child. An uneven scale would shear a turned child, which no shape can show,
    /// so each of its axes is only stretched by as much as it would be.
    pub fn then(self, child: Self) -> Self {
        if self == Self::IDENTITY {
            return child;
        }
        let (signs, turn) = (self.signs(), child.pose.rotation);
        let stretch = if self.scale.abs() == samestep::Vec3::splat(self.scale.x.abs()) {
            self.scale
        } else {
            let axes = [samestep::Vec3::X, samestep::Vec3::Y, samestep::Vec3::Z];
            signs.scale(axes.map(|axis| self.scale.scale(turn * axis).length()).into())
        };
        let placed = Pose::new(self.scale.scale(child.pose.position), self.mirrored(turn));
        Self { pose: self.rigid() * placed, scale: stretch.scale(child.scale) }
    }

    /// The pose that a child must have to be at `pose`, unless this frame is flat.
    pub fn local(self, pose: Pose) -> Option<Pose> {
        let back = self.rigid().rotation.inverse();
        let offset = to_bevy(back * (pose.position - self.pose.position)) / to_bevy(self.scale);
        offset
            .is_finite()
            .then(|| Pose::new(to_engine(offset), self.mirrored(back * pose.rotation)))
    }

    /// The same, but what is right in `last` stays. Rounding would otherwise add up in a child that is
    /// carried in every tick.
    pub fn local_near(self, pose: Pose, last: Option<Pose>) -> Option<Pose> {
        let mut local = self.local(pose)?;
        let Some(last) = last else { return Some(local) };
        let placed = self.then(Self { pose: last, ..Self::IDENTITY }).pose;
        if placed.position.distance(pose.position) <= ROUNDING * pose.position.length() {
            local.position = last.position;
        }
        if placed.rotation.angle_to(pose.rotation) <= ROUNDING {
            local.rotation = last.rotation;
        }
        Some(local)
    }

    /// A rotation that Bevy has turned many times is no longer of unit length, and would stretch.
    fn rigid(self) -> Pose {
        Pose::new(self.pose.position, self.pose.rotation.normalized().unwrap_or(self.pose.rotation))
    }

    fn signs(self) -> samestep::Vec3 {
        self.scale.to_array().map(|scale| if scale < 0.0 { -1.0 } else { 1.0 }).into()
    }

    /// A turn as it looks along the axes that a negative scale reverses.
    fn mirrored(self, turn: samestep::Quat) -> samestep::Quat {
        let [x, y, z] = self.signs().to_array();
        [turn.x * y * z, turn.y * z * x, turn.z * x * y, turn.w].into()
    }
}

impl From<Transform> for Frame {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { pose: pose(translation, rotation), scale: to_engine(scale) }
    }
}
