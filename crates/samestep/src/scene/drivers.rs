//! What characters and vehicles stand on and push.

use super::Scene;
use crate::def::BodyRow;
use crate::math::{ExactPoint, Vec3};
use crate::state::{CharacterRow, Met, Road};

/// Litter has under this share of the mass that a wheel carries.
const LITTER: f32 = 0.1;

impl Scene {
    /// Gives a body the rows that its gait and its wheels need. A wheel that remains keeps its own.
    pub(super) fn fit_drivers(&mut self, slot: u32) {
        let (state, sizes) =
            (&mut self.state, |row: &BodyRow| (row.gait.is_some(), row.wheels.len()));
        let (walks, wheels) = state.bodies.get(slot).map_or((false, 0), sizes);
        if !walks {
            state.characters.remove(slot);
        } else if !state.characters.contains(slot) {
            state.characters.set(slot, CharacterRow::default());
        }
        if wheels == 0 {
            state.vehicles.remove(slot);
        } else if state.vehicles.get(slot).is_none_or(|rows| rows.len() != wheels) {
            let mut rows = state.vehicles.get(slot).cloned().unwrap_or_default();
            rows.resize(wheels, Default::default());
            state.vehicles.set(slot, rows);
        }
    }

    /// Has a character or a vehicle forget what it stands on.
    pub(super) fn lift_off(&mut self, slot: u32) {
        if self.state.characters.contains(slot) {
            let row = self.state.characters.edit(slot);
            (row.stance, row.hits) = Default::default();
        }
        for wheel in 0..self.state.bodies[slot].wheels.len() {
            self.set_road(slot, wheel, Default::default());
            let row = &mut self.state.vehicles.edit(slot)[wheel];
            (row.impulses, row.load, row.slip) = Default::default();
        }
    }

    /// The slot of the body that was met, while that is in play.
    pub fn body_of(&self, met: Met) -> Option<u32> {
        self.state.body_slot(met.id()?.body).ok().filter(|&slot| !self.bodies[slot].out)
    }

    /// The slots of the bodies that a character's or a vehicle's rows name, whether they exist or not.
    pub fn for_each_met(&self, slot: u32, mut visit: impl FnMut(u32)) {
        let mut visit = |met: Met| met.id().into_iter().for_each(|id| visit(id.body.index));
        if let Some(row) = self.state.characters.get(slot) {
            row.hits.iter().chain([&row.stance.ground]).for_each(|it| visit(it.what));
        }
        self.state.vehicles.get(slot).into_iter().flatten().for_each(|it| visit(it.road.what));
    }

    /// The bodies that a body's wheels are on or about to land on. Some may come more than once.
    pub fn roads_of(&self, slot: u32) -> impl Iterator<Item = u32> {
        let wheels = self.state.vehicles.get(slot).into_iter().flatten();
        wheels.filter_map(|wheel| self.body_of(wheel.road.what))
    }

    /// Whether a body is loose, and so light that a vehicle would crush it.
    pub fn is_litter_to(&self, vehicle: u32, slot: u32) -> bool {
        let (body, wheels) = (&self.bodies[slot], self.state.bodies[vehicle].wheels.len() as f32);
        let is_light = body.mass.mass * wheels < LITTER * self.bodies[vehicle].mass.mass;
        body.is_dynamic() && body.joints.is_empty() && is_light
    }

    /// The vehicles whose wheels are on a body.
    pub(super) fn riders_of(&self, slot: u32) -> impl Iterator<Item = u32> {
        let riders = self.riders.of(slot);
        riders.filter(move |&rider| self.roads_of(rider).any(|road| road == slot))
    }

    /// The sleeping vehicles with a wheel on something. Some may come more than once.
    pub fn parked_vehicles(&self) -> impl Iterator<Item = u32> {
        let riders = self.riders.pairs().iter().map(|&(_, rider)| rider);
        riders.filter(|&slot| self.roads_of(slot).next().is_some() && self.is_sleeper(slot))
    }

    pub fn attach_vehicle(&mut self, slot: u32) {
        let wheels = self.state.vehicles.get(slot).into_iter().flatten();
        wheels
            .filter_map(|wheel| Some((wheel.road.what.id()?.body.index, slot)))
            .for_each(|pair| self.riders.insert(pair));
    }

    pub fn set_road(&mut self, slot: u32, wheel: usize, road: Road) {
        let old = std::mem::replace(&mut self.state.vehicles.edit(slot)[wheel].road, road).what;
        if old != road.what {
            if let Some(id) = old.id() {
                self.riders.remove((id.body.index, slot));
                self.broad_phase.footprints.tie([slot, id.body.index]);
            }
            self.attach_vehicle(slot);
        }
    }

    /// A wheel's plane, moved on with its ground: where the hub would touch, and the normal.
    pub fn road_now(&self, road: &Road) -> Option<(ExactPoint, Vec3)> {
        let center = self.bodies[self.body_of(road.what)?].center;
        let hub = road.hub + (center.position - road.center.position);
        if center.rotation == road.center.rotation {
            return Some((hub, road.normal));
        }
        let (turn, arm) =
            (center.rotation * road.center.rotation.inverse(), road.hub - road.center.position);
        Some((hub + (turn * arm - arm), turn * road.normal))
    }

    /// How fast the point of a body that is at `point` moves.
    pub fn velocity_at(&self, slot: u32, point: ExactPoint) -> Vec3 {
        let motion = &self.state.motions[slot];
        motion.linear + motion.angular.cross(point - self.bodies[slot].center.position)
    }

    /// If a character walks on into one of its hits and can move it: that body, the way, and the speed.
    pub fn push_of(&self, slot: u32, hit: usize) -> Option<(u32, Vec3, f32)> {
        let row = &self.state.characters[slot];
        let body = self.body_of(row.hits[hit].what)?;
        let way = -row.hits[hit].normal.reject_from(self.up(slot)).normalized()?;
        let yields = self.bodies[body].is_dynamic() && !self.state.characters.contains(body);
        let speed = row.velocity.dot(way);
        (yields && speed > 0.0 && !self.are_exempt([slot, body])).then_some((body, way, speed))
    }

    /// A character's up.
    pub fn up(&self, slot: u32) -> Vec3 {
        self.bodies[slot].center.rotation * Vec3::Y
    }
}
