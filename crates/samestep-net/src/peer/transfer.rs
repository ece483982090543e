//! Saves as they travel between peers: compressed, and without the start's level and shapes.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use samestep_game::{Baseline, Save};

use crate::protocol::MAX_STATE;

/// Bytes of a save before compression. It bounds the memory that another peer's save can take.
const MAX_SAVE: usize = 64 << 20;
/// The fastest that compresses, because the sender is in the middle of a frame.
const LEVEL: u8 = 1;

/// `None` if the tick is too large to send.
pub(super) fn compress(packed: &[u8]) -> Option<Vec<u8>> {
    let compressed = (packed.len() <= MAX_SAVE).then(|| compress_to_vec(packed, LEVEL));
    compressed.filter(|compressed| compressed.len() <= MAX_STATE)
}

pub(super) fn expand(compressed: &[u8]) -> Option<Vec<u8>> {
    decompress_to_vec_with_limit(compressed, MAX_SAVE).ok()
}

/// `None` unless `compressed` is a whole save of `tick`.
pub(super) fn unpack(baseline: &Baseline, compressed: &[u8], tick: u64) -> Option<Save> {
    baseline.unpack(&expand(compressed)?).ok().filter(|save| save.tick() == tick)
}
