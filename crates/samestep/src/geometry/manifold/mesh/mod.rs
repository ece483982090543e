//! A convex shape against a triangle mesh.
//!
//! Each triangle gives hits, which are then gathered into a few manifolds. A triangle by itself
//! would push sideways at every edge, and a body sliding over the mesh would trip. So an edge or a
//! corner may only give a normal along which no neighbouring triangle stands out further.

mod cluster;
mod facet;
mod round;
mod solid;

pub(super) use self::cluster::Hits;
use self::facet::Facet;
use super::{Collector, Slop};
use crate::geometry::{Convex, Core, Mesh, Shape};
use crate::math::{Mat3, Pose, Quat, Vec3};

/// The mesh, seen from the frame of the convex shape.
struct View<'a> {
    mesh: &'a Mesh,
    convex: Convex<'a>,
    /// The convex shape's axes and origin in the mesh's frame.
    axes: Mat3,
    origin: Vec3,
    /// The point of the convex shape that decides which side of a triangle it is on.
    center: Vec3,
    margin: f32,
    slop: Slop,
}

pub(super) fn collide(
    mesh: &Mesh,
    mesh_pose: Pose,
    shape: &Shape,
    pose: Pose,
    margin: f32,
    out: &mut Collector,
) {
    let Some(convex) = shape.convex() else { return };
    let (mut pose, mut in_mesh) = (pose, mesh_pose.relative(pose));
    if let Core::Point(_) = convex.core {
        // A ball's spin would only add rounding.
        (pose.rotation, in_mesh.rotation) = (mesh_pose.rotation, Quat::IDENTITY);
    }
    let view = View {
        mesh,
        convex,
        axes: in_mesh.rotation.into(),
        origin: in_mesh.position,
        center: shape.inner_center(),
        margin,
        slop: Slop::new(shape.inner_radius()),
    };
    let region = shape.bounds(in_mesh).padded(margin);
    let Collector { manifolds, scratch, hits } = out;

    hits.clear();
    let mut doubt = false;
    mesh.for_each_triangle(&region, |index, corners| {
        let Some(facet) = Facet::near(&view, index, corners) else { return };
        match convex.core {
            Core::Point(center) => round::ball(&facet, center, 0, hits),
            Core::Segment(ends) => round::capsule(&facet, ends, scratch, hits),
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
