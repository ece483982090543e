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
use crate::broad_phase::Sight;
use crate::def::ColliderId;
use crate::geometry::manifold::Polytope;
use crate::geometry::{
    Bounds, Convex, Core, Separation, Shape, Simplex, Vicinity, distance, distance_until,
};
use crate::math::{Aabb, ExactPoint, ExactPose, Mat3, Pose, Quat, Vec3, max, min};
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
/// A search for a gap ends within this many skins, and this share of what is left to go.
const TOLERANCE: f32 = 1e-4;
const ROUGH: f32 = 0.05;
/// Each step of a cast is one of Newton's, so only a tangent to a curve takes more than a few.
const MAX_STEPS: usize = 24;

/// A collider nearby.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle {
    pub id: ColliderId,
    pub proxy: u32,
    pose: Pose,
    bounds: Aabb,
}

#[derive(Clone, Copy)]
struct Piece {
    obstacle: u32,
    triangle: Option<Triangle>,
    bounds: Aabb,
    /// With the shape at x, the gap is at least `normal · x + offset`.
    normal: Vec3,
    offset: f32,
}

#[derive(Clone, Copy)]
struct Triangle {
    index: u32,
    corners: [Vec3; 3],
    /// Its normal on the side where the shape began, or zero if it has no area.
    normal: Vec3,
    /// The core's lowest point over that side.
    foot: Vec3,
}

impl Triangle {
    /// With the shape at a place, the core's height and the point under its foot, if that is on the triangle.
    #[inline]
    fn under(&self, at: Vec3) -> Option<(f32, Vec3)> {
        let height = self.normal.dot(at + self.foot - self.corners[0]);
        let point = at + self.foot - self.normal * height;
        (height > 0.0 && triangle_holds(&self.corners, point, self.normal))
            .then_some((height, point))
    }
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
    /// Only while the broad phase keeps footprints.
    pub sight: Sight,
    /// For the first mesh that each of some movers meets, and whose turn it is.
    vicinities: Vec<Vicinity>,
    turn: usize,
}

impl Surroundings {
    /// Numbers the coming movers. It only saves time, if each number stays near one place from tick to tick.
    pub fn serve(&mut self, number: usize) {
        self.vicinities.resize(self.vicinities.len().max(number + 1), Vicinity::default());
        self.turn = number;
    }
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
        mover.find_planes();
        mover
    }

    fn gather(&mut self, origin: ExactPoint, [region, seen]: [Aabb; 2], filter: &QueryFilter) {
        let (scene, Surroundings { obstacles, pieces, sight, vicinities, turn, .. }) =
            (self.scene, &mut *self.near);
        let (is_watched, in_world) = (scene.broad_phase.footprints.is_on, seen.in_world(origin));
        sight.regions.extend(is_watched.then_some(in_world));
        obstacles.clear();
        pieces.clear();
        for tree in &scene.broad_phase.trees {
            tree.query(&in_world, |proxy| {
                let body = scene.broad_phase.proxy(proxy).body;
                // A reused body is still where it began the tick, which it may have left by now.
                if scene.broad_phase.reused.contains(body) {
                    return;
                }
                sight.bodies.extend(is_watched.then_some(body));
                let Some(found) = scene.candidate(proxy, filter) else { return };
                let pose = found.facing(origin).pose.measured_from(origin);
                let bounds = found.shape.bounds(pose);
                if bounds.overlaps(&seen) {
                    let place = obstacles.partition_point(|it| it.id < found.id);
                    obstacles.insert(place, Obstacle { id: found.id, proxy, pose, bounds });
                }
            });
        }
        let mut vicinity = vicinities.get_mut(*turn);
        for (&Obstacle { proxy, pose, bounds, .. }, obstacle) in obstacles.iter().zip(0..) {
            let (shape, normal) = (&scene.broad_phase.proxy(proxy).shape, Vec3::ZERO);
            let whole = Piece { obstacle, triangle: None, bounds, normal, offset: f32::MIN };
            let Some(mesh) = shape.as_mesh() else {
                pieces.extend(bounds.overlaps(&region).then_some(whole));
                continue;
            };
            let mesh_axes = Mat3::from(pose.rotation);
            let region = region.placed(pose.inverse());
            mesh.for_each_triangle_in(&region, vicinity.take(), &mut |index, [a, b, c]| {
                let placed = |corner: Vec3| mesh_axes * corner + pose.position;
                let corners @ [a, b, c] = [placed(a), placed(b), placed(c)];
                let bounds = Aabb { min: a.min(b).min(c), max: a.max(b).max(c) };
                let triangle = Some(Triangle { index, corners, normal, foot: Vec3::ZERO });
                pieces.push(Piece { triangle, bounds, ..whole });
            });
        }
    }

    /// Gives each triangle its own plane to begin with. Both loops wait for a square root, and are
    /// kept short so that the processor can overlap their rounds.
    fn find_planes(&mut self) {
        let axes = Mat3::from(self.rotation);
        for piece in &mut self.near.pieces {
            let Some(it) = &mut piece.triangle else { continue };
            (it.normal, piece.offset) = triangle_face(&it.corners, self.center).unwrap_or_default();
        }
        for piece in &mut self.near.pieces {
            let Some(Triangle { normal, foot, .. }) = &mut piece.triangle else { continue };
            *foot = axes * self.core.support(axes.transposed_mul(-*normal));
            (piece.normal, piece.offset) = (*normal, normal.dot(*foot) - piece.offset - self.skin);
        }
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
    fn way_out(&mut self, piece: &Convex, pose: Pose, simplex: &Simplex) -> Separation {
        let normal = self.near.polytope.penetration_normal((piece, &self.core, pose), simplex, 0.0);
        let point_b = pose * self.core.support(pose.rotation.inverse() * -normal);
        let width = point_b.dot(normal) - piece.extent(normal);
        // The inner core's nearest point is one that the two share, as a support point need not be.
        let point_a = distance(piece, &self.inner, pose).point_a;
        Separation { distance: width, normal, point_a, point_b }
    }

    /// A piece's touch. If its gap stays over `reach` all along a `motion` from here, it may be any plane
    /// that shows so.
    fn measure(
        &mut self,
        index: usize,
        (at, motion): (Vec3, Vec3),
        reach: f32,
        simplex: &mut Simplex,
    ) -> Option<Touch> {
        let Piece { obstacle, ref triangle, .. } = self.near.pieces[index];
        let over_face = triangle.as_ref().and_then(|it| Some((it.under(at)?, it.normal)));
        let whole = Touch { obstacle, triangle: triangle.map(|it| it.index), ..Touch::default() };
        let touch = match over_face {
            Some(((height, point), normal)) => {
                Touch { gap: height - self.skin, point, normal, on_face: true, ..whole }
            }
            None => self.search(index, (at, motion), reach, simplex, whole)?,
        };
        let piece = &mut self.near.pieces[index];
        (piece.normal, piece.offset) = (touch.normal, touch.gap - touch.normal.dot(at));
        Some(touch)
    }

    /// The same for any piece, in any place. It fills in a `touch` that names the piece.
    fn search(
        &mut self,
        index: usize,
        (at, motion): (Vec3, Vec3),
        reach: f32,
        simplex: &mut Simplex,
        touch: Touch,
    ) -> Option<Touch> {
        let (piece, frame) = match self.near.pieces[index].triangle {
            Some(triangle) => (Convex::triangle(triangle.corners), Pose::IDENTITY),
            None => {
                let Obstacle { proxy, pose, .. } = self.obstacle(&touch);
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
            let (motion, needed) = (frame.rotation.inverse() * motion, reach + self.skin);
            let is_clear = |gap: f32, normal: Vec3| gap + min(normal.dot(motion), 0.0) > needed;
            let is_enough = |it: Bounds| {
                // From far off, a step needs only most of the gap.
                let slack = TOLERANCE * self.skin + ROUGH * max(it.least - needed - self.skin, 0.0);
                it.most - it.least < slack || is_clear(it.least, it.normal)
            };
            let mut found = distance_until(&piece, &self.core, pose, simplex, &is_enough);
            let is_sunk = found.distance + piece.radius + self.core.radius <= CREEP * self.skin;
            if is_sunk && !matches!(piece.core, Core::Plane(_)) {
                found = self.way_out(&piece, pose, simplex);
            }
            let flush = flat.filter(|it| (it.0 - found.distance).abs() < FLUSH * self.skin);
            (found.distance - self.skin, found.point_a, flush.map_or(found.normal, |it| it.2))
        };
        let on_face = flat.is_some_and(|it| it.2 == normal);
        Some(Touch { gap, point: frame * point, normal: frame.rotation * normal, on_face, ..touch })
    }

    /// Visits the pieces whose gap is under `reach`, which may be at most three skins.
    pub fn for_each_touch(&mut self, at: Vec3, reach: f32, mut visit: impl FnMut(Touch)) {
        let bounds = Aabb { min: self.bounds.min + at, max: self.bounds.max + at };
        for index in 0..self.near.pieces.len() {
            let piece = &self.near.pieces[index];
            if piece.normal.dot(at) + piece.offset < reach && piece.bounds.overlaps(&bounds) {
                let touch = self.measure(index, (at, Vec3::ZERO), reach, &mut Simplex::default());
                touch.filter(|touch| touch.gap < reach).map(&mut visit);
            }
        }
    }

    /// The depth of its deepest overlap.
    pub fn depth(&mut self, at: Vec3) -> f32 {
        let touches = (0..self.near.pieces.len()).filter_map(|index| {
            self.measure(index, (at, Vec3::ZERO), 0.0, &mut Simplex::default())
        });
        touches.fold(0.0, |depth, touch| max(-touch.gap, depth))
    }

    /// The share of a motion after which it first touches something. That is negative if it has sunk in
    /// already. A surface is passed by unless the motion's cosine into it is over `least`.
    pub fn cast(&mut self, from: Vec3, motion: Vec3, least: f32) -> Option<(f32, Touch)> {
        let bounds =
            Aabb { min: self.bounds.min + from, max: self.bounds.max + from }.swept(motion);
        let (graze, least) = (-GRAZE * self.skin, least * motion.length());
        let (mut limit, mut first) = (1.0, None::<(f32, Touch)>);
        // A face that it plainly lands on is cheap to try, and then rules out most other pieces.
        let landing = self.near.pieces.iter().position(|piece| {
            piece.triangle.as_ref().is_some_and(|it| {
                let (closing, height) =
                    (-it.normal.dot(motion), it.normal.dot(from + it.foot - it.corners[0]));
                let left = height - self.skin - graze;
                0.0 < left && left < closing && it.under(from + motion * (left / closing)).is_some()
            })
        });
        let others = (0..self.near.pieces.len()).filter(|&index| Some(index) != landing);
        for index in landing.into_iter().chain(others) {
            let piece = &self.near.pieces[index];
            let nearest = piece.normal.dot(from) + min(piece.normal.dot(motion) * limit, 0.0);
            let is_under = |touch: &Touch, it: &Triangle| {
                let height = |corner: usize| touch.normal.dot(it.corners[corner] - touch.point);
                max(max(height(0), height(1)), height(2)) < CREEP * self.skin
            };
            if nearest + piece.offset >= graze
                || !piece.bounds.overlaps(&bounds)
                || first
                    .as_ref()
                    .zip(piece.triangle.as_ref())
                    .is_some_and(|(it, other)| it.0 > 0.0 && is_under(&it.1, other))
            {
                continue;
            }
            // Its plane is as good as a first step.
            let (room, closing) =
                (piece.normal.dot(from) + piece.offset - graze, -piece.normal.dot(motion));
            let mut time = if room > self.skin { room / closing } else { 0.0 };
            let (mut target, simplex) = (graze, &mut Simplex::default());
            for step in 0..MAX_STEPS {
                let way = (from + motion * time, motion * (limit - time));
                let Some(touch) = self.measure(index, way, 0.0, simplex) else { break };
                if step == 0 && time == 0.0 {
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
        Core::Triangle(corners) => triangle_face(&corners, point),
        Core::Cuboid(half) => {
            let over = point.abs() - half;
            let axis = (0..3).find(|&axis| over[axis] == over.max_element())?;
            Some((Vec3::AXES[axis] * 1.0_f32.copysign(point[axis]), half[axis]))
        }
        _ => None,
    }
}

#[inline(always)]
fn triangle_face(&[a, b, c]: &[Vec3; 3], point: Vec3) -> Option<(Vec3, f32)> {
    let normal = (b - a).cross(c - a).normalized()?;
    let normal = if normal.dot(point - a) < 0.0 { -normal } else { normal };
    Some((normal, normal.dot(a)))
}

/// Whether a point in the plane of a face lies within it.
fn holds(core: Core, point: Vec3, normal: Vec3) -> bool {
    match core {
        Core::Triangle(corners) => triangle_holds(&corners, point, normal),
        Core::Cuboid(half) => (point.abs() - half - normal.abs()).max_element() <= 0.0,
        _ => false,
    }
}

fn triangle_holds(&[a, b, c]: &[Vec3; 3], point: Vec3, normal: Vec3) -> bool {
    let side = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal);
    let sides = Vec3::new(side(a, b), side(b, c), side(c, a));
    (sides.min_element() >= 0.0) | (sides.max_element() <= 0.0)
}
