//! Jolt's character and vehicle controllers.

use std::mem::zeroed;
use std::ptr::null;

use oxijolt_sys::*;
use samestep::{Body, Controls, Pose, Vec3};

use super::scene::{MOVING, body_shape, quaternion, vector};

/// A virtual character, with an inner body so that the others meet it.
pub struct Character {
    it: *mut JPH_CharacterVirtual,
    update: JPH_ExtendedUpdateSettings,
    pub velocity: Vec3,
}

impl Character {
    pub unsafe fn new(system: *mut JPH_PhysicsSystem, source: Body<'_>) -> Self {
        let (gait, pose) = (source.character().expect("it is a character").gait(), source.pose());
        // SAFETY: the settings are plain data, and the character holds its own references to the shape.
        unsafe {
            let (mut def, shape) = (zeroed(), body_shape(source));
            JPH_CharacterVirtualSettings_Init(&mut def);
            (def.base.shape, def.base.maxSlopeAngle) = (shape, gait.max_slope);
            (def.innerBodyShape, def.innerBodyLayer) = (shape, MOVING.into());
            let (position, rotation) = (vector(pose.position), quaternion(pose.rotation));
            let it = JPH_CharacterVirtual_Create(&def, &position, &rotation, 0, system);
            JPH_Shape_Destroy(shape);
            // The rest are the defaults of Jolt's C++ interface.
            let update = JPH_ExtendedUpdateSettings {
                stickToFloorStepDown: vector(Vec3::Y * -gait.snap_distance),
                walkStairsStepUp: vector(Vec3::Y * gait.step_height),
                walkStairsMinStepForward: 0.02,
                walkStairsStepForwardTest: 0.15,
                walkStairsCosAngleForwardContact: 0.2588,
                walkStairsStepDownExtra: vector(Vec3::ZERO),
            };
            Self { it, update, velocity: Vec3::ZERO }
        }
    }

    pub unsafe fn update(&mut self, system: *mut JPH_PhysicsSystem, dt: f32, gravity: f32) {
        // SAFETY: the character lives as long as `self`.
        unsafe {
            let mut last = zeroed();
            JPH_CharacterVirtual_GetLinearVelocity(self.it, &mut last);
            let stands =
                JPH_CharacterBase_GetGroundState(self.it.cast()) == JPH_GroundState_OnGround;
            let fall = gravity * dt + if stands { 0.0 } else { last.y };
            JPH_CharacterVirtual_SetLinearVelocity(
                self.it,
                &vector(self.velocity + Vec3::Y * fall),
            );
            let layer = MOVING.into();
            JPH_CharacterVirtual_ExtendedUpdate(
                self.it,
                dt,
                &self.update,
                layer,
                system,
                null(),
                null(),
            );
        }
    }

    pub fn pose(&self) -> Pose {
        let mut at = vector(Vec3::ZERO);
        // SAFETY: the character lives as long as `self`.
        unsafe { JPH_CharacterVirtual_GetPosition(self.it, &mut at) };
        [at.x, at.y, at.z].into()
    }
}

impl Drop for Character {
    fn drop(&mut self) {
        // SAFETY: it was created in `new`, and its system still lives.
        unsafe { JPH_CharacterBase_Destroy(self.it.cast()) }
    }
}

/// Its wheels are cast as cylinders. The system owns it.
pub struct Car(*mut JPH_WheeledVehicleController);

impl Car {
    pub unsafe fn new(
        system: *mut JPH_PhysicsSystem,
        body: *mut JPH_Body,
        source: Body<'_>,
    ) -> Self {
        // SAFETY: the constraint holds its own references to all the settings, and the system to it.
        unsafe {
            let create = |source: &samestep::Wheel| {
                let wheel = JPH_WheelSettingsWV_Create();
                JPH_WheelSettingsWV_SetMaxSteerAngle(wheel, source.max_steer);
                let (wheel, top) = (wheel.cast(), source.pose.position + Vec3::Y * source.travel);
                JPH_WheelSettings_SetPosition(wheel, &vector(top));
                JPH_WheelSettings_SetSuspensionMinLength(wheel, 0.0);
                JPH_WheelSettings_SetSuspensionMaxLength(wheel, source.travel);
                JPH_WheelSettings_SetRadius(wheel, source.radius);
                JPH_WheelSettings_SetWidth(wheel, source.width);
                wheel
            };
            let mut wheels: Vec<_> = source.wheels().iter().map(create).collect();
            let (mut def, controller) = (zeroed(), JPH_WheeledVehicleControllerSettings_Create());
            JPH_WheeledVehicleControllerSettings_AddDifferential(controller, 0, 1);
            JPH_VehicleConstraintSettings_Init(&mut def);
            (def.forward, def.controller) = (vector(-Vec3::Z), controller.cast());
            (def.wheels, def.wheelsCount) = (wheels.as_mut_ptr(), wheels.len() as u32);
            let car = JPH_VehicleConstraint_Create(body, &def);
            let tester = JPH_VehicleCollisionTesterCastCylinder_Create(MOVING.into(), 0.1);
            JPH_VehicleConstraint_SetVehicleCollisionTester(car, tester.cast());
            JPH_PhysicsSystem_AddConstraint(system, car.cast());
            JPH_PhysicsSystem_AddStepListener(
                system,
                JPH_VehicleConstraint_AsPhysicsStepListener(car),
            );
            let driven = Self(JPH_VehicleConstraint_GetController(car).cast());
            wheels.into_iter().for_each(|wheel| JPH_WheelSettings_Destroy(wheel));
            JPH_VehicleControllerSettings_Destroy(controller.cast());
            JPH_VehicleCollisionTester_Destroy(tester.cast());
            JPH_Constraint_Destroy(car.cast());
            driven
        }
    }

    pub fn drive(&mut self, Controls { throttle, steering, .. }: Controls) {
        let [forward, brake] = [throttle, -throttle].map(|it| samestep::scalar::max(it, 0.0));
        // SAFETY: the controller lives as long as the system.
        unsafe {
            JPH_WheeledVehicleController_SetDriverInput(self.0, forward, steering, brake, 0.0)
        }
    }
}
