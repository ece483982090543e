//! Crouching, sensors, the queries beneath a character, and bad input.

use samestep::{BodyKind, Error, Gait};

use super::*;

#[test]
fn cannot_stand_up_under_a_low_ceiling() {
    for_all(&MAKES, |figure, speed, make| {
        let mut world = earth();
        make.tiles(&mut world, Vec3::ZERO);
        make.tiles(
            &mut world,
            Pose::new([22.0, 1.2 + 0.049 * speed, 0.0], degrees(Vec3::Z, 180.0)),
        );
        let id = stand(&mut world, figure.at(Vec3::ZERO));
        assert_eq!(world.character_mut(id).unwrap().set_shape(figure.shape(1.0)), Ok(true));
        let track = walk(&mut world, id, Vec3::X * speed, ticks_for(4.0, speed));
        let before = world.checksum();
        assert_eq!(world.character_mut(id).unwrap().set_shape(figure.shape(1.8)), Ok(false));
        assert_eq!(world.checksum(), before);
        walk(&mut world, id, Vec3::X * -speed, ticks_for(4.0, speed));
        assert_eq!(world.character_mut(id).unwrap().set_shape(figure.shape(1.8)), Ok(true));
        [("Error in its crawl, mm", 1e3 * track[track.len() - 1].0.distance(Vec3::X * 4.0), 5.0)]
    });
}

#[test]
fn is_seen_by_sensors_in_the_tick_that_it_passes_them_and_by_rays() {
    for speed in [1.0, 12.0, 200.0] {
        let mut world = earth();
        world.fix(slab());
        world.fix(block([0.02, 4.0, 4.0]).pose([2.0, 0.0, 0.0]).sensor(true));
        let id = stand(&mut world, Figure::Capsule.at(Vec3::ZERO));
        let mut seen = Vec::new();
        while world.get(id).position().x < 4.0 {
            let x = walk(&mut world, id, Vec3::X * speed, 1)[0].0.x;
            seen.extend(world.events().iter().filter_map(|event| match event {
                Event::SensorEntered { .. } => Some(x - 1.69),
                Event::SensorLeft { .. } => Some(x - 2.31),
                _ => None,
            }));
        }
        assert!(
            seen.len() == 2 && seen.iter().all(|late| (0.0..=speed * DT).contains(late)),
            "{seen:?}"
        );
        let hit = world.cast_ray([-5.0, 1.0, 0.0], Vec3::X, 100.0, QueryFilter::SOLID).unwrap();
        assert_eq!(hit.map(|hit| hit.collider.body), Some(id));
    }
}

#[test]
fn climbs_a_ladder_without_gravity_and_is_carried_by_a_conveyor() {
    let mut world = earth();
    world.fix(slab().surface_velocity([2.0, 0.0, 0.0]));
    let id = stand(&mut world, Figure::Capsule.at(Vec3::ZERO));
    let ride = walk(&mut world, id, Vec3::ZERO, 61);
    at_most("Error in the ride, %", error(ride[60].0.x - ride[0].0.x, 2.0), 0.5);
    world.body_mut(id).unwrap().set_gait(Some(Gait::default().gravity(0.0))).unwrap();
    let climb = walk(&mut world, id, Vec3::Y * 3.0, 60);
    at_most("Error in the climb, %", error(climb[59].0.y, 3.0), 0.5);
    let descent = walk(&mut world, id, Vec3::Y * -3.0, 90);
    assert!(descent[89].1 && descent[89].0.y.abs() < 1e-3);
}

#[test]
fn the_walk_query_goes_where_a_character_does() {
    let mut world = earth();
    world.fix(slab());
    let step = world.fix(block([2.0, 0.4, 9.0]).pose([2.0, 0.0, 0.0]));
    let wall = world.fix(block([9.0, 9.0, 1.0]).pose([0.0, 0.0, 1.3]));
    let (shape, start, motion) = (Figure::Capsule.shape(1.8), [0.0, 0.9, 0.0], [2.0, -0.01, 1.0]);
    let walked =
        world.walk_shape(&shape, start, motion, Gait::default(), QueryFilter::SOLID).unwrap();
    at_most("Error, mm", 1e3 * walked.travel.distance(Vec3::new(2.0, 0.2, 0.5)), 1.0);
    assert!(walked.hits.iter().any(|hit| hit.collider.body == wall && hit.normal.z < -0.999));
    assert!(walked.ground.is_some_and(|hit| hit.collider.body == step && hit.normal.y > 0.999));

    let slid = world
        .slide_shape(&Figure::Box.shape(1.8), [0.0, 0.85, 0.0], motion, QueryFilter::SOLID)
        .unwrap();
    at_most("Error, mm", 1e3 * slid.travel.distance(Vec3::new(0.7, 0.05, 0.5)), 1.0);
}

#[test]
fn refuses_bad_input_and_changes_nothing() {
    let mut world = earth();
    let (floor, id) = (world.fix(slab()), world.add(Figure::Capsule.at(Vec3::ZERO)));
    let before = world.checksum();
    assert_eq!(world.character(floor).unwrap_err(), Error::NotACharacter(floor));
    let good = || Figure::Box.at(Vec3::ZERO);
    for (def, cause) in [
        (good().gait(Gait::default().max_slope(45.0)), "slope limit in radians"),
        (good().gait(Gait::default().step_height(f32::NAN)), "step height"),
        (good().collider(ball(1.0)), "solid colliders"),
        (good().mass(0.0), "mass"),
        (BodyDef::character(Shape::plane()), "shape"),
        (BodyDef::dynamic().gait(Gait::default()), "solid colliders"),
    ] {
        let message = world.add_body(def).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(world.body_mut(id).unwrap().set_kind(BodyKind::Fixed).is_err());
    let mut character = world.character_mut(id).unwrap();
    assert!(character.set_wanted_velocity([f32::NAN; 3]).is_err() && character.jump(-1.0).is_err());
    assert!(character.set_up(Vec3::ZERO).is_err() && character.set_shape(Shape::plane()).is_err());
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_teleport_leaves_its_ground_behind() {
    for figure in FIGURES {
        let mut world = earth();
        Make::Boxes.tiles(&mut world, Vec3::ZERO);
        let id = stand(&mut world, figure.at(Vec3::ZERO));
        let ferry = BodyDef::kinematic().position([0.0, 9.5, 0.0]).linear_velocity(Vec3::X * 10.0);
        let ferry = world.add(ferry.collider(block([20.0, 1.0, 20.0])));
        world.body_mut(id).unwrap().set_rotation(degrees(Vec3::Y, 90.0)).unwrap();
        assert!(world.character(id).unwrap().ground().is_some());
        world.body_mut(id).unwrap().set_position([0.0, 10.0, 0.0]).unwrap();
        assert_eq!(world.character(id).unwrap().ground(), None);
        world.run(120);
        let slip = world.get(ferry).position().x - world.get(id).position().x;
        assert!(slip.abs() < 0.17, "{figure:?} slips by {slip} m, more than a tick's travel");
    }
}
