use std::fmt;

use super::World;
use crate::def::{JointDef, JointId, MAX_SLOTS, check};
use crate::error::Result;
use crate::math::Vec3;
use crate::state::State;

/// A view of one joint, from [`World::joint`].
#[derive(Clone, Copy)]
pub struct Joint<'a> {
    state: &'a State,
    slot: u32,
}

impl<'a> Joint<'a> {
    /// Its id.
    pub fn id(self) -> JointId {
        self.state.joint_id(self.slot)
    }

    /// Its definition. Clone it, change it, and give it to [`World::set_joint`].
    pub fn def(self) -> &'a JointDef {
        &self.state.joints[self.slot]
    }

    /// The force on its second body, in N in world space, averaged over its last step awake.
    pub fn force(self) -> Vec3 {
        self.state.joint_rows[self.slot].force
    }

    /// Likewise the torque, in N·m about its second frame.
    pub fn torque(self) -> Vec3 {
        self.state.joint_rows[self.slot].torque
    }

    /// Whether it has broken.
    pub fn is_broken(self) -> bool {
        self.state.joint_rows[self.slot].broken != 0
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

    /// Replaces a joint's definition, say to move a drive's target. A broken joint is mended.
    pub fn set_joint(&mut self, id: JointId, def: JointDef) -> Result<()> {
        self.put_joint(self.scene.state.joint_slot(id)?, def)
    }

    fn put_joint(&mut self, slot: u32, mut def: JointDef) -> Result<()> {
        for body in def.body_a.into_iter().chain([def.body_b]) {
            self.scene.state.body_slot(body)?;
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
        let state = &self.scene.state;
        Ok(Joint { state, slot: state.joint_slot(id)? })
    }

    /// Every joint, in id order.
    pub fn joints(&self) -> impl Iterator<Item = Joint<'_>> {
        let state = &self.scene.state;
        state.joints.iter().map(move |(slot, _)| Joint { state, slot })
    }
}
