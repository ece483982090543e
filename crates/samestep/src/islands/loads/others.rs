//! The loads that no stack hands down.
//!
//! | A contact | Is made to bear |
//! |---|---|
//! | On which a heavy body leans sideways against a light one | That part of its weight |
//! | That pulls at a hook or a ring | The heaviest body of its island |
//! | In a hollow of a body that stands on the ground | No more than some times what it bore |
//! | On a press or a gripper | What it bore in the last step, as far as a drive accounts for that |
//!
//! A contact's own force would not do alone. One that is made stiffer pushes harder until it has risen, so
//! it would ask for ever more, and throw its bodies.

use super::{LEVEL, Loads, Node, strain};
use crate::islands::{Graph, Kind};
use crate::math::{max, min};
use crate::scene::{BodyCache, BodySet, Mechanism, Mode, Scene};
use crate::state::ContactRow;

/// A body is heavy against one with under this share of its mass.
const LIGHT: f32 = 0.25;
/// What hangs is caught suddenly, and then pulls with this many times its weight.
const SUDDEN: f32 = 2.0;
/// Most contacts in the hollows of a deck or a crate only brush it. They bear at most this many times what they did.
const BRUSHED: f32 = 8.0;

/// The most that anything in an island brings to bear.
#[derive(Clone, Copy, Default)]
pub(super) struct Sources {
    weight: f32,
    /// Of a drive or a spring, in N and N·m.
    force: f32,
    torque: f32,
}

impl Loads {
    pub(super) fn weigh_others(&mut self, scene: &Scene, set: &BodySet, graph: &Graph) {
        // What one slice hands to the next is a blow, not a load.
        let has_drives = set.interval.is_tick()
            && graph.mechanisms().any(|slot| sprung(&scene.bodies[slot]).is_some());
        if !has_drives && !self.may_lean_or_hang() {
            return;
        }
        self.list_sources(scene, set, graph);
        for edge in &graph.edges[Kind::Contact] {
            let nodes @ [a, b] = edge.dynamic.map(|node| &self.nodes[node as usize]);
            if !(has_drives | a.may_hang | b.may_hang | outweighs(a, b) | outweighs(b, a)) {
                continue;
            }
            let row = &scene.state.contacts[edge.slot];
            let island = graph.island(edge.dynamic[0].max(edge.dynamic[1]));
            let (sources, mut force) = (self.sources[island], 0.0);
            for (side, body) in
                row.key.bodies.map(|slot| &scene.bodies[slot]).into_iter().enumerate()
            {
                force = max(leaning(row, nodes, side), force);
                if nodes[side].may_hang && row.pull(side) > 0.0 {
                    let borne = BRUSHED * row.force(scene.state.settings());
                    let most = if nodes[side].stands { borne } else { f32::MAX };
                    force = max(min(SUDDEN * sources.weight, most), force);
                } else if has_drives && sprung(body).is_some() {
                    let most = sources.force + sources.torque / body.extent;
                    force = max(min(row.force(scene.state.settings()), most), force);
                }
            }
            let demand = &mut self.demands[island];
            demand.least = max(strain(force, nodes), demand.least);
        }
    }

    fn list_sources(&mut self, scene: &Scene, set: &BodySet, graph: &Graph) {
        self.sources.clear();
        self.sources.resize(graph.sizes.len(), Sources::default());
        for node in 1..set.nodes() as u32 {
            let sources = &mut self.sources[graph.island(node)];
            sources.weight = max(self.nodes[node as usize].weight, sources.weight);
        }
        let per_substep = scene.state.settings().substep_rate();
        for mechanism in graph.mechanisms().filter_map(|slot| sprung(&scene.bodies[slot])) {
            let sources = &mut self.sources[graph.island(set.node(mechanism.bodies[0]).dynamic)];
            for &joint in &mechanism.joints {
                let rows = scene
                    .joint_plan(joint)
                    .rows
                    .iter()
                    .zip(&scene.state.joint_rows[joint].impulses);
                for (row, impulse) in rows.filter(|it| it.0.kind.mode == Mode::Spring) {
                    let most = if row.kind.measure.is_angular() {
                        &mut sources.torque
                    } else {
                        &mut sources.force
                    };
                    *most = max(impulse.abs() * per_substep, *most);
                }
            }
        }
    }

    fn may_lean_or_hang(&self) -> bool {
        let (mut least, mut most, mut hangs) = (f32::MAX, 0.0, false);
        for node in self.nodes.iter().filter(|node| node.weight > 0.0) {
            least = min(node.inverse_mass, least);
        }
        for node in &self.nodes {
            (most, hangs) = (max(node.inverse_mass, most), hangs | node.may_hang);
        }
        hangs || least < LIGHT * most
    }
}

fn sprung(body: &BodyCache) -> Option<&Mechanism> {
    body.mechanism.as_deref().filter(|it| it.sprung)
}

#[inline]
fn outweighs(body: &Node, prop: &Node) -> bool {
    (body.weight > 0.0) & (body.inverse_mass < LIGHT * prop.inverse_mass)
}

/// The part of a heavy body's weight with which it leans on a light one.
fn leaning(row: &ContactRow, nodes: [&Node; 2], side: usize) -> f32 {
    let (body, prop) = (nodes[side], nodes[1 - side]);
    let slope = [row.normal, -row.normal][side].dot(body.down);
    if outweighs(body, prop) && slope <= LEVEL { body.weight * slope } else { 0.0 }
}
