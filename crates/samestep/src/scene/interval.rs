//! The stretch of time that a step covers: a whole tick, or a slice of one.

use crate::def::Settings;

/// Slice `index` of a tick that is cut into `slices`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Interval {
    pub index: u32,
    pub slices: u32,
    /// In seconds.
    pub dt: f32,
    /// As many as keep a substep at its usual length or under.
    pub substeps: usize,
}

impl Interval {
    pub fn tick(settings: &Settings) -> Self {
        Self::new(settings, 0, 1)
    }

    fn new(settings: &Settings, index: u32, slices: u32) -> Self {
        let substeps = settings.substeps().div_ceil(slices as usize);
        Self { index, slices, dt: settings.dt() / slices as f32, substeps }
    }

    /// Cuts it into equal parts.
    pub fn parts(self, settings: Settings, count: u32) -> impl Iterator<Item = Self> {
        (0..count)
            .map(move |part| Self::new(&settings, self.index * count + part, self.slices * count))
    }

    /// How many substeps it takes for them to be `factor` times shorter than usual, or more. The factor is a whole
    /// number of halves. A slice takes a multiple of its own substeps.
    #[inline]
    pub fn substeps_at(self, settings: &Settings, factor: f32) -> usize {
        let in_tick = ((2.0 * factor) as u32 as usize * settings.substeps()).div_ceil(2);
        if self.is_tick() {
            return in_tick;
        }
        self.substeps * in_tick.div_ceil(self.substeps * self.slices as usize)
    }

    /// How many times shorter than usual its substeps are to begin with.
    pub fn fineness(self, settings: &Settings) -> f32 {
        (self.substeps * self.slices as usize) as f32 / settings.substeps() as f32
    }

    pub fn is_tick(self) -> bool {
        self.slices == 1
    }

    /// Whether it ends its tick.
    pub fn is_last(self) -> bool {
        self.index + 1 == self.slices
    }

    /// How far an acceleration of 1 m/s² moves a body in it, in metres. Semi-implicit Euler falls a
    /// little further than ½at².
    pub fn fall_time(self) -> f32 {
        0.5 * self.dt * self.dt * (1.0 + 1.0 / self.substeps as f32)
    }
}
