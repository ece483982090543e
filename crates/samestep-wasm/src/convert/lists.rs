//! Long lists of numbers, which JavaScript copies in one call.

use js_sys::{Float32Array, Float64Array};
use samestep::Vec3;
use wasm_bindgen::prelude::*;

use super::invalid;
use super::math::length;
use crate::Result;

/// Four million triangles, which with their tree is about what fits WebAssembly's memory.
const MAX_NUMBERS: f64 = (3 << 22) as f64;
/// The triangles of a larger height field, if they were asked for, would not fit that memory.
const MAX_SAMPLES: f64 = (1 << 25) as f64;

const LIST: &str = "a flat list of numbers";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Float64Array, js_name = from)]
    fn to_doubles(list: &JsValue) -> std::result::Result<Float64Array, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Float32Array, js_name = from)]
    fn to_singles(list: &JsValue) -> std::result::Result<Float32Array, JsValue>;
}

fn bad_length(what: &str, length: f64, requirement: String) -> JsError {
    invalid(&format!("the length of {what}"), &length.into(), requirement)
}

fn read_triples(value: &JsValue, what: &str) -> Result<Vec<[f64; 3]>> {
    let not_a_list = || invalid(what, value, LIST);
    let length = length(value).ok_or_else(not_a_list)?;
    if length % 3.0 != 0.0 || length > MAX_NUMBERS {
        return Err(bad_length(what, length, format!("a multiple of 3, up to {MAX_NUMBERS}")));
    }
    Ok(to_doubles(value).map_err(|_| not_a_list())?.to_vec().as_chunks().0.to_vec())
}

pub(crate) fn read_vertices(value: &JsValue, what: &str) -> Result<Vec<Vec3>> {
    let triples = read_triples(value, what)?;
    Ok(triples.into_iter().map(|triple| triple.map(|number| number as f32).into()).collect())
}

pub(crate) fn read_triangles(value: &JsValue, what: &str) -> Result<Vec<[u32; 3]>> {
    let triples = read_triples(value, what)?;
    if let Some(&bad) = triples.iter().flatten().find(|&&index| f64::from(index as u32) != index) {
        return Err(invalid(&format!("one of {what}"), &bad.into(), "a vertex's index"));
    }
    Ok(triples.into_iter().map(|triple| triple.map(|index| index as u32)).collect())
}

/// A number for each sample or cell of a height field.
pub(crate) fn read_samples(value: &JsValue, what: &str) -> Result<Vec<f32>> {
    let not_a_list = || invalid(what, value, LIST);
    let length = length(value).ok_or_else(not_a_list)?;
    if length > MAX_SAMPLES {
        return Err(bad_length(what, length, format!("at most {MAX_SAMPLES}")));
    }
    Ok(match value.dyn_ref::<Float32Array>() {
        Some(samples) => samples.to_vec(),
        None => to_singles(value).map_err(|_| not_a_list())?.to_vec(),
    })
}

pub(crate) fn read_flags(value: &JsValue, what: &str) -> Result<Vec<bool>> {
    let numbers = read_samples(value, what)?;
    match numbers.iter().find(|&&number| number != 0.0 && number != 1.0) {
        Some(&bad) => Err(invalid(&format!("one of {what}"), &bad.into(), "true, false, 1 or 0")),
        None => Ok(numbers.iter().map(|&number| number == 1.0).collect()),
    }
}
