//! Bodies that cross many times their size in a tick.

use samestep::{BodyDef, Collider, Settings, Shape, Vec3, World};

use super::{Built, Random, grid, ground};

/// After Jolt's high-speed scene. The floor of the box is at y = 0.
pub fn fast(factor: u32) -> Built {
    let (mut world, mut random) = (World::new(Settings::default())?, Random(4));
    for out in [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]) {
        let wall = Collider::new(Shape::cuboid(Vec3::splat(60.0) - out.abs() * 55.0)?);
        let def = BodyDef::fixed().position(out * 55.0 + Vec3::Y * 50.0);
        world.add_body(def.collider(wall.restitution(0.95)))?;
    }
    let shapes = [Shape::sphere(0.5)?, Shape::cuboid([0.25, 0.5, 0.5])?];
    for (place, shape) in
        grid([10, 10, 10], 9.0).cycle().zip(shapes.iter().cycle()).take(1000 * factor as usize)
    {
        let collider = Collider::new(shape.clone()).restitution(random.between(0.9, 1.0));
        let def = BodyDef::dynamic().position(place + Vec3::Y * 9.5 + random.point() * 3.5);
        let def = def.rotation(random.rotation()).linear_velocity(random.direction() * 250.0);
        world.add_body(def.collider(collider))?;
    }
    Ok(world)
}

pub fn shrapnel(factor: u32) -> Built {
    let (mut world, mut random, cube) = (ground()?, Random(5), Shape::cuboid([0.01; 3])?);
    for _ in 0..1000 * factor {
        let way = random.direction();
        let def = BodyDef::dynamic().position(Vec3::Y * 2.0 + way * random.between(0.3, 1.0));
        world.add_body(def.linear_velocity(way * 200.0).collider(cube.clone()))?;
    }
    Ok(world)
}
