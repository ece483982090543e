//! The built-in scenes, played through the public API.

mod bowling;
mod golden;
mod health;
mod scenes;
mod sumo;
