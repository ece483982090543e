//! What a step reports, in terms of entities.

use std::collections::BTreeMap;
use std::mem::take;

use bevy_app::App;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use samestep::{ColliderId, Event};
use serde::{Deserialize, Serialize};

use crate::components::{CollisionEventsEnabled, JointDisabled};
use crate::frame::to_bevy;
use crate::state::StateId;
use crate::sync::{Engine, Links};

/// Declares an event that is both a message, and triggered on its first entity.
macro_rules! physics_event {
    ($(#[$meta:meta])* $name:ident { $(#[$doc:meta])* $target:ident: Entity, $($fields:tt)* }) => {
        $(#[$meta])*
        #[derive(Message, EntityEvent, MapEntities, Clone, Copy, Debug, PartialEq)]
        #[derive(Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $name {
            $(#[$doc])*
            #[event_target]
            #[entities]
            pub $target: Entity,
            $($fields)*
        }
    };
}

physics_event! {
    /// Two colliders began to touch, and one has [`CollisionEventsEnabled`].
    ///
    /// It is written once as a message. For observers it is triggered on each of the two, with that
    /// one as `collider1`.
    CollisionStart {
        /// The first collider.
        collider1: Entity,
        /// The second collider.
        #[entities]
        pub collider2: Entity,
        /// The first collider's body, which may be the same entity.
        #[entities]
        pub body1: Entity,
        /// The second collider's body.
        #[entities]
        pub body2: Entity,
        /// Where they met, in world space.
        pub point: Vec3,
        /// The unit normal, from the first to the second.
        pub normal: Vec3,
        /// How hard they met: the impulse along the normal during the step, in N·s.
        pub impulse: f32,
    }
}
physics_event! {
    /// Two colliders ceased to touch after a [`CollisionStart`]. Either may have been despawned.
    CollisionEnd {
        /// The first collider.
        collider1: Entity,
        /// The second collider.
        #[entities]
        pub collider2: Entity,
        /// The first collider's body, which may be the same entity.
        #[entities]
        pub body1: Entity,
        /// The second collider's body.
        #[entities]
        pub body2: Entity,
    }
}
physics_event! {
    /// A collider entered a [`Sensor`](crate::Sensor), or passed through it.
    SensorEntered {
        /// The sensor.
        sensor: Entity,
        /// The collider that entered.
        #[entities]
        pub visitor: Entity,
        /// That collider's body, which may be the same entity.
        #[entities]
        pub body: Entity,
    }
}
physics_event! {
    /// A collider left a [`Sensor`](crate::Sensor). Either may have been despawned.
    SensorLeft {
        /// The sensor.
        sensor: Entity,
        /// The collider that left.
        #[entities]
        pub visitor: Entity,
        /// That collider's body, which may be the same entity.
        #[entities]
        pub body: Entity,
    }
}
physics_event! {
    /// A joint's force or torque passed its limit, and it was given [`JointDisabled`].
    JointBroke {
        /// The entity with the joint.
        joint: Entity,
    }
}
physics_event! {
    /// A body got over 10 km from the origin. It is out of play until it is moved back.
    OutOfBounds {
        /// The body.
        body: Entity,
    }
}

/// Declares what is done for every kind of event.
macro_rules! reports {
    ($($name:ident),+) => {
        #[derive(MapEntities, Clone, Copy, Serialize, Deserialize)]
        enum Report {
            $($name(#[entities] $name)),+
        }

        impl Report {
            fn write(self, world: &mut World) {
                match self {
                    $(Self::$name(event) => _ = world.write_message(event)),+
                }
            }

            fn trigger(self, world: &mut World) {
                match self {
                    $(Self::$name(event) => world.trigger(event)),+
                }
            }
        }

        pub(crate) fn init(app: &mut App) {
            app.init_resource::<Contacts>()$(.add_message::<$name>())+;
        }

        /// A match's messages last for one tick, since a rollback could not take them back.
        pub(crate) fn clear(world: &mut World) {
            $(world.resource_mut::<Messages<$name>>().clear();)+
        }
    };
}

reports!(CollisionStart, CollisionEnd, SensorEntered, SensorLeft, JointBroke, OutOfBounds);

impl Report {
    /// The same collision, as the other collider sees it.
    fn flipped(mut self) -> Option<Self> {
        match &mut self {
            Self::CollisionStart(it) => {
                (it.collider1, it.collider2) = (it.collider2, it.collider1);
                (it.body1, it.body2, it.normal) = (it.body2, it.body1, -it.normal);
            }
            Self::CollisionEnd(it) => {
                (it.collider1, it.collider2) = (it.collider2, it.collider1);
                (it.body1, it.body2) = (it.body2, it.body1);
            }
            _ => return None,
        }
        Some(self)
    }
}

/// Two of the engine's colliders that touch, or a sensor and its visitor.
#[derive(MapEntities, Clone, Copy, Serialize, Deserialize)]
struct Pair {
    /// Several pairs have the same if an entity has several shapes.
    ids: [StateId; 2],
    /// Kept from the start, since by the end the colliders' indices may be other entities'.
    #[entities]
    end: Report,
}

/// This is state, so that a rollback brings back the last step's events.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[component(map_entities)]
pub(crate) struct Contacts {
    /// The pairs whose start was reported.
    pairs: BTreeMap<[ColliderId; 2], Pair>,
    /// The events that have not been delivered yet.
    pending: Vec<Report>,
}

impl MapEntities for Contacts {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.pairs.values_mut().for_each(|pair| pair.map_entities(mapper));
        self.pending.map_entities(mapper);
    }
}

impl Contacts {
    /// Each sensor with each collider that is in it.
    pub fn overlaps(&self) -> impl Iterator<Item = [Entity; 2]> {
        self.pairs.values().filter_map(|pair| match pair.end {
            Report::SensorLeft(SensorLeft { sensor, visitor, .. }) => Some([sensor, visitor]),
            _ => None,
        })
    }

    fn note(&mut self, world: &World, events: &[Event]) {
        let links = world.resource::<Links>();
        let mut shapes_touching = BTreeMap::<_, u32>::new();
        self.pairs.values().for_each(|pair| *shapes_touching.entry(pair.key()).or_default() += 1);
        let mut ended = Vec::new();
        for &event in events {
            match event {
                Event::ContactEnded { a, b, .. }
                | Event::SensorLeft { sensor: a, visitor: b, .. } => {
                    ended.extend(self.pairs.remove(&[a, b]));
                }
                Event::ContactBegan { a, b, .. }
                | Event::SensorEntered { sensor: a, visitor: b, .. } => {
                    let Some((start, pair)) = Pair::begin(world, [a, b], event) else { continue };
                    let count = shapes_touching.entry(pair.key()).or_default();
                    self.pending.extend((*count == 0).then_some(start));
                    *count += 1;
                    ended.extend(self.pairs.insert([a, b], pair));
                }
                Event::JointBroke { joint, .. } => {
                    self.pending.extend(
                        links.joint(joint).map(|joint| Report::JointBroke(JointBroke { joint })),
                    );
                }
                Event::OutOfBounds { body, .. } => {
                    self.pending.extend(
                        links.body(body).map(|body| Report::OutOfBounds(OutOfBounds { body })),
                    );
                }
                _ => {}
            }
        }
        // Ends come last, so a touch that passes from one shape of an entity to another is no event.
        for pair in ended {
            let count = shapes_touching.entry(pair.key()).or_default();
            *count -= 1;
            self.pending.extend((*count == 0).then_some(pair.end));
        }
    }
}

impl Pair {
    /// `None` if nobody asked to hear of it.
    fn begin(world: &World, colliders: [ColliderId; 2], event: Event) -> Option<(Report, Self)> {
        let links = world.resource::<Links>();
        let (collider1, collider2) = (links.collider(colliders[0])?, links.collider(colliders[1])?);
        let (body1, body2) = (links.body(colliders[0].body)?, links.body(colliders[1].body)?);
        let (start, end) = if let Event::ContactBegan { point, normal, impulse, .. } = event {
            let entities = [collider1, collider2, body1, body2];
            entities.into_iter().find_map(|it| world.get::<CollisionEventsEnabled>(it))?;
            let (point, normal) = (to_bevy(point), to_bevy(normal));
            let start =
                CollisionStart { collider1, collider2, body1, body2, point, normal, impulse };
            let end = CollisionEnd { collider1, collider2, body1, body2 };
            (Report::CollisionStart(start), Report::CollisionEnd(end))
        } else {
            let (sensor, visitor, body) = (collider1, collider2, body2);
            let start = SensorEntered { sensor, visitor, body };
            (Report::SensorEntered(start), Report::SensorLeft(SensorLeft { sensor, visitor, body }))
        };
        Some((start, Self { ids: [*world.get(collider1)?, *world.get(collider2)?], end }))
    }

    fn key(&self) -> ([StateId; 2], bool) {
        (self.ids, matches!(self.end, Report::SensorLeft(_)))
    }
}

/// Notes the events of the step that has just run. Returns whether a joint broke.
pub(crate) fn collect(world: &mut World) -> bool {
    if world.resource::<Engine>().0.events().is_empty() {
        return false;
    }
    let mut contacts = take(&mut *world.resource_mut::<Contacts>());
    contacts.note(world, world.resource::<Engine>().0.events());
    let mut has_broken = false;
    for report in &contacts.pending {
        if let Report::JointBroke(JointBroke { joint }) = *report {
            world.entity_mut(joint).insert(JointDisabled);
            has_broken = true;
        }
    }
    *world.resource_mut() = contacts;
    has_broken
}

/// Writes the messages, and runs the observers.
pub(crate) fn deliver(world: &mut World) {
    if world.resource::<Contacts>().pending.is_empty() {
        return;
    }
    for report in take(&mut world.resource_mut::<Contacts>().pending) {
        report.write(world);
        [report].into_iter().chain(report.flipped()).for_each(|report| report.trigger(world));
        world.flush();
    }
}
