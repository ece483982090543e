//! A body while it takes part in an impact.

use crate::math::{Quat, Vec3};
use crate::solver::bodies::{BodySpan, DeltaPose, Inertial, Velocity, Waypoint};

/// A working copy of one body.
pub(super) struct ImpactBody {
    /// Its row in the shard.
    pub index: u32,
    pub dynamic: bool,
    /// Its block among those of the impact, if it is jointed.
    pub block: Option<usize>,
    pub body: Inertial,
    pub velocity: Velocity,
    pub before: Velocity,
    travel: DeltaPose,
}

impl ImpactBody {
    /// Takes the body to the instant `time` seconds into the substep.
    pub fn new(bodies: &BodySpan, index: u32, dynamic: bool, time: f32) -> Self {
        let (mut body, velocity) =
            (bodies.inertials[index as usize], bodies.velocities[index as usize]);
        body.rotate(velocity.angular * time);
        Self {
            index,
            dynamic,
            block: None,
            body,
            velocity,
            before: velocity,
            travel: bodies.deltas[index as usize],
        }
    }

    /// Where it is at that instant.
    pub fn place(&self, time: f32) -> Waypoint {
        Waypoint::new(
            self.travel.shift + (self.before.linear + self.body.linear_gain) * time,
            self.body.rotation,
        )
    }

    /// Where it was `then`, before the instant `time`.
    pub fn earlier_place(&self, then: f32, time: f32) -> Waypoint {
        let back = Quat::from_rotation_vector(self.before.angular * (then - time));
        Waypoint::new(self.place(then).shift(), back * self.body.rotation)
    }

    /// Writes the body back, placed as if it had had its new velocity all along. Turning about the
    /// spin itself leaves the energy of rotation as it is.
    pub fn rewind(&mut self, time: f32, bodies: &mut BodySpan) {
        let linear = self.velocity.linear.capped(self.body.max_speed) + Vec3::ZERO;
        let angular = self.velocity.angular.capped(self.body.max_spin) + Vec3::ZERO;
        let (shift, turn) =
            ((self.before.linear - linear) * time, (self.before.angular - angular) * time);
        self.body.rotate(angular * -time);
        let index = self.index as usize;
        bodies.inertials[index] = self.body;
        bodies.velocities[index] = Velocity { linear, angular, changed: 1.0, unused: 0.0 };
        bodies.deltas[index] = DeltaPose {
            shift: self.travel.shift + shift,
            distance: self.travel.distance + shift.length(),
            turn: self.travel.turn + turn,
            angle: self.travel.angle + turn.length(),
        };
    }
}
