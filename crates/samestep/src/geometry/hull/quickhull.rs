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
//! The eye `p` sees the facet `abc` if `((b - a) × (c - a)) · (p - a) > 0`. That sign is computed
//! in integers, from coordinates cut to a grid, so no two tests can contradict each other and the
//! horizon is always one loop. Floating-point heights only choose the next eye. Since that is the
//! highest of all, stopping at a vertex limit gives a good simplification.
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

type Exact = [i128; 3];

/// A closed, convex, triangulated surface.
pub(in crate::geometry) struct Quickhull {
    pub points: Vec<Vec64>,
    /// Removed facets stay in place, so that indices hold.
    pub all_facets: Vec<Facet>,
    /// Grid cells per metre.
    scale: f64,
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
    exact_normal: Exact,
    /// The waiting points that lie above this facet, the highest of them and its height.
    outside: Vec<u32>,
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
        let mut hull = Self { points: seeds.map(|i| points[i]).into(), all_facets, scale };
        hull.add_facet([0, 1, 2], [1, 2, 3]);
        hull.add_facet([1, 0, 3], [0, 3, 2]);
        hull.add_facet([2, 1, 3], [0, 1, 3]);
        hull.add_facet([0, 2, 3], [0, 2, 1]);
        Some(hull.including(points, tolerance, max_vertices))
    }

    /// Grows the hull over more points, which must be of the same magnitude as the first ones.
    pub fn including(mut self, points: &[Vec64], tolerance: f64, max_vertices: usize) -> Self {
        self.all_facets.iter_mut().for_each(Facet::clear);
        self.assign_to_outside_sets(points, 0..points.len() as u32, 0);
        let mut checked_at = self.points.len();
        while self.vertex_count() < max_vertices {
            let heights = self.all_facets.iter().map(|facet| facet.highest).enumerate();
            let highest =
                heights.reduce(|best, next| if next.1.1 > best.1.1 { next } else { best });
            let Some((facet, (eye, _))) = highest.filter(|(_, (_, height))| *height > tolerance)
            else {
                if checked_at == self.points.len() {
                    break;
                }
                // Beside a sharp edge, a point just above its own facet may be far above an older one.
                checked_at = self.points.len();
                let waiting: Vec<u32> = self.left_out().map(|index| index as u32).collect();
                self.all_facets.iter_mut().for_each(Facet::clear);
                self.assign_to_outside_sets(points, waiting.into_iter(), 0);
                continue;
            };
            let first_new = self.all_facets.len();
            let orphans = self.add_vertex(points[eye], facet);
            self.assign_to_outside_sets(
                points,
                orphans.into_iter().filter(|&i| i as usize != eye),
                first_new,
            );
        }
        self
    }

    /// How many vertices are in use. By Euler's formula, that is two more than half the facets.
    pub fn vertex_count(&self) -> usize {
        self.facets().count() / 2 + 2
    }

    /// The indices of the points that were left out although they lie outside.
    pub fn left_out(&self) -> impl Iterator<Item = usize> {
        self.facets().flat_map(|facet| &facet.outside).map(|&index| index as usize)
    }

    pub fn facets(&self) -> impl Iterator<Item = &Facet> {
        self.all_facets.iter().filter(|facet| !facet.removed)
    }

    /// Hands each point to the facet, from `first` on, that it is highest above.
    fn assign_to_outside_sets(
        &mut self,
        points: &[Vec64],
        indices: impl Iterator<Item = u32>,
        first: usize,
    ) {
        let floor = GRID_NOISE / self.scale;
        for index in indices {
            let (point, mut owner, mut highest) = (points[index as usize], None, floor);
            for facet in self.all_facets[first..].iter_mut().filter(|facet| !facet.removed) {
                let height = facet.height(point);
                if height > highest {
                    (owner, highest) = (Some(facet), height);
                }
            }
            if let Some(facet) = owner {
                facet.outside.push(index);
                if highest > facet.highest.1 {
                    facet.highest = (index as usize, highest);
                }
            }
        }
    }

    /// Replaces the facets that `eye` sees by a cone, and returns the points that they held.
    fn add_vertex(&mut self, eye: Vec64, seen: usize) -> Vec<u32> {
        let apex = self.points.len();
        self.points.push(eye);
        let (mut orphans, mut horizon, mut pending) = (Vec::new(), Vec::new(), vec![seen]);
        self.all_facets[seen].removed = true;
        while let Some(index) = pending.pop() {
            let facet = &mut self.all_facets[index];
            orphans.append(&mut facet.outside);
            facet.clear();
            let (corners, neighbours) = (facet.corners, facet.neighbours);
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.all_facets[neighbour].removed {
                    continue;
                }
                if self.is_visible(apex, neighbour) {
                    self.all_facets[neighbour].removed = true;
                    pending.push(neighbour);
                } else {
                    horizon.push((corners[edge], corners[(edge + 1) % 3], neighbour));
                }
            }
        }

        // The horizon is one simple loop, so each of its vertices starts one edge and ends one.
        let first = self.all_facets.len();
        let (mut starting, mut ending) = (vec![0; apex], vec![0; apex]);
        for (index, &(from, to, _)) in horizon.iter().enumerate() {
            (starting[from], ending[to]) = (first + index, first + index);
        }
        for (from, to, neighbour) in horizon {
            let outer = &mut self.all_facets[neighbour];
            let edge = outer.corners.iter().position(|&corner| corner == to).unwrap_or(0);
            outer.neighbours[edge] = starting[from];
            self.add_facet([from, to, apex], [neighbour, starting[to], ending[from]]);
        }
        orphans
    }

    fn add_facet(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let (u, v) = (self.span(corners[0], corners[1]), self.span(corners[0], corners[2]));
        let [x, y, z] =
            [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        let (exact_normal, rounded) = ([x, y, z], Vec64::new(x as f64, y as f64, z as f64));
        let (normal, area) = (rounded.unit(), rounded.length());
        self.all_facets.push(Facet {
            corners,
            neighbours,
            normal,
            offset: normal.dot(self.points[corners[0]]),
            area,
            removed: false,
            exact_normal,
            outside: Vec::new(),
            highest: (0, 0.0),
        });
    }

    fn is_visible(&self, point: usize, facet: usize) -> bool {
        let facet = &self.all_facets[facet];
        let span = self.span(facet.corners[0], point);
        (0..3).map(|axis| facet.exact_normal[axis] * span[axis]).sum::<i128>() > 0
    }

    /// The vector between two points, on the grid.
    fn span(&self, from: usize, to: usize) -> Exact {
        let cell = |value: f64| i128::from((value * self.scale) as i64);
        let (from, to) = (self.points[from], self.points[to]);
        [cell(to.x) - cell(from.x), cell(to.y) - cell(from.y), cell(to.z) - cell(from.z)]
    }
}

impl Facet {
    fn clear(&mut self) {
        (self.outside, self.highest) = (Vec::new(), (0, 0.0));
    }
}
