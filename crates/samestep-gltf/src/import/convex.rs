//! Chooses between a mesh, its convex hull and its convex pieces.

use samestep::{Quat, Shape, Vec3};

use super::surface::Surface;
use super::thin;
use crate::Error;
use crate::error::Result;

/// A mesh is convex if its area and volume are within this fraction of its hull's. It allows for
/// the simplifying of large hulls.
const CONVEX_TOLERANCE: f64 = 0.02;
/// Metres. A mesh that the engine refuses has no area if all of its triangles are narrower.
const SLIVER_WIDTH: f32 = 1e-4;

/// Within this fraction a mesh is so plainly convex that it need not be decomposed.
const PLAINLY_CONVEX: f64 = 1e-4;
/// Pieces get a warning if the mesh fills less than this share of them.
const LEAST_FILL: f32 = 0.6;

const CONCAVE: &str = "the mesh is concave or open, and as a trigger on a dynamic body it is its \
    convex hull; to keep its hollows, build it from convex parts on child nodes";
const TOO_MUCH: &str = "the mesh is concave or open, but collides as its convex hull, \
    since it has too many triangles or the file has too many such meshes; give it a simpler \
    collider, share meshes at one scale, or choose a convex hull";
const OPEN: &str = "the mesh is concave or open, and some of it encloses nothing, so that collides \
    as a shell 1% as thick as the mesh is long; to make it solid, close its holes or choose a \
    convex hull";
const COARSE: &str = "the mesh is concave, and too thin or intricate for the convex pieces that it \
    collides as, which fill some of its hollows; to keep those, split it into simpler meshes on \
    child nodes";

/// What a collider needs of its geometry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ShapeUse {
    /// The triangles as they are.
    Exact,
    /// An inside, where the triangles enclose a convex one: for triggers.
    Volume,
    /// One solid: for triggers on dynamic bodies, which report each shape by itself.
    Solid,
    /// As many solids as it takes: for dynamic bodies.
    Pieces,
    /// One solid in place of pieces, because the import has decomposed all that it will.
    Spared,
    /// The hull, because the file asks for it.
    Hull,
}

#[derive(Clone)]
pub(super) struct BuiltShape {
    /// One, unless a mesh was decomposed.
    pub pieces: Vec<Shape>,
    /// The share of the pieces that the mesh fills, by which their density is lowered.
    pub fill: f32,
    /// The shape's rotation within its node.
    pub turn: Quat,
    pub warning: Option<&'static str>,
}

impl From<Shape> for BuiltShape {
    fn from(shape: Shape) -> Self {
        Self { pieces: vec![shape], fill: 1.0, turn: Quat::IDENTITY, warning: None }
    }
}

impl BuiltShape {
    /// The hull of points that enclose no volume.
    pub fn thickened(points: &[Vec3]) -> Option<Self> {
        thin::hull(points).map(|hull| Self { warning: Some(thin::WARNING), ..hull.into() })
    }
}

impl Surface {
    /// Gives `None` if the triangles are to be used as they are, and none has an area.
    pub fn build(&self, usage: ShapeUse) -> Result<Option<BuiltShape>> {
        let mesh = || match Shape::mesh(&self.vertices, &self.triangles) {
            Ok(mesh) => Ok(Some(mesh.into())),
            Err(_) if self.triangles.iter().all(|&triangle| self.is_sliver(triangle)) => Ok(None),
            Err(refusal) => Err(Error::new(refusal)),
        };
        if usage == ShapeUse::Exact {
            return mesh();
        }
        let hull = Shape::hull(&self.vertices);
        if usage == ShapeUse::Pieces
            && !hull.as_ref().is_ok_and(|hull| self.fills(hull, PLAINLY_CONVEX))
            && let Some(built) = self.decomposed()
            // A flat, convex mesh is thickened like any other flat shape.
            && (hull.is_ok() || built.pieces.len() > 1)
        {
            return Ok(Some(built));
        }
        Ok(Some(match (hull, usage) {
            (Ok(hull), _) if usage == ShapeUse::Hull || self.fills(&hull, CONVEX_TOLERANCE) => {
                hull.into()
            }
            (_, ShapeUse::Volume) => return mesh(),
            // Points without faces have no hollows to keep.
            (Ok(hull), _)
                if self.triangles.iter().all(|&triangle| self.is_sliver(triangle))
                    && usage == ShapeUse::Pieces =>
            {
                hull.into()
            }
            (Ok(hull), ShapeUse::Pieces | ShapeUse::Spared) => {
                BuiltShape { warning: Some(TOO_MUCH), ..hull.into() }
            }
            (Ok(hull), _) => BuiltShape { warning: Some(CONCAVE), ..hull.into() },
            (Err(refusal), _) => {
                BuiltShape::thickened(&self.vertices).ok_or(Error::new(refusal))?
            }
        }))
    }

    /// Gives `None` if the mesh has too many triangles, or none with an area.
    fn decomposed(&self) -> Option<BuiltShape> {
        let found = Shape::decompose(&self.vertices, &self.triangles).ok()?;
        let fill = found.volume / found.pieces.iter().map(Shape::volume).sum::<f32>();
        let warning =
            if found.has_shells { Some(OPEN) } else { (fill < LEAST_FILL).then_some(COARSE) };
        Some(BuiltShape { pieces: found.pieces, fill, turn: Quat::IDENTITY, warning })
    }

    fn is_sliver(&self, triangle: [u32; 3]) -> bool {
        let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize]);
        let length = (b - a).length() + (c - a).length();
        length == 0.0 || (b - a).cross(c - a).length() / length < SLIVER_WIDTH
    }

    /// Whether the triangles are the surface of the hull. A dent takes away volume, a hole takes
    /// away area, and an inner wall adds area. Neither measure depends on winding.
    fn fills(&self, hull: &Shape, tolerance: f64) -> bool {
        let (vertices, triangles) = hull.triangles();
        let inside = vertices.iter().fold(Vec3::ZERO, |sum, &v| sum + v) / vertices.len() as f32;
        let (ours, theirs) = (self.measure(inside), Self { vertices, triangles }.measure(inside));
        ours.iter().zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() <= tolerance * theirs)
    }

    /// Twice the area, and six times the volume that the triangles span with `apex`.
    fn measure(&self, apex: Vec3) -> [f64; 2] {
        self.triangles.iter().fold([0.0; 2], |[area, volume], triangle| {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize]);
            let normal = (b - a).cross(c - a);
            [area + f64::from(normal.length()), volume + f64::from(normal.dot(a - apex).abs())]
        })
    }
}
