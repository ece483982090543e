//! A body and its properties.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::Transform;
use samestep::{BodyKind, Locks};
use serde::{Deserialize, Serialize};

use super::Pushes;

/// Makes the entity a body, with the [`Collider`](crate::Collider)s on it and below it.
///
/// Its `Transform` shows where it is, and a write to that moves it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[require(Transform, LinearVelocity, AngularVelocity, Pushes)]
pub enum RigidBody {
    /// Physics moves it. A write to its `Transform` teleports it.
    #[default]
    Dynamic,
    /// Part of the level. A collider without a body is one too.
    Static,
    /// Its velocity moves it. A write to its `Transform` takes it there in one tick, pushing and
    /// carrying others. That is a teleport instead if it has a velocity, or if it would pass 100 m/s.
    Kinematic,
}

impl From<RigidBody> for BodyKind {
    fn from(body: RigidBody) -> Self {
        match body {
            RigidBody::Dynamic => Self::Dynamic,
            RigidBody::Static => Self::Fixed,
            RigidBody::Kinematic => Self::Kinematic,
        }
    }
}

value_component! {
    /// The velocity of the centre of mass, in m/s in world space. Read it, or write it.
    LinearVelocity(Vec3) = Vec3::ZERO
}
value_component! {
    /// The spin, in rad/s in world space. Read it, or write it.
    AngularVelocity(Vec3) = Vec3::ZERO
}
value_component! {
    /// The mass in kg, in place of what the colliders weigh. Zero means infinite.
    Mass(f32) = 1.0
}
value_component! {
    /// The centre of mass in the body's frame, in place of the colliders'.
    CenterOfMass(Vec3) = Vec3::ZERO
}
value_component! {
    /// The moments of inertia about the body's axes in kg·m², in place of the colliders'.
    AngularInertia(Vec3) = Vec3::ONE
}
value_component! {
    /// What gravity is multiplied by for this body.
    GravityScale(f32) = 1.0
}
value_component! {
    /// The rate, per second, at which speed fades.
    LinearDamping(f32) = 0.0
}
value_component! {
    /// The rate, per second, at which spin fades.
    AngularDamping(f32) = 0.0
}
value_component! {
    /// Caps the speed in m/s.
    MaxLinearSpeed(f32) = f32::INFINITY
}
value_component! {
    /// Caps the spin in rad/s.
    MaxAngularSpeed(f32) = f32::INFINITY
}
marker_component! {
    /// Keeps the body and its island awake.
    SleepingDisabled
}
marker_component! {
    /// Takes the body out of play: it meets nothing, keeps its velocity, and goes with its parent.
    RigidBodyDisabled
}

/// The world axes, x, y and z, along and about which a dynamic body cannot move.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LockedAxes {
    /// Where true, it keeps its place along that axis.
    pub translation: [bool; 3],
    /// Where true, it does not turn about that axis.
    pub rotation: [bool; 3],
}

impl LockedAxes {
    /// It moves, and does not turn.
    pub const ROTATION_LOCKED: Self = Self { translation: [false; 3], rotation: [true; 3] };
    /// It turns, and does not move.
    pub const TRANSLATION_LOCKED: Self = Self { translation: [true; 3], rotation: [false; 3] };
}

impl From<LockedAxes> for Locks {
    fn from(axes: LockedAxes) -> Self {
        Self::new(axes.translation, axes.rotation)
    }
}
