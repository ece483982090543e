//! Choosing the plane that cuts a piece in two.
//!
//! A few dozen planes are ranked by a guess that needs no hull. The first few are tried on a sketch
//! of the piece, and the one that leaves the least volume plus excess is taken. Most planes come from
//! samples that lie deep in the hull, so they turn with the mesh:
//!
//! | Plane | Parts |
//! |---|---|
//! | Along the surface at a sample | A table's top from its legs, or a cup's floor from its wall |
//! | Midway between the surfaces at two samples | Two legs; a corner along its mitre; a tube or a bowl through its axis |
//! | Across the middle of the longest span, or of an axis | Whatever bends smoothly |

use super::piece::{MAX_CORNERS, Piece, Plane, Sample};
use super::solid::Solid;
use crate::math::{Vec3, max};
use crate::sort::sort_by;

/// Triangles and deep samples in the sketch on which cuts are tried, and corners in its hulls.
const SKETCH_TRIANGLES: usize = 192;
const SKETCH_SAMPLES: usize = 96;
const SKETCH_CORNERS: usize = 40;
/// How many planes are tried on the sketch. With fewer, thin walls get
/// fuller hulls, and more gain nothing.
const FINALISTS: usize = 6;
/// The deep samples, and the points of the surface, by which planes are ranked.
const PROBES: usize = 32;
const LANDMARKS: usize = 128;
/// How many deep samples suggest planes.
const PICKS: usize = 12;
/// A cut must leave each side this share of the hull's volume.
const LEAST_SHARE: f32 = 1e-5;
/// Two samples whose normals are nearer than the root of this have no plane between them.
const PARALLEL: f32 = 0.01;
/// A cut along a flat face is credited with that face's excess this many times more. Any other cut
/// would split the face, and each of its parts would need that cut again.
const FACE_BONUS: f32 = 3.0;

/// The two halves, unless the piece is good enough or nothing cuts it.
pub(super) fn in_two(solid: &Solid, piece: &Piece) -> Option<[Piece; 2]> {
    if piece.fit.is_good(solid) {
        return None;
    }
    let halves = |piece: &Piece, plane: Plane, corners| {
        [piece.behind(solid, plane, corners), piece.behind(solid, plane.flipped(), corners)]
    };
    let is_real = |halves: &[Piece; 2]| {
        halves.iter().all(|half| half.fit.volume > LEAST_SHARE * piece.fit.volume)
    };
    let sketch = piece.sketch(SKETCH_TRIANGLES, SKETCH_SAMPLES);
    let (mut best, mut least) = (None, (true, f32::MAX));
    for (rank, Candidate { plane, credit, .. }) in
        ranked(solid, piece, &sketch).into_iter().enumerate()
    {
        let halves = halves(&sketch, plane, SKETCH_CORNERS);
        let cost =
            halves.iter().map(|half| half.fit.volume + half.fit.excess).sum::<f32>() - credit;
        // A cut that leaves nothing more to do beats any other.
        let cost = (!halves.iter().all(|half| half.fit.is_good(solid)), cost);
        if cost < least && is_real(&halves) {
            (best, least) = (Some(plane), cost);
        }
        if best.is_some() && (rank + 1 >= FINALISTS || !least.0) {
            break;
        }
    }
    Some(halves(piece, best?, MAX_CORNERS)).filter(is_real)
}

#[derive(Clone, Copy)]
struct Candidate {
    plane: Plane,
    /// For lying along a face.
    credit: f32,
    /// The excess that it should leave, less the credit.
    guess: f32,
}

/// The most promising comes first.
fn ranked(solid: &Solid, piece: &Piece, sketch: &Piece) -> Vec<Candidate> {
    let overhangs = Overhangs::new(&sketch.samples, &piece.samples);
    let mut ranked = Vec::new();
    for plane in planes(solid, piece) {
        let mut credit = 0.0;
        for sample in &sketch.samples {
            let is_along = (sample.normal - plane.normal).length_squared() < PARALLEL
                && plane.height(sample.point).abs() < 2.0 * solid.clearance();
            if is_along {
                credit += FACE_BONUS * sample.depth * sample.area;
            }
        }
        let guess = overhangs.share_left(plane) * piece.fit.excess - credit;
        ranked.push(Candidate { plane, credit, guess });
    }
    sort_by(&mut ranked, |a, b| a.guess.total_cmp(&b.guess));
    ranked
}

/// No point of a convex piece lies above the tangent plane at another. So a good cut parts each
/// deep sample, a probe, from the landmarks that lie highest above it.
struct Overhangs<'a> {
    probes: &'a [Sample],
    landmarks: &'a [Sample],
    /// For each probe, the landmarks above it and their heights.
    above: Vec<Vec<(usize, f32)>>,
}

impl<'a> Overhangs<'a> {
    fn new(deep: &'a [Sample], all: &'a [Sample]) -> Self {
        let (probes, landmarks) =
            (&deep[..deep.len().min(PROBES)], &all[..all.len().min(LANDMARKS)]);
        let above = |probe: &Sample| {
            let heights = landmarks.iter().map(|it| probe.normal.dot(it.point - probe.point));
            heights.enumerate().filter(|&(_, height)| height > 0.0).collect()
        };
        Self { probes, landmarks, above: probes.iter().map(above).collect() }
    }

    /// Roughly the share of the excess that a cut leaves.
    fn share_left(&self, plane: Plane) -> f32 {
        let is_behind = |sample: &Sample| plane.height(sample.point) <= 0.0;
        let sides: Vec<bool> = self.landmarks.iter().map(is_behind).collect();
        let (mut left, mut all) = (0.0, f32::MIN_POSITIVE);
        for (probe, above) in self.probes.iter().zip(&self.above) {
            let (side, mut before, mut after) = (is_behind(probe), f32::MIN_POSITIVE, 0.0);
            for &(landmark, height) in above {
                before = max(before, height);
                after = max(after, height * f32::from(sides[landmark] == side));
            }
            // A hollow gets narrower as well as shallower.
            (left, all) = (left + after * after / before, all + before);
        }
        left / all
    }
}

fn planes(solid: &Solid, piece: &Piece) -> Vec<Plane> {
    let mut planes: Vec<Plane> = Vec::new();
    let mut add = |plane: Plane| {
        let is_same = |other: &Plane| {
            (other.normal - plane.normal).taxicab_length() + (other.offset - plane.offset).abs()
                < solid.on_plane
        };
        if !planes.iter().any(is_same) {
            planes.push(plane);
        }
    };
    let picks = deep_samples(piece);
    for sample in &picks {
        add(Plane::through(sample.point + sample.normal * solid.clearance(), sample.normal));
    }
    for (at, first) in picks.iter().enumerate() {
        for second in picks[at..].iter().skip(1).step_by(3).take(2) {
            let across = first.normal - second.normal;
            if across.length_squared() > PARALLEL {
                let offset = first.normal.dot(first.point) - second.normal.dot(second.point);
                add(Plane { normal: across / across.length(), offset: offset / across.length() });
            }
        }
    }
    let furthest = |from: Vec3| {
        let further = |a: Vec3, &b: &Vec3| {
            if b.distance_squared(from) > a.distance_squared(from) { b } else { a }
        };
        piece.fit.points.iter().fold(from, further)
    };
    let start = furthest(piece.fit.points[0]);
    let end = furthest(start);
    for normal in [(end - start).normalized().unwrap_or(Vec3::X), Vec3::X, Vec3::Y, Vec3::Z] {
        add(Plane::through(start.lerp(end, 0.5), normal));
    }
    planes
}

/// Samples that share the excess evenly between them, so that each hollow has its say by its size.
fn deep_samples(piece: &Piece) -> Vec<Sample> {
    let step = piece.fit.excess / PICKS as f32;
    let (mut picks, mut due) = (Vec::new(), 0.5 * step);
    for sample in &piece.samples {
        due -= sample.depth * sample.area;
        if due < 0.0 {
            picks.push(*sample);
            due += step;
        }
    }
    picks
}
