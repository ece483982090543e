//! A character's push on what it has walked into: a motor with a bounded force.
//!
//! It drives the body away until that is as fast as the character means to walk. It acts level, and at
//! the height of the body's centre of mass where the character reaches that, so a crate slides and does
//! not topple. A character on the ground takes the reaction, and hands it down through its grip.

use super::context::{Context, Pass};
use super::gather::BodyRows;
use super::row::{Pair, Row, in_order};
use crate::islands::Edge;
use crate::math::{Vec3, clamp};

struct Push {
    pair: Pair,
    row: Row,
    speed: f32,
    /// In a substep.
    most: f32,
    impulse: f32,
}

/// A shard's pushes. They keep nothing from step to step.
#[derive(Default)]
pub(super) struct Pushes {
    edges: Vec<Edge>,
    pushes: Vec<Push>,
}

impl Pushes {
    pub fn prepare(
        &mut self,
        edges: impl Iterator<Item = Edge>,
        context: &Context,
        rows: &BodyRows,
    ) {
        in_order(edges, &mut self.edges);
        self.pushes.clear();
        self.pushes.extend(self.edges.iter().filter_map(|edge| Push::new(edge, context, rows)));
    }

    pub fn run(&mut self, pass: Pass, rows: &BodyRows) {
        for Push { pair, row, speed, most, impulse } in &mut self.pushes {
            let mut velocities = pair.velocities(rows);
            if let Pass::WarmStart { .. } = pass {
                row.apply(&mut velocities, *impulse);
            } else {
                let new =
                    clamp(*impulse + row.mass * (*speed - row.speed(&velocities)), 0.0, *most);
                row.apply(&mut velocities, new - std::mem::replace(impulse, new));
            }
            pair.set_velocities(rows, velocities);
        }
    }
}

impl Push {
    fn new(edge: &Edge, context: &Context, rows: &BodyRows) -> Option<Self> {
        let (scene, slot, hit) = (context.scene, edge.slot, usize::from(edge.class));
        let (body, way, speed) = scene.push_of(slot, hit)?;
        let (def, state, up) =
            (&scene.state.bodies[slot], &scene.state.characters[slot], scene.up(slot));
        let center = scene.bodies[body].center.position - scene.state.motions[slot].pose.position;
        let (collider, point) = (&def.colliders[0], state.hits[hit].point);
        let reach = collider.shape.bounds(collider.pose);
        let point = point + up * (clamp(center.dot(up), reach.min.y, reach.max.y) - point.dot(up));

        let mut pair = Pair::new(context, edge);
        pair.yields[0] = state.stance.ground.what.id().is_some();
        let row = Row::new(pair, rows, -way, [Vec3::ZERO, point - center]);
        Some(Self {
            pair,
            row,
            speed,
            most: def.gait.as_ref()?.push_force * context.timing.h,
            impulse: 0.0,
        })
    }
}
