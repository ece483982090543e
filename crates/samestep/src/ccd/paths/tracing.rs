//! Traces a path from corner to corner, and sweeps two of them against each other.

use super::Paths;
use crate::broad_phase::NONE;
use crate::geometry::{Segment, Target};
use crate::math::{Pose, both, min};
use crate::scene::Scene;
use crate::solver::Solution;

/// Below this sine, a turn is as long as twice its quaternion's vector.
const SMALL_SINE: f32 = 1e-6;

/// A corner of a path.
#[derive(Clone, Copy)]
pub(super) struct Key {
    /// As a fraction of the step. A path runs from 0 to 1.
    time: f32,
    /// From here to the next key.
    segment: Segment,
}

impl Paths {
    fn trace(&mut self, scene: &Scene, solution: &Solution, slot: u32) {
        if self.of(slot).slot == NONE || !self.of(slot).keys.is_empty() {
            return;
        }
        let (body, first) = (&scene.bodies[slot], self.keys.len());
        let segment =
            Segment { start: body.center.turn_only(), travel: body.travel, turn: body.turn };
        self.keys.push(Key { time: 0.0, segment });
        if body.is_dynamic() {
            let (mut vertices, waypoints) =
                (solution.vertices(slot).iter().peekable(), solution.waypoints(slot));
            let count = waypoints.len();
            for (waypoint, done) in waypoints.zip(1..=count) {
                let time = done as f32 / count as f32;
                while let Some(vertex) = vertices.next_if(|vertex| vertex.time < time) {
                    self.extend(vertex.time, vertex.place.center());
                }
                self.extend(time, waypoint.center());
            }
        } else {
            self.keys.push(Key {
                time: 1.0,
                segment: Segment { start: segment.at(1.0), ..Segment::default() },
            });
        }
        self.of_mut(slot).keys = first..self.keys.len();
    }

    /// Adds a corner to the newest path, unless it already has one at that time.
    fn extend(&mut self, time: f32, center: Pose) {
        let Some(last) = self.keys.last_mut().filter(|last| last.time < time) else { return };
        // Rotations along a path keep their sign, so a turn of over half a revolution is seen.
        let change = center.rotation * last.segment.start.rotation.inverse();
        let sin = change.vector().length();
        let scale = if sin > SMALL_SINE { 2.0 * libm::atan2f(sin, change.w) / sin } else { 2.0 };
        (last.segment.travel, last.segment.turn) =
            (center.position - last.segment.start.position, change.vector() * scale);
        self.keys.push(Key { time, segment: Segment { start: center, ..Segment::default() } });
    }

    /// The leg of a traced body's path on which it is just after a time, and the time that this ends.
    #[inline]
    fn leg(&self, scene: &Scene, slot: u32, time: f32) -> (Key, f32) {
        let keys = &self.keys[self.of(slot).keys.clone()];
        let still =
            || Segment { start: scene.bodies[slot].center.turn_only(), ..Segment::default() };
        match keys.windows(2).find(|keys| time < keys[1].time) {
            Some(&[key, next]) => (key, next.time),
            _ => (Key { time, segment: keys.last().map_or_else(still, |key| key.segment) }, 1.0),
        }
    }

    /// When two colliders first hit. Only those stretches of their paths are swept that are not `clear`, which is
    /// told their segments and where those end.
    pub fn first_hit(
        &mut self,
        scene: &Scene,
        solution: &Solution,
        (proxies, target): ([u32; 2], Target),
        mut is_clear: impl FnMut(&[Segment; 2], [Pose; 2]) -> bool,
    ) -> Option<f32> {
        let slots = both(|side| scene.broad_phase.proxy(proxies[side]).body);
        slots.into_iter().for_each(|slot| self.trace(scene, solution, slot));
        let (mut start, mut legs) = (0.0, both(|side| self.leg(scene, slots[side], 0.0)));
        let mut poses = both(|side| legs[side].0.segment.start);
        while start < 1.0 {
            let end = min(legs[0].1, legs[1].1);
            let segments = both(|side| {
                let (Key { time, segment }, until) = legs[side];
                let share = (end - start) / (until - time);
                Segment {
                    start: poses[side],
                    travel: segment.travel * share,
                    turn: segment.turn * share,
                }
            });
            legs = both(|side| self.leg(scene, slots[side], end));
            poses = both(|side| match legs[side] {
                (Key { time, segment }, until) if time < end => {
                    segment.at((end - time) / (until - time))
                }
                (key, _) => key.segment.start,
            });
            if !is_clear(&segments, poses)
                && let Some(time) = scene.sweep(proxies, segments).first(target, |_| true)
            {
                return Some(start + time * (end - start));
            }
            start = end;
        }
        None
    }
}
