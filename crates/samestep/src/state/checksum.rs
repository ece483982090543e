use std::fmt;
use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_128;

use super::State;
use crate::error::Error;

/// 128 bits that tell whether two worlds are in the same state. It prints as 32 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checksum(u128);

impl Checksum {
    /// The checksum as a number.
    pub const fn to_bits(self) -> u128 {
        self.0
    }

    /// The checksum that [`to_bits`](Self::to_bits) gave.
    pub const fn from_bits(bits: u128) -> Self {
        Self(bits)
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Checksum {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let well_formed = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        u128::from_str_radix(text, 16)
            .ok()
            .filter(|_| well_formed)
            .map(Self)
            .ok_or_else(|| Error::invalid("checksum", format!("{text:?}"), "32 hex digits"))
    }
}

impl State {
    /// Brings the hashes of the bodies' and the joints' definitions up to date, which are slow to work out.
    pub fn hash_definitions(&mut self) {
        for (table, number) in self.tables().zip(0..).filter(|(it, _)| it.is_definition()) {
            table.sum(number);
        }
    }

    /// A sum does not depend on the order of its terms, so only changed rows are hashed.
    pub fn checksum(&mut self) -> Checksum {
        let tick = xxh3_128(&self.tick.to_le_bytes());
        let sums = self.tables().zip(0..).map(|(table, number)| table.sum(number));
        Checksum(sums.fold(tick, u128::wrapping_add))
    }
}
