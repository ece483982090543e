//! A body while it takes part in an impact.

use crate::math::{Quat, Symmetric, Vec3};
use crate::solver::bodies::{BodySpan, Inertial, Velocity, Waypoint};

/// What an impact changes of one body.
pub(super) struct ImpactBody {
    /// Its row in the shard.
    pub index: u32,
    pub dynamic: bool,
    /// Its block among those of the impact, if it is jointed.
    pub block: Option<u32>,
    pub velocity: Velocity,
    /// At the instant.
    rotation: Quat,
}

impl ImpactBody {
    /// Takes the body to the instant `time` seconds into the substep.
    pub fn new(bodies: &BodySpan, index: u32, dynamic: bool, time: f32) -> Self {
        let (body, velocity) =
            (&bodies.inertials[index as usize], bodies.velocities[index as usize]);
        let rotation = Quat::from_rotation_vector(velocity.angular * time) * body.rotation;
        Self { index, dynamic, block: None, velocity, rotation }
    }

    pub fn inertial<'a>(&self, bodies: &'a BodySpan) -> &'a Inertial {
        &bodies.inertials[self.index as usize]
    }

    /// Its velocity before the impact.
    pub fn before(&self, bodies: &BodySpan) -> Velocity {
        bodies.velocities[self.index as usize]
    }

    pub fn inverse_inertia(&self, bodies: &BodySpan) -> Symmetric {
        self.inertial(bodies).inverse_inertia_at(self.rotation)
    }

    /// Where it is at that instant.
    pub fn place(&self, time: f32, bodies: &BodySpan) -> Waypoint {
        let velocity = self.before(bodies).linear + self.inertial(bodies).linear_gain;
        Waypoint::new(bodies.deltas[self.index as usize].shift + velocity * time, self.rotation)
    }

    /// Where it was `then`, before the instant `time`.
    pub fn earlier_place(&self, then: f32, time: f32, bodies: &BodySpan) -> Waypoint {
        let back = Quat::from_rotation_vector(self.before(bodies).angular * (then - time));
        Waypoint::new(self.place(then, bodies).shift(), back * self.rotation)
    }

    /// Writes the body back, placed as if it had had its new velocity all along. Turning about the
    /// spin itself leaves the energy of rotation as it is. `fraction` is that of the step at the instant.
    pub fn rewind(&self, time: f32, fraction: f32, bodies: &mut BodySpan) {
        let (before, index) = (self.before(bodies), self.index as usize);
        let (body, delta) = (&mut bodies.inertials[index], &mut bodies.deltas[index]);
        let linear = self.velocity.linear.capped(body.max_speed) + Vec3::ZERO;
        let angular = self.velocity.angular.capped(body.max_spin) + Vec3::ZERO;
        let (shift, turn) = ((before.linear - linear) * time, (before.angular - angular) * time);
        let rotation = Quat::from_rotation_vector(angular * -time) * self.rotation;
        let Symmetric { diagonal, mixed } = body.inverse_inertia_at(rotation);
        (body.rotation, body.diagonal, body.mixed) = (rotation, diagonal, mixed);
        body.struck_at = fraction;
        bodies.velocities[index] = Velocity { linear, angular, changed: 1.0, unused: 0.0 };
        (delta.shift, delta.distance) = (delta.shift + shift, delta.distance + shift.length());
        (delta.turn, delta.angle) = (delta.turn + turn, delta.angle + turn.length());
    }
}
