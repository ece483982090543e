//! The relay orders inputs into one log and compares checksums. It never simulates.

mod admission;
mod agreement;
mod commands;
mod inbox;
mod lobby;
mod log;
mod member;
mod rematch;
mod scene;
mod states;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use samestep::Checksum;
use samestep_game::{Game, Simulation};
use tracing::{info, warn};

use self::log::Log;
use self::member::{Member, Seat, View};
pub use self::rematch::RoundResult;
use self::states::DesyncCapture;
use crate::MatchOptions;
use crate::error::{Error, Result};
use crate::protocol::{
    CloseReason, Digest, Identity, Micros, SECOND, Schedule, SteadyTime, TIMEOUT, ToPeer, encode,
    from_digest,
};

/// A longer pause of the relay itself is cut to this, so that no peer is blamed for it.
const LONGEST_STEP: Micros = SECOND / 4;
/// Packets kept for a caller that does not poll. Many rounds' worth for a full relay.
const MAX_OUTBOX: usize = 8192;

/// How a match ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Everyone agreed on the last tick.
    Finished,
    /// Everyone left.
    Abandoned,
    /// Everyone left, and the last player to do so because the game failed.
    Failed,
    /// Checksums differed.
    #[non_exhaustive]
    Desync {
        /// The first tick at which they did.
        tick: u64,
        /// The players who differ from the referee or the majority; all of them if there is
        /// neither.
        players: Vec<usize>,
    },
}

/// The hub of a match, without sockets or a clock.
///
/// The transport has to prove which seat a connection belongs to, and to keep at most one
/// connection for each seat. It may lose, repeat and reorder packets, but not alter them.
///
/// [`Peer`](crate::Peer) has an example that drives both ends.
pub struct Relay {
    options: MatchOptions,
    identity: Option<Identity>,
    /// Whether the identity is final: the host chose it, or a rematch has settled on it.
    pinned: bool,
    /// The identity of the match before, whose versions a rematch keeps.
    last_identity: Option<Identity>,
    time: SteadyTime,
    /// The time of the first tick, once enough players are in.
    origin: Option<Micros>,
    seats: Vec<Seat>,
    sessions: u32,
    /// The encoded setup, once enough players have brought their data.
    setup: Option<Vec<u8>>,
    round: u32,
    /// The match that is to follow this one.
    next: Option<MatchOptions>,
    /// Until when a rematch waits for the last match's players.
    gather_until: Option<Micros>,
    results: Vec<RoundResult>,
    desyncs: u64,
    log: Log,
    agreed: u64,
    agreed_digest: Option<Digest>,
    /// Saves by the seat that sent them: of the agreed tick, or after a desync of the bad one.
    states: BTreeMap<usize, Vec<u8>>,
    capture: Option<DesyncCapture>,
    /// Whether the last player to leave did so because the game failed.
    has_last_failed: bool,
    outcome: Option<Outcome>,
    /// When a relay whose match has ended stops waiting for goodbyes.
    closes_at: Option<Micros>,
    outbox: VecDeque<(usize, Vec<u8>)>,
}

impl Relay {
    /// A relay for any game: the referee, or else the first player in, decides the game and the
    /// scene.
    pub fn new(options: MatchOptions) -> Result<Self> {
        options.validate()?;
        Ok(Self::with(options))
    }

    fn with(options: MatchOptions) -> Self {
        Self {
            identity: None,
            pinned: false,
            last_identity: None,
            time: SteadyTime::default(),
            origin: None,
            seats: (0..options.seats()).map(|_| Seat::default()).collect(),
            sessions: 0,
            setup: None,
            round: 0,
            next: None,
            gather_until: None,
            results: Vec::new(),
            desyncs: 0,
            log: Log::new(Schedule { first_tick: 0, tick_rate: 1 }, options.players, None),
            agreed: 0,
            agreed_digest: None,
            states: BTreeMap::new(),
            capture: None,
            has_last_failed: false,
            outcome: None,
            closes_at: None,
            outbox: VecDeque::new(),
            options,
        }
    }

    /// A relay that admits only peers which start from the same game and state as `start`. A
    /// [rematch](Self::queue_rematch) may start from another state.
    pub fn for_game<G: Game>(options: MatchOptions, mut start: Simulation<G>) -> Result<Self> {
        let mut relay = Self::new(options)?;
        relay.decide_start(&mut start).map(|()| relay)
    }

    /// As [`for_game`](Self::for_game), for a host that builds its start from the match's
    /// [`Setup`](crate::Setup). Peers that came first with another are refused. Once the match has
    /// started, this does nothing.
    pub fn decide_start<G: Game>(&mut self, start: &mut Simulation<G>) -> Result<()> {
        let identity = Identity::of(start)?;
        if !self.has_started() {
            self.pin(identity);
        }
        Ok(())
    }

    /// Tells the relay that `seat` has a new connection, in place of any it had. The peer behind
    /// it may be the same one, which carries on, or a new one, which joins afresh.
    pub fn connect(&mut self, seat: usize) -> Result<()> {
        let seats = self.seats.len();
        let missing = || Error::invalid("seat", seat, format!("below {seats}"));
        let place = self.seats.get_mut(seat).ok_or_else(missing)?;
        (place.fresh, place.refusal, place.ballot) = (true, None, None);
        self.outbox.retain(|&(to, _)| to != seat);
        Ok(())
    }

    /// Confirms ticks, compares checksums and queues packets. Call it every few milliseconds,
    /// and at least once a tick, after handing over whatever has arrived.
    pub fn update(&mut self, now: Duration) {
        let now = self.time.advance(now, LONGEST_STEP);
        self.drop_unresponsive();
        match (self.origin, &self.outcome) {
            (None, None) => self.start_if_ready(),
            (Some(origin), None) => {
                self.log.advance(now - origin);
                self.compare_checksums();
                self.serve_joiners();
                self.end_if_done();
            }
            (_, Some(_)) => self.broadcast_evidence(),
        }

        let view = View { now, start: self.start(), agreed: self.agreed, log: &self.log };
        for (index, seat) in self.seats.iter_mut().enumerate() {
            if seat.is_reachable()
                && let (Some(member), None) = (&mut seat.member, &seat.close_reason)
            {
                member.transmit(&view, index, |packet| self.outbox.push_back((index, packet)));
            }
        }
        self.outbox.drain(..self.outbox.len().saturating_sub(MAX_OUTBOX));
    }

    /// The next packet to send, and the seat that it is for.
    pub fn poll_packet(&mut self) -> Option<(usize, Vec<u8>)> {
        self.outbox.pop_front()
    }

    /// Makes the last confirmed tick the match's last. Keep updating until
    /// [`is_closed`](Self::is_closed), so that everyone gets there. Between two rounds it ends the
    /// whole series.
    pub fn finish(&mut self) {
        self.log.last_tick = Some(self.log.confirmed);
        if self.origin.is_none() && self.outcome.is_none() {
            let reason = "the relay was stopped before the match began";
            let close_reason = match self.round {
                0 => CloseReason::Dropped(reason.into()),
                _ => CloseReason::Finished,
            };
            self.end(Outcome::Finished, close_reason);
        }
    }

    /// The rules of the match.
    pub fn options(&self) -> &MatchOptions {
        &self.options
    }

    /// The last tick whose inputs are final.
    pub fn confirmed_tick(&self) -> u64 {
        self.log.confirmed
    }

    /// The last tick at which everyone's checksums are known to be equal.
    pub fn agreed_tick(&self) -> u64 {
        self.agreed
    }

    /// The checksum of the agreed tick, once the game is known.
    pub fn checksum(&self) -> Option<Checksum> {
        self.agreed_digest.map(from_digest)
    }

    /// The number of ticks for which the relay has had to stand in for a player.
    pub fn filled_inputs(&self, seat: usize) -> u64 {
        self.log.filled(seat)
    }

    /// Whether enough players have come, so that the first tick has a time.
    pub fn has_started(&self) -> bool {
        self.origin.is_some()
    }

    /// The seats that have a peer in the match, in rising order.
    pub fn taken_seats(&self) -> impl Iterator<Item = usize> {
        self.members().map(|(seat, _)| seat)
    }

    /// The ticks of this match at which players' checksums have differed.
    pub fn desyncs(&self) -> u64 {
        self.desyncs
    }

    /// How the match ended, once it has.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// Whether the match has ended and every peer has been told, or has stopped answering.
    pub fn is_closed(&self) -> bool {
        let all_told = || self.members().next().is_none() && self.lobby_seats().next().is_none();
        self.closes_at.is_some_and(|time| self.time.now >= time || all_told())
    }

    fn members(&self) -> impl Iterator<Item = (usize, &Member)> {
        let seats = self.seats.iter().enumerate();
        seats.filter_map(|(index, seat)| Some((index, seat.member.as_ref()?)))
    }

    fn members_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.seats.iter_mut().filter_map(|seat| seat.member.as_mut())
    }

    fn players(&self) -> impl Iterator<Item = (usize, &Member)> {
        self.members().filter(|&(seat, _)| seat < self.options.players)
    }

    fn referee(&self) -> Option<(usize, &Member)> {
        let seat = self.options.referee_seat()?;
        Some((seat, self.seats[seat].member.as_ref()?))
    }

    fn awaits_referee(&self) -> bool {
        self.options.referee && self.referee().is_none() && !self.is_overdue()
    }

    fn end_if_done(&mut self) {
        if self.outcome.is_some() {
            return;
        }
        if Some(self.agreed) == self.log.last_tick && self.members().all(|(_, m)| m.has_state()) {
            match self.next.take() {
                Some(options) => self.begin_rematch(options),
                None => self.end(Outcome::Finished, CloseReason::Finished),
            }
        } else if self.players().next().is_none() {
            let outcome = if self.has_last_failed { Outcome::Failed } else { Outcome::Abandoned };
            self.end(outcome, CloseReason::Dropped("every player has left".into()));
        }
    }

    fn end(&mut self, outcome: Outcome, close_reason: CloseReason) {
        info!(tick = self.agreed, ?outcome, "the match is over");
        (self.outcome, self.next) = (Some(outcome), None);
        self.closes_at = Some(self.time.now + TIMEOUT);
        let waiting: Vec<usize> = self.lobby_seats().collect();
        // Their next hello is no newcomer's, and gets the reason for an answer.
        waiting.iter().for_each(|&seat| self.seats[seat].fresh = false);
        let seats: Vec<usize> = self.taken_seats().chain(waiting).collect();
        for seat in seats {
            self.close_session(seat, close_reason.clone());
        }
    }

    /// Frees a seat. Its player leaves the game at the next tick to be confirmed.
    fn remove(&mut self, seat: usize) {
        let place = &mut self.seats[seat];
        (place.member, place.expected, place.asked_at, place.ballot) = (None, false, None, None);
        self.log.vacate(seat);
        self.has_last_failed &= seat >= self.options.players;
    }

    fn kick(&mut self, seat: usize, reason: &str) {
        // Whatever else has befallen a peer on its way out, the desync is the cause.
        let dismissal = self.seats[seat].member.as_mut().and_then(|it| it.dismissal.take());
        let reason = dismissal.as_deref().unwrap_or(reason);
        warn!(seat, tick = self.log.confirmed, "dropped: {reason}");
        self.remove(seat);
        self.close_session(seat, CloseReason::Dropped(reason.to_owned()));
    }

    fn close_session(&mut self, seat: usize, close_reason: CloseReason) {
        self.seats[seat].close_reason = Some(close_reason.clone());
        if self.seats[seat].is_reachable() {
            self.reply(seat, close_reason);
        }
    }

    fn reply(&mut self, seat: usize, close_reason: CloseReason) {
        self.send(seat, &ToPeer::Closed(close_reason));
    }

    fn send(&mut self, seat: usize, message: &ToPeer) {
        if self.outbox.len() < MAX_OUTBOX {
            self.outbox.push_back((seat, encode(message)));
        }
    }
}
