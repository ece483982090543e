//! Shapes, and what can be asked of one or two of them without a world.
//!
//! | Question | Module | Method |
//! |---|---|---|
//! | How far apart are they? | `distance`, `closest`, `gjk` | Closed forms, and else GJK |
//! | Where do they touch? | `manifold` | Separating axes, GJK or EPA, and then clipping |
//! | What does a moving shape hit? | `cast` | Conservative advancement |
//! | When do two moving shapes meet? | `time_of_impact` | Conservative advancement, with spin |
//! | What does a ray hit? | `ray` | Intervals along the ray |
//! | How large and how heavy is it? | `measure`, `mass` | Closed forms |
//! | How is it built? | `shape`, `hull`, `mesh` | Quickhull; welding, edge classification, a BVH; a quadtree of heights |
//! | Which hulls make up a mesh? | `decomposition` | Cutting by planes |
//! | How is it drawn or saved? | `tessellate`, `outline`, `encoding` | |
//!
//! Lengths are in metres. The constant for an angle is its sine or cosine, and one whose name ends
//! in `SLOPS` is a multiple of the manifolds' linear slop, which follows the size of the shapes.

mod cast;
mod closest;
mod convex;
mod decomposition;
mod distance;
mod encoding;
mod gjk;
mod hull;
pub(crate) mod manifold;
mod mass;
mod measure;
mod mesh;
mod outline;
mod plane;
mod ray;
mod shape;
mod taper;
mod tessellate;
#[cfg(test)]
pub(crate) mod tests;
mod time_of_impact;
mod vec64;

pub(crate) use cast::Probe;
pub(crate) use convex::{Convex, Core};
pub use decomposition::{Decomposition, DecompositionOptions};
pub(crate) use distance::{Bounds, Separation, distance, distance_until};
pub(crate) use gjk::Simplex;
pub(crate) use hull::Hull;
pub(crate) use mass::MassProperties;
pub(crate) use mesh::{EdgeKind, Mesh, Packet, Vicinity};
pub(crate) use plane::slide_under;
pub(crate) use ray::LocalHit;
pub(crate) use shape::Kind;
pub use shape::{Geometry, Shape};
pub(crate) use taper::Taper;
pub(crate) use time_of_impact::{Relative, Segment, Sweep, SweptShape, Target};
