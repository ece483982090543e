//! Gravity and damping: those of a space, and the areas that override them.

use std::cmp::Reverse;

use godot::classes::physics_server_3d::{AreaParameter, AreaSpaceOverrideMode as Override};
use godot::prelude::*;
use samestep::scalar::clamp;
use samestep::{Body, ExactPoint, ExactPose, Vec3};
use serde::{Deserialize, Serialize};

use super::error::{MAX_RATE, number};
use super::{Physics, Props, Result, Space, read, vector};
use crate::convert::{Matrix, vector3};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// Godot's override modes, for gravity and for linear and angular damping.
    modes: [i32; 3],
    gravity: f32,
    /// The direction, or the point that attracts.
    vector: Vec3,
    is_point: bool,
    /// Where a point's gravity has its given strength. With zero it has that everywhere.
    unit_distance: f32,
    damp: [f32; 2],
    priority: i32,
}

/// What acts on one body where it is.
pub struct Totals {
    /// Before the body's own scale.
    pub gravity: Vec3,
    pub damp: [f32; 2],
}

impl Field {
    pub const DEFAULT: Self = Self {
        modes: [0; 3],
        gravity: 9.8,
        vector: Vec3::new(0.0, -1.0, 0.0),
        is_point: false,
        unit_distance: 0.0,
        damp: [0.1; 2],
        priority: 0,
    };

    pub fn overrides(&self) -> bool {
        self.modes != [0; 3]
    }

    /// The gravity that a world with this as its default has.
    pub fn uniform_gravity(&self) -> Vec3 {
        let gravity = (self.vector * self.gravity).clamp_length(MAX_RATE);
        if self.is_point { Vec3::ZERO } else { gravity }
    }

    fn gravity_at(&self, (pose, stretch): (ExactPose, Matrix), point: ExactPoint) -> Vec3 {
        if !self.is_point {
            return self.uniform_gravity();
        }
        let way = pose * stretch.apply(self.vector) - point;
        let Some(direction) = way.normalized() else { return Vec3::ZERO };
        let ratio = if self.unit_distance > 0.0 { self.unit_distance / way.length() } else { 1.0 };
        direction * clamp(self.gravity * ratio * ratio, -MAX_RATE, MAX_RATE)
    }

    fn set(&mut self, param: AreaParameter, value: &Variant) -> Result<()> {
        let what = param.as_str();
        let real = || number(what, read(what, value)?, [-MAX_RATE, MAX_RATE]);
        match param {
            AreaParameter::GRAVITY_OVERRIDE_MODE => self.modes[0] = read(what, value)?,
            AreaParameter::LINEAR_DAMP_OVERRIDE_MODE => self.modes[1] = read(what, value)?,
            AreaParameter::ANGULAR_DAMP_OVERRIDE_MODE => self.modes[2] = read(what, value)?,
            AreaParameter::GRAVITY => self.gravity = real()?,
            AreaParameter::GRAVITY_VECTOR => {
                self.vector = vector(what, read(what, value)?, MAX_RATE)?;
            }
            AreaParameter::GRAVITY_IS_POINT => self.is_point = read(what, value)?,
            AreaParameter::GRAVITY_POINT_UNIT_DISTANCE => self.unit_distance = real()?,
            AreaParameter::LINEAR_DAMP => self.damp[0] = real()?,
            AreaParameter::ANGULAR_DAMP => self.damp[1] = real()?,
            AreaParameter::PRIORITY => self.priority = read(what, value)?,
            _ => {}
        }
        Ok(())
    }

    fn get(&self, param: AreaParameter) -> Variant {
        match param {
            AreaParameter::GRAVITY_OVERRIDE_MODE => self.modes[0].to_variant(),
            AreaParameter::LINEAR_DAMP_OVERRIDE_MODE => self.modes[1].to_variant(),
            AreaParameter::ANGULAR_DAMP_OVERRIDE_MODE => self.modes[2].to_variant(),
            AreaParameter::GRAVITY => self.gravity.to_variant(),
            AreaParameter::GRAVITY_VECTOR => vector3(self.vector).to_variant(),
            AreaParameter::GRAVITY_IS_POINT => self.is_point.to_variant(),
            AreaParameter::GRAVITY_POINT_UNIT_DISTANCE => self.unit_distance.to_variant(),
            AreaParameter::LINEAR_DAMP => self.damp[0].to_variant(),
            AreaParameter::ANGULAR_DAMP => self.damp[1].to_variant(),
            AreaParameter::PRIORITY => self.priority.to_variant(),
            AreaParameter::WIND_SOURCE | AreaParameter::WIND_DIRECTION => {
                Vector3::ZERO.to_variant()
            }
            _ => 0.0.to_variant(),
        }
    }

    /// The properties of an `Area3D` that hold the same values.
    pub fn for_node(&self) -> impl Iterator<Item = (&'static str, Variant)> {
        let names = [
            ("gravity_space_override", AreaParameter::GRAVITY_OVERRIDE_MODE),
            ("linear_damp_space_override", AreaParameter::LINEAR_DAMP_OVERRIDE_MODE),
            ("angular_damp_space_override", AreaParameter::ANGULAR_DAMP_OVERRIDE_MODE),
            ("gravity", AreaParameter::GRAVITY),
            ("gravity_direction", AreaParameter::GRAVITY_VECTOR),
            ("gravity_point", AreaParameter::GRAVITY_IS_POINT),
            ("gravity_point_unit_distance", AreaParameter::GRAVITY_POINT_UNIT_DISTANCE),
            ("linear_damp", AreaParameter::LINEAR_DAMP),
            ("angular_damp", AreaParameter::ANGULAR_DAMP),
            ("priority", AreaParameter::PRIORITY),
        ];
        names.into_iter().map(|(name, param)| (name, self.get(param)))
    }
}

/// Goes through areas from the highest priority down, and then to the space, until one replaces the rest.
fn blend<T: Default + std::ops::AddAssign>(areas: impl Iterator<Item = (i32, T)>, space: T) -> T {
    let mut total = T::default();
    for (mode, value) in areas {
        let mode = Override::try_from_ord(mode).unwrap_or(Override::DISABLED);
        match mode {
            Override::COMBINE | Override::COMBINE_REPLACE => total += value,
            Override::REPLACE | Override::REPLACE_COMBINE => total = value,
            _ => {}
        }
        if mode == Override::COMBINE_REPLACE || mode == Override::REPLACE {
            return total;
        }
    }
    total += space;
    total
}

impl Space {
    pub fn totals(&self, body: Body, props: &Props) -> Totals {
        let overlaps = if self.notes.has_overrides() { body.overlaps() } else { Vec::new() };
        let mut areas: Vec<_> = overlaps
            .iter()
            .filter_map(|(sensor, _)| self.world.body(sensor.body).ok())
            .map(|area| (area, self.notes.props_of(area)))
            .collect();
        areas.dedup_by_key(|(area, _)| area.id());
        areas.sort_by_key(|(_, props)| Reverse(props.field.priority));

        let (space, at) = (&self.notes.field, body.exact_position());
        let pulls = areas.iter().map(|(area, Props { field, stretch, .. })| {
            (field.modes[0], field.gravity_at((area.exact_pose(), *stretch), at))
        });
        let damp = |part: usize| {
            let fields = areas.iter().map(|(_, area)| &area.field);
            let around =
                blend(fields.map(|it| (it.modes[1 + part], it.damp[part])), space.damp[part]);
            let around = if props.replaces_damp[part] { 0.0 } else { around };
            clamp(around + props.damp[part], 0.0, MAX_RATE)
        };
        let gravity = blend(pulls, space.gravity_at((ExactPose::IDENTITY, Matrix::IDENTITY), at));
        Totals { gravity, damp: [damp(0), damp(1)] }
    }
}

impl Physics {
    /// A space stands for the area that fills it.
    pub fn set_area_param(
        &mut self,
        rid: Rid,
        param: AreaParameter,
        value: &Variant,
    ) -> Result<()> {
        if param == AreaParameter::WIND_FORCE_MAGNITUDE {
            self.ignore("an area's wind", read("the wind's force", value)?, 0.0);
        }
        let mut field = *self.field(rid)?;
        field.set(param, value)?;
        match self.spaces.get_mut(rid) {
            Ok(space) => space.set_field(field),
            Err(_) => self.edit(rid, |props| props.field = field),
        }
    }

    pub fn area_param(&self, rid: Rid, param: AreaParameter) -> Result<Variant> {
        Ok(self.field(rid)?.get(param))
    }

    fn field(&self, rid: Rid) -> Result<&Field> {
        match self.spaces.get(rid) {
            Ok(space) => Ok(&space.notes.field),
            Err(_) => Ok(&self.objects.get(rid)?.props.field),
        }
    }
}
