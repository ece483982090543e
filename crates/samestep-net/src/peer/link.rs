//! A peer's packets: the hello, the steady exchange, and the goodbye.

use std::collections::VecDeque;

use samestep_game::Game;

use super::pacing::{Pacing, copies_needed};
use super::{Peer, Status};
use crate::error::{Error, Result};
use crate::protocol::{
    Batch, Channel, CloseReason, Inputs, MAX_PACKET, MILLISECOND, MIN_SEND_INTERVAL, Micros,
    NO_SESSION, PROTOCOL_VERSION, Progress, Report, SECOND, Start, TIMEOUT, ToPeer, ToRelay,
    decode, encode, from_stamp, printable, to_stamp,
};

/// Bytes around each packet: 20 of IPv4, 8 of UDP, and 20 of encryption.
const HEADERS: u64 = 48;
/// A hello is repeated this often until it is answered, so that a lost one delays a join little.
const HELLO_INTERVAL: Micros = 50 * MILLISECOND;
/// The longest that a peer with no new input goes without sending. It is longer than a tick at
/// 60 Hz, so that it does not come just ahead of an input and delay it.
const HEARTBEAT: Micros = 20 * MILLISECOND;
/// A goodbye is not acknowledged, so it is sent this many times.
const GOODBYES: usize = 4;
/// Packets kept for a caller that does not poll.
const MAX_OUTBOX: usize = 256;
/// The most of the log that is kept ahead of the simulation: twice the time allowed for a join.
const MAX_BACKLOG: Micros = 60 * SECOND;
/// Ticks with commands that may be held. An honest relay's rate keeps far below it.
const MAX_BATCHES: usize = 1 << 15;

pub(super) struct Link {
    session_id: Option<u32>,
    /// The session of the match before, whose stray packets must not begin a new one.
    finished_session: Option<u32>,
    /// Whether the session ended with the promise of another.
    pub rematch: bool,
    /// Commands that have overtaken the welcome.
    pub batches: Vec<Batch>,
    pub channel: Channel,
    pub pacing: Pacing,
    pub heard_at: Micros,
    sent_at: Micros,
    /// The relay's time at the match's first tick.
    pub origin: Option<Micros>,
    /// Bit `i` says that player `i` was here when the relay last spoke before the start.
    present: u64,
    pub agreed: u64,
    pub last_tick: Option<u64>,
    /// Thousandths of this peer's packets that the relay misses.
    pub loss: u16,
    /// Why the session is over, once it is.
    pub closed: Option<Result<()>>,
    pub outbox: VecDeque<Vec<u8>>,
    pub bytes_sent: u64,
    pub bytes_received: u64,
}

impl Link {
    pub fn new(first_tick: u64) -> Self {
        Self {
            session_id: None,
            finished_session: None,
            rematch: false,
            batches: Vec::new(),
            channel: Channel::new(),
            pacing: Pacing::new(),
            heard_at: 0,
            sent_at: -HELLO_INTERVAL,
            origin: None,
            present: 0,
            agreed: first_tick,
            last_tick: None,
            loss: 0,
            closed: None,
            outbox: VecDeque::new(),
            bytes_sent: 0,
            bytes_received: 0,
        }
    }

    /// The link for a rematch.
    pub fn after(last: &Self, now: Micros) -> Self {
        Self { finished_session: last.session_id, heard_at: now, ..Self::new(last.agreed) }
    }

    pub fn report(&mut self, report: &Report) {
        self.channel.control.send(encode(report).into());
    }

    pub fn say_goodbye(&mut self, failed: bool) {
        let id = self.session_id.or(self.finished_session).unwrap_or(NO_SESSION);
        (0..GOODBYES).for_each(|_| self.send(&ToRelay::Goodbye { id, failed }));
    }

    fn send(&mut self, message: &ToRelay) {
        let packet = encode(message);
        self.bytes_sent += packet.len() as u64 + HEADERS;
        if self.outbox.len() == MAX_OUTBOX {
            self.outbox.pop_front();
        }
        self.outbox.push_back(packet);
    }
}

impl<G: Game> Peer<G> {
    /// The seats of the players who wait for the match, in order. Once the time of its start is
    /// set, there are none.
    pub fn waiting_players(&self) -> impl Iterator<Item = usize> + use<G> {
        let is_open = self.status == Status::Waiting && self.link.origin.is_none();
        let present = if is_open { self.link.present } else { 0 };
        (0..u64::BITS as usize).filter(move |seat| present >> seat & 1 == 1)
    }

    pub(super) fn read_packet(&mut self, now: Micros, packet: &[u8]) {
        if packet.len() > MAX_PACKET || self.link.closed.is_some() {
            return;
        }
        self.link.bytes_received += packet.len() as u64 + HEADERS;
        match decode(packet) {
            Some(ToPeer::Closed(close_reason)) => {
                self.link.closed = Some(self.read_close_reason(close_reason))
            }
            Some(ToPeer::Rematch { id }) if self.link.session_id == Some(id) => {
                self.link.closed = Some(self.read_close_reason(CloseReason::Finished));
                self.link.rematch = true;
            }
            Some(ToPeer::Lobby { round, part, present }) if self.link.session_id.is_none() => {
                (self.link.heard_at, self.link.present) = (now, present);
                if self.status == Status::Connecting {
                    self.status = Status::Waiting;
                }
                if self.lobby.read(round, part).is_none() {
                    self.link.closed = Some(Err(Error::BadRelay));
                }
            }
            Some(ToPeer::Session { id, packet })
                if self.lobby.is_ready()
                    && Some(id) != self.link.finished_session
                    && *self.link.session_id.get_or_insert(id) == id =>
            {
                self.link.heard_at = now;
                let Ok(delivery) = self.link.channel.receive(packet) else {
                    self.link.closed = Some(Err(Error::BadRelay));
                    return;
                };
                for message in delivery.messages {
                    if decode(&message)
                        .and_then(|directive| self.handle_directive(directive))
                        .is_none()
                    {
                        self.link.closed.get_or_insert(Err(Error::BadRelay));
                    }
                }
                let held = self.session.as_ref().map_or(0, |session| session.input_queue.batches());
                for message in delivery.commands {
                    match decode(&message).filter(|_| held + self.link.batches.len() < MAX_BATCHES)
                    {
                        Some(batch) => self.link.batches.push(batch),
                        None => self.link.closed = Some(Err(Error::BadRelay)),
                    }
                }
                self.take_batches();
                delivery.body.into_iter().for_each(|progress| self.read_progress(progress));
            }
            Some(_) | None => {}
        }
    }

    fn read_close_reason(&mut self, close_reason: CloseReason) -> Result<()> {
        match close_reason {
            CloseReason::Refused(reason) => Err(Error::Refused(printable(&reason))),
            CloseReason::Dropped(reason) => Err(Error::Dropped(printable(&reason))),
            CloseReason::Finished => {
                // The relay says so only once it has everyone's checksum of the last tick.
                self.link.agreed = self.timeline.confirmed;
                Ok(())
            }
        }
    }

    fn read_progress(&mut self, progress: Progress) {
        let link = &mut self.link;
        link.pacing.note_arrival(progress.time, progress.echo);
        match progress.start {
            Start::Awaited { present } => link.present = present,
            Start::At(origin) => link.origin = link.origin.or(Some(from_stamp(origin))),
        }
        link.agreed = link.agreed.max(progress.agreed.into());
        link.loss = progress.loss;
        // The end can only come closer.
        link.last_tick = progress.last_tick.map(u64::from).into_iter().chain(link.last_tick).min();
        self.stats.filled_inputs = self.stats.filled_inputs.max(progress.filled.into());
        if let Some(session) = &mut self.session {
            let simulated = self.timeline.confirmed.max(session.welcome.tick.into());
            session
                .input_queue
                .receive(progress.rows, simulated + self.schedule.ticks_in(MAX_BACKLOG));
        }
    }

    /// Whether the match goes on.
    pub(super) fn check_link(&mut self, now: Micros) -> Result<bool> {
        let ending = match self.link.closed.take() {
            Some(ending) => ending,
            None if now - self.link.heard_at <= TIMEOUT => return Ok(true),
            None if self.link.session_id.is_none() => Err(Error::Unreachable),
            None => Err(Error::RelayLost { tick: self.timeline.confirmed }),
        };
        // A desync is the better explanation, even if its evidence was cut short.
        match self.session.as_mut().and_then(|session| session.desync.take()) {
            Some(desync) => Err(Error::Desync(Box::new(desync))),
            None => ending.map(|()| false),
        }
    }

    pub(super) fn transmit(&mut self, now: Micros) {
        let link = &mut self.link;
        let since = now - link.sent_at;
        let Some(id) = link.session_id else {
            if since >= HELLO_INTERVAL {
                link.sent_at = now;
                let (time, greeting) = (to_stamp(now), encode(&self.lobby.greeting()));
                link.send(&ToRelay::Hello { protocol: PROTOCOL_VERSION, time, greeting });
            }
            return;
        };
        let input_queue = self.session.as_mut().map(|session| &mut session.input_queue);
        let news = input_queue.as_ref().is_some_and(|input_queue| input_queue.own.has_unsent());
        if since < if news { MIN_SEND_INTERVAL } else { HEARTBEAT } {
            return;
        }
        link.sent_at = now;
        link.pacing.note_send_interval(since);

        let round_trip = link.pacing.round_trip.min(TIMEOUT);
        let received = input_queue.as_ref().map_or(0, |input_queue| input_queue.received as u32);
        let (first, runs) =
            input_queue.map(|input_queue| input_queue.own.pack()).unwrap_or_default();
        let time = to_stamp(now);
        // One more than the clocks allow for, so that a timeout is far rarer than a stall.
        let copies = copies_needed(link.channel.loss()) as u8 + 1;
        let inputs =
            Inputs { time, round_trip: to_stamp(round_trip) as u16, received, copies, first, runs };
        let mut packets = Vec::new();
        link.channel.transmit(now, round_trip, [inputs], |packet| packets.push(packet));
        packets.into_iter().for_each(|packet| link.send(&ToRelay::Session { id, packet }));
    }
}
