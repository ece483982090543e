//! Hulls and cylinders that fall on each other.

use std::f32::consts::TAU;

use samestep::{BodyDef, Quat, Shape, Vec3};

use super::{Built, Random, grid, ground};

/// After Box3D's convex pile.
pub fn hulls(factor: u32) -> Built {
    let (mut world, mut random) = (ground()?, Random(1));
    let rock = Shape::hull(&[(); 32].map(|()| random.direction() * 2.0))?;
    for place in grid([8 * factor, 10, 8], 4.0) {
        world
            .add_body(BodyDef::dynamic().position(place + Vec3::Y * 2.0).collider(rock.clone()))?;
    }
    Ok(world)
}

/// After Box3D's washer.
pub fn washer(factor: u32) -> Built {
    let wedge = |radii: [f32; 2], from: f32, width: f32| {
        let corner = |i: usize| {
            let angle = TAU / 36.0 * (from + width * (i / 2 % 2) as f32);
            Quat::from_axis_angle(Vec3::Z, angle)
                * Vec3::new(radii[i % 2], 0.0, [-10.0, 10.0][i / 4])
        };
        Shape::hull(&std::array::from_fn::<_, 8, _>(corner))
    };
    let mut drum = BodyDef::kinematic()
        .position([0.0, 21.0, 0.0])
        .angular_velocity(Vec3::Z * 25.0_f32.to_radians());
    for i in 0..36 {
        drum = drum.collider(wedge([16.0, 18.0], i as f32, 1.0)?);
        if i % 9 == 0 {
            drum = drum.collider(wedge([14.0, 16.0], i as f32, 1.0)?);
        }
    }
    let (mut world, cube) = (ground()?, Shape::cuboid([0.2; 3])?);
    world.add_body(drum)?;
    for place in grid([10, 10 * factor, 10], 0.8) {
        world
            .add_body(BodyDef::dynamic().position(place + Vec3::Y * 17.0).collider(cube.clone()))?;
    }
    Ok(world)
}

/// A larger factor makes the bin longer, so that the heap stays as deep.
pub fn barrels(factor: u32) -> Built {
    let (mut world, mut random) = (bin([8.0 * factor as f32, 8.0, 8.0])?, Random(2));
    let barrel = Shape::cylinder(0.35, 0.6)?;
    for place in grid([7 * factor, 5, 7], 1.05).take(200 * factor as usize) {
        let def = BodyDef::dynamic().position(place + Vec3::Y + random.point() * 0.05);
        world.add_body(def.rotation(random.rotation()).collider(barrel.clone()))?;
    }
    Ok(world)
}

pub fn coins(factor: u32) -> Built {
    let (mut world, mut random) = (bin([factor as f32, 1.0, 1.0])?, Random(3));
    let coin = Shape::cylinder(0.02, 0.005)?;
    for place in grid([10 * factor, 1, 10], 0.06) {
        let def = BodyDef::dynamic().position(place + Vec3::Y * random.between(0.3, 0.5));
        world.add_body(def.rotation(random.rotation()).collider(coin.clone()))?;
    }
    Ok(world)
}

/// Four walls on the ground, around a room of this size.
fn bin(size: [f32; 3]) -> Built {
    let (mut world, half) = (ground()?, Vec3::from(size) / 2.0);
    for out in [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z] {
        let reach = half.dot(out.abs());
        let wall = Shape::cuboid(half + out.abs() * (0.5 - reach))?;
        let center = out * (reach + 0.5) + Vec3::Y * half.y;
        world.add_body(BodyDef::fixed().position(center).collider(wall))?;
    }
    Ok(world)
}
