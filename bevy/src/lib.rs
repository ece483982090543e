//! Deterministic 3D physics for Bevy, with rollback matches and replays.
//!
//! Add [`PhysicsPlugin`], and spawn entities with a [`RigidBody`] and a [`Collider`].
//!
//! ```
//! use bevy_app::App;
//! use bevy_math::Vec3;
//! use bevy_samestep::prelude::*;
//! use bevy_time::{TimePlugin, TimeUpdateStrategy};
//! use bevy_transform::prelude::Transform;
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, PhysicsPlugin)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//! app.world_mut().spawn(Collider::half_space(Vec3::Y));
//! let ball = (RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 2.0, 0.0));
//! let ball = app.world_mut().spawn(ball).id();
//!
//! (0..128).for_each(|_| app.update());
//! let height = app.world().get::<Transform>(ball).unwrap().translation.y;
//! assert!((height - 0.5).abs() < 0.01);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Push and move bodies | [`Forces`], [`LinearVelocity`], `Transform` |
//! | Build doors, ragdolls and motors | [`Joint`] |
//! | Walk, and drive | [`Character`], [`Wheel`] |
//! | Learn what happened | [`CollisionStart`], [`SensorEntered`], [`PhysicsError`] |
//! | Cast rays and shapes | [`SpatialQuery`] |
//! | Reach the rest of the engine | [`Physics`], [`PhysicsMut`] |
//! | Play a match or a replay | [`MatchPlugin`], [`OpenMatch`] |
//! | Test a game | [`OpenMatch::sync_test`], [`LocalMatch`] |

mod components;
#[cfg(feature = "debug-plugin")]
mod debug;
mod error;
mod events;
mod frame;
mod matches;
#[cfg(feature = "collider-from-mesh")]
mod mesh;
mod physics;
mod plugin;
mod query;
#[cfg(feature = "reflect")]
mod reflect;
mod state;
mod sync;

pub use prelude::*;
pub use {samestep, samestep_game, samestep_net};

/// All that a game needs.
pub mod prelude {
    pub use samestep::{Axis as JointAxis, Combine, Drive, Gait, Limit};
    pub use samestep_net::{Stage, Status};

    pub use crate::components::{
        AngularDamping, AngularInertia, AngularVelocity, CenterOfMass, Character, Collider,
        ColliderDensity, ColliderDisabled, CollisionEventsEnabled, CollisionLayers, Forces,
        ForcesItem, Friction, GravityScale, Ground, Joint, JointDisabled, LinearDamping,
        LinearVelocity, LockedAxes, Mass, MaxAngularSpeed, MaxLinearSpeed, Restitution, RigidBody,
        RigidBodyDisabled, RollingResistance, Sensor, SleepingDisabled, SurfaceVelocity, Touch,
        VehicleControls, WantedVelocity, Wheel,
    };
    #[cfg(feature = "debug-plugin")]
    pub use crate::debug::{PhysicsDebugPlugin, PhysicsGizmos};
    pub use crate::error::PhysicsError;
    pub use crate::events::{
        CollisionEnd, CollisionStart, JointBroke, OutOfBounds, SensorEntered, SensorLeft,
    };
    pub use crate::matches::{
        CloseMatch, Input, Inputs, LocalInput, LocalMatch, Match, MatchApp, MatchPlugin,
        MatchSetup, MatchStart, MatchStatus, MatchTick, Notice, OpenMatch,
    };
    #[cfg(feature = "collider-from-mesh")]
    pub use crate::mesh::{ColliderConstructor, ColliderConstructorHierarchy};
    pub use crate::physics::{Physics, PhysicsMut};
    pub use crate::plugin::{Gravity, PhysicsPaused, PhysicsPlugin, PhysicsSystems};
    pub use crate::query::{Hit, SpatialQuery, SpatialQueryFilter};
    pub use crate::state::StateId;
}

#[cfg(all(doctest, feature = "collider-from-mesh", feature = "debug-plugin", feature = "sockets"))]
#[doc = include_str!("../../docs/bevy.md")]
#[doc = include_str!("../../docs/bevy-matches.md")]
struct GuideCompiles;
