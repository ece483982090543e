use samestep::Settings;
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::{Fields, object, read};

#[wasm_bindgen]
pub struct Clock(samestep::Clock);

#[wasm_bindgen]
impl Clock {
    pub fn create(def: &JsValue) -> Result<Clock> {
        Fields::read(def, "clock", |fields| {
            let tick_rate = fields.optional("tickRate")?.unwrap_or(Settings::default().tick_rate);
            let mut clock = samestep::Clock::new(tick_rate)?;
            if let Some(max_steps) = fields.optional("maxSteps")? {
                clock = clock.max_steps(max_steps)?;
            }
            fields.build("overrun", clock, samestep::Clock::overrun).map(Self)
        })
    }

    pub fn advance(&mut self, elapsed: &JsValue) -> Result<JsValue> {
        let frame = self.0.advance(read(elapsed, "the frame's duration")?);
        let dropped = frame.dropped_ticks as f64;
        Ok(object! { "ticks": frame.ticks, "droppedTicks": dropped, "alpha": frame.alpha })
    }

    pub fn alpha(&self) -> f32 {
        self.0.alpha()
    }

    pub fn backlog(&self) -> f64 {
        self.0.backlog() as f64
    }

    pub fn dropped_ticks(&self) -> f64 {
        self.0.dropped_ticks() as f64
    }

    pub fn reset(&mut self) {
        self.0.reset();
    }
}
