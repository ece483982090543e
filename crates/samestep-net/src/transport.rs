//! What a WebSocket listener needs of the protocol, for the one under Node too. It is no promise.

use crate::error::Result;
use crate::invite::{NO_UDP, check_websocket_url};
use crate::protocol::{CloseReason, REPLACED, STRANGER, ToPeer, encode};
use crate::{Invite, MatchOptions};

/// The invite to a seat of a relay that has only a WebSocket.
pub fn invite(options: &MatchOptions, seat: usize, key: [u8; 32], url: &str) -> Result<Invite> {
    check_websocket_url(url)?;
    let (address, websocket_url) = (NO_UDP.into(), Some(url.into()));
    let MatchOptions { players, seed, .. } = *options;
    Ok(Invite { address, match_id: 0, seat, players, seed, key, websocket_url })
}

/// The last packet for a connection whose ticket is no seat's.
pub fn stranger_packet() -> Vec<u8> {
    encode(&ToPeer::Closed(CloseReason::Refused(STRANGER.into())))
}

/// The last packet for a connection whose seat a newer one has taken.
pub fn replaced_packet() -> Vec<u8> {
    encode(&ToPeer::Closed(CloseReason::Dropped(REPLACED.into())))
}
