//! All poses in one array, whose layout `web/src/poses.ts` repeats.

use js_sys::Float32Array;
use samestep::{Body, BodyKind, Pose, Vec3};
use wasm_bindgen::prelude::*;

use super::{World, busy};
use crate::Result;
use crate::convert::{ToJs, invalid, read};

#[wasm_bindgen]
impl World {
    pub fn poses(&self, alpha: &JsValue, reuse: JsValue) -> Result<Float32Array> {
        let alpha = read_alpha(alpha)?;
        let owner = self.0.try_borrow().map_err(|_| busy())?;
        let mut rows = Vec::new();
        for body in owner.world().bodies() {
            let Pose { position: Vec3 { x, y, z }, rotation: turn } = owner.pose(body, alpha);
            rows.resize(body.id().index() as usize, [0.0; 8]);
            rows.push([x, y, z, turn.x, turn.y, turn.z, turn.w, state(body)]);
        }
        let numbers = rows.as_flattened();
        Ok(match reuse.dyn_into::<Float32Array>() {
            Ok(array) if array.length() as usize == numbers.len() => {
                array.copy_from(numbers);
                array
            }
            _ => numbers.into(),
        })
    }

    pub fn interpolated_pose(&self, id: &JsValue, alpha: &JsValue) -> Result<JsValue> {
        Ok(self.view()?.body(read(id, "the body")?)?.interpolated_pose(read_alpha(alpha)?).to_js())
    }
}

fn read_alpha(value: &JsValue) -> Result<f32> {
    let alpha = value.as_f64().filter(|alpha| !alpha.is_nan());
    alpha.map(|alpha| alpha as f32).ok_or_else(|| invalid("alpha", value, "a number from 0 to 1"))
}

fn state(body: Body<'_>) -> f32 {
    match body.kind() {
        BodyKind::Fixed => 1.0,
        _ if body.is_out_of_bounds() => 4.0,
        _ if body.is_asleep() => 3.0,
        _ => 2.0,
    }
}
