//! A frame: correct, simulate, confirm, and read the next input.

use samestep_game::{Game, Simulation};

use super::pacing::{Clocks, PacingParams};
use super::session::Session;
use super::{Peer, Status};
use crate::error::{Error, Result};
use crate::protocol::{MAX_CHECKSUMS, Micros, Report, SECOND, to_digest};

/// The most game time that one frame simulates besides a rollback. It bounds a frame's cost while
/// catching up, and is what the lowest frame rate has to keep up with.
const LONGEST_ADVANCE: Micros = SECOND / 4;
/// Checksums are sent in batches of this much game time, which saves their headers.
const REPORT_INTERVAL: Micros = SECOND / 8;
/// The most game time for which inputs are kept unconfirmed, beyond which they are of no use.
const LONGEST_LEAD: Micros = 8 * SECOND;
/// The limit on the least input delay. At a low tick rate, 60 ticks would be behind the timeout.
const LONGEST_DELAY: Micros = SECOND;
/// The most game time for which history is kept. A relay agrees or drops well within it.
const LONGEST_HISTORY: Micros = 120 * SECOND;

impl<G: Game> Peer<G> {
    pub(super) fn play(
        &mut self,
        now: Micros,
        input: impl FnOnce(&Simulation<G>) -> G::Input,
    ) -> Result<()> {
        self.timeline.smoothing.fade(now - std::mem::replace(&mut self.last_frame, now));
        self.link.pacing.sample(now);
        let Some(mut session) = self.session.take() else { return Ok(()) };
        let result = self.play_in(&mut session, now, input);
        self.session = Some(session);
        result
    }

    fn play_in(
        &mut self,
        session: &mut Session,
        now: Micros,
        input: impl FnOnce(&Simulation<G>) -> G::Input,
    ) -> Result<()> {
        let welcome = session.welcome;
        let is_player = welcome.seat < welcome.players;
        // A spectator has no input to hurry for, and so never guesses.
        let window = if is_player { welcome.window.into() } else { 0 };
        let params = PacingParams {
            loss: [self.link.loss, self.link.channel.loss()],
            window: self.schedule.duration_of(window),
            least_delay: self.schedule.duration_of(welcome.input_delay.into()).min(LONGEST_DELAY),
        };
        let clocks = self.link.pacing.advance(now, self.link.origin, &params);
        if self.status != Status::Playing {
            self.status = if welcome.late { Status::Loading } else { Status::Waiting };
        }
        if !session.loaded {
            return Ok(());
        }
        self.recording.start(&self.timeline, self.final_tick(session), welcome.players.into())?;
        let Some(clocks) = clocks.filter(|_| session.desync.is_none()) else { return Ok(()) };

        let due = self.tick_at(clocks.simulation);
        let reach = self.timeline.tick() + self.schedule.ticks_in(LONGEST_ADVANCE).max(1);
        match self.status {
            Status::Loading if due > reach => self.timeline.unseen_through = reach,
            Status::Loading => self.status = Status::Playing,
            _ if clocks.simulation >= 0 => self.status = Status::Playing,
            _ => {}
        }
        if is_player && self.status != Status::Loading {
            self.read_input(session, clocks, input)?;
        }

        self.timeline.correct(&session.input_queue)?;
        let allowed = session.input_queue.received + window;
        while self.timeline.tick() < due.min(allowed).min(reach) {
            self.timeline.advance(&session.input_queue)?;
        }
        self.confirm(session)?;
        self.note_frame(clocks, allowed)
    }

    /// The last tick that nothing can change any more. It is in the history.
    fn final_tick(&self, session: &Session) -> u64 {
        let tick =
            if session.welcome.recovers { self.agreed_tick() } else { self.timeline.confirmed };
        tick.max(self.timeline.oldest())
    }

    fn tick_at(&self, time: Micros) -> u64 {
        self.schedule.tick_at(time).min(self.link.last_tick.unwrap_or(u64::MAX))
    }

    /// Inputs follow their own clock, so a stall here does not make them late for everyone else.
    fn read_input(
        &mut self,
        session: &mut Session,
        clocks: Clocks,
        input: impl FnOnce(&Simulation<G>) -> G::Input,
    ) -> Result<()> {
        let input_queue = &mut session.input_queue;
        let limit = input_queue.received + self.schedule.ticks_in(LONGEST_LEAD);
        let last = self.tick_at(clocks.input).min(limit);
        if last > input_queue.own.newest.max(input_queue.received) {
            input_queue.own.extend(
                input_queue.received + 1,
                last,
                &input(&self.timeline.simulation),
            )?;
        }
        let half_tick = self.schedule.duration_of(1) / 2;
        let delay = self.schedule.ticks_in(clocks.input - clocks.simulation + half_tick);
        self.stats.input_delay = delay as u32;
        Ok(())
    }

    fn confirm(&mut self, session: &mut Session) -> Result<()> {
        while self.timeline.confirm_next(&mut session.input_queue) {
            session.unreported.push(to_digest(self.checksum()));
        }
        let final_tick = self.final_tick(session);
        self.recording.add_through(&self.timeline, final_tick)?;
        let batch = self.schedule.ticks_in(REPORT_INTERVAL) as usize;
        let at_end = Some(self.timeline.confirmed) == self.link.last_tick;
        if at_end || session.unreported.len() >= batch {
            let mut first = self.timeline.confirmed + 1 - session.unreported.len() as u64;
            for digests in std::mem::take(&mut session.unreported).chunks(MAX_CHECKSUMS) {
                self.link
                    .report(&Report::Checksums { first: first as u32, digests: digests.into() });
                first += digests.len() as u64;
            }
        }
        if self.timeline.confirmed > self.link.agreed + self.schedule.ticks_in(LONGEST_HISTORY) {
            return Err(Error::BadRelay);
        }
        self.timeline.forget_before(self.link.agreed)
    }

    fn note_frame(&mut self, clocks: Clocks, allowed: u64) -> Result<()> {
        let (tick, due) = (self.timeline.tick(), self.schedule.tick_at(clocks.simulation));
        let into_tick = (clocks.simulation - self.schedule.due(tick)).max(0);
        let fraction = into_tick as f32 / self.schedule.duration_of(1) as f32;
        self.alpha = if tick == due && fraction < 1.0 { fraction } else { 1.0 };

        let over = self.link.last_tick.is_some_and(|last| tick >= last);
        if self.status == Status::Playing && !over {
            self.stats.frames += 1;
            if tick > due || (tick < due && tick >= allowed) {
                self.stats.stalled_frames += 1;
                // The recorder flushes by ticks, and none may be coming.
                self.recording.flush()?;
            }
        }
        Ok(())
    }
}
