//! The impulses of the manifolds that meet at one instant.
//!
//! They take many passes, and an impulse on a jointed body moves all of its block. So the passes do not touch the
//! bodies. They keep the speed of each row, and change those by the Delassus matrix, J M⁻¹ Jᵀ.

use std::ops::Range;

use super::body::ImpactBody;
use crate::math::{Vec3, clamp, max, min};
use crate::simd::{BUNDLE, Float, Wide3, put, take};
use crate::solver::Borne;
use crate::solver::joint::Spatial;
use crate::state::ContactRow;

const MAX_ITERATIONS: usize = 24;
/// Iterating stops when no impulse changes by more than this share of their sum.
const CONVERGED: f32 = 5e-4;
/// A leap goes at most this many times as far as the pass before it, which suits such a ratio of masses.
const MAX_LEAP: f32 = 2000.0;

// A constraint's rows. The first four are its points.
/// Along the normal at the centre of the points.
const MIDDLE: usize = 4;
const TANGENTS: [usize; 2] = [5, 6];
const TWIST: usize = 7;

/// The bodies of an impact, and how they answer to impulses.
#[derive(Default)]
pub(super) struct Bodies {
    pub members: Vec<ImpactBody>,
    /// A member, and in each lane the velocity that it gains from a unit impulse on that row.
    pub responses: Vec<(usize, Spatial)>,
}

/// A number for each row of a constraint.
type ByRow = [f32; BUNDLE];

/// The speeds of an impact's rows.
#[derive(Default)]
pub(super) struct Speeds {
    /// By constraint.
    values: Vec<ByRow>,
    /// The blocks of the matrix that are not zero: a constraint, and what a unit impulse on each row of another
    /// adds to its speeds.
    blocks: Vec<(usize, [ByRow; BUNDLE])>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    inverse_mass: f32,
    impulse: f32,
    /// Of a point: what the last pass added to its impulse.
    step: f32,
}

/// One manifold's part in an impact.
pub(super) struct ImpactConstraint {
    /// Members.
    pub sides: [usize; 2],
    /// What a unit impulse on each row, in its lane, gives each side.
    pub jacobians: [Spatial; 2],
    rows: [Row; BUNDLE],
    count: usize,
    /// Its own among the [`Bodies::responses`].
    pub responses: Range<usize>,
    /// Its place and its blocks among the [`Speeds`].
    place: usize,
    blocks: Range<usize>,
    /// One mass for both tangents and the twist keeps friction opposed to the slip.
    friction_mass: f32,
    /// The points' mean distance from their centre.
    radius: f32,
    friction: f32,
    restitution: f32,
    /// The speed of the surface along each tangent.
    belt: [f32; 2],
    /// The speed along the normal that stands for rest.
    rest: f32,
}

impl ImpactConstraint {
    /// Only the `anchors` that touch at the instant take part.
    pub fn new(
        sides: [usize; 2],
        contact: &ContactRow,
        anchors: &[Vec3],
        friction: f32,
        rest: f32,
    ) -> Self {
        let share = 1.0 / anchors.len().max(1) as f32;
        let center = anchors.iter().fold(Vec3::ZERO, |sum, &anchor| sum + anchor * share);
        let radius =
            anchors.iter().fold(0.0, |sum, &anchor| sum + (anchor - center).length() * share);
        let (normal, tangent) = (contact.normal, contact.normal.perpendicular());
        let tangents = [tangent, normal.cross(tangent)];
        let mut jacobians = [Spatial::default(); 2];
        let mut set = |row: usize, linear: Vec3, angular: [Vec3; 2]| {
            for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
                put(&mut jacobians[side][0], row, linear * sign);
                put(&mut jacobians[side][1], row, angular[side] * sign);
            }
        };
        set(TWIST, Vec3::ZERO, [normal; 2]);
        let points = anchors.iter().enumerate().map(|(row, &anchor)| (row, normal, anchor));
        let others = [(MIDDLE, normal), (TANGENTS[0], tangents[0]), (TANGENTS[1], tangents[1])];
        for (row, linear, anchor) in points.chain(others.map(|(row, way)| (row, way, center))) {
            set(row, linear, [anchor.cross(linear), (anchor - contact.offset).cross(linear)]);
        }
        Self {
            sides,
            jacobians,
            rows: Default::default(),
            count: anchors.len(),
            responses: 0..0,
            place: 0,
            blocks: 0..0,
            friction_mass: 0.0,
            radius,
            friction,
            restitution: contact.restitution,
            belt: tangents.map(|tangent| tangent.dot(contact.surface_velocity)),
            rest,
        }
    }

    /// Adds to the speeds of its rows what a velocity of one side gives them.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn measure(&self, side: usize, velocity: [Vec3; 2], speeds: &mut ByRow) {
        for ([x, y, z], part) in self.jacobians[side].iter().zip(velocity) {
            for (lane, speed) in speeds.iter_mut().enumerate() {
                *speed += x.0[lane] * part.x + y.0[lane] * part.y + z.0[lane] * part.z;
            }
        }
    }

    /// What unit impulses on its rows add to the speeds of an `other`, unless that is nothing.
    fn block(&self, other: &Self, bodies: &Bodies) -> Option<[ByRow; BUNDLE]> {
        let mut block = None;
        for (member, [linear, angular]) in &bodies.responses[self.responses.clone()] {
            let Some(side) = other.sides.iter().position(|side| side == member) else { continue };
            let block: &mut [ByRow; BUNDLE] = block.get_or_insert_default();
            for row in (0..self.count).chain(MIDDLE..BUNDLE) {
                other.measure(side, [take(linear, row), take(angular, row)], &mut block[row]);
            }
        }
        block
    }

    /// Starts from no impulses, with these among the blocks.
    fn begin(&mut self, place: usize, blocks: Range<usize>, speeds: &Speeds) {
        let own = speeds.blocks[blocks.clone()].iter().find(|it| it.0 == place);
        let own = own.map_or(&[[0.0; BUNDLE]; BUNDLE], |it| &it.1);
        self.rows =
            std::array::from_fn(|row| Row { inverse_mass: own[row][row], ..Row::default() });
        // Twist counts in full, for want of its coupling with the others.
        let ([u, v], twist) = (TANGENTS, own[TWIST][TWIST] * self.radius * self.radius);
        self.friction_mass = (max(own[u][u], own[v][v]) + own[v][u].abs() + twist).reciprocal();
        (self.place, self.blocks) = (place, blocks);
    }

    /// Gives the bodies what its impulses add to their velocities.
    fn finish(&self, bodies: &mut Bodies) {
        let even = self.rows[MIDDLE].impulse / self.count as f32;
        for row in (0..self.count).chain(MIDDLE..BUNDLE) {
            let impulse = self.rows[row].impulse - if row < MIDDLE { even } else { 0.0 };
            for (member, [linear, angular]) in &bodies.responses[self.responses.clone()] {
                let velocity = &mut bodies.members[*member].velocity;
                velocity.linear += take(linear, row) * impulse;
                velocity.angular += take(angular, row) * impulse;
            }
        }
    }

    /// The impulse on each row, with that of the middle counted in the points.
    pub fn impulses(&self) -> [f32; BUNDLE] {
        std::array::from_fn(|row| if row == MIDDLE { 0.0 } else { self.rows[row].impulse })
    }

    pub fn borne(&self) -> Borne {
        let (impulses, [[_, on_a], [linear, on_b]]) = (self.impulses(), &self.jacobians);
        let sum =
            |rows: &Wide3| (0..BUNDLE).map(|row| take(rows, row) * impulses[row]).sum::<Vec3>();
        Borne { linear: sum(linear), angular: [-sum(on_a), sum(on_b)] }
    }

    /// The impulse along the normal so far.
    pub fn pressure(&self) -> f32 {
        self.rows[..self.count].iter().fold(0.0, |sum, point| sum + point.impulse)
    }

    #[inline(always)]
    fn speed(&self, row: usize, speeds: &Speeds) -> f32 {
        speeds.values[self.place][row]
    }

    /// Adds to a row's impulse, and returns the work that this does at the given `speed`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn apply(&mut self, row: usize, speeds: &mut Speeds, impulse: f32, speed: f32) -> f32 {
        for (other, block) in &speeds.blocks[self.blocks.clone()] {
            let values = &mut speeds.values[*other];
            *values = std::array::from_fn(|lane| values[lane] + block[row][lane] * impulse);
        }
        self.rows[row].impulse += impulse;
        impulse * (speed + 0.5 * impulse * self.rows[row].inverse_mass)
    }

    /// Stops the approach at the centre, with equal impulses. Where that is the whole answer, as
    /// for a box that lands flat, solving the points in turn would leave a slight spin.
    fn solve_normal_evenly(&mut self, speeds: &mut Speeds) -> f32 {
        let speed = self.speed(MIDDLE, speeds) - self.rest;
        let impulse = max(-speed * self.rows[MIDDLE].inverse_mass.reciprocal(), 0.0);
        self.rows[..self.count].iter_mut().for_each(|it| it.impulse = impulse / self.count as f32);
        self.apply(MIDDLE, speeds, impulse, speed)
    }

    /// Changes each point's impulse by what `change` makes of the point and its speed. Returns the
    /// largest change, and the work done.
    fn solve_normal(
        &mut self,
        speeds: &mut Speeds,
        change: impl Fn(&Row, f32) -> f32,
    ) -> (f32, f32) {
        (0..self.count).fold((0.0, 0.0), |(largest, work), point| {
            let speed = self.speed(point, speeds) - self.rest;
            let change = change(&self.rows[point], speed);
            self.rows[point].step = change;
            (max(largest, change.abs()), work + self.apply(point, speeds, change, speed))
        })
    }

    /// One pass of friction, by the rule in `contact/friction.rs`. Returns the same as
    /// [`Self::solve_normal`].
    fn solve_friction(&mut self, speeds: &mut Speeds) -> (f32, f32) {
        let ([u, v], belt) = (TANGENTS, self.belt);
        let (radius, per_radius) = (self.radius, self.radius.reciprocal());
        let impulses = Vec3::new(
            self.rows[u].impulse,
            self.rows[v].impulse,
            self.rows[TWIST].impulse * per_radius,
        );
        let slip = Vec3::new(
            self.speed(u, speeds) + belt[0],
            self.speed(v, speeds) + belt[1],
            self.speed(TWIST, speeds) * radius,
        );
        let change = (impulses - slip * self.friction_mass).capped(self.friction * self.pressure())
            - impulses;
        let mut work = self.apply(u, speeds, change.x, slip.x);
        work += self.apply(v, speeds, change.y, self.speed(v, speeds) + belt[1]);
        if radius > 0.0 {
            work += self.apply(TWIST, speeds, change.z * radius, self.speed(TWIST, speeds));
        }
        (change.abs().max_element(), work)
    }
}

/// Goes on the way that the last pass went, as far as that takes energy out: an exact line search. A pass
/// hands on through a light body only the share of a blow that its mass is, but always in the same
/// direction. Returns the work done.
fn leap(constraints: &mut [ImpactConstraint], speeds: &mut Speeds) -> f32 {
    let mut most = MAX_LEAP;
    let slope_now = |constraints: &[ImpactConstraint], speeds: &Speeds| {
        let points = constraints.iter().flat_map(|it| (0..it.count).map(move |point| (it, point)));
        points.fold(0.0, |sum, (it, point)| {
            sum + it.rows[point].step * (it.speed(point, speeds) - it.rest)
        })
    };
    for point in constraints.iter().flat_map(|it| &it.rows[..it.count]).filter(|it| it.step < 0.0) {
        most = min(point.impulse / -point.step, most);
    }
    let slope = slope_now(constraints, speeds);
    if slope >= 0.0 || most <= 1.0 {
        return 0.0;
    }
    let go = |constraints: &mut [ImpactConstraint], speeds: &mut Speeds, times: f32| {
        let mut work = 0.0;
        for constraint in constraints {
            for point in 0..constraint.count {
                let (Row { step, impulse, .. }, speed) =
                    (constraint.rows[point], constraint.speed(point, speeds) - constraint.rest);
                work += constraint.apply(point, speeds, max(step * times, -impulse), speed);
            }
        }
        work
    };
    let first = go(constraints, speeds, 1.0);
    let curvature = slope_now(constraints, speeds) - slope;
    let times = if curvature * most > -slope { -slope / curvature } else { most };
    first + go(constraints, speeds, times - 1.0)
}

/// Gives the bodies their new velocities, once each constraint has its responses.
pub(super) fn solve(
    constraints: &mut [ImpactConstraint],
    bodies: &mut Bodies,
    speeds: &mut Speeds,
) {
    speeds.values.clear();
    speeds.blocks.clear();
    for place in 0..constraints.len() {
        let (constraint, first, mut values) =
            (&constraints[place], speeds.blocks.len(), ByRow::default());
        for (side, &member) in constraint.sides.iter().enumerate() {
            let velocity = &bodies.members[member].velocity;
            constraint.measure(side, [velocity.linear, velocity.angular], &mut values);
        }
        speeds.values.push(values);
        for (index, other) in constraints.iter().enumerate() {
            speeds.blocks.extend(constraint.block(other, bodies).map(|block| (index, block)));
        }
        constraints[place].begin(place, first..speeds.blocks.len(), speeds);
    }
    find_impulses(constraints, speeds);
    constraints.iter().for_each(|constraint| constraint.finish(bodies));
}

/// The bodies first come to rest against each other, with friction. Restitution then gives back a
/// share of that impulse (Poisson's rule), but never more than its share of the energy lost.
fn find_impulses(constraints: &mut [ImpactConstraint], speeds: &mut Speeds) {
    let mut lost = 0.0;
    if let [constraint] = constraints {
        lost -= constraint.solve_normal_evenly(speeds);
    }
    for pass in 0..MAX_ITERATIONS {
        let (mut largest, mut pressure) = (0.0, 0.0);
        for constraint in constraints.iter_mut() {
            let normal = constraint.solve_normal(speeds, |point, speed| {
                max(-speed * point.inverse_mass.reciprocal(), -point.impulse)
            });
            let friction = constraint.solve_friction(speeds);
            largest = max(largest, max(normal.0, friction.0));
            lost -= normal.1 + friction.1;
            pressure += constraint.pressure();
        }
        // A pass that changes little may only be handing a blow on slowly.
        let leapt =
            if constraints.len() > 1 && pass > 0 { -leap(constraints, speeds) } else { 0.0 };
        lost += leapt;
        if largest <= CONVERGED * pressure && leapt <= CONVERGED * CONVERGED * lost {
            break;
        }
    }

    let bounciest = constraints.iter().map(|constraint| constraint.restitution).fold(0.0, max);
    if bounciest == 0.0 {
        return;
    }
    let mut gained = 0.0;
    for constraint in constraints.iter_mut() {
        let restitution = constraint.restitution;
        gained += constraint.solve_normal(speeds, |point, _| point.impulse * restitution).1;
    }
    let excess = 1.0 - clamp(bounciest * bounciest * lost / gained, 0.0, 1.0).sqrt();
    for constraint in constraints.iter_mut() {
        let share = excess * constraint.restitution / (1.0 + constraint.restitution);
        constraint.solve_normal(speeds, |point, _| -point.impulse * share);
    }
    constraints.iter_mut().for_each(|constraint| _ = constraint.solve_friction(speeds));
}
