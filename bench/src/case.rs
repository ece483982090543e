//! What is timed: a scene, which of its ticks, and against which targets.

use std::ops::Range;

use samestep::{Settings, World};
use samestep_demos::Scene;

use crate::scenes::{self, Built};

#[derive(Clone, Copy)]
pub enum Source {
    BuiltIn(Scene),
    /// With the factor on its number of bodies.
    Own(fn(u32) -> Built, u32),
}

#[derive(Clone)]
pub struct Case {
    pub name: &'static str,
    pub source: Source,
    /// The steps from these ticks are timed. The ones before them let the scene settle.
    pub ticks: Range<u64>,
    pub threads: usize,
    /// For Samestep alone.
    pub lanes: Option<usize>,
    /// The most that Samestep's mean and worst step may take of the fastest peer's, on one thread.
    pub targets: [Option<f64>; 2],
}

impl Case {
    pub const NAMES: [&str; 18] = [
        "pyramids",
        "pyramid",
        "pile",
        "arena",
        "chains",
        "net",
        "ragdolls",
        "hulls",
        "barrels",
        "washer",
        "trees",
        "fast",
        "coins",
        "shrapnel",
        "queries",
        "characters",
        "cars",
        "crowd",
    ];

    pub fn named(name: &'static str) -> Self {
        let own = |build| Source::Own(build, 1);
        let built_in = || Source::BuiltIn(name.parse().expect("the scene is built in"));
        let both = |mean, worst| [Some(mean), Some(worst)];
        let (source, ticks, targets) = match name {
            "pyramids" | "pyramid" => (built_in(), 60..600, both(0.5, 0.8)),
            "pile" => (built_in(), 240..360, both(0.5, 0.8)),
            "arena" => (built_in(), 300..900, both(0.5, 0.8)),
            "chains" => (built_in(), 60..600, both(0.7, 1.0)),
            "net" => (own(scenes::net), 0..100, both(0.7, 1.0)),
            "ragdolls" => (own(scenes::ragdolls), 0..300, both(0.7, 1.0)),
            "hulls" => (own(scenes::hulls), 0..300, both(0.7, 1.0)),
            "barrels" => (own(scenes::barrels), 0..180, both(0.8, 1.0)),
            "washer" => (own(scenes::washer), 0..400, both(0.8, 1.0)),
            "trees" => (own(scenes::trees), 0..500, both(1.0, 1.5)),
            "fast" => (own(scenes::fast), 0..100, both(1.0, 1.5)),
            "coins" => (own(scenes::coins), 0..180, both(1.5, 3.0)),
            "shrapnel" => (own(scenes::shrapnel), 0..30, both(1.5, 3.0)),
            "queries" => (own(scenes::queries), 0..5, [Some(0.7), None]),
            "crowd" => (own(scenes::crowd), 300..600, [None; 2]),
            _ => (built_in(), 0..300, [Some(0.7), None]),
        };
        Self { name, source, ticks, threads: 1, lanes: None, targets }
    }

    /// The named case with other parameters for its scene.
    pub fn varied(name: &'static str, scene: Scene) -> Self {
        Self { source: Source::BuiltIn(scene), ..Self::named(name) }
    }

    /// Whether the peers need their continuous collision.
    #[cfg(feature = "peers")]
    pub fn is_fast(&self) -> bool {
        matches!(self.name, "fast" | "coins" | "shrapnel")
    }

    /// The scene at tick 0: what Samestep steps, and the description that the peers copy.
    pub fn world(&self) -> World {
        let mut settings = Settings::default();
        settings.sleep = !matches!(self.name, "pyramids" | "pyramid" | "pile" | "chains");
        match self.source {
            Source::BuiltIn(scene) => scene.build(settings).expect("the parameters are valid"),
            Source::Own(build, factor) => build(factor).expect("the scene is valid"),
        }
    }
}
