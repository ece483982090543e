//! A scene as a game: its start, its tick, and what its nodes do after a restore.

mod orders;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use ciborium::Value;
use godot::classes::{CharacterBody3D, Engine, VehicleBody3D};
use godot::prelude::*;
use samestep::{Body, BodyId, BodyKind, World};
use samestep_game::Command;
use samestep_net::Setup;
use serde::{Deserialize, Serialize};

use self::orders::Orders;
pub use self::orders::outside_the_rules;
use super::input::InputFormat;
use super::node::SamestepMatch;
use super::part::{Part, is};
use super::roster::{Cast, Roster};
use super::value::{self, Codec};
use super::{Result, monitors, text};
use crate::driver::{self, Signals};
use crate::physics;

/// Of edits and signals at the end of a tick. It stops a script that would go on for ever.
const MAX_ROUNDS: usize = 1000;

/// What a match node says about its game.
pub struct Definition {
    pub name: String,
    pub version: u32,
    pub default_input: VarDictionary,
    pub spawnable: Vec<Gd<PackedScene>>,
}

/// All of the state that is not in the world.
#[derive(Serialize, Deserialize)]
struct Snapshot {
    cast: Cast,
    /// The physics server's notes, as bytes.
    space: Value,
}

/// Why the script is running.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// For a frame. The space is sealed.
    Between,
    /// For `_start` or a tick, where the rules may change the game.
    Ruling,
    /// For the `_ready` of a node that the rules spawn.
    Spawning,
    /// Nodes follow a restore. What they do meanwhile is dropped.
    Following,
}

pub struct Stage {
    pub name: String,
    pub version: u32,
    pub codec: Codec,
    pub input: InputFormat,
    pub phase: Cell<Phase>,
    /// The tick that the script sees.
    pub tick: Cell<u64>,
    pub setup: RefCell<Setup>,
    pub roster: RefCell<Roster>,
    root: Gd<Node>,
    space: Rid,
    /// The world and the snapshot of the scene as it was before any match.
    blank: RefCell<[Vec<u8>; 2]>,
    snapshot: RefCell<Vec<u8>>,
    /// A snapshot that the nodes have yet to follow. They need the world for that, which a restore lacks.
    restored: RefCell<Option<Snapshot>>,
    orders: RefCell<Orders>,
}

impl Stage {
    /// Makes the scene under `root`, as it stands, the one that every match begins with.
    pub fn open(root: Gd<Node>, space: Rid, definition: Definition) -> Result<Rc<Self>> {
        let Definition { name, version, default_input, spawnable } = definition;
        let codec = Codec::new(root.clone());
        let input = InputFormat::new(&default_input, &codec)?;
        // A first look finds faults before anything has changed.
        Roster::new(root.clone(), Vec::new())?.read(&codec)?;
        driver::restart(space, Some(root.clone()), tick_rate());
        let stage = Rc::new(Self {
            name,
            version,
            codec,
            input,
            phase: Cell::new(Phase::Between),
            tick: Cell::new(0),
            setup: RefCell::default(),
            roster: RefCell::new(Roster::new(root.clone(), spawnable)?),
            root,
            space,
            blank: RefCell::default(),
            snapshot: RefCell::default(),
            restored: RefCell::default(),
            orders: RefCell::default(),
        });
        stage.take_snapshot()?;
        let world = physics::with(|it| it.space(space).map(|it| it.world.save())).map_err(text)?;
        stage.blank.replace([world, stage.snapshot()]);
        stage.roster.borrow().parts().for_each(warn_if_inexact);
        driver::seal(space, true);
        Ok(stage)
    }

    /// Gives the space back, with the nodes that are left in it.
    pub fn close(&self) {
        driver::seal(self.space, false);
        driver::restart(self.space, None, tick_rate());
    }

    /// Whether the nodes are those of a match, and no longer the scene as it was made.
    pub fn has_started(&self) -> bool {
        !self.setup.borrow().seats.is_empty()
    }

    /// Frees the nodes that only a rollback to before `final_tick` could need.
    pub fn release(&self, final_tick: u64) {
        self.roster.borrow_mut().release(final_tick);
    }

    /// Exchanges `world` with the one in the space, for the length of a call.
    pub fn exchanged<S: ?Sized, T>(
        &self,
        holder: &mut S,
        world: impl Fn(&mut S) -> &mut World,
        call: impl FnOnce(&mut S) -> T,
    ) -> T {
        self.exchange(world(holder));
        let result = catch_unwind(AssertUnwindSafe(|| call(holder)));
        self.exchange(world(holder));
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    pub fn exchange(&self, world: &mut World) {
        driver::swap_world(self.space, world);
    }

    fn during<T>(&self, phase: Phase, call: impl FnOnce() -> T) -> T {
        let outer = self.phase.replace(phase);
        finally(call, || self.phase.set(outer))
    }

    /// The world from before any match. The nodes will follow it.
    pub fn reset(&self) -> Result<World> {
        let [world, snapshot] = &*self.blank.borrow();
        self.restore(snapshot)?;
        self.tick.set(0);
        self.setup.take();
        World::load(world).map_err(text)
    }

    /// The world after the script's `_start`.
    pub fn start(&self, setup: &Setup) -> Result<World> {
        let mut world = self.reset()?;
        self.setup.replace(setup.clone());
        self.root.clone().cast::<SamestepMatch>().bind_mut().adopt(setup);
        let start = || {
            self.call("_start", &[]);
            Ok(())
        };
        self.exchanged(&mut world, |it| it, |_| self.rule(start))?;
        Ok(world)
    }

    /// Runs a tick, and gives its events.
    pub fn advance(
        &self,
        world: &mut World,
        commands: &[Command],
        inputs: &[Option<Vec<u8>>],
    ) -> Result<Vec<Vec<u8>>> {
        let tick = || {
            commands.iter().for_each(|command| self.apply_command(command));
            let input = |bytes: &Vec<u8>| self.input.decode(bytes, &self.codec).to_variant();
            let inputs = inputs.iter().map(|it| it.as_ref().map(input).unwrap_or_default());
            self.call("_advance", vslice![inputs.collect::<VarArray>()]);
            if self.orders.borrow().is_still { Ok(()) } else { self.step() }
        };
        self.exchanged(world, |it| it, |_| self.rule(tick))
    }

    /// A modified client can send anything, so what is no value is ignored.
    fn apply_command(&self, command: &Command) {
        if let Ok(value) = self.unpack(&command.bytes) {
            self.call("_apply_command", vslice![command.player as i64, value]);
        }
    }

    fn step(&self) -> Result<()> {
        self.remove_despawned();
        driver::before_step(self.space);
        physics::with(|it| it.space_mut(self.space).map(|it| it.world.step())).map_err(text)?;
        driver::after_step(self.space);
        self.remove_despawned();
        self.call("_after_step", &[]);
        Ok(())
    }

    /// Takes every edit into the world, and gives the signals that follow, whose handlers may edit again.
    fn settle(&self) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            self.remove_despawned();
            driver::flush(self.space);
            if physics::run(|physics| physics.queue_partings(self.space)) {
                driver::deliver(self.space, Signals::Emitted);
            } else if self.orders.borrow().despawns.is_empty() {
                return Ok(());
            }
        }
        Err(format!("physics signals have set each other off {MAX_ROUNDS} times over"))
    }

    /// Lets the script change the game, and takes a snapshot of the result.
    fn rule(&self, rules: impl FnOnce() -> Result<()>) -> Result<Vec<Vec<u8>>> {
        self.follow()?;
        driver::seal(self.space, false);
        let rules = || self.during(Phase::Ruling, || rules().and_then(|()| self.settle()));
        let ruled = finally(rules, || driver::seal(self.space, true));
        let Orders { events, intruder, .. } = self.orders.take();
        if let Some(name) = intruder {
            return Err(format!(
                "the rules added or reparented the node {name}; use spawn, or a joint"
            ));
        }
        ruled.and_then(|()| self.take_snapshot()).map(|()| events)
    }

    /// Calls a method that the script may have.
    pub fn call(&self, method: &str, arguments: &[Variant]) -> Variant {
        let mut root = self.root.clone();
        if root.has_method(method) { root.call(method, arguments) } else { Variant::nil() }
    }

    fn take_snapshot(&self) -> Result<()> {
        self.codec.take_dropped_node();
        let cast = self.roster.borrow().read(&self.codec)?;
        let snapshot = Snapshot { cast, space: driver::notes(self.space).into() };
        self.snapshot.replace(value::to_bytes(&snapshot)?);
        // The next tick must meet the nodes as it would after a restore: with a property that names a
        // despawned node at null, and with their lists in order.
        if self.codec.take_dropped_node()
            || self.roster.borrow().parts().any(monitors::is_out_of_order)
        {
            self.restored.replace(Some(snapshot));
        }
        Ok(())
    }

    pub fn snapshot(&self) -> Vec<u8> {
        self.snapshot.borrow().clone()
    }

    pub fn restore(&self, bytes: &[u8]) -> Result<()> {
        let snapshot: Snapshot = value::from_bytes(bytes)
            .map_err(|cause| format!("the state is not that of a Godot scene: {cause}"))?;
        self.roster.borrow().validate(&snapshot.cast)?;
        self.restored.replace(Some(snapshot));
        self.snapshot.replace(bytes.into());
        Ok(())
    }

    /// Has the nodes show the last restore, if they do not yet. The world must be in the space.
    pub fn follow(&self) -> Result<()> {
        let Some(Snapshot { cast, space }) = self.restored.take() else { return Ok(()) };
        let notes = space.into_bytes().unwrap_or_default();
        let write = || self.roster.borrow().write(&cast, &self.codec);
        self.during(Phase::Following, || {
            let mut gathered = Ok(());
            driver::follow(self.space, &notes, Signals::Blocked, |_| {
                gathered = self.roster.borrow_mut().gather(&cast, &self.codec);
                gathered = gathered.clone().and_then(|()| write());
            });
            let roster = self.roster.borrow();
            let shuffled: Vec<_> =
                roster.parts().filter(|it| monitors::is_out_of_order(it)).collect();
            if !shuffled.is_empty() {
                let forget = |_| shuffled.into_iter().for_each(monitors::forget);
                driver::follow(self.space, &notes, Signals::Blocked, forget);
            }
            // Once more, since an `_integrate_forces` has run since.
            gathered.and_then(|()| write())
        })
    }

    /// The nodes whose bodies can move, with parents before their children.
    pub fn movers(&self) -> Vec<(Gd<Node3D>, BodyId)> {
        let mover = |part: &Part| {
            let id = physics::with(|physics| {
                let (_, body) = physics.view(part.rid?).ok()?;
                body.filter(|body| body.kind() != BodyKind::Fixed).map(Body::id)
            })?;
            Some((part.as_a()?, id))
        };
        self.roster.borrow().parts().filter_map(mover).collect()
    }

    pub fn pack(&self, value: &Variant) -> Result<Vec<u8>> {
        value::to_bytes(&self.codec.encode(value)?)
    }

    pub fn unpack(&self, bytes: &[u8]) -> Result<Variant> {
        self.codec.decode(&value::from_bytes(bytes)?)
    }
}

/// Runs `after` also if `call` panics.
fn finally<T>(call: impl FnOnce() -> T, after: impl FnOnce()) -> T {
    let result = catch_unwind(AssertUnwindSafe(call));
    after();
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

fn tick_rate() -> u32 {
    Engine::singleton().get_physics_ticks_per_second().clamp(1, 1000).cast_unsigned()
}

fn warn_if_inexact(Part { path, node, .. }: &Part) {
    let remedy = match () {
        () if is::<CharacterBody3D>(node) => "SamestepCharacter3D",
        () if is::<VehicleBody3D>(node) => "SamestepVehicle3D",
        () => return,
    };
    let class = node.get_class();
    godot_warn!("Samestep: {path} is a {class}, which cannot roll back exactly; use a {remedy}");
}
