//! The built-in scenes, played through the public API.

mod bowling;
mod scenes;
mod sumo;
