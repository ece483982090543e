//! What is done around each step of a world.

use godot::prelude::*;
use samestep::{Body, BodyId, BodyKind, Event, Vec3};

use super::field::Totals;
use super::{Physics, Result, Space};

/// The engine's highest tick rate.
const MAX_TICK_RATE: f32 = 1000.0;
/// A world gets worker threads once it has this many awake bodies, so that small spaces start none.
const BODIES_FOR_THREADS: usize = 256;

impl Space {
    /// Gives a rigid body the gravity and damping of where it is, and returns the load to add to them.
    ///
    /// The engine has one gravity for the world, so any other is a force.
    fn feel_fields(&mut self, id: BodyId) -> Result<[Vec3; 2]> {
        let body = self.world.body(id)?;
        let props = self.notes.props_of(body);
        let Totals { gravity, damp } = self.totals(body, props);
        let (mut factor, mut damping) = (props.gravity_scale, (damp[0], damp[1]));
        let mut load = props.constant_load;
        if props.omits_forces {
            (factor, damping, load) = Default::default();
        } else if gravity != self.world.settings().gravity {
            load[0] += gravity * (factor * body.mass());
            factor = 0.0;
        }
        if (factor, damping) != (body.gravity_factor(), body.damping()) {
            let mut body = self.world.body_mut(id)?;
            body.set_gravity_factor(factor)?;
            body.set_damping(damping.0, damping.1)?;
        }
        Ok(load)
    }

    fn prepare(&mut self, id: BodyId) -> Result<()> {
        let body = self.world.body(id)?;
        if body.kind() == BodyKind::Dynamic {
            let [force, torque] = self.feel_fields(id)?;
            if [force, torque] != [Vec3::ZERO; 2] {
                self.world.body_mut(id)?.apply_steady_load(force, torque)?;
            }
        } else if self.notes.props_of(body).spins_in_place() && body.pending_target().is_none() {
            let spin = self.notes.props_of(body).surface[1];
            let orbit = spin.cross(body.rotation() * body.center_of_mass());
            self.turntables.push((id, body.exact_pose()));
            let mut body = self.world.body_mut(id)?;
            body.set_linear_velocity(orbit)?;
            body.set_angular_velocity(spin)?;
        }
        Ok(())
    }

    /// Turntables stay awake, so that the next step turns them again.
    fn put_turntables_back(&mut self) -> Result<()> {
        for (id, pose) in std::mem::take(&mut self.turntables) {
            let mut body = self.world.body_mut(id)?;
            body.take_over()?;
            body.set_pose(pose)?;
        }
        Ok(())
    }

    /// Takes back the forces of a frame in which no tick runs, so that they do not add up.
    fn drop_forces(&mut self) -> Result<()> {
        let load = |body: Body| (body.id(), body.pending_force(), body.pending_torque());
        for (id, force, torque) in self.world.awake_bodies().map(load).collect::<Vec<_>>() {
            self.world.body_mut(id)?.apply_steady_load(-force, -torque)?;
        }
        Ok(())
    }

    /// Every body that the step may have changed, in id order.
    fn take_moved(&mut self) -> Vec<BodyId> {
        let mut moved = std::mem::take(&mut self.moving);
        moved.extend(self.world.events().iter().filter_map(|event| match *event {
            Event::Woke { body, .. } | Event::Slept { body, .. } => Some(body),
            _ => None,
        }));
        moved.extend(self.world.awake_bodies().map(Body::id));
        moved.sort();
        moved.dedup();
        moved
    }
}

impl Physics {
    /// Godot's own step of the active spaces, by a time that `Engine.time_scale` has scaled.
    pub fn step_all(&mut self, delta: f32) {
        if !(self.is_active && delta > 0.0) {
            return;
        }
        self.delta = delta;
        let is_due = |(_, space): &(Rid, &Space)| space.is_active && !space.is_busy;
        for rid in self.spaces.iter().filter(is_due).map(|(rid, _)| rid).collect::<Vec<_>>() {
            self.step_by(rid, delta).unwrap_or_else(|error| self.report(error));
        }
    }

    fn step_by(&mut self, rid: Rid, delta: f32) -> Result<()> {
        let space = self.space_mut(rid)?;
        let rate = samestep::scalar::clamp((1.0 / delta).round(), 1.0, MAX_TICK_RATE);
        space.set_tick_rate(rate as u32)?;
        if delta * MAX_TICK_RATE < 1.0 {
            space.owed += delta;
            if space.owed * MAX_TICK_RATE < 1.0 {
                return space.drop_forces();
            }
            space.owed -= 1.0 / MAX_TICK_RATE;
        }
        self.before_step(rid)?;
        self.space_mut(rid)?.world.step();
        self.after_step(rid)
    }

    pub fn before_step(&mut self, rid: Rid) -> Result<()> {
        self.settle_names(rid)?;
        self.commit(rid)?;
        let space = self.spaces.get_mut(rid)?;
        space.release_history();
        let moving: Vec<_> = space.world.awake_bodies().map(Body::id).collect();
        let mut errors: Vec<_> = moving.iter().filter_map(|&id| space.prepare(id).err()).collect();
        if moving.len() >= BODIES_FOR_THREADS {
            errors.extend(space.world.set_threads(self.threads).err().map(Into::into));
        }
        space.moving = moving;
        errors.iter().for_each(|error| self.warn(&error.to_string()));
        Ok(())
    }

    /// Works out what is due to the nodes.
    pub fn after_step(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        space.put_turntables_back()?;
        space.note_sensor_events();
        let mut moved = space.take_moved();
        moved.extend(self.note_landings(rid)?);
        moved.sort();
        moved.dedup();

        let space = self.spaces.get_mut(rid)?;
        let mut reporting = Vec::new();
        for id in moved {
            let Ok(body) = space.world.body(id) else { continue };
            let is_dynamic = body.kind() == BodyKind::Dynamic;
            if !is_dynamic && space.notes.props_of(body).is_area() {
                space.meet_areas(id)?;
            }
            let Some(owner) = space.owner(id) else { continue };
            let object = self.objects.get_mut(owner)?;
            if std::mem::take(&mut object.props.is_new) {
                object.committed =
                    space.notes.assign(&mut space.world.body_mut(id)?, &object.props)?;
            }
            reporting.extend((object.props.max_contacts > 0).then_some(owner));
            let is_frozen =
                object.props.mode == super::Mode::Static && object.props.max_contacts == 0;
            if object.hooks.is_some() && !is_frozen {
                space.due.push_back(owner);
            }
        }
        reporting.into_iter().try_for_each(|owner| self.gather_contacts(owner).map(drop))
    }

    /// Has a body feel its fields now, since doing so at its next step would wake it.
    pub(super) fn feel_fields_of(&mut self, rid: Rid) -> Result<()> {
        let Some(id) = self.with_body(rid, |_, id| id)? else { return Ok(()) };
        let space = self.objects.get(rid)?.space;
        self.space_mut(space)?.feel_fields(id).map(drop)
    }
}
