//! What bounds a shape from outside and from inside.

use super::convex::PLANE_REACH;
use super::{Convex, Core, Kind, Shape, Taper};
use crate::math::{Aabb, Mat3, Pose, Vec3, max, min};

/// A plane's inner radius, in metres: as large as any other shape's can be.
const PLANE_DEPTH: f32 = 1e6;
/// The most that is eroded from a shape, as a share of its inner radius, so that a solid core
/// always remains. A hull stores its form at this depth.
pub(super) const EROSION: f32 = 0.5;
/// A plane's box is cut only along axes within this cosine, 60°, of its normal. The cut divides by
/// the cosine, and a plane tilted further would fill the box anyway.
const DOMINANT_COSINE: f32 = 0.5;

impl Shape {
    /// The box around the shape at `pose`. It is tight, except for a turned mesh.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn bounds(&self, pose: Pose) -> Aabb {
        let axes = || Mat3::from(pose.rotation);
        let half_extents = match *self.kind() {
            Kind::Sphere { radius } => Vec3::splat(radius),
            Kind::Capsule { radius, half_height } => {
                axes().0[1].abs() * half_height + Vec3::splat(radius)
            }
            Kind::Cuboid { half_extents } => axes().abs() * half_extents,
            _ => return self.asymmetric_bounds(pose),
        };
        Aabb::around(pose.position, half_extents)
    }

    /// The same for the shapes whose origin need not be in the middle.
    #[inline(never)]
    fn asymmetric_bounds(&self, pose: Pose) -> Aabb {
        let axes = || Mat3::from(pose.rotation);
        let ends = |taper: Taper, spread: Vec3| {
            let up = axes().0[1] * taper.half_height;
            Aabb::around(pose.position - up, spread * taper.bottom_radius)
                .union(Aabb::around(pose.position + up, spread * taper.top_radius))
        };
        match *self.kind() {
            Kind::Sphere { .. } | Kind::Capsule { .. } | Kind::Cuboid { .. } => self.bounds(pose),
            Kind::Cylinder(taper) => {
                let [x, _, z] = axes().0;
                ends(taper, (x.scale(x) + z.scale(z)).map(f32::sqrt))
            }
            Kind::TaperedCapsule(taper) => ends(taper, Vec3::splat(1.0)),
            Kind::Hull(ref hull) => {
                let turned = hull.corners.bounds(&axes());
                Aabb { min: turned.min + pose.position, max: turned.max + pose.position }
            }
            Kind::Mesh(ref mesh) => mesh.bounds.placed(pose),
            Kind::Plane => plane_bounds(pose.position, axes().0[1]),
        }
    }

    /// The radius of a large ball inside the shape.
    #[inline]
    pub(crate) fn inner_radius(&self) -> f32 {
        self.inner_ball().1
    }

    /// The centre of that ball.
    #[inline]
    pub(crate) fn inner_center(&self) -> Vec3 {
        self.inner_ball().0
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        let on_axis = |(y, radius): (f64, f64)| (Vec3::new(0.0, y as f32, 0.0), radius as f32);
        match *self.kind() {
            Kind::Sphere { radius } | Kind::Capsule { radius, .. } => (Vec3::ZERO, radius),
            Kind::Cuboid { half_extents } => (Vec3::ZERO, half_extents.min_element()),
            Kind::Cylinder(taper) => on_axis(taper.ball_between_discs()),
            Kind::TaperedCapsule(taper) => on_axis(taper.wide_end()),
            Kind::Hull(ref hull) => (hull.center, hull.inner_radius),
            Kind::Mesh(ref mesh) => (mesh.bounds.center(), 0.0),
            Kind::Plane => (Vec3::new(0.0, -PLANE_DEPTH, 0.0), PLANE_DEPTH),
        }
    }

    /// An upper bound on the distance from a local point to any point of the shape.
    pub(crate) fn reach(&self, from: Vec3) -> f32 {
        let ends = |taper: Taper, reach: &dyn Fn(Vec3, f32) -> f32| {
            let up = Vec3::new(0.0, taper.half_height, 0.0);
            max(reach(from + up, taper.bottom_radius), reach(from - up, taper.top_radius))
        };
        match *self.kind() {
            Kind::Sphere { radius } => from.length() + radius,
            Kind::Capsule { radius, half_height } => {
                (from.abs() + Vec3::new(0.0, half_height, 0.0)).length() + radius
            }
            Kind::Cuboid { half_extents } => (from.abs() + half_extents).length(),
            Kind::Cylinder(taper) => ends(taper, &|offset, radius| {
                Vec3::new(Vec3 { y: 0.0, ..offset }.length() + radius, offset.y, 0.0).length()
            }),
            Kind::TaperedCapsule(taper) => ends(taper, &|offset, radius| offset.length() + radius),
            Kind::Hull(ref hull) if from == Vec3::ZERO => hull.reach,
            Kind::Hull(ref hull) => {
                hull.vertices.iter().map(|&v| (v - from).length_squared()).fold(0.0, max).sqrt()
            }
            Kind::Mesh(ref mesh) => {
                ((from - mesh.bounds.center()).abs() + mesh.bounds.half_extents()).length()
            }
            Kind::Plane => PLANE_REACH,
        }
    }

    /// The part of the reach that spin cannot move: the radius of a sphere or a capsule.
    #[inline]
    pub(crate) fn rounding(&self) -> f32 {
        match *self.kind() {
            Kind::Sphere { radius } | Kind::Capsule { radius, .. } => radius,
            _ => 0.0,
        }
    }

    /// What is left when half the inner radius is shaved off all round. `None` for a mesh.
    pub(crate) fn eroded(&self) -> Option<Convex<'_>> {
        self.eroded_by(EROSION * self.inner_radius())
    }

    /// What is left when `depth`, at most half the inner radius, is shaved off all round.
    pub(crate) fn eroded_by(&self, depth: f32) -> Option<Convex<'_>> {
        Some(match *self.kind() {
            Kind::Sphere { radius } | Kind::Capsule { radius, .. } => {
                Convex { radius: radius - depth, ..self.convex()? }
            }
            Kind::Cuboid { half_extents } => {
                Convex::sharp(Core::Cuboid(half_extents - Vec3::splat(depth)))
            }
            Kind::Cylinder(taper) => {
                let side = f64::from(depth) * (1.0 + taper.slope() * taper.slope()).sqrt();
                Convex::sharp(Core::Cylinder(taper.trimmed(depth.into(), side)))
            }
            Kind::TaperedCapsule(taper) => Convex::balls(taper.trimmed(0.0, depth.into())),
            Kind::Hull(ref hull) => {
                Convex::sharp(Core::Eroded(hull, depth / (EROSION * hull.inner_radius)))
            }
            Kind::Mesh(_) => return None,
            Kind::Plane => Convex::sharp(Core::Plane(-depth)),
        })
    }
}

/// All of space within reach, less the side that a nearly axis-aligned plane faces.
fn plane_bounds(position: Vec3, normal: Vec3) -> Aabb {
    let mut bounds = Aabb::around(Vec3::ZERO, Vec3::splat(PLANE_REACH));
    for axis in (0..3).filter(|&axis| normal[axis].abs() > DOMINANT_COSINE) {
        let tilt = normal[(axis + 1) % 3].abs() + normal[(axis + 2) % 3].abs();
        let rise = PLANE_REACH * tilt / normal[axis].abs();
        if normal[axis] > 0.0 {
            bounds.max[axis] = min(position[axis] + rise, PLANE_REACH);
        } else {
            bounds.min[axis] = max(position[axis] - rise, -PLANE_REACH);
        }
    }
    bounds
}
