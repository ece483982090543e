//! The contacts that a body reports.

use godot::prelude::*;
use samestep::{BodyId, ColliderId, Event, ExactPoint, Vec3};
use serde::{Deserialize, Serialize};

use super::body::velocity_at;
use super::commit::slot_of;
use super::{Object, Party, Physics, Result, Space};

/// A point of contact, as one of its two bodies sees it. All of it is in the world's frame.
#[derive(Clone, Copy, PartialEq)]
pub struct Contact {
    pub own_shape: i32,
    pub other: Party,
    /// On its own surface, and on the other's.
    pub points: [Vec3; 2],
    pub velocities: [Vec3; 2],
    /// Towards itself.
    pub normal: Vec3,
    pub impulse: Vec3,
}

/// A touch that began. It has the impulse of the hit, and is all that remains of one that bounced away
/// within the step.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Landing {
    own: ColliderId,
    other: ColliderId,
    point: ExactPoint,
    normal: Vec3,
    impulse: f32,
}

/// The points of a body's pairs, each with its gap, grouped by pair.
fn touches(space: &Space, id: BodyId) -> Result<Vec<(Landing, f32)>> {
    let seen = |it: samestep::Contact| {
        let (own, other, normal) =
            if it.a.body == id { (it.a, it.b, -it.normal) } else { (it.b, it.a, it.normal) };
        (Landing { own, other, point: it.exact_point, normal, impulse: it.impulse }, it.separation)
    };
    let mut touches: Vec<_> = space.world.body(id)?.contacts().into_iter().map(seen).collect();
    let landings = &space.notes.landings;
    let first = landings.partition_point(|it| it.own.body < id);
    for landing in landings[first..].iter().take_while(|it| it.own.body == id) {
        let is_same = |it: &Landing| (it.own, it.other) == (landing.own, landing.other);
        let count = touches.iter().filter(|(it, _)| is_same(it)).count();
        for (touch, _) in touches.iter_mut().filter(|(it, _)| is_same(it)) {
            touch.impulse = landing.impulse / count as f32;
        }
        touches.extend((count == 0).then_some((*landing, 0.0)));
    }
    Ok(touches)
}

impl Physics {
    /// Notes the step's landings. It returns the reporting bodies whose pairs have changed, since these
    /// need not have moved.
    pub(super) fn note_landings(&mut self, rid: Rid) -> Result<Vec<BodyId>> {
        let space = self.space(rid)?;
        let reports = |it: &ColliderId| {
            self.object_of(space, it.body).is_some_and(|(_, object)| object.props.max_contacts > 0)
        };
        let mut changed: Vec<_> = space.notes.landings.iter().map(|it| it.own.body).collect();
        let mut landings = Vec::new();
        for event in space.world.events() {
            match *event {
                Event::ContactBegan { a, b, exact_point: point, normal, impulse, .. } => {
                    let sides = [(a, b, -normal), (b, a, normal)].into_iter();
                    landings.extend(sides.filter(|(own, ..)| reports(own)).map(
                        |(own, other, normal)| Landing { own, other, point, normal, impulse },
                    ));
                }
                Event::ContactEnded { a, b, .. } => {
                    changed.extend([a, b].into_iter().filter(reports).map(|it| it.body));
                }
                _ => {}
            }
        }
        landings.sort_by_key(|it| it.own);
        changed.extend(landings.iter().map(|it| it.own.body));
        self.space_mut(rid)?.notes.landings = landings;
        Ok(changed)
    }

    /// Brings a body's list up to date, and returns whether it has changed.
    ///
    /// Every pair gets one point before any gets a second, so that a short list still names all that
    /// the body touches.
    pub(super) fn gather_contacts(&mut self, rid: Rid) -> Result<bool> {
        let mut ranked = Vec::new();
        if let (object, Some(body)) = self.view(rid)? {
            let space = self.space(object.space)?;
            let mut touches = touches(space, body.id())?;
            for pair in touches.chunk_by_mut(|(a, _), (b, _)| (a.own, a.other) == (b.own, b.other))
            {
                pair.sort_by(|a, b| a.1.total_cmp(&b.1));
                let contacts =
                    pair.iter().filter_map(|&(touch, gap)| self.contact(space, touch, gap));
                ranked.extend(contacts.enumerate());
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        let object = self.objects.get_mut(rid)?;
        let contacts: Vec<_> =
            ranked.into_iter().map(|it| it.1).take(object.props.max_contacts as usize).collect();
        let has_changed = contacts != object.contacts;
        object.contacts = contacts;
        Ok(has_changed)
    }

    /// Queues the bodies that an edit has parted from something, and returns whether there are any. They
    /// would hear of it after the next step, but not if a restore came between.
    pub fn queue_partings(&mut self, rid: Rid) -> Result<bool> {
        let pairs = |object: &Object| -> Vec<_> {
            object.contacts.iter().map(|it| (it.own_shape, it.other)).collect()
        };
        let touches = |it: &Rid| self.objects.get(*it).is_ok_and(|it| !it.contacts.is_empty());
        let owners = self.space(rid)?.owners.iter().flatten().map(|&(_, owner)| owner);
        for owner in owners.filter(touches).collect::<Vec<_>>() {
            let before = pairs(self.objects.get(owner)?);
            if self.gather_contacts(owner)? && pairs(self.objects.get(owner)?) != before {
                self.space_mut(rid)?.due.push_back(owner);
            }
        }
        Ok(!self.space(rid)?.due.is_empty())
    }

    fn contact(&self, space: &Space, touch: Landing, gap: f32) -> Option<Contact> {
        let Landing { own, other, point, normal, impulse } = touch;
        let bodies = [space.world.body(own.body).ok()?, space.world.body(other.body).ok()?];
        Some(Contact {
            own_shape: slot_of(bodies[0].colliders().get(own.index as usize)?) as i32,
            other: self.party(space, other)?,
            points: [0.5, -0.5].map(|side| (point + normal * (side * gap)).rounded()),
            velocities: bodies.map(|body| velocity_at(body, space.notes.props_of(body), point)),
            normal,
            impulse: normal * impulse,
        })
    }
}
