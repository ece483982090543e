//! Gaits, and what characters and slides report.

use samestep::{Gait, Slide, Touch};
use wasm_bindgen::prelude::*;

use super::{Fields, FromJs, ToJs, object};
use crate::Result;

impl FromJs for Gait {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let mut gait = Self::default();
            fields.update("stepHeight", &mut gait.step_height)?;
            fields.update("maxSlope", &mut gait.max_slope)?;
            fields.update("snapDistance", &mut gait.snap_distance)?;
            fields.update("pushForce", &mut gait.push_force)?;
            gait.gravity = fields.optional("gravity")?;
            Ok(gait)
        })
    }
}

impl ToJs for Gait {
    fn to_js(&self) -> JsValue {
        object! {
            "stepHeight": self.step_height,
            "maxSlope": self.max_slope,
            "snapDistance": self.snap_distance,
            "pushForce": self.push_force,
            "gravity": self.gravity,
        }
    }
}

impl ToJs for Touch {
    fn to_js(&self) -> JsValue {
        object! {
            "collider": self.collider,
            "point": self.point,
            "exactPoint": self.exact_point,
            "normal": self.normal,
            "velocity": self.velocity,
        }
    }
}

impl ToJs for Slide {
    fn to_js(&self) -> JsValue {
        object! { "travel": self.travel, "hits": self.hits, "ground": self.ground }
    }
}
