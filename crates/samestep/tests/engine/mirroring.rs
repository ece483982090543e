//! What a game engine needs to keep its own objects in step with a world.

use samestep::*;

use crate::workbench::{close, run, weightless};

fn cube(y: f32) -> BodyDef {
    BodyDef::dynamic().mass(2.0).position([0.0, y, 0.0]).collider(Shape::cuboid([0.5; 3]).unwrap())
}

fn awake(world: &World) -> Vec<BodyId> {
    world.awake_bodies().map(Body::id).collect()
}

#[test]
fn a_body_put_to_sleep_hangs_until_it_is_hit() {
    let mut world = World::new(Settings::default()).unwrap();
    let [low, high] = [0.0, 3.0].map(|y| world.add_body(cube(y)).unwrap());
    world.body_mut(low).unwrap().sleep();
    let mut copy = World::load(&world.save()).unwrap();
    run(&mut world, 20);
    assert_eq!((awake(&world), world.body(low).unwrap().position()), (vec![high], Vec3::ZERO));
    run(&mut world, 40);
    assert_eq!(awake(&world), [low, high]);
    run(&mut copy, 60);
    assert_eq!(copy.checksum(), world.checksum());
}

#[test]
fn a_stack_that_is_put_to_sleep_sleeps_as_one() {
    let mut world = World::new(Settings::default()).unwrap();
    world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
    let ids = [0.5, 1.5].map(|y| world.add_body(cube(y)).unwrap());
    run(&mut world, 20);
    ids.into_iter().for_each(|id| world.body_mut(id).unwrap().sleep());
    assert_eq!(awake(&world), ids);
    world.step();
    assert_eq!(awake(&world), []);
}

#[test]
fn a_steady_load_accelerates_a_body_and_lets_it_sleep() {
    let mut world = weightless();
    world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
    let id = world.add_body(cube(2.0)).unwrap();
    for tick in 1..=120 {
        world.body_mut(id).unwrap().apply_steady_load([0.0, -20.0, 0.0], Vec3::ZERO).unwrap();
        world.step();
        if tick == 6 {
            close(world.body(id).unwrap().linear_velocity().y, -1.0, 1e-5);
        }
    }
    assert_eq!((awake(&world), world.body(id).unwrap().pending_force()), (vec![], Vec3::ZERO));
}

#[test]
fn overlaps_and_targets_follow_a_restore() {
    let mut world = weightless();
    let visitor = world.add_body(cube(0.0)).unwrap();
    let zone = Collider::new(Shape::sphere(1.0).unwrap()).sensor(true);
    let sensor = world.add_body(BodyDef::kinematic().collider(zone)).unwrap();
    let read = |world: &World| {
        let [sensor, visitor] = [sensor, visitor].map(|id| world.body(id).unwrap());
        assert_eq!(sensor.overlaps(), visitor.overlaps());
        (sensor.overlaps(), sensor.pending_target())
    };
    world.step();
    let away = ExactPose::new([5.0, 0.0, 0.0], Quat::IDENTITY);
    world.body_mut(sensor).unwrap().drive_to(away).unwrap();
    let before = world.checkpoint();
    world.step();
    assert_eq!(read(&world), (vec![], None));
    world.restore(before).unwrap();
    let [sensor, visitor] = [sensor, visitor].map(|body| ColliderId { body, index: 0 });
    assert_eq!(read(&world), (vec![(sensor, visitor)], Some(away)));
}
