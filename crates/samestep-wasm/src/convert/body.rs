//! Settings, bodies and colliders.

use samestep::{
    BodyDef, Collider, ExactPose, Filter, Locks, MassDef, Settings, Shape, Vec3, Wheel,
};
use wasm_bindgen::prelude::*;

use super::{Fields, FromJs, ToJs, invalid, object};
use crate::Result;

impl Fields<'_> {
    /// Takes what is missing from `settings`.
    pub fn settings(&mut self, mut settings: Settings) -> Result<Settings> {
        self.update("tickRate", &mut settings.tick_rate)?;
        self.update("gravity", &mut settings.gravity)?;
        self.update("sleep", &mut settings.sleep)?;
        self.update("maxSpeed", &mut settings.max_speed)?;
        self.update("maxSpin", &mut settings.max_spin)?;
        self.update("bounds", &mut settings.bounds)?;
        Ok(settings)
    }

    /// `None` if neither half is there.
    pub fn filter(&mut self) -> Result<Option<Filter>> {
        let (groups, mask) = (self.optional("groups")?, self.optional("mask")?);
        let filter = Filter::new(groups.unwrap_or(u64::MAX), mask.unwrap_or(u64::MAX));
        Ok(groups.or(mask).map(|_| filter))
    }

    /// What any body may be given, over a definition that may be a preset.
    pub fn body(&mut self, mut def: BodyDef) -> Result<BodyDef> {
        def = def.pose(self.pose(ExactPose::IDENTITY)?);
        def = self.build("index", def, BodyDef::index)?;
        def = self.build::<String, _>("name", def, BodyDef::name)?;
        def = self.build::<Vec3, _>("linearVelocity", def, BodyDef::linear_velocity)?;
        def = self.build::<Vec3, _>("angularVelocity", def, BodyDef::angular_velocity)?;
        def = self.build("gravityFactor", def, BodyDef::gravity_factor)?;
        def = self.build("locks", def, BodyDef::locks)?;
        def = self.build("maxSpeed", def, BodyDef::max_speed)?;
        def = self.build("maxSpin", def, BodyDef::max_spin)?;
        def = self.build("canSleep", def, BodyDef::can_sleep)?;
        def = self.build("enabled", def, BodyDef::enabled)?;
        def = self.build("userData", def, BodyDef::user_data)?;
        def = def.damping(
            self.optional("linearDamping")?.unwrap_or(0.0),
            self.optional("angularDamping")?.unwrap_or(0.0),
        );
        Ok(with_mass(def, self.mass()?))
    }

    /// Adds to the colliders that a definition has.
    pub fn colliders(&mut self, def: BodyDef) -> Result<BodyDef> {
        let colliders: Vec<Collider> = self.optional("colliders")?.unwrap_or_default();
        Ok(colliders.into_iter().fold(def, BodyDef::collider))
    }

    fn mass(&mut self) -> Result<MassDef> {
        let mut mass = MassDef::default();
        mass.mass = self.optional("mass")?;
        mass.center = self.optional("centerOfMass")?;
        mass.inertia = self.optional("inertia")?;
        self.update("inertiaRotation", &mut mass.inertia_rotation)?;
        Ok(mass)
    }
}

impl FromJs for Settings {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| fields.settings(Self::default()))
    }
}

impl ToJs for Settings {
    fn to_js(&self) -> JsValue {
        object! {
            "tickRate": self.tick_rate,
            "gravity": self.gravity,
            "sleep": self.sleep,
            "maxSpeed": self.max_speed,
            "maxSpin": self.max_spin,
            "bounds": self.bounds,
        }
    }
}

impl FromJs for BodyDef {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let def = Self::new(fields.required("kind")?);
            let def = fields.body(def)?;
            let def = fields.colliders(def)?;
            let def = fields.build("gait", def, Self::gait)?;
            let wheels: Vec<Wheel> = fields.optional("wheels")?.unwrap_or_default();
            // The engine would refuse them too, but only after copying the list for each one.
            if u8::try_from(wheels.len()).is_err() {
                return Err(invalid("number of wheels", &wheels.len().into(), "at most 255"));
            }
            Ok(wheels.into_iter().fold(def, Self::wheel))
        })
    }
}

fn with_mass(mut def: BodyDef, mass: MassDef) -> BodyDef {
    if let Some(kilograms) = mass.mass {
        def = def.mass(kilograms);
    }
    if let Some(center) = mass.center {
        def = def.center_of_mass(center);
    }
    if let Some(moments) = mass.inertia {
        def = def.inertia(moments, mass.inertia_rotation);
    }
    def
}

impl FromJs for MassDef {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, Fields::mass)
    }
}

impl ToJs for MassDef {
    fn to_js(&self) -> JsValue {
        object! {
            "mass": self.mass,
            "centerOfMass": self.center,
            "inertia": self.inertia,
            "inertiaRotation": self.inertia.map(|_| self.inertia_rotation),
        }
    }
}

impl FromJs for Locks {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let mut locks = Self::default();
            fields.update("translation", &mut locks.translation)?;
            fields.update("rotation", &mut locks.rotation)?;
            Ok(locks)
        })
    }
}

impl ToJs for Locks {
    fn to_js(&self) -> JsValue {
        object! { "translation": self.translation, "rotation": self.rotation }
    }
}

impl FromJs for Collider {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let collider = Self::new(fields.required::<Shape>("shape")?)
                .pose(fields.pose(ExactPose::IDENTITY)?.rounded())
                .filter(fields.filter()?.unwrap_or_default());
            let mut collider = fields.build("friction", collider, Self::friction)?;
            let material = &mut collider.material;
            fields.update("staticFriction", &mut material.static_friction)?;
            fields.update("dynamicFriction", &mut material.dynamic_friction)?;
            fields.update("restitution", &mut material.restitution)?;
            fields.update("rollingResistance", &mut material.rolling_resistance)?;
            fields.update("frictionCombine", &mut material.friction_combine)?;
            fields.update("restitutionCombine", &mut material.restitution_combine)?;
            fields.update("frictionPriority", &mut material.friction_priority)?;
            fields.update("restitutionPriority", &mut material.restitution_priority)?;
            fields.update("density", &mut collider.density)?;
            fields.update("sensor", &mut collider.sensor)?;
            fields.update("surfaceVelocity", &mut collider.surface_velocity)?;
            fields.update("userData", &mut collider.user_data)?;
            Ok(collider)
        })
    }
}

impl ToJs for Collider {
    fn to_js(&self) -> JsValue {
        object! {
            "shape": self.shape,
            "position": self.pose.position,
            "rotation": self.pose.rotation,
            "groups": self.filter.groups,
            "mask": self.filter.mask,
            "staticFriction": self.material.static_friction,
            "dynamicFriction": self.material.dynamic_friction,
            "restitution": self.material.restitution,
            "rollingResistance": self.material.rolling_resistance,
            "frictionCombine": self.material.friction_combine,
            "restitutionCombine": self.material.restitution_combine,
            "frictionPriority": u32::from(self.material.friction_priority),
            "restitutionPriority": u32::from(self.material.restitution_priority),
            "density": self.density,
            "sensor": self.sensor,
            "surfaceVelocity": self.surface_velocity,
            "userData": self.user_data,
        }
    }
}
