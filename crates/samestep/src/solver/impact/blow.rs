//! The impulses of the manifolds that meet at one instant.

use super::party::{Line, Party};
use crate::lanes::Float;
use crate::math::{Vec3, clamp, max};
use crate::state::ContactRow;

const MAX_ITERATIONS: usize = 24;
/// Iterating stops when no impulse changes by more than this share of their sum.
const CONVERGED: f32 = 5e-4;

/// One manifold's part in an impact.
pub(super) struct Blow {
    points: [Line; 4],
    count: usize,
    /// The same at their centre.
    middle: Line,
    /// Two tangents and the twist.
    grip: [Line; 3],
    /// The points' mean distance from their centre.
    radius: f32,
    friction: f32,
    restitution: f32,
    belt: Vec3,
    /// The speed along the normal that stands for rest.
    rest: f32,
}

impl Blow {
    /// Only the `anchors` that touch at the instant take part.
    pub fn new(
        parties: &[Party],
        sides: [usize; 2],
        row: &ContactRow,
        anchors: &[Vec3],
        friction: f32,
        rest: f32,
    ) -> Self {
        let line = |direction: Vec3, anchor: Vec3| {
            Line::new(
                parties,
                sides,
                direction,
                [anchor.cross(direction), (anchor - row.offset).cross(direction)],
            )
        };
        let mut points = [Line::default(); 4];
        points
            .iter_mut()
            .zip(anchors)
            .for_each(|(point, &anchor)| *point = line(row.normal, anchor));
        let share = 1.0 / anchors.len().max(1) as f32;
        let center = anchors.iter().fold(Vec3::ZERO, |sum, &anchor| sum + anchor * share);
        let radius =
            anchors.iter().fold(0.0, |sum, &anchor| sum + (anchor - center).length() * share);
        let tangent = row.normal.perpendicular();
        let twist = Line::new(parties, sides, Vec3::ZERO, [row.normal; 2]);
        let grip = [line(tangent, center), line(row.normal.cross(tangent), center), twist];
        let (restitution, belt) = (row.restitution, row.surface_velocity);
        let middle = line(row.normal, center);
        Self {
            points,
            count: anchors.len(),
            middle,
            grip,
            radius,
            friction,
            restitution,
            belt,
            rest,
        }
    }

    /// The impulse along the normal so far.
    pub fn pressure(&self) -> f32 {
        self.points.iter().fold(0.0, |sum, point| sum + point.impulse)
    }

    /// Stops the approach at the centre, with equal impulses. Where that is the whole answer, as
    /// for a box that lands flat, solving the points in turn would leave a slight spin.
    fn press_evenly(&mut self, parties: &mut [Party]) -> f32 {
        let speed = self.middle.speed(parties) - self.rest;
        let impulse = max(-speed * self.middle.inverse_mass.reciprocal(), 0.0);
        self.points[..self.count]
            .iter_mut()
            .for_each(|it| it.impulse = impulse / self.count as f32);
        self.middle.apply(parties, impulse, speed)
    }

    /// Changes each point's impulse by what `change` makes of the point and its speed. Returns the
    /// largest change, and the work done.
    fn press(&mut self, parties: &mut [Party], change: impl Fn(&Line, f32) -> f32) -> (f32, f32) {
        self.points[..self.count].iter_mut().fold((0.0, 0.0), |(largest, work), point| {
            let speed = point.speed(parties) - self.rest;
            let change = change(point, speed);
            (max(largest, change.abs()), work + point.apply(parties, change, speed))
        })
    }

    /// One pass of friction. Returns the same as [`Self::press`].
    fn rub(&mut self, parties: &mut [Party]) -> (f32, f32) {
        let limit = self.friction * self.pressure();
        let [u, v, twist] = &mut self.grip;
        let (spin, most) = (twist.speed(parties), limit * self.radius);
        let wanted = clamp(twist.impulse - spin * twist.inverse_mass.reciprocal(), -most, most);
        let mut work = twist.apply(parties, wanted - twist.impulse, spin);

        // One mass for both tangents keeps friction opposed to the slip.
        let mass = (max(u.inverse_mass, v.inverse_mass) + u.coupling(v).abs()).reciprocal();
        let slip =
            |line: &Line, parties: &[Party]| line.speed(parties) + line.linear.dot(self.belt);
        let wanted = [u.impulse - slip(u, parties) * mass, v.impulse - slip(v, parties) * mass];
        let size = (wanted[0] * wanted[0] + wanted[1] * wanted[1]).sqrt();
        let scale = if size > limit { limit / size } else { 1.0 };
        let mut largest = 0.0;
        for (line, wanted) in [(u, wanted[0]), (v, wanted[1])] {
            let change = wanted * scale - line.impulse;
            work += line.apply(parties, change, slip(line, parties));
            largest = max(largest, change.abs());
        }
        (largest, work)
    }
}

/// The bodies first come to rest against each other, with friction. Restitution then gives back a
/// share of that impulse (Poisson's rule), but never more than its share of the energy lost.
pub(super) fn deal(blows: &mut [Blow], parties: &mut [Party]) {
    let mut lost = 0.0;
    if let [blow] = blows {
        lost -= blow.press_evenly(parties);
    }
    for _ in 0..MAX_ITERATIONS {
        let (mut largest, mut pressure) = (0.0, 0.0);
        for blow in blows.iter_mut() {
            let pressed = blow.press(parties, |point, speed| {
                max(-speed * point.inverse_mass.reciprocal(), -point.impulse)
            });
            let rubbed = blow.rub(parties);
            largest = max(largest, max(pressed.0, rubbed.0));
            lost -= pressed.1 + rubbed.1;
            pressure += blow.pressure();
        }
        if largest <= CONVERGED * pressure {
            break;
        }
    }

    let bounciest = blows.iter().map(|blow| blow.restitution).fold(0.0, max);
    if bounciest == 0.0 {
        return;
    }
    let mut gained = 0.0;
    for blow in blows.iter_mut() {
        let restitution = blow.restitution;
        gained += blow.press(parties, |point, _| point.impulse * restitution).1;
    }
    let excess = 1.0 - clamp(bounciest * bounciest * lost / gained, 0.0, 1.0).sqrt();
    for blow in blows.iter_mut() {
        let share = excess * blow.restitution / (1.0 + blow.restitution);
        blow.press(parties, |point, _| -point.impulse * share);
    }
    blows.iter_mut().for_each(|blow| _ = blow.rub(parties));
}
