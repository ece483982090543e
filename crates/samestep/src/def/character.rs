//! How a character walks.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use super::check::{self, MAX_FORCE, MAX_LENGTH, MAX_RATE};
use super::{BodyDef, BodyKind, BodyRow, Collider};
use crate::error::{Error, Result};
use crate::math::{Pose, Vec3};

/// A normal with less than this along up bears nothing.
pub(crate) const SHEER: f32 = 0.02;
/// In kg.
const ADULT_MASS: f32 = 80.0;

/// What a character can climb and push. Start from the default, which suits an adult.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Gait {
    /// The highest ledge that it steps onto, in metres. The default is 0.3.
    pub step_height: f32,
    /// The steepest ground that it stands on, in radians. The default is 45°.
    pub max_slope: f32,
    /// The deepest drop that it follows without leaving the ground, in metres. The default is 0.35.
    pub snap_distance: f32,
    /// The most force with which it pushes what it walks into, in N. The default is 600.
    pub push_force: f32,
    /// How fast it falls, against its own up, in m/s². The default is the strength of the world's
    /// gravity. The body's gravity factor scales either.
    pub gravity: Option<f32>,
}

impl Default for Gait {
    fn default() -> Self {
        Self {
            step_height: 0.3,
            max_slope: FRAC_PI_4,
            snap_distance: 0.35,
            push_force: 600.0,
            gravity: None,
        }
    }
}

impl Gait {
    /// Sets the highest ledge that it steps onto, in metres.
    pub fn step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets the steepest ground that it stands on, in radians.
    pub fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the deepest drop that it follows, in metres.
    pub fn snap_distance(self, snap_distance: f32) -> Self {
        Self { snap_distance, ..self }
    }

    /// Sets the most force with which it pushes, in N.
    pub fn push_force(self, push_force: f32) -> Self {
        Self { push_force, ..self }
    }

    /// Gives it a gravity of its own, in m/s². With 0 it flies or swims.
    pub fn gravity(self, gravity: f32) -> Self {
        Self { gravity: Some(gravity), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check::range("step height", self.step_height, 0.0, MAX_LENGTH)?;
        check::range("slope limit in radians", self.max_slope, 0.0, FRAC_PI_2)?;
        check::range("snap distance", self.snap_distance, 0.0, MAX_LENGTH)?;
        check::range("push force", self.push_force, 0.0, MAX_FORCE)?;
        check::range("character's gravity", self.gravity.unwrap_or(0.0), 0.0, MAX_RATE).map(drop)
    }

    /// The least part along up that the normal of walkable ground has. A slope just at the limit is
    /// walkable whatever the rounding, and a wall never is.
    pub(crate) fn least_rise(&self) -> f32 {
        crate::math::max(libm::cosf(self.max_slope) - 1e-4, 0.05)
    }

    /// The fields, as they are saved and hashed. A gravity of -1 is none.
    pub(crate) fn numbers(&self) -> [f32; 5] {
        let Self { step_height, max_slope, snap_distance, push_force, gravity } = *self;
        [step_height, max_slope, snap_distance, push_force, gravity.unwrap_or(-1.0)]
    }

    pub(crate) fn from_numbers(numbers: [f32; 5]) -> Self {
        let [step_height, max_slope, snap_distance, push_force, gravity] = numbers;
        let gravity = (gravity != -1.0).then_some(gravity);
        Self { step_height, max_slope, snap_distance, push_force, gravity }
    }
}

impl BodyDef {
    /// A [character](crate::Character) of 80 kg with the default [`Gait`], whose origin is at its feet.
    ///
    /// The shape may be any convex solid, and is usually a capsule, a box or a cylinder.
    pub fn character(collider: impl Into<Collider>) -> Self {
        let mut collider = collider.into();
        collider.pose.position.y -= collider.bottom();
        Self::dynamic().mass(ADULT_MASS).collider(collider).gait(Gait::default())
    }

    /// Makes a dynamic body a [character](crate::Character). Its first collider is what walks, and any
    /// others must be sensors.
    pub fn gait(mut self, gait: Gait) -> Self {
        self.row.gait = Some(Box::new(gait));
        self
    }
}

impl Collider {
    /// The height of its lowest point in the body's frame.
    pub(crate) fn bottom(&self) -> f32 {
        let Pose { position, rotation } = self.pose;
        let down = rotation.normalized().unwrap_or_default().inverse() * -Vec3::Y;
        let solid = self.shape.convex().filter(|_| self.shape.is_solid());
        position.y - solid.map_or(0.0, |convex| convex.extent(down))
    }
}

impl BodyRow {
    /// Also locks a character's rotation.
    pub(super) fn check_character(&mut self) -> Result<()> {
        let Some(gait) = &self.gait else { return Ok(()) };
        gait.check()?;
        let solids = self.colliders.iter().filter(|it| !it.sensor).count();
        if self.kind != BodyKind::Dynamic {
            return Err(Error::invalid("a character's kind", self.kind, "dynamic"));
        } else if self.mass.mass == Some(0.0) {
            return Err(Error::invalid("a character's mass", "0, which means infinite", "above 0"));
        } else if !self.wheels.is_empty() {
            return Err(Error::invalid("a character's number of wheels", self.wheels.len(), 0));
        } else if solids != 1 || self.colliders[0].sensor {
            let requirement = "1, and that must be its first; any others must be sensors";
            return Err(Error::invalid(
                "a character's number of solid colliders",
                solids,
                requirement,
            ));
        }
        self.locks.rotation = [true; 3];
        Ok(())
    }
}
