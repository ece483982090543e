//! Puts pairs of like shapes next to each other.
//!
//! The tests for all kinds of pair together are more code than a core's instruction cache holds, and each kind
//! branches in ways of its own. No result depends on the order in which pairs are looked at.

use crate::broad_phase::Proxy;
use crate::geometry::Kind;
use crate::sieve::Sieve;

/// How many pairs are put in order at once.
pub(super) const PLACES: usize = 128;
/// The classes of shape that have tests of their own.
const CLASSES: usize = 5;
const MESH: usize = CLASSES - 1;

#[derive(Default)]
pub(super) struct Agenda {
    /// For each two classes, a bit for each place.
    places: [[u64; PLACES / 64]; first_with(CLASSES)],
}

impl Agenda {
    #[inline(always)]
    pub fn add(&mut self, place: usize, [a, b]: [&Proxy; 2]) {
        let (low, high) = (class(a).min(class(b)), class(a).max(class(b)));
        self.places[first_with(high) + low][place / 64] |= 1 << (place % 64);
    }

    /// Visits each place, and tells whether its pair has a mesh.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, bool)) {
        for (word, &bits) in self.places.as_flattened().iter().enumerate() {
            for bit in Sieve(bits) {
                visit(word * 64 % PLACES + bit, word * 64 / PLACES >= first_with(MESH));
            }
        }
    }
}

/// Where the pairs begin whose higher class is this one.
const fn first_with(class: usize) -> usize {
    class * (class + 1) / 2
}

#[inline(always)]
fn class(proxy: &Proxy) -> usize {
    match proxy.shape.kind() {
        Kind::Sphere { .. } => 0,
        Kind::Capsule { .. } => 1,
        Kind::Cuboid { .. } => 2,
        Kind::Mesh(_) => MESH,
        _ => 3,
    }
}
