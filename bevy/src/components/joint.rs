//! A joint between two bodies.
#![expect(clippy::disallowed_types, reason = "Bevy's quaternions are only stored here")]

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use samestep::{BodyId, Drive, JointDef, Limit, Pose};
use serde::{Deserialize, Serialize};

use super::stored;
use crate::frame::{pose, turn_between};

/// Joins two bodies. It may be on any entity, and is usually on one of its own.
///
/// It has a frame on each body, with limits and drives on the second as seen from the first. Hinges
/// turn about the frames' x axis, and sliders run along it. Anchors are not scaled.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_math::Vec3;
/// # use bevy_samestep::prelude::*;
/// # let door = Entity::PLACEHOLDER;
/// let hinge = Joint::hinge(None, door)
///     .with_anchors(Vec3::new(0.0, 1.0, 0.0), Vec3::new(-0.5, 0.0, 0.0))
///     .with_axis(Vec3::Y)
///     .with_limit(Limit::angular(&[JointAxis::X], 0.0, 1.6))
///     .with_drive(Drive::angular(JointAxis::X).position(0.0, 20.0));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Joint {
    /// The first body, or `None` for the world.
    #[entities]
    pub body1: Option<Entity>,
    /// The second body.
    #[entities]
    pub body2: Entity,
    /// The origin of the frame on the first body, in that body's space.
    pub anchor1: Vec3,
    /// Likewise on the second.
    pub anchor2: Vec3,
    /// How the frame on the first body is turned, in that body's space.
    pub basis1: Quat,
    /// Likewise on the second.
    pub basis2: Quat,
    /// Up to 8, with those that make it a hinge or the like.
    #[serde(with = "stored::list")]
    pub limits: Vec<Limit>,
    /// Up to 6 motors and springs.
    #[serde(with = "stored::list")]
    pub drives: Vec<Drive>,
    /// Whether the two bodies collide with each other. By default they do not.
    pub collide: bool,
    /// The force in N above which it breaks. It is infinite by default.
    pub break_force: f32,
    /// The torque in N·m above which it breaks. It is infinite by default.
    pub break_torque: f32,
}

marker_component! {
    /// Makes this entity's joint hold nothing. The plugin adds it to one that breaks, and removing it
    /// mends that.
    JointDisabled
}

/// Declares a constructor with the limits of the engine's of the same name.
macro_rules! constructor {
    ($(#[$doc:meta])* $name:ident($($extra:ident),*)) => {
        $(#[$doc])*
        pub fn $name(body1: impl Into<Option<Entity>>, body2: Entity, $($extra: f32),*) -> Self {
            let JointDef { limits, drives, collide, break_force, break_torque, .. } =
                JointDef::$name(None, Pose::IDENTITY, BodyId::default(), Pose::IDENTITY, $($extra),*);
            Self {
                body1: body1.into(),
                body2,
                anchor1: Vec3::ZERO,
                anchor2: Vec3::ZERO,
                basis1: Quat::IDENTITY,
                basis2: Quat::IDENTITY,
                limits,
                drives,
                collide,
                break_force,
                break_torque,
            }
        }
    };
}

impl Joint {
    constructor! {
        /// Holds nothing until it has limits or drives.
        new()
    }
    constructor! {
        /// Holds the frames together and aligned.
        fixed()
    }
    constructor! {
        /// Holds the anchors together.
        ball()
    }
    constructor! {
        /// Leaves only a turn about the [axis](Self::with_axis).
        hinge()
    }
    constructor! {
        /// Leaves only a slide along the [axis](Self::with_axis).
        slider()
    }
    constructor! {
        /// Keeps the anchors between `min` and `max` metres apart: a rope, or a rod if they are equal.
        distance(min, max)
    }
    constructor! {
        /// A shoulder: the axes part by up to `swing` radians, and twist by `twist` either way.
        cone_twist(swing, twist)
    }

    /// Places the frames, each in its body's space.
    pub fn with_anchors(self, anchor1: Vec3, anchor2: Vec3) -> Self {
        Self { anchor1, anchor2, ..self }
    }

    /// Turns both frames so that their x axis lies along `axis`, in each body's space. Limits and
    /// drives still call it `JointAxis::X`.
    pub fn with_axis(self, axis: Vec3) -> Self {
        let basis = turn_between(Vec3::X, axis);
        Self { basis1: basis, basis2: basis, ..self }
    }

    /// Adds a limit.
    pub fn with_limit(mut self, limit: Limit) -> Self {
        self.limits.push(limit);
        self
    }

    /// Adds a drive.
    pub fn with_drive(mut self, drive: Drive) -> Self {
        self.drives.push(drive);
        self
    }

    /// Makes it break above a force in N.
    pub fn with_break_force(self, break_force: f32) -> Self {
        Self { break_force, ..self }
    }

    pub(crate) fn def(&self, body_a: Option<BodyId>, body_b: BodyId) -> JointDef {
        let frames = [pose(self.anchor1, self.basis1), pose(self.anchor2, self.basis2)];
        let mut def = JointDef::new(body_a, frames[0], body_b, frames[1]);
        (def.limits, def.drives) = (self.limits.clone(), self.drives.clone());
        def.collide(self.collide).break_force(self.break_force).break_torque(self.break_torque)
    }
}
