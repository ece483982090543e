//! The one list of the kinds of constraint.

use std::ops::{Index, IndexMut};

/// The solver takes the kinds in this order in each pass, so the last has the last word.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Push,
    Wheel,
    Contact,
    Joint,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Push, Self::Wheel, Self::Contact, Self::Joint];
}

/// One value for each kind.
#[derive(Default)]
pub(crate) struct ByKind<T>(pub [T; Kind::ALL.len()]);

impl<T> Index<Kind> for ByKind<T> {
    type Output = T;
    #[inline]
    fn index(&self, kind: Kind) -> &T {
        &self.0[kind as usize]
    }
}

impl<T> IndexMut<Kind> for ByKind<T> {
    #[inline]
    fn index_mut(&mut self, kind: Kind) -> &mut T {
        &mut self.0[kind as usize]
    }
}
