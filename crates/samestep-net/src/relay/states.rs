//! Passes saves between peers: to one that joins late or recovers, and to all after a halt.

use std::sync::Arc;

use tracing::{error, info};

use super::agreement::Side;
use super::{Outcome, Relay};
use crate::protocol::{Digest, Directive, MAX_SIDES, Micros, Ruling, SECOND, encode};

/// How long one peer has to deliver a save before another is asked as well.
const DONOR_TIMEOUT: Micros = 3 * SECOND;
/// How long the saves of a bad tick may take to come in, and again to go out.
const EVIDENCE_TIMEOUT: Micros = 30 * SECOND;

/// A desync whose saves are being collected.
pub(super) struct DesyncCapture {
    pub tick: u64,
    halt: Directive,
    /// One player of each side, with that side's checksum.
    donors: Vec<(usize, Digest)>,
    deadline: Micros,
}

impl Relay {
    pub(super) fn serve_joiners(&mut self) {
        for seat in 0..self.seats.len() {
            // A save must not overtake the welcome, which is on the other stream, nor queue
            // behind another.
            let member = self.seats[seat].member.as_ref().filter(|it| it.welcomed);
            let member = member.filter(|it| it.channel.bulk.backlog() == 0);
            let joining = member.and_then(|it| it.joining.as_ref());
            let Some(tried) = joining.filter(|it| it.wants_state).map(|it| it.tried) else {
                continue;
            };
            let untried = |donor: usize| tried & (1 << donor) == 0;
            match self.states.keys().copied().find(|&donor| untried(donor)) {
                Some(donor) => self.forward_state(donor, seat),
                None => self.find_donor(seat, untried),
            }
        }
    }

    fn forward_state(&mut self, donor: usize, seat: usize) {
        if let (Some(member), Some(digest)) = (&mut self.seats[seat].member, self.agreed_digest)
            && let Some(joining) = &mut member.joining
        {
            let save = self.states[&donor].clone();
            info!(seat, donor, tick = self.agreed, bytes = save.len(), "sending a save");
            joining.wants_state = false;
            joining.tried |= 1 << donor;
            let load = Directive::Load {
                ruling: joining.ruling.clone(),
                donor: donor as u8,
                digest,
                save,
            };
            member.channel.bulk.send(encode(&load).into());
        }
    }

    fn find_donor(&mut self, joiner: usize, untried: impl Fn(usize) -> bool) {
        let (now, tick) = (self.time.now, self.agreed);
        let donors: Vec<(usize, Option<Micros>)> = (self.members())
            .filter(|&(seat, member)| member.has_state() && untried(seat))
            .map(|(seat, member)| (seat, member.asked.filter(|it| it.0 == tick).map(|it| it.1)))
            .collect();
        if !self.members().any(|(_, member)| member.has_state()) {
            return self.kick(joiner, "no other peer is left that has the match's state");
        } else if donors.is_empty() {
            let reason = "no peer could supply a save that matches the agreed checksum \
                          and compresses to 4 MiB";
            return self.kick(joiner, reason);
        }
        let expecting = donors.iter().filter_map(|it| it.1).any(|at| now - at < DONOR_TIMEOUT);
        if !expecting
            && let Some(&(seat, _)) = donors.iter().find(|(_, asked)| asked.is_none())
            && let Some(member) = &mut self.seats[seat].member
        {
            member.ask_for_state(tick, now);
        }
    }

    /// Stops the match, and asks each side what it has at the bad tick.
    pub(super) fn halt(&mut self, ruling: Ruling, sides: &[Side]) {
        let (now, tick) = (self.time.now, u64::from(ruling.tick));
        let players: Vec<usize> = ruling.players.iter().map(|&seat| seat.into()).collect();
        error!(tick, ?players, "desync");
        let halt = Directive::Halt(ruling);
        self.members_mut().for_each(|member| member.direct(&halt));
        let donors: Vec<_> =
            sides.iter().take(MAX_SIDES).map(|(digest, seats)| (seats[0], *digest)).collect();
        for &(seat, _) in &donors {
            if let Some(member) = &mut self.seats[seat].member {
                member.ask_for_state(tick, now);
            }
        }
        self.states.clear();
        self.capture = Some(DesyncCapture { tick, halt, donors, deadline: now + EVIDENCE_TIMEOUT });
        self.outcome = Some(Outcome::Desync { tick, players });
    }

    pub(super) fn broadcast_evidence(&mut self) {
        let answered = |&(seat, _): &(usize, Digest)| {
            self.states.contains_key(&seat) || self.seats[seat].member.is_none()
        };
        let ready =
            |it: &mut DesyncCapture| self.time.now >= it.deadline || it.donors.iter().all(answered);
        let Some(capture) = self.capture.take_if(ready) else { return };
        let evidence = capture.donors.into_iter().filter_map(|(seat, digest)| {
            Some(Directive::Evidence {
                player: seat as u8,
                digest,
                save: self.states.remove(&seat)?,
            })
        });
        // The halt goes again, because this stream may overtake the one that it first took.
        let directives =
            [capture.halt].into_iter().chain(evidence).chain([Directive::EndOfEvidence]);
        let messages: Vec<Arc<[u8]>> = directives.map(|it| encode(&it).into()).collect();
        for member in self.members_mut() {
            messages.iter().for_each(|message| member.channel.bulk.send(message.clone()));
        }
        self.closes_at = Some(self.time.now + EVIDENCE_TIMEOUT);
    }
}
