//! A shape over a face.
//!
//! If its lowest point over the face lies inside that face, no axis parts them better than the face's normal.
//! That holds in overlap too, while the point is nearer to that face than to any other.

use super::straight;
use crate::geometry::manifold::feature::{furthest, largest_axis};
use crate::geometry::{Convex, Core, Separation};
use crate::math::{Mat3, Vec3, max, min};

/// On a hull with more, another shape seldom lies over just one.
const FEW_FACES: usize = 12;

/// Tries the face of a box, or the cap of a cylinder, that the `other` is furthest over.
#[inline]
pub(super) fn over_face(
    core: Core,
    other: &Convex,
    origin: Vec3,
    axes: &Mat3,
) -> Option<Separation> {
    let half = match core {
        Core::Cuboid(half) => half,
        _ => straight(core).map(|it| Vec3::new(it.top_radius, it.half_height, it.top_radius))?,
    };
    let is_box = matches!(core, Core::Cuboid(_));
    let middle = *axes * other.core.middle() + origin;
    let axis = if is_box { largest_axis(middle.abs() - half) } else { 1 };
    let normal = Vec3::AXES[axis] * if middle[axis] < 0.0 { -1.0 } else { 1.0 };
    let point_b = *axes * other.support(axes.transposed_mul(-normal)) + origin;
    let distance = normal.dot(point_b) - half[axis];
    let inset = if is_box {
        let inside = half - point_b.abs();
        min(inside[(axis + 1) % 3], inside[(axis + 2) % 3])
    } else {
        half.x - Vec3 { y: 0.0, ..point_b }.length()
    };
    let point_a = point_b - normal * distance;
    (min(inset, half[axis]) >= max(-distance, 0.0)).then_some(Separation {
        distance,
        normal,
        point_a,
        point_b,
    })
}

/// The same for a hull with so few faces that it may be a ramp or a wall.
#[inline(never)]
pub(super) fn over_hull(
    core: Core,
    other: &Convex,
    origin: Vec3,
    axes: &Mat3,
) -> Option<Separation> {
    let Core::Hull(hull) = core else { return None };
    let faces = Some(&hull.faces[..]).filter(|faces| faces.len() <= FEW_FACES)?;
    let heights = |point: Vec3| faces.iter().map(move |face| face.normal.dot(point) - face.offset);
    let place = furthest(heights(*axes * other.core.middle() + origin));
    let normal = faces[place].normal;
    let point_b = *axes * other.support(axes.transposed_mul(-normal)) + origin;
    let distance = normal.dot(point_b) - faces[place].offset;
    let point_a = point_b - normal * distance;
    let mut others = heights(if distance > 0.0 { point_a } else { point_b }).enumerate();
    let is_inside = others.all(|(other, height)| other == place || height <= min(distance, 0.0));
    is_inside.then_some(Separation { distance, normal, point_a, point_b })
}
