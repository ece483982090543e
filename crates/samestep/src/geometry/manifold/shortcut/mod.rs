//! The commonest poses of convex pairs, whose normal needs neither GJK nor EPA. On curves those take dozens
//! of steps. Each test here gives the true answer, or none.

mod cylinders;
mod faces;
mod features;

use self::cylinders::{crossed_rims, crossed_sides, on_side};
use self::faces::{over_face, over_hull};
pub(super) use self::features::between_features;
use crate::geometry::{Convex, Core, Separation, Taper};
use crate::math::{Mat3, Vec3};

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
        .or_else(|| crossed_rims(straight(a.core)?, straight(b.core)?, origin, axes.0[1]))
}

/// A cylinder that does not taper.
#[inline]
fn straight(core: Core) -> Option<Taper> {
    match core {
        Core::Cylinder(taper) if taper.bottom_radius == taper.top_radius => Some(taper),
        _ => None,
    }
}
