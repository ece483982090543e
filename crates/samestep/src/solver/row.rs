//! One row between two bodies, for the constraints that are too few to be worth lanes.
//!
//! They are solved one by one, on one thread, in the order of their bodies' slots.

use super::bodies::Velocity;
use super::context::Context;
use super::gather::BodyRows;
use crate::islands::Edge;
use crate::math::{Vec3, both};
use crate::scene::Node;

/// The shard's rows for an edge's two bodies.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub rows: [u32; 2],
    /// Whether impulses act on each.
    pub yields: [bool; 2],
}

impl Pair {
    pub fn new(context: &Context, edge: &Edge) -> Self {
        let node = |side: usize| Node { index: edge.ends[side], dynamic: edge.dynamic[side] };
        Self { rows: both(|side| context.row(node(side))), yields: edge.dynamic.map(|it| it != 0) }
    }

    #[inline]
    pub fn velocities(self, rows: &BodyRows) -> [Velocity; 2] {
        both(|side| rows.body(self.rows[side]).0)
    }

    #[inline]
    pub fn set_velocities(self, rows: &BodyRows, velocities: [Velocity; 2]) {
        for side in (0..2).filter(|&side| self.yields[side]) {
            rows.set_velocity(self.rows[side], velocities[side]);
        }
    }
}

/// The speed of a point of the first body along a direction, less that of the second.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    direction: Vec3,
    angular: [Vec3; 2],
    /// What a unit of impulse adds to each body's velocity and spin.
    responses: [[Vec3; 2]; 2],
    /// What it adds to the speed.
    pub inverse_mass: f32,
    pub mass: f32,
    /// Impulses act on the second body too. Mostly that is the level.
    is_shared: bool,
}

impl Row {
    /// The `arms` lead from each centre of mass to the point.
    #[inline(never)]
    pub fn new(pair: Pair, rows: &BodyRows, direction: Vec3, arms: [Vec3; 2]) -> Self {
        let mut row = Self {
            direction,
            angular: both(|side| arms[side].cross(direction)),
            is_shared: pair.yields[1],
            ..Self::default()
        };
        for (side, sign) in [1.0, -1.0].into_iter().enumerate().filter(|it| pair.yields[it.0]) {
            let body = rows.body(pair.rows[side]).2;
            let (linear, angular) =
                (body.inverse_mass.scale(direction), body.inverse_inertia() * row.angular[side]);
            row.inverse_mass += linear.dot(direction) + angular.dot(row.angular[side]);
            row.responses[side] = [linear * sign, angular * sign];
        }
        row.mass = if row.inverse_mass > f32::MIN_POSITIVE { 1.0 / row.inverse_mass } else { 0.0 };
        row
    }

    #[inline]
    pub fn speed(&self, [a, b]: &[Velocity; 2]) -> f32 {
        self.direction.dot(a.linear - b.linear)
            + (self.angular[0].dot(a.angular) - self.angular[1].dot(b.angular))
    }

    #[inline]
    pub fn apply(&self, velocities: &mut [Velocity; 2], impulse: f32) {
        let mut push = |side: usize| {
            velocities[side].linear += self.responses[side][0] * impulse;
            velocities[side].angular += self.responses[side][1] * impulse;
        };
        push(0);
        if self.is_shared {
            push(1);
        }
    }
}

/// Lists edges in an order that history cannot affect. Each body's come together and in order already.
pub(super) fn in_order(edges: impl Iterator<Item = Edge>, sorted: &mut Vec<Edge>) {
    sorted.clear();
    for edge in edges {
        sorted.insert(sorted.partition_point(|it| it.slot <= edge.slot), edge);
    }
}
