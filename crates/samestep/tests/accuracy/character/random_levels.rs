//! Random moves over random levels.

use super::*;

const LEVELS: u64 = 50;
const MOVES: u32 = 2000;

/// Rough ground within four walls, with solids of any shape and tilt strewn over it.
fn level(random: &mut Random) -> World {
    let (mut world, make) = (earth(), MAKES[random.below(3)]);
    let roughness = random.range(0.0, 0.7);
    let heights: Vec<_> = (0..17 * 17).map(|_| random.range(-roughness, roughness)).collect();
    let field = Shape::height_field(&heights, [17, 17], [1.0; 2]).unwrap();
    let (vertices, triangles) = field.triangles();
    world.fix(match make {
        Make::Boxes => slab(),
        Make::Mesh => solid(Shape::mesh(&vertices, &triangles).unwrap()),
        Make::Field => solid(field),
    });
    for turn in [0.0, 90.0, 180.0, 270.0].map(|angle| degrees(Vec3::Y, angle)) {
        make.block(&mut world, [1.0, 40.0, 20.0], Pose::new(turn * Vec3::X * 8.0, turn));
    }
    for _ in 0..25 {
        let turn = if random.below(2) == 0 {
            random.rotation()
        } else {
            degrees(Vec3::Y, random.range(0.0, 90.0))
        };
        let pose = Pose::new(random.vector().scale(Vec3::new(7.0, 1.5, 7.0)), turn);
        if random.below(2) == 0 {
            make.block(&mut world, random.vector().abs() * 3.0 + Vec3::splat(0.05), pose);
        } else {
            world.add(BodyDef::fixed().pose(pose).collider(random.shape(0.1, 2.0)));
        }
    }
    world
}

/// Whether it can get half a metre away, by walking or jumping in some direction.
fn is_free(world: &mut World, id: BodyId) -> bool {
    let (start, checkpoint) = (world.get(id).position(), world.checkpoint());
    (0..32).any(|attempt| {
        let way = degrees(Vec3::Y, 22.5 * attempt as f32) * Vec3::X;
        let escapes = (0..90).any(|_| {
            if attempt >= 16 && world.character(id).unwrap().ground().is_some() {
                world.character_mut(id).unwrap().jump(5.0).unwrap();
            }
            walk(world, id, way * 3.0, 1)[0].0.distance(start) > 0.5
        });
        world.restore(checkpoint).unwrap();
        escapes
    })
}

#[test]
fn is_never_inside_anything_and_never_wedged() {
    let variable =
        |name: &str, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, levels) = (variable("SAMESTEP_FIRST_SEED", 0), variable("SAMESTEP_SEEDS", LEVELS));
    let (mut failures, mut deepest) = (Vec::new(), 0.0);
    for seed in first..first + levels {
        let mut random = Random(seed);
        let (mut world, figure) = (level(&mut random), FIGURES[seed as usize % 3]);
        let (id, mut velocity) = (world.add(figure.at([0.0, 5.0, 0.0])), Vec3::ZERO);
        for tick in 0..MOVES {
            if random.below(15) == 0 {
                velocity =
                    degrees(Vec3::Y, random.range(0.0, 360.0)) * Vec3::X * SPEEDS[random.below(3)];
            }
            if random.below(60) == 0 && world.character(id).unwrap().ground().is_some() {
                world.character_mut(id).unwrap().jump(5.0).unwrap();
            }
            let (at, depth) = (walk(&mut world, id, velocity, 1)[0].0, overlap(&world, id));
            deepest = most([deepest, depth]);
            let is_wedged = tick % 250 == 249 && !is_free(&mut world, id);
            if depth > 5.0 || is_wedged || at.y < -1.0 {
                failures.push(format!("seed {seed}, {figure:?}, tick {tick}: at {at}, {depth} mm deep, wedged: {is_wedged}"));
                break;
            }
        }
    }
    println!("Deepest, mm: {deepest}");
    none_of("Levels that fail", levels as usize, &failures);
}
