//! Clustering: merging the contacts of many triangles into a few manifolds.
//!
//! A box on a fine floor touches dozens of triangles, yet needs one normal and four points.
//! Contacts are taken in order, primary ones first and then by depth. Each joins the cluster with
//! the nearest normal if that is near enough, and else seeds a new one. [`Role`] says which may do
//! so.
//!
//! A primary seed also gives its cluster a plane, which the solver will keep the whole shape above.
//! A triangle wholly under such a plane is hidden: it cannot be reached, so it may add points to a
//! cluster but never a normal.
//!
//! A cluster's normal is a blend of its primary contacts' normals, with `s` the separation:
//!
//! ```text
//! n = normalize(Σ wᵢ nᵢ)        wᵢ = max(1 - (sᵢ - s_seed) / (BLEND_SLOPS slop), 0)
//! ```
//!
//! Of too many clusters the first is kept, and then each time the one with the greatest
//!
//! ```text
//! (1 - cosine to the nearest kept normal) / (max(s, 0) + FALLOFF_SLOPS slop)
//! ```
//!
//! Last, each cluster's points are pooled, the deepest of each id is kept, and manifold reduction
//! picks four.

use std::ops::Range;

use super::MeshPair;
use super::facet::Facet;
use crate::geometry::Core;
use crate::geometry::manifold::id::is_second_corner;
use crate::geometry::manifold::{Manifold, ManifoldPoint, reduce};
use crate::math::{Mat3, Vec3, max, min};
use crate::sort::order_by;

/// The solver pays for each manifold, and eight directions hold a body in any corner.
const MAX_MANIFOLDS: usize = 8;
/// Contacts whose normals are within this cosine, 3°, always share a manifold: over so slight a
/// bend, a second one would hold nothing that the first does not.
pub(super) const SAME_NORMAL_COSINE: f32 = 0.998_63;
/// A contact that is hidden or not primary joins a cluster within this cosine, 25°. It is wide
/// because such a contact's own normal is not to be trusted.
const SIMILAR_NORMAL_COSINE: f32 = 0.906;
/// Contacts within this many slops of a manifold's deepest have a say in its normal, so that it
/// does not flicker between the sides of a shallow valley.
const BLEND_SLOPS: f32 = 40.0;
/// When there are too many clusters, a gap of this many slops halves the claim of one.
const FALLOFF_SLOPS: f32 = 4.0;
/// A corner may be tucked by this many times the depth to which the shape is sunk. That serves a valley of 15°.
const TUCK_PER_DEPTH: f32 = 4.0;
/// How many bits of a contact's rank hold its index.
const INDEX_BITS: u32 = 31;

/// What a contact may decide. `Face` and `Edge` are primary: their normals are the surface's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// The shape is closest to the triangle's face.
    Face,
    /// It is closest to an edge or a corner, which is active for this normal.
    Edge,
    /// Points over the face, though the shape comes closer elsewhere. They make a manifold of their
    /// own only if no other can take them or hides them.
    Fallback,
    /// Points that can only widen another contact's manifold.
    Secondary,
    /// A corner that lies this far beyond a valley. See [`TriangleContacts::confirm_tucked`].
    Tucked(f32),
}

struct TriangleContact {
    role: Role,
    normal: Vec3,
    separation: f32,
    triangle: u32,
    corners: [Vec3; 3],
    points: Range<usize>,
    cluster: Option<usize>,
}

struct Cluster {
    /// The contact that seeded it.
    contact: usize,
    normal: Vec3,
    /// The weighted sum of its contacts' normals.
    blend: Vec3,
    /// The height along `normal` of a plane that the whole shape is above, but for the overlap.
    floor: f32,
    is_kept: bool,
}

#[derive(Default)]
pub(in crate::geometry::manifold) struct TriangleContacts {
    contacts: Vec<TriangleContact>,
    points: Vec<ManifoldPoint>,
    /// See [`TriangleContact::rank`].
    order: Vec<u64>,
    clusters: Vec<Cluster>,
}

impl Role {
    #[inline]
    fn is_primary(self) -> bool {
        matches!(self, Self::Face | Self::Edge)
    }
}

impl TriangleContact {
    /// A number that sorts the primary ones first, then by depth, and then by `index`.
    #[inline]
    fn rank(&self, pair: &MeshPair, index: u64) -> u64 {
        let bias = if self.role == Role::Face { 0.0 } else { pair.slop.bias() };
        let bits = (self.separation + bias).to_bits();
        // The bits of a negative number grow as it falls.
        let height = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        (u64::from(!self.role.is_primary()) << 32 | u64::from(height)) << INDEX_BITS | index
    }

    #[inline]
    fn manifold(&self, normal: Vec3) -> Manifold {
        let on_face = matches!(self.role, Role::Face | Role::Fallback);
        Manifold { triangle: self.triangle, on_face, ..Manifold::empty(normal) }
    }
}

impl TriangleContacts {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.contacts.clear();
        self.points.clear();
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.contacts.len()
    }

    /// Forgets all but the first contacts.
    pub(super) fn truncate(&mut self, len: usize) {
        self.contacts.truncate(len);
        self.points.truncate(self.contacts.last().map_or(0, |contact| contact.points.end));
    }

    #[inline]
    pub(super) fn has_point(&self, id: u32) -> bool {
        self.points.iter().any(|point| point.id == id)
    }

    pub(super) fn has_primary(&self) -> bool {
        self.contacts.iter().any(|contact| contact.role.is_primary())
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        facet: &Facet,
        role: Role,
        normal: Vec3,
        points: impl IntoIterator<Item = ManifoldPoint>,
    ) {
        let start = self.points.len();
        let mut separation = f32::MAX;
        for point in points {
            separation = min(separation, point.separation);
            self.points.push(point);
        }
        let (points, triangle, corners) = (start..self.points.len(), facet.index, facet.corners);
        if !points.is_empty() {
            let contact = TriangleContact {
                role,
                normal,
                separation,
                triangle,
                corners,
                points,
                cluster: None,
            };
            self.contacts.push(contact);
        }
    }

    /// Only a shape that is sunk in the mesh can have a corner under a valley. Any other just passes by.
    #[inline(never)]
    fn confirm_tucked(&mut self) {
        let sure = self.contacts.iter().filter(|it| !matches!(it.role, Role::Tucked(_)));
        let depth = -sure.map(|it| it.separation).fold(0.0, min);
        self.contacts.retain_mut(|contact| match contact.role {
            Role::Tucked(beyond) => {
                contact.role = Role::Fallback;
                beyond <= TUCK_PER_DEPTH * depth
            }
            _ => true,
        });
    }

    /// Makes the manifolds, deepest first. `pool` is scratch.
    pub(super) fn reduce_to_manifolds(
        &mut self,
        pair: &MeshPair,
        pool: &mut Vec<ManifoldPoint>,
        out: &mut Vec<Manifold>,
    ) {
        if self.contacts.iter().any(|contact| matches!(contact.role, Role::Tucked(_))) {
            self.confirm_tucked();
        }
        if let [contact] = &self.contacts[..]
            && contact.points.len() <= 4
        {
            let mut manifold = contact.manifold(contact.normal);
            self.points[contact.points.clone()].iter().for_each(|&point| manifold.push(point));
            return out.push(manifold);
        }
        self.order.clear();
        self.order.extend(self.contacts.iter().zip(0..).map(|(it, index)| it.rank(pair, index)));
        order_by(&mut self.order, u64::cmp);
        self.clusters.clear();
        for rank in 0..self.order.len() {
            let contact = (self.order[rank] % (1 << INDEX_BITS)) as usize;
            self.contacts[contact].cluster = self.assign(contact, pair);
        }
        if self.clusters.len() > MAX_MANIFOLDS {
            self.keep_most_different(pair);
        }
        for (index, _) in self.clusters.iter().enumerate().filter(|(_, cluster)| cluster.is_kept) {
            out.push(self.manifold(index, pair, pool));
        }
    }

    /// Finds or seeds the cluster for a contact. Deeper contacts have been assigned already.
    fn assign(&mut self, index: usize, pair: &MeshPair) -> Option<usize> {
        let contact = &self.contacts[index];
        let extent = |normal: Vec3| Mat3(contact.corners).transposed_mul(normal).max_element();
        let (mut nearest, mut cosine, mut is_hidden) = (0, f32::MIN, false);
        for (at, cluster) in self.clusters.iter().enumerate() {
            if cluster.normal.dot(contact.normal) > cosine {
                (nearest, cosine) = (at, cluster.normal.dot(contact.normal));
            }
            // While the shape is kept above that plane, it cannot reach a triangle under it.
            is_hidden |= extent(cluster.normal) <= cluster.floor + pair.slop.depth();
        }
        let owns_normal = contact.role.is_primary() && !is_hidden;
        if cosine >= if owns_normal { SAME_NORMAL_COSINE } else { SIMILAR_NORMAL_COSINE } {
            let cluster = &mut self.clusters[nearest];
            let behind = contact.separation - self.contacts[cluster.contact].separation;
            if owns_normal {
                cluster.blend +=
                    contact.normal * max(1.0 - behind / (BLEND_SLOPS * pair.slop.0), 0.0);
            }
            return Some(nearest);
        }
        if is_hidden || (contact.role == Role::Secondary && !self.clusters.is_empty()) {
            return None;
        }
        let (normal, floor) =
            (contact.normal, if owns_normal { extent(contact.normal) } else { f32::MIN });
        self.clusters.push(Cluster { contact: index, normal, blend: normal, floor, is_kept: true });
        Some(self.clusters.len() - 1)
    }

    /// Keeps the deepest cluster, then each time the one that is most unlike those kept, and deep.
    fn keep_most_different(&mut self, pair: &MeshPair) {
        self.clusters[1..].iter_mut().for_each(|cluster| cluster.is_kept = false);
        for _ in 1..MAX_MANIFOLDS {
            let (mut best, mut most) = (0, f32::MIN);
            for (index, cluster) in self.clusters.iter().enumerate().filter(|(_, c)| !c.is_kept) {
                let kept = self.clusters.iter().filter(|other| other.is_kept);
                let likeness = kept.fold(-1.0, |m, other| max(m, other.normal.dot(cluster.normal)));
                let gap = max(self.contacts[cluster.contact].separation, 0.0);
                let score = (1.0 - likeness) / (gap + FALLOFF_SLOPS * pair.slop.0);
                if score > most {
                    (best, most) = (index, score);
                }
            }
            self.clusters[best].is_kept = true;
        }
    }

    fn manifold(&self, index: usize, pair: &MeshPair, pool: &mut Vec<ManifoldPoint>) -> Manifold {
        let cluster = &self.clusters[index];
        let seed = &self.contacts[cluster.contact];
        let normal = cluster.blend.normalized().unwrap_or(cluster.normal);
        let mut manifold = seed.manifold(normal);
        // A point on a round surface moves with the normal.
        let turned = |contact: &TriangleContact, point: ManifoldPoint| {
            let arm = pair.convex.radius + 0.5 * point.separation;
            ManifoldPoint { position: point.position + (contact.normal - normal) * arm, ..point }
        };
        if let Core::Point(_) = pair.convex.core {
            manifold.push(turned(seed, self.points[seed.points.start]));
            return manifold;
        }
        pool.clear();
        let mut corners = 0;
        for contact in self.contacts.iter().filter(|contact| contact.cluster == Some(index)) {
            for &point in &self.points[contact.points.clone()] {
                let point = turned(contact, point);
                match pool.iter_mut().find(|known| known.id == point.id) {
                    Some(known) if point.separation < known.separation => *known = point,
                    Some(_) => {}
                    None => {
                        let last = pool.len();
                        pool.push(point);
                        // The shape's own corners come first, to win ties with crossings near them.
                        if is_second_corner(point.id) {
                            pool.swap(corners, last);
                            corners += 1;
                        }
                    }
                }
            }
        }
        reduce::reduce(pool, pair.slop, &mut manifold);
        manifold
    }
}
