use godot::classes::notify::Node3DNotification;
use godot::classes::{IRigidBody3D, RigidBody3D};
use godot::prelude::*;
use samestep::{Controls, Vehicle, VehicleMut, WheelState};

use super::wheel::SamestepWheel3D;
use super::{edit, fit, prepare, read, touch};
use crate::convert::vector3;

/// In kg.
const CAR_MASS: f32 = 1200.0;

/// A body on sprung wheels, which rolls back exactly.
///
/// Its wheels are its `SamestepWheel3D` children, numbered in their order. It faces −z. To keep it from
/// rolling over, put its centre of mass low.
///
/// ```gdscript
/// set_controls(throttle, steering, brake)
/// ```
#[derive(GodotClass)]
#[class(base = RigidBody3D)]
pub struct SamestepVehicle3D {
    wheels: Vec<Gd<SamestepWheel3D>>,
    base: Base<RigidBody3D>,
}

#[godot_api]
impl IRigidBody3D for SamestepVehicle3D {
    fn init(base: Base<RigidBody3D>) -> Self {
        prepare(base.to_init_gd(), CAR_MASS);
        Self { wheels: Vec::new(), base }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            // A script's `_process` would take the place of ours, but not of this.
            Node3DNotification::ENTER_TREE => {
                self.base_mut().set_process_internal(true);
                self.update_wheels();
            }
            Node3DNotification::CHILD_ORDER_CHANGED
                if self.base().is_inside_tree() && self.find_wheels() != self.wheels =>
            {
                self.update_wheels();
            }
            Node3DNotification::INTERNAL_PROCESS => self.draw_wheels(),
            _ => {}
        }
    }
}

#[godot_api]
impl SamestepVehicle3D {
    /// Sets the controls of all wheels, which hold until they are set again. `throttle` and `steering`
    /// are from −1 to 1, with forward and right positive, and the brakes from 0 to 1.
    #[func]
    fn set_controls(
        &self,
        throttle: f32,
        steering: f32,
        #[opt(default = 0.0)] brake: f32,
        #[opt(default = 0.0)] hand_brake: f32,
    ) {
        let controls = Controls::new(throttle, steering).brake(brake).hand_brake(hand_brake);
        self.edit(|vehicle| vehicle.set_controls(controls));
    }

    /// Sets those of one wheel, as for a tank, or a differential of your own.
    #[func]
    fn set_wheel_controls(
        &self,
        wheel: u32,
        throttle: f32,
        steering: f32,
        #[opt(default = 0.0)] brake: f32,
        #[opt(default = 0.0)] hand_brake: f32,
    ) {
        let controls = Controls::new(throttle, steering).brake(brake).hand_brake(hand_brake);
        self.edit(|vehicle| vehicle.set_wheel_controls(wheel, controls));
    }

    /// Stops and straightens all wheels, and lets go of the controls, as for a respawn.
    #[func]
    fn reset(&self) {
        self.edit(|vehicle| {
            vehicle.reset();
            Ok(())
        });
    }

    /// How fast it moves forward, in m/s.
    #[func]
    fn get_speed(&self) -> f32 {
        self.read(|vehicle| vehicle.speed())
    }

    /// What each wheel did in the last step: its `position` in the world, `steer` in radians, `spin` in rad/s,
    /// `compression` in metres, `load` in N, `slip` forward and to the right in m/s, and `contact`. That has `collider`, `shape`,
    /// `position`, `normal` and `velocity`, and is empty in the air.
    #[func]
    fn get_wheels(&self) -> Array<VarDictionary> {
        let describe = |wheel: WheelState| {
            let contact = wheel.contact.map(|it| touch(&self.base(), it)).unwrap_or_default();
            vdict! {
                "position" => vector3(wheel.pose.position.rounded()),
                "steer" => wheel.steer,
                "spin" => wheel.spin,
                "compression" => wheel.compression,
                "load" => wheel.load,
                "slip" => Vector2::from_array(wheel.slip),
                "contact" => &contact,
            }
        };
        self.wheel_states().into_iter().map(describe).collect()
    }

    /// Takes over the wheels as they are now. It does so by itself on entering the tree, and when one
    /// comes or goes.
    #[func]
    fn update_wheels(&mut self) {
        self.wheels = self.find_wheels();
        let wheels: Vec<_> = self.wheels.iter().map(|wheel| wheel.bind().definition()).collect();
        fit(&self.base(), move |body| {
            let wheels = if super::is_dynamic(body) { &wheels[..] } else { &[] };
            if body.get().wheels() == wheels { Ok(()) } else { body.set_wheels(wheels.to_vec()) }
        });
    }
}

impl SamestepVehicle3D {
    fn find_wheels(&self) -> Vec<Gd<SamestepWheel3D>> {
        self.base().get_children().iter_shared().filter_map(|child| child.try_cast().ok()).collect()
    }

    fn wheel_states(&self) -> Vec<WheelState> {
        self.read(|vehicle| vehicle.wheels().collect())
    }

    fn draw_wheels(&mut self) {
        let states = self.wheel_states();
        for (wheel, state) in self.wheels.iter_mut().zip(states) {
            if wheel.is_instance_valid() {
                wheel.bind_mut().draw(state.local_pose);
            }
        }
    }

    fn read<T: Default>(&self, call: impl FnOnce(Vehicle) -> T) -> T {
        read(&self.base(), |body| body.vehicle().map(call))
    }

    fn edit(&self, call: impl FnOnce(&mut VehicleMut) -> Result<(), samestep::Error>) {
        edit(&self.base(), |world, id| call(&mut world.vehicle_mut(id)?));
    }
}
