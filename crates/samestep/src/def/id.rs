use std::fmt;

/// Tables are dense, so the highest index in use sets their size.
pub(crate) const MAX_SLOTS: u32 = 1 << 20;

macro_rules! generational_id {
    ($name:ident, $noun:literal) => {
        #[doc = concat!("Names a ", $noun, ". It is the same on every machine, and in saves.")]
        ///
        /// An index is reused after a removal, with the next generation, so a stale id is an error
        /// and never names a newcomer.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            pub(crate) index: u32,
            pub(crate) generation: u32,
        }

        impl $name {
            /// The slot: the lowest that was free, unless the caller chose one.
            pub const fn index(self) -> u32 {
                self.index
            }

            /// How often the slot had been vacated before.
            pub const fn generation(self) -> u32 {
                self.generation
            }

            /// The id as one number, for storing. The index is in the low half.
            pub const fn to_bits(self) -> u64 {
                (self.generation as u64) << 32 | self.index as u64
            }

            /// The id that [`to_bits`](Self::to_bits) gave.
            pub const fn from_bits(bits: u64) -> Self {
                Self { index: bits as u32, generation: (bits >> 32) as u32 }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.generation {
                    0 => write!(f, "{} {}", $noun, self.index),
                    generation => write!(f, "{} {} (generation {generation})", $noun, self.index),
                }
            }
        }
    };
}

generational_id!(BodyId, "body");
generational_id!(JointId, "joint");

/// Names one collider of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId {
    /// The body that carries it.
    pub body: BodyId,
    /// Its place among that body's colliders.
    pub index: u32,
}
