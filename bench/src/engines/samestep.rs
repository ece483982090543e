use std::hint::black_box;

use samestep::{BodyId, Checkpoint, Controls, Pose, QueryFilter, Shape, Vec3, World};

use super::{Engine, Rewind, SLOTS, slot};
use crate::case::Case;

pub struct Samestep {
    pub world: World,
    bodies: Vec<BodyId>,
    history: [Option<Checkpoint>; SLOTS],
}

impl Engine for Samestep {
    fn new(case: &Case) -> Self {
        let mut world = case.world();
        world.set_threads(case.threads).expect("the thread count is valid");
        world.set_lanes(case.lanes.unwrap_or(world.lanes())).expect("the width is valid");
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

    fn velocity(&self, body: usize) -> Vec3 {
        self.world.body(self.bodies[body]).expect("no body is removed").linear_velocity()
    }

    fn set_velocity(&mut self, body: usize, velocity: Vec3) {
        let id = self.bodies[body];
        let set = match self.world.character_mut(id) {
            Ok(mut character) => character.set_wanted_velocity(velocity),
            Err(_) => self.world.body_mut(id).and_then(|mut it| it.set_linear_velocity(velocity)),
        };
        set.expect("the velocity is finite");
    }

    fn drive(&mut self, car: usize, controls: Controls) {
        let mut car = self.world.vehicle_mut(self.bodies[car]).expect("it is a car");
        car.set_controls(controls).expect("the controls are valid");
    }

    fn cast(&self, shape: Option<&Shape>, paths: &[[Vec3; 2]]) -> usize {
        let cast = |&[from, way]: &[Vec3; 2]| match shape {
            Some(shape) => self.world.cast_shape(shape, from, way, way.length(), QueryFilter::ALL),
            None => self.world.cast_ray(from, way, way.length(), QueryFilter::ALL),
        };
        paths.iter().filter_map(|path| cast(path).expect("the path is valid")).count()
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
