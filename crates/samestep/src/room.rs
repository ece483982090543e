//! Growing the large arrays. A `Vec` doubles, which would leave up to half of a world's memory unused.

pub(crate) trait Room {
    /// Makes room for `length` items in all, and for about a sixteenth more whenever it has to grow.
    fn make_room(&mut self, length: usize);
}

impl<T> Room for Vec<T> {
    #[inline]
    fn make_room(&mut self, length: usize) {
        if length > self.capacity() {
            self.reserve_exact(length + length / 16 + 8 - self.len());
        }
    }
}
