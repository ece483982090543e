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
//! The polytope starts as any tetrahedron inside the difference, and needs no simplex from GJK.
//! While the origin is outside it, the faces that see the origin have negative distances and so are
//! expanded first.
//!
//! Source: van den Bergen, "Proximity queries and penetration depth computation on 3D game
//! objects", GDC 2001.

use crate::geometry::vec64::Vec64;
use crate::math::Vec3;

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
    /// The unit direction in which a convex set with volume reaches least far from the origin.
    pub fn penetration_normal(&mut self, support: impl Fn(Vec3) -> Vec3) -> Vec3 {
        let (mut best, mut least) = (Vec3::Y, f64::from(support(Vec3::Y).y));
        if self.initial_simplex(&support).is_none() {
            return best;
        }
        for _ in 0..MAX_ITERATIONS {
            let nearer = |a: Face, b: Face| if b.distance < a.distance { b } else { a };
            let Some(face) = self.faces.iter().copied().reduce(nearer) else { break };
            let direction = face.normal.to_f32();
            let point = Vec64::from(support(direction));
            let reach = point.dot(face.normal);
            if reach < least {
                (best, least) = (direction, reach);
            }
            let tolerance = RELATIVE_TOLERANCE * (reach.abs() + point.length());
            if reach - face.distance <= tolerance || self.expand(point).is_none() {
                break;
            }
        }
        best
    }

    fn initial_simplex(&mut self, support: impl Fn(Vec3) -> Vec3) -> Option<()> {
        let (a, b) = (support(Vec3::Y), support(-Vec3::Y));
        let furthest = |axis: Vec3| {
            let (p, q) = (support(axis), support(-axis));
            if (p - a).dot(axis) > (a - q).dot(axis) { p } else { q }
        };
        let c = furthest((b - a).normalized()?.perpendicular());
        let [wide_a, wide_b, wide_c] = [a, b, c].map(Vec64::from);
        let normal = (wide_b - wide_a).cross(wide_c - wide_a).unit();
        let d = Vec64::from(furthest(normal.to_f32()));
        let above = (d - wide_a).dot(normal) > 0.0;

        self.points.clear();
        self.faces.clear();
        self.points.extend(if above { [wide_b, wide_a] } else { [wide_a, wide_b] });
        self.points.extend([wide_c, d]);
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
