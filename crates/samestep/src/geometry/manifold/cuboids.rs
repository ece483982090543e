//! Box against box, by the separating axis test.

use super::convex::{Pair, Patch};
use super::feature::largest_axis;
use super::{Collector, Slop};
use crate::geometry::{Convex, Core};
use crate::math::{Mat3, Pose, Vec3, max, min};

/// Edges whose cross product is shorter than the root of this, about 0.2°, give no axis: the faces
/// beside them separate as well.
const PARALLEL_SQUARED: f32 = 1e-5;
/// How far rounding leaves the axes of a box from square. Dividing by a short cross product
/// magnifies it, and a gap must never be overstated.
const SKEW: f32 = 5e-7;

/// Returns false, having added nothing, if the closest features are corners or parallel edges.
pub(super) fn collide(
    half_a: Vec3,
    pose_a: Pose,
    half_b: Vec3,
    pose_b: Pose,
    margin: f32,
    out: &mut Collector,
) -> bool {
    let b_in_a = pose_a.relative(pose_b);
    let (offset, axes) = (b_in_a.position, Mat3::from(b_in_a.rotation));
    let spans = axes.abs();

    let gaps_a = offset.abs() - half_a - spans * half_b;
    let offset_in_b = axes.transposed_mul(offset);
    let gaps_b = offset_in_b.abs() - half_b - spans.transposed_mul(half_a);
    let (gap_a, gap_b) = (gaps_a.max_element(), gaps_b.max_element());
    if max(gap_a, gap_b) > margin {
        return true;
    }
    let (edge_gap, edge_axis) = best_edge_axis(half_a, half_b, offset, &axes);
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
        edge_axis * (1.0 / edge_axis.length())
    };
    let normal = if axis.dot(offset) < 0.0 { -axis } else { axis };

    let [a, b] = [half_a, half_b].map(|half| Convex::sharp(Core::Cuboid(half)));
    Pair::new(a, b, b_in_a, slop)
        .clip(Patch { normal, separation: best - slop.bias() }, &mut out.scratch);
    // No axis overstates the distance and no point understates it, so if they agree both are right.
    let agrees = out.scratch.clipper.least <= min(best + slop.bias(), margin);
    if agrees {
        out.keep_patch(normal, margin, slop, &pose_a.rotation.into(), pose_a.position);
    }
    agrees
}

/// The widest gap along the cross product of two edges, and that product.
#[inline]
fn best_edge_axis(half_a: Vec3, half_b: Vec3, offset: Vec3, axes: &Mat3) -> (f32, Vec3) {
    let next = |v: Vec3| Vec3::new(v.y, v.z, v.x);
    let last = |v: Vec3| Vec3::new(v.z, v.x, v.y);
    let doubt = SKEW * (half_b.x + half_b.y + half_b.z);
    // Gaps are compared as signed squares, which needs no root.
    let (mut widest, mut pair) = (f32::MIN, (0, 0));
    for j in 0..3 {
        let (edge, u, v) = (axes.0[j], (j + 1) % 3, (j + 2) % 3);
        // Component i belongs to the product of the first box's axis i with this edge.
        let gaps = edge.cross(offset).abs()
            - (next(half_a).scale(last(edge).abs()) + last(half_a).scale(next(edge).abs()))
            - (axes.0[v].abs() * half_b[u] + axes.0[u].abs() * half_b[v] + Vec3::splat(doubt));
        let lengths = next(edge).scale(next(edge)) + last(edge).scale(last(edge));
        let squares = gaps.zip(lengths, |gap, length| {
            if length > PARALLEL_SQUARED { gap * gap.abs() / length } else { f32::MIN }
        });
        if squares.max_element() > widest {
            (widest, pair) = (squares.max_element(), (largest_axis(squares), j));
        }
    }
    (widest.abs().sqrt().copysign(widest), Vec3::AXES[pair.0].cross(axes.0[pair.1]))
}
