//! The ECS as the rules of a simulation.
//!
//! A peer owns its rules and its engine, and calls the rules when it likes, but systems need both to
//! be in the ECS. So each lends to the other: the ECS is swapped into the [`Table`] for the length of
//! a call on the peer, and the engine into the ECS for the length of a tick.
//!
//! A restore only notes its snapshot, since it may come while the ECS is not there. The ECS catches
//! up before the next tick, or at the end of the frame.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::{replace, swap, take};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::Time;
use samestep_game::{Command, Dynamic, Error, Level, Rules, Simulation};
use samestep_net::Setup;
use xxhash_rust::xxh3::xxh3_64;

use super::{GameInfo, MatchSetup, MatchStart, MatchTick, notices};
use crate::components::{Collider, Piece};
use crate::error::report;
use crate::events::{self, Contacts};
use crate::state::{self, Change, Kind, Ledger, Shapes, StateId, Turnover};
use crate::sync::{self, BodyLink, Edits, Engine, JointLink, Links, Scope, with_engine};

/// This many of the newest snapshots are known to be sound, so a rollback to one checks nothing.
const TRUSTED: usize = 256;

/// What a match and its rules share.
#[derive(Clone)]
pub(super) struct Table {
    /// The app's world while it is lent, and otherwise an empty one.
    ecs: Rc<RefCell<World>>,
    keeper: Rc<RefCell<Keeper>>,
}

/// Keeps the ECS in step with the simulation.
struct Keeper {
    info: GameInfo,
    kinds: Arc<Vec<Kind>>,
    /// The state from before the match, which each round starts from.
    before: Vec<u8>,
    /// The simulation's.
    state: Vec<u8>,
    /// Memory for the next.
    spare: Vec<u8>,
    level: Shapes,
    level_hash: u128,
    trusted: VecDeque<u64>,
    /// The ECS holds another state.
    is_behind: bool,
    /// Other systems have run since the ECS last caught up.
    was_exposed: bool,
    is_sync_test: bool,
    /// The first entity that is not of the start.
    first_spawned: StateId,
    tick: u64,
    commands: Vec<Command>,
}

impl Table {
    /// Takes the app's state out of the hands of its own engine, which is emptied.
    pub fn open(world: &mut World, is_sync_test: bool) -> Result<Self, Error> {
        crate::plugin::follow_tick_rate(world);
        world.insert_resource(sync::Animated::default());
        with_engine(world, |world, engine| sync::pull(world, engine, Edits::Keep));
        sync::push(world, Scope::Changed);
        let mut linked = world.query_filtered::<Entity, Linked>();
        for entity in linked.iter(world).collect::<Vec<_>>() {
            sync::detach(&mut world.entity_mut(entity));
        }
        renew_engine(world)?;
        world.insert_resource(Contacts::default());
        let before = with_ledger(world, |world, ledger| {
            ledger.begin_match(world);
            ledger.snapshot(world, Vec::new()).inspect_err(|_| ledger.end_match())
        });
        let before =
            before.map_err(Error::Invalid).inspect_err(|_| sync::push(world, Scope::All))?;
        let ledger = world.resource::<Ledger>();
        let keeper = Keeper {
            info: world.resource::<GameInfo>().clone(),
            kinds: ledger.kinds.clone(),
            state: before.clone(),
            spare: Vec::new(),
            before,
            level: Shapes::new(),
            level_hash: 0,
            trusted: VecDeque::new(),
            is_behind: false,
            was_exposed: false,
            is_sync_test,
            first_spawned: ledger.next_id(),
            tick: 0,
            commands: Vec::new(),
        };
        Ok(Self { ecs: Rc::default(), keeper: Rc::new(RefCell::new(keeper)) })
    }

    /// Brings back the state from before the match, and hands it to the app's own engine.
    pub fn close(&self, world: &mut World) {
        let turnover = Turnover::set_aside(world);
        if let Err(cause) = self.keeper.borrow_mut().rewind(world) {
            report(world, None, cause);
        }
        turnover.put_back(world);
        world.resource_mut::<Ledger>().end_match();
        sync::push(world, Scope::All);
    }

    /// A simulation without bodies, for a peer to hold until it has a start.
    pub fn meanwhile(&self, world: &World) -> Result<Simulation<Dynamic>, Error> {
        Simulation::new(engine_like(&world.resource::<Engine>().0)?, self.rules())
    }

    /// Builds the start of a round.
    pub fn start(&self, world: &mut World, setup: Setup) -> Result<Simulation<Dynamic>, Error> {
        let mut keeper = self.keeper.borrow_mut();
        keeper.rewind(world)?;
        let idle = engine_like(&world.resource::<Engine>().0)?;
        world.insert_resource(MatchSetup(setup));
        sync::push(world, Scope::All);
        at_time(world, Time::default(), |world| world.run_schedule(MatchStart));
        sync::push(world, Scope::Changed);
        let engine = replace(&mut world.resource_mut::<Engine>().0, idle);

        let mut ledger = world.resource_mut::<Ledger>();
        ledger.level = ledger.large_shapes();
        let pieces: Vec<_> = ledger.level.values().map(Collider::pieces).collect();
        let level = if pieces.is_empty() { Level::default() } else { Level::new(&pieces)? };
        (keeper.level, keeper.level_hash) = (ledger.level.clone(), level.hash());
        (keeper.first_spawned, keeper.was_exposed) = (ledger.next_id(), true);
        with_ledger(world, |world, ledger| ledger.settle(world));
        keeper.take_snapshot(world)?;
        drop(keeper);
        Simulation::with_level(engine, self.rules(), level)
    }

    fn rules(&self) -> Dynamic {
        let GameInfo { name, version, .. } = self.keeper.borrow().info.clone();
        Dynamic(Box::new(EcsRules { name, version, table: self.clone() }))
    }

    /// Lends the ECS, or takes it back.
    pub fn swap(&self, world: &mut World) {
        swap(world, &mut self.ecs.borrow_mut());
        self.keeper.borrow_mut().was_exposed = true;
    }

    /// Makes the ECS show the simulation whose engine this is.
    pub fn settle(&self, world: &mut World, engine: &samestep::World) -> Result<(), Error> {
        let mut keeper = self.keeper.borrow_mut();
        keeper.was_exposed = true;
        keeper.catch_up(world, engine)?;
        if with_ledger(world, |world, ledger| ledger.settle(world)) {
            world.resource_mut::<Links>().forget_orphans();
            sync::pull(world, engine, Edits::Overwrite);
        }
        keeper.was_exposed = true;
        Ok(())
    }
}

type Linked = (Or<(With<BodyLink>, With<JointLink>)>, Allow<bevy_ecs::entity_disabling::Disabled>);

impl Keeper {
    fn take_snapshot(&mut self, world: &mut World) -> Result<(), Error> {
        let spare = take(&mut self.spare);
        let state = with_ledger(world, |world, it| it.snapshot(world, spare));
        self.spare = replace(&mut self.state, state.map_err(Error::Invalid)?);
        self.trusted.truncate(TRUSTED - 1);
        self.trusted.push_front(xxh3_64(&self.state));
        Ok(())
    }

    /// Goes back to before the match.
    fn rewind(&mut self, world: &mut World) -> Result<(), Error> {
        with_ledger(world, |world, ledger| {
            ledger.capture(world);
            ledger.level.clear();
            ledger.restore(world, &self.before).map(|()| ledger.settle(world))
        })
        .map_err(Error::Damaged)?;
        (self.state, self.is_behind) = (self.before.clone(), false);
        sync::discard_pushes(world);
        renew_engine(world)
    }

    /// Undoes what other systems did to the state, and carries out any restore.
    fn catch_up(&mut self, world: &mut World, engine: &samestep::World) -> Result<(), Error> {
        let was_exposed = take(&mut self.was_exposed);
        if was_exposed {
            self.is_behind |= report_outside_edits(world);
        }
        let is_behind = take(&mut self.is_behind);
        if is_behind {
            with_ledger(world, |world, ledger| {
                ledger.level.clone_from(&self.level);
                ledger.restore(world, &self.state).map_err(Error::Damaged)?;
                if self.is_sync_test {
                    ledger.scramble(world, self.first_spawned);
                }
                Ok::<_, Error>(())
            })?;
            world.resource_mut::<Links>().forget_orphans();
        }
        if was_exposed || is_behind {
            sync::pull(world, engine, Edits::Overwrite);
        }
        Ok(())
    }

    /// Runs a tick, with the engine in the ECS.
    fn run_tick(
        &mut self,
        world: &mut World,
        inputs: &[Option<Vec<u8>>],
    ) -> Result<Vec<Vec<u8>>, Error> {
        (self.info.input.give)(world, self.tick + 1, inputs, take(&mut self.commands));
        let time = time_of(self.tick, world.resource::<Engine>().0.settings().tick_rate);
        // What was written before this tick would not be there when it is repeated.
        notices::drain(world, &self.info.events)?;
        events::clear(world);
        at_time(world, time, |world| {
            events::deliver(world);
            world.run_schedule(MatchTick);
        });
        events::clear(world);

        sync::push(world, Scope::Changed);
        // A snapshot must hold no edit that the engine has yet to get, such as a broken joint's mark.
        if sync::step(world, Edits::Overwrite) && events::collect(world) {
            sync::push(world, Scope::Changed);
        }
        state::capture(world);
        self.take_snapshot(world)?;
        notices::drain(world, &self.info.events)
    }
}

/// Returns whether there were any in the ledger.
fn report_outside_edits(world: &mut World) -> bool {
    const REMEDY: &str = "outside `MatchStart` and `MatchTick`, which is undone";
    #[cfg(feature = "collider-from-mesh")]
    crate::mesh::construct_colliders(world);
    for entity in sync::discard_pushes(world) {
        report(world, entity, format_args!("it was pushed {REMEDY}"));
    }
    let changes = state::capture(world);
    for Change { entity, kind, .. } in &changes {
        let entity = Some(*entity).filter(|&it| it != Entity::PLACEHOLDER);
        match kind {
            Some(kind) => report(world, entity, format_args!("`{kind}` was changed {REMEDY}")),
            None => report(world, entity, format_args!("it was despawned {REMEDY}")),
        }
    }
    !changes.is_empty()
}

/// The clock as `FixedUpdate` would see it.
fn time_of(tick: u64, tick_rate: u32) -> Time {
    let (mut time, step) = (Time::default(), Duration::from_secs(1) / tick_rate);
    time.advance_by(Duration::from_secs(tick) / tick_rate);
    time.advance_by(step);
    time
}

/// Hides the frame's clock, which differs between peers, from the rules.
fn at_time(world: &mut World, time: Time, rules: impl FnOnce(&mut World)) {
    let frame_time = replace(&mut *world.resource_mut::<Time>(), time);
    rules(world);
    *world.resource_mut() = frame_time;
}

fn with_ledger<T>(world: &mut World, work: impl FnOnce(&mut World, &mut Ledger) -> T) -> T {
    world.resource_scope(|world, mut ledger: Mut<Ledger>| work(world, &mut ledger))
}

fn engine_like(old: &samestep::World) -> Result<samestep::World, Error> {
    let mut engine = samestep::World::new(*old.settings())?;
    engine.set_threads(old.threads())?;
    Ok(engine)
}

fn renew_engine(world: &mut World) -> Result<(), Error> {
    world.resource_mut::<Links>().forget_orphans();
    world.resource_mut::<Engine>().0 = engine_like(&world.resource::<Engine>().0)?;
    Ok(())
}

struct EcsRules {
    name: String,
    version: u32,
    table: Table,
}

impl Rules for EcsRules {
    fn name(&self) -> &str {
        &self.name
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn snapshot(&self) -> Result<Vec<u8>, Error> {
        Ok(self.table.keeper.borrow().state.clone())
    }

    fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        let mut keeper = self.table.keeper.borrow_mut();
        if !keeper.trusted.contains(&xxh3_64(snapshot)) {
            state::check(snapshot, &keeper.kinds, &keeper.level).map_err(|cause| {
                Error::Damaged(format!("the game's state cannot be read: {cause}"))
            })?;
        }
        (keeper.state, keeper.is_behind) = (snapshot.to_vec(), true);
        Ok(())
    }

    fn use_level(&mut self, level: &Level) -> Result<(), Error> {
        let mut keeper = self.table.keeper.borrow_mut();
        if level.hash() != keeper.level_hash {
            let is_empty = level.bytes().is_empty();
            let shapes: Arc<Vec<Vec<Piece>>> =
                if is_empty { Arc::default() } else { level.get()? };
            let shapes = shapes.iter().cloned().map(Collider::from_pieces);
            keeper.level = shapes.filter_map(|it| Some((it.hash_if_large()?, it))).collect();
            keeper.level_hash = level.hash();
        }
        Ok(())
    }

    fn begin_tick(&mut self, tick: u64) {
        let mut keeper = self.table.keeper.borrow_mut();
        (keeper.tick, keeper.commands) = (tick, Vec::new());
    }

    fn apply_command(
        &mut self,
        _: &mut samestep::World,
        command: &Command,
        _: &mut Vec<Vec<u8>>,
    ) -> Result<(), Error> {
        self.table.keeper.borrow_mut().commands.push(command.clone());
        Ok(())
    }

    fn advance(
        &mut self,
        engine: &mut samestep::World,
        inputs: &[Option<Vec<u8>>],
        events: &mut Vec<Vec<u8>>,
    ) -> Result<(), Error> {
        let (world, mut keeper) =
            (&mut *self.table.ecs.borrow_mut(), self.table.keeper.borrow_mut());
        if !world.contains_resource::<Ledger>() {
            return Err(Error::Invalid("only the plugin may update a match's peer".into()));
        }
        keeper.catch_up(world, engine)?;
        swap(engine, &mut world.resource_mut::<Engine>().0);
        let outcome = keeper.run_tick(world, inputs);
        swap(engine, &mut world.resource_mut::<Engine>().0);
        events.extend(outcome?);
        Ok(())
    }
}
