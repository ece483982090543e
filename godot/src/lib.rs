//! Samestep as a GDExtension: a 3D physics engine for Godot that can be stepped and rewound.

use godot::prelude::*;

struct Extension;

#[gdextension]
#[allow(unsafe_code)]
// SAFETY: this library has one entry point, and leaves no thread running when Godot unloads it.
unsafe impl ExtensionLibrary for Extension {
    fn min_level() -> InitLevel {
        InitLevel::Servers
    }
}
