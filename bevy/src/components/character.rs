//! A body that walks.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use samestep::Gait;
use serde::{Deserialize, Serialize};

use super::{Mass, RigidBody, stored};

value_component! {
    /// Makes a dynamic body of 80 kg that walks: it slides along walls, climbs steps, rides platforms
    /// and pushes what it walks into. It needs one solid, convex collider, and any others must be
    /// sensors.
    ///
    /// Steer it with [`WantedVelocity`] and [`ForcesItem::jump`](crate::ForcesItem::jump).
    #[require(RigidBody, Mass(80.0), WantedVelocity, Ground)]
    Character(#[serde(with = "stored")] Gait) = Gait::default()
}
value_component! {
    /// How fast a character walks over its ground, in m/s in world space. Leave gravity out.
    WantedVelocity(Vec3) = Vec3::ZERO
}

/// What a character stands on after the last step. The plugin writes it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    /// The engine has it, so only the component's presence is state.
    #[serde(skip)]
    pub(crate) touch: Option<Touch>,
}

impl Ground {
    /// It is `None` in the air and on too steep a slope.
    pub fn get(&self) -> Option<&Touch> {
        self.touch.as_ref()
    }

    /// Whether it stands on anything.
    pub fn is_on_ground(&self) -> bool {
        self.touch.is_some()
    }
}

/// Where a character touches its ground, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The collider.
    pub entity: Entity,
    /// Where.
    pub point: Vec3,
    /// The unit normal, out of the collider.
    pub normal: Vec3,
    /// How fast the collider's surface moves there, in m/s.
    pub velocity: Vec3,
}
