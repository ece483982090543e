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

impl Relay {
    /// Has another match follow when this one finishes, by its length or by
    /// [`finish`](Self::finish). The invites stay valid, so the seats must be the same. The rest
    /// may differ, but `start_with` is ignored: it starts once the last match's players are back.
    ///
    /// After a change of seed, settings or seat data, the first peer in decides the scene, as with
    /// [`new`](Self::new).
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

    /// Makes this match the last after all.
    pub fn cancel_rematch(&mut self) {
        self.next = None;
    }

    /// 0 during the first match, and one more for each rematch.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The last tick and the checksum of the match before this one.
    pub fn previous_result(&self) -> Option<(u64, Checksum)> {
        self.previous_result
    }

    pub(super) fn begin_rematch(&mut self, mut options: MatchOptions) {
        info!(
            tick = self.agreed,
            round = self.round + 1,
            "the match is over, and a rematch follows"
        );
        let identity = self.identity.take();
        options.game = options.game.or(identity.as_ref().map(|it| it.game.clone()));
        let same_start = (options.seed, &options.settings, &options.seat_data)
            == (self.options.seed, &self.options.settings, &self.options.seat_data);
        let pinned = identity.filter(|_| self.pinned && same_start);
        *self = Self {
            round: self.round + 1,
            previous_result: self.checksum().map(|checksum| (self.agreed, checksum)),
            gather_until: Some(self.time.now + GATHER_TIMEOUT),
            time: std::mem::take(&mut self.time),
            seats: std::mem::take(&mut self.seats),
            outbox: std::mem::take(&mut self.outbox),
            sessions: self.sessions,
            ..Self::with(options)
        };
        pinned.into_iter().for_each(|identity| self.pin(identity));
        for seat in 0..self.seats.len() {
            let place = &mut self.seats[seat];
            let session = place.member.take().map(|member| member.session);
            (place.finished_session, place.expected) = (session, session.is_some());
            place.asked_at = None;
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
