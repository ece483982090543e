//! Samestep as a GDExtension: a 3D physics engine for Godot that can be stepped and rewound.

mod convert;
mod driver;
mod game;
mod nodes;
mod physics;
mod server;
mod space;

use godot::prelude::*;

struct Extension;

#[gdextension]
// SAFETY: this library has one entry point, and leaves no thread running when Godot unloads it.
unsafe impl ExtensionLibrary for Extension {
    fn min_level() -> InitLevel {
        InitLevel::Servers
    }

    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Servers => server::register(),
            InitStage::Scene => server::read_settings(),
            _ => {}
        }
    }
}
