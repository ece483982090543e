//! Who gets in.

use tracing::{info, warn};

use super::Relay;
use super::log::Log;
use super::member::{Joining, Member};
use crate::protocol::{
    CloseReason, Directive, Echo, Greeting, Identity, MAX_SEAT_DATA, PROTOCOL_VERSION, Welcome,
    decode, from_digest, printable,
};
use crate::{Error, Mode, OnDesync};

impl Relay {
    pub(super) fn pin(&mut self, identity: Identity) {
        self.adopt(identity);
        self.pinned = true;
    }

    fn adopt(&mut self, identity: Identity) {
        self.log = Log::new(identity.schedule(), self.options.players, self.options.ticks);
        self.agreed = identity.first_tick;
        self.agreed_digest = Some(identity.scene);
        self.identity = Some(identity);
    }

    /// Answers the hello of a new peer for `seat`.
    pub(super) fn greet(&mut self, seat: usize, protocol: u32, greeting: &[u8], echo: Echo) {
        if let Err(reason) = self.try_greet(seat, protocol, greeting, echo) {
            warn!(seat, "refused: {reason}");
            self.seats[seat].fresh = false;
            self.seats[seat].refusal = Some(reason.clone());
            self.reply(seat, CloseReason::Refused(reason));
        }
    }

    fn try_greet(
        &mut self,
        seat: usize,
        protocol: u32,
        greeting: &[u8],
        echo: Echo,
    ) -> Result<(), String> {
        if protocol != PROTOCOL_VERSION {
            return Err(format!(
                "it speaks protocol {protocol}, but the relay speaks {PROTOCOL_VERSION}; \
                 use the same release of Samestep on both"
            ));
        }
        if self.outcome.is_some() {
            return Err("the match is over".into());
        }
        // A referee's start is the right one, so nobody gets to decide it first.
        let too_early = self.lacks_referee()
            && self.is_undecided()
            && Some(seat) != self.options.referee_seat();
        match decode(greeting).ok_or("its hello is malformed")? {
            Greeting::Question { seat_data, held } => {
                Error::check_length("a seat's data", &seat_data, MAX_SEAT_DATA)
                    .map_err(|it| it.to_string())?;
                self.answer_question(seat, seat_data, held);
            }
            Greeting::Ready { round, .. }
                if too_early || round.is_some_and(|it| it != self.round) =>
            {
                // It counts towards the players that the referee's setup waits for.
                self.seats[seat].asked_at = Some(self.time.now).filter(|_| too_early);
                self.keep_waiting(seat);
            }
            Greeting::Ready { identity, .. } => {
                self.check(identity)?;
                self.admit(seat, echo);
            }
        }
        Ok(())
    }

    fn admit(&mut self, seat: usize, echo: Echo) {
        self.sessions = self.sessions.wrapping_add(1);
        let mut member = Member::new(self.sessions, self.time.now, echo, self.agreed);
        if self.origin.is_some() {
            let wants_state = self.agreed > self.log.schedule.first_tick;
            member.joining =
                Some(Joining { wants_state, loaded: !wants_state, tried: 0, ruling: None });
        }
        let rollback = self.options.mode == Mode::Rollback;
        member.direct(&Directive::Welcome(Welcome {
            seat: seat as u8,
            players: self.options.players as u8,
            window: if rollback { self.options.window as u8 } else { 0 },
            input_delay: self.options.input_delay as u8,
            late: self.log.confirmed > self.log.schedule.first_tick,
            tick: self.agreed as u32,
            confirmed: self.log.confirmed as u32,
            round: self.round,
            recovers: self.options.on_desync == OnDesync::Recover,
        }));
        self.log.commands.clear(seat);
        info!(seat, tick = self.log.confirmed, "joined");
        let place = &mut self.seats[seat];
        (place.fresh, place.refusal, place.close_reason) = (false, None, None);
        place.member = Some(member);
    }

    /// Whether the next peer in decides the game and the scene.
    fn is_undecided(&self) -> bool {
        !self.pinned && self.origin.is_none() && self.members().next().is_none()
    }

    fn check(&mut self, theirs: Identity) -> Result<(), String> {
        theirs.validate().map_err(|error| error.to_string())?;
        if let Some(ours) = self.identity.as_ref().filter(|_| !self.is_undecided()) {
            return mismatch(&theirs, ours).map_or(Ok(()), Err);
        }
        let game = self.options.game.as_ref().unwrap_or(&theirs.game).clone();
        mismatch(&theirs, &Identity { game, ..theirs.clone() }).map_or(Ok(()), Err)?;
        self.adopt(theirs);
        Ok(())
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
        .or_else(|| number("tick rate", |it| it.tick_rate, same_start))
        .or_else(|| number("scene's first tick", |it| it.first_tick as u32, same_start))
        .or_else(|| differs("scene's checksum", scene(theirs), scene(ours), same_start))
}
