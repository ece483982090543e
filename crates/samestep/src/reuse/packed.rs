//! Contact rows without their blocks of zeros, which are a third of most: unused points, rolling, belts.

use bytemuck::{Zeroable, must_cast_mut, must_cast_ref};

use crate::state::ContactRow;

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

#[inline]
pub(super) fn unpack(mut words: &[u32]) -> impl Iterator<Item = ContactRow> {
    std::iter::from_fn(move || {
        let (mut row, mut bits) = (ContactRow::zeroed(), *words.split_off_first()?);
        for &block in words.split_off(..4 * bits.count_ones() as usize)?.as_chunks().0 {
            must_cast_mut::<_, Blocks>(&mut row)[bits.trailing_zeros() as usize] = block;
            bits &= bits - 1;
        }
        Some(row)
    })
}
