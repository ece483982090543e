//! Bodies that rest, roll, slide and are shot on height fields.

use std::f32::consts::FRAC_PI_2;

use samestep::{BodyDef, Collider, Quat, Shape, Vec3, World};

use super::{SOLID, as_mesh, world_of};
use crate::chaos::Random;
use crate::workbench::{close, run};

type Terrain = fn(f32, f32) -> f32;

fn hills(x: f32, z: f32) -> f32 {
    0.5 * libm::sinf(0.3 * x) * libm::cosf(0.3 * z)
}

/// A square of `cells` of 1 m a side, around `center`.
fn tile(terrain: Terrain, cells: usize, center: [f32; 2]) -> Shape {
    let place = |axis: usize, line: usize| center[axis] + line as f32 - 0.5 * cells as f32;
    let side = cells + 1;
    let heights = (0..side * side).map(|at| terrain(place(0, at % side), place(1, at / side)));
    Shape::height_field(&heights.collect::<Vec<_>>(), [side; 2], [1.0; 2]).unwrap()
}

/// The square of 32 m as sixteen fields: each a body, or all on one.
fn tiles(terrain: Terrain, friction: f32, is_one_body: bool) -> Vec<BodyDef> {
    let tiles = (0..16).map(|at| {
        let [x, z] = [at % 4, at / 4].map(|line| 8.0 * line as f32 - 12.0);
        (Collider::new(tile(terrain, 8, [x, z])).friction(friction), [x, 0.0, z])
    });
    if is_one_body {
        return vec![tiles.fold(BodyDef::fixed(), |def, (tile, at)| def.collider(tile.pose(at)))];
    }
    tiles.map(|(tile, at)| BodyDef::fixed().position(at).collider(tile)).collect()
}

/// Bodies that roll or slide along x, each with its friction. All are 0.5 m high.
fn movers(speed: f32) -> Vec<(BodyDef, f32)> {
    let across = Quat::from_axis_angle(Vec3::X, FRAC_PI_2);
    let along = Quat::from_axis_angle(Vec3::Z, FRAC_PI_2);
    let cube = Shape::cuboid([0.25; 3]).unwrap();
    [
        (Shape::sphere(0.25), Quat::IDENTITY, 0.6),
        (Shape::capsule(0.25, 0.5), across, 0.6),
        (Shape::cylinder(0.25, 0.6), across, 0.6),
        (Shape::capsule(0.25, 0.5), along, 0.0),
        (Shape::cylinder(0.4, 0.5), Quat::IDENTITY, 0.0),
        (Shape::hull(&cube.triangles().0), Quat::IDENTITY, 0.0),
        (Ok(cube), Quat::IDENTITY, 0.0),
    ]
    .map(|(shape, turn, friction)| {
        let collider = Collider::new(shape.unwrap()).pose(samestep::Pose::new(Vec3::ZERO, turn));
        let spin = if friction > 0.0 { -4.0 * speed } else { 0.0 };
        let def = BodyDef::dynamic().collider(collider.friction(friction));
        (def.linear_velocity(Vec3::X * speed).angular_velocity(Vec3::Z * spin), friction)
    })
    .into()
}

/// The velocity at each tick of a body that starts 2 m before the middle, at an angle.
fn cross(level: Vec<BodyDef>, mover: &BodyDef, angle: f32, aside: f32, ticks: u32) -> Vec<Vec3> {
    let (mut world, heading) = (world_of(level), Quat::from_axis_angle(Vec3::Y, angle));
    let above = heading * Vec3::new(-2.03, 9.0, aside);
    let ground = world.cast_ray(above, -Vec3::Y, 20.0, SOLID).unwrap().unwrap();
    let turn = Quat::from_rotation_arc(Vec3::Y, ground.normal) * heading;
    let def = mover.clone().position(ground.point + ground.normal * 0.25).rotation(turn);
    let id = world.add_body(def).unwrap();
    let mut body = world.body_mut(id).unwrap();
    body.set_linear_velocity(turn * body.get().linear_velocity()).unwrap();
    body.set_angular_velocity(turn * body.get().angular_velocity()).unwrap();
    let step = |_| {
        world.step();
        world.body(id).unwrap().linear_velocity()
    };
    (0..ticks).map(step).collect()
}

const COURSES: [(f32, f32); 4] = [(0.0, 0.0), (0.0, 2.4), (0.3, 1.1), (0.785, 0.0)];

#[test]
fn nothing_trips_on_a_flat_field_or_on_its_borders() {
    for (speed, ticks) in [(0.7, 250), (5.0, 130), (20.0, 40)] {
        for (index, (mover, friction)) in movers(speed).iter().enumerate() {
            for (course, (angle, aside)) in COURSES.into_iter().enumerate() {
                let level = tiles(|_, _| 0.0, *friction, course % 2 == 0);
                for velocity in cross(level, mover, angle, aside, ticks) {
                    assert!(
                        (velocity.length() - speed).abs() < 0.005 * speed
                            && velocity.y.abs() < 0.03,
                        "mover {index} on course {course} has {velocity}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_border_on_bent_ground_is_as_smooth_as_the_same_bend_within_a_field() {
    let terrains: [Terrain; 5] = [
        |x, _| 0.02 * x.abs(),
        |x, _| 0.15 * x.abs(),
        |x, _| -0.03 * x.abs(),
        |x, z| 0.004 * (x * x + z * z),
        |x, z| 0.4 * hills(x + 4.0, z + 1.0),
    ];
    for (ground, terrain) in terrains.into_iter().enumerate() {
        for (speed, ticks) in [(1.6, 110), (6.0, 40)] {
            for (index, (mover, friction)) in movers(speed).iter().enumerate() {
                for (course, (angle, aside)) in COURSES.into_iter().enumerate() {
                    let whole = Collider::new(tile(terrain, 32, [0.0; 2])).friction(*friction);
                    let [whole, parts] = [
                        vec![BodyDef::fixed().collider(whole)],
                        tiles(terrain, *friction, course % 2 == 0),
                    ]
                    .map(|level| cross(level, mover, angle, aside, ticks)[ticks as usize - 1]);
                    // Within a field, a shallow valley's normals are blended, which alone is worth 2%.
                    assert!(
                        (whole.length() - parts.length()).abs() < 0.025 * speed,
                        "mover {index} on course {course} of ground {ground} has {parts}, not {whole}"
                    );
                }
            }
        }
    }
}

fn scatter(world: &mut World, origin: [f32; 3], seed: u64) {
    let mut random = Random(seed);
    for at in 0..36 {
        let [x, z] = [at % 6, at / 6].map(|line| 4.0 * line as f32 - 8.0);
        let def = BodyDef::dynamic().position([origin[0] + x, origin[1] + 1.6, origin[2] + z]);
        let def = def.rotation(random.rotation()).damping(0.5, 2.0);
        let collider = Collider::new(random.shape(0.4, 1.0)).rolling_resistance(0.3);
        world.add_body(def.collider(collider)).unwrap();
    }
}

#[test]
fn bodies_come_to_rest_on_a_field_as_on_a_mesh_near_the_origin_and_far_from_it() {
    let field = tile(hills, 32, [0.0; 2]);
    let far = [300_000.0, 0.0, -200_000.0];
    let levels = [
        (vec![BodyDef::fixed().collider(as_mesh(&field))], [0.0; 3]),
        (vec![BodyDef::fixed().collider(field.clone())], [0.0; 3]),
        (vec![BodyDef::fixed().position(far).collider(field)], far),
        (tiles(hills, 0.6, false), [0.0; 3]),
    ];
    for (case, (level, origin)) in levels.into_iter().enumerate() {
        let mut world = world_of([]);
        let mut settings = *world.settings();
        settings.bounds = 1e6;
        world.set_settings(settings).unwrap();
        let ground: Vec<_> = level.into_iter().map(|def| world.add_body(def).unwrap()).collect();
        scatter(&mut world, origin, 1);
        run(&mut world, 600);
        for body in world.bodies().filter(|body| !ground.contains(&body.id())) {
            let filter = SOLID.ignore(body.id());
            let near = world.nearby(&body.colliders()[0].shape, body.exact_pose(), 0.1, filter);
            close(near.unwrap()[0].distance, 0.0, 0.005);
            assert!(body.is_asleep(), "{} on level {case}", body.id());
        }
    }
}

#[test]
fn a_rollback_and_a_save_on_tiles_repeat_the_same_ticks() {
    let mut world = world_of(tiles(hills, 0.1, false));
    scatter(&mut world, [0.0; 3], 2);
    for _ in 0..8 {
        let (mut loaded, checkpoint) = (World::load(&world.save()).unwrap(), world.checkpoint());
        run(&mut world, 20);
        let expected = world.checksum();
        world.restore(checkpoint).unwrap();
        for world in [&mut world, &mut loaded] {
            run(world, 20);
            assert_eq!(world.checksum(), expected);
        }
    }
}

#[test]
fn no_shot_passes_through_a_field_or_a_border() {
    let level = tiles(hills, 0.6, false);
    for seed in 0..200 {
        let (mut world, mut random) = (world_of(level.clone()), Random(seed));
        let side = if seed % 4 == 0 { -1.0 } else { 1.0 };
        let x = if seed % 2 == 0 { 0.0 } else { random.range(-4.0, 4.0) };
        let z = if seed % 3 == 0 { 0.0 } else { random.range(-4.0, 4.0) };
        let back = Vec3 { y: side, ..random.vector() };
        let def = BodyDef::dynamic().position(Vec3::new(x, hills(x, z), z) + back * 3.0);
        let def = def.linear_velocity(back * -random.log_range(20.0, 250.0));
        let id = world.add_body(def.rotation(random.rotation()).collider(random.shape(0.05, 0.6)));
        let id = id.unwrap();
        for _ in 0..12 {
            world.step();
            let center = world.body(id).unwrap().world_center_of_mass();
            let beyond = world.cast_ray(center, Vec3::Y * side, 1e3, SOLID.ignore(id)).unwrap();
            assert_eq!(beyond, None, "seed {seed}");
        }
    }
}

#[test]
fn a_hole_swallows_what_fits_and_its_rim_holds_what_does_not() {
    let holes: Vec<_> = (0..9).map(|cell| cell == 4).collect();
    let field = Shape::height_field_with_holes(&[0.0; 16], [4; 2], [1.2; 2], &holes).unwrap();
    let height = |shape: Result<Shape, _>| {
        let def = BodyDef::dynamic().position([0.0, 1.2, 0.0]).collider(shape.unwrap());
        let mut world = world_of([BodyDef::fixed().collider(field.clone())]);
        let id = world.add_body(def).unwrap();
        run(&mut world, 120);
        world.body(id).unwrap().position().y
    };
    assert!(height(Shape::sphere(0.55)) < -10.0);
    assert!(height(Shape::cuboid([0.55; 3])) < -10.0);
    close(height(Shape::sphere(1.0)), 0.8, 0.005);
    close(height(Shape::cuboid([0.7; 3])), 0.7, 0.005);
}

#[test]
fn a_kinematic_field_lifts_what_lies_on_it() {
    let lift = BodyDef::kinematic().collider(tile(|_, _| 0.5, 4, [0.0; 2]));
    let mut world = world_of([lift.linear_velocity(Vec3::Y * 0.5)]);
    let cube =
        BodyDef::dynamic().position([0.3, 1.0, 0.0]).collider(Shape::cuboid([0.5; 3]).unwrap());
    let id = world.add_body(cube).unwrap();
    run(&mut world, 120);
    close(world.body(id).unwrap().position().y, 2.0, 0.005);
}
