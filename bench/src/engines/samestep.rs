use std::hint::black_box;

use samestep::{BodyId, Checkpoint, Pose, Vec3, World};

use super::{Engine, Rewind, SLOTS, slot};

pub struct Samestep {
    pub world: World,
    bodies: Vec<BodyId>,
    history: [Option<Checkpoint>; SLOTS],
}

impl Engine for Samestep {
    fn new(mut world: World, threads: usize) -> Self {
        world.set_threads(threads).expect("the thread count is valid");
        Self {
            bodies: world.bodies().map(|body| body.id()).collect(),
            world,
            history: [None; SLOTS],
        }
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn pose(&self, body: usize) -> Pose {
        self.world.body(self.bodies[body]).expect("no body is removed").pose()
    }

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        let mut body = self.world.body_mut(self.bodies[body]).expect("no body is removed");
        body.set_linear_velocity(velocity).expect("the velocity is finite");
    }
}

impl Rewind for Samestep {
    fn keep(&mut self, tick: u64) {
        self.history[slot(tick)] = Some(self.world.checkpoint());
        black_box(self.world.checksum());
        // During a rollback the next slot holds an abandoned future instead.
        if let Some(oldest) = self.history[slot(tick + 1)].filter(|kept| kept.tick() < tick) {
            self.world.forget_before(oldest).expect("the oldest checkpoint is valid");
        }
    }

    fn restore(&mut self, tick: u64) {
        let checkpoint = self.history[slot(tick)].expect("the tick was kept");
        self.world.restore(checkpoint).expect("the checkpoint is valid");
    }
}
