//! Data that never changes during a match.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use crate::codec::{from_cbor, to_cbor};
use crate::error::Result;

const LEVEL: &str = "the level";

/// Data that the rules read and never change, such as a racing line or a table of weapons.
///
/// It is encoded and hashed once, so a tick and a rollback cost the same at any size. Its hash is
/// part of every checksum, a save holds it, and a replay holds it once. Clones share the data.
/// See [`Game::use_level`](crate::Game::use_level). The default is no level.
#[derive(Clone, Default)]
pub struct Level(Option<Arc<Content>>);

struct Content {
    bytes: Vec<u8>,
    hash: u128,
    decoded: OnceLock<Arc<dyn Any + Send + Sync>>,
}

impl Level {
    /// Encodes `data` as CBOR.
    pub fn new(data: &impl Serialize) -> Result<Self> {
        to_cbor(data, LEVEL).map(Self::from_bytes)
    }

    /// Takes data in an encoding of your own. No bytes are no level.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        let content =
            |bytes: Vec<u8>| Content { hash: xxh3_128(&bytes), bytes, decoded: OnceLock::new() };
        Self((!bytes.is_empty()).then(|| Arc::new(content(bytes))))
    }

    /// The encoded data.
    pub fn bytes(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |content| &content.bytes)
    }

    /// The 128-bit hash of the bytes, or 0 for no level.
    pub fn hash(&self) -> u128 {
        self.0.as_ref().map_or(0, |content| content.hash)
    }

    /// What was given to [`new`](Self::new). The first type that is asked for is decoded only once.
    pub fn get<T: DeserializeOwned + Send + Sync + 'static>(&self) -> Result<Arc<T>> {
        let cache = self.0.as_ref().map(|content| &content.decoded);
        if let Some(Ok(data)) = cache.and_then(OnceLock::get).map(|it| it.clone().downcast()) {
            return Ok(data);
        }
        let data = Arc::new(from_cbor::<T>(self.bytes(), LEVEL)?);
        cache.map(|cache| cache.set(data.clone()));
        Ok(data)
    }
}

impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        self.hash() == other.hash()
    }
}

// The cache is set whole or not at all, so a panic cannot leave it half done.
impl UnwindSafe for Level {}
impl RefUnwindSafe for Level {}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level").field("bytes", &self.bytes().len()).finish_non_exhaustive()
    }
}
