//! Objects enter and leave spaces, and get and lose their bodies.

use godot::classes::{CollisionObject3D, Viewport};
use godot::prelude::*;
use samestep::{BodyDef, BodyId, Vec3};

use super::object::Kept;
use super::space::new_world;
use super::{Error, Mode, Notes, Physics, Push, Result, Space};

/// The engine's limit, in bytes.
const MAX_NAME: usize = 4096;

fn node_of(instance: u64) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(instance as i64)?).ok()
}

/// A node's path from the root, or else from its viewport. The numbers that Godot puts into the names
/// that it makes up differ between processes, so they are left out.
fn name_of(mut node: Option<Gd<Node>>, root: Option<InstanceId>) -> String {
    let mut parts = Vec::new();
    let is_below = |it: &Gd<Node>| {
        Some(it.instance_id()) != root && it.clone().try_cast::<Viewport>().is_err()
    };
    while let Some(part) = node.filter(is_below) {
        let mut name = part.get_name().to_string();
        name.truncate(name.rfind('@').unwrap_or(name.len()));
        parts.push(name);
        node = part.get_parent();
    }
    parts.reverse();
    let mut name = parts.join("/");
    name.truncate(name.floor_char_boundary(MAX_NAME));
    name
}

impl Space {
    fn remove_body(&mut self, id: BodyId) -> Result<()> {
        let hash = self.world.body(id)?.user_data();
        self.disturb(id);
        self.part_areas(id);
        self.notes.release(hash);
        self.world.remove_body(id)?;
        // A joint that a restore has brought back may have no record to do this for it.
        self.notes.joints.retain(|&joint, _| self.world.joint(joint).is_ok());
        Ok(())
    }
}

impl Physics {
    pub fn set_space(&mut self, rid: Rid, space: Rid) -> Result<()> {
        if space.is_valid() {
            self.space(space)?;
        }
        if self.objects.get(rid)?.space == space {
            return Ok(());
        }
        self.leave(rid)?;
        if space.is_valid() { self.enter(rid, space) } else { Ok(()) }
    }

    fn enter(&mut self, rid: Rid, space_rid: Rid) -> Result<()> {
        let (object, space) = (self.objects.get_mut(rid)?, self.spaces.get_mut(space_rid)?);
        (object.space, object.has_lost_body) = (space_rid, false);
        object.entry = space.residents.last_key_value().map_or(0, |(last, _)| last + 1);
        space.residents.insert(object.entry, rid);
        space.roster += 1;
        // A match names its nodes before it adds them.
        space.unnamed.extend(space.root.is_none().then_some(rid));
        let node = node_of(object.instance);
        object.name = name_of(node.clone(), space.root);
        let node = node.and_then(|it| it.try_cast::<CollisionObject3D>().ok());
        object.node = node.filter(|it| it.get_rid() == rid && it.is_inside_tree());
        object.is_plain =
            object.node.as_ref().is_some_and(|it| !it.has_method("_integrate_forces"));
        object.shown.start(object.node.as_ref());
        if space.is_muted { Ok(()) } else { self.embody(rid) }
    }

    /// Takes the paths of the nodes that have entered for good. Scripts often name one after adding it.
    pub fn settle_names(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        for resident in std::mem::take(&mut space.unnamed) {
            let Ok(object) = self.objects.get_mut(resident) else { continue };
            let name = name_of(node_of(object.instance), space.root);
            if object.space != rid || object.name == name {
                continue;
            }
            if let Some(id) = object.id.filter(|_| !space.is_muted) {
                space.world.body_mut(id)?.set_name(&name)?;
            }
            object.name = name;
        }
        Ok(())
    }

    /// Adds a bare body for an object. The next commit gives it its shapes and properties.
    fn embody(&mut self, rid: Rid) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let space = self.spaces.get_mut(object.space)?;
        let Kept { pose, velocity, impulse, central_impulse, is_asleep } = object.kept;
        let mut def = BodyDef::new(object.props.kind()).name(&object.name).pose(pose);
        if object.props.is_rigid() {
            def = def.linear_velocity(velocity[0]).angular_velocity(velocity[1]);
        }
        let id = space.world.add_body(def)?;
        space.set_owner(id, Some(rid));
        space.written.insert(id);
        (object.id, object.kept) = (Some(id), Kept { pose, ..Kept::default() });
        object.props.is_new = object.props.mode == Mode::Kinematic;
        let others = [object.exceptions.as_slice(), &object.excepted_by].concat();
        let joints = object.joints.clone();

        self.reshape(rid)?;
        others.into_iter().try_for_each(|other| self.commit_exception(rid, other))?;
        joints.into_iter().try_for_each(|joint| self.queue_joint(joint))?;
        if is_asleep {
            self.set_asleep(rid, true)?;
        }
        self.push(rid, Push::Impulse, impulse[0], Some(Vec3::ZERO), impulse[1])?;
        self.push(rid, Push::Impulse, central_impulse, None, Vec3::ZERO)
    }

    fn leave(&mut self, rid: Rid) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let Ok(space) = self.spaces.get_mut(object.space) else { return Ok(()) };
        space.residents.remove(&object.entry);
        space.roster += 1;
        (object.space, object.node, object.is_plain) = (Rid::Invalid, None, false);
        object.contacts.clear();
        object.reported.clear();
        let Some(id) = object.id.take() else { return Ok(()) };
        space.set_owner(id, None);
        space.written.remove(&id);
        space.edited.remove(&id);
        if space.world.history_bytes() > 0 {
            space.past_owners.insert(id, rid);
        }
        for &joint_rid in &object.joints {
            let Some((_, joint)) = self.joints.get_mut(joint_rid)?.placed.take() else { continue };
            space.joint_owners.remove(&joint);
            if !space.is_muted {
                space.notes.joints.remove(&joint);
            }
        }
        let Some(body) = space.world.body(id).ok().filter(|_| !space.is_muted) else {
            return Ok(());
        };
        object.kept.pose = body.pending_target().unwrap_or(body.exact_pose());
        if object.props.is_rigid() {
            object.kept.velocity = [body.linear_velocity(), body.angular_velocity()];
        }
        space.remove_body(id)
    }

    /// Removes the bodies and joints that have no record, and gives one to each record that has none.
    pub fn reconcile(&mut self, rid: Rid) -> Result<()> {
        let space = self.space_mut(rid)?;
        let joints = space.world.joints().map(|it| it.id());
        for id in joints.filter(|id| !space.joint_owners.contains_key(id)).collect::<Vec<_>>() {
            space.world.remove_joint(id)?;
            space.notes.joints.remove(&id);
        }
        let bodies = space.world.bodies().map(|it| it.id());
        let orphans: Vec<_> = bodies.filter(|&id| space.owner(id).is_none()).collect();
        orphans.into_iter().try_for_each(|id| space.remove_body(id))?;

        for resident in space.residents.values().copied().collect::<Vec<_>>() {
            let object = self.objects.get(resident)?;
            let joints = object.joints.clone();
            if object.id.is_none() {
                self.embody(resident)?;
            }
            joints.into_iter().try_for_each(|joint| self.queue_joint(joint))?;
        }
        Ok(())
    }

    /// Makes a fresh world at tick 0 of the objects as they stand. Its ids follow their names, so it does
    /// not depend on what came and went before.
    pub fn restart(&mut self, rid: Rid, root: Option<InstanceId>, tick_rate: u32) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        let (world, notes) =
            (new_world(&space.notes.field, tick_rate)?, Notes::new(space.notes.field));
        let mut residents = Vec::new();
        for (&entry, &resident) in &space.residents {
            let object = self.objects.get(resident)?;
            residents.push((name_of(node_of(object.instance), root), entry, resident));
        }
        residents.sort();
        for &(.., resident) in &residents {
            let reported = std::mem::take(&mut self.objects.get_mut(resident)?.reported);
            self.leave(resident)?;
            self.objects.get_mut(resident)?.reported = reported;
        }
        let space = self.spaces.get_mut(rid)?;
        space.replace_world(world);
        space.forget_pending();
        (space.notes, space.root) = (notes, root);
        residents.into_iter().try_for_each(|(.., resident)| self.enter(resident, rid))
    }

    /// Has an object outside any space forget where it was, so that no pose is taken for an echo of that.
    pub fn forget_motion(&mut self, rid: Rid) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        (object.kept, object.props.stretch) = (Kept::default(), crate::convert::Matrix::IDENTITY);
        // Its properties are about to be edited, so a body that it adopts must give it its own.
        object.committed = 0;
        Ok(())
    }

    pub fn set_exception(&mut self, rid: Rid, other: Rid, passes: bool) -> Result<()> {
        if self.soft_bodies.contains(other) {
            return Ok(());
        }
        // Nodes still name a body that was freed when they take its exception back.
        if passes {
            self.objects.get(other)?;
        }
        if rid == other {
            return Err(Error::invalid("the excepted body", other, "another than the body itself"));
        }
        self.list_exception(rid, other, passes)?;
        self.commit_exception(rid, other)
    }

    pub(super) fn list_exception(&mut self, rid: Rid, other: Rid, passes: bool) -> Result<()> {
        let note = |list: &mut Vec<Rid>, item: Rid| {
            list.retain(|&it| it != item);
            list.extend(passes.then_some(item));
        };
        note(&mut self.objects.get_mut(rid)?.exceptions, other);
        if let Ok(other) = self.objects.get_mut(other) {
            note(&mut other.excepted_by, rid);
        }
        Ok(())
    }

    fn commit_exception(&mut self, rid: Rid, other_rid: Rid) -> Result<()> {
        let (object, Ok(other)) = (self.objects.get(rid)?, self.objects.get(other_rid)) else {
            return Ok(());
        };
        let passes = object.exceptions.contains(&other_rid) || other.exceptions.contains(&rid);
        match (self.spaces.get_mut(object.space), object.id, other.id) {
            (Ok(space), Some(a), Some(b)) if object.space == other.space && !space.is_muted => {
                Ok(space.world.ignore_pair(a, b, passes)?)
            }
            _ => Ok(()),
        }
    }

    /// The node, or other object, that a body stands for.
    pub fn node_of(&self, space: Rid, id: BodyId) -> Option<InstanceId> {
        let (_, object) = self.object_of(self.space(space).ok()?, id)?;
        InstanceId::try_from_i64(object.instance as i64)
    }
}
