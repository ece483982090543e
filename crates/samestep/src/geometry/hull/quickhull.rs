//! Quickhull, with exact visibility tests.
//!
//! It starts from a large tetrahedron, and gives each point to the outside set of a facet that it
//! is above. Then, until no point stands out by more than the tolerance:
//!
//! 1. The point that is highest above its facet becomes the eye.
//! 2. The facets that the eye sees are removed. The border of the hole is the horizon.
//! 3. Each edge of the horizon is joined to the eye, and the removed facets' points are shared
//!    among the new ones.
//!
//! The eye `p` sees the facet `abc` if `((b - a) × (c - a)) · (p - a) > 0`. That sign is the one
//! that integers give, from coordinates cut to a grid, so no two tests can contradict each other and
//! the horizon is always one loop. A floating-point height stands in for it where that is safely far
//! from zero. The eye is the highest of all, so stopping at a vertex limit simplifies well.
//!
//! Source: Barber, Dobkin and Huhdanpaa, "The Quickhull algorithm for convex hulls", 1996.

use crate::geometry::vec64::Vec64;
use crate::math::max;

/// Grid cells from the origin to the largest coordinate. Triple products then fit an `i128`.
const GRID: f64 = (1u64 << 39) as f64;
/// Heights under this many cells are lost in the grid, which moves each coordinate by up to one.
const GRID_NOISE: f64 = 8.0;

/// About how many facets each new vertex adds, for the room that is made at first.
const FACETS_PER_VERTEX: usize = 5;

/// Ends a list of waiting points.
const END: u32 = u32::MAX;

/// A closed, convex, triangulated surface.
pub(in crate::geometry) struct Quickhull {
    pub points: Vec<Vec64>,
    /// Removed facets stay in place, so that indices hold.
    pub all_facets: Vec<Facet>,
    /// Grid cells per metre.
    scale: f64,
    /// How many of the facets are not removed.
    facet_count: usize,
    /// The facets that have waiting points, in order.
    occupied: Vec<usize>,
    /// For each waiting point, the one that was given to its facet before it.
    earlier: Vec<u32>,
}

/// Lists that each new vertex needs, kept for their memory.
#[derive(Default)]
struct Scratch {
    /// The points that the removed facets held.
    orphans: Vec<u32>,
    /// Each edge's ends, and the facet beyond it.
    horizon: Vec<[usize; 3]>,
    pending: Vec<usize>,
    /// By vertex, the new facets whose edges on the horizon start and end there.
    sides: Vec<[usize; 2]>,
}

pub(in crate::geometry) struct Facet {
    /// Counter-clockwise from outside.
    pub corners: [usize; 3],
    /// The facet across the edge that starts at each corner.
    pub neighbours: [usize; 3],
    pub normal: Vec64,
    pub offset: f64,
    /// In arbitrary units, for ranking.
    pub area: f64,
    pub removed: bool,
    /// The last of the waiting points that lie above this facet, then the highest and its height.
    outside: u32,
    highest: (usize, f64),
}

impl Facet {
    pub fn height(&self, point: Vec64) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// Four points that span a large tetrahedron, and its least height.
pub(super) fn initial_simplex(points: &[Vec64]) -> ([usize; 4], f64) {
    let best = |score: &dyn Fn(Vec64) -> f64| {
        let scores = points.iter().map(|&point| score(point)).enumerate();
        scores.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    };
    let (a, _) = best(&|p| (p - points[0]).length_squared());
    let (b, _) = best(&|p| (p - points[a]).length_squared());
    let line = points[b] - points[a];
    let (c, _) = best(&|p| line.cross(p - points[a]).length_squared());
    let normal = line.cross(points[c] - points[a]).unit();
    let (d, height) = best(&|p| normal.dot(p - points[a]).abs());
    let below = normal.dot(points[d] - points[a]) < 0.0;
    (if below { [a, b, c, d] } else { [b, a, c, d] }, height)
}

impl Quickhull {
    /// The hull of `points`, leaving out those within `tolerance` of it. `None` if they are flat.
    pub fn new(points: &[Vec64], tolerance: f64, max_vertices: usize) -> Option<Self> {
        let largest = points.iter().flat_map(|p| [p.x, p.y, p.z]).map(f64::abs).fold(0.0, max);
        let scale = GRID / largest;
        let (seeds, height) = initial_simplex(points.first().map(|_| points)?);
        if !(scale.is_finite() && height * scale > GRID_NOISE) {
            return None;
        }
        let all_facets =
            Vec::with_capacity(FACETS_PER_VERTEX * max_vertices.min(points.len()).min(64));
        let mut hull = Self {
            points: seeds.map(|i| points[i]).into(),
            all_facets,
            scale,
            facet_count: 0,
            occupied: Vec::new(),
            earlier: Vec::new(),
        };
        hull.add_facet([0, 1, 2], [1, 2, 3]);
        hull.add_facet([1, 0, 3], [0, 3, 2]);
        hull.add_facet([2, 1, 3], [0, 1, 3]);
        hull.add_facet([0, 2, 3], [0, 2, 1]);
        Some(hull.including(points, tolerance, max_vertices))
    }

    /// Grows the hull over more points, which must be of the same magnitude as the first ones.
    pub fn including(mut self, points: &[Vec64], tolerance: f64, max_vertices: usize) -> Self {
        let mut scratch = Scratch::default();
        self.earlier = vec![END; points.len()];
        self.assign_afresh(points, &(0..points.len() as u32).collect::<Vec<_>>());
        let mut checked_at = self.points.len();
        while self.vertex_count() < max_vertices {
            let (mut next, mut highest) = (None, tolerance);
            self.occupied.retain(|&index| {
                let Facet { removed, highest: (eye, height), .. } = self.all_facets[index];
                if !removed && height > highest {
                    (next, highest) = (Some((index, eye)), height);
                }
                !removed
            });
            let Some((facet, eye)) = next else {
                if checked_at == self.points.len() {
                    break;
                }
                // Beside a sharp edge, a point just above its own facet may be far above an older one.
                checked_at = self.points.len();
                self.assign_afresh(points, &self.left_out());
                continue;
            };
            let first_new = self.all_facets.len();
            self.add_vertex(points[eye], facet, &mut scratch);
            scratch.orphans.retain(|&index| index as usize != eye);
            self.assign_to_outside_sets(points, &scratch.orphans, first_new);
        }
        self
    }

    /// How many vertices are in use. By Euler's formula, that is two more than half the facets.
    pub fn vertex_count(&self) -> usize {
        self.facet_count / 2 + 2
    }

    /// The indices of the points that were left out although they lie outside.
    pub fn left_out(&self) -> Vec<u32> {
        let mut indices = Vec::new();
        self.facets().for_each(|facet| self.list_outside(facet, &mut indices));
        indices
    }

    pub fn facets(&self) -> impl Iterator<Item = &Facet> {
        self.all_facets.iter().filter(|facet| !facet.removed)
    }

    /// Appends a facet's waiting points, in the order in which it got them.
    fn list_outside(&self, facet: &Facet, list: &mut Vec<u32>) {
        let (start, mut index) = (list.len(), facet.outside);
        while index != END {
            list.push(index);
            index = self.earlier[index as usize];
        }
        list[start..].reverse();
    }

    fn assign_afresh(&mut self, points: &[Vec64], indices: &[u32]) {
        for facet in &mut self.all_facets {
            (facet.outside, facet.highest) = (END, (0, 0.0));
        }
        self.occupied.clear();
        self.assign_to_outside_sets(points, indices, 0);
    }

    /// Hands each point to the facet, from `first` on, that it is highest above.
    fn assign_to_outside_sets(&mut self, points: &[Vec64], indices: &[u32], first: usize) {
        let (floor, facets) = (GRID_NOISE / self.scale, &mut self.all_facets[first..]);
        for &index in indices {
            let (point, mut owner, mut highest) = (points[index as usize], usize::MAX, floor);
            for (at, facet) in facets.iter().enumerate().filter(|(_, facet)| !facet.removed) {
                let height = facet.height(point);
                if height > highest {
                    (owner, highest) = (at, height);
                }
            }
            if let Some(facet) = facets.get_mut(owner) {
                self.earlier[index as usize] = std::mem::replace(&mut facet.outside, index);
                if highest > facet.highest.1 {
                    facet.highest = (index as usize, highest);
                }
            }
        }
        for (facet, index) in facets.iter().zip(first..) {
            if facet.outside != END {
                self.occupied.push(index);
            }
        }
    }

    /// Replaces the facets that `eye` sees by a cone.
    fn add_vertex(&mut self, eye: Vec64, seen: usize, scratch: &mut Scratch) {
        let Scratch { orphans, horizon, pending, sides } = scratch;
        let apex = self.points.len();
        self.points.push(eye);
        orphans.clear();
        pending.push(seen);
        self.all_facets[seen].removed = true;
        while let Some(index) = pending.pop() {
            self.facet_count -= 1;
            self.list_outside(&self.all_facets[index], orphans);
            let Facet { corners, neighbours, .. } = self.all_facets[index];
            for (edge, &neighbour) in neighbours.iter().enumerate() {
                if self.all_facets[neighbour].removed {
                    continue;
                }
                if self.is_visible(apex, neighbour) {
                    self.all_facets[neighbour].removed = true;
                    pending.push(neighbour);
                } else {
                    horizon.push([corners[edge], corners[(edge + 1) % 3], neighbour]);
                }
            }
        }

        // The horizon is one simple loop, so each of its vertices starts one edge and ends one.
        sides.resize(apex, [0; 2]);
        for (&[from, to, _], facet) in horizon.iter().zip(self.all_facets.len()..) {
            (sides[from][0], sides[to][1]) = (facet, facet);
        }
        for [from, to, neighbour] in horizon.drain(..) {
            let outer = &mut self.all_facets[neighbour];
            let edge = outer.corners.iter().position(|&corner| corner == to).unwrap_or(0);
            outer.neighbours[edge] = sides[from][0];
            self.add_facet([from, to, apex], [neighbour, sides[to][0], sides[from][1]]);
        }
    }

    fn add_facet(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let [x, y, z] = self.exact_normal(corners);
        let rounded = Vec64::new(x.rounded(), y.rounded(), z.rounded());
        let (normal, area) = (rounded.unit(), rounded.length());
        self.facet_count += 1;
        self.all_facets.push(Facet {
            corners,
            neighbours,
            normal,
            offset: normal.dot(self.points[corners[0]]),
            area,
            removed: false,
            outside: END,
            highest: (0, 0.0),
        });
    }

    fn is_visible(&self, point: usize, facet: usize) -> bool {
        let facet = &self.all_facets[facet];
        let height = facet.height(self.points[point]);
        if height.abs() * self.scale > GRID_NOISE {
            return height > 0.0;
        }
        let (normal, span) = (self.exact_normal(facet.corners), self.span(facet.corners[0], point));
        (0..3).map(|axis| normal[axis].whole() * i128::from(span[axis])).sum::<i128>() > 0
    }

    fn exact_normal(&self, [a, b, c]: [usize; 3]) -> [Minor; 3] {
        let (u, v) = (self.span(a, b), self.span(a, c));
        let minor = |i: usize, j: usize| Minor::of(u[i], v[j], u[j], v[i]);
        [minor(1, 2), minor(2, 0), minor(0, 1)]
    }

    /// The vector between two points, on the grid.
    #[inline]
    fn span(&self, from: usize, to: usize) -> [i64; 3] {
        let cell = |value: f64| (value * self.scale) as i64;
        let (from, to) = (self.points[from], self.points[to]);
        [cell(to.x) - cell(from.x), cell(to.y) - cell(from.y), cell(to.z) - cell(from.z)]
    }
}

/// A difference of two products, as `high · 2⁴⁰ + low`. WebAssembly is slow with an `i128`.
#[derive(Clone, Copy)]
struct Minor {
    high: i64,
    low: i64,
}

impl Minor {
    /// `a b - c d`, exactly, for factors under 2⁴¹.
    #[inline]
    fn of(a: i64, b: i64, c: i64, d: i64) -> Self {
        const MASK: i64 = (1 << 20) - 1;
        let low = (a & MASK) * b - (c & MASK) * d;
        let high = (a >> 20) * b - (c >> 20) * d + (low >> 20);
        Self { high: high >> 20, low: (high & MASK) << 20 | low & MASK }
    }

    fn whole(self) -> i128 {
        i128::from(self.high) << 40 | i128::from(self.low)
    }

    /// Both parts convert exactly, so this rounds once.
    #[inline]
    fn rounded(self) -> f64 {
        self.high as f64 * (1u64 << 40) as f64 + self.low as f64
    }
}
