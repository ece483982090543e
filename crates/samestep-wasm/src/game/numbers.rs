//! Random numbers and trigonometry. A generator lives in JavaScript, as its seed and its draws.

use samestep_game::{Rng, trig};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::read;

#[wasm_bindgen]
pub struct GameNumbers;

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum TrigCall {
    Sin = "sin",
    Cos = "cos",
    Tan = "tan",
    Asin = "asin",
    Acos = "acos",
    Atan = "atan",
    Atan2 = "atan2",
    Exp = "exp",
    Ln = "ln",
    Pow = "pow",
}

/// The value, and the draws after it.
fn draw(seed: u64, draws: f64, take: impl FnOnce(&mut Rng) -> f64) -> Vec<f64> {
    let mut rng = Rng::resume(seed, draws as u64);
    vec![take(&mut rng), rng.draws() as f64]
}

#[wasm_bindgen]
impl GameNumbers {
    pub fn range(seed: u64, draws: f64, low: i32, end: i32) -> Vec<f64> {
        draw(seed, draws, |rng| rng.range(low..end).into())
    }

    pub fn range_float(seed: u64, draws: f64, low: f32, end: f32) -> Vec<f64> {
        draw(seed, draws, |rng| rng.range_f32(low..end).into())
    }

    pub fn stream(seed: u64, number: &JsValue) -> Result<u64> {
        Ok(Rng::new(seed).stream(read(number, "the stream's number")?).seed())
    }

    pub fn trig(call: TrigCall, a: &JsValue, b: &JsValue) -> Result<f32> {
        let (a, b) = (read(a, "the first argument")?, read(b, "the second argument")?);
        Ok(match call {
            TrigCall::Sin => trig::sin(a),
            TrigCall::Cos => trig::cos(a),
            TrigCall::Tan => trig::tan(a),
            TrigCall::Asin => trig::asin(a),
            TrigCall::Acos => trig::acos(a),
            TrigCall::Atan => trig::atan(a),
            TrigCall::Atan2 => trig::atan2(a, b),
            TrigCall::Exp => trig::exp(a),
            TrigCall::Ln => trig::ln(a),
            TrigCall::Pow => trig::pow(a, b),
            _ => f32::NAN,
        })
    }
}
