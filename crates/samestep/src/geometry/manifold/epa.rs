//! EPA, the expanding polytope algorithm: the direction of least penetration.
//!
//! Two shapes overlap when their Minkowski difference holds the origin, and the shortest way out
//! leads to the nearest point of its surface. EPA grows a polytope inside the difference. With `n`
//! and `d` the normal and distance of the polytope's nearest face:
//!
//! ```text
//! d  ≤  depth  ≤  support(n) · n
//! ```
//!
//! Until the bounds agree, that support point is added: the faces that see it are removed, and
//! their horizon is joined to it. The result is the `n` of the least upper bound, so it is a real
//! way out even if the search ends early.
//!
//! The polytope starts as GJK's last tetrahedron, which in a shallow overlap has a face near the
//! answer. Without one, it starts as any tetrahedron inside the difference. While the origin is outside
//! that, the faces that see the origin have negative distances and so are expanded first.
//!
//! Source: van den Bergen, "Proximity queries and penetration depth computation on 3D game
//! objects", GDC 2001.

use crate::geometry::vec64::{Frame, Vec64};
use crate::geometry::{Convex, Simplex};
use crate::math::{Pose, Vec3};

/// Polyhedra need about a dozen steps. Curved shapes stop here with a direction that is close.
const MAX_ITERATIONS: usize = 96;
/// A face this near the surface is on it, as a share of the depth plus the nearest point's reach.
const RELATIVE_TOLERANCE: f64 = 1e-7;
/// A point this near a plane is in it, as a share of its length. Any looser, and slivers fold over.
const COPLANAR: f64 = 1e-12;

#[derive(Clone, Copy)]
struct Face {
    corners: [u8; 3],
    normal: Vec64,
    distance: f64,
}

#[derive(Default)]
pub(crate) struct Polytope {
    points: Vec<Vec64>,
    faces: Vec<Face>,
    horizon: Vec<[u8; 2]>,
}

impl Polytope {
    /// The unit direction from `a` to `b` along which they overlap least, to within `tolerance` metres,
    /// given where GJK ended.
    pub fn penetration_normal(
        &mut self,
        (a, b, b_in_a): (&Convex, &Convex, Pose),
        simplex: &Simplex,
        tolerance: f32,
    ) -> Vec3 {
        let (frame, rounding) = (Frame::new(b_in_a), f64::from(a.radius + b.radius));
        let support: &dyn Fn(Vec64) -> Vec64 = &|way| {
            let on_b = frame.transform_point(b.core.precise_support(frame.inverse_rotate(-way)));
            a.core.precise_support(way) + way * rounding - on_b
        };
        let (mut best, mut least) = (Vec64::Y, f64::MAX);
        let seeded = simplex.tetrahedron().and_then(|corners| self.start(corners.map(|it| -it)));
        if seeded.or_else(|| self.start(any_tetrahedron(support)?)).is_none() {
            return Vec3::Y;
        }
        for _ in 0..MAX_ITERATIONS {
            let nearest = self.faces.iter().min_by(|a, b| a.distance.total_cmp(&b.distance));
            let Some(&face) = nearest else { break };
            let point = support(face.normal);
            let reach = point.dot(face.normal);
            if reach < least {
                (best, least) = (face.normal, reach);
            }
            let tolerance =
                f64::from(tolerance) + RELATIVE_TOLERANCE * (reach.abs() + point.length());
            if least - face.distance <= tolerance || self.expand(point).is_none() {
                break;
            }
        }
        best.to_f32()
    }

    fn start(&mut self, [a, b, c, d]: [Vec64; 4]) -> Option<()> {
        let above = (d - a).dot((b - a).cross(c - a)) > 0.0;
        self.points.clear();
        self.faces.clear();
        self.points.extend(if above { [b, a, c, d] } else { [a, b, c, d] });
        [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]].into_iter().try_for_each(|f| self.add_face(f))
    }

    /// Takes in a point. Fails if rounding has left a face with no area.
    fn expand(&mut self, point: Vec64) -> Option<()> {
        let tolerance = COPLANAR * point.length();
        let Self { faces, horizon, points } = self;
        horizon.clear();
        faces.retain(|face| {
            let hidden = face.normal.dot(point) - face.distance <= tolerance;
            if !hidden {
                let [a, b, c] = face.corners;
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    match horizon.iter().position(|&edge| edge == [to, from]) {
                        Some(twin) => _ = horizon.swap_remove(twin),
                        None => horizon.push([from, to]),
                    }
                }
            }
            hidden
        });
        let tip = points.len() as u8;
        // A horizon is one loop, so it passes each point once at most.
        (horizon.len() <= points.len()).then_some(())?;
        points.push(point);
        (0..self.horizon.len()).try_for_each(|edge| {
            let [from, to] = self.horizon[edge];
            self.add_face([from, to, tip])
        })
    }

    fn add_face(&mut self, corners: [u8; 3]) -> Option<()> {
        let [a, b, c] = corners.map(|corner| self.points[usize::from(corner)]);
        let normal = (b - a).cross(c - a).unit();
        self.faces.push(Face { corners, normal, distance: normal.dot(a) });
        (normal != Vec64::ZERO).then_some(())
    }
}

fn any_tetrahedron(support: &dyn Fn(Vec64) -> Vec64) -> Option<[Vec64; 4]> {
    let (a, b) = (support(Vec64::Y), support(-Vec64::Y));
    let furthest = |axis: Vec64| {
        let (p, q) = (support(axis), support(-axis));
        if (p - a).dot(axis) > (a - q).dot(axis) { p } else { q }
    };
    let c = furthest((b - a).to_f32().normalized()?.perpendicular().into());
    Some([a, b, c, furthest((b - a).cross(c - a).unit())])
}
