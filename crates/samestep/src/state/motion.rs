//! The row that a step writes for each body. It has no padding, so it is hashed as it lies.

use bytemuck::{Pod, Zeroable};

use crate::math::{ExactPose, Vec3, min};

/// What each level of refinement multiplies the substeps by.
pub(crate) const FACTORS: [f32; 11] = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 16.0, 32.0, 64.0, 128.0];
/// Only loads and nets take an island past this factor, and only a small one.
pub(crate) const COMMON_FACTOR: f32 = 32.0;

/// The lowest level that has a factor, or else the highest.
pub(crate) fn level_for(factor: f32) -> u8 {
    FACTORS.iter().position(|&it| it >= factor).unwrap_or(FACTORS.len() - 1) as u8
}

/// A body is calmed after this many seconds of unrest. See `islands/calming.rs`.
const PATIENCE: f32 = 1.5;
/// Its corners then go blunt over this many more, or fewer if it is lodged.
const WEARING: f32 = 1.5;
const LODGED_WEARING: f32 = 0.5;
/// One that gets somewhere keeps this much unrest, so that what topples last does not start its wait anew.
const LINGERING: f32 = 1.0;

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Motion {
    /// Of the body's origin.
    pub pose: ExactPose,
    /// Of the centre of mass.
    pub linear: Vec3,
    pub angular: Vec3,
    /// How far the body has crept during `still_ticks`.
    pub creep: Vec3,
    /// How far it has turned in that time, as a rotation vector.
    pub lean: Vec3,
    pub still_ticks: u16,
    pub flags: u16,
    /// In ticks. See `islands/calming.rs`.
    pub unrest: u16,
    /// How far it has gone without turning back, as a share of the longest way that counts.
    pub headway: u16,
}

impl Motion {
    /// The next step looks at this body. A fixed body is awake for one step after an edit.
    pub const AWAKE: u16 = 1;
    /// It was woken, and the event has yet to be reported.
    pub const WOKE: u16 = 2;
    /// It is out of play. It is never awake, and has no contacts.
    pub const OUT: u16 = 4;
    /// Its velocity came from a target, and lapses unless there is a new one.
    pub const DRIVEN: u16 = 8;
    /// It had so few contacts in its last step that it may be rocking on them.
    pub const LOOSE: u16 = 16;
    /// It is out of play because it was switched off. It has [`Self::OUT`] too.
    pub const OFF: u16 = 32;
    /// Its spin did not grow in its last step.
    pub const SLOWING: u16 = 64;
    /// It is calmed, and lodged in a heap. See `islands/calming.rs`.
    pub const LODGED: u16 = 128;

    #[inline]
    pub fn is(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    /// The bits that hold its refinement.
    const REFINEMENT: u16 = 0xf00;

    /// How finely its island is to be solved. It indexes [`FACTORS`].
    #[inline]
    pub fn refinement(&self) -> u8 {
        (((self.flags & Self::REFINEMENT) >> 8) as u8).min(FACTORS.len() as u8 - 1)
    }

    #[inline]
    pub fn set_refinement(&mut self, level: u8) {
        self.flags = self.flags & !Self::REFINEMENT | u16::from(level) << 8;
    }

    /// The flags' top four bits hold its ballast.
    pub const MOST_BALLAST: u16 = 15;

    /// How often its inertia is doubled while joints hold it. See `scene/joints/knots.rs`.
    #[inline]
    pub fn ballast(&self) -> u16 {
        self.flags >> 12
    }

    pub fn set_ballast(&mut self, doublings: u16) {
        self.flags = self.flags & 0xfff | doublings << 12;
    }

    #[inline]
    pub fn count_unrest(&mut self, tick_rate: u32) {
        let longest = ((PATIENCE + WEARING) * tick_rate as f32) as u16;
        self.unrest = self.unrest.saturating_add(1).min(longest);
    }

    #[inline]
    pub fn note_headway(&mut self, tick_rate: u32) {
        (self.unrest, self.headway) = (self.unrest.min((LINGERING * tick_rate as f32) as u16), 0);
    }

    #[inline]
    pub fn is_calmed(&self, tick_rate: u32) -> bool {
        f32::from(self.unrest) > PATIENCE * tick_rate as f32
    }

    /// How far calming has got with it, from 0 to 1.
    #[inline]
    pub fn wear(&self, tick_rate: u32) -> f32 {
        let wearing = if self.is(Self::LODGED) { LODGED_WEARING } else { WEARING };
        min((f32::from(self.unrest) / tick_rate as f32 - PATIENCE) / wearing, 1.0)
    }

    /// How blunt its corners are in the coming step, likewise.
    #[inline]
    pub fn bluntness(&self, tick_rate: u32) -> f32 {
        let resists = self.is_calmed(tick_rate) && self.is(Self::SLOWING | Self::LODGED);
        if resists { self.wear(tick_rate) } else { 0.0 }
    }

    /// Starts the wait for sleep again.
    #[inline]
    pub fn reset_sleep_timer(&mut self) {
        (self.still_ticks, self.creep, self.lean) = (0, Vec3::ZERO, Vec3::ZERO);
    }
}
