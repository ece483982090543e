//! Bodies on large meshes.

use std::f32::consts::{PI, TAU};

use samestep::{BodyDef, Collider, Error, Quat, Settings, Shape, Vec3, World, scalar};

use super::{Built, Random, grid};

/// How many bodies of `crowd` are awake. They come first.
pub const CROWD: usize = 2000;
/// Ticks between two kicks of one body.
const KICK_PERIOD: u64 = 40;

/// After Box3D's falling trees.
pub fn trees(factor: u32) -> Built {
    let (mut world, mut pole) = (World::new(Settings::default())?, BodyDef::dynamic());
    let ripples = terrain(100, |x, z| 0.4 * libm::sinf(0.2 * PI * x) * libm::sinf(0.1 * PI * z))?;
    world.add_body(BodyDef::fixed().collider(Collider::new(ripples).friction(0.9)))?;
    let mut radius = 0.75;
    for level in 0..22 {
        let corner = |i: usize| {
            let y = 1.5 * level as f32 + [-radius, 1.5 + radius][i / 6];
            Quat::from_axis_angle(Vec3::Y, TAU * i as f32 / 6.0) * Vec3::new(radius, y, 0.0)
        };
        let prism = Shape::hull(&std::array::from_fn::<_, 12, _>(corner))?;
        pole = pole.collider(Collider::new(prism).friction(0.9));
        radius *= 0.95;
    }
    for (i, place) in grid([factor, 1, 50], 3.0).enumerate() {
        let spin = Vec3::Z * ((0.25 + 0.005 * (i % 50) as f32) * [1.0, -1.0][i % 2]);
        let foot = place + Vec3::Y * 2.0;
        let id = world.add_body(pole.clone().position(foot).angular_velocity(spin))?;
        let arm = world.body(id)?.world_center_of_mass() - samestep::ExactPoint::from(foot);
        world.body_mut(id)?.set_linear_velocity(spin.cross(arm))?;
    }
    Ok(world)
}

/// Bodies that lie about on hills, to be cast at.
pub fn queries(factor: u32) -> Built {
    let (mut world, mut random) = (World::new(Settings::default())?, Random(7));
    for shape in mixed_shapes()?.iter().cycle().take(2000 * factor as usize) {
        let Vec3 { x, z, .. } = random.point() * 95.0;
        let def = BodyDef::dynamic().position([x, hills(x, z) + 0.8, z]);
        world.add_body(def.rotation(random.rotation()).collider(shape.clone()))?;
    }
    world.add_body(BodyDef::fixed().collider(terrain(100, hills)?))?;
    Ok(world)
}

/// `arena` with ten times the area and ten times the kicked bodies, inside as many sleeping stacks.
pub fn crowd(_: u32) -> Built {
    let mut world = World::new(Settings::default())?;
    for (place, shape) in grid([50, 1, 40], 1.5).zip(mixed_shapes()?.iter().cycle()) {
        world
            .add_body(BodyDef::dynamic().position(place + Vec3::Y * 2.0).collider(shape.clone()))?;
    }
    let (cube, out) = (Shape::cuboid([0.5; 3])?, |at: Vec3| at.abs().max_element());
    for place in grid([75, 1, 75], 3.0).filter(|&at| out(at) > 106.0).take(500) {
        for level in [0.5, 1.5, 2.5, 3.5] {
            let def = BodyDef::dynamic().position(place + Vec3::Y * level);
            world.add_body(def.collider(cube.clone()))?;
        }
    }
    let fade = |x, z| scalar::clamp((88.0 - out(Vec3::new(x, 0.0, z))) / 12.0, 0.0, 1.0);
    world.add_body(BodyDef::fixed().collider(terrain(114, |x, z| hills(x, z) * fade(x, z))?))?;
    Ok(world)
}

/// The velocity that a body of `crowd` gets before the step from `tick`, if any. A tenth of the
/// arena's pull towards the centre spreads the bodies over ten times its area.
pub fn crowd_kick(body: usize, tick: u64, position: impl FnOnce() -> Vec3) -> Option<Vec3> {
    (tick + body as u64).is_multiple_of(KICK_PERIOD).then(|| {
        let random = Random((tick << 32) | body as u64).point();
        Vec3 { y: 1.5, ..random * 4.0 - position() * 0.006 }
    })
}

fn hills(x: f32, z: f32) -> f32 {
    0.5 * libm::sinf(0.3 * x) * libm::cosf(0.3 * z)
}

fn mixed_shapes() -> Result<[Shape; 3], Error> {
    Ok([Shape::cuboid([0.4; 3])?, Shape::sphere(0.45)?, Shape::capsule(0.3, 0.5)?])
}

/// A mesh of 1 m cells.
fn terrain(half_width: u32, height: impl Fn(f32, f32) -> f32) -> Result<Shape, Error> {
    let side = 2 * half_width + 1;
    let lift = |at: Vec3| Vec3 { y: height(at.x, at.z), ..at };
    let vertices: Vec<_> = grid([side, 1, side], 1.0).map(lift).collect();
    let corners = (0..side * (side - 1)).filter(|i| i % side < side - 1);
    let cell = |i: u32| [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]];
    Shape::mesh(&vertices, &corners.flat_map(cell).collect::<Vec<_>>())
}
