//! A few pairs of slots, looked up by the first.

/// It is a sorted list, since it is read far more often than it changes.
#[derive(Default)]
pub(super) struct Relation(Vec<(u32, u32)>);

impl Relation {
    pub fn insert(&mut self, pair: (u32, u32)) {
        if let Err(place) = self.0.binary_search(&pair) {
            self.0.insert(place, pair);
        }
    }

    pub fn remove(&mut self, pair: (u32, u32)) {
        if let Ok(place) = self.0.binary_search(&pair) {
            self.0.remove(place);
        }
    }

    /// In order.
    #[inline]
    pub fn pairs(&self) -> &[(u32, u32)] {
        &self.0
    }

    /// The second slot of each pair that has this `first`, in order.
    #[inline]
    pub fn of(&self, first: u32) -> impl Iterator<Item = u32> {
        let later = &self.0[self.0.partition_point(|pair| pair.0 < first)..];
        later.iter().take_while(move |pair| pair.0 == first).map(|pair| pair.1)
    }
}
