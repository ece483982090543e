//! Takes the solver's results into the state.

use crate::broad_phase::NONE;
use crate::ccd::Trial;
use crate::def::{BodyKind, Settings};
use crate::events::{Event, Events};
use crate::islands::{calming, sleep};
use crate::math::{ExactPose, Vec3};
use crate::scene::{RUN, Scene};
use crate::solver::BodyMotion;
use crate::sort::put_in_order;
use crate::state::Motion;

/// Moves the bodies that a trial is kept for, and adds those that left the bounds to `lost`.
pub(super) fn move_bodies(
    scene: &mut Scene,
    trial @ Trial { set, graph, solution }: Trial,
    events: &mut Events,
    lost: &mut Vec<u32>,
) {
    // A kinematic body moves with the tick, and a fixed one that was edited is put in its place then.
    let is_kept = |&slot: &u32| {
        if set.node(slot).dynamic == 0 { set.interval.is_tick() } else { solution.row(slot) != 0 }
    };
    for run in set.slots().chunks(RUN) {
        let kept = || run.iter().copied().filter(is_kept);
        scene.prefetch_proxies(run);
        write_motions(scene, trial, kept(), events, lost);
        kept().for_each(|slot| scene.place_center(slot));
        kept().for_each(|slot| scene.fit_boxes(slot));
    }
    let is_kinematic = |&slot: &u32| set.node(slot).index != set.node(slot).dynamic;
    for slot in set.slots().iter().copied().filter(is_kinematic).filter(is_kept) {
        // A hinge without a dynamic body is in no mechanism. Of two moving ends, the second counts.
        for index in 0..scene.bodies[slot].joints.len() {
            let joint = scene.bodies[slot].joints[index];
            let [a, b] = scene.joint_plan(joint).bodies;
            let is_dynamic = |body: u32| body != NONE && scene.bodies[body].is_dynamic();
            if !is_dynamic(a) && !is_dynamic(b) && (b == slot || !is_kinematic(&b)) {
                scene.count_turns(joint, |body| solution.delta(body).turn);
            }
        }
    }
    for root in graph.mechanisms().filter(is_kept) {
        let Some(mechanism) = scene.bodies[root].mechanism.clone() else { continue };
        for &joint in mechanism.joints.iter().filter(|_| mechanism.winds) {
            scene.count_turns(joint, |body| solution.delta(body).turn);
        }
        if set.interval.is_last() {
            let level = solution.refinement(graph.island(set.node(root).index));
            scene.steady_knots(&mechanism, set, level);
        }
    }
}

#[inline]
fn write_motions(
    scene: &mut Scene,
    Trial { set, graph, solution }: Trial,
    slots: impl Iterator<Item = u32>,
    events: &mut Events,
    lost: &mut Vec<u32>,
) {
    let (tick, &Settings { bounds, tick_rate, sleep: may_sleep, .. }) =
        (scene.state.tick, scene.state.settings());
    for slot in slots {
        if scene.state.motions[slot].is(Motion::WOKE) {
            events.push(Event::Woke { body: scene.state.body_id(slot) });
        }
        let (body, motion) = (&mut scene.bodies[slot], scene.state.motions.edit(slot));
        motion.flags &= !Motion::WOKE;
        if body.kind == BodyKind::Fixed {
            continue;
        }
        let BodyMotion { shift, turn, rotation, linear, angular, max_speed, max_spin } =
            solution.motion(slot);
        let before = motion.pose;
        let mut pose = ExactPose { position: before.position + shift, rotation };
        if body.mass.center != Vec3::ZERO {
            let orbit = before.rotation * body.mass.center - rotation * body.mass.center;
            pose.position = before.position + (shift + orbit);
        }
        let check = pose.position.rounded().length_squared()
            + rotation.w
            + linear.length_squared()
            + angular.length_squared();
        if body.is_dynamic() {
            if may_sleep {
                calming::watch(motion, body, [shift, linear, angular]);
            }
            motion.linear = linear.capped(max_speed);
            motion.angular = angular.capped(max_spin);
            let node = set.node(slot).index;
            motion.set_refinement(solution.next_refinement(graph.island(node)));
            motion.flags = motion.flags & !Motion::LOOSE
                | if graph.is_loose(node) { Motion::LOOSE } else { 0 };
            sleep::watch(
                motion,
                body,
                [shift, turn],
                graph.is_constrained(node),
                (set.interval, tick_rate),
            );
        } else if let Some(&target) = scene.state.targets.get(slot) {
            pose = target;
            scene.state.targets.remove(slot);
        }
        // No checked input is known to overflow, but if one does, NaN must not reach the state.
        if check.is_finite() {
            motion.pose = pose;
            body.previous = body
                .previous
                .filter(|it| it.0 == tick && !set.interval.is_tick())
                .or(Some((tick, before)));
        }
        if !check.is_finite() || pose.position.max_abs() > bounds.into() {
            scene.state.motions.edit(slot).reset_sleep_timer();
            lost.push(slot);
        }
    }
}

/// Forgets the forces that were applied for the tick, and breaks the joints that it overloaded.
pub(super) fn end_tick(scene: &mut Scene, events: &mut Events) {
    if scene.state.loads.slots() + scene.state.joints.slots() == 0 {
        return;
    }
    for place in 0..scene.bodies.awake.len() {
        let slot = scene.bodies.awake[place];
        if scene.broad_phase.reused.contains(slot) {
            continue;
        }
        scene.state.loads.remove(slot);
        let mechanism = scene.bodies[slot]
            .mechanism
            .as_ref()
            .filter(|it| it.breakable && it.bodies[0] == slot)
            .cloned();
        for &joint in mechanism.iter().flat_map(|it| &it.joints) {
            if scene.is_overloaded(joint) {
                events.push(Event::JointBroke { joint: scene.state.joint_id(joint) });
                scene.break_joint(joint);
            }
        }
    }
}

pub(super) fn put_to_sleep(scene: &mut Scene, sleepers: &[u32], events: &mut Events) {
    for &slot in sleepers {
        if scene.bodies[slot].is_dynamic() {
            events.push(Event::Slept { body: scene.state.body_id(slot) });
        }
        scene.put_to_sleep(slot);
    }
}

/// Puts bodies out of play. Their islands are still awake.
pub(super) fn take_out(scene: &mut Scene, lost: &mut Vec<u32>, events: &mut Events) {
    put_in_order(lost);
    lost.dedup();
    lost.iter().for_each(|&slot| scene.wake(slot));
    for slot in lost.drain(..) {
        events.push(Event::OutOfBounds { body: scene.state.body_id(slot) });
        scene.take_out(slot);
    }
}
