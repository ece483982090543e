//! All that the server holds: shapes, bodies, areas, joints, and spaces with their worlds.
//!
//! Godot describes things, and a [`World`](samestep::World) simulates them. A rollback rewinds the
//! world behind Godot's back, so three rules hold here:
//!
//! 1. All that decides the future is in the world or in its [notes](notes). The other records only
//!    mirror the nodes.
//! 2. A write is compared with the world, never with the write before it. An echo changes no bit.
//! 3. Edits and callbacks go in the order of the calls or of body ids, never in that of RIDs.
//!
//! One lock guards it all, since Godot calls from any thread. Scripts call the server, so none may run
//! under that lock: what is due to nodes is queued here, and delivered by [`crate::driver`].

mod bake;
mod binding;
mod body;
mod commit;
mod contacts;
mod error;
mod field;
mod joint;
mod joint_def;
mod membership;
mod motion;
mod notes;
mod object;
mod overlaps;
mod props;
mod query;
mod ray;
mod registry;
mod shape;
mod showing;
mod space;
mod step;

pub use binding::Changes;
pub use body::Push;
pub use commit::slot_of;
pub use contacts::Contact;
pub use error::{Error, Result};
use error::{MAX_FORCE, read, vector};
pub use joint::Key;
pub use joint_def::JointKind;
pub use motion::{MotionTest, Outcome};
pub use notes::Notes;
pub use object::{Hooks, Object};
pub use props::{Mode, Props};
pub use query::{Found, Party, Sight};
pub use ray::RayOptions;
pub use showing::{Placing, Rewinding};
pub use space::{Space, default_tick_rate};

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;
use registry::Registry;

pub struct Physics {
    pub shapes: Registry<shape::Shape>,
    pub objects: Registry<Object>,
    pub joints: Registry<joint::Joint>,
    pub spaces: Registry<Space>,
    pub soft_bodies: Registry<()>,
    /// The body or space behind each direct state.
    pub states: BTreeMap<InstanceId, Rid>,
    /// The direct state that bodies share, and the body that it now stands for.
    pub sync_state: Option<Gd<godot::classes::Object>>,
    pub syncing: Rid,
    /// Direct states to free in the next frame, when no callback can be using them.
    pub retired: Vec<Gd<godot::classes::Object>>,
    /// False in the editor and while the game is paused.
    pub is_active: bool,
    /// The length of Godot's last step, in seconds.
    pub delta: f32,
    /// How many threads may share the step of a large world.
    pub threads: usize,
    warned: BTreeSet<String>,
    outbox: Vec<Outgoing>,
}

/// What must wait until the lock is free, since a logger or a destructor may be a script.
enum Outgoing {
    Warning(String),
    Error(String),
    Garbage(Box<dyn Any>),
}

// SAFETY: Godot counts references to callables and variants atomically, the lock keeps other uses of
// them apart, and Godot itself guards each node against the wrong thread.
unsafe impl Send for Physics {}

static PHYSICS: Mutex<Physics> = Mutex::new(Physics::new());

/// Works on the server's state. `work` must call no script, and nothing that calls the server.
#[inline]
pub fn with<T>(work: impl FnOnce(&mut Physics) -> T) -> T {
    let mut physics = PHYSICS.lock().unwrap_or_else(PoisonError::into_inner);
    let result = work(&mut physics);
    if !physics.outbox.is_empty() {
        let outbox = std::mem::take(&mut physics.outbox);
        drop(physics);
        send(outbox);
    }
    result
}

/// As [`with`], but prints an error and gives the default in its place.
pub fn run<T: Default>(work: impl FnOnce(&mut Physics) -> Result<T>) -> T {
    with(|physics| work(physics).map_err(|error| physics.report(error)).unwrap_or_default())
}

#[cold]
fn send(outbox: Vec<Outgoing>) {
    for item in outbox {
        match item {
            Outgoing::Warning(text) => godot_warn!("Samestep: {text}"),
            Outgoing::Error(text) => godot_error!("Samestep: {text}"),
            Outgoing::Garbage(value) => drop(value),
        }
    }
}

impl Physics {
    const fn new() -> Self {
        Self {
            shapes: Registry::new("a shape"),
            objects: Registry::new("a body or an area"),
            joints: Registry::new("a joint"),
            spaces: Registry::new("a space"),
            soft_bodies: Registry::new("a soft body"),
            states: BTreeMap::new(),
            sync_state: None,
            syncing: Rid::Invalid,
            retired: Vec::new(),
            is_active: true,
            delta: 1.0 / 60.0,
            threads: 1,
            warned: BTreeSet::new(),
            outbox: Vec::new(),
        }
    }

    pub fn report(&mut self, error: impl std::fmt::Display) {
        self.outbox.push(Outgoing::Error(error.to_string()));
    }

    /// Prints a warning, the first time that it is given.
    pub fn warn(&mut self, text: &str) {
        if !self.warned.contains(text) {
            self.warned.insert(text.to_owned());
            self.outbox.push(Outgoing::Warning(text.to_owned()));
        }
    }

    /// Warns once that a setting has no effect, if it is not at its default.
    pub fn ignore(&mut self, setting: &str, value: f32, default: f32) {
        if (value - default).abs() > 1e-5 {
            self.warn(&format!("{setting} has no effect in this physics engine"));
        }
    }

    fn discard(&mut self, value: impl Any) {
        self.outbox.push(Outgoing::Garbage(Box::new(value)));
    }

    fn retire(&mut self, state: Option<Gd<impl Inherits<godot::classes::Object>>>) {
        if let Some(state) = state {
            self.states.remove(&state.instance_id_unchecked());
            self.retired.push(state.upcast());
        }
    }

    pub fn free(&mut self, rid: Rid) -> Result<()> {
        if self.shapes.contains(rid) {
            self.free_shape(rid)
        } else if self.objects.contains(rid) {
            self.free_object(rid)
        } else if self.joints.contains(rid) {
            self.clear_joint(rid).map(|()| drop(self.joints.remove(rid)))
        } else if self.spaces.contains(rid) {
            self.free_space(rid)
        } else {
            self.soft_bodies.remove(rid).ok_or(Error::NoSuch { rid, noun: "a physics resource" })
        }
    }

    /// Ends the worker threads. Scripts have ended by now, so callables that were never freed must stay.
    pub fn finish(&mut self) {
        let spaces: Vec<_> = self.spaces.iter().map(|(rid, _)| rid).collect();
        spaces.into_iter().for_each(|rid| _ = self.free_space(rid));
        let shared = self.sync_state.take();
        self.retire(shared);
        let objects: Vec<_> = self.objects.iter().map(|(rid, _)| rid).collect();
        for rid in objects {
            let state = self.objects.get_mut(rid).ok().and_then(|object| object.state.take());
            self.retire(state);
        }
    }
}
