//! Bounces and events within one tick.

use crate::kit::*;

fn bullet(x: f32, speed: f32) -> BodyDef {
    body(ball(0.05).restitution(1.0), Vec3::X * x).linear_velocity(Vec3::X * speed)
}

fn sheet(x: f32) -> Collider {
    block([0.04, 4.0, 4.0]).pose(Vec3::X * x)
}

/// Start distances that put the impact at every part of a tick.
fn distances() -> impl Iterator<Item = f32> {
    (0..40).map(|step| 3.0 + 0.051 * step as f32)
}

/// How many contacts began, and how many times a sensor was entered and left.
fn count_events(world: &mut World) -> [usize; 3] {
    let mut counts = [0; 3];
    for _ in 0..10 {
        world.step();
        for event in world.events() {
            match event {
                Event::ContactBegan { .. } => counts[0] += 1,
                Event::SensorEntered { .. } => counts[1] += 1,
                Event::SensorLeft { .. } => counts[2] += 1,
                _ => {}
            }
        }
    }
    counts
}

#[test]
fn two_bullets_bounce_off_each_other() {
    let errors = distances().flat_map(|distance| {
        let mut world = space();
        let (a, b) = (world.add(bullet(-distance, 100.0)), world.add(bullet(distance, -100.0)));
        world.run(10);
        [(a, -100.0), (b, 100.0)].map(|(id, exact)| error(world.get(id).linear_velocity().x, exact))
    });
    at_most("bullets' rebound, error in %", most(errors), 1.0);
}

#[test]
fn a_bullet_that_bounces_off_a_wall_never_reaches_the_sensor_behind_it() {
    for distance in distances() {
        let mut world = space();
        world.fix(sheet(0.0).restitution(1.0));
        world.fix(sheet(0.3).sensor(true));
        let id = world.add(bullet(-distance, 120.0));
        assert_eq!(count_events(&mut world), [1, 0, 0], "from {distance} m");
        assert!(error(world.get(id).linear_velocity().x, -120.0) < 1.0, "from {distance} m");
    }
}

#[test]
fn a_bullet_enters_and_leaves_a_thin_sensor_once() {
    for distance in distances() {
        let mut world = space();
        world.fix(sheet(0.0).sensor(true));
        world.add(bullet(-distance, 120.0));
        assert_eq!(count_events(&mut world), [0, 1, 1], "from {distance} m");
    }
}
