//! A convex shape against a triangle mesh.
//!
//! 1. The mesh's BVH gives the triangles near the shape, four at a time. `facets` brings them into
//!    the shape's frame, and drops those whose planes are too far away.
//! 2. `round`, `cuboid` or `solid` makes the triangle's contacts. An edge or a corner gives its own
//!    normal only where it is active (`active_edges`), so that nothing trips on an internal edge.
//!    `valley` keeps a sharp corner from slipping between two triangles.
//! 3. `cluster` merges the contacts of all triangles into a few manifolds.
//!
//! The fast tests look along the triangle's normal, and may see the shape come near without being
//! able to tell the true normal. Usually a neighbour can. If no triangle at all gave a primary
//! contact, they are all tested again with GJK and EPA.

mod active_edges;
mod cluster;
mod cuboid;
mod facet;
mod facets;
mod round;
mod solid;
mod valley;

pub(super) use self::cluster::TriangleContacts;
use self::facet::Facet;
use self::facets::Facets;
use super::convex::Scratch;
use super::{Collector, Margin, Slop};
use crate::geometry::{Convex, Core, Mesh, Packet, Shape};
use crate::math::{Mat3, Pose, Quat, Vec3};
use crate::simd::{lanes_in, zeros};

/// The mesh, seen from the frame of the convex shape.
struct MeshPair<'a> {
    mesh: &'a Mesh,
    convex: Convex<'a>,
    /// The convex shape's axes and origin in the mesh's frame.
    axes: Mat3,
    origin: Vec3,
    /// Whether those axes differ from the mesh's.
    is_turned: bool,
    /// The point of the convex shape that decides which side of a triangle it is on.
    center: Vec3,
    /// The radius of a ball around it that fits in the shape.
    thickness: f32,
    /// Its travel is in the mesh's frame.
    margin: Margin,
    /// The length of that travel.
    travel_length: f32,
    slop: Slop,
}

impl MeshPair<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn vector_in(&self, vector: Vec3) -> Vec3 {
        if self.is_turned { self.axes.transposed_mul(vector) } else { vector }
    }

    /// Visits those of some `lanes` of a packet whose planes are within the margin.
    #[inline(never)]
    fn for_each_facet(&self, packet: &Packet, lanes: u8, visit: &mut dyn FnMut(&Facet)) {
        if let Some(facets) = Facets::near(zeros(), self, packet, lanes) {
            lanes_in(facets.lanes).for_each(|lane| visit(&facets.get(lane)));
        }
    }

    /// Runs the fast tests on some `lanes` of a packet. Returns whether the shape came near without
    /// a triangle being able to tell the normal.
    #[inline(always)]
    fn collide(
        &self,
        packet: &Packet,
        lanes: u8,
        scratch: &mut Scratch,
        contacts: &mut TriangleContacts,
    ) -> bool {
        let Some(facets) = &Facets::near(zeros(), self, packet, lanes) else { return false };
        let mut needs_exact = false;
        match self.convex.core {
            Core::Point(_) => round::sphere(facets, contacts),
            Core::Segment(ends) => round::capsule(facets, ends, scratch, contacts),
            Core::Cuboid(half) => needs_exact = cuboid::collide(facets, half, scratch, contacts),
            _ => lanes_in(solid::near_faces(facets)).for_each(|lane| {
                needs_exact |= solid::collide_face_first(&facets.get(lane), scratch, contacts);
            }),
        }
        needs_exact
    }

    /// The convex shape's extent, with the commonest kinds inlined.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn extent(&self, direction: Vec3) -> f32 {
        match self.convex.core {
            Core::Point(_) => self.convex.radius,
            Core::Segment([_, end]) => end.dot(direction).abs() + self.convex.radius,
            Core::Cuboid(half) => half.dot(direction.abs()),
            _ => self.convex.extent(direction),
        }
    }

    /// The ends of its shadow on a unit direction.
    #[inline(always)]
    fn range(&self, direction: Vec3) -> [f32; 2] {
        match self.convex.core {
            Core::Hull(hull) => hull.corners.range(direction),
            _ => [-self.extent(-direction), self.extent(direction)],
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
    let margin = Margin { last_normal: None, ..margin }.seen_from(mesh_pose);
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
    let pair = MeshPair {
        mesh,
        convex,
        axes: in_mesh.rotation.into(),
        origin: in_mesh.position,
        is_turned,
        center: shape.inner_center(),
        thickness: shape.inner_radius(),
        margin,
        travel_length: margin.travel.length(),
        slop: Slop::new(shape.inner_radius()),
    };
    let Collector { manifolds, scratch, contacts, vicinity } = out;

    contacts.clear();
    let mut needs_exact = false;
    mesh.for_each_packet(&region, vicinity.as_mut(), &mut |packet, lanes| {
        needs_exact |= pair.collide(packet, lanes, scratch, contacts);
    });
    if needs_exact && !contacts.has_primary() {
        contacts.clear();
        let exact = &mut |facet: &Facet| solid::collide_exact(facet, scratch, contacts);
        mesh.for_each_packet(&region, vicinity.as_mut(), &mut |packet, lanes| {
            pair.for_each_facet(packet, lanes, exact)
        });
    }

    contacts.reduce_to_manifolds(&pair, &mut scratch.clipper.points, manifolds);
    if !manifolds.is_empty() {
        let axes = pose.rotation.into();
        manifolds.iter_mut().for_each(|manifold| manifold.transform(&axes, pose.position));
    }
}
