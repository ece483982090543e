//! Lets the narrow phase skip a pair for as long as its verdict cannot change.
//!
//! Each body has an odometer, which grows by at least as much as any point of the body moves. A
//! pair that is far apart, or whose contact can be reused, notes what the two odometers will add up
//! to when that might end. All of it is cache: a skipped pair would have been left as it is anyway.

use super::BodyCache;
use crate::broad_phase::{Active, NONE};
use crate::math::{Pose, min};
use crate::room::Room;

/// The longest leave that a pair gets, in metres.
const MAX_LEAVE: f32 = 16.0;
/// Ends any leave. No odometer grows by more at once, so that it stays precise.
const RECALL: f32 = 2.0 * MAX_LEAVE;
/// Past this reading, in metres, small moves would be lost to rounding, and no leave is given.
const WORN_OUT: f64 = 1e9;
/// A bound on the rounding in a length, as a share of the lengths that it is made from.
pub(crate) const ROUNDING: f32 = 2e-6;

#[derive(Clone, Copy, Default)]
struct Odometer {
    reading: f64,
    /// What it would read after the coming step: by velocity alone, and with the fall too.
    ahead: [f64; 2],
}

/// By body slot.
#[derive(Default)]
pub(crate) struct Odometers(Vec<Odometer>);

impl Odometers {
    pub(super) fn include(&mut self, slot: u32) {
        self.0.make_room(slot as usize + 1);
        self.0.resize(self.0.len().max(slot as usize + 1), Odometer::default());
    }

    #[inline]
    fn add(&mut self, slot: u32, distance: f32) {
        let odometer = &mut self.0[slot as usize];
        odometer.reading += f64::from(min(distance, RECALL));
        odometer.ahead = [odometer.reading; 2];
    }

    /// Records a move of a body's centre of mass.
    #[inline]
    pub(super) fn count(&mut self, slot: u32, from: Pose, to: Pose, extent: f32) {
        let (a, b) = (from.rotation, to.rotation);
        // No point turns further than twice the chord between the quaternions, times its radius.
        let chord = (b.vector() - a.vector()).taxicab_length() + (b.w - a.w).abs();
        let shift = (to.position - from.position).taxicab_length();
        self.add(slot, shift + (2.0 * chord + ROUNDING) * extent + ROUNDING);
    }

    /// Has all of a body's pairs looked at again, after a change that is not a move.
    #[inline]
    pub fn recall(&mut self, slot: u32) {
        self.add(slot, RECALL);
    }

    #[inline]
    pub(super) fn look_ahead(&mut self, slot: u32, body: &BodyCache) {
        let odometer = &mut self.0[slot as usize];
        let coasting = odometer.reading + f64::from(body.travel.taxicab_length() + body.swing);
        odometer.ahead = [coasting, coasting + f64::from(body.fall.taxicab_length())];
    }

    #[inline]
    fn ahead(&self, pair: &Active) -> f64 {
        let apart = usize::from(pair.first_row == NONE);
        self.0[pair.bodies[0] as usize].ahead[apart] + self.0[pair.bodies[1] as usize].ahead[apart]
    }

    #[inline]
    pub fn is_on_leave(&self, pair: &Active) -> bool {
        self.ahead(pair) < pair.leave
    }

    /// The end of a leave that lasts until a pair may have moved `slack` metres, unless that is now.
    #[inline]
    pub fn leave(&self, pair: &Active, slack: f32) -> Option<f64> {
        let now = self.0[pair.bodies[0] as usize].reading + self.0[pair.bodies[1] as usize].reading;
        let end = now + f64::from(min(MAX_LEAVE, slack));
        (self.ahead(pair) < end && end < WORN_OUT).then_some(end)
    }
}
