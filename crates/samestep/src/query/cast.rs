use std::cmp::Ordering;

use super::{Candidate, QueryFilter, checked_probe};
use crate::def::{ColliderId, check};
use crate::error::{Error, Result};
use crate::geometry::{Probe, Shape};
use crate::math::{Aabb, ExactPoint, ExactPose, IntoExactPoint, IntoExactPose, Vec3};
use crate::scene::Scene;
use crate::sort::sort_by;
use crate::world::World;

/// Where a ray or a cast shape first touches a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What was hit.
    pub collider: ColliderId,
    /// How far the ray or shape got, in metres. It is 0 if it started inside.
    pub distance: f32,
    /// The point of touch, in world space.
    pub point: Vec3,
    /// The same in double precision.
    pub exact_point: ExactPoint,
    /// The unit normal, out of the collider. From inside, it is the opposite of the direction.
    pub normal: Vec3,
    /// For a mesh, the index of the triangle in its [`Geometry`](crate::Geometry).
    pub triangle: Option<u32>,
}

impl World {
    /// The first collider along a ray; of several at one distance, that with the lowest id.
    ///
    /// `direction` may have any length but zero. `max_distance` is in metres and may be infinite.
    ///
    /// ```
    /// use samestep::{BodyDef, QueryFilter, Settings, Shape, World};
    ///
    /// let mut world = World::new(Settings::default())?;
    /// let ground = world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    /// let hit = world.cast_ray([0.0, 2.0, 0.0], [0.0, -1.0, 0.0], 10.0, QueryFilter::SOLID)?;
    /// assert_eq!(hit.map(|hit| (hit.collider.body, hit.distance)), Some((ground, 2.0)));
    /// # Ok::<(), samestep::Error>(())
    /// ```
    pub fn cast_ray<'a>(
        &self,
        origin: impl IntoExactPoint,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Option<Hit>> {
        let cast = Cast::ray(origin.into_exact_point(), direction.into(), max_distance)?;
        Ok(cast.closest(&self.scene, &filter.into()))
    }

    /// As [`cast_ray`](Self::cast_ray), but the first hit on every collider, by distance and id.
    pub fn cast_ray_all<'a>(
        &self,
        origin: impl IntoExactPoint,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Vec<Hit>> {
        let cast = Cast::ray(origin.into_exact_point(), direction.into(), max_distance)?;
        Ok(cast.all(&self.scene, &filter.into()))
    }

    /// The first collider that a shape touches as it moves from `pose` without turning; of several
    /// at one distance, that with the lowest id.
    ///
    /// A graze of less than 0.05 mm is no hit, so a shape can be cast along or away from what it
    /// just touches. The shape must not be a mesh or a plane.
    pub fn cast_shape<'a>(
        &self,
        shape: &Shape,
        pose: impl IntoExactPose,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Option<Hit>> {
        let cast = Cast::shape(shape, pose.into_exact_pose(), direction.into(), max_distance)?;
        Ok(cast.closest(&self.scene, &filter.into()))
    }

    /// As [`cast_shape`](Self::cast_shape), but the first hit on every collider, by distance and id.
    pub fn cast_shape_all<'a>(
        &self,
        shape: &Shape,
        pose: impl IntoExactPose,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Vec<Hit>> {
        let cast = Cast::shape(shape, pose.into_exact_pose(), direction.into(), max_distance)?;
        Ok(cast.all(&self.scene, &filter.into()))
    }
}

/// A checked ray or shape cast, in world space.
struct Cast<'a> {
    /// `None` for a ray.
    probe: Option<Probe<'a>>,
    pose: ExactPose,
    /// Measured from the pose's position.
    bounds: Aabb,
    direction: Vec3,
    max_distance: f32,
}

impl<'a> Cast<'a> {
    fn ray(origin: ExactPoint, direction: Vec3, max_distance: f32) -> Result<Self> {
        let origin = check::point("ray origin", origin, check::MAX_COORDINATE)?;
        // Dividing first keeps the squares of very long and very short vectors in range.
        let unit = (direction / direction.abs().max_element()).normalized();
        Ok(Self {
            probe: None,
            pose: origin.into(),
            bounds: Aabb::default(),
            direction: unit.ok_or_else(|| {
                Error::invalid("cast direction", direction, "finite and not zero")
            })?,
            max_distance: check::cap("cast distance", max_distance)?,
        })
    }

    fn shape(
        shape: &'a Shape,
        pose: ExactPose,
        direction: Vec3,
        max_distance: f32,
    ) -> Result<Self> {
        let (probe, pose) = checked_probe(shape, pose)?;
        let ray = Self::ray(pose.position, direction, max_distance)?;
        Ok(Self { probe: Some(probe), pose, bounds: shape.bounds(pose.turn_only()), ..ray })
    }

    fn closest(&self, scene: &Scene, filter: &QueryFilter) -> Option<Hit> {
        let mut best = None;
        self.search(scene, filter, |hit| {
            let nearer = best.filter(|best| order(best, &hit).is_lt()).unwrap_or(hit);
            best.insert(nearer).distance
        });
        best
    }

    fn all(&self, scene: &Scene, filter: &QueryFilter) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.search(scene, filter, |hit| {
            hits.push(hit);
            self.max_distance
        });
        sort_by(&mut hits, order);
        hits
    }

    /// `found` returns how far the search must still go.
    fn search(&self, scene: &Scene, filter: &QueryFilter, mut found: impl FnMut(Hit) -> f32) {
        let center = (self.pose.position + self.bounds.center()).rounded();
        let half_extents = self.bounds.half_extents();
        let mut limit = self.max_distance;
        scene.broad_phase.cast((center, half_extents), (self.direction, limit), |proxy| {
            let hit = scene.candidate(proxy, filter).and_then(|near| self.test(near, limit));
            limit = hit.map_or(limit, &mut found);
            limit
        });
    }

    fn test(&self, near: Candidate, limit: f32) -> Option<Hit> {
        let near @ Candidate { shape, pose, .. } = near.facing(self.pose.position);
        let direction = pose.rotation.inverse() * self.direction;
        let hit = match &self.probe {
            Some(probe) => probe.cast(shape, pose.relative(self.pose), direction, limit),
            None => shape.cast_ray(pose.to_local(self.pose.position), direction, limit),
        };
        hit.map(|hit| near.hit(hit))
    }
}

pub(super) fn order(a: &Hit, b: &Hit) -> Ordering {
    a.distance.total_cmp(&b.distance).then(a.collider.cmp(&b.collider))
}
