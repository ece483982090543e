//! Seeded numbers, poses and shapes.

use samestep::{Quat, Shape, Vec3};

/// Vigna's SplitMix64, so that neighbouring seeds give unrelated cases.
pub struct Random(pub u64);

impl Random {
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((bits >> 40) as f32 / (1 << 24) as f32)
    }

    /// Each order of magnitude is as likely as the next.
    pub fn log_range(&mut self, low: f32, high: f32) -> f32 {
        libm::expf(self.range(libm::logf(low), libm::logf(high)))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.range(0.0, count as f32) as usize
    }

    pub fn vector(&mut self) -> Vec3 {
        [(); 3].map(|()| self.range(-1.0, 1.0)).into()
    }

    pub fn direction(&mut self) -> Vec3 {
        self.vector().normalized().unwrap()
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from([(); 4].map(|()| self.range(-1.0, 1.0))).normalized().unwrap()
    }

    /// Any kind of solid, with each side between `smallest` and `largest`.
    pub fn shape(&mut self, smallest: f32, largest: f32) -> Shape {
        let [a, b, c] = [(); 3].map(|()| 0.5 * self.log_range(smallest, largest));
        match self.below(8) {
            0 => Shape::sphere(a),
            1 => Shape::capsule(a, b),
            2 => Shape::cuboid([a, b, c]),
            3 => Shape::cylinder(a, 2.0 * b),
            4 => Shape::cone(a, 2.0 * b),
            5 => Shape::tapered_cylinder(a, c, 2.0 * b),
            6 => Shape::tapered_capsule(a, c, b),
            _ => Shape::hull(&[(); 14].map(|()| {
                let direction = self.direction();
                Vec3::new(direction.x * a, direction.y * b, direction.z * c)
            })),
        }
        .unwrap()
    }
}
