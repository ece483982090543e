//! What a step reports.

use crate::def::{BodyId, ColliderId, JointId};
use crate::math::Vec3;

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
        /// The unit normal, from `a` to `b`.
        normal: Vec3,
        /// How hard they met: the impulse along the normal during the step, in N·s.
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

/// When in a step an event arose. It orders the events about one subject.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Before,
    During,
    After,
}

/// Collects a step's events in whatever order the caches yield them, and sorts them.
#[derive(Default)]
pub(crate) struct Events {
    unsorted: Vec<(Event, Phase)>,
    pub sorted: Vec<Event>,
    /// Steps in a row that have used little of the room that there is.
    lull: u32,
}

/// A level that has just been loaded reports all its contacts at once. The room for that is given
/// back after this many steps of lull...
const LULL: u32 = 30;
/// ...but room for this many events is always kept.
const ROOM: usize = 256;

impl Events {
    pub fn push(&mut self, phase: Phase, event: Event) {
        self.unsorted.push((event, phase));
    }

    pub fn publish(&mut self) {
        // Equal keys mean equal events, so an unstable sort has one outcome.
        self.unsorted.sort_unstable_by_key(|&(event, phase)| (subject(event), phase));
        self.sorted.clear();
        self.sorted.extend(self.unsorted.drain(..).map(|(event, _)| event));
        let roomy = self.sorted.capacity() > 4 * ROOM && self.sorted.len() < ROOM;
        self.lull = if roomy { self.lull + 1 } else { 0 };
        if self.lull == LULL {
            self.sorted.shrink_to(ROOM);
            self.unsorted.shrink_to(ROOM);
        }
    }
}

fn subject(event: Event) -> (u8, [[u32; 3]; 2]) {
    let collider = |id: ColliderId| [id.body.index, id.body.generation, id.index];
    match event {
        Event::ContactBegan { a, b, .. } | Event::ContactEnded { a, b } => {
            (0, [a, b].map(collider))
        }
        Event::SensorEntered { sensor, visitor } | Event::SensorLeft { sensor, visitor } => {
            (1, [sensor, visitor].map(collider))
        }
        Event::JointBroke { joint } => (2, [[joint.index; 3]; 2]),
        Event::Slept { body } | Event::Woke { body } | Event::OutOfBounds { body } => {
            (3, [[body.index; 3]; 2])
        }
    }
}

/// How much work the last step did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Bodies that the step looked at.
    pub awake_bodies: usize,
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
    /// Bodies that were stopped short of the step's end, so as not to pass through something.
    pub stopped_bodies: usize,
}
