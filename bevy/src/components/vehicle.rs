//! A body on wheels.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::Transform;
use samestep::Controls;
use serde::{Deserialize, Serialize};

use super::stored;

value_component! {
    /// A wheel of the nearest body above it, which it makes a vehicle that faces −z.
    ///
    /// Its place and size are in the body's frame, and are not scaled. The plugin writes its
    /// `Transform`: risen, steered, and rolled with the axle along x.
    #[require(Transform)]
    Wheel(#[serde(with = "stored")] samestep::Wheel) = samestep::Wheel::new([0.0; 3], 0.35)
}

impl Wheel {
    /// A driven and braked wheel whose centre is at `position` while it hangs free.
    pub fn new(position: Vec3, radius: f32) -> Self {
        Self(samestep::Wheel::new(position.to_array(), radius))
    }

    /// Has it steer by up to this many radians, and frees it from the hand brake.
    pub fn steered(self, max_steer: f32) -> Self {
        Self(self.0.steered(max_steer))
    }
}

/// What the driver of this body does. Without it, the vehicle keeps the controls that it had.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VehicleControls {
    /// From -1, full reverse, to 1.
    pub throttle: f32,
    /// From -1, full left, to 1, full right.
    pub steering: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1.
    pub hand_brake: f32,
}

impl From<VehicleControls> for Controls {
    fn from(it: VehicleControls) -> Self {
        Self::new(it.throttle, it.steering).brake(it.brake).hand_brake(it.hand_brake)
    }
}
