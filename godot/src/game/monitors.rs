//! Takes history out of the order in which areas and bodies tell of what they touch.
//!
//! Godot keeps what a node touches in the order in which it was met. That is the order of
//! `get_overlapping_bodies`, of `get_colliding_bodies` and of some signals, and a restore or a late join
//! would change it. The server's own order follows from the world alone, so each tick begins with that.

use godot::classes::{Area3D, CollisionObject3D, RigidBody3D};
use godot::prelude::*;

use super::part::Part;
use crate::physics;

/// Whether a node lists what it touches in another order than the server does.
pub fn is_out_of_order(part: &Part) -> bool {
    let Some(rid) = part.rid else { return false };
    let canonical = physics::run(|physics| physics.touched_instances(rid));
    if canonical.len() < 2 {
        return false;
    }
    let mut listed = Vec::new();
    if let Some(area) = part.as_a::<Area3D>().filter(|area| area.is_monitoring()) {
        listed.extend(area.get_overlapping_bodies().iter_shared().map(|it| it.instance_id()));
        listed.extend(area.get_overlapping_areas().iter_shared().map(|it| it.instance_id()));
    } else if let Some(body) =
        part.as_a::<RigidBody3D>().filter(|it| it.is_contact_monitor_enabled())
    {
        listed.extend(body.get_colliding_bodies().iter_shared().map(|it| it.instance_id()));
    }
    let mut canonical = canonical.into_iter();
    !listed.into_iter().all(|id| canonical.any(|it| it == id.to_i64().cast_unsigned()))
}

/// Has a node forget what it touches. The server must be following a restore, and then tells it again.
pub fn forget(part: &Part) {
    part.node.clone().set_block_signals(true);
    if let Some(mut area) = part.as_a::<Area3D>() {
        area.set_monitoring(false);
        area.set_monitoring(true);
    } else if let Some(rid) = part.rid {
        forget_contacts(&part.node);
        // A write, even of nothing, makes it due for a callback.
        physics::run(|physics| physics.write(rid, |_| Ok(())));
    }
    part.node.clone().set_block_signals(false);
}

/// An area forgets by itself when it leaves the tree. A rigid body would go on signalling from there.
pub fn forget_contacts(node: &Gd<Node>) {
    let body = node.clone().try_cast::<RigidBody3D>().ok();
    if let Some(mut body) = body.filter(|body| body.is_contact_monitor_enabled()) {
        body.set_contact_monitor(false);
        body.set_contact_monitor(true);
    }
}

/// `top`, and the bodies and areas under it.
pub fn with_objects(top: &Gd<Node>) -> Vec<Gd<Node>> {
    let inner = top.find_children_ex("*").type_("CollisionObject3D").owned(false).done();
    inner.iter_shared().chain([top.clone()]).collect()
}

/// Puts those who will signal that `top` leaves the tree in the order of their paths.
pub fn sort_watchers(top: &Gd<Node>) {
    const SIGNAL: &str = "tree_exiting";
    for mut node in with_objects(top) {
        let watcher = |connection: VarDictionary| {
            let callable = connection.at("callable").to::<Callable>();
            let watcher = callable.object()?.try_cast::<CollisionObject3D>().ok()?;
            let is_godots = watcher.is_inside_tree() && connection.at("flags").to::<i64>() == 0;
            is_godots.then(|| (top.get_path_to(&watcher).to_string(), callable))
        };
        let connections = node.get_signal_connection_list(SIGNAL);
        let mut watchers: Vec<_> = connections.iter_shared().filter_map(watcher).collect();
        watchers.sort_by(|a, b| a.0.cmp(&b.0));
        for (_, callable) in watchers {
            node.disconnect(SIGNAL, &callable);
            node.connect(SIGNAL, &callable);
        }
    }
}
