//! Puts a step's events in an order that no cache can affect.

use super::Event;
use crate::def::ColliderId;
use crate::sort::order_by_key;

/// Collects a step's events in whatever order the caches yield them, and sorts them.
#[derive(Default)]
pub(crate) struct Events {
    /// Each with its place, since those about one subject come in the order in which they happened.
    unsorted: Vec<(Event, usize)>,
    pub sorted: Vec<Event>,
    /// Steps in a row that have used little of the room that there is.
    lull: u32,
}

/// A level that has just been loaded reports all its contacts at once. The room for that is given
/// back after this many steps of lull...
const LULL: u32 = 30;
/// ...but room for this many events is always kept.
const RESERVED: usize = 256;

impl Events {
    pub fn push(&mut self, event: Event) {
        self.unsorted.push((event, self.unsorted.len()));
    }

    /// How many have been pushed in this step.
    pub fn len(&self) -> usize {
        self.unsorted.len()
    }

    /// Those that were pushed after the first few.
    pub fn since(&self, first: usize) -> impl Iterator<Item = Event> {
        self.unsorted[first..].iter().map(|&(event, _)| event)
    }

    pub fn truncate(&mut self, length: usize) {
        self.unsorted.truncate(length);
    }

    pub fn publish(&mut self) {
        order_by_key(&mut self.unsorted, |&(event, place)| (subject(event), place));
        self.sorted.clear();
        self.sorted.extend(self.unsorted.drain(..).map(|(event, _)| event));
        let roomy = self.sorted.capacity() > 4 * RESERVED && self.sorted.len() < RESERVED;
        self.lull = if roomy { self.lull + 1 } else { 0 };
        if self.lull == LULL {
            self.sorted.shrink_to(RESERVED);
            self.unsorted.shrink_to(RESERVED);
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
