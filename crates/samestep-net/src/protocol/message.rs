//! Everything that travels, as postcard. `docs/protocol.md` describes the same in prose.
//!
//! Ticks are `u32` and times are `u32` milliseconds, so that no value a stranger can send
//! overflows the 64-bit arithmetic that is done with it.

use samestep::Checksum;
use samestep_game::{Game, Simulation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{MAX_NAME, MAX_TICK, MAX_TICK_RATE, Packet, Rows, Schedule};
use crate::error::{Error, Result};

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("protocol messages are plain data")
}

/// `None` unless `bytes` are exactly one message.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (message, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(message)
}

/// A checksum as it travels: postcard would spend 19 bytes on a `u128`.
pub(crate) type Digest = [u8; 16];

pub(crate) fn to_digest(checksum: Checksum) -> Digest {
    checksum.to_bits().to_le_bytes()
}

pub(crate) fn from_digest(digest: Digest) -> Checksum {
    Checksum::from_bits(u128::from_le_bytes(digest))
}

/// A packet from a peer. It names no seat: the transport has proven which one it is from.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToRelay {
    /// Frozen across protocol versions, so that a mismatch can be explained.
    Hello {
        protocol: u32,
        time: u32,
        /// A [`Greeting`].
        greeting: Vec<u8>,
    },
    Session {
        id: u32,
        packet: Packet<Inputs>,
    },
    Goodbye {
        /// [`NO_SESSION`] from a peer that has not left the lobby.
        id: u32,
        /// Whether it leaves because its game failed.
        failed: bool,
    },
}

/// Sessions are numbered from 1.
pub(crate) const NO_SESSION: u32 = 0;

/// What a peer without a session wants.
#[derive(Serialize, Deserialize)]
pub(crate) enum Greeting {
    /// The setup. Bit `i` of `held` says that it has part `i`.
    Question { seat_data: Vec<u8>, held: u64 },
    /// To be let in. `round` is that of the setup from which it built its start, if it did.
    Ready { round: Option<u32>, identity: Identity },
}

/// A packet from the relay.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToPeer {
    Closed(CloseReason),
    Session {
        id: u32,
        packet: Packet<Progress>,
    },
    /// The answer to a hello that cannot be let in yet.
    Lobby {
        round: u32,
        part: Option<SetupPart>,
        /// As in [`Start::Awaited`].
        present: u64,
    },
    /// That session's match has finished in agreement, and another follows.
    Rematch {
        id: u32,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SetupPart {
    pub index: u8,
    pub count: u8,
    pub bytes: Vec<u8>,
}

/// One tick's commands, each with its seat.
#[derive(Serialize, Deserialize)]
pub(crate) struct Batch {
    pub tick: u32,
    pub commands: Vec<(u8, Vec<u8>)>,
}

/// Who went wrong at which tick.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ruling {
    pub tick: u32,
    pub players: Vec<u8>,
    pub by_referee: bool,
}

/// The relay's last word to a peer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum CloseReason {
    /// Frozen across protocol versions, as `Hello` is.
    Refused(String),
    Dropped(String),
    Finished,
}

/// Why a peer is dropped when its seat has been taken over.
pub(crate) const REPLACED: &str = "another peer has joined with the same invite";
/// Why a connection is refused when its secret is no seat's.
pub(crate) const STRANGER: &str = "its invite is not from this run of the relay";
/// Why a peer is dropped when it has stood still, or its line has.
pub(crate) const SILENT: &str = "it was silent for 5 s";
pub(crate) const BEHIND: &str = "it fell more than 5 s behind";

/// A peer's newest inputs. Each is repeated in several packets, and none is acknowledged.
#[derive(Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub time: u32,
    pub round_trip: u16,
    /// The peer holds the log up to this tick.
    pub received: u32,
    /// In how many packets it wants each row, given its loss.
    pub copies: u8,
    pub first: u32,
    /// From tick `first` on: how many ticks an input lasts, and its bytes.
    pub runs: Vec<(u8, Vec<u8>)>,
}

/// The state of the match, and a stretch of the log.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    pub time: u32,
    pub start: Start,
    pub echo: Echo,
    /// Thousandths of the peer's packets that are lost.
    pub loss: u16,
    /// How many of this seat's inputs the relay has filled in.
    pub filled: u32,
    pub agreed: u32,
    pub last_tick: Option<u32>,
    pub rows: Rows,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Start {
    /// Bit `i` says that player `i` is here.
    Awaited { present: u64 },
    /// The relay's time at the match's first tick.
    At(u32),
}

/// When the peer's latest packet left by its clock, and arrived by the relay's.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Echo {
    pub sent: u32,
    pub arrived: u32,
}

/// A reliable message from a peer.
#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    Checksums {
        first: u32,
        digests: Vec<Digest>,
    },
    /// The answer to [`Directive::SendState`]; empty if the save is too large to send.
    State {
        tick: u32,
        save: Vec<u8>,
    },
    /// The answer to [`Directive::Load`]: whether the save matched its checksum.
    Loaded {
        valid: bool,
    },
}

/// A reliable message from the relay.
#[derive(Serialize, Deserialize)]
pub(crate) enum Directive {
    Welcome(Welcome),
    SendState {
        tick: u32,
    },
    /// Another peer's save of the tick in the welcome, or else of the tick in the ruling.
    Load {
        ruling: Option<Ruling>,
        donor: u8,
        digest: Digest,
        save: Vec<u8>,
    },
    /// The match has stopped at a desync. Evidence follows.
    Halt(Ruling),
    /// One side's state at the bad tick. The referee's or the largest comes first.
    Evidence {
        player: u8,
        digest: Digest,
        save: Vec<u8>,
    },
    EndOfEvidence,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub seat: u8,
    pub players: u8,
    /// Zero under lockstep.
    pub window: u8,
    pub input_delay: u8,
    /// Whether the match is under way.
    pub late: bool,
    /// The tick to simulate from. Unless it is the match's first, a save follows.
    pub tick: u32,
    /// The log's last tick so far.
    pub confirmed: u32,
    pub round: u32,
    /// Whether a confirmed tick may yet be replaced, after a desync.
    pub recovers: bool,
}

/// What must be equal for two peers to compute the same match.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub game: String,
    pub game_version: u32,
    pub input_layout: u32,
    pub simulation_version: u32,
    pub tick_rate: u32,
    pub first_tick: u64,
    pub scene: Digest,
}

impl Identity {
    pub fn of<G: Game>(start: &mut Simulation<G>) -> Result<Self> {
        let identity = Self {
            game: start.name().to_owned(),
            game_version: start.version(),
            input_layout: start.game().input_layout(),
            simulation_version: samestep::SIMULATION_VERSION,
            tick_rate: start.world().settings().tick_rate,
            first_tick: start.tick(),
            scene: to_digest(start.checksum()),
        };
        identity.validate().map(|()| identity)
    }

    pub fn validate(&self) -> Result<()> {
        Error::check_length("the game's name", self.game.as_bytes(), MAX_NAME)?;
        if !(1..=MAX_TICK_RATE).contains(&self.tick_rate) {
            let range = format!("from 1 to {MAX_TICK_RATE} in a match");
            Err(Error::invalid("the tick rate", self.tick_rate, range))
        } else if self.first_tick > MAX_TICK {
            Err(Error::invalid("the first tick", self.first_tick, format!("at most {MAX_TICK}")))
        } else {
            Ok(())
        }
    }

    pub fn schedule(&self) -> Schedule {
        Schedule { first_tick: self.first_tick, tick_rate: self.tick_rate }
    }
}
