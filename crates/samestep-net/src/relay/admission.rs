//! Who gets in.

use tracing::{info, warn};

use super::Relay;
use super::member::{Joining, Member};
use crate::protocol::{
    CloseReason, Directive, Echo, Greeting, MAX_SEAT_DATA, PROTOCOL_VERSION, Welcome, decode,
};
use crate::{Error, Mode, OnDesync};

impl Relay {
    /// Answers the hello of a new peer for `seat`.
    pub(super) fn greet(&mut self, seat: usize, protocol: u32, greeting: &[u8], echo: Echo) {
        if let Err(reason) = self.try_greet(seat, protocol, greeting, echo) {
            warn!(seat, "refused: {reason}");
            (self.seats[seat].fresh, self.seats[seat].ballot) = (false, None);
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
        match decode(greeting).ok_or("its hello is malformed")? {
            Greeting::Question { seat_data, held } => {
                Error::check_length("a seat's data", &seat_data, MAX_SEAT_DATA)
                    .map_err(|it| it.to_string())?;
                self.answer_question(seat, seat_data, held);
            }
            Greeting::Ready { round: Some(round), .. } if round != self.round => {
                self.seats[seat].asked_at = None;
                self.keep_waiting(seat);
            }
            Greeting::Ready { identity, .. } => {
                if self.propose(seat, identity)? {
                    self.admit(seat, echo);
                } else {
                    // It counts towards the players that the others' setup waits for.
                    self.seats[seat].asked_at = Some(self.time.now);
                    self.keep_waiting(seat);
                }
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
        (place.member, place.ballot) = (Some(member), None);
    }
}
