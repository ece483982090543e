use samestep::{BodyDef, BodyId, Error, Shape, Vec3, World};

use super::SceneError;
use super::parts::{at, centered, check, dynamic, mixed_shapes, noise};

/// The moving bodies start on a grid of this size.
const COLUMNS: u32 = 20;
const ROWS: u32 = 10;
/// Ticks between two kicks of one body.
const KICK_PERIOD: u32 = 40;
/// Stacks stand on a grid of 3 m, from the first ring of it that lies beyond 33 m.
const STACK_PITCH: i32 = 3;
const FIRST_RING: i32 = 12;
const STACK_HEIGHT: u32 = 4;
/// The hills fade to flat between these distances from the centre, in metres.
const HILLS_END: f32 = 24.0;
const FLAT_START: f32 = 28.0;

/// A typical rollback game: 200 bodies, `body0` onwards, are kicked about on hilly terrain, and
/// around them stacks of four cubes, `cube0` onwards, soon fall asleep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arena {
    /// How many stacks, at most 100,000.
    pub stacks: u32,
    /// Half the width of the terrain in one-metre cells, 30 to 1,000. It grows to hold the stacks.
    pub half_width: u32,
}

/// The new velocity that one of the arena's bodies gets before a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kick {
    /// The body's place in id order, which is also the index of its id.
    pub body: u32,
    noise: [f32; 2],
}

impl Kick {
    /// The velocity for a body at `position`: random, with a pull towards the centre.
    pub fn velocity(&self, position: Vec3) -> Vec3 {
        let [u, w] = self.noise;
        Vec3::new(4.0 * u - 0.06 * position.x, 1.5, 4.0 * w - 0.06 * position.z)
    }
}

impl Default for Arena {
    fn default() -> Self {
        Self { stacks: 500, half_width: 50 }
    }
}

impl Arena {
    /// The kicks that come before the step from `tick`, in the order of their bodies.
    pub fn kicks(tick: u64) -> impl Iterator<Item = Kick> {
        let first = (KICK_PERIOD - (tick % u64::from(KICK_PERIOD)) as u32) % KICK_PERIOD;
        let bodies = (first..COLUMNS * ROWS).step_by(KICK_PERIOD as usize);
        bodies.map(move |body| Kick { body, noise: noise(body, tick) })
    }

    pub(super) fn populate(&self, world: &mut World) -> Result<(), SceneError> {
        check("stacks", self.stacks, 0..=100_000)?;
        check("half width", self.half_width, 30..=1000)?;
        for (i, shape) in (0..COLUMNS * ROWS).zip(mixed_shapes()?.into_iter().cycle()) {
            let pose =
                at(centered(i % COLUMNS, COLUMNS, 1.5), 2.0, centered(i / COLUMNS, ROWS, 1.5));
            world.add_body(dynamic(&format!("body{i}"), pose, shape))?;
        }

        let cube = Shape::cuboid([0.5; 3])?;
        let mut half_width = self.half_width as i32;
        for (stack, [x, z]) in (0..self.stacks).zip(stack_places()) {
            half_width = half_width.max(x.abs().max(z.abs()) + 2);
            for level in 0..STACK_HEIGHT {
                let name = format!("cube{}", stack * STACK_HEIGHT + level);
                let pose = at(x as f32, level as f32 + 0.5, z as f32);
                world.add_body(dynamic(&name, pose, cube.clone()))?;
            }
        }
        world.add_body(BodyDef::fixed().name("terrain").collider(terrain(half_width)?))?;
        Ok(())
    }
}

pub(super) fn script(world: &mut World) {
    for kick in Arena::kicks(world.tick()) {
        // A body that the user has removed, fixed in place or lost just misses its kick.
        let id = BodyId::from_bits(kick.body.into());
        if let Ok(velocity) = world.body(id).map(|body| kick.velocity(body.position())) {
            let _ = world.body_mut(id).and_then(|mut body| body.set_linear_velocity(velocity));
        }
    }
}

/// The x and z of each stack, ring by ring outwards.
fn stack_places() -> impl Iterator<Item = [i32; 2]> {
    let ring = |r: i32| (-r..r).flat_map(move |i| [[i, -r], [r, i], [-i, r], [-r, -i]]);
    (FIRST_RING..).flat_map(ring).map(|place| place.map(|n| n * STACK_PITCH))
}

pub(super) fn terrain(half_width: i32) -> Result<Shape, Error> {
    let lines = || (-half_width..=half_width).map(|n| n as f32);
    let vertices: Vec<_> =
        lines().flat_map(|z| lines().map(move |x| Vec3::new(x, height(x, z), z))).collect();
    let cells = 2 * half_width as u32;
    let corners = (0..cells).flat_map(|z| (0..cells).map(move |x| z * (cells + 1) + x));
    let triangles: Vec<_> = corners
        .flat_map(|i| [[i, i + cells + 1, i + 1], [i + 1, i + cells + 1, i + cells + 2]])
        .collect();
    Shape::mesh(&vertices, &triangles)
}

pub(super) fn height(x: f32, z: f32) -> f32 {
    let distance = if x.abs() > z.abs() { x.abs() } else { z.abs() };
    let hills = 0.5 * libm::sinf(0.3 * x) * libm::cosf(0.3 * z);
    match distance {
        ..=HILLS_END => hills,
        FLAT_START.. => 0.0,
        _ => hills * (FLAT_START - distance) / (FLAT_START - HILLS_END),
    }
}
