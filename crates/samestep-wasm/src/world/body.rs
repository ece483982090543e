//! Reading and changing one body.

use samestep::{BodyMut, Collider, ExactPoint, Quat, Vec3, Wheel};
use wasm_bindgen::prelude::*;

use super::World;
use crate::Result;
use crate::convert::{ToJs, array, object, read, read_pose_over};

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Property {
    Kind = "kind",
    Name = "name",
    Pose = "pose",
    Position = "position",
    ExactPose = "exactPose",
    ExactPosition = "exactPosition",
    Rotation = "rotation",
    LinearVelocity = "linearVelocity",
    AngularVelocity = "angularVelocity",
    Mass = "mass",
    MassDef = "massDef",
    GravityFactor = "gravityFactor",
    LinearDamping = "linearDamping",
    AngularDamping = "angularDamping",
    Locks = "locks",
    MaxSpeed = "maxSpeed",
    MaxSpin = "maxSpin",
    CanSleep = "canSleep",
    UserData = "userData",
    MassProperties = "massProperties",
    IsAsleep = "isAsleep",
    IsOutOfBounds = "isOutOfBounds",
    Colliders = "colliders",
    IsEnabled = "isEnabled",
    Gait = "gait",
    Wheels = "wheels",
    WorldCenterOfMass = "worldCenterOfMass",
    Bounds = "bounds",
    Contacts = "contacts",
}

impl World {
    fn change<T>(
        &self,
        id: &JsValue,
        change: impl FnOnce(&mut BodyMut<'_>) -> Result<T>,
    ) -> Result<T> {
        change(&mut self.edit()?.body_mut(read(id, "the body")?)?)
    }
}

#[wasm_bindgen]
impl World {
    pub fn get(&self, id: &JsValue, property: Property) -> Result<JsValue> {
        let world = self.view()?;
        let body = world.body(read(id, "the body")?)?;
        Ok(match property {
            Property::Kind => body.kind().to_js(),
            Property::Name => body.name().to_js(),
            Property::Pose => body.pose().to_js(),
            Property::Position => body.position().to_js(),
            Property::ExactPose => body.exact_pose().to_js(),
            Property::ExactPosition => body.exact_position().to_js(),
            Property::Rotation => body.rotation().to_js(),
            Property::LinearVelocity => body.linear_velocity().to_js(),
            Property::AngularVelocity => body.angular_velocity().to_js(),
            Property::Mass => body.mass().to_js(),
            Property::MassDef => body.mass_def().to_js(),
            Property::GravityFactor => body.gravity_factor().to_js(),
            Property::LinearDamping => body.damping().0.to_js(),
            Property::AngularDamping => body.damping().1.to_js(),
            Property::Locks => body.locks().to_js(),
            Property::MaxSpeed => body.max_speed().to_js(),
            Property::MaxSpin => body.max_spin().to_js(),
            Property::CanSleep => body.can_sleep().to_js(),
            Property::UserData => body.user_data().to_js(),
            Property::MassProperties => object! {
                "mass": body.mass(),
                "centerOfMass": body.center_of_mass(),
                "inertia": body.inertia().0,
                "inertiaRotation": body.inertia().1,
            },
            Property::IsAsleep => body.is_asleep().to_js(),
            Property::IsOutOfBounds => body.is_out_of_bounds().to_js(),
            Property::Colliders => array(body.colliders()),
            Property::IsEnabled => body.is_enabled().to_js(),
            Property::Gait => body.character().map(|it| it.gait()).to_js(),
            Property::Wheels => array(body.wheels()),
            Property::WorldCenterOfMass => body.world_center_of_mass().to_js(),
            Property::Bounds => {
                body.bounds().map(|[min, max]| object! { "min": min, "max": max }).to_js()
            }
            Property::Contacts => body.contacts().to_js(),
            _ => JsValue::UNDEFINED,
        })
    }

    pub fn set(&self, id: &JsValue, property: Property, value: &JsValue) -> Result<()> {
        let what = property.to_str();
        self.change(id, |body| {
            let (linear_damping, angular_damping) = body.get().damping();
            Ok(match property {
                Property::Kind => body.set_kind(read(value, what)?),
                Property::Name => body.set_name(read::<String>(value, what)?),
                Property::Pose | Property::ExactPose => {
                    body.set_pose(read_pose_over(body.get().exact_pose(), value, what)?)
                }
                Property::Position | Property::ExactPosition => {
                    body.set_position(read::<ExactPoint>(value, what)?)
                }
                Property::Rotation => body.set_rotation(read::<Quat>(value, what)?),
                Property::LinearVelocity => body.set_linear_velocity(read::<Vec3>(value, what)?),
                Property::AngularVelocity => body.set_angular_velocity(read::<Vec3>(value, what)?),
                Property::Mass => body.set_mass(read(value, what)?),
                Property::MassDef => body.set_mass_def(read(value, what)?),
                Property::GravityFactor => body.set_gravity_factor(read(value, what)?),
                Property::LinearDamping => body.set_damping(read(value, what)?, angular_damping),
                Property::AngularDamping => body.set_damping(linear_damping, read(value, what)?),
                Property::Locks => body.set_locks(read(value, what)?),
                Property::MaxSpeed => body.set_max_speed(read(value, what)?),
                Property::MaxSpin => body.set_max_spin(read(value, what)?),
                Property::CanSleep => body.set_can_sleep(read(value, what)?),
                Property::UserData => body.set_user_data(read(value, what)?),
                Property::Colliders => body.set_colliders(read::<Vec<Collider>>(value, what)?),
                Property::IsEnabled => return read(value, what).map(|on| body.set_enabled(on)),
                Property::Gait => body.set_gait(read(value, what)?),
                Property::Wheels => body.set_wheels(read::<Vec<Wheel>>(value, what)?),
                _ => return Err(JsError::new(&format!("{what} is read-only"))),
            }?)
        })
    }

    pub fn velocity_at(&self, id: &JsValue, point: &JsValue) -> Result<JsValue> {
        let point: ExactPoint = read(point, "point")?;
        Ok(self.view()?.body(read(id, "the body")?)?.velocity_at(point).to_js())
    }

    pub fn apply_force(&self, id: &JsValue, force: &JsValue, point: &JsValue) -> Result<()> {
        let force: Vec3 = read(force, "force")?;
        self.change(id, |body| match read::<Option<ExactPoint>>(point, "point")? {
            Some(point) => Ok(body.apply_force_at(force, point)?),
            None => Ok(body.apply_force(force)?),
        })
    }

    pub fn apply_impulse(&self, id: &JsValue, impulse: &JsValue, point: &JsValue) -> Result<()> {
        let impulse: Vec3 = read(impulse, "impulse")?;
        self.change(id, |body| match read::<Option<ExactPoint>>(point, "point")? {
            Some(point) => Ok(body.apply_impulse_at(impulse, point)?),
            None => Ok(body.apply_impulse(impulse)?),
        })
    }

    pub fn apply_torque(&self, id: &JsValue, torque: &JsValue) -> Result<()> {
        self.change(id, |body| Ok(body.apply_torque(read::<Vec3>(torque, "torque")?)?))
    }

    pub fn apply_angular_impulse(&self, id: &JsValue, impulse: &JsValue) -> Result<()> {
        self.change(id, |body| Ok(body.apply_angular_impulse(read::<Vec3>(impulse, "impulse")?)?))
    }

    pub fn drive_to(&self, id: &JsValue, target: &JsValue) -> Result<()> {
        self.change(id, |body| {
            Ok(body.drive_to(read_pose_over(body.get().exact_pose(), target, "target")?)?)
        })
    }

    pub fn release(&self, id: &JsValue) -> Result<()> {
        self.change(id, |body| Ok(body.release()?))
    }

    pub fn take_over(&self, id: &JsValue) -> Result<()> {
        self.change(id, |body| Ok(body.take_over()?))
    }

    pub fn wake(&self, id: &JsValue) -> Result<()> {
        self.edit()?.body_mut(read(id, "the body")?)?.wake();
        Ok(())
    }

    pub fn add_collider(&self, id: &JsValue, collider: &JsValue) -> Result<u32> {
        let collider: Collider = read(collider, "collider")?;
        self.change(id, |body| Ok(body.add_collider(collider)?))
    }

    pub fn set_collider(&self, id: &JsValue, index: &JsValue, collider: &JsValue) -> Result<()> {
        let collider: Collider = read(collider, "collider")?;
        self.change(id, |body| Ok(body.set_collider(read(index, "collider index")?, collider)?))
    }

    pub fn remove_collider(&self, id: &JsValue, index: &JsValue) -> Result<()> {
        self.change(id, |body| Ok(body.remove_collider(read(index, "collider index")?)?))
    }
}
