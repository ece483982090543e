//! Takes edits of shapes and properties into the world.
//!
//! Nodes make many small edits in a row, and each would rebuild a body. So they gather in its record
//! until a step, a query or a push needs them.

use godot::prelude::*;
use samestep::scalar::clamp;
use samestep::{BodyKind, BodyMut, Collider, MassDef, Pose, Quat, Vec3};

use super::object::Slot;
use super::{Error, Physics, Props, Result};
use crate::convert::{Matrix, vec3};

/// A collider's `user_data` holds its object's layer over the index of its slot.
pub fn slot_of(collider: &Collider) -> u32 {
    collider.user_data as u32
}

pub fn layer_of(collider: &Collider) -> u32 {
    (collider.user_data >> 32) as u32
}

impl Slot {
    /// Its pose in the frame of a body with some stretch, and its own stretch within that pose.
    pub(super) fn placed(&self, stretch: Matrix) -> Result<(Pose, Matrix)> {
        let flat = || Error::invalid("a shape's transform", self.transform, "finite and not flat");
        let (rotation, own) =
            stretch.times(self.transform.basis.into()).factor().ok_or_else(flat)?;
        let position = stretch.apply(vec3(self.transform.origin));
        position.is_finite().then_some((Pose::new(position, rotation), own)).ok_or_else(flat)
    }
}

impl Physics {
    pub fn commit(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        if space.is_muted || (space.edited.is_empty() && space.edited_joints.is_empty()) {
            return Ok(());
        }
        let objects: Vec<_> = space.edited.iter().filter_map(|&id| space.owner(id)).collect();
        let joints = std::mem::take(&mut space.edited_joints);
        objects.into_iter().for_each(|object| self.commit_object(object));
        for joint in joints {
            self.commit_joint(joint).unwrap_or_else(|error| self.report(error));
        }
        Ok(())
    }

    pub(super) fn commit_object(&mut self, rid: Rid) {
        let Ok(object) = self.objects.get(rid) else { return };
        let (Ok(space), Some(id)) = (self.spaces.get_mut(object.space), object.id) else { return };
        if !space.is_muted && space.edited.remove(&id) {
            self.fit(rid).unwrap_or_else(|error| self.report_on(rid, &error));
        }
    }

    fn report_on(&mut self, rid: Rid, error: &Error) {
        let name = self.objects.get(rid).map_or("", |object| &object.name);
        self.report(format!("body \"{name}\": {error}"));
    }

    fn fit(&mut self, rid: Rid) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let disabled = object.slots.iter().zip(0..).filter(|(slot, _)| slot.is_disabled);
        object.props.disabled = disabled.map(|(_, index)| index).collect();
        let (space, Some(id)) = (self.spaces.get(object.space)?, object.id) else { return Ok(()) };
        let (body, props) = (space.world.body(id)?, object.props.clone());
        let old = space.notes.props_of(body).clone();
        let is_reshaped = std::mem::take(&mut object.is_reshaped)
            || old.stretch != props.stretch
            || old.is_rigid() != props.is_rigid();
        let (rotation, kept) = (body.rotation(), (!is_reshaped).then(|| body.colliders().to_vec()));
        let mut colliders = kept.map_or_else(|| self.colliders(rid, props.is_rigid()), Ok)?;
        colliders.iter_mut().for_each(|collider| dress(collider, &props, rotation));

        let object = self.objects.get_mut(rid)?;
        let space = self.spaces.get_mut(object.space)?;
        let is_rebuilt = colliders != space.world.body(id)?.colliders();
        if is_rebuilt || props != old {
            space.disturb(id);
        }
        let body = &mut space.world.body_mut(id)?;
        object.committed = space.notes.assign(body, &props)?;
        fit_kind(body, props.kind(), is_rebuilt.then_some(colliders))?;
        let weight = |it: &Props| (it.mass, it.inertia, it.center, it.is_rigid());
        if is_rebuilt || weight(&props) != weight(&old) || body.get().mass_def().mass.is_none() {
            fit_mass(body, &props)?;
        }
        if body.get().locks() != props.engine_locks() {
            body.set_locks(props.engine_locks())?;
        }
        if body.get().can_sleep() != props.can_sleep {
            body.set_can_sleep(props.can_sleep)?;
        }
        if props != old {
            body.wake();
        }
        if props.field != old.field {
            space.disturb(id);
        }
        let body = &mut space.world.body_mut(id)?;
        Ok(object.fitting.iter().try_for_each(|fitting| fitting(body))?)
    }

    /// An object's bare colliders. A shape that cannot be made is reported, and left out.
    pub(super) fn colliders(&mut self, rid: Rid, solid: bool) -> Result<Vec<Collider>> {
        let object = self.objects.get(rid)?;
        let (mut colliders, mut errors) = (Vec::new(), Vec::new());
        for (slot, index) in object.slots.iter().zip(0..).filter(|(slot, _)| !slot.is_disabled) {
            let made = slot.placed(object.props.stretch).and_then(|(pose, stretch)| {
                let parts = self.shapes.get_mut(slot.shape)?.bake(stretch, solid)?;
                colliders.extend(parts.iter().map(|(shape, local)| {
                    Collider::new(shape.clone()).pose(pose * *local).user_data(index)
                }));
                Ok(())
            });
            errors.extend(made.err());
        }
        errors.iter().for_each(|error| self.report_on(rid, error));
        Ok(colliders)
    }
}

fn dress(collider: &mut Collider, props: &Props, rotation: Quat) {
    collider.user_data = u64::from(props.layer) << 32 | u64::from(slot_of(collider));
    (collider.filter, collider.material) = (props.filter(), props.material());
    collider.sensor = props.is_area();
    let runs = props.surface[0] != Vec3::ZERO;
    collider.surface_velocity =
        if runs { rotation.inverse() * props.surface[0] } else { Vec3::ZERO };
}

/// A dynamic body may have no mesh, not even between two calls. A character has one collider.
fn fit_kind(body: &mut BodyMut, kind: BodyKind, colliders: Option<Vec<Collider>>) -> Result<()> {
    let is_new_kind = kind != body.get().kind();
    let has_one = colliders.as_ref().is_none_or(|colliders| colliders.len() == 1);
    if body.get().character().is_some() && (is_new_kind || !has_one) {
        body.set_gait(None)?;
    }
    match kind {
        BodyKind::Kinematic if is_new_kind => body.take_over()?,
        BodyKind::Fixed if is_new_kind => body.set_kind(kind)?,
        _ => {}
    }
    if let Some(colliders) = colliders {
        body.set_colliders(colliders)?;
    }
    if kind != body.get().kind() {
        body.set_kind(kind)?;
    }
    Ok(())
}

/// Godot measures inertia about a centre of mass that was moved, and takes each given moment by itself.
/// Without shapes, the radius of gyration is a metre, as with Jolt.
fn fit_mass(body: &mut BodyMut, props: &Props) -> Result<()> {
    let mut def = MassDef::default();
    def.mass = Some(props.mass);
    if def != body.get().mass_def() {
        body.set_mass_def(def)?;
    }
    let is_bare = body.get().colliders().is_empty();
    if props.center.is_none() && props.inertia == Vec3::ZERO && !is_bare {
        return Ok(());
    }
    def.center = props.center.map(|center| props.stretch.apply(center));
    let (mut moments, mut axes) = body.get().inertia();
    if is_bare {
        moments = Vec3::splat(props.mass);
    }
    let centroid = body.get().center_of_mass();
    let shift = axes.inverse() * (def.center.unwrap_or(centroid) - centroid);
    moments += (Vec3::splat(shift.length_squared()) - shift.scale(shift)) * props.mass;
    if props.inertia != Vec3::ZERO {
        let tensor = Matrix::from_principal(moments, axes).0;
        let moment =
            |at: usize| if props.inertia[at] > 0.0 { props.inertia[at] } else { tensor[at][at] };
        (moments, axes) = ([0, 1, 2].map(moment).into(), Quat::IDENTITY);
    }
    def.inertia = Some(moments.to_array().map(|moment| clamp(moment, 1e-15, 1e22)).into());
    def.inertia_rotation = axes;
    Ok(body.set_mass_def(def)?)
}
