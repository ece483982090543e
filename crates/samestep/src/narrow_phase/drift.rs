use crate::math::{Quat, Vec3, min};
use crate::scene::Scene;
use crate::state::{ContactPoint, ContactRow};

/// How two bodies have moved since their contact was built, to first order.
#[derive(Clone, Copy)]
pub(crate) struct Drift {
    /// Of B's centre of mass, relative to A's.
    pub shift: Vec3,
    /// Of each body, as a rotation vector.
    pub turns: [Vec3; 2],
}

impl Drift {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn since(row: &ContactRow, scene: &Scene) -> Self {
        let [a, b] = scene.centers(row.key);
        let turn = |now: Quat, then: Quat| {
            let change = now * then.inverse();
            change.vector() * if change.w < 0.0 { -2.0 } else { 2.0 }
        };
        let turns = [turn(a.rotation, row.rotations[0]), turn(b.rotation, row.rotations[1])];
        Self { shift: b.position - a.position - row.offset, turns }
    }

    #[inline]
    pub fn separation(&self, row: &ContactRow, point: &ContactPoint) -> f32 {
        let [a, b] = self.turns;
        let moved = self.shift + b.cross(point.anchor - row.offset) - a.cross(point.anchor);
        point.separation + row.normal.dot(moved)
    }

    /// The least of a contact's gaps.
    pub fn lowest(&self, row: &ContactRow) -> f32 {
        row.points().iter().map(|point| self.separation(row, point)).fold(f32::MAX, min)
    }
}
