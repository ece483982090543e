//! Platforms, crates and other characters.

use samestep::JointDef;

use super::*;

fn platform(world: &mut World, make: Make, def: BodyDef) -> BodyId {
    let deck = match make {
        Make::Boxes => block([20.0, 1.0, 20.0]).pose([0.0, -0.5, 0.0]),
        Make::Mesh => terrain(20, 1.0, |_, _| 0.0),
        Make::Field => solid(Shape::height_field(&[0.0; 441], [21, 21], [1.0; 2]).unwrap()),
    };
    world.add(def.collider(deck))
}

fn place_on(world: &World, id: BodyId, deck: BodyId) -> Vec3 {
    world.get(deck).exact_pose().relative(world.get(id).exact_pose()).position
}

#[test]
fn rides_a_lift_a_turntable_and_a_train() {
    for_all(&MAKES, |figure, speed, make| {
        let drift = |linear: Vec3, angular: Vec3, reverses: bool| {
            let mut world = earth();
            let deck = platform(&mut world, make, BodyDef::kinematic());
            let id = stand(&mut world, figure.at([3.0, 0.0, 1.0]));
            most((0..1800).map(|tick| {
                let sign = if reverses && tick / 100 % 2 == 1 { -1.0 } else { 1.0 };
                world.body_mut(deck).unwrap().set_linear_velocity(linear * sign).unwrap();
                world.body_mut(deck).unwrap().set_angular_velocity(angular).unwrap();
                world.step();
                1e3 * place_on(&world, id, deck).distance(Vec3::new(3.0, 0.0, 1.0))
            }))
        };
        [
            ("Drift on a lift, mm", drift(Vec3::Y * speed, Vec3::ZERO, true), 10.0),
            ("Drift on a turntable, mm", drift(Vec3::ZERO, Vec3::Y * (speed / 3.0), false), 10.0),
            ("Drift on a train, mm", drift(Vec3::X * 50.0, Vec3::ZERO, false), 10.0),
        ]
    });
}

#[test]
fn jumps_and_walks_on_a_train_as_on_the_ground() {
    for_all(&MAKES, |figure, speed, make| {
        let mut world = earth();
        let train = if make == Make::Boxes {
            BodyDef::dynamic()
                .mass(1e5)
                .locks(samestep::Locks::new([false, true, false], [true; 3]))
        } else {
            BodyDef::kinematic()
        };
        let deck = platform(&mut world, make, train.linear_velocity(Vec3::X * 50.0));
        let id = stand(&mut world, figure.at([-3.0, 0.0, 0.0]).linear_velocity(Vec3::X * 50.0));
        let start = place_on(&world, id, deck);
        world.character_mut(id).unwrap().jump(5.0).unwrap();
        let flight = walk(&mut world, id, Vec3::ZERO, 90);
        assert!((55.0..65.0).contains(&airborne(&flight)), "{}", airborne(&flight));
        let landed = place_on(&world, id, deck);
        walk(&mut world, id, Vec3::X * speed, ticks_for(6.0, speed));
        let ground = world.character(id).unwrap().ground().unwrap();
        assert!(ground.collider.body == deck && ground.velocity.distance(Vec3::X * 50.0) < 0.01);
        [
            ("Miss of a jump, mm", 1e3 * landed.distance(start), 50.0),
            ("Error in a walk, %", error(place_on(&world, id, deck).x - landed.x, 6.0), 0.5),
        ]
    });
}

#[test]
fn pushes_a_light_crate_and_is_stopped_by_a_heavy_one() {
    for_all(&MAKES, |figure, speed, make| {
        let [light, heavy] = [20.0, 2000.0].map(|mass| {
            let mut world = earth();
            make.tiles(&mut world, Vec3::ZERO);
            let load = world.add(body(block([0.8; 3]), [-14.0, 0.4, 0.0]).mass(mass));
            let id = stand(&mut world, figure.at([-14.8, 0.0, 0.0]));
            world.run(60);
            let track = walk(&mut world, id, Vec3::X * speed, 120);
            assert!(
                mass < 100.0
                    || world.character(id).unwrap().hits().any(|hit| hit.collider.body == load)
            );
            (world.get(load).position().x + 14.0, track[119].0.x + 14.7, overlap(&world, id))
        });
        [
            ("The light crate's lag behind a free walk, %", error(light.0, 2.0 * speed), 20.0),
            ("The walker's lag behind that crate, m", (light.0 - light.1).abs(), speed * DT),
            ("The heavy crate's move, mm", 1e3 * heavy.0.abs(), 1.0),
            ("Overlap, mm", most([light.2, heavy.2]), 5.0),
        ]
    });
}

#[test]
fn pushes_with_just_its_force() {
    let mut world = earth();
    world.fix(slab().friction(0.0));
    let load = world.add(body(block([1.0; 3]).friction(0.0), [0.8, 0.5, 0.0]).mass(2000.0));
    let id = stand(&mut world, Figure::Capsule.at(Vec3::ZERO));
    walk(&mut world, id, Vec3::X * 5.0, 121);
    at_most(
        "Error in the force, %",
        error(2000.0 * world.get(load).linear_velocity().x / 2.0, 600.0),
        1.0,
    );
}

#[test]
fn tips_a_seesaw_and_weighs_what_it_should() {
    for_all(&[Make::Boxes], |figure, speed, _| {
        let mut world = earth();
        world.fix(slab().friction(0.0));
        let plank =
            world.add(body(block([6.0, 0.1, 2.0]).friction(0.0), [0.0, 0.5, 0.0]).mass(30.0));
        let frame = |y: f32| Pose::new([0.0, y, 0.0], degrees(Vec3::Y, 90.0));
        world.add_joint(JointDef::hinge(None, frame(0.5), plank, frame(0.0))).unwrap();
        let id = stand(&mut world, figure.at([-2.0, 0.55, 0.0]));
        let tilt = |world: &World| (world.get(plank).rotation() * Vec3::X).y;
        world.run(100);
        let before = tilt(&world);
        walk(&mut world, id, Vec3::X * speed, ticks_for(4.0, speed));
        walk(&mut world, id, Vec3::ZERO, 240);
        assert!(world.character(id).unwrap().ground().is_some_and(|it| it.collider.body == plank));
        let on_floor =
            world.get(plank).contacts().into_iter().filter(|it| it.a.body != id && it.b.body != id);
        let force: f32 = on_floor.map(|it| it.impulse * 60.0).sum();
        let lever = world.character(id).unwrap().ground().unwrap().point.x / 2.97;
        [
            ("Error in the first tilt, %", error(before, 0.15), 3.0),
            ("Error in the second, %", error(-tilt(&world), 0.15), 3.0),
            // It cannot turn, so its weight acts where it touches.
            ("Error in the force on the floor, %", error(force, 80.0 * GRAVITY * lever), 2.0),
        ]
    });
}

#[test]
fn is_hit_by_a_falling_crate_which_does_not_pass() {
    for_all(&MAKES, |figure, speed, make| {
        let mut world = earth();
        make.tiles(&mut world, Vec3::ZERO);
        let id = stand(&mut world, figure.at(Vec3::ZERO));
        let load = world.add(
            cube([0.0, 4.0, 0.0]).mass(20.0 * speed).linear_velocity(Vec3::Y * (-8.0 * speed)),
        );
        let mut hits = 0;
        let lowest = least((0..45).map(|_| {
            world.step();
            let is_hit = |event: &&Event| matches!(event, Event::ContactBegan { a, b, .. } if [a.body, b.body] == [id, load]);
            hits += world.events().iter().filter(is_hit).count();
            world.get(load).position().y
        }));
        assert!(hits > 0);
        [
            ("The crate's depth in its head, mm", 1e3 * (2.3 - lowest), 150.0),
            ("Its own in the floor, mm", -1e3 * world.get(id).position().y, 5.0),
        ]
    });
}

#[test]
fn shares_momentum_with_what_hits_it_and_skids_to_a_halt() {
    let mut world = earth();
    world.fix(slab());
    let id = stand(&mut world, Figure::Capsule.at(Vec3::ZERO));
    let ram = cube([-1.0, 1.0, 0.0]).mass(240.0).gravity_factor(0.0).linear_velocity(Vec3::X * 8.0);
    let ram = world.add(ram);
    world.run(3);
    within(
        "Its speed after 240 kg at 8 m/s, of 6",
        world.character(id).unwrap().velocity().x,
        5.7..=6.0,
    );
    world.remove_body(ram).unwrap();
    world.run(120);
    within("Its skid, m", world.get(id).position().x, 1.8..=2.1);
    assert!(world.get(id).is_asleep());
}

#[test]
fn blocks_another_head_on() {
    for_all(&MAKES, |figure, speed, make| {
        let mut world = earth();
        make.tiles(&mut world, Vec3::ZERO);
        let [left, right] = [-1.0, 1.0].map(|x| stand(&mut world, figure.at([x, 0.0, 0.0])));
        walk(&mut world, right, Vec3::X * -speed, 0);
        let deepest = most((0..120).map(|_| {
            walk(&mut world, left, Vec3::X * speed, 1);
            overlap(&world, left)
        }));
        let gap = world.get(right).position().x - world.get(left).position().x;
        [
            ("Overlap, mm", deepest, 10.0),
            ("Error in their distance, mm", 1e3 * (gap - 0.6).abs(), 10.0),
        ]
    });
}

#[test]
fn thirty_crowd_into_a_doorway() {
    for_all(&MAKES[..2], |figure, speed, make| {
        let mut world = earth();
        world.fix(slab());
        [-5.7, 5.7]
            .into_iter()
            .for_each(|z| make.block(&mut world, [0.2, 6.0, 10.0], [0.0, 0.0, z]));
        let place = |i: i32| [-1.0 - 0.7 * (i / 6) as f32, 0.0, 0.7 * (i % 6) as f32 - 1.7];
        let ids: Vec<_> = (0..30).map(|i| world.add(figure.at(place(i)))).collect();
        let deepest = most((0..150).map(|_| {
            for &id in &ids {
                let at = world.get(id).position();
                let way = if at.x < 0.0 { Vec3::new(0.5 - at.x, 0.0, -at.z) } else { Vec3::X };
                walk(&mut world, id, way.normalized().unwrap() * speed, 0);
            }
            world.step();
            most(ids.iter().map(|&id| overlap(&world, id)))
        }));
        assert!(ids.iter().any(|&id| world.get(id).position().x > 0.5));
        let highest = most(ids.iter().map(|&id| world.get(id).position().y));
        [("Overlap, mm", deepest, 10.0), ("Height, mm", 1e3 * highest, 1.0)]
    });
}

#[test]
fn is_not_pinned_by_another_on_its_head() {
    for offset in [-0.2, -0.05, 0.05, 0.2] {
        let mut world = earth();
        world.fix(slab());
        let lower = world.add(Figure::Capsule.at(Vec3::ZERO));
        stand(&mut world, Figure::Capsule.at([offset, 1.8, 0.0]));
        walk(&mut world, lower, Vec3::X * 3.0, 120);
        at_most("Error in its way, %", error(world.get(lower).position().x, 6.0), 2.0);
    }
}

#[test]
fn its_kicks_are_no_energy_from_nowhere() {
    for run in 0..12 {
        let mut settings = samestep::Settings::default();
        settings.tick_rate = 20;
        let (mut world, mut doctor) = (World::new(settings).unwrap(), samestep::Doctor::new());
        world.fix(slab());
        for [x, y] in (0..12_u8).map(|i| [i / 3, i % 3].map(f32::from)) {
            world.add(body(block([0.2; 3]), [2.0 + 0.3 * x, 0.1 + 0.2 * y, 0.01 * y]).mass(1.0));
        }
        let id = world.add(Figure::Capsule.at([0.0, 0.0, 0.015 * run as f32]));
        for _ in 0..60 {
            walk(&mut world, id, Vec3::X * (2.0 + 0.35 * run as f32), 1);
            doctor.observe(&world);
        }
        assert!(doctor.findings().is_empty(), "{:?}", doctor.findings());
    }
}
