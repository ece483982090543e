//! Collision and sensor events.

use super::*;

fn listening() -> (App, Entity) {
    let (mut app, floor) = app_with_floor();
    app.log::<CollisionStart>().log::<CollisionEnd>().log::<SensorEntered>().log::<SensorLeft>();
    (app, floor)
}

fn starts_and_ends(app: &mut App) -> (usize, usize) {
    (app.take::<CollisionStart>().len(), app.take::<CollisionEnd>().len())
}

#[test]
fn a_landing_is_reported_to_those_who_ask() {
    let (mut app, floor) = listening();
    app.spawn(ball(5.0, 1.0, 0.0));
    let ball = app.spawn((
        ball(0.0, 0.6, 0.0),
        Mass(2.0),
        LinearVelocity(Vec3::NEG_Y * 10.0),
        CollisionEventsEnabled,
    ));
    app.edit(ball).observe(move |on: On<CollisionStart>, mut commands: Commands| {
        assert_eq!((on.collider1, on.collider2), (ball, floor));
        assert_near(on.normal, [0.0, -1.0, 0.0], 1e-5);
        commands.entity(ball).insert(Name::new("landed"));
    });
    app.ticks(60);
    let [start] = app.take::<CollisionStart>()[..] else { panic!("not one start") };
    assert_near(start.point, [0.0; 3], 0.01);
    assert!((start.impulse - 2.0 * (10.0 + 9.81 / 60.0)).abs() < 0.3, "{start:?}");
    assert_eq!(app.get::<Name>(ball).as_str(), "landed");
    assert_eq!(app.physics(move |it| it.colliding_with(ball)), [floor]);

    app.edit(ball).despawn();
    app.update();
    let [end] = app.take::<CollisionEnd>()[..] else { panic!("not one end") };
    assert_eq!((end.collider1, end.collider2), (start.collider1, start.collider2));
}

#[test]
fn an_entity_with_several_shapes_touches_once() {
    let (mut app, _) = listening();
    let dumbbell = Collider::compound([Vec3::X, Vec3::NEG_X].map(|it| (it, Collider::sphere(0.5))));
    let body = app.spawn((RigidBody::Dynamic, dumbbell, at(0.0, 0.6, 0.0), CollisionEventsEnabled));
    app.ticks(30);
    assert_eq!(starts_and_ends(&mut app), (1, 0));
    app.edit(body).insert(at(0.0, 5.0, 0.0));
    app.ticks(2);
    assert_eq!(starts_and_ends(&mut app), (0, 1));
}

#[test]
fn a_collider_that_goes_ends_its_own_touch_and_no_siblings() {
    let (mut app, _) = listening();
    let body = app.spawn((RigidBody::Dynamic, at(0.0, 0.5, 0.0), CollisionEventsEnabled));
    let feet = [-2.0, 0.0, 2.0]
        .map(|x| app.spawn((ChildOf(body), Collider::cuboid(1.0, 1.0, 1.0), at(x, 0.0, 0.0))));
    app.ticks(10);
    assert_eq!(starts_and_ends(&mut app), (3, 0));
    app.edit(feet[0]).despawn();
    app.ticks(10);
    let [end] = app.take::<CollisionEnd>()[..] else { panic!("not one end") };
    assert!([(end.collider1, end.body1), (end.collider2, end.body2)].contains(&(feet[0], body)));
    assert_eq!(starts_and_ends(&mut app), (0, 0));
}

#[test]
fn a_sensor_reports_what_stays_and_what_shoots_through() {
    let (mut app, _) = listening();
    let sensor = app.spawn((Sensor, Collider::cuboid(0.1, 4.0, 4.0)));
    let guest = app.spawn(ball(0.0, 0.5, 1.0));
    let bullet = app.spawn((ball(-7.0, 1.0, -1.0), LinearVelocity(Vec3::X * 300.0)));
    app.ticks(5);
    let entered =
        Vec::from_iter(app.take::<SensorEntered>().iter().map(|it| (it.sensor, it.visitor)));
    assert_eq!(entered, [(sensor, guest), (sensor, bullet)]);
    assert_eq!(Vec::from_iter(app.take::<SensorLeft>().iter().map(|it| it.body)), [bullet]);
    assert_eq!(app.physics(move |it| it.colliding_with(sensor)), [guest]);
}

#[test]
fn a_body_that_leaves_the_world_is_reported() {
    let mut app = app();
    app.log::<OutOfBounds>();
    let ball = app.spawn((ball(0.0, -9_999.0, 0.0), LinearVelocity(Vec3::NEG_Y * 100.0)));
    app.ticks(3);
    assert_eq!(Vec::from_iter(app.take::<OutOfBounds>().iter().map(|it| it.body)), [ball]);
}
