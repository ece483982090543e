//! The engine's everyday maths, behind two exports, since each export costs its own glue.

use samestep::{Quat, Vec3};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::{ToJs, invalid, read};

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum VectorCall {
    Dot = "dot",
    Cross = "cross",
    Length = "length",
    Distance = "distance",
    Normalized = "normalized",
    Lerp = "lerp",
    ProjectOnto = "projectOnto",
    RejectFrom = "rejectFrom",
    Reflect = "reflect",
    ClampLength = "clampLength",
    MoveTowards = "moveTowards",
    AngleTo = "angleTo",
}

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum RotationCall {
    FromAxisAngle = "fromAxisAngle",
    FromRotationArc = "fromRotationArc",
    LookTo = "lookTo",
    FromEuler = "fromEuler",
    ToEuler = "toEuler",
    Multiply = "multiply",
    Inverse = "inverse",
    Rotate = "rotate",
    Slerp = "slerp",
    AngleTo = "angleTo",
}

const A: &str = "the first argument";
const B: &str = "the second argument";
const C: &str = "the third argument";

#[wasm_bindgen]
pub fn vector_math(call: VectorCall, a: &JsValue, b: &JsValue, t: &JsValue) -> Result<JsValue> {
    let (a, b, t): (Vec3, Vec3, f32) = (read(a, A)?, read(b, B)?, read(t, "the last argument")?);
    Ok(match call {
        VectorCall::Dot => a.dot(b).to_js(),
        VectorCall::Cross => a.cross(b).to_js(),
        VectorCall::Length => a.length().to_js(),
        VectorCall::Distance => a.distance(b).to_js(),
        VectorCall::Normalized => a.normalized().to_js(),
        VectorCall::Lerp => a.lerp(b, t).to_js(),
        VectorCall::ProjectOnto => a.project_onto(b).to_js(),
        VectorCall::RejectFrom => a.reject_from(b).to_js(),
        VectorCall::Reflect => a.reflect(b).to_js(),
        VectorCall::ClampLength => a.clamp_length(t).to_js(),
        VectorCall::MoveTowards => a.move_towards(b, t).to_js(),
        VectorCall::AngleTo => a.angle_to(b).to_js(),
        _ => JsValue::UNDEFINED,
    })
}

#[wasm_bindgen]
pub fn rotation_math(call: RotationCall, a: &JsValue, b: &JsValue, c: &JsValue) -> Result<JsValue> {
    let (vector, rotation) = (read::<Vec3>, read::<Quat>);
    Ok(match call {
        RotationCall::FromAxisAngle => {
            let axis = vector(a, "the axis")?;
            if axis.normalized().is_none() {
                return Err(invalid(
                    "the axis's length",
                    &axis.length().into(),
                    "finite and not zero",
                ));
            }
            Quat::from_axis_angle(axis, read(b, "the angle")?).to_js()
        }
        RotationCall::FromRotationArc => {
            Quat::from_rotation_arc(vector(a, A)?, vector(b, B)?).to_js()
        }
        RotationCall::LookTo => Quat::look_to(vector(a, "forward")?, vector(b, "up")?).to_js(),
        RotationCall::FromEuler => {
            Quat::from_euler(read(a, "yaw")?, read(b, "pitch")?, read(c, "roll")?).to_js()
        }
        RotationCall::ToEuler => {
            let (yaw, pitch, roll) = rotation(a, A)?.to_euler();
            Vec3::new(yaw, pitch, roll).to_js()
        }
        RotationCall::Multiply => (rotation(a, A)? * rotation(b, B)?).to_js(),
        RotationCall::Inverse => rotation(a, A)?.inverse().to_js(),
        RotationCall::Rotate => (rotation(a, A)? * vector(b, B)?).to_js(),
        RotationCall::Slerp => rotation(a, A)?.slerp(rotation(b, B)?, read(c, C)?).to_js(),
        RotationCall::AngleTo => rotation(a, A)?.angle_to(rotation(b, B)?).to_js(),
        _ => JsValue::UNDEFINED,
    })
}
