//! Shapes, and what can be asked of one or two of them without a world.

mod cast;
mod closest;
mod convex;
mod distance;
mod encoding;
mod gjk;
mod hull;
pub(crate) mod manifold;
mod mass;
mod measure;
mod mesh;
mod outline;
mod ray;
mod shape;
mod taper;
mod tessellate;
#[cfg(test)]
pub(crate) mod tests;
mod vec64;

pub(crate) use cast::Probe;
pub(crate) use convex::{Convex, Core};
pub(crate) use distance::{Separation, distance};
pub(crate) use hull::Hull;
pub(crate) use mass::MassProperties;
pub(crate) use mesh::{EdgeKind, Facing, Mesh};
pub(crate) use ray::LocalHit;
pub(crate) use shape::Kind;
pub use shape::{Geometry, Shape};
pub(crate) use taper::Taper;
