//! Which nodes are in a match. That is state, so a restore adds and removes them.
//!
//! A node that leaves the tree waits in *limbo* for as long as a rollback could bring it back. So a
//! spawn that is simulated ten times makes one node, and whatever it shows or plays goes on.

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use serde::{Deserialize, Serialize};

use super::actor::{Actor, Spawn};
use super::part::{Part, Properties};
use super::value::Codec;
use super::{Result, ensure, monitors};

/// It bounds the nodes that another machine's state can have this one make.
const MAX_SPAWNED: usize = 1 << 16;

/// All of a match's state that is in nodes.
#[derive(Default, Serialize, Deserialize)]
pub struct Cast {
    /// In tree order.
    spawned: Vec<Spawn>,
    /// How many have been numbered, by the name of their scene's root.
    numbered: BTreeMap<String, u64>,
    /// Nodes of the match's own scene, in the order in which they went.
    despawned: Vec<String>,
    nodes: BTreeMap<String, Properties>,
}

/// A node of the match's own scene that is out of the tree. It is kept for the next match.
struct Absentee {
    path: String,
    node: Gd<Node>,
    parent: Gd<Node>,
    index: i32,
}

pub struct Roster {
    root: Gd<Node>,
    spawnable: Vec<Gd<PackedScene>>,
    scene: Vec<Part>,
    absentees: Vec<Absentee>,
    actors: Vec<Actor>,
    numbered: BTreeMap<String, u64>,
    /// Each with the tick after which no rollback can need it.
    limbo: Vec<(u64, Actor)>,
}

impl Roster {
    pub fn new(root: Gd<Node>, spawnable: Vec<Gd<PackedScene>>) -> Result<Self> {
        let scene = Part::collect(&root, ".")?;
        let (absentees, actors, numbered, limbo) = Default::default();
        Ok(Self { root, spawnable, scene, absentees, actors, numbered, limbo })
    }

    fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.scene.iter().chain(self.actors.iter().flat_map(|actor| &actor.parts))
    }

    /// Those that are in the tree, with parents before their children.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        let are_all_here = self.absentees.is_empty();
        let is_here = move |node: &Gd<Node>| are_all_here || node.is_inside_tree();
        self.all_parts().filter(move |it| it.node.is_instance_valid() && is_here(&it.node))
    }

    /// Finds a node that went behind the match's back, which no rollback could undo.
    fn check(&self) -> Result<()> {
        let gone = |path| format!("{path} was freed or left the tree in a match; use despawn");
        if let Some(it) = self.absentees.iter().find(|it| !it.node.is_instance_valid()) {
            return Err(gone(&it.path));
        }
        let is_absent = |node: &Gd<Node>| {
            self.absentees.iter().any(|it| it.node == *node || it.node.is_ancestor_of(node))
        };
        let is_lost = |Part { node, .. }: &&Part| {
            !node.is_instance_valid() || !(node.is_inside_tree() || is_absent(node))
        };
        self.all_parts().find(is_lost).map_or(Ok(()), |part| Err(gone(&part.path)))
    }

    pub fn read(&self, codec: &Codec) -> Result<Cast> {
        self.check()?;
        let mut nodes = BTreeMap::new();
        for part in self.parts() {
            part.check_mode()?;
            let properties = Some(part.read(codec)?).filter(|it| !it.is_empty());
            nodes.extend(properties.map(|it| (part.path.clone(), it)));
        }
        Ok(Cast {
            spawned: self.actors.iter().map(|actor| actor.spawn.clone()).collect(),
            numbered: self.numbered.clone(),
            despawned: self.absentees.iter().map(|it| it.path.clone()).collect(),
            nodes,
        })
    }

    /// Refuses a cast that this match could not have written.
    pub fn validate(&self, cast: &Cast) -> Result<()> {
        let scenes = self.spawnable.len();
        ensure!(
            cast.spawned.iter().all(|it| it.scene < scenes),
            "the state is of a match with other spawnable scenes"
        );
        ensure!(
            cast.spawned.len() <= MAX_SPAWNED,
            "the state has over {MAX_SPAWNED} spawned nodes"
        );
        let mut names = BTreeSet::new();
        cast.spawned.iter().try_for_each(|Spawn { name, .. }| {
            ensure!(names.insert(name), "the state has two nodes named {name}");
            check_name(name)
        })
    }

    /// Gives the nodes that are here their state in `cast`.
    pub fn write(&self, cast: &Cast, codec: &Codec) -> Result<()> {
        let none = Properties::new();
        self.parts().try_for_each(|it| it.write(cast.nodes.get(&it.path).unwrap_or(&none), codec))
    }

    /// Adds and removes nodes until those of `cast` are here.
    pub fn gather(&mut self, cast: &Cast, codec: &Codec) -> Result<()> {
        self.check()?;
        self.numbered.clone_from(&cast.numbered);
        if self.actors.iter().map(|it| &it.spawn).eq(&cast.spawned)
            && self.absentees.iter().map(|it| &it.path).eq(&cast.despawned)
        {
            return Ok(());
        }
        // An area signals at once when a body in it leaves the tree, and this is no event of the game.
        let monitors: Vec<_> = self.parts().filter_map(Part::as_a::<CollisionObject3D>).collect();
        let hush = |hushed| monitors.iter().for_each(|it| it.clone().set_block_signals(hushed));
        hush(true);
        let gathered = self.gather_nodes(cast, codec);
        hush(false);
        gathered
    }

    fn gather_nodes(&mut self, cast: &Cast, codec: &Codec) -> Result<()> {
        let wanted: BTreeMap<_, _> = cast.spawned.iter().map(|it| (&it.name, it)).collect();
        let mut staying = BTreeMap::new();
        for actor in std::mem::take(&mut self.actors) {
            if wanted.get(&actor.spawn.name) == Some(&&actor.spawn) {
                staying.insert(actor.spawn.name.clone(), actor);
            } else {
                take_out(actor.node());
                self.limbo.push((0, actor));
            }
        }
        let gathered = self.gather_scene(&cast.despawned).and_then(|()| {
            cast.spawned.iter().try_for_each(|spawn| {
                let actor = match staying.remove(&spawn.name) {
                    Some(actor) => actor,
                    None => self.enter(spawn.clone(), codec)?,
                };
                // Rules that walk the tree or a group must meet the nodes in the same order everywhere.
                self.root.move_child(actor.node(), -1);
                self.actors.push(actor);
                Ok(())
            })
        });
        self.actors.extend(staying.into_values());
        gathered
    }

    /// Nodes come back in the reverse of the order in which they went, and so each to its old index.
    fn gather_scene(&mut self, despawned: &[String]) -> Result<()> {
        let kept = self.absentees.iter().zip(despawned).take_while(|(a, b)| a.path == **b).count();
        for Absentee { node, mut parent, index, .. } in self.absentees.drain(kept..).rev() {
            node.clone().set_block_signals(false);
            parent.add_child(&node);
            let last = parent.get_child_count() - 1;
            parent.move_child(&node, index.min(last));
        }
        for path in &despawned[kept..] {
            let node = self.root.get_node_or_null(path.as_str());
            let node = node.filter(|node| self.root.is_ancestor_of(node));
            let node = node.ok_or_else(|| format!("the state is of a scene that has a {path}"))?;
            self.excuse(&node);
            take_out(&node);
        }
        Ok(())
    }

    fn excuse(&mut self, node: &Gd<Node>) {
        let (path, index) = (self.root.get_path_to(node).to_string(), node.get_index());
        let absentee = |parent| Absentee { path, node: node.clone(), parent, index };
        self.absentees.extend(node.get_parent().map(absentee));
    }

    /// Without a name, the node is numbered after its scene's root.
    pub fn spawn(
        &mut self,
        scene: &Gd<PackedScene>,
        at: Transform3D,
        mut name: String,
        codec: &Codec,
    ) -> Result<Gd<Node>> {
        let index = self.spawnable.iter().position(|it| it == scene);
        let index =
            index.ok_or_else(|| format!("add the scene \"{}\" to spawnable", scene.get_path()))?;
        ensure!(at.is_finite(), "the transform {at} of a spawn is not finite");
        ensure!(self.actors.len() < MAX_SPAWNED, "a match holds {MAX_SPAWNED} spawned nodes");
        if name.is_empty() {
            let state = scene.get_state().filter(|state| state.get_node_count() > 0);
            let stem = state.map(|state| state.get_node_name(0)).unwrap_or_default();
            let number = self.numbered.entry(stem.to_string()).or_default();
            *number = number.wrapping_add(1);
            name = format!("{stem}#{number}");
        }
        check_name(&name)?;
        let actor = self.enter(Spawn::new(name, index, at), codec)?;
        let node = actor.node().clone();
        self.actors.push(actor);
        Ok(node)
    }

    /// Puts a scene in the tree: the one that was there before, if it is in limbo.
    fn enter(&mut self, spawn: Spawn, codec: &Codec) -> Result<Actor> {
        let name = spawn.name.as_str();
        ensure!(!self.root.has_node(name), "the match has a node named {name} already");
        let waiting = self.limbo.iter().position(|(_, actor)| actor.can_play(&spawn));
        if let Some(index) = waiting {
            let (_, mut actor) = self.limbo.remove(index);
            actor.parts.iter().for_each(|part| part.node.clone().set_block_signals(false));
            return actor.revive(spawn, &mut self.root, codec).map(|()| actor);
        }
        let node = self.spawnable[spawn.scene].instantiate();
        let node = node.ok_or_else(|| format!("the scene of {name} cannot be instantiated"))?;
        Actor::new(node.clone(), spawn, &mut self.root, codec).inspect_err(|_| node.free())
    }

    /// Whether it is a spawned scene's root, or a node of the match's own scene.
    pub fn can_despawn(&self, node: &Gd<Node>) -> bool {
        let is_inside = |actor: &Actor| actor.node().is_ancestor_of(node);
        self.root.is_ancestor_of(node) && !self.actors.iter().any(is_inside)
    }

    /// Notes that a node goes at `tick`. The caller takes it out, since that may run the script.
    pub fn dismiss(&mut self, node: &Gd<Node>, tick: u64) {
        match self.actors.iter().position(|actor| actor.node() == node) {
            Some(index) => self.limbo.push((tick, self.actors.remove(index))),
            None => self.excuse(node),
        }
    }

    /// The spawned nodes that are new since the last call.
    pub fn take_newcomers(&mut self) -> Vec<Gd<Node>> {
        let new = |actor: &&mut Actor| !actor.is_announced;
        let announce = |actor: &mut Actor| {
            actor.is_announced = true;
            actor.node().clone()
        };
        self.actors.iter_mut().filter(new).map(announce).collect()
    }

    /// Frees the nodes that only a rollback to before `final_tick` could need.
    pub fn release(&mut self, final_tick: u64) {
        let done = self.limbo.extract_if(.., |(tick, _)| *tick <= final_tick);
        done.for_each(|(_, actor)| free(actor.node()));
    }
}

impl Drop for Roster {
    fn drop(&mut self) {
        self.release(u64::MAX);
        self.absentees.iter().for_each(|it| free(&it.node));
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_valid = !name.is_empty() && !name.contains(['.', ':', '@', '/', '"', '%', '\0']);
    ensure!(is_valid, "{name:?} is no name for a node, which has none of . : @ / \" %");
    Ok(())
}

pub fn take_out(node: &Gd<Node>) {
    // Those who watch this node must hear that it leaves the tree.
    node.clone().set_block_signals(false);
    if let Some(mut parent) = node.get_parent() {
        parent.remove_child(node);
    }
    monitors::with_objects(node).iter().for_each(monitors::forget_contacts);
}

fn free(node: &Gd<Node>) {
    if node.is_instance_valid() {
        node.clone().queue_free();
    }
}
