//! A relay behind its sockets.

use std::time::{Duration, Instant};

use super::Addresses;
use super::listeners::Listeners;
use crate::error::Result;
use crate::{Invite, Relay};

/// The id of a match that has its port to itself, which invites leave out.
const ONLY_MATCH: u32 = 0;

/// A [`Relay`] that peers reach over encrypted UDP or a WebSocket, with an invite for each seat.
/// A [`Host`](crate::Host) serves many.
pub struct Server {
    relay: Relay,
    listeners: Listeners,
    started: Instant,
}

impl Server {
    /// Opens the sockets, and makes up a new secret for every seat.
    pub fn bind(relay: Relay, addresses: &Addresses) -> Result<Self> {
        let mut listeners = Listeners::bind(addresses)?;
        listeners.open(ONLY_MATCH, &relay)?;
        Ok(Self { relay, listeners, started: Instant::now() })
    }

    /// The invite to one seat: players come first, then spectators, then any referee.
    pub fn invite(&self, seat: usize) -> Result<Invite> {
        self.listeners.invite(ONLY_MATCH, &self.relay, seat)
    }

    /// Reads the sockets, updates the relay and sends. It never blocks. Call it every millisecond
    /// or two from a thread of its own, or else every frame.
    pub fn update(&mut self) {
        self.update_at(self.started.elapsed());
    }

    pub(crate) fn update_at(&mut self, now: Duration) {
        self.listeners.receive(now, |arrival| arrival.pass_to(&mut self.relay, now));
        self.listeners.serve(now, ONLY_MATCH, &mut self.relay);
        self.listeners.flush();
    }

    /// The relay.
    pub fn relay(&self) -> &Relay {
        &self.relay
    }

    /// The relay, to direct its match.
    pub fn relay_mut(&mut self) -> &mut Relay {
        &mut self.relay
    }

    /// Ends the match, as [`Relay::finish`] does.
    pub fn finish(&mut self) {
        self.relay.finish();
    }
}
