//! Packs constraints that must be solved in one order into bundles, without changing the result.
//!
//! Each goes into the first bundle with room that comes after all earlier ones on its two bodies.

use crate::simd::BUNDLE;

#[derive(Default)]
pub(super) struct Schedule {
    /// By body, the first bundle that comes after all its constraints so far.
    after: Vec<u32>,
    /// By bundle, how many it has.
    counts: Vec<u8>,
    /// All before this one are full.
    first_open: usize,
}

impl Schedule {
    pub fn clear(&mut self) {
        self.after.clear();
        self.counts.clear();
        self.first_open = 0;
    }

    /// The bundle for the next constraint. A body that nothing moves has the number 0, and holds none up.
    pub fn place(&mut self, bodies: [u32; 2]) -> usize {
        let [a, b] = bodies.map(|body| body as usize);
        self.after.resize(self.after.len().max(a.max(b) + 1), 0);
        let open_from = |first: usize| {
            first + self.counts[first..].iter().take_while(|&&it| usize::from(it) == BUNDLE).count()
        };
        self.first_open = open_from(self.first_open);
        let place = open_from(self.first_open.max(self.after[a].max(self.after[b]) as usize));
        self.counts.resize(self.counts.len().max(place + 1), 0);
        self.counts[place] += 1;
        (self.after[a], self.after[b]) = (place as u32 + 1, place as u32 + 1);
        self.after[0] = 0;
        place
    }
}
