//! Sleep. An island sleeps when all its bodies are at rest, and each is judged by itself alone.
//!
//! A speed limit by itself cannot tell rest from slow motion: a box that slides down a slope at
//! 3 cm/s is slower than the top of a tall heap that only sways. So there are two tests.
//!
//! 1. In each step a body is *still* if neither its centre nor its surface moves fast, and it has
//!    not turned far since it became still. A step that fails this resets its timer.
//! 2. While the timer runs, its displacements are summed as vectors, into its *creep*. Sway cancels
//!    in that sum, and a slide adds up. Past [`CREEP_TIME`] the sum becomes a moving average, so
//!    that an old slide is forgotten.
//!
//! A body is at rest when it has been still for [`STILL_TIME`], and creep ÷ time is under
//! [`CREEP_SPEED`]. A motor, a conveyor or a moving kinematic body keeps its island awake regardless.
//! Waking is in `scene/wake.rs`, and `calming.rs` helps heaps to get here.

use super::Graph;
use crate::def::BodyKind;
use crate::math::{Vec3, max};
use crate::scene::{BodyCache, BodySet, Interval, Scene};
use crate::state::Motion;

/// A body is still while its centre moves slower than this, in m/s...
const STILL_SPEED: f32 = 0.05;
/// ...and it turns neither faster than this at its surface, in m/s, nor further, in metres. So a box
/// on uneven ground may rock a little, as a table with a short leg does.
const ROCKING_SPEED: f32 = 0.15;
const ROCKING_REACH: f32 = 0.015;
/// A body that touches nothing is coasting, not resting, above this speed in m/s.
const ADRIFT_SPEED: f32 = 1e-4;
/// An island sleeps when all its bodies have been still for this many seconds...
const STILL_TIME: f32 = 0.5;
/// ...and none has crept faster than this on average, in m/s. So a slow slide keeps a body awake,
/// but the slow sway of a tall heap does not.
const CREEP_SPEED: f32 = 0.005;
/// The longest time over which creep is averaged, in seconds.
const CREEP_TIME: u32 = 2;
/// The least size of a body, in metres, so that one without colliders is seen to spin.
const MIN_EXTENT: f32 = 0.01;

/// Counts a tick of stillness for a body that has just travelled through an interval, or starts the count
/// again. A tick that is cut into slices counts with its last.
#[inline(always)]
pub(crate) fn watch(
    motion: &mut Motion,
    body: &BodyCache,
    [shift, turn]: [Vec3; 2],
    constrained: bool,
    (interval, tick_rate): (Interval, u32),
) {
    let passes = |v: Vec3, limit: f32| v.length_squared() >= limit * limit;
    let (speed, rocking) =
        if constrained { (STILL_SPEED, ROCKING_SPEED) } else { (ADRIFT_SPEED, ADRIFT_SPEED) };
    let extent = max(body.extent, MIN_EXTENT);
    motion.lean += turn;
    // A body that has just landed, or is being pushed out of another, moves without a velocity.
    if passes(motion.linear, speed)
        || passes(shift * (tick_rate * interval.slices) as f32, speed)
        || passes(motion.angular * extent, rocking) && !(constrained && rolls_gently(motion, body))
        || passes(motion.lean * extent, ROCKING_REACH)
    {
        motion.reset_sleep_timer();
    } else if !interval.is_last() {
        motion.creep += shift;
    } else if u32::from(motion.still_ticks) < CREEP_TIME * tick_rate {
        (motion.still_ticks, motion.creep) = (motion.still_ticks + 1, motion.creep + shift);
    } else {
        motion.creep += shift - motion.creep / f32::from(motion.still_ticks);
    }
}

/// Whether a spin that would be fast at a body's furthest point is about its long axis, where it moves the
/// surface slowly. No point of a box lies over √3 radii of gyration from an axis.
#[inline(never)]
fn rolls_gently(motion: &Motion, body: &BodyCache) -> bool {
    let spin = (body.center.rotation * body.mass.axes).inverse() * motion.angular;
    let squared = 3.0 * spin.scale(spin).dot(body.mass.moments) * body.mass.inverse_mass;
    squared < ROCKING_SPEED * ROCKING_SPEED
}

#[inline]
pub(crate) fn is_at_rest(scene: &Scene, slot: u32) -> bool {
    let rate = scene.state.settings().tick_rate as f32;
    let time = f32::from(scene.state.motions[slot].still_ticks) / rate;
    time >= STILL_TIME
        && (scene.state.motions[slot].creep.length() <= CREEP_SPEED * time
            || lolls(scene, slot, time))
}

/// Whether a body creeps only by turning on a joint, while its mechanism as a whole stays put. A
/// ragdoll's head would roll to and fro for ever. A drawer that slides, or a door that swings, goes on.
#[inline(never)]
fn lolls(scene: &Scene, slot: u32, time: f32) -> bool {
    let (body, motion) = (&scene.bodies[slot], &scene.state.motions[slot]);
    let Some(mechanism) = &body.mechanism else { return false };
    let stays = |&joint: &u32| {
        let plan = scene.joint_plan(joint);
        let anchor = plan.frames[usize::from(plan.bodies[1] == slot)].position - body.mass.center;
        let creep = motion.creep + motion.lean.cross(body.center.rotation * anchor);
        scene.joint_holds(joint) && creep.length() <= CREEP_SPEED * time
    };
    let drift = |&member: &u32| {
        let motion = &scene.state.motions[member];
        let share = scene.bodies[member].mass.mass / mechanism.mass;
        motion.creep * (share / f32::from(motion.still_ticks.max(1)))
    };
    // The doctor asks between steps, when a mechanism may still list a body that has been removed.
    let counts =
        |&&member: &&u32| scene.state.motions.contains(member) && scene.bodies[member].is_dynamic();
    let members = mechanism.bodies.iter().filter(counts);
    body.joints.iter().any(stays)
        && members.map(drift).sum::<Vec3>().length() <= CREEP_SPEED * scene.state.settings().dt()
}

#[derive(Default)]
pub(crate) struct Sleep {
    /// By island.
    restless: Vec<bool>,
    sleepers: Vec<u32>,
}

impl Sleep {
    /// The slots of the bodies that fall asleep now. The `sliced` ones were stepped again, and may have
    /// contacts that the graph lacks.
    pub fn choose(
        &mut self,
        scene: &Scene,
        set: &BodySet,
        graph: &Graph,
        sliced: &[u32],
    ) -> &[u32] {
        let settings = scene.state.settings();
        let is_ready = |slot: u32| {
            let motion = &scene.state.motions[slot];
            if scene.bodies[slot].is_dynamic() {
                settings.sleep && is_at_rest(scene, slot) && scene.state.bodies[slot].can_sleep
            } else {
                motion.linear == Vec3::ZERO && motion.angular == Vec3::ZERO
            }
        };
        let awake = set.slots();
        self.sleepers.clear();
        self.sleepers.extend(awake.iter().filter(|&&slot| is_ready(slot)));
        if !self.sleepers.iter().any(|&slot| scene.bodies[slot].is_dynamic()) {
            return &self.sleepers;
        }

        self.restless.clear();
        self.restless.resize(graph.sizes.len(), false);
        for (_, index) in awake.iter().zip(1..).filter(|&(&slot, _)| !is_ready(slot)) {
            self.restless[graph.island(index)] = true;
        }
        // A moving kinematic body is an island of its own, and keeps awake those that it touches.
        for edge in graph.edges.0.iter().flatten() {
            if edge.powered || self.restless[graph.island(edge.kinematic_end())] {
                self.restless[graph.island(edge.dynamic_end())] = true;
            }
        }
        while let Some(island) =
            sliced.iter().find_map(|&slot| self.disturbed(scene, set, graph, slot))
        {
            self.restless[island] = true;
        }
        self.sleepers.retain(|&slot| !self.restless[graph.island(set.node(slot).index)]);
        &self.sleepers
    }

    /// A body's island, if it would sleep although that body has a contact with one that stays awake.
    fn disturbed(&self, scene: &Scene, set: &BodySet, graph: &Graph, slot: u32) -> Option<usize> {
        let island = graph.island(set.node(slot).index);
        let stays_awake = |other: u32| {
            let (body, node) = (&scene.bodies[other], set.node(other).index);
            body.is_awake()
                && body.kind != BodyKind::Fixed
                && (node == 0 || self.restless[graph.island(node)])
        };
        (!self.restless[island] && scene.touchers(slot).any(stays_awake)).then_some(island)
    }
}
