//! Before a match: gathers the seats' data, hands out the setup, and decides when to start.
//!
//! A peer in the lobby has no session. It repeats its question until it has the whole setup, and
//! may then be silent for as long as it takes to build its start.

use tracing::info;

use super::Relay;
use super::member::Seat;
use crate::Setup;
use crate::protocol::{
    MILLISECOND, Micros, SECOND, SETUP_PART, SetupPart, Start, TIMEOUT, ToPeer, encode, to_stamp,
};

/// From the last player's arrival to the first tick, for peers to measure their connections.
const COUNTDOWN: Micros = SECOND;
/// The least time between two answers to one seat.
const ANSWER_INTERVAL: Micros = 20 * MILLISECOND;
/// The most parts of the setup in one answer.
const PARTS_AT_ONCE: usize = 8;

impl Relay {
    /// Bit `i` of `held` says that the peer has part `i` of the setup.
    pub(super) fn answer_question(&mut self, seat: usize, seat_data: Vec<u8>, held: u64) {
        let (now, place) = (self.time.now, &mut self.seats[seat]);
        if place.asked_at.is_some_and(|at| now - at < ANSWER_INTERVAL) {
            return;
        }
        (place.asked_at, place.offer) = (Some(now), seat_data);
        let is_here = |seat: usize| self.is_here(seat);
        if self.setup.is_none() && (self.origin.is_some() || self.has_quorum(is_here)) {
            self.setup = Some(encode(&self.gather_setup()));
        }

        let chunks = self.setup.as_deref().unwrap_or_default().chunks(SETUP_PART);
        let count = chunks.len() as u8;
        let missing =
            chunks.zip(0..).filter(|(_, index)| held >> index & 1 == 0).take(PARTS_AT_ONCE);
        let parts: Vec<_> =
            missing.map(|(bytes, index)| SetupPart { index, count, bytes: bytes.into() }).collect();
        if parts.is_empty() {
            self.keep_waiting(seat);
        }
        for part in parts {
            self.answer(seat, Some(part));
        }
    }

    pub(super) fn keep_waiting(&mut self, seat: usize) {
        self.answer(seat, None);
    }

    fn answer(&mut self, seat: usize, part: Option<SetupPart>) {
        self.send(seat, &ToPeer::Lobby { round: self.round, part, present: self.present() });
    }

    /// Whether the seat's peer has a session, or has lately asked for the setup.
    fn is_here(&self, seat: usize) -> bool {
        let Seat { member, asked_at, .. } = &self.seats[seat];
        member.is_some() || asked_at.is_some_and(|at| self.time.now - at <= TIMEOUT)
    }

    fn present(&self) -> u64 {
        let players = (0..self.options.players).filter(|&seat| self.is_here(seat));
        players.fold(0, |bits, seat| bits | 1 << seat)
    }

    pub(super) fn start(&self) -> Start {
        match self.origin {
            Some(origin) => Start::At(to_stamp(origin)),
            None => Start::Awaited { present: self.present() },
        }
    }

    fn gather_setup(&self) -> Setup {
        let options = &self.options;
        let data = |seat: usize| {
            let hosts = options.seat_data.get(seat).filter(|data| !data.is_empty());
            hosts.unwrap_or(&self.seats[seat].offer).clone()
        };
        let seats = (0..options.players).map(data).collect();
        Setup { round: self.round, seed: options.seed, settings: options.settings.clone(), seats }
    }

    /// Whether enough players are here. A rematch waits for those who finished the last match.
    fn has_quorum(&self, is_here: impl Fn(usize) -> bool) -> bool {
        let mut players = 0..self.options.players;
        let count = players.clone().filter(|&seat| is_here(seat)).count();
        // One that has voted is a hello away, and so is worth the wait even past the deadline.
        let awaited = |it: &Seat| it.ballot.is_some() || (it.expected && !self.is_overdue());
        match self.gather_until {
            Some(_) => {
                count > 0 && players.all(|seat| is_here(seat) || !awaited(&self.seats[seat]))
            }
            None => count >= self.options.start_with.unwrap_or(self.options.players),
        }
    }

    /// The seats whose peers wait for the match to start, and have no session.
    pub(super) fn lobby_seats(&self) -> impl Iterator<Item = usize> {
        let waits = |it: &Seat| {
            it.member.is_none() && it.refusal.is_none() && (it.expected || it.asked_at.is_some())
        };
        (0..self.seats.len()).filter(move |&seat| self.origin.is_none() && waits(&self.seats[seat]))
    }

    pub(super) fn start_if_ready(&mut self) {
        self.count_ballots();
        if self.has_quorum(|seat| self.seats[seat].member.is_some()) && !self.awaits_referee() {
            let players: Vec<usize> = self.players().map(|(seat, _)| seat).collect();
            info!(?players, "the match is starting");
            self.origin = Some(self.time.now + COUNTDOWN);
            players.into_iter().for_each(|seat| self.log.seat_at_start(seat));
        } else {
            self.abandon_if_deserted();
        }
    }
}
