//! How packets get from the end of a simulated line to the relay, and back.

#[cfg(feature = "sockets")]
use std::collections::BTreeMap;
use std::time::Duration;

use crate::Relay;
use crate::error::Result;
#[cfg(feature = "sockets")]
use crate::socket::{Server, UdpLink};

pub(super) enum Route {
    Direct(Box<Relay>),
    #[cfg(feature = "sockets")]
    Udp(Box<Server>, BTreeMap<usize, UdpLink>),
}

impl Route {
    pub fn relay(&self) -> &Relay {
        match self {
            Self::Direct(relay) => relay,
            #[cfg(feature = "sockets")]
            Self::Udp(server, _) => server.relay(),
        }
    }

    pub fn relay_mut(&mut self) -> &mut Relay {
        match self {
            Self::Direct(relay) => relay,
            #[cfg(feature = "sockets")]
            Self::Udp(server, _) => server.relay_mut(),
        }
    }

    pub fn connect(&mut self, seat: usize) -> Result<()> {
        match self {
            Self::Direct(relay) => relay.connect(seat),
            #[cfg(feature = "sockets")]
            Self::Udp(server, links) => {
                links.insert(seat, UdpLink::open(&server.invite(seat)?)?);
                Ok(())
            }
        }
    }

    /// Hands `inbound` to the relay, updates it, and returns what it sends, by seat.
    pub fn exchange(
        &mut self,
        now: Duration,
        inbound: Vec<(usize, Vec<u8>)>,
    ) -> Vec<(usize, Vec<u8>)> {
        match self {
            Self::Direct(relay) => {
                inbound.iter().for_each(|(seat, packet)| relay.receive(now, *seat, packet));
                relay.update(now);
                std::iter::from_fn(|| relay.poll_packet()).collect()
            }
            #[cfg(feature = "sockets")]
            Self::Udp(server, links) => {
                for (seat, packet) in inbound {
                    links.entry(seat).and_modify(|link| link.send(&packet));
                }
                server.update_at(now);
                let mut outbound = Vec::new();
                for (&seat, link) in links {
                    link.receive(now, |packet| outbound.push((seat, packet.to_vec())));
                }
                outbound
            }
        }
    }
}
