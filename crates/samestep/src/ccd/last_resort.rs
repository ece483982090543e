//! What is done about a pair that sinks in even within the finest slice: a body that rattles in a gap
//! at great speed, or a light one that a far heavier one presses on.
//!
//! The two are *held*: their motion against each other in that slice is halved until neither sinks in,
//! and taken away after three halvings, or at once if they are deep in already. They keep the velocities
//! that the solver gave them, but for the approach across a contact that gives way. Those that
//! lose all their motion also lose a little of its speed, so that nothing can stay frozen at full speed.
//!
//! A held cluster takes in whatever it then hits, and whole mechanisms, so no joint opens. It moves as
//! its centre of mass would have. If it holds on to a kinematic body it goes along with that, and on to
//! a still one it stays. Either way each body still slides in the directions that none of its contacts
//! bars, unless it then hits something.

use super::allowance::FINEST;
use super::sliding::Barred;
use super::{Hits, Paths};
use crate::broad_phase::NONE;
use crate::math::{Quat, Vec3, min};
use crate::narrow_phase::Drift;
use crate::scene::{BodySet, Scene};
use crate::solver::Solution;
use crate::sort::{order_by, order_by_key};
use crate::threads::TaskContext;

/// The carrier of a cluster that stays where it is. Any kinematic body's slot wins over it.
const STILL: u32 = NONE - 1;
/// Stands in for an infinite mass in a mean, in kg.
const HEAVIEST: f32 = 1e30;
/// After so many halvings, none of the motion is left.
const HALVINGS: u32 = 4;
/// After one more, nothing slides either.
const JAMMED: u32 = HALVINGS + 1;
/// A pair is deep in from this share of the thinner body's inner radius. Any more would let it creep through.
const DEEP: f32 = 0.25;
/// The share of their speed against each other that bodies lose in a slice in which they cannot move.
const FADE: f32 = 1.0 / 16.0;

#[derive(Clone, Copy)]
struct Held {
    slot: u32,
    /// Another in its cluster, by its place. The first is its own.
    parent: usize,
    /// Of the cluster, for its first: a kinematic body, `STILL`, or `NONE`.
    carrier: u32,
    /// Likewise, how often its bodies' motion against each other is to be halved...
    halvings: u32,
    /// ...and how often this one's has been.
    halved: u32,
    barred: Barred,
    /// As the solver had them.
    shift: Vec3,
    turn: Vec3,
}

#[derive(Default)]
pub(crate) struct LastResort {
    held: Vec<Held>,
    /// By node, its place in `held`.
    places: Vec<Option<usize>>,
    /// Each held body's cluster, slot and place.
    sorted: Vec<(usize, u32, usize)>,
    rows: Vec<u32>,
    changed: bool,
}

impl LastResort {
    /// Changes the solution until it has no hit, and returns the slots of the bodies that are held.
    pub fn run(
        &mut self,
        scene: &mut Scene,
        set: &mut BodySet,
        solution: &mut Solution,
        (hits, paths): (&mut Hits, &mut Paths),
        tasks: &mut TaskContext,
    ) -> impl Iterator<Item = u32> {
        self.held.clear();
        self.sorted.clear();
        self.places.clear();
        self.places.resize(set.nodes(), None);
        // Clusters only grow, so this ends.
        loop {
            for &slot in &hits.crushed {
                self.join(scene, set, solution, scene.state.contacts[slot].key.bodies, HALVINGS);
            }
            let join = |it: &mut Self, bodies| it.join(scene, set, solution, bodies, JAMMED);
            hits.find(scene, solution, (paths, FINEST), self, |_, _| true, join);
            if !std::mem::take(&mut self.changed) {
                self.stop_crushing(scene, set, solution, &mut hits.crushed);
                self.fade(scene, solution);
                return self.held.iter().map(|held| held.slot);
            }
            self.move_clusters(scene, solution);
            hits.gather(scene, set, solution, paths, tasks);
            self.held.iter().for_each(|held| hits.gather_held(scene, set, solution, held.slot));
        }
    }

    fn root(&mut self, mut place: usize) -> usize {
        while self.held[place].parent != place {
            self.held[place].parent = self.held[self.held[place].parent].parent;
            place = self.held[place].parent;
        }
        place
    }

    /// Holds two bodies together, and halves their motion once more, up to `most` times.
    fn join(
        &mut self,
        scene: &Scene,
        set: &BodySet,
        solution: &Solution,
        bodies: [u32; 2],
        most: u32,
    ) {
        let [a, b] = bodies.map(|slot| self.hold(scene, set, solution, slot));
        match (a, b) {
            (Ok(a), Ok(b)) if a != b => {
                (self.held[b].parent, self.changed) = (a, true);
                self.carry(a, self.held[b].carrier);
                self.halve(a, self.held[b].halvings);
            }
            (Ok(cluster), Err(carrier)) | (Err(carrier), Ok(cluster)) => {
                self.carry(cluster, carrier)
            }
            _ => {}
        }
        let places = bodies.map(|slot| self.places[set.node(slot).dynamic as usize]);
        let halved =
            places.iter().flatten().map(|&place| self.held[place].halved).max().unwrap_or(0);
        if let Some(cluster) = a.or(b).ok().map(|place| self.root(place)) {
            let least = if is_deep(scene, bodies) { HALVINGS } else { 0 };
            self.halve(cluster, (halved + 1).max(least).min(most));
        }
    }

    fn halve(&mut self, cluster: usize, halvings: u32) {
        if halvings > self.held[cluster].halvings {
            (self.held[cluster].halvings, self.changed) = (halvings, true);
        }
    }

    fn carry(&mut self, cluster: usize, carrier: u32) {
        if carrier < self.held[cluster].carrier {
            (self.held[cluster].carrier, self.changed) = (carrier, true);
        }
    }

    /// The cluster of a body that can be held, or else the carrier that it is.
    fn hold(
        &mut self,
        scene: &Scene,
        set: &BodySet,
        solution: &Solution,
        slot: u32,
    ) -> Result<usize, u32> {
        let carrier = |slot: u32| if set.node(slot).index == 0 { STILL } else { slot };
        let node = set.node(slot).dynamic as usize;
        if node == 0 {
            return Err(carrier(slot));
        } else if let Some(place) = self.places[node] {
            return Ok(self.root(place));
        }
        let (parent, mechanism) = (self.held.len(), scene.bodies[slot].mechanism.as_deref());
        let bodies = mechanism.map_or(std::slice::from_ref(&slot), |it| &it.bodies);
        for &slot in bodies.iter().filter(|&&slot| set.node(slot).dynamic != 0) {
            self.places[set.node(slot).index as usize] = Some(self.held.len());
            self.held.push(Held {
                slot,
                parent,
                carrier: NONE,
                halvings: 0,
                halved: 0,
                barred: Barred::ALL,
                shift: solution.delta(slot).shift,
                turn: solution.delta(slot).turn,
            });
        }
        let anchors = mechanism
            .iter()
            .flat_map(|it| &it.blocks)
            .flat_map(|it| &it.bodies[it.pattern.originals..]);
        anchors.for_each(|&slot| self.carry(parent, carrier(slot)));
        self.changed = true;
        Ok(parent)
    }

    /// Ends the approach across each contact that gave way, as a blow through its whole cluster would.
    fn stop_crushing(
        &mut self,
        scene: &Scene,
        set: &BodySet,
        solution: &mut Solution,
        contacts: &mut [u32],
    ) {
        order_by_key(contacts, |&slot| scene.state.contacts[slot].order());
        for row in contacts.iter().map(|&slot| &scene.state.contacts[slot]) {
            let Some(place) = row
                .key
                .bodies
                .iter()
                .find_map(|&slot| self.places[set.node(slot).dynamic as usize])
            else {
                continue;
            };
            let root = self.root(place);
            let cluster = &self.sorted[self.sorted.partition_point(|it| it.0 < root)
                ..self.sorted.partition_point(|it| it.0 <= root)];
            let mean = mean(scene, cluster, |slot, _| solution.motion(slot).linear);
            for &(_, slot, _) in cluster {
                let common = self.common_velocity(scene, root, mean, slot)[0];
                let change = row.normal * row.normal.dot(common - solution.motion(slot).linear);
                solution.push(slot, [change, Vec3::ZERO]);
            }
        }
    }

    /// Slows what cannot move against its cluster. Nor may that gain speed: it is where it was, so the solver
    /// would give it the same kick in every slice.
    fn fade(&self, scene: &Scene, solution: &mut Solution) {
        let loss = |before: Vec3, after: Vec3| after - after.capped(before.length()) * (1.0 - FADE);
        let clusters = self.sorted.chunk_by(|a, b| a.0 == b.0);
        for cluster in clusters.filter(|cluster| self.held[cluster[0].0].halvings >= HALVINGS) {
            let mean_now = |it: &Solution| mean(scene, cluster, |slot, _| it.motion(slot).linear);
            let mean = mean_now(solution);
            for &(root, slot, place) in cluster {
                let [linear, angular] = self.common_velocity(scene, root, mean, slot);
                let barred = |own: Vec3| own - linear - self.held[place].barred.slide(own - linear);
                let (before, after) = (&scene.state.motions[slot], solution.motion(slot));
                let linear = loss(barred(before.linear), barred(after.linear));
                let angular = loss(before.angular - angular, after.angular - angular);
                solution.push(slot, [-linear, -angular]);
            }
            if self.held[cluster[0].0].carrier == NONE {
                let lost = mean - mean_now(solution);
                cluster.iter().for_each(|it| solution.push(it.1, [lost, Vec3::ZERO]));
            }
        }
    }

    /// The velocity and spin of a body that goes along with its cluster, whose own is `mean`.
    fn common_velocity(&self, scene: &Scene, cluster: usize, mean: Vec3, slot: u32) -> [Vec3; 2] {
        match self.held[cluster].carrier {
            NONE => [mean, Vec3::ZERO],
            STILL => [Vec3::ZERO; 2],
            carrier => {
                let motion = &scene.state.motions[carrier];
                let arm =
                    scene.bodies[slot].center.position - scene.bodies[carrier].center.position;
                [motion.linear + motion.angular.cross(arm), motion.angular]
            }
        }
    }

    fn move_clusters(&mut self, scene: &Scene, solution: &mut Solution) {
        self.sorted.clear();
        for place in 0..self.held.len() {
            let root = self.root(place);
            self.sorted.push((root, self.held[place].slot, place));
        }
        // A sum must not depend on the order in which the hits were found.
        order_by(&mut self.sorted, Ord::cmp);
        for cluster in self.sorted.chunk_by(|a, b| a.0 == b.0) {
            let mean = mean(scene, cluster, |_, place| self.held[place].shift);
            for &(root, slot, place) in cluster {
                let start = scene.bodies[slot].center;
                let (shift, turn) = match self.held[root].carrier {
                    NONE => (mean, Vec3::ZERO),
                    STILL => (Vec3::ZERO, Vec3::ZERO),
                    carrier => {
                        let carrier = &scene.bodies[carrier];
                        let arm = start.position - carrier.center.position;
                        (
                            carrier.travel + (Quat::from_rotation_vector(carrier.turn) * arm - arm),
                            carrier.turn,
                        )
                    }
                };
                let (Held { halvings, carrier, .. }, own) =
                    (self.held[root], &mut self.held[place]);
                let may_slide = carrier != NONE && halvings == HALVINGS;
                own.barred =
                    if may_slide { Barred::of(scene, slot, &mut self.rows) } else { Barred::ALL };
                let shift = shift + own.barred.slide(own.shift - shift);
                let left = if halvings < HALVINGS { 1.0 / (1 << halvings) as f32 } else { 0.0 };
                own.halved = halvings;
                solution.redirect(
                    slot,
                    start.rotation,
                    [shift.lerp(own.shift, left), turn.lerp(own.turn, left)],
                );
            }
        }
    }
}

/// Whether any contact of two bodies began the slice deep in.
fn is_deep(scene: &Scene, bodies: [u32; 2]) -> bool {
    let [a, b] = bodies.map(|slot| &scene.bodies[slot]);
    let small = bodies[usize::from(b.extent < a.extent)];
    let mut rows = scene
        .contacts_of(small)
        .map(|slot| &scene.state.contacts[slot])
        .filter(|row| row.key.bodies == bodies);
    let deep = -DEEP * min(a.thickness, b.thickness);
    rows.any(|row| Drift::since(row, scene).lowest(row) < deep)
}

/// The mean of some value of a cluster's bodies, by mass. `value` is told each one's slot and place.
fn mean(
    scene: &Scene,
    cluster: &[(usize, u32, usize)],
    value: impl Fn(u32, usize) -> Vec3,
) -> Vec3 {
    let mass = |slot: u32| min(scene.bodies[slot].mass.mass, HEAVIEST);
    let total = cluster.iter().fold(0.0, |total, it| total + mass(it.1));
    cluster.iter().fold(Vec3::ZERO, |mean, &(_, slot, place)| {
        mean + value(slot, place) * (mass(slot) / total)
    })
}
