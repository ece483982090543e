//! Sliding and rolling over seams, meshes and moving ground.

use crate::kit::*;

/// The greatest rise in millimetres and change of speed in percent, once the body has settled.
fn coast(mut world: World, def: BodyDef, ticks: u32) -> (f32, f32) {
    let id = world.add(def);
    let (height, speed) = (world.get(id).position().y, world.get(id).linear_velocity().length());
    let path = world.watch(id, ticks, |body| (body.position().y, body.linear_velocity().length()));
    let rise = most(path.iter().map(|&(y, _)| (y - height).abs()));
    (1000.0 * rise, most(path.iter().map(|&(_, now)| error(now, speed))))
}

fn crosses_smoothly(name: &str, floor: impl Fn(&mut World, f32)) {
    let mut results = Vec::new();
    for (angle, z) in [(0.0, 0.0), (0.0, 0.3), (17.0, 0.1), (45.0, 0.0)] {
        let heading = degrees(Vec3::Y, angle);
        let start = heading * Vec3::new(-7.3, 0.25, z);
        let slider = body(block([0.5; 3]).friction(0.0), start);
        let roller = body(ball(0.25), start).angular_velocity(heading * Vec3::Z * -20.0);
        for (def, friction) in [(slider, 0.0), (roller, FRICTION)] {
            let mut world = earth();
            floor(&mut world, friction);
            results.push(coast(world, def.linear_velocity(heading * Vec3::X * 5.0), 170));
        }
    }

    at_most(&format!("{name}, rise in mm"), most(results.iter().map(|r| r.0)), 1.0);
    at_most(&format!("{name}, speed change in %"), most(results.iter().map(|r| r.1)), 0.5);
}

#[test]
fn a_flat_mesh_has_no_bumps() {
    crosses_smoothly("flat mesh", |world, friction| {
        world.fix(terrain(16, 1.0, |_, _| 0.0).friction(friction));
    });
}

#[test]
fn a_floor_of_separate_cubes_has_no_bumps() {
    crosses_smoothly("separate cubes", |world, friction| {
        for cell in 0..256 {
            let position = [(cell % 16) as f32 - 7.5, -0.5, (cell / 16) as f32 - 7.5];
            world.add(
                BodyDef::fixed().position(position).collider(block([1.0; 3]).friction(friction)),
            );
        }
    });
}

#[test]
fn a_capsule_slides_from_one_mesh_onto_the_next() {
    let mut results = Vec::new();
    for (rotation, height) in
        [(Quat::IDENTITY, 0.8), (degrees(Vec3::Z, 90.0), 0.3), (degrees(Vec3::X, 90.0), 0.3)]
    {
        for start in [-4.0, -4.03, -4.07, -4.11] {
            let mut world = earth();
            for x in [-5.0, 5.0] {
                let floor = terrain(2, 5.0, |_, _| 0.0).friction(0.0);
                world.add(BodyDef::fixed().position([x, 0.0, 0.0]).collider(floor));
            }
            let capsule = solid(Shape::capsule(0.3, 1.0).unwrap()).friction(0.0);
            let def = body(capsule, [start, height, 0.7]).rotation(rotation);
            results.push(coast(world, def.linear_velocity(Vec3::X * 8.0), 60));
        }
    }
    at_most("two meshes, rise in mm", most(results.iter().map(|r| r.0)), 1.0);
    at_most("two meshes, speed change in %", most(results.iter().map(|r| r.1)), 0.1);
}

#[test]
fn a_cylinder_rolls_smoothly_on_any_floor() {
    let mut results = Vec::new();
    for floor in [slab(), solid(Shape::plane()), terrain(16, 1.0, |_, _| 0.0)] {
        let mut world = earth();
        world.fix(floor);
        let def = body(solid(Shape::cylinder(0.25, 0.6).unwrap()), [-7.0, 0.25, 0.1]);
        let def = def.rotation(degrees(Vec3::X, 90.0)).angular_velocity(Vec3::Z * -20.0);
        results.push(coast(world, def.linear_velocity(Vec3::X * 5.0), 160));
    }
    at_most("rolling cylinder, rise in mm", most(results.iter().map(|r| r.0)), 1.0);
    at_most("rolling cylinder, speed change in %", most(results.iter().map(|r| r.1)), 0.5);
}

fn hills(x: f32, z: f32) -> f32 {
    0.5 * libm::sinf(0.3 * x) * libm::cosf(0.3 * z)
}

/// Each bend between triangles takes a little energy, as does sharing a normal between them.
#[test]
fn rolling_ground_drags_a_frictionless_box_less_than_ice_would() {
    const ICE: f32 = 0.01;
    let ground = terrain(50, 1.0, hills).friction(0.0);
    let drag = |turn: u32| {
        let mut world = earth();
        world.fix(ground.clone());
        let velocity = degrees(Vec3::Y, 37.0 * turn as f32) * Vec3::X * 5.0;
        let def = body(block([0.8, 0.4, 0.8]).friction(0.0), [5.2, 0.7, 0.0]);
        let id = world.add(def.linear_velocity(velocity));
        let energy = |body: Body| kinetic_energy(body) + GRAVITY * body.position().y;
        let before = energy(world.get(id));
        let steps = world.watch(id, 180, |body| body.linear_velocity().length() * DT);
        (before - energy(world.get(id))) / (GRAVITY * steps.iter().sum::<f32>())
    };
    within("drag of rolling ground, as friction", most((0..10).map(drag)), 0.0..=ICE);
}

#[test]
fn boxes_and_cones_come_to_rest_on_rolling_ground() {
    let (mut world, mut random) = (earth(), Random(1));
    world.fix(terrain(40, 1.0, hills));
    let shapes = [block([0.8; 3]), block([2.0, 0.3, 1.5]), solid(Shape::cone(0.5, 0.6).unwrap())];
    let place = |index: usize| {
        let [x, z] =
            [index % 10, index / 10].map(|at| 3.0 * at as f32 - 14.0 + random.range(0.0, 0.4));
        let def = body(shapes[index % 3].clone(), [x, hills(x, z) + 0.6, z]);
        world.add(def.rotation(degrees(Vec3::Y, random.range(0.0, 90.0))))
    };
    let ids: Vec<_> = (0..100).map(place).collect();
    // A box on a saddle wobbles like a table with a short leg, and that takes a while to die down.
    at_most("all asleep on rolling ground after, s", time_to_sleep(&mut world, &ids), 10.0);
}

#[test]
fn a_conveyor_wakes_a_cube_and_brings_it_up_to_speed() {
    let mut world = earth();
    let belt = world.fix(slab().friction(0.5));
    let id = world.add(body(block([1.0; 3]).friction(0.5), [0.0, 0.5, 0.0]));
    world.run(120);
    assert!(world.get(id).is_asleep());
    let running = slab().friction(0.5).surface_velocity(Vec3::X);
    world.body_mut(belt).unwrap().set_collider(0, running).unwrap();
    let speeds = world.watch(id, 60, |body| body.linear_velocity().x);
    let ticks = 1 + speeds.iter().position(|&speed| speed > 0.999).unwrap_or(60);
    within("conveyor matched after, s", ticks as f32 * DT, 0.204 - DT..=0.204 + DT);
}

#[test]
fn a_capsule_stays_on_a_lift() {
    let mut world = earth();
    let deck = block([4.0, 0.2, 4.0]).pose([0.0, -0.1, 0.0]);
    let lift = world.add(BodyDef::kinematic().collider(deck));
    let capsule = body(solid(Shape::capsule(0.3, 1.0).unwrap()), [0.0, 0.8, 0.0]);
    let rider = world.add(capsule.linear_velocity(Vec3::Y * 2.0));
    let gaps = (1..=1800).map(|tick| {
        let height = libm::sinf(2.0 * tick as f32 * DT);
        world.body_mut(lift).unwrap().drive_to([0.0, height, 0.0]).unwrap();
        world.step();
        (world.get(rider).position().y - 0.8 - world.get(lift).position().y).abs()
    });
    at_most("gap on a lift, mm", 1000.0 * most(gaps), 5.0);
}
