//! What steps and games write in characters and vehicles. The plain parts have no padding.

use bytemuck::{Pod, Zeroable};

use crate::def::{BodyId, ColliderId};
use crate::math::{ExactPoint, ExactPose, Vec3};

/// A collider that may since have gone, or none. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Met {
    body: u32,
    generation: u32,
    /// One more than its index.
    collider: u32,
}

impl Met {
    pub fn new(ColliderId { body, index }: ColliderId) -> Self {
        Self { body: body.index, generation: body.generation, collider: index + 1 }
    }

    pub fn id(self) -> Option<ColliderId> {
        let body = BodyId { index: self.body, generation: self.generation };
        Some(ColliderId { body, index: self.collider.checked_sub(1)? })
    }
}

/// Where a character touches something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Touched {
    pub what: Met,
    /// From the character's origin, in world axes.
    pub point: Vec3,
    /// Towards the character.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stance {
    pub ground: Touched,
    /// The ground's own normal, which on an edge is not that of the touch.
    pub surface: Vec3,
    /// That of the ground's surface under it.
    pub ground_velocity: Vec3,
    /// The body's velocity as the last step left it, by which a later impulse is seen.
    pub left_with: Vec3,
    /// How fast it really walked in the last step.
    pub walked: Vec3,
    /// How much faster its body really went than it is left with.
    pub lag: Vec3,
    /// 1 while it skids from a blow, and friction decides when it stops.
    pub knocked: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CharacterRow {
    /// What the game asks for, in m/s.
    pub velocity: Vec3,
    pub stance: Stance,
    /// What it walked into in the last step.
    pub hits: Vec<Touched>,
}

/// What a wheel's cast found as the tick began: a plane that moves with the ground.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Road {
    /// Where the wheel's centre would have been had it just touched.
    pub hub: ExactPoint,
    /// Where the ground's centre of mass was.
    pub center: ExactPose,
    pub what: Met,
    /// Towards the wheel.
    pub normal: Vec3,
    /// A conveyor's, in world axes.
    pub surface_velocity: Vec3,
    pub friction: f32,
}

/// How a wheel stands and turns. It is in the part of a save that every release reads.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WheelMotion {
    /// See [`Controls`](crate::Controls).
    pub controls: [f32; 4],
    /// In radians, to the right.
    pub steer: f32,
    /// How far it has rolled forward, within half a turn, and how fast.
    pub angle: f32,
    pub spin: f32,
    /// How far it has risen, in metres.
    pub compression: f32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WheelRow {
    pub road: Road,
    pub motion: WheelMotion,
    /// Of its spring and its bump stop, and of its tyre forward and to the right, for a substep of the
    /// usual length.
    pub impulses: [f32; 4],
    /// Along the road's normal, in N.
    pub load: f32,
    /// How fast its tread slides, forward and to the right.
    pub slip: [f32; 2],
    pub unused: u32,
}

/// By wheel.
pub(crate) type VehicleRow = Vec<WheelRow>;
