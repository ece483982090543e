//! Calming, which brings a heap to rest where rigid bodies would go on for minutes.
//!
//! A rigid corner loses nothing as it pivots. So a large slab seesaws on two stones, a block that is pinched
//! between two corners spins on, and a heavy body sways on a light one. Real corners crumble. Each body without
//! a round part, discs aside, therefore has an *unrest*: the time for which it has moved without getting
//! anywhere, in an island that nothing drives. Once that has lasted ([`Motion::is_calmed`]):
//!
//! - Its contacts get rolling resistance, as if its corners were blunted. They have none while its spin
//!   grows, so whatever topples falls freely, however slowly it starts. That does not go for a body that is
//!   *lodged* in a heap, where each small slip would set off the next.
//! - If it touches another dynamic body, its island gets ever shorter substeps (`solver/refinement.rs`), which
//!   damps the sway. That waits while anything in the island is *lively*, as in a row of dominoes that is still falling.
//!
//! It serves sleep, so it is off for a body that may not sleep.

use super::sleep::is_at_rest;
use super::{Graph, Kind};
use crate::math::{Quat, Vec3, min, partner};
use crate::scene::{BodyCache, BodySet, Scene};
use crate::state::{ContactRow, Motion};

/// Corners go blunt until the arm of their resistance is this share of the body's reach, times the friction.
const BLUNTEST: f32 = 0.4;
/// That reach counts up to this many times that of the body below.
const WIDEST: f32 = 2.0;
/// A body has got somewhere once it has gone this share of its reach without turning back...
const HEADWAY: f32 = 0.25;
/// ...or this many times its reach while it is lodged, as in a rockslide.
const LODGED_HEADWAY: f32 = 4.0;
/// A disc lies, and does not roll, on a contact whose normal is within this cosine, 45°, of its axis.
const LYING: f32 = 0.7;
/// A body of this many times another's mass can sway on it for ever.
const HEAVY: f32 = 10.0;
/// A body of the reach r topples at about √(g r). It is lively over this share of that, squared.
const LIVELY: f32 = 0.25;

#[inline]
fn may_be_calmed(body: &BodyCache) -> bool {
    body.is_dynamic() && !body.is_round && body.joints.is_empty()
}

/// Notes how a body has moved through an interval. Its `motion` has yet to get the new velocities.
#[inline(always)]
pub(crate) fn watch(motion: &mut Motion, body: &BodyCache, [shift, linear, angular]: [Vec3; 3]) {
    if !may_be_calmed(body) {
        return;
    }
    let is_slowing = angular.length_squared() <= motion.angular.length_squared();
    motion.flags = motion.flags & !Motion::SLOWING | if is_slowing { Motion::SLOWING } else { 0 };
    let step = shift.length() / (LODGED_HEADWAY * body.extent) * f32::from(u16::MAX);
    let goes_on = linear.dot(motion.linear) > 0.0;
    motion.headway = if goes_on { motion.headway.saturating_add(step as u16) } else { 0 };
}

/// Whether a body that is not being calmed moves at a good share of the speed of toppling.
/// Its island is then in no state to settle.
#[inline]
pub(crate) fn is_lively(scene: &Scene, slot: u32) -> bool {
    let (body, motion, settings) =
        (&scene.bodies[slot], &scene.state.motions[slot], scene.state.settings());
    let speed = motion.linear.length() + motion.angular.length() * body.spin_reach;
    speed * speed > LIVELY * settings.gravity.length() * body.extent
        && !motion.is_calmed(settings.tick_rate)
}

/// Whether a body lies on two things or more. All that is not dynamic counts as one.
fn is_lodged(scene: &Scene, slot: u32) -> bool {
    let gravity = scene.state.settings().gravity;
    let mut supports = scene.contacts_of(slot).filter_map(|row| {
        let row = &scene.state.contacts[row];
        let lower = row.key.bodies[usize::from(row.normal.dot(gravity) > 0.0)];
        (lower != slot && !row.is(ContactRow::SENSOR))
            .then(|| scene.bodies[lower].is_dynamic().then_some(lower))
    });
    supports.next().is_some_and(|first| supports.any(|other| other != first))
}

/// Whether a body has no contact with a dynamic one. It then has nothing to sway on.
pub(crate) fn is_alone(scene: &Scene, slot: u32) -> bool {
    let mut rows = scene.contacts_of(slot).map(|row| &scene.state.contacts[row]);
    !rows.any(|row| {
        !row.is(ContactRow::SENSOR) && scene.bodies[partner(row.key.bodies, slot)].is_dynamic()
    })
}

/// Whether a calmed body that is not alone has one support, and touches all that it does face to face. A lone
/// plate under a far heavier body is no stack, and nor is a table, which may wobble on its legs.
pub(crate) fn is_stacked(scene: &Scene, slot: u32) -> bool {
    let rows = || scene.contacts_of(slot).map(|row| &scene.state.contacts[row]);
    let others = || {
        let bodies = rows().map(|row| &scene.bodies[partner(row.key.bodies, slot)]);
        bodies.filter(|other| other.is_dynamic())
    };
    let is_heavy = |other: &BodyCache| other.mass.mass > HEAVY * scene.bodies[slot].mass.mass;
    !scene.state.motions[slot].is(Motion::LODGED)
        && scene.bodies[slot].proxies.len() == 1
        && rows().all(|row| row.count == 4 || !row.is(ContactRow::TOUCHING))
        && !others().all(is_heavy)
}

/// Counts a tick of unrest, or takes some back if the body has got somewhere.
fn count_tick(scene: &mut Scene, slot: u32) {
    let (motion, tick_rate) = (&scene.state.motions[slot], scene.state.settings().tick_rate);
    let way = f32::from(motion.headway) / f32::from(u16::MAX) * LODGED_HEADWAY;
    let lodged = (way >= HEADWAY || motion.is_calmed(tick_rate)) && is_lodged(scene, slot);
    let motion = scene.state.motions.edit(slot);
    motion.flags = motion.flags & !Motion::LODGED | if lodged { Motion::LODGED } else { 0 };
    if way >= if lodged { LODGED_HEADWAY } else { HEADWAY } {
        motion.note_headway(tick_rate);
    } else {
        motion.count_unrest(tick_rate);
    }
}

/// The arm of rolling resistance that a contact gets from the body that stands on it. Rollers must go on rolling.
#[inline(never)]
pub(crate) fn blunt_arm(scene: &Scene, row: &ContactRow) -> f32 {
    let may_roll = |(id, rotation): (u32, Quat)| {
        let proxy = scene.broad_phase.proxy(id);
        let lies = || proxy.shape.is_disc() && proxy.axis(rotation).dot(row.normal).abs() > LYING;
        proxy.shape.is_round() && !lies()
    };
    if scene.proxies_of(row.key).into_iter().zip(row.rotations).any(may_roll) {
        return 0.0;
    }
    let [a, b] = row.key.bodies.map(|slot| &scene.bodies[slot]);
    let is_a_upper = row.normal.dot(scene.state.settings().gravity) > 0.0;
    let (upper, lower) = if is_a_upper { (a, b) } else { (b, a) };
    let reach = min(upper.extent, WIDEST * lower.extent);
    BLUNTEST * min(row.dynamic_friction, 1.0) * upper.bluntness * reach
}

#[derive(Default)]
pub(crate) struct Calming {
    /// By island.
    driven: Vec<bool>,
}

impl Calming {
    /// Counts a tick of unrest for each body that has been through one. A body at rest keeps what it has, or a
    /// part of the heap would be let go while the rest still moves.
    pub fn count(&mut self, scene: &mut Scene, set: &BodySet, graph: &Graph) {
        let settings = *scene.state.settings();
        if !settings.sleep || settings.gravity == Vec3::ZERO {
            return;
        }
        let nodes = || set.slots().iter().copied().zip(1..graph.nodes() as u32);
        let mut any = false;
        for (slot, node) in nodes() {
            let is_restless = may_be_calmed(&scene.bodies[slot])
                && graph.is_constrained(node)
                && !is_at_rest(scene, slot)
                && scene.state.bodies[slot].can_sleep;
            if is_restless {
                count_tick(scene, slot);
            }
            any |= scene.state.motions[slot].is_calmed(settings.tick_rate);
        }
        if any {
            self.find_driven(scene, set, graph);
            for (slot, _) in nodes().filter(|&(_, node)| self.driven[graph.island(node)]) {
                if scene.state.motions[slot].is_calmed(settings.tick_rate) {
                    scene.state.motions.edit(slot).unrest = 0;
                }
            }
        }
    }

    /// An island is left alone only if it has plain contacts and no more, and no force but gravity.
    fn find_driven(&mut self, scene: &Scene, set: &BodySet, graph: &Graph) {
        self.driven.clear();
        self.driven.resize(graph.sizes.len(), false);
        for (&slot, node) in set.slots().iter().zip(1..graph.nodes() as u32) {
            let motion = &scene.state.motions[slot];
            let is_moved = !scene.bodies[slot].is_dynamic()
                && (motion.linear != Vec3::ZERO || motion.angular != Vec3::ZERO);
            self.driven[graph.island(node)] |= is_moved || scene.state.loads.contains(slot);
        }
        for kind in Kind::ALL {
            for edge in &graph.edges[kind] {
                let is_plain = matches!(kind, Kind::Contact) && !edge.powered;
                if !is_plain || self.driven[graph.island(edge.kinematic_end())] {
                    self.driven[graph.island(edge.dynamic_end())] = true;
                }
            }
        }
    }
}
