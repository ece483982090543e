//! The step's constraints as a graph over its bodies. An island is a connected part of it.

use std::mem::offset_of;

use super::colors::Colors;
use super::patches::Patches;
use super::{ByKind, Kind};
use crate::broad_phase::{Active, NONE};
use crate::def::Controls;
use crate::math::{Vec3, both};
use crate::narrow_phase::Drift;
use crate::reserve::Reserve;
use crate::scene::{BodySet, Scene};
use crate::state::{ContactRow, UNCOLORED, WheelRow};
use crate::union_find::root;

/// Two bodies that a constraint ties together. At least one of them is dynamic.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    /// That of a contact. A mechanism has an edge from its first body to each of the others, with
    /// `NONE` here, and one to node 0, with that body's slot. A wheel or a push has its own body's.
    pub slot: u32,
    /// Nodes.
    pub ends: [u32; 2],
    /// The same for a dynamic body, and 0 for any other.
    pub dynamic: [u32; 2],
    pub color: u8,
    /// Contacts of one class do the same work, so they are best bundled together. For a wheel or a
    /// push, it is its place in its body's list.
    pub class: u8,
    /// It is a motor or a conveyor, which keeps its island awake.
    pub powered: bool,
    /// It is a face at rest that has no impulses to start from.
    pub cold: bool,
    /// It touches, or is about to. The feet of a body that lands, or the pieces of a load, must share its mass from the
    /// start (`splitting.rs`). Else a few take the whole blow, and are then too weak to let go of it.
    pub touching: bool,
    /// Its two bodies have other contacts, so it may stand for many, or have been left out. See `patches/`.
    pub is_piece: bool,
}

pub(crate) const CLASSES: usize = 8;
/// As many as a rocking chair has, on its two runners, with a load on its seat.
const FEW_CONTACTS: u32 = 3;
/// An island of fewer bodies and edges is never cut.
const LARGE: u32 = 100;

#[derive(Default)]
pub(crate) struct Graph {
    pub edges: ByKind<Vec<Edge>>,
    /// How many joints its mechanisms have.
    pub joints: usize,
    /// By island, its bodies and edges together. A body that is not dynamic is an island by itself.
    pub sizes: Vec<u32>,
    /// By island, whether it has a contact that may have an impact, or is in a slice.
    eventful: Vec<bool>,
    /// By node. It is a union–find forest until the islands are numbered.
    islands: Vec<u32>,
    colors: Colors,
    pub patches: Patches,
}

impl Graph {
    /// New contacts get their colours in the state. Its patches must be unmerged once the solver has run.
    pub fn build(&mut self, scene: &mut Scene, set: &BodySet) {
        for kind in Kind::ALL {
            self.edges[kind].clear();
            match kind {
                Kind::Push => self.add_pushes(scene, set),
                Kind::Wheel => self.add_wheels(scene, set),
                Kind::Contact => self.add_contacts(scene, set),
                Kind::Joint => self.add_mechanisms(scene, set),
            }
        }
        self.colors.assign(&mut self.edges[Kind::Contact], set.nodes(), scene);
        self.find_islands(set);
    }

    fn add_contacts(&mut self, scene: &mut Scene, set: &BodySet) {
        let (pairs, edges) = (&scene.broad_phase.pairs, &mut self.edges[Kind::Contact]);
        let has_rows = |pair: &Active| {
            scene.state.contacts.prefetch(pair.first_row, offset_of!(ContactRow, normal));
            pair.first_row != NONE
        };
        let mut have_pieces = false;
        scene.for_each_pair(set, has_rows, &mut |pair| {
            for slot in pairs.rows_from(pair.first_row) {
                let row = &scene.state.contacts[slot];
                if !row.is(ContactRow::SENSOR) {
                    have_pieces |= (row.key.colliders != [0; 2]) | (row.ordinal > 0);
                    edges.reserve_for(edges.len() + 1);
                    edges.push(Edge {
                        color: row.color,
                        class: Edge::class_of(row),
                        touching: row.is(ContactRow::TOUCHING) || closes(scene, row),
                        powered: row.is(ContactRow::POWERED),
                        cold: row.color == UNCOLORED && row.count > 1 && !row.is(ContactRow::STALE),
                        ..Edge::new(set, slot, pair.bodies)
                    });
                }
            }
        });
        self.patches.merge(scene, edges, have_pieces);
    }

    fn add_mechanisms(&mut self, scene: &Scene, set: &BodySet) {
        self.joints = 0;
        if scene.state.joints.slots() == 0 {
            return;
        }
        for &slot in set.slots() {
            if let Some(mechanism) =
                scene.bodies[slot].mechanism.as_ref().filter(|it| it.bodies[0] == slot)
            {
                let edges = &mut self.edges[Kind::Joint];
                edges.push(Edge {
                    powered: mechanism.powered,
                    ..Edge::new(set, slot, [slot, NONE])
                });
                edges.extend(
                    mechanism.bodies[1..].iter().map(|&body| Edge::new(set, NONE, [slot, body])),
                );
                self.joints += mechanism.joints.len();
            }
        }
    }

    fn add_pushes(&mut self, scene: &Scene, set: &BodySet) {
        for &slot in set.slots().iter().take_while(|_| scene.state.characters.slots() > 0) {
            let hits = scene.state.characters.get(slot).map_or(0, |row| row.hits.len());
            for (hit, class) in (0..hits).zip(0..=u8::MAX) {
                if let Some((body, ..)) = scene.push_of(slot, hit) {
                    self.edges[Kind::Push]
                        .push(Edge { class, ..Edge::new(set, slot, [slot, body]) });
                }
            }
        }
    }

    fn add_wheels(&mut self, scene: &Scene, set: &BodySet) {
        for &slot in set.slots().iter().take_while(|_| scene.state.vehicles.slots() > 0) {
            let wheels = scene.state.vehicles.get(slot).filter(|_| set.node(slot).dynamic != 0);
            for (WheelRow { road, motion, .. }, class) in
                wheels.into_iter().flatten().zip(0..=u8::MAX)
            {
                let ground = scene.body_of(road.what).filter(|&it| it != slot).unwrap_or(NONE);
                let driven = Controls::from_numbers(motion.controls).throttle != 0.0;
                let powered = driven || road.surface_velocity != Vec3::ZERO;
                self.edges[Kind::Wheel].push(Edge {
                    class,
                    powered,
                    ..Edge::new(set, slot, [slot, ground])
                });
            }
        }
    }

    /// The slot of each mechanism's first body.
    pub fn mechanisms(&self) -> impl Iterator<Item = u32> {
        self.edges[Kind::Joint].iter().map(|edge| edge.slot).filter(|&slot| slot != NONE)
    }

    fn find_islands(&mut self, set: &BodySet) {
        let nodes = set.nodes();
        let (parents, edges) = (&mut self.islands, || self.edges.0.iter().flatten());
        parents.clear();
        parents.extend(0..nodes as u32);
        edges().filter(|edge| edge.is_free()).for_each(|edge| {
            let [a, b] = both(|side| root(parents, edge.dynamic[side]));
            parents[a.max(b)] = a.min(b) as u32;
        });
        // A parent comes before its children, so it has its island's number by the time they ask.
        self.sizes.clear();
        for node in 0..nodes {
            parents[node] = match parents[node] as usize {
                parent if parent == node => {
                    self.sizes.push(0);
                    self.sizes.len() as u32 - 1
                }
                parent => parents[parent],
            };
            self.sizes[parents[node] as usize] += 1;
        }
        let island = |edge: &Edge| parents[edge.dynamic_end() as usize] as usize;
        edges().for_each(|edge| self.sizes[island(edge)] += 1);
        self.eventful.clear();
        self.eventful.resize(self.sizes.len(), !set.interval.is_tick());
        for edge in &self.edges[Kind::Contact] {
            self.eventful[island(edge)] |= edge.is_eventful();
        }
    }

    /// How many nodes it has. Bodies that joined the set later have none.
    pub fn nodes(&self) -> usize {
        self.islands.len()
    }

    #[inline]
    pub fn island(&self, node: u32) -> usize {
        self.islands[node as usize] as usize
    }

    /// Whether continuous collision may step a part of an island again, and leave the rest. That takes some work in
    /// each step, which only a large island repays, and only while things strike in it. See `ccd/cut.rs`.
    #[inline]
    pub fn may_be_cut(&self, island: usize) -> bool {
        self.sizes[island] >= LARGE && self.eventful[island]
    }

    /// Whether a dynamic body has contacts, but so few that they may leave it free to rock.
    #[inline]
    pub fn is_loose(&self, node: u32) -> bool {
        (1..=FEW_CONTACTS).contains(&(self.colors.count(node) + self.patches.absorbed(node)))
    }

    /// Whether a dynamic body has any contact or joint.
    #[inline]
    pub fn is_constrained(&self, node: u32) -> bool {
        self.sizes[self.island(node)] > 1
    }
}

/// Whether a contact's gap closes in this step, if nothing stops its bodies.
#[inline(never)]
fn closes(scene: &Scene, row: &ContactRow) -> bool {
    let [a, b] = both(|side| &scene.bodies[row.key.bodies[side]]);
    let mut drift = Drift::since(row, scene);
    drift.shift += (b.travel + b.fall) - (a.travel + a.fall);
    drift.turns = [drift.turns[0] + a.turn, drift.turns[1] + b.turn];
    drift.lowest(row) < row.slop
}

impl Edge {
    /// The first class of eventful contacts. Before it and from it on, there is one for each number of points.
    const EVENTFUL: u8 = 4;

    #[inline(always)]
    fn new(set: &BodySet, slot: u32, bodies: [u32; 2]) -> Self {
        let nodes = both(|side| set.node(bodies[side]));
        let (ends, dynamic) = (both(|side| nodes[side].index), both(|side| nodes[side].dynamic));
        Self {
            slot,
            ends,
            dynamic,
            color: 0,
            class: 0,
            powered: false,
            cold: false,
            touching: false,
            is_piece: false,
        }
    }

    #[inline]
    pub(super) fn class_of(contact: &ContactRow) -> u8 {
        contact.count - 1 + Self::EVENTFUL * u8::from(contact.is_eventful())
    }

    /// How many points a contact has.
    #[inline]
    pub fn points(&self) -> u32 {
        u32::from(self.class % Self::EVENTFUL) + 1
    }

    /// Whether a contact [`is_eventful`](ContactRow::is_eventful).
    #[inline]
    fn is_eventful(&self) -> bool {
        self.class >= Self::EVENTFUL
    }

    /// Whether both of its bodies are dynamic.
    #[inline]
    pub fn is_free(&self) -> bool {
        (self.dynamic[0] != 0) & (self.dynamic[1] != 0)
    }

    /// One of its dynamic bodies.
    #[inline]
    pub fn dynamic_end(&self) -> u32 {
        self.dynamic[0].max(self.dynamic[1])
    }

    /// The node of the kinematic body at one end, or 0.
    #[inline]
    pub fn kinematic_end(&self) -> u32 {
        (self.ends[0] ^ self.dynamic[0]) | (self.ends[1] ^ self.dynamic[1])
    }
}
