use super::check::{self, MAX_BOUNDS, MAX_RATE};
use crate::error::{Error, Result};
use crate::math::Vec3;

/// What holds for a whole world. Start from the default and set fields.
///
/// Settings are state: they are checksummed, saved and restored.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Steps per second, from 1 to 1,000. The default is 60.
    pub tick_rate: u32,
    /// In m/s². The default is 9.81 downwards.
    pub gravity: Vec3,
    /// Whether resting bodies fall asleep, as they do by default.
    pub sleep: bool,
    /// The speed cap for dynamic bodies, in m/s. The default is 500.
    pub max_speed: f32,
    /// The spin cap for dynamic bodies, in rad/s, up to 1,500. The default is 1,000.
    pub max_spin: f32,
    /// A body whose origin gets further than this from zero along an axis is put out of play.
    /// It is in metres, up to 10,000 km. The default is 10 km.
    pub bounds: f32,
}

/// A substep then turns a body by less than one revolution.
const MAX_SPIN: f32 = 1500.0;

impl Default for Settings {
    fn default() -> Self {
        Self {
            tick_rate: 60,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            sleep: true,
            max_speed: 500.0,
            max_spin: 1000.0,
            bounds: 10_000.0,
        }
    }
}

impl Settings {
    pub(crate) fn checked(self) -> Result<Self> {
        if !(1..=1000).contains(&self.tick_rate) {
            return Err(Error::invalid("tick rate", self.tick_rate, "between 1 and 1000"));
        }
        check::vector("gravity", self.gravity, MAX_RATE)?;
        check::range("speed cap", self.max_speed, 0.0, MAX_RATE)?;
        check::range("spin cap", self.max_spin, 0.0, MAX_SPIN)?;
        check::range("world bounds", self.bounds, 0.0, MAX_BOUNDS)?;
        Ok(self)
    }

    /// The length of a step in seconds.
    pub(crate) fn dt(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// Four, or more at low tick rates, so that a substep never lasts over 1/240 s.
    pub(crate) fn substeps(&self) -> usize {
        240_u32.div_ceil(self.tick_rate).max(4) as usize
    }

    /// How many of those there are in a second.
    pub(crate) fn substep_rate(&self) -> f32 {
        self.substeps() as f32 / self.dt()
    }
}
