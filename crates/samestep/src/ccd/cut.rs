//! Cuts a group out of a large island, so that one hit in a heap or a wall does not have all of it stepped again.
//!
//! The rest of the island keeps its trial, in which it took some impulse from each contact with the group. The slices do
//! not see those contacts. Instead the group's bodies get the other half of each impulse, as a steady force. So they
//! are held up and weighed down as they were, and momentum is kept.
//!
//! Such a force is right only as long as its body goes much as it did in the trial. So no island is cut at a joint
//! or at a contact that took a hard blow, and the cut moves outwards wherever a force has done too much work.

use super::Trial;
use crate::islands::Kind;
use crate::math::{Vec3, both, max, min, partner};
use crate::scene::Scene;
use crate::solver::Borne;
use crate::sort::order_by_key;
use crate::state::{Load, OVERFLOW, PairKey};
use crate::union_find::root;

/// A contact holds its bodies together if it changed the lighter one's velocity by this many m/s.
const HARD: f32 = 1.0;
/// A force may do more work than in the trial by this share of its body's energy: that of its speed, and its weight
/// times its size...
const SPARE_WORK: f32 = 0.1;
/// ...and by this share of the hardest blow in its island, since a body at rest in space has neither.
const SPARE_BLOW: f32 = 0.001;

/// A contact between two dynamic bodies that bore something in the trial.
#[derive(Clone, Copy)]
struct Bond {
    order: (PairKey, u8),
    borne: Borne,
}

#[derive(Default)]
pub(super) struct Cut {
    /// Those of the islands that may be cut.
    bonds: Vec<Bond>,
    /// Those that are cut, each after its body in the group, and in order.
    severed: Vec<(u32, Bond)>,
    /// Each of those bodies, with the load that it had before.
    loaded: Vec<(u32, Option<Load>)>,
    /// By island, the most that any body's change of velocity in the trial is worth, in J.
    blows: Vec<f32>,
}

impl Cut {
    /// Gives each node the lowest one of its *clump*: the bodies that no cut may part.
    pub fn find_clumps(&mut self, scene: &Scene, trial: Trial, clumps: &mut Vec<u32>) {
        let Trial { set, graph, solution } = trial;
        clumps.clear();
        clumps.extend(0..graph.nodes() as u32);
        let mut join = |nodes: [u32; 2]| {
            let [a, b] = both(|side| root(clumps, nodes[side]));
            clumps[a.max(b)] = a.min(b) as u32;
        };
        for kind in Kind::ALL {
            for edge in graph.edges[kind].iter().filter(|edge| edge.is_free()) {
                if !matches!(kind, Kind::Contact) || !graph.may_be_cut(graph.island(edge.ends[0])) {
                    join(edge.ends);
                }
            }
        }
        self.bonds.clear();
        solution.for_each_borne(&mut |slot, borne| {
            let order @ (PairKey { bodies, .. }, _) = scene.state.contacts[slot].order();
            let (nodes, [a, b]) =
                (bodies.map(|it| set.node(it).dynamic), bodies.map(|it| &scene.bodies[it]));
            if !nodes.contains(&0) && graph.may_be_cut(graph.island(nodes[0])) {
                self.bonds.push(Bond { order, borne });
                if borne.linear.length() > HARD * min(a.whole_mass(), b.whole_mass()) {
                    join(nodes);
                }
            }
        });
        (0..clumps.len()).for_each(|node| clumps[node] = clumps[clumps[node] as usize]);
        if !self.bonds.is_empty() {
            self.weigh_blows(scene, trial);
        }
    }

    fn weigh_blows(&mut self, scene: &Scene, Trial { set, graph, solution }: Trial) {
        self.blows.clear();
        self.blows.resize(graph.sizes.len(), 0.0);
        for (&slot, node) in set.slots().iter().zip(1..graph.nodes() as u32) {
            let change = solution.motion(slot).linear - scene.state.motions[slot].linear;
            let most = &mut self.blows[graph.island(node)];
            *most = max(0.5 * scene.bodies[slot].mass.mass * change.length_squared(), *most);
        }
    }

    /// Has each body that `is_member` feel those that are not, for `dt` seconds.
    pub fn sever(&mut self, scene: &mut Scene, dt: f32, is_member: &dyn Fn(u32) -> bool) {
        self.severed.clear();
        for &bond in &self.bonds {
            let (bodies, [a, b]) = (bond.order.0.bodies, bond.order.0.bodies.map(is_member));
            self.severed.extend((a != b).then_some((bodies[usize::from(b)], bond)));
        }
        order_by_key(&mut self.severed, |it| (it.0, it.1.order));
        self.loaded.clear();
        for bonds in self.severed.chunk_by(|a, b| a.0 == b.0) {
            let (slot, [linear, angular]) = (bonds[0].0, impulses(bonds));
            let before = scene.state.loads.get(slot).copied();
            let mut load = before.unwrap_or_default();
            load.force += linear / dt;
            load.torque += angular / dt;
            scene.state.loads.set(slot, load);
            self.loaded.push((slot, before));
        }
    }

    /// After the slices, lists the outsiders whose forces on a body have done too much work.
    pub fn find_misfits(&self, scene: &Scene, trial: Trial, found: &mut Vec<u32>) {
        let gravity = scene.state.settings().gravity.length();
        for bonds in self.severed.chunk_by(|a, b| a.0 == b.0) {
            let (slot, [linear, angular]) = (bonds[0].0, impulses(bonds));
            let (body, now, then) =
                (&scene.bodies[slot], &scene.state.motions[slot], trial.solution.motion(slot));
            // Its velocity has come to differ by this much, and on average by half of it.
            let work = 0.5
                * (linear.dot(now.linear - then.linear) + angular.dot(now.angular - then.angular));
            let energy = 0.5 * then.linear.length_squared() + gravity * body.extent;
            let blow = self.blows[trial.graph.island(trial.set.node(slot).dynamic)];
            if work > SPARE_WORK * body.whole_mass() * energy + SPARE_BLOW * blow {
                found.extend(bonds.iter().map(|it| partner(it.1.order.0.bodies, slot)));
            }
        }
    }

    /// Takes the forces away again.
    pub fn mend(&self, scene: &mut Scene) {
        for &(slot, before) in &self.loaded {
            match before {
                Some(load) => scene.state.loads.set(slot, load),
                None => scene.state.loads.remove(slot),
            }
        }
    }
}

/// The linear and the angular impulse that a body had from some of its bonds.
fn impulses(bonds: &[(u32, Bond)]) -> [Vec3; 2] {
    bonds.iter().fold([Vec3::ZERO; 2], |[linear, angular], &(slot, Bond { order, borne })| {
        let side = usize::from(order.0.bodies[1] == slot);
        let sign = [-1.0, 1.0][side];
        [linear + borne.linear * sign, angular + borne.angular[side] * sign]
    })
}

/// Has the contacts across a cut choose their colours again, since the slices may have given those to others.
pub(super) fn free_colors(
    scene: &mut Scene,
    Trial { graph, .. }: Trial,
    is_member: &dyn Fn(u32) -> bool,
) {
    for edge in graph.edges[Kind::Contact].iter().filter(|edge| edge.is_free()) {
        if is_member(edge.ends[0]) != is_member(edge.ends[1]) {
            scene.state.contacts.edit(edge.slot).color = OVERFLOW;
        }
    }
}
