//! Rapier's character and vehicle controllers, which its users run before each step.

use rapier3d::control::{
    CharacterAutostep, CharacterLength, DynamicRayCastVehicleController,
    KinematicCharacterController, WheelTuning,
};
use rapier3d::prelude as rp;
use samestep::{Body, Controls, Gait};

use super::vector;

/// In newtons at full throttle, on each wheel.
const DRIVE_FORCE: f32 = 1500.0;

pub struct Character {
    body: rp::RigidBodyHandle,
    controller: KinematicCharacterController,
    pub velocity: rp::Vector,
    fall: f32,
}

impl Character {
    pub fn new(body: rp::RigidBodyHandle, gait: &Gait) -> Self {
        let autostep = CharacterAutostep {
            max_height: CharacterLength::Absolute(gait.step_height),
            ..Default::default()
        };
        let controller = KinematicCharacterController {
            autostep: Some(autostep),
            snap_to_ground: Some(CharacterLength::Absolute(gait.snap_distance)),
            max_slope_climb_angle: gait.max_slope,
            ..Default::default()
        };
        Self { body, controller, velocity: rp::Vector::ZERO, fall: 0.0 }
    }

    pub fn update(&mut self, world: &mut rp::PhysicsWorld) {
        let (dt, body) = (world.integration_parameters.dt, &world.bodies[self.body]);
        let collider = &world.colliders[body.colliders()[0]];
        let others =
            world.query_pipeline_with_filter(rp::QueryFilter::new().exclude_rigid_body(self.body));
        self.fall += world.gravity.y * dt;
        let wanted = (self.velocity + rp::Vector::Y * self.fall) * dt;
        let (shape, pose) = (collider.shape(), collider.position());
        let moved = self.controller.move_shape(dt, &others, shape, pose, wanted, |_| {});
        if moved.grounded {
            self.fall = 0.0;
        }
        let place = body.translation() + moved.translation;
        world.bodies[self.body].set_next_kinematic_translation(place);
    }
}

/// Its wheels are rays.
pub struct Car {
    controller: DynamicRayCastVehicleController,
    max_steers: Vec<f32>,
}

impl Car {
    pub fn new(body: rp::RigidBodyHandle, source: Body<'_>) -> Self {
        let mut controller = DynamicRayCastVehicleController::new(body);
        controller.index_forward_axis = 2;
        let tuning = WheelTuning {
            suspension_stiffness: 20.0,
            suspension_compression: 2.0,
            suspension_damping: 2.0,
            max_suspension_force: f32::MAX,
            ..Default::default()
        };
        for wheel in source.wheels() {
            let top = vector(wheel.pose.position) + rp::Vector::Y * wheel.travel;
            controller.add_wheel(
                top,
                -rp::Vector::Y,
                rp::Vector::X,
                wheel.travel,
                wheel.radius,
                &tuning,
            );
        }
        Self { controller, max_steers: source.wheels().iter().map(|it| it.max_steer).collect() }
    }

    pub fn drive(&mut self, controls: Controls) {
        for (wheel, max_steer) in self.controller.wheels_mut().iter_mut().zip(&self.max_steers) {
            wheel.engine_force = DRIVE_FORCE * controls.throttle;
            wheel.steering = -max_steer * controls.steering;
        }
    }

    pub fn update(&mut self, world: &mut rp::PhysicsWorld) {
        let others = world.broad_phase.as_query_pipeline_mut(
            world.narrow_phase.query_dispatcher(),
            &mut world.bodies,
            &mut world.colliders,
            rp::QueryFilter::new().exclude_rigid_body(self.controller.chassis),
        );
        self.controller.update_vehicle(world.integration_parameters.dt, others);
    }
}
