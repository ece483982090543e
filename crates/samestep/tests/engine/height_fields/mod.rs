//! Height fields, against meshes of the same triangles.

mod motion;

use samestep::{BodyDef, DebugLayers, Geometry, Pose, QueryFilter, Settings, Shape, Vec3, World};

use crate::chaos::Random;
use crate::workbench::{close, run};

const SOLID: QueryFilter = QueryFilter::SOLID;

fn world_of(level: impl IntoIterator<Item = BodyDef>) -> World {
    let mut world = World::new(Settings::default()).unwrap();
    for def in level {
        world.add_body(def).unwrap();
    }
    world
}

fn as_mesh(field: &Shape) -> Shape {
    let (vertices, triangles) = field.triangles();
    Shape::mesh(&vertices, &triangles).unwrap()
}

/// Any size and roughness, and holes for every other seed.
fn rough_field(random: &mut Random, has_holes: bool) -> (Shape, Vec3) {
    let samples = [(); 2].map(|()| random.log_range(2.0, 70.0) as usize);
    let spacing = [(); 2].map(|()| random.log_range(0.2, 3.0));
    let relief = random.log_range(0.01, 3.0);
    let heights: Vec<_> =
        (0..samples[0] * samples[1]).map(|_| random.range(-relief, relief)).collect();
    let cells = 0..(samples[0] - 1) * (samples[1] - 1);
    let holes: Vec<_> = cells.map(|cell| has_holes && cell > 0 && random.below(5) == 0).collect();
    let [x, z] = [0, 1].map(|axis| 0.5 * samples[axis] as f32 * spacing[axis]);
    let field = Shape::height_field_with_holes(&heights, samples, spacing, &holes).unwrap();
    (field, Vec3::new(x, relief + 1.0, z))
}

#[test]
fn queries_find_what_they_find_on_the_same_triangles_as_a_mesh() {
    let mut hits = 0;
    for seed in 0..40 {
        let mut random = Random(seed);
        let (field, half) = rough_field(&mut random, seed % 2 == 0);
        let place = Pose::new(random.vector() * 5.0, random.rotation());
        let worlds = [as_mesh(&field), field]
            .map(|shape| world_of([BodyDef::kinematic().pose(place).collider(shape)]));
        let [mesh, field] = worlds.each_ref().map(|world| world.bodies().next().unwrap().bounds());
        assert!(seed % 2 == 0 || mesh == field);
        for case in 0..150 {
            let pose = Pose::new(place * random.vector().scale(half * 1.2), random.rotation());
            let direction = match case % 3 {
                0 => place.rotation * [Vec3::X, -Vec3::Y, -Vec3::Z][random.below(3)],
                _ => random.direction(),
            };
            let limit = if case % 2 == 0 { f32::INFINITY } else { random.log_range(0.1, 50.0) };
            let probe = random.shape(0.1, 2.0);
            let [mesh, field] = worlds.each_ref().map(|world| {
                let ray = world.cast_ray(pose.position, direction, limit, SOLID).unwrap();
                let cast = world.cast_shape(&probe, pose, direction, limit, SOLID).unwrap();
                let near = world.nearby(&probe, pose, 0.5, SOLID).unwrap();
                (
                    [ray, cast].map(|hit| hit.map(|hit| (hit.distance, hit.normal))),
                    world.overlap_shape(&probe, pose, SOLID).unwrap().len(),
                    near.iter().filter(|hit| hit.distance > 0.0).count(),
                )
            });
            assert_eq!(field, mesh, "seed {seed}, case {case}");
            hits += field.0.iter().flatten().count();
        }
    }
    assert!(hits > 2_000, "{hits}");
}

#[test]
fn a_hit_names_its_cell_and_a_hole_lets_a_ray_through() {
    let holes = [false, true, false, false];
    let field = Shape::height_field_with_holes(&[1.0; 9], [3, 3], [2.0, 4.0], &holes).unwrap();
    let world = world_of([BodyDef::fixed().collider(field)]);
    let triangle = |x: f32, z: f32| {
        world.cast_ray([x, 3.0, z], -Vec3::Y, 2.0, SOLID).unwrap().and_then(|hit| hit.triangle)
    };
    let found = [(-1.5, -1.0), (-0.5, -3.0), (1.0, -1.0), (-1.5, 3.0), (1.5, 1.0), (2.1, 1.0)];
    assert_eq!(
        found.map(|(x, z)| triangle(x, z)),
        [Some(0), Some(1), None, Some(4), Some(7), None]
    );
}

#[test]
fn debug_lines_show_each_edge_once() {
    for seed in 0..10 {
        let (field, _) = rough_field(&mut Random(seed), true);
        let [mesh, field] = [as_mesh(&field), field].map(|shape| {
            let lines =
                world_of([BodyDef::fixed().collider(shape)]).debug_lines(DebugLayers::default());
            let bits = |point: Vec3| point.to_array().map(f32::to_bits);
            let mut ends: Vec<_> =
                lines.iter().map(|line| [bits(line.from), bits(line.to)]).collect();
            ends.iter_mut().for_each(|ends| ends.sort());
            ends.sort();
            ends
        });
        assert_eq!(field, mesh);
    }
}

#[test]
fn a_save_keeps_the_field_and_the_checksum_covers_all_of_it() {
    let (field, _) = rough_field(&mut Random(4), true);
    let ball = BodyDef::dynamic().position([0.0, 4.0, 0.0]).collider(Shape::sphere(0.7).unwrap());
    let mut world = world_of([BodyDef::fixed().collider(field.clone()), ball]);
    run(&mut world, 50);
    let mut loaded = World::load(&world.save()).unwrap();
    assert_eq!(loaded.bodies().next().unwrap().colliders()[0].shape.geometry(), field.geometry());
    [&mut world, &mut loaded].into_iter().for_each(|world| run(world, 50));
    assert_eq!(world.checksum(), loaded.checksum());

    let (flat, bump) = ([0.0; 6], [0.0, 0.0, 0.0, 0.0, 0.0, 0.1]);
    let plain = Shape::height_field(&flat, [3, 2], [1.0; 2]);
    assert_eq!(plain, Shape::height_field_with_holes(&flat, [3, 2], [1.0; 2], &[false; 2]));
    let checksums = [
        plain,
        Shape::height_field(&bump, [3, 2], [1.0; 2]),
        Shape::height_field(&flat, [2, 3], [1.0; 2]),
        Shape::height_field(&flat, [3, 2], [1.0, 2.0]),
        Shape::height_field_with_holes(&flat, [3, 2], [1.0; 2], &[true, false]),
        Shape::height_field_with_holes(&flat, [3, 2], [1.0; 2], &[false, true]),
    ]
    .map(|shape| world_of([BodyDef::fixed().collider(shape.unwrap())]).checksum());
    assert!((1..checksums.len()).all(|at| !checksums[..at].contains(&checksums[at])));
}

#[test]
fn a_field_of_4097_samples_a_side_is_whole_and_saves_at_four_bytes_a_sample() {
    const SIDE: usize = 4097;
    let row: Vec<f32> = (0..SIDE).map(|x| 0.01 * x as f32).collect();
    let field = Shape::height_field(&row.repeat(SIDE), [SIDE; 2], [0.3; 2]).unwrap();
    let Geometry::HeightField { samples, spacing, holes, .. } = field.geometry() else { panic!() };
    assert_eq!((samples, spacing, holes.len()), ([SIDE; 2], [0.3; 2], 0));
    let (world, mut random) = (world_of([BodyDef::fixed().collider(field)]), Random(0));
    for _ in 0..1_000 {
        let Vec3 { x, z, .. } = random.vector() * 614.0;
        let hit = world.cast_ray([x, 50.0, z], -Vec3::Y, 60.0, SOLID).unwrap().unwrap();
        close(hit.point.y, 20.48 + x / 30.0, 1e-3);
    }
    assert!(world.save().len() < 4 * SIDE * SIDE + 1_000);
    assert!(world.debug_lines(DebugLayers::default()).len() < 800_000);
}

#[test]
fn bad_input_is_refused_with_the_cause() {
    let refused = |shape: Result<Shape, samestep::Error>, words: &str| {
        let message = shape.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    };
    let (flat, one) = ([0.0; 6], [1.0; 2]);
    for samples in [[1, 6], [6, 0], [usize::MAX, 2], [65_536, 65_536]] {
        refused(Shape::height_field(&flat, samples, one), "height field sample count");
    }
    refused(Shape::height_field(&flat, [2, 2], one), "heights is 6; it must be 4");
    for spacing in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        refused(Shape::height_field(&flat, [3, 2], [1.0, spacing]), "spacing z");
    }
    refused(Shape::height_field(&[0.0; 8], [4, 2], [9e5, 1.0]), "half width x");
    for height in [f32::NAN, f32::NEG_INFINITY, 2e6] {
        let heights = [0.0, 0.0, 0.0, 0.0, 0.0, height];
        refused(Shape::height_field(&heights, [3, 2], one), "at sample (2, 1)");
    }
    let with_holes = |holes| Shape::height_field_with_holes(&flat, [3, 2], one, holes);
    refused(with_holes(&[false; 6]), "it must be 2, for 2 by 1 cells");
    refused(with_holes(&[true; 2]), "not holes");
    let field = Shape::height_field(&flat, [3, 2], one).unwrap();
    assert!(world_of([]).add_body(BodyDef::dynamic().collider(field)).is_err());
}
