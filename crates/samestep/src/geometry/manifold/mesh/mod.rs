//! A convex shape against a triangle mesh.
//!
//! Each triangle gives hits, which are then gathered into a few manifolds. A triangle by itself
//! would push sideways at every edge, and a body sliding over the mesh would trip. So an edge or a
//! corner may only give a normal along which no neighbouring triangle stands out further.

mod cluster;
mod cuboid;
mod facet;
mod round;
mod solid;

pub(super) use self::cluster::Hits;
use self::facet::Facet;
use super::{Collector, Margin, Slop};
use crate::geometry::{Convex, Core, Mesh, Shape};
use crate::math::{Mat3, Pose, Quat, Vec3};

/// The mesh, seen from the frame of the convex shape.
struct View<'a> {
    mesh: &'a Mesh,
    convex: Convex<'a>,
    /// The convex shape's axes and origin in the mesh's frame.
    axes: Mat3,
    origin: Vec3,
    /// Whether those axes differ from the mesh's.
    is_turned: bool,
    /// The point of the convex shape that decides which side of a triangle it is on.
    center: Vec3,
    /// Its travel is in the mesh's frame.
    margin: Margin,
    /// The length of that travel.
    pace: f32,
    slop: Slop,
}

impl View<'_> {
    #[inline(always)]
    fn vector_in(&self, vector: Vec3) -> Vec3 {
        if self.is_turned { self.axes.transposed_mul(vector) } else { vector }
    }

    /// The convex shape's extent, with the commonest kinds inlined.
    #[inline(always)]
    fn extent(&self, direction: Vec3) -> f32 {
        match self.convex.core {
            Core::Point(_) => self.convex.radius,
            Core::Segment([_, end]) => end.dot(direction).abs() + self.convex.radius,
            Core::Cuboid(half) => half.dot(direction.abs()),
            _ => self.convex.extent(direction),
        }
    }
}

pub(super) fn collide(
    mesh: &Mesh,
    mesh_pose: Pose,
    shape: &Shape,
    pose: Pose,
    margin: Margin,
    out: &mut Collector,
) {
    let Some(mut convex) = shape.convex() else { return };
    let (mut pose, mut in_mesh) = (pose, mesh_pose.relative(pose));
    let margin = Margin { travel: mesh_pose.rotation.inverse() * margin.travel, ..margin };
    let region = shape.bounds(in_mesh).swept(margin.travel).padded(margin.gap);
    // It is cheaper to turn a sphere or a capsule than the triangles.
    let is_turned = !matches!(convex.core, Core::Point(_) | Core::Segment(_));
    if let Core::Segment(ends) = &mut convex.core {
        let end = in_mesh.rotation * ends[1];
        *ends = [-end, end];
    }
    if !is_turned {
        (pose.rotation, in_mesh.rotation) = (mesh_pose.rotation, Quat::IDENTITY);
    }
    let view = View {
        mesh,
        convex,
        axes: in_mesh.rotation.into(),
        origin: in_mesh.position,
        is_turned,
        center: shape.inner_center(),
        margin,
        pace: margin.travel.length(),
        slop: Slop::new(shape.inner_radius()),
    };
    let Collector { manifolds, scratch, hits } = out;

    hits.clear();
    let mut doubt = false;
    mesh.for_each_triangle(&region, |index, corners| {
        let Some(facet) = Facet::near(&view, index, corners) else { return };
        match convex.core {
            Core::Point(_) => round::sphere(&facet, hits),
            Core::Segment(ends) => round::capsule(&facet, ends, scratch, hits),
            Core::Cuboid(half) => doubt |= cuboid::collide(&facet, half, scratch, hits),
            _ => doubt |= solid::quick(&facet, scratch, hits),
        }
    });
    if doubt && !hits.has_leader() {
        hits.clear();
        mesh.for_each_triangle(&region, |index, corners| {
            if let Some(facet) = Facet::near(&view, index, corners) {
                solid::exact(&facet, scratch, hits);
            }
        });
    }

    hits.gather(&view, &mut scratch.clipper.points, manifolds);
    if !manifolds.is_empty() {
        let axes = pose.rotation.into();
        manifolds.iter_mut().for_each(|manifold| manifold.place(&axes, pose.position));
    }
}
