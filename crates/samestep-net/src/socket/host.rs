//! Many relays behind one pair of sockets.

use std::collections::BTreeMap;
use std::time::Instant;

use tracing::info_span;

use super::Addresses;
use super::listeners::Listeners;
use crate::error::{Error, Result};
use crate::{Invite, Relay};

/// Any number of matches on one UDP port and one WebSocket port. An invite names its match.
///
/// ```
/// use samestep_net::{Addresses, Host, MatchOptions, Mode, Relay};
///
/// let mut host = Host::bind(&Addresses::default())?;
/// let id = host.add(Relay::new(MatchOptions::new(4, Mode::Rollback))?)?;
/// let invite = host.invite(id, 0)?;
/// host.update(); // Every millisecond or two.
/// if host.relay(id).is_some_and(Relay::is_closed) {
///     host.remove(id);
/// }
/// # Ok::<(), samestep_net::Error>(())
/// ```
pub struct Host {
    relays: BTreeMap<u32, Relay>,
    last_id: u32,
    listeners: Listeners,
    started: Instant,
}

impl Host {
    /// Opens the sockets.
    pub fn bind(addresses: &Addresses) -> Result<Self> {
        let listeners = Listeners::bind(addresses)?;
        Ok(Self { relays: BTreeMap::new(), last_id: 0, listeners, started: Instant::now() })
    }

    /// Refuses further UDP connections from an IPv4 address, or an IPv6 /64, that has this many.
    /// There is no limit by default.
    pub fn set_connections_per_address(&mut self, most: usize) {
        self.listeners.udp.connections_per_address = most;
    }

    /// Serves a match, with a new secret for every seat. Returns its id, which is never used again.
    pub fn add(&mut self, relay: Relay) -> Result<u32> {
        let spent =
            || Error::invalid("the number of matches", self.last_id, "less in a host's life");
        let id = self.last_id.checked_add(1).ok_or_else(spent)?;
        self.listeners.open(id, &relay)?;
        self.relays.insert(id, relay);
        self.last_id = id;
        Ok(id)
    }

    /// Stops serving a match at once: its peers are dropped, and its invites no longer work.
    pub fn remove(&mut self, id: u32) -> Option<Relay> {
        self.relays.remove(&id).inspect(|relay| self.listeners.close(id, relay))
    }

    /// The invite to one seat of a match.
    pub fn invite(&self, id: u32, seat: usize) -> Result<Invite> {
        let missing = || Error::invalid("the match", id, "one that is being served");
        self.listeners.invite(id, self.relay(id).ok_or_else(missing)?, seat)
    }

    /// Reads the sockets, updates every relay and sends. It never blocks.
    pub fn update(&mut self) {
        let now = self.started.elapsed();
        self.listeners.receive(now, |arrival| {
            if let Some(relay) = self.relays.get_mut(&arrival.match_id()) {
                let _span = info_span!("match", id = arrival.match_id()).entered();
                arrival.pass_to(relay, now);
            }
        });
        for (&id, relay) in &mut self.relays {
            let _span = info_span!("match", id).entered();
            self.listeners.serve(now, id, relay);
        }
        self.listeners.flush();
    }

    /// A match's relay.
    pub fn relay(&self, id: u32) -> Option<&Relay> {
        self.relays.get(&id)
    }

    /// A match's relay, to direct or finish it.
    pub fn relay_mut(&mut self, id: u32) -> Option<&mut Relay> {
        self.relays.get_mut(&id)
    }

    /// Every match, by rising id.
    pub fn relays(&self) -> impl ExactSizeIterator<Item = (u32, &Relay)> {
        self.relays.iter().map(|(&id, relay)| (id, relay))
    }

    /// The seats that are connected, over UDP or a WebSocket.
    pub fn connections(&self) -> usize {
        let Listeners { udp, websocket, .. } = &self.listeners;
        udp.connections() + websocket.as_ref().map_or(0, |listener| listener.connections())
    }
}
