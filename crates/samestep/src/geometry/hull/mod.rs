//! Convex hulls, and how they are built from points.
//!
//! Merging nearly coplanar faces while a hull grows can leave a surface that is not closed or not
//! convex. So the topology is decided by exact tests, and tolerances apply only in ways that cannot
//! break it:
//!
//! 1. `quickhull` triangulates the points, leaving out those within a tolerance of the surface.
//! 2. `faces::classify_vertices` finds the true corners, where three or more flat regions meet. The
//!    hull is built again from those, which drops points in the middle of edges and faces.
//! 3. `faces::merge_coplanar` joins triangles into convex polygons, so that clipping gets a whole
//!    face at once.
//! 4. `Hull::from_loops` checks Euler's formula, `V - E + F = 2`, and derives the planes, the mass
//!    and the eroded hull. A plane has its polygon's area-weighted normal, and is moved out to the
//!    furthest vertex, so that it bounds the hull even if the polygon is a little warped.
//!
//! A save holds the vertices and polygons, and loading runs the last stage alone.

mod corners;
mod faces;
mod quickhull;

use std::fmt;

use xxhash_rust::xxh3::xxh3_128;

use self::corners::Corners;
pub(super) use self::quickhull::Quickhull;
use super::MassProperties;
use super::measure::EROSION;
use super::shape::{MIN_SIZE, check_points};
use super::vec64::Vec64;
use crate::codec::{Reader, Writer};
use crate::error::{Error, Result};
use crate::math::{Vec3, max, min};

/// More corners than this are simplified away: contact costs grow with their square.
pub(super) const MAX_VERTICES: usize = 256;
/// Bounds the time and memory that building one hull can take.
const MAX_POINTS: usize = 1 << 22;
/// The noise in a coordinate, as a fraction of the largest one: eight roundings.
const NOISE: f64 = 1e-6;
/// A hull must be this many times thicker than that noise, so that its two sides stay apart.
const MIN_THICKNESS_IN_NOISE: f64 = 4.0;
/// Points this near a face count as on it, as a fraction of the hull's thickness. It is too little
/// to see, and makes one face of what was modelled flat and exported with few digits.
const COPLANAR: f64 = 1e-4;
/// In metres. It holds the tolerance of larger hulls at 0.1 mm, unless their noise is more.
const MAX_COPLANAR_THICKNESS: f64 = 1.0;
/// A saved face may be warped by this fraction of the largest coordinate, far more than we build.
const SAVED_WARP: f64 = 1e-2;
/// Corners of the eroded hull that are closer than this share of the erosion depth count as one.
/// Dropping one only shrinks that hull, and makes its support function cheaper.
const ERODED_SPACING: f32 = 0.25;

pub(crate) struct Hull {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<Face>,
    /// Pairs of vertex indices.
    pub edges: Vec<[u16; 2]>,
    /// The centre of mass.
    pub center: Vec3,
    /// The distance from `center` to the nearest face.
    pub(super) inner_radius: f32,
    /// The corners of what is left when half of `inner_radius` is shaved off every face.
    pub(super) eroded: Corners,
    /// The vertices again.
    pub(super) corners: Corners,
    /// The distance from the origin to the furthest.
    pub(super) reach: f32,
    pub(super) mass: MassProperties,
    pub(super) hash: u128,
    /// The faces' vertex indices, one face after another.
    loops: Vec<u16>,
    /// By vertex, the faces that meet there.
    fans: Vec<Box<[u16]>>,
}

/// A convex polygon. Every vertex of the hull has `normal.dot(vertex) <= offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub normal: Vec3,
    pub offset: f32,
    start: u16,
    end: u16,
}

impl Hull {
    pub(super) fn new(points: &[Vec3]) -> Result<Self> {
        if !(4..=MAX_POINTS).contains(&points.len()) {
            let range = format_args!("from 4 to {MAX_POINTS}");
            return Err(Error::invalid("hull point count", points.len(), range));
        }
        check_points("hull point", points)?;
        let noise = NOISE * largest_coordinate(points);
        let needed = max(MIN_THICKNESS_IN_NOISE * noise, MIN_SIZE.into());
        let too_flat = |thickness: f64| {
            let remedy = format_args!(
                "over {needed:.1e} m; the points lie in a plane or on a line, so give them some \
                 depth or use a mesh"
            );
            Error::invalid("hull thickness", format_args!("{thickness:.1e} m"), remedy)
        };

        let points: Vec<Vec64> = points.iter().map(|&point| point.into()).collect();
        let (_, thickness) = quickhull::initial_simplex(&points);
        if thickness <= needed {
            return Err(too_flat(thickness));
        }
        let tolerance = max(noise, COPLANAR * min(thickness, MAX_COPLANAR_THICKNESS));
        let rough =
            Quickhull::new(&points, tolerance, MAX_VERTICES).ok_or_else(|| too_flat(0.0))?;

        // Points in the middle of an edge or face get in while the hull is still small. Start again
        // from the true corners, and let the others back only if they still stand out.
        let (corners, mut others) = faces::classify_vertices(&rough, tolerance);
        let refined = Quickhull::new(&corners, 0.0, MAX_VERTICES)
            .filter(|_| !others.is_empty())
            .map(|hull| {
                others.extend(rough.left_out().iter().map(|&index| points[index as usize]));
                hull.including(&others, tolerance, MAX_VERTICES)
            });
        let (vertices, loops) = faces::merge_coplanar(&refined.unwrap_or(rough), tolerance);
        Self::from_loops(vertices, &loops).ok_or_else(|| too_flat(thickness))
    }

    /// Derives all else from the vertices and faces, or gives `None` if they bound no convex solid.
    fn from_loops(vertices: Vec<Vec3>, polygons: &[Vec<u16>]) -> Option<Self> {
        let edges = faces::edges(vertices.len(), polygons)?;
        let warp = SAVED_WARP * largest_coordinate(&vertices);
        let (mut faces, mut loops) = (Vec::new(), Vec::new());
        for polygon in polygons {
            let corner = |index: &u16| Vec64::from(vertices[usize::from(*index)]);
            let first = corner(&polygon[0]);
            let fan = polygon.windows(2).map(|w| (corner(&w[0]) - first, corner(&w[1]) - first));
            let normal = fan.fold(Vec64::ZERO, |sum, (a, b)| sum + a.cross(b)).unit().to_f32();
            let offset = vertices.iter().map(|vertex| normal.dot(*vertex)).fold(f32::MIN, max);
            let depth = |index| f64::from(offset) - corner(index).dot(normal.into());
            if polygon.iter().any(|index| depth(index) > warp) {
                return None;
            }
            let start = loops.len() as u16;
            loops.extend(polygon);
            faces.push(Face { normal, offset, start, end: loops.len() as u16 });
        }

        let triangles = polygons.iter().flat_map(|polygon| fan(polygon));
        let mass = MassProperties::of_surface(&vertices, triangles)?;
        let center = mass.center;
        let depths = faces.iter().map(|face| face.offset - face.normal.dot(center));
        let inner_radius = Some(depths.fold(f32::MAX, min)).filter(|&radius| radius > 0.0)?;
        let mut fans = vec![Vec::new(); vertices.len()];
        for (polygon, face) in polygons.iter().zip(0..) {
            polygon.iter().for_each(|&vertex| fans[usize::from(vertex)].push(face));
        }

        let mut hull = Self {
            eroded: Corners::new(&erode(&faces, center, EROSION * inner_radius)),
            corners: Corners::new(&vertices),
            reach: vertices.iter().map(|vertex| vertex.length()).fold(0.0, max),
            fans: fans.into_iter().map(Vec::into_boxed_slice).collect(),
            hash: 0,
            vertices,
            faces,
            edges,
            center,
            inner_radius,
            mass,
            loops,
        };
        let mut writer = Writer::default();
        hull.write(&mut writer);
        hull.hash = xxh3_128(&writer.bytes);
        Some(hull)
    }

    /// A face's vertex indices, counter-clockwise from outside.
    #[inline]
    pub fn face_loop(&self, face: usize) -> &[u16] {
        let Face { start, end, .. } = self.faces[face];
        &self.loops[start.into()..end.into()]
    }

    /// The first of the vertices that lie furthest along `direction`.
    #[inline]
    pub fn support_index(&self, direction: Vec3) -> usize {
        self.corners.furthest(direction)
    }

    /// The faces that meet at a vertex.
    #[inline]
    pub fn faces_at(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.fans[vertex].iter().map(|&face| face.into())
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        (0..self.faces.len()).flat_map(|face| fan(self.face_loop(face)))
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        writer.put_list(&self.vertices);
        writer.put(self.faces.len() as u32);
        for face in 0..self.faces.len() {
            writer.put_list(self.face_loop(face));
        }
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        let damaged = || Error::DamagedSave("a hull's faces do not bound a convex solid".into());
        let vertices: Vec<Vec3> = reader.get_list()?;
        let face_count = reader.get::<u32>()? as usize;
        if vertices.len() > MAX_VERTICES || face_count > 2 * MAX_VERTICES {
            return Err(damaged());
        }
        check_points("hull point", &vertices)?;
        let polygons = (0..face_count).map(|_| reader.get_list()).collect::<Result<Vec<_>>>()?;
        Self::from_loops(vertices, &polygons).ok_or_else(damaged)
    }
}

impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl fmt::Debug for Hull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} vertices, hash {:032x}", self.vertices.len(), self.hash)
    }
}

fn largest_coordinate(points: &[Vec3]) -> f64 {
    points.iter().map(|point| point.abs().max_element()).fold(0.0, max).into()
}

fn fan(polygon: &[u16]) -> impl Iterator<Item = [u32; 3]> {
    polygon[1..].windows(2).map(|pair| [polygon[0], pair[0], pair[1]].map(u32::from))
}

/// The corners of the solid left when every face moves in by `depth`.
///
/// By polar duality about `center`, the plane `n · x = h` becomes the point `n / h`. Each face of
/// those points' hull becomes a corner by the same rule.
fn erode(faces: &[Face], center: Vec3, depth: f32) -> Vec<Vec3> {
    let height = |face: &Face| face.offset - face.normal.dot(center) - depth;
    let duals: Vec<Vec64> =
        faces.iter().map(|face| Vec64::from(face.normal) * f64::from(1.0 / height(face))).collect();
    let mut corners: Vec<Vec3> = Vec::new();
    for facet in Quickhull::new(&duals, 0.0, usize::MAX).iter().flat_map(Quickhull::facets) {
        let corner = (facet.normal * (1.0 / facet.offset)).to_f32();
        // Pull back what rounding left outside, and skip near repeats, which only cost time.
        let excess = faces.iter().map(|face| face.normal.dot(corner) / height(face)).fold(1.0, max);
        let corner = center + corner / excess;
        if corner.is_finite()
            && corners.iter().all(|&c| (c - corner).length() > ERODED_SPACING * depth)
        {
            corners.push(corner);
        }
    }
    if corners.is_empty() {
        corners.push(center);
    }
    corners
}
