//! Impacts with friction, and through other bodies, have their exact answers.

use samestep::{Pose, Shape};

use super::{brick, floor, near};
use crate::kit::*;
use crate::measure::reach;
use crate::rig::{Rig, new_world};
use crate::seeds::{Choose, variable};

#[test]
fn a_tilted_rod_whose_tip_sticks_rebounds_as_its_restitution_says() {
    for (tilt, friction) in [(17.0, 0.6), (35.0, 0.6), (43.0, 0.7), (52.0, 1.0)] {
        for (length, restitution) in [(1.0, 1.0), (1.0, 0.5), (0.2, 0.8), (8.0, 0.3)] {
            let (mut world, radius) = (new_world(0.0, false), 0.03 * length);
            let speed = most([4.0 * length, 2.0]);
            let material = |it: Collider| it.friction(friction).restitution(restitution);
            world.fix(material(floor()));
            let rotation = degrees(Vec3::Z, tilt);
            let tip = rotation * Vec3::Y * (-0.5 * length) - Vec3::Y * radius;
            let rod = material(solid(Shape::capsule(radius, length).unwrap()));
            let rod = body(rod, Vec3::Y * (1.95 * speed * DT - tip.y)).rotation(rotation);
            let rod = world.add(rod.linear_velocity(Vec3::Y * -speed));
            world.pass(2);
            let rod = world.get(rod);
            let at_tip = rod.velocity_at(rod.position() + tip) / speed;
            let what = format!("{length} m at {tilt}° with restitution {restitution}");
            near(&format!("{what}: its tip's rebound"), at_tip.y, restitution, 0.01);
            at_most(&format!("{what}: its slip"), at_tip.x.abs(), 0.01);
        }
    }
}

#[test]
fn a_heavy_block_is_stopped_at_once_through_light_ones() {
    for (count, mass) in [(1, 1000.0), (2, 20.0), (2, 100.0), (2, 1000.0), (3, 300.0)] {
        for (size, speed) in [(0.7, 6.0), (0.1, 2.0), (3.0, 20.0)] {
            let mut world = new_world(0.0, false);
            world.fix(floor());
            let cube = |place: u8, above: f32| {
                body(brick([size; 3]), Vec3::Y * ((f32::from(place) + 0.5) * size + above))
            };
            (0..count).for_each(|place| _ = world.add(cube(place, 0.0)));
            let heavy = cube(count, 1.5 * speed * DT).mass(mass);
            let heavy = world.add(heavy.linear_velocity(Vec3::Y * -speed));
            world.pass(2);
            at_most(
                &format!(
                    "{mass} kg on {count} cubes of {size} m: the share of its speed that is left"
                ),
                world.get(heavy).linear_velocity().length() / speed,
                0.002,
            );
        }
    }
}

/// One to three bodies, each heavier than the last, fall into a narrow V. Gives their greatest energy, over that at the start.
fn energy_in_a_wedge(seed: u64) -> f32 {
    let (mut world, mut random) = (new_world(GRAVITY, true), Random(seed));
    let (friction, restitution) =
        (random.pick(&[0.3, 0.6, 1.0, 2.0]), random.pick(&[0.0, 0.2, 0.5, 0.9]));
    let material = |it: Collider| it.friction(friction).restitution(restitution);
    let (size, lean) = (random.log_range(0.05, 1.0), random.range(3.0, 25.0));
    for side in [-1.0, 1.0] {
        let rotation = degrees(Vec3::Z, -side * lean);
        let wall = material(block(Vec3::new(1.0, 40.0, 10.0) * size));
        world.fix(
            wall.pose(Pose::new(rotation * Vec3::new(0.5 * side, 19.0, 0.0) * size, rotation)),
        );
    }
    let (mut height, mut mass) = (1.2 * size / libm::sinf(lean.to_radians()), 1.0);
    for _ in 0..=random.below(3) {
        let shape = random.shape(0.3 * size, size);
        let shape =
            if reach(&shape) < size && !random.one_in(3) { solid(shape) } else { ball(size) };
        let def = body(material(shape), Vec3::Y * height).rotation(random.rotation()).mass(mass);
        world.add(def.linear_velocity(Vec3::Y * -random.log_range(0.5, 10.0)));
        (height, mass) = (height + 2.2 * size, mass * random.log_range(1.0, 30.0));
    }
    let energy = |world: &World| {
        world
            .movers()
            .map(|it| kinetic_energy(it) + it.mass() * GRAVITY * center(it).y)
            .sum::<f32>()
    };
    let start = energy(&world);
    world.peak(90, energy) / start
}

#[test]
fn what_wedges_in_a_v_is_not_shot_out() {
    let seeds = 0..variable("SAMESTEP_SEEDS", 300);
    let gains = seeds.map(|seed| (seed, energy_in_a_wedge(seed))).filter(|it| it.1 > 1.02);
    assert_eq!(gains.collect::<Vec<_>>(), []);
}
