use std::cell::RefCell;
use std::rc::Rc;

use samestep_demos::football::Football;
use samestep_game::{Game, Playback};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::replay::{Replay, is_json};

/// A replay in either form, also of football. The package has no room for that, nor for JSON.
#[wasm_bindgen]
pub struct AnyReplay(Rc<RefCell<Playback>>);

#[wasm_bindgen]
impl AnyReplay {
    pub fn load(bytes: &[u8]) -> Result<AnyReplay> {
        let replay = if is_json(bytes) {
            samestep_game::Replay::from_json(bytes)?
        } else {
            samestep_game::Replay::from_bytes(bytes)?
        };
        let playback = match replay.game() {
            Football::NAME => Playback::new::<Football>(replay)?,
            _ => samestep_demos::replay::open(replay)?,
        };
        Ok(Self(Rc::new(RefCell::new(playback))))
    }

    pub fn replay(&self) -> Replay {
        Replay(self.0.clone())
    }

    /// It counts still ticks, which the world's does not.
    pub fn tick(&self) -> f64 {
        self.0.borrow().tick() as f64
    }

    pub fn was_corrected(&self) -> bool {
        self.0.borrow().was_corrected()
    }
}
