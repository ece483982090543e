//! The properties of a body or an area, in Godot's terms.

use godot::classes::physics_server_3d::{BodyAxis, BodyDampMode, BodyMode, BodyParameter};
use godot::prelude::*;
use samestep::scalar::{max, min};
use samestep::{BodyKind, Combine, Filter, Locks, Material, Vec3};
use serde::{Deserialize, Serialize};

use super::error::{MAX_RATE, number};
use super::field::Field;
use super::{Error, Result, read, vector};
use crate::convert::{Matrix, vector3};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Static,
    Kinematic,
    Rigid,
    /// Rigid, with its rotation locked.
    Linear,
    Area,
}

impl From<BodyMode> for Mode {
    fn from(mode: BodyMode) -> Self {
        match mode {
            BodyMode::STATIC => Self::Static,
            BodyMode::KINEMATIC => Self::Kinematic,
            BodyMode::RIGID_LINEAR => Self::Linear,
            _ => Self::Rigid,
        }
    }
}

impl From<Mode> for BodyMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Static | Mode::Area => Self::STATIC,
            Mode::Kinematic => Self::KINEMATIC,
            Mode::Rigid => Self::RIGID,
            Mode::Linear => Self::RIGID_LINEAR,
        }
    }
}

/// Pairs hold the linear value, and then the angular one.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Props {
    pub mode: Mode,
    pub layer: u32,
    pub mask: u32,
    /// The scale of its transform.
    pub stretch: Matrix,
    /// The indices of its shapes that are switched off.
    pub disabled: Vec<u32>,
    /// Negative for a rough material.
    pub friction: f32,
    /// Negative for an absorbent one.
    pub bounce: f32,
    pub mass: f32,
    /// A part that is zero follows from the shapes.
    pub inertia: Vec3,
    pub center: Option<Vec3>,
    pub gravity_scale: f32,
    pub damp: [f32; 2],
    pub replaces_damp: [bool; 2],
    /// Godot's `BodyAxis` bits.
    pub locks: u8,
    pub can_sleep: bool,
    pub omits_forces: bool,
    pub constant_load: [Vec3; 2],
    /// Of a body that is not rigid: how its surface moves while it stays in place.
    pub surface: [Vec3; 2],
    pub priority: f32,
    pub max_contacts: u32,
    /// It is kinematic, and has yet to be stepped. Until then a move is a teleport.
    pub is_new: bool,
    pub field: Field,
    pub monitoring: bool,
    pub monitorable: bool,
}

impl Props {
    /// Those of a new rigid body.
    pub const DEFAULT: Self = Self {
        mode: Mode::Rigid,
        layer: 1,
        mask: 1,
        stretch: Matrix::IDENTITY,
        disabled: Vec::new(),
        friction: 1.0,
        bounce: 0.0,
        mass: 1.0,
        inertia: Vec3::ZERO,
        center: None,
        gravity_scale: 1.0,
        damp: [0.0; 2],
        replaces_damp: [false; 2],
        locks: 0,
        can_sleep: true,
        omits_forces: false,
        constant_load: [Vec3::ZERO; 2],
        surface: [Vec3::ZERO; 2],
        priority: 1.0,
        max_contacts: 0,
        is_new: false,
        field: Field::DEFAULT,
        monitoring: false,
        monitorable: false,
    };

    pub fn is_rigid(&self) -> bool {
        matches!(self.mode, Mode::Rigid | Mode::Linear)
    }

    pub fn is_area(&self) -> bool {
        self.mode == Mode::Area
    }

    /// Whether it is a turntable, which turns in each step and is then put back.
    pub fn spins_in_place(&self) -> bool {
        !self.is_rigid() && self.surface[1] != Vec3::ZERO
    }

    /// The velocities that Godot reads for a body that has these.
    pub fn with_surface(&self, own: [Vec3; 2]) -> [Vec3; 2] {
        if self.is_rigid() { own } else { [0, 1].map(|part| own[part] + self.surface[part]) }
    }

    /// An area is kinematic, since a fixed sensor would not see fixed bodies.
    pub fn kind(&self) -> BodyKind {
        match self.mode {
            Mode::Rigid | Mode::Linear => BodyKind::Dynamic,
            Mode::Static if !self.spins_in_place() => BodyKind::Fixed,
            _ => BodyKind::Kinematic,
        }
    }

    /// In Godot two objects meet if *either* scans the other's layer, and in the engine if *each* one's
    /// groups are in the other's mask. With layer and mask side by side in the groups, and swapped in the
    /// mask, both of the engine's tests become Godot's. What nothing can push scans nothing, and an area
    /// is on no layer.
    pub fn filter(&self) -> Filter {
        let layer = if self.is_area() { 0 } else { u64::from(self.layer) };
        let mask = if self.is_area() || self.is_rigid() { u64::from(self.mask) } else { 0 };
        Filter::new(layer | mask << 32, mask | layer << 32)
    }

    /// Godot takes the lower friction unless one is rough, and adds bounces unless one is absorbent.
    pub fn material(&self) -> Material {
        let mut material = Material::default();
        let (is_rough, absorbs) = (self.friction < 0.0, self.bounce < 0.0);
        let friction = self.friction.abs();
        (material.static_friction, material.dynamic_friction) = (friction, friction);
        material.friction_combine = if is_rough { Combine::Maximum } else { Combine::Minimum };
        material.friction_priority = is_rough.into();
        material.restitution = min(self.bounce, 1.0);
        material.restitution_combine = Combine::Sum;
        if absorbs {
            material.restitution = max(1.0 + self.bounce, 0.0);
            material.restitution_combine = Combine::Multiply;
        }
        material
    }

    pub fn engine_locks(&self) -> Locks {
        let bits = self.locks | if self.mode == Mode::Linear { 0b111_000 } else { 0 };
        let locked = |bit: u8| bits >> bit & 1 == 1;
        Locks::new([0, 1, 2].map(locked), [3, 4, 5].map(locked))
    }

    pub fn set_lock(&mut self, axis: BodyAxis, is_locked: bool) {
        let bit = axis.ord() as u8;
        self.locks = if is_locked { self.locks | bit } else { self.locks & !bit };
    }

    pub fn set(&mut self, param: BodyParameter, value: &Variant) -> Result<()> {
        let what = param.as_str();
        let within = |range| number(what, read(what, value)?, range);
        let signed = [-MAX_RATE, MAX_RATE];
        let replaces = || Ok::<_, Error>(read::<i32>(what, value)? == BodyDampMode::REPLACE.ord());
        match param {
            BodyParameter::BOUNCE => self.bounce = within(signed)?,
            BodyParameter::FRICTION => self.friction = within(signed)?,
            BodyParameter::MASS => self.mass = within([1e-9, 1e15])?,
            BodyParameter::INERTIA => {
                self.inertia = vector(what, read(what, value)?, 1e22)?.max(Vec3::ZERO);
            }
            BodyParameter::CENTER_OF_MASS => {
                self.center = Some(vector(what, read(what, value)?, MAX_RATE)?);
            }
            BodyParameter::GRAVITY_SCALE => self.gravity_scale = within(signed)?,
            BodyParameter::LINEAR_DAMP_MODE => self.replaces_damp[0] = replaces()?,
            BodyParameter::ANGULAR_DAMP_MODE => self.replaces_damp[1] = replaces()?,
            BodyParameter::LINEAR_DAMP => self.damp[0] = within(signed)?,
            BodyParameter::ANGULAR_DAMP => self.damp[1] = within(signed)?,
            _ => return Err(Error::invalid("the parameter", what, "one that a body has")),
        }
        Ok(())
    }

    pub fn get(&self, param: BodyParameter) -> Variant {
        match param {
            BodyParameter::BOUNCE => self.bounce.to_variant(),
            BodyParameter::FRICTION => self.friction.to_variant(),
            BodyParameter::MASS => self.mass.to_variant(),
            BodyParameter::INERTIA => vector3(self.inertia).to_variant(),
            BodyParameter::CENTER_OF_MASS => vector3(self.center.unwrap_or_default()).to_variant(),
            BodyParameter::GRAVITY_SCALE => self.gravity_scale.to_variant(),
            BodyParameter::LINEAR_DAMP_MODE => i32::from(self.replaces_damp[0]).to_variant(),
            BodyParameter::ANGULAR_DAMP_MODE => i32::from(self.replaces_damp[1]).to_variant(),
            BodyParameter::LINEAR_DAMP => self.damp[0].to_variant(),
            BodyParameter::ANGULAR_DAMP => self.damp[1].to_variant(),
            _ => Variant::nil(),
        }
    }

    /// The properties of Godot's nodes that hold the same values. A node has only some of them.
    pub fn for_node(&self) -> Vec<(&'static str, Variant)> {
        let mut list = vec![
            ("collision_layer", self.layer.to_variant()),
            ("collision_mask", self.mask.to_variant()),
            ("collision_priority", self.priority.to_variant()),
        ];
        if self.is_area() {
            list.push(("monitoring", self.monitoring.to_variant()));
            list.push(("monitorable", self.monitorable.to_variant()));
            list.extend(self.field.for_node());
            return list;
        }
        list.extend([
            ("mass", self.get(BodyParameter::MASS)),
            ("inertia", self.get(BodyParameter::INERTIA)),
            ("gravity_scale", self.get(BodyParameter::GRAVITY_SCALE)),
            ("linear_damp_mode", self.get(BodyParameter::LINEAR_DAMP_MODE)),
            ("angular_damp_mode", self.get(BodyParameter::ANGULAR_DAMP_MODE)),
            ("linear_damp", self.get(BodyParameter::LINEAR_DAMP)),
            ("angular_damp", self.get(BodyParameter::ANGULAR_DAMP)),
            ("center_of_mass_mode", i32::from(self.center.is_some()).to_variant()),
            ("center_of_mass", self.get(BodyParameter::CENTER_OF_MASS)),
            ("max_contacts_reported", self.max_contacts.to_variant()),
            ("can_sleep", self.can_sleep.to_variant()),
            ("custom_integrator", self.omits_forces.to_variant()),
            ("constant_linear_velocity", vector3(self.surface[0]).to_variant()),
            ("constant_angular_velocity", vector3(self.surface[1]).to_variant()),
            ("freeze", (!self.is_rigid()).to_variant()),
            if self.is_rigid() {
                ("lock_rotation", (self.mode == Mode::Linear).to_variant())
            } else {
                ("freeze_mode", i32::from(self.mode == Mode::Kinematic).to_variant())
            },
        ]);
        let locked = |(name, bit): (_, u8)| (name, (self.locks >> bit & 1 == 1).to_variant());
        list.extend(LOCKS.into_iter().zip(0..).map(locked));
        list
    }
}

const LOCKS: [&str; 6] = [
    "axis_lock_linear_x",
    "axis_lock_linear_y",
    "axis_lock_linear_z",
    "axis_lock_angular_x",
    "axis_lock_angular_y",
    "axis_lock_angular_z",
];
