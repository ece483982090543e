//! A speed that is given to one body of a mechanism carries only that body's momentum.

use samestep::{Axis, JointDef, Limit, Pose};

use super::{brick, floor};
use crate::kit::*;
use crate::rig::{Rig, frame, new_world};

#[test]
fn a_light_foot_that_is_stamped_does_not_launch_its_body() {
    type Tie = fn(Option<BodyId>, Pose, BodyId, Pose) -> JointDef;
    // The slider is at its limit, and only that joins the two.
    let strut: Tie = |a, on_a, b, on_b| {
        JointDef::slider(a, on_a, b, on_b).limit(Limit::linear(&[Axis::X], -0.2, 0.0))
    };
    for tie in [JointDef::fixed, JointDef::ball, strut] {
        for (mass, speed, gap) in
            [(10.0, 3.0, 0.0), (50.0, 3.0, 0.0), (1e3, 15.0, 0.0), (50.0, 15.0, 0.01)]
        {
            let mut world = new_world(GRAVITY, true);
            world.fix(floor());
            let foot = world.add(body(brick([0.4, 0.1, 0.4]), [0.0, 0.05 + gap, 0.0]).mass(4.0));
            let trunk = world.add(body(brick([0.3; 3]), [0.0, 0.4 + gap, 0.0]).mass(mass));
            world.join(Some(foot), trunk, frame([0.0, 0.2, 0.0], Vec3::Y), tie);
            world.body_mut(foot).unwrap().set_linear_velocity(Vec3::Y * -speed).unwrap();
            let hop = world.peak(60, |world| world.get(trunk).position().y) - (0.4 + gap);
            at_most(&format!("the hop of {mass} kg, stamped at {speed} m/s"), hop, 0.002);
        }
    }
}
