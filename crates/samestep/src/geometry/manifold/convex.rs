//! The contact patch between any two convex shapes, from their support functions.
//!
//! Along a unit axis `n` from `A` to `B`, the shapes' separation is
//!
//! ```text
//! s(n) = (support_B(-n) - support_A(n)) · n
//! ```
//!
//! and the contact normal is the `n` with the greatest `s`. Unless `shortcut` knows it, GJK finds it
//! while the cores are apart, and EPA once they overlap.
//!
//! That normal wobbles with rounding where two faces rest on each other. So a facing face's own
//! normal is preferred if it separates within the bias of the best, and clipping along it finds a
//! point that is as deep. If clipping misses the deepest point, as it does between curves or
//! crossed edges, the closest point (the witness) is added.

use super::clip::Clipper;
use super::epa::Polytope;
use super::feature::SupportFeature;
use super::id::FeatureId;
use super::{ManifoldPoint, Margin, Slop, shortcut};
use crate::geometry::{Bounds, Convex, Core, Separation, Simplex, distance_until};
use crate::math::{Mat3, Pose, Vec3, max, min};

/// Cores closer than this share of the slop give no reliable direction.
const MIN_CORE_GAP: f32 = 0.02;
/// A search ends within this share of the slop. On a curve it would go on, for digits that nothing feels.
const TOLERANCE: f32 = 1e-3;
/// The id of the closest point where it is no corner of the overlap.
const WITNESS: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Scratch {
    pub features: [SupportFeature; 2],
    pub clipper: Clipper,
    polytope: Polytope,
}

/// Describes the points in the clipper.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub normal: Vec3,
    pub separation: f32,
}

/// Two convex shapes, in the frame of the first.
pub(super) struct ConvexPair<'a> {
    a: Convex<'a>,
    b: Convex<'a>,
    b_in_a: Pose,
    axes: Mat3,
    slop: Slop,
}

impl<'a> ConvexPair<'a> {
    #[inline]
    pub fn new(a: Convex<'a>, b: Convex<'a>, b_in_a: Pose, slop: Slop) -> Self {
        Self { a, b, b_in_a, axes: b_in_a.rotation.into(), slop }
    }

    /// Fills the clipper with the patch, unless the shapes keep outside a margin.
    pub fn collide(&self, directed: Margin, scratch: &mut Scratch) -> Option<Patch> {
        let margin = directed.widest();
        if let Core::Plane(height) = self.a.core {
            return self.collide_plane(height, margin, scratch);
        }
        let (mut simplex, tolerance) = (Simplex::default(), TOLERANCE * self.slop.0);
        let known = shortcut::separation(&self.a, &self.b, self.b_in_a.position, &self.axes);
        let known = known.or_else(|| self.as_before(directed.last_normal?, &mut scratch.features));
        let closest = known.unwrap_or_else(|| {
            let is_enough = |it: Bounds| {
                directed.is_missed(it.least, it.normal) || it.most - it.least < tolerance
            };
            distance_until(&self.a, &self.b, self.b_in_a, &mut simplex, &is_enough)
        });
        if directed.is_missed(closest.distance, closest.normal) {
            return None;
        }
        let core_gap = closest.distance + self.a.radius + self.b.radius;
        let has_points = known.is_some() || core_gap > MIN_CORE_GAP * self.slop.0;
        let patch = if has_points {
            Patch { normal: closest.normal, separation: closest.distance }
        } else {
            let pair = (&self.a, &self.b, self.b_in_a);
            let normal = scratch.polytope.penetration_normal(pair, &simplex, tolerance);
            Patch { normal, separation: min(self.separation(normal), margin) }
        };

        let is_exact = has_points && matches!(self.b.core, Core::Point(_));
        if is_exact {
            scratch.clipper.clear();
        } else if let Some(patch) = self.clip_on_best(patch, margin, scratch) {
            return Some(patch);
        }
        if scratch.clipper.least > min(patch.separation + self.slop.depth(), margin) {
            let Patch { normal, separation } = patch;
            let closest = if has_points { closest } else { self.deepest_points(patch) };
            // An error in the normal moves a point on a wide curve a long way.
            let position = if curve_radius(&self.a) < curve_radius(&self.b) {
                closest.point_a + normal * (0.5 * separation)
            } else {
                closest.point_b - normal * (0.5 * separation)
            };
            scratch.clipper.add(ManifoldPoint { position, separation, id: WITNESS }, normal);
        }
        Some(patch)
    }

    /// How two polyhedra lie apart, if it is still by the features that face each other along the `last` normal.
    fn as_before(&self, last: Vec3, features: &mut [SupportFeature; 2]) -> Option<Separation> {
        let is_flat = |it: &Convex| matches!(it.core, Core::Hull(_) | Core::Cuboid(_));
        (is_flat(&self.a) && is_flat(&self.b)).then(|| self.set_features(last, features))?;
        let supports = |normal: Vec3| [self.a.support(normal), self.support_b(-normal)];
        shortcut::between_features(features, last, self.slop, supports)
    }

    /// Fills the clipper with the overlap of the features that face each other along a normal.
    #[inline]
    pub fn clip(&self, patch: Patch, scratch: &mut Scratch) {
        self.set_features(patch.normal, &mut scratch.features);
        self.clip_features(patch, scratch);
    }

    /// The same once those features are set.
    #[inline]
    fn clip_features(&self, Patch { normal, separation }: Patch, scratch: &mut Scratch) {
        let [a, b] = &scratch.features;
        scratch.clipper.clip(a, b, normal, self.slop);
        scratch.clipper.clamp_separations(separation);
    }

    /// Clips along the `best` normal, unless that of a face does nearly as well. It then returns that
    /// face's patch.
    fn clip_on_best(&self, best: Patch, margin: f32, scratch: &mut Scratch) -> Option<Patch> {
        self.set_features(best.normal, &mut scratch.features);
        let [a, b] = &scratch.features;
        let normals = [a.is_face().then_some(a.normal), b.is_face().then_some(-b.normal)];
        let (bias, mut are_set) = (self.slop.bias(), true);
        for normal in normals.into_iter().flatten() {
            let is_best = normal == best.normal;
            let separation = if is_best { best.separation } else { self.separation(normal) };
            if separation >= best.separation - bias {
                if !(is_best && are_set) {
                    self.set_features(normal, &mut scratch.features);
                }
                self.clip_features(Patch { normal, separation }, scratch);
                let separation = scratch.clipper.least;
                if separation <= min(best.separation + bias, margin) {
                    return Some(Patch { normal, separation });
                }
                are_set = is_best;
            }
        }
        if !are_set {
            self.set_features(best.normal, &mut scratch.features);
        }
        self.clip_features(best, scratch);
        None
    }

    fn collide_plane(&self, height: f32, margin: f32, scratch: &mut Scratch) -> Option<Patch> {
        let separation = self.support_b(-Vec3::Y).y - height;
        if separation > margin + self.slop.0 {
            return None;
        }
        let Scratch { features: [_, feature], clipper, .. } = scratch;
        self.set_feature_b(Vec3::Y, feature);
        clipper.clear();
        for &corner in &feature.corners {
            let separation = corner.point.y - height;
            let position = corner.point - Vec3::Y * (0.5 * separation);
            let id = FeatureId::FACE.pair(FeatureId::corner(corner.index));
            clipper.add(ManifoldPoint { position, separation, id }, Vec3::Y);
        }
        Some(Patch { normal: Vec3::Y, separation })
    }

    /// The deepest points of overlapping shapes: the closest ones once they are pulled apart.
    fn deepest_points(&self, Patch { normal, separation }: Patch) -> Separation {
        let shift = normal * (self.slop.0 - separation);
        let pose = Pose { position: self.b_in_a.position + shift, ..self.b_in_a };
        let is_enough = |it: Bounds| it.most - it.least < TOLERANCE * self.slop.0;
        let closest = distance_until(&self.a, &self.b, pose, &mut Simplex::default(), &is_enough);
        Separation { point_b: closest.point_b - shift, ..closest }
    }

    #[inline]
    fn set_features(&self, normal: Vec3, [a, b]: &mut [SupportFeature; 2]) {
        a.set(&self.a, normal, self.slop);
        self.set_feature_b(normal, b);
    }

    #[inline]
    fn set_feature_b(&self, normal: Vec3, feature: &mut SupportFeature) {
        feature.set(&self.b, self.axes.transposed_mul(-normal), self.slop);
        feature.transform(&self.axes, self.b_in_a.position);
    }

    #[inline]
    fn support_b(&self, direction: Vec3) -> Vec3 {
        self.axes * self.b.support(self.axes.transposed_mul(direction)) + self.b_in_a.position
    }

    /// The gap between the shapes' shadows on an axis.
    #[inline]
    fn separation(&self, normal: Vec3) -> f32 {
        (self.support_b(-normal) - self.a.support(normal)).dot(normal)
    }
}

/// The radius of a shape's widest curve, or 0 for a polyhedron.
#[inline]
pub(super) fn curve_radius(convex: &Convex) -> f32 {
    match convex.core {
        Core::Cylinder(taper) | Core::Balls(taper) => {
            max(taper.bottom_radius, taper.top_radius) + convex.radius
        }
        _ => convex.radius,
    }
}
