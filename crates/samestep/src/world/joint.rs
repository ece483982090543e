use std::fmt;
use std::ops::Range;

use super::{Edit, World, free_slot};
use crate::def::{Axis, BodyId, JointDef, JointId, MAX_SLOTS, check};
use crate::error::{Error, Result};
use crate::math::{ExactPoint, Vec3};
use crate::scene::Scene;

/// A view of one joint, from [`World::joint`].
#[derive(Clone, Copy)]
pub struct Joint<'a> {
    scene: &'a Scene,
    slot: u32,
}

/// Where one of a joint's frames is, and how it moves.
#[derive(Default)]
struct End {
    center: ExactPoint,
    arm: Vec3,
    linear: Vec3,
    angular: Vec3,
}

impl<'a> Joint<'a> {
    /// Its id.
    pub fn id(self) -> JointId {
        self.scene.state.joint_id(self.slot)
    }

    /// Its definition. Clone it, change it, and give it to [`World::set_joint`].
    pub fn def(self) -> &'a JointDef {
        &self.scene.state.joints[self.slot]
    }

    /// The force on its second body, in N in world space, averaged over its last step awake.
    pub fn force(self) -> Vec3 {
        self.scene.state.joint_rows[self.slot].force
    }

    /// Likewise the torque, in N·m about its second frame.
    pub fn torque(self) -> Vec3 {
        self.scene.state.joint_rows[self.slot].torque
    }

    /// How far its second frame is turned about an axis of the first, in radians.
    ///
    /// A hinge counts its whole turns. Any other angle is within half a turn of the middle of its
    /// limit, or of zero.
    pub fn angle(self, axis: Axis) -> f32 {
        self.scene.joint_angle(self.slot, axis as u8) as f32
    }

    /// How far its second frame lies along an axis of the first, in metres.
    pub fn offset(self, axis: Axis) -> f32 {
        self.direction(axis).dot(self.gap())
    }

    /// How fast its second frame turns about an axis of the first, in rad/s.
    pub fn angular_speed(self, axis: Axis) -> f32 {
        let [a, b] = self.ends();
        self.direction(axis).dot(b.angular - a.angular)
    }

    /// How fast [`offset`](Self::offset) grows, in m/s.
    pub fn linear_speed(self, axis: Axis) -> f32 {
        let [a, b] = self.ends();
        self.direction(axis).dot(b.linear - a.linear - a.angular.cross(self.gap()))
    }

    fn direction(self, axis: Axis) -> Vec3 {
        self.scene.joint_rotations(self.slot)[0] * Vec3::AXES[axis as usize]
    }

    /// From the first frame's origin to the second's, in world axes.
    fn gap(self) -> Vec3 {
        let [a, b] = self.ends();
        (b.center - a.center) + (b.arm - a.arm)
    }

    fn ends(self) -> [End; 2] {
        let def = self.def();
        [(def.body_a, def.frame_a), (Some(def.body_b), def.frame_b)].map(|(body, frame)| {
            let Some(BodyId { index, .. }) = body else {
                return End { center: def.exact_frame_a().position, ..End::default() };
            };
            let (body, motion) = (&self.scene.bodies[index], &self.scene.state.motions[index]);
            let arm = body.center.rotation * (frame.position - body.mass.center);
            let linear = motion.linear + motion.angular.cross(arm);
            End { center: body.center.position, arm, linear, angular: motion.angular }
        })
    }

    /// Whether it has broken.
    pub fn is_broken(self) -> bool {
        self.scene.state.joint_rows[self.slot].broken != 0
    }
}

impl fmt::Debug for Joint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Joint").field("id", &self.id()).field("def", self.def()).finish()
    }
}

impl World {
    /// Adds a joint, and wakes its bodies. A world holds up to 2²⁰ of them.
    pub fn add_joint(&mut self, def: JointDef) -> Result<JointId> {
        let slot = self.scene.state.joints.lowest_free();
        check::count("number of joints", slot as usize + 1, MAX_SLOTS as usize)?;
        self.put_joint(slot, def)?;
        Ok(self.scene.state.joint_id(slot))
    }

    /// Adds a joint with the lowest free index in a range. See [`add_body_in`](Self::add_body_in).
    pub fn add_joint_in(&mut self, indices: Range<u32>, def: JointDef) -> Result<JointId> {
        let slot = free_slot("the range of joint indices", &self.scene.state.joints, indices)?;
        self.put_joint(slot, def).map(|()| self.scene.state.joint_id(slot))
    }

    /// Replaces a joint's definition, say to move a drive's target. A broken joint is mended.
    pub fn set_joint(&mut self, id: JointId, def: JointDef) -> Result<()> {
        let (slot, bodies) = (self.scene.state.joint_slot(id)?, def.bodies());
        self.put_joint(slot, def)?;
        bodies.for_each(|body| self.edits.note(body, Edit::Push));
        Ok(())
    }

    fn put_joint(&mut self, slot: u32, mut def: JointDef) -> Result<()> {
        for body in def.body_a.into_iter().chain([def.body_b]) {
            self.scene.state.body_slot(body)?;
        }
        if let Some(coupling) = def.coupling
            && self.scene.state.joints.get(slot).and_then(|old| old.coupling).map(|old| old.leader)
                != Some(coupling.leader)
            && self.scene.state.joint_slot(coupling.leader)? == slot
        {
            return Err(Error::invalid("a coupling's leader", coupling.leader, "another joint"));
        }
        def.check()?;
        self.scene.set_joint(slot, def);
        Ok(())
    }

    /// Removes a joint, and wakes its bodies.
    pub fn remove_joint(&mut self, id: JointId) -> Result<()> {
        self.scene.state.joint_slot(id).map(|slot| self.scene.remove_joint(slot))
    }

    /// A joint, to read.
    pub fn joint(&self, id: JointId) -> Result<Joint<'_>> {
        Ok(Joint { scene: &self.scene, slot: self.scene.state.joint_slot(id)? })
    }

    /// Every joint, in id order.
    pub fn joints(&self) -> impl Iterator<Item = Joint<'_>> {
        self.scene.state.joints.iter().map(|(slot, _)| Joint { scene: &self.scene, slot })
    }
}
