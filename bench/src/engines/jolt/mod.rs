mod drivers;
mod joints;
mod recorder;
mod scene;

use std::ffi::c_void;
use std::hint::black_box;
use std::mem::zeroed;
use std::ptr::null;

use oxijolt_sys::*;
use samestep::{Controls, Pose, Quat, Shape, Vec3};
use xxhash_rust::xxh3::xxh3_128;

use super::{Engine, Rewind, SLOTS, slot};
use crate::case::Case;
use recorder::Recorder;
use scene::{Copied, create_shape, quaternion, vector};

/// Enough that no step of the largest scene falls back to `malloc`.
const SCRATCH_BYTES: u32 = 256 << 20;

pub struct Jolt {
    system: *mut JPH_PhysicsSystem,
    interface: *mut JPH_BodyInterface,
    jobs: *mut JPH_JobSystem,
    scratch: *mut JPH_TempAllocator,
    dt: f32,
    gravity: f32,
    copied: Copied,
    history: [Recorder; SLOTS],
}

impl Engine for Jolt {
    fn new(case: &Case) -> Self {
        let (scene, threads) = (case.world(), case.threads);
        // SAFETY: Jolt is initialised first, and what is created here lives until `drop`.
        unsafe {
            assert!(JPH_Init());
            let (system, copied) = scene::copy(&scene, case.is_fast());
            // The calling thread works too. Zeros ask for Jolt's defaults.
            let pool = JobSystemThreadPoolConfig {
                maxJobs: 0,
                maxBarriers: 0,
                numThreads: threads as i32 - 1,
            };
            Self {
                system,
                interface: JPH_PhysicsSystem_GetBodyInterfaceNoLock(system),
                jobs: match threads {
                    1 => JPH_JobSystemSingleThreaded_Create(0),
                    _ => JPH_JobSystemThreadPool_Create(&pool),
                },
                scratch: JPH_TempAllocator_Create(SCRATCH_BYTES),
                dt: 1.0 / scene.settings().tick_rate as f32,
                gravity: scene.settings().gravity.y,
                copied,
                history: std::array::from_fn(|_| Recorder::new()),
            }
        }
    }

    fn step(&mut self) {
        for character in &mut self.copied.characters {
            // SAFETY: the system lives as long as `self`.
            unsafe { character.update(self.system, self.dt, self.gravity) }
        }
        // SAFETY: all three live as long as `self`.
        let error =
            unsafe { JPH_PhysicsSystem_Update2(self.system, self.dt, 1, self.scratch, self.jobs) };
        assert_eq!(error, JPH_PhysicsUpdateError_None, "Jolt ran out of room and dropped contacts");
    }

    fn pose(&self, body: usize) -> Pose {
        if let Some(character) = self.copied.characters.get(body) {
            return character.pose();
        }
        let (mut p, mut q) = (vector(Vec3::ZERO), JPH_Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 });
        // SAFETY: no body is ever destroyed.
        unsafe {
            JPH_BodyInterface_GetPositionAndRotation(
                self.interface,
                self.copied.bodies[body],
                &mut p,
                &mut q,
            )
        };
        Pose::new([p.x, p.y, p.z], Quat::from([q.x, q.y, q.z, q.w]))
    }

    fn velocity(&self, body: usize) -> Vec3 {
        let mut v = vector(Vec3::ZERO);
        // SAFETY: no body is ever destroyed.
        unsafe {
            JPH_BodyInterface_GetLinearVelocity(self.interface, self.copied.bodies[body], &mut v)
        };
        Vec3::new(v.x, v.y, v.z)
    }

    fn drive(&mut self, car: usize, controls: Controls) {
        self.copied.cars[car].drive(controls);
    }

    fn cast(&self, shape: Option<&Shape>, paths: &[[Vec3; 2]]) -> usize {
        unsafe extern "C" fn ignore(_: *mut c_void, _: *const JPH_ShapeCastResult) {}
        // SAFETY: the system lives as long as `self`, and the rest outlives each call.
        unsafe {
            let query = JPH_PhysicsSystem_GetNarrowPhaseQueryNoLock(self.system);
            let (shape, mut settings) = (shape.map(|it| create_shape(it)), zeroed());
            JPH_ShapeCastSettings_Init(&mut settings);
            let hits = |path: &&[Vec3; 2]| {
                let ([mut from, way], mut frame) = (path.map(vector), zeroed());
                let Some(shape) = shape else {
                    return JPH_NarrowPhaseQuery_CastRay(
                        query,
                        &from,
                        &way,
                        &mut zeroed(),
                        null(),
                        null(),
                        null(),
                    );
                };
                JPH_Mat4_RotationTranslation(&mut frame, &quaternion(Quat::IDENTITY), &from);
                JPH_NarrowPhaseQuery_CastShape2(
                    query,
                    shape,
                    &frame,
                    &way,
                    &settings,
                    &mut from,
                    JPH_CollisionCollectorType_ClosestHit,
                    Some(ignore),
                    std::ptr::null_mut(),
                    null(),
                    null(),
                    null(),
                    null(),
                )
            };
            let count = paths.iter().filter(hits).count();
            shape.into_iter().for_each(|shape| JPH_Shape_Destroy(shape));
            count
        }
    }

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        if let Some(character) = self.copied.characters.get_mut(body) {
            return character.velocity = velocity;
        }
        // SAFETY: no body is ever destroyed.
        unsafe {
            JPH_BodyInterface_SetLinearVelocity(
                self.interface,
                self.copied.bodies[body],
                &vector(velocity),
            )
        }
    }
}

impl Rewind for Jolt {
    fn keep(&mut self, tick: u64) {
        // SAFETY: the system lives as long as `self`.
        black_box(xxh3_128(self.history[slot(tick)].save(unsafe { &*self.system })));
    }

    fn restore(&mut self, tick: u64) {
        // SAFETY: the system lives as long as `self`.
        self.history[slot(tick)].restore(unsafe { &mut *self.system });
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        self.copied.characters.clear();
        // SAFETY: each was created in `new` and is destroyed once.
        unsafe {
            JPH_PhysicsSystem_Destroy(self.system);
            JPH_JobSystem_Destroy(self.jobs);
            JPH_TempAllocator_Destroy(self.scratch);
        }
    }
}
