//! The relay's listener for browsers. The first message is a ticket; each later one is a packet.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use subtle::ConstantTimeEq;
use tracing::debug;
use tungstenite::handshake::server::{NoCallback, ServerHandshake};
use tungstenite::handshake::{HandshakeError, MidHandshake};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

use super::{Arrival, Keys, SeatId};
use crate::protocol::MAX_PACKET;
use crate::transport;

/// Connections that have yet to show a ticket. One more displaces the oldest.
const MAX_PENDING: usize = 64;
/// How long a connection may take to show one, so that idle connections do not pile up.
const TICKET_TIMEOUT: Duration = Duration::from_secs(5);
/// Bytes read from one connection in one update, so that none can keep the relay from its clock.
const READ_BUDGET: usize = 32 << 10;
/// Bytes that may wait for a slow reader. Further packets are dropped, as UDP would drop them.
const WRITE_BUFFER: usize = 128 << 10;
/// Bytes moved in one system call: a few packets, so that a connection takes little memory.
const IO_CHUNK: usize = 4 * MAX_PACKET;

type Socket = WebSocket<Metered>;
type Handshake = ServerHandshake<Metered, NoCallback>;

enum PendingConnection {
    Upgrading(MidHandshake<Handshake>),
    Open(Socket),
}

pub(super) struct WebSocketListener {
    listener: TcpListener,
    /// With the time by which each must show its ticket.
    pending: VecDeque<(Duration, PendingConnection)>,
    seated: BTreeMap<SeatId, Socket>,
}

impl WebSocketListener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, pending: VecDeque::new(), seated: BTreeMap::new() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub fn connections(&self) -> usize {
        self.seated.len()
    }

    /// `close_packet` goes to a connection that a newer one replaces.
    pub fn receive(
        &mut self,
        now: Duration,
        keys: &Keys,
        close_packet: &[u8],
        mut report: impl FnMut(Arrival<'_>),
    ) {
        for stream in self.listener.incoming().take(MAX_PENDING).map_while(Result::ok) {
            self.pending.extend(
                PendingConnection::new(stream).map(|connection| (now + TICKET_TIMEOUT, connection)),
            );
        }
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));

        for (deadline, connection) in std::mem::take(&mut self.pending) {
            let waiting = match connection {
                _ if now > deadline => None,
                PendingConnection::Upgrading(mut handshake) => {
                    handshake.get_mut().get_mut().budget = READ_BUDGET;
                    PendingConnection::after(handshake.handshake())
                }
                PendingConnection::Open(socket) => {
                    self.check_ticket(socket, keys, close_packet, &mut report)
                }
            };
            self.pending.extend(waiting.map(|connection| (deadline, connection)));
        }

        self.seated.retain(|&seat, socket| {
            socket.get_mut().budget = READ_BUDGET;
            loop {
                match read(socket) {
                    Ok(Some(packet)) => report(Arrival::Packet(seat, &packet)),
                    Ok(None) => return true,
                    Err(Broken) => return false,
                }
            }
        });
    }

    /// Gives the connection back if its ticket has not come yet.
    fn check_ticket(
        &mut self,
        mut socket: Socket,
        keys: &Keys,
        close_packet: &[u8],
        report: &mut impl FnMut(Arrival<'_>),
    ) -> Option<PendingConnection> {
        socket.get_mut().budget = READ_BUDGET;
        let Some(ticket) = read(&mut socket).ok()? else {
            return Some(PendingConnection::Open(socket));
        };
        let holds = |(seat, key): &(SeatId, &[u8; 32])| {
            keys.get(seat).is_some_and(|ours| ours.ct_eq(*key).into())
        };
        if let Some((seat, _)) = read_ticket(&ticket).filter(holds) {
            debug!(?seat, "connected over a WebSocket");
            self.close(seat, close_packet);
            self.seated.insert(seat, socket);
            report(Arrival::Connection(seat));
        } else {
            disconnect(socket, &transport::stranger_packet());
        }
        None
    }

    /// Does nothing unless the seat is connected through this listener.
    pub fn send(&mut self, seat: SeatId, packet: &[u8]) {
        if let Some(socket) = self.seated.get_mut(&seat) {
            // A broken connection shows when it is next read.
            socket.write(Message::binary(packet.to_vec())).ok();
        }
    }

    pub fn flush(&mut self) {
        for socket in self.seated.values_mut() {
            socket.flush().ok();
        }
    }

    pub fn close(&mut self, seat: SeatId, close_packet: &[u8]) {
        if let Some(socket) = self.seated.remove(&seat) {
            disconnect(socket, close_packet);
        }
    }
}

/// The seat that a ticket claims, and the key that it shows.
fn read_ticket(ticket: &[u8]) -> Option<(SeatId, &[u8; 32])> {
    let (&seat, rest) = ticket.split_first()?;
    let (key, rest) = rest.split_first_chunk()?;
    let match_id = if rest.is_empty() { 0 } else { u32::from_le_bytes(rest.try_into().ok()?) };
    Some((SeatId { match_id, seat }, key))
}

/// Says why, as far as the connection still allows.
fn disconnect(mut socket: Socket, close_packet: &[u8]) {
    socket.write(Message::binary(close_packet.to_vec())).ok();
    socket.close(None).ok();
}

impl PendingConnection {
    fn new(stream: TcpStream) -> Option<Self> {
        stream.set_nonblocking(true).and_then(|()| stream.set_nodelay(true)).ok()?;
        let config = WebSocketConfig::default()
            .max_message_size(Some(MAX_PACKET))
            .max_frame_size(Some(MAX_PACKET))
            .read_buffer_size(IO_CHUNK)
            .write_buffer_size(IO_CHUNK)
            .max_write_buffer_size(WRITE_BUFFER);
        let stream = Metered { stream, budget: READ_BUDGET };
        Self::after(tungstenite::accept_with_config(stream, Some(config)))
    }

    fn after(handshake: Result<Socket, HandshakeError<Handshake>>) -> Option<Self> {
        match handshake {
            Ok(socket) => Some(Self::Open(socket)),
            Err(HandshakeError::Interrupted(handshake)) => Some(Self::Upgrading(handshake)),
            Err(HandshakeError::Failure(_)) => None,
        }
    }
}

/// The connection is closed, or has sent what no peer would.
struct Broken;

fn read(socket: &mut Socket) -> Result<Option<tungstenite::Bytes>, Broken> {
    loop {
        match socket.read() {
            Ok(Message::Binary(bytes)) => return Ok(Some(bytes)),
            // Reading on sends the answers to these.
            Ok(Message::Ping(_) | Message::Pong(_) | Message::Close(_)) => {}
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                return Ok(None);
            }
            Ok(_) | Err(_) => return Err(Broken),
        }
    }
}

/// A stream that seems to run dry once its budget of bytes has been read.
struct Metered {
    stream: TcpStream,
    budget: usize,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.budget == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let length = self.stream.read(buffer)?;
        self.budget = self.budget.saturating_sub(length);
        Ok(length)
    }
}

impl Write for Metered {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.stream.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
