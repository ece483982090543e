//! The scenes that are not built in. Each takes a factor on its number of bodies.

mod fast;
mod heaps;
mod jointed;
mod terrains;

use samestep::{BodyDef, Error, Quat, Settings, Shape, Vec3, World};

pub use fast::{fast, shrapnel};
pub use heaps::{barrels, coins, hulls, washer};
pub use jointed::{net, ragdolls};
pub use terrains::{CROWD, crowd, crowd_kick, queries, trees};

pub type Built = Result<World, Error>;

/// Sebastiano Vigna's SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        low + (high - low) * (bits >> 40) as f32 / (1 << 24) as f32
    }

    /// A point of the cube from −1 to 1.
    pub fn point(&mut self) -> Vec3 {
        [(); 3].map(|()| self.between(-1.0, 1.0)).into()
    }

    pub fn direction(&mut self) -> Vec3 {
        loop {
            if let Some(way) = Some(self.point()).filter(|it| it.length() <= 1.0) {
                return way.normalized().unwrap_or(Vec3::Y);
            }
        }
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_axis_angle(self.direction(), self.between(0.0, std::f32::consts::TAU))
    }
}

/// A world with a ground of 500 × 500 m, whose top is at y = 0.
fn ground() -> Built {
    let mut world = World::new(Settings::default())?;
    let slab = Shape::cuboid([250.0, 1.0, 250.0])?;
    world.add_body(BodyDef::fixed().position([0.0, -1.0, 0.0]).collider(slab))?;
    Ok(world)
}

/// The places of a grid whose lowest layer is centred on the origin, layer by layer.
fn grid([columns, layers, rows]: [u32; 3], pitch: f32) -> impl Iterator<Item = Vec3> + Clone {
    let centered = |index: u32, count: u32| index as f32 - (count - 1) as f32 / 2.0;
    (0..columns * layers * rows).map(move |i| {
        let (x, z) = (centered(i % columns, columns), centered(i / columns % rows, rows));
        Vec3::new(x, (i / (columns * rows)) as f32, z) * pitch
    })
}
