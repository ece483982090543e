//! Matches, replays and the sync test. The netcode is `samestep-net`'s: this only makes the ECS
//! look like [`samestep_game::Rules`] to it.

mod driver;
mod input;
mod local;
mod notices;
mod open;
mod rules;

use std::marker::PhantomData;

use bevy_app::{App, FixedPostUpdate, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use samestep_net::{Error, Setup, Status};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::driver::Match;
use self::input::InputCodec;
pub use self::input::{Input, Inputs, LocalInput};
pub use self::local::LocalMatch;
use self::notices::EventCodec;
pub use self::notices::Notice;
pub use self::open::{CloseMatch, OpenMatch};
use crate::state::{Effect, Kind, Role};
use crate::{PhysicsPlugin, PhysicsSystems};

/// Lets the app play matches with inputs of type `I`. It adds [`PhysicsPlugin`] if that is missing.
///
/// Put the game's rules in [`MatchTick`], register their state with [`MatchApp`], and queue an
/// [`OpenMatch`].
pub struct MatchPlugin<I> {
    name: String,
    version: u32,
    input: PhantomData<fn() -> I>,
}

impl<I: Input> MatchPlugin<I> {
    /// The name identifies the game in matches and replays. Raise the version whenever a change to
    /// the rules or the state changes a result.
    pub fn new(name: impl Into<String>, version: u32) -> Self {
        Self { name: name.into(), version, input: PhantomData }
    }
}

/// The schedule that builds a match's start from its [`MatchSetup`], and each rematch's. Every peer
/// runs it, also one that joins late, and must build the same.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatchStart;

/// The schedule of a game's rules. It runs before each step, and again whenever a rollback repeats
/// that tick. As in `FixedUpdate`, it sees exact poses, the last step's events and a fixed `Time`.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatchTick;

/// The seed, the settings and each seat's data. It is there from [`MatchStart`] on.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchSetup(pub Setup);

impl std::ops::Deref for MatchSetup {
    type Target = Setup;

    fn deref(&self) -> &Setup {
        &self.0
    }
}

/// How the open match stands, or why it failed. It is there from [`OpenMatch`] to [`CloseMatch`].
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct MatchStatus(pub Result<Status, Error>);

/// What the app has said about its game.
#[derive(Resource, Clone)]
struct GameInfo {
    name: String,
    version: u32,
    input: InputCodec,
    events: Vec<EventCodec>,
}

impl<I: Input> Plugin for MatchPlugin<I> {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<PhysicsPlugin>() {
            app.add_plugins(PhysicsPlugin);
        }
        let (name, version) = (self.name.clone(), self.version);
        app.insert_resource(GameInfo {
            name,
            version,
            input: InputCodec::of::<I>(),
            events: Vec::new(),
        })
        .init_resource::<Inputs<I>>()
        .init_resource::<LocalInput<I>>()
        .register_state_resource::<MatchSetup>();

        // On several threads, systems that nothing orders would race.
        for label in [MatchStart.intern(), MatchTick.intern()] {
            app.edit_schedule(label, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
        }
        let before_ticks = RunFixedMainLoopSystems::BeforeFixedMainLoop;
        app.add_systems(RunFixedMainLoop, open::serve_request.in_set(before_ticks))
            .add_systems(FixedPostUpdate, driver::run_tick.in_set(PhysicsSystems::Step))
            .add_systems(RunFixedMainLoop, driver::run_frame.in_set(PhysicsSystems::Interpolate));
    }
}

/// Says what a game's state and events are. Call these after adding the [`MatchPlugin`].
///
/// State is whatever `serde` writes: that is what is rolled back, checksummed and sent to a late
/// joiner. A field that holds an `Entity` needs `#[entities]`; in a resource, derive `MapEntities`
/// and add `#[component(map_entities)]`.
pub trait MatchApp {
    /// Makes a component state, and every entity that has it.
    ///
    /// This crate's components are state already. So are the `Transform`, `Name`, `ChildOf` and
    /// `Disabled` of an entity that is state, and its ancestors.
    fn register_state_component<C>(&mut self) -> &mut Self
    where
        C: Component + Clone + Serialize + DeserializeOwned;

    /// Makes a resource state.
    fn register_state_resource<R>(&mut self) -> &mut Self
    where
        R: Resource + Clone + Serialize + DeserializeOwned;

    /// Adds a message that rules write for sounds and effects. The rest of the app reads
    /// [`Notice<E>`], which no rollback repeats. Name entities in it by [`StateId`](crate::StateId).
    fn add_match_event<E: Message + Serialize + DeserializeOwned>(&mut self) -> &mut Self;
}

impl MatchApp for App {
    fn register_state_component<C>(&mut self) -> &mut Self
    where
        C: Component + Clone + Serialize + DeserializeOwned,
    {
        Kind::component::<C>(with_plugin(self), Role::Anchor, Effect::None);
        self
    }

    fn register_state_resource<R>(&mut self) -> &mut Self
    where
        R: Resource + Clone + Serialize + DeserializeOwned,
    {
        Kind::resource::<R>(with_plugin(self));
        self
    }

    fn add_match_event<E: Message + Serialize + DeserializeOwned>(&mut self) -> &mut Self {
        with_plugin(self).resource_mut::<GameInfo>().events.push(EventCodec::of::<E>());
        self.add_message::<E>().add_message::<Notice<E>>()
    }
}

fn with_plugin(app: &mut App) -> &mut World {
    assert!(app.world().contains_resource::<GameInfo>(), "add the `MatchPlugin` first");
    app.world_mut()
}
