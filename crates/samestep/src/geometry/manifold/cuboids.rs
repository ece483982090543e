//! Box against box, by the separating axis test (SAT).
//!
//! For boxes with axes `aᵢ` and `bᵢ`, half extents `hᵢ` and `kᵢ`, and centres `t` apart, the
//! separation along a unit axis `n` is
//!
//! ```text
//! s(n) = |t · n| - Σ hᵢ |aᵢ · n| - Σ kᵢ |bᵢ · n|
//! ```
//!
//! Fifteen axes decide whether they overlap: three face normals of each, and the nine `aᵢ × bⱼ`.
//! The greatest `s` gives the normal. Within the bias, the first box's faces win over the second's,
//! and those over edges. A face axis is clipped against that reference face. An edge axis gives the
//! one point where the edges cross, unless a face or the edges are nearly aligned, and so about to
//! touch along more than a point.
//!
//! For boxes that are apart, the closest features may be ones that no axis describes, and `s` is
//! then only a lower bound. The result stands only if its deepest point agrees with `s`.
//!
//! Source for the axes: Gottschalk, Lin and Manocha, "OBBTree: a hierarchical structure for rapid
//! interference detection", 1996.

use super::clip::Clipper;
use super::convex::{ConvexPair, Patch};
use super::feature::largest_axis;
use super::id::{FeatureId, swapped};
use super::rectangle::{CORNERS, Rectangle, corner_signs};
use super::{Collector, ManifoldPoint, Margin, Slop};
use crate::geometry::{Convex, Core};
use crate::math::{Mat3, Pose, Vec3, both, max, min};
use crate::simd::{Float, Float4, Mask, V3, lanes_in, zeros};

/// Edges whose cross product is shorter than the root of this, about 0.2°, give no axis: the faces
/// beside them separate as well.
const PARALLEL_SINE_SQUARED: f32 = 1e-5;
/// How far rounding leaves the axes of a box from square, in radians. Dividing by a short cross
/// product magnifies it, and a gap must never be overstated.
const AXIS_ROUNDING: f32 = 5e-7;
/// The cosine, of about 8°, within which a face or an edge may come to touch within a tick.
const ALIGNED_COSINE: f32 = 0.99;

/// Returns false, having added nothing, if the closest features are corners or parallel edges.
pub(super) fn collide(
    half_a: Vec3,
    pose_a: Pose,
    half_b: Vec3,
    pose_b: Pose,
    directed: Margin,
    out: &mut Collector,
) -> bool {
    let (b_in_a, margin) = (pose_a.relative(pose_b), directed.widest());
    let (offset, axes) = (b_in_a.position, Mat3::from(b_in_a.rotation));
    let [gaps_a, gaps_b] = face_gaps(half_a, half_b, offset, &axes);
    let (gap_a, gap_b) = (gaps_a.max_element(), gaps_b.max_element());
    if max(gap_a, gap_b) > margin {
        return true;
    }
    let (edge_gap, edges) = edge_separating_axis(half_a, half_b, offset, &axes);
    if edge_gap > margin {
        return true;
    }

    let slop = Slop::new(min(half_a.min_element(), half_b.min_element()));
    let best = max(max(gap_a, gap_b), edge_gap);
    let axis = if gap_a >= best - slop.bias() {
        Vec3::AXES[largest_axis(gaps_a)]
    } else if gap_b >= best - slop.bias() {
        axes.0[largest_axis(gaps_b)]
    } else {
        across_edges(edges, &axes)
    };
    let mut normal = if axis.dot(offset) < 0.0 { -axis } else { axis };
    if best > directed.gap && directed.is_missed(best - slop.bias(), pose_a.rotation * normal) {
        return true;
    }
    let in_b = axes.transposed_mul(normal);
    let [facing_a, facing_b] = [normal.abs().max_element(), in_b.abs().max_element()];

    let (clipper, mut frame) = (&mut out.scratch.clipper, pose_a);
    let b = OrientedBox { half: half_b, axes, center: offset };
    if gap_a >= best - slop.bias() || facing_a > max(facing_b, ALIGNED_COSINE) {
        clip_to_reference_face(half_a, normal, &b, margin, slop, clipper);
    } else if facing_b > ALIGNED_COSINE {
        let axes = Mat3::from(b_in_a.rotation.inverse());
        let a = OrientedBox { half: half_a, axes, center: -b.axes.transposed_mul(offset) };
        clip_to_reference_face(half_b, -in_b, &a, margin, slop, clipper);
        clipper.points.iter_mut().for_each(|point| point.id = swapped(point.id));
        (normal, frame) = (in_b, pose_b);
    } else if axes.0[edges[1]][edges[0]].abs() <= ALIGNED_COSINE {
        edge_edge_contact(half_a, normal, &b, edges, clipper);
    } else {
        let [a, b] = [half_a, half_b].map(|half| Convex::sharp(Core::Cuboid(half)));
        let patch = Patch { normal, separation: edge_gap };
        ConvexPair::new(a, b, b_in_a, slop).clip(patch, &mut out.scratch);
    }

    // No axis overstates the distance and no point understates it, so if they agree both are right.
    out.scratch.clipper.clamp_separations(best - slop.bias());
    let agrees = out.scratch.clipper.least <= min(best + slop.bias(), margin);
    if agrees {
        out.reduce_patch(normal, margin, slop, &frame.rotation.into(), frame.position);
    }
    agrees
}

/// The widest gap along any of the axes, and that axis from the first box to the second, in the first's frame.
pub(crate) fn widest_gap(half_a: Vec3, half_b: Vec3, b_in_a: Pose) -> (f32, Vec3) {
    let (offset, axes) = (b_in_a.position, Mat3::from(b_in_a.rotation));
    let [gaps_a, gaps_b] = face_gaps(half_a, half_b, offset, &axes);
    let (gap_a, gap_b) = (gaps_a.max_element(), gaps_b.max_element());
    let (gap, axis) = match edge_separating_axis(half_a, half_b, offset, &axes) {
        (gap, edges) if gap > max(gap_a, gap_b) => (gap, across_edges(edges, &axes)),
        _ if gap_a >= gap_b => (gap_a, Vec3::AXES[largest_axis(gaps_a)]),
        _ => (gap_b, axes.0[largest_axis(gaps_b)]),
    };
    (gap, if axis.dot(offset) < 0.0 { -axis } else { axis })
}

/// The gaps along each box's own three axes.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn face_gaps(half_a: Vec3, half_b: Vec3, offset: Vec3, axes: &Mat3) -> [Vec3; 2] {
    let (spans, offset_in_b) = (axes.abs(), axes.transposed_mul(offset));
    [
        offset.abs() - half_a - spans * half_b,
        offset_in_b.abs() - half_b - spans.transposed_mul(half_a),
    ]
}

#[inline]
fn across_edges([own, other]: [usize; 2], axes: &Mat3) -> Vec3 {
    let across = Vec3::AXES[own].cross(axes.0[other]);
    across * (1.0 / across.length())
}

/// One box in the frame of the other.
struct OrientedBox {
    half: Vec3,
    axes: Mat3,
    center: Vec3,
}

/// Finds the points within `margin` at which `other` lies over the face that is nearly or
/// exactly across `normal`.
fn clip_to_reference_face(
    half: Vec3,
    normal: Vec3,
    other: &OrientedBox,
    margin: f32,
    slop: Slop,
    clipper: &mut Clipper,
) {
    let face = Rectangle::facing(half, normal);
    let incident = Rectangle::facing(other.half, other.axes.transposed_mul(-normal));
    let step = |step: Vec3| face.vector_in(other.axes * incident.vector_out(step));
    let center = face.point_in(other.center) + step(Vec3::Z * incident.half.z);
    let (u, v) = (step(Vec3::X * incident.half.x), step(Vec3::Y * incident.half.y));
    let (zero, lean) = (zeros(), face.vector_in(normal));
    let ([along_u, along_v], most) = (corner_signs(zero), zero.constant(margin));
    let corners =
        zero.constant3(center) + zero.constant3(u) * along_u + zero.constant3(v) * along_v;
    let index = |at: usize| incident.corner(CORNERS[at % 4].0, CORNERS[at % 4].1);

    // Which corners and crossings count is as good as random, so four are tried at once, without a branch.
    clipper.clear();
    clipper.axis = normal;
    let add = |clipper: &mut Clipper, point: Vec3, id| {
        let separation = point.z * lean.z;
        let position = face.point_out(point - lean * (0.5 * separation));
        clipper.least = min(separation, clipper.least);
        clipper.points.push(ManifoldPoint { position, separation, id });
    };
    let (covered, high) = (face.covers(corners, slop.0).bits(), most.lt(corners.z).bits());
    for at in lanes_in(covered & !high) {
        add(clipper, corners.lane(at), FeatureId::FACE.pair(FeatureId::corner(index(at))));
    }
    if covered == 0b1111 {
        return;
    }
    // Each edge ends at the corner in its lane.
    let starts = zero.each3(&corners.points().map(|[a, b, c, d]| [d, a, b, c]));
    let both_ends = |bits: u8| bits & (bits << 1 | bits >> 3);
    let crossings = face.crossings(starts, corners, slop.0);
    let points = both(|end| starts + (corners - starts) * crossings[end].t);
    let [entering, leaving] = both(|end| {
        let lanes = crossings[end].lanes
            & !(most.lt(points[end].z).bits() | both_ends(covered) | both_ends(high));
        let pairs = (lanes | lanes << 2) & 0x33;
        (pairs | pairs << 1) & 0x55
    });
    for bit in lanes_in(entering | leaving << 1) {
        let (at, end) = (bit / 2, bit % 2);
        let edge = FeatureId::edge(index(at + 3), index(at));
        add(clipper, points[end].lane(at), face.side(crossings[end].side(at)).pair(edge));
    }
    // The face's own corners, in steps of `u` and `v` from the centre of the other.
    let (scale, own) = (1.0 / (u.x * v.y - u.y * v.x), face.corners(zero));
    let offset = own - zero.constant3(center);
    let s = (offset.x * v.y - offset.y * v.x) * scale;
    let t = (offset.y * u.x - offset.x * u.y) * scale;
    let own = V3 { z: s * u.z + center.z + t * v.z, ..own };
    // An edge that ends within the slop of a side does not cross it, so these corners get the same slop.
    let [most_s, most_t] =
        [incident.half.x, incident.half.y].map(|half| zero.constant(1.0 + slop.0 / half));
    for at in lanes_in((!(most_s.lt(s.abs()) | most_t.lt(t.abs()) | most.lt(own.z))).bits()) {
        let (point, (x, y)) = (own.lane(at), CORNERS[at % 4]);
        if !clipper.is_duplicate(face.point_out(Vec3 { z: 0.5 * point.z, ..point }), slop.0) {
            add(clipper, point, FeatureId::corner(face.corner(x, y)).pair(FeatureId::FACE));
        }
    }
}

/// Finds the point at which two edges cross, given by their axes. They must not be parallel.
fn edge_edge_contact(
    half: Vec3,
    normal: Vec3,
    other: &OrientedBox,
    [i, j]: [usize; 2],
    clipper: &mut Clipper,
) {
    let back = other.axes.transposed_mul(-normal);
    let (along_a, along_b) = (Vec3::AXES[i], other.axes.0[j]);
    let cos = along_b[i];

    let edge = |half: Vec3, direction: Vec3, axis: usize| {
        let mut middle = half.zip(direction, f32::copysign);
        middle[axis] = 0.0;
        let low = u16::from(middle.x > 0.0)
            | u16::from(middle.y > 0.0) << 1
            | u16::from(middle.z > 0.0) << 2;
        (middle, FeatureId::edge(low, low | 1 << axis))
    };
    let ((on_a, part_a), (on_b, part_b)) = (edge(half, normal, i), edge(other.half, back, j));
    let offset = other.axes * on_b + other.center - on_a;
    let s = (offset[i] - cos * offset.dot(along_b)) / (1.0 - cos * cos);
    let t = s * cos - offset.dot(along_b);
    clipper.clear();
    if s.abs() <= half[i] && t.abs() <= other.half[j] {
        let separation = offset.dot(normal);
        let position = on_a + along_a * s + normal * (0.5 * separation);
        clipper.add(ManifoldPoint { position, separation, id: part_a.pair(part_b) }, normal);
    }
}

/// The widest gap along the cross product of two edges, and the axes of those edges.
#[inline]
fn edge_separating_axis(
    half_a: Vec3,
    half_b: Vec3,
    offset: Vec3,
    axes: &Mat3,
) -> (f32, [usize; 2]) {
    let next = |v: Vec3| Vec3::new(v.y, v.z, v.x);
    let last = |v: Vec3| Vec3::new(v.z, v.x, v.y);
    let rounding = AXIS_ROUNDING * (half_b.x + half_b.y + half_b.z);
    // Gaps are compared as signed squares, which needs no root.
    let (mut widest, mut pair) = (f32::MIN, [0, 0]);
    for j in 0..3 {
        let (edge, u, v) = (axes.0[j], (j + 1) % 3, (j + 2) % 3);
        // Component i belongs to the product of the first box's axis i with this edge.
        let gaps = edge.cross(offset).abs()
            - (next(half_a).scale(last(edge).abs()) + last(half_a).scale(next(edge).abs()))
            - (axes.0[v].abs() * half_b[u] + axes.0[u].abs() * half_b[v] + Vec3::splat(rounding));
        let lengths = next(edge).scale(next(edge)) + last(edge).scale(last(edge));
        let squares = gaps.zip(lengths, |gap, length| {
            if length > PARALLEL_SINE_SQUARED { gap * gap.abs() / length } else { f32::MIN }
        });
        if squares.max_element() > widest {
            (widest, pair) = (squares.max_element(), [largest_axis(squares), j]);
        }
    }
    (widest.abs().sqrt().copysign(widest), pair)
}
