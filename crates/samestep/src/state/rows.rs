//! The rows that a step writes, beside [`Motion`](super::Motion). They have no padding, so they are hashed as they lie.

use bytemuck::{Pod, Zeroable};

use crate::def::Settings;
use crate::math::{Quat, Vec3, min};

/// Contacts of one colour share no dynamic body. Colours run from 0 to 31.
pub(crate) const COLORS: usize = 32;
/// The colour of a contact for which none was free.
pub(crate) const OVERFLOW: u8 = COLORS as u8;
/// A contact that has yet to get a colour.
pub(crate) const UNCOLORED: u8 = u8::MAX;

/// What has been applied to a body for the next step, about its centre of mass.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Load {
    pub force: Vec3,
    pub torque: Vec3,
}

/// Two colliders, by body slot and index. The lower body slot comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PairKey {
    pub bodies: [u32; 2],
    pub colliders: [u16; 2],
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ContactPoint {
    /// From A's centre of mass, in world axes, as things stood when the contact was built.
    pub anchor: Vec3,
    pub separation: f32,
}

/// One manifold between two colliders, or one overlap with a sensor.
///
/// It is eight blocks of eight words, which the solver turns into lanes half a block at a time. The
/// first two hold all that the constraint graph reads.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ContactRow {
    pub key: PairKey,
    /// Counts a pair's manifolds from zero. Only a mesh gives more than one.
    pub ordinal: u8,
    /// Points in use: 1 to 4, or 0 for a sensor.
    pub count: u8,
    pub color: u8,
    pub flags: u8,
    /// From A to B.
    pub normal: Vec3,
    pub static_friction: f32,

    /// From A's centre of mass to B's, when the contact was built.
    pub offset: Vec3,
    pub dynamic_friction: f32,
    /// The mean square distance of the points from their centre, in m², across the patch and along
    /// it. Both are zero with fewer than three points.
    pub spread: [f32; 2],
    /// The gap under which the two count as touching.
    pub slop: f32,
    /// [`Self::due`] for a swept contact, and [`Self::sag`] for any other. The row has no room for both.
    pub due_or_sag: f32,

    /// The bodies' rotations when the contact was built.
    pub rotations: [Quat; 2],

    pub points: [ContactPoint; 4],

    /// The impulses on B at the end of the last step, for a substep of the usual length.
    pub impulses: [f32; 4],
    pub friction_impulse: Vec3,
    pub twist_impulse: f32,

    pub rolling_impulse: Vec3,
    /// The torque that resists rolling, for each newton of load, in metres.
    pub rolling_arm: f32,
    /// The velocity of B's surface less that of A's.
    pub surface_velocity: Vec3,
    pub restitution: f32,

    /// What the point of contact's own move adds in a step to the velocity of B's surface there, less
    /// that of A's. It is only worked out for a body that rocks.
    pub turning: Vec3,
    /// The mesh triangle of the deepest point, or `u32::MAX`.
    pub triangle: u32,
    pub features: [u32; 4],
}

impl ContactRow {
    pub const SENSOR: u8 = 1;
    /// The pair's beginning has been reported. All rows of a pair agree on it.
    pub const TOUCHING: u8 = 2;
    /// Built from the geometry at a coming impact.
    pub const SWEPT: u8 = 4;
    /// Must be built anew in the next step, however little the bodies have moved.
    pub const STALE: u8 = 8;
    /// The bodies approach fast enough for an impact.
    pub const CLOSING: u8 = 16;
    /// Of a sensor overlap: the sensor is the second collider.
    pub const SENSOR_IS_B: u8 = 32;
    /// Of a contact, which has no use for that bit: the pair was made or put deep in overlap, and
    /// has yet to get out.
    pub const EMBEDDED: u8 = Self::SENSOR_IS_B;
    /// It has restitution. This and the next spare the graph from reading the whole row.
    pub const BOUNCY: u8 = 64;
    /// It has a surface velocity.
    pub const POWERED: u8 = 128;

    #[inline]
    pub fn is(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn sensor_is_b(&self) -> bool {
        self.is(Self::SENSOR) && self.is(Self::SENSOR_IS_B)
    }

    /// The fraction of the step at which its impact is due.
    pub fn due(&self) -> f32 {
        if self.is(Self::SWEPT) { self.due_or_sag } else { 0.0 }
    }

    /// The depth that it owes to its load, in metres. See `solver/contact/handover.rs`.
    #[inline]
    pub fn sag(&self) -> f32 {
        if self.is(Self::SWEPT) { 0.0 } else { self.due_or_sag }
    }

    #[inline]
    pub fn set_sag(&mut self, sag: f32) {
        self.due_or_sag = if self.is(Self::SWEPT) { self.due_or_sag } else { sag };
    }

    /// Leaves it nothing to start the next step from.
    #[inline]
    pub fn clear_impulses(&mut self) {
        (self.impulses, self.friction_impulse) = ([0.0; 4], Vec3::ZERO);
        (self.twist_impulse, self.rolling_impulse) = (0.0, Vec3::ZERO);
        self.set_sag(0.0);
    }

    /// The least gap, as it was built.
    #[inline]
    pub fn lowest(&self) -> f32 {
        self.points().iter().map(|point| point.separation).fold(f32::MAX, min)
    }

    /// From each body's centre to the middle of the points.
    #[inline]
    pub fn arms(&self) -> [Vec3; 2] {
        let sum = self.points().iter().fold(Vec3::ZERO, |sum, point| sum + point.anchor);
        let center = sum / f32::from(self.count);
        [center, center - self.offset]
    }

    /// How far beyond a body's centre it acts, along the way that it pushes that body. This is negative
    /// but for a body that hangs on it.
    #[inline]
    pub fn pull(&self, side: usize) -> f32 {
        self.arms()[side].dot([-self.normal, self.normal][side])
    }

    /// What it bore at the end of the last step, in N.
    #[inline]
    pub fn force(&self, settings: &Settings) -> f32 {
        self.impulses.iter().sum::<f32>() * settings.substep_rate()
    }

    /// Whether it has an area, and is not a point or a line.
    #[inline]
    pub fn has_area(&self) -> bool {
        self.spread[0] >= self.slop * self.slop
    }

    /// Whether the solver must watch it for impacts.
    #[inline]
    pub fn is_eventful(&self) -> bool {
        self.is(Self::CLOSING | Self::BOUNCY)
    }

    /// Unique among all rows, and the order in which they are treated where order matters.
    #[inline]
    pub fn order(&self) -> (PairKey, u8) {
        (self.key, self.ordinal)
    }

    #[inline]
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count as usize]
    }
}

/// How many of a joint's rows are warm-started: enough for six locks, six ranges and six drives.
pub(crate) const JOINT_ROWS: usize = 18;

/// What a step leaves in a joint.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct JointRow {
    /// For a hinge that counts its turns: its angle, to within half a turn.
    pub angle: f64,
    /// The impulses at the end of the last step, for a substep of the usual length.
    pub impulses: [f32; JOINT_ROWS],
    pub coupling_impulse: f32,
    /// How far the joint is ahead of where its coupling would have it.
    pub slip: f32,
    /// On B in world axes, averaged over the last step.
    pub force: Vec3,
    /// Likewise, about B's joint frame.
    pub torque: Vec3,
    /// 1 once the joint has broken, else 0.
    pub broken: u8,
    pub unused: [u8; 3],
    /// The whole turns that jumps since the last step have added to `angle`, to suit the limit.
    pub added_turns: i32,
}

/// A contact or overlap that an edit ended, kept until the next step reports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Ending {
    pub key: PairKey,
    /// Of the two bodies, which may be gone.
    pub generations: [u32; 2],
    /// 0 for a contact, 1 if the first collider is a sensor, 2 if the second is.
    pub sensor: u32,
}
