use samestep::World;

use super::SceneError;
use super::parts::{add_ground, at, centered, check, dynamic, fixed_box, mixed_shapes, noise};

/// Metres between neighbours at the start, and the most that each is moved sideways.
const PITCH: f32 = 1.2;
const JITTER: f32 = 0.1;
/// Metres of bin for each body along a side.
const BIN_PITCH: f32 = 1.25;

/// Cubes, spheres and capsules, `body0` onwards, dropped into a bin in square layers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pile {
    /// How many: at most 1,000 layers and 500,000 in all.
    pub bodies: u32,
    /// Bodies along the side of a layer, at most 150. The default 16 makes the bin 20 m wide.
    pub side: u32,
}

impl Default for Pile {
    fn default() -> Self {
        Self { bodies: 5000, side: 16 }
    }
}

impl Pile {
    pub(super) fn populate(&self, world: &mut World) -> Result<(), SceneError> {
        check("side", self.side, 1..=150)?;
        let layer = self.side * self.side;
        check("bodies", self.bodies, 1..=(1000 * layer).min(500_000))?;
        add_ground(world)?;

        let wall = self.side as f32 * BIN_PITCH / 2.0 + 0.5;
        let half_height = 1.0 + self.bodies.div_ceil(layer) as f32 * PITCH / 2.0;
        let (along_x, along_z) = ([wall + 0.5, half_height, 0.5], [0.5, half_height, wall - 0.5]);
        world.add_body(fixed_box("left wall", at(-wall, half_height, 0.0), along_z)?)?;
        world.add_body(fixed_box("right wall", at(wall, half_height, 0.0), along_z)?)?;
        world.add_body(fixed_box("back wall", at(0.0, half_height, -wall), along_x)?)?;
        world.add_body(fixed_box("front wall", at(0.0, half_height, wall), along_x)?)?;

        for (i, shape) in (0..self.bodies).zip(mixed_shapes()?.into_iter().cycle()) {
            let [u, w] = noise(i, 0);
            let x = centered(i % self.side, self.side, PITCH) + JITTER * u;
            let z = centered(i % layer / self.side, self.side, PITCH) + JITTER * w;
            let y = 1.0 + (i / layer) as f32 * PITCH;
            world.add_body(dynamic(&format!("body{i}"), at(x, y, z), shape))?;
        }
        Ok(())
    }
}
