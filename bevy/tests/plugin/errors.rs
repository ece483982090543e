//! A bad value is an error that names its entity, and harms nothing else.

use super::*;

#[track_caller]
fn expect_error(app: &mut App, entity: Option<Entity>, words: &str) {
    app.ticks(3);
    let errors = app.take::<PhysicsError>();
    let [error] = &errors[..] else { panic!("not one error about {words}: {errors:?}") };
    assert!(error.entity == entity && error.message.contains(words), "{error:?}");
}

type Edit = fn(&mut EntityWorldMut);

const BAD: &[(&str, Edit)] = &[
    ("radius", |it| _ = it.insert(Collider::sphere(-1.0))),
    ("half extent", |it| _ = it.insert(Collider::cuboid(1.0, f32::NAN, 1.0))),
    ("hull", |it| _ = it.insert(Collider::convex_hull([]))),
    ("convex", |it| _ = it.insert(Collider::half_space(Vec3::Y))),
    ("rotation", |it| _ = it.insert(Collider::half_space(Vec3::ZERO))),
    ("index", |it| _ = it.insert(Collider::trimesh(Vec3::AXES, vec![[0, 1, 3]]))),
    ("sample count", |it| _ = it.insert(Collider::heightfield(vec![], [usize::MAX; 2], Vec2::ONE))),
    ("mesh", |it| _ = it.insert(Collider::convex_decomposition([], vec![]))),
    ("mass", |it| _ = it.insert(Mass(-1.0))),
    ("friction", |it| _ = it.insert(Friction::new(f32::NAN))),
    ("restitution", |it| _ = it.insert(Restitution::new(2.0))),
    ("damping", |it| _ = it.insert(LinearDamping(f32::INFINITY))),
    ("step height", |it| _ = it.insert(Character(Gait::default().step_height(-1.0)))),
    ("velocity", |it| _ = it.insert(LinearVelocity(Vec3::NAN))),
    ("position", |it| _ = it.insert(Transform::from_translation(Vec3::NAN))),
    ("rotation", |it| _ = it.insert(Transform::from_rotation(Quat::from_array([0.0; 4])))),
    ("radius", |it| it.get_mut::<Transform>().unwrap().scale = Vec3::ZERO),
    ("hull", |it| it.get_mut::<Transform>().unwrap().scale = Vec3::NAN),
];

#[test]
fn a_bad_body_is_reported_once_and_left_out() {
    let (mut app, _) = app_with_floor();
    for (words, spoil) in BAD {
        let ball = app.spawn(ball(0.0, 0.5, 0.0));
        spoil(&mut app.edit(ball));
        expect_error(&mut app, Some(ball), words);
        assert_eq!(app.physics(|it| it.world().bodies().count()), 1);
    }
}

#[test]
fn a_bad_edit_is_reported_once_and_the_body_stays_as_it_was() {
    let (mut app, _) = app_with_floor();
    for (words, spoil) in BAD {
        let ball = app.spawn(ball(0.0, 0.5, 0.0));
        app.update();
        spoil(&mut app.edit(ball));
        expect_error(&mut app, Some(ball), words);
        assert_near(app.position(ball), [0.0, 0.5, 0.0], 0.01);
        assert_near(app.get::<Transform>(ball).translation, [0.0, 0.5, 0.0], 0.01);
        app.edit(ball).despawn();
    }
}

#[test]
fn an_error_names_the_child_and_a_mended_body_appears() {
    let mut app = app();
    let body = app.spawn(ball(0.0, 0.0, 0.0));
    let child =
        app.spawn((ChildOf(body), Name::new("lid"), Collider::sphere(0.1), Friction::new(-1.0)));
    expect_error(&mut app, Some(child), "(\"lid\"): static friction is -1");
    app.edit(child).insert(Friction::new(1.0));
    app.update();
    assert_eq!(app.body(body, |it| it.colliders().len()), 2);
}

#[test]
fn bad_joints_pushes_controls_and_settings_are_reported() {
    let mut app = app();
    let (ball, nobody) = (app.spawn(ball(0.0, 0.0, 0.0)), app.spawn(()));
    for (joint, words) in [
        (Joint::fixed(nobody, ball), "no `RigidBody`"),
        (Joint::fixed(ball, ball), "another than its first"),
        (Joint::hinge(None, ball).with_axis(Vec3::ZERO), "rotation"),
    ] {
        let joint = app.spawn(joint);
        expect_error(&mut app, Some(joint), words);
    }
    app.forces(ball, |it| it.apply_force(Vec3::NAN));
    expect_error(&mut app, Some(ball), "force");
    app.forces(ball, |it| it.jump(1.0));
    expect_error(&mut app, Some(ball), "not a character");
    app.edit(ball).insert((Character::default(), WantedVelocity(Vec3::INFINITY)));
    expect_error(&mut app, Some(ball), "walking velocity");
    app.insert_resource(Gravity(Vec3::NAN));
    expect_error(&mut app, None, "gravity");
    app.insert_resource(Time::<Fixed>::from_hz(5000.0));
    expect_error(&mut app, None, "tick rate");
}

#[test]
fn a_cycle_of_parents_ends() {
    let mut app = app();
    let (a, b) = (app.spawn(ball(0.0, 0.0, 0.0)), app.spawn(Collider::sphere(1.0)));
    app.edit(a).insert(ChildOf(b));
    app.edit(b).insert(ChildOf(a));
    app.ticks(2);
    assert_eq!(app.body(a, |it| it.colliders().len()), 2);
}

#[test]
fn a_static_body_below_one_that_moves_is_reported() {
    let mut app = app();
    let parent = app.spawn(ball(0.0, 0.0, 0.0));
    let child = app.spawn((RigidBody::Static, Sensor, Collider::default(), ChildOf(parent)));
    app.ticks(3);
    let errors = app.take::<PhysicsError>();
    assert!(errors.len() == 1 && errors[0].entity == Some(child), "{errors:?}");

    app.edit(child).remove::<RigidBody>();
    app.update();
    assert_eq!(app.body(parent, |body| body.colliders().len()), 2);
}
