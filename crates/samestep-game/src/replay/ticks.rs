//! A run of ticks: for each, every player's input and the checksum that resulted.

use std::ops::Range;

use samestep::Checksum;

use crate::codec::{Put, Reader};
use crate::error::Result;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Ticks {
    pub checksums: Vec<Checksum>,
    /// By tick and then by player: a length and that much CBOR. An empty seat has length 0.
    inputs: Vec<u8>,
    /// Where each tick's inputs end.
    ends: Vec<usize>,
}

impl Ticks {
    pub fn len(&self) -> usize {
        self.checksums.len()
    }

    pub fn push(&mut self, inputs: &[impl AsRef<[u8]>], checksum: Checksum) {
        inputs.iter().for_each(|input| self.inputs.put_bytes(input.as_ref()));
        self.ends.push(self.inputs.len());
        self.checksums.push(checksum);
    }

    /// Each player's encoded input, which is empty for an empty seat.
    pub fn inputs(&self, index: usize) -> impl Iterator<Item = &[u8]> {
        let mut reader = Reader(self.input_bytes(index..index + 1));
        std::iter::from_fn(move || reader.bytes().ok())
    }

    fn input_bytes(&self, ticks: Range<usize>) -> &[u8] {
        let start_of = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.inputs[start_of(ticks.start)..start_of(ticks.end)]
    }

    /// A chunk of some of the ticks. Checksums are noise, so the inputs compress better apart.
    pub fn to_bytes(&self, ticks: Range<usize>) -> Vec<u8> {
        let mut bytes = Vec::new();
        bytes.put_u32(ticks.len() as u32);
        bytes.extend(self.checksums[ticks.clone()].iter().flat_map(|c| c.to_bits().to_le_bytes()));
        bytes.extend_from_slice(self.input_bytes(ticks));
        bytes
    }

    /// Appends the ticks of a chunk, and returns how many there were.
    pub fn read(&mut self, bytes: &[u8], players: u32) -> Result<u32> {
        let mut reader = Reader(bytes);
        let count = reader.u32()?;
        let checksums = reader.take((count as usize).saturating_mul(16))?;
        for &bits in checksums.as_chunks().0 {
            let inputs = (0..players).map(|_| reader.bytes()).collect::<Result<Vec<_>>>()?;
            self.push(&inputs, Checksum::from_bits(u128::from_le_bytes(bits)));
        }
        reader.end()?;
        Ok(count)
    }
}
