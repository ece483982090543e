//! The container: a signature, then compressed chunks, each hashed together with all before it.
//!
//! A chunk's head has a hash of its own. So a damaged length is never taken for a file that was
//! cut short, and no length is believed before it has been checked.

use std::io::{self, Write};

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::codec::{Put, Reader};
use crate::error::{Error, Result};

/// The line ending shows up a transfer in text mode.
const SIGNATURE: &[u8; 12] = b"SAMEREPLAY\r\n";
/// Bytes: kind, stored length, unpacked length, and the hash of those three.
const HEAD: usize = 1 + 4 + 4 + 4;
/// Bytes of the hash that ends a chunk.
const HASH: usize = 8;
/// Bytes in one unpacked chunk. A keyframe of a million bodies fits.
const MAX_UNPACKED: usize = 1 << 30;
/// A chunk unpacks to at most this many times its stored size, which bounds a reader's memory by
/// the size of the file. The writer pads the rare chunk that compresses better.
const MAX_EXPANSION: usize = 64;
/// Out of 10. Recording shares a frame with the game.
const DEFLATE_LEVEL: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Header = b'H' as isize,
    Level = b'L' as isize,
    Commands = b'C' as isize,
    Geometry = b'G' as isize,
    Keyframe = b'K' as isize,
    Ticks = b'T' as isize,
    End = b'E' as isize,
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Header,
        Self::Level,
        Self::Commands,
        Self::Geometry,
        Self::Keyframe,
        Self::Ticks,
        Self::End,
    ];
}

pub(super) struct ChunkWriter<W> {
    pub sink: W,
    /// The hash of the chunk before, or `None` at the start of the file.
    chain: Option<u64>,
    /// Part of a chunk may have been written, and anything after that would read as damage.
    failed: bool,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(sink: W) -> Self {
        Self { sink, chain: None, failed: false }
    }

    pub fn write_unless_empty(&mut self, kind: Kind, content: &[u8]) -> Result<()> {
        if content.is_empty() { Ok(()) } else { self.write(kind, content) }
    }

    pub fn write(&mut self, kind: Kind, content: &[u8]) -> Result<()> {
        if self.failed {
            return Err(Error::Write(io::Error::other("an earlier write failed")));
        }
        self.failed = true;
        if content.len() > MAX_UNPACKED {
            let size = content.len();
            return Err(Error::Invalid(format!(
                "a replay chunk of {size} bytes is too large; it must be at most {MAX_UNPACKED}"
            )));
        }
        let mut stored = compress_to_vec(content, DEFLATE_LEVEL);
        stored.resize(stored.len().max(content.len().div_ceil(MAX_EXPANSION)), 0);

        let seed = self.chain.unwrap_or(0);
        let mut chunk = vec![kind as u8];
        chunk.put_u32(stored.len() as u32);
        chunk.put_u32(content.len() as u32);
        chunk.put_u32(xxh3_64_with_seed(&chunk, seed) as u32);
        chunk.extend(stored);
        let hash = xxh3_64_with_seed(&chunk, seed);
        chunk.extend(hash.to_le_bytes());
        if self.chain.replace(hash).is_none() {
            chunk.splice(..0, *SIGNATURE);
        }
        self.sink.write_all(&chunk).and_then(|()| self.sink.flush()).map_err(Error::Write)?;
        self.failed = false;
        Ok(())
    }
}

pub(super) struct ChunkReader<'a> {
    file: &'a [u8],
    /// Where the next chunk starts.
    pub offset: usize,
    chain: u64,
}

impl<'a> ChunkReader<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self> {
        if !file.starts_with(SIGNATURE) {
            return Err(Error::damaged(match file {
                [] => "the file is empty",
                _ if SIGNATURE.starts_with(file) => "the replay ends before its first state",
                _ if file.starts_with(&SIGNATURE[..10]) => {
                    "the replay's line endings were converted; copy it as a binary file"
                }
                _ => "this is not a Samestep replay",
            }));
        }
        Ok(Self { file, offset: SIGNATURE.len(), chain: 0 })
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.file.len()
    }

    /// The next chunk, or `None` if the file ends before that chunk does.
    pub fn next(&mut self) -> Result<Option<(Kind, Vec<u8>)>> {
        let rest = &self.file[self.offset..];
        let Some(head) = rest.get(..HEAD) else { return Ok(None) };
        let mut fields = Reader(&head[1..]);
        let (stored, unpacked) = (fields.u32()? as usize, fields.u32()? as usize);
        if fields.u32()? != xxh3_64_with_seed(&head[..HEAD - 4], self.chain) as u32 {
            return Err(Error::damaged("a chunk's head does not match its hash"));
        }
        let kind = Kind::ALL.into_iter().find(|&kind| kind as u8 == head[0]);
        let kind = kind.ok_or_else(|| Error::damaged("a chunk is of an unknown kind"))?;
        if unpacked > MAX_UNPACKED.min(stored.saturating_mul(MAX_EXPANSION)) {
            return Err(Error::damaged(format!(
                "a chunk of {stored} bytes claims to unpack to {unpacked}"
            )));
        }

        let Some(chunk) = rest.get(..stored.saturating_add(HEAD + HASH)) else { return Ok(None) };
        let (hashed, hash) = chunk.split_at(HEAD + stored);
        self.chain = xxh3_64_with_seed(hashed, self.chain);
        if hash != self.chain.to_le_bytes() {
            return Err(Error::damaged("a chunk does not match its hash"));
        }
        let content = decompress_to_vec_with_limit(&hashed[HEAD..], unpacked.max(1))
            .ok()
            .filter(|content| content.len() == unpacked)
            .ok_or_else(|| Error::damaged("a chunk does not unpack to its stated length"))?;
        self.offset += chunk.len();
        Ok(Some((kind, content)))
    }
}
