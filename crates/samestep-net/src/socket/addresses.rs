//! Where a server listens.

use std::net::{Ipv4Addr, SocketAddr};

use crate::error::{Error, Result};
use crate::invite::{check_websocket_url, is_address};

/// Where a [`Server`](crate::Server) listens, and where its invites point. The default is a free
/// UDP port and a free TCP port, both on loopback.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Addresses {
    /// The UDP socket. Port 0 takes any free one.
    pub udp: SocketAddr,
    /// The `host:port` at which peers reach `udp`, if that is not its own address.
    pub public: Option<String>,
    /// The socket for browsers, if any. It is not encrypted, so keep it on loopback and put a TLS
    /// proxy in front.
    pub websocket: Option<SocketAddr>,
    /// The URL at which browsers reach `websocket`, if that is not its own address.
    pub websocket_url: Option<String>,
}

impl Default for Addresses {
    fn default() -> Self {
        let loopback = (Ipv4Addr::LOCALHOST, 0).into();
        Self { udp: loopback, public: None, websocket: Some(loopback), websocket_url: None }
    }
}

impl Addresses {
    pub(super) fn validate(&self) -> Result<()> {
        let everywhere = |address: SocketAddr| address.ip().is_unspecified();
        match &self.public {
            Some(public) if !is_address(public) => {
                return Err(Error::invalid(
                    "the public address",
                    format!("{public:?}"),
                    "host:port",
                ));
            }
            None if everywhere(self.udp) => {
                let need =
                    format!("given as host:port, because no peer can dial {}", self.udp.ip());
                return Err(Error::invalid("the public address", "missing", need));
            }
            _ => {}
        }
        match (&self.websocket_url, self.websocket) {
            (Some(url), _) => check_websocket_url(url),
            (None, Some(address)) if everywhere(address) => {
                let need = format!("given, because no browser can dial {}", address.ip());
                Err(Error::invalid("the WebSocket URL", "missing", need))
            }
            _ => Ok(()),
        }
    }
}
