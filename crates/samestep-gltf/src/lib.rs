//! Loads glTF physics scenes into Samestep, and exports their motion as glTF animations.
//!
//! A scene uses the extensions `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`, which a
//! Blender add-on writes, or `OMI_physics_body` and `OMI_physics_shape`, which Godot writes. A
//! level with neither needs [`ImportOptions`]. [`Scene::open`] reads a `.gltf` or `.glb` file from
//! disk, and [`Scene::from_bytes`] from memory. This loads a ball, drops it, and exports its fall:
//!
//! ```
//! use samestep::Settings;
//! use samestep_gltf::{Recording, Scene};
//!
//! let file = br#"{
//!     "asset": {"version": "2.0"},
//!     "extensionsUsed": ["KHR_implicit_shapes", "KHR_physics_rigid_bodies"],
//!     "extensions": {
//!         "KHR_implicit_shapes": {"shapes": [{"type": "sphere", "sphere": {"radius": 0.11}}]}
//!     },
//!     "scenes": [{"nodes": [0]}],
//!     "nodes": [{
//!         "name": "Ball",
//!         "translation": [0, 2, 0],
//!         "extensions": {
//!             "KHR_physics_rigid_bodies": {"motion": {}, "collider": {"geometry": {"shape": 0}}}
//!         }
//!     }]
//! }"#;
//! // The closure supplies the buffers and textures that the file names. This one names none.
//! let mut scene = Scene::from_bytes(file, Settings::default(), |name| std::fs::read(name))?;
//! assert!(scene.warnings.is_empty());
//!
//! let mut recording = Recording::new(&scene.world);
//! for _ in 0..30 {
//!     scene.step()?;
//!     recording.capture(&scene.world)?;
//! }
//! let ball = scene.world.find("Ball").unwrap();
//! assert!(scene.world.body(ball)?.position().y < 1.0);
//!
//! // The same file, with the motion as an animation that any glTF viewer plays.
//! let glb = recording.to_glb_on(&scene.source)?;
//! assert!(glb.starts_with(b"glTF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What a file becomes
//!
//! | In the file | In the [`Scene`] |
//! |---|---|
//! | A node with a `motion` | A dynamic or kinematic body, named after the node |
//! | A `collider` on or below such a node | One of that body's colliders |
//! | Any other `collider` | A fixed body, or a kinematic one if an animation moves it |
//! | A `trigger` | A sensor |
//! | A `joint` | A joint, with its limits and drives |
//! | An animation that moves a body | Part of the [`Script`] |
//!
//! Step with [`Scene::step`], which plays the script first. If you take the world out of the scene,
//! call [`Script::drive`] before each of its steps.
//!
//! What cannot be simulated as written, such as an open mesh on a dynamic body, is approximated
//! and listed in [`Scene::warnings`]. A broken file gives an [`Error`] that leads to the node at
//! fault. `docs/gltf.md` covers exporting from Blender and Godot, and every property.

mod error;
mod export;
mod file;
mod import;
mod options;
mod scene;
mod script;
mod transform;

pub use error::Error;
pub use export::Recording;
pub use file::Source;
pub use options::ImportOptions;
pub use scene::Scene;
pub use script::Script;
