//! The last line against tunnelling.
//!
//! Contacts are made for the motion expected before a step. A body that is struck or bounces takes
//! another path, on which it may have none. So the true paths of fast bodies are swept afterwards,
//! and a body that sinks into something is stopped there, with its velocity. It loses the rest of
//! that step, and meets the obstacle properly in the next. The smaller body is also lifted out of the
//! overlap, and goes on with the other if that is kinematic or was already pressing on it.

use super::paths::Detour;
use super::suspect::{FAST, Suspect, swing};
use super::{Paths, Target};
use crate::geometry::manifold::Collector;
use crate::math::{Aabb, Vec3, both, max};
use crate::scene::{BodyCache, Scene};
use crate::solver::Solver;
use crate::state::PairKey;
use crate::team::Crew;

/// The fewest suspects worth handing to another thread.
const GRAIN: usize = 16;
/// A stopped body may be hit by a follower, which is stopped in the next round. After this many,
/// bodies go back to where they started, which is always safe.
const ROUNDS: usize = 8;

/// What has been done to a body's path.
#[derive(Clone, Copy, Default)]
struct Verdict {
    changes: u32,
    /// The last round that changed it, counting from one.
    round: usize,
    /// From when it stands still.
    still_from: Option<f32>,
}

#[derive(Default)]
pub(crate) struct Guard {
    pub paths: Paths,
    suspects: Vec<Suspect>,
    /// By solver index.
    verdicts: Vec<Verdict>,
    hits: Vec<(f32, usize)>,
    /// Slots of the bodies whose pairs have yet to be gathered.
    fast: Vec<u32>,
    diverted: Vec<u32>,
    collector: Collector,
}

/// How far a body's centre can have strayed from a straight line, plus how far spin moved its surface.
#[inline]
fn stray(solver: &Solver, body: &BodyCache) -> f32 {
    let travel = &solver.bodies.travels[body.solver_index as usize];
    let detour = travel.distance * travel.distance - travel.shift.length_squared();
    0.5 * max(detour, 0.0).sqrt() + swing(solver, body)
}

#[inline]
fn shift(solver: &Solver, body: &BodyCache) -> Vec3 {
    solver.bodies.travels[body.solver_index as usize].shift
}

impl Guard {
    /// Corrects the solver's results, and returns how many bodies were stopped.
    pub fn run(&mut self, scene: &mut Scene, solver: &mut Solver, crew: &mut Crew) -> usize {
        self.fast.extend(scene.bodies.awake.iter().filter(|&&slot| {
            let body = &scene.bodies[slot];
            let travel = &solver.bodies.travels[body.solver_index as usize];
            let moved = travel.distance + travel.angle * body.spin_reach;
            moved > FAST * body.thickness && moved.is_finite()
        }));
        if self.fast.is_empty() && scene.broad_phase.sensors == 0 {
            return 0;
        }
        cover_paths(scene, solver);
        self.paths.reset(solver.bodies.travels.len());
        self.verdicts.clear();
        self.verdicts.resize(solver.bodies.travels.len(), Verdict::default());
        self.suspects.clear();
        for round in 1.. {
            self.gather(scene, solver);
            if round == 1 {
                crew.split(&mut self.suspects, GRAIN, |_, suspects| {
                    let innocent = suspects.iter_mut().filter(|it| it.is_innocent(scene, solver));
                    innocent.for_each(|suspect| suspect.cleared = Some([0; 2]));
                });
            }
            self.find_hits(scene, solver);
            if self.hits.is_empty() {
                break;
            }
            for hit in 0..self.hits.len() {
                self.judge(scene, self.hits[hit], round);
            }
        }
        let stopped = self.diverted.len();
        self.diverted.drain(..).for_each(|slot| settle(scene, solver, &self.paths, slot));
        stopped
    }

    fn gather(&mut self, scene: &mut Scene, solver: &Solver) {
        scene.broad_phase.find_pairs();
        if self.fast.is_empty() {
            return;
        }
        for slot in self.fast.drain(..) {
            for pair in scene.pairs_of(slot).map(|id| &scene.broad_phase.pairs[id]) {
                let [a, b] = scene.proxies(pair);
                if a.swept.overlaps(&b.swept)
                    && !a.sensor
                    && !b.sensor
                    && !scene.are_joined(pair.bodies)
                {
                    self.suspects.push(Suspect::new(scene, solver, pair));
                }
            }
        }
        self.suspects.sort_unstable_by_key(|suspect| (suspect.key, suspect.cleared.is_none()));
        self.suspects.dedup_by_key(|suspect| suspect.key);
    }

    fn changes(&self, scene: &Scene, key: PairKey) -> [u32; 2] {
        both(|side| self.verdicts[scene.bodies[key.bodies[side]].solver_index as usize].changes)
    }

    fn find_hits(&mut self, scene: &Scene, solver: &Solver) {
        self.hits.clear();
        for index in 0..self.suspects.len() {
            let Suspect { key, proxies, cleared, .. } = self.suspects[index];
            let changes = self.changes(scene, key);
            self.suspects[index].cleared = Some(changes);
            let [a, b] = both(|side| &scene.bodies[key.bodies[side]]);
            if cleared == Some(changes)
                || !(shift(solver, a) + shift(solver, b)).is_finite()
                || !(stray(solver, a) + stray(solver, b)).is_finite()
            {
                continue;
            }
            key.bodies.into_iter().for_each(|slot| self.paths.trace(scene, solver, slot));
            self.hits.extend(
                self.paths.first_hit(scene, proxies, Target::Sinking).map(|time| (time, index)),
            );
        }
        self.hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// Acts on a hit, unless an earlier one has changed either path: then it is swept again.
    fn judge(&mut self, scene: &mut Scene, (time, index): (f32, usize), round: usize) {
        let suspect @ Suspect { key: PairKey { bodies: slots, .. }, .. } = self.suspects[index];
        let bodies = both(|side| &scene.bodies[slots[side]]);
        let indices = both(|side| bodies[side].solver_index as usize);
        if indices.iter().any(|&index| self.verdicts[index].round == round) {
            return;
        }
        let free = both(|side| indices[side] != 0 && bodies[side].is_dynamic());
        if round > ROUNDS {
            for side in (0..2).filter(|&side| free[side]) {
                self.divert(scene, slots[side], round, Detour::stop(0.0));
            }
            return;
        }

        // The smaller body gives way. It is also lifted out, or it would sink deeper at each stop.
        let small = usize::from(!free[0] || (free[1] && bodies[1].extent < bodies[0].extent));
        let (large, mut detour) = (1 - small, Detour::stop(time));
        let undisturbed = indices.iter().all(|&index| self.verdicts[index].changes == 0);
        if undisturbed {
            let centers = both(|side| self.paths.center_at(scene, slots[side], time));
            let way_out = suspect.way_out(scene, centers, &mut self.collector);
            detour.lift = if small == 1 { way_out } else { -way_out };
        }
        // Nothing stops a kinematic body, so it takes along what it hits. Two that slide on each
        // other go on together too, since they would be stopped again in every step.
        if indices[large] != 0 && (!free[large] || (undisturbed && suspect.pressed)) {
            detour.carrier = Some(slots[large]);
        } else if free[large] {
            self.divert(scene, slots[large], round, Detour::stop(time));
        }
        if free[small] {
            self.divert(scene, slots[small], round, detour);
        }
        self.suspects[index].cleared = Some(self.changes(scene, suspect.key));
    }

    fn divert(&mut self, scene: &mut Scene, slot: u32, round: usize, detour: Detour) {
        let verdict = &mut self.verdicts[scene.bodies[slot].solver_index as usize];
        let stops = detour.carrier.is_none() && detour.lift == Vec3::ZERO;
        if stops && verdict.still_from.is_some_and(|still| still <= detour.time) {
            return;
        }
        if verdict.changes == 0 {
            self.diverted.push(slot);
        }
        let still_from = stops.then_some(detour.time);
        *verdict = Verdict { changes: verdict.changes + 1, round, still_from };
        self.paths.divert(scene, slot, detour);
        if !stops {
            self.cover_ride(scene, slot);
        }
    }

    /// Widens a carried body's boxes to its new path, and has its new neighbours looked at.
    fn cover_ride(&mut self, scene: &mut Scene, slot: u32) {
        let body = &scene.bodies[slot];
        let ride = self
            .paths
            .corners(body.solver_index)
            .fold(Aabb::EMPTY, Aabb::including)
            .padded(body.extent);
        for &id in &body.proxies {
            let swept = scene.broad_phase.proxy(id).swept.union(ride);
            scene.broad_phase.sweep(id, swept, Vec3::ZERO);
        }
        self.fast.push(slot);
    }
}

/// Sets each awake collider's swept box around its true path.
fn cover_paths(scene: &mut Scene, solver: &Solver) {
    for body in scene.bodies.awake.iter().map(|&slot| &scene.bodies[slot]) {
        let (shift, stray) = (shift(solver, body), stray(solver, body));
        if shift.is_finite() && stray.is_finite() {
            for &id in &body.proxies {
                let proxy = scene.broad_phase.proxy(id);
                let swept = proxy.tight.swept(shift).padded(stray + proxy.margin);
                scene.broad_phase.sweep(id, swept, shift);
            }
        }
    }
}

/// Moves a diverted body to the end of its new path.
fn settle(scene: &Scene, solver: &mut Solver, paths: &Paths, slot: u32) {
    let (body, end) = (&scene.bodies[slot], paths.center_at(scene, slot, 1.0));
    let index = body.solver_index as usize;
    let (inertial, velocity) =
        (&mut solver.bodies.inertials[index], &mut solver.bodies.velocities[index]);
    let rotation = end.rotation.normalized().unwrap_or(body.center.rotation);
    if inertial.anisotropy > 0.0 {
        // The spin turns with the body, since the same spin about other axes has another energy.
        velocity.angular = rotation * (inertial.rotation.inverse() * velocity.angular);
    }
    inertial.rotation = rotation;
    solver.bodies.travels[index].shift = end.position - body.center.position;
}
