use samestep::{BodyDef, BodyId, Controls, Pose, Quat, Vec3, World, scalar};

use super::SceneError;
use super::arena::{height, terrain};
use super::parts::{check, noise};

/// Cars drive in rings around the centre. These are the first one's radius, the step to the next, and
/// the least distance between two cars in one, in metres.
const FIRST_RING: f32 = 12.0;
const LANE: f32 = 5.0;
const SPACING: f32 = 12.0;
/// In m/s.
const SPEED: f32 = 8.0;
/// A driver steers for the point of its ring that is this many metres ahead.
const LOOKAHEAD: f32 = 6.0;

/// Cars, `car0` onwards, that drive in rings over the arena's hills.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cars {
    /// How many, at most 10,000.
    pub cars: u32,
}

impl Default for Cars {
    fn default() -> Self {
        Self { cars: 100 }
    }
}

impl Cars {
    /// The radius of each car's ring, and its share of the way round that.
    fn places(&self) -> impl Iterator<Item = (f32, f32)> {
        let ring = |ring: u32| {
            let radius = FIRST_RING + LANE * ring as f32;
            let count = (std::f32::consts::TAU * radius / SPACING) as u32;
            (0..count).map(move |car| (radius, car as f32 / count as f32))
        };
        (0..).flat_map(ring).take(self.cars as usize)
    }

    /// What a driver does to keep to the nearest ring, clockwise as seen from above.
    pub fn controls(pose: Pose, velocity: Vec3) -> Controls {
        let spoke = Vec3 { y: 0.0, ..pose.position };
        let radius = FIRST_RING
            + LANE * scalar::max(libm::roundf((spoke.length() - FIRST_RING) / LANE), 0.0);
        let goal = Quat::from_axis_angle(Vec3::Y, -LOOKAHEAD / radius)
            * spoke.normalized().unwrap_or(Vec3::X)
            * radius;
        let ahead = pose.rotation.inverse() * (goal - spoke);
        let throttle = SPEED - velocity.dot(pose.rotation * -Vec3::Z);
        let [throttle, steering] =
            [throttle, 2.0 * ahead.x / LOOKAHEAD].map(|it| scalar::clamp(it, -1.0, 1.0));
        Controls::new(throttle, steering)
    }

    pub(super) fn populate(&self, world: &mut World) -> Result<(), SceneError> {
        check("cars", self.cars, 1..=10_000)?;
        let mut widest = 0.0;
        for ((radius, share), i) in self.places().zip(0..) {
            let turn = Quat::from_axis_angle(Vec3::Y, std::f32::consts::TAU * share);
            let at = turn * Vec3::X * -(radius + 0.5 * noise(i, 0)[0]);
            let pose = Pose::new([at.x, height(at.x, at.z) + 0.1, at.z], turn);
            let def = BodyDef::car().name(format!("car{i}")).pose(pose);
            world.add_body(def.linear_velocity(turn * Vec3::Z * -2.0))?;
            widest = radius;
        }
        world.add_body(BodyDef::fixed().name("terrain").collider(terrain(widest as i32 + 20)?))?;
        // They drive from the first step, even in a world that is stepped without the script.
        self.script(world);
        Ok(())
    }

    pub(super) fn script(&self, world: &mut World) {
        for id in (0..self.cars).map(|i| BodyId::from_bits(i.into())) {
            // One that the user has removed or changed just has no driver.
            if let Ok(controls) =
                world.body(id).map(|it| Self::controls(it.pose(), it.linear_velocity()))
            {
                let _ = world.vehicle_mut(id).and_then(|mut it| it.set_controls(controls));
            }
        }
    }
}
