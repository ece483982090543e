//! Bodies that are switched off, and pairs that are ignored.

use samestep::*;

/// A floor, and two cubes asleep on it, one on the other.
fn stack() -> (World, [BodyId; 2]) {
    let mut world = World::new(Settings::default()).unwrap();
    world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
    let cube =
        |y| BodyDef::dynamic().position([0.0, y, 0.0]).collider(Shape::cuboid([0.5; 3]).unwrap());
    let ids = [0.5, 1.5].map(|y| world.add_body(cube(y)).unwrap());
    assert!((height_after(&mut world, ids[1], 60) - 1.5).abs() < 0.01);
    assert!(world.body(ids[1]).unwrap().is_asleep());
    (world, ids)
}

fn height_after(world: &mut World, id: BodyId, ticks: u32) -> f32 {
    (0..ticks).for_each(|_| world.step());
    world.body(id).unwrap().position().y
}

#[test]
fn a_body_that_is_off_bears_nothing_and_comes_back_as_it_was_left() {
    let (mut world, [low, high]) = stack();
    world.body_mut(low).unwrap().set_enabled(false);
    world.step();
    assert_eq!(
        world.events().iter().filter(|it| matches!(it, Event::ContactEnded { .. })).count(),
        2
    );
    assert!((height_after(&mut world, high, 90) - 0.5).abs() < 0.01);

    let mut body = world.body_mut(low).unwrap();
    body.set_position([5.0, 9.0, 0.0]).unwrap();
    body.set_linear_velocity([6.0, 0.0, 0.0]).unwrap();
    body.apply_impulse([0.0, 0.0, 1e4]).unwrap();
    assert_eq!(height_after(&mut world, low, 10), 9.0);
    assert_eq!(world.counters().awake_bodies, 0);
    assert!(world.overlap_point([5.0, 9.0, 0.0], QueryFilter::ALL).unwrap().is_empty());

    let mut world = World::load(&world.save()).unwrap();
    let mut body = world.body_mut(low).unwrap();
    assert!(!body.get().is_enabled() && !body.get().is_out_of_bounds());
    body.set_enabled(true);
    height_after(&mut world, low, 30);
    assert!(world.body(low).unwrap().position().distance(Vec3::new(8.0, 7.77, 0.0)) < 0.01);
}

#[test]
fn a_joint_holds_only_while_both_its_bodies_are_on() {
    let (mut world, _) = stack();
    let ball = BodyDef::dynamic().position([5.0, 50.0, 0.0]).collider(Shape::sphere(0.1).unwrap());
    let hook = world.add_body(BodyDef::fixed().position([5.0, 50.0, 0.0]).enabled(false)).unwrap();
    let ball = world.add_body(ball).unwrap();
    world.add_joint(JointDef::ball(Some(hook), Pose::IDENTITY, ball, Pose::IDENTITY)).unwrap();
    assert!(height_after(&mut world, ball, 10) < 49.9);
    world.body_mut(hook).unwrap().set_enabled(true);
    assert!((height_after(&mut world, ball, 30) - 50.0).abs() < 0.01);
}

#[test]
fn an_ignored_pair_passes_through_until_it_is_heeded_or_rolled_back() {
    let (mut world, [low, high]) = stack();
    let checkpoint = world.checkpoint();
    world.ignore_pair(high, low, true).unwrap();
    assert!(world.is_pair_ignored(low, high).unwrap());
    assert!((height_after(&mut world, high, 90) - 0.5).abs() < 0.01);

    // The least height that it reaches.
    let shoot = |world: &mut World| {
        world.body_mut(high).unwrap().set_position([0.0, 5.0, 0.0]).unwrap();
        world.body_mut(high).unwrap().set_linear_velocity([0.0, -200.0, 0.0]).unwrap();
        (0..20).map(|_| height_after(world, high, 1)).fold(5.0, scalar::min)
    };
    assert!(shoot(&mut World::load(&world.save()).unwrap()) < 0.6);
    world.ignore_pair(low, high, false).unwrap();
    assert!(shoot(&mut world) > 1.4);
    world.ignore_pair(low, high, true).unwrap();
    world.restore(checkpoint).unwrap();
    assert!(shoot(&mut world) > 1.4);
    assert!(world.ignore_pair(low, low, true).is_err());
}

#[test]
fn a_character_and_a_wheel_heed_an_ignored_pair() {
    let (mut world, [low, high]) = stack();
    let deck = BodyDef::fixed()
        .position([20.0, 0.0, 0.0])
        .collider(Shape::cuboid([5.0, 0.2, 5.0]).unwrap());
    let deck = world.add_body(deck).unwrap();
    let car = world.add_body(BodyDef::car().position([20.0, 0.2, 0.0])).unwrap();
    let walker = world
        .add_body(BodyDef::character(Shape::capsule(0.3, 1.2).unwrap()).position([-2.0, 0.0, 0.0]))
        .unwrap();
    [(walker, low), (high, walker), (deck, car)]
        .into_iter()
        .for_each(|(a, b)| world.ignore_pair(a, b, true).unwrap());
    world.character_mut(walker).unwrap().set_wanted_velocity([2.0, 0.0, 0.0]).unwrap();
    assert!(height_after(&mut world, car, 120) < 0.0);
    assert!((world.body(walker).unwrap().position().x - 2.0).abs() < 0.01);
}
