//! Impacts: gaps that close at speed, resolved one by one at their own instant.
//!
//! The iterative solver would slow a body on its way in, smear the blow over neighbouring
//! contacts, and remember it as a resting force. So before each substep, the impacts that are due
//! in it are resolved in order of time. Each advances its two bodies to the instant, changes their
//! velocities, and *rewinds* them at the new velocities. The substep then carries them to where
//! they truly belong, and no time is lost. One impact may set off the next, as in Newton's cradle.

mod blow;

use super::bodies::{SolverBodies, Waypoint};
use super::contact::{ContactBundle, FAR, find_impacts};
use crate::lanes::{Isa, Lanes, wide};
use crate::math::{Pose, max, min};
use crate::scene::Scene;
use crate::state::{ContactRow, PairKey};
use blow::{Blow, Party};

/// How many impacts can follow from one another within a substep. The solver takes any more.
const MAX_ROUNDS: usize = 16;

/// A kink in a body's path.
#[derive(Clone, Copy)]
pub(crate) struct Knot {
    /// A solver index.
    pub body: u32,
    /// As a fraction of the step.
    pub time: f32,
    /// Counts the knots, to keep those of one instant in order.
    serial: u32,
    pub place: Waypoint,
}

struct Candidate {
    /// In seconds from the start of the substep.
    time: f32,
    order: (PairKey, u8),
    bundle: u32,
    lane: usize,
}

/// Tells whether a swept contact's colliders still meet, with their centres of mass at two poses.
pub(crate) type StillMeets = fn(&Scene, &ContactRow, [Pose; 2]) -> bool;

/// A substep, and what its impacts need to know.
pub(super) struct Substep<'a> {
    pub scene: &'a Scene,
    pub still_meets: StillMeets,
    pub isa: Isa,
    pub h: f32,
    pub index: usize,
    pub count: usize,
}

#[derive(Default)]
pub(crate) struct Impacts {
    /// The bundles that can have any.
    watched: Vec<u32>,
    candidates: Vec<Candidate>,
    knots: Vec<Knot>,
    pub count: usize,
}

impl Impacts {
    pub(super) fn watch(&mut self, bundles: &[ContactBundle]) {
        self.watched.clear();
        self.watched
            .extend((0..bundles.len() as u32).filter(|&index| bundles[index as usize].eventful));
        self.knots.clear();
        self.count = 0;
    }

    /// Resolves a substep's impacts, and tells whether there were any. A round that finds nothing
    /// new in one island changes nothing there, so islands do not affect each other.
    pub(super) fn resolve(
        &mut self,
        bundles: &mut [ContactBundle],
        bodies: &mut SolverBodies,
        substep: &Substep,
    ) -> bool {
        for round in 0..MAX_ROUNDS {
            self.find(bundles, bodies, substep, round > 0);
            if self.candidates.is_empty() {
                return round > 0;
            }
            self.candidates
                .sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.order.cmp(&b.order)));
            for index in 0..self.candidates.len() {
                let Candidate { bundle, lane, .. } = self.candidates[index];
                self.strike(&mut bundles[bundle as usize], lane, bodies, substep);
            }
        }
        true
    }

    fn find(
        &mut self,
        bundles: &mut [ContactBundle],
        bodies: &mut SolverBodies,
        substep: &Substep,
        struck: bool,
    ) {
        self.candidates.clear();
        let rows = bodies.rows();
        wide!(substep.isa, lanes => for &index in &self.watched {
            let bundle = &mut bundles[index as usize];
            let slots = bundle.rows;
            for part in lanes.parts() {
                find_impacts(part, bundle, &rows, substep.h, struck, |lane, time| {
                    let order = substep.scene.state.contacts[slots[lane]].order();
                    self.candidates.push(Candidate { time: max(time, 0.0), order, bundle: index, lane });
                });
            }
        });
    }

    /// Resolves one candidate, unless an earlier impact has averted it.
    fn strike(
        &mut self,
        bundle: &mut ContactBundle,
        lane: usize,
        bodies: &mut SolverBodies,
        substep: &Substep,
    ) {
        let row = &substep.scene.state.contacts[bundle.rows[lane]];
        let indices = [0, 1].map(|side| bundle.ends[side].index[lane] as usize);
        let parties = indices.map(|index| Party::new(bodies, index));
        let first_gaps = [0, 1, 2, 3].map(|point| bundle.points[point].first_gap.0[lane]);
        let mut blow = Blow::new(row, parties, first_gaps, bundle.gain.0[lane], substep.h);
        let Some(due) = blow.due(bundle.impact_speed.0[lane]) else { return };

        // A body's impacts must not go back in time.
        let last = max(blow.parties[0].body.struck_at, blow.parties[1].body.struck_at);
        let elapsed = (last * substep.count as f32 - substep.index as f32) * substep.h;
        let time = min(max(due, max(elapsed, 0.0)), substep.h);
        let places = [0, 1].map(|side| blow.parties[side].advance(time));
        if row.is(ContactRow::SWEPT) && last >= 0.0 && !still_meets(row, places, substep) {
            for point in &mut bundle.points {
                (point.first_gap.0[lane], point.gap.0[lane]) = (FAR, FAR);
                (point.mass.0[lane], point.impulse.0[lane]) = (0.0, 0.0);
            }
            return;
        }

        bundle.total.0[lane] += blow.deal(time, bundle.friction.coefficient.0[lane]);
        self.count += 1;
        let fraction = max((substep.index as f32 + time / substep.h) / substep.count as f32, last);
        for side in (0..2).filter(|&side| bundle.ends[side].dynamic[lane] != 0) {
            blow.parties[side].body.struck_at = fraction;
            blow.parties[side].rewind(time, bodies, indices[side]);
            let (body, serial) = (indices[side] as u32, self.knots.len() as u32);
            self.knots.push(Knot { body, time: fraction, serial, place: places[side] });
        }
    }

    pub(super) fn sort_knots(&mut self) {
        self.knots.sort_unstable_by_key(|knot| (knot.body, knot.serial));
    }

    /// The kinks in a body's path, in order of time.
    pub fn knots_of(&self, body: u32) -> &[Knot] {
        let start = self.knots.partition_point(|knot| knot.body < body);
        let rest = &self.knots[start..];
        &rest[..rest.partition_point(|knot| knot.body == body)]
    }
}

/// A swept contact is a plane without edges, made for a path that an earlier impact has bent.
fn still_meets(row: &ContactRow, places: [Waypoint; 2], substep: &Substep) -> bool {
    let centers = [0, 1].map(|side| {
        let body = &substep.scene.bodies[row.key.bodies[side]];
        match super::index_of(body) {
            0 => body.center,
            _ => places[side].center(body),
        }
    });
    (substep.still_meets)(substep.scene, row, centers)
}
