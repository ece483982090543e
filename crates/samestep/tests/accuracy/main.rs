//! The engine against exact answers, with default settings and through the public API alone.
//!
//! Each test prints what it measures: `cargo test -p samestep --test accuracy -- --nocapture`.
//! Unless a test says otherwise, friction is 0.4, restitution 0, and cubes are 1 m and 1 kg.

mod character;
mod edits;
mod exact;
mod far;
mod fast_bodies;
mod joints;
mod kit;
mod measure;
mod properties;
mod random;
mod rewinding;
mod stability;
mod surfaces;
mod tunnelling;
mod vehicle;
