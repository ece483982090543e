//! A peer's UDP connection, which opens itself anew when it goes quiet.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use super::SeatId;
use super::noise::{Cipher, Initiator, MAX_DATAGRAM};
use crate::Invite;
use crate::error::{Error, Result};
use crate::invite::NO_UDP;

/// After this much silence the peer may have a new address, which needs a new connection. There
/// is time for two more tries before the relay gives up on it.
const RECONNECT_AFTER: Duration = Duration::from_millis(1500);
/// The opening of a handshake is repeated this often until it is answered.
const HANDSHAKE_INTERVAL: Duration = Duration::from_millis(100);
/// Datagrams read in one frame, so that a flood cannot hold the frame up.
const MAX_READS: usize = 1024;

pub(crate) struct UdpLink {
    invite: Invite,
    /// The addresses of the invite's host, with the one being tried first.
    addresses: Vec<SocketAddr>,
    connection: Connection,
    /// Whether the first of `addresses` has ever answered.
    answered: bool,
    now: Option<Duration>,
}

/// One socket and one pair of keys.
struct Connection {
    socket: UdpSocket,
    initiator: Initiator,
    /// Set once the handshake is answered.
    cipher: Option<Cipher>,
    /// Since the relay was last heard, or else since the socket was opened.
    silence: Duration,
    next_opening: Duration,
}

impl UdpLink {
    pub fn open(invite: &Invite) -> Result<Self> {
        let fail = |error| Error::Socket(format!("cannot reach {}: {error}", invite.address));
        if invite.address == NO_UDP {
            let reason = "this relay takes only WebSockets; run the native `samestep relay`";
            return Err(Error::Socket(reason.into()));
        }
        let mut addresses: Vec<_> = invite.address.to_socket_addrs().map_err(fail)?.collect();
        let connection = Connection::open_any(invite, &mut addresses).map_err(fail)?;
        Ok(Self { invite: invite.clone(), addresses, connection, answered: false, now: None })
    }

    pub fn receive(&mut self, now: Duration, mut deliver: impl FnMut(&[u8])) {
        let elapsed = now.saturating_sub(self.now.replace(now).unwrap_or(now));
        let connection = &mut self.connection;
        let (mut buffer, mut plain) = ([0; MAX_DATAGRAM], [0; MAX_DATAGRAM]);
        for _ in 0..MAX_READS {
            match connection.socket.recv(&mut buffer) {
                Ok(length) => {
                    connection
                        .read(&buffer[..length], &mut plain)
                        .into_iter()
                        .for_each(&mut deliver);
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // A closed port is reported here. It may open yet, and the peer has a timeout.
                Err(_) => {}
            }
        }
        self.answered |= connection.cipher.is_some();
        // Judged before this frame's time is added, so that a hitch is not taken for silence.
        let quiet = connection.silence > RECONNECT_AFTER;
        connection.silence += elapsed;
        if connection.cipher.is_none() && now >= connection.next_opening {
            connection.next_opening = now + HANDSHAKE_INTERVAL;
            connection.socket.send(connection.initiator.opening()).ok();
        }
        if quiet {
            self.addresses.rotate_left(usize::from(!self.answered));
            // With no network at all this fails, and is tried again in the next frame.
            if let Ok(connection) = Connection::open_any(&self.invite, &mut self.addresses) {
                self.connection = connection;
            }
        }
    }

    /// A packet that cannot be sent yet is one more that is lost.
    pub fn send(&mut self, packet: &[u8]) {
        let Connection { socket, cipher, .. } = &mut self.connection;
        let mut buffer = [0; MAX_DATAGRAM];
        if let Some(datagram) = cipher.as_mut().and_then(|it| it.seal(packet, &mut buffer)) {
            socket.send(datagram).ok();
        }
    }
}

impl Connection {
    /// The packet in a datagram, if it is one from the relay.
    fn read<'a>(&mut self, datagram: &[u8], plain: &'a mut [u8]) -> Option<&'a [u8]> {
        let packet = match &mut self.cipher {
            Some(cipher) => Some(cipher.open(datagram, plain)?),
            None => {
                self.cipher = Some(self.initiator.finish(datagram)?);
                None
            }
        };
        self.silence = Duration::ZERO;
        packet
    }

    /// Rotates `addresses` to the first that this machine has a route to.
    fn open_any(invite: &Invite, addresses: &mut [SocketAddr]) -> io::Result<Self> {
        let mut result = Err(io::Error::other("the host has no address"));
        for _ in 0..addresses.len() {
            result = Self::open(invite, addresses[0]);
            if result.is_ok() {
                break;
            }
            addresses.rotate_left(1);
        }
        result
    }

    fn open(invite: &Invite, relay: SocketAddr) -> io::Result<Self> {
        let local: IpAddr = match relay.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0))?;
        socket.connect(relay)?;
        socket.set_nonblocking(true)?;
        let seat = SeatId { match_id: invite.match_id, seat: invite.seat as u8 };
        Ok(Self {
            socket,
            initiator: Initiator::new(seat, &invite.key).map_err(io::Error::other)?,
            cipher: None,
            silence: Duration::ZERO,
            next_opening: Duration::ZERO,
        })
    }
}
