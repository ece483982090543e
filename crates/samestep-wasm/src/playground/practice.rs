use std::cell::RefCell;
use std::rc::Rc;

use samestep_demos::football::Football;
use samestep_demos::sumo::Sumo;
use samestep_game::Simulation;
use wasm_bindgen::prelude::*;

use super::demo::{Demo, DemoName, Either, either};
use crate::Result;
use crate::world::{Owner, World};

type Shared<G> = Rc<RefCell<Bout<G>>>;

struct Bout<G: Demo> {
    simulation: Simulation<G>,
    players: usize,
    seed: u64,
}

impl<G: Demo> Owner for Bout<G> {
    fn world(&self) -> &samestep::World {
        self.simulation.world()
    }
}

impl<G: Demo> Bout<G> {
    fn shared(players: usize, seed: u64) -> Result<Shared<G>> {
        Ok(Rc::new(RefCell::new(Self { simulation: G::practice(players, seed)?, players, seed })))
    }

    fn advance(&mut self, x: i8, z: i8) -> Result<()> {
        let bots = (1..self.players).map(|player| G::bot(&self.simulation, self.seed, player));
        let inputs: Vec<_> = [G::input(x, z)].into_iter().chain(bots).map(Some).collect();
        Ok(self.simulation.advance(&inputs)?)
    }

    fn standing(&self) -> JsValue {
        self.simulation.game().standing(self.players)
    }
}

/// The first player against bots.
#[wasm_bindgen]
pub struct Practice(Either<Shared<Sumo>, Shared<Football>>);

#[wasm_bindgen]
impl Practice {
    pub fn create(game: DemoName, players: usize, seed: u32) -> Result<Practice> {
        Ok(Self(match game {
            DemoName::Football => Either::Football(Bout::shared(players, seed.into())?),
            _ => Either::Sumo(Bout::shared(players, seed.into())?),
        }))
    }

    pub fn world(&self) -> World {
        either!(&self.0, |bout| World::of(bout))
    }

    pub fn advance(&self, x: i8, z: i8) -> Result<()> {
        either!(&self.0, |bout| bout.borrow_mut().advance(x, z))
    }

    pub fn standing(&self) -> JsValue {
        either!(&self.0, |bout| bout.borrow().standing())
    }

    pub fn tick(&self) -> f64 {
        either!(&self.0, |bout| bout.borrow().simulation.tick() as f64)
    }

    pub fn checksum(&self) -> String {
        either!(&self.0, |bout| bout.borrow_mut().simulation.checksum().to_string())
    }
}
