//! A set of slots that costs only what it holds to go through and to empty.

#[derive(Default)]
pub(crate) struct SlotSet {
    /// By slot, one more than its place in the list, or 0.
    places: Vec<u32>,
    slots: Vec<u32>,
}

impl SlotSet {
    #[inline]
    pub fn place(&self, slot: u32) -> Option<usize> {
        (*self.places.get(slot as usize)? as usize).checked_sub(1)
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.place(slot).is_some()
    }

    /// In no meaningful order.
    #[inline]
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// Gives its place.
    #[inline]
    pub fn insert(&mut self, slot: u32) -> usize {
        self.place(slot).unwrap_or_else(|| self.push(slot))
    }

    fn push(&mut self, slot: u32) -> usize {
        if slot as usize >= self.places.len() {
            self.places.resize(slot as usize + 1, 0);
        }
        self.slots.push(slot);
        self.places[slot as usize] = self.slots.len() as u32;
        self.slots.len() - 1
    }

    pub fn remove(&mut self, slot: u32) {
        let Some(place) = self.place(slot) else { return };
        self.slots.swap_remove(place);
        if let Some(&filler) = self.slots.get(place) {
            self.places[filler as usize] = place as u32 + 1;
        }
        self.places[slot as usize] = 0;
    }

    pub fn clear(&mut self) {
        self.slots.drain(..).for_each(|slot| self.places[slot as usize] = 0);
    }
}
