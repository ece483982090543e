//! Lowers a wheel's cylinder onto what lies under it.
//!
//! It moves at a right angle to its axle, so against triangles there is a closed form. In the wheel's frame, with the
//! axle along x, a point between its sides is met after a drop of
//!
//! ```text
//! −y − √(r² − z²)
//! ```
//!
//! That is convex. So over a triangle it is least where the tyre meets its plane, if that lies within it, and else on
//! an edge: where the edge is a tangent to the tread, or as near to there as it gets between the sides. Four triangles are
//! tried at once.
//!
//! A [`Mover`] takes all other cases: convex colliders, a tyre that begins sunk in, and a first touch that is too steep.

#[cfg(test)]
mod tests;

use std::f32::consts::FRAC_1_SQRT_2;

use super::mover::SKIN;
use super::surroundings::{Obstacle, Surroundings};
use super::{Mover, QueryFilter};
use crate::def::Wheel;
use crate::geometry::{Packet, Shape};
use crate::math::{Aabb, ExactPose, Mat3, Pose, Quat, Vec3, max};
use crate::scene::Scene;
use crate::simd::{Float, Float4, Mask, V3, lanes_in, zeros};

/// Lays a cylinder's axis along an axle.
const ON_SIDE: Quat = Quat { x: 0.0, y: 0.0, z: FRAC_1_SQRT_2, w: FRAC_1_SQRT_2 };
/// In radii: an edge counts as this much further off, so that rounding finds no kerb in a flat seam.
const SEAM: f32 = 1e-4;
/// In metres. An edge that goes less far along an axis is taken to go this far, which can be divided by.
const LEAST_RUN: f32 = 1e-12;

#[derive(Clone, Copy)]
pub(crate) struct Tyre {
    pub radius: f32,
    pub half_width: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Landing {
    /// How far the tyre has come down, in metres.
    pub drop: f32,
    /// Towards the tyre.
    pub normal: Vec3,
    pub obstacle: Obstacle,
}

/// The same on four triangles, in the wheel's frame. A drop is infinite for a miss, and a normal has any length.
#[derive(Clone, Copy)]
struct Landings<F> {
    drops: F,
    normals: V3<F>,
}

impl Tyre {
    /// Where it first lands, as it goes down the y axis of a pose for some `length`. It passes by what is steeper than
    /// [`Wheel::STEEPEST`].
    pub fn lower(
        self,
        scene: &Scene,
        (pose, length): (ExactPose, f32),
        filter: &QueryFilter,
        near: &mut Surroundings,
    ) -> Option<Landing> {
        let Mat3([axle, up, _]) = Mat3::from(pose.rotation);
        let reach = |along: f32| {
            self.half_width * along.abs() + self.radius * max(1.0 - along * along, 0.0).sqrt()
        };
        let bounds = Aabb::around(Vec3::ZERO, axle.map(reach)).padded(3.0 * SKIN);
        let region = bounds.swept(up * -length);
        near.gather(scene, pose.position, region, filter);
        let is_mesh = |it: &Obstacle| scene.broad_phase.proxy(it.proxy).shape.as_mesh().is_some();
        if near.obstacles.iter().all(is_mesh) {
            let first = self.lower_onto_meshes(scene, (pose.rotation, length), region, near)?;
            if first.drop > 0.0 && first.normal.dot(up) > Wheel::STEEPEST {
                return Some(first);
            }
        }
        let shape = Shape::cylinder(self.radius, 2.0 * self.half_width).ok()?;
        let placed = (&shape, pose.rotation * ON_SIDE);
        let mut mover = Mover::among(scene, placed, [bounds, region], near);
        let (time, touch) = mover.cast(Vec3::ZERO, up * -length, Wheel::STEEPEST)?;
        let (drop, normal) = (length * max(time, 0.0), touch.normal);
        Some(Landing { drop, normal, obstacle: mover.obstacle(&touch) })
    }

    /// Its first touch, however steep. The drop is negative for a triangle that it has sunk into or lies under.
    fn lower_onto_meshes(
        self,
        scene: &Scene,
        (rotation, mut length): (Quat, f32),
        region: Aabb,
        Surroundings { obstacles, vicinities, turn, .. }: &mut Surroundings,
    ) -> Option<Landing> {
        let (mut vicinity, mut first) = (vicinities.get_mut(*turn), None);
        for obstacle in obstacles.iter() {
            let mesh = scene.broad_phase.proxy(obstacle.proxy).shape.as_mesh()?;
            let Pose { position, rotation } =
                obstacle.pose.relative(Pose::new(Vec3::ZERO, rotation));
            let (region, Mat3(axes)) =
                (region.placed(obstacle.pose.inverse()), Mat3::from(rotation));
            mesh.for_each_packet(&region, vicinity.take(), &mut |packet: &Packet, met| {
                let zero = zeros();
                let (origin, axes) = (zero.constant3(position), axes.map(|it| zero.constant3(it)));
                let corner = |at: usize| (zero.each3(&packet.corners[at]) - origin).along(axes);
                let Landings { drops, normals } = self.land([corner(0), corner(1), corner(2)]);
                for lane in lanes_in(met & drops.lt(zero.constant(length)).bits()) {
                    if drops.lane(lane) < length {
                        (length, first) = (drops.lane(lane), Some((normals.lane(lane), obstacle)));
                    }
                }
            });
        }
        first.map(|(normal, &obstacle)| {
            let normal = rotation * normal.normalized().unwrap_or(Vec3::ZERO);
            Landing { drop: length, normal, obstacle }
        })
    }

    #[inline(always)]
    fn land<F: Float4>(self, corners: [V3<F>; 3]) -> Landings<F> {
        let mut first = self.land_on_face(corners);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let Landings { drops, normals } = self.land_on_edge(corners[from], corners[to]);
            let is_first = drops.lt(first.drops);
            first.drops = drops.or_else(is_first, first.drops);
            first.normals = normals.or_else(is_first, first.normals);
        }
        first
    }

    #[inline(always)]
    fn land_on_face<F: Float4>(self, [a, b, c]: [V3<F>; 3]) -> Landings<F> {
        let (zero, across) = (a.x.constant(0.0), (b - a).cross(c - a));
        let normals = across.or_else(across.y.positive(), -across);
        let (side, tread) =
            (zero.constant(self.half_width), length(normals).reciprocal() * -self.radius);
        let foot = V3::new(
            (-side).or_else(normals.x.positive(), side),
            normals.y * tread,
            normals.z * tread,
        );
        let side = |from: V3<F>, to: V3<F>| (to - from).cross(foot - from).y;
        let [u, v, w] = [side(a, b), side(b, c), side(c, a)];
        let is_beside = u.min(v).min(w).lt(zero) & u.max(v).max(w).positive();
        let drops = normals.dot(foot - a) / normals.y;
        let lands = normals.y.has_direction() & !is_beside;
        Landings { drops: drops.or_else(lands, zero.constant(f32::INFINITY)), normals }
    }

    #[inline(always)]
    fn land_on_edge<F: Float4>(self, from: V3<F>, to: V3<F>) -> Landings<F> {
        let (zero, way) = (from.x.constant(0.0), to - from);
        let (one, least) = (zero.constant(1.0), zero.constant(LEAST_RUN));
        let per = |run: F| one / run.or_else(least.lt(run.abs()), least);
        let (per_x, per_z) = (per(way.x), per(way.z));
        // Places on the edge are shares of it.
        let [left, right] = [-self.half_width, self.half_width].map(|x| (-from.x + x) * per_x);
        let (enters, leaves) = (left.min(right), left.max(right));
        let z = way.y.or_else(per_z.positive(), -way.y) * length(way).reciprocal() * self.radius;
        let tangent = (z - from.z) * per_z;
        let nearest = tangent.max(zero).min(one);
        let place = nearest.max(enters).min(leaves);
        let point = from + way * place;
        let squared = -(point.z * point.z) + self.radius * self.radius;
        let lands = squared.positive() & !place.lt(zero) & !one.lt(place);
        let depth = squared.max(zero).sqrt();
        // On the rim, the normal leans along the axle until it is at a right angle to the edge.
        let is_on_rim = nearest.lt(enters) | leaves.lt(nearest);
        let lean = ((point.z * way.z - depth * way.y) * per_x).only(is_on_rim);
        let drops = -(point.y + depth) + SEAM * self.radius;
        Landings {
            drops: drops.or_else(lands, zero.constant(f32::INFINITY)),
            normals: V3::new(lean, depth, -point.z),
        }
    }
}

/// That of a vector as it is seen along the axle.
#[inline(always)]
fn length<F: Float>(v: V3<F>) -> F {
    (v.y * v.y + v.z * v.z).sqrt()
}
