//! The bodies of a trial that are stepped again, more finely.
//!
//! While they are, the others keep their trial, and the group does not see them. That is sound only if
//! the two never meet. So if a member's new path hits that of another body, that one's island joins too, and the group
//! starts over. As that is costly, it takes in beforehand every island that a member is *likely* to hit. Who joins
//! depends on nearness alone, so far bodies have no say in any result.
//!
//! In a heap, all are near one another. So a body that is alike to a member (`allowance.rs`) is never thought likely.

use super::allowance::{USUAL, are_alike, is_touchy};
use super::hits::{Hits, Trial};
use super::{Paths, Reach, stale};
use crate::broad_phase::{NONE, Pair, Tree};
use crate::narrow_phase::gap_between;
use crate::scene::Scene;

/// A hit is likely across a gap of under this many times what the pair moved in the trial.
const LIKELY: f32 = 2.0;

#[derive(Default)]
pub(crate) struct Group {
    /// Slots of dynamic bodies, in no meaningful order.
    pub members: Vec<u32>,
    /// How many of them have had their neighbours taken in.
    spread: usize,
    /// By island, its first node, or `NONE` once it has joined. It is empty until one does.
    firsts: Vec<u32>,
    /// By node, the next of its island, or 0.
    nexts: Vec<u32>,
    /// Each member that has drawn another body in, or might have, and that body.
    pub met: Vec<[u32; 2]>,
    /// The proxies of the trial's other bodies, where those are the fewer.
    outsiders: Tree,
}

impl Group {
    /// Starts with the islands that had a hit or a stale contact, and tells whether there were any.
    pub fn choose(&mut self, scene: &Scene, trial: Trial, hits: &Hits, paths: &mut Paths) -> bool {
        self.members.clear();
        self.firsts.clear();
        self.spread = 0;
        let add = |it: &mut Self, bodies: [u32; 2]| {
            bodies.into_iter().for_each(|slot| it.add(trial, slot))
        };
        stale::find(scene, trial, |bodies| add(self, bodies));
        hits.crushed.iter().for_each(|&slot| add(self, scene.state.contacts[slot].key.bodies));
        let is_news =
            |it: &mut Self, bodies: [u32; 2]| bodies.iter().any(|&slot| it.lacks(trial, slot));
        hits.find(scene, trial.solution, (paths, USUAL), self, is_news, add);
        !self.members.is_empty()
    }

    /// Whether a body is a dynamic one of the trial, and has not joined.
    fn lacks(&self, trial: Trial, slot: u32) -> bool {
        let node = trial.set.node(slot).dynamic;
        node != 0 && self.firsts.get(trial.graph.island(node)) != Some(&NONE)
    }

    /// Takes in a body's island.
    fn add(&mut self, trial @ Trial { set, graph, .. }: Trial, slot: u32) {
        if !self.lacks(trial, slot) {
            return;
        } else if self.firsts.is_empty() {
            self.firsts.resize(graph.sizes.len(), 0);
            self.nexts.resize(graph.nodes(), 0);
            for node in 1..graph.nodes() as u32 {
                self.nexts[node as usize] =
                    std::mem::replace(&mut self.firsts[graph.island(node)], node);
            }
        }
        let mut node =
            std::mem::replace(&mut self.firsts[graph.island(set.node(slot).dynamic)], NONE);
        while node != 0 {
            self.members.push(set.slots()[node as usize - 1]);
            node = self.nexts[node as usize];
        }
    }

    /// Takes in all that the members are likely to hit.
    pub fn spread(&mut self, scene: &Scene, trial: Trial, paths: &Paths) {
        while let Some(&slot) = self.members.get(self.spread) {
            self.spread += 1;
            for pair in scene.pairs_of(slot).map(|id| &scene.broad_phase.pairs[id]) {
                let other = pair.bodies[0] ^ pair.bodies[1] ^ slot;
                if self.lacks(trial, other) && is_likely(scene, paths, pair) {
                    self.add(trial, other);
                    self.met.push([slot, other]);
                }
            }
        }
    }

    /// Takes in all whose trial paths are hit by those that the slices `reached`. Tells whether there were any.
    pub fn collides(
        &mut self,
        scene: &Scene,
        trial: Trial,
        paths: &mut Paths,
        reached: &[Reach],
    ) -> bool {
        let (count, mut outsiders) = (self.members.len(), std::mem::take(&mut self.outsiders));
        // Most of what lies near a large group is the group itself.
        let is_large = 2 * count > trial.set.slots().len();
        if is_large {
            outsiders.clear();
            let slots = trial.set.slots().iter().filter(|&&slot| self.lacks(trial, slot));
            for &id in slots.flat_map(|&slot| &scene.bodies[slot].proxies) {
                outsiders.insert(id, paths.bounds(scene, scene.broad_phase.proxy(id)));
            }
        }
        for reach in reached {
            let mut visit = |id: u32| {
                let other = scene.broad_phase.proxy(id);
                if !self.lacks(trial, other.body)
                    || !paths.comes_into(scene, (other, trial.set.interval), reach)
                {
                    return;
                }
                let may_meet = |&&own: &&u32| scene.broad_phase.proxy(own).may_meet(other);
                let mut colliders =
                    scene.bodies[reach.slot].proxies.iter().filter(may_meet).peekable();
                self.met.extend(colliders.peek().map(|_| [reach.slot, other.body]));
                if colliders.any(|&own| {
                    is_touchy(scene, [scene.broad_phase.proxy(own), other])
                        || paths.is_hit_by(scene, trial, [own, id], reach)
                }) {
                    self.add(trial, other.body);
                }
            };
            match reach.bounds.in_world(reach.origin) {
                bounds if is_large => outsiders.query(&bounds, visit),
                bounds => scene.broad_phase.query_moving(&bounds, &mut visit),
            }
        }
        self.outsiders = outsiders;
        self.members.len() > count
    }
}

fn is_likely(scene: &Scene, paths: &Paths, pair: &Pair) -> bool {
    let (proxies, [a, b]) = (scene.proxies(pair), pair.bodies);
    let is_within_reach = || {
        let moved = paths.relative_shift(pair.bodies).0.length()
            + paths.spin_travel(a)
            + paths.spin_travel(b);
        gap_between(proxies, scene.centers(scene.key(pair))).is_none_or(|it| it.0 < LIKELY * moved)
    };
    !are_alike(scene, proxies)
        && paths.may_cross(scene, proxies)
        && (is_touchy(scene, proxies) || is_within_reach())
}
