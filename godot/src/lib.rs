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
            InitStage::Servers => {
                allow_help_in_games();
                server::register();
            }
            InitStage::Scene => server::read_settings(),
            _ => {}
        }
    }
}

/// One library serves the editor and exported games. The bindings would warn each player of the editor's
/// help within it.
fn allow_help_in_games() {
    const VARIABLE: &str = "GDRUST_SUPPRESSED_WARNINGS";
    let os = godot::classes::Os::singleton();
    if !os.has_environment(VARIABLE) {
        os.set_environment(VARIABLE, "RegisterDocsInExport");
    }
}
