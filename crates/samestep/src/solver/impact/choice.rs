//! Chooses among more contacts than one impact has room for.
//!
//! A deck that lands flat meets the ground with all its tiles at once. If those along one side were stopped first, it
//! would slap down on the other, and that would throw it up. Those that lie furthest apart stop all between them too,
//! so each next one is that furthest from all so far (farthest-point sampling).

use crate::math::{Vec3, min};

/// A candidate that touches a body at the instant.
pub(super) struct Touch {
    pub candidate: usize,
    /// From the body's centre.
    arm: Vec3,
    /// The square of its distance from the nearest that has been chosen.
    apart: f32,
}

impl Touch {
    pub fn new(candidate: usize, arm: Vec3) -> Self {
        Self { candidate, arm, apart: f32::MAX }
    }
}

/// Leaves no more touches than there is `room` for. The first stays first.
pub(super) fn spread_out(touches: &mut Vec<Touch>, room: usize) {
    for place in 1..if touches.len() > room { room } else { 0 } {
        let (last, mut furthest) = (touches[place - 1].arm, (place, 0.0));
        for (touch, at) in touches[place..].iter_mut().zip(place..) {
            touch.apart = min((touch.arm - last).length_squared(), touch.apart);
            furthest = if touch.apart > furthest.1 { (at, touch.apart) } else { furthest };
        }
        touches.swap(place, furthest.0);
    }
    touches.truncate(room);
}
