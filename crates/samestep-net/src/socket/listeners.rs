//! Both listeners, the seats' secrets, and the way between them and the relays.

use std::net::SocketAddr;
use std::time::Duration;

use tracing::info;

use super::udp_listener::UdpListener;
use super::websocket_listener::WebSocketListener;
use super::{Addresses, Arrival, Keys, SeatId};
use crate::error::{Error, Result};
use crate::protocol::{CloseReason, ToPeer, encode};
use crate::{Invite, Relay, transport};

pub(super) struct Listeners {
    pub udp: UdpListener,
    pub websocket: Option<WebSocketListener>,
    keys: Keys,
    address: String,
    websocket_url: Option<String>,
    /// The packet for a connection whose seat another has taken.
    replaced: Vec<u8>,
}

impl Listeners {
    pub fn bind(addresses: &Addresses) -> Result<Self> {
        addresses.validate()?;
        let fail = |kind: &'static str, at: SocketAddr| {
            move |error| Error::Socket(format!("cannot listen on {kind} {at}: {error}"))
        };
        let udp = UdpListener::bind(addresses.udp).map_err(fail("UDP", addresses.udp))?;
        let bound = udp.address().map_err(fail("UDP", addresses.udp))?;
        info!(address = %bound, "listening on UDP");
        let (mut websocket, mut websocket_url) = (None, None);
        if let Some(at) = addresses.websocket {
            let listener = WebSocketListener::bind(at).map_err(fail("TCP", at))?;
            let bound = listener.address().map_err(fail("TCP", at))?;
            info!(address = %bound, "listening for WebSockets");
            websocket_url = addresses.websocket_url.clone().or(Some(format!("ws://{bound}")));
            websocket = Some(listener);
        }
        Ok(Self {
            udp,
            websocket,
            keys: Keys::new(),
            address: addresses.public.clone().unwrap_or(bound.to_string()),
            websocket_url,
            replaced: transport::replaced_packet(),
        })
    }

    /// Makes up a new secret for every seat of a match.
    pub fn open(&mut self, match_id: u32, relay: &Relay) -> Result<()> {
        let mut keys = vec![[0; 32]; relay.options().seats()];
        getrandom::fill(keys.as_flattened_mut())
            .map_err(|error| Error::Socket(format!("cannot draw the seats' secrets: {error}")))?;
        self.keys.extend((0..=u8::MAX).map(|seat| SeatId { match_id, seat }).zip(keys));
        Ok(())
    }

    /// Ends a match's connections, and revokes its invites.
    pub fn close(&mut self, match_id: u32, relay: &Relay) {
        let packet = encode(&ToPeer::Closed(CloseReason::Dropped("the match was closed".into())));
        for seat in 0..relay.options().seats() as u8 {
            let seat = SeatId { match_id, seat };
            self.keys.remove(&seat);
            self.udp.close(seat, &packet);
            self.websocket.iter_mut().for_each(|listener| listener.close(seat, &packet));
        }
    }

    pub fn invite(&self, match_id: u32, relay: &Relay, seat: usize) -> Result<Invite> {
        let options = relay.options();
        let key =
            u8::try_from(seat).ok().and_then(|seat| self.keys.get(&SeatId { match_id, seat }));
        let missing = || Error::invalid("seat", seat, format!("below {}", options.seats()));
        Ok(Invite {
            address: self.address.clone(),
            match_id,
            seat,
            players: options.players,
            seed: options.seed,
            key: *key.ok_or_else(missing)?,
            websocket_url: self.websocket_url.clone(),
        })
    }

    /// Reads both sockets. A seat has one connection, through either.
    pub fn receive(&mut self, now: Duration, mut deliver: impl FnMut(&Arrival<'_>)) {
        let Self { udp, websocket, keys, replaced, .. } = self;
        udp.receive(now, keys, replaced, |arrival| {
            deliver(&arrival);
            if let (Arrival::Connection(seat), Some(other)) = (arrival, &mut *websocket) {
                other.close(seat, replaced);
            }
        });
        if let Some(websocket) = websocket {
            websocket.receive(now, keys, replaced, |arrival| {
                deliver(&arrival);
                if let Arrival::Connection(seat) = arrival {
                    udp.close(seat, replaced);
                }
            });
        }
    }

    /// Updates a relay, and sends what it has to say. [`flush`](Self::flush) must follow.
    pub fn serve(&mut self, now: Duration, match_id: u32, relay: &mut Relay) {
        relay.update(now);
        while let Some((seat, packet)) = relay.poll_packet() {
            let seat = SeatId { match_id, seat: seat as u8 };
            self.udp.send(seat, &packet);
            self.websocket.iter_mut().for_each(|listener| listener.send(seat, &packet));
        }
    }

    pub fn flush(&mut self) {
        self.websocket.iter_mut().for_each(WebSocketListener::flush);
    }
}

impl Arrival<'_> {
    pub(super) fn match_id(&self) -> u32 {
        let (Self::Connection(seat) | Self::Packet(seat, _)) = self;
        seat.match_id
    }

    pub(super) fn pass_to(&self, relay: &mut Relay, now: Duration) {
        match *self {
            // Only the relay's own seats have keys.
            Self::Connection(id) => _ = relay.connect(id.seat.into()),
            Self::Packet(id, packet) => relay.receive(now, id.seat.into(), packet),
        }
    }
}
