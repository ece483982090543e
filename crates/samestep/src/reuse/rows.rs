//! Copies a body's rows from the state into a record, and back. Its [contacts](super::contacts) are apart.

use std::cmp::Ordering;

use super::groups::is_stepped;
use super::record::{Member, Other, Outcome, Record};
use crate::scene::{RUN, Scene};
use crate::state::Motion;

/// Adds a member that has just been stepped to a record.
pub(super) fn save(scene: &Scene, member: Member, record: &mut Record) {
    let (state, slot, first) = (&scene.state, member.slot, record.others.len());
    for joint in scene.joints_around(slot) {
        let members =
            scene.joint_plan(joint).bodies.into_iter().filter(|&it| is_stepped(scene, it));
        let order = |it: &Other| match it {
            Other::Joint(other, _) => other.cmp(&joint),
            _ => Ordering::Greater,
        };
        if members.min().is_none_or(|lowest| lowest == slot)
            && let Err(place) = record.others[first..].binary_search_by(order)
        {
            record.others.insert(first + place, Other::Joint(joint, state.joint_rows[joint]));
        }
    }
    record.others.extend(state.characters.get(slot).cloned().map(Other::Character));
    record.others.extend(state.vehicles.get(slot).cloned().map(Other::Vehicle));
    record.close(member, &state.motions[slot]);
}

/// Leaves a record's members as its tick has left them. See [`RUN`] for the short loops.
pub(super) fn load(scene: &mut Scene, record: &Record) {
    for (run, first) in record.members.chunks(RUN).zip((0..).step_by(RUN)) {
        let outcomes = || (first..first + run.len()).map(|place| record.outcome(place));
        outcomes().for_each(|outcome| load_motion(scene, outcome));
        run.iter().for_each(|member| scene.place_center(member.slot));
        run.iter().for_each(|member| scene.fit_boxes(member.slot));
        outcomes().for_each(|outcome| load_others(scene, outcome));
    }
}

#[inline]
fn load_motion(scene: &mut Scene, Outcome { member, motion, .. }: Outcome) {
    let &Member { slot, moved, .. } = member;
    let before = std::mem::replace(scene.state.motions.edit(slot), *motion).pose;
    scene.state.loads.remove(slot);
    // Waking makes its pairs active, which they stay until the next step even if it ends this one asleep.
    if !scene.bodies[slot].is_awake() {
        scene.mirror_awake(slot, true);
    }
    if !motion.is(Motion::AWAKE) {
        scene.mirror_awake(slot, false);
    }
    scene.motion_bounds.invalidate(slot);
    if moved {
        scene.bodies[slot].previous = Some((scene.state.tick, before));
    }
}

#[inline]
fn load_others(scene: &mut Scene, Outcome { member, others, .. }: Outcome) {
    for other in others {
        match other {
            Other::Joint(joint, row) => *scene.state.joint_rows.edit(*joint) = *row,
            Other::Character(row) => scene.state.characters.edit(member.slot).clone_from(row),
            Other::Vehicle(row) => {
                scene.state.vehicles.edit(member.slot).clone_from(row);
                scene.attach_vehicle(member.slot);
            }
        }
    }
}
