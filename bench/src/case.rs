//! What is timed: a built-in scene, and which of its ticks.

use std::ops::Range;

use samestep::{Settings, World};
use samestep_demos::Scene;

#[derive(Clone)]
pub struct Case {
    pub scene: Scene,
    /// The steps from these ticks are timed. The ones before them let the scene settle.
    pub ticks: Range<u64>,
    pub threads: usize,
}

impl Case {
    pub const NAMES: [&str; 5] = ["pyramids", "pyramid", "pile", "arena", "chains"];

    pub fn named(name: &str) -> Self {
        Self::new(name.parse().expect("the scene is built in"))
    }

    pub fn new(scene: Scene) -> Self {
        let ticks = match scene {
            Scene::Pile(_) => 240..360,
            Scene::Arena(_) => 300..900,
            _ => 60..600,
        };
        Self { scene, ticks, threads: 1 }
    }

    /// The scene at tick 0: what Samestep steps, and the description that the peers copy.
    pub fn world(&self) -> World {
        let mut settings = Settings::default();
        settings.sleep = matches!(self.scene, Scene::Arena(_));
        self.scene.build(settings).expect("the scene's parameters are valid")
    }
}
