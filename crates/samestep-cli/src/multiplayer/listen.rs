//! The flags of a server's sockets and log.

use std::net::SocketAddr;
use std::time::Duration;

use samestep_net::Addresses;
use tracing::level_filters::LevelFilter;

/// Between a server's updates. It adds to every player's round trip.
pub const NAP: Duration = Duration::from_millis(1);

#[derive(clap::Args)]
pub struct ListenArgs {
    /// The UDP address; port 0 takes any free one
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:0")]
    listen: SocketAddr,
    /// The address to put in the invites [default: the one listened on]
    #[arg(long, value_name = "HOST:PORT")]
    public: Option<String>,
    /// The address for browsers. It is not encrypted: put a TLS proxy in front
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:0")]
    websocket: SocketAddr,
    /// The URL to put in the invites [default: ws:// and the --websocket address]
    #[arg(long, value_name = "URL")]
    websocket_url: Option<String>,
    /// Accept UDP only
    #[arg(long, conflicts_with_all = ["websocket", "websocket_url"])]
    no_websocket: bool,
    /// How much to log on standard error: off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
}

impl ListenArgs {
    pub fn start_log(&self) {
        let log = tracing_subscriber::fmt().with_max_level(self.log).with_target(false);
        log.with_writer(std::io::stderr).log_internal_errors(false).init();
    }

    pub fn addresses(&self) -> Addresses {
        let mut addresses = Addresses::default();
        (addresses.udp, addresses.public) = (self.listen, self.public.clone());
        addresses.websocket = (!self.no_websocket).then_some(self.websocket);
        addresses.websocket_url = self.websocket_url.clone();
        addresses
    }
}
