//! One manifold's part in an impact: its rows, and how the bodies answer to them.

use std::ops::Range;

use super::body::ImpactBody;
use super::passes::Block;
use crate::math::{Vec3, both};
use crate::simd::{BUNDLE, Float4, Wide3, put, take, zeros};
use crate::solver::Borne;
use crate::solver::joint::Spatial;
use crate::state::ContactRow;

// A constraint's rows. The first four are its points.
/// Along the normal at the centre of the points.
pub(super) const MIDDLE: usize = 4;
/// Along two tangents, and the twist. That one is scaled by the points' mean distance from their centre.
pub(super) const FRICTION: [usize; 3] = [5, 6, 7];

/// A number for each row of a constraint.
pub(super) type ByRow = [f32; BUNDLE];

/// The bodies of an impact, and how they answer to impulses.
#[derive(Default)]
pub(super) struct Bodies {
    pub members: Vec<ImpactBody>,
    /// In each lane, the velocity that a member gains from a unit impulse on that row of a constraint.
    pub responses: Vec<Spatial>,
}

/// A free body or a block that a constraint moves.
#[derive(Clone, Default)]
pub(super) struct Answer {
    pub members: Range<usize>,
    /// Where theirs begin among the [`Bodies::responses`].
    pub first: usize,
}

pub(super) struct ImpactConstraint {
    /// Members.
    pub sides: [usize; 2],
    /// What a unit impulse on each row, in its lane, gives each side.
    pub jacobians: [Spatial; 2],
    /// How many points it has.
    pub count: usize,
    /// The speeds that stand for rest.
    pub aims: ByRow,
    pub friction: f32,
    pub restitution: f32,
    /// A kinematic body or a motor is behind one of its sides.
    pub is_driven: bool,
    /// By side. One that does not move, or is in the block of the other, has no members.
    pub responses: [Answer; 2],
    /// That of the middle is zero, since it is shared among the points.
    pub impulses: ByRow,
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
        set(FRICTION[2], Vec3::ZERO, [normal * radius; 2]);
        let points = anchors.iter().enumerate().map(|(row, &anchor)| (row, normal, anchor));
        let others = [(MIDDLE, normal), (FRICTION[0], tangents[0]), (FRICTION[1], tangents[1])];
        for (row, linear, anchor) in points.chain(others.map(|(row, way)| (row, way, center))) {
            set(row, linear, [anchor.cross(linear), (anchor - contact.offset).cross(linear)]);
        }
        let [u, v] = tangents.map(|tangent| -tangent.dot(contact.surface_velocity));
        Self {
            sides,
            jacobians,
            count: anchors.len(),
            aims: [rest, rest, rest, rest, rest, u, v, 0.0],
            friction,
            restitution: contact.restitution,
            is_driven: false,
            responses: Default::default(),
            impulses: [0.0; _],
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

    /// How far the speed of each row is from rest.
    pub fn speeds(&self, bodies: &Bodies) -> ByRow {
        let mut speeds = self.aims.map(|aim| -aim);
        for (side, &member) in self.sides.iter().enumerate() {
            let velocity = &bodies.members[member].velocity;
            self.measure(side, [velocity.linear, velocity.angular], &mut speeds);
        }
        speeds
    }

    /// What unit impulses on its rows add to the speeds of an `other`, unless that is nothing.
    pub fn block(&self, other: &Self, bodies: &Bodies) -> Option<Block> {
        let mut block = None;
        for (side, member) in other.sides.iter().enumerate() {
            let Some(it) = self.responses.iter().find(|it| it.members.contains(member)) else {
                continue;
            };
            let [linear, angular] = &bodies.responses[it.first + member - it.members.start];
            let block: &mut Block = block.get_or_insert_default();
            for row in (0..self.count).chain(MIDDLE..BUNDLE) {
                other.measure(side, [take(linear, row), take(angular, row)], &mut block[row]);
            }
        }
        block
    }

    /// Gives the bodies what its impulses add to their velocities.
    pub fn apply(&self, Bodies { members, responses }: &mut Bodies) {
        for answer in &self.responses {
            let members = members[answer.members.clone()].iter_mut();
            for (member, [linear, angular]) in members.zip(&responses[answer.first..]) {
                member.velocity.linear += weighed(linear, &self.impulses);
                member.velocity.angular += weighed(angular, &self.impulses);
            }
        }
    }

    pub fn borne(&self) -> Borne {
        let (impulses, [[_, on_a], [linear, on_b]]) = (self.impulses, &self.jacobians);
        Borne {
            linear: weighed(linear, &impulses),
            angular: [-weighed(on_a, &impulses), weighed(on_b, &impulses)],
        }
    }

    /// The impulse along the normal.
    pub fn pressure(&self) -> f32 {
        self.impulses[..MIDDLE].iter().sum()
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn dot(a: &ByRow, b: &ByRow) -> f32 {
    let half = |rows: &ByRow, half: usize| zeros().each(rows.as_chunks().0[half]);
    let [points, others] = both(|it| half(a, it) * half(b, it));
    let [a, b, c, d] = (points + others).quad();
    (a + c) + (b + d)
}

/// The sum of what is given for a unit impulse on each row.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn weighed([x, y, z]: &Wide3, impulses: &ByRow) -> Vec3 {
    Vec3::new(dot(&x.0, impulses), dot(&y.0, impulses), dot(&z.0, impulses))
}
