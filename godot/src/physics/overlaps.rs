//! What is inside each area.
//!
//! An area's shapes are sensors, so the world knows the bodies in it. Sensors do not see each other, so
//! the areas that meet are found by queries, and kept in the notes. A node is told the difference between
//! all that and what it was last told, which serves as well after a restore as after a step.

use std::collections::BTreeSet;

use godot::classes::physics_server_3d::AreaBodyStatus;
use godot::prelude::*;
use samestep::{Body, BodyId, Collider, ColliderId, Event, Geometry, QueryFilter};

use super::commit::{layer_of, slot_of};
use super::{Party, Physics, Props, Result, Space};

/// A shape of an area, and one of another area that it overlaps. Each is a body and the index of a slot.
pub type Meeting = [(BodyId, u32); 2];
/// A sensor, and a visitor that entered it in the last step.
pub type Crossing = (ColliderId, ColliderId);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlap {
    is_area: bool,
    other: Party,
    own_shape: i32,
}

pub(super) fn is_solid(collider: &Collider) -> bool {
    let geometry = collider.shape.geometry();
    !matches!(geometry, Geometry::Mesh { .. } | Geometry::HeightField { .. } | Geometry::Plane)
}

impl Space {
    fn meetings_of(&self, area: BodyId) -> impl Iterator<Item = &Meeting> {
        let first = [(area, 0), (BodyId::default(), 0)];
        self.notes.meetings.range(first..).take_while(move |[own, _]| own.0 == area)
    }

    /// Notes that a body is about to change or go, for the areas around it or the bodies within it.
    pub(super) fn disturb(&mut self, id: BodyId) {
        let Ok(body) = self.world.body(id) else { return };
        let props = self.notes.props_of(body);
        let (is_area, overrides) = (props.is_area(), props.field.overrides());
        for (sensor, visitor) in body.overlaps() {
            self.stale_areas.insert(sensor.body);
            if overrides {
                self.wake_rigid(visitor.body);
            }
        }
        if is_area {
            let others: Vec<_> = self.meetings_of(id).map(|[_, other]| other.0).collect();
            self.stale_areas.extend(others.into_iter().chain([id]));
        }
    }

    pub(super) fn note_sensor_events(&mut self) {
        let mut affected = Vec::new();
        for event in self.world.events() {
            let (Event::SensorEntered { sensor, visitor, .. }
            | Event::SensorLeft { sensor, visitor, .. }) = *event
            else {
                continue;
            };
            let Ok(area) = self.world.body(sensor.body) else { continue };
            self.stale_areas.insert(sensor.body);
            if matches!(event, Event::SensorEntered { .. }) {
                self.crossings.insert((sensor, visitor));
            }
            affected.extend(self.notes.props_of(area).field.overrides().then_some(visitor.body));
        }
        affected.into_iter().for_each(|id| self.wake_rigid(id));
    }

    /// Forgets the areas that one meets.
    pub(super) fn part_areas(&mut self, area: BodyId) {
        self.set_meetings(area, &BTreeSet::new());
    }

    fn set_meetings(&mut self, area: BodyId, now: &BTreeSet<Meeting>) {
        let before: BTreeSet<_> = self.meetings_of(area).copied().collect();
        for &[own, other] in before.symmetric_difference(now) {
            for meeting in [[own, other], [other, own]] {
                self.stale_areas.insert(meeting[0].0);
                if !self.notes.meetings.remove(&meeting) {
                    self.notes.meetings.insert(meeting);
                }
            }
        }
    }

    /// Finds the areas that one meets now that it has moved or changed.
    pub(super) fn meet_areas(&mut self, id: BodyId) -> Result<()> {
        let area = self.world.body(id)?;
        let Props { layer, mask, .. } = *self.notes.props_of(area);
        let matters = |other: ColliderId, collider: &Collider| {
            other.body != id
                && (layer_of(collider) & mask | collider.filter.mask as u32 & layer) != 0
        };
        let mut now = BTreeSet::from_iter(self.sensors_met(area, &matters)?);
        // A mesh or a plane cannot be a query's shape, so the others must look for it.
        if !area.colliders().iter().all(is_solid) {
            let is_ours = |own: ColliderId, _: &Collider| own.body == id;
            let is_other = |it: &Body| it.id() != id && self.notes.props_of(*it).is_area();
            for other in self.world.bodies().filter(is_other) {
                now.extend(self.sensors_met(other, &is_ours)?.into_iter().map(|[a, b]| [b, a]));
            }
        }
        self.set_meetings(id, &now);
        Ok(())
    }

    fn sensors_met(
        &self,
        area: Body,
        matters: &dyn Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Vec<Meeting>> {
        let mut meetings = Vec::new();
        for own in area.colliders().iter().filter(|it| is_solid(it)) {
            let (pose, filter) = (area.exact_pose() * own.pose, QueryFilter::SENSORS.only(matters));
            for ColliderId { body, index } in self.world.overlap_shape(&own.shape, pose, filter)? {
                let other = &self.world.body(body)?.colliders()[index as usize];
                meetings.push([(area.id(), slot_of(own)), (body, slot_of(other))]);
            }
        }
        Ok(meetings)
    }
}

impl Physics {
    /// Sets what an area calls for bodies or for other areas. It then hears of all that it holds.
    pub fn set_monitor(&mut self, rid: Rid, for_areas: bool, callback: Callable) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let callback = (!callback.is_null()).then_some(callback);
        let old = std::mem::replace(&mut object.monitors[usize::from(for_areas)], callback);
        object.reported.retain(|overlap| overlap.is_area != for_areas);
        let monitoring = object.monitors.iter().any(Option::is_some);
        if let (Ok(space), Some(id)) = (self.spaces.get_mut(object.space), object.id) {
            space.stale_areas.insert(id);
        }
        self.discard(old);
        self.edit(rid, |props| props.monitoring = monitoring)
    }

    fn body_overlap(&self, space: &Space, (sensor, visitor): Crossing) -> Option<Overlap> {
        let own_shape = self.party(space, sensor)?.shape;
        Some(Overlap { is_area: false, other: self.party(space, visitor)?, own_shape })
    }

    fn overlaps(&self, space: &Space, area: Body) -> Vec<Overlap> {
        let mask = space.notes.props_of(area).mask;
        let areas = space.meetings_of(area.id()).filter_map(|&[own, (id, shape)]| {
            let props = space.notes.props_of(space.world.body(id).ok()?);
            let (rid, object) = self.object_of(space, id)?;
            let other = Party { rid, instance: object.instance, shape: shape as i32 };
            let is_seen = props.monitorable && props.layer & mask != 0;
            is_seen.then_some(Overlap { is_area: true, other, own_shape: own.1 as i32 })
        });
        let bodies = area.overlaps().into_iter().filter_map(|pair| self.body_overlap(space, pair));
        bodies.chain(areas).collect()
    }

    /// The stale areas, in id order. They are no longer stale.
    pub fn take_stale_areas(&mut self, rid: Rid) -> Result<Vec<Rid>> {
        let space = self.space_mut(rid)?;
        let stale = std::mem::take(&mut space.stale_areas);
        Ok(stale.into_iter().filter_map(|id| space.owner(id)).collect())
    }

    /// The calls that bring an area's node up to date. A body that went right through enters and leaves.
    pub fn area_reports(&mut self, rid: Rid) -> Result<Vec<(Callable, [Variant; 5])>> {
        let Ok((object, body)) = self.view(rid) else { return Ok(Vec::new()) };
        let (mut now, mut crossed) = (Vec::new(), Vec::new());
        if let Some(area) = body.filter(|_| object.props.monitoring) {
            let (space, first) =
                (self.space(object.space)?, ColliderId { body: area.id(), index: 0 });
            let crossings =
                space.crossings.range((first, ColliderId { body: BodyId::default(), index: 0 })..);
            let own = crossings.take_while(|(sensor, _)| sensor.body == area.id());
            crossed.extend(own.filter_map(|&pair| self.body_overlap(space, pair)));
            now = self.overlaps(space, area);
        }
        let mut present = BTreeSet::new();
        let monitor = |overlap: &Overlap| object.monitors[usize::from(overlap.is_area)].as_ref();
        now.retain(|overlap| monitor(overlap).is_some() && present.insert(*overlap));
        let mut known: BTreeSet<_> = object.reported.iter().copied().collect();
        let entered: Vec<_> = now.iter().chain(&crossed).filter(|it| known.insert(**it)).collect();
        let all = object.reported.iter().chain(entered.iter().copied());
        let left = all.filter(|it| !present.contains(it)).map(|it| (AreaBodyStatus::REMOVED, it));

        let calls = entered.iter().map(|&it| (AreaBodyStatus::ADDED, it)).chain(left);
        let calls = calls.filter_map(|(status, overlap @ &Overlap { other, own_shape, .. })| {
            let arguments = [
                status.to_variant(),
                other.rid.to_variant(),
                (other.instance as i64).to_variant(),
                other.shape.to_variant(),
                own_shape.to_variant(),
            ];
            Some((monitor(overlap)?.clone(), arguments))
        });
        let calls = calls.collect();
        self.objects.get_mut(rid)?.reported = now;
        Ok(calls)
    }

    /// The instances that an area or a body was last told of, each once and in that order.
    pub fn touched_instances(&self, rid: Rid) -> Result<Vec<u64>> {
        let (object, mut seen) = (self.objects.get(rid)?, BTreeSet::new());
        let contacts = object.contacts.iter().map(|contact| contact.other);
        let others = object.reported.iter().map(|overlap| overlap.other).chain(contacts);
        Ok(others.map(|other| other.instance).filter(|&it| seen.insert(it)).collect())
    }

    /// Forgets the crossings once all areas have been told.
    pub fn end_reports(&mut self, rid: Rid) -> Result<()> {
        self.space_mut(rid).map(|space| space.crossings.clear())
    }
}
