use std::cell::RefCell;
use std::rc::Rc;

use samestep_demos::sumo::{Bot, Steer, Sumo};
use samestep_game::Simulation;
use wasm_bindgen::prelude::*;

use super::scores;
use crate::Result;
use crate::world::{Owner, World};

impl Owner for Simulation<Sumo> {
    fn world(&self) -> &samestep::World {
        self.world()
    }
}

/// The first player against bots.
#[wasm_bindgen]
pub struct Practice {
    simulation: Rc<RefCell<Simulation<Sumo>>>,
    bots: Vec<Bot>,
}

#[wasm_bindgen]
impl Practice {
    pub fn create(players: usize, seed: u32) -> Result<Practice> {
        let simulation = Rc::new(RefCell::new(Sumo::start(players, seed.into())?));
        let bots = (1..players).map(|player| Bot::new(seed.into(), player)).collect();
        Ok(Self { simulation, bots })
    }

    pub fn world(&self) -> World {
        World::of(&self.simulation)
    }

    pub fn advance(&mut self, x: i8, z: i8) -> Result<()> {
        let mut simulation = self.simulation.borrow_mut();
        let bots = self.bots.iter_mut().map(|bot| bot.steer(&simulation));
        let inputs: Vec<_> = [Steer { x, z }].into_iter().chain(bots).map(Some).collect();
        Ok(simulation.advance(&inputs)?)
    }

    pub fn scores(&self) -> Vec<f32> {
        scores(self.simulation.borrow().game(), self.bots.len() + 1)
    }

    pub fn checksum(&self) -> String {
        self.simulation.borrow_mut().checksum().to_string()
    }
}
