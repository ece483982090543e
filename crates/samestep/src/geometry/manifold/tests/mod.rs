mod exact;
mod meshes;
mod random;

use std::collections::BTreeSet;

use super::{Collector, Manifold, collide};
use crate::geometry::Shape;
use crate::math::{Pose, Quat, Vec3, min};

fn manifolds(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, margin: f32) -> Vec<Manifold> {
    let mut out = Collector::default();
    collide(a, pose_a, b, pose_b, margin, &mut out);
    for manifold in out.manifolds() {
        assert!((manifold.normal.length() - 1.0).abs() < 1e-4, "{manifold:?}");
        assert!((1..=4).contains(&manifold.count));
        for point in manifold.points() {
            assert!(point.position.is_finite() && point.separation <= margin, "{manifold:?}");
        }
        assert_eq!(ids(manifold).len(), manifold.points().len(), "{manifold:?}");
    }
    out.manifolds
}

/// The one manifold of a shape over another at the origin.
#[track_caller]
fn single(below: &Shape, above: &Shape, pose: impl Into<Pose>, margin: f32) -> Manifold {
    let pose = pose.into();
    let found = manifolds(below, Pose::IDENTITY, above, pose, margin);
    assert_eq!(found.len(), 1, "{below:?} {above:?} {pose:?} {found:?}");
    found[0]
}

fn ids(manifold: &Manifold) -> BTreeSet<u32> {
    manifold.points().iter().map(|point| point.id).collect()
}

fn least(manifold: &Manifold) -> f32 {
    manifold.points().iter().map(|point| point.separation).fold(f32::MAX, min)
}

fn cube() -> Shape {
    Shape::cuboid([0.5; 3]).unwrap()
}

fn degrees(axis: impl Into<Vec3>, angle: f32) -> Quat {
    Quat::from_axis_angle(axis, angle.to_radians())
}

/// Knuth's linear congruential generator.
struct Random(u64);

impl Random {
    fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * ((self.0 >> 40) as f32 / (1 << 24) as f32)
    }

    fn log_range(&mut self, low: f32, high: f32) -> f32 {
        libm::expf(self.range(libm::logf(low), libm::logf(high)))
    }

    fn vector(&mut self) -> Vec3 {
        [(); 3].map(|()| self.range(-1.0, 1.0)).into()
    }

    fn direction(&mut self) -> Vec3 {
        self.vector().normalized().unwrap()
    }

    /// Half of them are quarter turns, or nearly so, which make faces and edges parallel.
    fn rotation(&mut self) -> Quat {
        let kind = self.range(0.0, 6.0) as u32;
        let mut quarter = |axis| degrees(axis, 90.0 * self.range(0.0, 4.0).floor());
        let square = quarter(Vec3::X) * quarter(Vec3::Y);
        let angle = match kind {
            0 => 0.0,
            1 | 2 => self.log_range(1e-4, 5.0),
            _ => self.range(0.0, 360.0),
        };
        (degrees(self.direction(), angle) * square).normalized().unwrap()
    }

    /// One of the seven kinds of solid, reaching about `size` from its origin.
    fn solid(&mut self, kind: usize, size: f32) -> Shape {
        let [a, b, c] = [(); 3].map(|()| size * self.log_range(0.15, 1.0));
        match kind % 7 {
            0 => Shape::sphere(a),
            1 => Shape::capsule(0.5 * a, b),
            2 => Shape::cuboid([a, b, c]),
            3 => Shape::cylinder(a, b),
            4 => Shape::tapered_cylinder(a, if c < a { 0.0 } else { c }, b),
            5 => Shape::tapered_capsule(0.5 * a, 0.5 * c, b),
            _ => Shape::hull(&[(); 12].map(|()| self.vector().scale(Vec3::new(a, b, c)))),
        }
        .unwrap()
    }
}
