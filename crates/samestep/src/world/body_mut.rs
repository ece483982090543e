use std::fmt;

use super::{Body, Edit, Edits, checked_pose};
use crate::def::check::{self, MAX_COORDINATE, MAX_FORCE, MAX_RATE};
use crate::def::{BodyKind, BodyRow, Collider, Locks, MassDef};
use crate::error::{Error, Result};
use crate::math::{ExactPoint, ExactPose, IntoExactPoint, IntoExactPose, Quat, Vec3};
use crate::scene::Scene;
use crate::state::{Load, Motion};

/// Changes one body, from [`World::body_mut`](crate::World::body_mut).
///
/// A change wakes whatever it affects. Vectors and points are in world space. Forces and impulses
/// do nothing to a body that is not dynamic, so a blast need not pick its victims.
pub struct BodyMut<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) edits: &'a mut Edits,
    pub(super) slot: u32,
}

/// Motion.
impl BodyMut<'_> {
    /// The body, to read.
    pub fn get(&self) -> Body<'_> {
        Body { scene: self.scene, slot: self.slot }
    }

    /// Teleports the body, through anything. One that was out of bounds is back in play.
    ///
    /// It cancels a [`drive_to`](Self::drive_to) that is still pending.
    pub fn set_pose(&mut self, pose: impl IntoExactPose) -> Result<()> {
        let pose = checked_pose(pose.into_exact_pose(), self.scene.state.settings())?;
        self.scene.set_pose(self.slot, pose);
        self.edits.note(self.slot, Edit::Teleport);
        Ok(())
    }

    /// Teleports the body, and keeps its rotation.
    pub fn set_position(&mut self, position: impl IntoExactPoint) -> Result<()> {
        self.set_pose(ExactPose::new(position, self.get().rotation()))
    }

    /// Turns the body at once, and keeps its position.
    pub fn set_rotation(&mut self, rotation: impl Into<Quat>) -> Result<()> {
        self.set_pose(ExactPose::new(self.get().exact_position(), rotation))
    }

    /// Sets the velocity of the centre of mass, in m/s. The next step applies the caps and locks.
    pub fn set_linear_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<()> {
        let linear = check::vector("linear velocity", velocity.into(), MAX_RATE)?;
        self.set_velocities(linear, self.get().angular_velocity(), Edit::Velocity)
    }

    /// Sets the spin, in rad/s.
    pub fn set_angular_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<()> {
        let angular = check::vector("angular velocity", velocity.into(), MAX_RATE)?;
        self.set_velocities(self.get().linear_velocity(), angular, Edit::Velocity)
    }

    pub(super) fn set_velocities(&mut self, linear: Vec3, angular: Vec3, edit: Edit) -> Result<()> {
        if self.get().kind() == BodyKind::Fixed {
            return Err(self.wrong_kind("make it kinematic or dynamic to give it a velocity"));
        }
        self.scene.wake(self.slot);
        self.edits.note(self.slot, edit);
        self.scene.state.targets.remove(self.slot);
        let motion = self.scene.state.motions.edit(self.slot);
        (motion.linear, motion.angular) = (linear, angular);
        motion.flags &= !Motion::DRIVEN;
        Ok(())
    }

    /// Wakes the body's island.
    pub fn wake(&mut self) {
        self.scene.wake(self.slot);
    }

    /// Stops a dynamic body and puts it to sleep. If it touches or is jointed to one that is awake, it
    /// sleeps as soon as that does.
    pub fn sleep(&mut self) {
        if self.yields() && !self.get().is_asleep() {
            self.scene.lull(self.slot);
            self.edits.note(self.slot, Edit::Velocity);
        }
    }

    fn wrong_kind(&self, remedy: &'static str) -> Error {
        Error::WrongKind { body: self.get().id(), kind: self.get().kind(), remedy }
    }
}

/// Forces and impulses.
impl BodyMut<'_> {
    /// Pushes at the centre of mass throughout the next step, in N.
    pub fn apply_force(&mut self, force: impl Into<Vec3>) -> Result<()> {
        self.add_load(force.into(), Vec3::ZERO)
    }

    /// Pushes at a point throughout the next step, in N.
    pub fn apply_force_at(
        &mut self,
        force: impl Into<Vec3>,
        point: impl IntoExactPoint,
    ) -> Result<()> {
        let force = force.into();
        self.add_load(force, self.arm(point.into_exact_point())?.cross(force))
    }

    /// Twists throughout the next step, in N·m.
    pub fn apply_torque(&mut self, torque: impl Into<Vec3>) -> Result<()> {
        self.add_load(Vec3::ZERO, torque.into())
    }

    /// Adds a force in N and a torque in N·m for the next step that act as gravity does: they wake no
    /// body, and let one that rests fall asleep.
    pub fn apply_steady_load(
        &mut self,
        force: impl Into<Vec3>,
        torque: impl Into<Vec3>,
    ) -> Result<()> {
        let load = self.load_with(force.into(), torque.into())?;
        if self.yields() && !self.get().is_asleep() {
            self.scene.state.loads.set(self.slot, load);
            self.edits.note(self.slot, Edit::Push);
        }
        Ok(())
    }

    /// Strikes the centre of mass now, in N·s.
    pub fn apply_impulse(&mut self, impulse: impl Into<Vec3>) -> Result<()> {
        self.strike(impulse.into(), Vec3::ZERO)
    }

    /// Strikes a point now, in N·s.
    pub fn apply_impulse_at(
        &mut self,
        impulse: impl Into<Vec3>,
        point: impl IntoExactPoint,
    ) -> Result<()> {
        let impulse = impulse.into();
        self.strike(impulse, self.arm(point.into_exact_point())?.cross(impulse))
    }

    /// Adds angular momentum now, in N·m·s.
    pub fn apply_angular_impulse(&mut self, impulse: impl Into<Vec3>) -> Result<()> {
        self.strike(Vec3::ZERO, impulse.into())
    }

    fn arm(&self, point: ExactPoint) -> Result<Vec3> {
        Ok(check::point("point", point, MAX_COORDINATE)?
            - self.scene.bodies[self.slot].center.position)
    }

    fn yields(&self) -> bool {
        self.get().kind() == BodyKind::Dynamic && self.get().is_in_play()
    }

    fn load_with(&self, force: Vec3, torque: Vec3) -> Result<Load> {
        let force = check::vector("force", force + self.get().pending_force(), MAX_FORCE)?;
        let torque = check::vector("torque", torque + self.get().pending_torque(), MAX_FORCE)?;
        Ok(Load { force, torque })
    }

    fn add_load(&mut self, force: Vec3, torque: Vec3) -> Result<()> {
        let load = self.load_with(force, torque)?;
        if self.yields() {
            self.scene.wake(self.slot);
            self.scene.state.loads.set(self.slot, load);
            self.edits.note(self.slot, Edit::Push);
        }
        Ok(())
    }

    fn strike(&mut self, linear: Vec3, angular: Vec3) -> Result<()> {
        check::vector("impulse", linear, MAX_FORCE)?;
        check::vector("angular impulse", angular, MAX_FORCE)?;
        if !self.yields() {
            return Ok(());
        }
        let [linear, angular] = self.get().velocities_after(linear, angular)?;
        self.set_velocities(linear, angular, Edit::Push)
    }
}

impl Body<'_> {
    /// Its velocity and spin after an impulse and an angular one, if they are within range.
    pub(super) fn velocities_after(self, linear: Vec3, angular: Vec3) -> Result<[Vec3; 2]> {
        let mass = &self.scene.bodies[self.slot].mass;
        let (inverse_mass, inverse_inertia) = mass.inverse(self.rotation(), self.locks());
        let linear = self.linear_velocity() + linear.scale(inverse_mass);
        let angular = self.angular_velocity() + inverse_inertia * angular;
        Ok([
            check::vector("velocity after the impulse", linear, MAX_RATE)?,
            check::vector("spin after the impulse", angular, MAX_RATE)?,
        ])
    }
}

/// Hand-over between animation and physics. A body has one owner at a time.
impl BodyMut<'_> {
    /// Makes a kinematic body reach a pose in the next step, pushing and carrying others.
    ///
    /// It stops there unless it is driven again. Driving a body that physics owns is an error.
    pub fn drive_to(&mut self, target: impl IntoExactPose) -> Result<()> {
        let target = checked_pose(target.into_exact_pose(), self.scene.state.settings())?;
        if self.get().kind() != BodyKind::Kinematic {
            return Err(
                self.wrong_kind("only a kinematic body can be driven, so take it over first")
            );
        }
        if !self.get().is_in_play() {
            self.scene.set_pose(self.slot, target);
        }
        // A door that is held still lets what leans on it sleep.
        if target != self.get().exact_pose() || self.scene.bodies[self.slot].is_awake() {
            self.scene.wake(self.slot);
            self.scene.state.targets.set(self.slot, target);
        }
        Ok(())
    }

    /// Hands a kinematic body to physics, with the velocity that it had in the last step.
    pub fn release(&mut self) -> Result<()> {
        if self.get().kind() != BodyKind::Kinematic {
            return Err(self.wrong_kind("only a kinematic body can be released"));
        }
        self.set_kind(BodyKind::Dynamic)
    }

    /// Takes a body from physics, and holds it still until it is driven.
    pub fn take_over(&mut self) -> Result<()> {
        self.set_kind(BodyKind::Kinematic)?;
        self.set_velocities(Vec3::ZERO, Vec3::ZERO, Edit::Velocity)
    }

    /// Changes who moves the body. It keeps its velocity, unless it becomes fixed.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<()> {
        self.rebuild(usize::MAX, |row| row.kind = kind)
    }
}

/// Properties and colliders.
impl BodyMut<'_> {
    /// Sets the mass in kg. Zero means infinite.
    pub fn set_mass(&mut self, mass: f32) -> Result<()> {
        self.rebuild(usize::MAX, |row| row.mass.mass = Some(mass))
    }

    /// Sets all given mass properties. The default leaves them to the colliders.
    pub fn set_mass_def(&mut self, mass: MassDef) -> Result<()> {
        self.rebuild(usize::MAX, |row| row.mass = mass)
    }

    /// Scales gravity for this body.
    pub fn set_gravity_factor(&mut self, factor: f32) -> Result<()> {
        self.tune(|row| row.gravity_factor = factor)
    }

    /// Sets the rates, per second, at which speed and spin fade.
    pub fn set_damping(&mut self, linear: f32, angular: f32) -> Result<()> {
        self.tune(|row| (row.linear_damping, row.angular_damping) = (linear, angular))
    }

    /// Forbids motion along or about world axes.
    pub fn set_locks(&mut self, locks: Locks) -> Result<()> {
        self.tune(|row| row.locks = locks)
    }

    /// Caps the speed in m/s.
    pub fn set_max_speed(&mut self, speed: f32) -> Result<()> {
        self.tune(|row| row.max_speed = speed)
    }

    /// Caps the spin in rad/s.
    pub fn set_max_spin(&mut self, spin: f32) -> Result<()> {
        self.tune(|row| row.max_spin = spin)
    }

    /// With `false`, keeps the body and its island awake.
    pub fn set_can_sleep(&mut self, can_sleep: bool) -> Result<()> {
        self.tune(|row| row.can_sleep = can_sleep)
    }

    /// Renames the body, which wakes nothing.
    pub fn set_name(&mut self, name: impl AsRef<str>) -> Result<()> {
        self.relabel(|row| row.name = name.as_ref().to_owned())
    }

    /// Attaches a number of yours, which wakes nothing.
    pub fn set_user_data(&mut self, user_data: u64) -> Result<()> {
        self.relabel(|row| row.user_data = user_data)
    }

    /// Adds a collider, and returns its index. A body holds up to 65,535.
    pub fn add_collider(&mut self, collider: impl Into<Collider>) -> Result<u32> {
        let index = self.get().colliders().len() as u32;
        self.rebuild(usize::MAX, |row| row.colliders.push(collider.into()))?;
        Ok(index)
    }

    /// Replaces a collider. To change one field, clone it from [`Body::colliders`].
    pub fn set_collider(&mut self, index: u32, collider: impl Into<Collider>) -> Result<()> {
        let index = self.collider_index(index)?;
        self.rebuild(usize::MAX, |row| row.colliders[index] = collider.into())
    }

    /// Replaces all colliders at once. An index that remains keeps its contacts.
    pub fn set_colliders(&mut self, colliders: impl IntoIterator<Item = Collider>) -> Result<()> {
        let colliders = Vec::from_iter(colliders);
        self.rebuild(colliders.len(), |row| row.colliders = colliders)
    }

    /// Removes a collider. Those after it move down one index, and their contacts begin anew.
    pub fn remove_collider(&mut self, index: u32) -> Result<()> {
        let index = self.collider_index(index)?;
        self.rebuild(index, |row| drop(row.colliders.remove(index)))
    }

    fn collider_index(&self, index: u32) -> Result<usize> {
        let count = self.get().colliders().len();
        if index as usize >= count {
            return Err(Error::invalid("collider index", index, format!("below {count}")));
        }
        Ok(index as usize)
    }

    /// The row after a change, checked.
    fn changed(&self, change: impl FnOnce(&mut BodyRow)) -> Result<BodyRow> {
        let mut row = self.scene.state.bodies[self.slot].clone();
        change(&mut row);
        row.check()?;
        Ok(row)
    }

    /// For a change that physics does not notice.
    fn relabel(&mut self, change: impl FnOnce(&mut BodyRow)) -> Result<()> {
        self.changed(change).map(|row| self.scene.state.bodies.set(self.slot, row))
    }

    /// For a change that no cache depends on.
    fn tune(&mut self, change: impl FnOnce(&mut BodyRow)) -> Result<()> {
        self.relabel(change).map(|()| self.scene.wake_dynamic(self.slot))
    }

    pub(super) fn rebuild(&mut self, kept: usize, change: impl FnOnce(&mut BodyRow)) -> Result<()> {
        self.changed(change).map(|row| self.scene.rebuild_body(self.slot, row, kept))
    }
}

impl fmt::Debug for BodyMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
