//! Kinematic bodies, by their `Transform` and by their velocity.

use super::*;

fn slab(app: &mut App) -> Entity {
    app.spawn((RigidBody::Kinematic, Collider::cuboid(4.0, 1.0, 4.0), at(0.0, -0.5, 0.0)))
}

fn slide(time: Res<Time>, mut all: Query<(&RigidBody, &mut Transform)>) {
    for (_, mut transform) in all.iter_mut().filter(|it| *it.0 == RigidBody::Kinematic) {
        transform.translation.x += time.delta_secs();
    }
}

#[test]
fn a_transform_that_moves_in_ticks_or_in_frames_carries_its_load() {
    for (fps, in_frames) in [(144, false), (15, true), (30, true), (60, true), (144, true)] {
        let mut app = app();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            1.000_001 / f64::from(fps),
        )));
        let lift = slab(&mut app);
        let load = app.spawn((RigidBody::Dynamic, Collider::default(), at(0.0, 0.5, 0.0)));
        _ = if in_frames {
            app.add_systems(Update, slide)
        } else {
            app.add_systems(FixedUpdate, slide)
        };
        app.ticks(3 * fps);
        // Friction takes 0.085 m to bring the load up to speed.
        let [lift, load] = [lift, load].map(|it| app.position(it).x);
        assert!((lift - 3.0).abs() < 0.08, "{lift} at {fps} fps");
        assert!((lift - load).abs() < 0.12, "{lift} and {load} at {fps} fps");
    }
}

#[test]
fn one_move_between_ticks_ends_exactly_there() {
    for fps in [22, 144] {
        let mut app = app();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / fps));
        let body = slab(&mut app);
        app.ticks(4);
        app.edit(body).insert(at(0.5, 0.25, 0.0));
        for _ in 0..20 {
            app.update();
            assert_near(app.get::<Transform>(body).translation, [0.5, 0.25, 0.0], 1e-6);
        }
        assert_near(app.position(body), [0.5, 0.25, 0.0], 1e-6);
        assert_eq!(app.get::<LinearVelocity>(body).0, Vec3::ZERO);
    }
}

#[test]
fn a_body_that_is_turned_in_each_tick_keeps_its_velocity() {
    let mut app = app();
    let body = slab(&mut app);
    app.add_systems(FixedUpdate, |mut it: Single<&mut Transform>| it.rotate_y(0.01));
    app.ticks(30);
    app.edit(body).insert(LinearVelocity(Vec3::X));
    app.ticks(60);
    assert_near(app.position(body), [1.0, -0.5, 0.0], 1e-4);
    assert_eq!(app.get::<AngularVelocity>(body).0, Vec3::ZERO);
}

#[test]
fn a_respawn_hits_nothing_on_its_way() {
    for speed in [0.0, 1.0] {
        let mut app = app();
        let body = slab(&mut app);
        let bystander = app.spawn((ball(-10.0, -0.5, 0.0), GravityScale(0.0)));
        app.edit(body).insert(LinearVelocity(Vec3::X * speed));
        app.update();
        app.edit(body).insert(at(-20.0, -0.5, 0.0));
        app.ticks(60);
        assert_near(app.position(body), [speed - 20.0, -0.5, 0.0], 1e-4);
        assert_near(app.position(bystander), [-10.0, -0.5, 0.0], 0.0);
    }
}

#[test]
fn the_limbs_of_a_crane_follow_each_other() {
    #[derive(Component)]
    struct Motion(Vec3, f32);
    let animate = |time: Res<Time>, mut all: Query<(&Motion, &mut Transform)>| {
        for (Motion(velocity, spin), mut transform) in &mut all {
            transform.translation += *velocity * time.delta_secs();
            transform.rotate_y(spin * time.delta_secs());
        }
    };
    let limb = |place| (RigidBody::Kinematic, Collider::default(), place);
    for (fps, in_frames) in [(22, false), (144, false), (22, true), (144, true)] {
        for is_root_a_body in [false, true] {
            let mut app = app();
            let frame = Duration::from_secs_f64(1.000_001 / f64::from(fps));
            app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
            let root = app.spawn((at(0.0, 0.0, 0.0), Motion(Vec3::X, 0.0)));
            if is_root_a_body {
                app.edit(root).insert(RigidBody::Kinematic);
            }
            let mast = app.spawn((limb(at(0.0, 2.0, 0.0)), ChildOf(root)));
            let jib = (limb(at(0.0, 2.0, 0.0)), Motion(Vec3::ZERO, std::f32::consts::FRAC_PI_2));
            let jib = app.spawn((jib, ChildOf(mast)));
            let hook = app.spawn((limb(at(3.0, 0.0, 0.0)), ChildOf(jib)));
            _ = if in_frames {
                app.add_systems(Update, animate)
            } else {
                app.add_systems(FixedUpdate, animate)
            };
            for _ in 0..fps {
                app.update();
                assert_near(app.get::<Transform>(hook).translation, [3.0, 0.0, 0.0], 1e-3);
            }
            app.edit(root).remove::<Motion>();
            app.edit(jib).remove::<Motion>();
            app.ticks(fps / 4);
            assert_near(app.position(hook), [1.0, 4.0, -3.0], 1e-3);
        }
    }
}

#[test]
fn a_seat_on_a_carousel_does_not_creep() {
    let mut app = app();
    // As after an hour of `rotate_y`.
    let worn = Quat::from_xyzw(0.0, 0.6, 0.0, 0.799);
    let carousel = app.spawn(at(300.0, 20.0, -170.0).with_rotation(worn));
    let seat = app.spawn((RigidBody::Kinematic, at(3.0, 2.0, 0.0), ChildOf(carousel)));
    app.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>| {
        all.get_mut(carousel).unwrap().rotate_y(0.01);
    });
    app.ticks(100);
    app.insert_resource(PhysicsPaused(true)).update();
    assert_near(app.get::<Transform>(seat).translation, [3.0, 2.0, 0.0], 0.0);
}
