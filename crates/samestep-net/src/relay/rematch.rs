//! Goes on to another match on the same connections. Each peer's session ends, and it says hello
//! again, so a rematch is admitted and started as any match is.

use samestep::Checksum;
use tracing::info;

use super::{Outcome, Relay};
use crate::MatchOptions;
use crate::error::{Error, Result};
use crate::protocol::{CloseReason, Micros, SECOND, ToPeer};

/// How long a rematch waits for a player of the last match. After as long again it is given up.
const GATHER_TIMEOUT: Micros = 30 * SECOND;
/// Earlier rounds whose results are kept, which bounds the memory of an endless series.
const MAX_RESULTS: usize = 64;

/// How a match went that a rematch followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoundResult {
    /// As [`Relay::round`] was during it.
    pub round: u32,
    /// Its last tick.
    pub tick: u64,
    /// The checksum of that tick.
    pub checksum: Checksum,
    /// As [`Relay::desyncs`] was at its end.
    pub desyncs: u64,
}

impl Relay {
    /// Has another match follow when this one finishes, by its length or by
    /// [`finish`](Self::finish). The invites stay valid, so the seats must be the same. The rest
    /// may differ, but `start_with` is ignored: it starts once the last match's players are back.
    ///
    /// The referee decides the scene, or else most of those players do. The game's version and the
    /// simulation's stay as they were. A second call replaces the first one's options.
    pub fn queue_rematch(&mut self, options: MatchOptions) -> Result<()> {
        options.validate()?;
        let seats = |it: &MatchOptions| {
            let referee = if it.referee { "a" } else { "no" };
            format!("{} players, {} spectators and {referee} referee", it.players, it.spectators)
        };
        if self.outcome.is_some() {
            return Err(Error::invalid("the match", "over", "unfinished when a rematch is queued"));
        } else if seats(&options) != seats(&self.options) {
            return Err(Error::invalid(
                "a rematch's seating",
                seats(&options),
                seats(&self.options),
            ));
        }
        self.next = Some(options);
        Ok(())
    }

    /// The options of the rematch that is to follow, if one is.
    pub fn queued_rematch(&self) -> Option<&MatchOptions> {
        self.next.as_ref()
    }

    /// Makes this match the last after all.
    pub fn cancel_rematch(&mut self) {
        self.next = None;
    }

    /// 0 during the first match, and one more for each rematch.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The rounds before this one, oldest first. The last 64 are kept.
    pub fn earlier_rounds(&self) -> &[RoundResult] {
        &self.results
    }

    /// The agreed tick, its checksum and the desyncs of this round, or of the round before if this
    /// one has had no tick. Both programs report it.
    #[doc(hidden)]
    pub fn last_result(&self) -> (u64, Option<Checksum>, u64) {
        let unplayed = !self.has_started() || self.confirmed_tick() == 0;
        match self.results.last().filter(|_| unplayed) {
            Some(last) => (last.tick, Some(last.checksum), last.desyncs),
            None => (self.agreed_tick(), self.checksum(), self.desyncs()),
        }
    }

    /// Whether a rematch has stopped waiting for those who are not back.
    pub(super) fn is_overdue(&self) -> bool {
        self.gather_until.is_some_and(|deadline| self.time.now >= deadline)
    }

    pub(super) fn begin_rematch(&mut self, mut options: MatchOptions) {
        info!(
            tick = self.agreed,
            round = self.round + 1,
            "the match is over, and a rematch follows"
        );
        let identity = self.identity.take();
        options.game = options.game.or(identity.as_ref().map(|it| it.game.clone()));
        let (round, tick, desyncs) = (self.round, self.agreed, self.desyncs);
        let mut results = std::mem::take(&mut self.results);
        results.extend(self.checksum().map(|checksum| RoundResult {
            round,
            tick,
            checksum,
            desyncs,
        }));
        results.drain(..results.len().saturating_sub(MAX_RESULTS));
        *self = Self {
            round: round + 1,
            results,
            last_identity: identity,
            gather_until: Some(self.time.now + GATHER_TIMEOUT),
            time: std::mem::take(&mut self.time),
            seats: std::mem::take(&mut self.seats),
            outbox: std::mem::take(&mut self.outbox),
            sessions: self.sessions,
            ..Self::with(options)
        };
        for seat in 0..self.seats.len() {
            let place = &mut self.seats[seat];
            let session = place.member.take().map(|member| member.session);
            (place.finished_session, place.expected) = (session, session.is_some());
            (place.asked_at, place.ballot) = (None, None);
            if let Some(id) = session {
                place.fresh = place.refusal.is_none();
                self.send(seat, &ToPeer::Rematch { id });
            }
        }
    }

    pub(super) fn abandon_if_deserted(&mut self) {
        let Some(deadline) = self.gather_until else { return };
        let expected = self.seats[..self.options.players].iter().any(|seat| seat.expected);
        if !expected || self.time.now >= deadline + GATHER_TIMEOUT {
            self.end(
                Outcome::Abandoned,
                CloseReason::Dropped("too few came back for the rematch".into()),
            );
        }
    }
}
