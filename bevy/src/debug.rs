//! Draws what the engine sees.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use samestep::DebugLayers;

use crate::Physics;
use crate::frame::to_bevy;

/// Draws colliders, wheels, contacts and joints as gizmos, where they were at the last tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDebugPlugin;

/// What [`PhysicsDebugPlugin`] draws. It starts with all.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PhysicsGizmos {
    /// With `true`, nothing.
    pub hidden: bool,
    /// Leave out `fixed` if the level is large.
    pub layers: DebugLayers,
}

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        let is_shown = |gizmos: Res<PhysicsGizmos>| !gizmos.hidden;
        app.init_resource::<PhysicsGizmos>().add_systems(PostUpdate, draw.run_if(is_shown));
    }
}

fn draw(physics: Physics, config: Res<PhysicsGizmos>, mut gizmos: Gizmos) {
    for line in physics.world().debug_lines(config.layers) {
        let [red, green, blue] = line.kind.color();
        gizmos.line(to_bevy(line.from), to_bevy(line.to), Color::srgb_u8(red, green, blue));
    }
}
