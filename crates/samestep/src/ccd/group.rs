//! The bodies of a trial that are stepped again, more finely.
//!
//! As a rule they are whole islands. Of a large one, only the bodies around a hit are cut out (`cut.rs`), until those
//! are so many that it may as well join whole.
//!
//! While they are stepped, the others keep their trial, and the group does not see them. That is sound only if
//! the two never meet. So if a member's new path hits that of another body, that one joins too, and the group
//! starts over. As that is costly, an island takes in beforehand each one that it is *likely* to hit, unless that would
//! cost more still. Who joins depends on nearness alone, so far bodies have no say in any result.
//!
//! In a heap, all are near one another. So a body that is alike to a member (`allowance.rs`) is never thought likely.

use super::allowance::{USUAL, are_alike, is_touchy};
use super::cut::{Cut, free_colors};
use super::hits::{Hits, Trial};
use super::{Paths, Reach, stale};
use crate::broad_phase::{NONE, Pair, Tree};
use crate::math::partner;
use crate::narrow_phase::gap_between;
use crate::scene::Scene;
use crate::sort::put_in_order;

/// A hit is likely across a gap of under this share of what the pair moved in the trial.
const LIKELY: f32 = 0.7;
/// An island takes in beforehand only those that are no larger than itself, give or take this many bodies and edges.
const SMALL: u32 = 6;
/// The part of an island that is cut out has at most one body for so many of its bodies and edges.
const PART: u32 = 8;

#[derive(Default)]
pub(crate) struct Group {
    /// Slots of dynamic bodies, in no meaningful order.
    pub members: Vec<u32>,
    /// How many of them have had their neighbours taken in.
    spread: usize,
    /// By node, the first of its clump, or `NONE` once that has joined. It is empty until one does.
    clumps: Vec<u32>,
    /// By node, the next of its clump, or 0.
    nexts: Vec<u32>,
    /// By island that may be cut, how many more of its bodies may join before all do.
    room: Vec<u32>,
    cut: Cut,
    rows: Vec<u32>,
    /// Those that the slices have shown to be needed.
    wanted: Vec<u32>,
    /// Each member that has drawn another body in, or might have, and that body.
    pub met: Vec<[u32; 2]>,
    /// The proxies of the trial's other bodies, while it [`is_large`](Self::is_large).
    outsiders: Tree,
}

impl Group {
    /// Starts with the bodies that had a hit or a stale contact, and tells whether there were any.
    pub fn choose(&mut self, scene: &Scene, trial: Trial, hits: &Hits, paths: &mut Paths) -> bool {
        self.members.clear();
        self.clumps.clear();
        self.spread = 0;
        let add = |it: &mut Self, bodies: [u32; 2]| {
            bodies.into_iter().for_each(|slot| it.add(scene, trial, slot))
        };
        let mut rows = std::mem::take(&mut self.rows);
        stale::find(scene, trial, &mut rows, |bodies| add(self, bodies));
        self.rows = rows;
        hits.crushed.iter().for_each(|&slot| add(self, scene.state.contacts[slot].key.bodies));
        let is_news = |it: &mut Self, bodies: [u32; 2]| {
            bodies.iter().any(|&slot| it.lacks(trial, slot) || it.is_cut(trial, slot))
        };
        hits.find(scene, trial.solution, (paths, USUAL), self, is_news, add);
        !self.members.is_empty()
    }

    /// Whether a body is a dynamic one of the trial, and has not joined.
    fn lacks(&self, trial: Trial, slot: u32) -> bool {
        let node = trial.set.node(slot).dynamic;
        node != 0 && self.clumps.get(node as usize) != Some(&NONE)
    }

    /// Whether a body's island has room to join in parts.
    fn is_cut(&self, Trial { set, graph, .. }: Trial, slot: u32) -> bool {
        self.room.get(graph.island(set.node(slot).dynamic)).is_some_and(|&room| room > 0)
    }

    /// Most of what lies near a large group is the group itself.
    fn is_large(&self, trial: Trial) -> bool {
        2 * self.members.len() > trial.set.slots().len()
    }

    /// Finds the clumps. Most trials have no hit, and never need them.
    fn begin(&mut self, scene: &Scene, trial @ Trial { graph, .. }: Trial) {
        self.cut.find_clumps(scene, trial, &mut self.clumps);
        self.nexts.clear();
        self.nexts.resize(graph.nodes(), 0);
        for (node, &first) in (0..).zip(&self.clumps).filter(|it| it.0 != *it.1) {
            self.nexts[node as usize] = std::mem::replace(&mut self.nexts[first as usize], node);
        }
        let room =
            |island: usize| if graph.may_be_cut(island) { graph.sizes[island] / PART } else { 0 };
        self.room.clear();
        self.room.extend((0..graph.sizes.len()).map(room));
    }

    /// Takes in a body that needs slices, and all that it has a contact with.
    fn add(&mut self, scene: &Scene, trial: Trial, slot: u32) {
        if trial.set.node(slot).dynamic == 0 {
            return;
        } else if self.clumps.is_empty() {
            self.begin(scene, trial);
        }
        self.add_clump(trial, slot);
        if self.is_cut(trial, slot) {
            scene.touchers(slot).for_each(|other| self.add_clump(trial, other));
        }
    }

    fn add_clump(&mut self, trial @ Trial { set, graph, .. }: Trial, slot: u32) {
        if !self.lacks(trial, slot) {
            return;
        }
        let (count, mut node) = (self.members.len(), self.clumps[set.node(slot).dynamic as usize]);
        let island = graph.island(node);
        while node != 0 {
            self.members.push(set.slots()[node as usize - 1]);
            (self.clumps[node as usize], node) = (NONE, self.nexts[node as usize]);
        }
        let joined = (self.members.len() - count) as u32;
        self.leave_room(trial, island, self.room[island].saturating_sub(joined));
    }

    /// An island that has no more room joins whole.
    fn leave_room(&mut self, trial @ Trial { set, graph, .. }: Trial, island: usize, room: u32) {
        if std::mem::replace(&mut self.room[island], room) > 0 && room == 0 {
            for node in (1..graph.nodes() as u32).filter(|&node| graph.island(node) == island) {
                self.add_clump(trial, set.slots()[node as usize - 1]);
            }
            self.spread = 0;
        }
    }

    /// Takes in the islands that its whole ones are likely to hit.
    fn spread(&mut self, scene: &Scene, trial @ Trial { set, graph, .. }: Trial, paths: &Paths) {
        let island = |slot: u32| graph.island(set.node(slot).dynamic);
        while let Some(&slot) = self.members.get(self.spread) {
            self.spread += 1;
            if self.is_cut(trial, slot) {
                continue;
            }
            let most = graph.sizes[island(slot)] + SMALL;
            for pair in scene.pairs_of(slot).map(|id| &scene.broad_phase.pairs[id]) {
                let other = partner(pair.bodies, slot);
                if (self.lacks(trial, other) || self.is_cut(trial, other))
                    && graph.sizes[island(other)] <= most
                    && is_likely(scene, paths, pair)
                {
                    self.leave_room(trial, island(other), 0);
                    self.add_clump(trial, other);
                    self.met.push([slot, other]);
                }
            }
        }
    }

    /// Takes in those that the last slices wanted, and gets ready for new ones. Each of those halves its island's room,
    /// so that a part does not creep through the island, with a new start for each step of the way.
    pub fn set_apart(&mut self, scene: &mut Scene, trial: Trial, paths: &Paths) {
        for place in 0..self.wanted.len() {
            let island = trial.graph.island(trial.set.node(self.wanted[place]).dynamic);
            self.leave_room(trial, island, self.room[island] / 2);
        }
        while let Some(slot) = self.wanted.pop() {
            self.add(scene, trial, slot);
        }
        self.spread(scene, trial, paths);
        if self.is_large(trial) {
            self.outsiders.clear();
            for &slot in trial.set.slots() {
                let proxies = &scene.bodies[slot].proxies[..];
                for &id in if self.lacks(trial, slot) { proxies } else { &[] } {
                    self.outsiders.insert(id, paths.bounds(scene, scene.broad_phase.proxy(id)));
                }
            }
        }
        let is_member = |slot: u32| self.clumps[trial.set.node(slot).dynamic as usize] == NONE;
        self.cut.sever(scene, trial.set.interval.dt, &is_member);
    }

    /// Tells whether the slices stand. If not, they must be undone.
    pub fn rejoin(&mut self, scene: &mut Scene, trial: Trial) -> bool {
        if self.wanted.is_empty() {
            self.cut.find_misfits(scene, trial, &mut self.wanted);
        }
        put_in_order(&mut self.wanted);
        self.wanted.dedup();
        if self.wanted.is_empty() {
            self.cut.mend(scene);
            free_colors(scene, trial, &|node| self.clumps[node as usize] == NONE);
        }
        self.wanted.is_empty()
    }

    /// Notes all whose trial paths are hit by those that a slice `reached`. Tells whether there were any.
    pub fn collides(
        &mut self,
        scene: &Scene,
        trial: Trial,
        paths: &mut Paths,
        reached: &[Reach],
    ) -> bool {
        let (is_large, outsiders) = (self.is_large(trial), std::mem::take(&mut self.outsiders));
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
                    self.wanted.push(other.body);
                }
            };
            match reach.bounds.in_world(reach.origin) {
                bounds if is_large => outsiders.query(&bounds, visit),
                bounds => scene.broad_phase.query_moving(&bounds, &mut visit),
            }
        }
        self.outsiders = outsiders;
        !self.wanted.is_empty()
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
