use std::f32::consts::FRAC_PI_2;

use samestep::{JointDef, Pose, Quat, Shape, Vec3, World};

use super::SceneError;
use super::parts::{add_ground, at, centered, check, dynamic};

/// A link's radius, and its length from tip to tip and so from joint to joint, in metres.
const RADIUS: f32 = 0.12;
const LENGTH: f32 = 0.6;
const ANCHOR_HEIGHT: f32 = 8.0;

/// Chains of ball-jointed capsules, 1 m apart, released horizontally over the ground. The links
/// are named `chain0.link0` onwards, from the anchor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chains {
    /// How many, at most 200.
    pub chains: u32,
    /// Links in each, at most 150.
    pub links: u32,
}

impl Default for Chains {
    fn default() -> Self {
        Self { chains: 50, links: 20 }
    }
}

impl Chains {
    pub(super) fn populate(&self, world: &mut World) -> Result<(), SceneError> {
        check("chains", self.chains, 1..=200)?;
        check("links", self.links, 1..=150)?;
        add_ground(world)?;
        let capsule = Shape::capsule(RADIUS, LENGTH - 2.0 * RADIUS)?;
        let y_to_x = Quat::from_axis_angle(Vec3::Z, -FRAC_PI_2);
        let (near_tip, far_tip) = (at(0.0, -LENGTH / 2.0, 0.0), at(0.0, LENGTH / 2.0, 0.0));
        for chain in 0..self.chains {
            let z = centered(chain, self.chains, 1.0);
            let (mut holder, mut hook) = (None, Pose::new([0.0, ANCHOR_HEIGHT, z], y_to_x));
            for index in 0..self.links {
                let pose = Pose::new([(index as f32 + 0.5) * LENGTH, ANCHOR_HEIGHT, z], y_to_x);
                let name = format!("chain{chain}.link{index}");
                let link = world.add_body(dynamic(&name, pose, capsule.clone()))?;
                world.add_joint(JointDef::ball(holder, hook, link, near_tip))?;
                (holder, hook) = (Some(link), far_tip);
            }
        }
        Ok(())
    }
}
