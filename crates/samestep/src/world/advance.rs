//! Takes the solver's results into the state.

use crate::def::{BodyKind, Settings};
use crate::event::{Event, Events, Phase};
use crate::math::{Pose, Vec3};
use crate::scene::{RUN, Scene};
use crate::sleep;
use crate::solver::{Graph, Solver, Travel, node_of};
use crate::state::{Motion, UNCOLORED};

/// Moves every awake body, and adds those that left the bounds to `lost`.
pub(super) fn move_bodies(
    scene: &mut Scene,
    solver: &Solver,
    events: &mut Events,
    lost: &mut Vec<u32>,
) {
    let awake = std::mem::take(&mut scene.bodies.awake);
    for run in awake.chunks(RUN) {
        write_motions(scene, solver, run, events, lost);
        run.iter().for_each(|&slot| scene.place_center(slot));
        run.iter().for_each(|&slot| scene.fit_boxes(slot));
    }
    scene.bodies.awake = awake;
}

#[inline]
fn write_motions(
    scene: &mut Scene,
    solver: &Solver,
    slots: &[u32],
    events: &mut Events,
    lost: &mut Vec<u32>,
) {
    let (tick, &Settings { bounds, tick_rate, .. }) = (scene.state.tick, scene.state.settings());
    for &slot in slots {
        if scene.state.motions[slot].is(Motion::WOKE) {
            events.push(Phase::Before, Event::Woke { body: scene.state.body_id(slot) });
        }
        let (body, motion) = (&mut scene.bodies[slot], scene.state.motions.edit(slot));
        motion.flags &= !Motion::WOKE;
        if body.kind == BodyKind::Fixed {
            continue;
        }
        let index = body.solver_index as usize;
        let (before, travel @ &Travel { shift, .. }) = (motion.pose, &solver.bodies.travels[index]);
        let (rotation, velocity) =
            (solver.bodies.inertials[index].rotation, &solver.bodies.velocities[index]);
        let mut pose = Pose { position: before.position + shift, rotation };
        if body.mass.center != Vec3::ZERO {
            let swing = before.rotation * body.mass.center - rotation * body.mass.center;
            pose.position = before.position + (shift + swing);
        }
        let check = pose.position.length_squared()
            + rotation.w
            + velocity.linear.length_squared()
            + velocity.angular.length_squared();
        if body.is_dynamic() {
            let inertial = &solver.bodies.inertials[index];
            motion.linear = velocity.linear.capped(inertial.max_speed);
            motion.angular = velocity.angular.capped(inertial.max_spin);
            let constrained = solver.graph.is_constrained(node_of(body));
            sleep::watch(motion, body, travel, constrained, tick_rate);
            scene.state.loads.remove(slot);
        } else if let Some(&target) = scene.state.targets.get(slot) {
            pose = target;
            scene.state.targets.remove(slot);
        }
        // No checked input is known to overflow, but if one does, NaN must not reach the state.
        if check.is_finite() {
            motion.pose = pose;
            body.previous = Some((tick, before));
        }
        if !check.is_finite() || pose.position.abs().max_element() > bounds {
            scene.state.motions.edit(slot).stir();
            lost.push(slot);
        }
    }
}

pub(super) fn break_joints(scene: &mut Scene, graph: &Graph, events: &mut Events) {
    for slot in graph.joints.iter().map(|link| link.slot) {
        if !scene.joint_plan(slot).breakable {
            continue;
        }
        let (def, row) = (&scene.state.joints[slot], &scene.state.joint_rows[slot]);
        let passes = |load: Vec3, limit: f32| load.length_squared() > limit * limit;
        if passes(row.force, def.break_force) || passes(row.torque, def.break_torque) {
            let row = scene.state.joint_rows.edit(slot);
            (row.broken, row.color) = (1, UNCOLORED);
            events.push(Phase::During, Event::JointBroke { joint: scene.state.joint_id(slot) });
            for body in scene.state.joints[slot].bodies() {
                scene.wake_dynamic(body);
                scene.odometers.recall(body);
            }
        }
    }
}

/// Puts bodies out of play. Their islands are still awake.
pub(super) fn take_out(scene: &mut Scene, lost: &mut Vec<u32>, events: &mut Events) {
    lost.iter().for_each(|&slot| scene.wake(slot));
    for slot in lost.drain(..) {
        events.push(Phase::After, Event::OutOfBounds { body: scene.state.body_id(slot) });
        scene.take_out(slot);
    }
}
