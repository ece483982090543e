//! Reads and writes the motion of a body or an area.

use godot::classes::physics_server_3d::{BodyParameter, BodyState};
use godot::prelude::*;
use samestep::scalar::max;
use samestep::{Body, BodyId, BodyMut, ExactPoint, Vec3, World};

use super::error::{MAX_RATE, placement};
use super::field::Totals;
use super::{MAX_FORCE, Mode, Object, Physics, Props, Result, read, vector};
use crate::convert::{stretched, vector3, without_echo};

/// In m/s. A kinematic body that would have to go faster is teleported, and so hits nothing on the way.
const FASTEST_DRIVE: f32 = 100.0;

/// Whether a move takes a body clear of where it was. For a character that is a jump, not a walk.
fn leaps(body: Body, way: Vec3) -> bool {
    body.bounds().is_some_and(|[low, high]| (way.abs() - (high - low)).max_element() > 0.0)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Push {
    Impulse,
    Force,
    /// A force that stays.
    Constant,
}

/// The velocity of a point of a body, as its surface moves there.
pub(super) fn velocity_at(body: Body, props: &Props, point: ExactPoint) -> Vec3 {
    let [run, spin] = props.surface;
    body.velocity_at(point) + run + spin.cross(point - body.exact_position())
}

/// Reading.
impl Physics {
    /// An object, with its body if it has one.
    #[inline]
    pub fn view(&self, rid: Rid) -> Result<(&Object, Option<Body<'_>>)> {
        let object = self.objects.get(rid)?;
        let body = |id| self.spaces.get(object.space).ok()?.world.body(id).ok();
        Ok((object, object.id.and_then(body)))
    }

    /// Reads what depends on a body's shapes and properties. Without a body it gives the default.
    #[inline]
    pub fn measure<T: Default>(&mut self, rid: Rid, read: fn(Body, &Props) -> T) -> Result<T> {
        self.commit_object(rid);
        let (object, body) = self.view(rid)?;
        Ok(body.map(|body| read(body, &object.props)).unwrap_or_default())
    }

    pub fn transform(&self, rid: Rid) -> Result<Transform3D> {
        let (object, body) = self.view(rid)?;
        let pose = body.map_or(object.kept.pose, Body::exact_pose);
        Ok(stretched(pose.rounded(), object.props.stretch))
    }

    /// The linear velocity, and the angular one.
    pub fn velocity(&self, rid: Rid) -> Result<[Vec3; 2]> {
        let (object, body) = self.view(rid)?;
        let own = |body: Body| [body.linear_velocity(), body.angular_velocity()];
        Ok(object.props.with_surface(body.map_or(object.kept.velocity, own)))
    }

    pub fn velocity_at(&self, rid: Rid, offset: Vec3) -> Result<Vec3> {
        let (object, body) = self.view(rid)?;
        let at = |body: Body| velocity_at(body, &object.props, body.exact_position() + offset);
        Ok(body.map_or(Vec3::ZERO, at))
    }

    pub fn is_asleep(&self, rid: Rid) -> Result<bool> {
        let (object, body) = self.view(rid)?;
        Ok(body.map_or(object.kept.is_asleep, Body::is_asleep))
    }

    /// The gravity and damping that act on it, with its own scale.
    pub fn totals(&self, rid: Rid) -> Result<Totals> {
        let (object, Some(body)) = self.view(rid)? else {
            return Ok(Totals { gravity: Vec3::ZERO, damp: [0.0; 2] });
        };
        let Totals { gravity, damp } = self.space(object.space)?.totals(body, &object.props);
        Ok(Totals { gravity: gravity * object.props.gravity_scale, damp })
    }

    /// The length of the steps that it takes, in seconds.
    pub fn step_length(&self, rid: Rid) -> Result<f32> {
        let space = self.space(self.objects.get(rid)?.space).ok().filter(|it| !it.is_active);
        Ok(space.map_or(self.delta, |space| 1.0 / space.world.settings().tick_rate as f32))
    }

    /// An inertia or a centre of mass that was not given is the one that follows from the shapes.
    pub fn param(&mut self, rid: Rid, param: BodyParameter) -> Result<Variant> {
        let props = self.props(rid)?;
        let derived = match param {
            BodyParameter::CENTER_OF_MASS if props.center.is_none() => {
                self.measure(rid, |body, _| body.center_of_mass())?
            }
            BodyParameter::INERTIA if props.inertia == Vec3::ZERO => {
                self.measure(rid, |body, _| body.inertia().0)?
            }
            _ => return Ok(props.get(param)),
        };
        Ok(vector3(derived).to_variant())
    }

    pub fn state(&self, rid: Rid, state: BodyState) -> Result<Variant> {
        Ok(match state {
            BodyState::TRANSFORM => self.transform(rid)?.to_variant(),
            BodyState::LINEAR_VELOCITY => vector3(self.velocity(rid)?[0]).to_variant(),
            BodyState::ANGULAR_VELOCITY => vector3(self.velocity(rid)?[1]).to_variant(),
            BodyState::SLEEPING => self.is_asleep(rid)?.to_variant(),
            _ => self.objects.get(rid)?.props.can_sleep.to_variant(),
        })
    }
}

/// Writing.
impl Physics {
    /// Works on an object's body, with its edits in. Nothing is done while it has none or its space is muted.
    pub fn with_body<T>(
        &mut self,
        rid: Rid,
        work: impl FnOnce(&mut World, BodyId) -> T,
    ) -> Result<Option<T>> {
        self.commit_object(rid);
        let object = self.objects.get(rid)?;
        let (Ok(space), Some(id)) = (self.spaces.get_mut(object.space), object.id) else {
            return Ok(None);
        };
        Ok(space
            .world
            .body(id)
            .is_ok()
            .then_some(id)
            .filter(|_| !space.is_muted)
            .map(|id| work(&mut space.world, id)))
    }

    /// As [`Self::with_body`], for a write after which the node may differ from the world.
    pub fn write(&mut self, rid: Rid, work: impl FnOnce(&mut BodyMut) -> Result<()>) -> Result<()> {
        let object = self.objects.get(rid)?;
        if let (Ok(space), Some(id)) = (self.spaces.get_mut(object.space), object.id) {
            space.written.insert(id);
        }
        self.with_body(rid, |world, id| work(&mut world.body_mut(id)?))?.unwrap_or(Ok(()))
    }

    fn warn_if_sealed(&mut self, rid: Rid) {
        let object = self.objects.get(rid).ok().filter(|it| it.id.is_some());
        let space = object.and_then(|it| self.spaces.get(it.space).ok());
        if space.is_some_and(|it| it.is_sealed && !it.is_busy) {
            self.warn("a body was pushed between the ticks of a match, which has no effect");
        }
    }

    pub fn set_state(&mut self, rid: Rid, state: BodyState, value: &Variant) -> Result<()> {
        let what = state.as_str();
        match state {
            BodyState::TRANSFORM => self.set_transform(rid, read(what, value)?),
            BodyState::LINEAR_VELOCITY => self.set_velocity(rid, 0, read(what, value)?),
            BodyState::ANGULAR_VELOCITY => self.set_velocity(rid, 1, read(what, value)?),
            BodyState::SLEEPING => self.set_asleep(rid, read(what, value)?),
            _ => read(what, value).and_then(|can| self.edit(rid, |props| props.can_sleep = can)),
        }
    }

    pub fn set_transform(&mut self, rid: Rid, transform: Transform3D) -> Result<()> {
        let (object, (pose, stretch)) = (self.objects.get_mut(rid)?, placement(transform)?);
        object.kept.pose = pose.into();
        object.shown.note_move(object.node.as_ref());
        let is_driven = object.props.mode == Mode::Kinematic && !object.props.is_new;
        let is_character = object.hooks.is_none();
        let runs = object.props.surface[0] != Vec3::ZERO;
        let rate = self.spaces.get(object.space).map_or(1, |it| it.world.settings().tick_rate);
        if object.id.is_none() || !stretch.is_near(object.props.stretch) {
            self.edit(rid, |props| props.stretch = stretch)?;
        }
        self.write(rid, |body| {
            let now = body.get().pending_target().unwrap_or(body.get().exact_pose());
            let pose = without_echo(pose, now);
            let way = pose.position - body.get().exact_position();
            let jumps = || {
                way.length() * rate as f32 > FASTEST_DRIVE
                    || (is_character && leaps(body.get(), way))
            };
            match pose == now {
                true => Ok(()),
                false if is_driven && !jumps() => Ok(body.drive_to(pose)?),
                false => Ok(body.set_pose(pose)?),
            }
        })?;
        // The engine keeps a conveyor's direction in the body's frame, and Godot in the world's.
        if runs { self.edit(rid, |_| ()) } else { Ok(()) }
    }

    /// Sets the linear velocity (0) or the angular one (1).
    pub fn set_velocity(&mut self, rid: Rid, part: usize, velocity: Vector3) -> Result<()> {
        let velocity = vector("the velocity", velocity, MAX_RATE)?;
        if velocity == self.velocity(rid)?[part] {
            return self.write(rid, |_| Ok(()));
        }
        self.warn_if_sealed(rid);
        let object = self.objects.get_mut(rid)?;
        if !object.props.is_rigid() {
            self.edit(rid, |props| props.surface[part] = velocity)?;
            return self.write(rid, |_| Ok(()));
        } else if object.id.is_none() {
            object.kept.velocity[part] = velocity;
        }
        self.write(rid, |body| match part {
            0 => Ok(body.set_linear_velocity(velocity)?),
            _ => Ok(body.set_angular_velocity(velocity)?),
        })
    }

    /// Sets the part of the linear velocity that lies along a vector.
    pub fn set_axis_velocity(&mut self, rid: Rid, along: Vec3) -> Result<()> {
        let velocity = self.velocity(rid)?[0];
        let across = along.normalized().map_or(velocity, |axis| velocity.reject_from(axis));
        self.set_velocity(rid, 0, vector3(across + along))
    }

    pub fn set_asleep(&mut self, rid: Rid, asleep: bool) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        object.kept.is_asleep = asleep && object.id.is_none();
        if asleep {
            self.feel_fields_of(rid)?;
        }
        self.write(rid, |body| {
            match (asleep, body.get().is_asleep()) {
                (true, false) => body.sleep(),
                (false, true) => body.wake(),
                _ => {}
            }
            Ok(())
        })
    }

    /// A velocity that was set while it was frozen becomes its own as it thaws.
    pub fn set_mode(&mut self, rid: Rid, mode: Mode) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        if object.props.is_area() {
            return Err(super::Error::NoSuch { rid, noun: "a body" });
        } else if object.props.mode == mode {
            return Ok(());
        }
        let was_rigid = object.props.is_rigid();
        (object.props.mode, object.props.is_new) = (mode, mode == Mode::Kinematic);
        let thaws = object.props.is_rigid() && !was_rigid;
        if !object.props.is_rigid() {
            object.kept.velocity = [Vec3::ZERO; 2];
        }
        let surface = self.edit(rid, |props| thaws.then(|| std::mem::take(&mut props.surface)))?;
        self.write(rid, |_| Ok(()))?;
        let mut parts = surface.into_iter().flatten().enumerate().filter(|it| it.1 != Vec3::ZERO);
        parts.try_for_each(|(part, velocity)| self.set_velocity(rid, part, vector3(velocity)))
    }

    /// Pushes at an offset from the body's origin, or else at its centre of mass, and twists it.
    pub fn push(
        &mut self,
        rid: Rid,
        push: Push,
        linear: Vec3,
        offset: Option<Vec3>,
        angular: Vec3,
    ) -> Result<()> {
        vector("the push", vector3(linear), MAX_FORCE)?;
        vector("the twist", vector3(angular), MAX_FORCE)?;
        vector("the position", vector3(offset.unwrap_or_default()), MAX_RATE)?;
        let object = self.objects.get_mut(rid)?;
        let is_omitted = push == Push::Force && object.props.omits_forces;
        if is_omitted || [linear, angular] == [Vec3::ZERO; 2] {
            return Ok(());
        } else if push == Push::Impulse && object.id.is_none() {
            let kept = &mut object.kept;
            *(if offset.is_some() { &mut kept.impulse[0] } else { &mut kept.central_impulse }) +=
                linear;
            kept.impulse[1] += angular + offset.unwrap_or_default().cross(linear);
            return Ok(());
        }
        self.warn_if_sealed(rid);
        let center = self.measure(rid, |body, _| body.rotation() * body.center_of_mass())?;
        let angular = offset.map_or(angular, |offset| angular + (offset - center).cross(linear));
        match push {
            Push::Constant => {
                let [force, torque] = self.objects.get(rid)?.props.constant_load;
                self.set_constant_load(rid, 0, vector3(force + linear))?;
                self.set_constant_load(rid, 1, vector3(torque + angular))
            }
            Push::Force => self.write(rid, |body| {
                Ok(body.apply_force(linear).and_then(|()| body.apply_torque(angular))?)
            }),
            Push::Impulse => self.write(rid, |body| {
                Ok(body.apply_impulse(linear).and_then(|()| body.apply_angular_impulse(angular))?)
            }),
        }
    }

    /// Sets the constant force (0) or torque (1).
    pub fn set_constant_load(&mut self, rid: Rid, part: usize, load: Vector3) -> Result<()> {
        let load = vector("the constant force or torque", load, MAX_FORCE)?;
        self.edit(rid, |props| props.constant_load[part] = load)
    }

    /// Applies a step's gravity and damping at once, for a script that integrates forces itself.
    pub fn integrate_forces(&mut self, rid: Rid) -> Result<()> {
        let (Totals { gravity, damp }, step) = (self.totals(rid)?, self.step_length(rid)?);
        let [linear, angular] = self.velocity(rid)?;
        let [linear_share, angular_share] = damp.map(|damp| max(1.0 - step * damp, 0.0));
        self.set_velocity(rid, 0, vector3((linear + gravity * step) * linear_share))?;
        self.set_velocity(rid, 1, vector3(angular * angular_share))
    }
}
