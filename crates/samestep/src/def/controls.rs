use super::check;
use crate::error::Result;

/// What a driver does. It holds until it is set again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Controls {
    /// From -1, full reverse, to 1.
    pub throttle: f32,
    /// From -1, full left, to 1, full right.
    pub steering: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1.
    pub hand_brake: f32,
}

impl Controls {
    /// With both brakes off.
    pub const fn new(throttle: f32, steering: f32) -> Self {
        Self { throttle, steering, brake: 0.0, hand_brake: 0.0 }
    }

    /// Sets the brake, from 0 to 1.
    pub const fn brake(self, brake: f32) -> Self {
        Self { brake, ..self }
    }

    /// Sets the hand brake, from 0 to 1.
    pub const fn hand_brake(self, hand_brake: f32) -> Self {
        Self { hand_brake, ..self }
    }

    /// The fields in their order, as the state holds them.
    pub(crate) fn checked(self) -> Result<[f32; 4]> {
        Ok([
            check::range("throttle", self.throttle, -1.0, 1.0)?,
            check::range("steering", self.steering, -1.0, 1.0)?,
            check::range("brake", self.brake, 0.0, 1.0)?,
            check::range("hand brake", self.hand_brake, 0.0, 1.0)?,
        ])
    }

    pub(crate) fn from_numbers([throttle, steering, brake, hand_brake]: [f32; 4]) -> Self {
        Self { throttle, steering, brake, hand_brake }
    }
}
