//! Two-sided surfaces of triangles: meshes and height fields.
//!
//! Contacts, casts and sweeps ask both the same questions, through [`Mesh`]. A `list` looks the
//! answers up in tables, and a `field` works them out from its heights.
//! `manifold/mesh/active_edges.rs` explains how contacts use the edges.

mod adjacency;
mod bvh;
mod facing;
mod field;
mod list;
mod packet;
mod pyramid;
mod vicinity;
mod weld;

use std::fmt;

pub(crate) use self::adjacency::EdgeKind;
use self::bvh::Visit;
pub(crate) use self::facing::Facing;
pub(super) use self::field::HeightField;
pub(super) use self::list::{TriangleList, check_triangles};
pub(crate) use self::packet::Packet;
pub(crate) use self::vicinity::Vicinity;
use crate::math::branch::{LANES, SweptBox};
use crate::math::{Aabb, Vec3, min};
use crate::simd::lanes_in;

/// A path is widened by this fraction of its coordinates, to cover rounding in the slab test.
const PATH_ROUNDING: f32 = 1e-6;

/// Edge `e` of a triangle runs from corner `e` to the next one.
pub(crate) struct Mesh {
    pub bounds: Aabb,
    pub(super) hash: u128,
    pub(super) storage: Storage,
}

pub(super) enum Storage {
    List(TriangleList),
    Field(HeightField),
}

impl Mesh {
    #[inline]
    pub fn is_height_field(&self) -> bool {
        matches!(self.storage, Storage::Field(_))
    }

    /// One more than the last triangle's index. A height field's holes are counted too.
    #[inline]
    pub fn triangle_count(&self) -> u32 {
        match &self.storage {
            Storage::List(list) => list.triangles.len() as u32,
            Storage::Field(field) => field.triangle_count(),
        }
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        match &self.storage {
            Storage::List(list) => corners(&list.vertices, list.triangles[index as usize]),
            Storage::Field(field) => field.triangle(index),
        }
    }

    /// The numbers of a triangle's vertices, which it shares with its neighbours.
    #[inline]
    pub fn indices(&self, triangle: u32) -> [u32; 3] {
        match &self.storage {
            Storage::List(list) => list.triangles[triangle as usize],
            Storage::Field(field) => field.indices(triangle),
        }
    }

    #[inline]
    pub fn vertex(&self, index: u32) -> Vec3 {
        match &self.storage {
            Storage::List(list) => list.vertices[index as usize],
            Storage::Field(field) => field.vertex(index),
        }
    }

    #[inline]
    pub fn facing(&self, triangle: u32) -> Facing {
        match &self.storage {
            Storage::List(list) => list.bvh.facing(triangle),
            Storage::Field(field) => field.facing(triangle),
        }
    }

    /// How the surface bends at an edge, seen from the triangle's counter-clockwise side.
    #[inline]
    pub fn edge_kind(&self, triangle: u32, edge: usize) -> EdgeKind {
        match &self.storage {
            Storage::List(list) => list.adjacency[triangle as usize].kinds[edge],
            Storage::Field(field) => field.edge_kind(triangle, edge),
        }
    }

    /// The triangle across an edge and that edge's number in it, unless the edge is open.
    #[inline]
    fn across(&self, triangle: u32, edge: usize) -> Option<(u32, usize)> {
        match &self.storage {
            Storage::List(list) => list.adjacency[triangle as usize].across(edge),
            Storage::Field(field) => field.across(triangle, edge),
        }
    }

    /// The triangle across an edge, unless the edge is open.
    #[inline]
    pub fn neighbour(&self, triangle: u32, edge: usize) -> Option<u32> {
        self.across(triangle, edge).map(|(neighbour, _)| neighbour)
    }

    /// The far corner of the triangle across an edge, whose winding may disagree with this one's.
    #[inline]
    pub fn wing(&self, triangle: u32, edge: usize) -> Option<Vec3> {
        let (neighbour, edge) = self.across(triangle, edge)?;
        Some(self.vertex(self.indices(neighbour)[(edge + 2) % 3]))
    }

    /// Visits every triangle whose box meets `region`, in an order that the mesh alone fixes.
    #[inline]
    pub fn for_each_triangle(&self, region: &Aabb, mut visit: impl FnMut(u32, [Vec3; 3])) {
        self.for_each_triangle_in(region, None, &mut visit);
    }

    /// The same with a `vicinity`, which makes it quicker to search near one place again.
    pub fn for_each_triangle_in(
        &self,
        region: &Aabb,
        vicinity: Option<&mut Vicinity>,
        visit: &mut dyn FnMut(u32, [Vec3; 3]),
    ) {
        match &self.storage {
            Storage::List(_) => self.for_each_packet(region, vicinity, &mut |packet, met| {
                lanes_in(met).for_each(|lane| visit(packet.indices[lane], packet.triangle(lane)));
            }),
            Storage::Field(field) => field.overlapping(region, visit),
        }
    }

    /// The same in packets, each with a bit for the lanes that count.
    pub fn for_each_packet(
        &self,
        region: &Aabb,
        vicinity: Option<&mut Vicinity>,
        visit: &mut dyn FnMut(&Packet, u8),
    ) {
        if let Storage::List(TriangleList { bvh, .. }) = &self.storage {
            let twigs = vicinity.and_then(|it| it.twigs(self.hash, bvh, region));
            return bvh.overlapping(region, twigs, visit);
        }
        let (mut packet, mut count) = (Packet::EMPTY, 0);
        self.for_each_triangle(region, |index, corners| {
            packet.set(count, index, corners, self.facing(index));
            count += 1;
            if count == LANES {
                visit(&packet, packet.used());
                (packet.indices, count) = (Packet::EMPTY.indices, 0);
            }
        });
        if count > 0 {
            visit(&packet, packet.used());
        }
    }

    /// Whether any triangle's box meets a region, or all but does.
    pub fn meets(&self, region: Aabb) -> bool {
        let mut any = false;
        // A limit under zero ends the search.
        self.cast(region, Vec3::Y, 0.0, &mut |_, _| {
            any = true;
            -1.0
        });
        any
    }

    /// Visits the triangles that `start` may meet within `limit`. Each visit gives the new limit.
    pub(super) fn cast(&self, start: Aabb, direction: Vec3, limit: f32, visit: Visit<f32>) {
        let start = self.widened(start);
        let list = match &self.storage {
            Storage::List(list) => list,
            Storage::Field(field) => return field.cast(start, direction, limit, visit),
        };
        let path = SweptBox::new(start, direction);
        list.bvh.cast(&path, min(limit, f32::MAX), |leaf, mut limit| {
            let (distances, met) = path.enters(&leaf.boxes(), limit);
            for lane in lanes_in(met as u8 & leaf.used()) {
                if distances[lane] <= limit {
                    limit = min(visit(leaf.indices[lane], leaf.triangle(lane)), limit);
                }
            }
            limit
        });
    }

    /// The same for a ray, which need not visit those that it passes by.
    #[inline(always)]
    pub(super) fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        limit: f32,
        mut visit: impl FnMut(u32, [Vec3; 3]) -> f32,
    ) {
        let start = self.widened(Aabb::around(origin, Vec3::ZERO));
        let list = match &self.storage {
            Storage::List(list) => list,
            Storage::Field(field) => return field.cast(start, direction, limit, &mut visit),
        };
        list.bvh.cast(&SweptBox::new(start, direction), min(limit, f32::MAX), |leaf, limit| {
            lanes_in(leaf.crossed(origin, direction)).fold(limit, |limit, lane| {
                min(visit(leaf.indices[lane], leaf.triangle(lane)), limit)
            })
        });
    }

    /// The start of a path, with room for rounding.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn widened(&self, start: Aabb) -> Aabb {
        let scale = self.bounds.min.abs().max(self.bounds.max.abs()).max_element();
        start.padded(PATH_ROUNDING * (scale + start.center().abs().max_element()))
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.storage {
            Storage::List(list) => write!(f, "{} triangles", list.triangles.len()),
            Storage::Field(HeightField { samples: [x, z], .. }) => {
                write!(f, "a height field of {x} by {z} samples")
            }
        }?;
        write!(f, ", hash {:032x}", self.hash)
    }
}

#[inline]
fn corners(vertices: &[Vec3], [a, b, c]: [u32; 3]) -> [Vec3; 3] {
    [vertices[a as usize], vertices[b as usize], vertices[c as usize]]
}

#[inline]
pub(super) fn bounds_of(points: &[Vec3]) -> Aabb {
    points.iter().fold(Aabb::EMPTY, |bounds, &point| bounds.including(point))
}
