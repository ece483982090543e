use super::NONE;
use crate::def::{BodyKind, Collider, Filter, Material};
use crate::geometry::Shape;
use crate::math::{Aabb, ExactPose, Pose, Quat, Vec3, max, min};

/// The widest gap, in metres, across which slow colliders get a contact.
pub(super) const MAX_MARGIN: f32 = 0.02;
/// The narrowest margin, in metres, which keeps specks clear of rounding.
const MIN_MARGIN: f32 = 2e-4;

/// A collider in the broad phase, with all that the stages after it need close at hand.
pub(crate) struct Proxy {
    /// Covers the collider and its margin wherever the coming step is expected to take it. Until a
    /// step has predicted otherwise, a body is expected to stay where it is.
    pub predicted: Aabb,
    /// Across what gap a contact is made. It shrinks for thin shapes; a pair takes the smaller.
    pub margin: f32,
    /// The radius of a ball that fits inside. A mesh counts as infinitely thick, because it is
    /// always the other shape that has to be kept from passing.
    pub thickness: f32,
    pub body: u32,
    pub collider: u16,
    pub kind: BodyKind,
    pub sensor: bool,
    pub shape: Shape,
    /// In the body's frame, but from its centre of mass.
    pub from_center: Pose,
    /// That pose is the identity, as it is for most.
    centered: bool,
    /// So is its pose from the body's origin.
    pub at_origin: bool,
    /// From the body's centre of mass to the collider's own centre, in the body's frame.
    pub arm: Vec3,
    /// The distance from that centre to its furthest point, and the same less any rounding.
    pub extent: f32,
    pub spin_reach: f32,
    /// A bound on the distance from the body's centre of mass to its furthest point.
    pub orbit: f32,
    pub material: Material,
    pub surface_velocity: Vec3,
    pub filter: Filter,
    /// Around the collider, measured from its body's centre of mass.
    pub tight: Aabb,
    /// Its boxes are up to date, as they always are unless it is part of a [`Compound`](super::Compound).
    pub is_fitted: bool,
    /// The index of that, or `NONE`.
    pub(super) compound: u32,
    /// The box in the tree, which contains the predicted one.
    pub(super) padded: Aabb,
    /// It has a course.
    pub(super) flies: bool,
}

impl Proxy {
    /// `center` is the world pose of the body's centre of mass.
    pub fn new(
        (body, index): (u32, u16),
        kind: BodyKind,
        collider: &Collider,
        from_center: Pose,
        center: ExactPose,
    ) -> Self {
        let shape = collider.shape.clone();
        let thickness = if shape.is_solid() { shape.inner_radius() } else { f32::INFINITY };
        let margin = min(MAX_MARGIN, max(0.5 * thickness, MIN_MARGIN));
        let (arm, extent) = (from_center * shape.inner_center(), shape.reach(shape.inner_center()));
        let mut proxy = Self {
            arm,
            orbit: extent + arm.length(),
            extent,
            spin_reach: extent - shape.rounding(),
            predicted: Aabb::EMPTY,
            margin,
            thickness,
            body,
            collider: index,
            kind,
            sensor: collider.sensor,
            shape,
            from_center,
            centered: from_center == Pose::IDENTITY,
            at_origin: collider.pose == Pose::IDENTITY,
            material: collider.material,
            surface_velocity: collider.surface_velocity,
            filter: collider.filter,
            tight: Aabb::EMPTY,
            padded: Aabb::EMPTY,
            flies: false,
            is_fitted: true,
            compound: NONE,
        };
        proxy.tight = proxy.bounds(center);
        proxy.predicted = proxy.tight.padded(margin).in_world(center.position);
        proxy
    }

    /// Where the collider is while its body's centre of mass is at `center`.
    #[inline(always)]
    pub fn pose(&self, center: Pose) -> Pose {
        if self.centered { center } else { center * self.from_center }
    }

    /// What [`Self::tight`] is then.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn bounds(&self, center: ExactPose) -> Aabb {
        self.shape.bounds(self.pose(center.turn_only()))
    }

    /// The axis of a cylinder or a capsule while its body has a `rotation`.
    #[inline]
    pub fn axis(&self, rotation: Quat) -> Vec3 {
        rotation * self.from_center.rotation * Vec3::Y
    }

    /// Whether the two could ever have a contact or a sensor overlap.
    #[inline]
    pub fn may_meet(&self, other: &Self) -> bool {
        let kinds = [self.kind, other.kind];
        let interact = match (self.sensor, other.sensor) {
            (false, false) => kinds.contains(&BodyKind::Dynamic),
            (true, true) => false,
            _ => kinds != [BodyKind::Fixed; 2] && (self.shape.is_solid() || other.shape.is_solid()),
        };
        interact && self.body != other.body && self.filter.meets(other.filter)
    }
}
