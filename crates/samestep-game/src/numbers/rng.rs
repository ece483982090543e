//! Seeded random numbers, whose sequence is frozen.

use std::ops::{Bound, Range, RangeBounds};

use rand_core::Rng as _;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Fixed;

/// A random number generator to keep in a game's state. It is not fit for secrets.
///
/// A seed gives the same values from every method, on every platform and in every release. The
/// generator is Melissa O'Neill's PCG32 (XSH RR 64/32).
///
/// ```
/// use samestep_game::Rng;
///
/// let mut rng = Rng::new(7);
/// let mut loot = rng.stream(1);
/// assert!((1..=6).contains(&rng.range(1..=6)));
/// assert_eq!(loot.next_u32(), Rng::new(7).stream(1).next_u32());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Position", into = "Position")]
pub struct Rng {
    position: Position,
    generator: Pcg32,
}

/// All that is stored. A state diff then shows which side drew more often.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Position {
    seed: u64,
    draws: u64,
}

impl From<Position> for Rng {
    fn from(position: Position) -> Self {
        // Neighbouring PCG seeds and streams give related sequences, so hash both.
        let hashed = |part| xxh3_64_with_seed(&position.seed.to_le_bytes(), part);
        let mut generator = Pcg32::new(hashed(0), hashed(1));
        generator.advance(position.draws);
        Self { position, generator }
    }
}

impl From<Rng> for Position {
    fn from(rng: Rng) -> Self {
        rng.position
    }
}

impl Rng {
    /// The generator for a seed.
    pub fn new(seed: u64) -> Self {
        Self::resume(seed, 0)
    }

    /// The generator for a seed, after that many [`draws`](Self::draws).
    pub fn resume(seed: u64, draws: u64) -> Self {
        Position { seed, draws }.into()
    }

    /// The seed. With [`draws`](Self::draws) it is the whole state, for those who cannot use serde.
    pub fn seed(&self) -> u64 {
        self.position.seed
    }

    /// How many times 32 bits have been taken.
    pub fn draws(&self) -> u64 {
        self.position.draws
    }

    /// An independent generator, which depends on this one's seed and on `number` but not on what
    /// has been drawn. Give each system its own, so that a new draw in one disturbs no other.
    #[must_use]
    pub fn stream(&self, number: u64) -> Self {
        Self::new(xxh3_64([self.position.seed, number].map(u64::to_le_bytes).as_flattened()))
    }

    /// 32 random bits.
    pub fn next_u32(&mut self) -> u32 {
        self.position.draws = self.position.draws.wrapping_add(1);
        self.generator.next_u32()
    }

    /// 64 random bits, from two draws with the low half first.
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | u64::from(self.next_u32()) << 32
    }

    /// A uniform integer, as in `range(0..10)` or `range(1..=6)`. An empty range gives its start.
    pub fn range(&mut self, range: impl RangeBounds<i32>) -> i32 {
        let low = match range.start_bound() {
            Bound::Included(&low) => low,
            Bound::Excluded(&low) => low.saturating_add(1),
            Bound::Unbounded => i32::MIN,
        };
        let end = match range.end_bound() {
            Bound::Included(&high) => i64::from(high) + 1,
            Bound::Excluded(&end) => i64::from(end),
            Bound::Unbounded => 1 << 31,
        };
        let count = (end - i64::from(low)).try_into().unwrap_or(0);
        low.wrapping_add(self.below(count) as i32)
    }

    /// A uniform number from the start to just below the end. An empty range gives its start.
    pub fn range_fixed(&mut self, range: Range<Fixed>) -> Fixed {
        let (low, end) = (range.start.to_bits(), range.end.to_bits());
        let count = if low < end { end.abs_diff(low) } else { 0 };
        Fixed::from_bits(low.wrapping_add_unsigned(self.below(count)))
    }

    /// A uniform number from the start to just below the end, with 24 random bits. A range that is
    /// empty or infinite gives its start.
    pub fn range_f32(&mut self, range: Range<f32>) -> f32 {
        let unit = f64::from(self.next_u32() >> 8) / f64::from(1 << 24);
        let (low, end) = (f64::from(range.start), f64::from(range.end));
        let value = (low + unit * (end - low)) as f32;
        if range.contains(&value) { value } else { range.start }
    }

    /// True `numerator` times in `denominator`.
    pub fn chance(&mut self, numerator: u32, denominator: u32) -> bool {
        self.below(denominator.into()) < u64::from(numerator)
    }

    /// One of the items, or `None` if there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u64) as usize)
    }

    /// Puts the items in a uniformly random order (Fisher–Yates, from the back).
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    /// Uniform in `0..count`, or 0 if that is empty: Daniel Lemire's multiply and reject.
    fn below(&mut self, count: u64) -> u64 {
        let biased = count.wrapping_neg().checked_rem(count).unwrap_or(0);
        loop {
            let product = u128::from(self.next_u64()) * u128::from(count);
            if product as u64 >= biased {
                return (product >> 64) as u64;
            }
        }
    }
}
