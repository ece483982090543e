//! Keeps nodes in step with a space. Everything here may run scripts, so it holds no lock while it calls.
//!
//! A tick by hand is [`before_step`], `World::step` and [`after_step`], and ends with [`flush`]. A restore
//! or a load of the world is followed by [`follow`].

use godot::classes::{CollisionObject3D, RigidBody3D};
use godot::prelude::*;
use samestep::World;

use crate::convert::{split, vector3, without_echo};
use crate::physics::{self, Changes, Error, Notes, Physics, Placing, Result, Rewinding, Space};
use crate::server::body_state;

/// Whether nodes emit signals as their contacts and overlaps are corrected.
#[derive(Clone, Copy, PartialEq)]
pub enum Signals {
    Blocked,
    Emitted,
}

/// Has the moves of nodes, which Godot would pass on at the end of the frame, reach the space now.
///
/// Godot does not tell which nodes have moved, so each must be asked.
fn pull_transforms(space: Rid) {
    let Ok(mut nodes) = physics::with(|physics| physics.take_nodes(space)) else { return };
    for node in nodes.1.iter_mut().filter(|node| node.is_instance_valid()) {
        node.force_update_transform();
    }
    _ = physics::with(|physics| physics.keep_nodes(space, nodes));
}

/// Runs something with a flag of the space set.
fn during(space: Rid, flag: fn(&mut Space) -> &mut bool, work: impl FnOnce()) {
    let set = |value| {
        physics::with(|it| it.space_mut(space).is_ok_and(|it| std::mem::replace(flag(it), value)))
    };
    let before = set(true);
    work();
    set(before);
}

/// Runs something during which nothing reaches the world.
fn muted(space: Rid, work: impl FnOnce()) {
    during(space, |it| &mut it.is_busy, || during(space, |it| &mut it.is_muted, work));
}

/// Calls something on behalf of an object's node.
#[inline]
fn tell(object: Rid, signals: Signals, call: impl FnOnce()) {
    let node = (signals == Signals::Blocked).then(|| physics::with(|it| it.node(object)));
    silently(node.flatten(), call);
}

#[inline]
fn silently(node: Option<Gd<CollisionObject3D>>, call: impl FnOnce()) {
    let mut node = node.filter(|it| it.is_instance_valid() && !it.is_blocking_signals());
    node.iter_mut().for_each(|node| node.set_block_signals(true));
    call();
    node.iter_mut().filter(|it| it.is_instance_valid()).for_each(|it| it.set_block_signals(false));
}

/// Makes the callbacks that are due: of bodies, and then of areas, each in id order.
pub fn deliver(space: Rid, signals: Signals) {
    let work = || {
        sync_bodies(space, signals);
        report_areas(space, signals);
    };
    during(space, |it| &mut it.is_busy, work);
}

fn sync_bodies(space: Rid, signals: Signals) {
    let (shared, outer) = physics::with(|physics| (body_state::shared(physics), physics.syncing));
    let next = |physics: &mut Physics| {
        let (body, hooks, shares) = physics.next_due(space)?;
        let own =
            if shares { None } else { Some(body_state::of(physics, body).ok()?.to_variant()) };
        Some((body, hooks, own))
    };
    while let Some((body, hooks, own)) = physics::with(next) {
        let state = std::slice::from_ref(own.as_ref().unwrap_or(&shared));
        tell(body, signals, || {
            match &hooks.integrate {
                Some((call, data)) if data.is_nil() => _ = call.call(state),
                Some((call, data)) => _ = call.call(&[state[0].clone(), data.clone()]),
                None => {}
            }
            hooks.sync.iter().for_each(|call| _ = call.call(state));
        });
    }
    // A signal of one space may have stepped another.
    physics::with(|physics| physics.syncing = outer);
}

fn report_areas(space: Rid, signals: Signals) {
    for area in physics::with(|physics| physics.take_stale_areas(space).unwrap_or_default()) {
        let calls = physics::run(|physics| physics.area_reports(area));
        if !calls.is_empty() {
            tell(area, signals, || calls.iter().for_each(|(call, with)| _ = call.call(with)));
        }
    }
    _ = physics::with(|physics| physics.end_reports(space));
}

impl Placing {
    /// Under a parent that is moved or turned, no pose can be set exactly, and setting it again and again
    /// would make the node drift.
    fn is_needed(&self) -> bool {
        let now = self.node.get_global_transform();
        let is_echo = || {
            let ((pose, stretch), (wanted, own)) = (split(now)?, split(self.transform)?);
            Some(without_echo(pose, wanted.into()) == wanted.into() && stretch.is_near(own))
        };
        let is_exact = self.is_rigid || now == self.node.get_transform();
        now != self.transform && (is_exact || is_echo() != Some(true))
    }

    fn apply(mut self) {
        let rigid = self.node.clone().try_cast::<RigidBody3D>().ok();
        if (rigid.is_some() || !self.is_synced) && self.is_needed() {
            self.node.set_global_transform(self.transform);
            self.node.force_update_transform();
        }
        let Some(mut rigid) = rigid else { return };
        let Self { velocity: [linear, angular], is_asleep, .. } = self;
        rigid.set_linear_velocity(vector3(linear));
        rigid.set_angular_velocity(vector3(angular));
        if rigid.is_sleeping() != is_asleep {
            rigid.set_sleeping(is_asleep);
            rigid.emit_signal("sleeping_state_changed", &[]);
        }
    }
}

/// The space must be muted.
fn place(space: Rid, placings: Vec<Placing>, signals: Signals) {
    for placing in placings {
        if placing.node.is_instance_valid() && placing.node.is_inside_tree() {
            let node = (signals == Signals::Blocked).then(|| placing.node.clone());
            silently(node, || placing.apply());
        }
    }
    physics::run(|physics| physics.end_placings(space));
}

impl Rewinding {
    fn apply(mut self) {
        let from = self.from.for_node();
        for (name, value) in self.to.for_node().into_iter().filter(|it| !from.contains(it)) {
            self.node.set(name, &value);
        }
        for &index in self.from.disabled.iter().chain(&self.to.disabled) {
            let owner = self.node.shape_find_owner(index as i32);
            if let Some(mut shape) = self.node.shape_owner_get_owner(owner) {
                shape.set("disabled", &self.to.disabled.contains(&index).to_variant());
            }
        }
    }
}

/// Takes properties back to those in the notes. The space must be muted.
fn rewind(space: Rid, signals: Signals) {
    for rewinding in physics::run(|physics| physics.rewind_props(space)) {
        if rewinding.node.is_instance_valid() {
            let node = (signals == Signals::Blocked).then(|| rewinding.node.clone());
            silently(node, || rewinding.apply());
        }
    }
    // The nodes' setters have echoed those properties, and some have side effects.
    if physics::run(|physics| physics.has_edits(space)) {
        physics::run(|physics| physics.rewind_props(space).map(drop));
    }
}

/// Fails within a callback of the space, where its world must not be stepped or replaced.
pub fn check_idle(space: Rid) -> Result<()> {
    if physics::with(|physics| physics.space(space).map(|it| it.is_busy))? {
        return Err(Error::Refused(
            "this cannot be done within a physics callback or signal".into(),
        ));
    }
    Ok(())
}

/// Exchanges the space's world with another, for a while. No script may run until it is back.
pub fn swap_world(space: Rid, world: &mut World) {
    physics::run(|physics| physics.space_mut(space).map(|it| std::mem::swap(&mut it.world, world)));
}

pub fn notes(space: Rid) -> Vec<u8> {
    physics::run(|physics| Ok(physics.space(space)?.notes.to_bytes()))
}

pub fn before_step(space: Rid) {
    flush(space);
    physics::run(|physics| physics.before_step(space));
}

pub fn after_step(space: Rid) {
    physics::run(|physics| physics.after_step(space));
    deliver(space, Signals::Emitted);
}

/// Takes every edit into the world, and has the nodes show exactly what it then holds. They read as they
/// would after a restore to this moment.
pub fn flush(space: Rid) {
    physics::run(|physics| physics.settle_names(space));
    pull_transforms(space);
    if physics::run(|physics| physics.commit(space).and_then(|()| physics.has_news(space))) {
        deliver(space, Signals::Emitted);
        pull_transforms(space);
        physics::run(|physics| physics.commit(space));
    }
    let placings = physics::run(|physics| physics.take_placings(space));
    muted(space, || place(space, placings, Signals::Emitted));
}

/// While a space is sealed, nothing that nodes or scripts do reaches its world. Unsealing takes it all back.
pub fn seal(space: Rid, is_sealed: bool) {
    if !is_sealed {
        muted(space, || {
            pull_transforms(space);
            if physics::run(|physics| physics.has_edits(space)) {
                rewind(space, Signals::Blocked);
            }
            physics::run(|physics| physics.unedit_joints(space));
            let placings = physics::run(|physics| physics.take_placings(space));
            place(space, placings, Signals::Blocked);
        });
    }
    physics::run(|physics| {
        physics.space_mut(space).map(|it| (it.is_sealed, it.is_muted) = (is_sealed, is_sealed))
    });
}

/// Starts a fresh world at tick 0 from the nodes as they stand, and names its bodies from `root`.
pub fn restart(space: Rid, root: Option<Gd<Node>>, tick_rate: u32) {
    pull_transforms(space);
    physics::run(|physics| physics.restart(space, root.map(|it| it.instance_id()), tick_rate));
    flush(space);
}

/// Brings the nodes into line with a world that was restored or replaced, and with the notes of that time.
///
/// `rearrange` may add and remove nodes. One that it adds takes over the body of its name.
pub fn follow(space: Rid, notes: &[u8], signals: Signals, rearrange: impl FnOnce(Changes)) {
    muted(space, || {
        let (changes, roster) = physics::run(|physics| {
            physics.space_mut(space)?.notes = Notes::from_bytes(notes)?;
            Ok((physics.bind(space)?, physics.space(space)?.roster))
        });
        rearrange(changes);
        physics::run(|physics| physics.bind_all(space, roster));
        pull_transforms(space);
        rewind(space, signals);
        let placings = physics::run(|physics| {
            physics.queue_differences(space).and_then(|()| physics.take_placings(space))
        });
        // Parents that are rigid move in their callbacks, and their children must not be placed before.
        deliver(space, signals);
        place(space, placings, signals);
        physics::run(|physics| physics.space_mut(space).map(Space::forget_pending));
    });
}
