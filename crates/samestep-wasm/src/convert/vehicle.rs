//! Wheels and controls.

use samestep::{Controls, ExactPose, Wheel, WheelState};
use wasm_bindgen::prelude::*;

use super::{Fields, FromJs, ToJs, array, object};
use crate::Result;

impl FromJs for Wheel {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let pose = fields.pose(ExactPose::IDENTITY)?.rounded();
            let mut wheel = Self::new(pose, fields.required("radius")?);
            if let Some(angle) = fields.optional("maxSteer")?.filter(|&angle: &f32| angle != 0.0) {
                wheel = wheel.steered(angle);
            }
            for (key, slot) in [
                ("width", &mut wheel.width),
                ("travel", &mut wheel.travel),
                ("grip", &mut wheel.grip),
                ("rollingResistance", &mut wheel.rolling_resistance),
                ("steerSpeed", &mut wheel.steer_speed),
                ("topSpeed", &mut wheel.top_speed),
            ] {
                fields.update(key, slot)?;
            }
            for (key, slot) in [
                ("stiffness", &mut wheel.stiffness),
                ("damping", &mut wheel.damping),
                ("inertia", &mut wheel.inertia),
                ("driveTorque", &mut wheel.drive_torque),
                ("brakeTorque", &mut wheel.brake_torque),
            ] {
                *slot = fields.optional(key)?;
            }
            fields.update("antiLock", &mut wheel.anti_lock)?;
            fields.update("handBrake", &mut wheel.hand_brake)?;
            Ok(wheel)
        })
    }
}

impl ToJs for Wheel {
    fn to_js(&self) -> JsValue {
        object! {
            "position": self.pose.position,
            "rotation": self.pose.rotation,
            "radius": self.radius,
            "width": self.width,
            "travel": self.travel,
            "stiffness": self.stiffness,
            "damping": self.damping,
            "inertia": self.inertia,
            "grip": self.grip,
            "rollingResistance": self.rolling_resistance,
            "maxSteer": self.max_steer,
            "steerSpeed": self.steer_speed,
            "driveTorque": self.drive_torque,
            "topSpeed": self.top_speed,
            "brakeTorque": self.brake_torque,
            "antiLock": self.anti_lock,
            "handBrake": self.hand_brake,
        }
    }
}

impl FromJs for Controls {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let mut controls = Self::default();
            fields.update("throttle", &mut controls.throttle)?;
            fields.update("steering", &mut controls.steering)?;
            fields.update("brake", &mut controls.brake)?;
            fields.update("handBrake", &mut controls.hand_brake)?;
            Ok(controls)
        })
    }
}

impl ToJs for Controls {
    fn to_js(&self) -> JsValue {
        object! {
            "throttle": self.throttle,
            "steering": self.steering,
            "brake": self.brake,
            "handBrake": self.hand_brake,
        }
    }
}

impl ToJs for WheelState {
    fn to_js(&self) -> JsValue {
        object! {
            "localPose": self.local_pose,
            "pose": self.pose,
            "controls": self.controls,
            "steer": self.steer,
            "spin": self.spin,
            "compression": self.compression,
            "load": self.load,
            "slip": array(self.slip),
            "contact": self.contact,
        }
    }
}
