use super::{QueryFilter, checked_probe};
use crate::def::{ColliderId, check};
use crate::error::Result;
use crate::geometry::{Convex, Shape, distance};
use crate::math::{Aabb, Pose, Vec3};
use crate::world::World;

impl World {
    /// The colliders that a shape at `pose` reaches into, in id order.
    ///
    /// A mere touch does not count. A mesh is a surface, so a shape wholly inside one does not
    /// overlap it. The shape itself must not be a mesh or a plane.
    pub fn overlap_shape<'a>(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Vec<ColliderId>> {
        let (probe, pose) = checked_probe(shape, pose.into())?;
        let near = self.scene.candidates(shape.bounds(pose), &filter.into()).into_iter();
        let found = near.filter(|near| probe.overlaps(near.shape, near.pose.relative(pose)));
        Ok(found.map(|found| found.id).collect())
    }

    /// The colliders that hold a point, in id order. A mesh holds none.
    pub fn overlap_point<'a>(
        &self,
        point: impl Into<Vec3>,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Vec<ColliderId>> {
        let point = check::vector("query point", point.into(), check::MAX_LENGTH)?;
        let near = self.scene.candidates(Aabb::around(point, Vec3::ZERO), &filter.into());
        let found = near.into_iter().filter(|near| {
            let point = Convex::point(near.pose.to_local(point));
            let holds = |convex| distance(&convex, &point, Pose::IDENTITY).distance <= 0.0;
            near.shape.convex().is_some_and(holds)
        });
        Ok(found.map(|found| found.id).collect())
    }
}
