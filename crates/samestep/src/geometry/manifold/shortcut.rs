//! The commonest poses of convex pairs, whose normal needs no search.
//!
//! If one shape's lowest point over a face of the other lies inside that face, no axis parts them better
//! than the face's normal. That holds in overlap too, while the point is nearer to that face than to any
//! other. Likewise two cylinders whose axes cross well inside their ends meet along the common
//! perpendicular, and whatever is nearest to a cylinder's axis between its ends meets its side.

use super::feature::{furthest, largest_axis};
use crate::geometry::closest::beside_segment;
use crate::geometry::vec64::Vec64;
use crate::geometry::{Convex, Core, Separation, Taper};
use crate::math::{Mat3, Vec3, max, min};

/// Axes that cross at a smaller squared sine, about 2°, give no reliable perpendicular.
const CROSSING: f32 = 1e-3;
/// On a hull with more, another shape seldom lies over just one.
const FEW_FACES: usize = 12;

/// The signed distance of two sets, if it is plain. `b` has an `origin` and `axes` in the frame of `a`.
#[inline]
pub(super) fn separation(a: &Convex, b: &Convex, origin: Vec3, axes: &Mat3) -> Option<Separation> {
    if let found @ Some(_) = over_face(a.core, b, origin, axes) {
        return found;
    }
    let back = Mat3(Vec3::AXES.map(|axis| axes.transposed_mul(axis)));
    let from_b = |found: Separation| Separation {
        distance: found.distance,
        normal: *axes * -found.normal,
        point_a: *axes * found.point_b + origin,
        point_b: *axes * found.point_a + origin,
    };
    over_face(b.core, a, back * -origin, &back)
        .map(from_b)
        .or_else(|| over_hull(a.core, b, origin, axes))
        .or_else(|| crossed_sides(straight(a.core)?, straight(b.core)?, origin, axes.0[1]))
        .or_else(|| on_side(a, straight(b.core)?, origin, axes.0[1]))
        .or_else(|| on_side(b, straight(a.core)?, back * -origin, back.0[1]).map(from_b))
}

/// A cylinder that does not taper.
#[inline]
fn straight(core: Core) -> Option<Taper> {
    match core {
        Core::Cylinder(taper) if taper.bottom_radius == taper.top_radius => Some(taper),
        _ => None,
    }
}

/// Tries the face of a box, or the cap of a cylinder, that the `other` is furthest over.
#[inline]
fn over_face(core: Core, other: &Convex, origin: Vec3, axes: &Mat3) -> Option<Separation> {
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
fn over_hull(core: Core, other: &Convex, origin: Vec3, axes: &Mat3) -> Option<Separation> {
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

/// Tries the side of a cylinder that lies at `origin`, along `axis`.
#[inline(never)]
fn on_side(other: &Convex, cylinder: Taper, origin: Vec3, axis: Vec3) -> Option<Separation> {
    let (middle, half) = (Vec64::from(origin), Vec64::from(axis) * cylinder.half_height.into());
    let [on_axis, on_core] = beside_segment([middle - half, middle + half], &other.core)?;
    let (width, along) = ((on_axis - on_core).length(), (on_axis - middle).length() as f32);
    let normal = ((on_axis - on_core) * (1.0 / width)).to_f32();
    let distance = (width - f64::from(cylinder.top_radius) - f64::from(other.radius)) as f32;
    let point_a = on_core.to_f32() + normal * other.radius;
    let point_b = point_a + normal * distance;
    // Near the axis, the normal would be mostly rounding.
    let inset = min(cylinder.half_height - along, 0.5 * cylinder.top_radius);
    (inset >= -distance).then_some(Separation { distance, normal, point_a, point_b })
}

/// The second cylinder lies at `origin`, along `axis`.
#[inline]
fn crossed_sides(a: Taper, b: Taper, origin: Vec3, axis: Vec3) -> Option<Separation> {
    let across = Vec3::Y.cross(axis);
    let squared = across.length_squared();
    if squared < CROSSING {
        return None;
    }
    let along = |other: Vec3| origin.cross(other).dot(across) / squared;
    let (along_a, along_b) = (along(axis), along(Vec3::Y));
    let normal = across * (if across.dot(origin) < 0.0 { -1.0 } else { 1.0 } / squared.sqrt());
    let distance = normal.dot(origin) - a.top_radius - b.top_radius;
    let inset = min(a.half_height - along_a.abs(), b.half_height - along_b.abs());
    let point_a = Vec3::Y * along_a + normal * a.top_radius;
    let point_b = point_a + normal * distance;
    (min(inset, min(a.top_radius, b.top_radius)) >= max(-distance, 0.0)).then_some(Separation {
        distance,
        normal,
        point_a,
        point_b,
    })
}
