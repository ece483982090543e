//! The reports that users see.

use crate::def::{BodyId, ColliderId, JointId};
use crate::math::{ExactPoint, Vec3};

/// Something that happened in the last step.
///
/// Events are sorted by what they name. Those about one pair or body come in the order in which
/// they happened. In a contact, `a` has the lower body index.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two colliders began to touch.
    #[non_exhaustive]
    ContactBegan {
        /// The first collider.
        a: ColliderId,
        /// The second collider.
        b: ColliderId,
        /// Where they met, in world space.
        point: Vec3,
        /// The same in double precision.
        exact_point: ExactPoint,
        /// The unit normal, from `a` to `b`.
        normal: Vec3,
        /// How hard they met: the impulse along the normal during the step, in N·s. Colliders of the same two
        /// bodies that meet flat on share it evenly.
        impulse: f32,
    },
    /// Two colliders ceased to touch. Either may have been removed.
    #[non_exhaustive]
    ContactEnded {
        /// The first collider.
        a: ColliderId,
        /// The second collider.
        b: ColliderId,
    },
    /// A collider entered a sensor.
    #[non_exhaustive]
    SensorEntered {
        /// The sensor.
        sensor: ColliderId,
        /// What entered it.
        visitor: ColliderId,
    },
    /// A collider left a sensor, maybe in the step in which it entered. Either may have been removed.
    #[non_exhaustive]
    SensorLeft {
        /// The sensor.
        sensor: ColliderId,
        /// What left it.
        visitor: ColliderId,
    },
    /// A dynamic body fell asleep.
    #[non_exhaustive]
    Slept {
        /// The body.
        body: BodyId,
    },
    /// A dynamic body was woken, in this step or by an edit before it.
    #[non_exhaustive]
    Woke {
        /// The body.
        body: BodyId,
    },
    /// A body left the world's bounds. It stays out of play until it is given a pose inside them.
    #[non_exhaustive]
    OutOfBounds {
        /// The body.
        body: BodyId,
    },
    /// A joint's force or torque passed its limit. It holds nothing until it is set again.
    #[non_exhaustive]
    JointBroke {
        /// The joint.
        joint: JointId,
    },
}

/// How much work the last step did. After a rollback that leaves out what it
/// [reused](crate::World::set_reuse), except in `awake_bodies` and `stopped_bodies`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Bodies that the step looked at.
    pub awake_bodies: usize,
    /// Those among them that it simulated.
    pub simulated_bodies: usize,
    /// The others, which it copied from the run that a rollback abandoned. Like `pairs`, this depends on
    /// caches.
    pub reused_bodies: usize,
    /// Candidate pairs from the broad phase. Unlike the rest, this depends on caches, so machines
    /// in sync may disagree on it.
    pub pairs: usize,
    /// Manifolds that were solved.
    pub contacts: usize,
    /// Pairs whose manifolds were reused from an earlier step.
    pub recycled_pairs: usize,
    /// Joints that were solved.
    pub joints: usize,
    /// Contacts that a sweep found ahead of time.
    pub swept_contacts: usize,
    /// Impacts that were resolved at their own instant.
    pub impacts: usize,
    /// Bodies that the last resort held: even in the finest slice of the step they would have sunk into
    /// something, so they moved with it for that slice.
    pub stopped_bodies: usize,
}
