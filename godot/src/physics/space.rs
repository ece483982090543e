//! A world, and which of Godot's objects its bodies and joints stand for.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Weak};

use godot::classes::{CollisionObject3D, Engine, PhysicsDirectSpaceState3D};
use godot::prelude::*;
use samestep::{BodyId, Checkpoint, ExactPose, JointId, Settings, World};

use super::error::BOUNDS;
use super::field::Field;
use super::overlaps::Crossing;
use super::{Notes, Physics, Result};

pub struct Space {
    pub world: World,
    pub notes: Notes,
    /// Whether Godot steps it.
    pub is_active: bool,
    /// While nodes are being brought into line with the world, nothing that they do reaches it.
    pub is_muted: bool,
    /// It is muted between the ticks of a match.
    pub is_sealed: bool,
    /// Callbacks are running, so it cannot be stepped or restored.
    pub is_busy: bool,
    /// The node from which bodies are named, if not the viewport.
    pub root: Option<InstanceId>,
    pub state: Option<Gd<PhysicsDirectSpaceState3D>>,
    pub debug_contacts: usize,
    /// The checkpoints that scripts hold, oldest first.
    pub(super) held: VecDeque<Weak<Checkpoint>>,

    /// Its objects, in the order in which they entered. After a restore some may have no body.
    pub(super) residents: BTreeMap<u64, Rid>,
    /// Those whose nodes have only just entered, and may still be named.
    pub(super) unnamed: Vec<Rid>,
    /// Counts the changes of those and of their bodies.
    pub roster: u64,
    /// Their nodes, as they were at some count.
    pub(super) nodes: Option<(u64, Vec<Gd<CollisionObject3D>>)>,
    /// By body index.
    pub(super) owners: Vec<Option<(BodyId, Rid)>>,
    /// Who had the bodies that a restore may bring back.
    pub(super) past_owners: BTreeMap<BodyId, Rid>,
    pub(super) joint_owners: BTreeMap<JointId, Rid>,

    /// Bodies and joints with edits that have yet to reach the world.
    pub(super) edited: BTreeSet<BodyId>,
    pub(super) edited_joints: Vec<Rid>,
    /// Bodies whose nodes were written to, and may not show exactly what the world holds.
    pub(super) written: BTreeSet<BodyId>,

    /// The bodies that were awake as the step began, and the poses of the turntables among them.
    pub(super) moving: Vec<BodyId>,
    pub(super) turntables: Vec<(BodyId, ExactPose)>,
    /// Time that is too short for a tick, in seconds.
    pub(super) owed: f32,

    /// What is due to nodes: the bodies to synchronize, and the areas whose overlaps may have changed.
    pub(super) due: VecDeque<Rid>,
    pub(super) stale_areas: BTreeSet<BodyId>,
    pub(super) crossings: BTreeSet<Crossing>,
}

pub fn default_tick_rate() -> u32 {
    Engine::singleton().get_physics_ticks_per_second().clamp(1, 1000) as u32
}

pub(super) fn new_world(field: &Field, tick_rate: u32) -> Result<World> {
    let mut settings = Settings::default();
    (settings.tick_rate, settings.gravity) = (tick_rate, field.uniform_gravity());
    settings.bounds = BOUNDS;
    Ok(World::new(settings)?)
}

impl Space {
    pub fn owner(&self, id: BodyId) -> Option<Rid> {
        let (owned, rid) = (*self.owners.get(id.index() as usize)?)?;
        (owned == id).then_some(rid)
    }

    pub(super) fn set_owner(&mut self, id: BodyId, rid: Option<Rid>) {
        let index = id.index() as usize;
        self.roster += 1;
        self.owners.resize(self.owners.len().max(index + 1), None);
        self.owners[index] = rid.map(|rid| (id, rid));
    }

    pub fn set_tick_rate(&mut self, tick_rate: u32) -> Result<()> {
        let mut settings = *self.world.settings();
        settings.tick_rate = tick_rate;
        Ok(self.world.set_settings(settings)?)
    }

    pub(super) fn set_field(&mut self, field: Field) -> Result<()> {
        if self.is_muted || field == self.notes.field {
            return Ok(());
        }
        let mut settings = *self.world.settings();
        settings.gravity = field.uniform_gravity();
        self.world.set_settings(settings)?;
        self.notes.field = field;
        let bodies: Vec<_> = self.world.bodies().map(|body| body.id()).collect();
        bodies.into_iter().for_each(|id| self.wake_rigid(id));
        Ok(())
    }

    pub(super) fn wake_rigid(&mut self, id: BodyId) {
        if let Ok(mut body) = self.world.body_mut(id)
            && body.get().kind() == samestep::BodyKind::Dynamic
        {
            body.wake();
        }
    }

    /// A checkpoint whose history is kept for as long as it is.
    pub fn hold_checkpoint(&mut self) -> Arc<Checkpoint> {
        self.release_history();
        let checkpoint = Arc::new(self.world.checkpoint());
        self.held.push_back(Arc::downgrade(&checkpoint));
        checkpoint
    }

    pub fn restore(&mut self, checkpoint: &Arc<Checkpoint>) -> Result<()> {
        self.world.restore(**checkpoint)?;
        let place = self.held.iter().rposition(|it| it.as_ptr() == Arc::as_ptr(checkpoint));
        self.held.truncate(place.map_or(0, |place| place + 1));
        Ok(())
    }

    /// Takes a loaded world in place of its own.
    pub fn replace_world(&mut self, world: World) {
        self.world = world;
        self.held.clear();
        self.past_owners.clear();
    }

    /// Frees the history before the oldest checkpoint that a script still holds.
    pub(super) fn release_history(&mut self) {
        let dropped = self.held.iter().take_while(|it| it.strong_count() == 0).count();
        if dropped == 0 {
            return;
        }
        self.held.drain(..dropped);
        match self.held.front().and_then(Weak::upgrade) {
            Some(oldest) => _ = self.world.forget_before(*oldest),
            None => {
                self.world.forget_history();
                self.past_owners.clear();
            }
        }
    }
}

impl Physics {
    pub fn create_space(&mut self) -> Result<Rid> {
        Ok(self.spaces.insert(Space {
            world: new_world(&Field::DEFAULT, default_tick_rate())?,
            notes: Notes::new(Field::DEFAULT),
            is_active: false,
            is_muted: false,
            is_sealed: false,
            is_busy: false,
            root: None,
            state: None,
            debug_contacts: 0,
            held: VecDeque::new(),
            residents: BTreeMap::new(),
            unnamed: Vec::new(),
            roster: 0,
            nodes: None,
            owners: Vec::new(),
            past_owners: BTreeMap::new(),
            joint_owners: BTreeMap::new(),
            edited: BTreeSet::new(),
            edited_joints: Vec::new(),
            written: BTreeSet::new(),
            moving: Vec::new(),
            turntables: Vec::new(),
            owed: 0.0,
            due: VecDeque::new(),
            stale_areas: BTreeSet::new(),
            crossings: BTreeSet::new(),
        }))
    }

    pub fn space(&self, rid: Rid) -> Result<&Space> {
        self.spaces.get(rid)
    }

    pub fn space_mut(&mut self, rid: Rid) -> Result<&mut Space> {
        self.spaces.get_mut(rid)
    }

    /// The object that a body stands for.
    pub(super) fn object_of(&self, space: &Space, id: BodyId) -> Option<(Rid, &super::Object)> {
        let rid = space.owner(id)?;
        Some((rid, self.objects.get(rid).ok()?))
    }

    pub(super) fn free_space(&mut self, rid: Rid) -> Result<()> {
        let residents: Vec<_> = self.space(rid)?.residents.values().copied().collect();
        residents.into_iter().try_for_each(|object| self.set_space(object, Rid::Invalid))?;
        let state = self.spaces.remove(rid).and_then(|space| space.state);
        self.retire(state);
        Ok(())
    }
}
