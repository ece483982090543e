//! A spawned scene, which can be born again when its spawn is simulated again.
//!
//! It must then be exactly what a new instance would be. So its state at birth is kept, and put back.
//! That cannot stand in for a `_ready` that changes state, perhaps by where the node is. Such a scene
//! is instantiated each time.

use ciborium::Value;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CollisionObject3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use serde::{Deserialize, Serialize};

use super::Result;
use super::part::{Part, Properties, stored_properties, unheard};
use super::value::Codec;
use crate::physics;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Spawn {
    pub name: String,
    /// Among the spawnable ones.
    pub scene: usize,
    /// Its first transform, as the bytes of its columns. Every tick writes it, and numbers would take far longer.
    at: Value,
}

pub struct Actor {
    pub spawn: Spawn,
    /// Its root is the first.
    pub parts: Vec<Part>,
    pub is_announced: bool,
    birth: Option<Birth>,
}

#[derive(PartialEq)]
struct Birth {
    /// Of each part.
    named: Vec<Properties>,
    /// The properties of its bodies, shapes and joints.
    physics: Vec<(Gd<Node>, StringName, Variant)>,
    /// Of each rigid body, in the server, which alone knows of an impulse.
    velocities: Vec<(Rid, BodyState, Variant)>,
    /// Of each body and area.
    exceptions: Vec<(Rid, Vec<Rid>)>,
}

impl Spawn {
    pub fn new(name: String, scene: usize, at: Transform3D) -> Self {
        let [x, y, z] = at.basis.to_cols();
        let bytes = [x, y, z, at.origin].map(|column| column.to_array().map(f32::to_le_bytes));
        Self { name, scene, at: bytes.as_flattened().as_flattened().into() }
    }

    /// The identity, if the bytes are another machine's and no transform.
    fn transform(&self) -> Transform3D {
        let (words, _) = self.at.as_bytes().map_or(&[][..], Vec::as_slice).as_chunks();
        let &[x, y, z, origin] = words.as_chunks().0 else { return Transform3D::IDENTITY };
        let column = |words: [[u8; 4]; 3]| Vector3::from_array(words.map(f32::from_le_bytes));
        Transform3D::from_cols(column(x), column(y), column(z), column(origin))
    }
}

impl Actor {
    pub fn new(
        mut node: Gd<Node>,
        spawn: Spawn,
        root: &mut Gd<Node>,
        codec: &Codec,
    ) -> Result<Self> {
        node.set_name(spawn.name.as_str());
        if let Ok(mut node) = node.clone().try_cast::<Node3D>() {
            node.set_transform(spawn.transform());
        }
        let unborn = Part::collect(&node, &spawn.name)?;
        let before = Birth::of(&unborn, codec)?;
        root.add_child(&node);
        let parts = Part::collect(&node, &spawn.name)?;
        let is_in_place = parts.iter().map(|it| it.home).eq(unborn.iter().map(|it| it.home));
        let birth = (is_in_place && Birth::of(&parts, codec)? == before).then_some(before);
        Ok(Self { spawn, parts, birth, is_announced: false })
    }

    pub fn node(&self) -> &Gd<Node> {
        &self.parts[0].node
    }

    pub fn can_play(&self, spawn: &Spawn) -> bool {
        let is_whole = |birth: &Birth| birth.physics.iter().all(|it| it.0.is_instance_valid());
        (&self.spawn.name, self.spawn.scene) == (&spawn.name, spawn.scene)
            && self.birth.as_ref().is_some_and(is_whole)
            && self.parts.iter().all(|part| part.node.is_instance_valid())
    }

    /// Makes it what a new instance of its scene would be, and adds it.
    pub fn revive(&mut self, spawn: Spawn, root: &mut Gd<Node>, codec: &Codec) -> Result<()> {
        self.parts[0].home = self.parts[0].home.map(|_| spawn.transform());
        self.spawn = spawn;
        for part in &self.parts {
            if let Some((mut node, home)) = part.as_a::<Node3D>().zip(part.home) {
                unheard(&mut node, |node| node.set_transform(home));
            }
        }
        self.birth.iter().for_each(Birth::put_back_physics);
        root.add_child(self.node());
        let named = self.birth.iter().flat_map(|birth| &birth.named);
        self.parts.iter().zip(named).try_for_each(|(part, named)| part.write(named, codec))
    }
}

impl Birth {
    fn of(parts: &[Part], codec: &Codec) -> Result<Self> {
        let objects = || parts.iter().filter_map(Part::as_a::<CollisionObject3D>);
        let stored = |Part { node, .. }: &Part| {
            let entry = |name: StringName| (node.clone(), name.clone(), node.get(&name));
            stored_properties(node).into_iter().map(entry).collect::<Vec<_>>()
        };
        let rigid = parts.iter().filter_map(Part::as_a::<RigidBody3D>).map(|body| body.get_rid());
        let velocities = |rid| {
            let state = |kind| (rid, kind, PhysicsServer3D::singleton().body_get_state(rid, kind));
            [BodyState::LINEAR_VELOCITY, BodyState::ANGULAR_VELOCITY].map(state)
        };
        Ok(Self {
            named: parts.iter().map(|part| part.read(codec)).collect::<Result<_>>()?,
            physics: parts.iter().flat_map(stored).collect(),
            velocities: rigid.flat_map(velocities).collect(),
            exceptions: objects().map(|it| (it.get_rid(), exceptions(it.get_rid()))).collect(),
        })
    }

    fn put_back_physics(&self) {
        for &(rid, _) in &self.exceptions {
            physics::run(|physics| physics.forget_motion(rid));
        }
        for (node, name, value) in self.physics.iter().filter(|it| it.0.get(&it.1) != it.2) {
            node.clone().set(name, value);
        }
        for (rid, kind, value) in &self.velocities {
            PhysicsServer3D::singleton().body_set_state(*rid, *kind, value);
        }
        for (rid, first) in &self.exceptions {
            for other in exceptions(*rid).into_iter().filter(|other| !first.contains(other)) {
                PhysicsServer3D::singleton().body_remove_collision_exception(*rid, other);
            }
        }
    }
}

fn exceptions(rid: Rid) -> Vec<Rid> {
    physics::run(|physics| Ok(physics.objects.get(rid)?.exceptions.clone()))
}
