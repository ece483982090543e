//! The built-in scenes, played through the public API.

mod bowling;
mod football;
mod golden;
mod health;
mod scenes;
mod sumo;
