//! The line of text that lets its holder take one seat.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::protocol::{MAX_PLAYERS, MAX_SPECTATORS};

/// The number is the transport's version, so that a peer which cannot connect fails at once.
const SCHEME: &str = "samestep2://";
const EARLIER_SCHEME: &str = "samestep://";
/// Bytes. Far above a host name and a URL.
const MAX_LENGTH: usize = 4096;

/// The address of a relay that has only a WebSocket. No host has a name under `.invalid`.
pub(crate) const NO_UDP: &str = "udp.invalid:1";

/// A seat's secret.
pub(crate) type Key = [u8; 32];

/// Where a relay is, and the secret of one of its seats. It is valid for as long as that relay
/// runs, from any address, any number of times.
///
/// [`Display`](fmt::Display) and [`FromStr`] convert it to and from one line of text. `Debug`
/// leaves the secret out.
#[derive(Clone, PartialEq, Eq)]
pub struct Invite {
    pub(crate) address: String,
    /// Which of the matches at that address it is for.
    pub(crate) match_id: u32,
    pub(crate) seat: usize,
    pub(crate) players: usize,
    pub(crate) seed: u64,
    pub(crate) key: Key,
    pub(crate) websocket_url: Option<String>,
}

impl Invite {
    /// The relay's UDP address, as `host:port`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The seat, which for a player is also the index of their input.
    pub fn seat(&self) -> usize {
        self.seat
    }

    /// Whether the seat only watches, as a spectator's and the referee's do.
    pub fn is_spectator(&self) -> bool {
        self.seat >= self.players
    }

    /// The match's [`players`](crate::MatchOptions::players).
    pub fn players(&self) -> usize {
        self.players
    }

    /// The match's [`seed`](crate::MatchOptions::seed).
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Where the relay accepts WebSocket connections, if it does.
    pub fn websocket_url(&self) -> Option<&str> {
        self.websocket_url.as_deref()
    }

    /// The first message to send on a WebSocket. It holds the secret.
    pub fn ticket(&self) -> Vec<u8> {
        let mut ticket = [&[self.seat as u8][..], &self.key].concat();
        if self.match_id != 0 {
            ticket.extend(self.match_id.to_le_bytes());
        }
        ticket
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, seat, players, seed, .. } = self;
        write!(f, "{SCHEME}{address}/")?;
        if self.match_id != 0 {
            write!(f, "match={},", self.match_id)?;
        }
        write!(f, "seat={seat},players={players},seed={seed},key=")?;
        self.key.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        self.websocket_url.iter().try_for_each(|url| write!(f, ",ws={url}"))
    }
}

impl fmt::Debug for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invite")
            .field("address", &self.address)
            .field("seat", &self.seat)
            .finish_non_exhaustive()
    }
}

impl FromStr for Invite {
    type Err = Error;

    /// Ignores white space, which mail and chat programs add, and surrounding quotes.
    fn from_str(text: &str) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(bad(format!("it is over {MAX_LENGTH} bytes long")));
        }
        if text.matches(SCHEME).count() > 1 {
            return Err(bad("the text holds more than one"));
        }
        let invisible = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
        let text: String = text.chars().filter(|&c| !invisible(c)).collect();
        let text = text.trim_matches(['"', '\'', '`', '<', '>']);
        if text.starts_with(EARLIER_SCHEME) {
            return Err(Error::Refused(
                "its invite is for protocol 1; use the same release of Samestep on both".into(),
            ));
        }
        let rest = text.strip_prefix(SCHEME);
        let rest = rest.ok_or_else(|| bad(format!("it does not start with {SCHEME}")))?;
        let (address, rest) = rest.split_once('/').unwrap_or((rest, ""));
        if !is_address(address) {
            return Err(bad("its address is not host:port"));
        }
        let (fields, url) = rest.split_once(",ws=").map_or((rest, None), |(a, b)| (a, Some(b)));
        if url.is_some_and(|url| !is_websocket_url(url)) {
            return Err(bad("its ws is not a ws:// or wss:// URL"));
        }
        let players = number(fields, "players", 1, MAX_PLAYERS as u64)?;
        let match_id = match field(fields, "match") {
            Ok(_) => number(fields, "match", 1, u32::MAX.into())? as u32,
            Err(_) => 0,
        };
        Ok(Self {
            address: address.to_owned(),
            match_id,
            seat: number(fields, "seat", 0, players + MAX_SPECTATORS as u64)? as usize,
            players: players as usize,
            seed: number(fields, "seed", 0, u64::MAX)?,
            key: key(field(fields, "key")?).ok_or_else(|| bad("its key is not 64 hex digits"))?,
            websocket_url: url.map(str::to_owned),
        })
    }
}

pub(crate) fn is_address(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-._:[]%".contains(c);
    text.rsplit_once(':').is_some_and(|(host, port)| {
        let port = port.parse::<u16>().is_ok_and(|port| port != 0);
        port && (1..=255).contains(&host.len()) && host.chars().all(allowed)
    })
}

pub(crate) fn check_websocket_url(url: &str) -> Result<()> {
    let error = || Error::invalid("the WebSocket URL", format!("{url:?}"), "a ws:// or wss:// URL");
    is_websocket_url(url).then_some(()).ok_or_else(error)
}

fn is_websocket_url(text: &str) -> bool {
    let rest = text.strip_prefix("ws://").or_else(|| text.strip_prefix("wss://"));
    rest.is_some_and(|rest| {
        (1..=MAX_LENGTH / 2).contains(&rest.len()) && rest.bytes().all(|c| c.is_ascii_graphic())
    })
}

// No message quotes the text, which may hold the secret.
fn bad(reason: impl Into<String>) -> Error {
    Error::BadInvite(reason.into())
}

fn field<'a>(fields: &'a str, name: &str) -> Result<&'a str> {
    let value = fields.split(',').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
    value.ok_or_else(|| bad(format!("it has no {name}")))
}

fn number(fields: &str, name: &str, least: u64, most: u64) -> Result<u64> {
    let value = field(fields, name)?.parse().ok().filter(|value| (least..=most).contains(value));
    value.ok_or_else(|| bad(format!("its {name} is not a number from {least} to {most}")))
}

fn key(hex: &str) -> Option<Key> {
    let digits: Vec<u32> = hex.chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
    (digits.len() == 64)
        .then(|| std::array::from_fn(|i| (digits[2 * i] * 16 + digits[2 * i + 1]) as u8))
}
