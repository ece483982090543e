//! Impacts: gaps that close at speed, resolved one by one at their own instant.
//!
//! The iterative solver would slow a body on its way in, smear the impulse over neighbouring
//! contacts, and remember it as a resting force. So before each substep, the impacts that are due
//! in it are resolved in order of time. Each advances its two bodies to the instant, changes their
//! velocities, and *rewinds* them at the new velocities. The substep then carries them to where
//! they truly belong, and no time is lost. One impact may set off the next, as in Newton's cradle.

mod backing;
mod body;
mod choice;
mod constraint;
mod event;
mod kinks;
mod passes;
mod timing;

pub(crate) use kinks::PathVertex;
pub(super) use timing::Substep;

use super::bodies::{BodySpan, Waypoint};
use super::constraints::Constraints;
use super::contact::{ContactBundle, FAR, Tally, find_impacts};
use crate::math::max;
use crate::simd::{Lanes, wide};
use crate::sort::{order_by, put_in_order};
use crate::state::{ContactRow, PairKey};
use backing::{Backing, Place, Striker};
use choice::Touch;
use constraint::ImpactConstraint;
use event::ImpactEvent;
use kinks::Kinks;

/// The most manifolds in one impact. Any more make another.
const MAX_CONSTRAINTS: usize = 16;
/// How many impacts can follow from one another within a substep. The solver takes any more.
const MAX_ROUNDS: usize = 16;

struct Candidate {
    /// In seconds from the start of the substep.
    time: f32,
    order: (PairKey, u8),
    bundle: u32,
    lane: usize,
    /// It has been dealt with in this round.
    spent: bool,
}

#[derive(Default)]
pub(crate) struct Impacts {
    /// The bundles that can have any.
    watched: Vec<u32>,
    candidates: Vec<Candidate>,
    /// Each dynamic body of each candidate, with that candidate's index, sorted.
    by_body: Vec<(u32, u32)>,
    touches: Vec<Touch>,
    event: ImpactEvent,
    pub kinks: Kinks,
    /// A row, the number of a waypoint that it passed just before an impact, and where. Rewinding would misplace it.
    passed: Vec<(u32, usize, Waypoint)>,
    /// The bundle and lane of each of its constraints.
    places: Vec<Place>,
    striker: Striker,
    backing: Backing,
    /// The row of one body of each impact so far.
    pub first_bodies: Vec<u32>,
}

impl Impacts {
    pub(super) fn watch(&mut self, bundles: &[ContactBundle]) {
        self.watched.clear();
        self.watched
            .extend((0..bundles.len() as u32).filter(|&index| bundles[index as usize].eventful));
        self.kinks.clear();
        self.backing.clear();
        self.first_bodies.clear();
    }

    /// Resolves a substep's impacts, and tells whether there were any. A round that finds nothing
    /// new in one island changes nothing there, so islands do not affect each other.
    pub(super) fn resolve(
        &mut self,
        constraints: &mut Constraints,
        bodies: &mut BodySpan,
        substep: &Substep,
        tally: &mut Tally,
    ) -> bool {
        for round in 0..MAX_ROUNDS {
            let bundles = constraints.contacts.bundles();
            self.find(bundles, bodies, substep, round > 0);
            if self.candidates.is_empty() {
                return round > 0;
            }
            order_by(&mut self.candidates, |a, b| {
                a.time.total_cmp(&b.time).then(a.order.cmp(&b.order))
            });
            self.by_body.clear();
            for (candidate, index) in self.candidates.iter().zip(0..) {
                let ends = bundles[candidate.bundle as usize]
                    .ends
                    .iter()
                    .map(|ends| ends.dynamic[candidate.lane]);
                self.by_body.extend(ends.filter(|&body| body != 0).map(|body| (body, index)));
            }
            put_in_order(&mut self.by_body);
            (0..self.candidates.len())
                .for_each(|index| self.resolve_one(index, constraints, bodies, substep, tally));
        }
        true
    }

    fn find(
        &mut self,
        bundles: &mut [ContactBundle],
        bodies: &mut BodySpan,
        substep: &Substep,
        struck: bool,
    ) {
        self.candidates.clear();
        let rows = bodies.rows();
        wide!(substep.context.isa, lanes => for &index in &self.watched {
            let bundle = &mut bundles[index as usize];
            let slots = bundle.rows;
            for part in lanes.parts() {
                find_impacts(part, bundle, &rows, substep.context.timing.h, struck, |lane, time| {
                    let order = substep.context.scene.state.contacts[slots[lane]].order();
                    self.candidates.push(Candidate { time: max(time, 0.0), order, bundle: index, lane, spent: false });
                });
            }
        });
    }

    /// Resolves one impact, together with those that meet its bodies at the same instant, such as the
    /// other legs of a table.
    fn resolve_one(
        &mut self,
        first: usize,
        constraints: &mut Constraints,
        bodies: &mut BodySpan,
        substep: &Substep,
        tally: &mut Tally,
    ) {
        let Candidate { bundle, lane, spent: false, .. } = self.candidates[first] else { return };
        let bundle = &constraints.contacts.bundles()[bundle as usize];
        let Some(time) = timing::time_of_impact(bundle, lane, bodies, substep) else { return };
        self.event.truncate(0);
        self.event.constraints.clear();
        self.places.clear();
        self.striker = Striker::default();
        self.include(first, time, constraints, bodies, substep);
        let mut next = 0;
        while let Some(body) = self.event.bodies.members.get(next).map(|member| member.index) {
            self.include_touches(body, time, constraints, bodies, substep);
            if self.event.bodies.members[next].dynamic {
                self.include_backing(body, time, constraints, bodies, substep);
            }
            next += 1;
        }
        if self.places.is_empty() {
            return;
        }

        self.event.solve(&mut constraints.joints, bodies, substep.context);
        for (constraint, &(bundle, lane)) in self.event.constraints.iter().zip(&self.places) {
            constraints.contacts.bundles()[bundle as usize].total.0[lane] += constraint.pressure();
            tally.add_impact((bundle, lane), || constraint.borne());
        }
        let members = &self.event.bodies.members;
        let fraction = members
            .iter()
            .map(|member| member.inertial(bodies).struck_at)
            .fold(substep.fraction(time), max);
        self.first_bodies
            .extend(members.iter().find(|member| member.dynamic).map(|member| member.index));
        let (waypoint, within) = substep.waypoint();
        let then = within.map(|share| share * substep.context.timing.h);
        let passed = then.filter(|&then| then < time).map(|then| (waypoint, then));
        for member in members.iter().filter(|member| member.dynamic) {
            let vertex = PathVertex { time: fraction, place: member.place(time, bodies) };
            self.kinks.add(member.index, vertex);
            if let Some((waypoint, then)) = passed
                && member.inertial(bodies).struck_at <= substep.fraction(then)
            {
                self.passed.push((
                    member.index,
                    waypoint,
                    member.earlier_place(then, time, bodies),
                ));
            }
            member.rewind(time, fraction, bodies);
        }
    }

    /// Adds a candidate to the impact at `time`, if it touches then.
    fn include(
        &mut self,
        candidate: usize,
        time: f32,
        constraints: &mut Constraints,
        bodies: &BodySpan,
        substep: &Substep,
    ) {
        let Candidate { bundle, lane, spent, .. } = self.candidates[candidate];
        if !spent {
            self.candidates[candidate].spent =
                self.add((bundle, lane), true, time, constraints, bodies, substep);
        }
    }

    /// The same for all candidates of the body in a `row` of the shard.
    fn include_touches(
        &mut self,
        row: u32,
        time: f32,
        constraints: &mut Constraints,
        bodies: &BodySpan,
        substep: &Substep,
    ) {
        let own = &self.by_body[self.by_body.partition_point(|entry| entry.0 < row)..];
        self.touches.clear();
        for &(_, index) in own.iter().take_while(|entry| entry.0 == row) {
            let Candidate { bundle, lane, spent: false, .. } = self.candidates[index as usize]
            else {
                continue;
            };
            let bundle = &constraints.contacts.bundles()[bundle as usize];
            let contact = &substep.context.scene.state.contacts[bundle.rows[lane]];
            if timing::touching(bundle, lane, contact, bodies, time).1 > 0 {
                let arm = contact.arms()[usize::from(bundle.ends[1].index[lane] == row)];
                self.touches.push(Touch::new(index as usize, arm));
            }
        }
        choice::spread_out(&mut self.touches, MAX_CONSTRAINTS - self.places.len());
        for place in 0..self.touches.len() {
            self.include(self.touches[place].candidate, time, constraints, bodies, substep);
        }
    }

    /// The same for the contacts that back the body in a `row` of the shard.
    fn include_backing(
        &mut self,
        row: u32,
        time: f32,
        constraints: &mut Constraints,
        bodies: &BodySpan,
        substep: &Substep,
    ) {
        let shard = (substep.context.scene, &*constraints.contacts.bundles(), substep.slots);
        self.backing.find(shard, row, self.striker);
        for index in 0..self.backing.found.len() {
            self.add(self.backing.found[index], false, time, constraints, bodies, substep);
        }
    }

    /// Adds a contact that `strikes` or rests, if it touches at `time`. Tells whether it is dealt with.
    fn add(
        &mut self,
        (index, lane): Place,
        strikes: bool,
        time: f32,
        constraints: &mut Constraints,
        bodies: &BodySpan,
        substep: &Substep,
    ) -> bool {
        if self.places.contains(&(index, lane)) {
            return true;
        }
        let (bundle, event) =
            (&mut constraints.contacts.bundles()[index as usize], &mut self.event);
        let row = &substep.context.scene.state.contacts[bundle.rows[lane]];
        let (anchors, count) = timing::touching(bundle, lane, row, bodies, time);
        if count == 0 || event.constraints.len() == MAX_CONSTRAINTS {
            return false;
        }
        let known = event.bodies.members.len();
        let ends = bundle.ends.each_ref().map(|ends| (ends.index[lane], ends.dynamic[lane] != 0));
        let sides = ends.map(|end| event.member(end, time, bodies, &mut constraints.joints));
        let members = sides.map(|side| &event.bodies.members[side]);
        if row.is(ContactRow::SWEPT)
            && !timing::still_meets(row, members, time, bodies, substep.context)
        {
            event.truncate(known);
            for point in &mut bundle.points {
                (point.first_gap.0[lane], point.gap.0[lane]) = (FAR, FAR);
                (point.mass.0[lane], point.impulse.0[lane]) = (0.0, 0.0);
            }
            return true;
        }
        // The integrator's velocities lag half a substep behind the true ones, and lack gravity
        // since its start. This is the value of one that is truly zero at the instant.
        let lag = if strikes { 0.5 + time / substep.context.timing.h } else { 0.0 };
        let rest = timing::gain(bundle, lane, row, bodies) * lag;
        let friction = bundle.friction.coefficient.0[lane];
        let mut constraint = ImpactConstraint::new(sides, row, &anchors[..count], friction, rest);
        self.places.push((index, lane));
        for (slot, (row, dynamic)) in row.key.bodies.into_iter().zip(ends) {
            let (scene, is_kinematic) = (substep.context.scene, !dynamic && row != 0);
            if dynamic {
                self.striker.mass = max(scene.bodies[slot].whole_mass(), self.striker.mass);
            }
            self.striker.is_driven |= strikes && is_kinematic;
            let mechanism = scene.bodies[slot].mechanism.as_ref();
            constraint.is_driven |=
                is_kinematic || mechanism.is_some_and(|it| it.powered || it.is_carried);
        }
        event.constraints.push(constraint);
        true
    }

    /// Completes the bodies' paths, after the last substep.
    pub(super) fn finish(&mut self, bodies: &mut BodySpan) {
        for (row, waypoint, place) in self.passed.drain(..) {
            bodies.set_waypoint(row as usize, waypoint, place);
        }
        self.kinks.sort(bodies.velocities.len());
    }
}
