//! The direct state of a body.

use godot::classes::notify::ObjectNotification;
use godot::classes::{
    PhysicsDirectBodyState3D, PhysicsDirectBodyState3DExtension, PhysicsDirectSpaceState3D,
};
use godot::prelude::*;
use samestep::{Body, Vec3};

use super::space_state;
use super::table::{guard, state_virtuals, virtuals};
use crate::convert::{Matrix, vec3, vector3};
use crate::physics::Push::{Constant, Force, Impulse};
use crate::physics::{Contact, Error, Mode, Physics, Props, Result};

/// The `PhysicsDirectBodyState3D` that Samestep gives to `_integrate_forces`.
#[derive(GodotClass)]
#[class(no_init, tool, internal, base = PhysicsDirectBodyState3DExtension)]
pub struct SamestepBodyState3D {
    base: Base<PhysicsDirectBodyState3DExtension>,
}

/// The state of whichever body is being synchronized, for the nodes that do not show it to a script.
///
/// A node makes six calls of it at every tick. One state for all stays in the processor's cache, and its
/// methods need not find out whose it is.
#[derive(GodotClass)]
#[class(no_init, tool, internal, base = PhysicsDirectBodyState3DExtension)]
pub struct SamestepSyncState3D {
    base: Base<PhysicsDirectBodyState3DExtension>,
}

pub fn of(physics: &mut Physics, body: Rid) -> Result<Gd<PhysicsDirectBodyState3D>> {
    let state = physics.objects.get_mut(body)?.state.get_or_insert_with(|| {
        let state = Gd::from_init_fn(|base| SamestepBodyState3D { base });
        physics.states.insert(state.instance_id(), body);
        state.upcast()
    });
    Ok(state.clone())
}

pub fn shared(physics: &mut Physics) -> Variant {
    let state = physics.sync_state.get_or_insert_with(|| {
        let state = Gd::from_init_fn(|base| SamestepSyncState3D { base });
        physics.states.insert(state.instance_id(), Rid::Invalid);
        state.upcast()
    });
    state.to_variant()
}

/// Godot asks for the state of a platform that may have been freed, so that is no error.
pub fn in_space(physics: &mut Physics, body: Rid) -> Result<Option<Gd<PhysicsDirectBodyState3D>>> {
    let is_in_space = physics.objects.get(body).is_ok_and(|object| object.space.is_valid());
    is_in_space.then(|| of(physics, body)).transpose()
}

fn contact(physics: &Physics, body: Rid, index: i32) -> Result<&Contact> {
    let contacts = &physics.objects.get(body)?.contacts;
    let missing =
        || Error::invalid("the contact index", index, format!("below {}", contacts.len()));
    contacts.get(index as usize).ok_or_else(missing)
}

fn inverse_mass(body: Body, props: &Props) -> f32 {
    if props.is_rigid() { 1.0 / body.mass() } else { 0.0 }
}

fn inverse_inertia(body: Body, props: &Props) -> Vec3 {
    let Vec3 { x, y, z } = body.inertia().0;
    if props.mode == Mode::Rigid { Vec3::new(1.0 / x, 1.0 / y, 1.0 / z) } else { Vec3::ZERO }
}

fn inverse_inertia_tensor(body: Body, props: &Props) -> Basis {
    Matrix::from_principal(inverse_inertia(body, props), body.rotation() * body.inertia().1).into()
}

state_virtuals! {
    impl IPhysicsDirectBodyState3DExtension for SamestepBodyState3D, SamestepSyncState3D {
        fn on_notification(&mut self, notification: ObjectNotification) {
            guard(notification, || self.to_gd().upcast());
        }
    }

    |p, body| {
        fn get_transform() -> Transform3D = p.transform(body)?;
        fn set_transform(transform: Transform3D) = p.set_transform(body, transform)?;
        fn get_linear_velocity() -> Vector3 = vector3(p.velocity(body)?[0]);
        fn set_linear_velocity(velocity: Vector3) = p.set_velocity(body, 0, velocity)?;
        fn get_angular_velocity() -> Vector3 = vector3(p.velocity(body)?[1]);
        fn set_angular_velocity(velocity: Vector3) = p.set_velocity(body, 1, velocity)?;
        fn get_velocity_at_local_position(local_position: Vector3) -> Vector3 =
            vector3(p.velocity_at(body, vec3(local_position))?);
        fn is_sleeping() -> bool = p.is_asleep(body)?;
        fn set_sleep_state(enabled: bool) = p.set_asleep(body, enabled)?;
        fn get_collision_layer() -> u32 = p.props(body)?.layer;
        fn set_collision_layer(layer: u32) = p.edit(body, |it| it.layer = layer)?;
        fn get_collision_mask() -> u32 = p.props(body)?.mask;
        fn set_collision_mask(mask: u32) = p.edit(body, |it| it.mask = mask)?;
        fn get_step() -> f32 = p.step_length(body)?;

        fn get_center_of_mass() -> Vector3 =
            vector3(p.measure(body, |it, _| it.rotation() * it.center_of_mass())?);
        fn get_center_of_mass_local() -> Vector3 =
            vector3(p.measure(body, |it, _| it.center_of_mass())?);
        fn get_principal_inertia_axes() -> Basis =
            Matrix::from(p.measure(body, |it, _| it.rotation() * it.inertia().1)?).into();
        fn get_inverse_mass() -> f32 = p.measure(body, inverse_mass)?;
        fn get_inverse_inertia() -> Vector3 = vector3(p.measure(body, inverse_inertia)?);
        fn get_inverse_inertia_tensor() -> Basis = p.measure(body, inverse_inertia_tensor)?;

        fn get_total_gravity() -> Vector3 = vector3(p.totals(body)?.gravity);
        fn get_total_linear_damp() -> f32 = p.totals(body)?.damp[0];
        fn get_total_angular_damp() -> f32 = p.totals(body)?.damp[1];
        fn integrate_forces() = p.integrate_forces(body)?;
        fn apply_central_impulse(impulse: Vector3) =
            p.push(body, Impulse, vec3(impulse), None, Vec3::ZERO)?;
        fn apply_impulse(impulse: Vector3, position: Vector3) =
            p.push(body, Impulse, vec3(impulse), Some(vec3(position)), Vec3::ZERO)?;
        fn apply_torque_impulse(impulse: Vector3) =
            p.push(body, Impulse, Vec3::ZERO, None, vec3(impulse))?;
        fn apply_central_force(force: Vector3) =
            p.push(body, Force, vec3(force), None, Vec3::ZERO)?;
        fn apply_force(force: Vector3, position: Vector3) =
            p.push(body, Force, vec3(force), Some(vec3(position)), Vec3::ZERO)?;
        fn apply_torque(torque: Vector3) = p.push(body, Force, Vec3::ZERO, None, vec3(torque))?;
        fn add_constant_central_force(force: Vector3) =
            p.push(body, Constant, vec3(force), None, Vec3::ZERO)?;
        fn add_constant_force(force: Vector3, position: Vector3) =
            p.push(body, Constant, vec3(force), Some(vec3(position)), Vec3::ZERO)?;
        fn add_constant_torque(torque: Vector3) =
            p.push(body, Constant, Vec3::ZERO, None, vec3(torque))?;
        fn set_constant_force(force: Vector3) = p.set_constant_load(body, 0, force)?;
        fn get_constant_force() -> Vector3 = vector3(p.props(body)?.constant_load[0]);
        fn set_constant_torque(torque: Vector3) = p.set_constant_load(body, 1, torque)?;
        fn get_constant_torque() -> Vector3 = vector3(p.props(body)?.constant_load[1]);

        fn get_contact_count() -> i32 = p.objects.get(body)?.contacts.len() as i32;
        fn get_contact_local_position(index: i32) -> Vector3 =
            vector3(contact(p, body, index)?.points[0]);
        fn get_contact_local_normal(index: i32) -> Vector3 =
            vector3(contact(p, body, index)?.normal);
        fn get_contact_impulse(index: i32) -> Vector3 = vector3(contact(p, body, index)?.impulse);
        fn get_contact_local_shape(index: i32) -> i32 = contact(p, body, index)?.own_shape;
        fn get_contact_local_velocity_at_position(index: i32) -> Vector3 =
            vector3(contact(p, body, index)?.velocities[0]);
        fn get_contact_collider(index: i32) -> Rid = contact(p, body, index)?.other.rid;
        fn get_contact_collider_position(index: i32) -> Vector3 =
            vector3(contact(p, body, index)?.points[1]);
        fn get_contact_collider_id(index: i32) -> u64 = contact(p, body, index)?.other.instance;
        fn get_contact_collider_object(index: i32) -> Option<Gd<Object>> =
            contact(p, body, index)?.other.object();
        fn get_contact_collider_shape(index: i32) -> i32 = contact(p, body, index)?.other.shape;
        fn get_contact_collider_velocity_at_position(index: i32) -> Vector3 =
            vector3(contact(p, body, index)?.velocities[1]);
        fn get_space_state() -> Option<Gd<PhysicsDirectSpaceState3D>> =
            space_state::around(p, body);
    }
}
