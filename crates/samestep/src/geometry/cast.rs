//! Shape casts and overlap queries: a solid shape, moved in a straight line or held still, against
//! any other shape.
//!
//! A cast finds the time of impact by conservative advancement. The shape moves along a unit
//! direction `d` without turning, so time is measured in metres travelled. At `t`, a distance query
//! gives a gap and a separating axis `n` from the target to the shape. They cannot touch before the
//! shape has crossed that gap, so it is safe to step to
//!
//! ```text
//! t' = t + gap / (-n · d)
//! ```
//!
//! If `n · d ≥ 0` the axis separates them for ever, and the cast misses. The gap is a convex
//! function of `t` and this is Newton's method on it, so `t` approaches the root from below. Any
//! separating axis allows a step, so GJK stops at its first, and goes on from the same simplex.
//!
//! A shape at rest on a floor has a gap of about zero, and every cast from there would hit at once.
//! So a hit counts only if the shape eroded by `GRAZE_DEPTH` would hit too, at any distance. The
//! distance reported is still that of the whole shape.
//!
//! Sources: Mirtich, "Impulse-based dynamic simulation of rigid body systems", 1996; van den
//! Bergen, "Ray casting against general convex objects with application to continuous collision
//! detection", 2004.

use super::convex::PLANE_REACH;
use super::distance::separation;
use super::manifold::{Collector, collide};
use super::measure::EROSION;
use super::ray::NearestHit;
use super::vec64::{Frame, Vec64};
use super::{Convex, LocalHit, Mesh, Separation, Shape, Simplex};
use crate::math::{Pose, Vec3, max, min};

/// This much of a probe's skin, in metres, stops no cast and overlaps nothing. So a shape that
/// stands on a floor can be cast along it or away from it.
const GRAZE_DEPTH: f32 = 5e-5;
/// A cast has arrived at this gap, in metres. It is far less than `GRAZE_DEPTH`, so a shape that is
/// put where its cast ended only grazes.
const IMPACT_TOLERANCE: f32 = 4e-6;
/// The gap that each step aims for, in metres: within the tolerance, yet wide enough for a normal.
const TARGET_GAP: f32 = 0.5 * IMPACT_TOLERANCE;
/// A long step stops short by this share of the gap, about eight `f32` roundings, or its own error
/// could carry it into overlap.
const STEP_ROUNDING: f32 = 1e-6;
/// Each step is one of Newton's, so only a tangent to a curve takes more than a few.
const MAX_ITERATIONS: usize = 96;
/// How many triangles wait for their search at once.
const PUT_OFF: usize = 8;

/// What a triangle's plane tells of a cast.
enum AtPlane {
    Misses,
    Lands(LocalHit),
    Unsure(Approach),
}

/// A triangle that needs a search.
#[derive(Clone, Copy, Default)]
struct Approach {
    corners: [Vec3; 3],
    /// How far the probe can safely go, and where it reaches the plane.
    from: f64,
    least: f32,
}

/// The shape that a query casts or overlaps.
pub(crate) struct Probe<'a> {
    shape: &'a Shape,
    convex: Convex<'a>,
    /// The probe less `GRAZE_DEPTH`. Only what this meets is more than a graze.
    eroded: Convex<'a>,
}

impl<'a> Probe<'a> {
    /// `None` for a mesh or a plane.
    pub fn new(shape: &'a Shape) -> Option<Self> {
        let convex = shape.convex().filter(|_| shape.is_solid())?;
        let eroded = shape.eroded_by(min(GRAZE_DEPTH, EROSION * shape.inner_radius()))?;
        Some(Self { shape, convex, eroded })
    }

    /// Whether the probe, at `pose` in the target's frame, reaches into the target.
    pub fn overlaps(&self, target: &Shape, pose: Pose) -> bool {
        let frame = Frame::new(pose);
        let meets = |piece: Convex| within(&piece, &self.eroded, &frame, 0.0).distance <= 0.0;
        let Some(mesh) = target.as_mesh() else { return target.convex().is_some_and(meets) };
        let mut found = false;
        mesh.for_each_triangle(&self.shape.bounds(pose), |_, corners| {
            found = found || meets(Convex::triangle(corners));
        });
        found
    }

    /// Reports each piece of the target within `reach` of the probe, in the target's frame.
    pub fn gaps(&self, target: &Shape, pose: Pose, reach: f32, mut found: impl FnMut(LocalHit)) {
        let (frame, mut overlaps) = (Frame::new(pose), false);
        let mut measure = |piece: Convex, triangle| {
            let Separation { distance, normal, point_a: point, .. } =
                within(&piece, &self.convex, &frame, reach);
            overlaps |= distance <= 0.0;
            if 0.0 < distance && distance <= reach {
                found(LocalHit { distance, point, normal, triangle });
            }
        };
        if let Some(mesh) = target.as_mesh() {
            let region = self.shape.bounds(pose).padded(reach);
            mesh.for_each_triangle(&region, |index, corners| {
                measure(Convex::triangle(corners), Some(index))
            });
        } else if let Some(convex) = target.convex() {
            measure(convex, None);
        }
        if !overlaps {
            return;
        }
        // Only the contact tests know how deep an overlap is.
        let mut collector = Collector::default();
        collide(target, Pose::IDENTITY, self.shape, pose, GRAZE_DEPTH, &mut collector);
        for manifold in collector.manifolds() {
            let points = manifold.points().iter();
            let Some(deepest) = points.min_by(|a, b| a.separation.total_cmp(&b.separation)) else {
                continue;
            };
            found(LocalHit {
                distance: min(deepest.separation, 0.0),
                point: deepest.position - manifold.normal * (0.5 * deepest.separation),
                normal: manifold.normal,
                triangle: target.as_mesh().map(|_| manifold.triangle),
            });
        }
    }

    /// Where the probe first touches the target on its way along a unit `direction`. Everything is
    /// in the target's frame.
    pub fn cast(
        &self,
        target: &Shape,
        pose: Pose,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<LocalHit> {
        let frame = Frame::new(pose);
        match target.as_mesh() {
            Some(mesh) => self.cast_mesh(mesh, pose, (&frame, direction), max_distance),
            None => self.cast_convex(&target.convex()?, (&frame, direction), 0.0, max_distance),
        }
    }

    /// Triangles that need a search are put off. By then the probe has mostly landed on another, which
    /// rules them out or cuts their search short.
    fn cast_mesh(
        &self,
        mesh: &Mesh,
        pose: Pose,
        way: (&Frame, Vec3),
        max_distance: f32,
    ) -> Option<LocalHit> {
        let search = |put_off: &[(u32, Approach)], nearest: &mut NearestHit| {
            for &(index, Approach { corners, from, least }) in put_off {
                if least <= nearest.limit
                    && let Some(hit) =
                        self.cast_convex(&Convex::triangle(corners), way, from, nearest.limit)
                {
                    nearest.offer(index, LocalHit { distance: max(least, hit.distance), ..hit });
                }
            }
        };
        let start = self.shape.bounds(pose).padded(IMPACT_TOLERANCE);
        let (mut put_off, mut count) = ([(0, Approach::default()); PUT_OFF], 0);
        let mut nearest = NearestHit::within(max_distance);
        mesh.cast(start, way.1, max_distance, &mut |index, corners| {
            match self.cast_plane(corners, way, nearest.limit) {
                AtPlane::Lands(hit) => nearest.offer(index, hit),
                AtPlane::Unsure(approach) => {
                    (put_off[count], count) = ((index, approach), count + 1)
                }
                AtPlane::Misses => {}
            }
            if count == PUT_OFF {
                search(&put_off[..std::mem::take(&mut count)], &mut nearest);
            }
            nearest.limit
        });
        search(&put_off[..count], &mut nearest);
        nearest.hit
    }

    /// A triangle's own plane is the first axis to try. That rules most out, and most that are hit are hit
    /// there, by the probe's *foot*: its lowest point over the plane. The rest need a search.
    #[inline]
    fn cast_plane(
        &self,
        corners: [Vec3; 3],
        (frame, direction): (&Frame, Vec3),
        limit: f32,
    ) -> AtPlane {
        let ([a, b, c], direction) = (corners.map(Vec64::from), Vec64::from(direction));
        let front = (b - a).cross(c - a).unit();
        let center = frame.transform_point(self.shape.inner_center().into());
        let normal = if front.dot(center - a) < 0.0 { -front } else { front };
        let (down, closing) = (frame.inverse_rotate(-normal), -normal.dot(direction));
        let foot = |convex: &Convex| {
            frame.transform_point(convex.core.precise_support(down)) - normal * convex.radius.into()
        };
        let own_foot = foot(&self.convex);
        let gap = normal.dot(own_foot - a);
        if gap <= IMPACT_TOLERANCE.into() {
            return AtPlane::Unsure(Approach { corners, from: 0.0, least: 0.0 });
        }
        let distance = gap / closing;
        if closing <= 0.0 || distance as f32 > min(limit, PLANE_REACH) {
            return AtPlane::Misses;
        }
        let lands = |foot: Vec64| {
            let point = foot + direction * (normal.dot(foot - a) / closing);
            [(a, b), (b, c), (c, a)]
                .iter()
                .all(|&(p, q)| (q - p).cross(point - p).dot(front) >= 0.0)
        };
        if lands(own_foot) && lands(foot(&self.eroded)) {
            let (point, normal) = ((own_foot + direction * distance).to_f32(), normal.to_f32());
            return AtPlane::Lands(LocalHit {
                distance: distance as f32,
                point,
                normal,
                triangle: None,
            });
        }
        AtPlane::Unsure(Approach {
            corners,
            from: step(gap as f32, closing),
            least: distance as f32,
        })
    }

    /// It is known not to touch before it has gone `from` metres.
    fn cast_convex(
        &self,
        piece: &Convex,
        way @ (frame, direction): (&Frame, Vec3),
        from: f64,
        limit: f32,
    ) -> Option<LocalHit> {
        let simplex = &mut Simplex::default();
        let (distance, gap) = advance((piece, &self.convex), way, (from, limit), simplex)?;
        // The eroded probe cannot hit sooner, and its nearest points are just behind these.
        let share = GRAZE_DEPTH / max(GRAZE_DEPTH, EROSION * self.shape.inner_radius());
        simplex.shrink(self.shape.inner_center().into(), share.into());
        let from = f64::from(distance * (1.0 - STEP_ROUNDING));
        let (_, eroded_gap) = advance((piece, &self.eroded), way, (from, f32::MAX), simplex)?;
        let (point, normal) = match gap.or(eroded_gap) {
            Some(gap) => (gap.point_a, gap.normal),
            None => (within(piece, &self.convex, frame, f32::MAX).point_a, -direction),
        };
        Some(LocalHit { distance, point, normal, triangle: None })
    }
}

/// The separation of two sets, which is only exact up to `reach`.
fn within(a: &Convex, b: &Convex, frame: &Frame, reach: f32) -> Separation {
    separation(a, b, frame, &mut Simplex::default(), &|bounds| bounds.least > reach)
}

/// Moves `b` up to the plane that parts it from `a`, again and again. Returns how far it got, and
/// the last gap, of which there is none if they overlap from the start.
fn advance(
    (a, b): (&Convex, &Convex),
    (start, direction): (&Frame, Vec3),
    (from, limit): (f64, f32),
    simplex: &mut Simplex,
) -> Option<(f32, Option<Separation>)> {
    let (mut frame, mut travelled, mut time_of_impact, mut last) = (*start, from, from, None);
    for _ in 0..MAX_ITERATIONS {
        frame.origin = start.origin + Vec64::from(direction) * travelled;
        let gap = separation(a, b, &frame, simplex, &|bounds| bounds.least > IMPACT_TOLERANCE);
        if gap.distance <= 0.0 {
            break;
        }
        let closing = -f64::from(gap.normal.dot(direction));
        if closing <= 0.0 {
            return None;
        }
        last = Some(gap);
        // The plane is crossed no later than the shape is touched.
        time_of_impact = travelled + f64::from(gap.distance) / closing;
        if gap.distance <= IMPACT_TOLERANCE {
            break;
        }
        travelled += step(gap.distance, closing);
        if travelled as f32 > min(limit, PLANE_REACH) {
            return None;
        }
    }
    (time_of_impact as f32 <= limit).then_some((time_of_impact as f32, last))
}

/// How far it is safe to go across a gap that closes by so much in each metre.
fn step(gap: f32, closing: f64) -> f64 {
    f64::from(gap - max(TARGET_GAP, STEP_ROUNDING * gap)) / closing
}
