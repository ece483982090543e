//! What a mesh encloses, however it was exported.
//!
//! Each of its `parts` is given the winding of its first triangle.
//! A point is inside if a ray from it leaves the parts more often than it enters them, or
//! less often. So it does not matter that parts overlap or are inside out. Unless every part is
//! closed, five rays vote, since one may slip through a crack or a small hole.
//!
//! A line crosses a closed surface an even number of times, so the share of lines with an odd count
//! is about the share of the surface that is missing (Crofton's formula). A line counts as a leak
//! only if it is odd both for one part and for the whole mesh: parts with cracks between them may
//! close each other, and an inner wall does not open the part around it. A part that leaks too much
//! is a shell. It has no inside, and gets a thickness instead.

use std::cell::Cell;

use super::DecompositionOptions;
use super::parts::{self, Parts};
use super::piece::{Piece, Sample, Triangle};
use crate::geometry::hull::MAX_VERTICES;
use crate::geometry::mesh::Storage;
use crate::geometry::ray::meets_triangle;
use crate::geometry::{Mesh, Shape};
use crate::math::{Aabb, Vec3, max};

/// A part is a shell if more than this share of its lines leak. An open cup leaks about 15%, and a
/// table's leg without ends 3%.
const MAX_LEAKS: f32 = 0.06;
/// A small part gets few lines, so the whole mesh's share of leaks counts as this many more.
const BORROWED_LINES: f32 = 2.0;
/// How many triangles rays may test, up to the end of each stage: finding shells, sampling the
/// surface, and cutting. Only meshes whose triangles' boxes overlap by the thousand get there.
const BUDGETS: [u64; 3] = [5_000_000, 30_000_000, 50_000_000];
/// Further than any two points of the mesh are apart.
const REACH: f32 = 2.0;
/// Unit vectors, spread out, and along no axis or diagonal that a model is likely to have.
const VOTERS: [Vec3; 5] = [
    Vec3::new(0.8729, 0.4121, 0.2612),
    Vec3::new(-0.3413, -0.2893, 0.8943),
    Vec3::new(-0.4337, 0.7759, -0.4581),
    Vec3::new(0.3571, -0.7283, -0.5848),
    Vec3::new(-0.8837, -0.3967, -0.2484),
];
/// The fractions of the square roots of 2, 3, 5, 7, 11 and 13, times 2³². Their multiples fill a
/// cube evenly however early they are cut off (a Weyl sequence).
const WEYL: [u32; 6] =
    [0x6a09_e667, 0xbb67_ae85, 0x3c6e_f372, 0xa54f_f53a, 0x510e_527f, 0x9b05_688c];

pub(super) struct Solid {
    pub options: DecompositionOptions,
    /// Points this near a plane are on it.
    pub on_plane: f32,
    mesh: Mesh,
    /// For each triangle, 1 if it is wound like its part, -1 if it is not, and 0 if it bounds nothing.
    windings: Vec<i8>,
    /// For each triangle, whether it is given a thickness.
    shells: Vec<bool>,
    /// Whether no part has a border, so that no ray can slip through.
    is_watertight: bool,
    /// For each triangle, its area and that of all before it.
    areas: Vec<f64>,
    /// How many triangles rays have tested.
    work: Cell<u64>,
}

impl Solid {
    pub fn new(mesh: Mesh, options: DecompositionOptions, on_plane: f32, lines: usize) -> Self {
        let (mut areas, mut total) = (Vec::new(), 0.0);
        for index in 0..mesh.triangle_count() {
            let [a, b, c] = mesh.triangle(index);
            total += 0.5 * f64::from((b - a).cross(c - a).length());
            areas.push(total);
        }
        let Parts { firsts, windings, is_open } = match &mesh.storage {
            Storage::List(list) => parts::find(list),
            Storage::Field(_) => unreachable!("only a list of triangles is decomposed"),
        };
        let mut solid = Self {
            options,
            on_plane,
            mesh,
            windings,
            shells: Vec::new(),
            is_watertight: !is_open.contains(&true),
            areas,
            work: Cell::new(0),
        };
        solid.mark_shells(&firsts, if solid.is_watertight { 0 } else { lines });
        solid
    }

    pub fn has_shells(&self) -> bool {
        self.shells.contains(&true)
    }

    /// How far a point is moved off a surface or a plane to be surely on one side of it.
    pub fn clearance(&self) -> f32 {
        2.0 * self.on_plane
    }

    fn mark_shells(&mut self, parts: &[u32], lines: usize) {
        // Leaks and lines, at the index of each part's first triangle.
        let (mut counts, mut all) = (vec![[0.0; 2]; parts.len()], [0.0; 2]);
        for index in 0..lines as u32 {
            if self.work.get() > BUDGETS[0] {
                break;
            }
            let (triangle, point, direction) = self.scatter(index);
            let (part, mut odd) = (parts[triangle as usize], [false; 2]);
            self.cross(point - direction * REACH, direction, &mut |crossed| {
                if self.windings[crossed as usize] != 0 {
                    odd = [!odd[0], odd[1] ^ (parts[crossed as usize] == part)];
                }
            });
            for count in [&mut counts[part as usize], &mut all] {
                *count = [count[0] + f32::from(odd == [true; 2]), count[1] + 1.0];
            }
        }
        for (winding, &part) in self.windings.iter_mut().zip(parts) {
            let [leaks, lines] = counts[part as usize];
            let leaks = leaks + BORROWED_LINES * all[0] / max(all[1], 1.0);
            let is_shell = *winding != 0 && leaks > MAX_LEAKS * (lines + BORROWED_LINES);
            *winding *= i8::from(!is_shell);
            self.shells.push(is_shell);
        }
        // A two-sided triangle is a shell too, unless it is a wall within the solid.
        for index in 0..parts.len() {
            if self.windings[index] == 0 && !self.shells[index] {
                let [a, b, c] = self.mesh.triangle(index as u32);
                self.shells[index] =
                    self.work.get() > BUDGETS[0] || !self.contains((a + b + c) / 3.0);
            }
        }
    }

    /// One of a series of points that cover the surface evenly, with its triangle and a direction.
    fn scatter(&self, index: u32) -> (u32, Vec3, Vec3) {
        let [at, u, v, x, y, z] = weyl(index);
        let area = f64::from(at) * self.areas[self.areas.len() - 1];
        let triangle = self.areas.partition_point(|&before| before < area) as u32;
        let direction = (Vec3::new(x, y, z) - Vec3::splat(0.5)).normalized().unwrap_or(VOTERS[0]);
        (triangle, point_on(self.mesh.triangle(triangle), u, v), direction)
    }

    /// Visits the triangles that a moving box may meet, and counts them as work.
    #[inline(never)]
    fn sweep(&self, start: Aabb, direction: Vec3, limit: f32, visit: &mut dyn FnMut(u32)) {
        self.mesh.cast(start, direction, limit, &mut |index, _| {
            self.work.set(self.work.get() + 1);
            visit(index);
            limit
        });
    }

    /// Visits the triangles that a ray crosses.
    fn cross(&self, origin: Vec3, direction: Vec3, visit: &mut dyn FnMut(u32)) {
        self.sweep(Aabb::around(origin, Vec3::ZERO), direction, f32::MAX, &mut |index| {
            if meets_triangle(origin, direction, self.mesh.triangle(index)) {
                visit(index);
            }
        });
    }

    /// Whether a point is within the thickness of a shell.
    fn is_in_shell(&self, point: Vec3) -> bool {
        let (half, mut found) = (0.5 * self.options.shell_thickness, false);
        self.sweep(Aabb::around(point, Vec3::splat(half)), Vec3::Y, 0.0, &mut |index| {
            let (corners, normal) = (self.mesh.triangle(index), self.mesh.facing(index).normal);
            found |= self.shells[index as usize]
                && normal.dot(point - corners[0]).abs() < half
                && meets_triangle(point - normal * half, normal, corners);
        });
        found
    }

    /// Once the budget is spent every point is inside, which can only make hulls fuller.
    #[inline(never)]
    pub fn contains(&self, point: Vec3) -> bool {
        if self.work.get() > BUDGETS[2] {
            return true;
        }
        let mut votes = [0; 2];
        for direction in VOTERS {
            let mut exits = 0;
            self.cross(point, direction, &mut |index| {
                let winding = i32::from(self.windings[index as usize]);
                let leaves = self.mesh.facing(index).normal.dot(direction) > 0.0;
                exits += if leaves { winding } else { -winding };
            });
            let votes = &mut votes[usize::from(exits != 0)];
            *votes += 1;
            if self.is_watertight || *votes > VOTERS.len() / 2 {
                break;
            }
        }
        votes[1] > votes[0]
    }

    /// The volume that the shells are given.
    pub fn shell_volume(&self) -> f32 {
        let (mut area, mut before) = (0.0, 0.0);
        for (&up_to, &is_shell) in self.areas.iter().zip(&self.shells) {
            area += if is_shell { up_to - before } else { 0.0 };
            before = up_to;
        }
        area as f32 * self.options.shell_thickness
    }

    /// The share of a hull that the solid fills, from about `count` points in it. `scaled` takes
    /// a point to the solid's space.
    pub fn share_of(&self, hull: &Shape, count: f32, scaled: &dyn Fn(Vec3) -> Vec3) -> f32 {
        let ((vertices, triangles), center) = (hull.triangles(), hull.inner_center());
        let (mut due, mut tried, mut inside) = (0.5, 0, 0);
        for triangle in triangles {
            // Each face is the base of a cone, which gets points by its volume.
            let base @ [a, b, c] = triangle.map(|corner| vertices[corner as usize] - center);
            due += count * a.cross(b).dot(c) / (6.0 * hull.volume());
            while tried < due as u32 {
                // The largest of three even numbers is spread like the cube root of one.
                let [_, u, v, x, y, z] = weyl(tried);
                let point = center + point_on(base, u, v) * Vec3::new(x, y, z).max_element();
                inside += u32::from(self.contains(scaled(point)));
                tried += 1;
            }
        }
        inside as f32 / tried.max(1) as f32
    }

    /// The whole mesh as one piece, with about `count` samples of its surface.
    pub fn whole(&self, count: usize) -> Piece {
        let half_thickness = |index: u32| match self.shells[index as usize] {
            true => 0.5 * self.options.shell_thickness,
            false => 0.0,
        };
        let mut piece = Piece::default();
        for index in 0..self.mesh.triangle_count() {
            let skin = self.mesh.facing(index).normal * half_thickness(index);
            piece.triangles.push(Triangle { corners: self.mesh.triangle(index), skin });
        }
        let (has_shells, mut tried, mut outwards) = (self.has_shells(), 0, 1.0);
        while tried < count as u32 && self.work.get() <= BUDGETS[1] {
            let (triangle, point, _) = self.scatter(tried);
            let winding = self.windings[triangle as usize];
            let front = self.mesh.facing(triangle).normal * if winding < 0 { -1.0 } else { 1.0 };
            // The side that was outside for the last sample is the likelier one.
            for side in [outwards, -outwards] {
                let normal = front * side;
                let (point, step) =
                    (point + normal * half_thickness(triangle), normal * self.clearance());
                if self.contains(point + step) || (has_shells && self.is_in_shell(point + step)) {
                    continue;
                }
                piece.samples.push(Sample::new(point - step, normal));
                if self.is_watertight && winding != 0 {
                    outwards = side;
                    break;
                }
            }
            tried += 1;
        }
        let area = self.areas[self.areas.len() - 1] as f32 / tried as f32;
        piece.samples.iter_mut().for_each(|sample| sample.area = area);
        piece.measured(self, MAX_VERTICES)
    }
}

/// Six numbers from 0 to 1.
#[inline(never)]
fn weyl(index: u32) -> [f32; 6] {
    WEYL.map(|step| (step.wrapping_mul(index + 1) >> 8) as f32 / (1 << 24) as f32)
}

/// Maps the unit square evenly onto a triangle.
fn point_on([a, b, c]: [Vec3; 3], u: f32, v: f32) -> Vec3 {
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    a + (b - a) * u + (c - a) * v
}
