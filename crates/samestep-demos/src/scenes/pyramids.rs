use samestep::{Shape, World};

use super::SceneError;
use super::parts::{add_ground, at, centered, check, dynamic};

/// Metres between the bases of neighbours along x, and between their centres along z.
const GAP: u32 = 4;
const ROW_PITCH: u32 = 5;
/// Metres of ground in each direction.
const ROOM: u32 = 200;

/// A grid of pyramids of touching 1 m cubes, each one cube deep. The cubes are named `cube0`
/// onwards, from the bottom of each pyramid, so the last is a top.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pyramids {
    /// Pyramids along x. They must fit on the ground, which is 200 m wide.
    pub columns: u32,
    /// Pyramids along z, at most 40.
    pub rows: u32,
    /// Cubes in the bottom layer of each, at most 100.
    pub base: u32,
}

impl Default for Pyramids {
    fn default() -> Self {
        Self { columns: 4, rows: 5, base: 10 }
    }
}

impl Pyramids {
    pub(super) fn populate(&self, world: &mut World) -> Result<(), SceneError> {
        check("base", self.base, 1..=100)?;
        check("columns", self.columns, 1..=ROOM / (self.base + GAP))?;
        check("rows", self.rows, 1..=ROOM / ROW_PITCH)?;
        add_ground(world)?;
        let cube = Shape::cuboid([0.5; 3])?;
        let mut count = 0;
        for pyramid in 0..self.columns * self.rows {
            let x = centered(pyramid % self.columns, self.columns, (self.base + GAP) as f32);
            let z = centered(pyramid / self.columns, self.rows, ROW_PITCH as f32);
            for layer in 0..self.base {
                let width = self.base - layer;
                for place in 0..width {
                    let pose = at(x + centered(place, width, 1.0), layer as f32 + 0.5, z);
                    world.add_body(dynamic(&format!("cube{count}"), pose, cube.clone()))?;
                    count += 1;
                }
            }
        }
        Ok(())
    }
}
