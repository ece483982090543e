//! Adding, reading and driving a vehicle.

use samestep::BodyDef;
use wasm_bindgen::prelude::*;

use super::World;
use crate::Result;
use crate::convert::{Fields, ToJs, array, read};

#[wasm_bindgen]
impl World {
    pub fn add_car(&self, def: &JsValue) -> Result<JsValue> {
        let def = Fields::read(def, "car", |fields| {
            let def = fields.body(BodyDef::car())?;
            fields.colliders(def)
        })?;
        Ok(self.edit()?.add_body(def)?.to_js())
    }

    pub fn vehicle_speed(&self, id: &JsValue) -> Result<f32> {
        Ok(self.view()?.vehicle(read(id, "the vehicle")?)?.speed())
    }

    pub fn wheel_states(&self, id: &JsValue) -> Result<JsValue> {
        Ok(array(self.view()?.vehicle(read(id, "the vehicle")?)?.wheels()))
    }

    pub fn set_controls(&self, id: &JsValue, controls: &JsValue) -> Result<()> {
        let controls = read(controls, "controls")?;
        Ok(self.edit()?.vehicle_mut(read(id, "the vehicle")?)?.set_controls(controls)?)
    }

    pub fn reset_vehicle(&self, id: &JsValue) -> Result<()> {
        self.edit()?.vehicle_mut(read(id, "the vehicle")?)?.reset();
        Ok(())
    }

    pub fn set_wheel_controls(
        &self,
        id: &JsValue,
        wheel: &JsValue,
        controls: &JsValue,
    ) -> Result<()> {
        let (wheel, controls) = (read(wheel, "wheel index")?, read(controls, "controls")?);
        Ok(self
            .edit()?
            .vehicle_mut(read(id, "the vehicle")?)?
            .set_wheel_controls(wheel, controls)?)
    }
}
