//! What the solver gives back.

use super::bodies::{DeltaPose, SolverBodies, Waypoint};
use super::contact::{Borne, Outcomes};
use super::impact::PathVertex;
use super::partition::Partition;
use super::refinement::Refinement;
use super::shard::Shard;
use crate::islands::{Graph, Kind};
use crate::math::{Quat, Vec3, both, max};
use crate::narrow_phase::Drift;
use crate::scene::{BodySet, Scene};
use crate::simd::HAS_PREFETCH;
use crate::state::State;

/// The motion of a set of bodies through a step, and the impulses that caused it.
///
/// Bodies have rows here, in an order that means nothing. Row 0 stands for all that did not move.
#[derive(Default)]
pub(crate) struct Solution {
    pub(super) bodies: SolverBodies,
    pub(super) partition: Partition,
    pub(super) refinement: Refinement,
    /// Some rows no longer count.
    pub(super) is_mixed: bool,
}

/// How a body ends a step.
#[derive(Clone, Copy)]
pub(crate) struct BodyMotion {
    /// Of its centre of mass.
    pub shift: Vec3,
    /// The integral of its angular velocity.
    pub turn: Vec3,
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
    /// The caps on the last two, which the step's last impulses may have passed.
    pub max_speed: f32,
    pub max_spin: f32,
}

impl Solution {
    /// The level that an island was solved at.
    pub fn refinement(&self, island: usize) -> u8 {
        self.refinement.islands[island].level
    }

    #[inline]
    pub fn row(&self, slot: u32) -> usize {
        self.partition.row(slot)
    }

    #[inline]
    pub fn motion(&self, slot: u32) -> BodyMotion {
        let (bodies, row) = (&self.bodies, self.row(slot));
        let (delta, body, velocity) =
            (&bodies.deltas[row], &bodies.inertials[row], &bodies.velocities[row]);
        BodyMotion {
            shift: delta.shift,
            turn: delta.turn,
            rotation: body.rotation,
            linear: velocity.linear,
            angular: velocity.angular,
            max_speed: body.max_speed,
            max_spin: body.max_spin,
        }
    }

    #[inline]
    pub fn delta(&self, slot: u32) -> &DeltaPose {
        &self.bodies.deltas[self.row(slot)]
    }

    /// How two bodies move through the step.
    pub fn drift(&self, scene: &Scene, bodies: [u32; 2]) -> Drift {
        let [a, b] = both(|side| match (&scene.bodies[bodies[side]], self.delta(bodies[side])) {
            (body, delta) if body.is_dynamic() => (delta.shift, delta.turn),
            (body, _) => (body.travel, body.turn),
        });
        Drift { shift: b.0 - a.0, turns: [a.1, b.1] }
    }

    /// Whether an impact bent a body's path.
    #[inline]
    fn was_struck(&self, slot: u32) -> bool {
        self.bodies.inertials[self.row(slot)].struck_at >= 0.0
    }

    /// Where a body was at evenly spaced times, the last of which is the end of the step.
    #[inline]
    pub fn waypoints(&self, slot: u32) -> impl ExactSizeIterator<Item = &Waypoint> {
        self.bodies.waypoints_of(self.row(slot))
    }

    /// Where impacts bent a body's path between its waypoints, in order of time.
    pub fn vertices(&self, slot: u32) -> &[PathVertex] {
        if !self.was_struck(slot) {
            return &[];
        }
        let (shards, row) = (self.partition.shards(), self.row(slot));
        let shard = &shards[shards.partition_point(|shard| shard.rows().end <= row)];
        shard.impacts.kinks.of(row - shard.base)
    }

    /// How far impacts took a body from the straight lines between its waypoints.
    #[inline]
    pub fn bend(&self, slot: u32) -> f32 {
        if !self.was_struck(slot) {
            return 0.0;
        }
        let off = |it: &PathVertex| (it.place.shift() - self.shift_at(slot, it.time)).length();
        self.vertices(slot).iter().fold(0.0, |most, vertex| max(off(vertex), most))
    }

    /// How far those lines have taken it after a fraction of the step.
    #[inline]
    pub fn shift_at(&self, slot: u32, time: f32) -> Vec3 {
        let (count, row) = (self.bodies.substeps, self.row(slot));
        let shift = |done: usize| match done {
            0 => Vec3::ZERO,
            _ => self.bodies.waypoint(row, done - 1).shift(),
        };
        let time = time * count as f32;
        let done = (time as usize).min(count - 1);
        shift(done).lerp(shift(done + 1), time - done as f32)
    }

    /// Whether a row of a shard counts: its body was neither solved again nor withdrawn.
    #[inline]
    fn counts(&self, shard: &Shard, row: u32) -> bool {
        !self.is_mixed || self.row(shard.slots[row as usize]) == shard.base + row as usize
    }

    /// How many impacts were resolved.
    pub fn impacts(&self) -> usize {
        let count = |shard: &Shard| {
            shard.impacts.first_bodies.iter().filter(|&&row| self.counts(shard, row)).count()
        };
        self.partition.shards().iter().map(count).sum()
    }

    /// Visits the contacts whose overlap grew past their margin, each with its least gap at the end.
    pub fn for_each_pressed(&self, mut visit: impl FnMut(u32, f32)) {
        for shard in self.partition.shards() {
            shard.solved.contacts.for_each_pressed(|row| self.counts(shard, row), &mut visit);
        }
    }

    /// Visits at least the contacts that bore something in the islands that may be cut.
    pub fn for_each_borne(&self, visit: &mut dyn FnMut(u32, Borne)) {
        for shard in self.partition.shards() {
            shard.solved.contacts.for_each_borne(|row| self.counts(shard, row), visit);
        }
    }

    /// How finely an island's bodies are to be solved in the next step.
    #[inline]
    pub fn next_refinement(&self, island: usize) -> u8 {
        self.refinement.islands[island].next_level()
    }

    /// Writes the impulses into the state.
    pub fn store(&self, state: &mut State, set: &BodySet, graph: &Graph, outcomes: &mut Outcomes) {
        outcomes.clear(state);
        for shard in self.partition.shards() {
            if !HAS_PREFETCH && !self.is_mixed {
                state.touch_contacts(
                    shard.edges[Kind::Contact]
                        .iter()
                        .map(|&it| graph.edges[Kind::Contact][it as usize].slot),
                );
            }
            shard.solved.store(state, set.interval, |row| self.counts(shard, row), outcomes);
        }
    }

    /// Adds to the velocity and the spin that a body ends with.
    pub fn push(&mut self, slot: u32, [linear, angular]: [Vec3; 2]) {
        let row = self.row(slot);
        self.bodies.velocities[row].linear += linear;
        self.bodies.velocities[row].angular += angular;
    }

    /// Leaves out some bodies, as if they had not moved, and the constraints that have no other dynamic body.
    pub fn withdraw(&mut self, slots: &[u32]) {
        slots.iter().for_each(|&slot| self.partition.withdraw(slot));
        self.is_mixed = true;
    }

    /// Has a body that began with a rotation go straight, by a shift and a turn, with the same speed and
    /// energy. Doing so again changes no bit.
    pub fn redirect(&mut self, slot: u32, start: Quat, [shift, turn]: [Vec3; 2]) {
        let row = self.row(slot);
        let at = |time: f32| {
            (Quat::from_rotation_vector(turn * time) * start).normalized().unwrap_or(start)
        };
        let (body, velocity, rotation) =
            (&mut self.bodies.inertials[row], &mut self.bodies.velocities[row], at(1.0));
        if body.anisotropy > 0.0 && body.rotation != rotation {
            // The spin turns with the body, since the same spin about other axes has another energy.
            velocity.angular = rotation * (body.rotation.inverse() * velocity.angular);
        }
        (body.rotation, body.struck_at) = (rotation, -1.0);
        self.bodies.deltas[row] =
            DeltaPose { shift, distance: shift.length(), turn, angle: turn.length() };
        self.bodies.straighten(row, shift, at);
    }
}
