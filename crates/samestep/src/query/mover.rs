//! A convex shape among what is near it, for the many short casts of a slide, a walk or a wheel.
//!
//! Its surroundings are gathered once, as convex pieces (`pieces.rs`). All places
//! are measured from where the shape began, in world axes.
//!
//! A shape that stands on a floor touches it, and two that touch have no normal. So gaps are measured
//! from a core that is one [`SKIN`] smaller, and the skin is taken off again. A cast only counts as a hit
//! if it would go half a skin deep, and then stops where the gap is zero. A shape that slides along a
//! floor or a wall therefore never meets the next tile or triangle.

use super::QueryFilter;
use super::pieces::{Stance, Way};
use super::surroundings::{Obstacle, Surroundings};
use crate::geometry::{Bounds, Convex, Core, Separation, Shape, Simplex, distance, distance_until};
use crate::math::{Aabb, ExactPose, Mat3, Pose, Quat, Vec3, max, min};
use crate::scene::Scene;

/// In metres, and at most this share of the inner radius.
pub(super) const SKIN: f32 = 1e-3;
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

pub(crate) struct Mover<'a> {
    pub scene: &'a Scene,
    near: &'a mut Surroundings,
    pub skin: f32,
    whole: Convex<'a>,
    core: Convex<'a>,
    shape: &'a Shape,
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
        let bounds = shape.bounds(pose.turn_only()).padded(3.0 * skin_of(shape));
        let region = Aabb { min: bounds.min + range.min, max: bounds.max + range.max };
        near.gather(scene, pose.position, region.padded(sight), filter);
        Self::among(scene, (shape, pose.rotation), [bounds, region], near)
    }

    /// The same once its obstacles have been gathered. Its `bounds` have three skins to spare, and stay within `region`.
    pub(super) fn among(
        scene: &'a Scene,
        (shape, rotation): (&'a Shape, Quat),
        [bounds, region]: [Aabb; 2],
        near: &'a mut Surroundings,
    ) -> Self {
        let skin = skin_of(shape);
        let mut mover = Self {
            scene,
            near,
            skin,
            whole: shape.convex().expect("the shape is solid"),
            core: shape.eroded_by(skin).expect("the shape is solid"),
            shape,
            rotation,
            center: rotation * shape.inner_center(),
            bounds,
        };
        mover.add_pieces(region);
        mover
    }

    fn add_pieces(&mut self, region: Aabb) {
        let (scene, Surroundings { obstacles, pieces, vicinities, turn, .. }) =
            (self.scene, &mut *self.near);
        pieces.clear();
        let (core, axes) = (&self.core, Mat3::from(self.rotation));
        let shape = Stance { core, skin: self.skin, axes, center: self.center };
        let mut vicinity = vicinities.get_mut(*turn);
        for (&Obstacle { proxy, pose, bounds, .. }, obstacle) in obstacles.iter().zip(0..) {
            match scene.broad_phase.proxy(proxy).shape.as_mesh() {
                Some(mesh) => {
                    pieces.add_mesh((obstacle, mesh, pose), (region, vicinity.take()), &shape)
                }
                None if bounds.overlaps(&region) => pieces.add_collider(obstacle, bounds),
                None => {}
            }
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
        // A much smaller core's nearest point is one that the two share, as a support point need not be.
        let inner = self.shape.eroded().expect("the shape is solid");
        let point_a = distance(piece, &inner, pose).point_a;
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
        let (obstacle, triangle) = self.near.pieces.name(index);
        let whole = Touch { obstacle, triangle, ..Touch::default() };
        let touch = match self.near.pieces.under(index, at) {
            Some((height, point, normal)) => {
                Touch { gap: height - self.skin, point, normal, on_face: true, ..whole }
            }
            None => self.search(index, (at, motion), reach, simplex, whole)?,
        };
        self.near.pieces.set_plane(index, touch.normal, touch.gap - touch.normal.dot(at));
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
        let (piece, frame) = match self.near.pieces.corners(index) {
            Some(corners) => (Convex::triangle(corners), Pose::IDENTITY),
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
        let (way, mut next) = (self.way(at, Vec3::ZERO, reach), 0);
        while let Some(index) = self.near.pieces.next_near(next, &way) {
            let touch = self.measure(index, (at, Vec3::ZERO), reach, &mut Simplex::default());
            touch.filter(|touch| touch.gap < reach).map(&mut visit);
            next = index + 1;
        }
    }

    fn way(&self, from: Vec3, motion: Vec3, reach: f32) -> Way {
        let bounds = Aabb { min: self.bounds.min + from, max: self.bounds.max + from };
        Way { from, motion, limit: 1.0, reach, bounds: bounds.swept(motion), floor: None }
    }

    /// The depth of its deepest overlap.
    pub fn depth(&mut self, at: Vec3) -> f32 {
        let mut depth = 0.0;
        self.for_each_touch(at, 0.0, |touch| depth = max(-touch.gap, depth));
        depth
    }

    /// The share of a motion after which it first touches something. That is negative if it has sunk in
    /// already. A surface is passed by unless the motion's cosine into it is over `least`.
    pub fn cast(&mut self, from: Vec3, motion: Vec3, least: f32) -> Option<(f32, Touch)> {
        let (mut way, mut first) = (self.way(from, motion, -GRAZE * self.skin), None);
        // A face that it plainly lands on is cheap to try, and then rules out most other pieces.
        let landing = self.near.pieces.landing(from, motion, self.skin + way.reach);
        let mut untried = landing.filter(|&it| self.near.pieces.next_near(it, &way) == Some(it));
        let (least, mut next) = (least * motion.length(), 0);
        loop {
            let Some(index) = untried.take().or_else(|| {
                let mut near =
                    || self.near.pieces.next_near(next, &way).inspect(|it| next = it + 1);
                near().filter(|&it| Some(it) != landing).or_else(near)
            }) else {
                return first;
            };
            if let Some(hit @ (time, touch)) = self.approach(index, &mut way, least) {
                way.floor = (time > 0.0).then_some((touch.normal, touch.point, CREEP * self.skin));
                first = Some(hit);
            }
        }
    }

    /// Advances on one piece. A hit at a closing speed over `least` cuts the way short.
    #[inline]
    fn approach(&mut self, index: usize, way: &mut Way, least: f32) -> Option<(f32, Touch)> {
        let Way { from, motion, limit, reach: graze, .. } = *way;
        // Its plane is as good as a first step.
        let (normal, offset) = self.near.pieces.plane(index);
        let (room, closing) = (normal.dot(from) + offset - graze, -normal.dot(motion));
        let mut time = if room > self.skin { room / closing } else { 0.0 };
        let (mut target, simplex) = (graze, &mut Simplex::default());
        for step in 0..MAX_STEPS {
            let rest = (from + motion * time, motion * (limit - time));
            let touch = self.measure(index, rest, 0.0, simplex)?;
            if step == 0 && time == 0.0 {
                target = min(graze, touch.gap - CREEP * self.skin);
            }
            let (closing, left) = (-touch.normal.dot(motion), touch.gap - target);
            if closing <= 0.0 || left >= closing * (limit - time) {
                break;
            } else if left <= ARRIVED * self.skin || step + 1 == MAX_STEPS {
                return (closing > least).then(|| {
                    way.limit = time + max(left, 0.0) / closing;
                    // The skin is round at the corners, where the shape itself reaches further.
                    let down = self.rotation.inverse() * -touch.normal;
                    let corner = self.whole.extent(down) - self.core.extent(down) - self.skin;
                    (time + (touch.gap - corner) / closing, touch)
                });
            }
            time += left / closing;
        }
        None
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

fn skin_of(shape: &Shape) -> f32 {
    min(SKIN, SKIN_SHARE * shape.inner_radius())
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
