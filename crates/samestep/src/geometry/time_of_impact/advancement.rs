//! Conservative advancement (Brian Mirtich's): step ahead by the gap over the fastest that it can
//! close, which can never step past a hit.

use super::Relative;
use crate::geometry::manifold::widest_gap;
use crate::geometry::{Bounds, Convex, Core, Separation, Shape, Simplex, distance_until};
use crate::math::{Mat3, Pose, Quat, Vec3, max, min};

/// Running out counts as a hit. It takes a thin, fast-spinning shape that skims another.
const MAX_ITERATIONS: usize = 256;
/// A hit is this many times the target gap, or nearer.
pub(super) const ARRIVED: f32 = 1.25;
/// A step is taken once the gap is known to this share: a search for the rest costs more than a step.
const KNOWN: f32 = 0.8;
/// The share of a height that rounding leaves sure.
const SURE_HEIGHT: f32 = 0.995;

/// A stretch of a body's path over which its velocities are constant.
#[derive(Clone, Copy, Default)]
pub(crate) struct Segment {
    /// Of the centre of mass.
    pub start: Pose,
    pub travel: Vec3,
    /// A rotation vector.
    pub turn: Vec3,
}

impl Segment {
    #[inline]
    pub fn at(&self, time: f32) -> Pose {
        let rotation = Quat::from_rotation_vector(self.turn * time) * self.start.rotation;
        Pose { position: self.start.position + self.travel * time, rotation }
    }
}

/// A collider, and what a sweep needs to know of the body that carries it.
#[derive(Clone, Copy)]
pub(crate) struct SweptShape<'a> {
    pub shape: &'a Shape,
    /// In the body's frame, but from its centre of mass.
    pub from_center: Pose,
    /// The radius of a ball that fits inside, or infinity for a mesh or a plane.
    pub thickness: f32,
    /// The distance from the centre of mass to the body's furthest point.
    pub extent: f32,
    /// The same less any rounding, since a turn does not move a ball's surface.
    pub spin_reach: f32,
    /// From the centre of mass to the collider's own centre, in the body's frame.
    pub arm: Vec3,
    /// As `extent` and `spin_reach`, but of the collider alone and from that centre.
    pub own_extent: f32,
    pub own_spin_reach: f32,
}

/// A convex set on a segment.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    pub convex: Convex<'a>,
    pub from_center: Pose,
    pub segment: Segment,
    /// The furthest that any point that matters lies from the axis of the turn.
    pub radius: f32,
    /// The furthest that any point of its core lies from the centre of mass.
    pub reach: f32,
    /// Another bound on how far the turn moves the surface. It ignores spin about an axis of
    /// symmetry, so that a wheel is cheap to sweep.
    pub wobble: f32,
    pub is_still: bool,
}

impl<'a> Mover<'a> {
    /// No point further than `within` from the centre of mass can be hit.
    pub fn new(swept: SweptShape<'a>, mut segment: Segment, within: f32) -> Self {
        let convex = swept.shape.convex();
        let is_ball = matches!(convex, Some(Convex { core: Core::Point(_), .. }));
        if is_ball && swept.from_center.position == Vec3::ZERO {
            segment.turn = Vec3::ZERO;
        }
        let convex = convex.unwrap_or(Convex::point(Vec3::ZERO));
        let mut mover = Self {
            convex,
            from_center: swept.from_center,
            segment,
            radius: min(swept.spin_reach, within),
            reach: swept.spin_reach,
            wobble: f32::MAX,
            is_still: segment.travel == Vec3::ZERO && segment.turn == Vec3::ZERO,
        };
        if mover.is_still {
            return mover;
        }
        let Some(axis) = (segment.start.rotation.inverse() * segment.turn).normalized() else {
            return mover;
        };
        let off_axis = |v: Vec3| axis.cross(v).length();
        let (own, origin) =
            (Mat3::from(swept.from_center.rotation).0, off_axis(swept.from_center.position));
        match convex.core {
            Core::Cuboid(half) => {
                let corner = half.x * off_axis(own[0])
                    + half.y * off_axis(own[1])
                    + half.z * off_axis(own[2]);
                mover.radius = min(mover.radius, origin + corner);
            }
            Core::Segment(_) | Core::Cylinder(_) | Core::Balls(_) => {
                let length = swept.shape.reach(Vec3::ZERO) - convex.radius;
                mover.wobble = segment.turn.length() * (origin + off_axis(own[1]) * length);
            }
            _ => {}
        }
        mover
    }

    /// The same mover, down to one point of its own.
    pub fn shrunk_to(self, point: Vec3) -> Self {
        let radius = (self.from_center * point).length();
        Self { convex: Convex::point(point), radius, reach: radius, wobble: f32::MAX, ..self }
    }

    #[inline]
    pub fn pose(&self, time: f32) -> Pose {
        let is_still = time == 0.0 || self.is_still;
        (if is_still { self.segment.start } else { self.segment.at(time) }) * self.from_center
    }

    /// How far a point's arc can stray from the line between its ends.
    pub fn bulge(&self) -> f32 {
        self.radius * min(0.125 * self.segment.turn.length_squared(), 2.0)
    }

    /// How far spin can push its front ahead along a direction, if that is already at a `height` over the centre.
    /// Only a point that is as high can, and the higher one is, the less of its motion goes that way.
    #[inline]
    fn spin_travel_along(&self, direction: Vec3, height: f32) -> f32 {
        let height = max(SURE_HEIGHT * (height - self.convex.radius), 0.0);
        let arm =
            min(max(self.reach * self.reach - height * height, 0.0), self.radius * self.radius);
        min((self.segment.turn.cross(direction).length_squared() * arm).sqrt(), self.wobble)
    }
}

/// The empty slab between two movers.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    pub width: f32,
    /// From the first to the second.
    normal: Vec3,
    /// Lower bounds on how far each reaches towards the other from its centre of mass.
    heights: [f32; 2],
}

/// Two movers, and how the second moves against the first.
pub(super) struct Approach<'a> {
    pub a: &'a Mover<'a>,
    pub b: &'a Mover<'a>,
    pub relative: Option<&'a Relative>,
}

impl Approach<'_> {
    /// The most that the gap across `normal`, from `a` to `b`, can close over the whole segment.
    #[inline]
    pub fn closing(&self, normal: Vec3) -> f32 {
        self.closing_from(normal, [0.0; 2])
    }

    /// The same, given the [`Slab::heights`].
    #[inline]
    fn closing_from(&self, normal: Vec3, heights: [f32; 2]) -> f32 {
        let Self { a, b, .. } = self;
        let closing = normal.dot(a.segment.travel - b.segment.travel)
            + a.spin_travel_along(normal, heights[0])
            + b.spin_travel_along(normal, heights[1]);
        self.relative.map_or(closing, |relative| min(relative.closing(normal), closing))
    }

    /// The slab at a time. It is exact where it is down to about `target`, and elsewhere enough for a step.
    pub fn separation(&self, time: f32, target: f32, simplex: &mut Simplex) -> Slab {
        let pose = self.a.pose(time);
        let is_enough = |Bounds { least, most, normal }| {
            least > ARRIVED * target
                && (least > KNOWN * most
                    || self.closing(pose.rotation * normal) * (1.0 - time) <= least - target)
        };
        let b_in_a = pose.relative(self.b.pose(time));
        let (a, b) = (&self.a.convex, &self.b.convex);
        let found = between_boxes(a, b, b_in_a)
            .filter(|it| it.distance > ARRIVED * target)
            .unwrap_or_else(|| distance_until(a, b, b_in_a, simplex, &is_enough));
        let normal = pose.rotation * found.normal;
        let height = |point: Vec3, Segment { start, travel, .. }: &Segment| {
            found.normal.dot(point) + normal.dot(pose.position - start.position - *travel * time)
        };
        let heights =
            [height(found.point_a, &self.a.segment), -height(found.point_b, &self.b.segment)];
        Slab { width: found.distance, normal, heights }
    }

    /// The first time at which the gap is down to about `target`, given the slab at the start.
    pub fn advance(&self, mut slab: Slab, target: f32, simplex: &mut Simplex) -> Option<f32> {
        let mut time = 0.0;
        for _ in 0..MAX_ITERATIONS {
            if slab.width <= ARRIVED * target {
                break;
            }
            let closing = self.closing_from(slab.normal, slab.heights);
            if closing * (1.0 - time) <= slab.width - target {
                return None;
            }
            time += (slab.width - target) / closing;
            slab = self.separation(time, target, simplex);
        }
        Some(time)
    }
}

/// For two boxes, the widest slab across one of their fifteen axes. It is at least 1 / √3 of their distance, and is
/// found far sooner. Its points only mark the slab's two sides.
#[inline]
fn between_boxes(a: &Convex, b: &Convex, b_in_a: Pose) -> Option<Separation> {
    let (Core::Cuboid(half_a), Core::Cuboid(half_b)) = (a.core, b.core) else { return None };
    let (distance, normal) = widest_gap(half_a, half_b, b_in_a);
    let point_a = normal * half_a.dot(normal.abs());
    Some(Separation { distance, normal, point_a, point_b: point_a + normal * distance })
}
