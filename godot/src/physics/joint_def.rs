//! Godot's five joints, as limits and drives.
//!
//! Godot counts a joint's angles clockwise, so they change their sign here.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use godot::classes::physics_server_3d::{
    ConeTwistJointParam as Cone, G6dofJointAxisFlag as Flag, G6dofJointAxisParam as Generic,
    HingeJointFlag, HingeJointParam as Hinge, JointType, PinJointParam, SliderJointParam as Slider,
};
use godot::obj::EngineEnum;
use samestep::scalar::{clamp, max, min};
use samestep::{Axis, Drive, JointDef, Limit};

use super::Key;
use super::error::{MAX_FORCE, MAX_RATE};
use super::joint::Joint;

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
/// In N·s/m or N·m·s/rad: so much that only a motor's force limit counts.
const MOTOR_DAMPING: f32 = 1e8;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum JointKind {
    #[default]
    Blank,
    Pin,
    Hinge,
    Slider,
    ConeTwist,
    Generic,
}

/// A parameter's default, and what to call it if it has no effect. Those tune the errors of Godot's own
/// solver, or make a limit bounce.
type Param = (f32, Option<&'static str>);

const fn used(default: f32) -> Param {
    (default, None)
}

const fn bias(default: f32) -> Param {
    (default, Some("a joint's bias or ERP"))
}

const fn softness(default: f32) -> Param {
    (default, Some("a joint's softness or relaxation"))
}

const fn bounce(default: f32) -> Param {
    (default, Some("a joint's restitution"))
}

const fn damping(default: f32) -> Param {
    (default, Some("a joint's damping, other than a spring's,"))
}

const NO_CLAMP: Param =
    (0.0, Some("a joint's impulse clamp or force limit, other than a motor's,"));

// Each table is in the order of Godot's numbers.
const PIN: &[Param] = &[bias(0.3), damping(1.0), NO_CLAMP];
#[rustfmt::skip]
const HINGE: &[Param] = &[
    bias(0.3),
    used(FRAC_PI_2), used(-FRAC_PI_2), bias(0.3), softness(0.9), softness(1.0),
    used(1.0), used(1.0),
];
#[rustfmt::skip]
const SLIDER: &[Param] = &[
    used(1.0), used(-1.0),
    softness(1.0), bounce(0.7), damping(1.0),
    softness(1.0), bounce(0.7), damping(0.0),
    softness(1.0), bounce(0.7), damping(1.0),
    used(0.0), used(0.0),
    softness(1.0), bounce(0.7), damping(0.0),
    softness(1.0), bounce(0.7), damping(1.0),
    softness(1.0), bounce(0.7), damping(1.0),
];
const CONE_TWIST: &[Param] = &[used(FRAC_PI_4), used(PI), bias(0.3), softness(0.8), softness(1.0)];
#[rustfmt::skip]
const GENERIC: &[Param] = &[
    used(0.0), used(0.0), softness(0.7), bounce(0.5), damping(1.0),
    used(0.0), used(0.0),
    used(0.01), used(0.01), used(0.0),
    used(0.0), used(0.0), softness(0.5), damping(1.0), bounce(0.0), NO_CLAMP, bias(0.5),
    used(0.0), used(300.0),
    used(0.0), used(0.0), used(0.0),
];
const HINGE_FLAGS: &[Param] = &[used(0.0); 2];
const GENERIC_FLAGS: &[Param] = &[used(1.0), used(1.0), used(0.0), used(0.0), used(0.0), used(0.0)];

impl JointKind {
    fn param(self, key: Key) -> Option<Param> {
        let table = match (self, key.is_flag) {
            (Self::Pin, false) => PIN,
            (Self::Hinge, false) => HINGE,
            (Self::Hinge, true) => HINGE_FLAGS,
            (Self::Slider, false) => SLIDER,
            (Self::ConeTwist, false) => CONE_TWIST,
            (Self::Generic, false) => GENERIC,
            (Self::Generic, true) => GENERIC_FLAGS,
            _ => &[],
        };
        table.get(key.number).copied()
    }

    pub(super) fn default(self, key: Key) -> Option<f32> {
        Some(self.param(key)?.0)
    }

    /// A `PhysicalBone3D` has defaults of its own for a slider's damping, which deserve no warning.
    pub(super) fn idle_name(self, key: Key, value: f32) -> Option<&'static str> {
        let bones = [(Slider::LINEAR_LIMIT_DAMPING, 0.7), (Slider::ANGULAR_LIMIT_DAMPING, 1.0)];
        let is_bones = bones.iter().any(|&(param, own)| (Key::param(param), own) == (key, value));
        self.param(key)?.1.filter(|_| !(self == Self::Slider && is_bones))
    }

    /// The kind that the notes hold as a number.
    pub(super) fn numbered(number: u8) -> Self {
        let kinds = [Self::Pin, Self::Hinge, Self::Slider, Self::ConeTwist, Self::Generic];
        kinds.into_iter().find(|&kind| kind as u8 == number).unwrap_or_default()
    }

    /// What Godot's constants call a parameter or a flag, with its axis if it has one.
    pub(super) fn name_of(self, key: Key) -> String {
        fn name<T: EngineEnum>(key: Key) -> &'static str {
            T::try_from_ord(key.number as i32).map_or("", |it| it.as_str())
        }
        let on_axis = |name| format!("{name}.{}", ["x", "y", "z"][key.axis % 3]);
        match (self, key.is_flag) {
            (Self::Blank | Self::Pin, _) => name::<PinJointParam>(key).into(),
            (Self::Hinge, false) => name::<Hinge>(key).into(),
            (Self::Hinge, true) => name::<HingeJointFlag>(key).into(),
            (Self::Slider, _) => name::<Slider>(key).into(),
            (Self::ConeTwist, _) => name::<Cone>(key).into(),
            (Self::Generic, false) => on_axis(name::<Generic>(key)),
            (Self::Generic, true) => on_axis(name::<Flag>(key)),
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Blank => "a joint",
            Self::Pin => "a pin joint",
            Self::Hinge => "a hinge joint",
            Self::Slider => "a slider joint",
            Self::ConeTwist => "a cone twist joint",
            Self::Generic => "a generic 6DOF joint",
        }
    }
}

impl From<JointKind> for JointType {
    fn from(kind: JointKind) -> Self {
        match kind {
            JointKind::Blank => Self::MAX,
            JointKind::Pin => Self::PIN,
            JointKind::Hinge => Self::HINGE,
            JointKind::Slider => Self::SLIDER,
            JointKind::ConeTwist => Self::CONE_TWIST,
            JointKind::Generic => Self::TYPE_6DOF,
        }
    }
}

fn within_reach(value: f32) -> f32 {
    clamp(value, -MAX_RATE, MAX_RATE)
}

/// A lower bound above the upper one leaves the axis free.
fn travel(axis: Axis, lower: f32, upper: f32) -> Option<Limit> {
    (lower <= upper).then(|| Limit::linear(&[axis], within_reach(lower), within_reach(upper)))
}

/// So does a range of just one whole turn.
fn turn(axis: Axis, lower: f32, upper: f32) -> Option<Limit> {
    let is_limited = lower <= upper && (upper - lower - 2.0 * PI).abs() > 1e-4;
    is_limited.then(|| Limit::angular(&[axis], within_reach(-upper), within_reach(-lower)))
}

fn motor(drive: Drive, speed: f32, force: f32) -> Option<Drive> {
    let drive = drive.velocity(within_reach(speed), MOTOR_DAMPING);
    (force > 0.0).then(|| drive.max_force(min(force, MAX_FORCE)))
}

fn spring(drive: Drive, [stiffness, damping, rest]: [f32; 3]) -> Option<Drive> {
    let drive = drive.position(within_reach(rest), max(stiffness, 0.0));
    (stiffness > 0.0 || damping > 0.0).then(|| drive.velocity(0.0, max(damping, 0.0)))
}

impl Joint {
    /// Adds its limits and drives to a joint that has none.
    pub(super) fn constrain(&self, mut def: JointDef, tick_rate: u32) -> JointDef {
        let JointDef { limits, drives, .. } = &mut def;
        let pinned = Limit::linear(&AXES, 0.0, 0.0);
        match self.kind {
            JointKind::Blank => {}
            JointKind::Pin => limits.push(pinned),
            JointKind::Hinge => {
                let get = |param| self.value(Key::param(param));
                limits.extend([pinned, Limit::angular(&AXES[..2], 0.0, 0.0)]);
                if self.has(Key::flag(HingeJointFlag::USE_LIMIT)) {
                    limits.extend(turn(Axis::Z, get(Hinge::LIMIT_LOWER), get(Hinge::LIMIT_UPPER)));
                }
                if self.has(Key::flag(HingeJointFlag::ENABLE_MOTOR)) {
                    let torque = get(Hinge::MOTOR_MAX_IMPULSE) * tick_rate as f32;
                    let speed = -get(Hinge::MOTOR_TARGET_VELOCITY);
                    drives.extend(motor(Drive::angular(Axis::Z), speed, torque));
                }
            }
            JointKind::Slider => {
                let get = |param| self.value(Key::param(param));
                let across = &AXES[1..];
                limits.extend([Limit::linear(across, 0.0, 0.0), Limit::angular(across, 0.0, 0.0)]);
                let [lower, upper] =
                    [Slider::LINEAR_LIMIT_LOWER, Slider::LINEAR_LIMIT_UPPER].map(get);
                limits.extend(travel(Axis::X, lower, upper));
                let [lower, upper] =
                    [Slider::ANGULAR_LIMIT_LOWER, Slider::ANGULAR_LIMIT_UPPER].map(get);
                limits.extend(turn(Axis::X, lower, upper));
            }
            JointKind::ConeTwist => {
                let [swing, twist] =
                    [Cone::SWING_SPAN, Cone::TWIST_SPAN].map(|param| self.value(Key::param(param)));
                limits.push(pinned);
                limits.extend(
                    (0.0..PI).contains(&swing).then(|| Limit::angular(&AXES[1..], 0.0, swing)),
                );
                limits.extend(turn(Axis::X, -twist, twist).filter(|_| twist < PI));
            }
            JointKind::Generic => (0..3).for_each(|axis| self.constrain_axis(axis, limits, drives)),
        }
        def
    }

    fn has(&self, flag: Key) -> bool {
        self.value(flag) != 0.0
    }

    /// Of a motor and a spring on one axis, the motor acts.
    fn constrain_axis(&self, index: usize, limits: &mut Vec<Limit>, drives: &mut Vec<Drive>) {
        let get = |param| self.value(Key { axis: index, ..Key::param(param) });
        let (has, axis) = (|flag| self.has(Key { axis: index, ..Key::flag(flag) }), AXES[index]);
        if has(Flag::ENABLE_LINEAR_LIMIT) {
            limits.extend(travel(
                axis,
                get(Generic::LINEAR_LOWER_LIMIT),
                get(Generic::LINEAR_UPPER_LIMIT),
            ));
        }
        if has(Flag::ENABLE_ANGULAR_LIMIT) {
            limits.extend(turn(
                axis,
                get(Generic::ANGULAR_LOWER_LIMIT),
                get(Generic::ANGULAR_UPPER_LIMIT),
            ));
        }
        if has(Flag::ENABLE_LINEAR_MOTOR) {
            let speed = get(Generic::LINEAR_MOTOR_TARGET_VELOCITY);
            drives.extend(motor(
                Drive::linear(axis),
                speed,
                get(Generic::LINEAR_MOTOR_FORCE_LIMIT),
            ));
        } else if has(Flag::ENABLE_LINEAR_SPRING) {
            let rest = get(Generic::LINEAR_SPRING_EQUILIBRIUM_POINT);
            let law =
                [get(Generic::LINEAR_SPRING_STIFFNESS), get(Generic::LINEAR_SPRING_DAMPING), rest];
            drives.extend(spring(Drive::linear(axis), law));
        }
        if has(Flag::ENABLE_MOTOR) {
            let speed = -get(Generic::ANGULAR_MOTOR_TARGET_VELOCITY);
            drives.extend(motor(
                Drive::angular(axis),
                speed,
                get(Generic::ANGULAR_MOTOR_FORCE_LIMIT),
            ));
        } else if has(Flag::ENABLE_ANGULAR_SPRING) {
            let rest = -get(Generic::ANGULAR_SPRING_EQUILIBRIUM_POINT);
            let law = [
                get(Generic::ANGULAR_SPRING_STIFFNESS),
                get(Generic::ANGULAR_SPRING_DAMPING),
                rest,
            ];
            drives.extend(spring(Drive::angular(axis), law));
        }
    }
}
