//! A peer's packets: the hello, the steady exchange, and the goodbye.

use std::collections::VecDeque;

use samestep_game::Game;

use super::Peer;
use super::pacing::Pacing;
use crate::error::{Error, Result};
use crate::protocol::{
    Channel, CloseReason, Identity, Inputs, MAX_PACKET, MILLISECOND, MIN_SEND_INTERVAL, Micros,
    PROTOCOL_VERSION, Progress, Report, SECOND, TIMEOUT, ToPeer, ToRelay, decode, encode,
    from_stamp, printable, to_stamp,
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

pub(super) struct Link {
    identity: Vec<u8>,
    session_id: Option<u32>,
    pub channel: Channel,
    pub pacing: Pacing,
    heard_at: Micros,
    sent_at: Micros,
    /// The relay's time at the match's first tick.
    pub origin: Option<Micros>,
    pub agreed: u64,
    pub last_tick: Option<u64>,
    /// Thousandths of this peer's packets that the relay misses.
    pub loss: u16,
    /// Why the session is over, once it is.
    pub closed: Option<Result<()>>,
    pub outbox: VecDeque<Vec<u8>>,
    pub bytes_sent: u64,
}

impl Link {
    pub fn new(identity: &Identity) -> Self {
        Self {
            identity: encode(identity),
            session_id: None,
            channel: Channel::new(),
            pacing: Pacing::new(),
            heard_at: 0,
            sent_at: -HELLO_INTERVAL,
            origin: None,
            agreed: identity.first_tick,
            last_tick: None,
            loss: 0,
            closed: None,
            outbox: VecDeque::new(),
            bytes_sent: 0,
        }
    }

    pub fn report(&mut self, report: &Report) {
        self.channel.control.send(encode(report).into());
    }

    pub fn say_goodbye(&mut self) {
        if let Some(id) = self.session_id {
            (0..GOODBYES).for_each(|_| self.send(&ToRelay::Goodbye { id }));
        }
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
    pub(super) fn read_packet(&mut self, now: Micros, packet: &[u8]) {
        if packet.len() > MAX_PACKET || self.link.closed.is_some() {
            return;
        }
        match decode(packet) {
            Some(ToPeer::Closed(close_reason)) => {
                self.link.closed = Some(self.read_close_reason(close_reason))
            }
            Some(ToPeer::Session { id, packet })
                if *self.link.session_id.get_or_insert(id) == id =>
            {
                self.link.heard_at = now;
                let Ok(delivery) = self.link.channel.receive(packet) else {
                    self.link.closed = Some(Err(Error::BadRelay));
                    return;
                };
                for message in delivery.messages {
                    if decode(&message).and_then(|command| self.handle_command(command)).is_none() {
                        self.link.closed.get_or_insert(Err(Error::BadRelay));
                    }
                }
                delivery.body.into_iter().for_each(|progress| self.read_progress(progress));
            }
            Some(ToPeer::Session { .. }) | None => {}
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
        link.origin = link.origin.or(progress.origin.map(from_stamp));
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
                let (time, identity) = (to_stamp(now), link.identity.clone());
                link.send(&ToRelay::Hello { protocol: PROTOCOL_VERSION, time, identity });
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
        let inputs =
            Inputs { time, round_trip: to_stamp(round_trip) as u16, received, first, runs };
        let mut packets = Vec::new();
        link.channel.transmit(now, round_trip, [inputs], |packet| packets.push(packet));
        packets.into_iter().for_each(|packet| link.send(&ToRelay::Session { id, packet }));
    }
}
