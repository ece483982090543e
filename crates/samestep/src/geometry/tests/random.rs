//! Seeded shapes and poses.

use xxhash_rust::xxh3::xxh3_64;

use crate::geometry::Shape;
use crate::math::{Pose, Quat, Vec3};

/// Hashes a counter, which starts at the seed.
pub(crate) struct Random(pub u64);

impl Random {
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 += 1;
        low + (high - low) * (xxh3_64(&self.0.to_le_bytes()) >> 40) as f32 / (1 << 24) as f32
    }

    /// From 5 mm to 100 m, with each power of ten as likely as the next.
    pub fn size(&mut self) -> f32 {
        0.005 * libm::powf(20_000.0, self.range(0.0, 1.0))
    }

    /// A point of the cube from -1 to 1.
    pub fn point(&mut self) -> Vec3 {
        Vec3::new(self.range(-1.0, 1.0), self.range(-1.0, 1.0), self.range(-1.0, 1.0))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.point().normalized().unwrap()
    }

    /// One in four is a quarter turn or none, so that faces and edges come out parallel.
    pub fn rotation(&mut self) -> Quat {
        if self.range(0.0, 4.0) < 1.0 {
            let angle = (self.range(0.0, 4.0) as u32) as f32 * std::f32::consts::FRAC_PI_2;
            return Quat::from_axis_angle(Vec3::AXES[self.range(0.0, 3.0) as usize], angle);
        }
        Quat::from_axis_angle(self.direction(), self.range(0.0, 6.3))
    }

    pub fn pose(&mut self, spread: f32) -> Pose {
        Pose::new(self.point() * spread, self.rotation())
    }

    /// Any solid shape of about that size, some of them 50 times as long as they are thin.
    pub fn solid(&mut self, size: f32) -> Shape {
        let [a, b, c] = [(); 3].map(|()| 0.5 * size * libm::powf(50.0, self.range(-1.0, 0.0)));
        match self.range(0.0, 8.0) as u32 {
            0 => Shape::sphere(0.5 * size),
            1 => Shape::capsule(a, 2.0 * b),
            2 => Shape::cuboid([a, b, c]),
            3 => Shape::cylinder(a, 2.0 * b),
            4 => Shape::cone(a, 2.0 * b),
            5 => Shape::tapered_cylinder(a, c, 2.0 * b),
            6 => Shape::tapered_capsule(a, c, 2.0 * b),
            _ => Shape::hull(&[(); 24].map(|()| self.point().scale(Vec3::new(a, b, c)))),
        }
        .unwrap()
    }
}
