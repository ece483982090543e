//! The patch that many contacts between the same two bodies make together.
//!
//! A table stands on all its legs, and a crate on all the tiles under it. Each contact alone is far narrower, and
//! would be taken for a far more slender column.

use crate::math::{Vec3, max};
use crate::state::ContactRow;

/// Places are counted in whole units, of which so many make the body's reach, so that their order does not matter.
const UNITS: f32 = 4096.0;
/// A point bears within this many slops.
const BEARING: f32 = 2.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    /// How many of the contacts bear.
    pub contacts: u32,
    /// Over the points that do, the sums of 1, x, y, x², xy and y², in a level plane.
    sums: [i64; 6],
}

impl Footprint {
    /// Adds a contact that holds up a body with this way `down` and this reach.
    pub fn add(&mut self, row: &ContactRow, down: Vec3, extent: f32) {
        let center = if row.normal.dot(down) < 0.0 { row.offset } else { Vec3::ZERO };
        let (across, before) = (down.perpendicular(), self.sums[0]);
        for point in row.points().iter().filter(|it| it.separation <= BEARING * row.slop) {
            let arm = (point.anchor - center) * (UNITS / extent);
            let [x, y] = [across, down.cross(across)].map(|axis| i64::from(arm.dot(axis) as i16));
            let terms = [1, x, y, x * x, x * y, y * y];
            self.sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        self.contacts += u32::from(self.sums[0] > before);
    }

    /// See [`ContactRow::spread`].
    pub fn spread(&self, extent: f32) -> [f32; 2] {
        let [_, x, y, xx, xy, yy] = self.sums.map(|sum| sum as f64 / self.sums[0].max(1) as f64);
        let (xx, xy, yy) = (xx - x * x, xy - x * y, yy - y * y);
        let (mean, apart) = (0.5 * (xx + yy), (0.25 * (xx - yy) * (xx - yy) + xy * xy).sqrt());
        [max(mean - apart, 0.0), mean + apart]
            .map(|it| it as f32 * (extent / UNITS) * (extent / UNITS))
    }
}
