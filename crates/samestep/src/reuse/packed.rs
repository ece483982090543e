//! Contact rows without their blocks of zeros, which are a third of most: unused points, rolling, belts.

use bytemuck::{Zeroable, must_cast, must_cast_mut, must_cast_ref};

use crate::state::{ContactRow, PairKey};

type Block = [u32; 4];
type Blocks = [Block; size_of::<ContactRow>() / size_of::<Block>()];

/// What is known of a row without a look at the rest of it.
#[derive(Clone, Copy)]
pub(super) struct Head {
    /// The first block, which holds the key and the ordinal.
    first: Block,
    /// The slot and the pair that it had. Both are only hints, since another run may deal them otherwise.
    pub slot: u32,
    pub pair: u32,
    /// A bit for each later block that is not zero, and how many those are.
    bits: u16,
    count: u16,
}

#[derive(Default)]
pub(super) struct Packed {
    pub heads: Vec<Head>,
    pub blocks: Vec<Block>,
}

impl Head {
    #[inline]
    pub fn key(&self) -> PairKey {
        must_cast([self.first[0], self.first[1], self.first[2]])
    }

    /// Whether a row is the same manifold of the same colliders, whatever else it holds.
    #[inline]
    pub fn names(&self, row: &ContactRow) -> bool {
        (self.key(), self.first[3].to_ne_bytes()[0]) == row.order()
    }

    /// Writes the row, given the blocks from its own on.
    #[inline]
    pub fn unpack(&self, blocks: &[Block], row: &mut ContactRow) {
        let row = must_cast_mut::<_, Blocks>(row);
        *row = Blocks::zeroed();
        row[0] = self.first;
        let mut bits = self.bits;
        for &block in &blocks[..self.count.into()] {
            row[bits.trailing_zeros() as usize % row.len()] = block;
            bits &= bits.wrapping_sub(1);
        }
    }
}

impl Packed {
    #[inline]
    pub fn push(&mut self, row: &ContactRow, slot: u32, pair: u32) {
        let row = must_cast_ref::<_, Blocks>(row);
        let (mut kept, mut count, mut bits) = (Blocks::zeroed(), 0, 0);
        for (index, &block) in row.iter().enumerate().skip(1) {
            kept[count] = block;
            count += usize::from(block != [0; 4]);
            bits |= u16::from(block != [0; 4]) << index;
        }
        self.heads.push(Head { first: row[0], slot, pair, bits, count: count as u16 });
        self.blocks.extend_from_slice(&kept[..count]);
    }

    /// Each head, with the place of its blocks.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Head, usize)> {
        self.heads.iter().scan(0, |end, head| {
            Some((head, std::mem::replace(end, *end + usize::from(head.count))))
        })
    }

    /// Keeps the rows between some bodies.
    pub fn retain(&mut self, keep: impl Fn([u32; 2]) -> bool) {
        // The blocks up to `done` are in their places, and those of `run` have yet to follow them.
        let (mut done, mut run) = (0, 0..0);
        self.heads.retain(|head| {
            let (is_kept, end) = (keep(head.key().bodies), run.end + usize::from(head.count));
            if !is_kept {
                self.blocks.copy_within(run.clone(), done);
                (done, run.start) = (done + run.len(), end);
            }
            run.end = end;
            is_kept
        });
        self.blocks.drain(done..run.start);
    }

    pub fn append(&mut self, other: &Self) {
        self.heads.extend_from_slice(&other.heads);
        self.blocks.extend_from_slice(&other.blocks);
    }
}
