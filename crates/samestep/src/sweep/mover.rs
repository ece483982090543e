//! Conservative advancement (Brian Mirtich's): step ahead by the gap over the fastest that it can
//! close, which can never step past a hit.

use crate::broad_phase::Proxy;
use crate::geometry::{Convex, Core, distance};
use crate::math::{Mat3, Pose, Quat, Vec3, min};

/// Running out counts as a hit. It takes a thin, fast-spinning shape that skims another.
const MAX_ITERATIONS: usize = 256;
/// A hit is this many times the target gap, or nearer.
pub(super) const ARRIVED: f32 = 1.25;

/// A stretch of a body's path over which its velocities are constant.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leg {
    /// Of the centre of mass.
    pub start: Pose,
    pub travel: Vec3,
    /// A rotation vector.
    pub turn: Vec3,
}

impl Leg {
    #[inline]
    pub fn at(&self, time: f32) -> Pose {
        let rotation = Quat::from_rotation_vector(self.turn * time) * self.start.rotation;
        Pose { position: self.start.position + self.travel * time, rotation }
    }
}

/// A convex set on a leg.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    pub convex: Convex<'a>,
    pub from_center: Pose,
    pub leg: Leg,
    /// The furthest that any point that matters lies from the axis of the turn.
    pub radius: f32,
    /// Another bound on how far the turn moves the surface. It ignores spin about an axis of
    /// symmetry, so that a wheel is cheap to sweep.
    pub wobble: f32,
}

impl<'a> Mover<'a> {
    /// No point of the collider's core is further than `reach` from the centre of mass, and none
    /// further than `within` can be hit.
    pub fn new(proxy: &'a Proxy, leg: Leg, reach: f32, within: f32) -> Self {
        let convex = proxy.shape.convex().unwrap_or(Convex::point(Vec3::ZERO));
        let mut mover = Self {
            convex,
            from_center: proxy.from_center,
            leg,
            radius: min(reach, within),
            wobble: f32::MAX,
        };
        let Some(axis) = (leg.start.rotation.inverse() * leg.turn).normalized() else {
            return mover;
        };
        let off_axis = |v: Vec3| axis.cross(v).length();
        let (own, origin) =
            (Mat3::from(proxy.from_center.rotation).0, off_axis(proxy.from_center.position));
        match convex.core {
            Core::Cuboid(half) => {
                let corner = half.x * off_axis(own[0])
                    + half.y * off_axis(own[1])
                    + half.z * off_axis(own[2]);
                mover.radius = min(mover.radius, origin + corner);
            }
            Core::Segment(_) | Core::Cylinder(_) | Core::Balls(_) => {
                let length = proxy.shape.reach(Vec3::ZERO) - convex.radius;
                mover.wobble = leg.turn.length() * (origin + off_axis(own[1]) * length);
            }
            _ => {}
        }
        mover
    }

    /// The same mover, down to one point of its own.
    pub fn shrunk_to(self, point: Vec3) -> Self {
        let radius = (self.from_center * point).length();
        Self { convex: Convex::point(point), radius, wobble: f32::MAX, ..self }
    }

    #[inline]
    pub fn pose(&self, time: f32) -> Pose {
        self.leg.at(time) * self.from_center
    }

    /// How far a point's arc can stray from the line between its ends.
    pub fn bulge(&self) -> f32 {
        self.radius * min(0.125 * self.leg.turn.length_squared(), 2.0)
    }

    fn swing_along(&self, direction: Vec3) -> f32 {
        min(self.leg.turn.cross(direction).length() * self.radius, self.wobble)
    }
}

/// The most that the gap across `normal`, from `a` to `b`, can close over the whole leg.
#[inline]
pub(super) fn closing(a: &Mover, b: &Mover, normal: Vec3) -> f32 {
    normal.dot(a.leg.travel - b.leg.travel) + a.swing_along(normal) + b.swing_along(normal)
}

/// The gap at a time, and the direction across it from `a` to `b`.
pub(super) fn separation(a: &Mover, b: &Mover, time: f32) -> (f32, Vec3) {
    let pose = a.pose(time);
    let found = distance(&a.convex, &b.convex, pose.relative(b.pose(time)));
    (found.distance, pose.rotation * found.normal)
}

/// The first time at which the gap is down to about `target`, given the separation at the start.
pub(super) fn advance(
    a: &Mover,
    b: &Mover,
    (mut gap, mut normal): (f32, Vec3),
    target: f32,
) -> Option<f32> {
    let mut time = 0.0;
    for _ in 0..MAX_ITERATIONS {
        if gap <= ARRIVED * target {
            break;
        }
        let closing = closing(a, b, normal);
        if closing * (1.0 - time) <= gap - target {
            return None;
        }
        time += (gap - target) / closing;
        (gap, normal) = separation(a, b, time);
    }
    Some(time)
}
