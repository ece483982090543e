//! Lower bounds on the distance between two colliders, given where their bodies' centres of mass
//! are. There is none for a mesh.

use crate::broad_phase::{Proxy, nearest};
use crate::geometry::manifold::widest_gap;
use crate::geometry::{Bounds, Core, Simplex, distance_until};
use crate::math::{Pose, Vec3, both};
use crate::scene::ROUNDING;

/// The share of the distance that a good direction shows.
const NEARLY: f32 = 0.8;

/// Where the colliders are, from the first body's centre.
#[inline]
fn relative_poses(proxies: [&Proxy; 2], centers: [Pose; 2]) -> [Pose; 2] {
    let position = |side: usize| centers[side].position - centers[0].position;
    both(|side| proxies[side].pose(Pose { position: position(side), ..centers[side] }))
}

/// The width of the empty slab across a unit direction from the first to the second.
#[inline]
pub(crate) fn gap_along(proxies: [&Proxy; 2], centers: [Pose; 2], direction: Vec3) -> Option<f32> {
    let [a, b] = relative_poses(proxies, centers);
    let front = proxies[0].shape.convex()?.extent(a.rotation.inverse() * direction);
    let back = proxies[1].shape.convex()?.extent(b.rotation.inverse() * -direction);
    Some(direction.dot(b.position - a.position) - front - back)
}

/// The same along a good direction, which it also returns. It gives up if they overlap.
pub(crate) fn gap_between(proxies: [&Proxy; 2], centers: [Pose; 2]) -> Option<(f32, Vec3)> {
    let [a, b] = relative_poses(proxies, centers);
    let (first, second) = (proxies[0].shape.convex()?, proxies[1].shape.convex()?);
    let (gap, normal) =
        if let (Core::Cuboid(half_a), Core::Cuboid(half_b)) = (first.core, second.core) {
            widest_gap(half_a, half_b, a.relative(b))
        } else {
            let is_enough = |it: Bounds| it.least > NEARLY * it.most;
            let found =
                distance_until(&first, &second, a.relative(b), &mut Simplex::default(), &is_enough);
            (found.distance, found.normal)
        };
    (gap > 0.0).then(|| (gap, a.rotation * normal))
}

/// The least gap between the balls around two colliders, while the second body's centre of mass makes a
/// `travel` against the first's. The balls take in every way that their bodies may turn.
#[inline]
pub(crate) fn gap_of_balls([a, b]: [&Proxy; 2], offset: Vec3, travel: Vec3) -> f32 {
    let rounding = ROUNDING * (offset.taxicab_length() + travel.taxicab_length());
    nearest(offset, travel).length() - a.orbit - b.orbit - rounding
}
