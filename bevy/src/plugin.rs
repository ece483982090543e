//! The plugin, and a tick outside any match.

use bevy_app::{
    App, FixedFirst, FixedPostUpdate, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems,
};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::Transform;
use samestep::Settings;
use serde::{Deserialize, Serialize};

use crate::components::*;
use crate::error::{PhysicsError, report};
use crate::events::{self, Contacts};
use crate::frame::to_bevy;
use crate::state::{self, Effect, Kind, Ledger, Role};
use crate::sync::{
    self, Animated, BodyLink, Driven, Edits, Engine, JointLink, Links, Moving, Rolling, Scope,
    Stirring, with_engine,
};

/// Steps the physics in `FixedPostUpdate`, at the rate of `Time<Fixed>`, and interpolates
/// `Transform`s for each frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsPlugin;

/// The plugin's systems, to order yours by.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// In `FixedFirst`: puts `Transform`s back to the last tick, and takes the frame's edits.
    Prepare,
    /// In `FixedPostUpdate`: takes the tick's edits, steps, and reports.
    Step,
    /// After the fixed loop: interpolates. A match on a network also runs its ticks here.
    Interpolate,
}

/// In m/s². The default is 9.81 downwards.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gravity(pub Vec3);

impl Default for Gravity {
    fn default() -> Self {
        Self(to_bevy(Settings::default().gravity))
    }
}

/// While it is true, ticks leave out the step. Edits still reach the engine, and forces are dropped.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhysicsPaused(pub bool);

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        let engine = samestep::World::new(Settings::default()).expect("the defaults are valid");
        app.insert_resource(Engine(engine))
            .init_resource::<Links>()
            .init_resource::<Animated>()
            .init_resource::<Stirring>()
            .init_resource::<Gravity>()
            .init_resource::<PhysicsPaused>()
            .add_message::<PhysicsError>();
        events::init(app);
        state::init(app.world_mut());
        register_state(app.world_mut());

        let after_ticks = RunFixedMainLoopSystems::AfterFixedMainLoop;
        app.configure_sets(RunFixedMainLoop, PhysicsSystems::Interpolate.in_set(after_ticks))
            .add_systems(FixedFirst, prepare.run_if(is_alone).in_set(PhysicsSystems::Prepare))
            .add_systems(FixedPostUpdate, step.run_if(is_alone).in_set(PhysicsSystems::Step))
            .add_systems(
                RunFixedMainLoop,
                interpolate.run_if(is_alone).in_set(PhysicsSystems::Interpolate),
            );
    }
}

fn register_state(world: &mut World) {
    macro_rules! register {
        ($role:ident, $effect:ident: $($component:ty),+) => {
            $(Kind::component::<$component>(world, Role::$role, Effect::$effect);)+
        };
    }
    // Motion must come before `Moving` and `Rolling`, which decide whether it is state.
    register!(Motion, MoveAll: Transform);
    register!(Motion, None: LinearVelocity, AngularVelocity);
    register!(Anchor, DescribeAll: RigidBody);
    register!(Anchor, Describe: Joint, Wheel);
    register!(Passive, MoveAll: ChildOf);
    register!(Passive, None: Moving, Driven, Rolling, JointLink, Pushes, Ground);
    register!(Passive, None: WantedVelocity, VehicleControls, CollisionEventsEnabled);
    register!(Passive, Describe: BodyLink, Name, Character, JointDisabled, RigidBodyDisabled);
    register!(Passive, Describe: Mass, CenterOfMass, AngularInertia, GravityScale, LockedAxes);
    register!(Passive, Describe: LinearDamping, AngularDamping, MaxLinearSpeed, MaxAngularSpeed);
    register!(Passive, Describe: SleepingDisabled, Sensor, ColliderDisabled, CollisionLayers);
    register!(Passive, Describe: Friction, Restitution, RollingResistance, ColliderDensity);
    register!(Passive, Describe: SurfaceVelocity);
    Kind::collider(world);
    Kind::disabled(world);
    Kind::resource::<Gravity>(world);
    Kind::resource::<PhysicsPaused>(world);
    Kind::resource::<Contacts>(world);
}

fn is_alone(ledger: Res<Ledger>) -> bool {
    !ledger.is_in_match()
}

fn prepare(world: &mut World) {
    follow_tick_rate(world);
    with_engine(world, |world, engine| sync::pull(world, engine, Edits::Keep));
    sync::push_frame(world, alpha(world));
}

fn step(world: &mut World) {
    sync::push(world, Scope::Changed);
    if sync::step(world, Edits::Keep) {
        events::collect(world);
        events::deliver(world);
    }
}

fn interpolate(world: &mut World) {
    let alpha = if sync::is_paused(world) { 1.0 } else { alpha(world) };
    with_engine(world, |world, engine| {
        sync::show(world, Edits::Keep, |id| Some(engine.body(id).ok()?.interpolated_pose(alpha)));
    });
}

/// How far the frame is between the last tick and the next.
pub(crate) fn alpha(world: &World) -> f32 {
    world.resource::<Time<Fixed>>().overstep_fraction()
}

/// Gives the engine the nearest whole rate to Bevy's. If it refuses that, Bevy gets the engine's.
pub(crate) fn follow_tick_rate(world: &mut World) {
    let timestep = world.resource::<Time<Fixed>>().timestep();
    with_engine(world, |world, engine| {
        let mut settings = *engine.settings();
        settings.tick_rate = timestep.as_secs_f64().recip().round() as u32;
        if let Err(cause) = engine.set_settings(settings) {
            report(world, None, format_args!("`Time<Fixed>`: {cause}"));
            world.resource_mut::<Time<Fixed>>().set_timestep_hz(engine.settings().tick_rate.into());
        }
    });
}
