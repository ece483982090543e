use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::ToJs;
use crate::world::World;

#[wasm_bindgen]
pub struct Doctor(samestep::Doctor);

#[wasm_bindgen]
impl Doctor {
    pub fn create() -> Doctor {
        Self(samestep::Doctor::new())
    }

    pub fn observe(&mut self, world: &World) -> Result<()> {
        self.0.observe(&*world.view()?);
        Ok(())
    }

    pub fn findings(&self) -> JsValue {
        self.0.findings().to_js()
    }
}
