//! A world as coloured lines, for any renderer.

use crate::def::{BodyId, BodyKind};
use crate::math::{ExactPoint, Vec3};
use crate::world::{Body, World};

/// The length of a drawn normal or axis, in metres.
const MARK: f32 = 0.1;

/// What [`World::debug_lines`] draws. The default is all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugLayers {
    /// The colliders of fixed bodies. A large level is best drawn once and kept.
    pub fixed: bool,
    /// The colliders of kinematic and dynamic bodies.
    pub moving: bool,
    /// A normal at each contact point.
    pub contacts: bool,
    /// The axes of each joint's two frames, and a line between them.
    pub joints: bool,
}

impl Default for DebugLayers {
    fn default() -> Self {
        Self { fixed: true, moving: true, contacts: true, joints: true }
    }
}

/// One line to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugLine {
    /// One end, in world space.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// `from` in double precision.
    pub exact_from: ExactPoint,
    /// `to` in double precision.
    pub exact_to: ExactPoint,
    /// What it shows.
    pub kind: LineKind,
    /// Whose it is. For a contact or a joint, this is the second body.
    pub body: BodyId,
}

/// What a [`DebugLine`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineKind {
    /// A collider of a fixed body.
    Fixed,
    /// A collider of a kinematic body.
    Kinematic,
    /// A collider of a dynamic body that is awake.
    Awake,
    /// A collider of a dynamic body that sleeps.
    Asleep,
    /// A sensor on any body.
    Sensor,
    /// A contact normal.
    Contact,
    /// A joint that has not broken.
    Joint,
}

impl LineKind {
    /// A suggested colour as 8-bit sRGB, which shows on both dark and light ground.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Self::Fixed => [140, 140, 140],
            Self::Kinematic => [170, 110, 220],
            Self::Awake => [240, 150, 30],
            Self::Asleep => [70, 130, 210],
            Self::Sensor => [40, 180, 130],
            Self::Contact => [230, 50, 50],
            Self::Joint => [200, 190, 40],
        }
    }
}

impl World {
    /// Wire frames of the colliders in play, then contacts, then joints, each in id order.
    pub fn debug_lines(&self, layers: DebugLayers) -> Vec<DebugLine> {
        let mut lines = Vec::new();
        let mut draw = |exact_from: ExactPoint, exact_to: ExactPoint, kind, body| {
            let (from, to) = (exact_from.rounded(), exact_to.rounded());
            lines.push(DebugLine { from, to, exact_from, exact_to, kind, body });
        };
        let shown =
            |body: &Body| if body.kind() == BodyKind::Fixed { layers.fixed } else { layers.moving };
        for body in self.bodies().filter(|body| shown(body) && body.is_in_play()) {
            for collider in body.colliders() {
                let kind = if collider.sensor { LineKind::Sensor } else { kind_of(body) };
                let pose = body.exact_pose() * collider.pose;
                collider
                    .shape
                    .for_each_line(|from, to| draw(pose * from, pose * to, kind, body.id()));
            }
        }
        if layers.contacts {
            for contact in self.contacts() {
                let tip = contact.exact_point + contact.normal * MARK;
                draw(contact.exact_point, tip, LineKind::Contact, contact.b.body);
            }
        }
        for joint in self.joints().filter(|joint| layers.joints && !joint.is_broken()) {
            let def = joint.def();
            let pose = |id: BodyId| super::named(self, id).exact_pose();
            let a = def.body_a.map_or(def.exact_frame_a(), |id| pose(id) * def.frame_a);
            let frames @ [_, b] = [a, pose(def.body_b) * def.frame_b];
            draw(a.position, b.position, LineKind::Joint, def.body_b);
            for (frame, axis) in
                frames.into_iter().flat_map(|frame| Vec3::AXES.map(|axis| (frame, axis)))
            {
                draw(frame.position, frame * (axis * MARK), LineKind::Joint, def.body_b);
            }
        }
        lines
    }
}

fn kind_of(body: Body) -> LineKind {
    match body.kind() {
        BodyKind::Fixed => LineKind::Fixed,
        BodyKind::Kinematic => LineKind::Kinematic,
        BodyKind::Dynamic if body.is_asleep() => LineKind::Asleep,
        BodyKind::Dynamic => LineKind::Awake,
    }
}
