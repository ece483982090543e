//! After a restore or a load, finds the object of each body and the record of each joint.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use godot::prelude::*;
use samestep::{Body, BodyId, JointId};

use super::{Object, Physics, Result, Space};

/// Where the tree and a restored world disagree.
#[derive(Default)]
pub struct Changes {
    /// The nodes that have no body, in the order in which they entered.
    pub vanished: Vec<InstanceId>,
    /// The name of each body that has no node, with the one that it had if that may still exist.
    pub missing: Vec<(String, Option<InstanceId>)>,
}

fn last_part(name: &str) -> Option<&str> {
    name.rsplit('/').next()
}

impl Space {
    /// Drops the edits and the callbacks of the run that was left.
    pub fn forget_pending(&mut self) {
        self.edited.clear();
        self.edited_joints.clear();
        self.due.clear();
        self.crossings.clear();
        self.turntables.clear();
        self.moving.clear();
    }
}

impl Physics {
    /// A body stays with the object that has its id and name. Else it goes back to the one that had it,
    /// or to the first of its name.
    pub fn bind(&mut self, rid: Rid) -> Result<Changes> {
        self.settle_names(rid)?;
        let space = self.spaces.get_mut(rid)?;
        let mut unbound = BTreeMap::new();
        let mut bound = 0;
        for (&entry, &resident) in &space.residents {
            let object = self.objects.get_mut(resident)?;
            let body = object.id.and_then(|id| space.world.body(id).ok());
            if body.is_some_and(|body| body.name() == object.name) {
                bound += 1;
                continue;
            } else if let Some(id) = object.id.take() {
                space.owners[id.index() as usize] = None;
                space.roster += 1;
                object.lose_body();
            }
            unbound.insert(entry, resident);
        }
        let mut orphans: Vec<_> = Vec::new();
        if bound < space.world.bodies().count() {
            orphans
                .extend(space.world.bodies().map(Body::id).filter(|&id| space.owner(id).is_none()));
        }
        self.adopt(rid, &mut orphans, &mut unbound)?;

        let space = self.space(rid)?;
        let node =
            |rid: &Rid| InstanceId::try_from_i64(self.objects.get(*rid).ok()?.instance as i64);
        let missing = |id| {
            Ok((space.world.body(id)?.name().to_owned(), space.past_owners.get(&id).and_then(node)))
        };
        Ok(Changes {
            vanished: unbound.values().filter_map(node).collect(),
            missing: orphans.into_iter().map(missing).collect::<Result<_>>()?,
        })
    }

    /// Leaves the bodies and the objects that find no partner.
    fn adopt(
        &mut self,
        rid: Rid,
        orphans: &mut Vec<BodyId>,
        unbound: &mut BTreeMap<u64, Rid>,
    ) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        let mut pairs = Vec::new();
        orphans.retain(|&id| {
            let name = space.world.body(id).map_or("", Body::name);
            let past = space.past_owners.get(&id).and_then(|&it| self.objects.get(it).ok());
            let past = past.filter(|it| it.space == rid && last_part(&it.name) == last_part(name));
            let found = past.and_then(|object| unbound.remove(&object.entry));
            pairs.extend(found.map(|found| (id, found)));
            found.is_none()
        });
        let is_loaded = !orphans.iter().any(|id| space.past_owners.contains_key(id));
        let mut by_name = BTreeMap::<_, VecDeque<_>>::new();
        for (&entry, &resident) in unbound.iter() {
            // Nodes whose names Godot made up share them. One that was added later is a stranger.
            let Object { name, has_lost_body, .. } = self.objects.get(resident)?;
            if is_loaded || !(*has_lost_body && name.contains('@')) {
                by_name.entry(name.as_str()).or_default().push_back(entry);
            }
        }
        orphans.retain(|&id| {
            let name = space.world.body(id).map_or("", Body::name);
            let found = by_name.get_mut(name).and_then(|it| unbound.remove(&it.pop_front()?));
            pairs.extend(found.map(|found| (id, found)));
            found.is_none()
        });
        for (id, owner) in pairs {
            let object = self.objects.get_mut(owner)?;
            (object.id, object.name) = (Some(id), space.world.body(id)?.name().to_owned());
            space.set_owner(id, Some(owner));
            space.written.insert(id);
        }
        Ok(())
    }

    /// Binds bodies, joints and exceptions, and drops the callbacks of the run that was left.
    /// The bodies were last bound at some count of the roster.
    pub fn bind_all(&mut self, rid: Rid, roster: u64) -> Result<()> {
        let space = self.space_mut(rid)?;
        space.due.clear();
        space.crossings.clear();
        if space.roster != roster {
            self.bind(rid)?;
        }
        self.bind_joints(rid)?;
        self.bind_exceptions(rid)
    }

    /// Takes back the edits of joints that have not reached the world.
    pub fn unedit_joints(&mut self, rid: Rid) -> Result<()> {
        let edited = std::mem::take(&mut self.space_mut(rid)?.edited_joints);
        if edited.is_empty() { Ok(()) } else { self.bind_joints(rid) }
    }

    /// A joint has no name, so it is known by its bodies, its kind and any id that it had. Its parameters are
    /// taken from the notes.
    fn bind_joints(&mut self, rid: Rid) -> Result<()> {
        let old = std::mem::take(&mut self.space_mut(rid)?.joint_owners);
        let space = self.space(rid)?;
        let signature = |id| {
            let def = space.world.joint(id).ok()?.def();
            Some((def.body_a, def.body_b, space.notes.joints.get(&id)?.0))
        };
        let (mut owners, mut seen, mut unbound) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        let residents = space.residents.values().filter_map(|&it| self.objects.get(it).ok());
        for &owner in residents.flat_map(|object| &object.joints).filter(|&&it| seen.insert(it)) {
            let joint = self.joints.get(owner)?;
            let Some((_, a, b)) = self.joint_ends(joint) else { continue };
            let own = Some((a, b, joint.kind as u8));
            let fits = |&id: &JointId| signature(id) == own;
            match joint.placed.map(|(_, id)| id).filter(fits) {
                Some(id) => _ = owners.insert(id, owner),
                None => unbound.push((own, owner, joint.last_id.filter(fits))),
            }
        }
        unbound.retain(|&(_, owner, last_id)| {
            last_id.is_none_or(|id| *owners.entry(id).or_insert(owner) != owner)
        });
        if !unbound.is_empty() {
            let mut orphans = BTreeMap::<_, VecDeque<_>>::new();
            for joint in space.world.joints().filter(|it| !owners.contains_key(&it.id())) {
                orphans.entry(signature(joint.id())).or_default().push_back(joint.id());
            }
            let adopt = |(own, owner, _)| Some((orphans.get_mut(&own)?.pop_front()?, owner));
            owners.extend(unbound.into_iter().filter_map(adopt));
        }

        let space = self.spaces.get_mut(rid)?;
        old.into_values().try_for_each(|it| self.joints.get_mut(it).map(|it| it.placed = None))?;
        for (&id, &owner) in &owners {
            let joint = self.joints.get_mut(owner)?;
            joint.place(rid, id);
            if let Some(noted) = space.notes.joints.get(&id) {
                (_, joint.params, joint.frames) = noted.clone();
            }
            joint.collides = space.world.joint(id)?.def().collide;
        }
        space.joint_owners = owners;
        Ok(())
    }

    /// Makes the lists of exceptions agree with the world, which does not keep who asked for one.
    fn bind_exceptions(&mut self, rid: Rid) -> Result<()> {
        let (space, mut changes) = (self.space(rid)?, Vec::new());
        for &(id, owner) in space.owners.iter().flatten() {
            let object = self.objects.get(owner)?;
            for &other in &object.exceptions {
                let partner = self.objects.get(other).ok().filter(|it| it.space == rid);
                let Some(partner) = partner.and_then(|it| it.id) else { continue };
                changes.extend(
                    (!space.world.is_pair_ignored(id, partner)?).then_some((owner, other, false)),
                );
            }
            let is_unlisted =
                |it: &Rid| !object.exceptions.contains(it) && !object.excepted_by.contains(it);
            let others = space.world.body(id)?.ignored().filter_map(|id| space.owner(id));
            changes.extend(others.filter(is_unlisted).map(|other| (owner, other, true)));
        }
        changes.into_iter().try_for_each(|(a, b, passes)| self.list_exception(a, b, passes))
    }
}
