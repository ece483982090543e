//! Slender things stand still under a load.

use samestep::{JointDef, Shape};

use super::{brick, floor, top_speed};
use crate::kit::*;
use crate::rig::{Rig, new_world};

#[test]
fn a_heavy_table_on_light_welded_legs_does_not_walk() {
    for mass in [20.0, 100.0, 500.0, 2000.0] {
        for width in [0.08, 0.15, 0.35] {
            let mut world = new_world(GRAVITY, true);
            world.fix(floor());
            let top = world.add(body(brick([1.2, 0.1, 1.2]), [0.0, 0.55, 0.0]).mass(mass));
            for [x, z] in [[-0.4, -0.4], [-0.4, 0.4], [0.4, -0.4], [0.4, 0.4]] {
                let leg = world.add(body(brick([width, 0.5, width]), [x, 0.25, z]).mass(1.0));
                world.join(Some(top), leg, [x, 0.5, z].into(), JointDef::fixed);
            }
            world.pass(300);
            let way = world.get(top).position().reject_from(Vec3::Y).length();
            at_most(&format!("the way of {mass} kg on legs of {width} m"), way, 0.005);
            assert!(world.is_all_asleep());
        }
    }
}

#[test]
fn a_column_of_tall_drums_does_not_hum() {
    for (count, height, load) in [(2_u8, 1.5, 30.0), (4, 1.5, 30.0), (8, 1.5, 1.0), (14, 1.5, 1.0)]
    {
        let mut world = new_world(GRAVITY, false);
        world.fix(floor());
        let mut random = Random(count.into());
        for level in 1..=count {
            let [x, z] = [(); 2].map(|()| random.range(-0.015, 0.015));
            let drum = solid(Shape::cylinder(0.25, height).unwrap());
            let def = body(drum, [x, (f32::from(level) - 0.5) * height, z]);
            world.add(def.mass(if level == count { load } else { 1.0 }));
        }
        world.pass(600);
        at_most(&format!("the speed in {count} drums, in m/s"), world.peak(60, top_speed), 0.01);
    }
}

#[test]
fn a_pencil_stands_on_its_end() {
    for (radius, height) in [(0.0025, 0.1), (0.004, 0.3), (0.01, 2.0)] {
        let mut world = new_world(GRAVITY, false);
        world.fix(floor());
        let pencil = solid(Shape::cylinder(radius, height).unwrap());
        let lean = Quat::from_axis_angle(Vec3::Z, 0.1 * radius / height);
        let id = world.add(body(pencil, Vec3::Y * (height / 2.0)).rotation(lean));
        world.pass(600);
        let aside = world.get(id).position().reject_from(Vec3::Y).length();
        at_most(&format!("the lean of {height} m, in radii"), aside / radius, 0.2);
    }
}
