//! Puts islands to sleep. Each is judged by its own bodies alone.

use crate::def::Settings;
use crate::event::{Event, Events, Phase};
use crate::math::{Vec3, max};
use crate::scene::{BodyCache, Scene};
use crate::solver::{Graph, Travel, node_of};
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

/// Counts a tick of stillness for a body that has just travelled, or starts the count again.
#[inline(always)]
pub(crate) fn watch(
    motion: &mut Motion,
    body: &BodyCache,
    &Travel { shift, turn, .. }: &Travel,
    constrained: bool,
    tick_rate: u32,
) {
    let passes = |v: Vec3, limit: f32| v.length_squared() >= limit * limit;
    let (speed, rocking) =
        if constrained { (STILL_SPEED, ROCKING_SPEED) } else { (ADRIFT_SPEED, ADRIFT_SPEED) };
    // The floor lets a body without colliders be seen to spin.
    let extent = max(body.extent, 0.01);
    motion.lean += turn;
    // A body that has just landed, or is being pushed out of another, moves without a velocity.
    if passes(motion.linear, speed)
        || passes(shift * tick_rate as f32, speed)
        || passes(motion.angular * extent, rocking)
        || passes(motion.lean * extent, ROCKING_REACH)
    {
        motion.stir();
    } else if u32::from(motion.still_ticks) < CREEP_TIME * tick_rate {
        (motion.still_ticks, motion.creep) = (motion.still_ticks + 1, motion.creep + shift);
    } else {
        motion.creep += shift - motion.creep / f32::from(motion.still_ticks);
    }
}

pub(crate) fn is_drowsy(motion: &Motion, settings: &Settings) -> bool {
    let time = f32::from(motion.still_ticks) / settings.tick_rate as f32;
    time >= STILL_TIME && motion.creep.length() <= CREEP_SPEED * time
}

#[derive(Default)]
pub(crate) struct Sleep {
    /// By island root.
    restless: Vec<bool>,
    dozing: Vec<u32>,
}

impl Sleep {
    fn choose(&mut self, scene: &Scene, graph: &Graph) {
        let settings = scene.state.settings();
        let is_ready = |slot: u32| {
            let motion = &scene.state.motions[slot];
            if scene.bodies[slot].is_dynamic() {
                settings.sleep && is_drowsy(motion, settings) && scene.state.bodies[slot].can_sleep
            } else {
                motion.linear == Vec3::ZERO && motion.angular == Vec3::ZERO
            }
        };
        let awake = &scene.bodies.awake;
        self.dozing.extend(awake.iter().filter(|&&slot| is_ready(slot)));
        if !self.dozing.iter().any(|&slot| scene.bodies[slot].is_dynamic()) {
            return;
        }

        self.restless.clear();
        self.restless.resize(awake.len() + 1, false);
        for (&slot, index) in awake.iter().zip(1..).filter(|&(&slot, _)| !is_ready(slot)) {
            debug_assert_eq!(index, node_of(&scene.bodies[slot]));
            self.restless[graph.island(index)] = true;
        }
        // A moving kinematic body is an island of its own, and keeps awake those that it touches.
        for link in graph.links() {
            let pushed = (0..2)
                .any(|side| link.dynamic[side] == 0 && self.restless[link.ends[side] as usize]);
            if link.powered || pushed {
                self.restless[graph.island(link.dynamic_end())] = true;
            }
        }
        self.dozing.retain(|&slot| !self.restless[graph.island(node_of(&scene.bodies[slot]))]);
    }

    /// Must run while bodies still have the places in the awake list that `graph` was built with.
    pub fn update(&mut self, scene: &mut Scene, graph: &Graph, events: &mut Events) {
        self.choose(scene, graph);
        for slot in self.dozing.drain(..) {
            if scene.bodies[slot].is_dynamic() {
                events.push(Phase::After, Event::Slept { body: scene.state.body_id(slot) });
            }
            scene.put_to_sleep(slot);
        }
    }
}
