//! The paths that bodies really took in a step: straight from one substep or impact to the next.

use std::ops::Range;

use super::{Leg, Sweep, Target};
use crate::math::{Pose, Vec3, both, max, min};
use crate::scene::Scene;
use crate::solver::Solver;

/// A corner of a path.
#[derive(Clone, Copy)]
struct Key {
    /// As a fraction of the step. A path runs from 0 to 1.
    time: f32,
    /// From here to the next key.
    leg: Leg,
}

/// What a body does instead of the rest of its path.
#[derive(Clone, Copy)]
pub(super) struct Detour {
    /// When it leaves the path.
    pub time: f32,
    /// The slot of a body with which it moves on, as if glued to it.
    pub carrier: Option<u32>,
    /// It also moves by this much.
    pub lift: Vec3,
}

impl Detour {
    pub fn stop(time: f32) -> Self {
        Self { time, carrier: None, lift: Vec3::ZERO }
    }
}

/// Paths are traced only for the few bodies that need one.
#[derive(Default)]
pub(crate) struct Paths {
    keys: Vec<Key>,
    /// By solver index. An empty range is a path that has not been traced, or a still body's.
    ranges: Vec<Range<usize>>,
}

impl Paths {
    pub(super) fn reset(&mut self, bodies: usize) {
        self.keys.clear();
        self.ranges.clear();
        self.ranges.resize(bodies, 0..0);
    }

    pub fn trace(&mut self, scene: &Scene, solver: &Solver, slot: u32) {
        let body = &scene.bodies[slot];
        let index = body.solver_index;
        if index == 0 || !self.ranges[index as usize].is_empty() {
            return;
        }
        let (first, substeps) = (self.keys.len(), scene.state.settings().substeps());
        self.keys.push(Key { time: 0.0, leg: Leg { start: body.center, ..Leg::default() } });
        let mut knots = solver.knots_of(index).iter().peekable();
        for (waypoint, done) in solver.bodies.waypoints_of(index).zip(1..=substeps) {
            let time = done as f32 / substeps as f32;
            while let Some(knot) = knots.next_if(|knot| knot.time < time) {
                self.extend(knot.time, knot.place.center(body));
            }
            self.extend(time, waypoint.center(body));
        }
        self.ranges[index as usize] = first..self.keys.len();
    }

    /// Adds a corner to the newest path, unless it already has one at that time.
    fn extend(&mut self, time: f32, center: Pose) {
        let Some(last) = self.keys.last_mut().filter(|last| last.time < time) else { return };
        // Rotations along a path keep their sign, so a turn of over half a revolution is seen.
        let change = center.rotation * last.leg.start.rotation.inverse();
        let sin = change.vector().length();
        let scale = if sin > 1e-6 { 2.0 * libm::atan2f(sin, change.w) / sin } else { 2.0 };
        (last.leg.travel, last.leg.turn) =
            (center.position - last.leg.start.position, change.vector() * scale);
        self.keys.push(Key { time, leg: Leg { start: center, ..Leg::default() } });
    }

    /// A traced body's leg from `start` to its next corner or to `end`, and the time that it gets to.
    fn leg(&self, scene: &Scene, slot: u32, start: f32, end: f32) -> (Leg, f32) {
        let body = &scene.bodies[slot];
        let keys = &self.keys[self.ranges[body.solver_index as usize].clone()];
        match keys.windows(2).find(|keys| start < keys[1].time) {
            Some([Key { time, leg }, next]) => {
                let (end, span) = (min(end, next.time), next.time - time);
                let share = (end - start) / span;
                let start = leg.at(max(start - time, 0.0) / span);
                (Leg { start, travel: leg.travel * share, turn: leg.turn * share }, end)
            }
            _ => (
                Leg {
                    start: keys.last().map_or(body.center, |key| key.leg.start),
                    ..Leg::default()
                },
                end,
            ),
        }
    }

    pub(super) fn center_at(&self, scene: &Scene, slot: u32, time: f32) -> Pose {
        self.leg(scene, slot, time, 1.0).0.start
    }

    /// When two colliders, whose bodies have been traced, first hit.
    pub fn first_hit(&self, scene: &Scene, proxies: [u32; 2], target: Target) -> Option<f32> {
        let proxies = both(|side| scene.broad_phase.proxy(proxies[side]));
        let slots = both(|side| proxies[side].body);
        let mut start = 0.0;
        while start < 1.0 {
            let end = slots.into_iter().fold(1.0, |end, slot| self.leg(scene, slot, start, end).1);
            let legs = both(|side| self.leg(scene, slots[side], start, end).0);
            let sweep = Sweep::new(proxies, both(|side| &scene.bodies[slots[side]]), legs);
            if let Some(time) = sweep.first(target, |_| true) {
                return Some(start + time * (end - start));
            }
            start = end;
        }
        None
    }

    /// Replaces the rest of a traced path.
    pub(super) fn divert(&mut self, scene: &Scene, slot: u32, detour: Detour) {
        let Detour { time, carrier, lift } = detour;
        let index = scene.bodies[slot].solver_index as usize;
        let (old, first) = (self.ranges[index].clone(), self.keys.len());
        let there = self.center_at(scene, slot, time);
        let kept = self.keys[old.clone()].iter().skip(1).take_while(|key| key.time < time).count();
        self.keys.extend_from_within(old.start..=old.start + kept);
        self.extend(time, there);
        let there = Pose { position: there.position + lift, ..there };
        if let Some(carrier) = carrier {
            let held = self.center_at(scene, carrier, time).relative(there);
            for key in self.ranges[scene.bodies[carrier].solver_index as usize].clone() {
                self.extend(self.keys[key].time, self.keys[key].leg.start * held);
            }
        }
        self.extend(1.0, there);
        self.ranges[index] = first..self.keys.len();
    }

    /// Where a traced body's centre was at each corner.
    pub(super) fn corners(&self, index: u32) -> impl Iterator<Item = Vec3> {
        self.keys[self.ranges[index as usize].clone()].iter().map(|key| key.leg.start.position)
    }
}
