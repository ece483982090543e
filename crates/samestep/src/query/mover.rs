//! A convex shape among what is near it, for the many short casts of a slide, a walk or a wheel.
//!
//! Its surroundings are gathered once, as convex *pieces*: colliders, and the triangles of meshes. All
//! places are measured from where the shape began, in world axes.
//!
//! A shape that stands on a floor touches it, and two that touch have no normal. So gaps are measured
//! from a core that is one [`SKIN`] smaller, and the skin is taken off again. A cast only counts as a hit
//! if it would go half a skin deep, and then stops where the gap is zero. A shape that slides along a
//! floor or a wall therefore never meets the next tile or triangle.
//!
//! Each piece keeps the plane that last parted it from the shape. That bounds the gap from anywhere, so
//! most casts pass most pieces by with one dot product.

use super::QueryFilter;
use crate::def::ColliderId;
use crate::geometry::manifold::Polytope;
use crate::geometry::{Convex, Core, Separation, Shape, distance};
use crate::math::{Aabb, ExactPoint, ExactPose, Pose, Quat, Vec3, max, min};
use crate::scene::Scene;

/// In metres, and at most this share of the inner radius.
const SKIN: f32 = 1e-3;
const SKIN_SHARE: f32 = 0.02;
/// In skins: how deep a cast must go to hit, and how near that it must have come.
const GRAZE: f32 = 0.5;
const ARRIVED: f32 = 0.02;
/// In skins. A shape that starts deeper than a graze may sink this much further, so that rounding lets it slide.
const CREEP: f32 = 0.01;
/// In skins. A face's normal stands for any that parts the two by no more than this beyond it.
const FLUSH: f32 = 0.02;
/// Each step of a cast is one of Newton's, so only a tangent to a curve takes more than a few.
const MAX_STEPS: usize = 24;

/// A collider nearby.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle {
    pub id: ColliderId,
    pub proxy: u32,
    pose: Pose,
}

#[derive(Clone, Copy)]
struct Piece {
    obstacle: u32,
    triangle: Option<(u32, [Vec3; 3])>,
    bounds: Aabb,
    /// With the shape at x, the gap is at least `normal · x + offset`.
    normal: Vec3,
    offset: f32,
}

/// The nearest point of a piece.
#[derive(Clone, Copy, Default)]
pub(crate) struct Touch {
    pub obstacle: u32,
    pub triangle: Option<u32>,
    pub gap: f32,
    pub point: Vec3,
    /// Towards the shape.
    pub normal: Vec3,
    /// The normal is known to be that of a face.
    pub on_face: bool,
}

impl Touch {
    /// Whether it is only the rim of the next tile or triangle, in the plane of a nearer touch.
    pub fn is_behind(&self, other: &Self, skin: f32) -> bool {
        !self.on_face
            && other.gap < self.gap
            && other.normal.dot(self.point - other.point) < GRAZE * skin
    }
}

/// Scratch memory.
#[derive(Default)]
pub(crate) struct Surroundings {
    obstacles: Vec<Obstacle>,
    pieces: Vec<Piece>,
    polytope: Polytope,
}

pub(crate) struct Mover<'a> {
    pub scene: &'a Scene,
    near: &'a mut Surroundings,
    pub skin: f32,
    whole: Convex<'a>,
    core: Convex<'a>,
    /// A much smaller core, which tells where a shape has sunk in.
    inner: Convex<'a>,
    rotation: Quat,
    /// A point inside it.
    center: Vec3,
    bounds: Aabb,
}

impl<'a> Mover<'a> {
    /// For a solid shape that will keep its origin within `range` of where it is, and whose rays stay
    /// within `sight` of it.
    pub fn new(
        scene: &'a Scene,
        (shape, pose): (&'a Shape, ExactPose),
        (range, sight): (Aabb, f32),
        filter: &QueryFilter,
        near: &'a mut Surroundings,
    ) -> Self {
        let radius = shape.inner_radius();
        let skin = min(SKIN, SKIN_SHARE * radius);
        let eroded = |depth: f32| shape.eroded_by(depth).expect("the shape is solid");
        let bounds = shape.bounds(pose.turn_only()).padded(3.0 * skin);
        let mut mover = Self {
            scene,
            near,
            skin,
            whole: shape.convex().expect("the shape is solid"),
            core: eroded(skin),
            inner: eroded(0.5 * radius),
            rotation: pose.rotation,
            center: pose.rotation * shape.inner_center(),
            bounds,
        };
        let region = Aabb { min: bounds.min + range.min, max: bounds.max + range.max };
        mover.gather(pose.position, [region, region.padded(sight)], filter);
        mover
    }

    fn gather(&mut self, origin: ExactPoint, [region, seen]: [Aabb; 2], filter: &QueryFilter) {
        let (scene, mut near) = (self.scene, std::mem::take(self.near));
        let Surroundings { obstacles, pieces, .. } = &mut near;
        obstacles.clear();
        pieces.clear();
        for tree in &scene.broad_phase.trees {
            tree.query(&seen.in_world(origin), |proxy| {
                let Some(found) = scene.candidate(proxy, filter) else { return };
                let pose = found.facing(origin).pose.measured_from(origin);
                if found.shape.bounds(pose).overlaps(&seen) {
                    let place = obstacles.partition_point(|it| it.id < found.id);
                    obstacles.insert(place, Obstacle { id: found.id, proxy, pose });
                }
            });
        }
        for (&Obstacle { proxy, pose, .. }, obstacle) in obstacles.iter().zip(0..) {
            let shape = &scene.broad_phase.proxy(proxy).shape;
            let (bounds, normal) = (shape.bounds(pose), Vec3::ZERO);
            let whole = Piece { obstacle, triangle: None, bounds, normal, offset: f32::MIN };
            let Some(mesh) = shape.as_mesh() else {
                pieces.extend(bounds.overlaps(&region).then_some(whole));
                continue;
            };
            mesh.for_each_triangle(&region.placed(pose.inverse()), |index, corners| {
                let corners = corners.map(|corner| pose * corner);
                let bounds = corners.into_iter().fold(Aabb::EMPTY, Aabb::including);
                let mut piece = Piece { triangle: Some((index, corners)), bounds, ..whole };
                if let Some((normal, height)) = face(Core::Triangle(corners), self.center) {
                    let reach = self.core.extent(self.rotation.inverse() * -normal);
                    (piece.normal, piece.offset) = (normal, -height - reach - self.skin);
                }
                pieces.push(piece);
            });
        }
        *self.near = near;
    }

    pub fn obstacle(&self, touch: &Touch) -> Obstacle {
        self.near.obstacles[touch.obstacle as usize]
    }

    /// How far it reaches from its origin along a unit direction.
    pub fn extent(&self, direction: Vec3) -> f32 {
        self.whole.extent(self.rotation.inverse() * direction)
    }

    /// The shortest way out of a piece that the core has sunk into. `pose` places it in the piece's frame.
    #[cold]
    fn way_out(&mut self, piece: &Convex, pose: Pose) -> Separation {
        let lowest = |normal: Vec3| pose * self.core.support(pose.rotation.inverse() * -normal);
        let normal = self.near.polytope.penetration_normal(|way| piece.support(way) - lowest(way));
        let point_b = lowest(normal);
        let width = point_b.dot(normal) - piece.extent(normal);
        // The inner core's nearest point is one that the two share, as a support point need not be.
        let point_a = distance(piece, &self.inner, pose).point_a;
        Separation { distance: width, normal, point_a, point_b }
    }

    fn measure(&mut self, index: usize, at: Vec3) -> Option<Touch> {
        let Piece { obstacle, triangle, .. } = self.near.pieces[index];
        let (piece, frame) = match triangle {
            Some((_, corners)) => (Convex::triangle(corners), Pose::IDENTITY),
            None => {
                let Obstacle { proxy, pose, .. } = self.near.obstacles[obstacle as usize];
                (self.scene.broad_phase.proxy(proxy).shape.convex()?, pose)
            }
        };
        let pose = frame.relative(Pose::new(at, self.rotation));
        let flat = face(piece.core, frame.to_local(at + self.center)).map(|(normal, height)| {
            let lowest = pose * self.core.support(pose.rotation.inverse() * -normal);
            let width = normal.dot(lowest) - height;
            (width, lowest - normal * width, normal)
        });
        let over_face =
            flat.filter(|&(width, point, normal)| width > 0.0 && holds(piece.core, point, normal));
        let (gap, point, normal) = if let Some((width, point, normal)) = over_face {
            (width - self.skin, point, normal)
        } else {
            let mut found = distance(&piece, &self.core, pose);
            let is_sunk = found.distance + piece.radius + self.core.radius <= CREEP * self.skin;
            if is_sunk && !matches!(piece.core, Core::Plane(_)) {
                found = self.way_out(&piece, pose);
            }
            let flush = flat.filter(|it| (it.0 - found.distance).abs() < FLUSH * self.skin);
            (found.distance - self.skin, found.point_a, flush.map_or(found.normal, |it| it.2))
        };
        let on_face = flat.is_some_and(|it| it.2 == normal);
        let (point, normal) = (frame * point, frame.rotation * normal);
        let piece = &mut self.near.pieces[index];
        (piece.normal, piece.offset) = (normal, gap - normal.dot(at));
        Some(Touch { obstacle, triangle: triangle.map(|it| it.0), gap, point, normal, on_face })
    }

    /// Visits the pieces whose gap is under `reach`, which may be at most three skins.
    pub fn for_each_touch(&mut self, at: Vec3, reach: f32, mut visit: impl FnMut(Touch)) {
        let bounds = Aabb { min: self.bounds.min + at, max: self.bounds.max + at };
        for index in 0..self.near.pieces.len() {
            let piece = &self.near.pieces[index];
            if piece.normal.dot(at) + piece.offset < reach && piece.bounds.overlaps(&bounds) {
                self.measure(index, at).filter(|touch| touch.gap < reach).map(&mut visit);
            }
        }
    }

    /// The depth of its deepest overlap.
    pub fn depth(&mut self, at: Vec3) -> f32 {
        let depths = (0..self.near.pieces.len())
            .map(|index| self.measure(index, at).map_or(0.0, |it| -it.gap));
        depths.fold(0.0, max)
    }

    /// The share of a motion after which it first touches something. That is negative if it has sunk in
    /// already. A surface is passed by unless the motion's cosine into it is over `least`.
    pub fn cast(&mut self, from: Vec3, motion: Vec3, least: f32) -> Option<(f32, Touch)> {
        let bounds =
            Aabb { min: self.bounds.min + from, max: self.bounds.max + from }.swept(motion);
        let (graze, least) = (-GRAZE * self.skin, least * motion.length());
        let (mut limit, mut first) = (1.0, None);
        for index in 0..self.near.pieces.len() {
            let piece = &self.near.pieces[index];
            let nearest = piece.normal.dot(from) + min(piece.normal.dot(motion) * limit, 0.0);
            if nearest + piece.offset >= graze || !piece.bounds.overlaps(&bounds) {
                continue;
            }
            let (mut time, mut target) = (0.0, graze);
            for step in 0..MAX_STEPS {
                let Some(touch) = self.measure(index, from + motion * time) else { break };
                if step == 0 {
                    target = min(graze, touch.gap - CREEP * self.skin);
                }
                let (closing, left) = (-touch.normal.dot(motion), touch.gap - target);
                if closing <= 0.0 || left >= closing * (limit - time) {
                    break;
                } else if left <= ARRIVED * self.skin || step + 1 == MAX_STEPS {
                    if closing > least {
                        limit = time + max(left, 0.0) / closing;
                        // The skin is round at the corners, where the shape itself reaches further.
                        let way = self.rotation.inverse() * -touch.normal;
                        let corner = self.whole.extent(way) - self.core.extent(way) - self.skin;
                        first = Some((time + (touch.gap - corner) / closing, touch));
                    }
                    break;
                }
                time += left / closing;
            }
        }
        first
    }

    /// How far a ray goes along a unit direction, and the normal there.
    pub fn cast_ray(&self, from: Vec3, direction: Vec3, mut limit: f32) -> Option<(f32, Vec3)> {
        let mut first = None;
        for &Obstacle { proxy, pose, .. } in &self.near.obstacles {
            let (shape, local) = (&self.scene.broad_phase.proxy(proxy).shape, pose.to_local(from));
            if let Some(hit) = shape.cast_ray(local, pose.rotation.inverse() * direction, limit) {
                (limit, first) = (hit.distance, Some((hit.distance, pose.rotation * hit.normal)));
            }
        }
        first
    }
}

/// The normal and the height of the face of a triangle or a box that a point is furthest over.
fn face(core: Core, point: Vec3) -> Option<(Vec3, f32)> {
    match core {
        Core::Triangle([a, b, c]) => {
            let normal = (b - a).cross(c - a).normalized()?;
            let normal = if normal.dot(point - a) < 0.0 { -normal } else { normal };
            Some((normal, normal.dot(a)))
        }
        Core::Cuboid(half) => {
            let over = point.abs() - half;
            let axis = (0..3).find(|&axis| over[axis] == over.max_element())?;
            Some((Vec3::AXES[axis] * 1.0_f32.copysign(point[axis]), half[axis]))
        }
        _ => None,
    }
}

/// Whether a point in the plane of a face lies within it.
fn holds(core: Core, point: Vec3, normal: Vec3) -> bool {
    match core {
        Core::Triangle([a, b, c]) => {
            let side = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal);
            let sides = Vec3::new(side(a, b), side(b, c), side(c, a));
            sides.min_element() >= 0.0 || sides.max_element() <= 0.0
        }
        Core::Cuboid(half) => (point.abs() - half - normal.abs()).max_element() <= 0.0,
        _ => false,
    }
}
