//! Rolling resistance c is a torque of c × load × radius. It slows a ball by 5/7 c g, and a cylinder
//! by 2/3 c g.

use std::f32::consts::FRAC_PI_2;

use samestep::{BodyDef, BodyId, Collider, Quat, Settings, Shape, Vec3, World};

use crate::workbench::{close, run};

const G: f32 = 9.81;

/// A body that rolls along x, on a floor that falls that way by `slope` metres in each.
fn rolling(collider: Collider, radius: f32, speed: f32, slope: f32, floor: f32) -> (World, BodyId) {
    let mut settings = Settings::default();
    settings.gravity = Vec3::new(slope, -1.0, 0.0) * G;
    let mut world = World::new(settings).unwrap();
    let ground = Collider::new(Shape::plane()).rolling_resistance(floor);
    world.add_body(BodyDef::fixed().collider(ground)).unwrap();
    let def = BodyDef::dynamic()
        .position([0.0, radius, 0.0])
        .rotation(Quat::from_axis_angle(Vec3::X, FRAC_PI_2));
    let def = def.linear_velocity([speed, 0.0, 0.0]).angular_velocity([0.0, 0.0, -speed / radius]);
    let id = world.add_body(def.collider(collider)).unwrap();
    (world, id)
}

fn ball(radius: f32, resistance: f32) -> Collider {
    Collider::new(Shape::sphere(radius).unwrap()).rolling_resistance(resistance)
}

#[track_caller]
fn assert_sleeps_at((mut world, id): (World, BodyId), distance: f32) {
    run(&mut world, 480);
    let body = world.body(id).unwrap();
    close(body.position().x, distance, 0.01 * distance);
    assert!(body.is_asleep());
}

#[test]
fn a_ball_of_any_size_stops_at_the_exact_distance_and_sleeps() {
    for (radius, resistance) in [(0.02, 0.1), (0.11, 0.05), (2.0, 0.2)] {
        let distance = 2.0 * 2.0 / (2.0 * 5.0 / 7.0 * resistance * G);
        assert_sleeps_at(rolling(ball(radius, resistance), radius, 2.0, 0.0, 0.0), distance);
    }
}

#[test]
fn a_cylinder_stops_at_the_exact_distance_and_sleeps() {
    let drum = Collider::new(Shape::cylinder(0.3, 0.8).unwrap()).rolling_resistance(0.1);
    assert_sleeps_at(rolling(drum, 0.3, 2.0, 0.0, 0.0), 2.0 * 2.0 / (2.0 * 2.0 / 3.0 * 0.1 * G));
}

#[test]
fn a_contact_takes_the_larger_of_its_two() {
    for (own, floor) in [(0.0, 0.1), (0.1, 0.04)] {
        assert_sleeps_at(rolling(ball(0.5, own), 0.5, 2.0, 0.0, floor), 2.8 / (0.1 * G));
    }
}

#[test]
fn without_it_a_ball_rolls_on() {
    let (mut world, id) = rolling(ball(0.5, 0.0), 0.5, 2.0, 0.0, 0.0);
    run(&mut world, 300);
    close(world.body(id).unwrap().linear_velocity().x, 2.0, 0.01);
}

#[test]
fn it_holds_a_ball_on_a_slope_up_to_its_own_value() {
    let (mut world, id) = rolling(ball(0.11, 0.1), 0.11, 0.0, 0.09, 0.0);
    run(&mut world, 120);
    close(world.body(id).unwrap().position().x, 0.0, 1e-3);
    assert!(world.body(id).unwrap().is_asleep());

    let (mut world, id) = rolling(ball(0.11, 0.1), 0.11, 0.0, 0.15, 0.0);
    run(&mut world, 120);
    close(world.body(id).unwrap().linear_velocity().x, 2.0 * 5.0 / 7.0 * 0.05 * G, 0.007);
}

#[test]
fn it_stops_a_ball_that_spins_on_the_spot() {
    let (mut world, id) = rolling(ball(0.11, 0.1), 0.11, 0.0, 0.0, 0.0);
    world.body_mut(id).unwrap().set_angular_velocity([0.0, 20.0, 0.0]).unwrap();
    run(&mut world, 30);
    close(world.body(id).unwrap().angular_velocity().y, 20.0 - 0.5 * 2.5 * 0.1 * G / 0.11, 0.2);
    run(&mut world, 120);
    assert!(world.body(id).unwrap().is_asleep());
}

#[test]
fn a_change_acts_on_a_ball_that_is_already_rolling() {
    let (mut world, id) = rolling(ball(0.5, 0.0), 0.5, 2.0, 0.0, 0.0);
    run(&mut world, 30);
    world.body_mut(id).unwrap().set_collider(0, ball(0.5, 0.1)).unwrap();
    assert_sleeps_at((world, id), 1.0 + 2.8 / (0.1 * G));
}

#[test]
fn a_bad_value_is_refused() {
    let mut world = World::new(Settings::default()).unwrap();
    for value in [-0.1, f32::NAN, f32::INFINITY] {
        let error = world.add_body(BodyDef::dynamic().collider(ball(0.5, value))).unwrap_err();
        assert!(error.to_string().starts_with("rolling resistance is"), "{error}");
    }
    assert_eq!(world.bodies().count(), 0);
}

#[test]
fn a_long_log_of_many_colliders_rolls_on_recycled_contacts() {
    for (pieces, speed) in [(10, 0.03), (40, 0.05)] {
        let mut settings = Settings::default();
        settings.sleep = false;
        let mut world = World::new(settings).unwrap();
        world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
        let mut log = BodyDef::dynamic()
            .position([0.0, 0.5, 0.0])
            .rotation(Quat::from_axis_angle(Vec3::X, FRAC_PI_2))
            .linear_velocity([speed, 0.0, 0.0])
            .angular_velocity([0.0, 0.0, -speed / 0.5]);
        for piece in 0..pieces {
            let cylinder = Collider::new(Shape::cylinder(0.5, 2.0).unwrap());
            log = log.collider(cylinder.pose([0.0, 2.0 * piece as f32, 0.0]));
        }
        let (id, mut recycled) = (world.add_body(log).unwrap(), 0);
        for _ in 0..600 {
            world.step();
            recycled += world.counters().recycled_pairs;
        }
        assert!(recycled > 200 * pieces, "{recycled}");
        let position = world.body(id).unwrap().position();
        close(position.x, 10.0 * speed, 0.1 * speed);
        close(position.y, 0.5, 1e-3);
    }
}
