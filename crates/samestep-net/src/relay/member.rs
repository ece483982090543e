//! What the relay knows about a seat and about the peer in it.

use std::collections::VecDeque;

use super::log::Log;
use crate::protocol::{
    ACK_DELAY, Channel, CloseReason, Digest, Directive, Echo, INPUT_BUDGET, Identity, MILLISECOND,
    MIN_SEND_INTERVAL, Micros, Progress, RELAY_HEARTBEAT, Ruling, SECOND, Start, ToPeer, encode,
    to_stamp,
};

/// The time that a packet is given: 1000 a second, where a peer sending a save needs 625.
const PACKET_INTERVAL: Micros = MILLISECOND;
/// The most packets of the log in one round of sending.
const MAX_LOG_PACKETS: usize = 16;
/// Bytes of unacknowledged rows that are simply repeated in every packet, which rides out any loss.
const CHEAP_ROWS: usize = 256;
/// The least and the most packets that carry a row beyond that, before its timeout.
const COPIES: [u8; 2] = [2, 10];
/// A peer that has been silent for this long gets a single packet of the log each round.
const QUIET: Micros = SECOND / 4;
/// Assumed until the peer has measured its round trip.
const FIRST_ROUND_TRIP: Micros = 100 * MILLISECOND;

#[derive(Default)]
pub(super) struct Seat {
    /// Whether the current connection has yet to say hello. It gets to do so once, because a
    /// second hello is a stray copy of the first, and must not restart the session.
    pub fresh: bool,
    /// Why the current connection's hello was refused. Whoever had the seat keeps it.
    pub refusal: Option<String>,
    pub member: Option<Member>,
    /// The answer to whatever the seat's last peer still sends.
    pub close_reason: Option<CloseReason>,
    /// The data that the seat's peer last brought to the lobby, and when it was last answered
    /// there.
    pub offer: Vec<u8>,
    pub asked_at: Option<Micros>,
    /// The session that saw the last match to its end, and whether the rematch waits for its peer.
    pub finished_session: Option<u32>,
    pub expected: bool,
    /// The start that its peer proposes for a rematch, and when it last said so.
    pub ballot: Option<(Identity, Micros)>,
    paid_until: Micros,
}

impl Seat {
    /// Whether the current connection is known to lead to the member, and not to a newcomer.
    pub fn is_reachable(&self) -> bool {
        !self.fresh && self.refusal.is_none()
    }

    /// Whether one more packet is within the seat's rate, which allows a second's worth at once.
    pub fn within_rate(&mut self, now: Micros) -> bool {
        let within = self.paid_until < now + SECOND;
        if within {
            self.paid_until = self.paid_until.max(now) + PACKET_INTERVAL;
        }
        within
    }
}

pub(super) struct Member {
    pub session: u32,
    pub channel: Channel,
    /// Whether the peer is known to have read its welcome, and to be past the first tick.
    pub welcomed: bool,
    pub heard_at: Micros,
    pub echo: Echo,
    pub round_trip: Micros,
    /// The peer holds the log up to this tick.
    pub received: u64,
    /// The peer's checksums of the ticks after the agreed one.
    pub digests: VecDeque<Digest>,
    /// Set until a late joiner has caught up.
    pub joining: Option<Joining>,
    /// The tick whose state the peer was last asked for, and when.
    pub asked: Option<(u64, Micros)>,
    pub recoveries: usize,
    /// Why it is out of the game. It stays only to be sent the right state, for its report.
    pub dismissal: Option<String>,
    /// In how many packets the peer wants each row.
    pub copies: u8,
    /// The unacknowledged rounds of sending: when each was, and the last row in it.
    rounds: VecDeque<(Micros, u64)>,
    sent_at: Micros,
    sent_through: u64,
}

pub(super) struct Joining {
    pub wants_state: bool,
    pub loaded: bool,
    /// Bit `i` says that seat `i`'s save has been sent to this peer.
    pub tried: u128,
    /// Set if the peer is recovering from a desync.
    pub ruling: Option<Ruling>,
}

impl Member {
    pub fn new(session: u32, now: Micros, echo: Echo, tick: u64) -> Self {
        Self {
            session,
            channel: Channel::new(),
            welcomed: false,
            heard_at: now,
            echo,
            round_trip: FIRST_ROUND_TRIP,
            received: tick,
            digests: VecDeque::new(),
            joining: None,
            asked: None,
            recoveries: 0,
            dismissal: None,
            copies: COPIES[1],
            rounds: VecDeque::new(),
            sent_at: now - RELAY_HEARTBEAT,
            sent_through: tick,
        }
    }

    pub fn has_state(&self) -> bool {
        self.joining.as_ref().is_none_or(|joining| joining.loaded)
    }

    /// Whether the peer has gone wrong, and has yet to load the right state.
    pub fn is_recovering(&self) -> bool {
        self.joining.as_ref().is_some_and(|joining| !joining.loaded && joining.ruling.is_some())
    }

    pub fn direct(&mut self, directive: &Directive) {
        self.channel.control.send(encode(directive).into());
    }

    pub fn ask_for_state(&mut self, tick: u64, now: Micros) {
        self.asked = Some((tick, now));
        self.direct(&Directive::SendState { tick: tick as u32 });
    }

    /// The tick after which rows are sent this round. Repeating each until it is acknowledged
    /// would multiply a large match's bandwidth by its round trip in ticks. So a row goes into as
    /// many packets as the peer's loss needs, and again only if it is overdue.
    fn repeat_from(&mut self, view: &View<'_>) -> u64 {
        let held = self.received.max(view.agreed);
        while self.rounds.pop_front_if(|(_, last)| *last <= held).is_some() {}
        if self.rounds.front().is_some_and(|(at, _)| view.now - at > self.round_trip + ACK_DELAY) {
            self.rounds.clear();
        }
        let copies = self.copies.clamp(COPIES[0], COPIES[1]);
        let done = self.rounds.iter().nth_back(usize::from(copies) - 1).map(|&(_, last)| last);
        done.filter(|_| view.log.pack_after(held, CHEAP_ROWS).1 < view.log.confirmed)
            .unwrap_or(held)
    }

    /// Sends the rows and commands that are due, if there is news or it is time.
    pub fn transmit(&mut self, view: &View<'_>, seat: usize, mut send: impl FnMut(Vec<u8>)) {
        let &View { now, log, .. } = view;
        let news = log.confirmed > self.sent_through;
        if now - self.sent_at < if news { MIN_SEND_INTERVAL } else { RELAY_HEARTBEAT } {
            return;
        }
        log.batches_after(self.sent_through).for_each(|it| self.channel.commands.send(it.clone()));
        (self.sent_at, self.sent_through) = (now, log.confirmed);

        let most = if now - self.heard_at > QUIET { 1 } else { MAX_LOG_PACKETS };
        let mut bodies = Vec::new();
        let mut tick = self.repeat_from(view);
        // It must keep its history, and keep the bad tick out of its replay.
        let agreed = view.agreed - u64::from(self.is_recovering());
        while bodies.is_empty() || (tick < log.confirmed && bodies.len() < most) {
            let rows;
            (rows, tick) = log.pack_after(tick, INPUT_BUDGET);
            bodies.push(Progress {
                time: to_stamp(now),
                start: view.start,
                echo: self.echo,
                loss: self.channel.loss(),
                filled: log.filled(seat) as u32,
                agreed: agreed as u32,
                last_tick: log.last_tick.map(|tick| tick as u32),
                rows,
            });
        }
        self.rounds.push_back((now, tick));
        let id = self.session;
        self.channel.transmit(now, self.round_trip, bodies, |packet| {
            send(encode(&ToPeer::Session { id, packet }));
        });
    }
}

/// What every peer is told about the match.
pub(super) struct View<'a> {
    pub now: Micros,
    pub start: Start,
    pub agreed: u64,
    pub log: &'a Log,
}
