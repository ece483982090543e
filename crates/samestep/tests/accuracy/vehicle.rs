//! A car of 1,200 kg on four sprung wheels, with a wheelbase of 2.7 m.

use samestep::{Controls, Error, Locks, Pose, Wheel, WheelState};

use crate::kit::*;

const MASS: f32 = 1200.0;
/// Of the default tyre on the tests' ground.
const GRIP: f32 = 1.6 * FRICTION;

fn road() -> Collider {
    solid(Shape::plane())
}

/// Adds a car, and lets it settle on its springs.
fn park(world: &mut World, def: BodyDef) -> BodyId {
    let car = world.add(def);
    drive(world, car, Controls::default().hand_brake(1.0), 120);
    car
}

fn drive(world: &mut World, car: BodyId, controls: Controls, ticks: u32) {
    world.vehicle_mut(car).unwrap().set_controls(controls).unwrap();
    world.run(ticks);
}

fn wheels(body: Body) -> Vec<WheelState> {
    body.vehicle().unwrap().wheels().collect()
}

fn retune(world: &mut World, car: BodyId, change: impl Fn(&mut Wheel)) {
    let mut wheels = world.get(car).wheels().to_vec();
    wheels.iter_mut().for_each(change);
    world.body_mut(car).unwrap().set_wheels(wheels).unwrap();
}

/// Has a car coast along −z with its wheels rolling, from `distance` metres before the origin.
fn launch(world: &mut World, speed: f32, distance: f32) -> BodyId {
    let car = park(world, BodyDef::car().position([0.3, 0.0, distance + 1.5 * speed]));
    retune(world, car, |wheel| wheel.rolling_resistance = 0.0);
    for _ in 0..90 {
        let velocity = Vec3 { z: -speed, ..world.get(car).linear_velocity() };
        world.body_mut(car).unwrap().set_linear_velocity(velocity).unwrap();
        drive(world, car, Controls::default(), 1);
    }
    car
}

#[test]
fn sags_by_its_weight_over_its_stiffness_and_sleeps() {
    for (mass, stiffness) in [(MASS, 30_000.0), (MASS, 400_000.0), (5.0, 100.0), (40_000.0, 1e6)] {
        let mut world = earth();
        world.fix(road());
        let car = world.add(BodyDef::car().mass(mass));
        retune(&mut world, car, |wheel| wheel.stiffness = Some(stiffness));
        at_most("Time to sleep, s", time_to_sleep(&mut world, &[car]), 3.0);
        let sag = mass * GRAVITY / (4.0 * stiffness);
        at_most("Error in the sag, %", error(-world.get(car).position().y, sag), 1.0);
        for wheel in wheels(world.get(car)) {
            at_most("Error in the load, %", error(wheel.load, mass * GRAVITY / 4.0), 1.0);
            at_most(
                "Error in the hub's height, mm",
                1e3 * (wheel.pose.position.y as f32 - 0.35).abs(),
                0.5,
            );
            assert!(
                wheel.contact.is_some_and(|it| it.normal.y > 0.9999 && it.point.y.abs() < 1e-3)
            );
        }
    }
}

#[test]
fn its_hand_brake_holds_it_on_15_degrees() {
    for heading in [0.0, 50.0, 90.0, 180.0] {
        let (mut world, tilt) = (sleepless_earth(), degrees(Vec3::X, 15.0));
        world.add(
            BodyDef::fixed().rotation(tilt).collider(terrain(40, 1.0, |_, _| 0.0).friction(0.6)),
        );
        let car = park(&mut world, BodyDef::car().rotation(tilt * degrees(Vec3::Y, heading)));
        world.run(120);
        let start = world.get(car).position();
        world.run(600);
        at_most("Creep in 10 s, mm", 1e3 * world.get(car).position().distance(start), 1.0);
    }
}

#[test]
fn brakes_in_the_distance_that_friction_allows() {
    for (friction, anti_lock) in [(0.1, true), (0.4, true), (0.7, true), (0.4, false)] {
        let mut world = earth();
        world.fix(road().friction(friction));
        let car = launch(&mut world, 30.0, 0.0);
        retune(&mut world, car, |wheel| wheel.anti_lock = anti_lock);
        let start = world.get(car).position();
        drive(&mut world, car, Controls::default().brake(1.0), 1500);
        let exact = 900.0 / (2.0 * 1.6 * friction * GRAVITY);
        at_most(
            "Error in the distance, %",
            error(world.get(car).position().distance(start), exact),
            5.0,
        );
        assert!(world.get(car).is_asleep());
    }
}

#[test]
fn turns_slowly_on_the_circle_that_its_steering_gives() {
    for steering in [1.0, -0.5, 0.1] {
        let mut world = earth();
        world.fix(road());
        let car = launch(&mut world, 2.0, 0.0);
        drive(&mut world, car, Controls::new(0.0, steering), 120);
        let body = world.get(car);
        let radius = body.velocity_at(body.pose() * Vec3::new(0.0, 0.0, 1.35)).length()
            / -body.angular_velocity().y;
        at_most("Error in the radius, %", error(radius, 2.7 / libm::tanf(0.55 * steering)), 3.0);
    }
}

#[test]
fn corners_no_harder_than_friction_allows_and_stays_upright() {
    for (speed, steering, throttle) in
        [(15.0, 1.0, 1.0), (30.0, 0.1, 0.3), (30.0, -1.0, 0.0), (45.0, 0.3, 1.0)]
    {
        let mut world = earth();
        world.fix(road());
        let car = launch(&mut world, speed, 0.0);
        drive(&mut world, car, Controls::new(throttle, steering), 0);
        let track = world.watch(car, 240, |body| (body.linear_velocity(), body.rotation()));
        // Over a few ticks, since the body bounces on its springs as it leans in.
        let pull =
            track.windows(13).map(|it| (it[12].0 - it[0].0).reject_from(Vec3::Y).length() * 5.0);
        within("Sideways acceleration, μg", most(pull) / (GRIP * GRAVITY), 0.85..=1.05);
        at_most(
            "Lean, degrees",
            most(track.iter().map(|it| (it.1 * Vec3::Y).angle_to(Vec3::Y).to_degrees())),
            8.0,
        );
    }
}

#[test]
fn feels_no_seams_at_60_metres_a_second() {
    let field = solid(Shape::height_field(&[0.0; 9 * 401], [9, 401], [1.1, 1.0]).unwrap());
    let tiles = (-200..200).map(|z| block([8.0, 1.0, 1.0]).pose([0.0, -0.5, z as f32]));
    for colliders in [vec![terrain(200, 2.2, |_, _| 0.0)], vec![field], tiles.collect()] {
        let mut world = earth();
        colliders.into_iter().for_each(|collider| _ = world.fix(collider));
        let car = launch(&mut world, 60.0, 100.0);
        world.run(120);
        let loads = world.watch(car, 150, |body| {
            most(wheels(body).iter().map(|it| error(it.load, MASS * GRAVITY / 4.0)))
        });
        at_most("Change in a wheel's load, %", most(loads), 1.0);
    }
}

#[test]
fn climbs_a_kerb_as_a_round_wheel_does() {
    for speed in [2.0, 10.0] {
        let mut world = earth();
        world.fix(road());
        world.fix(block([10.0, 0.2, 100.0]).pose([0.0, 0.0, -50.0]));
        let car = launch(&mut world, speed, 3.0);
        let track = world.watch(car, 240, |body| {
            (wheels(body)[0].pose.position.rounded(), body.linear_velocity().y)
        });
        // A hub cannot rise faster than along the tangent with which the tyre meets the edge.
        let steepest = speed * DT * (0.35_f32 * 0.35 - 0.25 * 0.25).sqrt() / 0.25;
        let rises = || track.windows(2).map(|it| it[1].0.y - it[0].0.y);
        at_most("The hub's rise in a tick, of the tangent's", most(rises()) / steepest, 1.0);
        at_most("The same, of the kerb's height", most(rises()) / 0.1, 0.99);
        at_most(
            "The hub's overshoot, mm",
            1e3 * (most(track.iter().map(|it| it.0.y)) - 0.45),
            15.0,
        );
        at_most("The body's upward speed, m/s", most(track.iter().map(|it| it.1)), 0.8);
        at_most("Error in the last height, mm", 1e3 * (track[239].0.y - 0.45).abs(), 1.0);
    }
}

#[test]
fn stays_parked_on_a_ferry() {
    for (linear, angular) in
        [(Vec3::new(8.0, 0.5, 3.0), Vec3::ZERO), (Vec3::X * 5.0, Vec3::Y * 0.2)]
    {
        let mut world = earth();
        let deck = block([40.0, 2.0, 40.0]).pose([0.0, -1.0, 0.0]);
        let ferry = world.add(BodyDef::kinematic().collider(deck));
        let car = park(&mut world, BodyDef::car().position([10.0, 0.0, 0.0]));
        world.run(60);
        assert!(world.get(car).is_asleep());
        let place = |world: &World| world.get(ferry).pose().inverse() * world.get(car).position();
        let berth = place(&world);
        let mut underway = berth;
        for tick in 1..=2400 {
            let share = least([tick as f32 / 300.0, 1.0]);
            world.body_mut(ferry).unwrap().set_linear_velocity(linear * share).unwrap();
            world.body_mut(ferry).unwrap().set_angular_velocity(angular * share).unwrap();
            world.step();
            underway = if tick == 600 { place(&world) } else { underway };
        }
        at_most("Shift from its berth, mm", 1e3 * place(&world).distance(berth), 10.0);
        at_most("Drift in 30 s, mm", 1e3 * place(&world).distance(underway), 10.0);
    }
}

#[test]
fn pushes_a_free_plank_back_and_keeps_the_momentum() {
    for mass in [50.0, 600.0, 10_000.0] {
        let mut world = earth();
        world.fix(road().friction(0.0));
        let mut deck = block([4.0, 0.2, 120.0]);
        deck.material.friction_combine = samestep::Combine::Minimum;
        let plank = world.add(body(deck, [0.0, 0.1, 0.0]).mass(mass));
        let car = park(&mut world, BodyDef::car().position([0.0, 0.2, 0.0]));
        drive(&mut world, car, Controls::new(0.5, 0.0), 60);
        let (forward, back) = (
            -MASS * world.get(car).linear_velocity().z,
            mass * world.get(plank).linear_velocity().z,
        );
        assert!(forward > 500.0, "{forward}");
        at_most("Momentum from nowhere, %", error(back, forward), 0.1);
    }
}

#[test]
fn bottoms_out_from_a_drop_and_nothing_passes_the_ground() {
    for (height, turn) in
        [(5.0, Quat::IDENTITY), (5.0, degrees([1.0, 0.0, 1.0], 12.0)), (60.0, Quat::IDENTITY)]
    {
        let mut world = earth();
        world.fix(terrain(40, 1.0, |_, _| 0.0));
        let car = world.add(BodyDef::car().position([0.0, height, 0.0]).rotation(turn));
        let track = world.watch(car, 600, wheels).concat();
        within("Compression, m", most(track.iter().map(|it| it.compression)), 0.29..=0.3);
        at_most(
            "A tyre's depth in the ground, mm",
            1e3 * (0.35 - least(track.iter().map(|it| it.pose.position.y as f32))),
            20.0,
        );
        assert!((world.get(car).rotation() * Vec3::Y).y > 0.999);
    }
}

#[test]
fn wakes_and_falls_when_its_ground_goes() {
    let mut world = earth();
    let bridge = world.fix(slab());
    let car = park(&mut world, BodyDef::car());
    world.run(60);
    let (mut loaded, checkpoint) = (World::load(&world.save()).unwrap(), world.checkpoint());
    assert!(world.get(car).is_asleep());
    let fall = |world: &mut World| {
        world.remove_body(bridge).unwrap();
        world.run(60);
        assert!(world.get(car).position().y < -4.0);
        world.checksum()
    };
    let first = fall(&mut world);
    world.restore(checkpoint).unwrap();
    assert_eq!([fall(&mut world), fall(&mut loaded)], [first; 2]);
}

#[test]
fn a_tank_turns_on_the_spot_and_a_bicycle_drives() {
    let mut world = earth();
    world.fix(road());
    let track =
        |i: i32| Wheel::new([[-1.5, 1.5][i as usize % 2], -0.6, 0.4 * (i / 2 - 2) as f32], 0.3);
    let tank = park(
        &mut world,
        (0..10)
            .map(track)
            .fold(body(block([3.0, 1.0, 4.0]), [0.0, 0.9, 0.0]).mass(2e4), BodyDef::wheel),
    );
    let frame = body(block([0.2, 0.5, 1.0]), [20.0, 0.9, 0.0])
        .mass(90.0)
        .locks(Locks::new([false; 3], [false, false, true]));
    let bicycle = [-0.6, 0.6]
        .map(|z| Wheel::new(Pose::from([0.0, -0.6, z]), 0.3))
        .into_iter()
        .fold(frame, BodyDef::wheel);
    let bicycle = park(&mut world, bicycle);
    for wheel in 0..10 {
        let throttle = if wheel % 2 == 0 { 1.0 } else { -1.0 };
        world
            .vehicle_mut(tank)
            .unwrap()
            .set_wheel_controls(wheel, Controls::new(throttle, 0.0))
            .unwrap();
    }
    drive(&mut world, bicycle, Controls::new(0.4, 0.0), 120);
    assert!(
        world.get(tank).angular_velocity().y < -1.0
            && world.get(tank).linear_velocity().length() < 0.05
    );
    // Less the rolling resistance, and what spins the wheels up.
    let exact = 2.0 * (0.4 * 5.0 - 0.015 * GRAVITY) / 1.04;
    at_most(
        "Error in the bicycle's speed, %",
        error(world.vehicle(bicycle).unwrap().speed(), exact),
        1.0,
    );
}

#[test]
fn refuses_bad_input_and_changes_nothing() {
    let mut world = earth();
    let (floor, car) = (world.fix(road()), world.add(BodyDef::car()));
    let (before, wheel) = (world.checksum(), Wheel::new(Vec3::ZERO, 0.3));
    assert_eq!(world.vehicle(floor).unwrap_err(), Error::NotAVehicle(floor));
    for (wheel, cause) in [
        (Wheel::new(Vec3::ZERO, 0.0), "wheel radius"),
        (wheel.steered(30.0), "steering angle in radians"),
        (wheel.suspension(0.2, f32::NAN, 0.0), "stiffness"),
    ] {
        let message = world.add_body(BodyDef::car().wheel(wheel)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(world.body_mut(car).unwrap().set_wheels([wheel; 256]).is_err());
    let mut vehicle = world.vehicle_mut(car).unwrap();
    assert!(vehicle.set_controls(Controls::new(1.0, 2.0)).is_err());
    assert!(vehicle.set_wheel_controls(4, Controls::new(1.0, 0.0)).is_err());
    assert_eq!(world.checksum(), before);
}

#[test]
fn brakes_nearly_as_hard_while_it_steers() {
    for (steering, anti_lock) in
        [0.0, 0.1, 0.3, 1.0].into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let mut world = earth();
        world.fix(road());
        let car = launch(&mut world, 20.0, 0.0);
        retune(&mut world, car, |wheel| wheel.anti_lock = anti_lock);
        drive(&mut world, car, Controls::new(0.0, steering).brake(1.0), 60);
        let slowed = 20.0 - world.get(car).linear_velocity().length();
        // Locked wheels only skid, however they point.
        at_most(
            "Error in the braking, %",
            error(slowed, GRIP * GRAVITY),
            if anti_lock { 20.0 } else { 2.0 },
        );
    }
}

/// The most that the centre of a car rises in two seconds.
fn highest_rise(world: &mut World, car: BodyId) -> f32 {
    let start = world.get(car).position().y;
    let rise = |_| {
        world.step();
        world.get(car).position().y - start
    };
    most((0..120).map(rise))
}

#[test]
fn is_not_thrown_by_a_kerb_higher_than_its_travel_or_by_a_ball() {
    for (speed, offset) in
        [10.0, 20.0, 30.0].into_iter().flat_map(|it| (0..6).map(move |k| (it, 0.07 * k as f32)))
    {
        let mut world = earth();
        world.fix(road());
        let car = launch(&mut world, speed, 5.0 + offset);
        let mut littered = World::load(&world.save()).unwrap();
        world.fix(block([20.0, 0.25, 200.0]).pose([0.0, 0.125, -100.0]));
        at_most("Rise over the kerb's top, m", highest_rise(&mut world, car) - 0.25, 0.15);
        littered.add(body(solid(Shape::sphere(0.11).unwrap()), [1.1, 0.11, 0.0]).mass(0.43));
        at_most("Rise over the ball, m", highest_rise(&mut littered, car), 0.01);
    }
}

#[test]
fn a_lift_that_rises_under_its_wheels_wakes_it() {
    let mut world = earth();
    world.fix(road());
    let car = park(&mut world, BodyDef::car());
    let lift = BodyDef::kinematic().position([0.0, -0.2, 0.0]).linear_velocity([0.0, 0.2, 0.0]);
    world.add(lift.collider(block([4.0, 0.2, 6.0])));
    world.run(20);
    assert!(world.get(car).is_asleep());
    at_most(
        "Error in its rise, %",
        error(highest_rise(&mut world, car), 0.2 * 140.0 / 60.0 - 0.1),
        3.0,
    );
}

#[test]
fn one_that_is_reset_stays_where_it_is_put() {
    let mut world = earth();
    world.fix(road());
    let car = launch(&mut world, 30.0, 5.0);
    world.vehicle_mut(car).unwrap().set_controls(Controls::new(1.0, 0.2)).unwrap();
    world.run(30);
    let mut body = world.body_mut(car).unwrap();
    body.set_pose([0.0, 0.0, 50.0]).unwrap();
    body.set_linear_velocity(Vec3::ZERO).unwrap();
    body.set_angular_velocity(Vec3::ZERO).unwrap();
    assert!(world.vehicle(car).unwrap().wheels().all(|it| it.load == 0.0 && it.contact.is_none()));
    world.vehicle_mut(car).unwrap().reset();
    world.run(120);
    at_most("Its way, m", (world.get(car).position().z - 50.0).abs(), 0.02);
}
