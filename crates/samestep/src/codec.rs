//! Little-endian bytes, as they are saved and hashed.

use bytemuck::Pod;

use crate::error::{Error, Result};

#[cfg(target_endian = "big")]
compile_error!(
    "Samestep saves and hashes plain data as it lies in memory, which must be little-endian"
);

/// The layout of the part of a save that users can see. Every earlier one is read too.
///
/// | Format | Brought |
/// |---|---|
/// | 2 | Positions in the world as `f64`; characters, wheels, ignored pairs and bodies that are off |
pub(crate) const FORMAT: u32 = 2;

/// Collects encoded values.
#[derive(Default)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
}

impl Writer {
    /// Appends plain data. Never give it a `usize`, whose width depends on the platform.
    pub fn put<T: Pod>(&mut self, value: T) {
        self.bytes.extend_from_slice(bytemuck::bytes_of(&value));
    }

    /// Appends a `u32` count and then the items.
    pub fn put_list<T: Pod>(&mut self, items: &[T]) {
        self.put(items.len() as u32);
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
    }
}

/// Reads what a [`Writer`] wrote, checking every length before it allocates.
pub(crate) struct Reader<'a> {
    pub bytes: &'a [u8],
    /// The format of the save that the bytes are from, which decides the fields that they hold.
    pub format: u32,
}

impl<'a> Reader<'a> {
    /// Reads the present format, unless a header says otherwise.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, format: FORMAT }
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let (taken, rest) = self
            .bytes
            .split_at_checked(length)
            .ok_or_else(|| Error::DamagedSave("it ends too early".into()))?;
        self.bytes = rest;
        Ok(taken)
    }

    pub fn get<T: Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn get_list<T: Pod>(&mut self) -> Result<Vec<T>> {
        let count = self.get::<u32>()? as usize;
        let bytes = self.take(count.saturating_mul(size_of::<T>()))?;
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}
