//! The impulses of one impact between two bodies.

use crate::math::{Vec3, clamp, max, min};
use crate::solver::bodies::{Inertial, SolverBodies, Travel, Velocity, Waypoint};
use crate::state::ContactRow;

const MAX_ITERATIONS: usize = 24;
/// Iterating stops when no impulse changes by more than this share of their sum.
const CONVERGED: f32 = 2e-4;

/// A working copy of one body.
pub(super) struct Party {
    pub body: Inertial,
    velocity: Velocity,
    before: Velocity,
    travel: Travel,
}

impl Party {
    pub fn new(bodies: &SolverBodies, index: usize) -> Self {
        let velocity = bodies.velocities[index];
        Self {
            body: bodies.inertials[index],
            velocity,
            before: velocity,
            travel: bodies.travels[index],
        }
    }

    /// Turns the body to the instant of impact, and tells where it then is.
    pub fn advance(&mut self, time: f32) -> Waypoint {
        self.body.rotate(self.velocity.angular * time);
        Waypoint::new(
            self.travel.shift + (self.velocity.linear + self.body.push) * time,
            self.body.rotation,
        )
    }

    /// Writes the body back, placed as if it had had its new velocity all along. Turning about the
    /// spin itself leaves the energy of rotation as it is.
    pub fn rewind(&mut self, time: f32, bodies: &mut SolverBodies, index: usize) {
        let linear = self.velocity.linear.capped(self.body.max_speed) + Vec3::ZERO;
        let angular = self.velocity.angular.capped(self.body.max_spin) + Vec3::ZERO;
        let (shift, turn) =
            ((self.before.linear - linear) * time, (self.before.angular - angular) * time);
        self.body.rotate(angular * -time);
        bodies.inertials[index] = self.body;
        bodies.velocities[index] = Velocity { linear, angular, changed: 1.0, unused: 0.0 };
        bodies.travels[index] = Travel {
            shift: self.travel.shift + shift,
            distance: self.travel.distance + shift.length(),
            turn: self.travel.turn + turn,
            angle: self.travel.angle + turn.length(),
        };
    }
}

/// A direction in which an impulse can act, and how the two bodies answer to it.
#[derive(Clone, Copy, Default)]
struct Line {
    linear: Vec3,
    levers: [Vec3; 2],
    moves: [Vec3; 2],
    turns: [Vec3; 2],
    inverse_mass: f32,
    impulse: f32,
}

impl Line {
    fn mass(&self) -> f32 {
        if self.inverse_mass > 1e-30 { 1.0 / self.inverse_mass } else { 0.0 }
    }
}

pub(super) struct Blow<'a> {
    pub parties: [Party; 2],
    row: &'a ContactRow,
    /// Each point's gap at the start of the substep, and how fast it closes.
    gaps: [(f32, f32); 4],
    /// What gravity adds to the approach in a substep of `h` seconds.
    gain: f32,
    h: f32,
}

impl<'a> Blow<'a> {
    pub fn new(
        row: &'a ContactRow,
        parties: [Party; 2],
        first_gaps: [f32; 4],
        gain: f32,
        h: f32,
    ) -> Self {
        let [a, b] = &parties;
        let mut gaps = [(f32::MAX, 0.0); 4];
        for (index, point) in row.points().iter().enumerate() {
            let (on_a, on_b) =
                (point.anchor.cross(row.normal), (point.anchor - row.offset).cross(row.normal));
            let along = |linear: Vec3, of_a: Vec3, of_b: Vec3| {
                row.normal.dot(linear) + (on_b.dot(of_b) - on_a.dot(of_a))
            };
            let gap = first_gaps[index]
                + along(b.travel.shift - a.travel.shift, a.travel.turn, b.travel.turn);
            let parting = along(
                b.velocity.linear - a.velocity.linear,
                a.velocity.angular,
                b.velocity.angular,
            );
            gaps[index] = (gap, -parting);
        }
        Self { parties, row, gaps, gain, h }
    }

    /// The seconds until the first point meets faster than `threshold`, if within the substep.
    pub fn due(&self, threshold: f32) -> Option<f32> {
        let fast = self.gaps.iter().filter(|&&(_, speed)| speed > threshold);
        let times = fast.map(|&(gap, speed)| gap / max(speed + self.gain, 1e-9));
        times.reduce(min).filter(|&time| time < self.h)
    }

    /// Applies the impulses at `time`, and returns their sum along the normal.
    ///
    /// The bodies first come to rest against each other, with friction. Restitution then gives back
    /// a share of that impulse (Poisson's rule), but never more energy than was lost.
    pub fn deal(&mut self, time: f32, friction: f32) -> f32 {
        let row = self.row;
        // The integrator's velocities lag half a substep behind the true ones, and lack gravity
        // since its start. This is the value of one that is truly zero at the instant.
        let rest = self.gain * (0.5 + time / self.h);
        let (mut lines, mut anchors, mut count) = ([Line::default(); 4], [Vec3::ZERO; 4], 0);
        for (point, &(gap, speed)) in row.points().iter().zip(&self.gaps) {
            if gap - (speed + self.gain) * time <= row.slop {
                (lines[count], anchors[count]) =
                    (self.line(row.normal, point.anchor), point.anchor);
                count += 1;
            }
        }
        let (lines, anchors) = (&mut lines[..count], &anchors[..count]);
        let share = 1.0 / count.max(1) as f32;
        let center = anchors.iter().fold(Vec3::ZERO, |sum, &anchor| sum + anchor * share);
        let radius =
            anchors.iter().fold(0.0, |sum, &anchor| sum + (anchor - center).length() * share);
        let tangent = row.normal.perpendicular();
        let mut grip = [
            self.line(tangent, center),
            self.line(row.normal.cross(tangent), center),
            self.answer(Vec3::ZERO, [row.normal; 2]),
        ];

        let (mut pressure, mut lost) = (0.0, 0.0);
        for _ in 0..MAX_ITERATIONS {
            let mut largest = 0.0;
            for line in lines.iter_mut() {
                let speed = self.speed(line) - rest;
                let change = max(-speed * line.mass(), -line.impulse);
                lost -= self.apply(line, change, speed);
                pressure += change;
                largest = max(largest, change.abs());
            }
            if friction > 0.0 {
                let (change, work) = self.rub(&mut grip, friction * max(pressure, 0.0), radius);
                (largest, lost) = (max(largest, change), lost - work);
            }
            if largest <= CONVERGED * pressure {
                break;
            }
        }

        if row.restitution > 0.0 {
            let pairs = lines.iter().flat_map(|a| lines.iter().map(move |b| (a, b)));
            let stored =
                pairs.fold(0.0, |sum, (a, b)| sum + 0.5 * a.impulse * b.impulse * coupling(a, b));
            let rebound = row.restitution * clamp(lost / stored, 0.0, 1.0).sqrt();
            for line in lines.iter_mut() {
                self.apply(line, line.impulse * rebound, 0.0);
            }
            pressure *= 1.0 + rebound;
            self.rub(&mut grip, friction * max(pressure, 0.0), radius);
        }
        pressure
    }

    /// One pass of friction. Returns the size of its change, and the work that it did.
    fn rub(&mut self, [u, v, twist]: &mut [Line; 3], limit: f32, radius: f32) -> (f32, f32) {
        let spin = self.speed(twist);
        let wanted = clamp(twist.impulse - spin * twist.mass(), -limit * radius, limit * radius);
        let mut work = self.apply(twist, wanted - twist.impulse, spin);

        // One mass for both tangents keeps friction opposed to the slip.
        let inverse_mass = max(u.inverse_mass, v.inverse_mass) + coupling(u, v).abs();
        let mass = Line { inverse_mass, ..Line::default() }.mass();
        let wanted = [&*u, &*v].map(|line| line.impulse - self.slip(line) * mass);
        let size = (wanted[0] * wanted[0] + wanted[1] * wanted[1]).sqrt();
        let scale = if size > limit { limit / size } else { 1.0 };
        let mut largest = 0.0;
        for (line, wanted) in [u, v].into_iter().zip(wanted) {
            let change = wanted * scale - line.impulse;
            work += self.apply(line, change, self.slip(line));
            largest = max(largest, change.abs());
        }
        (largest, work)
    }

    fn line(&self, direction: Vec3, anchor: Vec3) -> Line {
        self.answer(
            direction,
            [anchor.cross(direction), (anchor - self.row.offset).cross(direction)],
        )
    }

    fn answer(&self, linear: Vec3, levers: [Vec3; 2]) -> Line {
        let [a, b] = &self.parties;
        let moves = [a.body.inverse_mass.scale(linear), b.body.inverse_mass.scale(linear)];
        let turns = [a.body.inverse_inertia() * levers[0], b.body.inverse_inertia() * levers[1]];
        let line = Line { linear, levers, moves, turns, ..Line::default() };
        Line { inverse_mass: coupling(&line, &line), ..line }
    }

    fn speed(&self, line: &Line) -> f32 {
        let (a, b) = (&self.parties[0].velocity, &self.parties[1].velocity);
        line.linear.dot(b.linear - a.linear)
            + (line.levers[1].dot(b.angular) - line.levers[0].dot(a.angular))
    }

    fn slip(&self, line: &Line) -> f32 {
        self.speed(line) + line.linear.dot(self.row.surface_velocity)
    }

    /// Adds to a line's impulse, and returns the work that this does at the given `speed`.
    fn apply(&mut self, line: &mut Line, impulse: f32, speed: f32) -> f32 {
        let [a, b] = &mut self.parties;
        a.velocity.linear -= line.moves[0] * impulse;
        a.velocity.angular -= line.turns[0] * impulse;
        b.velocity.linear += line.moves[1] * impulse;
        b.velocity.angular += line.turns[1] * impulse;
        line.impulse += impulse;
        impulse * (speed + 0.5 * impulse * line.inverse_mass)
    }
}

/// The speed along `a` that a unit impulse along `b` gives.
fn coupling(a: &Line, b: &Line) -> f32 {
    a.linear.dot(b.moves[0] + b.moves[1])
        + a.levers[0].dot(b.turns[0])
        + a.levers[1].dot(b.turns[1])
}
