//! A UDP socket that answers from the address at which it was asked.
//!
//! On a socket that listens on every interface, the system picks a reply's source by its routes.
//! On a host with several addresses that may be another than the peer dialled, and the peer, or a
//! router on its way, drops the reply. `quinn-udp` reads and sets the local address of a datagram.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use tracing::{debug, warn};

/// Bytes asked of the system for waiting datagrams: a pause of a busy host's worth.
const RECEIVE_BUFFER: usize = 4 << 20;
/// Bytes of one read, in which the system may join several datagrams from one sender.
pub(super) const MAX_READ: usize = 1 << 16;

/// Both ends of a datagram.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub remote: SocketAddr,
    /// `None` leaves it to the system.
    local: Option<IpAddr>,
}

pub(super) struct Socket {
    socket: UdpSocket,
    /// Only a socket with more than one address needs it.
    state: Option<UdpSocketState>,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        // A smaller buffer only loses more in a burst.
        socket2::SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER).ok();
        let state = address.ip().is_unspecified().then(|| UdpSocketState::new((&socket).into()));
        let state = state.transpose().unwrap_or_else(|error| {
            warn!(%error, "replies may leave from another address; listen on a single one");
            None
        });
        Ok(Self { socket, state })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// The next datagrams from one sender.
    pub fn receive<'a>(
        &self,
        buffer: &'a mut [u8],
    ) -> io::Result<(Path, std::slice::Chunks<'a, u8>)> {
        let Some(state) = &self.state else {
            let (length, remote) = self.socket.recv_from(buffer)?;
            return Ok((Path { remote, local: None }, buffer[..length].chunks(MAX_READ)));
        };
        let mut meta = [RecvMeta::default()];
        if state.recv((&self.socket).into(), &mut [IoSliceMut::new(buffer)], &mut meta)? == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let [RecvMeta { addr, dst_ip, len, stride, .. }] = meta;
        Ok((Path { remote: addr, local: dst_ip }, buffer[..len].chunks(stride.max(1))))
    }

    /// A datagram that cannot be sent is one more that is lost.
    pub fn send(&self, contents: &[u8], Path { remote: destination, local: src_ip }: Path) {
        let transmit = Transmit { destination, ecn: None, contents, segment_size: None, src_ip };
        let sent = match &self.state {
            Some(state) => state.try_send((&self.socket).into(), &transmit),
            None => self.socket.send_to(contents, destination).map(drop),
        };
        if let Err(error) = sent {
            debug!(%destination, %error, "could not send");
        }
    }
}
