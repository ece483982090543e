use wasm_bindgen::prelude::*;

use crate::Result;
use crate::replay::{Replay, is_json};

/// Opens a replay in either form. The package has no room for the reader of JSON.
#[wasm_bindgen]
pub struct AnyReplay;

#[wasm_bindgen]
impl AnyReplay {
    pub fn load(bytes: &[u8]) -> Result<Replay> {
        Replay::open(if is_json(bytes) {
            samestep_game::Replay::from_json(bytes)?
        } else {
            samestep_game::Replay::from_bytes(bytes)?
        })
    }
}
