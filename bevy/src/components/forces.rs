//! Forces, impulses and jumps.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec3;
use serde::{Deserialize, Serialize};

/// One call on [`Forces`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Push {
    Jump(f32),
    Impulse(Vec3),
    ImpulseAt(Vec3, Vec3),
    AngularImpulse(Vec3),
    Force(Vec3),
    ForceAt(Vec3, Vec3),
    Torque(Vec3),
}

impl Push {
    /// Floats add up differently in another order, so pushes are applied in the order of this key,
    /// and not in that of some query.
    pub fn key(&self) -> (u8, [[u32; 3]; 2]) {
        let (rank, vectors) = match *self {
            Self::Jump(speed) => (0, [Vec3::splat(speed), Vec3::ZERO]),
            Self::Impulse(impulse) => (1, [impulse, Vec3::ZERO]),
            Self::ImpulseAt(impulse, point) => (2, [impulse, point]),
            Self::AngularImpulse(impulse) => (3, [impulse, Vec3::ZERO]),
            Self::Force(force) => (4, [force, Vec3::ZERO]),
            Self::ForceAt(force, point) => (5, [force, point]),
            Self::Torque(torque) => (6, [torque, Vec3::ZERO]),
        };
        (rank, vectors.map(|vector| vector.to_array().map(f32::to_bits)))
    }
}

/// What waits for the next step. It is empty between a match's ticks, so only its presence is state.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Pushes {
    #[serde(skip)]
    pub(crate) list: Vec<Push>,
}

/// Pushes bodies, as in `Query<Forces>`. See [`ForcesItem`] for the calls.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct Forces {
    pushes: &'static mut Pushes,
}

/// Vectors and points are in world space. All take effect in the next step, whatever their order,
/// and do nothing to a body that is not dynamic.
impl ForcesItem<'_, '_> {
    /// Pushes at the centre of mass throughout the step, in N.
    pub fn apply_force(&mut self, force: Vec3) {
        self.pushes.list.push(Push::Force(force));
    }

    /// Pushes at a point throughout the step, in N.
    pub fn apply_force_at(&mut self, force: Vec3, point: Vec3) {
        self.pushes.list.push(Push::ForceAt(force, point));
    }

    /// Twists throughout the step, in N·m.
    pub fn apply_torque(&mut self, torque: Vec3) {
        self.pushes.list.push(Push::Torque(torque));
    }

    /// Strikes the centre of mass, in N·s.
    pub fn apply_impulse(&mut self, impulse: Vec3) {
        self.pushes.list.push(Push::Impulse(impulse));
    }

    /// Strikes a point, in N·s.
    pub fn apply_impulse_at(&mut self, impulse: Vec3, point: Vec3) {
        self.pushes.list.push(Push::ImpulseAt(impulse, point));
    }

    /// Adds angular momentum, in N·m·s.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) {
        self.pushes.list.push(Push::AngularImpulse(impulse));
    }

    /// Has a [`Character`](crate::Character) leave its ground at `speed` m/s. It works in the air
    /// too, so ask its [`Ground`](crate::Ground) first unless you want that.
    pub fn jump(&mut self, speed: f32) {
        self.pushes.list.push(Push::Jump(speed));
    }
}
