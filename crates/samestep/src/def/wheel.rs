//! A vehicle's wheels.

use std::f32::consts::TAU;

use super::check::{self, MAX_FORCE, MAX_LENGTH, MAX_RATE};
use super::{BodyDef, BodyRow, Collider};
use crate::error::{Error, Result};
use crate::geometry::Shape;
use crate::math::{Pose, Vec3};

/// An edge of the constraint graph names its wheel in a byte.
const MAX_WHEELS: usize = 255;
/// In radians. At a quarter of a turn the vehicle would pivot on the spot.
const MAX_STEER: f32 = 1.5;
/// The smallest radius or width, in metres.
const MIN_SIZE: f32 = 1e-3;

/// What the defaults give the mass that a wheel carries: its bounce in Hz, and the ratio that damps it...
const FREQUENCY: f32 = 1.5;
const DAMPING_RATIO: f32 = 0.5;
/// ...and what full throttle and full brakes would do to it with grip to spare, in m/s².
const ACCELERATION: f32 = 5.0;
const DECELERATION: f32 = 25.0;
/// A wheel's default inertia, as a share of that of the mass that it carries, put on its rim.
const RIM_MASS: f32 = 0.04;

/// A sprung wheel on a dynamic body. It is cast as a cylinder, and is no collider.
///
/// Whatever is `None` follows from the body's mass, shared evenly among its wheels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Wheel {
    /// Its centre while it hangs free, in the body's frame. The suspension runs along this pose's y, the
    /// axle along x, and it rolls forward along −z.
    pub pose: Pose,
    /// In metres.
    pub radius: f32,
    /// In metres. The default is 0.6 of the radius.
    pub width: f32,
    /// How far it can rise before it bottoms out, in metres. The default is 0.3.
    pub travel: f32,
    /// Of its spring, in N/m. The default bounces 1.5 times a second.
    pub stiffness: Option<f32>,
    /// Of its damper, in N·s/m. The default is half of critical damping.
    pub damping: Option<f32>,
    /// About its axle, in kg·m².
    pub inertia: Option<f32>,
    /// Its friction is this times the ground's. The default, 1.6, gives 0.96 on the default material.
    pub grip: f32,
    /// The force that resists rolling, as a share of its load. The default is 0.015.
    pub rolling_resistance: f32,
    /// Its angle at full steering, in radians. It is negative for one that steers from behind.
    pub max_steer: f32,
    /// How fast it steers, in rad/s. The default is 3.
    pub steer_speed: f32,
    /// At full throttle from rest, in N·m. The default, on all wheels, gives 5 m/s².
    pub drive_torque: Option<f32>,
    /// The speed of its rim at which the throttle gives no more torque, in m/s. The default is 50.
    pub top_speed: f32,
    /// At full brake, in N·m. The default is more than its tyre can bear.
    pub brake_torque: Option<f32>,
    /// Whether the brake lets it roll on when it skids, so that it still steers. The default is true.
    pub anti_lock: bool,
    /// Whether the hand brake acts on it, with its brake's torque. The default is true.
    pub hand_brake: bool,
}

/// A wheel's numbers, with the defaults worked out.
#[derive(Clone, Copy)]
pub(crate) struct WheelRates {
    pub stiffness: f32,
    pub damping: f32,
    pub inertia: f32,
    pub drive_torque: f32,
    pub brake_torque: f32,
}

impl Wheel {
    /// A surface is a wall to a wheel if its normal has less than this along the suspension.
    pub(crate) const STEEPEST: f32 = 0.3;

    /// A driven and braked wheel that does not steer, on a body that faces −z.
    pub fn new(pose: impl Into<Pose>, radius: f32) -> Self {
        Self {
            pose: pose.into(),
            radius,
            width: 0.6 * radius,
            travel: 0.3,
            stiffness: None,
            damping: None,
            inertia: None,
            grip: 1.6,
            rolling_resistance: 0.015,
            max_steer: 0.0,
            steer_speed: 3.0,
            drive_torque: None,
            top_speed: 50.0,
            brake_torque: None,
            anti_lock: true,
            hand_brake: true,
        }
    }

    /// Has it steer by up to this many radians, and frees it from the hand brake.
    pub fn steered(self, max_steer: f32) -> Self {
        Self { max_steer, hand_brake: false, ..self }
    }

    /// Sets its travel in metres, its stiffness in N/m and its damping in N·s/m.
    pub fn suspension(self, travel: f32, stiffness: f32, damping: f32) -> Self {
        Self { travel, stiffness: Some(stiffness), damping: Some(damping), ..self }
    }

    /// Sets its torque at full throttle, in N·m. With 0 it is not driven.
    pub fn drive_torque(self, torque: f32) -> Self {
        Self { drive_torque: Some(torque), ..self }
    }

    /// Sets its torque at full brake, in N·m.
    pub fn brake_torque(self, torque: f32) -> Self {
        Self { brake_torque: Some(torque), ..self }
    }

    /// Sets what the ground's friction is multiplied by.
    pub fn grip(self, grip: f32) -> Self {
        Self { grip, ..self }
    }

    /// For one that carries this many kilograms.
    pub(crate) fn rates(&self, mass: f32) -> WheelRates {
        let stiffness = self.stiffness.unwrap_or(mass * (TAU * FREQUENCY) * (TAU * FREQUENCY));
        WheelRates {
            stiffness,
            damping: self.damping.unwrap_or(2.0 * DAMPING_RATIO * stiffness.sqrt() * mass.sqrt()),
            inertia: self.inertia.unwrap_or(RIM_MASS * mass * self.radius * self.radius),
            drive_torque: self.drive_torque.unwrap_or(ACCELERATION * mass * self.radius),
            brake_torque: self.brake_torque.unwrap_or(DECELERATION * mass * self.radius),
        }
    }

    fn check(&mut self) -> Result<()> {
        self.pose = check::pose(["wheel position", "wheel rotation"], self.pose, MAX_LENGTH)?;
        for (what, value, low, high) in [
            ("wheel radius", Some(self.radius), MIN_SIZE, MAX_LENGTH),
            ("wheel width", Some(self.width), MIN_SIZE, MAX_LENGTH),
            ("suspension travel", Some(self.travel), 0.0, MAX_LENGTH),
            ("suspension stiffness", self.stiffness, 0.0, MAX_FORCE),
            ("suspension damping", self.damping, 0.0, MAX_FORCE),
            ("wheel inertia", self.inertia, 1e-12, MAX_FORCE),
            ("wheel grip", Some(self.grip), 0.0, MAX_RATE),
            ("wheel rolling resistance", Some(self.rolling_resistance), 0.0, MAX_RATE),
            ("steering angle in radians", Some(self.max_steer), -MAX_STEER, MAX_STEER),
            ("steering speed", Some(self.steer_speed), 0.0, MAX_RATE),
            ("drive torque", self.drive_torque, 0.0, MAX_FORCE),
            ("top speed", Some(self.top_speed), 1e-3, MAX_RATE),
            ("brake torque", self.brake_torque, 0.0, MAX_FORCE),
        ] {
            check::range(what, value.unwrap_or(low), low, high)?;
        }
        Ok(())
    }

    /// The fields, as they are saved and hashed. A -1 is none.
    pub(crate) fn numbers(&self) -> (Pose, [f32; 15]) {
        let Self {
            pose,
            radius,
            width,
            travel,
            stiffness,
            damping,
            inertia,
            grip,
            rolling_resistance,
            max_steer,
            steer_speed,
            drive_torque,
            top_speed,
            brake_torque,
            anti_lock,
            hand_brake,
        } = *self;
        let given = |value: Option<f32>| value.unwrap_or(-1.0);
        let numbers = [
            radius,
            width,
            travel,
            given(stiffness),
            given(damping),
            given(inertia),
            grip,
            rolling_resistance,
            max_steer,
            steer_speed,
            given(drive_torque),
            top_speed,
            given(brake_torque),
            u8::from(anti_lock).into(),
            u8::from(hand_brake).into(),
        ];
        (pose, numbers)
    }

    pub(crate) fn from_numbers(pose: Pose, numbers: [f32; 15]) -> Self {
        let given = |index: usize| (numbers[index] != -1.0).then_some(numbers[index]);
        Self {
            pose,
            radius: numbers[0],
            width: numbers[1],
            travel: numbers[2],
            stiffness: given(3),
            damping: given(4),
            inertia: given(5),
            grip: numbers[6],
            rolling_resistance: numbers[7],
            max_steer: numbers[8],
            steer_speed: numbers[9],
            drive_torque: given(10),
            top_speed: numbers[11],
            brake_torque: given(12),
            anti_lock: numbers[13] != 0.0,
            hand_brake: numbers[14] != 0.0,
        }
    }
}

impl BodyDef {
    /// A [vehicle](crate::Vehicle) that is ready to drive: a car of 1,200 kg, 4.2 m long, that faces −z.
    ///
    /// Its origin is on the ground while its wheels hang free. The first two of them steer.
    pub fn car() -> Self {
        let shell = Shape::cuboid([0.9, 0.35, 2.1]).expect("the size is valid");
        let wheel = |x: f32, z: f32| Wheel::new([x, 0.35, z], 0.35);
        Self::dynamic()
            .mass(1200.0)
            .center_of_mass(Vec3::Y * 0.55)
            .collider(Collider::new(shell).pose([0.0, 0.8, 0.0]).friction(0.3))
            .wheel(wheel(-0.8, -1.35).steered(0.55))
            .wheel(wheel(0.8, -1.35).steered(0.55))
            .wheel(wheel(-0.8, 1.35))
            .wheel(wheel(0.8, 1.35))
    }

    /// Adds a wheel, which makes the body a [vehicle](crate::Vehicle). A body holds up to 255.
    pub fn wheel(mut self, wheel: Wheel) -> Self {
        self.row.wheels = self.row.wheels.iter().copied().chain([wheel]).collect();
        self
    }
}

impl BodyRow {
    pub(super) fn check_wheels(&mut self) -> Result<()> {
        check::count("number of wheels", self.wheels.len(), MAX_WHEELS)?;
        if !self.wheels.is_empty() && self.mass.mass == Some(0.0) {
            return Err(Error::invalid("a vehicle's mass", "0, which means infinite", "above 0"));
        }
        self.wheels.iter_mut().enumerate().try_for_each(|(index, wheel)| {
            wheel.check().map_err(|mut error| {
                if let Error::Invalid { value, .. } = &mut error {
                    *value = format!("{value} in wheel {index}");
                }
                error
            })
        })
    }
}
