mod recorder;
mod scene;

use std::hint::black_box;

use oxijolt_sys::*;
use samestep::{Pose, Quat, Vec3, World};
use xxhash_rust::xxh3::xxh3_128;

use super::{Engine, Rewind, SLOTS, slot};
use recorder::Recorder;
use scene::vector;

/// Enough that no step of the largest scene falls back to `malloc`.
const SCRATCH_BYTES: u32 = 256 << 20;

pub struct Jolt {
    system: *mut JPH_PhysicsSystem,
    interface: *mut JPH_BodyInterface,
    jobs: *mut JPH_JobSystem,
    scratch: *mut JPH_TempAllocator,
    dt: f32,
    bodies: Vec<JPH_BodyID>,
    history: [Recorder; SLOTS],
}

impl Engine for Jolt {
    fn new(scene: World, threads: usize) -> Self {
        // SAFETY: Jolt is initialised first, and what is created here lives until `drop`.
        unsafe {
            assert!(JPH_Init());
            let (system, bodies) = scene::copy(&scene);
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
                bodies,
                history: std::array::from_fn(|_| Recorder::new()),
            }
        }
    }

    fn step(&mut self) {
        // SAFETY: all three live as long as `self`.
        let error =
            unsafe { JPH_PhysicsSystem_Update2(self.system, self.dt, 1, self.scratch, self.jobs) };
        assert_eq!(error, JPH_PhysicsUpdateError_None, "Jolt ran out of room and dropped contacts");
    }

    fn pose(&self, body: usize) -> Pose {
        let (mut p, mut q) = (vector(Vec3::ZERO), JPH_Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 });
        // SAFETY: no body is ever destroyed.
        unsafe {
            JPH_BodyInterface_GetPositionAndRotation(
                self.interface,
                self.bodies[body],
                &mut p,
                &mut q,
            )
        };
        Pose::new([p.x, p.y, p.z], Quat::from([q.x, q.y, q.z, q.w]))
    }

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        // SAFETY: no body is ever destroyed.
        unsafe {
            JPH_BodyInterface_SetLinearVelocity(
                self.interface,
                self.bodies[body],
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
        // SAFETY: each was created in `new` and is destroyed once.
        unsafe {
            JPH_PhysicsSystem_Destroy(self.system);
            JPH_JobSystem_Destroy(self.jobs);
            JPH_TempAllocator_Destroy(self.scratch);
        }
    }
}
