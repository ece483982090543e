//! Bodies and colliders, and edits to them.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use bevy::ecs::entity_disabling::Disabled;

use super::*;

const QUARTER_ABOUT_Z: Quat = Quat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2);

fn weightless() -> App {
    let mut app = app();
    app.insert_resource(Gravity(Vec3::ZERO));
    app
}

fn size(app: &mut App, body: Entity) -> Vec3 {
    app.body(body, |body| body.bounds().map(|[low, high]| (high - low).to_array()).unwrap().into())
}

#[test]
fn a_transform_moves_evenly_between_ticks() {
    let mut app = weightless();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 144));
    let ball = app.spawn((ball(0.0, 0.0, 0.0), LinearVelocity(Vec3::X * 6.0)));
    app.ticks(3);
    for frame in 4..100 {
        app.update();
        let one_tick_behind = 6.0 * (frame as f32 / 144.0 - 1.0 / 60.0);
        assert_near(app.get::<Transform>(ball).translation, [one_tick_behind, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn an_edit_between_ticks_waits_and_leaves_the_other_axes_alone() {
    let mut app = weightless();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 250));
    let ball = app.spawn((ball(0.0, 0.0, 0.0), LinearVelocity(Vec3::X * 6.0)));
    app.ticks(10);
    app.edit(ball).get_mut::<Transform>().unwrap().translation.y = 7.0;
    app.update();
    assert_eq!((app.get::<Transform>(ball).translation.y, app.position(ball).y), (7.0, 0.0));
    app.ticks(2);
    assert_near(app.position(ball), [0.3, 7.0, 0.0], 1e-6);
}

#[test]
fn the_tick_rate_is_bevys() {
    let mut app = app();
    app.insert_resource(Time::<Fixed>::default());
    let ball = app.spawn(ball(0.0, 0.0, 0.0));
    app.ticks(64);
    assert_near(app.get::<LinearVelocity>(ball).0, [0.0, -9.81, 0.0], 1e-3);
}

#[test]
fn forces_and_impulses_obey_newton() {
    let mut app = weightless();
    let ball = app.spawn((ball(0.0, 0.0, 0.0), Mass(2.0), AngularInertia(Vec3::splat(4.0))));
    app.forces(ball, |it| it.apply_impulse_at(Vec3::X * 6.0, Vec3::Y));
    app.forces(ball, |it| it.apply_force(Vec3::Z * 120.0));
    app.forces(ball, |it| it.apply_torque(Vec3::Z * 120.0));
    app.ticks(5);
    assert_near(app.get::<LinearVelocity>(ball).0, [3.0, 0.0, 1.0], 1e-5);
    assert_near(app.get::<AngularVelocity>(ball).0, [0.0, 0.0, -1.0], 1e-4);
}

#[test]
fn a_pause_holds_bodies_and_stores_no_force() {
    let mut app = weightless();
    let ball = app.spawn((ball(0.0, 0.0, 0.0), LinearVelocity(Vec3::X * 60.0)));
    app.update();
    app.insert_resource(PhysicsPaused(true));
    app.forces(ball, |it| it.apply_force(Vec3::Y * 1e4));
    app.ticks(5);
    assert_near(app.get::<Transform>(ball).translation, [1.0, 0.0, 0.0], 1e-5);
    app.insert_resource(PhysicsPaused(false)).update();
    assert_near(app.position(ball), [2.0, 0.0, 0.0], 1e-5);
}

#[test]
fn children_are_colliders_of_their_body_as_they_come_move_and_go() {
    let mut app = weightless();
    let body =
        app.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), ColliderDensity(1.0)));
    let arm = app.spawn((ChildOf(body), at(2.0, 0.0, 0.0).with_rotation(QUARTER_ABOUT_Z)));
    let hand = app.spawn((ChildOf(arm), Collider::cuboid(1.0, 1.0, 1.0), at(0.0, -2.0, 0.0)));
    let weigh = |app: &mut App, mass: f32, center: f32| {
        app.update();
        assert!((app.body(body, |it| it.mass()) - mass).abs() < 1e-4);
        assert_near(
            app.body(body, |it| it.center_of_mass().to_array().into()),
            [center, 0.0, 0.0],
            1e-5,
        );
    };
    weigh(&mut app, 2.0, 2.0);
    app.edit(arm).get_mut::<Transform>().unwrap().translation.x = 4.0;
    weigh(&mut app, 2.0, 3.0);
    app.edit(hand).insert(ColliderDensity(2.0));
    weigh(&mut app, 3.0, 4.0);
    app.edit(hand).insert(ColliderDisabled);
    weigh(&mut app, 1.0, 0.0);
    app.edit(hand).remove::<ColliderDisabled>();
    weigh(&mut app, 3.0, 4.0);
    app.edit(hand).insert(RigidBody::Dynamic);
    weigh(&mut app, 1.0, 0.0);
    assert_near(app.position(hand), [6.0, 0.0, 0.0], 1e-5);
    app.edit(hand).remove::<RigidBody>();
    weigh(&mut app, 3.0, 4.0);
    app.edit(arm).despawn();
    weigh(&mut app, 1.0, 0.0);
    assert_eq!(app.physics(|it| it.world().bodies().count()), 1);
    assert_eq!(app.take::<PhysicsError>(), []);
}

#[test]
fn shapes_follow_any_scale() {
    let mut app = weightless();
    let shapes = [
        (Collider::sphere(0.5), PI / 6.0),
        (Collider::capsule(0.25, 0.5), PI / 32.0 + PI / 48.0),
        (Collider::cylinder(0.5, 1.0), PI / 4.0),
        (Collider::cone(0.5, 1.0), PI / 12.0),
        (Collider::from(Cuboid::from_length(1.0)), 1.0),
        (Collider::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]), 1.0 / 6.0),
    ];
    for (shape, volume) in shapes {
        let body = app.spawn((RigidBody::Dynamic, shape.clone(), ColliderDensity(1.0)));
        for scale in [[2.0; 3], [2.0, 3.0, 2.0], [1.0, 2.0, 3.0], [-1.0, -2.0, 1.0]].map(Vec3::from)
        {
            app.edit(body).get_mut::<Transform>().unwrap().scale = scale;
            app.update();
            // A hull lies within the round shape that it stands for.
            let share = app.body(body, |it| it.mass()) / (volume * scale.element_product().abs());
            assert!((0.96..1.001).contains(&share), "{shape:?} at {scale}: {share}");
            assert_eq!(app.get::<Transform>(body).scale, scale);
        }
        app.edit(body).despawn();
    }
}

#[test]
fn a_turned_child_is_stretched_and_mirrored_along_its_parents_axes() {
    let mut app = weightless();
    let child = (Collider::cuboid(4.0, 1.0, 1.0), at(1.0, 0.0, 0.0).with_rotation(QUARTER_ABOUT_Z));
    let scale = Transform::from_scale(Vec3::new(-3.0, 2.0, 1.0));
    let body = app.spawn((RigidBody::Static, scale, children![child]));
    app.update();
    assert_near(size(&mut app, body), [3.0, 8.0, 1.0], 1e-4);
    assert_near(
        app.body(body, |it| it.colliders()[0].pose.position.to_array().into()),
        [-3.0, 0.0, 0.0],
        0.0,
    );
}

#[test]
fn a_body_under_a_parent_has_a_local_transform() {
    let mut app = weightless();
    let level =
        app.spawn(at(10.0, 0.0, 0.0).with_rotation(QUARTER_ABOUT_Z).with_scale(Vec3::splat(2.0)));
    let ball = app.spawn((ChildOf(level), ball(1.0, 0.0, 0.0), LinearVelocity(Vec3::Y * 2.0)));
    app.ticks(61);
    assert_near(app.position(ball), [10.0, 4.0 + 2.0 / 60.0, 0.0], 1e-4);
    assert_near(app.get::<Transform>(ball).translation, [2.0, 0.0, 0.0], 1e-4);
    assert_near(size(&mut app, ball), [2.0; 3], 1e-4);
}

#[test]
fn a_parent_that_is_moved_in_any_frame_takes_its_bodies_along() {
    let mut app = weightless();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 144));
    let level = app.spawn(Transform::default());
    let wall = app.spawn((ChildOf(level), Collider::sphere(1.0), at(0.0, 5.0, 0.0)));
    let lift = app.spawn((ChildOf(level), RigidBody::Kinematic, Collider::sphere(1.0)));
    for _ in 0..100 {
        app.edit(level).get_mut::<Transform>().unwrap().translation.x += 0.125;
        app.update();
    }
    app.ticks(6);
    assert_near(app.position(wall), [12.5, 5.0, 0.0], 1e-5);
    assert_near(app.position(lift), [12.5, 0.0, 0.0], 1e-5);
}

#[test]
fn a_body_under_a_body_does_not_follow_it() {
    let mut app = weightless();
    let parent = app.spawn((ball(0.0, 0.0, 0.0), LinearVelocity(Vec3::X)));
    let child = app.spawn((ChildOf(parent), ball(0.0, 3.0, 0.0)));
    app.ticks(61);
    assert_near(app.position(child), [0.0, 3.0, 0.0], 0.0);
    assert_near(app.get::<Transform>(child).translation, [-1.0, 3.0, 0.0], 1e-4);
}

#[test]
fn a_disabled_body_is_carried_by_its_parent_and_dropped_where_that_is() {
    let mut app = weightless();
    let porter = app.spawn((ball(0.0, 0.0, 0.0), LinearVelocity(Vec3::X)));
    let parcel = app.spawn(ball(0.0, 0.0, 5.0));
    app.update();
    app.edit(parcel).insert((ChildOf(porter), RigidBodyDisabled, at(0.0, 2.0, 0.0)));
    app.ticks(59);
    assert_eq!(app.get::<Transform>(parcel), at(0.0, 2.0, 0.0));
    app.edit(parcel).remove::<RigidBodyDisabled>().insert(LinearVelocity(Vec3::Z * 6.0));
    app.ticks(10);
    assert_near(app.position(parcel), [1.0, 2.0, 1.0], 1e-4);
}

#[test]
fn a_sleeper_is_shown_exactly_however_it_is_disturbed() {
    fn put_to_sleep_at_nine(body: In<Entity>, mut physics: PhysicsMut) {
        let mut body = physics.body(*body).unwrap();
        body.set_position([9.0, 0.5, 0.0]).unwrap();
        body.sleep();
    }
    let (mut app, _) = app_with_floor();
    let body = app.spawn((RigidBody::Dynamic, Collider::default(), at(0.0, 0.6, 0.0)));
    let disturbances: [fn(&mut App, Entity); 3] = [
        |app, _| {
            _ = app.spawn((ball(-1.5, 0.5, 0.0), LinearVelocity(Vec3::X * 4.0), LinearDamping(2.0)))
        },
        |app, body| _ = app.edit(body).insert(LinearVelocity(Vec3::Z)),
        |app, body| app.ecs().run_system_once_with(put_to_sleep_at_nine, body).unwrap(),
    ];
    app.ticks(60);
    for disturb in disturbances {
        let before = app.position(body);
        assert!(app.body(body, |it| it.is_asleep()));
        disturb(&mut app, body);
        app.ticks(200);
        assert_ne!(app.position(body), before);
        assert_eq!(app.get::<Transform>(body).translation, app.position(body));
        assert_eq!(app.get::<LinearVelocity>(body).0, Vec3::ZERO);
    }
}

#[test]
fn a_property_at_its_default_is_as_none() {
    let (mut bare, mut full) = (app(), app());
    bare.spawn(ball(0.0, 0.0, 0.0));
    full.spawn((
        ball(0.0, 0.0, 0.0),
        <(Friction, Restitution, CollisionLayers, ColliderDensity, RollingResistance)>::default(),
        <(GravityScale, LinearDamping, MaxLinearSpeed, SurfaceVelocity, LockedAxes)>::default(),
    ));
    bare.update();
    full.update();
    assert_eq!(bare.checksum(), full.checksum());
}

#[test]
fn a_body_changes_its_kind_and_shape_at_once() {
    let (mut app, _) = app_with_floor();
    let triangle = Collider::trimesh([Vec3::ZERO, Vec3::Z, Vec3::X], vec![[0, 1, 2]]);
    let body = app.spawn((RigidBody::Static, triangle, at(0.0, 3.0, 0.0)));
    app.ticks(2);
    app.edit(body).insert((ball(4.0, 3.0, 0.0), LinearVelocity(Vec3::Y)));
    app.update();
    assert_near(app.get::<LinearVelocity>(body).0, [0.0, 1.0 - 9.81 / 60.0, 0.0], 1e-4);
    app.ticks(120);
    assert_near(app.position(body), [4.0, 0.5, 0.0], 0.01);
    app.edit(body).insert((RigidBody::Static, at(0.0, 9.0, 0.0)));
    app.ticks(5);
    assert_near(app.position(body), [0.0, 9.0, 0.0], 0.0);
    assert_eq!(app.take::<PhysicsError>(), []);
}

#[test]
fn disabled_bodies_and_other_layers_meet_nothing() {
    let (mut app, floor) = app_with_floor();
    app.edit(floor).insert(CollisionLayers::new(0b01, 0b01));
    let ghost = app.spawn((ball(0.0, 1.0, 0.0), CollisionLayers::new(0b10, 0b11)));
    let off = app.spawn((ball(2.0, 2.0, 0.0), RigidBodyDisabled));
    let hidden = app.spawn((ball(4.0, 2.0, 0.0), Disabled));
    app.ticks(60);
    assert!(app.position(ghost).y < -3.0);
    assert_eq!([off, hidden].map(|it| app.position(it).y), [2.0; 2]);
    app.edit(off).remove::<RigidBodyDisabled>();
    app.edit(hidden).remove::<Disabled>();
    app.ticks(90);
    assert!([off, hidden].iter().all(|&it| (app.position(it).y - 0.5).abs() < 0.01));
}

#[test]
fn a_cloned_entity_is_a_body_of_its_own() {
    let mut app = weightless();
    let first = app.spawn(ball(0.0, 0.0, 0.0));
    app.update();
    let second = app.edit(first).clone_and_spawn();
    app.edit(second).insert(at(5.0, 0.0, 0.0));
    app.update();
    app.forces(second, |it| it.apply_force(Vec3::ZERO));
    assert_eq!([first, second].map(|it| app.position(it).x), [0.0, 5.0]);
}
