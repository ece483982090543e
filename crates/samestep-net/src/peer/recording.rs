//! Writes confirmed ticks to a replay.

use std::io::Write;

use samestep_game::{Game, Recorder};

use super::timeline::Timeline;
use crate::error::Result;

pub(super) type Sink = Box<dyn Write + Send>;

#[derive(Default)]
pub(super) enum Recording {
    #[default]
    Off,
    /// The peer does not know its first state yet.
    Armed(Sink),
    On(Box<Recorder<Sink>>),
}

impl Recording {
    /// Starts an armed recording at the confirmed tick.
    pub fn start<G: Game>(&mut self, timeline: &Timeline<G>, players: usize) -> Result<()> {
        *self = match std::mem::take(self) {
            Self::Armed(sink) => {
                let (save, checksum) = (timeline.confirmed_save()?, timeline.confirmed_checksum());
                Self::On(Box::new(Recorder::new(sink, &save, checksum, players)?))
            }
            other => other,
        };
        Ok(())
    }

    pub fn add_confirmed<G: Game>(&mut self, timeline: &Timeline<G>) -> Result<()> {
        if let Self::On(recorder) = self {
            let (inputs, checksum) = (timeline.confirmed_inputs(), timeline.confirmed_checksum());
            recorder.record(&inputs, checksum, || timeline.confirmed_save())?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        if let Self::On(recorder) = self {
            recorder.flush()?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        if let Self::On(recorder) = std::mem::take(self) {
            recorder.finish()?;
        }
        Ok(())
    }
}
