//! The public handles of vehicles.

use std::fmt;

use super::{Body, BodyMut, Edit, Touch, World};
use crate::def::{BodyId, Controls, Wheel};
use crate::error::{Error, Result};
use crate::math::{ExactPose, Pose, Quat, Vec3};
use crate::state::{WheelMotion, WheelRow};

/// A view of a body that has wheels, from [`World::vehicle`].
///
/// ```
/// use samestep::{BodyDef, Controls, Settings, Shape, World};
///
/// let mut world = World::new(Settings::default())?;
/// world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
/// let car = world.add_body(BodyDef::car())?;
///
/// world.vehicle_mut(car)?.set_controls(Controls::new(1.0, 0.0))?;
/// for _ in 0..120 {
///     world.step();
/// }
/// assert!(world.vehicle(car)?.speed() > 8.0);
/// assert!(world.vehicle(car)?.wheels().all(|wheel| wheel.contact.is_some()));
/// # Ok::<(), samestep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vehicle<'a>(Body<'a>);

/// Drives a vehicle, from [`World::vehicle_mut`].
pub struct VehicleMut<'a>(BodyMut<'a>);

/// What a wheel did in the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelState {
    /// In its body's frame: risen, steered and rolled, with its axle along x.
    pub local_pose: Pose,
    /// The same in the world.
    pub pose: ExactPose,
    /// What it was told to do.
    pub controls: Controls,
    /// Its angle to the right, in radians.
    pub steer: f32,
    /// How fast it rolls forward, in rad/s.
    pub spin: f32,
    /// How far it has risen from hanging free, in metres.
    pub compression: f32,
    /// How hard it pressed on the ground, in N.
    pub load: f32,
    /// How fast its tread slides over the ground, forward and to the right, in m/s. A wheel that spins
    /// slides backward, and one that is locked, forward.
    pub slip: [f32; 2],
    /// Where it is on the ground.
    pub contact: Option<Touch>,
}

impl World {
    /// A vehicle, to read.
    pub fn vehicle(&self, id: BodyId) -> Result<Vehicle<'_>> {
        self.body(id)?.vehicle().ok_or(Error::NotAVehicle(id))
    }

    /// A vehicle, to drive.
    pub fn vehicle_mut(&mut self, id: BodyId) -> Result<VehicleMut<'_>> {
        self.vehicle(id)?;
        self.body_mut(id).map(VehicleMut)
    }
}

impl<'a> Body<'a> {
    /// Its wheels, by index.
    pub fn wheels(self) -> &'a [Wheel] {
        &self.row().wheels
    }

    /// The body as a vehicle, if it has wheels.
    pub fn vehicle(self) -> Option<Vehicle<'a>> {
        self.scene.state.vehicles.contains(self.slot).then_some(Vehicle(self))
    }
}

impl BodyMut<'_> {
    /// Replaces all wheels at once. An index that remains keeps its controls, angle and spin.
    pub fn set_wheels(&mut self, wheels: impl IntoIterator<Item = Wheel>) -> Result<()> {
        let wheels = wheels.into_iter().collect();
        self.rebuild(usize::MAX, |row| row.wheels = wheels)
    }
}

impl<'a> Vehicle<'a> {
    fn rows(self) -> &'a [WheelRow] {
        &self.0.scene.state.vehicles[self.0.slot]
    }

    /// Its body.
    pub fn body(self) -> Body<'a> {
        self.0
    }

    /// How fast it moves the way that its first wheel faces when straight, in m/s.
    pub fn speed(self) -> f32 {
        let forward = self.0.rotation() * (self.0.wheels()[0].pose.rotation * -Vec3::Z);
        self.0.linear_velocity().dot(forward)
    }

    /// Its wheels, by index.
    pub fn wheels(self) -> impl ExactSizeIterator<Item = WheelState> + 'a {
        self.0.wheels().iter().zip(self.rows()).map(move |(wheel, row)| self.state(wheel, row))
    }

    fn state(
        self,
        wheel: &Wheel,
        &WheelRow { road, motion, load, slip, .. }: &WheelRow,
    ) -> WheelState {
        let steered = wheel.pose
            * Pose::new(
                Vec3::Y * motion.compression,
                Quat::from_axis_angle(Vec3::Y, -motion.steer),
            );
        let local_pose =
            steered * Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, -motion.angle));
        let (scene, pose) = (self.0.scene, self.0.exact_pose() * local_pose);
        let contact = || {
            let (_, normal) =
                scene.road_now(&road).filter(|_| load > 0.0 || motion.compression > 0.0)?;
            let exact_point = pose.position
                - normal.reject_from(pose.rotation * Vec3::X).normalized()? * wheel.radius;
            let velocity =
                scene.velocity_at(scene.body_of(road.what)?, exact_point) + road.surface_velocity;
            Some(Touch {
                collider: road.what.id()?,
                point: exact_point.rounded(),
                exact_point,
                normal,
                velocity,
            })
        };
        WheelState {
            local_pose,
            pose,
            controls: Controls::from_numbers(motion.controls),
            steer: motion.steer,
            spin: motion.spin,
            compression: motion.compression,
            load,
            slip,
            contact: contact(),
        }
    }
}

impl VehicleMut<'_> {
    /// The vehicle, to read.
    pub fn get(&self) -> Vehicle<'_> {
        Vehicle(self.0.get())
    }

    /// Sets the controls of all wheels. Each heeds those that it is built for.
    pub fn set_controls(&mut self, controls: Controls) -> Result<()> {
        (0..self.get().rows().len() as u32)
            .try_for_each(|wheel| self.set_wheel_controls(wheel, controls))
    }

    /// Stops and straightens all wheels, and lets go of the controls, as for a respawn.
    pub fn reset(&mut self) {
        self.0.wake();
        self.0.edits.note(self.0.slot, Edit::Push);
        for row in self.0.scene.state.vehicles.edit(self.0.slot) {
            row.motion = WheelMotion { compression: row.motion.compression, ..Default::default() };
        }
    }

    /// Sets those of one wheel, as for a tank, or a differential of your own.
    pub fn set_wheel_controls(&mut self, wheel: u32, controls: Controls) -> Result<()> {
        let (controls, rows) = (controls.checked()?, self.get().rows());
        let missing = || Error::invalid("wheel index", wheel, format!("below {}", rows.len()));
        if rows.get(wheel as usize).ok_or_else(missing)?.motion.controls != controls {
            self.0.scene.state.vehicles.edit(self.0.slot)[wheel as usize].motion.controls =
                controls;
            self.0.edits.note(self.0.slot, Edit::Push);
            self.0.wake();
        }
        Ok(())
    }
}

impl fmt::Debug for VehicleMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
