use js_sys::{Array, Reflect};
use samestep::{ExactPoint, ExactPose, Pose, Quat, Vec3};
use wasm_bindgen::prelude::*;

use super::{Fields, FromJs, ToJs, array, invalid, js_key, object};
use crate::Result;

pub(super) fn length(value: &JsValue) -> Option<f64> {
    match value.dyn_ref::<Array>() {
        Some(array) => Some(array.length().into()),
        None if value.is_object() => Reflect::get(value, &js_key("length")).ok()?.as_f64(),
        None => None,
    }
}

/// From an array, a typed array, or an object with `x`, `y`, `z` and `w`.
fn components<const N: usize>(value: &JsValue) -> Option<[f64; N]> {
    let length = length(value);
    let mut components = [0.0; N];
    for ((component, key), index) in components.iter_mut().zip(["x", "y", "z", "w"]).zip(0..) {
        let item = match length {
            Some(length) if length != N as f64 => return None,
            Some(_) => Reflect::get_u32(value, index),
            None => Reflect::get(value, &js_key(key)),
        };
        *component = item.ok()?.as_f64()?;
    }
    Some(components)
}

impl FromJs for ExactPoint {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let requirement = "three numbers, as [x, y, z] or { x, y, z }";
        components::<3>(value).map(Self::from).ok_or_else(|| invalid(what, value, requirement))
    }
}

impl FromJs for Vec3 {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        ExactPoint::from_js(value, what).map(ExactPoint::rounded)
    }
}

impl FromJs for Quat {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let requirement = "a quaternion, as [x, y, z, w] or { x, y, z, w }";
        let parts = components::<4>(value).ok_or_else(|| invalid(what, value, requirement))?;
        Ok(parts.map(|part| part as f32).into())
    }
}

impl Fields<'_> {
    /// Reads `position` and `rotation`, and takes what is missing from `pose`.
    pub fn pose(&mut self, mut pose: ExactPose) -> Result<ExactPose> {
        self.update("position", &mut pose.position)?;
        self.update("rotation", &mut pose.rotation)?;
        Ok(pose)
    }
}

pub(crate) fn read_pose_over(pose: ExactPose, value: &JsValue, what: &str) -> Result<ExactPose> {
    Fields::read(value, what, |fields| fields.pose(pose))
}

impl FromJs for ExactPose {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        read_pose_over(Self::IDENTITY, value, what)
    }
}

impl FromJs for Pose {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        ExactPose::from_js(value, what).map(ExactPose::rounded)
    }
}

impl ToJs for ExactPoint {
    fn to_js(&self) -> JsValue {
        array(self.to_array())
    }
}

impl ToJs for Vec3 {
    fn to_js(&self) -> JsValue {
        ExactPoint::from(*self).to_js()
    }
}

impl ToJs for Quat {
    fn to_js(&self) -> JsValue {
        array(self.to_array())
    }
}

impl ToJs for Pose {
    fn to_js(&self) -> JsValue {
        ExactPose::from(*self).to_js()
    }
}

impl ToJs for ExactPose {
    fn to_js(&self) -> JsValue {
        object! { "position": self.position, "rotation": self.rotation }
    }
}
