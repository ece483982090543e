//! Saves as they travel between peers: compressed, and without the start's level and shapes.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use samestep_game::{Baseline, Save};

use crate::protocol::MAX_STATE;

/// Bytes of a save before compression. It bounds the memory that another peer's save can take.
const MAX_SAVE: usize = 64 << 20;
/// The fastest that compresses, because the sender is in the middle of a frame.
const LEVEL: u8 = 1;

/// `None` if the save is too large to send.
pub(super) fn pack(baseline: &Baseline, save: &Save) -> Option<Vec<u8>> {
    let bytes = baseline.pack(save).ok().filter(|bytes| bytes.len() <= MAX_SAVE)?;
    Some(compress_to_vec(&bytes, LEVEL)).filter(|packed| packed.len() <= MAX_STATE)
}

/// `None` unless `packed` is a whole save of `tick`.
pub(super) fn unpack(baseline: &Baseline, packed: &[u8], tick: u64) -> Option<Save> {
    let bytes = decompress_to_vec_with_limit(packed, MAX_SAVE).ok()?;
    baseline.unpack(&bytes).ok().filter(|save| save.tick() == tick)
}
