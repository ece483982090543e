//! What the rules ask for.

use std::rc::Weak;

use godot::prelude::*;

use super::{Phase, Stage};
use crate::driver;
use crate::game::part::Part;
use crate::game::roster::take_out;
use crate::game::{Result, ensure, monitors};

/// What the script has asked for in this tick.
#[derive(Default)]
pub(super) struct Orders {
    pub events: Vec<Vec<u8>>,
    pub despawns: Vec<Gd<Node>>,
    pub is_still: bool,
    /// The first node that was added behind the match's back.
    pub intruder: Option<StringName>,
}

impl Stage {
    /// A callable for `SceneTree.node_added`.
    pub fn sentry(stage: Weak<Self>) -> Callable {
        Callable::from_fn("watch for nodes that a tick adds", move |arguments| {
            let ruling = stage.upgrade().filter(|stage| stage.phase.get() == Phase::Ruling);
            let node = arguments.first().and_then(|node| node.try_to::<Gd<Node>>().ok());
            if let Some((stage, node)) = ruling.zip(node)
                && stage.root.is_ancestor_of(&node)
                && Part::is_needed(&node)
            {
                stage.orders.borrow_mut().intruder.get_or_insert(node.get_name());
            }
        })
    }

    /// False where the call is to be dropped in silence.
    fn permits(&self, call: &str) -> Result<bool> {
        let phase = self.phase.get();
        ensure!(phase != Phase::Between, "{}", outside_the_rules(call));
        ensure!(phase != Phase::Spawning, "call {call} after spawn, not in the new node's _ready");
        Ok(phase == Phase::Ruling)
    }

    pub fn emit_event(&self, event: &Variant) -> Result<()> {
        if self.permits("emit_event")? {
            let event = self.pack(event).map_err(|cause| format!("the event: {cause}"))?;
            self.orders.borrow_mut().events.push(event);
        }
        Ok(())
    }

    pub fn hold_still(&self) -> Result<()> {
        self.orders.borrow_mut().is_still |= self.permits("hold_still")?;
        Ok(())
    }

    pub fn spawn(
        &self,
        scene: &Gd<PackedScene>,
        at: Transform3D,
        name: String,
    ) -> Result<Option<Gd<Node>>> {
        let spawn = || {
            // A respawn takes the name of a node whose despawn is still waiting.
            let is_namesake =
                |it: &Gd<Node>| it.is_instance_valid() && it.get_name() == name.as_str();
            let is_taken = self.orders.borrow().despawns.iter().any(is_namesake);
            if is_taken && driver::check_idle(self.space).is_ok() {
                self.remove_despawned();
            }
            let mut roster =
                self.roster.try_borrow_mut().map_err(|_| outside_the_rules("spawn"))?;
            self.during(Phase::Spawning, || roster.spawn(scene, at, name, &self.codec))
        };
        self.permits("spawn")?.then(spawn).transpose()
    }

    pub fn despawn(&self, node: Gd<Node>) -> Result<()> {
        if self.permits("despawn")? {
            ensure!(
                self.roster.borrow().can_despawn(&node),
                "{} is neither in the match's scene nor the root of a spawned one",
                node.get_name()
            );
            // The state will name it, so it must have a path that all peers share.
            self.codec.encode(&node.to_variant())?;
            self.orders.borrow_mut().despawns.push(node);
        }
        Ok(())
    }

    /// Godot forbids removing a node within its own signal, so despawns wait for this. Each may set
    /// off signals that ask for more.
    pub(super) fn remove_despawned(&self) {
        loop {
            let nodes = std::mem::take(&mut self.orders.borrow_mut().despawns);
            if nodes.is_empty() {
                return;
            }
            for node in nodes {
                if node.is_instance_valid() && self.root.is_ancestor_of(&node) {
                    self.roster.borrow_mut().dismiss(&node, self.tick.get());
                    monitors::sort_watchers(&node);
                    take_out(&node);
                }
            }
        }
    }
}

pub fn outside_the_rules(call: &str) -> String {
    format!("{call} is for the rules: call it in _start, _advance, _after_step or _apply_command")
}
