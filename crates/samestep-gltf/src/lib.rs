//! Loads glTF physics scenes into Samestep, and exports their motion as glTF animations.
//!
//! A scene uses the extensions `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`.
//!
//! ```no_run
//! use samestep::Settings;
//! use samestep_gltf::{Recording, Scene};
//!
//! let mut scene = Scene::open("level.glb", Settings::default())?;
//! let mut recording = Recording::new(&scene.world);
//! for _ in 0..600 {
//!     scene.step()?;
//!     recording.capture(&scene.world)?;
//! }
//! std::fs::write("motion.glb", recording.to_glb_on(&scene.source)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod export;
mod file;
mod import;
mod scene;
mod script;
mod transform;

pub use error::Error;
pub use export::Recording;
pub use file::Source;
pub use scene::Scene;
pub use script::Script;
