//! The UDP port that all seats share. A datagram's sender says which connection it belongs to.
//!
//! An answered handshake is only a *candidate*, since its opening may be a recording. It becomes
//! its seat's connection with its first packet, which nobody can make without the new keys.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use tracing::debug;

use super::noise::{self, Answer, Cipher, MAX_DATAGRAM, Opening};
use super::udp_socket::{MAX_READ, Path, Socket};
use super::{Arrival, Keys, SeatId};
use crate::protocol::{CloseReason, ToPeer, encode};

/// Reads in one update, so that a flood cannot keep the relays from their clocks.
const MAX_READS: usize = 4096;
/// The least time between a seat's handshakes. It bounds their cost, and the seat's candidates.
const HANDSHAKE_INTERVAL: Duration = Duration::from_millis(50);
/// How long a candidate is kept. By then its peer has begun again.
const CANDIDATE_TIMEOUT: Duration = Duration::from_secs(2);
/// Silence that ends a connection. Longer than the match's timeout, which gives the better message.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct UdpListener {
    socket: Socket,
    buffer: Vec<u8>,
    candidates: BTreeMap<SocketAddr, Candidate>,
    connections: BTreeMap<SocketAddr, Connection>,
    seated: BTreeMap<SeatId, SocketAddr>,
    /// When each seat last had a handshake, for those that had one lately.
    handshakes: BTreeMap<SeatId, Duration>,
    next_sweep: Duration,
    pub connections_per_address: usize,
}

struct Connection {
    seat: SeatId,
    path: Path,
    cipher: Cipher,
    heard_at: Duration,
}

struct Candidate {
    connection: Connection,
    opening: Opening,
    answer: Answer,
}

impl UdpListener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        Ok(Self {
            socket: Socket::bind(address)?,
            buffer: vec![0; MAX_READ],
            candidates: BTreeMap::new(),
            connections: BTreeMap::new(),
            seated: BTreeMap::new(),
            handshakes: BTreeMap::new(),
            next_sweep: Duration::ZERO,
            connections_per_address: usize::MAX,
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.address()
    }

    pub fn connections(&self) -> usize {
        self.connections.len()
    }

    /// `close_packet` goes to a connection that a newer one replaces.
    pub fn receive(
        &mut self,
        now: Duration,
        keys: &Keys,
        close_packet: &[u8],
        mut report: impl FnMut(Arrival<'_>),
    ) {
        let (mut buffer, mut plain) = (std::mem::take(&mut self.buffer), [0; MAX_DATAGRAM]);
        for _ in 0..MAX_READS {
            let (path, datagrams) = match self.socket.receive(&mut buffer) {
                Ok(received) => received,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Windows reports a peer's closed port as an error.
                Err(_) => continue,
            };
            for datagram in datagrams.filter(|it| it.len() <= MAX_DATAGRAM) {
                if let Some((seat, opening)) = noise::as_opening(datagram) {
                    self.answer(now, keys, seat, opening, path);
                } else if let Some(connection) = self.connections.get_mut(&path.remote)
                    && let Some(packet) = connection.cipher.open(datagram, &mut plain)
                {
                    connection.heard_at = now;
                    report(Arrival::Packet(connection.seat, packet));
                } else if let Some(candidate) = self.candidates.get_mut(&path.remote)
                    && keys.contains_key(&candidate.connection.seat)
                    && let Some(packet) = candidate.connection.cipher.open(datagram, &mut plain)
                    && let Some(seat) = self.promote(path.remote, close_packet)
                {
                    report(Arrival::Connection(seat));
                    report(Arrival::Packet(seat, packet));
                }
            }
        }
        self.buffer = buffer;
        self.sweep(now);
    }

    fn answer(&mut self, now: Duration, keys: &Keys, seat: SeatId, opening: &Opening, path: Path) {
        if let Some(known) = self.candidates.get(&path.remote).filter(|it| it.opening == *opening) {
            return self.socket.send(&known.answer, path);
        }
        if self.handshakes.get(&seat).is_none_or(|&last| now >= last + HANDSHAKE_INTERVAL)
            && let Some((answer, cipher)) =
                keys.get(&seat).and_then(|it| noise::answer(opening, it))
        {
            self.handshakes.insert(seat, now);
            self.socket.send(&answer, path);
            let connection = Connection { seat, path, cipher, heard_at: now };
            self.candidates
                .insert(path.remote, Candidate { connection, opening: *opening, answer });
        }
    }

    /// Makes a candidate its seat's connection, or tells it why not.
    fn promote(&mut self, from: SocketAddr, close_packet: &[u8]) -> Option<SeatId> {
        let candidate = &mut self.candidates.get_mut(&from)?.connection;
        let seat = candidate.seat;
        let neighbours = (self.connections.iter())
            .filter(|(address, it)| it.seat != seat && network(**address) == network(from))
            .count();
        if neighbours >= self.connections_per_address {
            let reason = format!("its address has {neighbours} connections already");
            candidate.send(&self.socket, &encode(&ToPeer::Closed(CloseReason::Refused(reason))));
            return None;
        }
        debug!(?seat, %from, "connected over UDP");
        self.close(seat, close_packet);
        let connection = self.candidates.remove(&from)?.connection;
        if let Some(earlier) = self.connections.insert(from, connection) {
            self.seated.remove(&earlier.seat);
        }
        self.seated.insert(seat, from);
        Some(seat)
    }

    fn sweep(&mut self, now: Duration) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_INTERVAL;
            self.handshakes.retain(|_, last| now < *last + HANDSHAKE_INTERVAL);
            self.candidates.retain(|_, it| now < it.connection.heard_at + CANDIDATE_TIMEOUT);
            self.connections.retain(|_, it| now < it.heard_at + IDLE_TIMEOUT);
            self.seated.retain(|_, address| self.connections.contains_key(address));
        }
    }

    /// Does nothing unless the seat is connected through this listener.
    pub fn send(&mut self, seat: SeatId, packet: &[u8]) {
        if let Some(connection) = self.seated.get(&seat).and_then(|it| self.connections.get_mut(it))
        {
            connection.send(&self.socket, packet);
        }
    }

    pub fn close(&mut self, seat: SeatId, close_packet: &[u8]) {
        self.send(seat, close_packet);
        if let Some(address) = self.seated.remove(&seat) {
            self.connections.remove(&address);
        }
    }
}

impl Connection {
    fn send(&mut self, socket: &Socket, packet: &[u8]) {
        if let Some(datagram) = self.cipher.seal(packet, &mut [0; _]) {
            socket.send(datagram, self.path);
        }
    }
}

/// What counts as one address: in IPv6, a subscriber has a whole /64.
fn network(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}
