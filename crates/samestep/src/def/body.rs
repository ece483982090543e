use std::fmt;

use super::check::{self, MAX_LENGTH, MAX_RATE};
use super::{BodyId, Collider, Gait, Wheel};
use crate::error::{Error, Result};
use crate::math::{ExactPose, IntoExactPoint, IntoExactPose, Quat, Vec3};

/// Contacts hold a collider's index in 16 bits.
const MAX_COLLIDERS: usize = u16::MAX as usize;
const MAX_NAME_BYTES: usize = 4096;
/// In kg: from a speck of dust to a mountain.
pub(crate) const MASS_RANGE: [f32; 2] = [1e-9, 1e15];
/// In kg·m², for the same bodies.
pub(crate) const INERTIA_RANGE: [f32; 2] = [1e-15, 1e22];

/// Who moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyKind {
    /// Nobody: it is part of the level.
    #[default]
    Fixed,
    /// Your code. It pushes and carries others, and nothing pushes it.
    Kinematic,
    /// Physics.
    Dynamic,
}

impl fmt::Display for BodyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fixed => "fixed",
            Self::Kinematic => "kinematic",
            Self::Dynamic => "dynamic",
        })
    }
}

/// The mass properties that you give. Whatever is `None` follows from the colliders.
///
/// A body with nothing to weigh gets the mass of 1 kg, and the inertia of a ball 1 m across.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MassDef {
    /// In kg. Zero means infinite, as in glTF.
    pub mass: Option<f32>,
    /// The centre of mass in the body's frame.
    pub center: Option<Vec3>,
    /// The principal moments in kg·m². Zero means infinite: the body cannot be turned that way.
    pub inertia: Option<Vec3>,
    /// Turns the axes of `inertia` into the body's frame.
    pub inertia_rotation: Quat,
}

impl MassDef {
    fn check(&mut self) -> Result<()> {
        if let Some(mass) = self.mass.filter(|&mass| mass != 0.0) {
            check::range("mass", mass, MASS_RANGE[0], MASS_RANGE[1])?;
        }
        if let Some(center) = self.center {
            check::vector("centre of mass", center, MAX_LENGTH)?;
        }
        for moment in self.inertia.unwrap_or_default().to_array() {
            if moment != 0.0 {
                check::range("moment of inertia", moment, INERTIA_RANGE[0], INERTIA_RANGE[1])?;
            }
        }
        self.inertia_rotation = check::rotation("inertia rotation", self.inertia_rotation)?;
        Ok(())
    }
}

/// The world axes, x, y and z, along and about which a dynamic body cannot move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Locks {
    /// Where true, it keeps its place along that axis.
    pub translation: [bool; 3],
    /// Where true, it does not turn about that axis.
    pub rotation: [bool; 3],
}

impl Locks {
    /// Locks the axes that are true.
    pub const fn new(translation: [bool; 3], rotation: [bool; 3]) -> Self {
        Self { translation, rotation }
    }
}

/// All of a body that a step does not change.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BodyRow {
    pub kind: BodyKind,
    pub name: String,
    pub mass: MassDef,
    pub gravity_factor: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub locks: Locks,
    pub max_speed: f32,
    pub max_spin: f32,
    pub can_sleep: bool,
    pub user_data: u64,
    pub colliders: Vec<Collider>,
    /// For a character.
    pub gait: Option<Box<Gait>>,
    /// For a vehicle.
    pub wheels: Box<[Wheel]>,
    /// The bodies that it passes through, in order. A pair is listed on one of its two.
    pub ignored: Box<[BodyId]>,
}

impl BodyRow {
    /// Checks every value, and brings rotations to unit length.
    pub fn check(&mut self) -> Result<()> {
        check::count("name length in bytes", self.name.len(), MAX_NAME_BYTES)?;
        check::count("number of colliders on a body", self.colliders.len(), MAX_COLLIDERS)?;
        check::range("gravity factor", self.gravity_factor, -MAX_RATE, MAX_RATE)?;
        check::range("linear damping", self.linear_damping, 0.0, MAX_RATE)?;
        check::range("angular damping", self.angular_damping, 0.0, MAX_RATE)?;
        check::cap("speed cap", self.max_speed)?;
        check::cap("spin cap", self.max_spin)?;
        self.mass.check()?;
        for collider in &mut self.colliders {
            collider.check()?;
            if self.kind == BodyKind::Dynamic && !collider.sensor && !collider.shape.is_solid() {
                return Err(Error::invalid(
                    "a dynamic body's shape",
                    "a mesh, height field or plane",
                    "convex and finite: use one or more hulls, which `decompose` makes of a mesh",
                ));
            }
        }
        self.check_wheels()?;
        self.check_character()
    }
}

/// Describes a body for [`World::add_body`](crate::World::add_body), which checks it.
///
/// Start from [`fixed`](Self::fixed) for the level, [`kinematic`](Self::kinematic) for what your code
/// moves, or [`dynamic`](Self::dynamic) for what physics moves. Mass follows from the colliders unless
/// you give it.
///
/// ```
/// use samestep::{BodyDef, Collider, Settings, Shape, World};
///
/// let wood = Collider::new(Shape::cuboid([0.5; 3])?).density(600.0).friction(0.4);
/// let block = BodyDef::dynamic().name("block").position([0.0, 3.0, 0.0]).collider(wood);
///
/// let mut world = World::new(Settings::default())?;
/// let id = world.add_body(block.clone())?;
/// assert!((world.body(id)?.mass() - 600.0).abs() < 0.01);
/// assert!(world.add_body(block.mass(-1.0)).is_err());
/// # Ok::<(), samestep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct BodyDef {
    pub(crate) index: Option<u32>,
    pub(crate) pose: ExactPose,
    pub(crate) linear_velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
    pub(crate) enabled: bool,
    pub(crate) row: BodyRow,
}

impl BodyDef {
    /// A body of the given kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        let row = BodyRow {
            kind,
            gravity_factor: 1.0,
            max_speed: f32::INFINITY,
            max_spin: f32::INFINITY,
            can_sleep: true,
            ..BodyRow::default()
        };
        let (linear_velocity, angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        let pose = ExactPose::IDENTITY;
        Self { index: None, pose, linear_velocity, angular_velocity, enabled: true, row }
    }

    /// A static body: part of the level.
    pub fn fixed() -> Self {
        Self::new(BodyKind::Fixed)
    }

    /// A body that your code moves.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A body that physics moves.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// Chooses the index of the body's id, so that results do not depend on the order of adding.
    ///
    /// It must be below 2²⁰. Keep indices dense: memory grows with the highest one.
    pub fn index(self, index: u32) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Names the body for reports, in up to 4,096 bytes.
    pub fn name(mut self, name: impl AsRef<str>) -> Self {
        self.row.name = name.as_ref().to_owned();
        self
    }

    /// Places the body's origin.
    pub fn position(mut self, position: impl IntoExactPoint) -> Self {
        self.pose.position = position.into_exact_point();
        self
    }

    /// Turns the body.
    pub fn rotation(mut self, rotation: impl Into<Quat>) -> Self {
        self.pose.rotation = rotation.into();
        self
    }

    /// Sets both position and rotation.
    pub fn pose(self, pose: impl IntoExactPose) -> Self {
        Self { pose: pose.into_exact_pose(), ..self }
    }

    /// Sets the velocity of the centre of mass, in m/s in world space.
    pub fn linear_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { linear_velocity: velocity.into(), ..self }
    }

    /// Sets the spin, in rad/s in world space.
    pub fn angular_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: velocity.into(), ..self }
    }

    /// Sets the mass in kg, instead of taking it from density. Zero means infinite.
    pub fn mass(mut self, mass: f32) -> Self {
        self.row.mass.mass = Some(mass);
        self
    }

    /// Sets the centre of mass, in the body's frame.
    pub fn center_of_mass(mut self, center: impl Into<Vec3>) -> Self {
        self.row.mass.center = Some(center.into());
        self
    }

    /// Sets the principal moments of inertia, and their axes in the body's frame.
    pub fn inertia(mut self, moments: impl Into<Vec3>, rotation: impl Into<Quat>) -> Self {
        self.row.mass.inertia = Some(moments.into());
        self.row.mass.inertia_rotation = rotation.into();
        self
    }

    /// Scales gravity for this body.
    pub fn gravity_factor(mut self, factor: f32) -> Self {
        self.row.gravity_factor = factor;
        self
    }

    /// Sets the rates, per second, at which speed and spin fade. Both are zero by default.
    pub fn damping(mut self, linear: f32, angular: f32) -> Self {
        (self.row.linear_damping, self.row.angular_damping) = (linear, angular);
        self
    }

    /// Forbids motion along or about world axes.
    pub fn locks(mut self, locks: Locks) -> Self {
        self.row.locks = locks;
        self
    }

    /// Caps the speed in m/s. The world's cap holds too.
    pub fn max_speed(mut self, speed: f32) -> Self {
        self.row.max_speed = speed;
        self
    }

    /// Caps the spin in rad/s. The world's cap holds too.
    pub fn max_spin(mut self, spin: f32) -> Self {
        self.row.max_spin = spin;
        self
    }

    /// With `false`, keeps the body and its island awake.
    pub fn can_sleep(mut self, can_sleep: bool) -> Self {
        self.row.can_sleep = can_sleep;
        self
    }

    /// With `false`, adds the body [switched off](crate::BodyMut::set_enabled), as for a pool.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Attaches a number of yours.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.row.user_data = user_data;
        self
    }

    /// Adds a collider, or a bare shape.
    pub fn collider(mut self, collider: impl Into<Collider>) -> Self {
        self.row.colliders.push(collider.into());
        self
    }
}
