//! Little-endian fields for our own layouts, and CBOR for the user's types.
//!
//! CBOR describes itself, so a program that lacks a game can still compare its states by field,
//! and a later version of the game can still read them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub(crate) fn to_cbor(value: &impl Serialize, what: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes)
        .map_err(|cause| Error::Invalid(format!("{what} cannot be serialized: {cause}")))?;
    Ok(bytes)
}

pub(crate) fn from_cbor<T: DeserializeOwned>(mut bytes: &[u8], what: &str) -> Result<T> {
    use ciborium::de::Error::{Io, RecursionLimitExceeded, Semantic, Syntax};
    let cause = match ciborium::from_reader(&mut bytes) {
        Ok(value) if bytes.is_empty() => return Ok(value),
        Ok(_) => "more bytes follow its end".into(),
        Err(Io(_)) => "it ends too early".into(),
        Err(Syntax(offset)) => format!("byte {offset} is not valid CBOR"),
        Err(Semantic(_, message)) => message,
        Err(RecursionLimitExceeded) => "it is nested more than 256 deep".into(),
    };
    Err(Error::damaged(format!("{what} cannot be read: {cause}")))
}

/// Appends fields to a buffer.
pub(crate) trait Put {
    fn put_u32(&mut self, value: u32);

    /// Appends a `u32` length and then the bytes.
    fn put_bytes(&mut self, bytes: &[u8]);
}

impl Put for Vec<u8> {
    fn put_u32(&mut self, value: u32) {
        self.extend(value.to_le_bytes());
    }

    fn put_bytes(&mut self, bytes: &[u8]) {
        self.put_u32(bytes.len() as u32);
        self.extend_from_slice(bytes);
    }
}

/// The bytes that are left to read. Nothing here allocates on the word of a length.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| Error::damaged("it ends too early"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        Ok(array)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    pub fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| Error::damaged("a name is not UTF-8"))
    }

    pub fn end(self) -> Result<()> {
        match self.0.len() {
            0 => Ok(()),
            left => Err(Error::damaged(format!("{left} bytes follow its end"))),
        }
    }
}
