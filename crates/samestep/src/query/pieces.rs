//! The convex *pieces* around a [`Mover`](super::Mover): colliders, and the triangles of meshes.
//!
//! Each keeps the plane that last parted it from the shape. That bounds the gap from anywhere, so most casts pass most
//! pieces by with one dot product. They are kept in fours, and those tests run side by side.

use crate::geometry::{Convex, Mesh, Vicinity};
use crate::math::branch::{Boxes, LANES, Points, overlapping, point, set_point};
use crate::math::{Aabb, Mat3, Pose, Vec3};
use crate::simd::{Float, Float4, Mask, Quad, V3, zeros};

/// The shape, as the planes of triangles are measured from it.
pub(super) struct Stance<'a> {
    /// The shape less its skin.
    pub core: &'a Convex<'a>,
    pub skin: f32,
    pub axes: Mat3,
    /// A point inside it.
    pub center: Vec3,
}

/// Triangles of one mesh, or whole colliders.
#[derive(Clone, Copy, Default)]
struct Four {
    count: usize,
    are_triangles: bool,
    obstacles: [u32; LANES],
    bounds: Boxes,
    /// With the shape at x, the gap is at least `normal · x + offset`.
    normals: Points,
    offsets: Quad,
    indices: [u32; LANES],
    corners: [Points; 3],
    /// Each triangle's normal on the side where the shape began, or zero if it has no area.
    faces: Points,
    /// The core's lowest point over that side.
    feet: Points,
}

/// A piece is named by four times the place of its four, plus its lane.
#[derive(Default)]
pub(super) struct Pieces(Vec<Four>);

/// Where the shape may go, as far as that rules pieces out.
pub(super) struct Way {
    pub from: Vec3,
    pub motion: Vec3,
    /// The share of the motion that counts.
    pub limit: f32,
    /// Only a gap under this does.
    pub reach: f32,
    pub bounds: Aabb,
    /// Nor does a triangle that lies under this plane: a normal, a point, and a height over that.
    pub floor: Option<(Vec3, Vec3, f32)>,
}

impl Pieces {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The four that has room for one more piece, and its lane.
    #[inline]
    fn add(&mut self, obstacle: u32, fits: impl Fn(&Four) -> bool) -> (&mut Four, usize) {
        if !self.0.last().is_some_and(|last| last.count < LANES && fits(last)) {
            self.0.resize_with(self.0.len() + 1, Four::default);
        }
        let four = self.0.last_mut().expect("one has been added");
        let lane = four.count % LANES;
        (four.count, four.obstacles[lane]) = (lane + 1, obstacle);
        (four, lane)
    }

    pub fn add_collider(&mut self, obstacle: u32, bounds: Aabb) {
        let (four, lane) = self.add(obstacle, |last| !last.are_triangles);
        set_point(&mut four.bounds[0], lane, bounds.min);
        set_point(&mut four.bounds[1], lane, bounds.max);
        four.offsets[lane] = f32::MIN;
    }

    /// Adds the triangles in a `region`, each with its own plane to begin with.
    pub fn add_mesh(
        &mut self,
        (obstacle, mesh, pose): (u32, &Mesh, Pose),
        (region, vicinity): (Aabb, Option<&mut Vicinity>),
        shape: &Stance,
    ) {
        let first = self.0.len();
        mesh.for_each_triangle_in(
            &region.placed(pose.inverse()),
            vicinity,
            &mut |index, corners| {
                let (four, lane) = self.add(obstacle, |last| last.obstacles[0] == obstacle);
                (four.are_triangles, four.indices[lane]) = (true, index);
                four.corners.iter_mut().zip(corners).for_each(|(all, it)| set_point(all, lane, it));
            },
        );
        let axes = Mat3::from(pose.rotation);
        self.0[first..]
            .iter_mut()
            .for_each(|four| four.place(zeros(), (&axes, pose.position), shape));
    }

    #[inline]
    fn get(&self, piece: usize) -> (&Four, usize) {
        (&self.0[piece / LANES], piece % LANES)
    }

    /// Its obstacle, and the index of its triangle.
    #[inline]
    pub fn name(&self, piece: usize) -> (u32, Option<u32>) {
        let (four, lane) = self.get(piece);
        (four.obstacles[lane], four.are_triangles.then_some(four.indices[lane]))
    }

    #[inline]
    pub fn corners(&self, piece: usize) -> Option<[Vec3; 3]> {
        let (Four { are_triangles, corners: [a, b, c], .. }, lane) = self.get(piece);
        are_triangles.then(|| [point(a, lane), point(b, lane), point(c, lane)])
    }

    /// Its normal and its offset.
    #[inline]
    pub fn plane(&self, piece: usize) -> (Vec3, f32) {
        let (four, lane) = self.get(piece);
        (point(&four.normals, lane), four.offsets[lane])
    }

    #[inline]
    pub fn set_plane(&mut self, piece: usize, normal: Vec3, offset: f32) {
        let (four, lane) = (&mut self.0[piece / LANES], piece % LANES);
        set_point(&mut four.normals, lane, normal);
        four.offsets[lane] = offset;
    }

    /// With the shape at a place over a triangle's face: the core's height, the point under its foot, and the normal.
    #[inline]
    pub fn under(&self, piece: usize, at: Vec3) -> Option<(f32, Vec3, Vec3)> {
        let (four, lane) = Some(self.get(piece)).filter(|it| it.0.are_triangles)?;
        let (height, point, over) = four.under(zeros().constant3(at));
        (over >> lane & 1 != 0)
            .then(|| (height.lane(lane), point.lane(lane), self::point(&four.faces, lane)))
    }

    /// The first triangle on whose face the core's foot comes down to a `height`.
    pub fn landing(&self, from: Vec3, motion: Vec3, height: f32) -> Option<usize> {
        let zero = zeros();
        let (from, motion) = (zero.constant3(from), zero.constant3(motion));
        let mut fours = self.0.iter().enumerate().filter(|it| it.1.are_triangles);
        fours.find_map(|(place, four)| {
            let (face, foot) = (zero.each3(&four.faces), from + zero.each3(&four.feet));
            let left = face.dot(foot - zero.each3(&four.corners[0])) + -height;
            let closing = -face.dot(motion);
            let (.., over) = four.under(from + motion * (left / closing));
            four.first(place, over & (left.positive() & left.lt(closing)).bits())
        })
    }

    /// The first piece from this one on that a way does not rule out.
    pub fn next_near(&self, piece: usize, way: &Way) -> Option<usize> {
        let (zero, mut wanted) = (zeros(), u8::MAX << (piece % LANES));
        let (from, motion) = (zero.constant3(way.from), zero.constant3(way.motion));
        self.0.iter().enumerate().skip(piece / LANES).find_map(|(place, four)| {
            let normal = zero.each3(&four.normals);
            let nearest = normal.dot(from) + (normal.dot(motion) * way.limit).min(zero);
            let mut near = (nearest + zero.each(four.offsets)).lt(zero.constant(way.reach)).bits()
                & overlapping(&four.bounds, &way.bounds) as u8
                & std::mem::replace(&mut wanted, u8::MAX);
            if let Some((normal, point, height)) = way.floor.filter(|_| four.are_triangles) {
                let (normal, point) = (zero.constant3(normal), zero.constant3(point));
                let top = |corner: usize| normal.dot(zero.each3(&four.corners[corner]) - point);
                near &= !top(0).max(top(1)).max(top(2)).lt(zero.constant(height)).bits();
            }
            four.first(place, near)
        })
    }
}

impl Four {
    /// The first of its pieces that has a bit, given its place.
    #[inline(always)]
    fn first(&self, place: usize, lanes: u8) -> Option<usize> {
        let lane = lanes.trailing_zeros() as usize;
        (lane < self.count).then_some(LANES * place + lane)
    }

    /// Takes its triangles out of their mesh's frame, and measures them.
    #[inline(always)]
    fn place<F: Float4>(&mut self, zero: F, (axes, origin): (&Mat3, Vec3), shape: &Stance) {
        let columns = |Mat3(all): &Mat3| [0, 1, 2].map(|axis| zero.constant3(all[axis]));
        let turned = |[x, y, z]: [V3<F>; 3], v: V3<F>| x * v.x + y * v.y + z * v.z;
        let (axes, origin) = (columns(axes), zero.constant3(origin));
        let placed = |corner: usize| turned(axes, zero.each3(&self.corners[corner])) + origin;
        let [a, b, c] = [placed(0), placed(1), placed(2)];
        self.corners = [a.points(), b.points(), c.points()];
        self.bounds = [a.min(b).min(c).points(), a.max(b).max(c).points()];

        let across = (b - a).cross(c - a);
        let squared = across.dot(across);
        let has_area = squared.has_direction();
        let front = across * (zero.constant(1.0) / squared.sqrt());
        let is_back = front.dot(zero.constant3(shape.center) - a).lt(zero);
        let face = (-front).or_else(is_back, front).or_else(has_area, V3::splat(zero));

        let own = columns(&shape.axes);
        let foot = turned(own, shape.core.supports((-face).along(own), self.count));
        (self.faces, self.normals, self.feet) = (face.points(), face.points(), foot.points());
        self.offsets = (face.dot(foot) - face.dot(a) + -shape.skin).quad();
    }

    /// With the shape at a place: the core's heights, the points under its feet, and a bit for each that is on
    /// its triangle.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn under<F: Float4>(&self, at: V3<F>) -> (F, V3<F>, u8) {
        let (zero, [a, b, c]) = (at.x.constant(0.0), &self.corners);
        let [a, b, c] = [zero.each3(a), zero.each3(b), zero.each3(c)];
        let (face, foot) = (zero.each3(&self.faces), at + zero.each3(&self.feet));
        let height = face.dot(foot - a);
        let point = foot - face * height;
        let side = |from: V3<F>, to: V3<F>| (to - from).cross(point - from).dot(face);
        let [u, v, w] = [side(a, b), side(b, c), side(c, a)];
        let is_beside = u.min(v).min(w).lt(zero) & u.max(v).max(w).positive();
        (height, point, (height.positive() & !is_beside).bits())
    }
}
