//! Who decides what a match starts from.
//!
//! The host may, for the first match. Otherwise the referee does. Without one, the first player in
//! decides a first match, and the last match's players vote on a rematch. A spectator never decides.

use std::cmp::Reverse;

use super::Relay;
use super::log::Log;
use crate::protocol::{CloseReason, Identity, TIMEOUT, from_digest, printable};

impl Relay {
    pub(super) fn pin(&mut self, identity: Identity) {
        self.adopt(identity);
        self.pinned = true;
    }

    fn adopt(&mut self, identity: Identity) {
        // Spectators may have outstayed the player whose start they had.
        if let Some(reason) = self.identity.as_ref().and_then(|old| mismatch(old, &identity)) {
            for seat in self.taken_seats().collect::<Vec<_>>() {
                self.remove(seat);
                self.close_session(seat, CloseReason::Refused(reason.clone()));
            }
        }
        self.log = Log::new(identity.schedule(), self.options.players, self.options.ticks);
        self.agreed = identity.first_tick;
        self.agreed_digest = Some(identity.scene);
        self.identity = Some(identity);
    }

    /// Whether a peer with this start is let in now, or must wait for the decision. An error is
    /// the reason to refuse it.
    pub(super) fn propose(&mut self, seat: usize, theirs: Identity) -> Result<bool, String> {
        theirs.validate().map_err(|error| error.to_string())?;
        if let Some(ours) = self.identity.as_ref().filter(|_| self.is_decided()) {
            return mismatch(&theirs, ours).map_or(Ok(true), Err);
        }
        mismatch(&theirs, &self.with_fixed_parts(theirs.clone())).map_or(Ok(()), Err)?;
        let (is_player, is_referee) =
            (seat < self.options.players, Some(seat) == self.options.referee_seat());
        match self.round {
            0 if is_referee || (is_player && !self.awaits_referee()) => self.adopt(theirs),
            1.. if is_referee => self.pin(theirs),
            1.. if is_player => {
                self.seats[seat].ballot = Some((theirs, self.time.now));
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn is_decided(&self) -> bool {
        self.pinned
            || self.origin.is_some()
            || self.referee().is_some()
            || self.players().next().is_some()
    }

    /// Puts in what no peer gets to choose: the host's game, and the last match's versions.
    fn with_fixed_parts(&self, mut identity: Identity) -> Identity {
        identity.game = self.options.game.clone().unwrap_or(identity.game);
        if let Some(last) = &self.last_identity {
            identity.simulation_version = last.simulation_version;
            if last.game == identity.game {
                identity.game_version = last.game_version;
            }
        }
        identity
    }

    /// Settles a rematch on the start that most of the last match's players have built. Short of
    /// a majority it waits for them all, or for the deadline, and a tie goes to the lowest seat.
    pub(super) fn count_ballots(&mut self) {
        for seat in 0..self.options.players {
            if self.seats[seat].ballot.as_ref().is_some_and(|(_, at)| self.time.now - at > TIMEOUT)
            {
                self.remove(seat);
            }
        }
        if self.is_decided() || self.awaits_referee() {
            return;
        }
        let players = &self.seats[..self.options.players];
        let expected = players.iter().filter(|it| it.expected).count();
        let ballots = |expected: bool| -> Vec<&Identity> {
            let voters = players.iter().filter(|it| it.expected == expected);
            voters.filter_map(|it| Some(&it.ballot.as_ref()?.0)).collect()
        };
        let mut cast = ballots(true);
        if cast.is_empty() && self.is_overdue() {
            cast = ballots(false);
        }
        let votes = |start: &Identity| cast.iter().filter(|&&it| it == start).count();
        if let Some(&leader) = cast.iter().min_by_key(|it| Reverse(votes(it)))
            && (2 * votes(leader) > expected || cast.len() == expected || self.is_overdue())
        {
            self.pin(leader.clone());
        }
    }
}

fn mismatch(theirs: &Identity, ours: &Identity) -> Option<String> {
    let differs = |what: &str, theirs: String, ours: String, remedy: &str| {
        (theirs != ours)
            .then(|| format!("its {what} is {theirs}, but the match's is {ours}; {remedy}"))
    };
    let number = |what: &str, get: fn(&Identity) -> u32, remedy: &str| {
        differs(what, get(theirs).to_string(), get(ours).to_string(), remedy)
    };
    let name = |identity: &Identity| format!("\"{}\"", printable(&identity.game));
    let scene = |identity: &Identity| from_digest(identity.scene).to_string();
    let same_start = "start from the same scene, level, seed and player count";
    differs("game", name(theirs), name(ours), "use a relay for that game")
        .or_else(|| number("game version", |it| it.game_version, "use the same build of the game"))
        .or_else(|| {
            number(
                "simulation version",
                |it| it.simulation_version,
                "use the same Samestep release",
            )
        })
        .or_else(|| {
            let reason =
                "its input has other fields than the match's; use the same build of the game";
            (theirs.input_layout != ours.input_layout).then(|| reason.into())
        })
        .or_else(|| number("tick rate", |it| it.tick_rate, same_start))
        .or_else(|| number("scene's first tick", |it| it.first_tick as u32, same_start))
        .or_else(|| differs("scene's checksum", scene(theirs), scene(ours), same_start))
}
