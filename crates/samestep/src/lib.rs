//! A 3D rigid-body physics engine for networked games that gives the same bits on every machine.
//!
//! # A first world
//!
//! A [`World`] holds bodies, and moves them by one fixed tick at each [`step`](World::step). A body is
//! described by a [`BodyDef`] with [`Shape`]s, and is known from then on by its [`BodyId`]. Units are
//! metres, kilograms, seconds and radians, and Y is up. A call that returns an [`Error`] changes nothing.
//!
//! ```
//! use samestep::{BodyDef, Event, Settings, Shape, World};
//!
//! let mut world = World::new(Settings::default())?;
//! world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
//! let ball = BodyDef::dynamic().position([0.0, 2.0, 0.0]).collider(Shape::sphere(0.5)?);
//! let ball = world.add_body(ball)?;
//!
//! let mut landings = 0;
//! for _ in 0..120 {
//!     world.step();
//!     landings += world.events().iter().filter(|it| matches!(it, Event::ContactBegan { .. })).count();
//! }
//! assert_eq!(landings, 1);
//! assert!((world.body(ball)?.position().y - 0.5).abs() < 0.01);
//! # Ok::<(), samestep::Error>(())
//! ```
//!
//! # The same bits everywhere
//!
//! Worlds that get the same calls in the same order stay equal, on any platform and with any number of
//! threads. So peers need only exchange their inputs, and compare a [`Checksum`]. Keep the time of day,
//! and functions such as [`f32::sin`] that differ between platforms, out of what you pass in.
//!
//! ```
//! use samestep::{BodyDef, Settings, Shape, World};
//!
//! let mut here = World::new(Settings::default())?;
//! here.add_body(BodyDef::dynamic().angular_velocity([1.0, 2.0, 3.0]).collider(Shape::cone(0.5, 1.0)?))?;
//! let mut there = World::load(&here.save())?;
//! for _ in 0..10 {
//!     here.step();
//!     there.step();
//! }
//! assert_eq!(here.checksum(), there.checksum());
//! # Ok::<(), samestep::Error>(())
//! ```
//!
//! # Where to look
//!
//! | To | Use |
//! |---|---|
//! | Read a body, or push, move and change it | [`Body`], [`BodyMut`] |
//! | Set friction, bounce and what meets what | [`Collider`], [`Material`], [`Filter`] |
//! | Build doors, ragdolls, motors and gears | [`JointDef`], [`Limit`], [`Drive`], [`Coupling`] |
//! | Walk, and drive | [`Character`], [`Vehicle`] |
//! | Learn what happened in a step | [`Event`], [`World::contacts`] |
//! | Cast rays and shapes | [`World::cast_ray`], [`QueryFilter`] |
//! | Step and draw at any frame rate | [`Clock`], [`Body::interpolated_pose`] |
//! | Roll back | [`Checkpoint`] |
//! | Place things far from the origin | [`ExactPoint`], [`Settings::bounds`] |
//! | Find out why a scene misbehaves | [`Doctor`], [`World::debug_lines`] |

mod broad_phase;
mod ccd;
mod characters;
mod clock;
mod codec;
mod def;
mod diagnosis;
mod error;
mod events;
mod geometry;
mod islands;
mod math;
mod narrow_phase;
mod nested;
mod query;
mod reserve;
mod reuse;
mod save;
mod scene;
mod sensors;
mod sieve;
mod simd;
mod slot_set;
mod solver;
mod sort;
mod state;
mod threads;
mod union_find;
mod vehicles;
mod world;

pub use clock::{Clock, Frame, Overrun};
pub use def::{
    Axis, BodyDef, BodyId, BodyKind, Collider, ColliderId, Combine, Controls, Coupling, Drive,
    Filter, Gait, JointDef, JointId, Limit, Locks, MassDef, Material, Settings, Wheel,
};
pub use diagnosis::{DebugLayers, DebugLine, Doctor, Finding, FindingKind, LineKind};
pub use error::Error;
pub use events::{Counters, Event};
pub use geometry::{Decomposition, DecompositionOptions, Geometry, Shape};
pub use math::{ExactPoint, ExactPose, IntoExactPoint, IntoExactPose, Pose, Quat, Vec3, scalar};
pub use query::{Hit, QueryFilter, Slide};
pub use save::{KnownShapes, SaveInfo};
pub use state::{Checkpoint, Checksum};
pub use world::{
    Body, BodyMut, Character, CharacterMut, Contact, Joint, Touch, Vehicle, VehicleMut, WheelState,
    World,
};

/// Equal inputs give equal bits under one version. It rises whenever a result changes.
pub const SIMULATION_VERSION: u32 = 2;
