//! Sorts a run of items by tests whose answers are as good as random.
//!
//! A branch on such a test is mispredicted half the time, and each item then waits for the one before. So the
//! answers are gathered as bits, one test at a time, and the processor works on many items at once.

use std::ops::BitOr;

/// Some places in a run, a bit for each. It visits them from the lowest.
#[derive(Clone, Copy)]
pub(crate) struct Sieve(pub u64);

impl Sieve {
    /// The most items in a run.
    pub const SIZE: usize = u64::BITS as usize;

    /// All of a run that is not empty.
    #[inline(always)]
    pub fn all<T>(run: &[T]) -> Self {
        Self(u64::MAX >> (Self::SIZE - run.len()))
    }

    /// Those that pass a test.
    #[inline(always)]
    pub fn keep(self, mut test: impl FnMut(usize) -> bool) -> Self {
        Self(self.fold(0, |kept, place| kept | u64::from(test(place)) << place))
    }

    #[inline(always)]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl BitOr for Sieve {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Iterator for Sieve {
    type Item = usize;
    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let place = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        place
    }
}
