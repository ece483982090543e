//! Works out what nodes must be told, so that they show what the world holds.

use std::sync::Arc;

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use samestep::{Body, BodyId, ExactPose, Vec3};

use super::{Hooks, Object, Physics, Props, Result};
use crate::convert::stretched;

type Node = Gd<CollisionObject3D>;
type Motion = (ExactPose, [Vec3; 2], bool);

/// What a node is known to show.
#[derive(Default)]
pub(super) struct Shown {
    motion: Option<Motion>,
    /// Its own transform and its global one when it last moved.
    transforms: [Transform3D; 2],
    /// It last moved because its parent did. Setting its pose would shift it on that parent for good.
    is_carried: bool,
}

impl Shown {
    pub fn note_move(&mut self, node: Option<&Node>) {
        let Some(node) = node.filter(|it| it.is_instance_valid()) else { return };
        let now = [node.get_transform(), node.get_global_transform()];
        if now != self.transforms {
            (self.transforms, self.is_carried) = (now, now[0] == self.transforms[0]);
        }
    }

    pub fn start(&mut self, node: Option<&Node>) {
        self.note_move(node);
        (self.motion, self.is_carried) = (None, false);
    }
}

fn motion(body: Body) -> Motion {
    let pose = body.pending_target().unwrap_or(body.exact_pose());
    (pose, [body.linear_velocity(), body.angular_velocity()], body.is_asleep())
}

/// The motion to set on a node.
pub struct Placing {
    pub node: Node,
    pub transform: Transform3D,
    pub velocity: [Vec3; 2],
    pub is_asleep: bool,
    pub is_rigid: bool,
    /// The node takes its pose from a callback, and may refuse any other.
    pub is_synced: bool,
}

/// The properties that a node has, and those to which it must go back.
pub struct Rewinding {
    pub node: Node,
    pub from: Props,
    pub to: Props,
}

impl Object {
    /// A restore has taken its body away. It keeps the motion that its node shows.
    pub(super) fn lose_body(&mut self) {
        self.has_lost_body = true;
        self.contacts.clear();
        if let Some((pose, velocity, _)) = self.shown.motion.filter(|_| self.props.is_rigid()) {
            (self.kept.pose, self.kept.velocity) = (pose, velocity);
        }
    }

    fn placing(&self, body: Body) -> Option<Placing> {
        let (pose, velocity, is_asleep) = motion(body);
        let is_rigid = self.props.is_rigid();
        Some(Placing {
            node: self.node.clone().filter(|_| is_rigid || !self.shown.is_carried)?,
            transform: stretched(pose.rounded(), self.props.stretch),
            velocity: self.props.with_surface(velocity),
            is_asleep,
            is_rigid,
            is_synced: self.hooks.is_some(),
        })
    }
}

impl Physics {
    /// The nodes of a space's objects: those with a body in id order, and then the rest.
    ///
    /// The list comes with the count of the roster. Give it back, and the next call need not make it.
    pub fn take_nodes(&mut self, rid: Rid) -> Result<(u64, Vec<Node>)> {
        let space = self.space_mut(rid)?;
        if let Some(kept) = space.nodes.take().filter(|(roster, _)| *roster == space.roster) {
            return Ok(kept);
        }
        let space = self.space(rid)?;
        let object = |rid: Rid| self.objects.get(rid).ok();
        let bound = space.owners.iter().flatten().filter_map(|&(_, owner)| object(owner));
        let rest =
            space.residents.values().filter_map(|&it| object(it)).filter(|it| it.id.is_none());
        Ok((space.roster, bound.chain(rest).filter_map(|object| object.node.clone()).collect()))
    }

    pub fn keep_nodes(&mut self, rid: Rid, nodes: (u64, Vec<Node>)) -> Result<()> {
        self.space_mut(rid).map(|space| space.nodes = Some(nodes))
    }

    pub fn node(&self, rid: Rid) -> Option<Node> {
        self.objects.get(rid).ok()?.node.clone()
    }

    /// The next body that is due to be synchronized, with its callbacks and whether they may get the
    /// shared state.
    #[inline]
    pub fn next_due(&mut self, rid: Rid) -> Option<(Rid, Arc<Hooks>, bool)> {
        let space = self.spaces.get_mut(rid).ok()?;
        loop {
            let due = space.due.pop_front()?;
            let Ok(object) = self.objects.get_mut(due) else { continue };
            let body =
                object.id.filter(|_| object.space == rid).and_then(|id| space.world.body(id).ok());
            if let (Some(body), Some(hooks)) = (body, &object.hooks) {
                object.shown.motion = Some(motion(body));
                self.syncing = due;
                return Some((due, hooks.clone(), object.is_plain && hooks.integrate.is_none()));
            }
        }
    }

    /// The poses for the nodes that were written to, or woken, since they were last told.
    pub fn take_placings(&mut self, rid: Rid) -> Result<Vec<Placing>> {
        let space = self.spaces.get_mut(rid)?;
        let (mut placings, mut ids) = (Vec::new(), std::mem::take(&mut space.written));
        let is_behind = |body: &Body| {
            let object = space.owner(body.id()).and_then(|it| self.objects.get(it).ok());
            object.is_some_and(|it| it.props.is_rigid() && it.shown.motion != Some(motion(*body)))
        };
        ids.extend(space.world.awake_bodies().filter(is_behind).map(Body::id));
        for id in ids {
            let (Some(owner), Ok(body)) = (space.owner(id), space.world.body(id)) else { continue };
            let object = self.objects.get_mut(owner)?;
            object.shown.motion = Some(motion(body));
            placings.extend(object.placing(body));
        }
        Ok(placings)
    }

    /// Forgets the writes with which nodes have answered their placings.
    pub fn end_placings(&mut self, rid: Rid) -> Result<()> {
        self.space_mut(rid).map(|space| space.written.clear())
    }

    /// Whether any callbacks are due.
    pub fn has_news(&self, rid: Rid) -> Result<bool> {
        self.space(rid).map(|space| !(space.due.is_empty() && space.stale_areas.is_empty()))
    }

    pub fn has_edits(&self, rid: Rid) -> Result<bool> {
        Ok(!self.space(rid)?.edited.is_empty())
    }

    /// Takes each object's properties from the notes, and returns the nodes that need them too.
    pub fn rewind_props(&mut self, rid: Rid) -> Result<Vec<Rewinding>> {
        let space = self.spaces.get_mut(rid)?;
        let (edited, mut changes) = (std::mem::take(&mut space.edited), Vec::new());
        for &(id, owner) in space.owners.iter().flatten() {
            let (object, body) = (self.objects.get_mut(owner)?, space.world.body(id)?);
            if object.committed == body.user_data() && !edited.contains(&id) {
                continue;
            }
            let to = space.notes.props_of(body).clone();
            let mut from = std::mem::replace(&mut object.props, to.clone());
            from.disabled.clear();
            for (slot, index) in object.slots.iter_mut().zip(0..) {
                from.disabled.extend(slot.is_disabled.then_some(index));
                slot.is_disabled = to.disabled.binary_search(&index).is_ok();
            }
            (object.committed, object.is_reshaped) = (body.user_data(), false);
            space.written.insert(id);
            changes.extend(object.node.clone().map(|node| Rewinding { node, from, to }));
        }
        Ok(changes)
    }

    /// Queues every node that shows another motion, contact or overlap than the world holds.
    pub fn queue_differences(&mut self, rid: Rid) -> Result<()> {
        let owners: Vec<(BodyId, Rid)> =
            self.space(rid)?.owners.iter().flatten().copied().collect();
        for (id, owner) in owners {
            let reports = self.objects.get(owner)?.props.max_contacts > 0;
            let has_new_contacts = reports && self.gather_contacts(owner)?;
            let (object, space) = (self.objects.get(owner)?, self.spaces.get_mut(rid)?);
            if object.shown.motion != Some(motion(space.world.body(id)?)) {
                space.written.insert(id);
            }
            if object.hooks.is_some() && (has_new_contacts || space.written.contains(&id)) {
                space.due.push_back(owner);
            }
            if object.props.is_area() {
                space.stale_areas.insert(id);
            }
        }
        Ok(())
    }
}
