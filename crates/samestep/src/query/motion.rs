//! The slide and the walk, for those who write a controller of their own.

use super::mover::{Mover, Touch};
use super::slide::Stop;
use super::surroundings::Surroundings;
use super::walk::{Walker, walk_range};
use super::{Hit, QueryFilter, checked_probe};
use crate::def::{Gait, check};
use crate::error::Result;
use crate::geometry::Shape;
use crate::math::{Aabb, ExactPoint, ExactPose, IntoExactPose, Vec3};
use crate::world::World;

/// The longest motion, in metres. All that lies within it is looked at.
const MAX_MOTION: f32 = 1e4;

/// Where a shape got to, from [`World::slide_shape`] or [`World::walk_shape`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// From where it began to where it ends.
    pub travel: Vec3,
    /// What it met, in order. Each hit's distance is how far it then was from its start.
    pub hits: Vec<Hit>,
    /// What bears it at the end of a walk, with that ground's own normal. A slide has none.
    pub ground: Option<Hit>,
}

impl World {
    /// Moves a shape without turning it, sliding along whatever it meets. The world does not change.
    ///
    /// A shape that starts in overlap is first lifted out, by up to its inner radius. `motion` is in
    /// metres, up to 10,000. The shape must not be a mesh or a plane.
    ///
    /// ```
    /// use samestep::{BodyDef, QueryFilter, Settings, Shape, Vec3, World};
    ///
    /// let mut world = World::new(Settings::default())?;
    /// world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    /// let ball = Shape::sphere(0.5)?;
    /// let slide = world.slide_shape(&ball, [0.0, 1.5, 0.0], [4.0, -2.0, 0.0], QueryFilter::SOLID)?;
    /// assert!(slide.travel.distance(Vec3::new(4.0, -1.0, 0.0)) < 1e-4);
    /// # Ok::<(), samestep::Error>(())
    /// ```
    pub fn slide_shape<'a>(
        &self,
        shape: &Shape,
        pose: impl IntoExactPose,
        motion: impl Into<Vec3>,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Slide> {
        self.move_shape(shape, pose.into_exact_pose(), motion.into(), None, &filter.into())
    }

    /// Moves a shape as a [character](crate::Character) walks, with its pose's y as up. The world does
    /// not change.
    ///
    /// One that starts on the ground keeps to it and climbs steps, unless `motion` leads upward. Add
    /// the fall to `motion` yourself: the gait's gravity and push force play no part.
    pub fn walk_shape<'a>(
        &self,
        shape: &Shape,
        pose: impl IntoExactPose,
        motion: impl Into<Vec3>,
        gait: Gait,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Slide> {
        gait.check()?;
        self.move_shape(shape, pose.into_exact_pose(), motion.into(), Some(gait), &filter.into())
    }

    fn move_shape(
        &self,
        shape: &Shape,
        pose: ExactPose,
        motion: Vec3,
        gait: Option<Gait>,
        filter: &QueryFilter,
    ) -> Result<Slide> {
        let (_, pose) = checked_probe(shape, pose)?;
        check::vector("motion", motion, MAX_MOTION)?;
        let (mut near, mut stops) = (Surroundings::default(), Vec::new());
        let (size, up) = (shape.inner_radius(), pose.rotation * Vec3::Y);
        let range = match &gait {
            Some(gait) => walk_range(gait, up, motion, size),
            None => (Aabb::default().padded(motion.length() + size), 0.0),
        };
        let mut mover = Mover::new(&self.scene, (shape, pose), range, filter, &mut near);
        let Some(gait) = &gait else {
            let start = mover.recover(Vec3::ZERO, size);
            let travel = mover.slide(start, motion, &mut stops);
            let hits = stops.iter().map(|stop| stop.hit(&mover, pose.position)).collect();
            return Ok(Slide { travel, hits, ground: None });
        };
        let mut walker = Walker::new(mover, (gait, up), [0.0, size], &mut stops);
        let grounded = walker.support(Vec3::ZERO, f32::MAX, Vec3::ZERO, true).is_some();
        let (at, footing) = walker.walk(Vec3::ZERO, motion, grounded);
        let ground = footing.map(|it| Stop { at, touch: Touch { normal: it.surface, ..it.touch } });
        let hit = |stop: &Stop| stop.hit(&walker.mover, pose.position);
        Ok(Slide {
            travel: at,
            hits: walker.stops.iter().map(hit).collect(),
            ground: ground.as_ref().map(hit),
        })
    }
}

impl Stop {
    fn hit(self, mover: &Mover, origin: ExactPoint) -> Hit {
        let Touch { point, normal, triangle, .. } = self.touch;
        let (collider, exact_point) = (mover.obstacle(&self.touch).id, origin + point);
        Hit {
            collider,
            distance: self.at.length(),
            point: exact_point.rounded(),
            exact_point,
            normal,
            triangle,
        }
    }
}
