//! What a player asks for once.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::{from_cbor, to_cbor};
use crate::error::Result;

/// Something that a player does once, such as a purchase, a line of chat or a vote.
///
/// An input is a state, which a match may repeat or fill in. A command is neither repeated nor
/// guessed: it reaches [`Game::apply_command`](crate::Game::apply_command) at one tick for
/// everyone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// Who sent it. In a match the relay vouches for this.
    pub player: usize,
    /// What they sent.
    pub bytes: Vec<u8>,
}

impl Command {
    /// Encodes `value` as CBOR.
    pub fn new(player: usize, value: &impl Serialize) -> Result<Self> {
        Ok(Self { player, bytes: to_cbor(value, "a command")? })
    }

    /// Takes a command in an encoding of your own.
    pub fn from_bytes(player: usize, bytes: Vec<u8>) -> Self {
        Self { player, bytes }
    }

    /// What was given to [`new`](Self::new), or `None` if it is no `T`. Ignore those, since a
    /// modified client can send anything.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        from_cbor(&self.bytes, "a command").ok()
    }
}
