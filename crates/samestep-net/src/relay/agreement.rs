//! Compares checksums, tick by tick, and drops the peers that hold the comparison up.
//!
//! A tick is agreed only when every member has reported it, a late joiner included. So the agreed
//! tick stands still during a join, and every peer's history reaches back both to the tick that
//! the joiner starts from and to the first one that can turn out bad. A peer that recovers
//! from a desync is a joiner again, from the tick at which it went wrong.

use std::cmp::Reverse;

use tracing::warn;

use super::Relay;
use super::member::Joining;
use crate::OnDesync;
use crate::protocol::{BEHIND, Digest, MAX_RECOVERIES, Micros, Ruling, SECOND, SILENT, TIMEOUT};

/// How far the agreed tick may fall behind while late joiners fetch a save and catch up.
const JOIN_TIMEOUT: Micros = 30 * SECOND;
/// A joiner this close to the present is held to the same limit as everyone else.
const CAUGHT_UP: Micros = 2 * SECOND;
/// Directives that may wait behind a full window. An honest peer never has any.
const MAX_DIRECTIVES: usize = 64;

impl Relay {
    pub(super) fn drop_unresponsive(&mut self) {
        let now = self.time.now;
        let running = self.origin.filter(|_| self.outcome.is_none());
        for seat in 0..self.seats.len() {
            let Some(member) = &mut self.seats[seat].member else { continue };
            let reported = self.agreed + member.digests.len() as u64;
            let owes = Some(reported) != self.log.last_tick || !member.has_state();
            let behind = running.filter(|_| owes);
            let behind = behind.map_or(0, |origin| now - origin - self.log.schedule.due(reported));
            if behind < CAUGHT_UP && member.has_state() && !member.digests.is_empty() {
                member.joining = None;
            }
            if now - member.heard_at > TIMEOUT {
                self.kick(seat, SILENT);
            } else if member.channel.control.backlog() > MAX_DIRECTIVES {
                self.kick(seat, "it does not acknowledge messages");
            } else if (member.joining.is_none() || member.dismissal.is_some()) && behind > TIMEOUT {
                self.kick(seat, BEHIND);
            } else if behind > JOIN_TIMEOUT {
                self.kick(seat, "it did not catch up with the match in 30 s");
            }
        }
    }

    pub(super) fn compare_checksums(&mut self) {
        while self.members().all(|(_, member)| !member.digests.is_empty()) {
            let tick = self.agreed + 1;
            let sides = self.sides();
            let Some(&(digest, ref largest)) = sides.first() else { return };
            let voters: usize = sides.iter().map(|(_, seats)| seats.len()).sum();
            let by_referee = self.referee().is_some();
            let decided = by_referee || 2 * largest.len() > voters;
            let wrong = sides.iter().skip(usize::from(decided)).flat_map(|(_, seats)| seats);
            let mut ruling = Ruling {
                tick: tick as u32,
                players: wrong.map(|&it| it as u8).collect(),
                by_referee,
            };
            ruling.players.sort();
            self.desyncs += u64::from(sides.len() > 1);
            if sides.len() > 1 && (!decided || self.options.on_desync == OnDesync::Stop) {
                return self.halt(ruling, &sides);
            }

            // A spectator has no vote, and so cannot stop a match.
            for seat in 0..self.seats.len() {
                let member = self.seats[seat].member.as_mut();
                if member.is_some_and(|it| it.digests.pop_front() != Some(digest)) {
                    self.correct(seat, &ruling);
                }
            }
            (self.agreed, self.agreed_digest) = (tick, Some(digest));
            self.states.clear();
            self.log.forget_through(tick);
        }
    }

    /// Has a peer that went wrong fetch the right state, to play on or only to report, or drops it.
    fn correct(&mut self, seat: usize, ruling: &Ruling) {
        let Some(member) = &mut self.seats[seat].member else { return };
        let (tick, whose) = (ruling.tick, if ruling.by_referee { "referee's" } else { "players'" });
        let reason = format!("its state differs from the {whose} at tick {tick}");
        match self.options.on_desync {
            OnDesync::Recover if member.recoveries < MAX_RECOVERIES => {
                warn!(seat, tick, "desync; it will load the right state");
                member.recoveries += 1;
            }
            OnDesync::Drop => {
                member.dismissal = Some(reason);
                self.log.vacate(seat);
            }
            _ => return self.kick(seat, &reason),
        }
        member.digests.clear();
        let ruling = Some(ruling.clone());
        member.joining = Some(Joining { wants_state: true, loaded: false, tried: 0, ruling });
    }

    /// The voters, grouped by their checksum of the next tick. The referee's group comes first,
    /// and then the largest.
    fn sides(&self) -> Vec<Side> {
        let mut sides: Vec<Side> = Vec::new();
        for (seat, member) in self.referee().into_iter().chain(self.players()) {
            match sides.iter_mut().find(|(digest, _)| *digest == member.digests[0]) {
                Some((_, seats)) => seats.push(seat),
                None => sides.push((member.digests[0], vec![seat])),
            }
        }
        sides[usize::from(self.referee().is_some())..]
            .sort_by_key(|(_, seats)| Reverse(seats.len()));
        sides
    }
}

/// A checksum, and the voters who reported it.
pub(super) type Side = (Digest, Vec<usize>);
