//! The relay and the peer on real sockets, with the system's clock.

mod addresses;
mod client;
mod host;
mod listeners;
mod noise;
mod server;
mod udp_link;
mod udp_listener;
mod udp_socket;
mod websocket_listener;

use std::collections::BTreeMap;

pub use addresses::Addresses;
pub use client::Client;
pub use host::Host;
pub use server::Server;
pub(crate) use udp_link::UdpLink;

use crate::invite::Key;

/// A seat in one of the matches behind a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct SeatId {
    match_id: u32,
    seat: u8,
}

/// The secret of every seat that may connect.
type Keys = BTreeMap<SeatId, Key>;

/// What a listener reports to the server.
enum Arrival<'a> {
    /// Someone has proven that they hold this seat's invite.
    Connection(SeatId),
    Packet(SeatId, &'a [u8]),
}
