//! Contact manifolds: where two shapes touch, or nearly do. This is the narrow phase's geometry.
//!
//! A manifold is made in three stages:
//!
//! 1. Find the normal: the axis of greatest separation, or of least penetration.
//! 2. Clip the features that face each other along it (`feature`, `clip`), which gives the whole
//!    contact patch at once. Each point gets a feature id (`id`), by which warm starting knows it
//!    in the next tick.
//! 3. Reduce the patch to four points (`reduce`).
//!
//! | Pair | Normal from | Module |
//! |---|---|---|
//! | A sphere or a capsule, with either or with a box | Closest points in closed form | `round` |
//! | Two boxes | The separating axis test (SAT) | `cuboids`, `rectangle` |
//! | Any other convex pair | A shortcut, or else GJK, or EPA if the cores overlap | `convex`, `shortcut`, `epa` |
//! | A mesh and a convex shape | Each triangle, and its active edges | `mesh` |
//!
//! A dedicated test that cannot vouch for its result leaves the pair to `convex`. Points are kept
//! up to a margin, so those with a positive separation are speculative contacts. Nothing is cached
//! from call to call: a manifold depends on the two poses and on the last normal, which are state.
//!
//! For the general scheme see Gregorius, "Robust contact creation for physics simulations", GDC
//! 2015.

mod clip;
mod convex;
mod cuboids;
mod epa;
mod feature;
mod id;
mod mesh;
mod rectangle;
mod reduce;
mod round;
mod shortcut;
#[cfg(test)]
mod tests;

use self::convex::{ConvexPair, Scratch};
pub(crate) use self::cuboids::widest_gap;
use super::{Kind, Shape, Vicinity};
use crate::math::{Mat3, Pose, Vec3, clamp, min};
pub(crate) use epa::Polytope;

/// An overlap of more slops than this might be left more easily sideways.
const SHALLOW_SLOPS: f32 = 20.0;

/// Up to four points that share a normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Manifold {
    /// A unit vector from the first shape to the second.
    pub normal: Vec3,
    pub points: [ManifoldPoint; 4],
    pub count: u8,
    /// The triangle of the deepest point, or `u32::MAX` without a mesh.
    pub triangle: u32,
    /// Whether the normal comes from the face of that triangle, and not from an edge or a corner.
    pub on_face: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ManifoldPoint {
    /// Midway between the surfaces.
    pub position: Vec3,
    /// The gap along the normal, negative in overlap.
    pub separation: f32,
    /// Names the features that meet here. It is unique within its manifold only.
    pub id: u32,
}

impl Manifold {
    #[inline]
    fn empty(normal: Vec3) -> Self {
        Self { normal, triangle: u32::MAX, ..Self::default() }
    }

    #[inline]
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..usize::from(self.count)]
    }

    /// The least separation.
    #[inline]
    pub fn lowest(&self) -> f32 {
        self.points().iter().fold(f32::MAX, |lowest, point| min(lowest, point.separation))
    }

    #[inline]
    fn push(&mut self, point: ManifoldPoint) {
        self.points[usize::from(self.count)] = point;
        self.count += 1;
    }

    /// Moves it out of a frame with the given axes and origin.
    #[inline]
    fn transform(&mut self, axes: &Mat3, origin: Vec3) {
        self.normal = *axes * self.normal;
        for point in &mut self.points[..usize::from(self.count)] {
            point.position = *axes * point.position + origin;
        }
    }
}

/// The result of [`collide`], and the memory that it works in.
#[derive(Default)]
pub(crate) struct Collector {
    manifolds: Vec<Manifold>,
    scratch: Scratch,
    contacts: mesh::TriangleContacts,
    /// For a caller that keeps one for a pair from call to call. It changes no result.
    pub vicinity: Option<Vicinity>,
}

impl Collector {
    /// Drops the manifolds, and nothing else.
    #[inline]
    pub fn clear(&mut self) {
        self.manifolds.clear();
    }

    #[inline]
    pub fn manifolds(&self) -> &[Manifold] {
        &self.manifolds
    }
}

/// The linear slop: the distance within which two features count as lined up, in metres. Ties
/// closer than this go the same way every tick, so that rounding and solver noise do not change a
/// point's id.
#[derive(Clone, Copy, Debug)]
struct Slop(f32);

impl Slop {
    /// The share of the thinner shape's inner radius: too little to see.
    const SHARE: f32 = 2e-3;
    /// In metres: a few roundings on a 200 m shape.
    const LEAST: f32 = 5e-5;
    /// In metres: the gap at which a sweep stops.
    const MOST: f32 = 5e-4;
    /// In slops. Noise must not flip a resting pair between a face's axis and a nearly equal one.
    const BIAS: f32 = 0.5;
    /// In slops. It is less than the bias, because an error in depth is one that the solver acts
    /// on.
    const DEPTH: f32 = 0.2;

    #[inline]
    fn new(inner_radius: f32) -> Self {
        Self(clamp(Self::SHARE * inner_radius, Self::LEAST, Self::MOST))
    }

    /// How much better another axis must separate to be taken over a face's.
    #[inline]
    fn bias(self) -> f32 {
        Self::BIAS * self.0
    }

    /// Separations closer than this count as equal.
    #[inline]
    fn depth(self) -> f32 {
        Self::DEPTH * self.0
    }
}

/// How near two shapes must come to get a contact.
#[derive(Clone, Copy)]
pub(crate) struct Margin {
    /// In any direction, in metres.
    pub gap: f32,
    /// The second shape may also move this far relative to the first. A pair may go without a manifold if
    /// this does not bring it within the gap, so that passing and parting are cheap.
    pub travel: Vec3,
    /// The normal that the pair had a moment ago, if that is known. It is where to look first.
    pub last_normal: Option<Vec3>,
}

impl Margin {
    /// The widest gap that counts, whichever way it lies.
    #[inline]
    fn widest(self) -> f32 {
        self.gap + self.travel.length()
    }

    /// Whether a slab of this `width` stays open, given its `normal` from the first shape to the second.
    #[inline]
    fn is_missed(self, width: f32, normal: Vec3) -> bool {
        width + min(normal.dot(self.travel), 0.0) > self.gap
    }

    /// The same margin in the frame of a shape.
    #[inline]
    fn seen_from(self, pose: Pose) -> Self {
        self.map(|vector| pose.rotation.inverse() * vector)
    }

    #[inline]
    fn map(self, change: impl Fn(Vec3) -> Vec3) -> Self {
        Self { travel: change(self.travel), last_normal: self.last_normal.map(change), ..self }
    }
}

impl From<f32> for Margin {
    #[inline]
    fn from(gap: f32) -> Self {
        Self { gap, travel: Vec3::ZERO, last_normal: None }
    }
}

/// Replaces the contents of `out` with the contacts of two shapes that are within a margin.
///
/// Two convex shapes give one manifold. A mesh gives one for each direction it pushes in.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn collide(
    a: &Shape,
    pose_a: Pose,
    b: &Shape,
    pose_b: Pose,
    margin: impl Into<Margin>,
    out: &mut Collector,
) {
    let margin = margin.into();
    out.manifolds.clear();
    if rank(a) >= rank(b) {
        return collide_ranked(a, pose_a, b, pose_b, margin, out);
    }
    collide_ranked(b, pose_b, a, pose_a, margin.map(|vector| -vector), out);
    for manifold in &mut out.manifolds {
        manifold.normal = -manifold.normal;
    }
}

/// The shape of higher rank comes first in a test, which then works in its frame.
#[inline]
fn rank(shape: &Shape) -> (u8, f32) {
    match *shape.kind() {
        Kind::Sphere { .. } => (0, 0.0),
        Kind::Capsule { .. } => (1, 0.0),
        Kind::TaperedCapsule(_) => (2, 0.0),
        Kind::Cylinder(_) | Kind::Hull(_) => (3, shape.reach(Vec3::ZERO)),
        Kind::Cuboid { half_extents: half } => (3, half.x + half.y + half.z),
        Kind::Plane => (4, 0.0),
        Kind::Mesh(_) => (5, 0.0),
    }
}

fn collide_ranked(
    a: &Shape,
    pose_a: Pose,
    b: &Shape,
    pose_b: Pose,
    margin: Margin,
    out: &mut Collector,
) {
    use Kind::{Capsule, Cuboid, Mesh, Plane, Sphere};

    if let Mesh(_) | Plane = b.kind() {
        return;
    } else if let Mesh(mesh) = a.kind() {
        return mesh::collide(mesh, pose_a, b, pose_b, margin, out);
    }
    let (directed, margin) = (margin, margin.widest());
    let found = &mut out.manifolds;
    let done = match (a.kind(), b.kind()) {
        (&Sphere { radius: ra }, &Sphere { radius: rb }) => {
            round::spheres(pose_a.position, ra, pose_b.position, rb, margin, found);
            true
        }
        (&Capsule { radius, half_height }, &Sphere { radius: rb }) => {
            let capsule = round::Capsule::new(pose_a, radius, half_height);
            round::capsule_sphere(&capsule, pose_b.position, rb, margin, found);
            true
        }
        (&Capsule { radius: ra, half_height: ha }, &Capsule { radius: rb, half_height: hb }) => {
            let (a, b) = (round::Capsule::new(pose_a, ra, ha), round::Capsule::new(pose_b, rb, hb));
            round::capsules(&a, &b, margin, found);
            true
        }
        (&Cuboid { half_extents }, &Sphere { radius }) => {
            round::cuboid_sphere(half_extents, pose_a, pose_b.position, radius, margin, found);
            true
        }
        (&Cuboid { half_extents }, &Capsule { radius, half_height }) => {
            let capsule = round::Capsule::new(pose_b, radius, half_height);
            round::cuboid_capsule(half_extents, pose_a, &capsule, margin, found)
        }
        (&Cuboid { half_extents: half_a }, &Cuboid { half_extents: half_b }) => {
            cuboids::collide(half_a, pose_a, half_b, pose_b, directed, out)
        }
        _ => false,
    };
    if !done {
        collide_convex(a, pose_a, b, pose_b, directed, out);
    }
}

/// Any two convex shapes, and the rare poses that a dedicated test gives up on.
#[inline(never)]
fn collide_convex(
    a: &Shape,
    pose_a: Pose,
    b: &Shape,
    pose_b: Pose,
    margin: Margin,
    out: &mut Collector,
) {
    let slop = Slop::new(min(a.inner_radius(), b.inner_radius()));
    let (Some(a), Some(b)) = (a.convex(), b.convex()) else { return };
    let pair = ConvexPair::new(a, b, pose_a.relative(pose_b), slop);
    if let Some(patch) = pair.collide(margin.seen_from(pose_a), &mut out.scratch) {
        out.reduce_patch(
            patch.normal,
            margin.widest(),
            slop,
            &pose_a.rotation.into(),
            pose_a.position,
        );
    }
}

impl Collector {
    /// Makes a manifold of the points last clipped, which are in a frame with the given axes.
    #[inline]
    fn reduce_patch(&mut self, normal: Vec3, margin: f32, slop: Slop, axes: &Mat3, origin: Vec3) {
        let points = &mut self.scratch.clipper.points;
        points.retain(|point| point.separation <= margin);
        if points.is_empty() {
            return;
        }
        let mut manifold = Manifold::empty(normal);
        reduce::reduce(points, slop, &mut manifold);
        manifold.transform(axes, origin);
        self.manifolds.push(manifold);
    }
}
