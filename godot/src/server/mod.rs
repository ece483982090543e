//! The classes through which Godot reaches the physics.

#![allow(clippy::too_many_arguments, reason = "the signatures are Godot's")]

pub mod body_state;
mod calls;
mod results;
mod space_state;
mod table;

use godot::classes::physics_server_3d::ProcessInfo;
use godot::classes::{Os, PhysicsServer3DExtension, PhysicsServer3DManager, ProjectSettings};
use godot::prelude::*;

use crate::convert::vector3;
use crate::driver::{self, Signals};
use crate::physics::{self, Physics, Result};

const NAME: &str = "Samestep";
const THREADS_SETTING: &str = "physics/samestep/threads";
/// More than this gain little.
const MAX_DEFAULT_THREADS: i32 = 8;
/// The project settings that only Godot's own engines read.
const IDLE_SETTINGS: [&str; 9] = [
    "run_on_separate_thread",
    "sleep_threshold_linear",
    "sleep_threshold_angular",
    "time_before_sleep",
    "solver/solver_iterations",
    "solver/contact_recycle_radius",
    "solver/contact_max_separation",
    "solver/contact_max_allowed_penetration",
    "solver/default_contact_bias",
];

/// The physics server that runs when `physics/3d/physics_engine` is **Samestep**.
///
/// Use it through `PhysicsServer3D` and the usual nodes. `SamestepSpace` steps and rewinds it.
#[derive(GodotClass)]
#[class(no_init, tool, base = PhysicsServer3DExtension)]
pub struct SamestepServer3D {
    base: Base<PhysicsServer3DExtension>,
}

/// Puts Samestep into the list of 3D physics engines.
pub fn register() {
    let create =
        Callable::from_sync_fn("create", |_| Gd::from_init_fn(|base| SamestepServer3D { base }));
    PhysicsServer3DManager::singleton().register_server(NAME, &create);
}

/// Declares the add-on's project setting, reads it, and warns of those that have no effect.
pub fn read_settings() {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(THREADS_SETTING) {
        settings.set_setting(THREADS_SETTING, &0.to_variant());
    }
    settings.set_initial_value(THREADS_SETTING, &0.to_variant());
    settings.set_restart_if_changed(THREADS_SETTING, true);
    let threads = match settings.get_setting_with_override(THREADS_SETTING).try_to::<i32>() {
        Ok(threads @ 1..) => threads.min(256),
        _ => Os::singleton().get_processor_count().clamp(1, MAX_DEFAULT_THREADS),
    };
    physics::with(|physics| physics.threads = threads as usize);

    if settings.get_setting_with_override("physics/3d/physics_engine") == NAME.to_variant() {
        for name in IDLE_SETTINGS.map(|name| format!("physics/3d/{name}")) {
            let values = [settings.get_setting(&name), settings.property_get_revert(&name)];
            let [value, default] = values.map(|it| it.try_to_relaxed().unwrap_or_default());
            physics::with(|physics| physics.ignore(&name, value, default));
        }
    }
}

/// Delivers what Godot's last step has made due.
fn flush_queries() {
    free_retired_states();
    let spaces: Vec<_> = physics::with(|physics| {
        let spaces = physics.spaces.iter().filter(|_| physics.is_active);
        spaces.filter(|(_, it)| !it.is_muted && !it.is_busy).map(|(rid, _)| rid).collect()
    });
    spaces.into_iter().for_each(|space| driver::deliver(space, Signals::Emitted));
}

fn free_retired_states() {
    let states = physics::with(|physics| std::mem::take(&mut physics.retired));
    states.into_iter().for_each(Gd::free);
}

fn debug_contacts(physics: &Physics, space: Rid) -> Result<PackedVector3Array> {
    let space = physics.space(space)?;
    let contacts = space.world.contacts().into_iter().take(space.debug_contacts);
    Ok(contacts.map(|contact| vector3(contact.point)).collect())
}

/// The engine does not count islands.
fn process_count(physics: &Physics, info: ProcessInfo) -> usize {
    let counters = physics.spaces.iter().map(|(_, space)| space.world.counters());
    match info {
        ProcessInfo::ACTIVE_OBJECTS => counters.map(|it| it.awake_bodies).sum(),
        ProcessInfo::COLLISION_PAIRS => counters.map(|it| it.contacts).sum(),
        _ => 0,
    }
}
