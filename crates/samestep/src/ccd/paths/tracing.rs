//! Traces a path from corner to corner, and sweeps two of them against each other.

use super::{Paths, Reach};
use crate::broad_phase::NONE;
use crate::ccd::Trial;
use crate::ccd::allowance::allowance;
use crate::geometry::{Segment, Target};
use crate::math::{Aabb, Pose, Vec3, both, min};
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

    fn keys(&self, slot: u32) -> &[Key] {
        &self.keys[self.of(slot).keys.clone()]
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
        let keys = both(|side| self.keys(slots[side]));
        first_hit(scene, (proxies, target), keys, [0.0, 1.0], &mut is_clear)
    }

    /// Whether the first of two colliders, on its path through a slice, may have hit the second.
    pub(in crate::ccd) fn is_hit_by(
        &mut self,
        scene: &Scene,
        trial: Trial,
        proxies: [u32; 2],
        reach: &Reach,
    ) -> bool {
        let (body, (mut segment, off)) = (&scene.bodies[reach.slot], reach.steady);
        let colliders = both(|side| scene.broad_phase.proxy(proxies[side]));
        let (other, share) = (colliders[1].body, allowance(scene, colliders));
        // One collider of many goes through little of its body's box.
        let arm = segment.start.rotation * colliders[0].arm;
        let around = Vec3::splat(colliders[0].extent + segment.turn.cross(arm).length() + off);
        let bounds = Aabb::around(arm, around).swept(segment.travel);
        let offset = scene.bodies[other].center.position - reach.origin;
        if !bounds.overlaps_at(self.own_bounds(scene, colliders[1]), offset) {
            return false;
        }
        // The slices have moved that body on.
        segment.start.position = reach.origin - body.center.position;
        let (time, span) = reach.times_in(trial.set.interval);
        let own = [time, time + span].map(|time| Key { time, segment });
        self.trace(scene, trial.solution, other);
        // What it strayed from its steady path comes out of the allowance, and may be more than that.
        let thickness = min(colliders[0].thickness, colliders[1].thickness);
        let left = share - off / thickness;
        let target =
            if left > 0.0 { Target::Sinking(left) } else { Target::Gap(-left * thickness) };
        first_hit(
            scene,
            (proxies, target),
            [&own, self.keys(other)],
            [time, time + span],
            &mut |_, _| false,
        )
        .is_some()
    }
}

/// The leg of a collider's path on which it is just after a time, and the time that this ends.
#[inline]
fn leg(scene: &Scene, proxy: u32, keys: &[Key], time: f32) -> (Key, f32) {
    let still = || {
        let body = &scene.bodies[scene.broad_phase.proxy(proxy).body];
        Segment { start: body.center.turn_only(), ..Segment::default() }
    };
    match keys.windows(2).find(|keys| time < keys[1].time) {
        Some(&[key, next]) => (key, next.time),
        _ => (Key { time, segment: keys.last().map_or_else(still, |key| key.segment) }, 1.0),
    }
}

/// As [`Paths::first_hit`], for any two paths, and from one time to another.
fn first_hit(
    scene: &Scene,
    (proxies, target): ([u32; 2], Target),
    keys: [&[Key]; 2],
    [mut start, last]: [f32; 2],
    is_clear: &mut dyn FnMut(&[Segment; 2], [Pose; 2]) -> bool,
) -> Option<f32> {
    let at = |now: f32| {
        let legs = both(|side| leg(scene, proxies[side], keys[side], now));
        let poses = both(|side| match legs[side] {
            (Key { time, segment }, until) if time < now => {
                segment.at((now - time) / (until - time))
            }
            (key, _) => key.segment.start,
        });
        (legs, poses)
    };
    let (mut legs, mut poses) = at(start);
    while start < last {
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
        (legs, poses) = at(end);
        if !is_clear(&segments, poses)
            && let Some(time) = scene.sweep(proxies, segments).first(target, |_| true)
        {
            return Some(start + time * (end - start));
        }
        start = end;
    }
    None
}
