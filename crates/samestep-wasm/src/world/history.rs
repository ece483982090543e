//! Checkpoints, checksums and saves.

use wasm_bindgen::prelude::*;

use super::World;
use crate::Result;
use crate::convert::read;

#[wasm_bindgen]
pub struct Checkpoint(samestep::Checkpoint);

#[wasm_bindgen]
impl Checkpoint {
    pub fn tick(&self) -> f64 {
        self.0.tick() as f64
    }
}

#[wasm_bindgen]
impl World {
    pub fn checksum(&self) -> Result<String> {
        Ok(self.edit()?.checksum().to_string())
    }

    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(Checkpoint(self.edit()?.checkpoint()))
    }

    pub fn restore(&self, checkpoint: &Checkpoint) -> Result<()> {
        Ok(self.edit()?.restore(checkpoint.0)?)
    }

    pub fn forget_before(&self, checkpoint: &Checkpoint) -> Result<()> {
        Ok(self.edit()?.forget_before(checkpoint.0)?)
    }

    pub fn forget_history(&self) -> Result<()> {
        self.edit()?.forget_history();
        Ok(())
    }

    pub fn history_bytes(&self) -> Result<usize> {
        Ok(self.view()?.history_bytes())
    }

    pub fn save(&self) -> Result<Vec<u8>> {
        Ok(self.view()?.save())
    }

    pub fn save_at(&self, checkpoint: &Checkpoint) -> Result<Vec<u8>> {
        Ok(self.view()?.save_at(checkpoint.0)?)
    }

    pub fn load(save: &JsValue) -> Result<World> {
        Ok(Self::new(samestep::World::load(&read::<Box<[u8]>>(save, "the save")?)?))
    }
}
