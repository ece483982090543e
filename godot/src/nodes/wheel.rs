use godot::prelude::*;
use samestep::{Pose, Wheel};

use crate::convert;

/// A sprung wheel, as a child of a `SamestepVehicle3D`.
///
/// Put it where its centre is while it hangs free. The suspension runs along its y, the axle along x,
/// and it rolls along −z. In play it rises, steers and rolls, so give it a mesh as a child. It is cast
/// as a cylinder and needs no collision shape. A negative number below stands for one that suits the
/// vehicle's mass. After a change in play, call the vehicle's `update_wheels`.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct SamestepWheel3D {
    /// In metres.
    #[export]
    #[init(val = 0.35)]
    radius: f32,
    /// In metres. The default is 0.6 of the radius.
    #[export]
    #[init(val = -1.0)]
    width: f32,
    /// Its angle at full steering, in radians. It is negative for one that steers from behind.
    #[export(range = (-85.0, 85.0, 0.1, radians_as_degrees))]
    max_steer: f32,
    /// How fast it steers, in rad/s.
    #[export]
    #[init(val = usual().steer_speed)]
    steer_speed: f32,
    /// At full throttle from rest, in N·m. With 0 it is not driven. The default, on all wheels, gives 5 m/s².
    #[export]
    #[init(val = -1.0)]
    drive_torque: f32,
    /// The speed at which the throttle gives no more torque, in m/s.
    #[export]
    #[init(val = usual().top_speed)]
    top_speed: f32,

    /// How far it rises before it bottoms out, in metres.
    #[export_group(name = "Suspension")]
    #[export]
    #[init(val = usual().travel)]
    travel: f32,
    /// Of its spring, in N/m. The default bounces 1.5 times a second.
    #[export]
    #[init(val = -1.0)]
    stiffness: f32,
    /// Of its damper, in N·s/m. The default is half of critical damping.
    #[export]
    #[init(val = -1.0)]
    damping: f32,

    /// Its friction is this times the ground's.
    #[export_group(name = "Tyre")]
    #[export]
    #[init(val = 1.0)]
    grip: f32,
    /// The force that resists rolling, as a share of its load.
    #[export]
    #[init(val = usual().rolling_resistance)]
    rolling_resistance: f32,
    /// About its axle, in kg·m².
    #[export]
    #[init(val = -1.0)]
    inertia: f32,

    /// At full brake, in N·m. The default is more than its tyre can bear.
    #[export_group(name = "Brakes")]
    #[export]
    #[init(val = -1.0)]
    brake_torque: f32,
    /// Whether the brake lets it roll on when it skids, so that it still steers.
    #[export]
    #[init(val = true)]
    anti_lock: bool,
    /// Whether the hand brake acts on it. It never does on a wheel that steers.
    #[export]
    #[init(val = true)]
    hand_brake: bool,

    /// While it is being drawn: where it was put, and where it was last drawn.
    drawn: Option<[Transform3D; 2]>,
    base: Base<Node3D>,
}

fn usual() -> Wheel {
    Wheel::new(Pose::IDENTITY, 1.0)
}

impl SamestepWheel3D {
    /// Where a scene or a script last put it.
    fn rest(&self) -> Transform3D {
        let now = self.base().get_transform();
        self.drawn.filter(|[_, seen]| *seen == now).map_or(now, |[rest, _]| rest)
    }

    pub(super) fn definition(&self) -> Wheel {
        let given = |value: f32| (value >= 0.0 || value.is_nan()).then_some(value);
        let (pose, _) = convert::split(self.rest()).unzip();
        let mut wheel = Wheel::new(pose.unwrap_or_default(), self.radius);
        wheel.width = given(self.width).unwrap_or(wheel.width);
        (wheel.max_steer, wheel.steer_speed) = (self.max_steer, self.steer_speed);
        (wheel.drive_torque, wheel.top_speed) = (given(self.drive_torque), self.top_speed);
        (wheel.travel, wheel.stiffness) = (self.travel, given(self.stiffness));
        (wheel.damping, wheel.inertia) = (given(self.damping), given(self.inertia));
        (wheel.grip, wheel.rolling_resistance) = (self.grip, self.rolling_resistance);
        (wheel.brake_torque, wheel.anti_lock) = (given(self.brake_torque), self.anti_lock);
        wheel.hand_brake = self.hand_brake && self.max_steer == 0.0;
        wheel
    }

    pub(super) fn draw(&mut self, pose: Pose) {
        let rest = self.rest();
        let seen = convert::transform(pose).scaled_local(rest.basis.get_scale());
        self.drawn = Some([rest, seen]);
        self.base_mut().set_transform(seen);
    }
}
