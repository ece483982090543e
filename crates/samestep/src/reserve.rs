//! Growing the large arrays. A `Vec` doubles, which would leave up to half of a world's memory unused.

pub(crate) trait Reserve {
    /// Makes room for `length` items in all, and for about 1.5% more whenever it has to grow.
    fn reserve_for(&mut self, length: usize);
    /// The same with an eighth more, for items so aligned that the allocator must copy them all to grow.
    fn reserve_well_for(&mut self, length: usize);
}

impl<T> Reserve for Vec<T> {
    #[inline]
    fn reserve_for(&mut self, length: usize) {
        if length > self.capacity() {
            self.reserve_exact(length + length / 64 + 8 - self.len());
        }
    }

    #[inline]
    fn reserve_well_for(&mut self, length: usize) {
        if length > self.capacity() {
            self.reserve_exact(length + length / 8 - self.len());
        }
    }
}
