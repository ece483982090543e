//! GJK: the distance between two convex cores.
//!
//! The distance from `A` to `B` is that from the origin to their Minkowski difference `B - A`. GJK
//! keeps a simplex of up to four points of that set. With `v` the simplex's point nearest the
//! origin, one iteration is:
//!
//! ```text
//! n = v / |v|
//! w = support_B(-n) - support_A(n)        the point of B - A that is lowest along n
//! w · n  ≤  distance  ≤  |v|
//! ```
//!
//! Then `w` joins the simplex, and the vertices that the new `v` does not need are dropped. It ends
//! when the bounds agree, when `v` reaches the origin (overlap), or when rounding stops `v` from
//! getting nearer. The barycentric weights of `v` give the closest point on each core.
//!
//! The result is the best *lower* bound with its `n`, a true separating axis, so stopping early for
//! any reason errs on the safe side of a sweep. Most callers need no more than an axis that is wide
//! enough, and say so. One that moves the cores and asks again keeps its simplex, which is then
//! nearly right already. No simplex outlives a query, so none is state.
//!
//! Source: Gilbert, Johnson and Keerthi, "A fast procedure for computing the distance between
//! complex objects in three-dimensional space", 1988.

use super::Core;
use super::closest::{self, segment_fraction, triangle_barycentric};
use super::distance::{Bounds, ClosestPoints, Enough, OVERLAP_DISTANCE};
use super::vec64::{Frame, Vec64};

/// Polyhedra take under ten. On a curve, each one about halves the error of the normal.
const MAX_ITERATIONS: usize = 96;
/// The bounds agree once they differ by this fraction of the distance, plus `ABSOLUTE_TOLERANCE`.
const RELATIVE_TOLERANCE: f64 = 1e-9;
/// In metres. It is so fine because the normal of a curve is only good to its square root.
const ABSOLUTE_TOLERANCE: f64 = 1e-9;
/// A tetrahedron whose volume is under this share of its parts' is too flat to trust their signs.
const FLAT: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
struct Vertex {
    on_a: Vec64,
    /// In the frame of `b`.
    on_b: Vec64,
    /// The point on `b` minus `on_a`, in the frame of `a`.
    difference: Vec64,
}

impl Vertex {
    /// Its two points in the frame of `a`, with the one on a box or a triangle moved to where it is nearest the
    /// other. A floor's support point is a far corner, from which the simplex would take three more steps.
    #[inline]
    fn projected(&self, a: &Core, b: &Core, frame: &Frame) -> Option<[Vec64; 2]> {
        let (on_a, on_b) = (self.on_a, self.on_a + self.difference);
        Some(match flat_side(a, b)? {
            0 => [closest::on_core(on_b, a)?, on_b],
            _ => [on_a, frame.transform_point(closest::on_core(frame.to_local(on_a), b)?)],
        })
    }
}

/// Where a search has got to. It is empty at first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Simplex {
    vertices: [Vertex; 4],
    weights: [f64; 4],
    count: usize,
}

impl Simplex {
    /// `frame` places `b` in the frame of `a`, which is also that of the result. `is_enough` is told
    /// the bounds so far, with `rounding` taken off the bounds.
    pub(super) fn closest_points(
        &mut self,
        (a, b, frame): (&Core, &Core, &Frame),
        (rounding, is_enough): (f64, Enough),
    ) -> ClosestPoints {
        let (mut width, mut best_normal) = (0.0, Vec64::ZERO);
        let mut nearest = self.resume(frame).unwrap_or_else(|| first_guess(a, b, frame));
        let mut squared = nearest.length_squared();
        let ends = |lower: f64, upper: f64, normal: Vec64| {
            let (least, most) = ((lower - rounding) as f32, (upper - rounding) as f32);
            is_enough(Bounds { least, most, normal: normal.to_f32() })
        };
        for _ in 0..MAX_ITERATIONS {
            let length = squared.sqrt();
            let upper = if self.count == 0 { f64::from(f32::MAX) } else { length };
            if upper <= OVERLAP_DISTANCE {
                break;
            }
            let on_a = a.precise_support(nearest);
            let on_b = b.precise_support(frame.inverse_rotate(-nearest));
            let vertex = Vertex { on_a, on_b, difference: frame.transform_point(on_b) - on_a };
            let normal = nearest * (1.0 / length);
            let lower = vertex.difference.dot(normal);
            if lower > width {
                (width, best_normal) = (lower, normal);
            }
            if agree(width, upper) {
                break;
            }
            if self.count == 0
                && width > 0.0
                && let Some([on_a, on_b]) = vertex.projected(a, b, frame)
                && let upper = (on_b - on_a).length()
                && (agree(width, upper) || ends(width, upper, normal))
            {
                return ClosestPoints { width, normal, on_a, on_b };
            }
            self.vertices[self.count] = vertex;
            let (nearer, weights) = self.nearest(self.count + 1);
            if self.count > 0 && nearer.length_squared() >= squared {
                break;
            }
            self.keep(weights);
            (nearest, squared) = (nearer, nearer.length_squared());
            if width > 0.0 && ends(width, squared.sqrt(), best_normal) {
                break;
            }
        }
        let weighted = self.vertices.iter().zip(self.weights).take(self.count);
        let on_a = weighted.fold(Vec64::ZERO, |sum, (vertex, weight)| sum + vertex.on_a * weight);
        if width <= 0.0 {
            return ClosestPoints::overlap(on_a);
        }
        ClosestPoints { width, normal: best_normal, on_a, on_b: on_a + nearest }
    }

    /// Four points of `B - A` around the origin, if the search ended with those.
    pub(super) fn tetrahedron(&self) -> Option<[Vec64; 4]> {
        (self.count == 4).then(|| self.vertices.map(|vertex| vertex.difference))
    }

    /// Moves its points of `b` a share of the way to one inside, so that they lie in a smaller core.
    pub(super) fn shrink(&mut self, center: Vec64, share: f64) {
        for vertex in &mut self.vertices[..self.count] {
            vertex.on_b = vertex.on_b + (center - vertex.on_b) * share;
        }
    }

    /// Brings the vertices up to date with a new frame, and returns their point nearest the origin.
    #[inline]
    fn resume(&mut self, frame: &Frame) -> Option<Vec64> {
        self.count = self.count.min(3);
        for vertex in &mut self.vertices[..self.count] {
            vertex.difference = frame.transform_point(vertex.on_b) - vertex.on_a;
        }
        let (nearest, weights) = (self.count > 0).then(|| self.nearest(self.count))?;
        self.keep(weights);
        Some(nearest)
    }

    /// The point of the first `count` vertices that is nearest the origin, and its weights.
    #[inline]
    fn nearest(&self, count: usize) -> (Vec64, [f64; 4]) {
        let [a, b, c, d] = &self.vertices;
        let (a, b, c, d) = (a.difference, b.difference, c.difference, d.difference);
        match count {
            1 => (a, [1.0, 0.0, 0.0, 0.0]),
            2 => {
                let t = segment_fraction(a, b);
                (a + (b - a) * t, [1.0 - t, t, 0.0, 0.0])
            }
            3 => {
                let (nearest, [u, v, w]) = triangle_barycentric([a, b, c]);
                (nearest, [u, v, w, 0.0])
            }
            _ => tetrahedron_barycentric([a, b, c, d]),
        }
    }

    /// Drops the vertices that have no weight.
    #[inline]
    fn keep(&mut self, weights: [f64; 4]) {
        let mut count = 0;
        for (index, weight) in weights.into_iter().enumerate() {
            (self.vertices[count], self.weights[count]) = (self.vertices[index], weight);
            count += usize::from(weight > 0.0);
        }
        self.count = count;
    }
}

#[inline]
fn agree(lower: f64, upper: f64) -> bool {
    upper - lower <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * lower
}

/// Which of two cores is a triangle or a box, or the larger box: the one that the other may lie over.
#[inline]
fn flat_side(a: &Core, b: &Core) -> Option<usize> {
    match (a, b) {
        (Core::Cuboid(a), Core::Cuboid(b)) => Some(usize::from(a.max_element() < b.max_element())),
        (Core::Cuboid(_) | Core::Triangle(_), _) => Some(0),
        (_, Core::Cuboid(_) | Core::Triangle(_)) => Some(1),
        _ => None,
    }
}

/// A direction from `a` to `b`. That from a floor to what lies on it is the floor's normal, wherever on
/// the floor it lies.
#[inline]
fn first_guess(a: &Core, b: &Core, frame: &Frame) -> Vec64 {
    let (from, to) = (Vec64::from(a.middle()), frame.transform_point(b.middle().into()));
    let guess = flat_side(a, b).and_then(|side| match side {
        0 => Some(to - closest::on_core(to, a)?),
        _ => Some(frame.transform_point(closest::on_core(frame.to_local(from), b)?) - from),
    });
    let is_usable = |guess: &Vec64| guess.length_squared() > OVERLAP_DISTANCE * OVERLAP_DISTANCE;
    guess.filter(is_usable).or(Some(to - from).filter(is_usable)).unwrap_or(Vec64::Y)
}

/// The point nearest the origin and its weights, given that the last corner is the newest.
fn tetrahedron_barycentric(corners @ [a, b, c, d]: [Vec64; 4]) -> (Vec64, [f64; 4]) {
    let volume = |p: Vec64, q: Vec64, r: Vec64| p.dot((q - p).cross(r - p));
    let volumes = [volume(b, c, d), volume(c, a, d), volume(a, b, d), volume(b, a, c)];
    let total = volumes[0] + volumes[1] + volumes[2] + volumes[3];
    if volumes.iter().all(|volume| volume * total > 0.0) {
        return (Vec64::ZERO, volumes.map(|volume| volume / total));
    }
    // Only a face that has the origin on its outer side can be nearest.
    let is_flat = total.abs() <= FLAT * volumes.iter().map(|volume| volume.abs()).sum::<f64>();
    let (mut best, mut least) = ((d, [0.0, 0.0, 0.0, 1.0]), f64::MAX);
    for (i, j, opposite) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        if is_flat || volumes[opposite] * total <= 0.0 {
            let (point, [u, v, w]) = triangle_barycentric([corners[i], corners[j], d]);
            if point.length_squared() < least {
                let mut weights = [0.0, 0.0, 0.0, w];
                (weights[i], weights[j]) = (u, v);
                (best, least) = ((point, weights), point.length_squared());
            }
        }
    }
    best
}
