//! Each property of a body, against what it should do.

use samestep::*;

fn space() -> World {
    let mut settings = Settings::default();
    settings.gravity = Vec3::ZERO;
    World::new(settings).unwrap()
}

fn earth() -> World {
    let mut world = World::new(Settings::default()).unwrap();
    world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
    world
}

fn cube() -> Collider {
    Collider::new(Shape::cuboid([0.5; 3]).unwrap())
}

fn run(world: &mut World, ticks: u32) -> Vec<Event> {
    let tick = |_| {
        world.step();
        world.events().to_vec()
    };
    (0..ticks).flat_map(tick).collect()
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!((found - expected).length() <= tolerance, "{found} is not {expected}");
}

#[test]
fn mass_and_inertia_follow_from_the_colliders() {
    let mut world = space();
    let def =
        BodyDef::dynamic().collider(cube()).collider(cube().density(3000.0).pose([2.0, 0.0, 0.0]));
    let id = world.add_body(def.collider(cube().sensor(true).pose([0.0, 9.0, 0.0]))).unwrap();
    let body = world.body(id).unwrap();
    assert_eq!(body.mass(), 4000.0);
    assert_near(body.center_of_mass(), [1.5, 0.0, 0.0], 1e-6);
    let own = 4000.0 / 6.0;
    assert_near(body.inertia().0, [own, own + 3000.0, own + 3000.0], 0.01);

    world.body_mut(id).unwrap().set_mass(4.0).unwrap();
    assert_near(
        world.body(id).unwrap().inertia().0 * 1000.0,
        [own, own + 3000.0, own + 3000.0],
        0.01,
    );
}

#[test]
fn a_force_lasts_one_step_and_an_impulse_acts_at_once() {
    let mut world = space();
    let id = world.add_body(BodyDef::dynamic().mass(6.0).collider(cube())).unwrap();
    world.body_mut(id).unwrap().apply_force_at([360.0, 0.0, 0.0], [0.0, 0.5, 0.0]).unwrap();
    run(&mut world, 3);
    assert_near(world.body(id).unwrap().linear_velocity(), [1.0, 0.0, 0.0], 1e-5);
    assert_near(world.body(id).unwrap().angular_velocity(), [0.0, 0.0, -3.0], 1e-5);

    let mut body = world.body_mut(id).unwrap();
    body.apply_impulse([0.0, 12.0, 0.0]).unwrap();
    body.apply_angular_impulse([0.0, 0.0, 3.0]).unwrap();
    assert_near(body.get().linear_velocity(), [1.0, 2.0, 0.0], 1e-5);
    assert_near(body.get().angular_velocity(), Vec3::ZERO, 1e-5);
}

#[test]
fn damping_fades_speed_and_spin_exponentially() {
    let mut world = space();
    let def =
        BodyDef::dynamic().linear_velocity(Vec3::X).angular_velocity(Vec3::Y).damping(1.0, 2.0);
    let id = world.add_body(def.collider(cube())).unwrap();
    run(&mut world, 60);
    assert_near(world.body(id).unwrap().linear_velocity(), [0.3679, 0.0, 0.0], 0.002);
    assert_near(world.body(id).unwrap().angular_velocity(), [0.0, 0.1353, 0.0], 0.002);
}

#[test]
fn the_lower_speed_cap_holds() {
    let mut world = earth();
    let def = BodyDef::dynamic()
        .position([0.0, 900.0, 0.0])
        .angular_velocity([0.0, 50.0, 0.0])
        .collider(cube());
    let (own, plain) = (def.clone().max_speed(2.0).max_spin(3.0), def.position([9.0, 900.0, 0.0]));
    let (own, plain) = (world.add_body(own).unwrap(), world.add_body(plain).unwrap());
    let mut settings = *world.settings();
    assert_eq!(world.safe_speed(), Some(60.0));
    settings.max_speed = 5.0;
    world.set_settings(settings).unwrap();
    run(&mut world, 60);
    assert_near(world.body(own).unwrap().linear_velocity(), [0.0, -2.0, 0.0], 1e-5);
    assert_near(world.body(own).unwrap().angular_velocity(), [0.0, 3.0, 0.0], 1e-5);
    assert_near(world.body(plain).unwrap().linear_velocity(), [0.0, -5.0, 0.0], 1e-5);
}

#[test]
fn locked_axes_hold_through_a_collision() {
    let mut world = earth();
    let def = BodyDef::dynamic()
        .position([0.0, 2.0, 0.3])
        .rotation(Quat::from_axis_angle([1.0, 2.0, 3.0], 0.7));
    let def = def
        .linear_velocity([1.0, 0.0, 4.0])
        .locks(Locks::new([false, false, true], [true, true, false]));
    let id = world.add_body(def.collider(Shape::cuboid([0.6, 0.2, 0.3]).unwrap())).unwrap();
    let axis = world.body(id).unwrap().rotation().inverse() * Vec3::Z;
    run(&mut world, 240);
    let body = world.body(id).unwrap();
    assert_eq!(body.position().z, 0.3);
    assert_near(body.rotation() * axis, Vec3::Z, 1e-4);
    assert!(body.is_asleep() && body.position().y > 0.19);
}

#[test]
fn static_friction_holds_what_dynamic_friction_cannot_stop() {
    let speed_after = |shove: f32| {
        let mut world = earth();
        let mut settings = *world.settings();
        settings.gravity = Vec3::new(5.0, -10.0, 0.0);
        world.set_settings(settings).unwrap();
        let mut material = Material::default();
        (material.static_friction, material.dynamic_friction) = (0.55, 0.2);
        material.friction_combine = Combine::Minimum;
        let def = BodyDef::dynamic().position([0.0, 0.1, 0.0]).linear_velocity([shove, 0.0, 0.0]);
        let slab = Collider::new(Shape::cuboid([0.5, 0.1, 0.5]).unwrap()).material(material);
        let id = world.add_body(def.collider(slab)).unwrap();
        run(&mut world, 60);
        world.body(id).unwrap().linear_velocity()
    };
    assert_near(speed_after(0.0), Vec3::ZERO, 1e-4);
    assert_near(speed_after(1.0), [4.0, 0.0, 0.0], 0.02);
}

#[test]
fn a_combine_rule_of_higher_priority_wins_also_after_a_save() {
    let friction = |rule, priority| {
        let mut world = space();
        let mut settings = *world.settings();
        settings.gravity = Vec3::new(0.0, -10.0, 0.0);
        world.set_settings(settings).unwrap();
        let mut floor = Collider::new(Shape::plane()).friction(0.2);
        floor.material.friction_combine = Combine::Minimum;
        world.add_body(BodyDef::fixed().collider(floor)).unwrap();
        let mut slab = Collider::new(Shape::cuboid([0.5, 0.1, 0.5]).unwrap()).friction(0.8);
        (slab.material.friction_combine, slab.material.friction_priority) = (rule, priority);
        let def = BodyDef::dynamic().position([0.0, 0.1, 0.0]).linear_velocity([10.0, 0.0, 0.0]);
        let id = world.add_body(def).unwrap();
        world.body_mut(id).unwrap().set_colliders([slab]).unwrap();
        let mut world = World::load(&world.save()).unwrap();
        run(&mut world, 60);
        1.0 - 0.1 * world.body(id).unwrap().linear_velocity().x
    };
    let outcomes = [
        (Combine::Maximum, 0, 0.2),
        (Combine::Maximum, 15, 0.8),
        (Combine::GeometricMean, 1, 0.4),
        (Combine::Sum, 1, 1.0),
        (Combine::Unspecified, 1, 0.2),
    ];
    for (rule, priority, expected) in outcomes {
        assert!((friction(rule, priority) - expected).abs() < 0.01, "{rule:?} at {priority}");
    }
}

#[test]
fn a_landing_reports_its_point_normal_and_impulse_once() {
    let mut world = earth();
    let def =
        BodyDef::dynamic().mass(2.0).position([3.0, 1.0, 4.0]).linear_velocity([0.0, -20.0, 0.0]);
    let id = world.add_body(def.collider(cube())).unwrap();
    let events = run(&mut world, 60);
    let [Event::ContactBegan { b, point, normal, impulse, .. }, Event::Slept { body, .. }] =
        events[..]
    else {
        panic!("{events:?}");
    };
    assert_eq!((b.body, body), (id, id));
    assert_near(point, [3.0, 0.0, 4.0], 1e-3);
    assert_near(normal, Vec3::Y, 1e-6);
    assert!((impulse - 2.0 * (20.0 + 2.0 * 9.81 / 60.0)).abs() < 0.2, "{impulse}");
    let weight: f32 = world.contacts().iter().map(|contact| contact.impulse * 60.0).sum();
    assert!((weight - 2.0 * 9.81).abs() < 0.01, "{weight}");

    world.body_mut(id).unwrap().set_linear_velocity([0.0, 5.0, 0.0]).unwrap();
    let events = run(&mut world, 5);
    assert!(matches!(events[..], [Event::ContactEnded { .. }, Event::Woke { .. }]), "{events:?}");
}

#[test]
fn a_removal_ends_contacts_and_overlaps() {
    let mut world = earth();
    world.add_body(BodyDef::fixed().collider(cube().sensor(true))).unwrap();
    let id = world.add_body(BodyDef::dynamic().position([0.0, 0.5, 0.0]).collider(cube())).unwrap();
    run(&mut world, 60);
    world.remove_body(id).unwrap();
    let events = run(&mut world, 2);
    let [Event::ContactEnded { b, .. }, Event::SensorLeft { visitor, .. }] = events[..] else {
        panic!("{events:?}")
    };
    assert_eq!((b.body, visitor.body), (id, id));
}

#[test]
fn a_body_beyond_the_bounds_is_out_of_play_until_it_is_brought_back() {
    let mut world = space();
    let def = BodyDef::dynamic().linear_velocity([100.0, 0.0, 0.0]).collider(cube());
    let lost = world.add_body(def.clone().position([9999.0, 0.0, 0.0])).unwrap();
    let other = world.add_body(def).unwrap();
    let events = run(&mut world, 60);
    assert!(matches!(events[..], [Event::OutOfBounds { body, .. }] if body == lost), "{events:?}");
    assert!(world.body(lost).unwrap().is_out_of_bounds());
    assert_near(world.body(other).unwrap().position(), [100.0, 0.0, 0.0], 1e-3);

    world.body_mut(lost).unwrap().set_position([103.0, 0.0, 0.0]).unwrap();
    run(&mut world, 5);
    assert_near(world.body(lost).unwrap().linear_velocity(), [50.0, 0.0, 0.0], 0.05);
}

#[test]
fn rendering_sees_poses_between_ticks_but_not_across_a_teleport() {
    let mut world = space();
    let def = BodyDef::dynamic().linear_velocity([6.0, 0.0, 0.0]).angular_velocity([0.0, 6.0, 0.0]);
    let id = world.add_body(def.collider(cube())).unwrap();
    run(&mut world, 2);
    let pose = world.body(id).unwrap().interpolated_pose(0.25);
    assert_near(pose.position, [0.125, 0.0, 0.0], 1e-6);
    assert_near(pose.rotation.to_rotation_vector(), [0.0, 0.125, 0.0], 1e-6);
    world.body_mut(id).unwrap().set_position([7.0, 0.0, 0.0]).unwrap();
    assert_eq!(world.body(id).unwrap().interpolated_pose(0.25).position.x, 7.0);
}

#[test]
fn history_costs_nothing_for_sleepers() {
    let bytes = |sleepers: u32| {
        let mut world = earth();
        for index in 0..sleepers {
            let def = BodyDef::dynamic().position([2.0 * index as f32, 0.5, 5.0]);
            world.add_body(def.collider(cube())).unwrap();
        }
        world.add_body(BodyDef::dynamic().position([0.0, 50.0, 0.0]).collider(cube())).unwrap();
        run(&mut world, 60);
        assert_eq!(world.history_bytes(), 0);
        world.checkpoint();
        run(&mut world, 5);
        world.history_bytes()
    };
    assert_eq!(bytes(1), bytes(300));
}

#[test]
fn a_checkpoint_that_is_abandoned_or_foreign_is_refused() {
    let (mut world, mut other) = (earth(), earth());
    let (first, foreign) = (world.checkpoint(), other.checkpoint());
    world.step();
    let second = world.checkpoint();
    world.restore(first).unwrap();
    world.step();
    world.checkpoint();
    for checkpoint in [second, foreign] {
        assert!(matches!(world.restore(checkpoint), Err(Error::NoSuchCheckpoint { .. })));
    }
    assert_eq!(world.tick(), 1);
    world.forget_history();
    assert!(world.restore(first).is_err());
}

#[test]
fn a_table_lands_on_all_its_legs_at_once() {
    for (restitution, peak) in [(0.0, 0.5), (0.5, 0.5 + 0.0625 * 3.0)] {
        let mut world = earth();
        let leg = Collider::new(Shape::capsule(0.1, 0.8).unwrap()).restitution(restitution);
        let corners = [[1.0, 0.0, 0.5], [-1.0, 0.0, 0.5], [1.0, 0.0, -0.5], [-1.0, 0.0, -0.5]];
        let table = corners
            .into_iter()
            .fold(BodyDef::dynamic(), |def, at| def.collider(leg.clone().pose(at)));
        let id = world.add_body(table.position([0.0, 3.5, 0.0])).unwrap();
        run(&mut world, 59);
        let body = world.body(id).unwrap();
        assert_near(body.angular_velocity(), Vec3::ZERO, 0.01);
        assert_near(body.position(), [0.0, peak, 0.0], 0.005);
    }
}

#[test]
fn a_ball_stops_dead_in_a_groove() {
    let mut world = World::new(Settings::default()).unwrap();
    for slope in [0.5, -0.5] {
        let side = BodyDef::fixed().rotation(Quat::from_axis_angle(Vec3::Z, slope));
        world.add_body(side.collider(Shape::plane())).unwrap();
    }
    let ball = BodyDef::dynamic().position([0.0, 2.0, 0.0]).collider(Shape::sphere(0.5).unwrap());
    let id = world.add_body(ball).unwrap();
    run(&mut world, 36);
    assert_near(world.body(id).unwrap().linear_velocity(), Vec3::ZERO, 0.01);
}

#[test]
fn a_slow_slide_does_not_fall_asleep() {
    let mut world = earth();
    let mut material = Material::default();
    (material.static_friction, material.dynamic_friction) = (0.0, 0.0);
    material.friction_combine = Combine::Minimum;
    let def = BodyDef::dynamic().position([0.0, 0.5, 0.0]).linear_velocity([0.01, 0.0, 0.0]);
    let id = world.add_body(def.collider(cube().material(material))).unwrap();
    run(&mut world, 600);
    assert_near(world.body(id).unwrap().position(), [0.1, 0.5, 0.0], 1e-3);
}

#[test]
fn a_spawn_in_one_range_of_indices_renumbers_none_in_another() {
    let mut world = World::new(Settings::default()).unwrap();
    let mut spawn = |indices| world.add_body_in(indices, BodyDef::dynamic());
    let firsts: Vec<_> = (0..70).map(|_| spawn(60..130).unwrap()).collect();
    assert!(firsts.iter().map(|id| id.index()).eq(60..130));
    let other = spawn(130..200).unwrap();
    assert_eq!(other.index(), 130);
    for full in [60..130, 5..5, 0..u32::MAX] {
        assert!(spawn(full).unwrap_err().to_string().starts_with("the range of body indices is"));
    }
    world.remove_body(firsts[5]).unwrap();
    assert_eq!(world.add_body_in(60..130, BodyDef::dynamic()).unwrap().index(), 65);
    let joint = JointDef::ball(firsts[0], Vec3::ZERO, other, Vec3::ZERO);
    assert_eq!(world.add_joint_in(8..9, joint.clone()).unwrap().index(), 8);
    assert!(world.add_joint_in(8..9, joint).is_err());
}

#[test]
fn awake_bodies_come_in_id_order_and_leave_when_they_rest() {
    let mut world = earth();
    let mut add = |x| world.add_body(BodyDef::dynamic().position([x, 0.5, 0.0]).collider(cube()));
    let ids = [0.0, 3.0, 6.0].map(|x| add(x).unwrap());
    let awake = |world: &World| world.awake_bodies().map(Body::id).collect::<Vec<_>>();
    world.step();
    assert_eq!(awake(&world), ids);
    run(&mut world, 120);
    assert_eq!(awake(&world), []);
    for id in [ids[2], ids[0]] {
        world.body_mut(id).unwrap().wake();
    }
    assert_eq!(awake(&world), [ids[0], ids[2]]);
}
