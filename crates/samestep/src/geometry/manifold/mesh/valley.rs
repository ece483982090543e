//! Valleys, such as the corner between a floor and a wall, into which a wedge would slip.
//!
//! Taken alone, the wall's triangle ends at the floor. A wedge that slides is sunk in a little, so its tip
//! passes just *under* that edge, where clipping finds nothing. And once its tip is in the wall, the shortest
//! way out is down. But beyond a valley is the inside of the mesh: there the triangle's plane goes on, and no way
//! out leads there.

use super::active_edges::rises;
use super::cluster::{Role, TriangleContacts};
use super::facet::Facet;
use crate::geometry::EdgeKind;
use crate::geometry::manifold::ManifoldPoint;
use crate::geometry::manifold::feature::SupportFeature;
use crate::geometry::manifold::id::FeatureId;
use crate::math::{Vec3, max};

/// A normal within this cosine, 45°, of the way across an edge leads there.
const ACROSS_COSINE: f32 = 0.7;

/// Whether a unit normal would push the shape out across a valley of the triangle.
pub(super) fn leads_in(facet: &Facet, normal: Vec3) -> bool {
    (0..3).any(|edge| rises(facet.outward[edge], normal, ACROSS_COSINE) && is_valley(facet, edge))
}

/// Adds those corners of a feature that lie just beyond a valley of the triangle.
pub(super) fn add_tucked(facet: &Facet, feature: &SupportFeature, contacts: &mut TriangleContacts) {
    for corner in &feature.corners {
        let separation = facet.normal.dot(corner.point) - facet.offset;
        if separation <= facet.margin
            && let Some(beyond) = tuck(facet, corner.point)
        {
            let position = corner.point - facet.normal * (0.5 * separation);
            let id = FeatureId::FACE.pair(FeatureId::corner(corner.index));
            let point = ManifoldPoint { position, separation, id };
            contacts.add(facet, Role::Tucked(beyond), facet.normal, [point]);
        }
    }
}

/// How far a point lies beyond a valley. It may be beyond a flat edge too, since two triangles that meet at
/// the valley leave a gap under it.
fn tuck(facet: &Facet, point: Vec3) -> Option<f32> {
    let (pair, mut is_in_valley, mut furthest) = (facet.pair, false, 0.0);
    for edge in 0..3 {
        let beyond = facet.outward[edge].normalized()?.dot(point - facet.corners[edge]);
        if beyond <= pair.slop.0 {
            continue;
        } else if beyond > pair.thickness {
            return None;
        } else if is_valley(facet, edge) {
            is_in_valley = true;
        } else if pair.mesh.edge_kind(facet.index, edge) != EdgeKind::Flat {
            return None;
        }
        furthest = max(furthest, beyond);
    }
    is_in_valley.then_some(furthest)
}

/// It is none to a shape that is under the floor, on the other side of the neighbour from the triangle.
fn is_valley(facet: &Facet, edge: usize) -> bool {
    if facet.may_be_ridge(edge) {
        return false;
    }
    let (corner, along) = facet.edge(edge);
    facet.wing(edge).map(|wing| along.cross(wing)).is_some_and(|normal| {
        normal.dot(facet.pair.center - corner) * normal.dot(facet.outward[edge]) < 0.0
    })
}
