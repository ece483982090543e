//! How stiff an island's contacts must be to bear what lies on them.
//!
//! A contact is a spring of stiffness k = m ω², where m is the reduced mass of its own two bodies
//! and ω is set by the substep (see `solver/softness.rs`). It knows nothing of the weight W that it
//! carries, so it sinks by W / k, and a stack of such springs buckles like a slender column. Each
//! of these faults asks for some ω², and an island's *demand* is the most that any asks for:
//!
//! | Fault | Asks for | Along a stack |
//! |---|---|---|
//! | A contact sinks by over [`MAX_STRAIN`] of its bodies' thickness t | W / (m · `MAX_STRAIN` · t) | The most |
//! | A column buckles | W H / (m w²) | The sum |
//! | A column sags by over [`MAX_SAG`] of a piece's size s | W / (m · `MAX_SAG` · s) | The sum |
//!
//! H is the height of the load over the contact, and w the half-width of the patch, so that m ω² w²
//! is its stiffness against tipping. Adding those up is Dunkerley's estimate of the buckling load,
//! which errs on the safe side. For n cubes of side L it grows as n³ g / L: depth, load and size.
//!
//! Only what stands can buckle. A row of pieces that leans far, as in the flank of a heap, is wedged, and
//! is made firm only if that is cheap. On a face that slides, firmness is wasted.
//!
//! Weights are handed down from the top, in the order of a topological sort. They are added as
//! integers, and all else is a maximum, so no result depends on the order of the edges. `others.rs` has
//! the loads that do not lie on top.

mod others;

use std::mem::offset_of;

use super::{Graph, Kind, Split};
use crate::broad_phase::NONE;
use crate::math::{Vec3, clamp, max, min};
use crate::reserve::Reserve;
use crate::scene::{BodySet, Scene};
use crate::state::ContactRow;

/// How far any contact may sink under its load, as a share of the thinner body's thickness.
const MAX_STRAIN: f32 = 0.03;
/// How far the top of a column may sink, as a share of a piece's diagonal.
const MAX_SAG: f32 = 0.01;
/// The same in metres, however large the pieces are. Sleep judges by metres, and so do players.
const MAX_SAG_DISTANCE: f32 = 0.02;
/// Likewise, a patch in masonry counts for no more spread than that of a 1 m cube, in m². A wall of huge
/// pieces would stand with less, but sway by centimetres, and too slowly for that to die away.
const WIDEST_BED: f32 = 0.25;
/// A column is made this many times stiffer than it needs to be to stand, so that it barely sways.
const COLUMN_SAFETY: f32 = 2.0;
/// A contact holds a body up if the cosine of its slope is over this.
const LEVEL: f32 = 0.5;
/// Over this, which is about 6°, it is a foot.
const FLAT: f32 = 0.995;
/// A patch narrower than this share of its bodies' inner radius is an edge, not a face.
const NARROWEST_FACE: f32 = 0.2;
/// Masonry, in which a piece lies on several, always gets the stiffness for this many courses.
const COURSES: u32 = 20;
/// A light tray under a heap trembles by a share of what it sinks. So it is taken to be at most this thick, in
/// metres, which keeps that too small to see.
const TRAY_THICKNESS: f32 = 0.01;
/// How many contacts ahead their rows are asked for.
const AHEAD: usize = 12;
/// Weights are counted in units of one over this many newtons.
const UNITS: f32 = (1 << 24) as f32;

/// The ω² that an island asks of its contacts, in 1/s².
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    /// What it needs to stand. That leaves out masonry under more than [`COURSES`], and wedged pieces.
    pub least: f32,
    /// What makes it firm too.
    pub full: f32,
}

impl Demand {
    #[inline]
    fn raise(&mut self, least: f32, full: f32) {
        (self.least, self.full) = (max(least, self.least), max(full, self.full));
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// A unit vector, or zero for a body that nothing pulls.
    down: Vec3,
    /// Its own, in N.
    weight: f32,
    /// As its contacts with other dynamic bodies see it, and as those with the level do.
    inverse_mass: f32,
    on_level: f32,
    /// How many of the latter it stands on.
    feet: u16,
    thickness: f32,
    extent: f32,
    may_hang: bool,
    /// The ground holds it up from below, so it does not hang now.
    stands: bool,
    /// As a ball or a capsule is.
    is_rounded: bool,
    /// The first of its supports.
    first: u32,
    /// The one among them that is not dynamic.
    ground: u32,
    /// How many bodies have yet to hand it their load.
    waiting: u32,
    /// What lies on it, in [`UNITS`].
    load: u64,
    /// From its centre up to that of the highest body that it carries, in metres.
    height: f32,
    /// The level way to that body, as far as each lies on a single face.
    aside: Vec3,
    /// The sums over the stack above it.
    demand: Demand,
    courses: u32,
}

impl Node {
    /// From its supports up to the middle of its load, in metres.
    #[inline]
    fn lever(&self) -> f32 {
        0.5 * self.height + self.thickness
    }

    /// Notes the top of a stack on it. Of two as high, neither counts as aside, so that their order does not matter.
    #[inline]
    fn carry(&mut self, height: f32, aside: Vec3) {
        if height >= self.height {
            self.aside = if height > self.height { aside } else { Vec3::ZERO };
            self.height = height;
        }
    }

    /// Whether the middle of its load lies far beside it, and its face is tilted as far.
    #[inline]
    fn leans_on(&self, face: &ContactRow) -> bool {
        let by_tilt = face.normal.cross(self.down) * self.lever();
        min(by_tilt.length_squared(), (self.aside * 0.5).length_squared())
            > self.extent * self.extent
    }

    /// The sums down to a support that is `sinking` by so many metres times ω², and asks for so much for each.
    #[inline]
    fn stacked(&self, sinking: f32, [least, full]: [f32; 2]) -> Demand {
        Demand {
            least: self.demand.least + sinking * least,
            full: self.demand.full + sinking * full,
        }
    }
}

/// A contact that holds a body up.
#[derive(Clone, Copy)]
struct Support {
    next: u32,
    /// The node below, or 0 if that is not dynamic.
    below: u32,
    /// From that body's centre up to the other's, in metres.
    rise: f32,
    /// See [`ContactRow::spread`].
    spread: [f32; 2],
    /// The contact's slot, or `NONE` for ground that is made of several.
    contact: u32,
}

#[derive(Default)]
pub(crate) struct Loads {
    nodes: Vec<Node>,
    supports: Vec<Support>,
    ready: Vec<u32>,
    demands: Vec<Demand>,
    /// By island.
    sources: Vec<others::Sources>,
}

impl Loads {
    /// The demand of each island.
    pub fn assess(
        &mut self,
        scene: &Scene,
        set: &BodySet,
        graph: &Graph,
        splits: &[Split],
    ) -> &[Demand] {
        self.demands.clear();
        self.demands.resize(graph.sizes.len(), Demand::default());
        if graph.edges[Kind::Contact].is_empty() {
            return &self.demands;
        }
        self.list_nodes(scene, set);
        for (node, &split) in self.nodes.iter_mut().zip(splits) {
            node.on_level = node.inverse_mass * split.on_level;
            node.inverse_mass *= split.on_bodies;
            if split.is_tray {
                node.thickness = min(node.thickness, TRAY_THICKNESS);
            }
        }
        self.list_supports(scene, graph);
        if graph.joints > 0 {
            self.weigh_mechanisms(scene, set, graph);
        }
        for edge in graph.edges[Kind::Wheel].iter().filter(|edge| edge.is_free()) {
            let load = scene.state.vehicles[edge.slot][usize::from(edge.class)].load;
            let road = &mut self.nodes[edge.dynamic[1] as usize];
            road.load = road.load.saturating_add((load * UNITS) as u64);
        }
        self.ready.reserve_for(self.nodes.len());
        let tops =
            self.nodes.iter().zip(0..).filter(|(node, _)| node.waiting == 0 && node.first != NONE);
        self.ready.extend(tops.map(|(_, index)| index));
        while let Some(index) = self.ready.pop() {
            self.hand_down(scene, (index, splits[index as usize]), graph.island(index));
        }
        self.weigh_others(scene, set, graph);
        &self.demands
    }

    fn list_nodes(&mut self, scene: &Scene, set: &BodySet) {
        let level = Node { first: NONE, ground: NONE, thickness: f32::INFINITY, ..Node::default() };
        let per_fall = 1.0 / set.interval.fall_time();
        self.nodes.clear();
        self.nodes.reserve_for(set.nodes());
        self.nodes.push(level);
        self.nodes.extend(set.slots().iter().map(|&slot| {
            let body = &scene.bodies[slot];
            let fall = body.fall.length();
            let (down, weight) = if fall > 0.0 {
                (body.fall / fall, body.mass.mass * fall * per_fall)
            } else {
                (Vec3::ZERO, 0.0)
            };
            let (inverse_mass, thickness) = (body.mass.inverse_mass, body.thickness);
            Node {
                down,
                weight,
                inverse_mass,
                thickness,
                extent: body.extent,
                may_hang: body.may_hang(),
                is_rounded: body.spin_reach < body.extent,
                ..level
            }
        }));
    }

    fn list_supports(&mut self, scene: &Scene, graph: &Graph) {
        self.supports.clear();
        let edges = &graph.edges[Kind::Contact];
        for (place, edge) in edges.iter().enumerate() {
            if let Some(later) = edges.get(place + AHEAD) {
                scene.state.contacts.prefetch(later.slot, offset_of!(ContactRow, slop));
            }
            let row = &scene.state.contacts[edge.slot];
            let [a, b] = edge.dynamic;
            let a_rests = row.normal.dot(self.nodes[a as usize].down) > LEVEL;
            let (above, below, sign) = if a_rests { (a, b, 1.0) } else { (b, a, -1.0) };
            let node = &mut self.nodes[above as usize];
            let rise = sign * row.offset.dot(node.down);
            // Only a body that is higher can lie on another, so there are no cycles to wait in.
            if sign * row.normal.dot(node.down) > LEVEL && (below == 0 || rise > 0.0) {
                if below == 0 && edge.touching {
                    node.feet = node.feet.saturating_add(1);
                    node.stands =
                        node.stands || node.may_hang && row.pull(usize::from(!a_rests)) < 0.0;
                }
                // Ground is one support however it is cut up, or a stack on tiles would pass for masonry.
                if let (0, Some(ground)) = (below, self.supports.get_mut(node.ground as usize)) {
                    (ground.spread, ground.contact) = (max(row.spread, ground.spread), NONE);
                    continue;
                } else if below == 0 {
                    node.ground = self.supports.len() as u32;
                }
                let next = std::mem::replace(&mut node.first, self.supports.len() as u32);
                self.supports.reserve_for(self.supports.len() + 1);
                self.supports.push(Support {
                    next,
                    below,
                    rise,
                    spread: row.spread,
                    contact: edge.slot,
                });
                self.nodes[below as usize].waiting += 1;
            }
        }
    }

    /// Shares a mechanism's whole weight among those of its bodies that stand on something.
    fn weigh_mechanisms(&mut self, scene: &Scene, set: &BodySet, graph: &Graph) {
        let mechanisms = graph.mechanisms().flat_map(|slot| &scene.bodies[slot].mechanism);
        for mechanism in mechanisms.filter(|it| it.mass.is_finite()) {
            let members =
                mechanism.bodies.iter().map(|&slot| (slot, set.node(slot).dynamic as usize));
            let feet = members.clone().filter(|it| self.nodes[it.1].first != NONE).count();
            for (slot, node) in members {
                if self.nodes[node].first != NONE {
                    let share = mechanism.mass * scene.bodies[slot].mass.inverse_mass;
                    self.nodes[node].weight *= share / feet as f32;
                }
            }
        }
    }

    /// Hands a body's weight and load to its supports: to the faces among them, if there are any.
    #[inline]
    fn hand_down(&mut self, scene: &Scene, (index, split): (u32, Split), island: usize) {
        let node = self.nodes[index as usize];
        let supports = || {
            let next = |support: &&Support| self.supports.get(support.next as usize);
            std::iter::successors(self.supports.get(node.first as usize), next)
        };
        let narrowest = NARROWEST_FACE * node.thickness;
        let is_face = |support: &Support| support.spread[0] > narrowest * narrowest;
        let (all, faces) =
            supports().fold((0, 0), |(all, faces), it| (all + 1, faces + u32::from(is_face(it))));
        let weight = node.weight + node.load as f32 * (1.0 / UNITS);
        let share = weight / if faces > 0 { faces } else { all } as f32;
        let stance = |it: &Support| stance(scene.state.contacts.get(it.contact), node.down);
        let has_feet =
            faces == 0 && all > 1 && supports().all(|it| stance(it) > narrowest * narrowest);
        // What is nested among several, or rolls on one, holds no column upright.
        let is_loose = faces == 0 && !has_feet && (all > 1 || node.is_rounded);
        let height = if is_loose { 0.0 } else { node.height };

        let demand = &mut self.demands[island];
        for support in supports() {
            let below = &mut self.nodes[support.below as usize];
            let contact = || scene.state.contacts.get(support.contact);
            if faces == 0 || is_face(support) {
                // Together, its feet on the ground have back the mass that was split among them.
                let feet = if support.below == 0 {
                    clamp(node.feet.into(), 1.0, split.on_level)
                } else {
                    1.0
                };
                let sinking = share / feet * inverse_mass([&node, below]);
                let Demand { least, full } = match faces {
                    0 if has_feet => node.stacked(sinking, column(&node, stance(support), None)),
                    0 => Demand::default(),
                    1 => node.stacked(sinking, column(&node, support.spread[0], contact())),
                    _ => node.stacked(sinking, masonry(&node, support.spread[1])),
                };
                let bed = if faces == 1 { contact() } else { None };
                let least = if bed.is_some_and(|row| node.leans_on(row)) { 0.0 } else { least };
                let full =
                    if bed.is_some_and(|row| row.is(ContactRow::STALE)) { 0.0 } else { full };
                let standing = if node.courses < COURSES { least } else { 0.0 };
                demand.raise(max(strain(share / feet, [&node, below]), standing), full);
                below.demand.raise(least, full);
                below.load = below.load.saturating_add((share * UNITS) as u64);
                let aside = bed.map_or(Vec3::ZERO, |row| node.aside + step_aside(row, node.down));
                below.carry(height + support.rise, aside);
                if faces > 0 {
                    below.courses = below.courses.max(node.courses + u32::from(faces > 1));
                }
            } else if let Some(row) = contact() {
                // A face may hover while an edge or a point does the bearing, as over a pencil under a crate.
                let force = min(row.force(scene.state.settings()), weight);
                demand.raise(strain(force, [&node, below]), 0.0);
            }
            below.waiting -= 1;
            if below.waiting == 0 && below.first != NONE {
                self.ready.push(support.below);
            }
        }
    }
}

/// What a body on one face asks for, at least and in full. See [`Node::stacked`].
fn column(node: &Node, spread: f32, contact: Option<&ContactRow>) -> [f32; 2] {
    let sag = 1.0 / min(MAX_SAG * 2.0 * node.extent, MAX_SAG_DISTANCE);
    let full = COLUMN_SAFETY * node.lever() / spread + sag;
    [if contact.is_some_and(|row| overhangs(row, node.down)) { sag } else { full }, full]
}

/// The same for a body on several.
#[inline]
fn masonry(node: &Node, spread: f32) -> [f32; 2] {
    [spread, min(spread, WIDEST_BED)].map(|spread| node.lever() / spread)
}

/// That of the contact between two bodies.
#[inline]
fn inverse_mass([a, b]: [&Node; 2]) -> f32 {
    let is_free = (a.inverse_mass > 0.0) & (b.inverse_mass > 0.0);
    if is_free { a.inverse_mass + b.inverse_mass } else { a.on_level + b.on_level }
}

/// The ω² at which a contact that bears a `force` sinks by [`MAX_STRAIN`].
#[inline]
fn strain(force: f32, nodes @ [a, b]: [&Node; 2]) -> f32 {
    force * inverse_mass(nodes) / (2.0 * MAX_STRAIN * min(a.thickness, b.thickness))
}

/// For a level contact, the square of how far it lies aside from the upper body's centre, and else zero.
/// Several such feet are as good as a face: crossed logs make a column, and a heap does not.
fn stance(contact: Option<&ContactRow>, down: Vec3) -> f32 {
    let level = contact.filter(|row| row.normal.dot(down).abs() > FLAT);
    level.map_or(0.0, |row| upper_arm(row, down).1.length_squared())
}

/// The upper body's centre, and the level way from there to the contact.
fn upper_arm(row: &ContactRow, down: Vec3) -> (Vec3, Vec3) {
    let side = usize::from(row.normal.dot(down) < 0.0);
    ([Vec3::ZERO, row.offset][side], row.arms()[side].reject_from(down))
}

/// The level way from the lower body's centre to the upper one's.
fn step_aside(row: &ContactRow, down: Vec3) -> Vec3 {
    row.offset.reject_from(down) * -row.normal.dot(down).signum()
}

/// Whether the centre of the upper body lies beside the patch, and not over it. Then it does not balance
/// there: it falls, or is wedged among others, as the pieces of a loose heap are.
fn overhangs(row: &ContactRow, down: Vec3) -> bool {
    let (center, aside) = upper_arm(row, down);
    row.points().iter().all(|point| (point.anchor - center).dot(aside) > 0.0)
}
