//! Rays, casts and overlaps against a world.
//!
//! The trees are caches, so they only propose candidates. Every answer is worked out from the
//! state, and sorted, so that it is the same whatever the trees look like.

mod cast;
mod filter;
mod motion;
mod mover;
mod nearby;
mod overlap;
mod pieces;
mod slide;
mod surroundings;
mod tyre;
mod walk;

pub use cast::Hit;
pub use filter::QueryFilter;
pub use motion::Slide;
pub(crate) use mover::{Mover, Touch};
pub(crate) use slide::Stop;
pub(crate) use surroundings::Surroundings;
pub(crate) use tyre::{Landing, Tyre};
pub(crate) use walk::{Footing, Walker, walk_range};

use crate::def::{ColliderId, check};
use crate::error::{Error, Result};
use crate::geometry::{LocalHit, Probe, Shape, slide_under};
use crate::math::{Aabb, ExactPoint, ExactPose};
use crate::scene::Scene;
use crate::sort::sort_by_key;

/// A collider that a query has come upon.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub id: ColliderId,
    pub proxy: u32,
    pub shape: &'a Shape,
    /// In the world.
    pub pose: ExactPose,
}

impl Candidate<'_> {
    /// The same collider, with the pose from which a point is best measured.
    pub fn facing(self, point: ExactPoint) -> Self {
        if self.shape.is_plane() {
            Self { pose: slide_under(self.pose, point), ..self }
        } else {
            self
        }
    }

    /// From the collider's frame to the world's.
    fn hit(&self, LocalHit { distance, point, normal, triangle }: LocalHit) -> Hit {
        let (exact_point, normal) = (self.pose * point, self.pose.rotation * normal);
        Hit {
            collider: self.id,
            distance,
            point: exact_point.rounded(),
            exact_point,
            normal,
            triangle,
        }
    }
}

impl Scene {
    #[inline]
    pub(crate) fn candidate(&self, proxy: u32, filter: &QueryFilter) -> Option<Candidate<'_>> {
        let found = self.broad_phase.proxy(proxy);
        let id = ColliderId { body: self.state.body_id(found.body), index: found.collider.into() };
        // The collider itself is two more cache misses away, and seldom needed.
        let collider = || &self.state.bodies[found.body].colliders[usize::from(found.collider)];
        filter.accepts(id, found, collider).then(|| {
            let body = self.state.motions[found.body].pose;
            let pose = if found.at_origin { body } else { body * collider().pose };
            Candidate { id, proxy, shape: &found.shape, pose }
        })
    }

    /// The colliders that may reach into a box around `origin`, and maybe some more, in id order.
    pub(crate) fn candidates(
        &self,
        origin: ExactPoint,
        bounds: Aabb,
        filter: &QueryFilter,
    ) -> Vec<Candidate<'_>> {
        let bounds = bounds.in_world(origin);
        let mut found = Vec::new();
        self.broad_phase.query(&bounds, |proxy| {
            found.extend(self.candidate(proxy, filter).map(|near| near.facing(origin)))
        });
        sort_by_key(&mut found, |candidate| candidate.id);
        found
    }
}

fn checked_probe(shape: &Shape, pose: ExactPose) -> Result<(Probe<'_>, ExactPose)> {
    let probe = Probe::new(shape).ok_or_else(|| {
        let kind = if shape.as_mesh().is_some() { "a mesh" } else { "a plane" };
        Error::invalid("query shape", kind, "convex and finite, such as a cuboid or a hull")
    })?;
    Ok((
        probe,
        check::exact_pose(["query position", "query rotation"], pose, check::MAX_COORDINATE)?,
    ))
}
