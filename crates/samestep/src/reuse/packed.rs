//! Contact rows without their blocks of zeros, which are a third of most: unused points, rolling, belts.

use bytemuck::{Zeroable, must_cast_mut, must_cast_ref};

use crate::state::{ContactRow, PairKey};

type Blocks = [[u32; 4]; size_of::<ContactRow>() / 16];

/// Appends a word with a bit for each block that is not zero, and then those blocks.
#[inline]
pub(super) fn pack(row: &ContactRow, words: &mut Vec<u32>) {
    let (mut kept, mut count, mut bits) = (Blocks::zeroed(), 0, 0);
    for (index, &block) in must_cast_ref::<_, Blocks>(row).iter().enumerate() {
        kept[count] = block;
        count += usize::from(block != [0; 4]);
        bits |= u32::from(block != [0; 4]) << index;
    }
    words.push(bits);
    words.extend_from_slice(kept[..count].as_flattened());
}

/// One row, as it was appended.
pub(super) struct Packed<'a> {
    bits: u32,
    blocks: &'a [[u32; 4]],
}

#[inline]
pub(super) fn unpack(mut words: &[u32]) -> impl Iterator<Item = Packed<'_>> {
    std::iter::from_fn(move || {
        let bits = *words.split_off_first()?;
        Some(Packed {
            bits,
            blocks: words.split_off(..4 * bits.count_ones() as usize)?.as_chunks().0,
        })
    })
}

impl Packed<'_> {
    /// See [`ContactRow::order`]. That is in the first block, which is never zero.
    #[inline]
    pub fn order(&self) -> (PairKey, u8) {
        let mut row = ContactRow::zeroed();
        must_cast_mut::<_, Blocks>(&mut row)[0] = self.blocks[0];
        row.order()
    }

    #[inline]
    pub fn write(&self, row: &mut ContactRow) {
        let mut next = 0;
        for (index, block) in must_cast_mut::<_, Blocks>(row).iter_mut().enumerate() {
            let is_kept = self.bits >> index & 1;
            let kept = self.blocks[next.min(self.blocks.len() - 1)];
            *block = kept.map(|word| word & is_kept.wrapping_neg());
            next += is_kept as usize;
        }
    }
}
