//! Rays, casts and overlaps.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Isometry3d, Vec3};
use samestep::{ColliderId, Pose, QueryFilter, Shape};
use samestep_game::Error;

use crate::frame::{Frame, pose, to_bevy, to_engine};
use crate::{Collider, Physics};

/// Which colliders a query sees. The default is all but sensors.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct SpatialQueryFilter {
    /// If there is one, it sees only the members of these layers.
    pub mask: Option<u64>,
    /// The colliders that it passes over, and the bodies whose colliders it does.
    pub excluded_entities: EntityHashSet,
    /// Whether it sees sensors too.
    pub sensors: bool,
}

impl SpatialQueryFilter {
    /// Sees only the members of these layers.
    pub fn with_mask(self, mask: u64) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Passes over these colliders and bodies, such as the one that asks.
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded_entities.extend(entities);
        self
    }

    /// Sees sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }
}

/// Where a ray or a shape met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The collider.
    pub entity: Entity,
    /// Its body, which may be the same entity.
    pub body: Entity,
    /// How far the ray or shape got, in metres. It is 0 if it started inside.
    pub distance: f32,
    /// The point of touch, in world space.
    pub point: Vec3,
    /// The unit normal, out of the collider.
    pub normal: Vec3,
}

/// Asks about the colliders as they were after the last step.
///
/// Answers come in the same order on every peer, and name an entity once. A direction may have any
/// length but zero, and a shape must be convex or a compound of such. Bad numbers are an error.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    physics: Physics<'w>,
}

impl SpatialQuery<'_> {
    /// The first hit of a ray.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Option<Hit>, Error> {
        let (origin, direction) = (to_engine(origin), to_engine(direction.into()));
        let hit =
            self.ask(filter, |world, it| world.cast_ray(origin, direction, max_distance, it))?;
        Ok(self.hits(hit).pop())
    }

    /// The first hit of a ray on every collider, nearest first.
    pub fn cast_ray_all(
        &self,
        origin: Vec3,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Vec<Hit>, Error> {
        let (origin, direction) = (to_engine(origin), to_engine(direction.into()));
        let hits =
            self.ask(filter, |world, it| world.cast_ray_all(origin, direction, max_distance, it))?;
        Ok(self.hits(hits))
    }

    /// The first hit of a shape that moves from a pose or a position.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        start: impl Into<Isometry3d>,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Option<Hit>, Error> {
        let direction = to_engine(direction.into());
        let hits = each_piece(shape, start.into(), |shape, pose| {
            self.ask(filter, |world, it| world.cast_shape(shape, pose, direction, max_distance, it))
        })?;
        Ok(self.hits(hits).into_iter().next())
    }

    /// The first hit of such a shape on every collider, nearest first.
    pub fn cast_shape_all(
        &self,
        shape: &Collider,
        start: impl Into<Isometry3d>,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Result<Vec<Hit>, Error> {
        let direction = to_engine(direction.into());
        let hits = each_piece(shape, start.into(), |shape, pose| {
            self.ask(filter, |world, it| {
                world.cast_shape_all(shape, pose, direction, max_distance, it)
            })
        })?;
        Ok(self.hits(hits))
    }

    /// The colliders that a shape overlaps at a pose or a position. A mere touch does not count.
    pub fn overlap_shape(
        &self,
        shape: &Collider,
        place: impl Into<Isometry3d>,
        filter: &SpatialQueryFilter,
    ) -> Result<Vec<Entity>, Error> {
        let found = each_piece(shape, place.into(), |shape, pose| {
            self.ask(filter, |world, it| world.overlap_shape(shape, pose, it))
        })?;
        Ok(self.colliders(found))
    }

    /// The colliders that hold a point. A triangle mesh holds none.
    pub fn overlap_point(
        &self,
        point: Vec3,
        filter: &SpatialQueryFilter,
    ) -> Result<Vec<Entity>, Error> {
        Ok(self.colliders(self.ask(filter, |world, it| world.overlap_point(to_engine(point), it))?))
    }

    fn ask<T>(
        &self,
        filter: &SpatialQueryFilter,
        query: impl FnOnce(&samestep::World, QueryFilter) -> Result<T, samestep::Error>,
    ) -> Result<T, Error> {
        let is_seen = |id, collider: &samestep::Collider| {
            let is_kept = |entity| !filter.excluded_entities.contains(&entity);
            filter.mask.is_none_or(|mask| mask & collider.filter.groups != 0)
                && self.physics.entities(id).is_some_and(|(it, body)| is_kept(it) && is_kept(body))
        };
        let kinds = if filter.sensors { QueryFilter::ALL } else { QueryFilter::SOLID };
        Ok(query(self.physics.world(), kinds.only(&is_seen))?)
    }

    fn hits(&self, hits: impl IntoIterator<Item = samestep::Hit>) -> Vec<Hit> {
        let convert = |samestep::Hit { collider, distance, point, normal, .. }| {
            let (entity, body) = self.physics.entities(collider)?;
            Some(Hit { entity, body, distance, point: to_bevy(point), normal: to_bevy(normal) })
        };
        let mut hits: Vec<_> = hits.into_iter().filter_map(convert).collect();
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        distinct(hits, |hit| hit.entity)
    }

    fn colliders(&self, ids: Vec<ColliderId>) -> Vec<Entity> {
        distinct(ids.into_iter().filter_map(|id| Some(self.physics.entities(id)?.0)), |&it| it)
    }
}

fn each_piece<T: IntoIterator>(
    shape: &Collider,
    place: Isometry3d,
    query: impl Fn(&Shape, Pose) -> Result<T, Error>,
) -> Result<Vec<T::Item>, Error> {
    let (place, mut found) = (pose(place.translation.into(), place.rotation), Vec::new());
    for (pose, shape) in &*shape.shapes(Frame::IDENTITY.scale).map_err(Error::Invalid)? {
        found.extend(query(shape, place * *pose)?);
    }
    Ok(found)
}

/// The first item for each entity.
pub(crate) fn distinct<T>(
    items: impl IntoIterator<Item = T>,
    entity: impl Fn(&T) -> Entity,
) -> Vec<T> {
    let mut seen = EntityHashSet::new();
    items.into_iter().filter(|item| seen.insert(entity(item))).collect()
}
