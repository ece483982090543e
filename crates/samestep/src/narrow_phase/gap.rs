//! Lower bounds on the distance between two colliders, given where their bodies' centres of mass
//! are. There is none for a mesh.

use crate::broad_phase::{Proxy, nearest};
use crate::geometry::manifold::widest_gap;
use crate::geometry::{Bounds, Core, Segment, Simplex, distance_until};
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

/// The same as the bodies set out on some segments, and a lower bound on it as they end them. In between it keeps above
/// the lesser.
///
/// Seen from a body that has turned by s θ, a direction d is within ½ θ² s of d − s θ × d. A shape's extent is convex in
/// the direction, so along that line the gap keeps above its chord.
#[inline]
pub(crate) fn gaps_along(
    proxies: [&Proxy; 2],
    segments: &[Segment; 2],
    direction: Vec3,
) -> Option<[f32; 2]> {
    let [a, b] = segments;
    let now = direction.dot(b.start.position - a.start.position);
    let mut gaps = [now, now + direction.dot(b.travel - a.travel)];
    for (side, way) in [direction, -direction].into_iter().enumerate() {
        let (proxy, Segment { start, turn, .. }) = (proxies[side], segments[side]);
        let (convex, pose) =
            (proxy.shape.convex()?, proxy.pose(Pose { position: Vec3::ZERO, ..start }));
        for (gap, way) in gaps.iter_mut().zip([way, way - turn.cross(way)]) {
            *gap -= way.dot(pose.position) + convex.extent(pose.rotation.inverse() * way);
        }
        gaps[1] -= 0.5 * turn.length_squared() * proxy.orbit;
    }
    Some(gaps)
}

/// The width along a good direction, which it also returns. It gives up if they overlap.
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
