//! A cylinder's side and rims.
//!
//! Whatever is nearest to its axis between the ends meets its side. Two axes that cross, or two rims, meet
//! along their common perpendicular.

use crate::geometry::closest::beside_segment;
use crate::geometry::vec64::Vec64;
use crate::geometry::{Convex, Separation, Taper};
use crate::math::{Vec3, both, max, min};

/// Lines that cross at a smaller squared sine, about 2°, give no reliable perpendicular.
const CROSSING: f32 = 1e-3;
/// Under this one they are parallel, to within a few roundings.
const PARALLEL: f32 = 1e-12;
/// The search along two rims ends once a step is under this share of their radius, or after so many.
const RIM_TOLERANCE: f32 = 1e-4;
const RIM_STEPS: usize = 6;
/// Rims that overlap by more than this share of their size might part more easily another way.
const SHALLOW: f32 = 0.25;

/// Tries the side of a cylinder that lies at `origin`, along `axis`.
#[inline(never)]
pub(super) fn on_side(
    other: &Convex,
    cylinder: Taper,
    origin: Vec3,
    axis: Vec3,
) -> Option<Separation> {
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

/// Likewise the sides of two cylinders. The first stands at the origin.
#[inline]
pub(super) fn crossed_sides(a: Taper, b: Taper, origin: Vec3, axis: Vec3) -> Option<Separation> {
    let across = Vec3::Y.cross(axis);
    let squared = across.length_squared();
    if squared < CROSSING {
        return (squared < PARALLEL).then(|| parallel_sides(a, b, origin))?;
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

/// The same where the axes are parallel. EPA would find all its points on a few lines, and give up.
fn parallel_sides(a: Taper, b: Taper, origin: Vec3) -> Option<Separation> {
    let aside = Vec3 { y: 0.0, ..origin };
    let (normal, distance) = (aside.normalized()?, aside.length() - a.top_radius - b.top_radius);
    let low = max(-a.half_height, origin.y - b.half_height);
    let high = min(a.half_height, origin.y + b.half_height);
    let point_a = Vec3 { y: 0.5 * (low + high), ..normal * a.top_radius };
    let point_b = point_a + normal * distance;
    (high - low >= max(-distance, 0.0)).then_some(Separation { distance, normal, point_a, point_b })
}

/// The same for the rims that face each other. Each step goes to where their tangents pass closest.
#[inline(never)]
pub(super) fn crossed_rims(a: Taper, b: Taper, origin: Vec3, axis: Vec3) -> Option<Separation> {
    let caps = [Vec3::Y * 1.0_f32.copysign(origin.y), axis * 1.0_f32.copysign(-origin.dot(axis))];
    let centers = [caps[0] * a.half_height, origin + caps[1] * b.half_height];
    let (radii, radius) = ([a.top_radius, b.top_radius], min(a.top_radius, b.top_radius));
    let mut aims = [centers[1], centers[0]];
    for _ in 0..RIM_STEPS {
        let spoke = |side: usize| (aims[side] - centers[side]).reject_from(caps[side]).normalized();
        let spokes = [spoke(0)?, spoke(1)?];
        let [point_a, point_b] = both(|side| centers[side] + spokes[side] * radii[side]);
        let [along_a, along_b] = both(|side| caps[side].cross(spokes[side]));
        let (across, offset) = (along_a.cross(along_b), point_b - point_a);
        let squared = Some(across.length_squared()).filter(|&it| it >= CROSSING)?;
        let steps = [along_b, along_a].map(|other| offset.cross(other).dot(across) / squared);
        aims = [point_a + along_a * steps[0], point_b + along_b * steps[1]];
        if steps[0].abs() + steps[1].abs() < RIM_TOLERANCE * radius {
            let normal = across * (1.0_f32.copysign(across.dot(origin)) / squared.sqrt());
            let faces =
                |side: usize, way: Vec3| min(way.dot(caps[side]), way.dot(spokes[side])) >= 0.0;
            let (distance, size) =
                (offset.dot(normal), min(radius, min(a.half_height, b.half_height)));
            let holds =
                faces(0, normal) && faces(1, -normal) && -distance <= SHALLOW * squared * size;
            return holds.then_some(Separation { distance, normal, point_a, point_b });
        }
    }
    None
}
