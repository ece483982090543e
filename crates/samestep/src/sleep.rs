//! Puts islands to sleep. Each is judged by its own bodies alone.

use crate::event::{Event, Events, Phase};
use crate::math::{Vec3, max, min};
use crate::scene::{BodyCache, Scene};
use crate::solver::{Graph, index_of};
use crate::state::Motion;

/// A body is still while no point of it moves faster than this, in m/s...
const STILL_SPEED: f32 = 0.05;
/// ...and its centre stays within this many metres. So one that creeps down a slope stays awake.
const STILL_RANGE: f32 = 0.0025;
/// A body that touches nothing is coasting, not resting, above this speed in m/s.
const ADRIFT_SPEED: f32 = 1e-4;
/// An island sleeps when all its bodies have been still for this many seconds.
const STILL_TIME: f32 = 0.5;

/// Counts a tick of stillness for a body that has moved by `shift`, or starts the count again.
#[inline]
pub(crate) fn watch(motion: &mut Motion, body: &BodyCache, shift: Vec3, constrained: bool) {
    // The floor lets a body without colliders be seen to spin.
    let speed = motion.linear.length() + motion.angular.length() * max(body.extent, 0.01);
    let (creep, range) = (motion.creep + shift, min(STILL_RANGE, 0.25 * body.thickness));
    let still = speed < if constrained { STILL_SPEED } else { ADRIFT_SPEED }
        && creep.length_squared() <= range * range;
    (motion.still_ticks, motion.creep) =
        if still { (motion.still_ticks.saturating_add(1), creep) } else { (0, Vec3::ZERO) };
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
        let needed = (STILL_TIME * settings.tick_rate as f32) as u16;
        let is_ready = |slot: u32| {
            let motion = &scene.state.motions[slot];
            if scene.bodies[slot].is_dynamic() {
                motion.still_ticks >= needed.max(2)
                    && settings.sleep
                    && scene.state.bodies[slot].can_sleep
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
            debug_assert_eq!(index, index_of(&scene.bodies[slot]));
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
        self.dozing.retain(|&slot| !self.restless[graph.island(index_of(&scene.bodies[slot]))]);
    }

    /// Must run while bodies still have the solver indices that `graph` was built with.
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
