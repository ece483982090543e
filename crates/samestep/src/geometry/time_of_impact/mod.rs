//! Time of impact: when two moving shapes first meet.
//!
//! The narrow phase sweeps the motion that it expects, to make speculative contacts in time.
//! Continuous collision and sensors sweep the motion that really happened.

mod advancement;
mod relative;

pub(crate) use advancement::{Segment, SweptShape};
pub(crate) use relative::Relative;

use super::measure::EROSION;
use super::{Convex, Mesh, Simplex};
use crate::math::{Aabb, Pose, Vec3, both, max, min};
use advancement::{ARRIVED, Approach, Mover};

/// What counts as a hit.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// Coming within this many metres.
    Gap(f32),
    /// Sinking in by about this share of the thinner collider's inner radius, which is under 1. Colliders that
    /// touch have no gap to sweep, so the thinner one's inner core is swept instead: against the other's core,
    /// if the share is over [`ONE_CORE`].
    Sinking(f32),
}

/// Cores nearer than this share of the inner radius are taken to overlap.
const CRUSHED: f32 = 1e-3;
/// A shape that reaches under this many inner radii has no tip that is far from its core.
const SLENDER: f32 = 4.0;
/// One core alone shows no deeper sinking than this share, at which it has all but touched.
const ONE_CORE: f32 = 0.45;

/// Two colliders, each moving steadily.
pub(crate) struct Sweep<'a> {
    shapes: [SweptShape<'a>; 2],
    movers: [Mover<'a>; 2],
    /// The side with the thinner collider, which is never a mesh.
    thin: usize,
    /// Of the thinner against the other, where that says more than their own motions.
    relative: Option<Relative>,
    /// Where the sweep's own space lies in the caller's.
    origin: Vec3,
    /// How far inside the thinner collider its mover lies.
    erosion: f32,
}

impl<'a> Sweep<'a> {
    pub fn new(shapes: [SweptShape<'a>; 2], mut segments: [Segment; 2]) -> Self {
        let thin = usize::from(shapes[1].thickness < shapes[0].thickness);
        let origin = segments[thin].start.position;
        segments.iter_mut().for_each(|segment| segment.start.position -= origin);
        let apart = (segments[1].start.position - segments[0].start.position).length()
            + (segments[1].travel - segments[0].travel).length();
        // Only the part of a large body that the other can reach matters.
        let movers =
            both(|side| Mover::new(shapes[side], segments[side], apart + shapes[1 - side].extent));
        let order = [1 - thin, thin];
        let relative = Relative::of(&order.map(|it| shapes[it]), &order.map(|it| segments[it]));
        Self { shapes, movers, thin, relative, origin, erosion: 0.0 }
    }

    /// The fraction of the segments at which the colliders first hit, or failing that a tip sinks in. Of a mesh,
    /// only the triangles that are `wanted` count; they are shown where they lie at the start.
    pub fn first(mut self, target: Target, wanted: impl Fn([Vec3; 3]) -> bool) -> Option<f32> {
        let thick = self.shapes[1 - self.thin];
        let clearance = match target {
            Target::Gap(gap) => gap,
            Target::Sinking(share) => self.erode(share)?,
        };
        if let Some(mesh) = thick.shape.as_mesh() {
            return self.first_on_mesh(mesh, target, clearance, wanted);
        }
        let by_tip = || {
            let Target::Sinking(share) = target else { return None };
            let [other, whole] = self.tip_movers()?;
            let clearance = (EROSION - min(share, ONE_CORE)) * thick.thickness;
            self.sinking([&other, &whole], thick.thickness, clearance)?
        };
        self.first_on(&self.movers[1 - self.thin], target, clearance).or_else(by_tip)
    }

    /// Whether it is sure that the colliders would not sink in by a `share`, even if their paths were off by `slack`.
    pub fn keeps_clear(mut self, share: f32, slack: f32) -> bool {
        self.tip_movers().is_none()
            && self.erode(share).is_some_and(|clearance| {
                self.first(Target::Gap(clearance + slack), |_| true).is_none()
            })
    }

    /// Has cores take the colliders' places, and returns their gap when those have sunk in by a `share`.
    fn erode(&mut self, share: f32) -> Option<f32> {
        let (thin, thick) = (self.shapes[self.thin], self.shapes[1 - self.thin]);
        self.movers[self.thin].convex = thin.shape.eroded()?;
        self.erosion = EROSION * thin.thickness;
        if share <= ONE_CORE {
            return Some((EROSION - share) * thin.thickness);
        }
        self.movers[1 - self.thin].convex = thick.shape.eroded_by(self.erosion)?;
        Some((2.0 * EROSION - share) * thin.thickness)
    }

    /// A needle's core ends far short of its tip, which could pierce a thin plate unseen. So the whole of
    /// a shape that may be pointed is swept against the other's core as well.
    fn tip_movers(&self) -> Option<[Mover<'a>; 2]> {
        let (thin, thick) = (self.shapes[self.thin], self.shapes[1 - self.thin]);
        let may_pierce = thin.own_extent > max(SLENDER * thin.thickness, thick.thickness);
        let whole = thin.shape.convex().filter(|it| may_pierce && it.may_be_pointed())?;
        Some([
            Mover { convex: thick.shape.eroded()?, ..self.movers[1 - self.thin] },
            Mover { convex: whole, ..self.movers[self.thin] },
        ])
    }

    fn approach<'b>(&'b self, other: &'b Mover, mover: &'b Mover) -> Approach<'b> {
        Approach { a: other, b: mover, relative: self.relative.as_ref() }
    }

    fn first_on(&self, other: &Mover, target: Target, clearance: f32) -> Option<f32> {
        let (mover, thin, thick) =
            (&self.movers[self.thin], self.shapes[self.thin], self.shapes[1 - self.thin]);
        if let Target::Gap(gap) = target {
            let (approach, simplex) = (self.approach(other, mover), &mut Simplex::default());
            let start = approach.separation(0.0, clearance, simplex);
            return approach.advance(start, gap, simplex);
        }
        let sinking = |a: &Mover, b: &Mover| self.sinking([a, b], thin.thickness, clearance);
        sinking(other, mover).unwrap_or_else(|| {
            // Even the core is in. The centre, at least, must not follow.
            let own = sinking(other, &mover.shrunk_to(thin.shape.inner_center()));
            // That of a thin wall is far away, so nor may the core of what pokes through it, or else its centre.
            let core = thick.shape.eroded().filter(|_| thick.thickness.is_finite());
            let its = core.and_then(|convex| {
                sinking(&Mover { convex, ..*other }, mover)
                    .or_else(|| sinking(&other.shrunk_to(thick.shape.inner_center()), mover))
            });
            earlier(own.flatten(), its.flatten())
        })
    }

    /// When two movers come within a `clearance`, or halve a gap that is less already. The outer `None` is for two
    /// that overlap from the start, as judged by a `thickness`.
    fn sinking(&self, [a, b]: [&Mover; 2], thickness: f32, clearance: f32) -> Option<Option<f32>> {
        let (approach, simplex) = (self.approach(a, b), &mut Simplex::default());
        let start = approach.separation(0.0, clearance, simplex);
        (start.width > CRUSHED * thickness)
            .then(|| approach.advance(start, min(clearance, 0.5 * start.width), simplex))
    }

    /// Each triangle gets the whole interval, so that their order cannot affect rounding.
    fn first_on_mesh(
        &self,
        mesh: &Mesh,
        target: Target,
        clearance: f32,
        wanted: impl Fn([Vec3; 3]) -> bool,
    ) -> Option<f32> {
        let (mover, level) = (&self.movers[self.thin], &self.movers[1 - self.thin]);
        let frame = level.pose(0.0);
        let in_mesh = frame.relative(mover.pose(0.0));
        let (mut first, approach) = (None::<f32>, self.approach(level, mover));
        let region = self.region(in_mesh).padded(ARRIVED * clearance - self.erosion);
        mesh.for_each_triangle(&region, |_, corners| {
            // Most triangles are ruled out by their own plane.
            if let Some(normal) =
                (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized()
            {
                let height = normal.dot(in_mesh.position - corners[0]);
                let (normal, height) =
                    if height < 0.0 { (-normal, -height) } else { (normal, height) };
                let gap = height - mover.convex.extent(in_mesh.rotation.inverse() * -normal);
                if gap - max(approach.closing(frame.rotation * normal), 0.0) > ARRIVED * clearance {
                    return;
                }
            }
            if wanted(corners.map(|corner| frame * corner + self.origin)) {
                let triangle = Mover { convex: Convex::triangle(corners), ..*level };
                first = earlier(first, self.first_on(&triangle, target, clearance));
            }
        });
        first
    }

    /// A box, in the mesh's frame, around all that the thinner collider passes through.
    fn region(&self, start: Pose) -> Aabb {
        let (mover, level) = (&self.movers[self.thin], &self.movers[1 - self.thin]);
        let shape = &self.shapes[self.thin].shape;
        let end = level.pose(1.0).relative(mover.pose(1.0));
        let curve =
            level.segment.turn.length() * (mover.segment.travel - level.segment.travel).length();
        shape.bounds(start).union(shape.bounds(end)).padded(mover.bulge() + level.bulge() + curve)
    }
}

fn earlier(a: Option<f32>, b: Option<f32>) -> Option<f32> {
    a.into_iter().chain(b).reduce(min)
}
