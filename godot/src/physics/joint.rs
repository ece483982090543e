//! The record of a joint, and its place in a world.

use std::collections::BTreeMap;

use godot::obj::EngineEnum;
use godot::prelude::*;
use samestep::{BodyId, JointDef, JointId, Pose, Vec3};

use super::error::{MAX_FORCE, number, placement};
use super::{Error, JointKind, Physics, Result};
use crate::convert::{transform, turn_y_to, vec3};

/// A parameter or a flag of a joint, by Godot's number, on one axis.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Key {
    pub is_flag: bool,
    pub number: usize,
    pub axis: usize,
}

impl Key {
    pub fn param(param: impl EngineEnum) -> Self {
        Self { is_flag: false, number: param.ord() as usize, axis: 0 }
    }

    pub fn flag(flag: impl EngineEnum) -> Self {
        Self { is_flag: true, ..Self::param(flag) }
    }

    pub fn on(self, axis: Vector3Axis) -> Self {
        Self { axis: axis as usize, ..self }
    }
}

/// The values that differ from their defaults. A flag is 0 or 1.
pub type Params = BTreeMap<Key, f32>;

#[derive(Default)]
pub struct Joint {
    pub kind: JointKind,
    /// The first is `None` for the world.
    pub(super) bodies: Option<(Option<Rid>, Rid)>,
    /// In each body's frame, before its scale.
    pub(super) frames: [Pose; 2],
    /// Godot's one body is the second here, so its frames are the other way round.
    is_swapped: bool,
    pub(super) params: Params,
    pub collides: bool,
    pub priority: i32,
    /// Its space, and its id there.
    pub(super) placed: Option<(Rid, JointId)>,
    /// The id that it had last, by which a restore tells it from a like joint on the same bodies.
    pub(super) last_id: Option<JointId>,
}

impl Joint {
    pub(super) fn value(&self, key: Key) -> f32 {
        self.params.get(&key).copied().or(self.kind.default(key)).unwrap_or_default()
    }

    pub(super) fn place(&mut self, space: Rid, id: JointId) {
        (self.placed, self.last_id) = (Some((space, id)), Some(id));
    }

    fn check_kind(&self, rid: Rid, kind: JointKind) -> Result<()> {
        if self.kind == kind { Ok(()) } else { Err(Error::NoSuch { rid, noun: kind.noun() }) }
    }
}

impl Physics {
    pub fn create_joint(&mut self) -> Rid {
        self.joints.insert(Joint { priority: 1, ..Joint::default() })
    }

    pub fn clear_joint(&mut self, rid: Rid) -> Result<()> {
        let joint = self.joints.get_mut(rid)?;
        let Joint { collides, priority, last_id, .. } = *joint;
        let blank = Joint { collides, priority, last_id, ..Joint::default() };
        let Joint { bodies, placed, .. } = std::mem::replace(joint, blank);
        for body in bodies.into_iter().flat_map(|(a, b)| a.into_iter().chain([b])) {
            if let Ok(object) = self.objects.get_mut(body) {
                object.joints.retain(|&it| it != rid);
            }
        }
        let Some((space, id)) = placed else { return Ok(()) };
        let space = self.space_mut(space)?;
        space.joint_owners.remove(&id);
        if !space.is_muted && space.world.remove_joint(id).is_ok() {
            space.notes.joints.remove(&id);
        }
        Ok(())
    }

    /// A joint with one body ties it to the world, which counts as the first, as with Jolt.
    pub fn make_joint(
        &mut self,
        rid: Rid,
        kind: JointKind,
        [(a, frame_a), (b, frame_b)]: [(Rid, Transform3D); 2],
    ) -> Result<()> {
        let mut frames = [placement(frame_a)?.0, placement(frame_b)?.0];
        let bodies = if b.is_valid() { (Some(a), b) } else { (None, a) };
        if a == b {
            return Err(Error::invalid("a joint's second body", b, "another than its first"));
        }
        let each = || bodies.0.into_iter().chain([bodies.1]);
        each().try_for_each(|body| self.objects.get(body).map(drop))?;
        self.clear_joint(rid)?;
        each().try_for_each(|body| self.objects.get_mut(body).map(|it| it.joints.push(rid)))?;
        if b.is_invalid() {
            frames.reverse();
        }
        let joint = self.joints.get_mut(rid)?;
        (joint.kind, joint.bodies, joint.frames) = (kind, Some(bodies), frames);
        joint.is_swapped = b.is_invalid();
        self.queue_joint(rid)
    }

    /// A hinge from a pivot and an axis on each body.
    pub fn make_hinge(&mut self, rid: Rid, [a, b]: [(Rid, Vector3, Vector3); 2]) -> Result<()> {
        let end = |(body, pivot, axis): (Rid, Vector3, Vector3)| {
            let zero = || Error::invalid("a hinge's axis", axis, "a direction");
            let axis = vec3(axis).normalized().ok_or_else(zero)?;
            let rotation = turn_y_to(axis) * turn_y_to(Vec3::Z).inverse();
            Ok::<_, Error>((body, transform(Pose::new(vec3(pivot), rotation))))
        };
        self.make_joint(rid, JointKind::Hinge, [end(a)?, end(b)?])
    }

    pub fn set_joint_priority(&mut self, rid: Rid, priority: i32) -> Result<()> {
        self.joints.get_mut(rid)?.priority = priority;
        self.ignore("a joint's solver priority", priority as f32, 1.0);
        Ok(())
    }

    /// Godot's first (0) or second (1) anchor of a pin.
    pub fn pin_anchor(&self, rid: Rid, side: usize) -> Result<Vec3> {
        let joint = self.joints.get(rid)?;
        joint.check_kind(rid, JointKind::Pin)?;
        Ok(joint.frames[side ^ usize::from(joint.is_swapped)].position)
    }

    pub fn set_pin_anchor(&mut self, rid: Rid, side: usize, anchor: Vector3) -> Result<()> {
        let anchor = super::vector("the anchor", anchor, super::error::BOUNDS)?;
        let joint = self.joints.get_mut(rid)?;
        joint.check_kind(rid, JointKind::Pin)?;
        joint.frames[side ^ usize::from(joint.is_swapped)].position = anchor;
        self.requeue_joint(rid)
    }

    pub fn joint_param(&self, rid: Rid, kind: JointKind, key: Key) -> Result<f32> {
        let joint = self.joints.get(rid)?;
        joint.check_kind(rid, kind).map(|()| joint.value(key))
    }

    pub fn set_joint_param(
        &mut self,
        rid: Rid,
        kind: JointKind,
        key: Key,
        value: f32,
    ) -> Result<()> {
        let joint = self.joints.get_mut(rid)?;
        joint.check_kind(rid, kind)?;
        let unknown = || Error::invalid("the parameter", key.number, "one that the joint has");
        let default = kind.default(key).ok_or_else(unknown)?;
        let value = number("the parameter", value, [f32::NEG_INFINITY, f32::INFINITY])?;
        let value = samestep::scalar::clamp(value, -MAX_FORCE, MAX_FORCE);
        if value == default {
            joint.params.remove(&key);
        } else {
            joint.params.insert(key, value);
        }
        if let Some(name) = kind.idle_name(key, value) {
            self.ignore(name, value, default);
        }
        self.requeue_joint(rid)
    }

    pub fn set_joint_collides(&mut self, rid: Rid, collides: bool) -> Result<()> {
        self.joints.get_mut(rid)?.collides = collides;
        self.requeue_joint(rid)
    }

    /// An edit does not bring back a joint that a restore has taken away.
    fn requeue_joint(&mut self, rid: Rid) -> Result<()> {
        if self.joints.get(rid)?.placed.is_some() { self.queue_joint(rid) } else { Ok(()) }
    }

    pub(super) fn queue_joint(&mut self, rid: Rid) -> Result<()> {
        let Some((space, ..)) = self.joint_ends(self.joints.get(rid)?) else { return Ok(()) };
        let queue = &mut self.space_mut(space)?.edited_joints;
        if queue.last() != Some(&rid) {
            queue.push(rid);
        }
        Ok(())
    }

    /// Its space and its bodies, if all of them have one there.
    pub(super) fn joint_ends(&self, joint: &Joint) -> Option<(Rid, Option<BodyId>, BodyId)> {
        let (a, b) = joint.bodies?;
        let b = self.objects.get(b).ok()?;
        let a = match a {
            Some(a) => Some(self.objects.get(a).ok().filter(|a| a.space == b.space)?.id?),
            None => None,
        };
        Some((b.space, a, b.id?))
    }

    pub(super) fn commit_joint(&mut self, rid: Rid) -> Result<()> {
        let Ok(joint) = self.joints.get(rid) else { return Ok(()) };
        let Some((space_rid, a, b)) = self.joint_ends(joint) else { return Ok(()) };
        let space = self.spaces.get_mut(space_rid)?;
        let scaled = |body: Option<BodyId>, frame: Pose| {
            let Some(body) = body.and_then(|id| space.world.body(id).ok()) else { return frame };
            Pose::new(space.notes.props_of(body).stretch.apply(frame.position), frame.rotation)
        };
        let def = JointDef::new(a, scaled(a, joint.frames[0]), b, scaled(Some(b), joint.frames[1]));
        let def = joint.constrain(def, space.world.settings().tick_rate).collide(joint.collides);
        let id = match joint.placed {
            Some((_, id)) if *space.world.joint(id)?.def() == def => id,
            Some((_, id)) => space.world.set_joint(id, def).map(|()| id)?,
            None => space.world.add_joint(def)?,
        };
        space.joint_owners.insert(id, rid);
        space.notes.joints.insert(id, (joint.kind as u8, joint.params.clone(), joint.frames));
        self.joints.get_mut(rid)?.place(space_rid, id);
        Ok(())
    }
}
