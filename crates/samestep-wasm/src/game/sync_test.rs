//! The sync test, which also records what it plays.

use std::cell::RefCell;
use std::rc::Rc;

use samestep_game::{Command, Error, Recorder, SyncTest};
use wasm_bindgen::prelude::*;

use super::script::{self, Game, GameStart};
use super::{borrow, borrow_mut, failure};
use crate::Result;
use crate::convert::{object, read};
use crate::world::{Owner, World};

impl Owner for SyncTest<Game> {
    fn world(&self) -> &samestep::World {
        self.simulation().world()
    }
}

#[wasm_bindgen]
pub struct GameTest {
    test: Rc<RefCell<SyncTest<Game>>>,
    recorder: Recorder<Vec<u8>>,
    /// The next tick's.
    commands: Vec<Command>,
}

#[wasm_bindgen]
impl GameTest {
    pub fn create(mut start: GameStart, players: usize, depth: usize) -> Result<GameTest> {
        let recorder = Recorder::new(Vec::new(), &start.0.save(), start.0.checksum(), players)?;
        let test = Rc::new(SyncTest::new(start.0).depth(depth).into());
        Ok(Self { test, recorder, commands: Vec::new() })
    }

    pub fn world(&self) -> World {
        World::of(&self.test)
    }

    pub fn add_command(&mut self, player: usize, command: Vec<u8>) {
        self.commands.push(Command::from_bytes(player, command));
    }

    /// Gives the tick that differs and its differences, if there is one.
    pub fn advance(&mut self, inputs: &JsValue) -> Result<JsValue> {
        let inputs: Vec<Option<Box<[u8]>>> = read(inputs, "the inputs")?;
        let inputs: Vec<_> = inputs.into_iter().map(|input| input.map(Vec::from)).collect();
        let (mut test, commands) = (borrow_mut(&self.test)?, std::mem::take(&mut self.commands));
        match test.advance_with(&inputs, &commands) {
            Err(Error::Desync { tick, differences, .. }) => {
                let differences = failure::differences(&differences);
                return Ok(object! { "tick": tick as f64, "differences": differences });
            }
            result => result?,
        }
        let checksum = test.checksum();
        self.recorder.record_with(&inputs, &commands, checksum, || Ok(test.simulation().save()))?;
        Ok(JsValue::UNDEFINED)
    }

    pub fn moment(&self) -> Result<JsValue> {
        Ok(script::moment(borrow(&self.test)?.simulation()))
    }

    pub fn checksum(&self) -> Result<String> {
        Ok(borrow_mut(&self.test)?.checksum().to_string())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.recorder.finish()?)
    }
}
