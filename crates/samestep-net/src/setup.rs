//! What a match's start is built from.

use serde::{Deserialize, Serialize};

/// All that peers must know to build the same start. The relay gives each the same, before the
/// match: see [`Peer::from_setup`](crate::Peer::from_setup).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// 0 for the first match, and one more for each rematch.
    pub round: u32,
    /// The match's [`seed`](crate::MatchOptions::seed).
    pub seed: u64,
    /// The match's [`settings`](crate::MatchOptions::settings).
    pub settings: Vec<u8>,
    /// For each player's seat, the [host's data](crate::MatchOptions::seat_data), or else what its
    /// peer brought. It is empty if neither had any by the time that enough players were in.
    /// A modified client can bring anything, so fall back on a default rather than fail.
    pub seats: Vec<Vec<u8>>,
}
