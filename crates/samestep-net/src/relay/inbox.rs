//! Reads what peers send. Nothing in it is trusted: a packet that makes no sense is dropped, and
//! a reliable message that makes none ends its sender's session.

use std::time::Duration;

use tracing::{info, warn};

use super::{LONGEST_STEP, Relay};
use crate::protocol::{
    CloseReason, Echo, Inputs, MAX_COMMAND, MAX_PACKET, NO_SESSION, Packet, REPLACED, Report,
    ToPeer, ToRelay, decode, from_stamp, to_stamp,
};

impl Relay {
    /// Takes a packet from the connection of `seat`.
    pub fn receive(&mut self, now: Duration, seat: usize, packet: &[u8]) {
        let now = self.time.advance(now, LONGEST_STEP);
        let Some(place) = self.seats.get_mut(seat) else { return };
        if packet.len() > MAX_PACKET || !place.within_rate(now) {
            return;
        }
        let session = place.member.as_ref().map(|member| member.session);
        match decode(packet) {
            Some(ToRelay::Hello { protocol, time, greeting }) if place.fresh => {
                self.greet(seat, protocol, &greeting, Echo { sent: time, arrived: to_stamp(now) });
            }
            Some(ToRelay::Hello { .. }) => {
                let answer = place.refusal.clone().map(CloseReason::Refused);
                if let Some(close_reason) = answer.or_else(|| place.close_reason.clone()) {
                    self.reply(seat, close_reason);
                }
            }
            Some(ToRelay::Session { id, .. }) if place.finished_session == Some(id) => {
                self.send(seat, &ToPeer::Rematch { id });
            }
            Some(ToRelay::Session { id, packet }) => {
                let replaced = session.is_some_and(|session| session != id);
                match place.close_reason.clone() {
                    _ if replaced => self.reply(seat, CloseReason::Dropped(REPLACED.into())),
                    Some(close_reason) => self.reply(seat, close_reason),
                    None => {
                        if let Err(reason) = self.read_session(seat, packet) {
                            self.kick(seat, reason);
                        }
                    }
                }
            }
            Some(ToRelay::Goodbye { id, failed })
                if session.or(place.finished_session) == Some(id) =>
            {
                if failed {
                    warn!(seat, tick = self.log.confirmed, "left, since its game failed");
                } else {
                    info!(seat, tick = self.log.confirmed, "left");
                }
                self.remove(seat);
                self.has_last_failed |= failed && seat < self.options.players;
            }
            Some(ToRelay::Goodbye { id: NO_SESSION, .. }) => {
                (place.asked_at, place.ballot) = (None, None)
            }
            Some(ToRelay::Goodbye { .. }) | None => {}
        }
    }

    fn read_session(&mut self, seat: usize, packet: Packet<Inputs>) -> Result<(), &'static str> {
        // The session has moved to this connection, so a stray hello on it is not a new peer's.
        self.seats[seat].fresh = false;
        let Some(member) = &mut self.seats[seat].member else { return Ok(()) };
        let delivery =
            member.channel.receive(packet).map_err(|_| "it sent an oversized message")?;
        member.heard_at = self.time.now;
        let plays = member.dismissal.is_none();
        if let Some(inputs) = delivery.body {
            member.echo = Echo { sent: inputs.time, arrived: to_stamp(self.time.now) };
            member.welcomed |= inputs.received > 0;
            member.copies = inputs.copies;
            member.round_trip = from_stamp(inputs.round_trip.into());
            member.received = member.received.max(self.log.confirmed.min(inputs.received.into()));
            if self.origin.is_some() && plays {
                self.log.submit(seat, inputs.first.into(), &inputs.runs);
            }
        }
        for command in delivery.commands.into_iter().filter(|_| plays) {
            if command.len() > MAX_COMMAND {
                return Err("it sent an oversized command");
            }
            self.log.commands.push(seat, command)?;
        }
        for message in delivery.messages {
            self.read_report(seat, decode(&message).ok_or("it sent a malformed message")?)?;
        }
        Ok(())
    }

    fn read_report(&mut self, seat: usize, report: Report) -> Result<(), &'static str> {
        let wanted = self.capture.as_ref().map_or(self.agreed, |capture| capture.tick);
        let Some(member) = &mut self.seats[seat].member else { return Ok(()) };
        match report {
            // These follow from the state that it is about to replace.
            Report::Checksums { .. } if member.is_recovering() => {}
            Report::Checksums { first, digests } => {
                let reported = self.agreed + member.digests.len() as u64;
                if u64::from(first) != reported + 1
                    || reported + digests.len() as u64 > self.log.confirmed
                {
                    return Err("it sent checksums for the wrong ticks");
                }
                member.digests.extend(digests);
            }
            Report::State { tick, save } => {
                if u64::from(tick) == wanted && member.asked.is_some_and(|(at, _)| at == wanted) {
                    self.states.entry(seat).or_insert(save);
                }
            }
            Report::Loaded { .. } if member.dismissal.is_some() => return Err("it has its report"),
            Report::Loaded { valid } => {
                let joining = member.joining.as_mut().filter(|it| !it.loaded && !it.wants_state);
                let joining = joining.ok_or("it answered a save that it was not sent")?;
                (joining.loaded, joining.wants_state) = (valid, !valid);
            }
        }
        Ok(())
    }
}
