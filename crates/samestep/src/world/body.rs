use std::fmt;

use crate::def::{BodyId, BodyKind, BodyRow, Collider, Locks, MassDef};
use crate::math::{Aabb, ExactPoint, ExactPose, IntoExactPoint, Pose, Quat, Vec3, clamp};
use crate::scene::Scene;
use crate::state::Motion;

/// A view of one body, from [`World::body`](crate::World::body).
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) slot: u32,
}

impl<'a> Body<'a> {
    pub(super) fn row(self) -> &'a BodyRow {
        &self.scene.state.bodies[self.slot]
    }

    fn motion(self) -> &'a Motion {
        &self.scene.state.motions[self.slot]
    }

    /// Its id.
    pub fn id(self) -> BodyId {
        self.scene.state.body_id(self.slot)
    }

    /// Its name, which is empty unless one was given.
    pub fn name(self) -> &'a str {
        &self.row().name
    }

    /// Who moves it.
    pub fn kind(self) -> BodyKind {
        self.row().kind
    }

    /// The pose of its origin in the world, rounded to single precision.
    pub fn pose(self) -> Pose {
        self.exact_pose().rounded()
    }

    /// The pose of its origin in the world.
    pub fn exact_pose(self) -> ExactPose {
        self.motion().pose
    }

    /// The position of its origin in the world, rounded to single precision.
    pub fn position(self) -> Vec3 {
        self.exact_position().rounded()
    }

    /// The position of its origin in the world.
    pub fn exact_position(self) -> ExactPoint {
        self.exact_pose().position
    }

    /// Its rotation in the world.
    pub fn rotation(self) -> Quat {
        self.exact_pose().rotation
    }

    /// [`exact_interpolated_pose`](Self::exact_interpolated_pose), rounded to single precision.
    pub fn interpolated_pose(self, alpha: f32) -> Pose {
        self.exact_interpolated_pose(alpha).rounded()
    }

    /// Its pose between the last tick but one (`alpha` 0) and the last (1), for rendering.
    ///
    /// A teleport is not smoothed over.
    pub fn exact_interpolated_pose(self, alpha: f32) -> ExactPose {
        match self.scene.bodies[self.slot].previous {
            Some((tick, before)) if tick == self.scene.state.tick && alpha < 1.0 => {
                before.interpolate(self.exact_pose(), clamp(alpha, 0.0, 1.0))
            }
            _ => self.exact_pose(),
        }
    }

    /// The velocity of its centre of mass, in m/s in world space.
    pub fn linear_velocity(self) -> Vec3 {
        self.motion().linear
    }

    /// Its spin, in rad/s in world space.
    pub fn angular_velocity(self) -> Vec3 {
        self.motion().angular
    }

    /// The velocity of the point of it that is at `point` in the world, in m/s.
    pub fn velocity_at(self, point: impl IntoExactPoint) -> Vec3 {
        let arm = point.into_exact_point() - self.world_center_of_mass();
        self.linear_velocity() + self.angular_velocity().cross(arm)
    }

    /// Its centre of mass, in the world.
    pub fn world_center_of_mass(self) -> ExactPoint {
        self.scene.bodies[self.slot].center_at(self.exact_pose()).position
    }

    /// The lowest and the highest corner of a box around its colliders, along the world's axes.
    ///
    /// Sensors count. It is `None` without colliders, and with a plane, which has no bounds.
    pub fn bounds(self) -> Option<[ExactPoint; 2]> {
        let turn = self.exact_pose().turn_only();
        let boxes = self.colliders().iter().map(|it| it.shape.bounds(turn * it.pose));
        let Aabb { min, max } = boxes.reduce(Aabb::union)?;
        let is_bounded = !self.colliders().iter().any(|it| it.shape.is_plane());
        is_bounded.then(|| [min, max].map(|corner| self.exact_position() + corner))
    }

    /// Its mass in kg, which may be infinite. Only a dynamic body's has an effect.
    pub fn mass(self) -> f32 {
        self.scene.bodies[self.slot].mass.mass
    }

    /// Its centre of mass, in its own frame.
    pub fn center_of_mass(self) -> Vec3 {
        self.scene.bodies[self.slot].mass.center
    }

    /// Its principal moments in kg·m², which may be infinite, and their axes in its own frame.
    pub fn inertia(self) -> (Vec3, Quat) {
        let mass = &self.scene.bodies[self.slot].mass;
        (mass.moments, mass.axes)
    }

    /// The mass properties that were given rather than derived.
    pub fn mass_def(self) -> MassDef {
        self.row().mass
    }

    /// What gravity is multiplied by.
    pub fn gravity_factor(self) -> f32 {
        self.row().gravity_factor
    }

    /// The rates, per second, at which its speed and its spin fade.
    pub fn damping(self) -> (f32, f32) {
        (self.row().linear_damping, self.row().angular_damping)
    }

    /// Its locked axes.
    pub fn locks(self) -> Locks {
        self.row().locks
    }

    /// Its own speed cap in m/s, infinite by default.
    pub fn max_speed(self) -> f32 {
        self.row().max_speed
    }

    /// Its own spin cap in rad/s, infinite by default.
    pub fn max_spin(self) -> f32 {
        self.row().max_spin
    }

    /// Whether it may fall asleep.
    pub fn can_sleep(self) -> bool {
        self.row().can_sleep
    }

    /// Whether steps pass it by: it sleeps, is fixed, is kinematic and still, or is out of play.
    pub fn is_asleep(self) -> bool {
        let resting = self.kind() == BodyKind::Kinematic && !self.scene.state.settings().sleep;
        let awake = self.motion().is(Motion::AWAKE) || (resting && self.is_in_play());
        !awake || self.kind() == BodyKind::Fixed
    }

    /// Whether it has left the world's bounds and is out of play.
    pub fn is_out_of_bounds(self) -> bool {
        !self.is_in_play() && self.is_enabled()
    }

    /// Whether it is switched on and within the world's bounds.
    pub fn is_in_play(self) -> bool {
        !self.motion().is(Motion::OUT)
    }

    /// The number that you attached.
    pub fn user_data(self) -> u64 {
        self.row().user_data
    }

    /// Its colliders, by index.
    pub fn colliders(self) -> &'a [Collider] {
        &self.row().colliders
    }

    /// Where it has been [driven](crate::BodyMut::drive_to) for the next step, if anywhere.
    pub fn pending_target(self) -> Option<ExactPose> {
        self.scene.state.targets.get(self.slot).copied()
    }

    /// The sum of the forces applied for the next step, in N.
    pub fn pending_force(self) -> Vec3 {
        self.scene.state.loads.get(self.slot).map_or(Vec3::ZERO, |load| load.force)
    }

    /// The sum of the torques applied for the next step, in N·m about the centre of mass.
    pub fn pending_torque(self) -> Vec3 {
        self.scene.state.loads.get(self.slot).map_or(Vec3::ZERO, |load| load.torque)
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut body = f.debug_struct("Body");
        body.field("id", &self.id()).field("name", &self.name()).field("pose", &self.pose());
        body.finish_non_exhaustive()
    }
}
