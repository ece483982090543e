//! Edge classification: which triangles meet at each edge, and how the surface bends there.
//!
//! Half-edges are sorted by their two vertex indices, which brings those of one edge together. For
//! the edge `ab` of a triangle `abc`, whose neighbour has the far corner (the wing) `w`:
//!
//! ```text
//! n = (b - a) × (c - a)        m = (w - a) × (b - a)
//!
//! |n × m| ≤ FLAT_SINE |n| |m|      flat if n · m > 0, and else open (folded right back)
//! otherwise                        convex if n · (w - a) < 0, and else concave
//! ```
//!
//! `m` comes from the wing and not from the neighbour's order of corners, so windings need not
//! agree. Convex and concave change places when seen from the back.
//!
//! An edge with one triangle is open. Where three or more meet, as where a wall stands on a floor,
//! only a flat continuation counts as a neighbour: the floor stays smooth, and the wall's edge is
//! open.

use super::corners;
use crate::geometry::vec64::Vec64;
use crate::math::Vec3;
use crate::sort::put_in_order;

/// The sine of the largest bend that counts as flat: 0.06°, or 1 mm over a metre.
const FLAT_SINE: f64 = 1e-3;
/// Of the triangles around one edge, this many are searched for a flat continuation. It bounds the
/// work on a mesh in which thousands share an edge.
const MAX_FAN: usize = 16;

/// How a surface bends at an edge, seen from one side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeKind {
    /// A ridge.
    Convex,
    Flat,
    /// A valley.
    Concave,
    /// A border, a fold right back, or a junction that nothing continues across.
    Open,
}

/// A triangle's three edges.
#[derive(Clone, Copy)]
pub(super) struct Adjacency {
    pub kinds: [EdgeKind; 3],
    /// A bit for each edge at which three or more triangles meet.
    pub junctions: u8,
    /// The half-edge across each edge that is not open.
    twins: [HalfEdge; 3],
}

/// Four times a triangle's index, plus the number of one of its edges.
type HalfEdge = u32;

#[inline]
fn split(half: HalfEdge) -> (usize, usize) {
    ((half / 4) as usize, (half % 4) as usize)
}

impl Adjacency {
    /// The neighbour across an edge, and that edge's number in it.
    #[inline]
    pub fn across(&self, edge: usize) -> Option<(u32, usize)> {
        let (triangle, its_edge) = split(self.twins[edge]);
        (self.kinds[edge] != EdgeKind::Open).then_some((triangle as u32, its_edge))
    }
}

/// All of them in order, each after the numbers of its lower and its higher vertex.
fn half_edges(vertices: usize, triangles: &[[u32; 3]]) -> Vec<([u32; 2], HalfEdge)> {
    let half_edge = |place: usize| {
        let (triangle, edge) = (place / 3, place % 3);
        let (from, to) = (triangles[triangle][edge], triangles[triangle][(edge + 1) % 3]);
        ([from.min(to), from.max(to)], (4 * triangle + edge) as HalfEdge)
    };
    // A counting sort by the lower vertex leaves only a few to put in order.
    let (count, mut starts) = (3 * triangles.len(), vec![0_u32; vertices + 1]);
    (0..count).for_each(|place| starts[half_edge(place).0[0] as usize + 1] += 1);
    (0..vertices).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
    let mut halves = vec![Default::default(); count];
    for half @ ([lower, _], _) in (0..count).map(half_edge) {
        halves[starts[lower as usize] as usize] = half;
        starts[lower as usize] += 1;
    }
    halves.chunk_by_mut(|a, b| a.0[0] == b.0[0]).for_each(put_in_order);
    halves
}

pub(super) fn build(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Adjacency> {
    let halves = half_edges(vertices.len(), triangles);

    let from_edge = |half: HalfEdge| {
        let (triangle, edge) = split(half);
        let corners = corners(vertices, triangles[triangle]);
        [edge, (edge + 1) % 3, (edge + 2) % 3].map(|corner| Vec64::from(corners[corner]))
    };
    let mut adjacency = vec![
        Adjacency { kinds: [EdgeKind::Open; 3], junctions: 0, twins: [0; 3] };
        triangles.len()
    ];
    for fan in halves.chunk_by(|a, b| a.0 == b.0) {
        for &(_, half) in fan {
            let others = fan.iter().take(MAX_FAN).filter(|&&(_, twin)| twin != half);
            let mut kinds =
                others.map(|&(_, twin)| (classify_edge(from_edge(half), from_edge(twin)[2]), twin));
            let found = kinds.find(|&(kind, _)| fan.len() == 2 || kind == EdgeKind::Flat);
            if let Some((kind, twin)) = found {
                let (triangle, edge) = split(half);
                (adjacency[triangle].kinds[edge], adjacency[triangle].twins[edge]) = (kind, twin);
                adjacency[triangle].junctions |= u8::from(fan.len() > 2) << edge;
            }
        }
    }
    adjacency
}

/// The bend at the edge from `a` to `b`, where the neighbour's far corner is `wing`.
pub(super) fn classify_edge([a, b, c]: [Vec64; 3], wing: Vec64) -> EdgeKind {
    let (normal, other) = ((b - a).cross(c - a), (wing - a).cross(b - a));
    let level = FLAT_SINE * FLAT_SINE * normal.length_squared() * other.length_squared();
    match normal.cross(other).length_squared() <= level {
        true if normal.dot(other) > 0.0 => EdgeKind::Flat,
        true => EdgeKind::Open,
        false if normal.dot(wing - a) < 0.0 => EdgeKind::Convex,
        false => EdgeKind::Concave,
    }
}
