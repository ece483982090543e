//! Sharp things that slide into the corner between a floor and a wall, or along a gutter.

use std::f32::consts::TAU;

use samestep::Pose;

use super::*;

/// Each stands on y = 0, and is twice the `size` across.
fn sloped(kind: usize, size: f32) -> Collider {
    let hull = |points: &[[f32; 3]]| {
        let base = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]];
        let points: Vec<_> = base.iter().chain(points).map(|&it| Vec3::from(it) * size).collect();
        solid(Shape::hull(&points).unwrap())
    };
    match kind {
        0 => hull(&[[0.0, 0.3, 0.0]]),
        1 => hull(&[[-1.0, 0.4, -1.0], [-1.0, 0.4, 1.0]]),
        _ => solid(Shape::cone(size, 0.2 * size).unwrap()).pose(Vec3::Y * (0.1 * size)),
    }
}

#[test]
fn no_wedge_slides_under_a_wall() {
    const SEEDS: usize = 120;
    let escape = |seed: usize| {
        let (mut random, mut world) = (Random(seed as u64), new_world(GRAVITY, true));
        let size = random.log_range(0.02, 1.0);
        let half = 8.0 * size;
        world.fix(hollow(half, 0.0).remove(0));
        let [turn, heading] =
            [(); 2].map(|()| Quat::from_axis_angle(Vec3::Y, random.range(0.0, TAU)));
        let velocity = heading * Vec3::X * (random.log_range(3.0, 20.0) * half.sqrt());
        let wedge = body(sloped(seed % 3, size), Vec3::Y * -half).rotation(turn);
        let wedge = world.add(wedge.linear_velocity(velocity));
        world.pass(60);
        let at = center(world.get(wedge));
        (most(at.to_array().map(f32::abs)) > half).then(|| format!("seed {seed}: at {at}"))
    };
    none_of("wedges outside", SEEDS, &(0..SEEDS).filter_map(escape).collect::<Vec<_>>());
}

#[test]
fn a_wall_does_not_reach_under_its_floor() {
    for kind in 0..3 {
        let mut world = new_world(0.0, true);
        world.fix(hollow(1.0, 0.0).remove(0));
        let wedge = body(sloped(kind, 0.2), Vec3::Y * -1.001).rotation(degrees(Vec3::X, 180.0));
        let wedge = world.add(wedge.linear_velocity(Vec3::X));
        world.pass(90);
        near("Its speed once past the wall", world.get(wedge).linear_velocity().x, 1.0, 1e-4);
    }
}

#[test]
fn what_is_wedged_in_a_smooth_gutter_slides_on_along_it() {
    let shapes = [
        Shape::cylinder(0.05, 0.005),
        Shape::cuboid([0.05, 0.0025, 0.03]),
        Shape::cone(0.005, 0.1),
    ];
    let (mut slowest, mut shortest, mut holds) = (10.0, 5.0, 0);
    for (shape, start) in shapes.iter().flat_map(|it| (0..60).map(move |start| (it, start))) {
        let mut world = new_world(GRAVITY, true);
        for side in [-1.0, 1.0] {
            let lean = degrees(Vec3::Z, side * [-15.0, -30.0][start % 2]);
            let pose = Pose::new(lean * Vec3::new(0.5 * side, 1.0, 5.0), lean);
            world.fix(brick([1.0, 4.0, 12.0]).friction(0.0).pose(pose));
        }
        let thing = body(solid(shape.clone().unwrap()).friction(0.0), Vec3::Y * 0.3)
            .rotation(degrees(Vec3::Z, 6.0 * (start / 4) as f32))
            .linear_velocity([0.0, [-2.0, -7.0][start / 2 % 2], 10.0]);
        let thing = world.add(thing);
        for _ in 0..30 {
            world.step();
            holds += world.counters().stopped_bodies;
        }
        slowest = least([slowest, world.get(thing).linear_velocity().z]);
        shortest = least([shortest, world.get(thing).position().z]);
    }
    assert!(holds > 0, "the last resort was not tried");
    near("The least speed along it", slowest, 10.0, 0.01);
    near("The shortest way", shortest, 5.0, 0.15);
}
