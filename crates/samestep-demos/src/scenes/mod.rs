//! Worlds that need no file. Every body in them has a name of its own.

mod arena;
mod bowling;
mod cars;
mod chains;
mod characters;
mod parts;
mod pile;
mod pyramids;

use std::str::FromStr;

use samestep::{Settings, World};

pub use arena::{Arena, Kick};
pub use bowling::Bowling;
pub use cars::Cars;
pub use chains::Chains;
pub use characters::Characters;
pub use pile::Pile;
pub use pyramids::Pyramids;

/// Why a scene could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// No scene has this name.
    #[error("there is no built-in scene {0:?}; choose one of {names}", names = Scene::NAMES.join(", "))]
    Unknown(String),
    /// A parameter is out of range.
    #[error("{0}")]
    Parameter(String),
    /// The engine refused a setting or a parameter.
    #[error(transparent)]
    Engine(#[from] samestep::Error),
}

/// A built-in scene with its parameters.
///
/// ```
/// use samestep::Settings;
/// use samestep_demos::Scene;
///
/// let scene: Scene = "bowling".parse()?;
/// let mut world = scene.build(Settings::default())?;
/// scene.step(&mut world);
/// assert!(world.find("pin0").is_some());
/// # Ok::<(), samestep_demos::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scene {
    /// A fast ball and thin pins.
    Bowling(Bowling),
    /// Stacked cubes: `pyramids` and `pyramid`.
    Pyramids(Pyramids),
    /// Bodies poured into a bin.
    Pile(Pile),
    /// A typical rollback game.
    Arena(Arena),
    /// Swinging chains.
    Chains(Chains),
    /// A crowd that walks.
    Characters(Characters),
    /// Traffic.
    Cars(Cars),
}

impl Scene {
    /// The names that `parse` accepts.
    pub const NAMES: &[&str] =
        &["bowling", "pyramids", "pyramid", "pile", "arena", "chains", "characters", "cars"];

    /// A new world that holds the scene at tick 0.
    pub fn build(&self, settings: Settings) -> Result<World, SceneError> {
        let mut world = World::new(settings)?;
        match self {
            Self::Bowling(scene) => scene.populate(&mut world),
            Self::Pyramids(scene) => scene.populate(&mut world),
            Self::Pile(scene) => scene.populate(&mut world),
            Self::Arena(scene) => scene.populate(&mut world),
            Self::Characters(scene) => scene.populate(&mut world),
            Self::Cars(scene) => scene.populate(&mut world),
            Self::Chains(scene) => scene.populate(&mut world),
        }?;
        Ok(world)
    }

    /// Makes the edits that come before the world's next step. They depend on the world alone,
    /// so a world that was restored or loaded gets the same ones again.
    pub fn script(&self, world: &mut World) {
        match self {
            Self::Arena(_) => arena::script(world),
            Self::Characters(scene) => scene.script(world),
            Self::Cars(scene) => scene.script(world),
            _ => {}
        }
    }

    /// Runs the script and then one step.
    pub fn step(&self, world: &mut World) {
        self.script(world);
        world.step();
    }
}

impl FromStr for Scene {
    type Err = SceneError;

    fn from_str(name: &str) -> Result<Self, SceneError> {
        Ok(match name {
            "bowling" => Self::Bowling(Bowling::default()),
            "pyramids" => Self::Pyramids(Pyramids::default()),
            "pyramid" => Self::Pyramids(Pyramids { columns: 1, rows: 1, base: 50 }),
            "pile" => Self::Pile(Pile::default()),
            "arena" => Self::Arena(Arena::default()),
            "chains" => Self::Chains(Chains::default()),
            "characters" => Self::Characters(Characters::default()),
            "cars" => Self::Cars(Cars::default()),
            _ => return Err(SceneError::Unknown(name.to_owned())),
        })
    }
}
