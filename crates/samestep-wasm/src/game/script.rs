//! Rules that JavaScript runs. Their state stays here as CBOR, so a rollback never calls them.

use js_sys::{Array, Uint8Array};
use samestep::Settings;
use samestep_game::{Command, Dynamic, Error, Level, Playback, Rules, Simulation};
use wasm_bindgen::prelude::*;

use super::{borrow, bytes, failure};
use crate::Result;
use crate::convert::{array, object, read};
use crate::replay::{Replay, is_json};
use crate::world::World;

pub(super) type Game = Dynamic<Script>;

#[wasm_bindgen]
extern "C" {
    /// `Runner` of `web/src/game/runner.ts`.
    pub type Runner;

    #[wasm_bindgen(method, getter, js_name = inputLayout)]
    fn input_layout(this: &Runner) -> u32;

    /// Gives the new state, and then the events. The runner keeps what it throws.
    #[wasm_bindgen(method, catch)]
    fn run(
        this: &Runner,
        tick: f64,
        state: JsValue,
        inputs: JsValue,
        commands: JsValue,
    ) -> std::result::Result<Array, JsValue>;
}

pub(super) struct Script {
    name: String,
    version: u32,
    input_layout: u32,
    state: Vec<u8>,
    /// With the handle into which the world moves for a tick. `None` in a game that never runs.
    runner: Option<(Runner, World)>,
    /// The one that is being simulated.
    tick: u64,
    /// This tick's so far. JavaScript gets the whole tick in one call.
    commands: Vec<JsValue>,
}

fn empty_world() -> Result<samestep::World> {
    Ok(samestep::World::new(Settings::default())?)
}

/// A game that stands in for one that is not built yet, or is elsewhere.
pub(super) fn stand_in() -> Result<Simulation<Game>> {
    let script = Script::new("none".into(), 0, Vec::new(), None);
    Ok(Simulation::new(empty_world()?, Dynamic(Box::new(script)))?)
}

/// `undefined` for a stand-in.
pub(super) fn state(simulation: &Simulation<Game>) -> JsValue {
    let script = &simulation.game().0;
    script.runner.as_ref().map_or(JsValue::UNDEFINED, |_| bytes(&script.state))
}

impl Script {
    fn new(name: String, version: u32, state: Vec<u8>, runner: Option<(Runner, World)>) -> Self {
        Self { name, version, input_layout: 0, state, runner, tick: 0, commands: Vec::new() }
    }
}

impl Rules for Script {
    fn name(&self) -> &str {
        &self.name
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn input_layout(&self) -> u32 {
        self.input_layout
    }

    fn snapshot(&self) -> std::result::Result<Vec<u8>, Error> {
        Ok(self.state.clone())
    }

    fn restore(&mut self, snapshot: &[u8]) -> std::result::Result<(), Error> {
        snapshot.clone_into(&mut self.state);
        Ok(())
    }

    fn begin_tick(&mut self, tick: u64) {
        self.tick = tick + 1;
    }

    fn apply_command(
        &mut self,
        _world: &mut samestep::World,
        command: &Command,
        _events: &mut Vec<Vec<u8>>,
    ) -> std::result::Result<(), Error> {
        self.commands.push(object! { "player": command.player, "bytes": bytes(&command.bytes) });
        Ok(())
    }

    fn advance(
        &mut self,
        world: &mut samestep::World,
        inputs: &[Option<Vec<u8>>],
        events: &mut Vec<Vec<u8>>,
    ) -> std::result::Result<(), Error> {
        let failed = || Error::Invalid(format!("the rules failed in tick {}", self.tick));
        let (runner, handle) = self.runner.as_ref().ok_or_else(failed)?;
        let mut swap = || handle.edit().map(|mut it| std::mem::swap(&mut *it, world));
        let inputs = array(inputs.iter().map(|input| input.as_deref().map(bytes)));
        let commands = array(self.commands.drain(..));

        swap().map_err(|_| failed())?;
        let results = runner.run(self.tick as f64, bytes(&self.state), inputs, commands);
        swap().map_err(|_| failed())?;

        let results = results.map_err(|_| failed())?;
        let mut results = results.iter().map(|it| it.unchecked_into::<Uint8Array>().to_vec());
        self.state = results.next().ok_or_else(failed)?;
        events.extend(results);
        Ok(())
    }
}

/// A game at its first tick.
#[wasm_bindgen]
pub struct GameStart(pub(super) Simulation<Game>);

#[wasm_bindgen]
impl GameStart {
    /// Takes the world out of its handle.
    pub fn create(
        name: String,
        version: u32,
        runner: Runner,
        handle: &World,
        state: Vec<u8>,
        level: Vec<u8>,
    ) -> Result<GameStart> {
        let world = std::mem::replace(&mut *handle.edit()?, empty_world()?);
        let input_layout = runner.input_layout();
        let script = Script::new(name, version, state, Some((runner, handle.clone())));
        let script = Script { input_layout, ..script };
        let level = Level::from_bytes(level);
        Ok(Self(Simulation::with_level(world, Dynamic(Box::new(script)), level)?))
    }

    pub fn diff(&self, other: &GameStart) -> Result<JsValue> {
        Ok(failure::differences(&self.0.save().diff(&other.0.save())?))
    }
}

/// A replay that waits for its game.
#[wasm_bindgen]
pub struct GameFile(samestep_game::Replay);

#[wasm_bindgen]
impl GameFile {
    pub fn read(file: &JsValue) -> Result<GameFile> {
        let file: Box<[u8]> = read(file, "the replay")?;
        let read = match is_json(&file) {
            true => samestep_game::Replay::from_json,
            false => samestep_game::Replay::from_bytes,
        };
        Ok(Self(read(&file)?))
    }

    pub fn game(&self) -> String {
        self.0.game().into()
    }

    pub fn level(&self) -> Vec<u8> {
        self.0.level().bytes().into()
    }

    pub fn play(&self, start: GameStart) -> Result<Replay> {
        let playback = Playback::with_simulation(self.0.clone(), start.0)?;
        Ok(Replay(std::rc::Rc::new(playback.into())))
    }
}

#[wasm_bindgen]
impl Replay {
    pub fn moment(&self) -> Result<JsValue> {
        Ok(borrow(&self.0)?.simulation().map_or(JsValue::UNDEFINED, moment))
    }
}

/// A simulation's tick, with the state and the events that it led to.
pub(super) fn moment(simulation: &Simulation<Game>) -> JsValue {
    object! {
        "tick": simulation.tick() as f64,
        "state": state(simulation),
        "events": array(simulation.events().iter().map(|event| bytes(event))),
    }
}
