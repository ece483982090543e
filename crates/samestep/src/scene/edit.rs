//! Changes to bodies and joints, with values that have already been checked.

use super::{JointPlan, Scene};
use crate::def::{BodyKind, BodyRow, JointDef};
use crate::math::{ExactPose, Vec3};
use crate::state::{ContactRow, JointRow, Motion, Table, UNCOLORED};

impl Scene {
    pub fn add_body(&mut self, slot: u32, mut row: BodyRow, motion: Motion) {
        row.colliders.shrink_to_fit();
        self.state.bodies.set(slot, row);
        self.state.motions.set(slot, Motion { flags: Motion::AWAKE, ..motion });
        self.attach_body(slot);
        self.fit_drivers(slot);
        self.bodies[slot].previous = None;
    }

    /// Removes a body with its joints and contacts.
    pub fn remove_body(&mut self, slot: u32) {
        self.wake(slot);
        while let Some(&joint) = self.bodies[slot].joints.last() {
            self.remove_joint(joint);
        }
        self.take_out(slot);
        self.state.bodies.remove(slot);
        self.state.motions.remove(slot);
        self.fit_drivers(slot);
        vacate(&mut self.state.body_generations, slot);
    }

    /// Puts an awake body out of play.
    pub fn take_out(&mut self, slot: u32) {
        let mut rows = Vec::new();
        self.detach_body(slot, &mut rows);
        rows.into_iter().for_each(|row| self.remove_contact(row));
        self.state.loads.remove(slot);
        self.state.targets.remove(slot);
        let motion = self.state.motions.edit(slot);
        *motion = Motion { pose: motion.pose, flags: Motion::OUT, ..Motion::default() };
        self.bodies[slot].out = true;
        self.outdate_mechanisms_of(slot);
        self.lift_off(slot);
    }

    /// Puts a body out of play until it is switched on. It keeps its velocity.
    pub fn switch_off(&mut self, slot: u32) {
        let Motion { linear, angular, flags, .. } = self.state.motions[slot];
        self.wake(slot);
        self.take_out(slot);
        let motion = self.state.motions.edit(slot);
        motion.flags |= Motion::OFF;
        if flags & Motion::DRIVEN == 0 {
            (motion.linear, motion.angular) = (linear, angular);
        }
    }

    /// Brings a body that was switched off back into play, unless it lies out of bounds.
    pub fn switch_on(&mut self, slot: u32) {
        let (bounds, motion) = (self.state.settings().bounds, self.state.motions.edit(slot));
        motion.flags &= !Motion::OFF;
        if motion.pose.position.max_abs() <= bounds.into() {
            let pose = motion.pose;
            self.set_pose(slot, pose);
        }
    }

    /// Teleports a body, which brings it back into play if it was out of bounds. Any target lapses.
    pub fn set_pose(&mut self, slot: u32, pose: ExactPose) {
        self.state.targets.remove(slot);
        let way = pose.position - self.state.motions[slot].pose.position;
        let is_driver = self.state.characters.contains(slot) || self.state.vehicles.contains(slot);
        if is_driver && way.length() > self.bodies[slot].thickness {
            // What it stood on wakes while that is still known.
            self.wake(slot);
            self.lift_off(slot);
        }
        let motion = self.state.motions.edit(slot);
        motion.pose = pose;
        if motion.is(Motion::OUT) && !motion.is(Motion::OFF) {
            motion.flags = 0;
            self.attach_body(slot);
            self.outdate_mechanisms_of(slot);
        }
        self.bodies[slot].previous = None;
        self.wake(slot);
        self.place(slot);
        for index in 0..self.bodies[slot].joints.len() {
            let joint = self.bodies[slot].joints[index];
            self.recount_turns(joint, self.state.joint_rows[joint].angle);
        }
    }

    /// Replaces a body's row. Colliders below index `kept` stay who they were, and keep their
    /// contacts, so that an edit neither shakes a stack nor reports a new touch.
    pub fn rebuild_body(&mut self, slot: u32, row: BodyRow, kept: usize) {
        self.wake(slot);
        if row.kind != self.bodies[slot].kind {
            self.prepare_for_kind(slot, row.kind);
        }
        let mut contacts = Vec::new();
        self.detach_body(slot, &mut contacts);
        self.state.bodies.set(slot, row);
        self.attach_body(slot);
        self.fit_drivers(slot);
        self.outdate_mechanisms_of(slot);
        for contact in contacts {
            let key = self.state.contacts[contact].key;
            let collider = key.colliders[usize::from(key.bodies[1] == slot)];
            if usize::from(collider) < kept && self.still_fits(&self.state.contacts[contact]) {
                let row = self.state.contacts.edit(contact);
                row.flags |= ContactRow::STALE;
                row.color = UNCOLORED;
                self.attach_contact(contact);
            } else {
                self.remove_contact(contact);
            }
        }
    }

    fn still_fits(&self, row: &ContactRow) -> bool {
        let [a, b] = self.proxies_of(row.key).map(|proxy| self.broad_phase.proxy(proxy));
        a.may_meet(b)
            && row.is(ContactRow::SENSOR) == (a.sensor || b.sensor)
            && row.sensor_is_b() == b.sensor
    }

    fn prepare_for_kind(&mut self, slot: u32, kind: BodyKind) {
        self.state.loads.remove(slot);
        self.state.targets.remove(slot);
        let motion = self.state.motions.edit(slot);
        motion.flags &= !(Motion::DRIVEN | Motion::WOKE);
        if kind == BodyKind::Fixed {
            (motion.linear, motion.angular) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    /// Creates a joint, or changes one.
    pub fn set_joint(&mut self, slot: u32, def: JointDef) {
        let plan = JointPlan::new(&def);
        let (mut angle, mut retuned) = (0.0, false);
        if self.state.joints.contains(slot) && self.state.joint_rows[slot].broken == 0 {
            let (old, old_plan) = (&self.state.joints[slot], self.joint_plan(slot));
            if let Some(hinge) = old_plan.hinge.filter(|_| old_plan.bodies == plan.bodies) {
                angle = self.joint_angle(slot, hinge.axis);
            }
            // A motor's target may change every tick, and the joint must not sag each time.
            retuned = plan.is_like(old_plan) && old.coupling == def.coupling;
        }
        if retuned {
            self.state.joints.set(slot, def);
            self.retune_joint(slot, plan);
        } else {
            if self.state.joints.contains(slot) {
                self.release_joint(slot);
            }
            self.state.joints.set(slot, def);
            self.state.joint_rows.set(slot, JointRow::default());
            self.attach_joint(slot);
        }
        self.recount_turns(slot, angle);
        self.wake_around(slot);
    }

    pub fn break_joint(&mut self, slot: u32) {
        self.release_joint(slot);
        self.state.joint_rows.edit(slot).broken = 1;
        self.attach_joint(slot);
    }

    pub fn remove_joint(&mut self, slot: u32) {
        self.release_joint(slot);
        self.state.joints.remove(slot);
        self.state.joint_rows.remove(slot);
        vacate(&mut self.state.joint_generations, slot);
    }

    fn release_joint(&mut self, slot: u32) {
        self.wake_around(slot);
        self.detach_joint(slot);
    }
}

fn vacate(generations: &mut Table<u32>, slot: u32) {
    let next = generations.get(slot).map_or(1, |generation| generation.wrapping_add(1).max(1));
    generations.set(slot, next);
}
