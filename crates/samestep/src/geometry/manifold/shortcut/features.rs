//! Two polyhedra that touch as they did in the last step: a corner over a face, or two edges that cross.
//!
//! The features that face each other along the last normal give an axis, and a point on each. No axis overstates
//! the distance and no two points understate it, so if they agree both are right. An overlap must be shallow, and
//! well inside the features, or another way out might be shorter.

use crate::geometry::Separation;
use crate::geometry::manifold::feature::SupportFeature;
use crate::geometry::manifold::{SHALLOW_SLOPS, Slop};
use crate::math::{Vec3, max, min};

/// A face is only tried within this cosine, 5°, of the last normal.
const STEADY_COSINE: f32 = 0.996;
/// In slops: how far the two may disagree.
const AGREED: f32 = 0.02;
/// How many times its depth an overlap must lie from the borders of the features.
const INSET: f32 = 2.0;

/// `supports` gives the furthest point of each towards the other, for a normal from the first to the second.
#[inline]
pub(in crate::geometry::manifold) fn between_features(
    [a, b]: &[SupportFeature; 2],
    last: Vec3,
    slop: Slop,
    supports: impl Fn(Vec3) -> [Vec3; 2],
) -> Option<Separation> {
    let inset = |distance: f32| max(-INSET * distance, 0.0);
    let over_face = || {
        let facing = |it: &SupportFeature, way| if it.is_face() { it.normal.dot(way) } else { 0.0 };
        let (on_a, on_b) = (facing(a, last), facing(b, -last));
        (max(on_a, on_b) > STEADY_COSINE).then_some(())?;
        let (face, normal) = if on_a >= on_b { (a, a.normal) } else { (b, -b.normal) };
        let [front, back] = supports(normal);
        let distance = normal.dot(back - front);
        let point_a = if on_a >= on_b { back - normal * distance } else { front };
        let is_inside = face.edges().all(|(from, to)| {
            let edge = to.point - from.point;
            edge.cross(point_a - from.point).dot(face.normal) >= inset(distance) * edge.length()
        });
        is_inside.then_some((distance, normal, point_a))
    };
    let crossed = || {
        let [from_a, to_a] = a.level_edge(last).map(|corner| corner.point);
        let [from_b, to_b] = b.level_edge(-last).map(|corner| corner.point);
        let (along_a, along_b, offset) = (to_a - from_a, to_b - from_b, from_b - from_a);
        let across = along_a.cross(along_b);
        let share = |other: Vec3| offset.cross(other).dot(across) / across.length_squared();
        let (s, t) = (share(along_b), share(along_a));
        ((0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t)).then_some(())?;
        let normal = (across * across.dot(last).signum()).normalized()?;
        let [front, back] = supports(normal);
        let distance = normal.dot(back - front);
        let agrees = normal.dot(offset) - distance <= AGREED * slop.0;
        let room = min(min(s, 1.0 - s) * along_a.length(), min(t, 1.0 - t) * along_b.length());
        (agrees && room >= inset(distance)).then_some((distance, normal, from_a + along_a * s))
    };
    let (distance, normal, point_a) = over_face().or_else(crossed)?;
    let point_b = point_a + normal * distance;
    (distance > -SHALLOW_SLOPS * slop.0).then_some(Separation {
        distance,
        normal,
        point_a,
        point_b,
    })
}
