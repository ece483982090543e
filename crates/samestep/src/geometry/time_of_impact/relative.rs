//! How one collider moves, seen from the body of another.
//!
//! A body's spin times its reach bounds how fast any of it moves. For the foot of a falling tree, or for
//! a crate that rides a turning drum, that is far too much. What brings two colliders together is only
//! the motion of the smaller one in the frame of the larger. With v and ω the bodies' velocities, r the
//! arm of the smaller collider's centre on its own body, and s that on the other:
//!
//! ```text
//! u = (v + ω × r) − (v' + ω' × s)                     its velocity there
//! |a| ≤ |ω| |ω × r| + 2 |ω'| |u| + |ω'| |ω' × s| + …  its acceleration: centripetal and Coriolis
//! ```
//!
//! and it turns about that centre by ω − ω'.

use super::{Segment, SweptShape};
use crate::math::{Vec3, both};

/// It is worked out where a body that turns reaches this many times as far as the smaller collider.
const MUCH_MORE: f32 = 1.5;

/// The motion of a second collider against a first, over a segment.
#[derive(Clone, Copy)]
pub(crate) struct Relative {
    /// At the start, and at the centre of the smaller.
    pub travel: Vec3,
    pub turn: Vec3,
    /// How far from that centre turning moves the smaller's surface.
    pub reach: f32,
    /// A bound on how much the travel changes on the way.
    swerve: f32,
    /// How far the larger turns, and so any plane on it.
    carrier_turn: f32,
}

impl Relative {
    /// Whether it may say more than the bodies' own motions, given each one's turn and spin reach, and the
    /// extent of the smaller collider.
    #[inline(always)]
    pub fn may_help(bodies: [(Vec3, f32); 2], extent: f32) -> bool {
        let is_much_more =
            |(turn, reach): (Vec3, f32)| reach > MUCH_MORE * extent && turn != Vec3::ZERO;
        is_much_more(bodies[0]) || is_much_more(bodies[1])
    }

    /// `None` if it would say no more than the bodies' own motions.
    #[inline]
    pub fn of(shapes: &[SweptShape; 2], segments: &[Segment; 2]) -> Option<Self> {
        let side = usize::from(shapes[1].own_extent < shapes[0].own_extent);
        let (small, large) = (&segments[side], &segments[1 - side]);
        let bodies = both(|body| (segments[body].turn, shapes[body].spin_reach));
        if !Self::may_help(bodies, shapes[side].own_extent) {
            return None;
        }
        let arm = small.start.rotation * shapes[side].arm;
        let (orbit, carrier_turn) = (small.turn.cross(arm), large.turn.length());
        let carried = large.turn.cross(small.start.position + arm - large.start.position);
        let (drift, round) = (small.travel - large.travel, orbit.length());
        let most = drift.length() + round;
        let travel = drift + orbit - carried;
        Some(Self {
            travel: if side == 1 { travel } else { -travel },
            turn: segments[1].turn - segments[0].turn,
            reach: shapes[side].own_spin_reach,
            swerve: small.turn.length() * round
                + carrier_turn * (carried.length() + (2.0 + carrier_turn) * most),
            carrier_turn,
        })
    }

    /// How far any of the smaller's surface gets from where the travel alone would take it.
    #[inline]
    pub fn stray(&self) -> f32 {
        self.turn.length() * self.reach + 0.5 * self.swerve
    }

    /// The fastest that the gap closes across `normal`, from the first to the second, at any time.
    #[inline]
    pub fn closing(&self, normal: Vec3) -> f32 {
        let pace = self.travel.taxicab_length() + self.turn.taxicab_length() * self.reach;
        self.turn.cross(normal).length() * self.reach - normal.dot(self.travel)
            + (self.swerve + self.carrier_turn * pace)
    }
}
