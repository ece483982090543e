//! Turns the durations of frames into whole ticks.

use std::time::Duration;

use crate::error::{Error, Result};

/// Time is counted in nanoseconds times the tick rate, in which every tick is this long exactly.
const TICK: u128 = 1_000_000_000;

/// What a [`Clock`] does with the ticks that a long frame has no room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overrun {
    /// Skips and reports them: the game goes into slow motion.
    #[default]
    Drop,
    /// Runs them in later frames: the game catches up, as it must online.
    Carry,
}

/// What to do in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// How many times to step the world.
    pub ticks: u32,
    /// Ticks that were due but will never run. Always 0 with [`Overrun::Carry`].
    pub dropped_ticks: u64,
    /// Where to draw between the last two ticks once these have run, from 0 to 1.
    pub alpha: f32,
}

/// A fixed-step clock. It counts in integers, so it never drifts, and it reads no time itself.
///
/// ```
/// use samestep::Clock;
/// use std::time::Duration;
///
/// let mut clock = Clock::new(60)?.max_steps(5)?;
/// let frame = clock.advance(Duration::from_millis(125));
/// assert_eq!((frame.ticks, frame.dropped_ticks, frame.alpha), (5, 2, 0.5));
/// # Ok::<(), samestep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    tick_rate: u32,
    max_steps: u32,
    overrun: Overrun,
    /// Time that has passed but has been neither run nor dropped, in the unit of [`TICK`].
    owed: u128,
    dropped_ticks: u64,
}

impl Clock {
    /// A clock of `tick_rate` ticks a second that runs at most 5 a frame and drops the rest.
    pub fn new(tick_rate: u32) -> Result<Self> {
        if tick_rate == 0 {
            return Err(Error::invalid("tick rate", tick_rate, "at least 1"));
        }
        Ok(Self { tick_rate, max_steps: 5, overrun: Overrun::Drop, owed: 0, dropped_ticks: 0 })
    }

    /// Caps the ticks of one frame, so that a slow frame cannot make the next one slower still.
    pub fn max_steps(self, max_steps: u32) -> Result<Self> {
        if max_steps == 0 {
            return Err(Error::invalid("maximum of steps a frame", max_steps, "at least 1"));
        }
        Ok(Self { max_steps, ..self })
    }

    /// Chooses what happens to ticks past the cap.
    #[must_use]
    pub fn overrun(self, overrun: Overrun) -> Self {
        Self { overrun, ..self }
    }

    /// Accounts for a frame that took `elapsed`.
    pub fn advance(&mut self, elapsed: Duration) -> Frame {
        self.owed = self.owed.saturating_add(elapsed.as_nanos() * u128::from(self.tick_rate));
        let ticks = self.backlog().min(self.max_steps.into()) as u32;
        self.owed -= u128::from(ticks) * TICK;
        let mut dropped_ticks = 0;
        if self.overrun == Overrun::Drop {
            dropped_ticks = self.backlog();
            self.dropped_ticks = self.dropped_ticks.saturating_add(dropped_ticks);
            self.owed %= TICK;
        }
        Frame { ticks, dropped_ticks, alpha: self.alpha() }
    }

    /// Where to draw between the last two ticks, from 0 to 1. It is 1 while there is a backlog.
    pub fn alpha(&self) -> f32 {
        (self.owed.min(TICK) as f64 / TICK as f64) as f32
    }

    /// Whole ticks that are due and are being carried to later frames.
    pub fn backlog(&self) -> u64 {
        u64::try_from(self.owed / TICK).unwrap_or(u64::MAX)
    }

    /// All the ticks dropped so far.
    pub fn dropped_ticks(&self) -> u64 {
        self.dropped_ticks
    }

    /// How long until another tick is due: what a server without frames can sleep for.
    pub fn until_next_tick(&self) -> Duration {
        Duration::from_nanos(TICK.saturating_sub(self.owed).div_ceil(self.tick_rate.into()) as u64)
    }

    /// Forgets all time that has not been run, as after a pause or a loading screen.
    pub fn reset(&mut self) {
        self.owed = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_of_uneven_frames_does_not_drift() {
        for tick_rate in [7, 60, 144] {
            let mut clock = Clock::new(tick_rate).unwrap().max_steps(100).unwrap();
            let (mut left, mut ticks) = (Duration::from_secs(86_400), 0);
            for nanos in [6_944_444, 45_454_545, 1, 333_333_331].into_iter().cycle() {
                let elapsed = Duration::from_nanos(nanos).min(left);
                ticks += clock.advance(elapsed).ticks;
                left -= elapsed;
                if left.is_zero() {
                    break;
                }
            }
            assert_eq!((ticks, clock.alpha()), (86_400 * tick_rate, 0.0));
        }
    }

    #[test]
    fn dropped_ticks_are_reported_and_never_run() {
        let mut clock = Clock::new(60).unwrap();
        for _ in 0..3 {
            let frame = clock.advance(Duration::from_millis(100));
            assert_eq!((frame.ticks, frame.dropped_ticks), (5, 1));
        }
        assert_eq!((clock.advance(Duration::ZERO).ticks, clock.dropped_ticks()), (0, 3));
    }

    #[test]
    fn carried_ticks_run_in_later_frames() {
        let mut clock = Clock::new(100).unwrap().overrun(Overrun::Carry);
        let first = clock.advance(Duration::from_micros(122_500));
        assert_eq!((first.ticks, first.dropped_ticks, first.alpha), (5, 0, 1.0));
        assert_eq!(clock.backlog(), 7);
        assert_eq!([(); 3].map(|()| clock.advance(Duration::ZERO).ticks), [5, 2, 0]);
        assert_eq!(clock.alpha(), 0.25);
        clock.reset();
        assert_eq!(clock.alpha(), 0.0);
    }

    #[test]
    fn the_next_tick_comes_exactly_when_announced() {
        let (mut clock, instant) = (Clock::new(60).unwrap(), Duration::from_nanos(1));
        for _ in 0..100 {
            assert_eq!(clock.advance(clock.until_next_tick() - instant).ticks, 0);
            assert_eq!(clock.advance(instant).ticks, 1);
        }
    }

    #[test]
    fn endless_frames_do_not_overflow() {
        for overrun in [Overrun::Drop, Overrun::Carry] {
            let mut clock = Clock::new(u32::MAX).unwrap().overrun(overrun);
            assert_eq!([(); 9].map(|()| clock.advance(Duration::MAX).ticks), [5; 9]);
        }
    }

    #[test]
    fn a_clock_that_could_never_tick_is_refused() {
        assert!(Clock::new(0).is_err());
        assert!(Clock::new(60).unwrap().max_steps(0).is_err());
    }
}
