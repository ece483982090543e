//! Writes final ticks to a replay.

use std::io::Write;

use samestep_game::{Game, Recorder};

use super::timeline::{Timeline, inputs};
use crate::error::Result;

pub(super) type Sink = Box<dyn Write + Send>;

#[derive(Default)]
pub(super) enum Recording {
    #[default]
    Off,
    /// The peer does not know its first state yet.
    Armed(Sink),
    /// With the last tick that it holds.
    On(Box<Recorder<Sink>>, u64),
}

impl Recording {
    /// Starts an armed recording at a confirmed tick that is in the history.
    pub fn start<G: Game>(
        &mut self,
        timeline: &Timeline<G>,
        tick: u64,
        players: usize,
    ) -> Result<()> {
        *self = match std::mem::take(self) {
            Self::Armed(sink) => {
                let recorder =
                    Recorder::new(sink, &timeline.save(tick)?, timeline.checksum(tick), players)?;
                Self::On(Box::new(recorder), tick)
            }
            other => other,
        };
        Ok(())
    }

    /// Adds the ticks up to a confirmed one. It must be called before their history is freed.
    pub fn add_through<G: Game>(&mut self, timeline: &Timeline<G>, last: u64) -> Result<()> {
        let Self::On(recorder, recorded) = self else { return Ok(()) };
        for tick in *recorded + 1..=last {
            let (turn, checksum) = (timeline.turn(tick), timeline.checksum(tick));
            recorder.record_with(&inputs::<G>(turn), &turn.commands, checksum, || {
                timeline.save(tick)
            })?;
            *recorded = tick;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        if let Self::On(recorder, _) = self {
            recorder.flush()?;
        }
        Ok(())
    }

    /// Completes the replay at the confirmed tick.
    pub fn finish<G: Game>(mut self, timeline: &Timeline<G>) -> Result<()> {
        self.add_through(timeline, timeline.confirmed)?;
        if let Self::On(recorder, _) = self {
            recorder.finish()?;
        }
        Ok(())
    }
}
