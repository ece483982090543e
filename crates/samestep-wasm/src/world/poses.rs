//! All poses in one array, whose layout `web/src/poses.ts` repeats.

use js_sys::{Float32Array, Float64Array};
use samestep::{Body, BodyKind, ExactPoint, ExactPose};
use wasm_bindgen::prelude::*;

use super::{World, busy};
use crate::Result;
use crate::convert::{ToJs, invalid, read};

impl World {
    fn pose_rows(&self, alpha: &JsValue) -> Result<Vec<f64>> {
        let alpha = read_alpha(alpha)?;
        let owner = self.0.try_borrow().map_err(|_| busy())?;
        let mut rows = Vec::new();
        for body in owner.world().bodies() {
            let ExactPose { position: ExactPoint { x, y, z }, rotation } = owner.pose(body, alpha);
            let [i, j, k, w] = rotation.to_array().map(f64::from);
            rows.resize(body.id().index() as usize, [0.0; 8]);
            rows.push([x, y, z, i, j, k, w, state(body)]);
        }
        Ok(rows.into_flattened())
    }
}

#[wasm_bindgen]
impl World {
    pub fn poses(&self, alpha: &JsValue, reuse: JsValue) -> Result<Float32Array> {
        let numbers: Vec<f32> =
            self.pose_rows(alpha)?.iter().map(|&number| number as f32).collect();
        Ok(match reuse.dyn_into::<Float32Array>() {
            Ok(array) if array.length() as usize == numbers.len() => {
                array.copy_from(&numbers);
                array
            }
            _ => numbers[..].into(),
        })
    }

    pub fn exact_poses(&self, alpha: &JsValue, reuse: JsValue) -> Result<Float64Array> {
        let numbers = self.pose_rows(alpha)?;
        Ok(match reuse.dyn_into::<Float64Array>() {
            Ok(array) if array.length() as usize == numbers.len() => {
                array.copy_from(&numbers);
                array
            }
            _ => numbers[..].into(),
        })
    }

    pub fn interpolated_pose(&self, id: &JsValue, alpha: &JsValue, exact: bool) -> Result<JsValue> {
        let world = self.view()?;
        let pose = world.body(read(id, "the body")?)?.exact_interpolated_pose(read_alpha(alpha)?);
        Ok(if exact { pose.to_js() } else { pose.rounded().to_js() })
    }
}

fn read_alpha(value: &JsValue) -> Result<f32> {
    let alpha = value.as_f64().filter(|alpha| !alpha.is_nan());
    alpha.map(|alpha| alpha as f32).ok_or_else(|| invalid("alpha", value, "a number from 0 to 1"))
}

fn state(body: Body<'_>) -> f64 {
    match body.kind() {
        _ if !body.is_enabled() => 5.0,
        BodyKind::Fixed => 1.0,
        _ if body.is_out_of_bounds() => 4.0,
        _ if body.is_asleep() => 3.0,
        _ => 2.0,
    }
}
