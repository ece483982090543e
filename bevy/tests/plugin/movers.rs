//! Joints, characters and vehicles.

use super::*;

#[test]
fn a_motor_turns_a_door_to_its_stop() {
    let mut app = app();
    let door = app.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 2.0, 0.1),
        Mass(10.0),
        at(0.5, 1.0, 0.0),
    ));
    let hinge = Joint::hinge(None, door).with_anchors(Vec3::Y, Vec3::X * -0.5).with_axis(Vec3::Y);
    let hinge = app.spawn(hinge.with_limit(Limit::angular(
        &[JointAxis::X],
        0.0,
        std::f32::consts::FRAC_PI_2,
    )));
    app.ticks(30);
    assert_near(app.position(door), [0.5, 1.0, 0.0], 1e-3);
    let motor = Drive::angular(JointAxis::X).velocity(3.0, 1e4).max_force(50.0);
    app.edit(hinge).get_mut::<Joint>().unwrap().drives.push(motor);
    app.ticks(90);
    assert_near(app.position(door), [0.0, 1.0, -0.5], 0.01);
    assert!(
        (app.physics(move |it| it.joint(hinge).unwrap().angle(JointAxis::X)) - 1.571).abs() < 0.01
    );
}

#[test]
fn a_joint_breaks_is_mended_and_goes_with_its_body() {
    let mut app = app();
    app.log::<JointBroke>();
    let hook = app.spawn((RigidBody::Static, at(0.0, 1.0, 0.0)));
    let weight = app.spawn((ball(0.0, 0.0, 0.0), Mass(1.0)));
    let rope = app.spawn(Joint::distance(hook, weight, 0.0, 1.0).with_break_force(50.0));
    let joints = |app: &mut App| app.physics(|it| it.world().joints().count());
    app.ticks(30);
    assert_near(app.position(weight), [0.0; 3], 0.01);

    app.edit(weight).insert(Mass(10.0));
    app.ticks(30);
    assert_eq!(Vec::from_iter(app.take::<JointBroke>().iter().map(|it| it.joint)), [rope]);
    assert!(app.edit(rope).contains::<JointDisabled>() && app.position(weight).y < -1.0);

    app.edit(weight).insert((Mass(1.0), Transform::default(), LinearVelocity::default()));
    app.edit(rope).remove::<JointDisabled>();
    app.ticks(30);
    assert_near(app.position(weight), [0.0; 3], 0.01);

    app.edit(hook).despawn();
    app.update();
    assert_eq!((joints(&mut app), app.take::<PhysicsError>()), (0, vec![]));
}

#[test]
fn a_character_climbs_a_step_and_jumps() {
    let (mut app, floor) = app_with_floor();
    let step = app.spawn((Collider::cuboid(4.0, 0.4, 4.0), at(4.0, 0.0, 0.0)));
    let feeler = (Collider::sphere(1.0), Sensor, at(-1.0, 0.0, 0.0));
    let player = app.spawn((
        Character::default(),
        Collider::capsule(0.3, 1.2),
        at(0.0, 0.9, 0.0),
        children![feeler],
    ));
    let ground = |app: &mut App| app.get::<Ground>(player).get().map(|it| it.entity);
    app.ticks(10);
    assert_eq!(ground(&mut app), Some(floor));

    app.edit(player).insert(WantedVelocity(Vec3::X * 4.0));
    app.ticks(60);
    assert_near(app.position(player), [4.0, 1.1, 0.0], 0.1);
    assert_eq!(ground(&mut app), Some(step));

    app.edit(player).insert(WantedVelocity(Vec3::ZERO));
    app.forces(player, |it| it.jump(4.905));
    app.ticks(30);
    assert!((app.position(player).y - (1.1 + 4.905 * 0.25)).abs() < 0.05);
    assert_eq!((ground(&mut app), app.take::<PhysicsError>()), (None, vec![]));
}

#[test]
fn a_car_drives_and_its_wheels_are_drawn() {
    let (mut app, _) = app_with_floor();
    let car = app.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.8, 0.6, 4.0),
        Mass(1200.0),
        at(0.0, 0.75, 0.0),
    ));
    let wheels = [(-0.8, -1.3), (0.8, -1.3), (-0.8, 1.3), (0.8, 1.3)].map(|(x, z)| {
        let wheel = Wheel::new(Vec3::new(x, -0.4, z), 0.35);
        app.spawn((ChildOf(car), if z < 0.0 { wheel.steered(0.5) } else { wheel }))
    });
    app.ticks(60);
    app.edit(car).insert(VehicleControls { throttle: 1.0, ..default() });
    app.ticks(60);
    assert_near(app.get::<LinearVelocity>(car).0, [0.0, 0.0, -4.6], 0.4);
    let hub = app.position(car).y + app.get::<Transform>(wheels[2]).translation.y;
    assert!((hub - 0.35).abs() < 0.05, "{hub}");

    app.edit(car).insert(VehicleControls { steering: 1.0, ..default() });
    app.ticks(30);
    let axle = |app: &mut App, wheel| app.get::<Transform>(wheel).rotation * Vec3::X;
    assert_near(axle(&mut app, wheels[0]), [0.878, 0.0, 0.479], 0.15);
    assert_near(axle(&mut app, wheels[2]), [1.0, 0.0, 0.0], 1e-3);
    assert!(app.position(car).x > 0.2);
}

#[test]
fn a_wheel_below_scaled_parents_is_drawn_where_it_rolls() {
    let mut app = app();
    let car = app.spawn((RigidBody::Dynamic, Collider::default(), GravityScale(0.0)));
    app.edit(car).insert(Transform::from_scale(Vec3::splat(2.0)));
    let axle = app.spawn((ChildOf(car), at(0.0, 0.0, 1.0).with_scale(Vec3::splat(0.25))));
    let wheel = app.spawn((ChildOf(axle), Wheel::new(Vec3::new(1.0, -1.0, 3.0), 0.35)));
    app.ticks(2);
    let [car, axle, wheel] = [car, axle, wheel].map(|it| app.get::<Transform>(it));
    assert_near((car * axle * wheel).translation, [1.0, -1.0, 3.0], 1e-5);
}

#[test]
fn a_body_below_a_wheel_is_shown_against_that_ticks_wheel() {
    let (mut app, _) = app_with_floor();
    let car = app.spawn((ball(0.0, 1.0, 0.0), LinearVelocity(Vec3::NEG_Z * 5.0)));
    let wheel = app.spawn((Wheel::new(Vec3::NEG_Y * 0.7, 0.35), ChildOf(car)));
    let marker = app.spawn((RigidBody::Kinematic, at(0.0, 2.0, 0.0), ChildOf(wheel)));
    let check = move |all: Query<&Transform>, physics: Physics| {
        let [car, wheel, local] = all.get_many([car, wheel, marker]).unwrap().map(|it| *it);
        let place = physics.body(marker).unwrap().position();
        assert_near((car * wheel * local).translation, place.to_array(), 1e-4);
    };
    app.add_systems(FixedLast, check).ticks(10);
}
